/* A counting sort puts the entries into their rows. Most files list them so that each row is then
 * in order already; the other rows are sorted, and their repeated entries summed. */
#include "io/sparse/entries.h"

#include "base/capacity.h"
#include "base/host.h"
#include "base/status.h"
#include "io/sparse/csr.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t *starts, *columns;
    double *values;
} compressed;

static gb_status beyond_indices(const io_entries *entries) {
    return gb_fail(GB_INVALID, "%s: a sparse matrix has at most %d rows, columns and entries",
                   entries->name, INT32_MAX);
}

gb_status io_check_entries(const io_entries *entries) {
    if (entries->rows == 0 || entries->columns == 0)
        return gb_fail(GB_INVALID, "%s is empty: its size is %zu x %zu", entries->name,
                       entries->rows, entries->columns);
    if (gb_max(gb_max(entries->rows, entries->columns), entries->count) > INT32_MAX)
        return beyond_indices(entries);
    char what[GB_MESSAGE_SIZE];
    snprintf(what, sizeof what, "%s: a sparse matrix of %zu rows and %zu entries", entries->name,
             entries->rows, entries->count);
    size_t stored = (entries->mirror ? 2 : 1) * (sizeof(int32_t) + sizeof(double));
    return io_check_memory(what, (double)entries->count * (double)(sizeof(io_entry) + stored) +
                                     (double)entries->rows * sizeof(int32_t));
}

gb_status io_allocate_entries(io_entries *entries) {
    GB_TRY(io_check_entries(entries));
    entries->list = gb_host_allocate(entries->count, sizeof(io_entry));
    return entries->list ? GB_OK : GB_NO_MEMORY;
}

static bool is_mirrored(const io_entries *entries, const io_entry *entry) {
    return entries->mirror && entry->row != entry->column;
}

static void place(const compressed *rows, int32_t row, int32_t column, double value) {
    int32_t at = rows->starts[row + 1]++;
    rows->columns[at] = column;
    rows->values[at] = value;
}

/* starts[row + 2] first counts a row. Summed up, starts[row + 1] is the row's next free place, and
 * so ends as the start of the row after it. */
static void sort_into_rows(const io_entries *entries, const compressed *rows) {
    const io_entry *end = entries->list + entries->count;
    memset(rows->starts, 0, (entries->rows + 2) * sizeof *rows->starts);
    for (const io_entry *entry = entries->list; entry < end; entry++) {
        rows->starts[(size_t)entry->row + 2]++;
        if (is_mirrored(entries, entry))
            rows->starts[(size_t)entry->column + 2]++;
    }
    for (size_t row = 0; row < entries->rows; row++)
        rows->starts[row + 2] += rows->starts[row + 1];
    for (const io_entry *entry = entries->list; entry < end; entry++) {
        place(rows, entry->row, entry->column, entry->value);
        if (is_mirrored(entries, entry))
            place(rows, entry->column, entry->row, entries->mirror * entry->value);
    }
}

/* Ties go by value, so that a sum does not depend on the file's order, and symmetry is kept. */
static int by_column(const void *first, const void *second) {
    const io_entry *a = first, *b = second;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static gb_status sort_row(int32_t *columns, double *values, size_t length) {
    size_t rising = 1;
    while (rising < length && columns[rising - 1] < columns[rising])
        rising++;
    if (rising >= length)
        return GB_OK;
    io_entry *row = gb_host_allocate(length, sizeof *row);
    if (!row)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < length; i++)
        row[i] = (io_entry){0, columns[i], values[i]};
    qsort(row, length, sizeof *row, by_column);
    for (size_t i = 0; i < length; i++) {
        columns[i] = row[i].column;
        values[i] = row[i].value;
    }
    free(row);
    return GB_OK;
}

/* In place, since nothing is written beyond what has been read. */
static gb_status merge_rows(const io_entries *entries, const compressed *rows,
                            gb_precision precision) {
    int32_t at = 0, kept = 0;
    for (size_t row = 0; row < entries->rows; row++) {
        int32_t end = rows->starts[row + 1];
        GB_TRY(sort_row(rows->columns + at, rows->values + at, (size_t)(end - at)));
        while (at < end) {
            int32_t column = rows->columns[at];
            double sum = rows->values[at++];
            while (at < end && rows->columns[at] == column)
                sum += rows->values[at++];
            float single = (float)sum;
            if (!isfinite(precision == GB_F64 ? sum : single))
                return gb_fail(GB_INVALID, "%s, row %zu, column %d: %g %s", entries->name, row + 1,
                               column + 1, sum,
                               isfinite(sum) ? "overflows single precision (f32)"
                                             : "is not a finite number");
            size_t size = gb_element_size(precision);
            memcpy((char *)rows->values + kept * size,
                   precision == GB_F64 ? (void *)&sum : (void *)&single, size);
            rows->columns[kept++] = column;
        }
        rows->starts[row + 1] = kept;
    }
    return GB_OK;
}

gb_status io_compress_entries(const io_entries *entries, gb_precision precision, gb_csr *csr) {
    size_t stored = entries->count;
    for (size_t i = 0; i < entries->count; i++)
        stored += is_mirrored(entries, &entries->list[i]);
    if (stored > INT32_MAX)
        return beyond_indices(entries);
    compressed rows = {gb_host_allocate(entries->rows + 2, sizeof(int32_t)),
                       gb_host_allocate(stored, sizeof(int32_t)),
                       gb_host_allocate(stored, sizeof(double))};
    *csr = (gb_csr){entries->rows, entries->columns, precision,
                    rows.starts,   rows.columns,     rows.values};
    gb_status status = GB_NO_MEMORY;
    if (rows.starts && rows.columns && rows.values) {
        sort_into_rows(entries, &rows);
        status = merge_rows(entries, &rows, precision);
    }
    if (status != GB_OK)
        io_csr_free(csr);
    return status;
}
