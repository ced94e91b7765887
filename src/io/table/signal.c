#include "io/table/signal.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/table/doubts.h"

#include <math.h>
#include <stdlib.h>

#define TIME_NAMES "t time times timestamp seconds index sample"
/* These may also begin a title, so they count only above rising values. */
#define MORE_TIME_NAMES TIME_NAMES " date datetime year s sec second ms"
#define CHANNEL_NAMES "ch channel volt im imag imaginary mag magnitude"

/* Fewer values rise too easily by chance: evenly, at all, or evenly but for their rounding. */
enum { FEWEST_EVEN = 3, FEWEST_RISING = 5, FEWEST_ROUNDED = 16 };
/* How far from a straight line a short time axis may stray, in steps. */
static const double EXACT_STEPS = 0.01;
/* A long one may have been printed with too few digits; this is a share of its whole length. */
static const double ROUNDED_SHARE = 0.005;

/* STEADY is rising in uneven steps, or falling in even ones. */
typedef enum { VARYING, BRIEFLY_RISING, STEADY, EVEN } trend;

static trend trend_of(const io_matrix *matrix, size_t column) {
    const double *value = (const double *)matrix->values + column;
    size_t count = matrix->rows, stride = matrix->columns;
    double length = value[(count - 1) * stride] - value[0], step = length / (double)(count - 1),
           stray = 0;
    size_t rises = 0, falls = 0;
    for (size_t i = 1; i < count; i++) {
        rises += value[i * stride] > value[(i - 1) * stride];
        falls += value[i * stride] < value[(i - 1) * stride];
        stray = fmax(stray, fabs(value[i * stride] - value[0] - step * (double)i));
    }
    double allowed = count < FEWEST_ROUNDED ? EXACT_STEPS * fabs(step)
                                            : fmax(fabs(step), ROUNDED_SHARE * fabs(length));
    bool even = count >= FEWEST_EVEN && stray <= allowed;
    if (falls == 0 && (even ? rises > 0 : 2 * rises + 1 >= count))
        return even ? EVEN : count >= FEWEST_RISING ? STEADY : BRIEFLY_RISING;
    return falls > 0 && rises == 0 && even && count >= FEWEST_RISING ? STEADY : VARYING;
}

static bool is_called(const io_columns *columns, size_t column, const char *names) {
    if (!columns->names)
        return false;
    io_span name = columns->names[column], word = {name.begin, name.begin};
    while (word.end < name.end && io_is_letter(*word.end))
        word.end++;
    return !io_is_empty(word) && io_is_listed(word, names);
}

static size_t next_channel(const io_columns *columns, size_t from) {
    while (from < columns->width && columns->roles[from] != IO_COLUMN_REAL)
        from++;
    return from;
}

static gb_status refuse_channels(const io_columns *columns) {
    size_t count = io_count_role(columns, IO_COLUMN_REAL), first = next_channel(columns, 0) + 1;
    size_t second = next_channel(columns, first) + 1;
    bool may_wrap = count > 2 && count == columns->width && columns->line;
    gb_set_error("there are %zu columns of values: %schoose a channel with --column %zu or another "
                 "number, or real and imaginary parts with --column %zu,%zu",
                 count, may_wrap ? "give --column all if one record runs along the rows, " : "",
                 first, first, second);
    return io_refuse_with_columns(columns);
}

/* Where all columns rise evenly, only a heading can tell which is the axis. */
static void leave_out_time(io_columns *columns, const trend *trends) {
    size_t left = io_count_role(columns, IO_COLUMN_REAL), even = 0;
    for (size_t i = next_channel(columns, 0); i < columns->width; i = next_channel(columns, i + 1))
        even += trends[i] == EVEN;
    bool all_even = even == left;
    for (size_t i = next_channel(columns, 0); i < columns->width && left > 1;
         i = next_channel(columns, i + 1)) {
        bool named = trends[i] != VARYING &&
                     is_called(columns, i, trends[i] >= STEADY ? MORE_TIME_NAMES : TIME_NAMES);
        if (!named && (trends[i] != EVEN || all_even || is_called(columns, i, "re real")))
            continue;
        io_note(
            "%s: column %s was taken for the time axis%s, and left out; --column chooses otherwise",
            columns->source, io_show_column(columns, i).text,
            trends[i] == EVEN ? "" : ", though its steps are uneven");
        columns->roles[i] = IO_COLUMN_TIME;
        left--;
    }
}

