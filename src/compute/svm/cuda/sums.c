#include "compute/svm/cuda/sums.h"

#include <float.h>
#include <math.h>

enum {

    USUAL_PARTIALS = 1 << 20,
    WAVES = 8, /* of blocks; the last, which leaves some of the card idle, then costs little */
};

gb_svm_rows gb_svm_slice(gb_svm_rows rows, size_t first, size_t count) {
    if (rows.index)
        rows.index += first;
    else
        rows.values =
            (const char *)rows.values + first * rows.features * gb_element_size(rows.precision);
    if (rows.packed)
        rows.packed = (char *)rows.packed + gb_svm_packed_bytes(first, rows.features);
    rows.count = count;
    return rows;
}

gb_svm_finding gb_svm_join_findings(const gb_svm_finding *findings, size_t rows) {
    gb_svm_finding all = {0};
    for (size_t i = 0, count = gb_svm_finding_count(rows); i < count; i++) {
        all.reach = findings[i].reach > all.reach ? findings[i].reach : all.reach;
        all.bad_row = all.bad_row ? all.bad_row : findings[i].bad_row;
    }
    return all;
}

/* A dot product is rounded once for each of its instructions, and a few times besides, while it is
 * as large as the reach. The rest is for the exponential and the sums. */
double gb_svm_kernel_error(gb_svm_arithmetic arithmetic, double reach, size_t features) {
    switch (arithmetic) {
    case GB_SVM_HALF:
        return INFINITY;
    case GB_SVM_SPLIT:
        return FLT_EPSILON *
               (M_LN2 * ((double)gb_divide_up(features, GB_SVM_STRIP) + 4) * reach + 8);
    case GB_SVM_DOUBLE_DOTS:
        return DBL_EPSILON * (M_LN2 * ((double)features + 4) * reach + 1);
    default:
        return arithmetic == GB_SVM_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    }
}

/* A third of a second's multiply-adds for one multiprocessor of the slowest cards: two a cycle in
 * double, and no tensor cores on some of compute capability 7.5. */
double gb_svm_launch_entries(const gb_cuda *cuda, gb_svm_arithmetic arithmetic, size_t features) {
    double tensor = cuda->architecture >= 80 ? 1.5e11 : 3e10;
    const double allowed[] = {[GB_SVM_HALF] = tensor,
                              [GB_SVM_SPLIT] = tensor / 3,
                              [GB_SVM_FLOAT] = 1e10,
                              [GB_SVM_DOUBLE] = 4e8,
                              [GB_SVM_DOUBLE_DOTS] = 8e8};
    return allowed[arithmetic] * cuda->multiprocessors / ((double)features + 64);
}

size_t gb_svm_partial_count(size_t rows, size_t columns, size_t classes) {
    size_t least = (classes - 1) * GB_SVM_GROUP;
    size_t most =
        gb_product((classes - 1) * gb_svm_padded(rows), gb_svm_padded(columns) / GB_SVM_GROUP);
    return gb_max(least, gb_min(most, USUAL_PARTIALS));
}

static gb_svm_cut cut_columns(const gb_cuda *cuda, const gb_svm_sums *batch) {
    size_t rows = gb_svm_padded(batch->rows.count);
    size_t groups = gb_divide_up(batch->columns.count, GB_SVM_GROUP);
    size_t rows_at_once = (size_t)cuda->multiprocessors * 8 * GB_SVM_GROUP;
    size_t wanted = gb_divide_up(WAVES * rows_at_once, rows);
    size_t fitting = batch->partial_count / ((batch->classes - 1) * rows);
    size_t length = gb_divide_up(groups, gb_min(wanted, fitting));
    return (gb_svm_cut){(unsigned)gb_divide_up(groups, length), (unsigned)length};
}

static size_t batch_rows(const gb_cuda *cuda, const gb_svm_sums *sums) {
    size_t lists = sums->classes - 1;
    double entries = gb_svm_launch_entries(cuda, sums->arithmetic, sums->rows.features + 4 * lists);
    size_t in_time = (size_t)(entries / (double)(sums->columns.count + GB_SVM_GROUP));
    size_t rows = gb_min(in_time, sums->partial_count / lists);
    return gb_max(rows / GB_SVM_GROUP, 1) * GB_SVM_GROUP;
}

static gb_status launch_sums(gb_cuda *cuda, const gb_svm_sums *batch, gb_svm_cut cut) {
    if (batch->arithmetic == GB_SVM_HALF || batch->arithmetic == GB_SVM_SPLIT)
        return gb_svm_launch_tensor_sums(cuda, batch, cut);
    return batch->arithmetic == GB_SVM_DOUBLE_DOTS ? gb_svm_launch_dot_sums(cuda, batch, cut)
                                                   : gb_svm_launch_direct_sums(cuda, batch, cut);
}

gb_status gb_svm_queue_sums(gb_cuda *cuda, const gb_svm_sums *sums) {
    size_t step = batch_rows(cuda, sums), pairs = sums->classes * (sums->classes - 1) / 2;
    for (size_t first = 0; first < sums->rows.count; first += step) {
        gb_svm_sums batch = *sums;
        batch.rows = gb_svm_slice(sums->rows, first, gb_min(step, sums->rows.count - first));
        batch.values += first * pairs;
        gb_svm_cut cut = {0, 0};
        if (batch.columns.count > 0) {
            cut = cut_columns(cuda, &batch);
            GB_TRY(launch_sums(cuda, &batch, cut));
        }
        GB_TRY(gb_svm_launch_totals(cuda, &batch, cut));
    }
    return GB_OK;
}
