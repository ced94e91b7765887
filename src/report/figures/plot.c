#include "report/figures/plot.h"

#include "base/host.h"
#include "report/markup/escape.h"
#include "results/imported.h"

#include <string.h>

enum { AXIS_CHARACTERS = 64, MAX_NAMED_ROWS = 16, MAX_TIC_BYTES = 28 };

/* Between two quoted texts. */
static const char NEW_LINE[] = ".\"\\n\".";

static void set_text(FILE *out, const char *setting, const char *text, const char *second_line) {
    fprintf(out, "set %s ", setting);
    put_gnuplot(out, text);
    if (second_line) {
        fputs(NEW_LINE, out);
        put_gnuplot(out, second_line);
    }
    fputc('\n', out);
}

/* The caption says the rest, except that a figure made with TF32 must say so wherever it goes. */
static const char *title_of(const plot *graph) {
    static const char *const subjects[] = {[PLOT_PAPER] = "CPU and GPU time",
                                           [PLOT_TIMES] = "times",
                                           [PLOT_SPEEDUP] = "speedup",
                                           [PLOT_IMPLEMENTATIONS] = "implementations",
                                           [PLOT_PHASES] = "phases of a call"};
    const section *part = graph->part;
    const char *precision = strcmp(part->precision, precision_names[GB_TF32]) == 0
                                ? "TF32 on the GPU"
                                : part->precision;
    const char *title =
        strcmp(precision, PRECISION_UNKNOWN) == 0
            ? document_format(graph->page, "%s: %s", part->name, subjects[graph->kind])
            : document_format(graph->page, "%s (%s): %s", part->name, precision,
                              subjects[graph->kind]);
    bool one_of_several = plot_is_of_one_run(graph) && graph->all->run_count > 1;
    return document_join(graph->page, title, ", ",
                         one_of_several ? graph->all->names[graph->run] : NULL);
}

void plot_begin_script(FILE *out, const plot *graph, const char *y_label, const char *remark) {
    fprintf(out,
            "# Edit this or %s.dat, then run in this folder: gnuplot %s.gp\n"
            "set encoding utf8\n"
            "set terminal unknown\n"
            "data = '%s.dat'\n",
            graph->name, graph->name, graph->name);
    set_text(out, "title", title_of(graph), remark);
    const char *unit = graph->part->size_label;
    const char *x_label =
        strcmp(unit, "size") == 0 ? "Size" : document_format(graph->page, "Size (%s)", unit);
    if (graph->part->parameters_vary) /* gnuplot leaves no room for the tics' second line */
        set_text(out, "xlabel", " ", x_label);
    else
        set_text(out, "xlabel", x_label, NULL);
    set_text(out, "ylabel", y_label, NULL);
    fputs("set border 3\n"
          "set tics nomirror out scale 0.6\n"
          "set key below Left reverse samplen 3 height 1\n",
          out);
}

void plot_end_script(FILE *out, const plot *graph) {
    static const char *const terminals[][2] = {
        {"svg", "svg size 620,560 dynamic font 'Arial,13' background 'white'"},
        {"pdf", "pdfcairo size 5in,4.4in font 'Arial,11'"},
        {"png", "pngcairo size 1500,1320 font 'Arial,13' fontscale 1.9 linewidth 2.5 pointscale 2 "
                "dashlength 2"}};
    for (size_t i = 0; i < (graph->svg_only ? 1 : sizeof terminals / sizeof *terminals); i++)
        fprintf(out, "\nset terminal %s noenhanced\nset output '%s.%s'\nreplot\n", terminals[i][1],
                graph->name, terminals[i][0]);
    fputs("unset output\n", out);
}

/* The size, and on a second line the parameters. Returns the width of the wider. */
static size_t put_row_name(FILE *out, const plot *graph, const outline_row *row) {
    const char *size = document_shorten(graph->page, row->size, MAX_TIC_BYTES);
    const char *rest = strchr(row->label + strnlen(row->label, strlen(row->size)), '(');
    put_gnuplot_format(out, size);
    if (!rest)
        return text_width(size);
    rest = document_shorten(graph->page, rest, MAX_TIC_BYTES);
    fputs(NEW_LINE, out);
    put_gnuplot_format(out, rest);
    return gb_max(text_width(size), text_width(rest));
}

void plot_name_rows(FILE *out, const plot *graph) {
    const section *part = graph->part;
    size_t step = 1 + (part->row_count - 1) / MAX_NAMED_ROWS, widest = 0;
    fprintf(out, "set xrange [-0.6:%zu.6]\nset xtics (", part->row_count - 1);
    for (size_t row = 0; row < part->row_count; row += step) {
        fputs(row ? ", " : "", out);
        size_t width = put_row_name(out, graph, &part->rows[row]);
        widest = gb_max(widest, width);
        fprintf(out, " %zu", row);
    }
    bool crowded = (widest + 1) * (part->row_count / step) > AXIS_CHARACTERS;
    fprintf(out, ")%s\n", crowded ? " rotate by 35 right" : "");
}
