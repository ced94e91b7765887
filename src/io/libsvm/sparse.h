/* LIBSVM's rows: "label index:value index:value ...". */
#ifndef IO_SPARSE_H
#define IO_SPARSE_H

#include "io/samples.h"
#include "io/text/text.h"

/* The number of the line that shows `text` to be a LIBSVM file, or 0. */
size_t io_first_sparse_line(const io_text *text);

/* Whether each line of its head is one number. */
bool io_holds_only_labels(const io_text *text);

/* Free `samples` also after a failure. */
gb_status io_read_sparse(const io_text *text, const io_samples_options *options,
                         io_samples *samples);

#endif