/* Two columns alone are the real and imaginary parts, unless something speaks against it. */
static gb_status check_two_parts(const io_columns *columns, const trend *trends) {
    size_t first = next_channel(columns, 0), second = next_channel(columns, first + 1);
    bool named =
        is_called(columns, first, "re real i") && is_called(columns, second, "im imag imaginary q");
    if (named && trends[first] != EVEN)
        return GB_OK;
    if (io_count_role(columns, IO_COLUMN_TIME) > 0 || is_called(columns, first, CHANNEL_NAMES))
        return refuse_channels(columns);
    if (trends[first] >= STEADY || is_called(columns, first, TIME_NAMES)) {
        gb_set_error(
            "the first of two columns is in doubt: if it is time, give --column %zu; if it "
            "is the real part, --column %zu,%zu",
            second + 1, first + 1, second + 1);
        return io_refuse_with_columns(columns);
    }
    if (columns->names)
        io_note(
            "%s: its two columns were read as the real and imaginary parts; --column chooses one",
            columns->source);
    return GB_OK;
}

/* `trends` has one for each column, up to IO_SHAPE_CELLS. */
static gb_status choose_channels(io_columns *columns, const trend *trends) {
    if (columns->width > IO_SHAPE_CELLS)
        return refuse_channels(columns);
    leave_out_time(columns, trends);
    size_t count = io_count_role(columns, IO_COLUMN_REAL), place = 0;
    GB_TRY(count > 2    ? refuse_channels(columns)
           : count == 2 ? check_two_parts(columns, trends)
                        : GB_OK);
    for (size_t i = next_channel(columns, 0); i < columns->width; i = next_channel(columns, i + 1))
        GB_TRY(io_pick_column(columns, i, place++));
    io_change_roles(columns, IO_COLUMN_PICKED, count == 2 ? IO_COLUMN_REAL : IO_COLUMN_COMPLEX);
    return GB_OK;
}

static gb_status keep_channels(io_columns *columns, const char *list) {
    GB_TRY(io_keep_columns(columns, list));
    size_t count = io_count_role(columns, IO_COLUMN_REAL);
    if (count == 1)
        io_change_roles(columns, IO_COLUMN_REAL, IO_COLUMN_COMPLEX);
    if (count == 1 || count == 2)
        return GB_OK;
    return gb_fail(GB_INVALID,
                   "%s: --column names %zu columns; a signal is one, or two with its "
                   "real and imaginary parts",
                   columns->source, count);
}

gb_status io_choose_signal(io_columns *columns, const io_matrix *all, const char *list) {
    if (list)
        return keep_channels(columns, list);
    trend trends[IO_SHAPE_CELLS] = {0};
    for (size_t i = 0; i < gb_min(columns->width, IO_SHAPE_CELLS); i++)
        trends[i] = trend_of(all, i);
    return choose_channels(columns, trends);
}

