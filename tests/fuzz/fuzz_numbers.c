/* Numeric text, as a matrix and as a signal. */
#include "tests/fuzz/fuzzing.h"

#include <stdlib.h>

typedef gb_status reader(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix);

static void read_twice(reader *read, const uint8_t *data, size_t size, gb_precision precision) {
    io_matrix first, second;
    const char *path = fuzz_file(data, size, 0);
    if (!fuzz_accepted(read(path, NULL, precision, &first), path))
        return;
    fuzz_require(read(fuzz_file(data, size, 1 + size % 3), NULL, precision, &second) == GB_OK);
    fuzz_compare(&first, &second, precision);
    fuzz_require(read == io_read_matrix || first.columns == 2);
    free(first.values);
    free(second.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_twice(io_read_matrix, data, size, size % 2 ? GB_F32 : GB_F64);
    read_twice(io_read_signal, data, size, size % 2 ? GB_F64 : GB_F32);
    return 0;
}
