#include "io/libsvm/sparse.h"

#include "base/capacity.h"
#include "base/host.h"
#include "base/notes.h"
#include "compute/svm/rows.h"
#include "io/allocate.h"
#include "io/libsvm/pairs.h"
#include "io/table/cells.h"
#include "io/text/rows.h"

#include <stdio.h>
#include <stdlib.h>

enum { HAS_INDEX_ZERO, HAS_MARKED_ROW };

/* With every digit of a double. A file with more than this for each pair is merely read dense. */
enum { LONGEST_PAIR = 40, SHORTEST_PAIR = 4 };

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

static bool is_row(const io_row *row, const void *unused) {
    (void)unused;
    if (io_has_content(row->text))
        return true;
    io_span rest = io_trim(row->text);
    rest.begin += !io_is_empty(rest);
    if (io_kind_of(io_next_word(&rest)) == IO_CELL_REAL && is_pair(io_next_word(&rest), true))
        io_mark(row, HAS_MARKED_ROW);
    return false;
}

typedef struct {
    io_pair_format format;
    io_samples *samples;
    io_sparse_room sparse; /* empty for dense rows */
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
    if (job->sparse.starts)
        return io_parse_sparse_pairs(rest, job->format, &job->sparse, row->index);
    size_t row_bytes = job->format.features * gb_element_size(job->format.precision);
    return io_parse_pairs(rest, job->format,
                          (char *)samples->features.values + row->index * row_bytes);
}

static gb_status count_row(const io_row *row, void *starts) {
    ((size_t *)starts)[row->index + 1] = io_count_pairs(without_comment(row->text));
    return GB_OK;
}

/* Leaves `job->sparse` empty if the rows are better dense. */
static gb_status allocate_sparse(io_rows *rows, reading *job) {
    size_t count = rows->count, features = job->format.features, pairs = 0;
    if (!gb_sparse_suits(count, features, (rows->text->end - rows->text->start) / LONGEST_PAIR))
        return GB_OK;
    size_t *starts = job->sparse.starts = gb_host_allocate(count + 1, sizeof *starts);
    if (!starts)
        return GB_NO_MEMORY;
    GB_TRY(io_visit_rows(rows, IO_THREADED, count_row, starts));
    for (size_t row = 0; row < count; row++)
        pairs += starts[row + 1];
    if (!gb_sparse_suits(count, features, pairs)) {
        free(starts);
        job->sparse.starts = NULL;
        return GB_OK;
    }
    GB_TRY(io_check_memory(
        rows->text->name,
        (double)pairs * (double)(sizeof(uint32_t) + gb_element_size(job->format.precision))));
    return io_allocate_pairs(&job->sparse, count, job->format.precision);
}

static gb_status allocate(io_rows *rows, const io_samples_options *options, reading *job) {
    const io_text *text = rows->text;
    io_samples *samples = job->samples;
    size_t largest = rows->findings.largest, line = rows->findings.largest_line;
    bool has_zero = rows->findings.marked_line[HAS_INDEX_ZERO];
    samples->zero_based = options->zero_based || has_zero;
    if (io_check_largest_index(largest) != GB_OK)
        return io_fail_at(text, line, "%s", gb_last_error());
    size_t features = largest + (has_zero || (samples->zero_based && largest > 0));
    features = gb_max(features, options->min_features);
    if (features == 0)
        return io_fail_at(text, text->head[0].number, "no row has a feature (index:value)");
    job->format = (io_pair_format){samples->zero_based ? 0 : 1, features, options->precision};

    if (options->may_be_sparse)
        GB_TRY(allocate_sparse(rows, job));
    char where[GB_MESSAGE_SIZE];
    snprintf(where, sizeof where, "%s, whose largest index is on line %zu", text->name, line);
    double bytes =
        (double)rows->count * (double)features * (double)gb_element_size(options->precision);
    if (!job->sparse.starts && gb_dense_is_absurd(bytes, (text->end - text->start) / SHORTEST_PAIR))
        return gb_fail(GB_INVALID,
                       "%s: a matrix of %zu x %zu needs %s of memory, nearly all for zeros; "
                       "such rows must stay sparse, and so unscaled",
                       line ? where : text->name, rows->count, features, io_show_bytes(bytes).text);
    if (!job->sparse.starts)
        GB_TRY(io_allocate_matrix(line ? where : text->name, rows->count, features,
                                  options->precision, &samples->features));
    if (options->label_optional && lacks_label(text->head[0].text))
        return GB_OK;
    samples->labels = gb_host_allocate(rows->count, sizeof *samples->labels);
    return samples->labels ? GB_OK : GB_NO_MEMORY;
}

gb_status io_read_sparse(const io_text *text, const io_samples_options *options,
                         io_samples *samples) {
    io_rows rows = {.text = text, .judge = is_row};
    reading job = {.samples = samples};
    size_t feature_bytes = options->may_be_sparse ? 0 : gb_element_size(options->precision);
    gb_status status =
        io_count_judged_rows(&rows, sizeof *samples->labels, feature_bytes, scan_row, NULL);
    if (status == GB_OK && rows.findings.marked_line[HAS_MARKED_ROW])
        io_note("%s, line %zu: lines like this could be rows, and were skipped as comments",
                text->name, rows.findings.marked_line[HAS_MARKED_ROW]);
    if (status == GB_OK && rows.count == 0)
        status = gb_fail(GB_INVALID, "%s has no data: it holds only comments", text->name);
    if (status == GB_OK)
        status = allocate(&rows, options, &job);
    if (status == GB_OK)
        status = io_visit_rows(&rows, IO_THREADED, read_row, &job);
    if (status == GB_OK && job.sparse.starts)
        io_drop_zeros(&job.sparse, rows.count, options->precision);
    if (job.sparse.starts) {
        samples->features = (io_matrix){rows.count, job.format.features, job.sparse.values};
        samples->starts = job.sparse.starts;
        samples->columns = job.sparse.columns;
    }
    free(rows.blocks);
    return status;
}
