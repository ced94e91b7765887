#include "io/table/cells.h"

#include "base/status.h"
#include "io/text/text.h"

#define UNICODE_MINUS "\xe2\x88\x92"

/* Room for two doubles written out in full. */
enum { LONGEST_NUMBER = 2200 };

/* "Slope #4", "Type # 1", "1#", "12 %" and "#N/A" are data. */
static bool begins_comment(io_span line, const char *marker, char separator) {
    io_span before = io_trim((io_span){line.begin, marker});
    io_span after = io_trim((io_span){marker + 1, line.end});
    if (io_is_empty(before) || io_starts_with_error_value((io_span){marker, line.end}))
        return false;
    bool follows_number = io_is_one_of(before.end[-1], "0123456789.,;");
    bool apart = io_is_blank(marker[-1]), spaced = after.begin > marker + 1;
    if (io_is_empty(after))
        return *marker == '#' && apart && follows_number;
    if (!apart) /* as in 6#last, unless more cells follow */
        return *marker == '#' && io_is_digit(marker[-1]) && *after.begin >= 'a' &&
               *after.begin <= 'z' &&
               (separator == IO_BLANKS ? !spaced && !io_contains(after, ' ')
                                       : !io_contains(after, separator));
    if (*marker == '%')
        return follows_number && !io_is_one_of(*after.begin, ",;%+-0123456789");
    bool numbers_something = io_is_digit(*after.begin);
    return follows_number ? spaced || !numbers_something : spaced && !numbers_something;
}

static io_span without_comment(io_span line, char separator) {
    if (!io_contains(line, '#') && !io_contains(line, '%'))
        return line;
    bool quoted = false;
    for (const char *c = line.begin; c < line.end; c++) {
        quoted ^= *c == '"';
        if (!quoted && (*c == '#' || *c == '%') && begins_comment(line, c, separator))
            return (io_span){line.begin, c};
    }
    return line;
}

io_cells io_split(io_span line, char separator) {
    line = without_comment(line, separator);
    /* MATLAB's rows may end in a semicolon. */
    io_span trimmed = io_trim(line);
    if (separator != ';' && io_length(trimmed) > 1 && trimmed.end[-1] == ';')
        line.end = trimmed.end - 1;
    if (separator == IO_BLANKS || separator == IO_TAB_RUNS)
        line = io_trim(line);
    return (io_cells){line, separator, .done = io_is_empty(line)};
}

static bool separates(const io_cells *cells, char c) {
    char wanted = cells->separator;
    return (c == wanted && wanted != IO_WHOLE_LINE) ||
           (c == '\t' && (wanted == IO_BLANKS || wanted == IO_TAB_RUNS));
}

/* Separators do not count between quotes, or between the brackets of Fortran's (re,im). A doubled
 * quote stands for itself. */
static const char *find_closing(const io_cells *cells, const char *opening) {
    const char *end = cells->rest.end;
    char wanted = (char)(*opening == '(' ? ')' : *opening);
    for (const char *c = opening + 1; c < end && (*c != '(' || wanted != ')'); c++)
        if (*c == wanted && (++c == end || *c != wanted))
            return wanted == '"' || c == end || io_is_blank(*c) || separates(cells, *c) ? c - 1
                                                                                        : NULL;
    return NULL;
}

/* Fortran's fixed widths leave no blank before a minus, as in 0.125E+02-0.750E-01. With fewer than
 * three decimals it may be a range, and with a final i a complex number. */
static const char *end_of_fixed_field(io_span word) {
    const char *point = io_skip_digits(word.begin + (*word.begin == '-'), word.end);
    if (point == word.end || *point != '.' || io_skip_digits(point + 1, word.end) < point + 4 ||
        !io_is_digit(word.end[-1]))
        return word.end;
    for (const char *c = point; (c = memchr(c, '-', (size_t)(word.end - c))); c++) {
        const char *next_point = io_skip_digits(c + 1, word.end);
        /* In 0.125-119 the digits are an exponent. */
        if (io_is_digit(c[-1]) && next_point < word.end && *next_point == '.')
            return c;
    }
    return word.end;
}

bool io_next_cell(io_cells *cells, io_cell *cell) {
    if (cells->done)
        return false;
    const char *begin = cells->rest.begin, *end = cells->rest.end;
    while (begin < end && io_is_blank(*begin) && (*begin == ' ' || cells->separator != '\t'))
        begin++;
    bool opens = begin < end && (*begin == '"' || *begin == '\'' || *begin == '(');
    const char *closing = opens ? find_closing(cells, begin) : NULL;
    const char *stop = closing ? closing : begin;
    while (stop < end && !separates(cells, *stop))
        stop++;
    cells->rest.begin = stop + (stop < end);
    if (cells->separator == IO_BLANKS && stop > begin)
        cells->rest.begin = stop = end_of_fixed_field((io_span){begin, stop});
    io_span text = io_trim((io_span){begin, stop});
    cell->quoted = closing && *closing != ')' && closing + 1 == text.end;
    cell->text = cell->quoted ? io_trim((io_span){begin + 1, closing}) : text;
    cells->done = stop == end;
    return true;
}

io_span io_cell_at(io_span line, char separator, size_t column) {
    io_cells cells = io_split(line, separator);
    io_cell cell;
    for (size_t i = 0; io_next_cell(&cells, &cell); i++)
        if (i == column)
            return cell.text;
    return (io_span){line.end, line.end};
}

