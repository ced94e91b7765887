#include "io/samples.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/libsvm/sparse.h"
#include "io/mat/mat.h"
#include "io/sparse/market.h"
#include "io/table/cells.h"
#include "io/table/columns.h"

#include <stdlib.h>

enum { MAX_CLASS_NAMES = 1000, FEWEST_SERIAL_NUMBERS = 5 };

static gb_status copy_text(io_span text, char **copy) {
    *copy = strndup(text.begin, io_length(text));
    return *copy ? GB_OK : gb_fail(GB_NO_MEMORY, "out of memory for a name");
}

/* As copy_text(), with a quoted cell's doubled quotes made single. */
static gb_status copy_class_name(io_span cell, char **copy) {
    GB_TRY(copy_text(cell, copy));
    for (char *quote = *copy; (quote = strstr(quote, "\"\"")); quote++)
        memmove(quote, quote + 1, strlen(quote));
    return GB_OK;
}

static gb_status read_numeric_label(void *labels, const io_row *row, io_span cell) {
    io_value value = io_read_cell(cell, GB_F64);
    if (value.kind == IO_CELL_WORD)
        return gb_fail(GB_INVALID, "the label '%s' is text, and the labels above it are numbers",
                       io_show(cell).text);
    if (value.kind != IO_CELL_REAL)
        return io_refuse_cell(cell, value.kind, GB_F64);
    io_table_mark_decimals(row, cell);
    ((io_samples *)labels)->labels[row->index] = value.real;
    return GB_OK;
}

static gb_status read_text_label(void *labels, const io_row *row, io_span cell) {
    io_samples *samples = labels;
    io_cell_kind kind = io_read_cell(cell, GB_F64).kind;
    if (kind == IO_CELL_EMPTY || kind == IO_CELL_MISSING)
        return gb_fail(GB_INVALID, "the label is %s",
                       kind == IO_CELL_EMPTY ? "empty" : "a missing value");
    if (kind == IO_CELL_REAL)
        return gb_fail(GB_INVALID, "the label '%s' is a number, and the first ('%s') is text",
                       io_show(cell).text, io_show(io_span_of(samples->class_names[0])).text);
    char *name;
    GB_TRY(copy_class_name(cell, &name));
    size_t known = 0;
    while (known < samples->class_name_count &&
           !io_same_text(io_span_of(name), io_span_of(samples->class_names[known])))
        known++;
    if (known == samples->class_name_count && known < MAX_CLASS_NAMES)
        samples->class_names[samples->class_name_count++] = name;
    else
        free(name);
    if (known == MAX_CLASS_NAMES)
        return gb_fail(GB_INVALID,
                       "there are more than %d different labels; is this the right column?",
                       MAX_CLASS_NAMES);
    samples->labels[row->index] = (double)known;
    return GB_OK;
}

static bool has_text_labels(const io_table *table, size_t label) {
    io_span line = io_without_comment(table->text->head[table->layout.first_row].text);
    io_cells cells = io_split(line, table->layout.separator);
    io_cell cell;
    for (size_t i = 0; i <= label; i++)
        if (!io_next_cell(&cells, &cell))
            return false;
    return io_read_cell(cell.text, GB_F64).kind >= IO_CELL_DAMAGED;
}

static gb_status prepare_labels(io_table *table, size_t label, io_samples *samples) {
    samples->labels = gb_host_allocate(table->rows.count, sizeof *samples->labels);
    if (!samples->labels)
        return GB_NO_MEMORY;
    table->labels = samples;
    table->read_label = read_numeric_label;
    if (has_text_labels(table, label)) {
        table->read_label = read_text_label;
        samples->class_names = gb_host_allocate(MAX_CLASS_NAMES, sizeof *samples->class_names);
        if (!samples->class_names)
            return GB_NO_MEMORY;
    }
    return table->names ? copy_text(table->names[label], &samples->label_name) : GB_OK;
}

