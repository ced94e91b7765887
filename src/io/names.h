/* The names of columns, classes and categories. */
#ifndef IO_NAMES_H
#define IO_NAMES_H

#include "base/span.h"
#include "gpubench.h"

/* Equal but for case, how accents are encoded, the blanks inside, and single quotes round them. */
bool io_same_name(io_span a, io_span b);

/* A cell's text on one line, with its doubled quotes made single. Release it with free(). */
gb_status io_copy_name(io_span cell, char **copy);

/* The place of `name` in a list, or `count`. */
size_t io_find_name(char *const *names, size_t count, io_span name);

void io_free_names(char **names, size_t count);

#endif
