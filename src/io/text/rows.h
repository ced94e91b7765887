/* Threaded passes over a text's rows, which are its lines of content.
 *
 * The file is cut into blocks, and a line belongs to the block in which it begins. The first pass
 * counts each block's rows. The result is then allocated once, and in the second pass each thread
 * parses a block straight into its place. Whatever the threads, the first fault is reported. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "io/text/text.h"

enum { IO_MARKS = 6 };

/* What a pass noticed. Each reader gives the marks its own meanings. */
typedef struct {
    size_t marked_line[IO_MARKS]; /* the first that got each mark, or 0 */
    size_t largest, largest_line;
} io_findings;

typedef struct {
    io_span text;
    size_t index;  /* from 0; not known to the counting pass */
    size_t line;   /* within the block */
    size_t offset; /* in the file */
    io_findings *findings;
} io_row;

static inline void io_mark(const io_row *row, int mark) {
    if (!row->findings->marked_line[mark])
        row->findings->marked_line[mark] = row->line;
}

/* A failure's message gets the file and the line put before it. */
typedef gb_status io_row_visitor(const io_row *row, void *context);

typedef struct io_block io_block;

/* Whether a line is a row, for a reader that knows better than io_has_content(). */
typedef bool io_row_judge(const io_row *row, const void *context);

typedef struct {
    const io_text *text;
    io_row_judge *judge; /* may be NULL */
    const void *judge_context;
    io_block *blocks; /* release with free() */
    size_t block_count, block_bytes;
    size_t count;
    io_findings findings; /* of the latest pass */
    size_t failed_line;   /* likewise, or 0 */
} io_rows;

/* `visit` may be NULL. A file whose rows would clearly not fit in memory is refused from a sample,
 * without the pass. A row takes `row_bytes`, and `unit_bytes` times findings.largest. */
gb_status io_count_rows(const io_text *text, size_t row_bytes, size_t unit_bytes,
                        io_row_visitor *visit, void *context, io_rows *rows);
/* The same for `rows` that have their text and a judge set, and are otherwise zero. */
gb_status io_count_judged_rows(io_rows *rows, size_t row_bytes, size_t unit_bytes,
                               io_row_visitor *visit, void *context);

typedef enum { IO_THREADED, IO_IN_ORDER } io_order;

gb_status io_visit_rows(io_rows *rows, io_order order, io_row_visitor *visit, void *context);

#endif
