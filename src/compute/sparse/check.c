#include "base/status.h"
#include "base/threads.h"
#include "compute/sparse/sparse.h"

enum { THREADED_FROM_ENTRIES = 1 << 16 };

static bool is_valid_row(const gb_csr *csr, size_t row) {
    int32_t first = csr->row_starts[row], end = csr->row_starts[row + 1], previous = -1;
    if (first < 0 || first > end || end > csr->row_starts[csr->rows])
        return false;
    bool rising = true;
    for (int32_t at = first; at < end; at++) {
        rising &= csr->column_indices[at] > previous;
        previous = csr->column_indices[at];
    }
    return rising && previous < (int32_t)csr->columns;
}

static int team_for(const gb_csr *csr, int threads) {
    return csr->row_starts[csr->rows] < THREADED_FROM_ENTRIES ? 1 : gb_team(threads);
}

gb_status gb_check_csr(const gb_csr *csr, int threads) {
    size_t invalid = csr->rows;
#pragma omp parallel for num_threads(team_for(csr, threads)) reduction(min : invalid)
    for (size_t row = 0; row < csr->rows; row++)
        if (!is_valid_row(csr, row) && row < invalid)
            invalid = row;
    if (invalid == csr->rows)
        return GB_OK;
    return gb_fail(GB_INVALID,
                   "row %zu of the sparse matrix, counted from 0, is not valid: the rows' starts "
                   "must not fall, and its columns must rise within 0 to %d",
                   invalid, (int32_t)csr->columns - 1);
}
