#include "io/table/table.h"

#include "base/host.h"
#include "io/allocate.h"
#include "io/table/cells.h"

#include <stdlib.h>

enum { HAS_POINT, HAS_COMMA, HAS_SURE_COMMA };

typedef struct {
    const io_table *table;
    io_matrix matrix;
    bool all_real;
} reading;

static gb_status read_names(io_table *table) {
    const io_layout *layout = &table->layout;
    GB_TRY(io_check_matrix(table->text->name, 1, layout->width, sizeof *table->names));
    table->names = gb_host_allocate(layout->width, sizeof *table->names);
    if (!table->names)
        return GB_NO_MEMORY;
    io_cells names = io_split(layout->header, layout->separator);
    io_cells values = io_split(table->text->head[layout->first_row].text, layout->separator);
    for (size_t i = 0; i < layout->width; i++) {
        io_cell name = {io_span_of(""), false}, value = name;
        if (i >= layout->header_shift)
            io_next_cell(&names, &name);
        io_next_cell(&values, &value);
        table->names[i] = name.text;
        if (io_is_empty(name.text) && io_is_empty(value.text))
            table->roles[i] = IO_COLUMN_EMPTY;
    }
    return GB_OK;
}

gb_status io_table_open(io_text *text, const char *label_column, gb_precision precision,
                        io_table *table) {
    *table = (io_table){.text = text, .precision = precision};
    const io_layout *layout = &table->layout;
    GB_TRY(io_find_layout(text, label_column, &table->layout));
    table->roles = gb_host_allocate(layout->width, 1);
    if (!table->roles)
        return GB_NO_MEMORY;
    memset(table->roles, IO_COLUMN_REAL, layout->width);
    memset(table->roles, IO_COLUMN_EMPTY, layout->margin);
    if (layout->has_row_names)
        table->roles[layout->margin] = IO_COLUMN_SKIPPED;
    return io_is_empty(layout->header) ? GB_OK : read_names(table);
}

void io_table_close(io_table *table) {
    free(table->roles);
    free(table->names);
    free(table->rows.blocks);
}

static size_t count_columns(const io_table *table) {
    size_t columns = 0;
    for (size_t i = 0; i < table->layout.width; i++)
        columns += (table->roles[i] == IO_COLUMN_REAL) + 2 * (table->roles[i] == IO_COLUMN_COMPLEX);
    return columns;
}

gb_status io_table_count(io_table *table) {
    size_t columns = count_columns(table);
    if (columns == 0)
        return io_fail_at(table->text, table->text->lines_before + 1,
                          "no column of numbers is left");
    size_t row_bytes = gb_product(columns, gb_element_size(table->precision));
    return io_count_rows(table->text, row_bytes, 0, NULL, NULL, &table->rows);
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

static gb_status read_value(const io_table *table, const io_row *row, io_span cell, bool complex,
                            void *values, size_t *filled) {
    io_value value = io_read_cell(cell, table->precision);
    if (value.kind != IO_CELL_REAL && !(complex && value.kind == IO_CELL_COMPLEX)) {
        gb_status status = io_refuse_cell(cell, value.kind, table->precision);
        if (value.kind == IO_CELL_WORD && table->word_hint)
            gb_set_error("%s; %s", gb_last_error(), table->word_hint);
        else if (value.kind == IO_CELL_WORD && row->index == 0)
            gb_set_error("%s; if this line is a title, put # before it", gb_last_error());
        return status;
    }
    io_table_mark_decimals(row, cell);
    gb_store(values, table->precision, (*filled)++, value.real);
    if (complex)
        gb_store(values, table->precision, (*filled)++, value.imaginary);
    return GB_OK;
}

static gb_status read_cell(const io_table *table, const io_row *row, io_span cell, size_t column,
                           void *values, size_t *filled) {
    switch (table->roles[column]) {
    case IO_COLUMN_LABEL:
        return table->read_label(table->labels, row, cell);
    case IO_COLUMN_SKIPPED:
        return GB_OK;
    case IO_COLUMN_EMPTY:
        if (io_is_empty(cell))
            return GB_OK;
        return gb_fail(GB_INVALID, "'%s' stands where line %zu has an empty cell",
                       io_show(cell).text, table->text->lines_before + 1);
    default:
        return read_value(table, row, cell, table->roles[column] == IO_COLUMN_COMPLEX, values,
                          filled);
    }
}

static gb_status check_width(const io_table *table, io_span line) {
    io_cells cells = io_split(line, table->layout.separator);
    size_t count = 0, width = 0, expected = table->layout.width;
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        if (!cell.quoted && io_starts_with(cell.text, "\""))
            return io_refuse_cell(cell.text, IO_CELL_WORD, table->precision);
        count++;
        width = io_is_empty(cell.text) ? width : count;
    }
    if (width <= expected && expected <= count)
        return GB_OK;
    return gb_fail(
        GB_INVALID, "the rows are ragged: this one ('%s') has %zu column%s, and line %zu has %zu",
        io_show(line).text, width, width == 1 ? "" : "s", table->text->lines_before + 1, expected);
}

