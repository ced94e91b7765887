/* A table of samples: which of its columns are features, and which is the label. */
#ifndef IO_LABELLED_H
#define IO_LABELLED_H

#include "io/samples.h"
#include "io/text/text.h"

/* Free `samples` also after a failure. */
gb_status io_read_labelled_table(io_text *text, const io_samples_options *options,
                                 io_samples *samples);

#endif
