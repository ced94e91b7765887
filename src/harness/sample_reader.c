/* gb_read_samples(): labelled rows for a workload, dense or sparse. */
#include "base/checksum.h"
#include "compute/svm/rows.h"
#include "harness/problem.h"
#include "io/svm_encoding.h"
#include "io/svm_features.h"

#include <stdlib.h>

/* Sparse rows have the checksum of the dense ones that they stand for, so that results stay
 * comparable whatever the storage. Past this size those could not be held, and would take long. */
static const double LARGEST_DENSE_BYTES = 0x1p35;
enum { PART_VALUES = 1 << 12 };

static uint64_t checksum_as_dense(uint64_t previous, const gb_rows *rows) {
    io_running_checksum running = io_checksum_begin();
    size_t total = rows->rows * rows->features, row = 0, next = 0;
    for (size_t first = 0; first < total; first += PART_VALUES) {
        union {
            double doubles[PART_VALUES];
            float floats[PART_VALUES];
        } part = {{0}};
        size_t count = gb_min(PART_VALUES, total - first);
        for (; next < gb_rows_size(rows); next++) {
            while (next == rows->starts[row + 1])
                row++;
            size_t place = row * rows->features + rows->columns[next] - first;
            if (place >= count)
                break;
            gb_store(&part, rows->precision, place,
                     gb_element(rows->values, rows->precision, next));
        }
        io_checksum_add(&running, &part, count * gb_element_size(rows->precision));
    }
    return io_checksum_end(&running, previous);
}

static uint64_t checksum_of(uint64_t sum, const gb_rows *rows) {
    size_t size = gb_rows_size(rows), element_size = gb_element_size(rows->precision);
    double dense_bytes = (double)rows->rows * (double)rows->features * (double)element_size;
    if (rows->starts && dense_bytes <= LARGEST_DENSE_BYTES &&
        !gb_dense_is_absurd(dense_bytes, size))
        return checksum_as_dense(sum, rows);
    if (rows->starts) {
        sum = io_checksum(sum, rows->starts, (rows->rows + 1) * sizeof *rows->starts);
        sum = io_checksum(sum, rows->columns, size * sizeof *rows->columns);
    }
    return io_checksum(sum, rows->values, size * element_size);
}

static gb_status store_as(io_samples *set, gb_precision precision, bool sparse) {
    gb_rows rows = io_feature_rows(set, precision), copy;
    if (rows.rows == 0 || sparse == (rows.starts != NULL))
        return GB_OK;
    gb_rows_choice all = {.count = rows.rows, .precision = precision, .sparse = sparse};
    gb_status status = gb_rows_copy(&rows, all, 0, &copy);
    gb_rows_free(&rows);
    set->features.values = (void *)copy.values;
    set->starts = (size_t *)copy.starts;
    set->columns = (uint32_t *)copy.columns;
    return status;
}

static gb_status read_sets(const gb_case *view, const io_svm_reading *reading,
                           io_svm_encoding *encoding, io_samples *training, io_samples *held_out) {
    gb_precision precision = view->precision;
    GB_TRY(io_read_training_set(view->paths[0], reading, training, encoding));
    if (view->path_count > 1)
        GB_TRY(io_read_test_set(view->paths[1], reading, encoding, held_out));
    gb_rows rows = io_feature_rows(training, precision);
    size_t features = gb_max(rows.features, held_out->features.columns);
    bool sparse =
        gb_rows_suit_sparse(&rows) || gb_sparse_suits(rows.rows, features, gb_rows_size(&rows));
    GB_TRY(store_as(training, precision, sparse));
    GB_TRY(store_as(held_out, precision, sparse));
    return io_reshape_samples(training, precision, precision, features);
}

static gb_status keep_samples(case_problem *problem, gb_precision precision, io_samples *read,
                              gb_labelled_samples *kept) {
    *kept = (gb_labelled_samples){io_feature_rows(read, precision), read->labels};
    if (kept->samples.rows > 0)
        problem->checksum = checksum_of(problem->checksum, &kept->samples);
    if (kept->labels)
        problem->checksum =
            io_checksum(problem->checksum, kept->labels, kept->samples.rows * sizeof(double));
    void *arrays[] = {read->features.values, read->starts, read->columns, read->labels};
    read->features.values = read->labels = NULL;
    read->starts = NULL;
    read->columns = NULL;
    gb_status status = GB_OK;
    for (size_t i = 0; i < GB_COUNT_OF(arrays); i++)
        if (problem_keep(problem, arrays[i]) != GB_OK)
            status = GB_NO_MEMORY;
    return status;
}

gb_status gb_read_samples(gb_case *view, gb_svm_task task, const char *label_column,
                          const char *ignored_columns, const char *one_hot_columns, bool scale,
                          gb_labelled_samples *training, gb_labelled_samples *held_out) {
    case_problem *problem = (case_problem *)view;
    if (view->path_count == 0)
        return gb_fail(GB_INVALID, "gb_read_samples() is for `load`, in a case with files");
    io_svm_reading reading = {.precision = view->precision,
                              .task = task,
                              .label_column = label_column,
                              .ignored_columns = ignored_columns,
                              .one_hot_columns = one_hot_columns,
                              .table = view->input_count ? &problem->spec->table : NULL,
                              .scale = scale,
                              .may_be_sparse = true};
    io_svm_encoding encoding = {0};
    io_samples sets[2] = {0};
    gb_status status = read_sets(view, &reading, &encoding, &sets[0], &sets[1]);
    if (status == GB_OK)
        status = keep_samples(problem, view->precision, &sets[0], training);
    if (status == GB_OK)
        status = keep_samples(problem, view->precision, &sets[1], held_out);
    io_samples_free(&sets[0]);
    io_samples_free(&sets[1]);
    io_svm_encoding_free(&encoding);
    return status;
}
