/* What the bare loops share. They use none of gpubench's code, since they are its yardstick. */
#ifndef PEERS_BARE_H
#define PEERS_BARE_H

#include <stddef.h>

/* Exits with the text of a call that gave anything but 0. */
#define MUST(call) must((int)(call), #call)
void must(int error, const char *call);

/* On huge pages, as NumPy's and gpubench's large arrays are. */
void *allocate(size_t bytes);

/* Values in [-1, 1). */
float *random_floats(size_t count);

int parse_size(const char *text);

/* Prints "NAME SECONDS": the median of calls repeated for half a second, after a warm-up. */
void report_median(const char *name, void (*call)(void));

#endif