static gb_status copy_names(const io_table *table, const io_columns *chosen, io_samples *samples) {
    samples->feature_names = calloc(chosen->features, sizeof *samples->feature_names);
    if (!samples->feature_names)
        return gb_fail(GB_NO_MEMORY, "out of memory for the columns' names");
    for (size_t i = 0, feature = 0; i < table->layout.width; i++)
        if (table->roles[i] == IO_COLUMN_REAL) {
            size_t place = chosen->places ? chosen->places[feature] : feature;
            GB_TRY(copy_text(table->names[i], &samples->feature_names[place]));
            feature++;
        }
    return GB_OK;
}

static gb_status reorder(io_matrix *matrix, size_t size, const size_t *places) {
    char *copy = gb_host_allocate(matrix->columns, size), *row = matrix->values;
    if (!copy)
        return GB_NO_MEMORY;
    for (size_t r = 0; r < matrix->rows; r++, row += matrix->columns * size) {
        memcpy(copy, row, matrix->columns * size);
        for (size_t i = 0; i < matrix->columns; i++)
            memcpy(row + places[i] * size, copy + i * size, size);
    }
    free(copy);
    return GB_OK;
}

/* A slip such as "Stabel" makes a class of its own. */
static void note_lone_classes(const char *name, const io_samples *samples) {
    size_t members[MAX_CLASS_NAMES] = {0};
    for (size_t r = 0; r < samples->features.rows; r++)
        members[(size_t)samples->labels[r]]++;
    for (size_t i = 0; i < samples->class_name_count; i++)
        if (members[i] == 1) {
            io_note("%s has %zu classes, and just one row is '%s'; check its spelling", name,
                    samples->class_name_count, io_show(io_span_of(samples->class_names[i])).text);
            return;
        }
}

static void note_serial_numbers(const char *name, const io_matrix *features,
                                gb_precision precision) {
    for (size_t r = 0; r < features->rows; r++)
        if (gb_element(features->values, precision, r * features->columns) != (double)(r + 1))
            return;
    if (features->rows >= FEWEST_SERIAL_NUMBERS && features->columns > 1)
        io_note("%s: the first feature counts 1, 2, 3, ...; if it only numbers the rows, leave it "
                "out with --ignore",
                name);
}

static gb_status read_columns(io_table *table, const io_columns *chosen, io_samples *samples) {
    table->word_hint = "features are numbers, and --ignore leaves a column out";
    GB_TRY(io_table_count(table));
    if (chosen->label != IO_NO_COLUMN)
        GB_TRY(prepare_labels(table, chosen->label, samples));
    /* Classes are numbered as they are met. */
    GB_TRY(
        io_table_read(table, samples->class_names ? IO_IN_ORDER : IO_THREADED, &samples->features));
    if (samples->class_name_count > 2)
        note_lone_classes(table->text->name, samples);
    if (!chosen->places)
        note_serial_numbers(table->text->name, &samples->features, table->precision);
    else
        GB_TRY(reorder(&samples->features, gb_element_size(table->precision), chosen->places));
    return table->names ? copy_names(table, chosen, samples) : GB_OK;
}

static gb_status read_table(io_text *text, const io_samples_options *options, io_samples *samples) {
    io_table table;
    io_columns chosen = {0};
    const char *label_column = options->label_column ? options->label_column : "";
    samples->from_table = true;
    gb_status status = io_table_open(text, label_column, options->precision, &table);
    if (status == GB_OK)
        status = io_choose_columns(&table, options, &chosen);
    if (status == GB_OK)
        status = read_columns(&table, &chosen, samples);
    free(chosen.places);
    io_table_close(&table);
    return status;
}

/* LIBSVM rows without features look like a table with one column. */
static bool holds_only_labels(const io_text *text, const io_samples_options *options) {
    for (size_t i = 0; i < text->head_count; i++) {
        io_span line = io_trim(io_without_comment(text->head[i].text));
        double label;
        if (io_parse_double(line.begin, line.end, &label).end != line.end)
            return false;
    }
    return !(options->label_optional && options->min_features == 1);
}

