#include "io/table/table.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/allocate.h"

#include <stdlib.h>

#define NO_ROW "; if the line is no row, put '# ' before it"

enum { MARKED_ROW_READ, MARKED_ROW_SKIPPED, RECORD_END, HAS_POINT, HAS_COMMA, HAS_SURE_COMMA };

typedef struct {
    io_table *table;
    io_matrix matrix;
    bool all_real;
} reading;

void io_table_close(io_table *table) {
    io_close_columns(&table->columns);
    free(table->rows.blocks);
}

/* Whether the first column could hold a cell that begins with a comment's marker, as "#2 adit". */
static bool allows_marker(const io_table *table, const io_shape *line, bool attached, bool at_top) {
    bool text = table->usual.margin == 0 && !(table->usual.number_bits & 1);
    bool blanks = table->separator == IO_BLANKS;
    io_column_role role = table->columns.roles[0];
    if (role == IO_COLUMN_LABEL) { /* "#weak" beside "weak" was commented out */
        for (size_t i = table->first_row; i < table->text->head_count; i++)
            text = text && !io_same_text(io_table_cell(table, i, 0), line->first.text);
        return text && attached && !blanks && !at_top;
    }
    /* Among predictions a row too many is plain to see, and one too few shifts the rest. */
    if (table->samples && table->samples->label_optional)
        return role != IO_COLUMN_REAL && (attached || !blanks);
    return text && attached && (table->samples || (role == IO_COLUMN_SKIPPED && !table->is_signal));
}

/* "End-of-data for channel 1", which may follow signs such as "/& ---". */
static bool ends_record(io_span line) {
    while (!io_is_empty(line) && !io_is_letter(*line.begin) && !io_is_digit(*line.begin))
        line.begin++;
    return io_length(line) >= 3 && io_is_listed((io_span){line.begin, line.begin + 3}, "end");
}

/* A line that begins with # or % and has the shape of a row is one if its first column allows that.
 * Else it was commented out. Both get a note. */
static bool is_row(const io_row *row, const void *context) {
    const io_table *table = context;
    const char *start = io_skip_blanks(row->text.begin, row->text.end);
    if (io_is_digit(start[*start == '-'])) /* as nearly every line begins */
        return true;
    io_span line = io_trim(row->text);
    if (table->is_signal && table->usual.starts_as_number && ends_record(line)) {
        io_mark(row, RECORD_END);
        return false;
    }
    if (io_length(line) < 2 || !io_is_one_of(*line.begin, "#%") || io_has_content(line))
        return io_has_content(row->text);
    io_shape shape = io_shape_of((io_span){line.begin + 1, line.end}, table->separator);
    bool among_rows = row->offset >= table->text->head[table->first_row].offset;
    bool attached = !io_is_one_of(line.begin[1], " \t#%");
    if ((shape.width != table->usual.width && shape.cells != table->usual.cells) ||
        (table->usual.numbers > 0 ? io_shared_numbers(&shape, &table->usual) == 0
                                  : !(among_rows && attached)))
        return false;
    /* A spreadsheet fills a column that is too narrow with the sign. */
    bool read = (among_rows && io_starts_with(line, "####") && shape.first.text.end[-1] == '#') ||
                allows_marker(table, &shape, attached, !among_rows && table->first_row == 0);
    if (read || among_rows || shape.words == 0 || table->separator != IO_BLANKS)
        io_mark(row, read ? MARKED_ROW_READ : MARKED_ROW_SKIPPED);
    return read;
}

