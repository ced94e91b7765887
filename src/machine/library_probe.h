/* What one CPU library says of itself when a child process opens it. */
#ifndef MACHINE_LIBRARY_PROBE_H
#define MACHINE_LIBRARY_PROBE_H

#include "compute/providers/catalogue.h"

enum { MOST_PROBE_NOTES = 8 };

typedef struct {
    size_t count;
    struct {
        char name[2 * GB_LIBRARY_NAME_SIZE], text[PATH_MAX];
    } items[MOST_PROBE_NOTES];
} probe_notes;

typedef struct {
    char failure[PATH_MAX]; /* empty if it can be used */
    char file[PATH_MAX];    /* its real path */
    unsigned routines;
    probe_notes facts, warnings;
} library_probe;

/* `name` goes before its facts. With `computes`, it must also get a small product and transform
 * right. The status is that of the system; the library's is in `failure`. */
gb_status probe_library(const char *file, const char *name, bool computes, library_probe *probe);

#endif
