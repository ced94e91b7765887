/* The danger here is to take a damaged first row for a header and drop it. So a line counts as a
 * row whenever it could be one, and is then refused if it is not; what is skipped gets a note. */
#include "io/table/layout.h"

#include "base/notes.h"
#include "io/table/cells.h"
#include "io/table/separator.h"

#include <stdint.h>

typedef struct {
    size_t cells;  /* with the empty ones at the end */
    size_t width;  /* without them */
    size_t margin; /* empty ones at the start */
    size_t numbers, damaged, words;
    io_cell first; /* that is not empty */
    io_span last_word;
    bool starts_with_number;
    bool counts_from_zero; /* 0, 1, 2, ..., as pandas names columns */
    bool names_label;
} profile;

typedef struct {
    const io_text *text;
    const char *label_column;
    char separator;
    size_t usual_width;
    profile lines[IO_HEAD_LINES];
} survey;

static bool is_count(io_span cell, size_t count) {
    uint64_t value = 0;
    io_number number = io_parse_count(cell.begin, cell.end, &value);
    return number.outcome == IO_NUMBER_OK && number.end == cell.end && value == count;
}

static profile profile_of(const survey *head, io_span line) {
    profile found = {.counts_from_zero = true};
    io_cells cells = io_split(line, head->separator);
    for (io_cell cell; io_next_cell(&cells, &cell);) {
        io_cell_kind kind = io_read_cell(cell.text, GB_F64).kind;
        found.cells++;
        if (kind == IO_CELL_EMPTY)
            continue;
        if (found.width == 0) {
            found.margin = found.cells - 1;
            found.first = cell;
            found.starts_with_number = kind < IO_CELL_DAMAGED;
        }
        found.width = found.cells;
        found.numbers += kind < IO_CELL_DAMAGED;
        found.damaged += kind == IO_CELL_DAMAGED;
        found.words += kind == IO_CELL_WORD;
        if (kind == IO_CELL_WORD)
            found.last_word = cell.text;
        found.counts_from_zero =
            found.counts_from_zero && is_count(cell.text, found.cells - 1 - found.margin);
        if (kind == IO_CELL_WORD && head->label_column)
            found.names_label |= io_is_listed(cell.text, IO_LABEL_NAMES) ||
                                 io_same_text(cell.text, io_trim(io_span_of(head->label_column)));
    }
    return found;
}

static void take_survey(survey *head, char separator) {
    const io_text *text = head->text;
    head->separator = separator;
    head->usual_width = 0;
    for (size_t i = 0; i < text->head_count; i++)
        head->lines[i] = profile_of(head, io_without_comment(text->head[i].text));
    size_t most = 0;
    for (size_t i = 0; i < text->head_count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < text->head_count; j++)
            votes += head->lines[j].width == head->lines[i].width &&
                     head->lines[j].numbers + head->lines[j].damaged > 0;
        if (votes >= most) {
            most = votes;
            head->usual_width = head->lines[i].width;
        }
    }
}

/* ",0,1,2" above "0,...". */
static bool is_pandas_header(const survey *head, size_t i) {
    const profile *line = &head->lines[i], *next = line + 1;
    return i + 1 < head->text->head_count && line->margin == 1 && line->counts_from_zero &&
           next->margin == 0 && next->width == line->width && is_count(next->first.text, 0);
}

/* A class may be called "target" too, but then the name comes again. */
static bool is_named_header(const survey *head, size_t i) {
    for (size_t later = i + 1; later < head->text->head_count; later++)
        if (head->lines[later].names_label)
            return false;
    return head->lines[i].names_label;
}

/* A row that has lost all its numbers still has a label that other rows share. */
static bool has_a_later_label(const survey *head, size_t i) {
    const profile *line = &head->lines[i];
    for (const profile *later = line + 1; later < head->lines + head->text->head_count; later++)
        if (later->numbers > 0 && later->words > 0 && line->words > 0 &&
            (io_same_text(later->last_word, line->last_word) ||
             io_same_text(later->last_word, line->first.text)))
            return true;
    return false;
}

