/* An open text file, of which only the first lines stay in memory. */
#ifndef IO_TEXT_H
#define IO_TEXT_H

#include "base/span.h"
#include "base/status.h"

/* The fuzzers shrink this, so that small inputs cross many blocks. */
#ifndef IO_BLOCK_BYTES
#define IO_BLOCK_BYTES (256 << 10)
#endif

enum { IO_HEAD_LINES = 256 };

typedef struct {
    char *bytes;
    size_t room;
} io_buffer;

typedef struct {
    io_span text;          /* without its line end */
    io_span comment_above; /* the nearest since the line of content before, without its marker */
    size_t number;         /* from 1 */
    size_t offset;         /* in the file */
    size_t gap_number, gap_offset; /* of the comments and blank lines that lead up to it */
} io_line;

typedef struct {
    const char *name; /* for messages */
    int descriptor;
    size_t start, end;           /* the offsets between which rows are read */
    size_t lines_before;         /* those before `start` */
    io_line head[IO_HEAD_LINES]; /* the first lines of content, which show the format */
    size_t head_count;           /* at least 1 */
    io_span prologue;            /* the comments, or ARFF's declarations, before them */
    io_buffer buffer;            /* holds the head */
    size_t origin, skip;         /* the buffer's offset, and the lines to pass over from there */
} io_text;

/* Refuses a file that is empty, binary or in UTF-16. Close `text` also after a failure. */
gb_status io_text_open(const char *source, io_text *text);
/* The same, passing over the first `skip` lines. */
gb_status io_text_open_below(const char *source, size_t skip, io_text *text);
void io_text_close(io_text *text);

/* Gives the whole lines that begin at offsets in [from, to). Release buffer->bytes with free(). */
gb_status io_text_load(const io_text *text, size_t from, size_t to, io_buffer *buffer,
                       io_span *lines);

/* Takes the next line off what io_text_load() gave. It may end in LF, CRLF or CR. */
gb_status io_next_line(io_span *lines, io_span *line);

/* Extends `line` over the line breaks in its quoted cells, and counts them in `number`. False if a
 * quote is still open at the end of `lines`. */
bool io_join_quoted_lines(io_span *lines, io_span *line, size_t *number);

/* False for comments, blank lines and a spreadsheet's empty rows. */
bool io_has_content(io_span line);

/* Reads the head again, and takes a line such as "#1,..." for content. */
gb_status io_admit_marked_lines(io_text *text);

/* #N/A, #DIV/0! and their translations, which begin as a comment does. */
bool io_starts_with_error_value(io_span text);

/* Adds to the message that has been set. */
#define io_advise(format, ...) gb_set_error("%s" format, gb_last_error(), ##__VA_ARGS__)

/* `return io_fail_at(text, line, "format", ...)` */
#define io_fail_at(text, line, ...)                                                                \
    (gb_set_error(__VA_ARGS__),                                                                    \
     gb_fail(GB_INVALID, "%s, line %zu: %s", (text)->name, (size_t)(line), gb_last_error()))

#endif
