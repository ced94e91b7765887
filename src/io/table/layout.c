/* The head's last lines show the usual shape of a row, and each line above them is a title, a
 * heading or a possible row. The data starts at the first possible row, however damaged, since
 * reading it will then refuse it by name. Only a heading further down makes a setting of it. */
#include "io/table/table.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/allocate.h"
#include "io/names.h"

enum { VOTING_LINES = 8, NUMERIC_NAMES_TRIED = 3 };

typedef struct {
    io_table *table;
    size_t top, count; /* the lines to look at: "sep=;" is not one */
    io_span header;    /* empty when there is none */
    size_t header_line;
    io_shape lines[IO_HEAD_LINES];
} survey;

static bool is_alike(const io_shape *a, const io_shape *b) {
    return a->width == b->width && a->number_bits == b->number_bits &&
           a->starts_as_number == b->starts_as_number;
}

/* The most common shape among the last few lines with numbers. A tie goes to the soundest. */
static size_t find_usual_row(const survey *head) {
    size_t usual = head->count - 1, most = 0;
    size_t from = head->count - gb_min(VOTING_LINES, head->count / 2 + 1);
    for (size_t i = head->count; i-- > head->top && (most == 0 || i >= from);) {
        const io_shape *line = &head->lines[i], *best = &head->lines[usual];
        size_t votes = 0;
        for (size_t j = gb_min(i, from); j <= i && line->filled > line->words; j++)
            votes += is_alike(line, &head->lines[j]) && head->lines[j].words == line->words;
        if (votes > most || (votes == most && line->numbers > best->numbers + line->words)) {
            most = votes;
            usual = i;
        }
    }
    return usual;
}

/* Whether a line has a cell for each column. An instrument's may go on with settings. */
static bool spans_table(const io_table *table, const io_shape *line) {
    return line->width >= table->usual.width && line->margin <= table->usual.margin + 1 &&
           (line->width <= table->usual.cells ||
            (table->is_signal && table->separator != IO_BLANKS));
}

static bool could_be_row(const io_table *table, const io_shape *line, bool below_header) {
    const io_shape *usual = &table->usual;
    int shared = io_shared_numbers(line, usual), needed = io_shared_numbers(usual, usual);
    bool as_wide = line->width == usual->width || line->cells == usual->cells;
    bool has_dates = usual->starts_as_number && !io_is_numeric(io_kind_of(usual->first.text));
    if (line->filled > 2 * line->words || (as_wide && has_dates && line->starts_as_number))
        return true;
    /* Between blanks a title has as many cells as words, so one number in it means little. */
    if (table->separator == IO_BLANKS)
        return (as_wide && shared > 0 && 2 * shared >= needed) ||
               (line->starts_as_number &&
                (below_header ? line->numbers > 0 : shared == needed && needed > 1));
    if (shared > 0)
        return as_wide || below_header || line->starts_as_number;
    /* As "-,-,weak", which has no name or unit in place of its numbers. */
    return below_header && line->letter_bits && !(line->letter_bits & usual->number_bits);
}

static bool is_in_list(io_span name, const char *list) {
    io_span all = io_trim(io_span_of(list ? list : ""));
    return io_same_name(name, all) || io_same_name(name, io_cell_at(all, ',', 0));
}

/* Whether the user or the model asks for a column by a name in this line. */
static bool has_wanted_name(const io_table *table, size_t line) {
    const io_samples_options *wanted = table->samples;
    io_cells cells = io_split(table->text->head[line].text, table->separator);
    size_t features = 0;
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        io_span name = cell.text;
        bool feature = wanted && wanted->feature_names && features < wanted->min_features &&
                       io_same_name(name, io_span_of(wanted->feature_names[features]));
        features += feature;
        if (features == NUMERIC_NAMES_TRIED ||
            (io_kind_of(name) == IO_CELL_WORD &&
             (feature || is_in_list(name, table->options.columns) ||
              (wanted &&
               (io_is_listed(name, IO_LABEL_NAMES) || is_in_list(name, wanted->label_column) ||
                is_in_list(name, wanted->ignored_columns))))))
            return true;
    }
    return false;
}

static bool is_named_header(const survey *head, size_t i, bool below_header) {
    const io_shape *line = &head->lines[i];
    if (head->table->options.header == IO_HEADER_YES)
        return true;
    bool named = spans_table(head->table, line) && has_wanted_name(head->table, i) &&
                 (line->numbers == 0 || i == head->top || (line[-1].numbers == 0 && !below_header));
    /* A class may be called "target" too, but then the name comes again. */
    for (size_t later = i + 1; named && line->numbers > 0 && later < head->count; later++)
        named = !has_wanted_name(head->table, later);
    return named && i + 1 < head->count;
}

