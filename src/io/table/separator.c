#include "io/table/separator.h"

#include "io/table/cells.h"
#include "io/text/rows.h"

#include <stdlib.h>

enum { CELLS_EXAMINED = 64 };

char io_declared_separator(const io_text *text) {
    io_span line = text->head[0].text;
    if (io_starts_with(line, "\""))
        line.begin++;
    bool declared = io_length(line) >= 5 && io_starts_with(line, "sep=") &&
                    io_is_one_of(line.begin[4], ",;\t| ");
    return (char)(declared ? line.begin[4] : '\0');
}

/* A number with more behind it, such as "1 2" or "5;7", shows that the line was split wrongly.
 * But tabs and semicolons are seldom there by chance: between them "1 234" is one cell, to be
 * refused, and "1 stable" is a label. */
static bool was_left_unsplit(io_span cell, char separator) {
    const char *c = cell.begin;
    bool digits = false;
    for (; c < cell.end && io_is_one_of(*c, "0123456789+-.eE"); c++)
        digits |= io_is_digit(*c);
    if (!digits || c == cell.end || !io_is_one_of(*c, ",;| \t"))
        return false;
    if (*c != ' ' || !io_is_one_of(separator, "\t;"))
        return true;
    c = io_skip_blanks(c, cell.end);
    return c < cell.end && io_is_one_of(*c, "0123456789+-.,") && !io_groups_thousands(cell);
}

/* 0: the separator does not occur. 1: it does. 3: it also leaves numbers, and no debris. */
static int score_line(io_span line, char separator) {
    io_cells cells = io_split(io_without_comment(line), separator);
    size_t count = 0, numbers = 0;
    for (io_cell cell; count < CELLS_EXAMINED && io_next_cell(&cells, &cell); count++) {
        io_cell_kind kind = io_read_cell(cell.text, GB_F64).kind;
        if (separator == IO_WHOLE_LINE)
            return kind == IO_CELL_COMPLEX ? 3 : 0;
        if (kind >= IO_CELL_DAMAGED && !cell.quoted && was_left_unsplit(cell.text, separator))
            return count > 0 || !cells.done;
        numbers +=
            kind != IO_CELL_EMPTY && (kind < IO_CELL_DAMAGED || io_groups_thousands(cell.text));
    }
    return count < 2 ? 0 : numbers > 0 ? 3 : 1;
}

char io_guess_separator(const io_text *text) {
    /* Earlier ones win a tie: commas and blanks also occur inside cells. */
    static const char candidates[] = {IO_WHOLE_LINE, ';', '\t', ',', '|', IO_BLANKS};
    char best = IO_BLANKS;
    int best_score = 0;
    for (size_t i = 0; i < sizeof candidates; i++) {
        /* The later half is the least likely to hold titles. */
        int score = 0;
        for (size_t line = text->head_count / 2; line < text->head_count; line++)
            score += score_line(text->head[line].text, candidates[i]);
        if (score > best_score) {
            best = candidates[i];
            best_score = score;
        }
    }
    return best;
}

enum { SAME_EITHER_WAY = -1, DOUBTFUL, DECIMAL, COLUMNS };

static int evidence_in(io_span line) {
    line = io_trim(io_without_comment(line));
    const char *whole = line.begin + (io_starts_with(line, "-") || io_starts_with(line, "+"));
    const char *comma = io_skip_digits(whole, line.end);
    if (comma == line.end)
        return SAME_EITHER_WAY;
    const char *fraction = comma + 1, *end = io_skip_digits(fraction, line.end);
    if (comma == whole || *comma != ',' || end == fraction)
        return COLUMNS;
    if (end < line.end) /* with an exponent, unless more cells follow */
        return io_is_one_of(*end, "eE") && io_read_cell(line, GB_F64).kind == IO_CELL_REAL
                   ? DOUBTFUL
                   : COLUMNS;
    /* No program writes the whole numbers 05 and -0, save for the zero that NumPy negates. */
    bool zero = end == fraction + 1 && *fraction == '0';
    if (!zero && (*fraction == '0' || io_starts_with(line, "-0,")))
        return DECIMAL;
    return zero ? SAME_EITHER_WAY : DOUBTFUL;
}

static gb_status gather_evidence(const io_row *row, void *context) {
    (void)context;
    int evidence = evidence_in(row->text);
    if (evidence != SAME_EITHER_WAY)
        io_mark(row, evidence);
    return GB_OK;
}

gb_status io_examine_commas(const io_text *text, size_t first_row, io_comma_reading *reading) {
    *reading = (io_comma_reading){0};
    for (size_t i = first_row; i < text->head_count; i++)
        if (evidence_in(text->head[i].text) == COLUMNS)
            return GB_OK;
    io_rows rows;
    gb_status status = io_count_rows(text, sizeof(float), 0, gather_evidence, NULL, &rows);
    free(rows.blocks);
    const size_t *line = rows.findings.marked_line;
    if (status == GB_OK && !line[COLUMNS])
        *reading = (io_comma_reading){line[DECIMAL] != 0, line[DECIMAL] ? 0 : line[DOUBTFUL]};
    return status;
}
