#include "harness/elements.h"

#include <float.h>
#include <math.h>

/* A size of 0 follows the case's precision. */
static const element_type types[] = {
    [GB_REAL] = {"real", 0, 1, false, true},
    [GB_COMPLEX] = {"complex", 0, 2, false, true},
    [GB_FLOAT] = {"float", sizeof(float), 1, false, true},
    [GB_DOUBLE] = {"double", sizeof(double), 1, false, true},
    [GB_INT8] = {"int8", 1, 1, true, true},
    [GB_UINT8] = {"uint8", 1, 1, true, false},
    [GB_INT16] = {"int16", 2, 1, true, true},
    [GB_UINT16] = {"uint16", 2, 1, true, false},
    [GB_INT32] = {"int32", 4, 1, true, true},
    [GB_UINT32] = {"uint32", 4, 1, true, false},
    [GB_INT64] = {"int64", 8, 1, true, true},
    [GB_UINT64] = {"uint64", 8, 1, true, false},
    [GB_BYTES] = {"byte", 1, 1, true, false},
};

bool is_element_type(gb_type type) {
    return (size_t)type < GB_COUNT_OF(types);
}

element_type element_type_of(const gb_array *array, gb_precision precision) {
    element_type type = types[array->type];
    type.size = type.size ? type.size : gb_element_size(precision);
    return type;
}

size_t array_bytes(const gb_array *array, gb_precision precision) {
    element_type type = element_type_of(array, precision);
    return gb_product(gb_product(array->rows, array->columns), type.size * type.parts);
}

void element_range(element_type type, double *least, double *greatest) {
    double count = ldexp(1, (int)fmin(8.0 * (double)type.size - type.is_signed, DBL_MANT_DIG));
    *least = type.is_signed ? -count + (type.size == sizeof(int64_t)) : 0;
    *greatest = count - 1;
}

long double element_get(element_type type, const void *parts, size_t index) {
    if (!type.is_integer)
        return gb_element(parts, type.size == sizeof(double) ? GB_F64 : GB_F32, index);
    uint64_t bits = type.size == 1   ? ((const uint8_t *)parts)[index]
                    : type.size == 2 ? ((const uint16_t *)parts)[index]
                    : type.size == 4 ? ((const uint32_t *)parts)[index]
                                     : ((const uint64_t *)parts)[index];
    int width = 8 * (int)type.size;
    bool is_negative = type.is_signed && bits >> (width - 1);
    return is_negative ? (long double)bits - ldexpl(1, width) : (long double)bits;
}

void element_set(element_type type, void *parts, size_t index, double value) {
    if (!type.is_integer)
        gb_store(parts, type.size == sizeof(double) ? GB_F64 : GB_F32, index, value);
    else if (type.size == 1)
        ((uint8_t *)parts)[index] = (uint8_t)(int64_t)value;
    else if (type.size == 2)
        ((uint16_t *)parts)[index] = (uint16_t)(int64_t)value;
    else if (type.size == 4)
        ((uint32_t *)parts)[index] = (uint32_t)(int64_t)value;
    else
        ((uint64_t *)parts)[index] = (uint64_t)(int64_t)value;
}
