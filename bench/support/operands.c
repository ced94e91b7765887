#include "bench/support/operands.h"

#include <string.h>

static size_t bytes_of(const gb_case *problem, const gb_matrix *matrix) {
    return matrix->rows * matrix->columns * gb_element_size(problem->precision);
}

void add_operand(gb_case *problem, const char *name, const gb_matrix *matrix) {
    gb_add_array(problem, name, GB_INPUT, GB_REAL, matrix->rows, matrix->columns)->data =
        matrix->values;
    gb_add_to_checksum(problem, matrix->values, bytes_of(problem, matrix));
}

gb_status read_operands(gb_case *problem, gb_matrix *a, gb_matrix *b) {
    GB_TRY(gb_read_matrix(problem, 0, a));
    if (problem->path_count > 1) {
        GB_TRY(gb_read_matrix(problem, 1, b));
    } else {
        *b = (gb_matrix){a->rows, a->columns, gb_case_allocate(problem, bytes_of(problem, a), 1)};
        if (!b->values)
            return GB_NO_MEMORY;
        memcpy(b->values, a->values, bytes_of(problem, a));
    }
    add_operand(problem, "a", a);
    add_operand(problem, "b", b);
    return GB_OK;
}
