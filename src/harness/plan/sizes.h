/* Size lists: "500,5000", "500x20x80", "1000:5000:1000" and "256:8192:x2". */
#ifndef HARNESS_SIZES_H
#define HARNESS_SIZES_H

#include "harness/workload.h"

enum { MAX_SIZES = 1000, SIZE_TEXT = 3 * 21 };

typedef struct {
    case_size items[MAX_SIZES];
    size_t count;
} size_list;

/* Every size, and each end of a range, passes through `accept`. */
gb_status sizes_parse(const char *text, gb_status (*accept)(case_size *size), size_list *list);

/* "LOW:HIGH". */
gb_status sizes_parse_range(const char *text, gb_status (*accept)(case_size *size), size_t *low,
                            size_t *high);

void size_format(const case_size *size, char text[SIZE_TEXT]);

#endif
