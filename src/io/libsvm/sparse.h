/* LIBSVM's rows: "label index:value index:value ...". */
#ifndef IO_SPARSE_H
#define IO_SPARSE_H

#include "io/samples.h"
#include "io/text/text.h"

/* Rows are held dense, so an index is a width. */
enum { IO_MAX_FEATURES = 1 << 24 };

/* The pieces below report the cause alone; the caller adds the file and the line. */

/* Takes the next word off `rest` as a finite number. `what` names it in the message. */
gb_status io_take_number(io_span *rest, const char *what, double *value);

typedef struct {
    size_t largest; /* saturates at SIZE_MAX */
    bool has_zero;
} io_indices;

/* Widens `seen` to the indices in `pairs`, quickly and without checking them. */
void io_scan_indices(io_span pairs, io_indices *seen);

/* Fills all `features` values of `row` from pairs in any order. `first_index` is 0 or 1. */
gb_status io_parse_pairs(io_span pairs, size_t first_index, gb_precision precision, size_t features,
                         void *row);

/* The number of the line that shows `text` to be a LIBSVM file, or 0. */
size_t io_first_sparse_line(const io_text *text);

/* Whether each line of its head is one number. */
bool io_holds_only_labels(const io_text *text);

/* Free `samples` also after a failure. */
gb_status io_read_sparse(const io_text *text, const io_samples_options *options,
                         io_samples *samples);

#endif
