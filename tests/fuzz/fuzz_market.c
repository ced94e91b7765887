/* Matrix Market files. What is accepted must be valid compressed rows, wherever the blocks fall. */
#include "base/host.h"
#include "compute/sparse/sparse.h"
#include "io/sparse/csr.h"
#include "tests/fuzz/fuzzing.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gb_precision precision = size % 2 ? GB_F32 : GB_F64;
    gb_csr a, b;
    const char *path = fuzz_file(data, size, 0);
    if (!fuzz_accepted(io_read_csr(path, precision, &a), path))
        return 0;
    fuzz_require(a.rows > 0 && a.columns > 0 && a.row_starts[0] == 0);
    fuzz_require(gb_check_csr(&a, 1) == GB_OK);
    size_t entries = (size_t)a.row_starts[a.rows];
    for (size_t i = 0; i < entries; i++)
        fuzz_require(isfinite(gb_element(a.values, precision, i)));

    fuzz_require(io_read_csr(fuzz_file(data, size, 1 + size % 3), precision, &b) == GB_OK);
    fuzz_require(a.rows == b.rows && a.columns == b.columns);
    fuzz_require(memcmp(a.row_starts, b.row_starts, (a.rows + 1) * sizeof(int32_t)) == 0);
    fuzz_require(memcmp(a.column_indices, b.column_indices, entries * sizeof(int32_t)) == 0);
    fuzz_require(memcmp(a.values, b.values, entries * gb_element_size(precision)) == 0);
    io_csr_free(&a);
    io_csr_free(&b);
    return 0;
}
