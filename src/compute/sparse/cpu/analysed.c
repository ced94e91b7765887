#include "compute/sparse/cpu/analysed.h"

#include "base/status.h"
#include "compute/providers/library.h"

enum { FROM_ZERO = 0, AS_IS = 10 };
enum { SUCCESS = 0, ALLOCATION_FAILED = 2, NOT_SUPPORTED = 6 };
enum { EXPECTED_CALLS = 100000 }; /* so many that any analysis pays */

typedef struct {
    int type, triangle, diagonal;
} description;
static const description general = {20, 40, 50};

typedef int create_routine(void **handle, int base, int rows, int columns, const int *starts,
                           const int *ends, const int *column_indices, const void *values);
typedef int hint_routine(void *handle, int form, description, int calls);
typedef int handle_routine(void *handle);
typedef int float_product(int form, float, void *handle, description, const void *x, float,
                          void *y);
typedef int double_product(int form, double, void *handle, description, const void *x, double,
                           void *y);

static gb_status check(int status, const char *what) {
    if (status == SUCCESS)
        return GB_OK;
    if (status == ALLOCATION_FAILED)
        return gb_fail(GB_NO_MEMORY, "out of host memory in the sparse library's %s", what);
    return gb_fail(GB_FAILED, "the sparse library's %s failed with status %d", what, status);
}

/* A matrix that the library cannot tune for is still multiplied. */
static gb_status check_tuning(int status) {
    return status == NOT_SUPPORTED ? GB_OK : check(status, "analysis");
}

static gb_status hand_over(const gb_library *library, const gb_csr *csr, gb_analysed *matrix) {
    bool is_double = matrix->is_double = csr->precision == GB_F64;
    create_routine *create = gb_library_symbol(library, is_double ? "mkl_sparse_d_create_csr"
                                                                  : "mkl_sparse_s_create_csr");
    hint_routine *expect_products = gb_library_symbol(library, "mkl_sparse_set_mv_hint");
    handle_routine *optimize = gb_library_symbol(library, "mkl_sparse_optimize");
    matrix->multiply =
        gb_library_symbol(library, is_double ? "mkl_sparse_d_mv" : "mkl_sparse_s_mv");
    matrix->destroy = gb_library_symbol(library, "mkl_sparse_destroy");
    if (!create || !expect_products || !optimize || !matrix->multiply || !matrix->destroy)
        return gb_library_lacks(library, "the inspector-executor routines");
    GB_TRY(check(create(&matrix->handle, FROM_ZERO, (int)csr->rows, (int)csr->columns,
                        csr->row_starts, csr->row_starts + 1, csr->column_indices, csr->values),
                 "set-up"));
    GB_TRY(check_tuning(expect_products(matrix->handle, AS_IS, general, EXPECTED_CALLS)));
    return check_tuning(optimize(matrix->handle));
}

gb_status gb_analyse(gb_cpu *cpu, const gb_csr *csr, gb_analysed *matrix) {
    gb_library *library = NULL;
    GB_TRY(gb_cpu_library(cpu, GB_SPARSE_ROUTINES, &library));
    if (!library)
        return GB_OK;
    gb_library_call call;
    GB_TRY(gb_library_enter(cpu, GB_SPARSE_ROUTINES, &call));
    gb_status status = hand_over(library, csr, matrix);
    gb_library_leave(&call);
    return status;
}

void gb_forget_analysed(gb_analysed *matrix) {
    if (matrix->handle)
        (void)matrix->destroy(matrix->handle); /* fails only for a handle that it never made */
    *matrix = (gb_analysed){0};
}

gb_status gb_multiply_analysed(gb_cpu *cpu, const gb_analysed *a, const void *x, void *y) {
    gb_library_call call;
    GB_TRY(gb_library_enter(cpu, GB_SPARSE_ROUTINES, &call));
    int status = a->is_double
                     ? ((double_product *)a->multiply)(AS_IS, 1, a->handle, general, x, 0, y)
                     : ((float_product *)a->multiply)(AS_IS, 1, a->handle, general, x, 0, y);
    gb_library_leave(&call);
    return check(status, "product");
}
