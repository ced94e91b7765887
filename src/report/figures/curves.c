/* Times and speedups against size. Curves differ in marker and dashes as well as in colour, and the
 * colours are Okabe and Ito's, which colour-blind readers can tell apart. */
#include "base/host.h"
#include "report/answer.h"
#include "report/figures/axes.h"
#include "report/figures/plot.h"
#include "report/markup/escape.h"
#include "report/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *colour, *dashes;
    int marker;
} style;

/* The known timings' in their order, and then those for whatever else a figure shows. */
static const style styles[] = {
    {"#000000", "(8,4)", 5},  {"#000000", "(2,4)", 4},  {"#0072b2", "solid", 7},
    {"#d55e00", "(4,4)", 9},  {"#56b4e9", "(2,4)", 6},  {"#009e73", "(10,4,2,4)", 13},
    {"#cc79a7", "(2,8)", 11}, {"#e69f00", "solid", 15}, {"#0072b2", "(4,4)", 8},
    {"#d55e00", "(8,4)", 10}, {"#009e73", "(2,4)", 12}, {"#cc79a7", "solid", 14}};
static const style published_style = {"#777777", "(12,6)", 2};

enum { STYLE_COUNT = GB_COUNT_OF(styles), MAX_CURVES = STYLE_COUNT + 1 };

typedef struct {
    size_t run;
    const char *timing;         /* NULL for the published curve */
    const char *implementation; /* NULL for the timing itself */
    style look;
} curve;

typedef struct {
    const plot *graph;
    curve curves[MAX_CURVES];
    size_t count, measured_count, left_out;
    size_t next_style; /* for a curve that has none of its own */
    double lowest, highest;
} chart;

static estimate point_of(const plot *graph, curve line, size_t row) {
    const published_row *published = graph->part->rows[row].published;
    if (!line.timing)
        return (estimate){published ? published->speedup : NAN, NAN, NAN};
    const timing_result *timing = timing_at(graph->part, row, line.run, line.timing);
    if (line.implementation)
        timing = timings_get(&timing->implementations, line.implementation);
    estimate point = graph->kind == PLOT_SPEEDUP ? timing->speedup : timing->seconds;
    bool drawable = point.value > 1e-15 && point.value < 1e15;
    return timing->status == STATUS_OK && drawable ? point : estimate_unknown();
}

static void consider(chart *drawn, curve line) {
    bool has_points = false;
    for (size_t row = 0; row < drawn->graph->part->row_count; row++) {
        estimate point = point_of(drawn->graph, line, row);
        if (isnan(point.value))
            continue;
        has_points = true;
        drawn->lowest = fmin(drawn->lowest, fmax(fmin(point.value, point.low), point.value / 10));
        drawn->highest =
            fmax(drawn->highest, fmin(fmax(point.value, point.high), point.value * 10));
    }
    if (!has_points)
        return;
    if (!line.look.colour && drawn->next_style == STYLE_COUNT) {
        drawn->left_out++;
        return;
    }
    line.look = line.look.colour ? line.look : styles[drawn->next_style++];
    drawn->curves[drawn->count++] = line;
}

static style style_of(const char *timing) {
    return timing_rank(timing) < KNOWN_TIMINGS ? styles[timing_rank(timing)] : (style){0};
}

/* Several machines share a figure, with their CPU and GPU alone. The marker one below gnuplot's
 * filled one is its open form, which the CPU gets. */
static void consider_machine(chart *drawn, size_t run) {
    static const char *const by_machine[MAX_PLOTTED_RUNS] = {
        TIMING_GPU, TIMING_GPU_PLAIN, TIMING_GPU_RESIDENT, TIMING_GPU_FIRST, TIMING_CPU};
    const char *sides[] = {TIMING_CPU, section_headline(drawn->graph->part, run)};
    for (size_t i = 0; i < GB_COUNT_OF(sides); i++) {
        style look = style_of(sides[i]);
        if (drawn->graph->all->run_count > 1) {
            look.colour = style_of(by_machine[run]).colour;
            look.marker = style_of(by_machine[run]).marker - !timing_uses_gpu(sides[i]);
        }
        consider(drawn, (curve){run, sides[i], NULL, look});
    }
}

