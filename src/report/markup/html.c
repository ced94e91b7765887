/* A document as one page that loads nothing and runs nothing. */
#include "report/markup/document.h"
#include "report/markup/escape.h"

#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff;\n"
    "  max-width: 66rem; margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.7rem; line-height: 1.2 }\n"
    "h2 { margin-top: 2.5rem; border-bottom: 1px solid #d0d7de }\n"
    "p, li { max-width: 52rem } li { margin: .4rem 0 } ul { padding-left: 1.2rem }\n"
    ".caption { margin: 2rem 0 .4rem } .note, figcaption { font-size: .875rem }\n"
    ".note, .muted, small, summary { color: #57606a } .bad { color: #b3261e }\n"
    ".strong, .bad { font-weight: 700 } summary { cursor: pointer }\n"
    ".scroll { overflow-x: auto; margin-bottom: 1rem }\n"
    "table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums;\n"
    "  border-top: 2px solid; border-bottom: 2px solid; overflow-wrap: normal }\n"
    "th, td { padding: .2rem .6rem; text-align: right; white-space: nowrap; vertical-align: top }\n"
    "thead { border-bottom: 1px solid } .left { text-align: left }\n"
    "td.left:last-child { white-space: normal; overflow-wrap: anywhere; min-width: 9rem }\n"
    "th.group { text-align: center; padding-bottom: 0 }\n"
    "th.group div { border-bottom: 1px solid #8c959f }\n"
    "tr > :first-child { position: sticky; left: 0; background: inherit }\n"
    "tr { background: #fff } tbody tr:nth-child(even) { background: #f3f5f7 }\n"
    "td small { display: inline-block; padding-left: .3em; text-align: left; font-weight: 400 }\n"
    ".figures { display: grid; gap: 1.5rem;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }\n"
    "sup { line-height: 0 } figure { margin: 0; break-inside: avoid } img { width: 100% }\n"
    "pre { background: #f3f5f7; padding: .8rem; white-space: pre-wrap }\n"
    "@media (max-width: 40rem) { table { font-size: .75rem } th, td { padding: .2rem .3rem } }\n"
    "</style>\n";

static void put_element(FILE *out, const char *tag, const char *text) {
    if (!text)
        return;
    fprintf(out, "<%s>", tag);
    put_html(out, text);
    fprintf(out, "</%s>", tag);
}

static void put_sentence(FILE *out, const char *open, const document_block *block,
                         const char *close) {
    fputs(open, out);
    put_element(out, "strong", block->lead);
    fputs(block->lead ? " " : "", out);
    put_html(out, block->text);
    fprintf(out, "%s\n", close);
}

static void write_head(FILE *out, const document_block *table) {
    fputs("<thead>\n<tr>", out);
    if (table_has_groups(table)) {
        for (const table_column *column = table->columns, *next; column; column = next) {
            size_t span = 0;
            next = group_end(column, &span);
            fprintf(out, "<th class=\"group\" colspan=\"%zu\">", span);
            put_element(out, "div", column->group);
            fputs("</th>", out);
        }
        fputs("</tr>\n<tr>", out);
    }
    for (const table_column *column = table->columns; column; column = column->next) {
        fputs(column->alignment == ALIGN_LEFT ? "<th class=\"left\">" : "<th>", out);
        put_html(out, column->heading);
        if (column->unit)
            fprintf(out, " (%s)", column->unit);
        fputs("</th>", out);
    }
    fputs("</tr>\n</thead>\n", out);
}

static void write_cell(FILE *out, const table_column *column, table_cell cell) {
    static const char *const tones[] = {"", "strong", "muted", "bad"};
    bool left = column->alignment == ALIGN_LEFT;
    if (left || cell.tone)
        fprintf(out, "<td class=\"%s%s\">", left ? "left " : "", tones[cell.tone]);
    else
        fputs("<td>", out);
    number_parts parts = number_parts_of(cell.text);
    if (parts.exponent && !left) {
        const char *exponent = cell.text + parts.whole + parts.decimals + 1;
        fprintf(out, "%.*s×10<sup>%.*s</sup>", parts.whole + parts.decimals, cell.text,
                parts.exponent, exponent);
        put_html(out, exponent + parts.exponent);
    } else {
        put_html(out, cell.text);
    }
    /* Spaces as wide as a point and as a digit line the points up. */
    for (size_t place = (size_t)parts.decimals;
         parts.is_number && !parts.exponent && !left && place < column->width.decimals; place++)
        fputs(place ? "&numsp;" : "&puncsp;", out);
    if (column->width.detail) {
        fprintf(out, "<small style=\"min-width: %zuch\">", column->width.detail);
        put_html(out, cell.detail);
        fputs("</small>", out);
    }
    fputs("</td>", out);
}

static void write_table(FILE *out, const document_block *table) {
    if (table->text && table->is_minor)
        put_sentence(out, "<details><summary>", table, "</summary>");
    else if (table->text)
        put_sentence(out, "<p class=\"caption\">", table, "</p>");
    fputs("<div class=\"scroll\" tabindex=\"0\"><table>\n", out);
    write_head(out, table);
    fputs("<tbody>\n", out);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs("<tr>", out);
        for (const table_column *column = table->columns; column; column = column->next)
            write_cell(out, column, column->cells[row]);
        fputs("</tr>\n", out);
    }
    fputs("</tbody>\n</table></div>\n", out);
    fputs(table->is_minor && !table_is_continued(table) ? "</details>\n" : "", out);
}

/* As an image rather than inline: the drawings' ids would clash, and an image runs no script. */
static void write_figure(FILE *out, const document_block *block) {
    fputs("<figure><img alt=\"", out);
    put_html(out, block->text);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (const unsigned char *byte = (const unsigned char *)block->svg; *byte; byte++)
        fprintf(out, *byte < ' ' || *byte > '~' || strchr("\"#%&<>", *byte) ? "%%%02X" : "%c",
                *byte);
    fputs("\">\n", out);
    put_sentence(out, "<figcaption>", block, "</figcaption></figure>");
}

static void write_block(FILE *out, const document_block *block, bool opens, bool closes) {
    switch (block->kind) {
    case BLOCK_HEADING:
        put_sentence(out, "<h2>", block, "</h2>");
        break;
    case BLOCK_PARAGRAPH:
        put_sentence(out, "<p>", block, "</p>");
        break;
    case BLOCK_NOTE:
        put_sentence(out, "<p class=\"note\">", block, "</p>");
        break;
    case BLOCK_ITEM:
        put_sentence(out, opens ? "<ul>\n<li>" : "<li>", block, closes ? "</li>\n</ul>" : "</li>");
        break;
    case BLOCK_CODE:
        put_sentence(out, "<pre>", block, "</pre>");
        break;
    case BLOCK_TABLE:
        write_table(out, block);
        break;
    case BLOCK_FIGURE:
        fputs(opens ? "<div class=\"figures\">\n" : "", out);
        write_figure(out, block);
        fputs(closes ? "</div>\n" : "", out);
    }
}

void document_write_html(FILE *out, const document *page) {
    fputs(head, out);
    put_element(out, "title", page->title ? page->title : "gpubench");
    fputs("\n</head>\n<body>\n", out);
    put_element(out, "h1", page->title);
    const document_block *previous = NULL;
    for (const document_block *block = page->first; block; previous = block, block = block->next)
        write_block(out, block, !previous || previous->kind != block->kind,
                    !block->next || block->next->kind != block->kind);
    fputs("</body>\n</html>\n", out);
}
