#include "io/table/table.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/allocate.h"

#include <stdlib.h>

enum { HAS_POINT, HAS_COMMA, HAS_SURE_COMMA, MARKED_ROW_READ, MARKED_ROW_SKIPPED };

typedef struct {
    const io_table *table;
    gb_precision precision;
    io_matrix matrix;
    bool all_real;
} reading;

/* ARFF declares each column in a line "@attribute NAME TYPE". */
static size_t read_attributes(io_span lines, size_t width, io_span *names) {
    size_t count = 0;
    for (io_span line; !io_is_empty(lines) && io_next_line(&lines, &line) == GB_OK;)
        if (io_is_listed(io_next_word(&line), "@attribute") && count++ < width && names)
            names[count - 1] = io_cell_at(line, IO_BLANKS, 0);
    return count;
}

static gb_status read_names(io_table *table, bool arff) {
    const io_layout *layout = &table->layout;
    io_columns *columns = &table->columns;
    GB_TRY(io_check_matrix(table->text->name, 1, columns->width, sizeof *columns->names));
    columns->names = gb_host_allocate(columns->width, sizeof *columns->names);
    if (!columns->names)
        return GB_NO_MEMORY;
    if (arff) {
        read_attributes(table->text->prologue, columns->width, columns->names);
        return GB_OK;
    }
    columns->line = layout->header_line;
    io_cells names = io_split(layout->header, layout->separator);
    io_cells values = io_split(table->text->head[layout->first_row].text, layout->separator);
    for (size_t i = 0; i < columns->width; i++) {
        io_cell name = {io_span_of(""), false}, value = name;
        if (i >= layout->short_header)
            io_next_cell(&names, &name);
        io_next_cell(&values, &value);
        columns->names[i] = name.text;
        if (io_is_empty(value.text))
            columns->roles[i] = io_is_empty(name.text) ? IO_COLUMN_EMPTY : IO_COLUMN_REAL;
    }
    return GB_OK;
}

gb_status io_table_open(io_text *text, const io_request *request, io_table *table) {
    *table = (io_table){.text = text, .request = *request};
    const io_layout *layout = &table->layout;
    size_t attributes = read_attributes(text->prologue, 0, NULL);
    if (attributes > 0) {
        table->request.options.header = IO_HEADER_NO;
        table->request.options.separator = request->options.separator ? request->options.separator
                                           : io_contains(text->head[0].text, ',') ? ","
                                                                                  : NULL;
    }
    GB_TRY(io_find_layout(text, &table->request, &table->layout));
    /* A longer header names columns that the rows leave empty. */
    size_t named = io_shape_of(layout->header, layout->separator).width;
    size_t width = gb_max(layout->usual.width, named <= layout->usual.cells ? named : 0);
    GB_TRY(
        io_open_columns(text->name, text->head[layout->first_row].number, width, &table->columns));
    memset(table->columns.roles, IO_COLUMN_EMPTY, layout->margin);
    if (layout->has_row_names)
        table->columns.roles[layout->margin] = IO_COLUMN_SKIPPED;
    return named > 0 || attributes == width ? read_names(table, attributes == width) : GB_OK;
}

void io_table_close(io_table *table) {
    io_close_columns(&table->columns);
    free(table->rows.blocks);
}

static bool starts_a_row(const io_table *table, io_span cell) {
    for (size_t i = table->layout.first_row; i < table->text->head_count; i++)
        if (io_same_text(io_table_cell(table, i, 0), cell))
            return true;
    return false;
}

