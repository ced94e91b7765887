/* Numeric text, as a matrix and as a signal. */
#include "tests/fuzz/fuzzing.h"

#include "base/host.h"

#include <stdlib.h>

typedef gb_status reader(const char *source, const io_table_options *options,
                         gb_precision precision, io_matrix *matrix);

static void read_twice(reader *read, const io_table_options *options, const uint8_t *data,
                       size_t size, gb_precision precision) {
    io_matrix first, second;
    const char *path = fuzz_file(data, size, 0);
    if (!fuzz_accepted(read(path, options, precision, &first), path))
        return;
    fuzz_require(read(fuzz_file(data, size, options && options->skip ? 0 : 1 + size % 3), options,
                      precision, &second) == GB_OK);
    fuzz_compare(&first, &second, precision);
    fuzz_require(read == io_read_matrix || first.columns == 2);
    free(first.values);
    free(second.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const io_table_options choices[] = {
        {.columns = "all", .header = IO_HEADER_NO},
        {.columns = "3,1", .skip = 2},
        {.columns = "b", .header = IO_HEADER_YES},
        {.columns = "2-last", .separator = "tab"},
        {.separator = "none"},
    };
    const io_table_options *options = size % 4 < 2 ? NULL : &choices[size % GB_COUNT_OF(choices)];
    read_twice(io_read_matrix, options, data, size, size % 2 ? GB_F32 : GB_F64);
    read_twice(io_read_signal, options, data, size, size % 2 ? GB_F64 : GB_F32);
    return 0;
}
