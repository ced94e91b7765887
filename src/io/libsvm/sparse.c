#include "io/libsvm/sparse.h"

#include "base/capacity.h"
#include "base/host.h"
#include "base/notes.h"
#include "io/allocate.h"
#include "io/table/cells.h"
#include "io/text/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HAS_INDEX_ZERO, HAS_MARKED_ROW };

static gb_status refuse_number(io_span word, gb_precision precision) {
    io_cell_kind kind = io_read_cell(word, precision).kind;
    if (kind == IO_CELL_EMPTY)
        return gb_fail(GB_INVALID, "the number is missing");
    /* A decimal comma is none here: "1,2" is how LIBSVM's tools write two labels. */
    return io_refuse_cell(word, kind == IO_CELL_REAL ? IO_CELL_WORD : kind, precision);
}

gb_status io_take_number(io_span *rest, const char *what, double *value) {
    io_span word = io_next_word(rest);
    io_number number = io_parse_double(word.begin, word.end, value);
    if (number.outcome == IO_NUMBER_OK && number.end == word.end)
        return GB_OK;
    gb_status status = refuse_number(word, GB_F64);
    return gb_fail(status, "%s: %s", what, gb_last_error());
}

void io_scan_indices(io_span pairs, io_indices *seen) {
    const char *next = pairs.begin;
    for (const char *colon; (colon = memchr(next, ':', (size_t)(pairs.end - next)));) {
        const char *digits = colon;
        while (digits > next && io_is_digit(digits[-1]))
            digits--;
        next = colon + 1;
        if (digits == colon || (digits > pairs.begin && !io_is_blank(digits[-1])))
            continue;
        uint64_t index = SIZE_MAX;
        io_parse_count(digits, colon, &index);
        seen->largest = gb_max(seen->largest, index);
        seen->has_zero |= index == 0;
    }
}

static gb_status take_pair(io_span *rest, gb_precision precision, uint64_t *index, double *value) {
    io_number number = io_parse_count(rest->begin, rest->end, index);
    if (number.outcome != IO_NUMBER_OK || number.end == rest->end || *number.end != ':')
        return gb_fail(GB_INVALID, "'%s' is not index:value with a whole index of 0 or more",
                       io_show(io_next_word(rest)).text);
    rest->begin = number.end + 1;
    number = io_parse_real(*rest, precision, value);
    if (number.outcome != IO_NUMBER_OK || (number.end < rest->end && !io_is_blank(*number.end))) {
        bool absent = io_is_empty(*rest) || io_is_blank(*rest->begin);
        gb_status status = refuse_number(absent ? io_span_of("") : io_next_word(rest), precision);
        return gb_fail(status, "index %zu: %s", (size_t)*index, gb_last_error());
    }
    rest->begin = number.end;
    return GB_OK;
}

gb_status io_parse_pairs(io_span pairs, size_t first_index, gb_precision precision, size_t features,
                         void *row) {
    /* No value is NaN, so NaN marks the features that have not been given yet. */
    memset(row, 0xff, features * gb_element_size(precision));
    while ((pairs.begin = io_skip_blanks(pairs.begin, pairs.end)) < pairs.end) {
        if (*pairs.begin == 'q' && io_starts_with(pairs, "qid:")) {
            io_next_word(&pairs);
            continue;
        }
        uint64_t index = 0;
        double value = 0;
        GB_TRY(take_pair(&pairs, precision, &index, &value));
        if (index < first_index || index - first_index >= features)
            return gb_fail(GB_INVALID, "index %zu is outside the %zu features", (size_t)index,
                           features);
        if (!isnan(gb_element(row, precision, index - first_index)))
            return gb_fail(GB_INVALID, "index %zu is repeated", (size_t)index);
        gb_store(row, precision, index - first_index, value);
    }
    for (size_t i = 0; i < features; i++)
        if (isnan(gb_element(row, precision, i)))
            gb_store(row, precision, i, 0);
    return GB_OK;
}

static io_span without_comment(io_span line) {
    const char *marker = memchr(line.begin, '#', io_length(line));
    line = io_trim(line);
    if (marker && marker > line.begin)
        line.end = marker;
    marker = memchr(line.begin, '%', io_length(line));
    if (marker && marker > line.begin && io_is_blank(marker[-1]))
        line.end = marker;
    return line;
}

/* `exactly` demands a number after the colon. A time of day such as 12:30:00 is never a pair. */
static bool is_pair(io_span word, bool exactly) {
    const char *digits = word.begin + io_starts_with(word, "-");
    const char *colon = io_skip_digits(digits, word.end);
    if (colon == digits || colon == word.end || *colon != ':')
        return io_starts_with(word, "qid:");
    const char *after = io_skip_digits(colon + 1, word.end);
    if (after == colon + 3 && after < word.end && *after == ':')
        return false;
    return !exactly || io_parse_double(colon + 1, word.end, &(double){0}).end == word.end;
}

static bool lacks_label(io_span line) {
    return io_contains(io_next_word(&line), ':');
}

/* Pairs come last, or several together. One such as 12:30 after a date or a word is a time. */
static bool looks_sparse(io_span line) {
    io_span word = io_next_word(&line), last = word;
    bool labelled = io_kind_of(word) == IO_CELL_REAL;
    size_t pairs = is_pair(word, true), words = 1;
    bool starts_well = labelled || pairs > 0;
    for (; pairs < 2 && !io_is_empty(word = io_next_word(&line)); words++)
        pairs += is_pair(last = word, !labelled);
    bool clock = io_length(last) >= 4 && last.end[-3] == ':' && io_is_digit(last.end[-2]);
    return pairs > 1 || (pairs == 1 && is_pair(last, !labelled) &&
                         (starts_well || (words == 2 && !clock)) && (words <= 2 || !clock));
}