/* Reads a column whole, in double precision, if the head does not show that it varies. */
static gb_status find_trend(io_table *table, size_t column, trend *found) {
    double head[IO_HEAD_LINES];
    io_matrix values = {0, 1, head};
    for (size_t i = table->layout.first_row; i < table->text->head_count; i++) {
        io_value value = io_read_cell(io_table_cell(table, i, column), GB_F64);
        if (value.kind == IO_CELL_REAL)
            head[values.rows++] = value.real;
    }
    bool constant = values.rows > 1 && head[0] == head[values.rows - 1];
    *found = values.rows > 0 ? trend_of(&values, 0) : VARYING;
    if ((*found == VARYING && !(constant && head[0] > 0)) ||
        table->text->head_count - table->layout.first_row >= table->rows.count)
        return GB_OK;
    io_table alone = *table;
    GB_TRY(io_open_columns(table->columns.source, table->columns.line, table->columns.width,
                           &alone.columns));
    io_change_roles(&alone.columns, IO_COLUMN_REAL, IO_COLUMN_SKIPPED);
    alone.columns.roles[column] = IO_COLUMN_REAL;
    alone.wraps = false;
    values.values = NULL;
    /* A fault is reported when the signal is read, if it matters then. */
    if (io_table_read(&alone, IO_THREADED, GB_F64, &values) == GB_OK)
        *found = trend_of(&values, 0);
    free(values.values);
    io_close_columns(&alone.columns);
    return GB_OK;
}

/* Dates, units and an oscilloscope's settings beside the samples are no channels. */
static void skip_text_columns(io_table *table) {
    const io_layout *layout = &table->layout;
    io_columns *columns = &table->columns;
    uint64_t numeric = 0;
    for (size_t i = layout->first_row; i < table->text->head_count; i++)
        numeric |= io_shape_of(table->text->head[i].text, layout->separator).number_bits;
    for (size_t i = 0; i < gb_min(columns->width, IO_SHAPE_CELLS) && layout->usual.numbers > 0;
         i++) {
        io_span cell = io_table_cell(table, layout->usual_row, i);
        if (columns->roles[i] != IO_COLUMN_REAL ||
            ((numeric >> i & 1) && i >= layout->usual.margin))
            continue;
        /* Right of the numbers, "1.5V" or "12%" is more likely the signal than a date. */
        if (io_kind_of(cell) == IO_CELL_DAMAGED && !io_contains(cell, ':') &&
            (numeric & ((UINT64_C(1) << i) - 1)))
            continue;
        columns->roles[i] =
            !io_is_empty(cell) && io_is_digit(*cell.begin) ? IO_COLUMN_TIME : IO_COLUMN_SKIPPED;
        if (i >= layout->usual.margin || i == 0)
            io_note("%s: column %s holds no samples, and was left out", columns->source,
                    io_show_column(columns, i).text);
    }
}

/* Drops a last line such as "End-of-data", and tells how many cells the last row has. */
static gb_status trim_record(io_table *table, size_t *last_width) {
    io_text *text = table->text;
    io_buffer buffer = {0};
    io_line last;
    gb_status status = io_last_line(text, &buffer, &last);
    const char *word = last.text.begin;
    while (word < last.text.end && !io_is_letter(*word) && !io_is_digit(*word))
        word++;
    if (status == GB_OK && last.text.end - word >= 3 &&
        io_is_listed((io_span){word, word + 3}, "end") && table->layout.usual.starts_as_number &&
        last.offset > text->head[table->layout.usual_row].offset) {
        io_note("%s: its last line ('%s') was taken for the record's end", text->name,
                io_show(last.text).text);
        text->end = last.offset;
        text->head_count -= text->head[text->head_count - 1].offset >= last.offset;
        status = io_last_line(text, &buffer, &last);
    }
    *last_width = io_is_empty(last.text) ? table->columns.width
                                         : io_shape_of(last.text, table->layout.separator).width;
    free(buffer.bytes);
    return status;
}

/* A strong-motion record gives its number of points in its header. */
static bool header_states(const io_table *table, size_t points) {
    const char *end = table->text->head[table->layout.first_row].text.begin;
    for (const char *c = table->text->buffer.bytes; c < end; c++) {
        io_span digits = {c, io_skip_digits(c, end)};
        bool whole = (c == table->text->buffer.bytes || !io_is_one_of(c[-1], ".:/-")) &&
                     (digits.end == end || !io_is_one_of(*digits.end, ".:/-"));
        if (whole && io_count_in(digits) == points)
            return true;
        c = digits.end;
    }
    return false;
}

