/* Which character separates a table's cells. */
#include "io/table/table.h"

#include <stdlib.h>

#define MONTHS "jan feb mar apr may jun jul aug sep oct nov dec"

gb_status io_given_separator(const io_table *table, char *separator, bool *has_line) {
    io_span line = table->text->head[0].text;
    line.begin += io_starts_with(line, "\"");
    *has_line = io_starts_with(line, "sep=") && io_is_one_of(line.begin[4], ",;\t| ");
    *separator = (char)(*has_line ? line.begin[4] : '\0');
    if (!table->options.separator)
        return GB_OK;
    io_span word = io_span_of(table->options.separator);
    *separator = (char)(io_is_listed(word, "tab \\t") ? '\t'
                        : io_is_listed(word, "space") ? IO_BLANKS
                        : io_is_listed(word, "none")  ? IO_WHOLE_LINE
                        : io_length(word) == 1        ? *word.begin
                                                      : '\0');
    if (!*separator || io_is_letter(*separator) || io_is_one_of(*separator, "0123456789+-.\"#%"))
        return gb_fail(GB_INVALID,
                       "--separator takes a sign such as ';', or tab, space or none, not '%s'",
                       io_show(word).text);
    return GB_OK;
}

/* A number at either end of a longer cell, as in "1 2" or "5;7", shows that the line was split
 * wrongly. But tabs and semicolons are seldom there by chance: between them "1 stable" is a label.
 */
static bool was_left_unsplit(io_span cell, char separator) {
    io_span first = {cell.begin, cell.begin}, last = {cell.end, cell.end};
    while (first.end < cell.end && !io_is_one_of(*first.end, ",;| \t"))
        first.end++;
    while (last.begin > cell.begin && !io_is_one_of(last.begin[-1], ",;| \t"))
        last.begin--;
    if (first.end == cell.end ||
        (cell.end - first.end > 3 && io_is_listed((io_span){first.end + 1, first.end + 4}, MONTHS)))
        return false;
    if (io_kind_of(last) == IO_CELL_REAL &&
        (last.begin[-1] != ' ' || io_is_one_of(*cell.begin, "0123456789+-.")))
        return true;
    return io_kind_of(first) == IO_CELL_REAL &&
           (*first.end != ' ' || !io_is_one_of(separator, "\t;"));
}

static bool splits_cleanly(io_span line, char separator) {
    io_cells cells = io_split(line, separator);
    size_t count = 0, numbers = 0;
    for (io_cell cell; count < IO_SHAPE_CELLS && io_next_cell(&cells, &cell); count++) {
        io_cell_kind kind = io_kind_of(cell.text);
        if (separator == IO_WHOLE_LINE)
            return kind == IO_CELL_COMPLEX;
        if (io_is_numeric(kind) || (kind != IO_CELL_EMPTY && io_groups_thousands(cell.text)))
            numbers++;
        else if (!cell.quoted && was_left_unsplit(cell.text, separator))
            return false;
    }
    return count > 1 && numbers > 0;
}

/* Tabs that only align columns come in changing numbers, around the same number of cells. */
static bool tabs_align(const io_text *text) {
    io_shape last = io_shape_of(text->head[text->head_count - 1].text, '\t');
    bool gaps = false, uneven = false;
    for (size_t i = 0; i < text->head_count; i++) {
        io_shape line = io_shape_of(text->head[i].text, '\t');
        if (line.numbers == 0)
            continue;
        if (line.filled != last.filled)
            return false;
        gaps |= line.filled + line.margin < line.width || line.margin != last.margin;
        uneven |= line.cells != last.cells && line.width != last.width;
    }
    return gaps && uneven;
}

char io_find_separator(const io_text *text) {
    /* Commas and blanks come late, as they also occur inside cells. */
    static const char candidates[] = {IO_WHOLE_LINE, ';', '\t', ',', '|', IO_BLANKS};
    const char *best = NULL;
    size_t most = 0;
    for (const char *c = candidates; c < candidates + sizeof candidates; c++) {
        size_t clean = 0;
        for (size_t i = text->head_count / 2; i < text->head_count; i++)
            clean += splits_cleanly(text->head[i].text, *c);
        bool occurs = io_shape_of(text->head[text->head_count - 1].text, *c).cells > 1;
        if (clean > most || (!best && (occurs || *c == IO_BLANKS)))
            best = c;
        most = clean > most ? clean : most;
    }
    return (char)(*best == '\t' && tabs_align(text) ? IO_TAB_RUNS : *best);
}

enum { SAME_EITHER_WAY, DOUBTFUL, DECIMAL, COLUMNS };

static int evidence_in(io_span line) {
    line = io_cell_at(line, IO_WHOLE_LINE, 0);
    const char *whole = line.begin + (io_starts_with(line, "-") || io_starts_with(line, "+"));
    const char *comma = io_skip_digits(whole, line.end);
    if (comma == line.end)
        return SAME_EITHER_WAY;
    const char *fraction = comma + 1, *end = io_skip_digits(fraction, line.end);
    if (comma == whole || *comma != ',' || end == fraction)
        return COLUMNS;
    if (end < line.end) /* with an exponent, unless more cells follow */
        return io_is_one_of(*end, "eE") && io_kind_of(line) == IO_CELL_REAL ? DOUBTFUL : COLUMNS;
    /* No program writes the whole numbers 05 and -0, save for the zero that NumPy negates. */
    bool zero = end == fraction + 1 && *fraction == '0';
    if (!zero && (*fraction == '0' || io_starts_with(line, "-0,")))
        return DECIMAL;
    return zero ? SAME_EITHER_WAY : DOUBTFUL;
}

static gb_status gather_evidence(const io_row *row, void *unused) {
    (void)unused;
    io_mark(row, evidence_in(row->text));
    return GB_OK;
}

gb_status io_examine_commas(io_table *table, bool *is_decimal) {
    for (size_t i = table->first_row; i < table->text->head_count; i++)
        if (evidence_in(table->text->head[i].text) == COLUMNS)
            return GB_OK;
    io_rows rows;
    gb_status status = io_count_rows(table->text, sizeof(float), 0, gather_evidence, NULL, &rows);
    free(rows.blocks);
    const size_t *line = rows.findings.marked_line;
    *is_decimal = line[DECIMAL] && !line[COLUMNS];
    table->comma_doubt = line[DECIMAL] || line[COLUMNS] ? 0 : line[DOUBTFUL];
    return status;
}
