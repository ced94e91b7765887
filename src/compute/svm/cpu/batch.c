/* A data set, and its batches. Each thread solves whole problems, the largest first, as far as the
 * memory budget has room for them side by side. Threads without one help inside the others'. */
#include "base/status.h"
#include "compute/svm/cpu/solve.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const size_t DEFAULT_BUDGET = (size_t)2 << 30;

enum {
    /* A problem up to this size needs a few megabytes, and less time than asking what is free. */
    SMALL_PROBLEM_ROWS = 1000,
    /* A problem runs at full speed if the rows of one sample in so many fit in its cache. */
    SAMPLES_PER_CACHED_ROW = 3,
    LEAST_PROBLEM_BYTES = 4 << 20,
    /* Threads take small problems in runs of about this many rows, lest they queue for them. */
    ROWS_PER_CLAIM = 512,
    RANKS = 8,
    LEAST_VALUE_COST = 32 /* of one kernel value, in multiplications */
};

typedef struct {
    gb_rows rows;
    svm_dictionary dictionary;
} data_set;

gb_status gb_cpu_svm_close_data(void *context, void *data) {
    (void)context;
    gb_svm_dictionary_close(&((data_set *)data)->dictionary);
    free(data);
    return GB_OK;
}

gb_status gb_cpu_svm_open_data(void *context, gb_location where, const gb_rows *rows, void **data) {
    (void)where;
    data_set *self = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    *self = (data_set){.rows = *rows};
    gb_status status = rows->starts ? gb_svm_dictionary_open(&self->dictionary, rows) : GB_OK;
    if (status == GB_OK)
        *data = self;
    else
        (void)gb_cpu_svm_close_data(context, self);
    return status;
}

typedef struct {
    size_t rank, problem; /* problems of about one size have one rank */
} queue_entry;

typedef struct {
    svm_setting setting;
    const gb_svm_batch *batch;
    gb_svm_report *reports;
    const queue_entry *order; /* NULL for the batch's own */
    size_t claim;             /* problems at a time */
    atomic_size_t next;
    _Atomic gb_status status;
    char message[GB_MESSAGE_SIZE]; /* each thread has its own last error */
} queue;

static gb_status solve_one(svm_setting *setting, const gb_svm_problem *problem,
                           gb_svm_report *report) {
    if (setting->solver == GB_SVM_FASTEST && gb_svm_solve_tiny(&setting->rows, problem, report))
        return GB_OK;
    return gb_svm_solve_problem(setting, problem, report);
}

static void drain(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)begin, (void)end;
    queue *self = untyped;
    svm_setting setting = self->setting;
    setting.machine.worker = worker;
    gb_status status = GB_OK;
    size_t count = self->batch->count;
    while (status == GB_OK && self->status == GB_OK) {
        size_t first = atomic_fetch_add(&self->next, self->claim);
        if (first >= count)
            break;
        for (size_t i = first; status == GB_OK && i < gb_min(first + self->claim, count); i++) {
            size_t problem = self->order ? self->order[i].problem : i;
            status = solve_one(&setting, &self->batch->problems[problem], &self->reports[problem]);
        }
    }
    free(setting.cache_memory.memory);
    gb_status none = GB_OK;
    if (status != GB_OK && atomic_compare_exchange_strong(&self->status, &none, status))
        snprintf(self->message, sizeof self->message, "%s", gb_last_error());
}

static int larger_first(const void *left, const void *right) {
    const queue_entry *a = left, *b = right;
    return a->rank != b->rank ? (a->rank < b->rank) - (a->rank > b->rank)
                              : (a->problem > b->problem) - (a->problem < b->problem);
}

/* The caller may know better which of two like problems is the slower, so those keep their order.
 * NULL without memory, which only costs time. */
static queue_entry *order_by_size(const gb_svm_batch *batch, size_t largest) {
    queue_entry *order = gb_host_allocate(batch->count, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < batch->count; i++)
        order[i] = (queue_entry){(batch->problems[i].count * RANKS + largest / 2) / largest, i};
    qsort(order, batch->count, sizeof *order, larger_first);
    return order;
}

static size_t budget_for(const gb_svm_batch *batch, size_t largest) {
    if (batch->memory_budget)
        return batch->memory_budget;
    if (largest <= SMALL_PROBLEM_ROWS)
        return DEFAULT_BUDGET;
    return gb_min(DEFAULT_BUDGET, gb_host_available_memory() / 2);
}

static size_t bytes_wanted(const gb_rows *rows, size_t count) {
    size_t packed_row = rows->starts ? 0 : rows->features * sizeof(double);
    return LEAST_PROBLEM_BYTES +
           gb_product(count, count / SAMPLES_PER_CACHED_ROW * sizeof(float) + packed_row);
}

gb_status gb_cpu_svm_solve(void *context, void *data, const gb_svm_batch *batch,
                           gb_svm_report *reports) {
    data_set *set = data;
    svm_machine *machine;
    GB_TRY(gb_svm_machine_of(context, &machine));
    size_t threads = gb_crew_size(machine->worker), largest = 1;
    if (set->rows.starts)
        GB_TRY(gb_svm_dictionary_reserve(&set->dictionary, threads, &set->rows));
    double values = 0;
    for (size_t i = 0; i < batch->count; i++) {
        largest = gb_max(largest, batch->problems[i].count);
        values += (double)batch->problems[i].count * (double)batch->problems[i].count;
    }
    size_t budget = budget_for(batch, largest);
    size_t side_by_side = gb_max(
        1, gb_min(gb_min(threads, batch->count), budget / bytes_wanted(&set->rows, largest)));
    queue_entry *order =
        side_by_side > 1 && largest > ROWS_PER_CLAIM ? order_by_size(batch, largest) : NULL;
    queue work = {
        .setting = {.machine = *machine,
                    .rows = set->rows,
                    .dictionary = set->rows.starts ? &set->dictionary : NULL,
                    .solver = batch->solver,
                    .memory_budget = budget / side_by_side,
                    .stated_budget = batch->memory_budget ? batch->memory_budget : DEFAULT_BUDGET},
        .batch = batch,
        .reports = reports,
        .order = order,
        .claim = gb_max(1, gb_min(ROWS_PER_CLAIM / largest, batch->count / threads / threads))};
    gb_share(machine->worker, side_by_side,
             (size_t)fmin(values * LEAST_VALUE_COST, (double)PTRDIFF_MAX), drain, &work);
    free(order);
    return work.status == GB_OK ? GB_OK : gb_fail(work.status, "%s", work.message);
}
