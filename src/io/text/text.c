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

enum { HEAD_BYTES = 256 << 10, ENOUGH_LONG_LINES = 3, PIPE_CHUNK = 64 << 10, SIGNATURE = 512 };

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
    io_span word = {text.begin, text.begin};
    for (; word.end < text.end && !io_is_one_of(*word.end, ",;| \t"); word.end++)
        if (*text.begin != '#' || (*word.end >= 'a' && *word.end <= 'z'))
            return false;
    /* Only those for "not available" and "still loading" lack the final mark. */
    return io_length(word) > 2 &&
           ((io_is_one_of(word.end[-1], "!?") && !io_is_one_of(word.begin[1], "#!?")) ||
            io_starts_with(word, "#N/") ||
            io_is_listed(word,
                         "#NV #ND #I/T #I/A #YOK #HIÁNYZIK #NEDOSTUPNÝ #NENÍ_K_DISPOZICI #Н/Д "
                         "#Δ/Υ #GETTING_DATA #DATEN_ABRUFEN"));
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

bool io_join_quoted_lines(io_span *lines, io_span *line, size_t *number) {
    io_span rest = *lines, part = *line;
    size_t breaks = 0;
    bool inside = false;
    for (;; breaks++) {
        for (const char *c = part.begin; (c = memchr(c, '"', (size_t)(part.end - c))); c++) {
            const char *outer = inside ? c + 1 : c > part.begin ? c - 1 : part.end;
            if (outer < part.end && !io_is_one_of(*outer, ",;|\t\""))
                return true; /* an inch sign, or a fault that the reader will name */
            inside = !inside;
        }
        if (!inside)
            break;
        if (io_is_empty(rest) || io_next_line(&rest, &part) != GB_OK)
            return false;
    }
    *lines = rest;
    line->end = part.end;
    *number += breaks;
    return true;
}

static gb_status split_head(io_text *text, io_span lines, bool admit_marked) {
    const io_span none = {lines.begin, lines.begin};
    io_line line = {.comment_above = none, .gap_number = 1, .gap_offset = text->origin};
    bool arff = false;
    text->prologue = none;
    text->head_count = 0;
    for (size_t number = 0; !io_is_empty(lines) && text->head_count < IO_HEAD_LINES;) {
        line.number = ++number;
        line.offset = text->origin + (size_t)(lines.begin - text->buffer.bytes);
        if (io_next_line(&lines, &line.text) != GB_OK)
            return io_fail_at(text, number, "%s", gb_last_error());
        io_span trimmed = io_trim(line.text), rest = trimmed, word = io_next_word(&rest);
        if (io_is_listed(word, "%%MatrixMarket %MatrixMarket") && text->head_count > 0)
            return io_fail_at(text, number, "a Matrix Market banner must be the first line");
        arff = text->head_count == 0 && (arff || io_is_listed(word, "@relation"));
        bool passed_over = number <= text->skip || (arff && io_starts_with(word, "@"));
        bool content = io_has_content(trimmed) ||
                       (admit_marked && io_starts_with(word, "#") && io_length(word) > 1);
        if (content && !passed_over) {
            io_join_quoted_lines(&lines, &line.text, &number);
            text->head[text->head_count++] = line;
        }
        if (content || passed_over)
            line =
                (io_line){.comment_above = none,
                          .gap_number = number + 1,
                          .gap_offset = text->origin + (size_t)(lines.begin - text->buffer.bytes)};
        else if (io_starts_with(word, "#") || io_starts_with(word, "%"))
            line.comment_above = (io_span){trimmed.begin + 1, trimmed.end};
        if (text->head_count == 0)
            text->prologue.end = lines.begin;
    }
    return GB_OK;
}

static gb_status read_head(io_text *text, bool admit_marked) {
    char start[SIGNATURE];
    size_t size = text->end - text->origin, count = gb_min(size, sizeof start);
    if (read_exactly(text, text->origin, count, start) != GB_OK)
        return io_fail_at(text, 1, "%s", gb_last_error());
    GB_TRY(check_signature(text, (io_span){start, start + count}));

    io_span lines;
    text->start = text->origin;
    for (size_t bytes = HEAD_BYTES;; bytes = 2 * io_length(lines)) {
        if (io_text_load(text, text->origin, text->origin + bytes, &text->buffer, &lines) != GB_OK)
            return gb_fail(GB_INVALID, "%s: %s", text->name, gb_last_error());
        GB_TRY(split_head(text, lines, admit_marked));
        if (text->head_count >= ENOUGH_LONG_LINES || io_length(lines) == size)
            break;
    }
    if (text->head_count > 0) {
        text->start = text->head[0].gap_offset;
        text->lines_before = text->head[0].gap_number - 1;
        return GB_OK;
    }
    if (!admit_marked)
        return read_head(text, true);
    return gb_fail(GB_INVALID, "%s has no data: it is empty or holds only comments%s", text->name,
                   text->skip ? " below the lines that --skip passes over" : "");
}

gb_status io_admit_marked_lines(io_text *text) {
    return read_head(text, true);
}

gb_status io_text_open(const char *source, io_text *text) {
    return io_text_open_below(source, 0, text);
}

gb_status io_text_open_below(const char *source, size_t skip, io_text *text) {
    bool standard = strcmp(source, "-") == 0;
    *text = (io_text){.name = standard ? "standard input" : source, .skip = skip};
    text->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(source, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (text->descriptor < 0 || fstat(text->descriptor, &facts) != 0)
        return cannot_read(text, errno);
    off_t position = lseek(text->descriptor, 0, SEEK_CUR);
    if (S_ISREG(facts.st_mode) && position >= 0 && position < facts.st_size) {
        text->start = text->origin = (size_t)position;
        text->end = (size_t)facts.st_size;
    } else {
        GB_TRY(spool(text));
    }
    return read_head(text, false);
}

void io_text_close(io_text *text) {
    if (text->descriptor >= 0)
        close(text->descriptor);
    free(text->buffer.bytes);
}
