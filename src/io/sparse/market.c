#include "io/sparse/market.h"

#include "base/host.h"
#include "io/sparse/csr.h"
#include "io/sparse/entries.h"
#include "io/table/cells.h"
#include "io/text/rows.h"

#include <math.h>
#include <stdlib.h>

enum { BELOW_DIAGONAL, ABOVE_DIAGONAL }; /* marks */

typedef struct {
    bool is_array; /* values alone, column by column */
    bool is_pattern;
    gb_precision precision;
    io_entries entries;
} market;

/* Gives the banner's words after the first. Some collections begin it with a single %. */
static bool find_banner(const io_text *text, io_span *words, size_t *line) {
    io_span lines = text->prologue;
    for (*line = 1; !io_is_empty(lines) && io_next_line(&lines, words) == GB_OK; ++*line)
        if (io_is_listed(io_next_word(words), "%%MatrixMarket %MatrixMarket"))
            return true;
    return false;
}

bool io_is_market(const io_text *text) {
    io_span words;
    size_t line;
    return find_banner(text, &words, &line);
}

static gb_status expect_word(io_span word, const char *choices) {
    if (io_is_listed(word, choices))
        return GB_OK;
    return gb_fail(GB_INVALID, "the banner has '%s' where it needs one of: %s", io_show(word).text,
                   choices);
}

static gb_status read_banner(io_span words, market *file) {
    io_span object = io_next_word(&words), format = io_next_word(&words);
    io_span field = io_next_word(&words), symmetry = io_next_word(&words);
    if (io_is_listed(field, "complex"))
        return gb_fail(GB_INVALID, "the matrix is complex, and real numbers are needed");
    file->is_array = io_is_listed(format, "array");
    file->is_pattern = io_is_listed(field, "pattern");
    GB_TRY(expect_word(object, "matrix"));
    GB_TRY(expect_word(format, "coordinate array"));
    GB_TRY(expect_word(field, file->is_array ? "real double integer unsigned-integer"
                                             : "real double integer unsigned-integer pattern"));
    GB_TRY(expect_word(symmetry, "general symmetric skew-symmetric hermitian"));
    if (!io_is_listed(symmetry, "general"))
        file->entries.mirror = io_is_listed(symmetry, "skew-symmetric") ? -1 : 1;
    return GB_OK;
}

static gb_status take_value(io_span *line, gb_precision precision, double *value) {
    io_span word = io_next_word(line);
    io_number number = io_parse_real(word, precision, value);
    if (number.outcome == IO_NUMBER_OK && number.end == word.end)
        return GB_OK;
    if (io_is_empty(word))
        return gb_fail(GB_INVALID, "the value is missing");
    io_value cell = io_read_cell(word, precision);
    *value = cell.real;
    return cell.kind == IO_CELL_REAL ? GB_OK : io_refuse_cell(word, cell.kind, precision);
}

/* MATLAB's `save -ascii` and NumPy's savetxt write 3 as 3.0000000e+00. */
static gb_status take_count(io_span *line, const char *what, size_t *count) {
    io_span word = io_next_word(line);
    uint64_t whole = 0;
    io_number number = io_parse_count(word.begin, word.end, &whole);
    *count = whole;
    if (number.outcome == IO_NUMBER_OK && number.end == word.end)
        return GB_OK;
    if (io_is_empty(word))
        return gb_fail(GB_INVALID, "%s is missing", what);
    double value = 0;
    number = io_parse_double(word.begin, word.end, &value);
    if (number.outcome != IO_NUMBER_OK || number.end != word.end || value != floor(value) ||
        value < 0 || value >= 0x1p63)
        return gb_fail(GB_INVALID, "'%s' is not %s: whole numbers between spaces are needed",
                       io_show(word).text, what);
    *count = (size_t)value;
    return GB_OK;
}

static gb_status expect_end(io_span line, const char *form) {
    io_span extra = io_next_word(&line);
    if (io_is_empty(extra) || *extra.begin == '%')
        return GB_OK;
    return gb_fail(GB_INVALID, "'%s' is one item too many: by the banner, this line is %s",
                   io_show(extra).text, form);
}

/* A symmetric array lists its lower triangle, and a skew-symmetric one what is below the diagonal.
 */
static size_t first_listed_row(const io_entries *entries, size_t column) {
    return entries->mirror ? column + (entries->mirror < 0) : 0;
}

static gb_status read_sizes(io_span line, market *file) {
    io_entries *entries = &file->entries;
    GB_TRY(take_count(&line, "the count of rows", &entries->rows));
    GB_TRY(take_count(&line, "the count of columns", &entries->columns));
    if (entries->mirror && entries->rows != entries->columns)
        return gb_fail(GB_INVALID, "a symmetric matrix is square, and this one is %zu x %zu",
                       entries->rows, entries->columns);
    if (!file->is_array) {
        GB_TRY(take_count(&line, "the count of entries", &entries->count));
        return expect_end(line, "ROWS COLUMNS ENTRIES");
    }
    entries->count = entries->mirror
                         ? gb_product(entries->rows, entries->rows + entries->mirror) / 2
                         : gb_product(entries->rows, entries->columns);
    return expect_end(line, "ROWS COLUMNS");
}

