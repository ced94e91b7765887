/* The "index:value" pairs that LIBSVM's data files and models share. These report the cause alone;
 * the caller adds the file and the line. */
#ifndef IO_PAIRS_H
#define IO_PAIRS_H

#include "base/span.h"
#include "gpubench.h"

#include <stdint.h>

/* LIBSVM's own limit on an index. */
enum { IO_MAX_FEATURES = INT32_MAX };

/* Takes the next word off `rest` as a finite number. `what` names it in the message. */
gb_status io_take_number(io_span *rest, const char *what, double *value);

typedef struct {
    size_t largest; /* saturates at SIZE_MAX */
    bool has_zero;
} io_indices;

/* Widens `seen` to the indices in `pairs`, quickly and without checking them. */
void io_scan_indices(io_span pairs, io_indices *seen);
gb_status io_check_largest_index(size_t largest);

/* At least as many as there are. */
size_t io_count_pairs(io_span pairs);

typedef struct {
    size_t first_index; /* 0 or 1 */
    size_t features;
    gb_precision precision;
} io_pair_format;

/* Fills all the values of a dense row from pairs in any order. */
gb_status io_parse_pairs(io_span pairs, io_pair_format format, void *row);

/* Sparse rows that are being read. Row i has room from starts[i] to starts[i + 1]. */
typedef struct {
    size_t *starts;
    uint32_t *columns;
    void *values;
} io_sparse_room;

/* Turns the io_count_pairs() of each row i, in starts[i + 1], into starts, and allocates the rest.
 */
gb_status io_allocate_pairs(io_sparse_room *room, size_t rows, gb_precision precision);
/* Fills a row's room from pairs in any order, with zeros where there are fewer. */
gb_status io_parse_sparse_pairs(io_span pairs, io_pair_format format, const io_sparse_room *room,
                                size_t row);
/* Ends the reading, by closing the rows up over their zeros. */
void io_drop_zeros(const io_sparse_room *room, size_t rows, gb_precision precision);

#endif
