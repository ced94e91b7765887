#include "io/libsvm/pairs.h"

#include "base/host.h"
#include "base/status.h"
#include "io/table/cells.h"

#include <math.h>
#include <stdlib.h>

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

gb_status io_check_largest_index(size_t largest) {
    if (largest > IO_MAX_FEATURES)
        return gb_fail(GB_INVALID, "index %zu%s is above the limit of %d features", largest,
                       largest == SIZE_MAX ? " or more" : "", IO_MAX_FEATURES);
    return GB_OK;
}

size_t io_count_pairs(io_span pairs) {
    size_t count = 0;
    for (const char *next = pairs.begin; next < pairs.end; next++)
        count += *next == ':';
    return count;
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

/* Moves to the next pair, past blanks and a query's number. False at the end. */
static bool find_pair(io_span *rest) {
    while ((rest->begin = io_skip_blanks(rest->begin, rest->end)) < rest->end) {
        if (*rest->begin != 'q' || !io_starts_with(*rest, "qid:"))
            return true;
        io_next_word(rest);
    }
    return false;
}

typedef struct {
    size_t column;
    double value;
} cell;

static gb_status take_cell(io_span *rest, io_pair_format format, cell *taken) {
    uint64_t index = 0;
    GB_TRY(take_pair(rest, format.precision, &index, &taken->value));
    taken->column = index - format.first_index;
    if (index < format.first_index || taken->column >= format.features)
        return gb_fail(GB_INVALID, "index %zu is outside the %zu features", (size_t)index,
                       format.features);
    return GB_OK;
}

static gb_status refuse_repeat(io_pair_format format, size_t column) {
    return gb_fail(GB_INVALID, "index %zu is repeated", column + format.first_index);
}

gb_status io_parse_pairs(io_span pairs, io_pair_format format, void *row) {
    gb_precision precision = format.precision;
    /* No value is NaN, so NaN marks the features that have not been given yet. */
    memset(row, 0xff, format.features * gb_element_size(precision));
    while (find_pair(&pairs)) {
        cell next = {0};
        GB_TRY(take_cell(&pairs, format, &next));
        if (!isnan(gb_element(row, precision, next.column)))
            return refuse_repeat(format, next.column);
        gb_store(row, precision, next.column, next.value);
    }
    for (size_t i = 0; i < format.features; i++)
        if (isnan(gb_element(row, precision, i)))
            gb_store(row, precision, i, 0);
    return GB_OK;
}

gb_status io_allocate_pairs(io_sparse_room *room, size_t rows, gb_precision precision) {
    room->starts[0] = 0;
    for (size_t row = 0; row < rows; row++)
        room->starts[row + 1] += room->starts[row];
    room->columns = gb_host_allocate(room->starts[rows], sizeof *room->columns);
    room->values = gb_host_allocate(room->starts[rows], gb_element_size(precision));
    return room->columns && room->values ? GB_OK : GB_NO_MEMORY;
}

static int by_column(const void *left, const void *right) {
    const cell *a = left, *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static gb_status sort_row(const io_sparse_room *room, io_pair_format format, size_t start,
                          size_t count) {
    cell *cells = gb_host_allocate(count, sizeof *cells);
    if (!cells)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        cells[i] =
            (cell){room->columns[start + i], gb_element(room->values, format.precision, start + i)};
    qsort(cells, count, sizeof *cells, by_column);
    gb_status status = GB_OK;
    for (size_t i = 0; status == GB_OK && i < count; i++) {
        room->columns[start + i] = (uint32_t)cells[i].column;
        gb_store(room->values, format.precision, start + i, cells[i].value);
        if (i > 0 && cells[i].column == cells[i - 1].column)
            status = refuse_repeat(format, cells[i].column);
    }
    free(cells);
    return status;
}

gb_status io_parse_sparse_pairs(io_span pairs, io_pair_format format, const io_sparse_room *room,
                                size_t row) {
    size_t start = room->starts[row], end = room->starts[row + 1], place = start;
    bool rising = true;
    for (; find_pair(&pairs); place++) {
        cell next = {0};
        GB_TRY(take_cell(&pairs, format, &next));
        if (place == end)
            return gb_fail(GB_INVALID, "the file changed while it was read");
        rising &= place == start || next.column > room->columns[place - 1];
        room->columns[place] = (uint32_t)next.column;
        gb_store(room->values, format.precision, place, next.value);
    }
    for (size_t spare = place; spare < end; spare++)
        gb_store(room->values, format.precision, spare, 0);
    return rising ? GB_OK : sort_row(room, format, start, place - start);
}

void io_drop_zeros(const io_sparse_room *room, size_t rows, gb_precision precision) {
    for (size_t row = 0, from = 0, to = 0; row < rows; row++) {
        for (; from < room->starts[row + 1]; from++) {
            double value = gb_element(room->values, precision, from);
            if (value == 0)
                continue;
            room->columns[to] = room->columns[from];
            gb_store(room->values, precision, to++, value);
        }
        room->starts[row + 1] = to;
    }
}
