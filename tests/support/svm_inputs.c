#include "tests/support/svm_inputs.h"

#include "base/host.h"
#include "compute/svm/contents.h"
#include "compute/svm/rows.h"
#include "tests/support/testing.h"

#include <math.h>

static size_t class_of(const svm_recipe *recipe, size_t row, uint64_t *state) {
    size_t classes = gb_max(recipe->classes, 2);
    if (recipe->rare_period)
        return row % recipe->rare_period != 0;
    return row < classes ? row : (size_t)(test_uniform(state) * (double)classes);
}

/* Returns the first feature before it is stretched and moved. */
static double fill_row(const svm_recipe *recipe, size_t group, uint64_t *state, void *row) {
    double width = recipe->spread ? recipe->spread : 1, first = 0;
    for (size_t k = 0; k < recipe->features; k++) {
        double centre = 1.5 * cos((double)((group + 1) * (k + 2))) / sqrt((double)recipe->features);
        double unit = centre + test_normal(state), value = recipe->offset + width * unit;
        if (recipe->precision == GB_F64)
            ((double *)row)[k] = value;
        else
            ((float *)row)[k] = (float)value;
        first = k == 0 ? unit : first;
        width *= recipe->growth ? recipe->growth : 1;
    }
    return first;
}

svm_input svm_make_input(svm_recipe recipe) {
    uint64_t state = recipe.seed * 1000003 + recipe.rows * 1009 + recipe.features;
    size_t row_bytes = recipe.features * gb_element_size(recipe.precision);
    char *values = test_allocate(recipe.rows, row_bytes);
    double *labels = test_allocate(recipe.rows, sizeof *labels);
    for (size_t i = 0; i < recipe.rows; i++) {
        size_t group = class_of(&recipe, i, &state);
        double first = fill_row(&recipe, group, &state, values + i * row_bytes);
        if (recipe.distinct && i >= recipe.distinct)
            memcpy(values + i * row_bytes, values + i % recipe.distinct * row_bytes, row_bytes);
        labels[i] = recipe.regression    ? 3 + sin(2 * first) + 0.2 * test_normal(&state)
                    : recipe.classes > 2 ? 10 * (double)(group + 1)
                    : group == 0         ? 1
                                         : -1;
    }
    return (svm_input){{recipe.rows, recipe.features, recipe.precision, values}, labels};
}

void svm_input_free(svm_input *input) {
    free((void *)input->samples.values);
    free(input->labels);
}

gb_status svm_reference_sums(const gb_samples *vectors, const double *coefficients, double gamma,
                             const gb_samples *rows, double *sums, double *magnitudes) {
    gb_rows these = gb_rows_of(vectors), those = gb_rows_of(rows);
    return svm_expected_sums(&these, coefficients, (gb_svm_kernel){.gamma = gamma}, &those, sums,
                             magnitudes);
}

gb_status svm_reference_decisions(const gb_svm_model *model, const gb_samples *rows,
                                  svm_decisions *expected) {
    gb_svm_contents contents = gb_svm_contents_of(model);
    gb_rows those = gb_rows_of(rows);
    return svm_expected_decisions(&contents, &those, expected);
}
