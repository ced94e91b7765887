#include "analysis/crossover.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/runner.h"
#include "cli/workload_main.h"
#include "harness/plan/case_data.h"
#include "harness/plan/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_BY_DEFAULT = 16 };

static const char *const searched[SEARCHED_TIMINGS] = {TIMING_GPU, TIMING_GPU_RESIDENT};

typedef struct {
    const char *range;
    crossover_plan plan;
    chosen_workload chosen;
    request asked;
    /* A size of several dimensions from one of the workload's options, or -1 for none. The search
     * varies the first dimension, and keeps the proportions. */
    int shape_option;
    case_size shape;
    runner job;
} crossover_job;

static const option search_options[] = {
    {.name = "range",
     .type = OPTION_TEXT,
     .offset = offsetof(crossover_job, range),
     .value_name = "LOW:HIGH",
     .help = "the sizes to search; each workload has a default"},
    {.name = "budget",
     .type = OPTION_REAL,
     .offset = offsetof(crossover_job, plan.budget),
     .initial = "120",
     .above_min = true,
     .value_name = "SECONDS",
     .help = "start no size that is likely to end after this long"},
    {0},
};

static gb_status list_size(const crossover_job *self, size_t size, case_list *list) {
    static char text[SIZE_TEXT]; /* the workload's options keep pointing to it */
    request asked = self->asked;
    option_value *options = self->chosen.kind->command_options;
    case_size scaled = {{size}, gb_max(self->shape.count, 1)};
    for (size_t i = 1; i < scaled.count; i++)
        scaled.dimensions[i] =
            gb_divide_up(gb_product(size, self->shape.dimensions[i]), self->shape.dimensions[0]);
    size_format(&scaled, text);
    *(self->shape_option < 0 ? &asked.sizes : &options[self->shape_option].text) = text;
    asked.measure.timings =
        timing_bit(TIMING_CPU) | timing_bit(searched[0]) | timing_bit(searched[1]);
    return cases_add(list, self->chosen.kind, options, &asked);
}

static gb_status measure_rung(crossover_job *self, rung *step, case_list *list) {
    double start = clock_seconds();
    GB_TRY(list_size(self, step->size, list));
    if (cases_check_memory(list) != GB_OK ||
        cases_check_disk(list, self->job.bench.data_folder) != GB_OK)
        return GB_NO_MEMORY;
    progress_subject("%s", list->first->id);
    GB_TRY(runner_measure(&self->job, list->first));
    const case_result *measured = results_find_case(&self->job.run, list->first->id);
    for (int i = 0; i < SEARCHED_TIMINGS; i++)
        step->speedups[i] = case_timing(measured, searched[i])->speedup;
    step->cost = clock_seconds() - start;
    return GB_OK;
}

static gb_status probe(void *context, rung *step) {
    case_list list = {0};
    gb_status status = measure_rung(context, step, &list);
    cases_free(&list);
    return status;
}

static gb_status record(crossover_job *self, const crossover_search *search, int timing) {
    results *run = &self->job.run;
    crossover_finding found = crossover_find(search, timing);
    crossover_result stored = {.workload = self->chosen.kind->view.name,
                               .precision = precision_names[__builtin_ctz(self->asked.precisions)],
                               .timing = searched[timing],
                               .outcome = crossover_outcome_names[found.outcome]};
    if (found.last_loss)
        GB_TRY(results_text(run, &stored.loses_at, "%zu", found.last_loss->size));
    if (found.lasting_win)
        GB_TRY(results_text(run, &stored.wins_at, "%zu", found.lasting_win->size));
    char summary[GB_MESSAGE_SIZE];
    crossover_summarise(search, &found, timing, summary, sizeof summary);
    GB_TRY(results_text(run, &stored.summary, "%s, %s",
                        timing == 0 ? "End to end" : "With the data resident", summary));
    return results_add_crossover(run, &stored);
}

static int compare_sizes(const void *left, const void *right) {
    unsigned long long a = strtoull(((const case_result *)left)->size, NULL, 10);
    unsigned long long b = strtoull(((const case_result *)right)->size, NULL, 10);
    return (a > b) - (a < b);
}