static gb_status read_row(const io_row *row, void *context) {
    const reading *job = context;
    const io_table *table = job->table;
    void *values = (char *)job->matrix.values +
                   row->index * job->matrix.columns * gb_element_size(table->precision);
    if (job->all_real && read_plain_row(job, row, values))
        return GB_OK;

    io_span line = io_without_comment(row->text);
    GB_TRY(check_width(table, line));
    io_cells cells = io_split(line, table->layout.separator);
    io_cell cell;
    for (size_t i = 0, filled = 0; i < table->layout.width && io_next_cell(&cells, &cell); i++) {
        gb_status status = read_cell(table, row, cell.text, i, values, &filled);
        if (status != GB_OK && table->names && !io_is_empty(table->names[i]))
            return gb_fail(status, "column %zu (%s): %s", i + 1, io_show(table->names[i]).text,
                           gb_last_error());
        if (status != GB_OK)
            return gb_fail(status, "column %zu: %s", i + 1, gb_last_error());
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
    if (line[HAS_COMMA] && !line[HAS_SURE_COMMA] && table->layout.separator != ';')
        return io_fail_at(table->text, line[HAS_COMMA],
                          "a comma as in 1,234 is ambiguous: it may mark decimals or thousands; "
                          "save the file with decimal points and no thousands separators");
    return GB_OK;
}

static size_t declared_size(io_span prologue, const char *key) {
    const char *place = memmem(prologue.begin, io_length(prologue), key, strlen(key));
    uint64_t size = 1;
    if (place)
        io_parse_count(place + strlen(key), prologue.end, &size);
    return size;
}

/* In Octave's own format a range, a sparse matrix or several variables also look like a table. */
static gb_status check_octave_header(const io_table *table) {
    io_span prologue = table->text->prologue;
    if (!io_starts_with(prologue, "# Created by Octave") ||
        (declared_size(prologue, "# rows: ") == table->rows.count &&
         declared_size(prologue, "# columns: ") == table->layout.width &&
         !memmem(prologue.begin, io_length(prologue), "# nnz:", strlen("# nnz:"))))
        return GB_OK;
    return io_fail_at(table->text, table->text->lines_before + 1,
                      "this file in Octave's own format is not one full matrix; write it with save "
                      "-ascii or save -v7");
}

gb_status io_table_read(io_table *table, io_order order, io_matrix *matrix) {
    GB_TRY(check_octave_header(table));
    reading job = {table, .all_real = true};
    for (size_t i = 0; i < table->layout.width; i++)
        job.all_real &= table->roles[i] == IO_COLUMN_REAL;
    GB_TRY(io_allocate_matrix(table->text->name, table->rows.count, count_columns(table),
                              table->precision, &job.matrix));
    gb_status status = io_visit_rows(&table->rows, order, read_row, &job);
    if (status == GB_OK)
        status = check_decimal_marks(table);
    if (status == GB_OK)
        *matrix = job.matrix;
    else
        free(job.matrix.values);
    return status;
}
