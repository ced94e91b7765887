/* Splitting a line into cells, reading one as a number, and telling the line's shape. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "base/number.h"
#include "base/span.h"
#include "gpubench.h"

/* Separators besides ordinary characters: runs of spaces and tabs, runs of tabs, and none. */
enum { IO_BLANKS = ' ', IO_TAB_RUNS = '\v', IO_WHOLE_LINE = '\n' };

typedef struct {
    io_span text; /* trimmed, and without its quotes */
    bool quoted;
} io_cell;

typedef struct {
    io_span rest;
    char separator;
    bool done;
} io_cells;

/* Leaves out a comment at the line's end. */
io_cells io_split(io_span line, char separator);
bool io_next_cell(io_cells *cells, io_cell *cell);

/* Empty past the line's end. */
io_span io_cell_at(io_span line, char separator, size_t column);

typedef enum {
    IO_CELL_EMPTY,
    IO_CELL_REAL,
    IO_CELL_COMPLEX,
    IO_CELL_MISSING,   /* NaN, Inf, NA, #N/A */
    IO_CELL_TOO_LARGE, /* for the precision */
    IO_CELL_DAMAGED,   /* nearly a number: 1.2.3, 5%, 1O */
    IO_CELL_WORD
} io_cell_kind;

typedef struct {
    io_cell_kind kind;
    double real, imaginary; /* rounded once, to the precision */
} io_value;

/* A number, or what stands in for one. */
static inline bool io_is_numeric(io_cell_kind kind) {
    return kind != IO_CELL_EMPTY && kind < IO_CELL_DAMAGED;
}

/* Takes a decimal point or a decimal comma. */
io_value io_read_cell(io_span cell, gb_precision precision);

static inline io_cell_kind io_kind_of(io_span cell) {
    return io_read_cell(cell, GB_F64).kind;
}

/* The value of a cell of digits alone; else SIZE_MAX. */
size_t io_count_in(io_span cell);

/* 1,234.5 or 1.234.567 or 1 234, with any kind of space. */
bool io_groups_thousands(io_span cell);

/* GB_INVALID, saying why a cell of this kind is not a real number. */
gb_status io_refuse_cell(io_span cell, io_cell_kind kind, gb_precision precision);

enum { IO_SHAPE_CELLS = 64 };

/* What kinds of cells a line has, and where. The rows of a table share one shape. */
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

static inline io_number io_parse_real(io_span text, gb_precision precision, double *value) {
    if (precision == GB_F64)
        return io_parse_double(text.begin, text.end, value);
    float single = 0;
    io_number number = io_parse_float(text.begin, text.end, &single);
    *value = single;
    return number;
}

#endif