/* Also gives the header, if a name or --header says which line it is. */
static size_t find_first_row(const survey *head, size_t *header) {
    const io_table *table = head->table;
    size_t none = head->count, first = none;
    bool below_header = false, has_sound_row = false;
    for (size_t i = head->top; i < head->count; i++) {
        const io_shape *line = &head->lines[i];
        bool sound = is_alike(line, &table->usual) && (line->numbers > 0 || below_header);
        /* ",0,1,2" above "0,..." */
        bool from_pandas = i + 1 < head->count && line->margin == 1 && line->counts_from_zero &&
                           line[1].margin == 0 && io_count_in(line[1].first.text) == 0;
        if (*header == none && is_named_header(head, i, below_header)) {
            *header = i;
            first = none;
            below_header = !table->is_signal;
            has_sound_row = false;
        } else if (!from_pandas && (sound || could_be_row(table, line, below_header))) {
            first = gb_min(first, i);
            has_sound_row |= sound;
            if (line->starts_as_number)
                break;
        } else if (!has_sound_row && io_shared_numbers(line, &table->usual) == 0 &&
                   spans_table(table, line)) {
            first = none;
            below_header = line->width == table->usual.width && line->width > 1;
        }
    }
    return first;
}

/* numpy.savetxt writes its header as a comment, and "#,height,angle" looks like one. */
static bool has_commented_header(const survey *head, size_t row) {
    io_shape names =
        io_shape_of(head->table->text->head[row].comment_above, head->table->separator);
    return names.width == head->lines[row].width && names.margin <= 1 &&
           names.words + names.margin == names.width;
}

/* A line one cell short, just above the rows, is R's header above row names, or else a title. */
static bool is_short_header(const survey *head, size_t i) {
    const io_table *table = head->table;
    const io_shape *names = &head->lines[i], *row = names + 1;
    if (names->width + 1 != row->width || names->numbers + names->margin + row->margin > 0 ||
        has_commented_header(head, i + 1))
        return false;
    bool blanks = table->separator == IO_BLANKS, counts = true, recurs = false;
    for (size_t k = 0; i + 1 + k < head->count; k++) {
        counts &= io_count_in(row[k].first.text) == k + 1;
        recurs |= k > 0 && io_same_text(row[k].first.text, row->first.text);
    }
    bool in_cells = names->width > 1 && !blanks;
    if (names->first.quoted && row->first.quoted && (in_cells || blanks))
        return true;
    if (counts)
        return io_is_listed(names->first.text, "V1 X1 x") || (in_cells && head->count - i > 3);
    return !(table->usual.number_bits & 1) && !recurs &&
           (!table->samples || in_cells || has_wanted_name(table, i));
}

/* The last heading above the rows, or the one before it if the last holds the units. */
static size_t find_header(const survey *head) {
    const io_table *table = head->table;
    if (table->first_row > head->top && is_short_header(head, table->first_row - 1))
        return table->first_row - 1;
    for (size_t i = table->first_row; i-- > head->top;) {
        const io_shape *line = &head->lines[i];
        if (!spans_table(table, line) || (line->numbers > 0 && table->is_signal))
            continue;
        bool may_be_units =
            table->separator != IO_BLANKS || io_is_one_of(*line->first.text.begin, "([-");
        return i - (may_be_units && i > head->top && spans_table(table, line - 1) &&
                    (size_t)__builtin_popcountll(line[-1].letter_bits) + line[-1].margin >=
                        gb_min(line[-1].width, IO_SHAPE_CELLS));
    }
    return head->count;
}

static gb_status place_rows(survey *head, char separator) {
    io_table *table = head->table;
    io_text *text = table->text;
    size_t top = head->top, none = head->count = text->head_count, header = none;
    table->separator = (char)(separator ? separator : io_find_separator(text));
    for (size_t i = 0; i < head->count; i++)
        head->lines[i] = io_shape_of(text->head[i].text, table->separator);
    table->usual = head->lines[table->usual_row = find_usual_row(head)];
    int said = table->options.header;
    bool starts_at_top = said == IO_HEADER_NO || (said == IO_HEADER_YES && top < none &&
                                                  is_alike(&head->lines[top], &table->usual) &&
                                                  has_commented_header(head, top));
    size_t first = starts_at_top ? top : find_first_row(head, &header);
    if (first == none || table->usual.width == 0)
        return io_fail_at(text, text->head[none - 1].number,
                          "no row of numbers was found up to here; the line is '%s'; --skip, "
                          "--header and --separator say where the rows are",
                          io_show(text->head[none - 1].text).text);
    table->first_row = first;
    text->start = text->head[first].gap_offset;
    text->lines_before = text->head[first].gap_number - 1;
    header = header < none ? header : find_header(head);
    head->header_line = header < none ? text->head[header].number : text->head[first].number - 1;
    head->header = header < none ? text->head[header].text
                   : said != IO_HEADER_NO && has_commented_header(head, first)
                       ? text->head[first].comment_above
                       : io_span_of("");
    return GB_OK;
}

/* Leads to the first sound row, or past the blocks of numbers in a record's header. It never drops
 * a damaged sample from under its header. */
