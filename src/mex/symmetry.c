#include "mex/symmetry.h"

static double part(const array *values, int plane, size_t index) {
    return gb_element(values->planes[plane], values->precision, index);
}

bool is_symmetric(const array *values) {
    size_t length = array_signal_length(values), count = array_count(values);
    for (size_t start = 0; values->is_complex && start < count; start += length)
        for (size_t k = 0; k <= length / 2; k++) {
            size_t low = start + k, high = k ? start + length - k : start;
            if (part(values, REAL, low) != part(values, REAL, high) ||
                part(values, IMAGINARY, low) != -part(values, IMAGINARY, high))
                return false;
        }
    return values->is_complex;
}

void make_symmetric(const array *values) {
    size_t length = array_signal_length(values), count = array_count(values);
    for (size_t start = 0; start < count; start += length)
        for (size_t k = 0; k <= length / 2; k++) {
            size_t low = start + k, high = k ? start + length - k : start;
            gb_store(values->planes[REAL], values->precision, high, part(values, REAL, low));
            gb_store(values->planes[IMAGINARY], values->precision, high,
                     low == high ? 0 : -part(values, IMAGINARY, low));
        }
}
