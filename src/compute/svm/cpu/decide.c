/* Decision values. Each kernel value is computed once and feeds every pair of classes that its
 * support vector belongs to. */
#include "base/status.h"
#include "compute/cpu/context.h"
#include "compute/svm/cpu/direct.h"

#include <stdlib.h>

/* One expansion for each class, or a single one in regression. */
typedef struct {
    size_t count;
    svm_expansion *expansions;
    svm_packed *vectors;
    size_t *places;
} class_list;

static size_t pair_number(size_t classes, size_t first, size_t second) {
    return first * (2 * classes - first - 1) / 2 + (second - first - 1);
}

/* The pair that a class's coefficients in row `other` belong to. */
static size_t pair_of(size_t classes, size_t group, size_t other) {
    return other < group ? pair_number(classes, other, group)
                         : pair_number(classes, group, other + 1);
}

static void add_weighted(const gb_svm_model *model, const double *kernel, double *values) {
    size_t groups = model->class_sizes ? model->class_count : 1, count = model->vectors.rows;
    for (size_t group = 0, first = 0; group < groups; group++) {
        size_t end = model->class_sizes ? first + model->class_sizes[group] : count;
        for (size_t other = 0; other + 1 < model->class_count; other++) {
            double sum = 0;
            for (size_t i = first; i < end; i++)
                sum += model->coefficients[other * count + i] * kernel[i];
            values[pair_of(model->class_count, group, other)] += sum;
        }
        first = end;
    }
}

/* False when it leaves the rows to the packed routines. */
static bool decide_directly(int threads, const gb_svm_model *model, const svm_points *vectors,
                            const svm_points *rows, size_t pairs, double *values) {
    double *kernel = gb_host_allocate(rows->count, vectors->count * sizeof *kernel);
    bool done = kernel && gb_svm_direct_kernel(threads, vectors, rows, model->gamma, kernel);
    for (size_t row = 0; done && row < rows->count; row++)
        add_weighted(model, kernel + row * vectors->count, values + row * pairs);
    free(kernel);
    return done;
}

static gb_status open_classes(class_list *list, const svm_kernel *kernel, const gb_svm_model *model,
                              const svm_points *vectors) {
    size_t groups = model->class_sizes ? model->class_count : 1, others = model->class_count - 1;
    list->expansions = gb_host_allocate(groups, sizeof *list->expansions);
    list->vectors = gb_host_allocate(groups, sizeof *list->vectors);
    list->places = gb_host_allocate(groups, others * sizeof *list->places);
    if (!list->expansions || !list->vectors || !list->places)
        return GB_NO_MEMORY;
    for (size_t group = 0, first = 0; group < groups; group++) {
        size_t size = model->class_sizes ? model->class_sizes[group] : vectors->count;
        size_t *places = list->places + group * others;
        for (size_t other = 0; other < others; other++)
            places[other] = pair_of(model->class_count, group, other);
        list->count++;
        GB_TRY(gb_svm_packed_open(&list->vectors[group], kernel, size, SVM_AS_ROWS));
        gb_svm_pack_panels(kernel, vectors, NULL, first, size, &list->vectors[group]);
        list->expansions[group] = (svm_expansion){.vectors = &list->vectors[group],
                                                  .weights = model->coefficients + first,
                                                  .outputs = others,
                                                  .weight_stride = vectors->count,
                                                  .places = places};
        first += size;
    }
    return GB_OK;
}

static void close_classes(class_list *list) {
    for (size_t group = 0; group < list->count; group++)
        gb_svm_packed_close(&list->vectors[group]);
    free(list->expansions);
    free(list->vectors);
    free(list->places);
}

gb_status gb_cpu_svm_decide_on(gb_svm_machine machine, const gb_svm_model *model,
                               const gb_samples *rows, bool in_double, double *values) {
    svm_points vectors = {.samples = model->vectors, .count = model->vectors.rows};
    svm_points points = {.samples = *rows, .count = rows->rows};
    GB_TRY(gb_svm_require_finite(&points, machine.threads, "row"));
    size_t pairs = model->class_count * (model->class_count - 1) / 2;
    for (size_t row = 0; row < rows->rows; row++)
        for (size_t pair = 0; pair < pairs; pair++)
            values[row * pairs + pair] = -model->rho[pair];
    if (vectors.count == 0 || pairs == 0)
        return GB_OK;
    if (points.count <= svm_few_rows(machine.threads) &&
        decide_directly(machine.threads, model, &vectors, &points, pairs, values))
        return GB_OK;

    svm_kernels kernels = {0};
    class_list classes = {0};
    const svm_kernel *kernel =
        in_double || rows->precision == GB_F64 ? &kernels.exact : &kernels.fast;
    gb_status status =
        gb_svm_kernels_open(&kernels, machine, &vectors, model->gamma, "support vector");
    if (status == GB_OK)
        status = open_classes(&classes, kernel, model, &vectors);
    if (status == GB_OK)
        status = gb_svm_evaluate(kernel, classes.expansions, classes.count, &points, values, pairs);
    close_classes(&classes);
    gb_svm_kernels_close(&kernels);
    return status;
}