static void consider_implementations(chart *drawn, const char *timing) {
    const plot *graph = drawn->graph;
    name_list rivals = section_rivals(graph->page, graph->part, graph->run, timing);
    for (size_t i = 0; section_features(graph->part, graph->run, timing) && i < rivals.count; i++)
        consider(drawn, (curve){graph->run, timing, rivals.items[i], {0}});
}

static chart chart_of(const plot *graph) {
    bool of_rivals = graph->kind == PLOT_IMPLEMENTATIONS;
    chart drawn = {.graph = graph, .lowest = INFINITY, .next_style = of_rivals ? 0 : KNOWN_TIMINGS};
    const name_list *tried = &graph->part->runs[graph->run].timings;
    if (of_rivals)
        for (size_t i = 0; i < tried->count; i++)
            consider_implementations(&drawn, tried->items[i]);
    else if (graph->kind != PLOT_PAPER && graph->all->run_count == 1)
        for (size_t i = 0; i < tried->count; i++)
            consider(&drawn, (curve){0, tried->items[i], NULL, style_of(tried->items[i])});
    else
        for (size_t run = 0; run < graph->all->run_count && run < MAX_PLOTTED_RUNS; run++)
            consider_machine(&drawn, run);
    drawn.measured_count = drawn.count;
    if (graph->kind == PLOT_SPEEDUP)
        consider(&drawn, (curve){.look = published_style});
    return drawn;
}

bool curves_have_data(const plot *graph) {
    return chart_of(graph).measured_count > 0;
}

const char *curves_omissions(const plot *graph) {
    chart drawn = chart_of(graph);
    document *page = graph->page;
    size_t runs = plot_is_of_one_run(graph) ? 0 : graph->all->run_count;
    const char *empty = NULL, *text = NULL;
    for (size_t run = 0; run < gb_min(runs, MAX_PLOTTED_RUNS); run++) {
        size_t i = 0;
        while (i < drawn.measured_count && drawn.curves[i].run != run)
            i++;
        if (i == drawn.measured_count)
            empty = document_join(page, empty, ", ", graph->all->names[run]);
    }
    if (drawn.left_out > 0)
        text = document_format(page, "%zu more curves are left out.", drawn.left_out);
    if (runs > MAX_PLOTTED_RUNS)
        text = document_format(page, "Only the first %d runs are drawn.", MAX_PLOTTED_RUNS);
    return document_join(page, text, " ",
                         empty ? document_format(page, "No points from %s.", empty) : NULL);
}

static bool has_size_axis(const section *part) {
    bool plain_numbers = true;
    for (size_t row = 0; row < part->row_count; row++) {
        char *end = NULL;
        plain_numbers &= strtoull(part->rows[row].size, &end, 10) > 0 && !*end;
    }
    return plain_numbers && part->is_sweep && part->row_count > 1;
}

static const char *name_of(const plot *graph, curve line) {
    if (!line.timing)
        return "2010 paper";
    const char *name =
        document_join(graph->page, timing_label(line.timing), ": ", line.implementation);
    return graph->all->run_count > 1 && !plot_is_of_one_run(graph)
               ? document_join(graph->page, graph->all->names[line.run], ": ", name)
               : name;
}

gb_status curves_write_data(FILE *out, const void *content) {
    const plot *graph = content;
    chart drawn = chart_of(graph);
    bool by_size = has_size_axis(graph->part);
    fprintf(out, "# Column 1: the %s. Then %s, and the two ends of its 95%% interval:\n",
            by_size ? "size" : "row of the table",
            graph->kind == PLOT_SPEEDUP ? "the speedup" : "the time in seconds");
    for (size_t i = 0; i < drawn.count; i++) {
        fprintf(out, "# %zu-%zu: ", 3 * i + 2, 3 * i + 4);
        put_plain(out, name_of(graph, drawn.curves[i]));
        fputc('\n', out);
    }
    for (size_t row = 0; row < graph->part->row_count; row++) {
        fprintf(out, "%.0f", by_size ? graph->part->rows[row].magnitude : (double)row);
        for (size_t i = 0; i < drawn.count; i++) {
            estimate point = point_of(graph, drawn.curves[i], row);
            fprintf(out, "\t%.9g\t%.9g\t%.9g", fabs(point.value), fabs(point.low),
                    fabs(point.high));
        }
        fputc('\n', out);
    }
    return GB_OK;
}

