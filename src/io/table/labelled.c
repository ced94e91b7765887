/* A table of samples: which of its columns are features, and which is the label. */
#include "io/table/table.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/names.h"

#include <stdlib.h>

enum { MAX_NAMES = 1000, NAMES_TRIED = 256, FEWEST_SERIAL_NUMBERS = 5 };

typedef struct {
    io_table table;
    const io_samples_options *options;
    io_samples *samples;
    io_span label_choice;
    size_t label;
    bool text_labels; /* as the first is */
} reading;

static gb_status assign_role(reading *job, const char *list, io_column_role role,
                             const char *option_name) {
    io_columns *columns = &job->table.columns;
    io_cells choices = io_split(io_span_of(list ? list : ""), ',');
    for (io_cell choice; io_next_cell(&choices, &choice);) {
        size_t column = io_chosen_column(columns, choice.text);
        if (column != IO_NO_COLUMN && columns->roles[column] != IO_COLUMN_LABEL)
            columns->roles[column] = (unsigned char)role;
        else if (!job->options->label_optional)
            return io_refuse_choice(columns, choice.text, option_name);
    }
    return GB_OK;
}

/* The column asked for; or the one with a label's usual name or else, in the first row, text. */
static size_t find_label(const reading *job) {
    const io_table *table = &job->table;
    if (!io_is_empty(job->label_choice))
        return io_chosen_column(&table->columns, job->label_choice);
    size_t named = 0, worded = 0, last_named = 0, last_worded = 0;
    io_cells cells = io_split(table->text->head[table->first_row].text, table->separator);
    io_cell cell;
    for (size_t i = 0; i < table->columns.width && io_next_cell(&cells, &cell); i++) {
        if (table->columns.roles[i] != IO_COLUMN_REAL)
            continue;
        if (table->columns.names && io_is_listed(table->columns.names[i], IO_LABEL_NAMES))
            named++, last_named = i;
        if (io_kind_of(cell.text) == IO_CELL_WORD || (cell.quoted && cell.text.begin[-1] == '\''))
            worded++, last_worded = i;
    }
    return named == 1 ? last_named : named == 0 && worded == 1 ? last_worded : IO_NO_COLUMN;
}

static gb_status choose_in_order(reading *job) {
    const io_samples_options *options = job->options;
    io_columns *columns = &job->table.columns;
    io_span choice = job->label_choice;
    bool given = !io_is_empty(choice),
         named = given && io_named_column(columns, choice, 0) != IO_NO_COLUMN;
    bool only_features =
        options->label_optional && io_count_values(columns) <= options->min_features;
    if (options->feature_names && columns->names)
        io_note("%s: no column has a feature's name, so they are taken in order", columns->source);
    job->label = only_features && !named && (given || options->category_count > 0)
                     ? IO_NO_COLUMN
                     : find_label(job);
    if (named && io_named_column(columns, choice, job->label + 1) != job->label) {
        gb_set_error("two columns are called '%s', so give --label a number", io_show(choice).text);
        return io_refuse_with_columns(columns);
    }
    const char *list = job->table.options.columns;
    if (job->label != IO_NO_COLUMN) {
        columns->roles[job->label] = IO_COLUMN_LABEL;
    } else if (given && (!options->label_optional || (!only_features && !list))) {
        return io_refuse_choice(columns, choice, "the labels");
    } else if (!options->label_optional) {
        gb_set_error("this is a table, not index:value pairs, so choose its label column with "
                     "--label NAME or --label NUMBER");
        return io_refuse_with_columns(columns);
    }
    if (!list)
        return GB_OK;
    /* Features keep the file's order, so that the list's order cannot differ from training's. */
    io_change_roles(columns, IO_COLUMN_CATEGORY, IO_COLUMN_REAL);
    GB_TRY(io_keep_columns(columns, list));
    free(columns->places);
    columns->places = NULL;
    return assign_role(job, options->one_hot_columns, IO_COLUMN_CATEGORY, "--one-hot");
}

