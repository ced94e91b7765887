/* The phases of gpu-plain as stacked shares. Neighbours differ in lightness or hatching, and the
 * two transfers are the two dark ones, also in grey. */
#include "report/figures/plot.h"
#include "report/markup/escape.h"
#include "report/numbers.h"

#include <math.h>

enum { MAX_LABELLED_BARS = 8 };

static const char *const fills[PHASE_COUNT] = {
    "'#e3e3e3' fillstyle solid", "'#555555' fillstyle pattern 4", "'#003a63' fillstyle solid",
    "'#f2b134' fillstyle solid", "'#2b7bb9' fillstyle solid",     "'#ffffff' fillstyle solid"};

static const case_result *case_at(const plot *graph, size_t row) {
    return graph->part->rows[row].cases[graph->run];
}

bool bars_have_data(const plot *graph) {
    for (size_t row = 0; row < graph->part->row_count; row++)
        if (!isnan(phase_share(case_at(graph, row), PHASE_COMPUTE)))
            return true;
    return false;
}

gb_status bars_write_data(FILE *out, const void *content) {
    const plot *graph = content;
    fputs("# A line for each row of the table. Percent of the time:", out);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(out, " %s", phase_names[phase]);
    for (size_t row = 0; row < graph->part->row_count; row++)
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            fprintf(out, "%c%.9g", phase ? '\t' : '\n',
                    fmax(100 * phase_share(case_at(graph, row), phase), 0));
    fputc('\n', out);
    return GB_OK;
}

gb_status bars_write_script(FILE *out, const void *content) {
    const plot *graph = content;
    plot_begin_script(out, graph, "Share of a call, set-up included (%)", NULL);
    plot_name_rows(out, graph);
    fputs("set yrange [0:108]\n"
          "set key outside right center vertical invert samplen 2\n"
          "set style data histograms\n"
          "set style histogram rowstacked\n"
          "set boxwidth 0.7\n",
          out);
    for (size_t row = 0; row < graph->part->row_count; row++) {
        const char *total =
            seconds_cell(graph->page, case_timing(case_at(graph, row), TIMING_GPU_PLAIN)).text;
        if (!total || graph->part->row_count > MAX_LABELLED_BARS)
            continue;
        fputs("set label ", out);
        put_gnuplot(out, total);
        fprintf(out, " at %zu, 104.5 center\n", row);
    }
    fputs("plot \\\n", out);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(out, "    data using %d linecolor %s border linecolor '#333333' title '%s'%s\n",
                phase + 1, fills[phase], phase_names[phase], phase + 1 < PHASE_COUNT ? ", \\" : "");
    plot_end_script(out, graph);
    return GB_OK;
}
