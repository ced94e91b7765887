/* A sparse matrix as files list it: entries in any order, some of them repeated. */
#ifndef IO_ENTRIES_H
#define IO_ENTRIES_H

#include "gpubench_algebra.h"

typedef struct {
    int32_t row, column; /* from 0 */
    double value;
} io_entry;

typedef struct {
    const char *name; /* for messages */
    size_t rows, columns, count;
    int mirror;     /* 1 or -1: an entry off the diagonal also stands, times this, across it */
    io_entry *list; /* release with free() */
} io_entries;

/* Refuses a matrix that is empty, is beyond 32-bit indices, or would not fit once compressed. */
gb_status io_check_entries(const io_entries *entries);
/* Checks, then allocates the list. */
gb_status io_allocate_entries(io_entries *entries);

gb_status io_compress_entries(const io_entries *entries, gb_precision precision, gb_csr *csr);

#endif
