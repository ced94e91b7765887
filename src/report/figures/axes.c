#include "report/figures/axes.h"

#include <math.h>

void axes_write_sizes(FILE *out, const plot *graph) {
    const section *part = graph->part;
    double first = part->rows[0].magnitude, last = part->rows[part->row_count - 1].magnitude;
    if (graph->kind == PLOT_PAPER) {
        double power = pow(10, floor(log10(last))), lead = last / power; /* for at most 5 steps */
        fprintf(out, "set xrange [0:%g]\nset format x '%%.0f'\nset xtics %g\n", 1.05 * last,
                power * (lead <= 1.25  ? 0.25
                         : lead <= 2.5 ? 0.5
                         : lead <= 5   ? 1
                                       : 2));
        return;
    }
    double span = log(last / first), named = INFINITY;
    fprintf(out, "set logscale x\nset xrange [%.9g:%.9g]\nunset mxtics\nset xtics (",
            first * exp(-0.06 * span), last * exp(0.06 * span));
    for (size_t row = part->row_count; row-- > 0;) {
        double size = part->rows[row].magnitude, place = log(size) / span;
        bool has_room = named - place > DIGIT_SHARE * (2 + floor(log10(size)));
        fprintf(out, has_room ? "'%.0f' %.0f" : "'' %.0f", size, size);
        fputs(row ? ", " : "", out);
        named = has_room ? place : named;
    }
    fputs(")\n", out);
}

/* Of the vertical axis, for a label and the room around it. */
static const double LINE_SHARE = 0.04;
/* The speedup that decides most arguments. */
static const double MODEST_SPEEDUP = 1.5;

enum { MOST_STEPS = 7 };

/* The tics within each power of ten, by how many powers the axis spans. */
static const struct {
    double widest, steps[MOST_STEPS];
} tic_rules[] = {{1.6, {1, 1.5, 2, 3, 5, 7}}, {3, {1, 2, 5}}, {6, {1, 3}}, {INFINITY, {1}}};

void axes_write_log(FILE *out, double lowest, double highest, bool of_speedups) {
    double margin = fmax(pow(highest / lowest, 0.06), 1.5);
    lowest /= margin;
    highest *= margin;
    fprintf(out, "set logscale y\nset yrange [%g:%g]\nunset mytics\nset ytics (", lowest, highest);
    double span = log10(highest / lowest);
    bool marks_modest = of_speedups && log10(MODEST_SPEEDUP) > LINE_SHARE * span;
    const char *separator = marks_modest ? ", " : "";
    if (marks_modest)
        fprintf(out, "'%g×' %g", MODEST_SPEEDUP, MODEST_SPEEDUP);
    size_t rule = 0;
    while (span > tic_rules[rule].widest)
        rule++;
    for (int power = (int)floor(log10(lowest)); power <= (int)log10(highest); power++) {
        for (const double *step = tic_rules[rule].steps; *step > 0; step++) {
            double tic = *step * pow(10, power);
            if (tic < lowest || tic > highest ||
                (marks_modest && fabs(log10(tic / MODEST_SPEEDUP)) < LINE_SHARE * span))
                continue;
            int decimals = (*step != floor(*step)) - power;
            fprintf(out, "%s'%.*f%s' %g", separator, decimals > 0 ? decimals : 0, tic,
                    of_speedups ? "×" : "", tic);
            separator = ", ";
        }
    }
    fputs(")\n", out);
}
