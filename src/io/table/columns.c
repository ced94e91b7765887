#include "io/table/columns.h"

#include "base/host.h"
#include "io/allocate.h"
#include "io/names.h"
#include "io/table/cells.h"
#include "io/text/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

gb_status io_open_columns(const char *source, size_t line, size_t width, io_columns *columns) {
    *columns = (io_columns){source, line, width, .roles = gb_host_allocate(width, 1)};
    if (!columns->roles)
        return GB_NO_MEMORY;
    memset(columns->roles, IO_COLUMN_REAL, width);
    return GB_OK;
}

void io_close_columns(io_columns *columns) {
    free(columns->roles);
    free(columns->names);
    free(columns->places);
}

size_t io_count_values(const io_columns *columns) {
    size_t count = 0;
    for (size_t i = 0; i < columns->width; i++)
        count += io_values_in(columns->roles[i]);
    return count;
}

size_t io_count_role(const io_columns *columns, io_column_role role) {
    size_t count = 0;
    for (size_t i = 0; i < columns->width; i++)
        count += columns->roles[i] == role;
    return count;
}

void io_change_roles(io_columns *columns, io_column_role from, io_column_role to) {
    for (size_t i = 0; i < columns->width; i++)
        if (columns->roles[i] == from)
            columns->roles[i] = (unsigned char)to;
}

size_t io_named_column(const io_columns *columns, io_span name, size_t from) {
    for (size_t step = 0; columns->names && step < columns->width; step++) {
        size_t i = (from + step) % columns->width;
        if (columns->roles[i] == IO_COLUMN_REAL && io_same_name(columns->names[i], name))
            return i;
    }
    return IO_NO_COLUMN;
}

size_t io_numbered_column(io_span choice, size_t width) {
    size_t number = io_is_listed(choice, "last") ? width : io_count_in(choice);
    return number >= 1 && number <= width ? number - 1 : IO_NO_COLUMN;
}

size_t io_chosen_column(const io_columns *columns, io_span choice) {
    size_t column = io_named_column(columns, choice, 0);
    if (column == IO_NO_COLUMN)
        column = io_numbered_column(choice, columns->width);
    return column != IO_NO_COLUMN && columns->roles[column] != IO_COLUMN_EMPTY ? column
                                                                               : IO_NO_COLUMN;
}

gb_status io_pick_column(io_columns *columns, size_t column, size_t place) {
    if (!columns->places && !(columns->places = calloc(columns->width, sizeof *columns->places)))
        return gb_fail(GB_NO_MEMORY, "out of memory for the order of the columns");
    columns->roles[column] = IO_COLUMN_PICKED;
    columns->places[column] = place;
    return GB_OK;
}

/* A number counts columns even where one is called so, since messages advise by number. */
static bool find_range(const io_columns *columns, io_span choice, size_t *first, size_t *last) {
    const char *dash = memchr(choice.begin, '-', io_length(choice));
    *first = io_numbered_column((io_span){choice.begin, dash ? dash : choice.end}, columns->width);
    *last = dash ? io_numbered_column((io_span){dash + 1, choice.end}, columns->width) : *first;
    if (*first > *last || *last == IO_NO_COLUMN)
        *first = *last = io_named_column(columns, choice, 0);
    return *first != IO_NO_COLUMN;
}

gb_status io_keep_columns(io_columns *columns, const char *list) {
    io_span whole = io_trim(io_span_of(list));
    bool one_name = io_named_column(columns, whole, 0) != IO_NO_COLUMN;
    io_cells choices = io_split(whole, (char)(one_name ? IO_WHOLE_LINE : ','));
    size_t count = 0, first, last;
    for (io_cell choice; io_next_cell(&choices, &choice);) {
        if (!find_range(columns, choice.text, &first, &last))
            return io_refuse_choice(columns, choice.text, "--column");
        for (size_t i = first; i <= last; i++) {
            if (columns->roles[i] == IO_COLUMN_PICKED)
                return gb_fail(GB_INVALID, "%s: --column names column %zu twice", columns->source,
                               i + 1);
            if (columns->roles[i] != IO_COLUMN_LABEL)
                GB_TRY(io_pick_column(columns, i, count++));
        }
    }
    io_keep_picked(columns);
    return GB_OK;
}

void io_keep_picked(io_columns *columns) {
    for (unsigned char *role = columns->roles; role < columns->roles + columns->width; role++)
        if (*role != IO_COLUMN_LABEL)
            *role = *role == IO_COLUMN_PICKED ? IO_COLUMN_REAL : IO_COLUMN_SKIPPED;
}

gb_status io_gather_columns(const io_columns *columns, const io_matrix *all, gb_precision precision,
                            io_matrix *kept) {
    GB_TRY(
        io_allocate_matrix(columns->source, all->rows, io_count_values(columns), precision, kept));
    const double *value = all->values;
    for (size_t row = 0, filled = 0; row < all->rows; row++)
        for (size_t i = 0; i < all->columns; i++, value++)
            for (size_t part = 0; part < io_values_in(columns->roles[i]); part++, filled++) {
                size_t place =
                    columns->places ? row * kept->columns + columns->places[i] + part : filled;
                gb_store(kept->values, precision, place, part ? 0 : *value);
                if (isinf(gb_element(kept->values, precision, place)))
                    return gb_fail(GB_INVALID,
                                   "%s, row %zu, column %zu: %g overflows single precision (f32)",
                                   columns->source, row + 1, i + 1, *value);
            }
    return GB_OK;
}

io_column_title io_show_column(const io_columns *columns, size_t column) {
    io_column_title title;
    bool named = columns->names && !io_is_empty(columns->names[column]);
    snprintf(title.text, sizeof title.text, named ? "%zu (%s)" : "%zu", column + 1,
             named ? io_show(columns->names[column]).text : "");
    return title;
}

gb_status io_refuse_with_columns(const io_columns *columns) {
    char list[400] = "", line[IO_NUMBER_SIZE] = "";
    if (columns->line)
        snprintf(line, sizeof line, ", line %zu", columns->line);
    if (!columns->names)
        return gb_fail(GB_INVALID,
                       "%s%s: %s; the table has no header, and its columns are 1 to %zu",
                       columns->source, line, gb_last_error(), columns->width);
    for (size_t i = 0, used = 0; i < columns->width && used < sizeof list; i++)
        if (!io_is_empty(columns->names[i]))
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%zu %s", used ? ", " : "",
                                     i + 1, io_show(columns->names[i]).text);
    return gb_fail(GB_INVALID, "%s%s: %s; the columns are %s", columns->source, line,
                   gb_last_error(), list);
}

gb_status io_refuse_choice(const io_columns *columns, io_span choice, const char *purpose) {
    bool may_be_header = columns->line && !columns->names && io_kind_of(choice) == IO_CELL_WORD;
    gb_set_error("there is no column '%s' for %s", io_show(choice).text, purpose);
    if (may_be_header)
        io_advise(" (if this line names the columns, give --skip %zu --header yes)",
                  columns->line - 1);
    return io_refuse_with_columns(columns);
}