static bool could_be_row(const survey *head, size_t i, bool below_header) {
    const profile *line = &head->lines[i];
    if (is_pandas_header(head, i) || (!below_header && is_named_header(head, i)))
        return false;
    if (line->numbers == 0)
        return line->width == head->usual_width &&
               (line->damaged > line->words || (below_header && has_a_later_label(head, i)));
    if (line->width == head->usual_width || line->numbers > line->words)
        return true;
    if (head->separator != IO_BLANKS)
        return line->starts_with_number || below_header;
    return (line->starts_with_number && below_header) ||
           (line->numbers > 1 &&
            (below_header || (line->starts_with_number && head->label_column)));
}

/* Lines such as "Project,Dam,2020" are no rows when the header is still to come. */
static size_t find_named_header(const survey *head) {
    for (size_t i = 0; i < head->text->head_count; i++) {
        const profile *line = &head->lines[i];
        if (line->numbers == 0 && line->width == head->usual_width && is_named_header(head, i))
            return i;
        if (line->starts_with_number || line->numbers > line->words)
            break;
    }
    return 0;
}

static size_t find_first_row(const survey *head) {
    size_t i = find_named_header(head);
    for (bool below_header = false; i < head->text->head_count; i++) {
        if (could_be_row(head, i, below_header))
            break;
        const profile *line = &head->lines[i];
        below_header |= line->width == head->usual_width && line->width > 1;
    }
    return i;
}

/* A header one cell short is R's, above row names, or else a title with so many words. */
static bool is_short_header(const survey *head, size_t header, size_t first_row) {
    const profile *names = &head->lines[header], *row = &head->lines[first_row];
    if (header + 1 != first_row || names->width + 1 != row->width || names->numbers > 0 ||
        names->margin + row->margin > 0)
        return false;
    if (names->first.quoted && row->first.quoted &&
        (names->width > 1 || head->separator == IO_BLANKS))
        return true;
    for (size_t i = first_row; i < head->text->head_count; i++)
        if (!is_count(head->lines[i].first.text, i - first_row + 1))
            return false;
    return io_is_listed(names->first.text, "V1 X1 x") ||
           (names->width > 1 && head->separator != IO_BLANKS &&
            head->text->head_count - first_row > 2);
}

/* Above the names may stand a title or groups, and below them units. */
static int header_rank(const survey *head, size_t i, size_t first_row) {
    const profile *names = &head->lines[i], *row = &head->lines[first_row];
    if (is_short_header(head, i, first_row))
        return 4;
    /* A longer header names columns that the first row leaves empty. */
    if (names->width < row->width || names->width > row->cells || names->margin > row->margin + 1)
        return 0;
    bool full = names->numbers + names->damaged + names->words == names->width - names->margin;
    bool units = io_is_one_of(*names->first.text.begin, "([-");
    return names->names_label ? 3 : full && !units ? 2 : 1;
}

/* A measurement is not taken for a row's name just because its column has no heading. */
static bool could_name_row(io_cell cell) {
    const char *digits_end = io_skip_digits(cell.text.begin, cell.text.end);
    return cell.quoted || digits_end == cell.text.end ||
           io_read_cell(cell.text, GB_F64).kind >= IO_CELL_DAMAGED;
}

/* numpy.savetxt writes its header as a comment, and "#,height,angle" looks like one. */
static void find_commented_header(const survey *head, io_layout *layout) {
    const io_line *line = &head->text->head[layout->first_row];
    profile names = profile_of(head, line->comment_above);
    if (names.width == layout->width && names.margin <= 1 &&
        names.words + names.margin == names.width &&
        (names.names_label || (head->separator != IO_BLANKS && names.width > 1))) {
        layout->header = line->comment_above;
        layout->header_line = line->number - 1;
        layout->has_row_names =
            names.margin > layout->margin && could_name_row(head->lines[layout->first_row].first);
    }
}

static void find_header(const survey *head, io_layout *layout) {
    const profile *row = &head->lines[layout->first_row], *names = NULL;
    int best = 0;
    for (size_t i = io_declared_separator(head->text) ? 1 : 0; i < layout->first_row; i++) {
        int rank = header_rank(head, i, layout->first_row);
        if (rank > best || (rank > 0 && rank == best && head->separator == IO_BLANKS)) {
            best = rank;
            names = &head->lines[i];
            layout->header = head->text->head[i].text;
            layout->header_line = head->text->head[i].number;
        }
    }
    if (!names) {
        find_commented_header(head, layout);
        return;
    }
    bool unnamed_first = best > 1 && names->margin > row->margin && could_name_row(row->first);
    layout->header_shift = names->width < row->width;
    layout->has_row_names = layout->header_shift || unnamed_first;
    layout->width = names->width + layout->header_shift;
    if (names->margin < row->margin && best > 1)
        layout->margin = names->margin;
}

