/* Files are read with pread() and not mapped: a mapping counts as the process's memory, and kills
 * it when someone truncates the file. */
#include "io/text/text.h"

#include "base/capacity.h"
#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    HEAD_BYTES = 256 << 10,
    ENOUGH_LONG_LINES = 3,
    MAX_HEADER_BREAKS = 64,
    PIPE_CHUNK = 64 << 10,
    SIGNATURE = 512
};

static gb_status cannot_read(const io_text *text, int error) {
    return gb_fail(GB_INVALID, "cannot read %s: %s", text->name, strerror(error));
}

static gb_status check_signature(const io_text *text, io_span start) {
    static const char *const foreign[][2] = {
        {"\xff\xfe", "is UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "is UTF-16 text; save it as UTF-8"},
        {"PK\3\4", "is a binary file, a workbook or a ZIP archive; save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "is a binary file, an Excel workbook; save the sheet as CSV"},
        {"\x1f\x8b", "is a binary file, compressed by gzip; pipe it through zcat"},
        {"\x93NUMPY", "is a binary file from NumPy; write it with numpy.savetxt"},
        {"MATLAB 5.0 MAT", "is a binary MAT file; give it as a file whose name ends in .mat"},
        {"MATLAB 7.3 MAT", "is a binary MAT file; give it as a file whose name ends in .mat"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(foreign); i++)
        if (io_starts_with(start, foreign[i][0]))
            return gb_fail(GB_INVALID, "%s %s", text->name, foreign[i][1]);
    const char *c = start.begin;
    if (io_length(start) >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3])
        return gb_fail(GB_INVALID, "%s seems to be UTF-16 text; save it as UTF-8", text->name);
    return GB_OK;
}

static gb_status copy_pipe(io_text *text, int pipe, FILE *copy) {
    /* The temporary folder may live in memory, and a pipe may never end. */
    size_t limit = gb_host_available_memory() / 2;
    char chunk[PIPE_CHUNK];
    for (ssize_t got; (got = read(pipe, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return cannot_read(text, errno);
        text->end += (size_t)got;
        if (text->end > limit)
            return gb_fail(GB_INVALID,
                           "%s: a pipe may carry %s, half of the available memory; give a file",
                           text->name, io_show_bytes((double)limit).text);
        /* A zero byte will be refused with its line, so nothing after it matters. */
        if (fwrite(chunk, 1, (size_t)got, copy) < (size_t)got || memchr(chunk, 0, (size_t)got))
            break;
    }
    return GB_OK;
}

/* Rows are counted before they are read, so a pipe goes through a temporary file. */
static gb_status spool(io_text *text) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpubench-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int pipe = text->descriptor;
    text->descriptor = mkostemp(path, O_CLOEXEC);
    FILE *copy = text->descriptor < 0 ? NULL : fopen(path, "we");
    if (text->descriptor >= 0)
        unlink(path);
    gb_status status = copy ? copy_pipe(text, pipe, copy) : GB_OK;
    bool lost = !copy || ferror(copy);
    if ((copy && fclose(copy) != 0) || lost)
        status = gb_fail(GB_FAILED, "cannot copy %s to %s: %s; TMPDIR chooses the folder",
                         text->name, path, strerror(errno));
    close(pipe);
    return status;
}

static gb_status read_exactly(const io_text *text, size_t offset, size_t count, char *bytes) {
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(text->descriptor, bytes + done, count - done, (off_t)(offset + done));
        if (got == 0)
            return gb_fail(GB_INVALID, "the file changed while it was being read");
        if (got < 0 && errno != EINTR)
            return gb_fail(GB_INVALID, "cannot read the file: %s", strerror(errno));
        done += got > 0 ? (size_t)got : 0;
    }
    return GB_OK;
}

/* Reads on until the buffer, which starts at `origin`, holds `wanted` bytes and a terminator. */
static gb_status extend(const io_text *text, size_t origin, size_t wanted, io_buffer *buffer,
                        size_t *held) {
    wanted = gb_min(wanted, text->end - origin);
    if (wanted >= buffer->room) {
        size_t room = wanted + wanted / 2 + 1;
        GB_TRY(io_check_memory("a line this long", (double)room));
        char *larger = realloc(buffer->bytes, room);
        if (!larger)
            return gb_fail(GB_NO_MEMORY, "out of memory for a line of %zu bytes", wanted);
        *buffer = (io_buffer){larger, room};
    }
    GB_TRY(read_exactly(text, origin + *held, wanted - *held, buffer->bytes + *held));
    buffer->bytes[ *held = wanted] = '\0';
    return GB_OK;
}

/* Also stops at a zero byte: the buffer's terminator, or a sign of a binary file. */
static size_t line_length(const char *line) {
    return strcspn(line, "\r\n");
}

static size_t line_end_length(const char *end) {
    return end[0] == '\r' && end[1] == '\n' ? 2 : 1;
}

gb_status io_text_load(const io_text *text, size_t from, size_t to, io_buffer *buffer,
                       io_span *lines) {
    /* The byte before `from` tells whether a line begins there. */
    size_t origin = from > text->start ? from - 1 : from, held = 0, first = 0;
    size_t owned = gb_min(to, text->end) - origin;
    GB_TRY(extend(text, origin, owned, buffer, &held));
    if (origin < from) {
        first = line_length(buffer->bytes);
        first += first < held ? line_end_length(buffer->bytes + first) : 0;
    }
    *lines = (io_span){buffer->bytes, buffer->bytes};
    if (first >= owned)
        return GB_OK;

    size_t last = owned - 1;
    while ((last += line_length(buffer->bytes + last)) == held && origin + held < text->end)
        GB_TRY(extend(text, origin, held + held / 16 + 64, buffer, &held));
    last = gb_min(last + 1, held);
    buffer->bytes[last] = '\0';
    *lines = (io_span){buffer->bytes + first, buffer->bytes + last};
    return GB_OK;
}

gb_status io_next_line(io_span *lines, io_span *line) {
    *line = (io_span){lines->begin, lines->begin + line_length(lines->begin)};
    if (line->end < lines->end && *line->end == '\0')
        return gb_fail(GB_INVALID, "there is a zero byte, so this is a binary file and not text");
    lines->begin = line->end < lines->end ? line->end + line_end_length(line->end) : lines->end;
    if (io_starts_with(*line, BYTE_ORDER_MARK)) /* on any line, as files get joined */
        line->begin += strlen(BYTE_ORDER_MARK);
    return GB_OK;
}

bool io_starts_with_error_value(io_span text) {
    static const char *const values[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                                         "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#WERT!"};
    for (size_t i = 0; i < GB_COUNT_OF(values); i++)
        if (io_starts_with(text, values[i]))
            return true;
    return false;
}

bool io_has_content(io_span line) {
    line = io_trim(line);
    if (io_is_empty(line) || *line.begin == '%')
        return false;
    if (*line.begin == '#')
        return io_starts_with_error_value(line);
    for (const char *c = line.begin; c < line.end; c++)
        if (!io_is_one_of(*c, ",;\" \t"))
            return true;
    return !io_contains(line, ',') && !io_contains(line, ';') && !io_contains(line, '\t');
}

typedef enum { CLOSED, OPEN, STRAY } quoting;

static quoting quoting_at_end(io_span line) {
    bool inside = false;
    for (const char *c = line.begin; c < line.end; c++) {
        if (*c != '"')
            continue;
        const char *outer = inside ? c + 1 : c > line.begin ? c - 1 : line.end;
        if (outer < line.end && !io_is_one_of(*outer, ",;\t\""))
            return STRAY;
        inside = !inside;
    }
    return inside ? OPEN : CLOSED;
}

/* A spreadsheet's header often has line breaks inside its cells. They become spaces. */
static void join_wrapped_cells(io_text *text, io_span *lines, io_line *line) {
    io_span rest = *lines, whole = line->text, next;
    size_t joined = 0;
    for (quoting state; (state = quoting_at_end(whole)) != CLOSED; joined++) {
        if (state == STRAY || joined == MAX_HEADER_BREAKS || io_is_empty(rest) ||
            io_next_line(&rest, &next) != GB_OK)
            return;
        whole.end = next.end;
    }
    char *bytes = text->buffer.bytes;
    for (ptrdiff_t i = line->text.end - bytes; i < whole.end - bytes; i++)
        if (bytes[i] == '\r' || bytes[i] == '\n')
            bytes[i] = ' ';
    *lines = rest;
    line->text = whole;
    line->last_number += joined;
}

static gb_status split_head(io_text *text, io_span lines) {
    const io_span none = {lines.begin, lines.begin};
    io_line line = {.comment_above = none};
    text->prologue = none;
    text->head_count = 0;
    while (!io_is_empty(lines) && text->head_count < IO_HEAD_LINES) {
        line.number = ++line.last_number;
        line.offset = text->start + (size_t)(lines.begin - text->buffer.bytes);
        if (io_next_line(&lines, &line.text) != GB_OK)
            return io_fail_at(text, line.number, "%s", gb_last_error());
        io_span trimmed = io_trim(line.text);
        if (io_has_content(line.text)) {
            join_wrapped_cells(text, &lines, &line);
            text->head[text->head_count++] = line;
            line.comment_above = none;
        } else if (io_starts_with(trimmed, "#") || io_starts_with(trimmed, "%")) {
            line.comment_above = (io_span){trimmed.begin + 1, trimmed.end};
        }
        if (text->head_count == 0)
            text->prologue.end = lines.begin;
    }
    return GB_OK;
}

static gb_status read_head(io_text *text) {
    char start[SIGNATURE];
    size_t size = text->end - text->start, count = gb_min(size, sizeof start);
    if (read_exactly(text, text->start, count, start) != GB_OK)
        return io_fail_at(text, 1, "%s", gb_last_error());
    GB_TRY(check_signature(text, (io_span){start, start + count}));

    io_span lines;
    for (size_t bytes = HEAD_BYTES;; bytes = 2 * io_length(lines)) {
        if (io_text_load(text, text->start, text->start + bytes, &text->buffer, &lines) != GB_OK)
            return gb_fail(GB_INVALID, "%s: %s", text->name, gb_last_error());
        GB_TRY(split_head(text, lines));
        if (text->head_count >= ENOUGH_LONG_LINES || io_length(lines) == size)
            break;
    }
    if (text->head_count == 0)
        return gb_fail(GB_INVALID, "%s has no data: it is empty or holds only comments",
                       text->name);
    return GB_OK;
}

gb_status io_text_open(const char *source, io_text *text) {
    bool standard = strcmp(source, "-") == 0;
    *text = (io_text){.name = standard ? "standard input" : source};
    text->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(source, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (text->descriptor < 0 || fstat(text->descriptor, &facts) != 0)
        return cannot_read(text, errno);
    off_t position = lseek(text->descriptor, 0, SEEK_CUR);
    if (S_ISREG(facts.st_mode) && position >= 0 && position < facts.st_size) {
        text->start = (size_t)position;
        text->end = (size_t)facts.st_size;
    } else {
        GB_TRY(spool(text));
    }
    return read_head(text);
}

void io_text_close(io_text *text) {
    if (text->descriptor >= 0)
        close(text->descriptor);
    free(text->buffer.bytes);
}
