/* LIBSVM's model files. What that format cannot hold, the encoding, follows "SV" on the same line,
 * where LIBSVM skips it. It cannot be lost or mixed up, as a second file could be. */
#ifndef IO_SVM_MODEL_H
#define IO_SVM_MODEL_H

#include "base/span.h"
#include "compute/svm/contents.h"
#include "io/svm_encoding.h"

#include <stdio.h>

/* By gb_svm_kernel_type. */
extern const char *const io_svm_kernel_names[GB_SVM_SIGMOID + 1];

/* Replaces the file atomically. Class labels must fit an int, as io_read_training_set()'s do. */
gb_status io_write_svm_model(const char *path, const gb_svm_contents *model,
                             const io_svm_encoding *encoding);
gb_status io_print_svm_model(FILE *out, const gb_svm_contents *model,
                             const io_svm_encoding *encoding);

/* The vectors are sparse, as they are in the file. `model` needs gb_svm_contents_free(), and
 * `encoding` its own, also after a failure. */
gb_status io_read_svm_model(const char *path, gb_precision precision, gb_svm_contents *model,
                            io_svm_encoding *encoding);

/* The encoding as one line of JSON, to be released with free(). NULL where the model says all. */
gb_status io_format_svm_notes(const io_svm_encoding *encoding, char **text);
/* Sets all of `encoding` but zero_based. */
gb_status io_parse_svm_notes(io_span text, io_svm_encoding *encoding);

#define IO_SVM_NOTES_MARK "# gpubench "

#endif
