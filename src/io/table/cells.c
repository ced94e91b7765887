#include "io/table/cells.h"

#include "base/status.h"
#include "io/text/text.h"

#define UNICODE_MINUS "\xe2\x88\x92"

/* Room for two doubles written out in full. */
enum { LONGEST_NUMBER = 2200 };

io_cells io_split(io_span line, char separator) {
    /* MATLAB's rows may end in a semicolon. */
    io_span trimmed = io_trim(line);
    if (separator != ';' && io_length(trimmed) > 1 && trimmed.end[-1] == ';')
        line.end = trimmed.end - 1;
    if (separator == IO_BLANKS)
        line = io_trim(line);
    return (io_cells){line, separator, .done = io_is_empty(line)};
}

static bool separates(const io_cells *cells, char c) {
    return c == cells->separator || (c == '\t' && cells->separator == IO_BLANKS);
}

/* A doubled quote stands for itself. */
static const char *closing_quote(const char *opening, const char *end) {
    for (const char *c = opening + 1; c < end; c++)
        if (*c == '"' && (++c == end || *c != '"'))
            return c - 1;
    return NULL;
}

bool io_next_cell(io_cells *cells, io_cell *cell) {
    if (cells->done)
        return false;
    const char *begin = cells->rest.begin, *end = cells->rest.end;
    while (begin < end && io_is_blank(*begin) && (*begin == ' ' || cells->separator != '\t'))
        begin++;
    const char *closing = begin < end && *begin == '"' ? closing_quote(begin, end) : NULL;
    const char *stop = closing ? closing : begin;
    while (stop < end && !separates(cells, *stop))
        stop++;
    io_span text = io_trim((io_span){begin, stop});
    cell->quoted = closing && closing + 1 == text.end;
    cell->text = cell->quoted ? io_trim((io_span){begin + 1, closing}) : text;
    cells->done = stop == end;
    cells->rest.begin = stop + !cells->done;
    return true;
}

/* "Slope #4", "12 %" and "#N/A" are data. */
static bool begins_comment(io_span line, const char *marker) {
    if (marker == line.begin ||
        !(io_is_blank(marker[-1]) || (*marker == '#' && io_is_digit(marker[-1]))))
        return false;
    io_span before = io_trim((io_span){line.begin, marker});
    io_span after = io_trim((io_span){marker + 1, line.end});
    bool follows_number = !io_is_empty(before) && io_is_one_of(before.end[-1], "0123456789.,;");
    if (*marker == '%')
        return follows_number && !io_is_empty(after) && !io_is_one_of(*after.begin, ",;%+-") &&
               !io_is_digit(*after.begin);
    bool stands_alone = !io_is_empty(after) && marker[1] == ' ';
    bool numbers_something = marker + 1 < line.end && io_is_digit(marker[1]);
    return stands_alone || (follows_number && !numbers_something &&
                            !io_starts_with_error_value((io_span){marker, line.end}));
}

io_span io_without_comment(io_span line) {
    if (!io_contains(line, '#') && !io_contains(line, '%'))
        return line;
    bool quoted = false;
    for (const char *c = line.begin; c < line.end; c++) {
        quoted ^= *c == '"';
        if (!quoted && (*c == '#' || *c == '%') && begins_comment(line, c))
            return (io_span){line.begin, c};
    }
    return line;
}

/* Rewrites a decimal comma, a typeset minus and Fortran's exponent as the library reads them, and
 * drops the blanks and the doubled sign in "1 + 2i" and "1+-2j". */
static io_span respell(io_span cell, char *plain) {
    char *next = plain;
    bool imaginary = io_is_one_of(cell.end[-1], "ijIJ");
    for (const char *c = cell.begin; c < cell.end; c++) {
        bool after_digit = c > cell.begin && io_is_digit(c[-1]);
        bool after_sign = next > plain && io_is_one_of(next[-1], "+-");
        char following = (char)(c + 1 < cell.end ? c[1] : '\0');
        if (io_starts_with((io_span){c, cell.end}, UNICODE_MINUS)) {
            *next++ = '-';
            c += strlen(UNICODE_MINUS) - 1;
        } else if (*c == ',' && io_is_digit(following)) {
            *next++ = '.';
        } else if (io_is_one_of(*c, "dD") && after_digit && io_is_one_of(following, "+-")) {
            *next++ = 'e';
        } else if (imaginary && *c == '+' && following == '-' && after_digit) {
            continue;
        } else if (!(imaginary && *c == ' ' && (after_sign || io_is_one_of(following, "+- ")))) {
            *next++ = *c;
        }
    }
    return (io_span){plain, next};
}