static gb_status place_rows(const survey *head, io_text *text, io_layout *layout) {
    size_t first = find_first_row(head);
    if (first == text->head_count)
        return io_fail_at(text, text->head[first - 1].number,
                          "no row of numbers was found up to here; the line is '%s'",
                          io_show(text->head[first - 1].text).text);
    const profile *row = &head->lines[first];
    if (row->width == 0)
        return io_fail_at(text, text->head[first].number, "the row is empty");
    *layout = (io_layout){head->separator, first, row->width, row->margin,
                          .header = {text->buffer.bytes, text->buffer.bytes}};
    /* A margin that the next row does not share is an empty cell. */
    if (first + 1 < text->head_count && row[1].margin < row->margin)
        layout->margin = row[1].margin;
    find_header(head, layout);
    text->start = text->head[first].offset;
    text->lines_before = text->head[first].number - 1;
    return GB_OK;
}

/* Decimal commas or thousands among commas show as cells such as 05 or 000. */
static void note_split_numbers(const io_text *text, const io_layout *layout) {
    for (size_t i = layout->first_row; layout->separator == ',' && i < text->head_count; i++) {
        io_cells cells = io_split(text->head[i].text, ',');
        io_cell cell;
        io_next_cell(&cells, &cell);
        while (io_next_cell(&cells, &cell))
            if (io_length(cell.text) > 1 && *cell.text.begin == '0' &&
                io_is_digit(cell.text.begin[1])) {
                io_note("%s, line %zu: '%s' was read as a cell of its own; if the comma before it "
                        "is part of a number, save the file with another separator",
                        text->name, text->head[i].number, io_show(cell.text).text);
                return;
            }
    }
}

static void leave_notes(const survey *head, const io_layout *layout) {
    const io_text *text = head->text;
    /* A table of samples is expected to have a header of words. */
    size_t expected =
        (io_declared_separator(text) != '\0') +
        (head->label_column && !io_is_empty(layout->header) && head->lines[0].numbers == 0);
    if (layout->first_row > expected)
        io_note("%s: the data starts on line %zu; what stands above it ('%s') was taken for a "
                "title or header",
                text->name, text->lines_before + 1, io_show(text->head[0].text).text);
    if (layout->has_row_names)
        io_note("%s: the first column has no name, and was skipped as row names", text->name);
    note_split_numbers(text, layout);
}

/* pandas heads unnamed columns 0, 1, 2, ... In two columns that is too likely a row to refuse. */
static gb_status check_counting_row(const survey *head, const io_layout *layout) {
    const io_text *text = head->text;
    if (layout->first_row > 0 || text->head_count < 2 || !head->lines[0].counts_from_zero ||
        layout->width < 2 || layout->separator == IO_BLANKS ||
        !io_contains(text->head[1].text, '.'))
        return GB_OK;
    if (layout->width > 2)
        return io_fail_at(text, text->head[0].number,
                          "'%s' is ambiguous: put # before it if it is a header, or write its 0 as "
                          "0.0 if it is data",
                          io_show(text->head[0].text).text);
    io_note("%s: line %zu (0, 1) was read as data; if it is a header, put # before it", text->name,
            text->head[0].number);
    return GB_OK;
}

gb_status io_find_layout(io_text *text, const char *label_column, io_layout *layout) {
    survey head = {.text = text, .label_column = label_column};
    char declared = io_declared_separator(text);
    take_survey(&head, (char)(declared ? declared : io_guess_separator(text)));
    GB_TRY(place_rows(&head, text, layout));

    bool names_two = layout->width == 2 && !io_is_empty(layout->header);
    if (layout->separator == ',' && layout->width <= 2 && !declared && !names_two &&
        !label_column) {
        io_comma_reading reading;
        GB_TRY(io_examine_commas(text, layout->first_row, &reading));
        layout->doubtful_line = reading.doubtful_line;
        if (reading.is_decimal) {
            take_survey(&head, '\t');
            GB_TRY(place_rows(&head, text, layout));
            io_note("%s was read as one column with decimal commas", text->name);
        }
    }
    leave_notes(&head, layout);
    return check_counting_row(&head, layout);
}
