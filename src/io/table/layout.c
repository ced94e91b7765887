/* The head's last lines show the shape of a row. Going down from the top, the data starts at the
 * first line that could be a row, however damaged, since reading it will then refuse it by name.
 * Only a header further down overrules that, for the settings above it. */
#include "io/table/layout.h"

#include "base/host.h"
#include "base/notes.h"
#include "io/names.h"
#include "io/table/separator.h"

enum { VOTING_LINES = 8, NUMERIC_NAMES_TRIED = 3 };

typedef struct {
    const io_text *text;
    const io_request *request;
    io_layout *layout;
    size_t top, count; /* the lines to look at: "sep=;" is not one */
    io_shape lines[IO_HEAD_LINES];
} survey;

static bool is_alike(const io_shape *a, const io_shape *b) {
    return a->width == b->width && a->number_bits == b->number_bits &&
           a->starts_as_number == b->starts_as_number;
}

/* The line whose shape is the most common among the last few that have numbers. */
static size_t find_usual_row(const survey *head) {
    size_t usual = head->count - 1, most = 0, voters = gb_min(VOTING_LINES, (head->count + 1) / 2);
    for (size_t i = head->count; i-- > head->top && (most == 0 || i + voters >= head->count);) {
        size_t votes = 0;
        for (size_t j = 0; j <= voters && j <= i && head->lines[i].filled > head->lines[i].words;
             j++)
            votes += is_alike(&head->lines[i], &head->lines[i - j]);
        if (votes > most) {
            most = votes;
            usual = i;
        }
    }
    return usual;
}

static bool is_in_list(io_span name, const char *list) {
    io_cells items = io_split(io_span_of(list ? list : ""), ',');
    for (io_cell item; io_next_cell(&items, &item);)
        if (io_same_name(name, item.text))
            return true;
    return list && io_same_name(name, io_trim(io_span_of(list)));
}

static bool has_wanted_name(const survey *head, size_t i) {
    const io_request *wanted = head->request;
    io_cells cells = io_split(head->text->head[i].text, head->layout->separator);
    size_t features = 0;
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        io_span name = cell.text;
        bool feature = features < wanted->feature_count &&
                       io_same_name(name, io_span_of(wanted->features[features]));
        features += feature;
        if (features == NUMERIC_NAMES_TRIED ||
            (io_kind_of(name) == IO_CELL_WORD &&
             (feature || is_in_list(name, wanted->label) || is_in_list(name, wanted->ignored) ||
              is_in_list(name, wanted->categorical) || is_in_list(name, wanted->options.columns) ||
              (wanted->purpose == IO_FOR_SAMPLES && io_is_listed(name, IO_LABEL_NAMES)))))
            return true;
    }
    return false;
}

/* Whether a line has a cell for each column. An oscilloscope's may go on with settings. */
static bool spans_table(const survey *head, const io_shape *line) {
    const io_shape *usual = &head->layout->usual;
    bool may_go_on =
        head->request->purpose == IO_FOR_SIGNAL && head->layout->separator != IO_BLANKS;
    return line->width >= usual->width && (line->width <= usual->cells || may_go_on) &&
           line->margin <= usual->margin + 1;
}

/* The line with a name that the user or the model asks for, if no row comes before it. */
static size_t find_named_header(const survey *head) {
    for (size_t i = head->top; i + 1 < head->count; i++) {
        const io_shape *line = &head->lines[i];
        if (spans_table(head, line) && has_wanted_name(head, i)) {
            /* A class may be called "target" too, but then the name comes again. */
            bool recurs = false;
            for (size_t later = i + 1; later < head->count && line->numbers > 0; later++)
                recurs |= has_wanted_name(head, later);
            if (line->numbers == 0 || (!recurs && (i == head->top || line[-1].numbers == 0)))
                return i;
        }
        if (line->starts_as_number && line->numbers >= line->words && line->numbers > 0)
            break;
    }
    return head->count;
}