static size_t find_skip_advice(const survey *head) {
    const io_table *table = head->table;
    size_t first = table->first_row, start = first, odd = 0;
    while (start < table->usual_row && !is_alike(&head->lines[start], &table->usual))
        start++;
    const io_shape *above = &head->lines[start - (start > first)];
    if (!io_is_empty(head->header) && above->width == table->usual.width &&
        (table->is_signal ? above->starts_as_number && table->usual.starts_as_number
                          : above->numbers > 0))
        start = first;
    for (size_t i = first; table->is_signal && i + 1 < head->count; i++) {
        const io_shape *line = &head->lines[i];
        odd += !is_alike(line, &table->usual);
        if (odd > 1 && line->words > line->numbers && line[1].words == 0)
            start = i + 1;
    }
    return start > first ? table->text->head[start].number - 1 : 0;
}

/* ARFF declares each column in a line "@attribute NAME TYPE". */
static size_t read_attributes(io_span lines, io_span *names) {
    size_t count = 0;
    for (io_span line; !io_is_empty(lines) && io_next_line(&lines, &line) == GB_OK;)
        if (io_is_listed(io_next_word(&line), "@attribute") && ++count && names)
            names[count - 1] = io_cell_at(line, IO_BLANKS, 0);
    return count;
}

static gb_status name_columns(const survey *head, size_t attributes) {
    io_table *table = head->table;
    const io_text *text = table->text;
    const io_line *first = &text->head[table->first_row];
    io_columns *columns = &table->columns;
    io_shape header = io_shape_of(head->header, table->separator);
    bool is_short = header.width > 0 && header.width + 1 == table->usual.width;
    if (header.width > 0 && !is_short && !spans_table(table, &header) &&
        table->options.header == IO_HEADER_YES)
        return io_fail_at(text, head->header_line,
                          "this header does not have the %zu columns of the rows; pass over it "
                          "with --skip %zu, and drop --header yes unless a header follows",
                          table->usual.width, head->header_line);
    size_t width = gb_max(table->usual.width, header.width), margin = table->usual.margin;
    GB_TRY(io_open_columns(text->name, header.width ? head->header_line : first->number, width,
                           columns));
    for (size_t i = table->first_row; i < head->count; i++)
        margin = gb_min(margin, head->lines[i].margin);
    memset(columns->roles, IO_COLUMN_EMPTY, margin);
    if (header.width == 0 && attributes != width)
        return GB_OK;
    GB_TRY(io_check_matrix(text->name, 1, width, sizeof *columns->names));
    if (!(columns->names = gb_host_allocate(width, sizeof *columns->names)))
        return GB_NO_MEMORY;
    if (header.width == 0) {
        read_attributes(text->prologue, columns->names);
        return GB_OK;
    }
    io_cells names = io_split(head->header, table->separator);
    io_cells values = io_split(first->text, table->separator);
    for (size_t i = 0; i < width; i++) {
        io_cell name = {io_span_of(""), false}, value = name;
        if (i >= is_short)
            io_next_cell(&names, &name);
        io_next_cell(&values, &value);
        columns->names[i] = name.text;
        if (io_is_empty(value.text))
            columns->roles[i] = io_is_empty(name.text) ? IO_COLUMN_EMPTY : IO_COLUMN_REAL;
    }
    /* A measurement is not taken for a row's name just because its column has no heading. */
    io_cell start = head->lines[table->first_row].first;
    if (is_short || (header.margin > margin && header.filled + header.margin == header.width &&
                     (start.quoted || io_count_in(start.text) != SIZE_MAX ||
                      !io_is_numeric(io_kind_of(start.text))))) {
        columns->roles[margin] = IO_COLUMN_SKIPPED;
        io_note("%s: the first column has no name, and was skipped as row names", text->name);
    }
    return GB_OK;
}

gb_status io_table_open(io_table *table) {
    io_text *text = table->text;
    char given;
    bool declared, is_decimal = false;
    GB_TRY(io_given_separator(table, &given, &declared));
    size_t attributes = read_attributes(text->prologue, NULL);
    if (attributes > 0) {
        table->options.header = IO_HEADER_NO;
        given = (char)(!given && io_contains(text->head[0].text, ',') ? ',' : given);
    }
    survey head = {table, .top = declared};
    gb_status status = place_rows(&head, given);
    if (table->usual.numbers == 0 && table->samples) { /* every row may have a name such as #1 */
        GB_TRY(io_admit_marked_lines(text));
        status = place_rows(&head, given);
    }
    GB_TRY(status);
    if (!given && !table->samples && table->separator == ',' && table->usual.width <= 2 &&
        io_shape_of(head.header, ',').width != 2)
        GB_TRY(io_examine_commas(table, &is_decimal));
    if (is_decimal) {
        GB_TRY(place_rows(&head, IO_WHOLE_LINE));
        io_note("%s was read as one column with decimal commas", text->name);
    }
    /* A header is expected where the user says so, and one of words in a table of samples. */
    bool expected = !io_is_empty(head.header) && head.header_line >= text->head[head.top].number &&
                    (table->options.header == IO_HEADER_YES ||
                     (table->samples && head.lines[head.top].numbers == 0));
    if (table->first_row > head.top + expected)
        io_note("%s: the data starts on line %zu; what stands above it ('%s') was taken for a "
                "title or header",
                text->name, text->head[table->first_row].number,
                io_show(text->head[head.top].text).text);
    table->skip_advice = find_skip_advice(&head);
    return name_columns(&head, attributes);
}