gb_status io_table_count(io_table *table, size_t values) {
    const char *name = table->text->name;
    table->rows = (io_rows){.text = table->text, .judge = is_row, .judge_context = table};
    GB_TRY(io_count_judged_rows(&table->rows, gb_product(values, gb_element_size(table->precision)),
                                0, NULL, NULL));
    const size_t *line = table->rows.findings.marked_line;
    if (line[MARKED_ROW_READ] && table->columns.roles[0] != IO_COLUMN_REAL)
        io_note("%s, line %zu: lines like this begin as comments do, and were read as rows", name,
                line[MARKED_ROW_READ]);
    if (line[MARKED_ROW_SKIPPED])
        io_note("%s, line %zu: lines like this could be rows, and were skipped as comments", name,
                line[MARKED_ROW_SKIPPED]);
    if (line[RECORD_END])
        io_note("%s, line %zu was taken for the record's end", name, line[RECORD_END]);
    if (table->rows.count == 0)
        return gb_fail(GB_INVALID, "%s has no data: it holds only comments", name);
    return io_check_doubts(table);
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
    char separator = job->table->separator;
    bool doubles = job->table->precision == GB_F64;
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

/* Adds the option that leaves out, or takes, a column of text. */
static gb_status refuse_value(const io_table *table, io_span cell, size_t column,
                              io_cell_kind kind) {
    size_t width = table->columns.width;
    io_refuse_cell(cell, kind, table->precision);
    bool all_text = kind >= IO_CELL_DAMAGED &&
                    io_kind_of(io_table_cell(table, table->usual_row, column)) >= IO_CELL_DAMAGED;
    if (table->samples && kind >= IO_CELL_DAMAGED)
        io_advise("; features are numbers, and --ignore %zu leaves this column out", column + 1);
    if (table->samples && all_text && !table->samples->label_optional)
        io_advise(", or --one-hot %zu makes a feature of each of its values", column + 1);
    if (!table->samples && all_text && width > 1 && (column == 0 || column + 1 == width))
        io_advise("; --column %d-%zu leaves this column out", column == 0 ? 2 : 1,
                  column == 0 ? width : column);
    else if (!table->samples && all_text)
        io_advise("; --column chooses the columns to read");
    if (kind == IO_CELL_EMPTY && table->separator == '\t')
        io_advise("; if the tabs only align the columns, give --separator space");
    return GB_INVALID;
}

static gb_status read_cell(const io_table *table, const io_row *row, io_span cell, size_t column,
                           io_value *value) {
    io_column_role role = table->columns.roles[column];
    if (role == IO_COLUMN_LABEL || role == IO_COLUMN_CATEGORY)
        return table->read_text(table->context, row, column, cell, &value->real);
    if (role == IO_COLUMN_EMPTY && !io_is_empty(cell))
        return gb_fail(GB_INVALID, "'%s' stands where line %zu has an empty cell",
                       io_show(cell).text, table->text->head[table->first_row].number);
    if (role == IO_COLUMN_TIME && !io_is_empty(cell) && io_is_letter(*cell.begin) &&
        io_kind_of(cell) == IO_CELL_WORD)
        return gb_fail(GB_INVALID, "'%s' is no date or time, as the others are" NO_ROW,
                       io_show(cell).text);
    if (io_values_in(role) == 0)
        return GB_OK;
    *value = io_read_cell(cell, table->precision);
    if (value->kind != IO_CELL_REAL &&
        !(role == IO_COLUMN_COMPLEX && value->kind == IO_CELL_COMPLEX))
        return refuse_value(table, cell, column, value->kind);
    if (*cell.begin != '(')
        io_table_mark_decimals(row, cell);
    return GB_OK;
}

/* A row may lack the cells that the usual row lacks, such as a remark. */
static gb_status check_width(const io_table *table, const io_row *row, bool may_be_short) {
    io_cells cells = io_split(row->text, table->separator);
    size_t count = 0, width = 0;
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        if (!cell.quoted && io_starts_with(cell.text, "\""))
            return io_refuse_cell(cell.text, IO_CELL_WORD, GB_F64);
        count++;
        width = io_is_empty(cell.text) ? width : count;
    }
    if (width <= table->columns.width && (count >= table->usual.width || may_be_short))
        return GB_OK;
    gb_set_error("the rows are ragged: this one ('%s') has %zu column%s, and line %zu has %zu",
                 io_show(row->text).text, width, width == 1 ? "" : "s",
                 table->text->head[table->usual_row].number, table->usual.width);
    if (row->index > 0 && row->index + 1 == table->rows.count)
        io_advise(NO_ROW);
    return GB_INVALID;
}

static gb_status read_row(const io_row *row, void *context) {
    const reading *job = context;
    io_table *table = job->table;
    const io_columns *columns = &table->columns;
    void *values = (char *)job->matrix.values +
                   row->index * job->matrix.columns * gb_element_size(table->precision);
    if (job->all_real && read_plain_row(job, row, values))
        return GB_OK;

    bool may_be_short = table->wraps && row->index > 0 && row->index + 1 == table->rows.count;
    GB_TRY(check_width(table, row, may_be_short));
    io_cells cells = io_split(row->text, table->separator);
    size_t filled = 0;
    for (size_t i = 0; i < columns->width; i++) {
        io_cell cell = {io_span_of(""), false};
        io_next_cell(&cells, &cell);
        if (may_be_short && cells.done && io_is_empty(cell.text))
            break;
        io_value value = {0};
        gb_status status = read_cell(table, row, cell.text, i, &value);
        if (status != GB_OK)
            return gb_fail(status, "column %s: %s", io_show_column(columns, i).text,
                           gb_last_error());
        size_t place = columns->places ? columns->places[i] : filled;
        for (size_t part = 0; part < io_values_in(columns->roles[i]); part++, filled++)
            gb_store(values, table->precision, place + part, part ? value.imaginary : value.real);
    }
    if (may_be_short)
        table->unfilled = job->matrix.columns - filled;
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
    if (line[HAS_COMMA] && !line[HAS_SURE_COMMA] && table->separator != ';' &&
        !(table->options.separator && table->columns.width == 1))
        return io_fail_at(table->text, line[HAS_COMMA],
                          "a comma as in 1,234 is ambiguous: it may mark decimals or thousands; "
                          "save the file with decimal points and no thousands separators");
    return GB_OK;
}

gb_status io_table_read(io_table *table, io_order order, io_matrix *matrix) {
    const io_columns *columns = &table->columns;
    size_t values = io_count_values(columns), skip = table->skip_advice;
    if (values == 0)
        return io_fail_at(table->text, columns->line, "no column of numbers is left");
    GB_TRY(
        io_allocate_matrix(table->text->name, table->rows.count, values, table->precision, matrix));
    reading job = {table, *matrix,
                   !columns->places && io_count_role(columns, IO_COLUMN_REAL) == columns->width};
    gb_status status = io_visit_rows(&table->rows, order, read_row, &job);
    if (status == GB_OK)
        return check_decimal_marks(table);
    if (skip == 0 || table->rows.failed_line > skip + 1)
        return status;
    io_advise("; if the data starts on line %zu, give --skip %zu", skip + 1, skip);
    if (table->text->head[table->first_row].number == skip && !columns->names && table->samples)
        io_advise(", or --skip %zu --header yes to keep the columns' names", skip - 1);
    return status;
}
