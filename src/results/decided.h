/* The timings that a gate with a budget has decided. It lists them in this variable of its
 * commands' environment, a line `CASE:TIMING` for each, so that a run can spend its time on the
 * others. */
#ifndef RESULTS_DECIDED_H
#define RESULTS_DECIDED_H

#include <stdbool.h>

#define DECIDED_VARIABLE "GPUBENCH_DECIDED"

/* Starts zeroed. Linux allows a variable twice this size. */
typedef struct {
    char lines[1 << 16];
} decided_list;

/* A timing that does not fit is left out, and so is measured on. */
void decided_add(decided_list *list, const char *id, const char *timing);
bool is_decided(const char *lines, const char *id, const char *timing);

#endif