/* Nothing was measured between the two sizes, so the crossover is a band rather than a point. */
static void write_crossover(FILE *out, const plot *graph) {
    const section *part = graph->part;
    const char *headline = section_headline(part, 0);
    race_record record = race_record_of(part, 0, headline);
    if (record.wins_from == part->row_count || record.loses_at == part->row_count)
        return;
    double from = part->rows[record.loses_at].magnitude,
           to = part->rows[record.wins_from].magnitude;
    fprintf(out,
            "set object rectangle from first %.0f, graph 0 to first %.0f, graph 1 behind "
            "fillcolor '#e4eef6' fillstyle solid noborder\n"
            "set label 'crossover' at first %.9g, graph 0.96 center textcolor '%s'\n",
            from, to, sqrt(from * to), style_of(headline).colour);
}

/* Points that no line joins stand side by side, so that their intervals do not overlap. */
static double shift_of(const chart *drawn, size_t i) {
    return 0.5 * (((double)i + 0.5) / (double)drawn->count - 0.5);
}

/* Where a value's label may stand, the best first: from `left` to a width further, in widths from
 * its point, and under it or over it. */
typedef struct {
    const char *anchor;
    double left, side;
} label_place;
static const label_place label_places[] = {{"center offset 0, -1.1", -0.5, -1},
                                           {"left offset 0, -1", 0, -1},
                                           {"center offset 0, 1", -0.5, 1}};
/* The gap between a point and its label, as a share of the speedups' range. */
static const double LABEL_GAP = 0.03;

/* How far a joined curve strays to one side of a row's value, between two sizes. All are logarithms
 * of ratios to the row's own. */
static double farthest_stray(const plot *graph, curve line, size_t row, double from, double to,
                             double side) {
    const section *part = graph->part;
    double size = part->rows[row].magnitude, value = point_of(graph, line, row).value, farthest = 0;
    for (size_t i = 1; i < part->row_count; i++) {
        double x0 = log(part->rows[i - 1].magnitude / size),
               x1 = log(part->rows[i].magnitude / size);
        if (x1 <= from || x0 >= to)
            continue;
        double y0 = side * log(point_of(graph, line, i - 1).value / value);
        double y1 = side * log(point_of(graph, line, i).value / value);
        double highest_at = y1 > y0 ? fmin(x1, to) : fmax(x0, from);
        farthest = fmax(farthest, y0 + (y1 - y0) * (highest_at - x0) / (x1 - x0));
    }
    return farthest;
}

/* A label hides what is behind it, so it keeps off its curve, and within `room` to the right. */
static const label_place *clear_place(const chart *drawn, curve line, size_t row, double width,
                                      double room) {
    const section *part = drawn->graph->part;
    double gap = LABEL_GAP * log(fmax(drawn->highest, 1) / fmin(drawn->lowest, 1));
    double first = log(part->rows[0].magnitude / part->rows[row].magnitude);
    double last = log(part->rows[part->row_count - 1].magnitude / part->rows[row].magnitude);
    for (size_t i = 0; i < GB_COUNT_OF(label_places); i++) {
        double from = label_places[i].left * width, middle = from + width / 2, to = from + width;
        if (middle >= first && middle <= last && to <= room &&
            farthest_stray(drawn->graph, line, row, from, to, label_places[i].side) <= gap)
            return &label_places[i];
    }
    return NULL;
}