static gb_status read_text(const char *source, const io_samples_options *options,
                           io_samples *samples) {
    io_text text;
    gb_status status = io_text_open(source, &text);
    if (status == GB_OK && io_is_market(&text))
        status = io_refuse_market(&text);
    else if (status == GB_OK && !io_first_sparse_line(&text) && !holds_only_labels(&text, options))
        status = read_table(&text, options, samples);
    else if (status == GB_OK && options->ignored_columns && !options->label_optional)
        status = gb_fail(GB_INVALID, "%s is a LIBSVM file, and --ignore is for tables", text.name);
    else if (status == GB_OK)
        status = io_read_sparse(&text, options, samples);
    io_text_close(&text);
    return status;
}

static gb_status take_label_column(size_t label, gb_precision precision, io_samples *samples) {
    io_matrix *all = &samples->features;
    samples->labels = gb_host_allocate(all->rows, sizeof *samples->labels);
    if (!samples->labels)
        return GB_NO_MEMORY;
    size_t size = gb_element_size(precision), kept = all->columns - 1;
    char *bytes = all->values;
    for (size_t r = 0; r < all->rows; r++) {
        const char *row = bytes + r * all->columns * size;
        samples->labels[r] = gb_element(row, precision, label);
        memmove(bytes + r * kept * size, row, label * size);
        memmove(bytes + (r * kept + label) * size, row + (label + 1) * size, (kept - label) * size);
    }
    all->columns = kept;
    return GB_OK;
}

static gb_status read_label_variable(const char *source, const char *name, io_samples *samples) {
    io_matrix labels;
    GB_TRY(io_read_mat(source, name, IO_MAT_MATRIX, GB_F64, &labels));
    samples->labels = labels.values;
    if (gb_min(labels.rows, labels.columns) == 1 &&
        labels.rows * labels.columns == samples->features.rows)
        return GB_OK;
    return gb_fail(GB_INVALID, "%s has %zu rows, and its labels %s are %zu x %zu", source,
                   samples->features.rows, name, labels.rows, labels.columns);
}

static gb_status read_mat(const char *source, const io_samples_options *options,
                          io_samples *samples) {
    if (options->ignored_columns && !options->label_optional)
        return gb_fail(GB_INVALID, "%s is a MAT file, and --ignore is for tables in text", source);
    samples->from_table = true;
    GB_TRY(io_read_mat(source, NULL, IO_MAT_MATRIX, options->precision, &samples->features));
    size_t columns = samples->features.columns;
    bool may_lack = options->label_optional && columns == options->min_features;
    io_span choice = io_span_of(options->label_column ? options->label_column : "");
    if (!io_is_empty(choice) && !io_is_digit(*choice.begin) && !io_is_listed(choice, "last")) {
        if (may_lack && !io_mat_has_variable(source, choice.begin))
            return GB_OK;
        return read_label_variable(source, choice.begin, samples);
    }
    size_t label = io_numbered_column(choice, columns);
    if (may_lack)
        return GB_OK;
    if (label == IO_NO_COLUMN || columns == 1)
        return gb_fail(GB_INVALID,
                       "%s has %zu columns; give --label the number of the one with the labels, or "
                       "the name of a variable that holds them",
                       source, columns);
    return take_label_column(label, options->precision, samples);
}

gb_status io_read_samples(const char *source, const io_samples_options *options,
                          io_samples *samples) {
    *samples = (io_samples){0};
    gb_status status = (io_is_mat(source) ? read_mat : read_text)(source, options, samples);
    if (status != GB_OK)
        io_samples_free(samples);
    return status;
}

static void free_names(char **names, size_t count) {
    for (size_t i = 0; names && i < count; i++)
        free(names[i]);
    free(names);
}

void io_samples_free(io_samples *samples) {
    free_names(samples->class_names, samples->class_name_count);
    free_names(samples->feature_names, samples->features.columns);
    free(samples->label_name);
    free(samples->labels);
    free(samples->features.values);
    *samples = (io_samples){0};
}
