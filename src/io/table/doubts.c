#include "io/table/doubts.h"

#include "base/notes.h"

#include <stdio.h>

/* With fewer rows, a first number equals their count too easily by chance. */
enum { FEWEST_COUNTED_ROWS = 3 };

gb_status io_doubt_first_row(const io_table *table) {
    const io_line *first = &table->text->head[table->layout.first_row];
    if (table->request.options.header != IO_HEADER_AUTO || table->columns.names)
        return GB_OK;
    char skip[IO_NUMBER_SIZE + sizeof "--skip  "] = "";
    if (table->layout.first_row > 0 || table->text->skip > 0)
        snprintf(skip, sizeof skip, "--skip %zu ", first->number - 1);
    return io_fail_at(table->text, first->number,
                      "'%s' is ambiguous: if it is a header, give %s--header yes; if it is data, "
                      "%s--header no",
                      io_show(first->text).text, skip, skip);
}

/* "rows", "rows columns", or "rows columns entries" above entries that stay within those. */
static bool starts_with_sizes(const io_table *table) {
    size_t first = table->layout.first_row, below = table->rows.count - 1,
           width = table->columns.width;
    size_t rows = io_count_in(io_table_cell(table, first, 0));
    size_t columns = io_count_in(io_table_cell(table, first, 1));
    bool entries =
        width == 3 && columns != SIZE_MAX && io_count_in(io_table_cell(table, first, 2)) == below;
    bool fractions = false;
    for (size_t i = first + 1; entries && i < table->text->head_count; i++)
        entries = io_count_in(io_table_cell(table, i, 0)) <= rows &&
                  io_count_in(io_table_cell(table, i, 1)) <= columns;
    for (size_t i = first + 1; width <= 2 && i < table->text->head_count; i++)
        fractions |= io_contains(table->text->head[i].text, '.');
    return below >= FEWEST_COUNTED_ROWS && rows != SIZE_MAX &&
           (entries || (rows == below && fractions));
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
         declared_size(prologue, "# columns: ") == table->columns.width &&
         !memmem(prologue.begin, io_length(prologue), "# nnz:", strlen("# nnz:"))))
        return GB_OK;
    return io_fail_at(table->text, table->text->head[0].number,
                      "this file in Octave's own format is not one full matrix; write it with save "
                      "-ascii or save -v7");
}

/* No option mends these, as the numbers are scaled, or the rows are in pieces. */
static gb_status check_matlab_display(const io_table *table) {
    for (const io_line *line = table->text->head;
         line <= table->text->head + table->layout.first_row; line++) {
        io_span words = io_trim(line->text);
        if (io_starts_with(words, "Columns 1 through ") ||
            (io_starts_with(words, "1.0") && words.end[-1] == '*'))
            return io_fail_at(
                table->text, line->number,
                "'%s' is from MATLAB's display of a matrix; write it with save -ascii",
                io_show(words).text);
    }
    return GB_OK;
}

gb_status io_check_doubts(const io_table *table) {
    const io_text *text = table->text;
    const io_line *first = &text->head[table->layout.first_row];
    GB_TRY(check_octave_header(table));
    GB_TRY(check_matlab_display(table));
    if (table->request.options.header != IO_HEADER_NO && starts_with_sizes(table))
        return io_fail_at(
            text, first->number,
            "'%s' is ambiguous: if it gives the size of what follows, give --skip %zu; "
            "if it is data, --skip %zu --header no",
            io_show(first->text).text, first->number, first->number - 1);
    io_shape shape = io_shape_of(first->text, table->layout.separator);
    if (first != text->head || !shape.counts_from_zero || table->layout.separator == IO_BLANKS ||
        text->head_count < 2 || !io_contains(first[1].text, '.'))
        return GB_OK;
    /* In two columns it is too likely a row to refuse. */
    if (shape.filled == 2 && table->request.options.header == IO_HEADER_AUTO)
        io_note("%s: line %zu (0, 1) was read as data; if it is a header, give --header yes",
                text->name, first->number);
    return shape.filled > 2 ? io_doubt_first_row(table) : GB_OK;
}