/* Sets table->wraps if the signal runs along the rows. */
static gb_status infer_channels(io_table *table, size_t last_width) {
    io_columns *columns = &table->columns;
    GB_TRY(io_check_doubts(table));
    if (table->rows.count > 1 || table->layout.separator != IO_BLANKS)
        skip_text_columns(table);
    size_t rows = table->rows.count, count = io_count_role(columns, IO_COLUMN_REAL);
    if (count == 1 && columns->width > 1 &&
        is_called(columns, next_channel(columns, 0), TIME_NAMES))
        return io_fail_at(table->text, columns->line, "only the time column holds numbers");
    bool complex = false;
    trend trends[IO_SHAPE_CELLS] = {0};
    for (size_t i = next_channel(columns, 0);
         count > 1 && i < gb_min(columns->width, IO_SHAPE_CELLS);
         i = next_channel(columns, i + 1)) {
        complex |= io_kind_of(io_table_cell(table, table->layout.first_row, i)) == IO_CELL_COMPLEX;
        GB_TRY(find_trend(table, i, &trends[i]));
    }
    bool timed = trends[0] == EVEN && trends[1] != EVEN;
    table->wraps = rows == 1 ? count != 2 || complex
                             : count > 2 && count == columns->width && !timed &&
                                   table->layout.separator == IO_BLANKS &&
                                   header_states(table, (rows - 1) * count + last_width);
    if (table->wraps && rows > 1)
        io_note("%s was read row by row, as one record with the length that its header gives",
                columns->source);
    if (table->wraps)
        return GB_OK;
    GB_TRY(choose_channels(columns, trends));
    return complex && io_count_role(columns, IO_COLUMN_REAL) == 2 ? refuse_channels(columns)
                                                                  : GB_OK;
}

static gb_status choose_in_text(io_table *table, size_t last_width) {
    io_columns *columns = &table->columns;
    const io_layout *layout = &table->layout;
    const char *list = table->request.options.columns;
    table->wraps = list && io_is_listed(io_span_of(list), "all");
    if (!table->wraps)
        GB_TRY(list ? keep_channels(columns, list) : infer_channels(table, last_width));
    if (table->wraps)
        io_change_roles(columns, IO_COLUMN_REAL, IO_COLUMN_COMPLEX);
    else if (columns->roles[0] == IO_COLUMN_SKIPPED && layout->usual.starts_as_number &&
             layout->usual.margin == 0 && !layout->has_row_names)
        columns->roles[0] = IO_COLUMN_TIME;
    return GB_OK;
}

gb_status io_read_signal_table(io_table *table, gb_precision precision, io_matrix *signal) {
    const io_layout *layout = &table->layout;
    if (layout->doubtful_line && !table->request.options.columns)
        return io_fail_at(table->text, layout->doubtful_line,
                          "the comma is ambiguous: 1,5 may be 1.5 or two columns; give --separator "
                          "none for decimal commas, or --separator , for two columns");
    size_t last_width = 0, width = table->columns.width;
    GB_TRY(trim_record(table, &last_width));
    GB_TRY(io_table_count(table, 2 * gb_element_size(precision)));
    if (choose_in_text(table, last_width) != GB_OK) {
        if (layout->skip_advice)
            return io_fail_at(table->text, table->text->head[layout->first_row].number,
                              "not all lines from here on are alike; if the data starts on line "
                              "%zu, give --skip %zu",
                              layout->skip_advice + 1, layout->skip_advice);
        return GB_INVALID;
    }
    GB_TRY(io_table_read(table, IO_THREADED, precision, signal));
    size_t missing = 0;
    for (size_t i = last_width; table->wraps && i < width; i++)
        missing += table->columns.roles[i] == IO_COLUMN_COMPLEX;
    *signal = (io_matrix){signal->rows * signal->columns / 2 - missing, 2, signal->values};
    return GB_OK;
}