/* Whether the first column could hold a cell that begins with a comment's marker, as "#2 adit". */
static bool allows_marker(const io_table *table, const io_shape *line, bool attached, bool at_top) {
    const io_layout *layout = &table->layout;
    bool text = layout->usual.margin == 0 && !(layout->usual.number_bits & 1);
    bool blanks = layout->separator == IO_BLANKS;
    if (table->columns.roles[0] == IO_COLUMN_LABEL) /* "#weak" beside "weak" was commented out */
        return text && attached && !blanks && !at_top && !starts_a_row(table, line->first.text);
    if (table->predicts) /* a row too many is plain to see, and one too few shifts the rest */
        return table->columns.roles[0] != IO_COLUMN_REAL && (attached || !blanks);
    return text && attached && (table->request.purpose == IO_FOR_SAMPLES || layout->has_row_names);
}

/* A line that begins with # or % and has the shape of a row is one if its first column allows that,
 * or if it starts as a spreadsheet's errors do. Else it was commented out. Both get a note. */
static bool is_marked_row(const io_row *row, const void *context) {
    const io_table *table = context;
    const io_layout *layout = &table->layout;
    io_span line = io_trim(row->text);
    if (io_length(line) < 2 || !io_is_one_of(*line.begin, "#%"))
        return false;
    io_shape shape = io_shape_of((io_span){line.begin + 1, line.end}, layout->separator);
    bool among_rows = row->offset >= table->text->head[layout->first_row].offset;
    bool attached = !io_is_one_of(line.begin[1], " \t#%");
    bool like_error = among_rows && !shape.starts_as_number &&
                      (io_skip_marked_capitals(line) > line.begin || io_starts_with(line, "####"));
    bool has_values = io_shared_numbers(&shape, &layout->usual) > 0 ||
                      (layout->usual.numbers == 0 && among_rows && attached);
    if ((shape.width != layout->usual.width && shape.cells != layout->usual.cells) ||
        !(has_values || (like_error && attached)))
        return false;
    bool is_row = has_values &&
                  (like_error ||
                   allows_marker(table, &shape, attached, !among_rows && layout->first_row == 0));
    if (is_row || among_rows || shape.words == 0 || layout->separator != IO_BLANKS)
        io_mark(row, is_row ? MARKED_ROW_READ : MARKED_ROW_SKIPPED);
    return is_row;
}

gb_status io_table_count(io_table *table, size_t row_bytes) {
    table->rows = (io_rows){.text = table->text, .judge = is_marked_row, .judge_context = table};
    GB_TRY(io_count_judged_rows(&table->rows, row_bytes, 0, NULL, NULL));
    const size_t *line = table->rows.findings.marked_line;
    if (line[MARKED_ROW_READ] && table->columns.roles[0] != IO_COLUMN_REAL)
        io_note("%s, line %zu: lines like this begin as comments do, and were read as rows",
                table->text->name, line[MARKED_ROW_READ]);
    if (line[MARKED_ROW_SKIPPED])
        io_note("%s, line %zu: lines like this could be rows, and were skipped as comments",
                table->text->name, line[MARKED_ROW_SKIPPED]);
    if (table->rows.count == 0)
        return gb_fail(GB_INVALID, "%s has no data: it holds only comments", table->text->name);
    return GB_OK;
}

void io_table_mark_decimals(const io_row *row, io_span number) {
    if (io_contains(number, '.'))
        io_mark(row, HAS_POINT);
    const char *comma = memchr(number.begin, ',', io_length(number));
    if (!comma)
        return;
    io_mark(row, HAS_COMMA);
    const char *whole = number.begin + io_is_one_of(*number.begin, "+-");
    bool like_thousands = comma > whole && comma - whole <= 3 && *whole != '0' &&
                          comma + 4 == number.end &&
                          io_skip_digits(comma + 1, number.end) == number.end;
    if (!like_thousands)
        io_mark(row, HAS_SURE_COMMA);
}

