/* Which of a table's columns are a signal, and which its time axis. */
#include "io/table/table.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/allocate.h"

#include <math.h>
#include <stdlib.h>

#define TIME_NAMES "t time times timestamp seconds index sample"
/* These may also begin a title, so they count only above rising values. */
#define MORE_TIME_NAMES TIME_NAMES " date datetime year s sec second ms"
#define CHANNEL_NAMES "ch channel volt im imag imaginary mag magnitude"

/* Fewer steps go one way too easily by chance: evenly, at all, or evenly but for their rounding. */
enum { FEWEST_EVEN = 2, FEWEST_STEADY = 4, FEWEST_ROUNDED = 15 };
/* How far from a straight line a short time axis may stray, in steps. */
static const double EXACT_STEPS = 0.01;
/* A long one may have been printed with too few digits; this is a share of its whole length. */
static const double ROUNDED_SHARE = 0.005;

/* STEADY is rising in uneven steps, or falling in even ones. EVEN is rising in even ones. */
typedef enum { VARYING, NEVER_FALLING, STEADY, EVEN } trend;

static trend trend_of(const io_matrix *matrix, size_t column) {
    const double *value = (const double *)matrix->values + column;
    size_t steps = matrix->rows - 1, stride = matrix->columns, rises = 0, falls = 0;
    double length = value[steps * stride] - value[0], step = length / (double)steps, stray = 0;
    for (size_t i = 1; i <= steps; i++) {
        rises += value[i * stride] > value[(i - 1) * stride];
        falls += value[i * stride] < value[(i - 1) * stride];
        stray = fmax(stray, fabs(value[i * stride] - value[0] - step * (double)i));
    }
    bool even = steps >= FEWEST_EVEN &&
                stray <= (steps < FEWEST_ROUNDED ? EXACT_STEPS * fabs(step)
                                                 : fmax(fabs(step), ROUNDED_SHARE * fabs(length)));
    if (falls > 0)
        return rises == 0 && even && falls >= FEWEST_STEADY ? STEADY : VARYING;
    return even && rises > 0 ? EVEN : rises >= FEWEST_STEADY ? STEADY : NEVER_FALLING;
}

static bool is_called(const io_columns *columns, size_t column, const char *names) {
    io_span name = columns->names ? columns->names[column] : io_span_of("");
    io_span word = {name.begin, name.begin};
    while (word.end < name.end && io_is_letter(*word.end))
        word.end++;
    return io_is_listed(word, names);
}

static size_t next_channel(const io_columns *columns, size_t from) {
    while (from < columns->width && columns->roles[from] != IO_COLUMN_REAL)
        from++;
    return from;
}

static gb_status refuse_channels(const io_columns *columns) {
    size_t count = io_count_role(columns, IO_COLUMN_REAL), first = next_channel(columns, 0) + 1;
    bool may_wrap = count > 2 && count == columns->width && columns->line;
    gb_set_error("there are %zu columns of values: %schoose a channel with --column %zu or another "
                 "number, or real and imaginary parts with --column %zu,%zu",
                 count, may_wrap ? "give --column all if one record runs along the rows, " : "",
                 first, first, next_channel(columns, first) + 1);
    return io_refuse_with_columns(columns);
}

/* Where all columns rise evenly, only a heading can tell which is the axis. */
static void leave_out_time(io_columns *columns, const trend *trends) {
    size_t left = io_count_role(columns, IO_COLUMN_REAL), uneven = left;
    for (size_t i = 0; i < columns->width; i++)
        uneven -= trends[i] == EVEN;
    for (size_t i = 0; i < columns->width && left > 1; i++)
        if ((trends[i] != VARYING &&
             is_called(columns, i, trends[i] >= STEADY ? MORE_TIME_NAMES : TIME_NAMES)) ||
            (trends[i] == EVEN && uneven > 0 && !is_called(columns, i, "re real"))) {
            io_note("%s: column %s was taken for the time axis%s, and left out; --column chooses "
                    "otherwise",
                    columns->source, io_show_column(columns, i).text,
                    trends[i] == EVEN ? "" : ", though its steps are uneven");
            columns->roles[i] = IO_COLUMN_TIME;
            left--;
        }
}

/* One column is the signal, and two its real and imaginary parts unless something speaks against
 * that. `trends` has one for each column, up to IO_SHAPE_CELLS. */
