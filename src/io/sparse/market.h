/* Matrix Market files: a banner, comments, a line of sizes, and one entry a line. */
#ifndef IO_MARKET_H
#define IO_MARKET_H

#include "gpubench_algebra.h"
#include "io/matrix.h"
#include "io/text/text.h"

/* Whether the comments that open the file hold the banner. */
bool io_is_market(const io_text *text);

gb_status io_read_market(const io_text *text, gb_precision precision, gb_csr *csr);
gb_status io_read_dense_market(const io_text *text, gb_precision precision, io_matrix *matrix);

/* For readers of anything but a matrix, which would take the banner for a comment. */
gb_status io_refuse_market(const io_text *text);

#endif
