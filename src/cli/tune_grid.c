#include "cli/tune_grid.h"

#include "base/checksum.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/span.h"
#include "base/status.h"
#include "compute/svm/rows.h"

#include <inttypes.h>
#include <stdlib.h>

static gb_status read_numbers(const char *name, const char *text, gb_svm_axis *list) {
    const char *end = text + strlen(text), *at = text;
    for (list->count = 0; list->count < GB_SVM_AXIS_CAPACITY; at++) {
        io_number read =
            io_parse_double(io_skip_blanks(at, end), end, &list->values[list->count++]);
        at = io_skip_blanks(read.end, end);
        if (read.outcome != IO_NUMBER_OK || (at < end && *at != ','))
            return gb_fail(GB_INVALID, "%s: '%s' is not a list of numbers with commas between",
                           name, io_show(io_span_of(text)).text);
        if (at == end)
            return GB_OK;
    }
    return gb_fail(GB_INVALID, "%s takes at most %d values", name, GB_SVM_AXIS_CAPACITY);
}

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void put_in_order(gb_svm_axis *axis) {
    qsort(axis->values, axis->count, sizeof *axis->values, compare_values);
    size_t kept = 1;
    for (size_t i = 1; i < axis->count; i++)
        if (axis->values[i] != axis->values[kept - 1])
            axis->values[kept++] = axis->values[i];
    axis->count = kept;
}

static gb_status read_powers(const char *name, const char *text, gb_svm_axis *axis) {
    gb_svm_axis given;
    if (read_numbers(name, text, &given) != GB_OK || (given.count != 1 && given.count != 3))
        return gb_fail(GB_INVALID, "%s takes FIRST,LAST,STEP, such as -5,15,2, or one number",
                       name);
    const double *n = given.values;
    gb_status status = given.count == 1 ? gb_svm_powers(n[0], n[0], 1, axis)
                                        : gb_svm_powers(n[0], n[1], n[2], axis);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", name, gb_last_error());
}

static gb_status read_axis(const char *list_name, const char *list, const char *powers_name,
                           const char *powers, gb_svm_axis *axis) {
    if (list && powers)
        return gb_fail(GB_INVALID, "give %s or %s, not both", list_name, powers_name);
    if (list) {
        GB_TRY(read_numbers(list_name, list, axis));
        put_in_order(axis);
    }
    return powers ? read_powers(powers_name, powers, axis) : GB_OK;
}

gb_status grid_apply_options(const grid_options *options, const svm_training *job,
                             gb_svm_grid *grid) {
    GB_TRY(read_axis("-c", options->costs, "--log2c", options->log2c, &grid->c));
    GB_TRY(read_axis("-g", options->gammas, "--log2g", options->log2g, &grid->gamma));
    GB_TRY(read_axis("-p", options->epsilons, NULL, NULL, &grid->epsilon));
    if (job->kernel.type == GB_SVM_LINEAR) {
        if (options->log2g || options->gammas)
            io_note("the linear kernel has no gamma, so only C is searched");
        grid->gamma = (gb_svm_axis){.count = 1};
    }
    if (options->balanced && job->parameters.task == GB_SVM_REGRESS)
        return gb_fail(GB_INVALID, "--balanced weighs classes, and regression (-s 3) has none");
    grid->metric = options->balanced ? GB_SVM_BALANCED_ACCURACY : grid->metric;
    grid->folds = options->folds > 0 ? options->folds : grid->folds;
    grid->scale = job->options.scale;
    return gb_svm_check_grid(grid);
}

static uint64_t checksum_of(const svm_training *job) {
    const gb_rows *rows = &job->rows;
    size_t values = gb_rows_size(rows);
    uint64_t sum = io_checksum(0, job->data.labels, rows->rows * sizeof *job->data.labels);
    sum = io_checksum(sum, rows->values, values * gb_element_size(rows->precision));
    if (!rows->starts)
        return sum;
    sum = io_checksum(sum, rows->starts, rows->rows * sizeof *rows->starts);
    return io_checksum(sum, rows->columns, values * sizeof *rows->columns);
}

static gb_status add_flag(tuning *search, const char *flag, const char *label, double value) {
    return results_text(&search->store, &search->options, "%s %s%s %.15g", search->options, flag,
                        label, value);
}

static gb_status describe_options(tuning *search, const svm_training *job) {
    const svm_training_options *options = &job->options;
    gb_svm_kernel_type kernel = job->kernel.type;
    GB_TRY(results_text(&search->store, &search->options, "-s %d -t %d", (int)options->type,
                        (int)options->kernel));
    if (kernel == GB_SVM_POLYNOMIAL)
        GB_TRY(add_flag(search, "-d", "", (double)options->degree));
    if (kernel == GB_SVM_POLYNOMIAL || kernel == GB_SVM_SIGMOID)
        GB_TRY(add_flag(search, "-r", "", options->coef0));
    GB_TRY(add_flag(search, "-e", "", options->tolerance));
    for (size_t i = 0; i < job->parameters.weight_count; i++)
        GB_TRY(add_flag(search, "-w", job->weighted_labels[i], job->weights[i].weight));
    return GB_OK;
}

gb_status grid_begin(tuning *search, const svm_training *job) {
    gb_svm_grid *grid = &search->grid;
    if (grid->gamma.values[0] == 0) {
        grid->gamma.values[0] = io_svm_default_gamma(&job->encoding);
        put_in_order(&grid->gamma);
    }
    grid->folds = svm_usable_folds(job, grid->folds);
    GB_TRY(results_text(&search->store, &search->data, "%s", job->data_path));
    GB_TRY(results_text(&search->store, &search->checksum, "%016" PRIx64, checksum_of(job)));
    GB_TRY(describe_options(search, job));
    return tuning_begin(search);
}

gb_status grid_read_shard(const char *text, grid_shard *shard) {
    const char *end = text + strlen(text);
    uint64_t index = 0, count = 0;
    io_number read = io_parse_count(text, end, &index);
    if (read.outcome == IO_NUMBER_OK && *read.end == '/')
        read = io_parse_count(read.end + 1, end, &count);
    if (read.outcome != IO_NUMBER_OK || read.end != end || count == 0 || index > count ||
        count > GB_SVM_MOST_POINTS)
        return gb_fail(GB_INVALID,
                       "--shard takes I/N, with I from 1 to N or from 0 to N - 1, and N "
                       "at most %d",
                       GB_SVM_MOST_POINTS);
    *shard = (grid_shard){index % count, count};
    return GB_OK;
}

/* Each solution starts from that of the C before it, so the points of one gamma and epsilon stay
 * together, unless there are more shards than such paths. */
void grid_leave_out_others(tuning *search, grid_shard shard) {
    size_t length = search->grid.c.count, paths = gb_svm_point_count(&search->grid) / length;
    for (size_t point = 0; point < paths * length; point++) {
        size_t path = point / length;
        size_t pieces = shard.count > paths ? gb_divide_up(shard.count - path, paths) : 1;
        size_t owner = (point % length * pieces / length * paths + path) % shard.count;
        if (owner != shard.index && search->points[point].state == GB_SVM_WANTED)
            search->points[point].state = GB_SVM_LEFT_OUT;
    }
}