/* A wide logarithmic axis cannot tell 1.2 from 1.5, so the speedups that matter are written out. */
static void write_values(FILE *out, const plot *graph, const chart *drawn, bool by_size) {
    const section *part = graph->part;
    size_t place = 0, last = part->row_count - 1;
    while (place < drawn->measured_count &&
           !timing_is(drawn->curves[place].timing, section_headline(part, 0)))
        place++;
    if (place == drawn->measured_count)
        return;
    curve headline = drawn->curves[place];
    double span =
        by_size ? log(part->rows[last].magnitude / part->rows[0].magnitude) : (double)last + 1;
    double taken_from = INFINITY, width = DIGIT_SHARE * strlen("0.123x") * span;
    fputs("set style textbox opaque noborder margins 0.3, 0.3\n", out);
    for (size_t row = part->row_count; row-- > 0;) {
        estimate point = point_of(graph, headline, row);
        double x = by_size ? part->rows[row].magnitude : (double)row + shift_of(drawn, place);
        double along = by_size ? log(x) : x, room = taken_from - along;
        const label_place *label = by_size ? clear_place(drawn, headline, row, width, room)
                                   : room >= width / 2 ? label_places
                                                       : NULL;
        if (isnan(point.value) || !label)
            continue;
        taken_from = along + label->left * width;
        fprintf(out, "set label '%s' at first %.15g, first %.9g %s boxed front textcolor '%s'\n",
                format_speedup(graph->page, point), x, point.value, label->anchor,
                headline.look.colour);
    }
}

static void write_curve(FILE *out, const chart *drawn, size_t i, bool joined) {
    curve line = drawn->curves[i];
    bool is_headline = line.timing && !line.implementation && timing_is(line.timing, TIMING_GPU);
    size_t column = 3 * i + 2;
    const char *x =
        joined ? "1" : document_format(drawn->graph->page, "($1%+.3f)", shift_of(drawn, i));
    fprintf(out,
            "    data using %s:($%zu*scale):($%zu*scale):($%zu*scale) with yerrorbars "
            "linecolor '%s' pointtype 0 notitle, \\\n"
            "    data using %s:($%zu*scale) with %s linewidth %d linecolor '%s' dashtype %s "
            "pointtype %d pointsize 0.9 title ",
            x, column, column + 1, column + 2, line.look.colour, x, column,
            joined ? "linespoints" : "points", is_headline ? 3 : 2, line.look.colour,
            line.look.dashes, line.look.marker);
    put_gnuplot(out, name_of(drawn->graph, line));
    fputs(i + 1 < drawn->count ? ", \\\n" : "\n", out);
}

gb_status curves_write_script(FILE *out, const void *content) {
    const plot *graph = content;
    chart drawn = chart_of(graph);
    bool is_speedup = graph->kind == PLOT_SPEEDUP, by_size = has_size_axis(graph->part);
    bool in_seconds = graph->kind == PLOT_PAPER ? drawn.highest >= 1 : drawn.lowest >= 0.1;
    double scale = is_speedup || in_seconds ? 1 : 1000;
    plot_begin_script(out, graph,
                      is_speedup   ? "Speedup over the CPU"
                      : in_seconds ? "Time (s)"
                                   : "Time (ms)",
                      curves_omissions(graph));
    fprintf(out, "scale = %g\nset grid ytics linetype 1 linecolor '#e0e0e0'\n", scale);
    (by_size ? axes_write_sizes : plot_name_rows)(out, graph);
    if (graph->kind == PLOT_PAPER)
        fputs("set yrange [0:*]\nset key inside top left vertical\n", out);
    else if (is_speedup)
        axes_write_log(out, fmin(drawn.lowest, 1), fmax(drawn.highest, 1), true);
    else
        axes_write_log(out, scale * drawn.lowest, scale * drawn.highest, false);
    if (is_speedup)
        fputs("set arrow from graph 0, first 1 to graph 1, first 1 nohead linewidth 1.5\n", out);
    if (is_speedup && graph->all->run_count == 1 && by_size)
        write_crossover(out, graph);
    if (is_speedup && graph->all->run_count == 1)
        write_values(out, graph, &drawn, by_size);
    fputs("plot \\\n", out);
    for (size_t i = 0; i < drawn.count; i++)
        write_curve(out, &drawn, i, by_size);
    plot_end_script(out, graph);
    return GB_OK;
}