static bool could_be_row(const survey *head, const io_shape *line, bool below_header) {
    const io_shape *usual = &head->layout->usual;
    int shared = io_shared_numbers(line, usual), needed = io_shared_numbers(usual, usual);
    bool mostly_numbers = line->filled > 2 * line->words;
    bool half_intact = line->width == usual->width && shared > 0 && 2 * shared >= needed;
    bool intact =
        shared == needed && needed > 1 && (line->cells == usual->cells || line->starts_as_number);
    bool dated = line->cells == usual->cells && line->starts_as_number && usual->starts_as_number &&
                 !(usual->number_bits >> usual->margin % IO_SHAPE_CELLS & 1);
    if (mostly_numbers || half_intact || intact || dated)
        return true;
    /* Between blanks a title has as many cells as words, so its width means little. */
    if (head->layout->separator == IO_BLANKS)
        return below_header && line->numbers > 0 && line->starts_as_number;
    bool lost_its_numbers = line->letter_bits && !(line->letter_bits & usual->number_bits);
    return below_header ? shared > 0 || lost_its_numbers : shared > 0 && line->starts_as_number;
}

/* ",0,1,2" above "0,...". */
static bool is_pandas_header(const survey *head, size_t i) {
    const io_shape *line = &head->lines[i];
    return i + 1 < head->count && line->margin == 1 && line->counts_from_zero &&
           line[1].margin == 0 && line[1].width == line->width &&
           io_count_in(line[1].first.text) == 0;
}

static size_t find_first_row(const survey *head, size_t from, bool below_header) {
    const io_shape *usual = &head->layout->usual;
    size_t first = head->count;
    for (size_t i = from; i < head->count; i++) {
        const io_shape *line = &head->lines[i];
        bool alike = is_alike(line, usual) && (usual->numbers > 0 || below_header);
        if (!alike && !could_be_row(head, line, below_header)) {
            if (io_shared_numbers(line, usual) == 0 && spans_table(head, line)) {
                first = head->count;
                below_header = line->width == usual->width && line->width > 1;
            }
        } else if (!is_pandas_header(head, i)) {
            first = gb_min(first, i);
            if (line->starts_as_number || alike)
                break;
        }
    }
    return first;
}

/* numpy.savetxt writes its header as a comment, and "#,height,angle" looks like one. */
static io_span commented_header(const survey *head, size_t row) {
    io_span comment = head->text->head[row].comment_above;
    io_shape names = io_shape_of(comment, head->layout->separator);
    bool fits = names.width == head->lines[row].width && names.margin <= 1 &&
                names.words + names.margin == names.width;
    return fits ? comment : (io_span){comment.begin, comment.begin};
}

/* A header one cell short is R's, above row names, or else a title with so many words. */
static bool is_short_header(const survey *head, size_t i) {
    const io_shape *names = &head->lines[i], *row = names + 1;
    if (i + 1 != head->layout->first_row || names->width + 1 != row->width || names->numbers > 0 ||
        names->margin + row->margin > 0 || !io_is_empty(commented_header(head, i + 1)))
        return false;
    bool blanks = head->layout->separator == IO_BLANKS, counts = true, recurs = false;
    for (size_t k = 0; i + 1 + k < head->count; k++) {
        counts &= io_count_in(row[k].first.text) == k + 1;
        recurs |= k > 0 && io_same_text(row[k].first.text, row->first.text);
    }
    if (names->first.quoted && row->first.quoted && (names->width > 1 || blanks))
        return true;
    if (counts)
        return io_is_listed(names->first.text, "V1 X1 x") ||
               (names->width > 1 && !blanks && head->count - i > 3);
    return !(head->layout->usual.number_bits & 1) && !recurs &&
           (head->request->purpose != IO_FOR_SAMPLES || (names->width > 1 && !blanks) ||
            has_wanted_name(head, i));
}

