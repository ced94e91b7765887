/* A document as GitHub's Markdown. */
#include "report/markup/document.h"
#include "report/markup/escape.h"

static void put_bold(FILE *out, const char *text) {
    fputs("**", out);
    put_markdown(out, text);
    fputs("**", out);
}

static void put_sentence(FILE *out, const document_block *block) {
    if (block->lead) {
        put_bold(out, block->lead);
        fputs(block->text ? " " : "", out);
    }
    put_markdown(out, block->text);
    fputc('\n', out);
}

static void put_cell(FILE *out, table_cell cell, const char *unit) {
    fputc(' ', out);
    bool bold = cell.text && *cell.text && (cell.tone == TONE_STRONG || cell.tone == TONE_BAD);
    (bold ? put_bold : put_markdown)(out, cell.text);
    if (unit && number_parts_of(cell.text).is_number)
        fprintf(out, " %s", unit);
    fputs(cell.detail ? " " : "", out);
    put_markdown(out, cell.detail);
    fputs(" |", out);
}

/* Markdown has no cells that span, so each heading names its group. */
static void write_table(FILE *out, const document_block *table) {
    if (table->text) {
        put_sentence(out, table);
        fputc('\n', out);
    }
    fputc('|', out);
    for (const table_column *column = table->columns; column; column = column->next) {
        fputc(' ', out);
        put_markdown(out, column->group);
        fputs(column->group ? ": " : "", out);
        put_markdown(out, column->heading);
        fputs(" |", out);
    }
    fputs("\n|", out);
    for (const table_column *column = table->columns; column; column = column->next)
        fputs(column->alignment == ALIGN_LEFT ? ":---|" : "---:|", out);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs("\n|", out);
        for (const table_column *column = table->columns; column; column = column->next)
            put_cell(out, column->cells[row], column->unit);
    }
    fputc('\n', out);
}

static void write_block(FILE *out, const document_block *block) {
    switch (block->kind) {
    case BLOCK_TABLE:
        write_table(out, block);
        break;
    case BLOCK_CODE:
        fputs("    ", out);
        put_plain(out, block->text);
        fputc('\n', out);
        break;
    case BLOCK_FIGURE:
        fprintf(out, "![](%s.svg)\n\n", block->file);
        put_sentence(out, block);
        break;
    default:
        fputs(block->kind == BLOCK_HEADING ? "## " : block->kind == BLOCK_ITEM ? "- " : "", out);
        put_sentence(out, block);
    }
}

void document_write_markdown(FILE *out, const document *page) {
    if (page->title) {
        fputs("# ", out);
        put_markdown(out, page->title);
        fputs("\n\n", out);
    }
    const char *context = NULL;
    for (const document_block *block = page->first; block; block = block->next) {
        write_block(out, block);
        context = block->context ? block->context : context;
        if (block->next && (block->kind != BLOCK_ITEM || block->next->kind != BLOCK_ITEM))
            fputc('\n', out);
    }
    if (context && page->is_fragment) {
        fputc('\n', out);
        put_sentence(out, &(document_block){.text = context});
    }
}