static gb_status choose_by_name(reading *job) {
    io_columns *columns = &job->table.columns;
    for (size_t i = 0, column = 0; i < job->options->min_features; i++) {
        io_span name = io_span_of(job->options->feature_names[i]);
        column = io_named_column(columns, name, column);
        if (column == IO_NO_COLUMN) {
            gb_set_error("the feature '%s' is missing", io_show(name).text);
            return io_refuse_with_columns(columns);
        }
        GB_TRY(io_pick_column(columns, column, i));
    }
    size_t label = find_label(job);
    if (label != IO_NO_COLUMN && columns->roles[label] == IO_COLUMN_REAL)
        columns->roles[job->label = label] = IO_COLUMN_LABEL;
    for (size_t i = 0; i < columns->width; i++)
        if (columns->roles[i] == IO_COLUMN_REAL)
            io_note("%s: the column '%s' is not one of the features, and was skipped",
                    columns->source, io_show(columns->names[i]).text);
    io_keep_picked(columns);
    return GB_OK;
}

static gb_status choose_columns(reading *job) {
    const io_samples_options *options = job->options;
    GB_TRY(assign_role(job, options->ignored_columns, IO_COLUMN_SKIPPED, "--ignore"));
    GB_TRY(assign_role(job, options->one_hot_columns, IO_COLUMN_CATEGORY, "--one-hot"));
    for (size_t i = 0; options->feature_names && i < gb_min(options->min_features, NAMES_TRIED);
         i++)
        if (io_named_column(&job->table.columns, io_span_of(options->feature_names[i]), 0) !=
            IO_NO_COLUMN)
            return choose_by_name(job);
    return choose_in_order(job);
}

/* Names each feature, and starts a list of categories for those that hold text. */
static gb_status describe_features(reading *job) {
    io_columns *columns = &job->table.columns;
    io_samples *samples = job->samples;
    size_t count = samples->features.columns = io_count_values(columns);
    if (columns->names && !(samples->feature_names = calloc(count + 1, sizeof(char *))))
        return gb_fail(GB_NO_MEMORY, "out of memory for the columns' names");
    size_t lists = io_count_role(columns, IO_COLUMN_CATEGORY) + job->options->category_count;
    if (lists > 0 && !(samples->categories = calloc(lists, sizeof *samples->categories)))
        return gb_fail(GB_NO_MEMORY, "out of memory for the categories");
    for (size_t i = 0, next = 0; i < columns->width; i++) {
        if (io_values_in(columns->roles[i]) == 0)
            continue;
        size_t feature = columns->places ? columns->places[i] : next++;
        for (size_t k = 0; k < job->options->category_count; k++)
            if (job->options->categories[k].feature == feature)
                columns->roles[i] = IO_COLUMN_CATEGORY;
        if (columns->roles[i] == IO_COLUMN_CATEGORY)
            samples->categories[samples->category_count++] = (io_categories){feature, .column = i};
        if (columns->names)
            GB_TRY(io_copy_name(columns->names[i], &samples->feature_names[feature]));
    }
    return GB_OK;
}

/* Names are numbered as they are met. */
static gb_status number_name(char ***names, size_t *count, io_span cell, double *number) {
    char *name;
    if (!*names && !(*names = gb_host_allocate(MAX_NAMES, sizeof **names)))
        return GB_NO_MEMORY;
    GB_TRY(io_copy_name(cell, &name));
    size_t known = io_find_name(*names, *count, io_span_of(name));
    *number = (double)known;
    if (known == *count && known < MAX_NAMES)
        (*names)[(*count)++] = name;
    else
        free(name);
    if (known == MAX_NAMES)
        return gb_fail(GB_INVALID,
                       "there are more than %d different names; is this the right column?",
                       MAX_NAMES);
    return GB_OK;
}

static gb_status read_label(const reading *job, const io_row *row, io_span cell) {
    io_samples *samples = job->samples;
    io_value value = io_read_cell(cell, GB_F64);
    if (!job->text_labels) {
        if (value.kind == IO_CELL_WORD)
            return gb_fail(GB_INVALID,
                           "the label '%s' is text, and the labels above it are numbers",
                           io_show(cell).text);
        if (value.kind != IO_CELL_REAL)
            return io_refuse_cell(cell, value.kind, GB_F64);
        io_table_mark_decimals(row, cell);
        samples->labels[row->index] = value.real;
        return GB_OK;
    }
    if (value.kind == IO_CELL_EMPTY || value.kind == IO_CELL_MISSING)
        return gb_fail(GB_INVALID, "the label is %s",
                       value.kind == IO_CELL_EMPTY ? "empty" : "a missing value");
    if (value.kind == IO_CELL_REAL)
        return gb_fail(GB_INVALID, "the label '%s' is a number, and the first ('%s') is text",
                       io_show(cell).text,
                       io_show(io_table_cell(&job->table, job->table.first_row, job->label)).text);
    return number_name(&samples->class_names, &samples->class_name_count, cell,
                       &samples->labels[row->index]);
}