/* The last line above the rows that spans them, or the one before if that one holds the units. */
static size_t find_header(const survey *head) {
    for (size_t i = head->layout->first_row; i-- > head->top;) {
        const io_shape *line = &head->lines[i];
        if (is_short_header(head, i))
            return i;
        if (!spans_table(head, line) ||
            (line->numbers > 0 && head->request->purpose == IO_FOR_SIGNAL))
            continue;
        bool may_be_units =
            head->layout->separator != IO_BLANKS || io_is_one_of(*line->first.text.begin, "([-");
        return i > head->top && may_be_units && spans_table(head, line - 1) &&
                       line[-1].words + line[-1].margin == line[-1].width
                   ? i - 1
                   : i;
    }
    return head->count;
}

static void take_header(const survey *head, size_t header) {
    io_layout *layout = head->layout;
    const io_line *lines = head->text->head;
    const io_shape *row = &head->lines[layout->first_row];
    bool commented = header == head->count;
    layout->header = commented ? commented_header(head, layout->first_row) : lines[header].text;
    layout->header_line = commented ? lines[layout->first_row].number - 1 : lines[header].number;
    if (head->request->options.header == IO_HEADER_NO)
        layout->header.end = layout->header.begin;
    io_shape names = io_shape_of(layout->header, layout->separator);
    layout->margin = layout->usual.margin;
    for (size_t i = layout->first_row; i < head->count; i++)
        layout->margin = gb_min(layout->margin, head->lines[i].margin);
    /* A measurement is not taken for a row's name just because its column has no heading. */
    bool could_name_row = row->first.quoted || io_count_in(row->first.text) != SIZE_MAX ||
                          !io_is_numeric(io_kind_of(row->first.text));
    layout->short_header = names.width > 0 && names.width + 1 == layout->usual.width;
    layout->has_row_names =
        layout->short_header || (names.margin > layout->margin && could_name_row &&
                                 names.filled + names.margin == names.width);
}

/* No --skip is offered that would drop a sound row, unless the lines are a record's header. */
static size_t find_skip_advice(const survey *head) {
    const io_layout *layout = head->layout;
    size_t run = layout->usual_row, sound = 0;
    while (run > layout->first_row && is_alike(&head->lines[run - 1], &layout->usual))
        run--;
    for (size_t i = layout->first_row; i < run; i++)
        sound += is_alike(&head->lines[i], &layout->usual);
    if (run <= layout->first_row)
        return 0;
    const io_shape *above = &head->lines[run - 1];
    bool advised = sound == 0 && (io_is_empty(layout->header) || above->numbers == 0 ||
                                  above->width != layout->usual.width);
    if (head->request->purpose == IO_FOR_SIGNAL)
        advised = sound == 0 || run - layout->first_row > sound + 1 ||
                  (above->numbers == 0 && !above->starts_as_number);
    return advised ? head->text->head[run].number - 1 : 0;
}

/* Leaves layout->first_row at head->count if there is no row. */
static void place_rows(survey *head, char separator) {
    io_layout *layout = head->layout;
    head->count = head->text->head_count;
    for (size_t i = 0; i < head->count; i++)
        head->lines[i] = io_shape_of(head->text->head[i].text, separator);
    size_t usual = find_usual_row(head), header = head->count, top = head->top;
    *layout = (io_layout){separator, top, usual, head->lines[usual], .header = io_span_of("")};
    int said = head->request->options.header;
    if (top == head->count || said == IO_HEADER_NO ||
        (said == IO_HEADER_YES && is_alike(&head->lines[top], &layout->usual) &&
         !io_is_empty(commented_header(head, top))))
        layout->first_row = top;
    else if ((header = said == IO_HEADER_YES ? top : find_named_header(head)) < head->count)
        layout->first_row =
            find_first_row(head, header + 1, head->request->purpose != IO_FOR_SIGNAL);
    else
        layout->first_row = find_first_row(head, top, false);
    if (layout->first_row == head->count)
        return;
    if (header == head->count)
        header = find_header(head);
    /* Where no shape repeats, the first row sets it, unless it is the damaged one. */
    const io_shape *first = &head->lines[layout->first_row];
    size_t alike = 0;
    for (size_t i = layout->first_row; i < head->count; i++)
        alike += is_alike(&head->lines[i], &layout->usual);
    if (alike < 2 &&
        (first->width != layout->usual.width || first->numbers > layout->usual.numbers))
        layout->usual = head->lines[layout->usual_row = layout->first_row];
    take_header(head, header);
    layout->skip_advice = find_skip_advice(head);
}