size_t io_first_sparse_line(const io_text *text) {
    size_t first = 0, sparse = 0, others = 0;
    for (size_t i = 0; i < text->head_count; i++) {
        io_span line = without_comment(text->head[i].text), rest = line,
                label = io_next_word(&rest);
        io_cell_kind kind = io_kind_of(label);
        if (looks_sparse(line)) {
            /* One line alone may be a title with a scale such as 1:100 in it. */
            sparse +=
                kind != IO_CELL_WORD || first > 0 || text->head_count == 1 || is_pair(label, true);
            first = first ? first : text->head[i].number;
        } else {
            others += kind != IO_CELL_REAL || !io_is_empty(io_trim(rest));
        }
    }
    return sparse > 0 && sparse >= others ? first : 0;
}

bool io_holds_only_labels(const io_text *text) {
    for (size_t i = 0; i < text->head_count; i++) {
        io_span line = io_trim(without_comment(text->head[i].text));
        if (io_parse_double(line.begin, line.end, &(double){0}).end != line.end)
            return false;
    }
    return true;
}

static bool note_marked_row(const io_row *row, const void *unused) {
    (void)unused;
    io_span rest = io_trim(row->text);
    rest.begin += !io_is_empty(rest);
    if (io_kind_of(io_next_word(&rest)) == IO_CELL_REAL && is_pair(io_next_word(&rest), true))
        io_mark(row, HAS_MARKED_ROW);
    return false;
}

typedef struct {
    gb_precision precision;
    io_samples *samples;
} reading;

static gb_status scan_row(const io_row *row, void *context) {
    (void)context;
    io_indices seen = {0};
    io_scan_indices(without_comment(row->text), &seen);
    if (seen.has_zero)
        io_mark(row, HAS_INDEX_ZERO);
    if (seen.largest > row->findings->largest) {
        row->findings->largest = seen.largest;
        row->findings->largest_line = row->line;
    }
    return GB_OK;
}

static gb_status read_row(const io_row *row, void *context) {
    const reading *job = context;
    const io_samples *samples = job->samples;
    io_span rest = without_comment(row->text);
    if (samples->labels && lacks_label(rest))
        return gb_fail(GB_INVALID, "the label is missing before '%s'",
                       io_show(io_next_word(&rest)).text);
    if (samples->labels)
        GB_TRY(io_take_number(&rest, "label", &samples->labels[row->index]));
    size_t features = samples->features.columns;
    char *values = samples->features.values;
    return io_parse_pairs(rest, samples->zero_based ? 0 : 1, job->precision, features,
                          values + row->index * features * gb_element_size(job->precision));
}

static gb_status allocate(const io_rows *rows, const io_samples_options *options,
                          io_samples *samples) {
    const io_text *text = rows->text;
    size_t largest = rows->findings.largest, line = rows->findings.largest_line;
    bool has_zero = rows->findings.marked_line[HAS_INDEX_ZERO];
    samples->zero_based = options->zero_based || has_zero;
    double bytes =
        (double)rows->count * (double)largest * (double)gb_element_size(options->precision);
    if (largest > IO_MAX_FEATURES)
        return io_fail_at(text, line,
                          "index %zu%s is above the limit of %d features: rows are held dense, so "
                          "they would need %s of memory, and %s is available",
                          largest, largest == SIZE_MAX ? " or more" : "", IO_MAX_FEATURES,
                          io_show_bytes(bytes).text,
                          io_show_bytes((double)gb_host_available_memory()).text);
    size_t features = largest + (has_zero || (samples->zero_based && largest > 0));
    features = gb_max(features, options->min_features);
    if (features == 0)
        return io_fail_at(text, text->head[0].number, "no row has a feature (index:value)");

    char where[GB_MESSAGE_SIZE];
    snprintf(where, sizeof where, "%s, whose largest index is on line %zu", text->name, line);
    GB_TRY(io_allocate_matrix(line ? where : text->name, rows->count, features, options->precision,
                              &samples->features));
    if (options->label_optional && lacks_label(text->head[0].text))
        return GB_OK;
    samples->labels = gb_host_allocate(rows->count, sizeof *samples->labels);
    return samples->labels ? GB_OK : GB_NO_MEMORY;
}

gb_status io_read_sparse(const io_text *text, const io_samples_options *options,
                         io_samples *samples) {
    io_rows rows = {.text = text, .judge = note_marked_row};
    reading job = {options->precision, samples};
    gb_status status = io_count_judged_rows(&rows, sizeof *samples->labels,
                                            gb_element_size(options->precision), scan_row, NULL);
    if (status == GB_OK && rows.findings.marked_line[HAS_MARKED_ROW])
        io_note("%s, line %zu: lines like this could be rows, and were skipped as comments",
                text->name, rows.findings.marked_line[HAS_MARKED_ROW]);
    if (status == GB_OK && rows.count == 0)
        status = gb_fail(GB_INVALID, "%s has no data: it holds only comments", text->name);
    if (status == GB_OK)
        status = allocate(&rows, options, samples);
    if (status == GB_OK)
        status = io_visit_rows(&rows, IO_THREADED, read_row, &job);
    free(rows.blocks);
    return status;
}