static gb_status read_text(void *context, const io_row *row, size_t column, io_span cell,
                           double *code) {
    const reading *job = context;
    if (column == job->label)
        return read_label(job, row, cell);
    io_categories *list = job->samples->categories;
    while (list->column != column)
        list++;
    io_value value = io_read_cell(cell, GB_F64);
    if (value.kind == IO_CELL_EMPTY)
        return gb_fail(GB_INVALID,
                       "the cell is empty; write a word such as none for this category");
    char digits[IO_NUMBER_SIZE];
    if (value.kind == IO_CELL_REAL) /* 2 and 2.0 are one category */
        cell = (io_span){digits, io_format_double(digits, value.real + 0.0)};
    return number_name(&list->names, &list->count, cell, code);
}

/* Wavelengths or years are in order. Two always are, so those must also exceed the values. */
static bool first_row_is_sorted(const io_matrix *features, gb_precision precision) {
    const void *values = features->values;
    size_t width = features->columns, rises = 0, falls = 0;
    for (size_t k = 1; k < width; k++) {
        rises += gb_element(values, precision, k) > gb_element(values, precision, k - 1);
        falls += gb_element(values, precision, k) < gb_element(values, precision, k - 1);
    }
    for (size_t i = width; width == 2 && i < width * features->rows; i++)
        if (2 * gb_element(values, precision, i) >= gb_element(values, precision, i % width))
            return false;
    return width > 1 && gb_max(rises, falls) + 1 == width;
}

static gb_status check_for_slips(const reading *job) {
    const io_samples *samples = job->samples;
    const io_matrix *features = &samples->features;
    gb_precision precision = job->options->precision;
    size_t members[MAX_NAMES] = {0}, classes = samples->class_name_count, lone = 0, counted = 0;
    for (size_t r = 0; classes > 0 && r < features->rows; r++)
        members[(size_t)samples->labels[r]]++;
    if (members[0] == 1 && classes > 2 && classes < features->rows &&
        first_row_is_sorted(features, precision))
        GB_TRY(io_doubt_first_row(&job->table));
    /* "Stabel" makes a class of its own. */
    while (lone < classes && members[lone] != 1)
        lone++;
    if (lone < classes && classes > 2)
        io_note("%s has %zu classes, and just one row is '%s'; check its spelling",
                job->table.text->name, classes,
                io_show(io_span_of(samples->class_names[lone])).text);
    while (counted < features->rows &&
           gb_element(features->values, precision, counted * features->columns) ==
               (double)(counted + 1))
        counted++;
    if (counted == features->rows && counted >= FEWEST_SERIAL_NUMBERS && features->columns > 1 &&
        !job->table.columns.places)
        io_note("%s: the first feature counts 1, 2, 3, ...; if it only numbers the rows, leave it "
                "out with --ignore",
                job->table.text->name);
    return GB_OK;
}

static gb_status read_rows(reading *job) {
    io_table *table = &job->table;
    io_samples *samples = job->samples;
    GB_TRY(io_table_open(table));
    GB_TRY(choose_columns(job));
    GB_TRY(describe_features(job));
    GB_TRY(io_table_count(table, samples->features.columns));
    if (job->label != IO_NO_COLUMN) {
        job->text_labels =
            io_kind_of(io_table_cell(table, table->first_row, job->label)) >= IO_CELL_DAMAGED;
        if (!(samples->labels = gb_host_allocate(table->rows.count, sizeof *samples->labels)))
            return GB_NO_MEMORY;
        if (table->columns.names)
            GB_TRY(io_copy_name(table->columns.names[job->label], &samples->label_name));
    }
    io_order order = job->text_labels || samples->categories ? IO_IN_ORDER : IO_THREADED;
    GB_TRY(io_table_read(table, order, &samples->features));
    return check_for_slips(job);
}

gb_status io_read_labelled_table(io_text *text, const io_samples_options *options,
                                 io_samples *samples) {
    reading job = {
        .table = {text, options->table ? *options->table : (io_table_options){0},
                  options->precision, .samples = options, .read_text = read_text, .context = &job},
        .options = options,
        .samples = samples,
        .label = IO_NO_COLUMN,
        .label_choice = io_trim(io_span_of(options->label_column ? options->label_column : ""))};
    samples->from_table = true;
    gb_status status = read_rows(&job);
    io_table_close(&job.table);
    return status;
}
