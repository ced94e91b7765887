/* Size lists: "500,5000", "500x20x80", "1000:5000:1000" and "256:8192:x2". */
#ifndef HARNESS_SIZES_H
#define HARNESS_SIZES_H

#include "harness/workload.h"

enum { MAX_SIZES = 1000, MAX_DIMENSIONS = 8, SIZE_TEXT = MAX_DIMENSIONS * 21 };

/* "500" has one dimension and "500x20x80" has three. */
typedef struct {
    size_t dimensions[MAX_DIMENSIONS];
    size_t count;
} case_size;

typedef struct {
    case_size items[MAX_SIZES];
    size_t count;
} size_list;

/* Refuses a size that the workload does not take, and rewrites the others in their stored form. */
gb_status size_accept(const gb_workload *kind, case_size *size);

/* Every size, and each end of a range, passes through size_accept(). */
gb_status sizes_parse(const char *text, const gb_workload *kind, size_list *list);

/* The sizes that one of the workload's own options lists, as fft's --shape does. Gives that
 * option's index, or -1 and an empty list. */
gb_status sizes_from_option(const workload *kind, const option_value *options, size_list *list,
                            int *index);

/* "LOW:HIGH". */
gb_status sizes_parse_range(const char *text, const gb_workload *kind, size_t *low, size_t *high);

void size_format(const case_size *size, char text[SIZE_TEXT]);

#endif
