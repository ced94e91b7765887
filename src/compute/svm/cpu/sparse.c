/* Strips of sparse rows. dictionary.h has the idea. */
#include "compute/svm/cpu/kernel.h"

#include <string.h>

/* A metric without features makes every row empty. */
static svm_sparse_row row_at(const svm_kernel *kernel, const gb_rows *rows, size_t row) {
    return (svm_sparse_row){.values = svm_row_values(rows, row),
                            .count = kernel->metric.features ? svm_row_length(rows, row) : 0};
}

void gb_svm_scatter(svm_strip *strip, const gb_worker *worker) {
    const svm_kernel *kernel = strip->kernel;
    const svm_routines *routines = kernel->routines;
    const gb_rows *rows = &strip->points->rows;
    svm_scattered *panel = &kernel->dictionary->panels[gb_worker_number(worker)];
    size_t width = routines->width, line_bytes = width * svm_real_size(kernel);
    for (size_t line = SVM_FIRST_FEATURE_LINE; line < panel->line_count; line++)
        panel->lines[panel->numbers[line]] = SVM_ZERO_LINE;
    bool is_own = rows->columns == kernel->dictionary->rows.columns &&
                  rows->starts == kernel->dictionary->rows.starts;
    size_t line_count = SVM_FIRST_FEATURE_LINE;
    memset(panel->values, 0, line_count * line_bytes);
    for (size_t lane = 0; lane < strip->count; lane++) {
        size_t row = svm_row_of(strip->points, strip->first + lane);
        svm_sparse_row sample = row_at(kernel, rows, row);
        gb_store(panel->values, routines->precision, SVM_NORM_LINE * width + lane,
                 routines->half_norm(rows->precision, sample));
        for (size_t k = 0; k < sample.count; k++) {
            size_t place = rows->starts[row] + k;
            uint32_t number = is_own
                                  ? kernel->dictionary->numbers[place]
                                  : gb_svm_column_number(kernel->dictionary, rows->columns[place]);
            if (number == 0)
                continue;
            if (panel->lines[number] == SVM_ZERO_LINE) {
                memset((char *)panel->values + line_count * line_bytes, 0, line_bytes);
                panel->numbers[line_count] = number;
                panel->lines[number] = (uint32_t)line_count++;
            }
            gb_store(panel->values, routines->precision, panel->lines[number] * width + lane,
                     gb_element(sample.values, rows->precision, k));
        }
    }
    panel->line_count = line_count;
    strip->scattered = panel;
}

/* Far from the origin, products only tell which pairs are too far apart to matter. */
static void take_differences(const svm_strip *strip, size_t row, double *values) {
    const svm_kernel *kernel = strip->kernel;
    for (size_t lane = 0; lane < strip->count; lane++)
        if (!(fabs(values[lane]) < kernel->metric.negligible))
            values[lane] =
                exp(-kernel->metric.gamma *
                    gb_svm_squared_distance(&kernel->dictionary->rows, row, &strip->points->rows,
                                            svm_row_of(strip->points, strip->first + lane)));
    for (size_t lane = strip->count; lane < kernel->routines->width; lane++)
        values[lane] = 0;
}

void gb_svm_fill_scattered(const svm_strip *strip, const uint32_t *rows, size_t count,
                           void *const *out) {
    const svm_kernel *kernel = strip->kernel;
    const gb_rows *all = &kernel->dictionary->rows;
    svm_sparse_row samples[SVM_WIDEST_PANEL] = {0};
    for (size_t i = 0; i < count; i++) {
        samples[i] = row_at(kernel, all, rows[i]);
        samples[i].numbers = kernel->dictionary->numbers + all->starts[rows[i]];
    }
    kernel->routines->fill_scattered(&kernel->metric, all->precision, samples, count,
                                     strip->scattered, out);
    for (size_t i = 0; kernel->metric.form == SVM_DIFFERENCES && i < count; i++)
        take_differences(strip, rows[i], out[i]);
}
