#include "io/table/columns.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/table/cells.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAMES_TRIED = 256 };

size_t io_numbered_column(io_span choice, size_t width) {
    if (io_is_listed(choice, "last"))
        return width - 1;
    uint64_t number = 0;
    io_number parsed = io_parse_count(choice.begin, choice.end, &number);
    bool valid = parsed.outcome == IO_NUMBER_OK && parsed.end == choice.end;
    return valid && number >= 1 && number <= width ? number - 1 : IO_NO_COLUMN;
}

/* Looks among the columns that are still features, starting at `from` and wrapping round. */
static size_t named_column(const io_table *table, io_span name, size_t from) {
    for (size_t step = 0; table->names && step < table->layout.width; step++) {
        size_t i = (from + step) % table->layout.width;
        if (table->roles[i] == IO_COLUMN_REAL && io_same_text(table->names[i], name))
            return i;
    }
    return IO_NO_COLUMN;
}

static size_t chosen_column(const io_table *table, io_span choice) {
    size_t column = named_column(table, choice, 0);
    if (column != IO_NO_COLUMN)
        return column;
    column = io_numbered_column(choice, table->layout.width);
    return column != IO_NO_COLUMN && table->roles[column] != IO_COLUMN_EMPTY ? column
                                                                             : IO_NO_COLUMN;
}

static size_t count_features(const io_table *table) {
    size_t count = 0;
    for (size_t i = 0; i < table->layout.width; i++)
        count += table->roles[i] == IO_COLUMN_REAL;
    return count;
}

/* Ends the message that has been set with the columns to choose from. */
static gb_status refuse_with_columns(const io_table *table) {
    const io_text *text = table->text;
    if (!table->names)
        return io_fail_at(text, text->lines_before + 1,
                          "%s; the table has no header, and its columns are 1 to %zu",
                          gb_last_error(), table->layout.width);
    char list[400] = "";
    for (size_t i = 0, used = 0; i < table->layout.width && used < sizeof list; i++)
        if (!io_is_empty(table->names[i]))
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%zu %s", used ? ", " : "",
                                     i + 1, io_show(table->names[i]).text);
    return io_fail_at(text, table->layout.header_line, "%s; the columns are %s", gb_last_error(),
                      list);
}

static gb_status ignore_columns(io_table *table, const io_samples_options *options) {
    io_cells choices = io_split(io_span_of(options->ignored_columns), ',');
    for (io_cell choice; io_next_cell(&choices, &choice);) {
        size_t column = chosen_column(table, choice.text);
        if (column != IO_NO_COLUMN) {
            table->roles[column] = IO_COLUMN_SKIPPED;
        } else if (!options->label_optional) {
            gb_set_error("there is no column '%s' to ignore", io_show(choice.text).text);
            return refuse_with_columns(table);
        }
    }
    return GB_OK;
}

/* The one column that has a label's usual name or else, in the first row, text. */
static size_t evident_label(const io_table *table) {
    size_t named = 0, worded = 0, last_named = 0, last_worded = 0;
    io_span line = io_without_comment(table->text->head[table->layout.first_row].text);
    io_cells cells = io_split(line, table->layout.separator);
    io_cell cell;
    for (size_t i = 0; i < table->layout.width && io_next_cell(&cells, &cell); i++) {
        if (table->roles[i] != IO_COLUMN_REAL)
            continue;
        if (table->names && io_is_listed(table->names[i], IO_LABEL_NAMES))
            named++, last_named = i;
        if (io_read_cell(cell.text, GB_F64).kind == IO_CELL_WORD)
            worded++, last_worded = i;
    }
    return named == 1 ? last_named : named == 0 && worded == 1 ? last_worded : IO_NO_COLUMN;
}

static gb_status choose_label(io_table *table, const io_samples_options *options, size_t *label) {
    io_span choice = io_trim(io_span_of(options->label_column ? options->label_column : ""));
    bool given = !io_is_empty(choice), named = named_column(table, choice, 0) != IO_NO_COLUMN;
    *label = given ? chosen_column(table, choice) : evident_label(table);
    if (options->label_optional && given && !named &&
        count_features(table) == options->min_features)
        *label = IO_NO_COLUMN;
    if (given && named && named_column(table, choice, *label + 1) != *label) {
        gb_set_error("two columns are called '%s', so give --label a number", io_show(choice).text);
        return refuse_with_columns(table);
    }
    if (*label != IO_NO_COLUMN) {
        table->roles[*label] = IO_COLUMN_LABEL;
        return GB_OK;
    }
    if (options->label_optional && (!given || count_features(table) <= options->min_features))
        return GB_OK;
    if (given)
        gb_set_error("there is no column '%s' for the labels", io_show(choice).text);
    else
        gb_set_error("this is a table, not index:value pairs, so choose its label column with "
                     "--label NAME or --label NUMBER");
    return refuse_with_columns(table);
}

static bool has_any_name(const io_table *table, const io_samples_options *options) {
    for (size_t i = 0; options->feature_names && i < gb_min(options->min_features, NAMES_TRIED);
         i++)
        if (named_column(table, io_span_of(options->feature_names[i]), 0) != IO_NO_COLUMN)
            return true;
    return false;
}

/* A picked column is marked IO_COLUMN_COMPLEX for the moment, so that no later choice takes it. */
static gb_status pick_features(io_table *table, const io_samples_options *options, size_t *places) {
    for (size_t i = 0, column = 0; i < options->min_features; i++) {
        io_span name = io_span_of(options->feature_names[i]);
        column = named_column(table, name, column);
        if (column == IO_NO_COLUMN) {
            gb_set_error("the feature '%s' is missing", io_show(name).text);
            return refuse_with_columns(table);
        }
        table->roles[column] = IO_COLUMN_COMPLEX;
        places[column] = i;
    }
    return GB_OK;
}

static gb_status choose_by_name(io_table *table, const io_samples_options *options,
                                io_columns *chosen) {
    size_t *places = chosen->places = gb_host_allocate(table->layout.width, sizeof *places);
    if (!places)
        return GB_NO_MEMORY;
    GB_TRY(pick_features(table, options, places));
    io_span choice = io_trim(io_span_of(options->label_column ? options->label_column : ""));
    chosen->label = io_is_empty(choice) ? evident_label(table) : chosen_column(table, choice);
    if (chosen->label != IO_NO_COLUMN && table->roles[chosen->label] != IO_COLUMN_REAL)
        chosen->label = IO_NO_COLUMN;
    for (size_t i = 0; i < table->layout.width; i++)
        if (table->roles[i] == IO_COLUMN_COMPLEX) {
            table->roles[i] = IO_COLUMN_REAL;
            places[chosen->features++] = places[i];
        } else if (i == chosen->label) {
            table->roles[i] = IO_COLUMN_LABEL;
        } else if (table->roles[i] == IO_COLUMN_REAL) {
            table->roles[i] = IO_COLUMN_SKIPPED;
            io_note("%s: the column '%s' is not one of the features, and was skipped",
                    table->text->name, io_show(table->names[i]).text);
        }
    return GB_OK;
}

gb_status io_choose_columns(io_table *table, const io_samples_options *options,
                            io_columns *chosen) {
    *chosen = (io_columns){.label = IO_NO_COLUMN};
    if (options->ignored_columns)
        GB_TRY(ignore_columns(table, options));
    if (has_any_name(table, options))
        return choose_by_name(table, options, chosen);
    if (options->feature_names && table->names)
        io_note("%s: no column has a feature's name, so they are taken in order",
                table->text->name);
    GB_TRY(choose_label(table, options, &chosen->label));
    chosen->features = count_features(table);
    return GB_OK;
}
