/* Each fold's rows and problems, which all points of a grid share. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/scaling.h"
#include "compute/svm/tune/lanes.h"

#include <stdlib.h>
#include <string.h>

static gb_status fill_stack(const gb_samples *samples, svm_fold_set *set) {
    size_t bytes = samples->rows * samples->features * gb_element_size(samples->precision);
    set->stacked_values = gb_host_allocate(set->count, bytes);
    double *low = gb_host_allocate(2 * samples->features, sizeof *low);
    bool has_room = set->stacked_values && low;
    for (size_t i = 0; has_room && i < set->count; i++) {
        double *high = low + samples->features;
        gb_svm_find_ranges(samples, set->folds[i].rows, set->folds[i].kept, low, high);
        gb_svm_scale(samples, low, high, (char *)set->stacked_values + i * bytes);
    }
    free(low);
    return has_room ? GB_OK : GB_NO_MEMORY;
}

static gb_status scale_folds(gb_svm_data *data, svm_fold_set *set) {
    const gb_rows *rows;
    GB_TRY(gb_svm_host_rows(data, &rows));
    GB_TRY(gb_svm_check_finite(rows, "samples"));
    gb_rows dense = {0};
    gb_rows_choice all = {.count = rows->rows, .precision = rows->precision};
    gb_status status =
        rows->starts ? gb_rows_copy(rows, all, data->device->threads, &dense) : GB_OK;
    gb_samples samples = {rows->rows, rows->features, rows->precision,
                          rows->starts ? dense.values : rows->values};
    if (status == GB_OK)
        status = fill_stack(&samples, set);
    gb_rows_free(&dense);
    return status;
}

/* One data set, so that the folds' problems can share a batch. */
static gb_status stack_folds(const svm_validation *whole, svm_fold_set *set) {
    const gb_rows *given = &whole->data->given;
    GB_TRY(scale_folds(whole->data, set));
    set->labels = set->stacked_labels = gb_host_allocate(set->count, given->rows * sizeof(double));
    if (!set->labels)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < set->count; i++) {
        memcpy(set->stacked_labels + i * given->rows, whole->labels, given->rows * sizeof(double));
        for (size_t k = 0; k < given->rows; k++)
            set->folds[i].rows[k] += (uint32_t)(i * given->rows);
    }
    gb_rows stacked = {.rows = set->count * given->rows,
                       .features = given->features,
                       .precision = given->precision,
                       .values = set->stacked_values};
    GB_TRY(gb_svm_data_open(whole->data->device, GB_HOST, &stacked, &set->stack));
    set->stack->kernel = whole->data->kernel;
    set->data = set->stack;
    return GB_OK;
}

static gb_status pose_fold(const svm_fold_set *set, gb_svm_parameters parameters, svm_fold *fold) {
    bool classify = parameters.task == GB_SVM_CLASSIFY;
    GB_TRY(gb_svm_group(classify ? set->labels : NULL, fold->rows, fold->kept, &fold->classes));
    if (fold->held == 0 || (classify && fold->classes.count == 1))
        return GB_OK;
    parameters.c = 1;
    return gb_svm_pose_all(set->data, &parameters, set->labels, &fold->classes, &fold->posed);
}

gb_status gb_svm_fold_set_open(const svm_validation *whole, size_t first, size_t count,
                               svm_fold_set *set) {
    size_t rows = whole->data->given.rows;
    *set = (svm_fold_set){.data = whole->data, .labels = whole->labels};
    if (!(set->folds = gb_host_allocate(count, sizeof *set->folds)))
        return GB_NO_MEMORY;
    while (set->count < count) {
        svm_fold *fold = &set->folds[set->count++];
        *fold = (svm_fold){.rows = gb_host_allocate(rows, sizeof *fold->rows)};
        if (!fold->rows)
            return GB_NO_MEMORY;
        fold->kept = gb_svm_split(&whole->folds, first++, fold->rows);
        fold->held = rows - fold->kept;
    }
    if (whole->scale)
        GB_TRY(stack_folds(whole, set));
    for (size_t i = 0; i < count; i++)
        GB_TRY(pose_fold(set, *whole->parameters, &set->folds[i]));
    return GB_OK;
}

void gb_svm_fold_set_close(svm_fold_set *set) {
    for (svm_fold *fold = set->folds; fold && fold < set->folds + set->count; fold++) {
        free(fold->rows);
        gb_svm_classes_free(&fold->classes);
        gb_svm_room_free(&fold->posed);
    }
    free(set->folds);
    gb_svm_data_close(set->stack);
    free(set->stacked_values);
    free(set->stacked_labels);
}
