/* Files that would read as a table, and give the wrong one. */
#include "io/table/table.h"

#include "base/notes.h"

#include <stdio.h>

/* With fewer rows, a first number equals their count too easily by chance. */
enum { FEWEST_COUNTED_ROWS = 3 };

gb_status io_doubt_first_row(const io_table *table) {
    const io_line *first = &table->text->head[table->first_row];
    if (table->options.header != IO_HEADER_AUTO || table->columns.names)
        return GB_OK;
    char skip[IO_NUMBER_SIZE + sizeof "--skip  "] = "";
    if (table->first_row > 0 || table->text->skip > 0)
        snprintf(skip, sizeof skip, "--skip %zu ", first->number - 1);
    return io_fail_at(table->text, first->number,
                      "'%s' is ambiguous: if it is a header, give %s--header yes; if it is data, "
                      "%s--header no",
                      io_show(first->text).text, skip, skip);
}

/* "rows" or "rows columns" above fractions, or "rows columns entries" above such entries. */
static bool starts_with_sizes(const io_table *table) {
    size_t sizes[3], below = table->rows.count - 1, width = table->columns.width;
    for (size_t k = 0; k < 3; k++)
        sizes[k] = io_count_in(io_table_cell(table, table->first_row, k));
    bool entries = width == 3 && sizes[0] != SIZE_MAX && sizes[1] != SIZE_MAX && sizes[2] == below;
    bool fractions = false, counts = sizes[0] == below && (sizes[1] != SIZE_MAX || !table->samples);
    for (size_t i = table->first_row + 1; i < table->text->head_count; i++) {
        entries = entries && io_count_in(io_table_cell(table, i, 0)) <= sizes[0] &&
                  io_count_in(io_table_cell(table, i, 1)) <= sizes[1];
        fractions |= width <= 2 && io_contains(table->text->head[i].text, '.');
    }
    return below >= FEWEST_COUNTED_ROWS && (entries || (counts && fractions));
}

static size_t octave_field(const io_text *text, const char *key, uint64_t otherwise) {
    const char *place = memmem(text->prologue.begin, io_length(text->prologue), key, strlen(key));
    if (place)
        io_parse_count(place + strlen(key), text->prologue.end, &otherwise);
    return otherwise;
}

/* Decimal commas or thousands among commas show as cells such as 05 or 000. */
static void note_split_numbers(const io_table *table) {
    const io_text *text = table->text;
    for (size_t i = table->first_row; table->separator == ',' && i < text->head_count; i++) {
        io_cells cells = io_split(text->head[i].text, ',');
        io_cell cell;
        for (io_next_cell(&cells, &cell); io_next_cell(&cells, &cell);)
            if (io_starts_with(cell.text, "0") && io_length(cell.text) > 1 &&
                io_count_in(cell.text) != SIZE_MAX) {
                io_note("%s, line %zu: '%s' was read as a cell of its own; if the comma before it "
                        "is part of a number, save the file with another separator",
                        text->name, text->head[i].number, io_show(cell.text).text);
                return;
            }
    }
}

gb_status io_check_doubts(const io_table *table) {
    const io_text *text = table->text;
    const io_line *first = &text->head[table->first_row];
    /* No option mends a range, a sparse matrix, several variables, or scaled or split rows. */
    if (io_starts_with(text->prologue, "# Created by Octave") &&
        (octave_field(text, "# rows: ", 1) != table->rows.count ||
         octave_field(text, "# columns: ", 1) != table->columns.width ||
         octave_field(text, "# nnz: ", 0) > 0))
        return io_fail_at(text, text->head[0].number,
                          "this file in Octave's own format is not one full matrix; write it with "
                          "save -ascii or save -v7");
    for (const io_line *line = text->head; line <= first; line++) {
        io_span words = io_trim(line->text);
        if (io_starts_with(words, "Columns 1 through ") ||
            (io_starts_with(words, "1.0") && words.end[-1] == '*'))
            return io_fail_at(
                text, line->number,
                "'%s' is from MATLAB's display of a matrix; write it with save -ascii",
                io_show(words).text);
    }
    if (table->options.header != IO_HEADER_NO && starts_with_sizes(table))
        return io_fail_at(text, first->number,
                          "'%s' is ambiguous: if it gives the size of what follows, give --skip "
                          "%zu; if it is data, --skip %zu --header no",
                          io_show(first->text).text, first->number, first->number - 1);
    note_split_numbers(table);
    /* pandas heads unnamed columns 0, 1, 2, ... In two columns that is too likely a row to refuse.
     */
    io_shape shape = io_shape_of(first->text, table->separator);
    if (first != text->head || !shape.counts_from_zero || table->separator == IO_BLANKS ||
        text->head_count < 2 || !io_contains(first[1].text, '.'))
        return GB_OK;
    if (shape.filled == 2 && table->options.header == IO_HEADER_AUTO)
        io_note("%s: line %zu (0, 1) was read as data; if it is a header, give --header yes",
                text->name, first->number);
    return shape.filled > 2 ? io_doubt_first_row(table) : GB_OK;
}