/* Nearly every row is bare numbers between separators. On anything else this gives up. */
static bool read_plain_row(const reading *job, const io_row *row, void *values) {
    const char *next = row->text.begin, *end = row->text.end;
    char separator = job->table->layout.separator;
    bool doubles = job->precision == GB_F64;
    for (size_t i = 0; i < job->matrix.columns; i++) {
        while (next < end && *next == ' ')
            next++;
        io_number number = doubles ? io_parse_double(next, end, (double *)values + i)
                                   : io_parse_float(next, end, (float *)values + i);
        if (number.outcome != IO_NUMBER_OK || (number.end < end && *number.end != separator))
            return false;
        next = number.end + (number.end < end);
    }
    if (io_contains(row->text, '.'))
        io_mark(row, HAS_POINT);
    return io_skip_blanks(next, end) == end;
}

static gb_status refuse_value(const reading *job, io_span cell, size_t column, io_cell_kind kind) {
    const io_table *table = job->table;
    gb_status status = io_refuse_cell(cell, kind, job->precision);
    bool text_column =
        kind >= IO_CELL_DAMAGED &&
        io_kind_of(io_table_cell(table, table->layout.usual_row, column)) >= IO_CELL_DAMAGED;
    bool samples = table->request.purpose == IO_FOR_SAMPLES;
    if (samples && kind >= IO_CELL_DAMAGED)
        gb_set_error("%s; features are numbers, and --ignore %zu leaves this column out",
                     gb_last_error(), column + 1);
    if (samples && text_column && !table->predicts)
        gb_set_error("%s, or --one-hot %zu makes a feature of each of its values", gb_last_error(),
                     column + 1);
    if (!samples && text_column && column == 0 && table->columns.width > 1)
        gb_set_error("%s; if this column names the rows, give --column 2-%zu", gb_last_error(),
                     table->columns.width);
    else if (!samples && text_column && column > 1 && column + 1 == table->columns.width)
        gb_set_error("%s; --column 1-%zu leaves this column out", gb_last_error(), column);
    else if (!samples && text_column)
        gb_set_error("%s; --column chooses the columns to read", gb_last_error());
    if (kind == IO_CELL_EMPTY && table->layout.separator == '\t')
        gb_set_error("%s; if the tabs only align the columns, give --separator space",
                     gb_last_error());
    return status;
}

static gb_status read_cell(const reading *job, const io_row *row, io_span cell, size_t column,
                           void *values, size_t *filled) {
    const io_table *table = job->table;
    io_column_role role = table->columns.roles[column];
    io_value value = {IO_CELL_REAL, 0, 0};
    if (role == IO_COLUMN_EMPTY && !io_is_empty(cell))
        return gb_fail(GB_INVALID, "'%s' stands where line %zu has an empty cell",
                       io_show(cell).text, table->text->head[table->layout.first_row].number);
    if (role == IO_COLUMN_TIME && !io_is_empty(cell) && io_is_letter(*cell.begin) &&
        io_kind_of(cell) == IO_CELL_WORD)
        return gb_fail(GB_INVALID, "'%s' is no date or time, as the others are",
                       io_show(cell).text);
    if (role == IO_COLUMN_LABEL || role == IO_COLUMN_CATEGORY)
        GB_TRY(table->read_text(table->context, row, column, cell, &value.real));
    if (role == IO_COLUMN_REAL || role == IO_COLUMN_COMPLEX) {
        value = io_read_cell(cell, job->precision);
        if (value.kind != IO_CELL_REAL &&
            !(role == IO_COLUMN_COMPLEX && value.kind == IO_CELL_COMPLEX))
            return refuse_value(job, cell, column, value.kind);
        if (*cell.begin != '(')
            io_table_mark_decimals(row, cell);
    }
    size_t place = table->columns.places ? table->columns.places[column] : *filled;
    for (size_t part = 0; part < io_values_in(role); part++, ++*filled)
        gb_store(values, job->precision, place + part, part ? value.imaginary : value.real);
    return GB_OK;
}

