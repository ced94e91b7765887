/* One figure as a gnuplot script and its data, both written for a person to edit. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/outline.h"

/* As many as have a colour and a marker of their own. */
enum { MAX_PLOTTED_RUNS = 5 };

typedef enum {
    PLOT_PAPER, /* CPU and GPU time on linear axes: the paper's Figures 3-6 */
    PLOT_TIMES,
    PLOT_SPEEDUP,
    PLOT_IMPLEMENTATIONS,
    PLOT_PHASES,
} plot_kind;

typedef struct {
    document *page;
    const outline *all;
    const section *part;
    plot_kind kind;
    size_t run;       /* where plot_is_of_one_run(); the others show every run */
    const char *name; /* of its files: letters, digits, _ and - */
    bool svg_only;
} plot;

static inline bool plot_is_of_one_run(const plot *graph) {
    return graph->kind == PLOT_IMPLEMENTATIONS || graph->kind == PLOT_PHASES;
}

/* Each takes a plot, as an io_writer. The script is only for a plot that has data. */
bool curves_have_data(const plot *graph);
const char *curves_omissions(const plot *graph); /* sentences on what is not drawn, or NULL */
gb_status curves_write_data(FILE *out, const void *content);
gb_status curves_write_script(FILE *out, const void *content);
bool bars_have_data(const plot *graph);
gb_status bars_write_data(FILE *out, const void *content);
gb_status bars_write_script(FILE *out, const void *content);

/* What the scripts share: all before the figure's own settings, and all after its plot command. */
void plot_begin_script(FILE *out, const plot *graph, const char *y_label, const char *remark);
void plot_end_script(FILE *out, const plot *graph);
/* A tic for each row, at 0, 1, 2... */
void plot_name_rows(FILE *out, const plot *graph);

#endif
