/* A document for a terminal. */
#include "base/host.h"
#include "report/markup/document.h"
#include "report/markup/escape.h"

#include <string.h>

/* Spaces are owed rather than written, so that no line ends in one. */
typedef struct {
    FILE *out;
    size_t column, owed;
} line_writer;

static void put_at(line_writer *line, size_t column, const char *text) {
    if (!text || !*text)
        return;
    size_t start = gb_max(column, line->column + line->owed);
    fprintf(line->out, "%*s", (int)(start - line->column), "");
    put_plain(line->out, text);
    line->column = start + text_width(text);
    line->owed = 0;
}

static void end_line(line_writer *line) {
    fputc('\n', line->out);
    line->column = line->owed = 0;
}

static void put_words(line_writer *line, size_t indent, const char *text) {
    while (text && *text) {
        char word[4 * PAGE_WIDTH];
        size_t length = gb_min(strcspn(text, " "), sizeof word - 1);
        while (length > 1 && (text[length] & 0xc0) == 0x80)
            length--;
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (line->column > indent && line->column + line->owed + text_width(word) > PAGE_WIDTH)
            end_line(line);
        put_at(line, indent, word);
        line->owed = line->column > 0;
        text += length + strspn(text + length, " ");
    }
}

static void put_rule(line_writer *line, size_t column, size_t length) {
    for (size_t i = 0; i < length; i++)
        put_at(line, column + i, "-");
}

static void write_groups(line_writer *line, const document_block *table) {
    size_t start = 0;
    for (const table_column *column = table->columns; column;) {
        const char *name = column->group;
        size_t end = start;
        for (const table_column *last = group_end(column, NULL); column != last;
             column = column->next)
            end += column->width.total + COLUMN_GAP;
        if (name) {
            size_t spare = end - COLUMN_GAP - start - text_width(name);
            size_t left = spare / 2, right = spare - left;
            put_rule(line, start, left > 1 ? left - 1 : 0);
            put_at(line, start + left, name);
            put_rule(line, end - COLUMN_GAP - right + 1, left > 1 ? right - 1 : 0);
        }
        start = end;
    }
    end_line(line);
}

static void put_cell(line_writer *line, size_t start, const table_column *column, table_cell cell) {
    if (column->alignment == ALIGN_RIGHT)
        start += column->width.total - column->width.detail - text_width(cell.text);
    put_at(line, start, cell.text);
    put_at(line, line->column + 1, cell.detail);
}

static void write_table(line_writer *line, const document_block *table) {
    if (table_has_groups(table))
        write_groups(line, table);
    size_t start = 0;
    for (const table_column *column = table->columns; column; column = column->next) {
        size_t spare = column->width.total - text_width(column->heading);
        put_at(line, start + (column->alignment == ALIGN_RIGHT ? spare : 0), column->heading);
        start += column->width.total + COLUMN_GAP;
    }
    end_line(line);
    if (!table->is_minor) {
        put_rule(line, 0, table_width(table));
        end_line(line);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        start = 0;
        for (const table_column *column = table->columns; column; column = column->next) {
            put_cell(line, start, column, column->cells[row]);
            start += column->width.total + COLUMN_GAP;
        }
        end_line(line);
    }
}

static void write_block(line_writer *line, const document_block *block) {
    size_t indent = block->kind == BLOCK_ITEM || block->kind == BLOCK_CODE ? 2 : 0;
    if (block->kind == BLOCK_ITEM)
        put_at(line, 0, "-");
    if (block->kind == BLOCK_CODE) {
        put_at(line, indent, block->text);
    } else {
        put_words(line, indent, block->lead);
        put_words(line, indent, block->text);
    }
    if (line->column > 0)
        end_line(line);
    if (block->kind == BLOCK_TABLE)
        write_table(line, block);
}

void document_write_text(FILE *out, const document *page) {
    line_writer line = {.out = out};
    if (page->title) {
        put_words(&line, 0, page->title);
        end_line(&line);
    }
    const document_block *previous = NULL;
    for (const document_block *block = page->first; block; previous = block, block = block->next) {
        bool continues = previous && (previous->kind == BLOCK_HEADING ||
                                      (previous->kind == BLOCK_ITEM && block->kind == BLOCK_ITEM));
        if (previous ? !continues : page->title != NULL)
            end_line(&line);
        write_block(&line, block);
    }
}