static gb_status search_range(crossover_job *self, case_list *smallest) {
    crossover_search search = {0};
    GB_TRY(runner_open(&self->job, smallest));
    if (self->job.bench.has_gpu)
        GB_TRY(crossover_run(&search, &self->plan));
    else /* the result then says why there is no answer */
        GB_TRY(runner_measure(&self->job, smallest->first));
    interrupt_hold();
    qsort(self->job.run.cases, self->job.run.case_count, sizeof(case_result), compare_sizes);
    gb_status status = GB_OK;
    for (int timing = 0; timing < SEARCHED_TIMINGS && status == GB_OK; timing++)
        status = record(self, &search, timing);
    interrupt_release();
    return status;
}

/* By default, up to the largest of the workload's own sizes. */
static gb_status choose_range(crossover_job *self, const gb_workload *kind) {
    crossover_plan *plan = &self->plan;
    size_list sizes;
    if (self->range || kind->search_range)
        return sizes_parse_range(self->range ? self->range : kind->search_range, kind, &plan->low,
                                 &plan->high);
    if (!kind->default_sizes)
        return gb_fail(GB_INVALID, "%s has no default sizes; give --range", kind->name);
    GB_TRY(sizes_parse(kind->default_sizes, kind, &sizes));
    for (size_t i = 0; i < sizes.count; i++)
        plan->high = gb_max(plan->high, sizes.items[i].dimensions[0]);
    plan->low = gb_min(SMALLEST_BY_DEFAULT, plan->high);
    return GB_OK;
}

/* By default, from the shape itself up to as many elements as the workload's own range has. */
static gb_status follow_shape(crossover_job *self) {
    const workload *kind = self->chosen.kind;
    crossover_plan *plan = &self->plan;
    size_list shapes;
    GB_TRY(sizes_from_option(kind, kind->command_options, &shapes, &self->shape_option));
    if (shapes.count != 1)
        return shapes.count == 0 ? GB_OK : gb_fail(GB_INVALID, "a search takes one shape");
    self->shape = shapes.items[0];
    double rank = (double)self->shape.count, elements = 1;
    for (size_t i = 0; i < self->shape.count; i++)
        elements *= (double)self->shape.dimensions[i];
    plan->doubling_cost = pow(plan->doubling_cost, rank);
    if (!self->range) {
        plan->low = self->shape.dimensions[0];
        plan->high = (size_t)round((double)plan->low *
                                   pow(fmax((double)plan->high / elements, 1), 1 / rank));
    }
    return GB_OK;
}

static gb_status prepare(crossover_job *self, case_list *smallest) {
    const gb_workload *kind = &self->chosen.kind->view;
    if (self->asked.precisions == 0)
        self->asked.precisions = 1U << kind->default_precision;
    if (__builtin_popcount(self->asked.precisions) != 1)
        return gb_fail(GB_INVALID, "a search takes one precision");
    GB_TRY(choose_range(self, kind));
    self->plan.doubling_cost = kind->doubling_cost;
    GB_TRY(follow_shape(self));
    self->plan.probe = probe;
    self->plan.context = self;
    return list_size(self, self->plan.low, smallest);
}

static int run(const command *self, int count, char **words) {
    crossover_job search = {0};
    option_group groups[MAX_OPTION_GROUPS] = {0};
    groups_add(groups, search_options, &search);
    groups_add_runner(groups, &search.job);
    groups_add(groups, data_options, &search.asked);
    groups_add(groups, sampling_options, &search.asked);
    int exit_code = EXIT_DONE;
    if (!parse_with_workload(self, groups, count, words, &search.chosen, &exit_code))
        return exit_code;
    case_list smallest = {0};
    exit_code = prepare(&search, &smallest) == GB_OK
                    ? runner_close(&search.job, search_range(&search, &smallest))
                    : command_refuse(self);
    cases_free(&smallest);
    return exit_code;
}

const command crossover_command = {
    .name = "crossover",
    .summary = "Find the size from which the GPU pays.",
    .usage = "WORKLOAD|FILE [options]",
    .description =
        "Searches for gpu and for gpu-resident, and brackets each to within a fifth of the size.",
    .example = "gpubench crossover matmul --range 16:2048 --budget 30",
    .run = run,
};
