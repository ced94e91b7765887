/* A document for pdflatex, with booktabs tables. Of a figure, only the caption is written. */
#include "base/host.h"
#include "report/markup/document.h"
#include "report/markup/escape.h"

static const char preamble[] = "\\documentclass{article}\n"
                               "\\usepackage[a4paper,margin=2cm]{geometry}\n"
                               "\\usepackage{booktabs,graphicx,float}\n"
                               "\\floatplacement{table}{H}\n"
                               "\\setlength{\\parindent}{0pt}\n"
                               "\\setlength{\\parskip}{1ex}\n"
                               "\\setlength{\\belowcaptionskip}{1ex}\n"
                               "\\sloppy\\raggedbottom\n"
                               "\\begin{document}\n";

/* A tabular cannot cross a page, so a longer table is written in parts. */
enum { ROWS_A_PAGE = 45, ROWS_OF_A_HEAD = 4 };

static void put_between(FILE *out, const char *before, const char *text, const char *after) {
    if (!text)
        return;
    fputs(before, out);
    put_latex(out, text);
    fputs(after, out);
}

/* The details get a column of their own, so that the numbers before them line up. */
static size_t span_of(const table_column *column) {
    return column->width.detail ? 2 : 1;
}

static void write_groups(FILE *out, const document_block *table, bool as_rules) {
    size_t start = 1;
    for (const table_column *column = table->columns; column;) {
        const char *name = column->group;
        size_t span = 0;
        for (const table_column *end = group_end(column, NULL); column != end;
             column = column->next)
            span += span_of(column);
        if (!as_rules) {
            fprintf(out, "\\multicolumn{%zu}{c}{", span);
            put_latex(out, name);
            fputs(column ? "} & " : "} \\\\", out);
        } else if (name) {
            fprintf(out, "\\cmidrule(lr){%zu-%zu}", start, start + span - 1);
        }
        start += span;
    }
    fputc('\n', out);
}

static void write_units(FILE *out, const document_block *table) {
    const table_column *column = table->columns;
    while (column && !column->unit)
        column = column->next;
    for (column = column ? table->columns : NULL; column; column = column->next) {
        fputs(column->width.detail ? "\\multicolumn{2}{c}{" : "{", out);
        put_between(out, "(", column->unit, ")");
        fputs(column->next ? "} & " : "} \\\\\n", out);
    }
}

static void write_head(FILE *out, const document_block *table) {
    fputs("\\begin{tabular}{", out);
    for (const table_column *column = table->columns; column; column = column->next)
        fprintf(out, "%c%s", column->alignment == ALIGN_LEFT ? 'l' : 'r',
                column->width.detail ? "@{\\,}l" : "");
    fputs("}\n\\toprule\n", out);
    if (table_has_groups(table)) {
        write_groups(out, table, false);
        write_groups(out, table, true);
    }
    for (const table_column *column = table->columns; column; column = column->next) {
        put_between(out, column->width.detail ? "\\multicolumn{2}{c}{" : "{", column->heading, "}");
        fputs(column->next ? " & " : " \\\\\n", out);
    }
    write_units(out, table);
    fputs("\\midrule\n", out);
}

/* A number with fewer decimals than its column's is padded, so that the points line up. */
static void put_cell_text(FILE *out, const table_column *column, const char *text) {
    number_parts parts = number_parts_of(text);
    if (!parts.is_number || column->alignment == ALIGN_LEFT) {
        put_latex(out, text);
    } else if (parts.exponent) {
        const char *exponent = text + parts.whole + parts.decimals + 1;
        fprintf(out, "$%.*s\\times10^{%.*s}$", parts.whole + parts.decimals, text, parts.exponent,
                exponent);
        put_latex(out, exponent + parts.exponent);
    } else {
        fputs(*text == '-' ? "$-$" : "", out);
        put_latex(out, text + (*text == '-'));
    }
}

static void put_padding(FILE *out, const table_column *column, const char *text) {
    number_parts parts = number_parts_of(text);
    if (!parts.is_number || parts.exponent || (size_t)parts.decimals == column->width.decimals)
        return;
    fputs("\\hphantom{", out);
    for (size_t place = (size_t)parts.decimals; place < column->width.decimals; place++)
        fputc(place ? '0' : '.', out);
    fputc('}', out);
}

