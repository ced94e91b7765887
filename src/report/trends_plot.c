/* A dot for each run, a line for each level and a mark for each step. It is drawn here and not by
 * gnuplot, since a page holds hundreds and is made on runners that lack it. */
#include "report/markup/drawing.h"
#include "report/numbers.h"
#include "report/trends.h"

#include <math.h>

/* In pixels. */
enum { WIDTH = 520, HEIGHT = 240, LEFT = 70, RIGHT = 510, TOP = 44, BOTTOM = 214, TEXT_LINE = 13 };
enum { TICS = 5, LABEL_ROWS = 3, LABEL_BYTES = 24, CROWDED_POINTS = 300 };
/* Shares of the level. The first keeps small noise looking small; the second keeps a spike from
 * flattening the rest, and it is drawn hollow at the edge. */
static const double LEAST_MARGIN = 0.05, MOST_MARGIN = 0.5;

typedef struct {
    drawing svg;
    const history_line *line;
    double low, high; /* seconds */
} canvas;

static void choose_range(canvas *self) {
    const history_line *line = self->line;
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < line->stretch_count; i++) {
        lowest = fmin(lowest, line->stretches[i].seconds);
        highest = fmax(highest, line->stretches[i].seconds);
    }
    self->low = lowest * (1 - LEAST_MARGIN);
    self->high = highest * (1 + LEAST_MARGIN);
    for (size_t i = 0; i < line->point_count; i++) {
        double seconds = line->points[i].reading->seconds;
        if (seconds >= lowest * (1 - MOST_MARGIN) && seconds <= highest * (1 + MOST_MARGIN)) {
            self->low = fmin(self->low, seconds);
            self->high = fmax(self->high, seconds);
        }
    }
}

/* The left edge of a point's slot. */
static double x_of(const canvas *self, double point) {
    return LEFT + (RIGHT - LEFT) * point / (double)self->line->point_count;
}

static double y_of(const canvas *self, double seconds) {
    double share = (seconds - self->low) / (self->high - self->low);
    return BOTTOM - (BOTTOM - TOP) * fmax(0, fmin(share, 1));
}

static const char *label_of(const canvas *self, size_t point) {
    return document_shorten(self->svg.page,
                            trends_run_label(self->svg.page, self->line->points[point].run),
                            LABEL_BYTES);
}

static void draw_axes(const canvas *self) {
    double least_step = (self->high - self->low) / TICS, power = pow(10, floor(log10(least_step)));
    double step = power * (least_step <= 2 * power ? 2 : least_step <= 5 * power ? 5 : 10);
    for (int tic = 0; tic <= TICS; tic++) {
        double value = (ceil(self->low / step) + tic) * step;
        if (!(value <= self->high))
            break;
        fprintf(self->svg.out, "<path d='M%d %.1fH%d' stroke='#e3e6ea'/>", LEFT, y_of(self, value),
                RIGHT);
        drawing_put_text(
            &self->svg, LEFT - 6, y_of(self, value) + 4, "end", "#57606a",
            format_seconds(self->svg.page, (estimate){value, value - step / 4, value + step / 4}));
    }
    drawing_put_text(&self->svg, LEFT, HEIGHT - 6, "start", "#57606a", label_of(self, 0));
    drawing_put_text(&self->svg, RIGHT, HEIGHT - 6, "end", "#57606a",
                     label_of(self, self->line->point_count - 1));
}

static void draw_runs(const canvas *self) {
    const history_line *line = self->line;
    fprintf(self->svg.out, "<path stroke='#6f9fd0' stroke-linecap='round' stroke-width='%d' d='",
            line->point_count > CROWDED_POINTS ? 2 : 4);
    for (size_t i = 0; i < line->point_count; i++)
        fprintf(self->svg.out, "M%.1f %.0fh0", x_of(self, (double)i + 0.5),
                y_of(self, line->points[i].reading->seconds));
    fputs("'/>", self->svg.out);
    for (size_t i = 0; i < line->point_count; i++) {
        double seconds = line->points[i].reading->seconds;
        if (seconds < self->low || seconds > self->high)
            fprintf(self->svg.out,
                    "<circle cx='%.1f' cy='%.0f' r='3' fill='#fff' stroke='#6f9fd0'/>",
                    x_of(self, (double)i + 0.5), y_of(self, seconds));
    }
    for (const stretch *each = line->stretches; each < line->stretches + line->stretch_count;
         each++)
        fprintf(self->svg.out, "<path d='M%.1f %.1fH%.1f' stroke='#1b1f24' stroke-width='1.5'/>",
                x_of(self, (double)each->first), y_of(self, each->seconds),
                x_of(self, (double)each->end));
}

/* Only the latest steps have room for a label. */
static void draw_steps(const canvas *self, const history *all) {
    for (size_t i = 0; i < self->line->change_count; i++) {
        const stretch *after = all->changes[self->line->first_change + i].after;
        const char *colour = after->ratio.value > 1 ? "#b3261e" : "#1a7f37";
        size_t row = self->line->change_count - 1 - i;
        double x = x_of(self, (double)after->first),
               y = row < LABEL_ROWS ? TOP - 6 - TEXT_LINE * (double)row : TOP;
        fprintf(self->svg.out,
                "<path class='step' d='M%.1f %.0fV%d' stroke='%s' stroke-dasharray='4 3'/>", x,
                y + 2, BOTTOM, colour);
        if (row < LABEL_ROWS)
            drawing_put_text(&self->svg, x, y, 2 * x > WIDTH ? "end" : "start", colour,
                             document_format(self->svg.page, "%s at %s",
                                             format_change(self->svg.page, after->ratio.value),
                                             label_of(self, after->first)));
    }
}

const char *trends_plot(document *page, const history *all, const history_line *line) {
    canvas self = {.line = line};
    if (!drawing_open(&self.svg, page, WIDTH, HEIGHT))
        return "";
    choose_range(&self);
    draw_axes(&self);
    draw_runs(&self);
    draw_steps(&self, all);
    return drawing_close(&self.svg);
}
