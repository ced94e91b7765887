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
    size_t number, last_number; /* from 1; they differ where a quoted cell has line breaks */
    size_t offset;              /* in the file */
} io_line;

typedef struct {
    const char *name; /* for messages */
    int descriptor;
    size_t start, end;           /* the offsets between which rows are read */
    size_t lines_before;         /* those before `start` */
    io_line head[IO_HEAD_LINES]; /* the first lines of content, which show the format */
    size_t head_count;           /* at least 1 */
    io_span prologue;            /* the comments before them */
    io_buffer buffer;            /* holds the head */
} io_text;

/* Refuses a file that is empty, binary or in UTF-16. Close `text` also after a failure. */
gb_status io_text_open(const char *source, io_text *text);
void io_text_close(io_text *text);

/* Gives the whole lines that begin at offsets in [from, to). Release buffer->bytes with free(). */
gb_status io_text_load(const io_text *text, size_t from, size_t to, io_buffer *buffer,
                       io_span *lines);

/* Takes the next line off what io_text_load() gave. It may end in LF, CRLF or CR. */
gb_status io_next_line(io_span *lines, io_span *line);

/* False for comments, blank lines and a spreadsheet's empty rows. */
bool io_has_content(io_span line);

/* #N/A, #DIV/0! and the like, which begin as a comment does. */
bool io_starts_with_error_value(io_span text);

/* `return io_fail_at(text, line, "format", ...)` */
#define io_fail_at(text, line, ...)                                                                \
    (gb_set_error(__VA_ARGS__),                                                                    \
     gb_fail(GB_INVALID, "%s, line %zu: %s", (text)->name, (size_t)(line), gb_last_error()))

#endif
