/* Fearnhead and Rigaill, "Changepoint detection in the presence of outliers" (2019): of all ways to
 * divide the series, take that with the least biweight loss plus a penalty for each step. The loss
 * is the squared distance from the level, cut off at a few standard deviations, so that a spike
 * costs the same however high it is. Their recursion over the last level is solved here on a grid.
 *
 * The penalty takes the noise as known and constant. A short or unevenly noisy series has neither,
 * so a step must also stand out from the scatter of the two stretches that it divides.
 *
 * All is on a log scale. */
#include "analysis/steps.h"

#include "base/host.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In standard deviations. */
static const double OUTLIER = 3, GRID_STEP = 0.25;
static const double DEVIATION_PER_MAD = 1.4826; /* of normal noise */
static const double LEAST_DEVIATION = 1e-3;     /* rounded times can repeat exactly */
/* The penalty is Schwarz's 2 ln n plus this, with which three clear runs still make a step. */
static const double EXTRA_PENALTY = 5;
/* An outlier beside a step costs the same on either side, and this gives it to the nearer level. */
static const double TIE_BREAK = 1e-9;
static const double FALSE_STEP_RISK = 0.02, INTERVAL_RISK = 0.05;

typedef struct {
    size_t first, end;
    size_t inliers;
    double level;   /* their mean */
    double squares; /* of all the residuals, each cut off as in the loss */
} segment;

typedef struct {
    size_t count;
    double *logs, *scratch;
    double deviation;
    segment *segments;
    size_t segment_count;
} search;

