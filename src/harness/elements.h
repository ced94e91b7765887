/* The elements of a workload's arrays, whatever their type. A complex one is two parts. */
#ifndef HARNESS_ELEMENTS_H
#define HARNESS_ELEMENTS_H

#include "gpubench_workload.h"

typedef struct {
    const char *name;
    size_t size, parts; /* the bytes of one part */
    bool is_integer, is_signed;
} element_type;

/* False for a number that is no gb_type. */
bool is_element_type(gb_type type);
element_type element_type_of(const gb_array *array, gb_precision precision);

/* Saturates. */
size_t array_bytes(const gb_array *array, gb_precision precision);

/* The least and the greatest of an integer type that a double holds exactly. */
void element_range(element_type type, double *least, double *greatest);

long double element_get(element_type type, const void *parts, size_t index);
/* An integer must be in range. */
void element_set(element_type type, void *parts, size_t index, double value);

#endif