static gb_status choose_channels(io_columns *columns, const trend *trends) {
    if (columns->width <= IO_SHAPE_CELLS)
        leave_out_time(columns, trends);
    size_t count = io_count_role(columns, IO_COLUMN_REAL), first = next_channel(columns, 0);
    if (count < 2)
        return GB_OK;
    size_t second = next_channel(columns, first + 1);
    if (count > 2 || columns->width > IO_SHAPE_CELLS)
        return refuse_channels(columns);
    if (is_called(columns, first, "re real i") && is_called(columns, second, "im imag imaginary q"))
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

/* With `list`, the value of --column, or else by the trends. */
static gb_status choose_signal(io_columns *columns, const char *list, const trend *trends) {
    GB_TRY(list ? io_keep_columns(columns, list) : choose_channels(columns, trends));
    size_t count = io_count_role(columns, IO_COLUMN_REAL);
    if (count > 2)
        return gb_fail(GB_INVALID,
                       "%s: --column names %zu columns; a signal is one, or two with its real and "
                       "imaginary parts",
                       columns->source, count);
    if (count == 1)
        io_change_roles(columns, IO_COLUMN_REAL, IO_COLUMN_COMPLEX);
    return GB_OK;
}

gb_status io_choose_signal(io_columns *columns, const io_matrix *all, const char *list) {
    trend trends[IO_SHAPE_CELLS] = {0};
    for (size_t i = 0; i < gb_min(columns->width, IO_SHAPE_CELLS); i++)
        trends[i] = trend_of(all, i);
    return choose_signal(columns, list, trends);
}

typedef struct {
    char separator;
    size_t column;
    double *values;
} column_reading;

/* A fault is reported when the signal is read, if it matters then. */
static gb_status read_value(const io_row *row, void *context) {
    const column_reading *job = context;
    io_value value = io_read_cell(io_cell_at(row->text, job->separator, job->column), GB_F64);
    job->values[row->index] = value.kind == IO_CELL_REAL ? value.real : NAN;
    return GB_OK;
}

/* Reads a column whole, unless the head shows that it varies, or is zero as imaginary parts are. */
static gb_status find_trend(io_table *table, size_t column, trend *found) {
    double head[IO_HEAD_LINES];
    column_reading job = {table->separator, column, head};
    io_matrix values = {0, 1, head};
    const io_line *line = &table->text->head[table->first_row];
    do
        read_value(&(io_row){line->text, .index = values.rows++}, &job);
    while (++line < table->text->head + table->text->head_count);
    if (trend_of(&values, 0) == VARYING || (head[0] == 0 && head[values.rows - 1] == 0))
        return GB_OK;
    GB_TRY(io_allocate_matrix(table->text->name, table->rows.count, 1, GB_F64, &values));
    job.values = values.values;
    gb_status status = io_visit_rows(&table->rows, IO_THREADED, read_value, &job);
    if (status == GB_OK)
        *found = trend_of(&values, 0);
    free(values.values);
    return status;
}

/* Dates, units, remarks and an oscilloscope's settings left of the samples are no channels. */
static void leave_out_text(io_table *table) {
    io_columns *columns = &table->columns;
    const io_line *lines = table->text->head;
    bool has_settings =
        !io_shape_of(lines[table->first_row].text, table->separator).starts_as_number;
    uint64_t numeric = 0;
    size_t margin = table->usual.margin;
    for (size_t i = table->first_row; i < table->text->head_count; i++) {
        io_shape line = io_shape_of(lines[i].text, table->separator);
        numeric |= line.number_bits;
        margin = has_settings ? gb_max(margin, line.margin) : margin;
    }
    for (size_t i = 0; numeric && i < gb_min(columns->width, IO_SHAPE_CELLS); i++) {
        io_span cell = io_table_cell(table, table->usual_row, i);
        /* Right of the numbers, "1.5V" or "12%" is more likely the signal than a date. */
        bool has_unit = io_kind_of(cell) == IO_CELL_DAMAGED && !io_contains(cell, ':') &&
                        (numeric & ((UINT64_C(1) << i) - 1));
        if (columns->roles[i] != IO_COLUMN_REAL || (i >= margin && (numeric >> i & 1 || has_unit)))
            continue;
        bool dates = i >= margin && !io_is_empty(cell) && io_is_digit(*cell.begin);
        columns->roles[i] = dates ? IO_COLUMN_TIME : IO_COLUMN_SKIPPED;
        if (i == 0 || (i >= margin && i < table->usual.cells))
            io_note("%s: column %s holds no samples, and was left out", columns->source,
                    io_show_column(columns, i).text);
    }
}

/* The line above a strong-motion record gives its number of points first, as in "NPTS= 4000". */
static size_t stated_points(const io_table *table) {
    const char *begin = table->text->buffer.bytes,
               *end = table->text->head[table->first_row].text.begin;
    const char *c = end > begin ? memrchr(begin, '\n', (size_t)(end - begin) - 1) : NULL;
    for (c = c ? c : begin; c < end && !io_is_digit(*c);)
        c++;
    return table->separator == IO_BLANKS ? io_count_in((io_span){c, io_skip_digits(c, end)}) : 0;
}

/* Sets table->wraps instead, if the signal runs along the rows. */
static gb_status infer_channels(io_table *table) {
    io_columns *columns = &table->columns;
    size_t rows = table->rows.count;
    if (rows > 1 || table->separator != IO_BLANKS)
        leave_out_text(table);
    size_t count = io_count_role(columns, IO_COLUMN_REAL);
    if (count == 1 && columns->width > 1 &&
        is_called(columns, next_channel(columns, 0), TIME_NAMES))
        return io_fail_at(table->text, columns->line, "only the time column holds numbers");
    bool complex = false;
    trend trends[IO_SHAPE_CELLS] = {0};
    for (size_t i = 0; count > 1 && i < gb_min(columns->width, IO_SHAPE_CELLS); i++)
        if (columns->roles[i] == IO_COLUMN_REAL) {
            complex |= io_kind_of(io_table_cell(table, table->first_row, i)) == IO_CELL_COMPLEX;
            GB_TRY(find_trend(table, i, &trends[i]));
        }
    table->wraps = rows == 1 ? count != 2 || complex
                             : count > 2 && count == columns->width && trends[0] != EVEN &&
                                   (stated_points(table) - 1) / count + 1 == rows;
    GB_TRY(table->wraps ? GB_OK : choose_signal(columns, NULL, trends));
    return complex && !table->wraps && io_count_role(columns, IO_COLUMN_REAL) == 2
               ? refuse_channels(columns)
               : GB_OK;
}

gb_status io_read_signal_table(io_table *table, io_matrix *signal) {
    io_columns *columns = &table->columns;
    const char *list = table->options.columns;
    if (table->comma_doubt && !list)
        return io_fail_at(table->text, table->comma_doubt,
                          "the comma is ambiguous: 1,5 may be 1.5 or two columns; give --separator "
                          "none for decimal commas, or --separator , for two columns");
    GB_TRY(io_table_count(table, 2));
    table->wraps = list && io_is_listed(io_span_of(list), "all");
    bool timed = columns->roles[0] == IO_COLUMN_REAL && table->usual.starts_as_number &&
                 table->usual.margin == 0;
    gb_status status = table->wraps ? GB_OK
                       : list       ? choose_signal(columns, list, NULL)
                                    : infer_channels(table);
    if (status != GB_OK && table->skip_advice)
        return io_fail_at(table->text, table->text->head[table->first_row].number,
                          "not all lines from here on are alike; if the data starts on line %zu, "
                          "give --skip %zu",
                          table->skip_advice + 1, table->skip_advice);
    GB_TRY(status);
    if (table->wraps)
        io_change_roles(columns, IO_COLUMN_REAL, IO_COLUMN_COMPLEX);
    else if (timed && columns->roles[0] == IO_COLUMN_SKIPPED)
        columns->roles[0] = IO_COLUMN_TIME;
    GB_TRY(io_table_read(table, IO_THREADED, signal));
    *signal =
        (io_matrix){(signal->rows * signal->columns - table->unfilled) / 2, 2, signal->values};
    if (!table->wraps || list || table->rows.count == 1)
        return GB_OK;
    io_change_roles(columns, IO_COLUMN_COMPLEX, IO_COLUMN_REAL);
    if (signal->rows != stated_points(table))
        return refuse_channels(columns);
    io_note("%s was read row by row, as one record with the length that its header gives",
            columns->source);
    return GB_OK;
}