static double median_in_place(double *values, size_t count) {
    sort_doubles(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double deviation_of(double *distances, size_t count) {
    return DEVIATION_PER_MAD * median_in_place(distances, count);
}

/* From the differences between neighbours, of which a step spoils only one. */
static double rough_deviation(const search *self) {
    for (size_t i = 1; i < self->count; i++)
        self->scratch[i - 1] = fabs(self->logs[i] - self->logs[i - 1]) / M_SQRT2;
    return fmax(LEAST_DEVIATION,
                self->count > 1 ? deviation_of(self->scratch, self->count - 1) : 0);
}

static segment describe(const search *self, size_t first, size_t end) {
    segment made = {.first = first, .end = end};
    double *sorted = memcpy(self->scratch, self->logs + first, (end - first) * sizeof *sorted);
    sort_doubles(sorted, end - first);
    double middle = sorted[(end - first) / 2], limit = OUTLIER * self->deviation, sum = 0;
    for (size_t i = first; i < end; i++)
        if (fabs(self->logs[i] - middle) <= limit) {
            sum += self->logs[i];
            made.inliers++;
        }
    made.level = sum / (double)made.inliers;
    for (size_t i = first; i < end; i++)
        made.squares += pow(fmin(fabs(self->logs[i] - made.level), limit), 2);
    return made;
}

/* The candidates for a level are the values themselves, thinned out. Returns their number. */
static size_t list_levels(const search *self, double *levels) {
    size_t count = 1;
    sort_doubles(memcpy(levels, self->logs, self->count * sizeof *levels), self->count);
    for (size_t i = 1; i < self->count; i++)
        if (levels[i] >= levels[count - 1] + GRID_STEP * self->deviation)
            levels[count++] = levels[i];
    return count;
}

/* The cheapest division of the values so far that ends on one level. */
typedef struct {
    double cost;
    size_t start; /* of its last segment */
} ending;

/* Sets starts[i] to where the last segment begins in the best division of values 0 to i. */
static void divide(const search *self, ending *endings, size_t *starts) {
    double *levels = self->scratch, least = 0;
    double penalty = (2 * log((double)self->count) + EXTRA_PENALTY) * pow(self->deviation, 2);
    double most_loss = pow(OUTLIER * self->deviation, 2);
    size_t level_count = list_levels(self, levels);
    memset(endings, 0, level_count * sizeof *endings);
    for (size_t i = 0; i < self->count; i++) {
        ending fresh = {least + penalty, i};
        least = INFINITY;
        for (size_t level = 0; level < level_count; level++) {
            ending *own = &endings[level];
            double loss = (self->logs[i] - levels[level]) * (self->logs[i] - levels[level]);
            *own = fresh.cost < own->cost ? fresh : *own;
            own->cost += loss < most_loss ? loss : most_loss + TIE_BREAK * loss;
            if (own->cost < least) {
                least = own->cost;
                starts[i] = own->start;
            }
        }
    }
}

static void collect_segments(search *self, const size_t *starts) {
    self->segment_count = 0;
    for (size_t end = self->count; end > 0; end = starts[end - 1])
        self->segment_count++;
    for (size_t end = self->count, i = self->segment_count; end > 0; end = starts[end - 1])
        self->segments[--i] = describe(self, starts[end - 1], end);
}

/* Unlike the rough one, it includes noise that lingers from one run to the next. */
static double residual_deviation(const search *self) {
    for (const segment *each = self->segments; each < self->segments + self->segment_count; each++)
        for (size_t i = each->first; i < each->end; i++)
            self->scratch[i] = fabs(self->logs[i] - each->level);
    return deviation_of(self->scratch, self->count);
}

/* The half-width of Student's interval for the step between two neighbours. */
static double reach_of(const search *self, const segment *before, const segment *after,
                       double risk) {
    if (before->inliers < STEP_FEWEST_RUNS || after->inliers < STEP_FEWEST_RUNS)
        return INFINITY;
    size_t degrees = after->end - before->first - 2;
    double variance =
        fmax((before->squares + after->squares) / (double)degrees, pow(self->deviation, 2));
    return student_quantile(risk, degrees) *
           sqrt(variance * (1 / (double)before->inliers + 1 / (double)after->inliers));
}

/* Takes back the most doubtful step until none is in doubt. Any run could have held a step, so they
 * share the risk. */
static void merge_doubtful(search *self) {
    for (;;) {
        segment *all = self->segments, *weakest = NULL;
        double least = 1, risk = FALSE_STEP_RISK / (double)self->count;
        for (segment *each = all + 1; each < all + self->segment_count; each++) {
            double strength =
                fabs(each->level - each[-1].level) / reach_of(self, each - 1, each, risk);
            if (strength < least) {
                least = strength;
                weakest = each;
            }
        }
        if (!weakest)
            return;
        weakest[-1] = describe(self, weakest[-1].first, weakest->end);
        memmove(weakest, weakest + 1,
                (size_t)(all + --self->segment_count - weakest) * sizeof *all);
    }
}

static gb_status search_series(search *self, series seconds, arena *working) {
    size_t count = self->count = seconds.count;
    ending *endings = arena_allocate(working, count, sizeof *endings);
    size_t *starts = arena_allocate(working, count, sizeof *starts);
    self->logs = arena_allocate(working, count, sizeof *self->logs);
    self->scratch = arena_allocate(working, count, sizeof *self->scratch);
    self->segments = arena_allocate(working, count, sizeof *self->segments);
    if (!endings || !starts || !self->logs || !self->scratch || !self->segments)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        self->logs[i] = log(seconds.values[i]);
    self->deviation = rough_deviation(self);
    for (int pass = 0; pass < 2; pass++) {
        if (pass > 0)
            self->deviation = fmax(LEAST_DEVIATION, residual_deviation(self));
        divide(self, endings, starts);
        collect_segments(self, starts);
        merge_doubtful(self);
    }
    return GB_OK;
}

static stretch stretch_of(const search *self, const segment *own) {
    stretch made = {own->first, own->end, exp(own->level), estimate_unknown()};
    if (own > self->segments) {
        double step = own->level - own[-1].level,
               reach = reach_of(self, own - 1, own, INTERVAL_RISK);
        made.ratio = (estimate){exp(step), exp(step - reach), exp(step + reach)};
    }
    return made;
}

gb_status steps_find(series seconds, arena *owner, stretch **stretches, size_t *count) {
    arena working = {0};
    search self = {0};
    gb_status status = search_series(&self, seconds, &working);
    if (status == GB_OK &&
        !(*stretches = arena_allocate(owner, self.segment_count, sizeof **stretches)))
        status = GB_NO_MEMORY;
    for (*count = 0; status == GB_OK && *count < self.segment_count; ++*count)
        (*stretches)[*count] = stretch_of(&self, &self.segments[*count]);
    arena_free(&working);
    return status;
}
