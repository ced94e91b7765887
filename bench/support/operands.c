#include "bench/support/operands.h"

#include "base/host.h"
#include "base/status.h"

#include <string.h>

gb_status add_operand(problem *loaded, const io_matrix *matrix, gb_precision precision) {
    size_t bytes = matrix->rows * matrix->columns * gb_element_size(precision);
    GB_TRY(problem_add_input(loaded, matrix->values, bytes, false));
    problem_add_to_checksum(loaded, matrix->values, bytes);
    return GB_OK;
}

gb_status read_operands(const case_spec *spec, const char *const *paths, size_t path_count,
                        problem *loaded, io_matrix *a, io_matrix *b) {
    GB_TRY(io_read_matrix(paths[0], NULL, spec->precision, a));
    GB_TRY(add_operand(loaded, a, spec->precision));
    if (path_count > 1) {
        GB_TRY(io_read_matrix(paths[1], NULL, spec->precision, b));
    } else {
        *b = (io_matrix){a->rows, a->columns, gb_host_allocate(loaded->arrays[0].bytes, 1)};
        if (!b->values)
            return GB_NO_MEMORY;
        memcpy(b->values, a->values, loaded->arrays[0].bytes);
    }
    return add_operand(loaded, b, spec->precision);
}
