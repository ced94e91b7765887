/* What kinds of cells a line has, and where. The rows of a table share one shape. */
#ifndef IO_SHAPE_H
#define IO_SHAPE_H

#include "io/table/cells.h"

enum { IO_SHAPE_CELLS = 64 };

typedef struct {
    size_t cells, width; /* with the empty ones at the end, and without */
    size_t margin;       /* empty ones at the start */
    size_t filled, numbers, words;
    uint64_t number_bits;  /* among the first IO_SHAPE_CELLS cells */
    uint64_t letter_bits;  /* likewise: words that could be names or units */
    io_cell first;         /* that is not empty */
    bool starts_as_number; /* as a date does too */
    bool counts_from_zero; /* 0, 1, 2, ..., as pandas names columns */
} io_shape;

io_shape io_shape_of(io_span line, char separator);

/* How many of the places where `row` has a number have one in `line` too. */
static inline int io_shared_numbers(const io_shape *line, const io_shape *row) {
    return __builtin_popcountll(line->number_bits & row->number_bits);
}

#endif