static io_cell_kind kind_of(io_number_outcome outcome, io_cell_kind when_valid) {
    return outcome == IO_NUMBER_OK           ? when_valid
           : outcome == IO_NUMBER_NOT_FINITE ? IO_CELL_MISSING
           : outcome == IO_NUMBER_TOO_LARGE  ? IO_CELL_TOO_LARGE
                                             : IO_CELL_WORD;
}

static bool is_imaginary_unit(const char *text, const char *end) {
    return text + 1 == end && io_is_one_of(*text, "ijIJ");
}

/* 1, 2i or 1+2i. */
static io_value read_plain(io_span text, gb_precision precision) {
    io_value value = {IO_CELL_WORD, 0, 0};
    io_number first = io_parse_real(text, precision, &value.real);
    if (first.end == text.end) {
        value.kind = kind_of(first.outcome, IO_CELL_REAL);
    } else if (is_imaginary_unit(first.end, text.end)) {
        value = (io_value){kind_of(first.outcome, IO_CELL_COMPLEX), 0, value.real};
    } else if (first.outcome != IO_NUMBER_MISSING && io_is_one_of(*first.end, "+-")) {
        io_number second =
            io_parse_real((io_span){first.end, text.end}, precision, &value.imaginary);
        if (is_imaginary_unit(second.end, text.end))
            value.kind = kind_of(first.outcome, kind_of(second.outcome, IO_CELL_COMPLEX));
    }
    return value;
}

static io_cell_kind kind_of_text(io_span cell) {
    if (io_starts_with_error_value(cell) || io_is_listed(cell, "N/A null ?") ||
        (io_length(cell) == 2 && io_starts_with(cell, "NA")))
        return IO_CELL_MISSING;
    size_t digits = 0, others = 0;
    for (const char *c = cell.begin; c < cell.end; c++) {
        digits += io_is_digit(*c);
        others += !io_is_digit(*c) && !io_is_one_of(*c, "+-.,' eE");
    }
    bool starts_as_number = io_is_one_of(*cell.begin, "0123456789+-.");
    return starts_as_number && digits > 0 && others <= 1 ? IO_CELL_DAMAGED : IO_CELL_WORD;
}

io_value io_read_cell(io_span cell, gb_precision precision) {
    if (io_is_empty(cell))
        return (io_value){IO_CELL_EMPTY, 0, 0};
    io_value value = read_plain(cell, precision);
    if (value.kind == IO_CELL_WORD && io_length(cell) <= LONGEST_NUMBER) {
        /* NumPy brackets a complex number. Around a real one, brackets may mean a minus. */
        bool bracketed =
            io_length(cell) > 3 && *cell.begin == '(' && cell.end[-1] == ')' && cell.end[-2] == 'j';
        char plain[LONGEST_NUMBER];
        io_span inner = {cell.begin + bracketed, cell.end - bracketed};
        value = read_plain(respell(inner, plain), precision);
    }
    if (value.kind == IO_CELL_WORD)
        value.kind = kind_of_text(cell);
    return value;
}

bool io_groups_thousands(io_span cell) {
    const char *digits = cell.begin + io_is_one_of(*cell.begin, "+-");
    const char *mark = io_skip_digits(digits, cell.end), *group = mark;
    while (group < cell.end && (io_is_one_of(*group, ".,' ") || (*group & 0x80)))
        group++;
    const char *rest = io_skip_digits(group, cell.end);
    return mark > digits && mark - digits <= 3 && rest - group == 3 &&
           (rest == cell.end ? *mark != ',' : io_is_one_of(*rest, ".,' \xc2\xe2"));
}

gb_status io_refuse_cell(io_span cell, io_cell_kind kind, gb_precision precision) {
    if (kind == IO_CELL_EMPTY)
        return gb_fail(GB_INVALID, "the cell is empty");
    const char *cause = "is not a number";
    if (kind == IO_CELL_COMPLEX)
        cause = "is complex, and a real number is needed here";
    else if (kind == IO_CELL_MISSING)
        cause = "is not a finite number; NaN, infinite and missing values cannot be used";
    else if (kind == IO_CELL_TOO_LARGE)
        cause = precision == GB_F64 ? "overflows double precision (f64), which ends at 1.8e308"
                                    : "overflows single precision (f32), which ends at 3.4e38";
    else if (*cell.begin == '"')
        cause = "has a quote that does not close at the cell's end, on this line";
    else if (io_groups_thousands(cell))
        cause = "is not a plain number; save the file without thousands separators";
    return gb_fail(GB_INVALID, "'%s' %s", io_show(cell).text, cause);
}
