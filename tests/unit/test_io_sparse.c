/* Matrix Market files and sparse MAT variables. */
#include "base/host.h"
#include "io/samples.h"
#include "io/sparse/csr.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

static void expect_dense(const char *source, size_t rows, size_t columns, const double *wanted) {
    for (gb_precision precision = GB_F32; precision <= GB_F64; precision++) {
        io_matrix matrix;
        assert_ok(io_read_matrix(source, NULL, precision, &matrix));
        assert_true(matrix.rows == rows && matrix.columns == columns);
        for (size_t i = 0; i < rows * columns; i++)
            require(gb_element(matrix.values, precision, i) == wanted[i], "value %zu is wrong", i);
        free(matrix.values);
    }
}

static void every_form_gives_the_same_matrix(void **state) {
    (void)state;
    static const char *const files[] = {
        GENERAL "3 3 5\n1 1 4\n2 1 -1\n1 2 -1\n3 2 2\n2 3 2\n",
        GENERAL "% repeated\n\n3 3 7\n2 3 2\n1 1 1.5\n3 2 2\n2 1 -1\n1 2 -1\n1 1 2.5\n3 3 0",
        BANNER
        "coordinate integer symmetric\r\n%\r\n 3\t3  3 \r\n1 1 4\r\n2 1 -1\r\n3 2 +2\r\n\r\n",
        "\xef\xbb\xbf%matrixmarket MATRIX Coordinate Real Symmetric\n3 3 3\n1 1 4\n1 2 -1\n2 3 2\n",
        BANNER
        "coordinate double hermitian\n3 3 3\n1.0e+00 1.0e+00 0.4D+01\n2 1 -1.\n3 2 2 % last\n",
        BANNER "array real general\n3 3\n4\n-1\n0\n-1\n0\n2\n0\n2\n0\n",
        BANNER "array integer symmetric\n3 3\n4\n-1\n0\n0\n2\n0\n"};
    for (size_t i = 0; i < GB_COUNT_OF(files); i++)
        expect_dense(scratch_text("a.mtx", files[i]), 3, 3,
                     (double[]){4, -1, 0, -1, 0, 2, 0, 2, 0});
    expect_dense(scratch_text("a.mtx", BANNER "array real general\n2 3\n1\n4\n2\n5\n3\n6\n"), 2, 3,
                 (double[]){1, 2, 3, 4, 5, 6});
    expect_dense(scratch_text("a.mtx", BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n"), 2,
                 2, (double[]){0, 1, 1, 1});
    expect_dense(scratch_text("a.mtx", BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n"), 3, 3,
                 (double[]){0, -1, -2, 1, 0, -3, 2, 3, 0});
    expect_dense(scratch_text("a.mtx", GENERAL "1 2 0\n"), 1, 2, (double[]){0, 0});
}

static void rows_come_sorted_and_merged(void **state) {
    (void)state;
    gb_csr csr;
    assert_ok(io_read_csr(
        scratch_text("a.mtx", GENERAL "3 4 5\n3 4 1\n1 2 0\n3 1 2\n3 4 4\n3 2 8\n"), GB_F32, &csr));
    assert_memory_equal(csr.row_starts, ((int32_t[]){0, 1, 1, 4}), 4 * sizeof(int32_t));
    assert_memory_equal(csr.column_indices, ((int32_t[]){1, 0, 1, 3}), 4 * sizeof(int32_t));
    assert_memory_equal(csr.values, ((float[]){0, 2, 8, 5}), 4 * sizeof(float));
    io_csr_free(&csr);
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"2 2 1\n1 1 5\n", "line 1: a sparse matrix comes as"},
        {BANNER "coordinate complex general\n1 1 1\n1 1 1 2\n", "complex"},
        {BANNER "coordinate real\n1 1 1\n1 1 1\n", "general symmetric"},
        {BANNER "array pattern general\n1 1\n1\n", "'pattern'"},
        {BANNER "coordinate real symmetric\n2 3 1\n1 1 1\n",
         "line 2: a symmetric matrix is square"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "line 4: this entry is above"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "line 3: a skew"},
        {BANNER "coordinate pattern general\n2 2 1\n1 1 7\n", "line 3: '7' is one item too many"},
        {GENERAL "2 2\n1 1 1\n", "line 2: the count of entries is missing"},
        {GENERAL "2 2 2\n1 1 1\n", "cut short"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", "call for 1 entries, one a line, and 2 lines follow"},
        {GENERAL "2 2 1\n0 1 1\n", "line 3: the row is 0, and must be from 1 to 2"},
        {GENERAL "2 2 1\n1 3 1\n", "line 3: the column is 3"},
        {GENERAL "2 2 1\n1.5 1 1\n", "line 3: '1.5' is not the row"},
        {GENERAL "2 2 1\n1 1\n", "line 3: the value is missing"},
        {GENERAL "2 2 1\n1 1 nan\n", "line 3"},
        {GENERAL "2 2 2\n1 2 3e38\n1 2 3e38\n", "row 1, column 2: 6e+38 overflows"},
        {GENERAL "0 0 0\n", "empty"},
        {GENERAL "3000000000 1 1\n1 1 1\n", "at most 2147483647"},
        {BANNER "array real general\n4294967296 4294967296\n1\n", "at most 2147483647"}};
    gb_csr csr;
    for (size_t i = 0; i < GB_COUNT_OF(faults); i++)
        assert_refused(io_read_csr(scratch_text("a.mtx", faults[i][0]), GB_F32, &csr), GB_INVALID,
                       faults[i][1]);
}

static void only_a_matrix_that_fits_is_made_dense(void **state) {
    (void)state;
    io_matrix matrix;
    io_samples samples;
    const char *path = scratch_text("a.mtx", GENERAL "100000 2000000000 1\n1 1 1\n");
    assert_refused(io_read_matrix(path, NULL, GB_F64, &matrix), GB_INVALID, "of memory");
    assert_refused(io_read_signal(path, NULL, GB_F64, &matrix), GB_INVALID, "Matrix Market");
    assert_refused(io_read_samples(path, &(io_samples_options){0}, &samples), GB_INVALID,
                   "Matrix Market");
}

#ifdef HAVE_MATIO
#include <matio.h>

static matvar_t *sparse_variable(const char *name, mat_uint32_t last_row) {
    mat_sparse_t stored = {3,
                           (mat_uint32_t[]){0, 1, last_row},
                           3,
                           (mat_uint32_t[]){0, 2, 2, 3},
                           4,
                           3,
                           (double[]){1, 2, 3}};
    return Mat_VarCreate(name, MAT_C_SPARSE, MAT_T_DOUBLE, 2, (size_t[]){2, 3}, &stored, 0);
}

static void mat_variables_are_read_and_checked(void **state) {
    (void)state;
    for (int compressed = 0; compressed < 2; compressed++) {
        matvar_t *problem =
            Mat_VarCreateStruct("Problem", 2, (size_t[]){1, 1}, (const char *[]){"A"}, 1);
        Mat_VarSetStructFieldByName(problem, "A", 0, sparse_variable("A", 0));
        matvar_t *variables[] = {sparse_variable("S", 0), sparse_variable("beyond", 2), problem,
                                 Mat_VarCreate("full", MAT_C_DOUBLE, MAT_T_DOUBLE, 2,
                                               (size_t[]){1, 1}, (double[]){1}, 0)};
        mat_t *file = Mat_CreateVer(scratch_path("s.mat"), NULL, MAT_FT_MAT5);
        for (size_t i = 0; i < GB_COUNT_OF(variables); i++) {
            assert_int_equal(Mat_VarWrite(file, variables[i], (enum matio_compression)compressed),
                             0);
            Mat_VarFree(variables[i]);
        }
        Mat_Close(file);
        expect_dense(scratch_path("s.mat:S"), 2, 3, (double[]){1, 0, 3, 2, 0, 0});
        expect_dense(scratch_path("s.mat:Problem"), 2, 3, (double[]){1, 0, 3, 2, 0, 0});
        gb_csr csr;
        assert_ok(io_read_csr(scratch_path("s.mat:S"), GB_F64, &csr));
        assert_memory_equal(csr.column_indices, ((int32_t[]){0, 2, 0}), 3 * sizeof(int32_t));
        io_csr_free(&csr);
        assert_refused(io_read_csr(scratch_path("s.mat:beyond"), GB_F64, &csr), GB_INVALID,
                       "damaged");
        assert_refused(io_read_csr(scratch_path("s.mat:full"), GB_F64, &csr), GB_INVALID,
                       "not a sparse matrix");
    }
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_matrix),
        cmocka_unit_test(rows_come_sorted_and_merged),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(only_a_matrix_that_fits_is_made_dense),
#ifdef HAVE_MATIO
        cmocka_unit_test(mat_variables_are_read_and_checked),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