static gb_status take_index(io_span *line, const char *what, size_t size, int32_t *index) {
    size_t number = 0;
    GB_TRY(take_count(line, what, &number));
    if (number == 0 || number > size)
        return gb_fail(GB_INVALID, "%s is %zu, and must be from 1 to %zu", what, number, size);
    *index = (int32_t)(number - 1);
    return GB_OK;
}

static gb_status read_entry(const io_row *row, void *context) {
    if (row->index == 0) /* the sizes */
        return GB_OK;
    const market *file = context;
    io_entry *entry = &file->entries.list[row->index - 1];
    io_span line = row->text;
    if (file->is_array) {
        GB_TRY(take_value(&line, file->precision, &entry->value));
        return expect_end(line, "one VALUE");
    }
    GB_TRY(take_index(&line, "the row", file->entries.rows, &entry->row));
    GB_TRY(take_index(&line, "the column", file->entries.columns, &entry->column));
    entry->value = 1;
    if (!file->is_pattern)
        GB_TRY(take_value(&line, file->precision, &entry->value));
    if (entry->row != entry->column)
        io_mark(row, entry->row > entry->column ? BELOW_DIAGONAL : ABOVE_DIAGONAL);
    else if (file->entries.mirror < 0 && entry->value != 0)
        return gb_fail(GB_INVALID, "a skew-symmetric matrix has zeros on its diagonal");
    return expect_end(line, file->is_pattern ? "ROW COLUMN" : "ROW COLUMN VALUE");
}

/* Gives an array's values their places, and drops its zeros. */
static void place_array(io_entries *entries) {
    const io_entry *listed = entries->list;
    entries->count = 0;
    for (size_t column = 0; column < entries->columns; column++)
        for (size_t row = first_listed_row(entries, column); row < entries->rows; row++, listed++)
            if (listed->value != 0)
                entries->list[entries->count++] =
                    (io_entry){(int32_t)row, (int32_t)column, listed->value};
}

static gb_status read_entries(const io_text *text, market *file, io_rows *rows) {
    io_entries *entries = &file->entries;
    GB_TRY(io_check_entries(entries));
    GB_TRY(io_count_rows(text, sizeof(io_entry), 0, NULL, NULL, rows));
    if (rows->count != entries->count + 1)
        return io_fail_at(text, text->head[0].number,
                          "these sizes call for %zu entries, one a line, and %zu lines follow%s",
                          entries->count, rows->count - 1,
                          rows->count <= entries->count ? "; is the file cut short?" : "");
    GB_TRY(io_allocate_entries(entries));
    GB_TRY(io_visit_rows(rows, IO_THREADED, read_entry, file));
    if (file->is_array)
        place_array(entries);
    /* Mirroring both triangles would double every entry. */
    const size_t *first = rows->findings.marked_line;
    if (entries->mirror && first[BELOW_DIAGONAL] && first[ABOVE_DIAGONAL])
        return io_fail_at(text, first[ABOVE_DIAGONAL],
                          "this entry is above the diagonal and that of line %zu below, but a "
                          "symmetric file lists one triangle; if it lists both, make the banner "
                          "say general",
                          first[BELOW_DIAGONAL]);
    return GB_OK;
}

gb_status io_read_market(const io_text *text, gb_precision precision, gb_csr *csr) {
    market file = {.precision = precision, .entries.name = text->name};
    io_span words;
    size_t line;
    if (!find_banner(text, &words, &line))
        return io_fail_at(text, 1,
                          "a sparse matrix comes as a MAT variable or a Matrix Market file, which "
                          "opens with a banner such as %%%%MatrixMarket matrix coordinate real "
                          "general, and then ROWS COLUMNS ENTRIES");
    if (read_banner(words, &file) != GB_OK)
        return io_fail_at(text, line, "%s", gb_last_error());
    if (read_sizes(text->head[0].text, &file) != GB_OK)
        return io_fail_at(text, text->head[0].number, "%s", gb_last_error());
    io_rows rows = {0};
    gb_status status = read_entries(text, &file, &rows);
    if (status == GB_OK)
        status = io_compress_entries(&file.entries, precision, csr);
    free(rows.blocks);
    free(file.entries.list);
    return status;
}

gb_status io_read_dense_market(const io_text *text, gb_precision precision, io_matrix *matrix) {
    gb_csr csr;
    GB_TRY(io_read_market(text, precision, &csr));
    return io_csr_to_dense(text->name, &csr, matrix);
}

gb_status io_refuse_market(const io_text *text) {
    return gb_fail(
        GB_INVALID,
        "%s is in Matrix Market format, which serves for matrices alone; save it with one "
        "row a line",
        text->name);
}