static gb_status check_width(const io_table *table, const io_row *row) {
    io_cells cells = io_split(row->text, table->layout.separator);
    size_t count = 0, width = 0, expected = table->columns.width;
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        if (!cell.quoted && io_starts_with(cell.text, "\""))
            return io_refuse_cell(cell.text, IO_CELL_WORD, GB_F64);
        count++;
        width = io_is_empty(cell.text) ? width : count;
    }
    if (width <= expected &&
        (expected <= count || (table->wraps && row->index + 1 == table->rows.count)))
        return GB_OK;
    return gb_fail(GB_INVALID,
                   "the rows are ragged: this one ('%s') has %zu column%s, and line %zu has %zu",
                   io_show(row->text).text, width, width == 1 ? "" : "s",
                   table->text->head[table->layout.usual_row].number, expected);
}

static gb_status read_row(const io_row *row, void *context) {
    const reading *job = context;
    const io_columns *columns = &job->table->columns;
    void *values = (char *)job->matrix.values +
                   row->index * job->matrix.columns * gb_element_size(job->precision);
    if (job->all_real && read_plain_row(job, row, values))
        return GB_OK;

    GB_TRY(check_width(job->table, row));
    io_cells cells = io_split(row->text, job->table->layout.separator);
    io_cell cell;
    for (size_t i = 0, filled = 0; i < columns->width && io_next_cell(&cells, &cell); i++) {
        gb_status status = read_cell(job, row, cell.text, i, values, &filled);
        if (status != GB_OK)
            return gb_fail(status, "column %s: %s", io_show_column(columns, i).text,
                           gb_last_error());
    }
    return GB_OK;
}

static gb_status check_decimal_marks(const io_table *table) {
    const size_t *line = table->rows.findings.marked_line;
    if (line[HAS_COMMA] && line[HAS_POINT])
        return io_fail_at(
            table->text, gb_max(line[HAS_COMMA], line[HAS_POINT]),
            "numbers have both commas (line %zu) and points (line %zu); save the file "
            "with one decimal mark and no thousands separators",
            line[HAS_COMMA], line[HAS_POINT]);
    /* Semicolons are used where the comma is the decimal mark, so there it is not in doubt. */
    if (line[HAS_COMMA] && !line[HAS_SURE_COMMA] && table->layout.separator != ';' &&
        !(table->request.options.separator && table->columns.width == 1))
        return io_fail_at(table->text, line[HAS_COMMA],
                          "a comma as in 1,234 is ambiguous: it may mark decimals or thousands; "
                          "save the file with decimal points and no thousands separators");
    return GB_OK;
}

static void advise_on_first_lines(const io_table *table) {
    size_t skip = table->layout.skip_advice, failed = table->rows.failed_line;
    const io_text *text = table->text;
    size_t first = text->head[table->layout.first_row].number;
    if (failed == 0 || skip == 0 || failed > skip + 1)
        return;
    gb_set_error("%s; if the data starts on line %zu, give --skip %zu", gb_last_error(), skip + 1,
                 skip);
    if (first == skip && !table->columns.names && table->request.purpose == IO_FOR_SAMPLES)
        gb_set_error("%s, or --skip %zu --header yes to keep the columns' names", gb_last_error(),
                     skip - 1);
}

gb_status io_table_read(io_table *table, io_order order, gb_precision precision,
                        io_matrix *matrix) {
    const io_columns *columns = &table->columns;
    size_t values = io_count_values(columns);
    if (values == 0)
        return io_fail_at(table->text, columns->line, "no column of numbers is left");
    reading job = {table, precision, .all_real = true};
    for (size_t i = 0; i < columns->width; i++)
        job.all_real &=
            columns->roles[i] == IO_COLUMN_REAL && (!columns->places || columns->places[i] == i);
    GB_TRY(
        io_allocate_matrix(table->text->name, table->rows.count, values, precision, &job.matrix));
    gb_status status = io_visit_rows(&table->rows, order, read_row, &job);
    if (status != GB_OK)
        advise_on_first_lines(table);
    if (status == GB_OK)
        status = check_decimal_marks(table);
    if (status == GB_OK)
        *matrix = job.matrix;
    else
        free(job.matrix.values);
    return status;
}