static void write_row(FILE *out, const document_block *table, size_t row) {
    for (const table_column *column = table->columns; column; column = column->next) {
        table_cell cell = column->cells[row];
        bool bold = cell.tone == TONE_STRONG || cell.tone == TONE_BAD;
        fputs(bold && cell.text ? "\\textbf{" : "", out);
        put_cell_text(out, column, cell.text);
        fputs(bold && cell.text ? "}" : "", out);
        put_padding(out, column, cell.text);
        fputs(column->width.detail ? " & " : "", out);
        put_between(out, "{\\scriptsize ", cell.detail, "}");
        fputs(column->next ? " & " : " \\\\\n", out);
    }
}

static void write_tabular(FILE *out, const document_block *table, size_t from, size_t to) {
    fputs("\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n", out);
    write_head(out, table);
    for (size_t row = from; row < to; row++)
        write_row(out, table, row);
    fputs("\\bottomrule\n\\end{tabular}}\\par\\medskip\n", out);
}

/* A table's parts share a float while they fit a page, and in a fragment its notes join them: they
 * would otherwise be left behind in the text. `rows_held` is 0 when no float is open. */
static void close_float(FILE *out, size_t *rows_held) {
    fputs(*rows_held ? "\\end{table}\n" : "", out);
    *rows_held = 0;
}

static void write_caption(FILE *out, const document_block *table) {
    if (!table->text)
        return;
    put_between(out, table->is_minor ? "\\emph{" : "\\caption{", table->text, "");
    put_between(out, ". ", table->context, "");
    fputs(table->is_minor ? "}\\par\\smallskip\n" : "}\n", out);
    if (table->label)
        fprintf(out, "\\label{tab:%s}\\smallskip\n", table->label);
}

static void write_table(FILE *out, const document *page, const document_block *table,
                        size_t *rows_held) {
    for (size_t from = 0; from < table->row_count; from += ROWS_A_PAGE) {
        size_t count = gb_min(table->row_count - from, ROWS_A_PAGE);
        if (*rows_held + count > ROWS_A_PAGE)
            close_float(out, rows_held);
        if (table->number && !page->is_fragment && from == 0)
            fprintf(out, "\\setcounter{table}{%d}\n", table->number - 1);
        if (!*rows_held)
            fputs("\\begin{table}\n\\centering\\small\n"
                  "\\renewcommand{\\bfdefault}{b}% bold digits as wide as the others\n"
                  "\\providecommand{\\resizebox}[3]{#3}% with graphicx, a wide table shrinks\n",
                  out);
        if (from == 0)
            write_caption(out, table);
        write_tabular(out, table, from, from + count);
        *rows_held += count + ROWS_OF_A_HEAD;
    }
    if (!table_is_continued(table) && !page->is_fragment)
        close_float(out, rows_held);
}

static void write_block(FILE *out, const document *page, const document_block *block,
                        size_t *rows_held) {
    switch (block->kind) {
    case BLOCK_TABLE:
        write_table(out, page, block, rows_held);
        break;
    case BLOCK_HEADING:
        put_between(out, "\\section*{", block->text, "}\n");
        break;
    case BLOCK_CODE:
        put_between(out, "\\texttt{", block->text, "}\n");
        break;
    default:
        fputs(block->kind == BLOCK_NOTE ? "{\\footnotesize " : "{", out);
        put_between(out, "\\textbf{", block->lead, "} ");
        put_latex(out, block->text);
        fputs("\\par}\n", out);
    }
}

void document_write_latex(FILE *out, const document *page) {
    fputs(page->is_fragment ? "% Needs \\usepackage{booktabs}.\n" : preamble, out);
    put_between(out, "{\\LARGE ", page->title, "\\par}\n");
    size_t rows_held = 0;
    for (const document_block *block = page->first; block; block = block->next) {
        fputc('\n', out);
        write_block(out, page, block, &rows_held);
    }
    close_float(out, &rows_held);
    fputs(page->is_fragment ? "" : "\n\\end{document}\n", out);
}