static gb_status start_at_rows(const survey *head, io_text *text) {
    const io_layout *layout = head->layout;
    const io_line *last = &text->head[head->count - 1];
    if (layout->first_row == head->count)
        return io_fail_at(text, last->number,
                          "no row of numbers was found up to here; the line is '%s'; --skip, "
                          "--header and --separator say where the rows are",
                          io_show(last->text).text);
    if (layout->usual.width == 0)
        return io_fail_at(text, text->head[layout->usual_row].number, "the row is empty");
    if (head->request->options.header == IO_HEADER_YES &&
        layout->header_line == text->head[head->top].number && !layout->short_header &&
        !spans_table(head, &head->lines[head->top]))
        return io_fail_at(
            text, layout->header_line,
            "this header does not have the %zu columns of the rows; pass over it with "
            "--skip %zu, and drop --header yes unless a header follows",
            layout->usual.width, layout->header_line);
    text->start = text->head[layout->first_row].gap_offset;
    text->lines_before = text->head[layout->first_row].gap_number - 1;
    return GB_OK;
}

static void leave_notes(const survey *head) {
    const io_text *text = head->text;
    const io_layout *layout = head->layout;
    /* A header is expected where the user says so, and one of words in a table of samples. */
    bool expected =
        !io_is_empty(layout->header) && layout->header_line >= text->head[head->top].number &&
        (head->request->options.header == IO_HEADER_YES ||
         (head->request->purpose == IO_FOR_SAMPLES && head->lines[head->top].numbers == 0));
    if (layout->first_row > head->top + expected)
        io_note("%s: the data starts on line %zu; what stands above it ('%s') was taken for a "
                "title or header",
                text->name, text->head[layout->first_row].number,
                io_show(text->head[head->top].text).text);
    if (layout->has_row_names)
        io_note("%s: the first column has no name, and was skipped as row names", text->name);
    /* Decimal commas or thousands among commas show as cells such as 05 or 000. */
    for (size_t i = layout->first_row; layout->separator == ',' && i < head->count; i++) {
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

gb_status io_find_layout(io_text *text, const io_request *request, io_layout *layout) {
    char given = io_declared_separator(text);
    survey head = {text, request, layout, .top = given != '\0'};
    if (request->options.separator)
        GB_TRY(io_parse_separator(request->options.separator, &given));
    place_rows(&head, (char)(given ? given : io_find_separator(text)));
    /* Every row may begin with a name such as #1. */
    if (layout->usual.numbers == 0 && request->purpose == IO_FOR_SAMPLES) {
        GB_TRY(io_admit_marked_lines(text));
        place_rows(&head, (char)(given ? given : io_find_separator(text)));
    }
    GB_TRY(start_at_rows(&head, text));
    if (layout->separator == ',' && layout->usual.width <= 2 && !given &&
        io_shape_of(layout->header, ',').width != 2 && request->purpose != IO_FOR_SAMPLES) {
        io_comma_reading reading;
        GB_TRY(io_examine_commas(text, layout->first_row, &reading));
        layout->doubtful_line = reading.doubtful_line;
        if (reading.is_decimal) {
            place_rows(&head, IO_WHOLE_LINE);
            GB_TRY(start_at_rows(&head, text));
            io_note("%s was read as one column with decimal commas", text->name);
        }
    }
    leave_notes(&head);
    return GB_OK;
}
