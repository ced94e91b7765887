#include "compute/svm/scaling.h"

#include "gpubench_support.h"

void gb_svm_find_ranges(const gb_samples *samples, const uint32_t *listed, size_t count,
                        double *low, double *high) {
    for (size_t i = 0; i < count; i++) {
        size_t start = (listed ? listed[i] : i) * samples->features;
        for (size_t k = 0; k < samples->features; k++) {
            double value = gb_element(samples->values, samples->precision, start + k);
            low[k] = i == 0 || value < low[k] ? value : low[k];
            high[k] = i == 0 || value > high[k] ? value : high[k];
        }
    }
}

void gb_svm_scale(const gb_samples *samples, const double *low, const double *high, void *scaled) {
    for (size_t i = 0, at = 0; i < samples->rows; i++)
        for (size_t k = 0; k < samples->features; k++, at++) {
            /* Halves, because the difference of two doubles can overflow. */
            double half_range = high[k] / 2 - low[k] / 2;
            double half = gb_element(samples->values, samples->precision, at) / 2;
            gb_store(scaled, samples->precision, at,
                     half_range > 0 ? (half - low[k] / 2) / half_range * 2 - 1 : 0);
        }
}