/* Rewrites a decimal comma, a typeset minus and Fortran's exponents (1D+03, 0.1-119) as the library
 * reads them, and drops the blanks and the doubled sign in "1 + 2i" and "1+-2j". */
static io_span respell(io_span cell, char *plain) {
    char *next = plain;
    bool imaginary = io_is_one_of(cell.end[-1], "ijIJ");
    for (const char *c = cell.begin; c < cell.end; c++) {
        bool after_digit = c > cell.begin && io_is_digit(c[-1]);
        bool after_sign = next > plain && io_is_one_of(next[-1], "+-");
        char following = (char)(c + 1 < cell.end ? c[1] : '\0');
        if (after_digit && cell.end - c == 4 && io_is_one_of(*c, "+-") && following != '0' &&
            !imaginary && io_contains((io_span){cell.begin, c}, '.'))
            *next++ = 'e';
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
    if (io_starts_with_error_value(cell) || io_is_listed(cell, "N/A n.a. null ?") ||
        (io_length(cell) == 2 && io_starts_with(cell, "NA")))
        return IO_CELL_MISSING;
    size_t digits = 0, others = 0, dashes = 0;
    for (const char *c = cell.begin; c < cell.end; c++) {
        digits += io_is_digit(*c);
        dashes += *c == '-';
        others += !io_is_digit(*c) && !io_is_one_of(*c, "+-.,' eE");
    }
    bool date = io_is_digit(*cell.begin) &&
                ((dashes == 2 && !io_contains(cell, '.')) ||
                 (io_length(cell) > 7 && cell.begin[2] == '.' && cell.begin[5] == '.'));
    bool starts_as_number = io_is_one_of(*cell.begin, "0123456789+-.");
    return starts_as_number && digits > 0 && others <= 1 && !date ? IO_CELL_DAMAGED : IO_CELL_WORD;
}

/* NumPy's (1+2j) or Fortran's (1.0,2.0). Around one real number, brackets may mean a minus. */
static io_value read_bracketed(io_span inner, gb_precision precision) {
    const char *comma = memchr(inner.begin, ',', io_length(inner));
    if (inner.end[-1] == 'j')
        return io_read_cell(inner, precision);
    if (!comma || !io_contains((io_span){inner.begin, comma}, '.'))
        return (io_value){IO_CELL_WORD, 0, 0};
    io_value real = io_read_cell(io_trim((io_span){inner.begin, comma}), precision);
    io_value imaginary = io_read_cell(io_trim((io_span){comma + 1, inner.end}), precision);
    io_cell_kind kind = real.kind == IO_CELL_REAL ? imaginary.kind : real.kind;
    kind = kind == IO_CELL_REAL ? IO_CELL_COMPLEX : kind <= IO_CELL_COMPLEX ? IO_CELL_WORD : kind;
    return (io_value){kind, real.real, imaginary.real};
}

io_value io_read_cell(io_span cell, gb_precision precision) {
    if (io_is_empty(cell))
        return (io_value){IO_CELL_EMPTY, 0, 0};
    io_value value = read_plain(cell, precision);
    if (value.kind == IO_CELL_WORD && io_length(cell) <= LONGEST_NUMBER) {
        char plain[LONGEST_NUMBER + 1];
        bool bracketed = io_length(cell) > 3 && *cell.begin == '(' && cell.end[-1] == ')' &&
                         !io_contains((io_span){cell.begin + 1, cell.end}, '(');
        value = bracketed ? read_bracketed((io_span){cell.begin + 1, cell.end - 1}, precision)
                          : read_plain(respell(cell, plain), precision);
    }
    if (value.kind == IO_CELL_WORD)
        value.kind = kind_of_text(cell);
    return value;
}

size_t io_count_in(io_span cell) {
    uint64_t value = 0;
    io_number number = io_parse_count(cell.begin, cell.end, &value);
    return number.outcome == IO_NUMBER_OK && number.end == cell.end ? value : SIZE_MAX;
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

io_shape io_shape_of(io_span line, char separator) {
    io_shape shape = {.first.text = {line.begin, line.begin}};
    io_cells cells = io_split(line, separator);
    for (io_cell cell; io_next_cell(&cells, &cell); shape.cells++) {
        io_cell_kind kind = io_kind_of(cell.text);
        uint64_t bit = shape.cells < IO_SHAPE_CELLS ? UINT64_C(1) << shape.cells : 0;
        if (kind == IO_CELL_EMPTY)
            continue;
        if (shape.filled++ == 0) {
            shape.margin = shape.cells;
            shape.first = cell;
            shape.starts_as_number = kind != IO_CELL_WORD || io_is_digit(*cell.text.begin);
        }
        shape.counts_from_zero = (shape.filled == 1 || shape.counts_from_zero) &&
                                 io_count_in(cell.text) == shape.filled - 1;
        shape.width = shape.cells + 1;
        shape.words += kind == IO_CELL_WORD;
        shape.numbers += io_is_numeric(kind);
        shape.number_bits |= io_is_numeric(kind) ? bit : 0;
        for (const char *c = cell.text.begin; kind == IO_CELL_WORD && c < cell.text.end; c++)
            shape.letter_bits |= io_is_letter(*c) || io_is_one_of(*c, "([%") ? bit : 0;
    }
    return shape;
}
