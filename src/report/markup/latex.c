/* A document for pdflatex, with booktabs tables. */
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
enum { ROWS_A_PAGE = 45 };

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
    fputs("\\midrule\n", out);
}

static void write_row(FILE *out, const document_block *table, size_t row) {
    for (const table_column *column = table->columns; column; column = column->next) {
        table_cell cell = column->cells[row];
        bool bold = cell.tone == TONE_STRONG || cell.tone == TONE_BAD;
        put_between(out, bold ? "\\textbf{" : "", cell.text, bold ? "}" : "");
        fputs(column->width.detail ? " & " : "", out);
        put_between(out, "{\\scriptsize ", cell.detail, "}");
        fputs(column->next ? " & " : " \\\\\n", out);
    }
}

static void write_table(FILE *out, const document *page, const document_block *table) {
    for (size_t row = 0; row < table->row_count;) {
        if (table->number && !page->is_fragment && row == 0)
            fprintf(out, "\\setcounter{table}{%d}\n", table->number - 1);
        fputs("\\begin{table}\n\\centering\n", out);
        if (row == 0 && table->is_minor)
            put_between(out, "\\emph{", table->text, "}\\par\\smallskip\n");
        else if (row == 0)
            put_between(out, "\\caption{", table->text, "}\n");
        fputs("\\small\n\\providecommand{\\resizebox}[3]{#3}% graphicx shrinks a wide table\n"
              "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n",
              out);
        write_head(out, table);
        do
            write_row(out, table, row++);
        while (row < table->row_count && row % ROWS_A_PAGE);
        fputs("\\bottomrule\n\\end{tabular}}\n\\end{table}\n", out);
    }
}

static void write_block(FILE *out, const document *page, const document_block *block) {
    switch (block->kind) {
    case BLOCK_TABLE:
        write_table(out, page, block);
        break;
    case BLOCK_HEADING:
        put_between(out, "\\section*{", block->text, "}\n");
        break;
    case BLOCK_CODE:
        put_between(out, "\\texttt{", block->text, "}\n");
        break;
    default:
        if (block->kind == BLOCK_FIGURE)
            fprintf(out, "\\includegraphics[width=0.7\\linewidth]{%s.pdf}\\\\*\n", block->file);
        fputs(block->kind == BLOCK_NOTE ? "{\\footnotesize " : "{", out);
        put_between(out, "\\textbf{", block->lead, "} ");
        put_latex(out, block->text);
        fputs("\\par}\n", out);
    }
}

void document_write_latex(FILE *out, const document *page) {
    fputs(page->is_fragment ? "% Needs \\usepackage{booktabs}.\n" : preamble, out);
    put_between(out, "{\\LARGE ", page->title, "\\par}\n");
    for (const document_block *block = page->first; block; block = block->next) {
        fputc('\n', out);
        write_block(out, page, block);
    }
    fputs(page->is_fragment ? "" : "\n\\end{document}\n", out);
}
