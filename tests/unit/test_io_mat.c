/* MAT files, written here through libmatio in each version that it can write. */
#include "base/files.h"
#include "base/host.h"
#include "io/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

static void a_mat_name_may_hold_text(void **state) {
    (void)state;
    io_matrix matrix;
    assert_ok(io_read_matrix(scratch_text("text.mat", "1 2\n"), NULL, GB_F32, &matrix));
    assert_int_equal(matrix.columns, 2);
    free(matrix.values);
}

#ifndef HAVE_MATIO

static void a_build_without_matio_says_so(void **state) {
    (void)state;
    io_matrix matrix;
    assert_refused(io_read_matrix("a.mat:A", NULL, GB_F32, &matrix), GB_INVALID,
                   "install libmatio");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_mat_name_may_hold_text),
                                       cmocka_unit_test(a_build_without_matio_says_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

#include <math.h>
#include <matio.h>

static enum matio_compression compression;

static void add(mat_t *file, const char *name, enum matio_classes class, enum matio_types type,
                size_t rows, size_t columns, void *data, int flags) {
    matvar_t *array = Mat_VarCreate(name, class, type, 2, (size_t[]){rows, columns}, data, flags);
    require(array && Mat_VarWrite(file, array, compression) == 0, "cannot write %s", name);
    Mat_VarFree(array);
}

static void write_variables(enum mat_ft version) {
    mat_t *file = Mat_CreateVer(scratch_path("all.mat"), NULL, version);
    require(file, "cannot create a MAT file");
    add(file, "A", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, 3, (double[]){1, 4, 2, 5, 3, 6}, 0);
    add(file, "y", MAT_C_INT16, MAT_T_INT16, 2, 1, (int16_t[]){-1, 7}, 0);
    mat_complex_split_t parts = {(float[]){1, 3}, (float[]){2, 4}};
    add(file, "z", MAT_C_SINGLE, MAT_T_SINGLE, 1, 2, &parts, MAT_F_COMPLEX);
    add(file, "bad", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, 1, (double[]){1e300, NAN}, 0);
    add(file, "text", MAT_C_CHAR, MAT_T_UINT8, 1, 2, "hi", 0);
    Mat_Close(file);
}

static void assert_values(io_matrix *matrix, size_t rows, size_t columns, const float *wanted) {
    assert_true(matrix->rows == rows && matrix->columns == columns);
    assert_memory_equal(matrix->values, wanted, rows * columns * sizeof *wanted);
}

static void check_numbers(void) {
    io_matrix m;
    assert_ok(io_read_matrix(scratch_path("all.mat:A"), NULL, GB_F32, &m));
    assert_values(&m, 2, 3, (float[]){1, 2, 3, 4, 5, 6});
    free(m.values);
    assert_ok(io_read_signal(scratch_path("all.mat:z"), NULL, GB_F32, &m));
    assert_values(&m, 2, 2, (float[]){1, 2, 3, 4});
    free(m.values);
    assert_ok(io_read_signal(scratch_path("all.mat:y"), NULL, GB_F32, &m));
    assert_values(&m, 2, 2, (float[]){-1, 0, 7, 0});
    free(m.values);
}

static void check_samples(void) {
    io_samples s;
    io_samples_options options = {.label_column = "y"};
    assert_ok(io_read_samples(scratch_path("all.mat:A"), &options, &s));
    assert_true(s.features.columns == 3 && s.labels[0] == -1 && s.labels[1] == 7);
    io_samples_free(&s);
    options.label_column = "2";
    assert_ok(io_read_samples(scratch_path("all.mat:A"), &options, &s));
    assert_values(&s.features, 2, 2, (float[]){1, 3, 4, 6});
    assert_true(s.labels[0] == 2 && s.labels[1] == 5);
    io_samples_free(&s);
    options.label_column = "A";
    assert_refused(io_read_samples(scratch_path("all.mat:A"), &options, &s), GB_INVALID,
                   "are 2 x 3");
    options =
        (io_samples_options){.label_column = "none", .min_features = 3, .label_optional = true};
    assert_ok(io_read_samples(scratch_path("all.mat:A"), &options, &s));
    assert_null(s.labels);
    io_samples_free(&s);
}

static void check_refusals(void) {
    static const char *const cases[][2] = {
        {"all.mat", "several variables (A, "},
        {"all.mat:B", "no variable 'B'; it has A, "},
        {"all.mat:z", "is complex"},
        {"all.mat:text", "not a numeric array"},
        {"all.mat:bad", "row 1, column 1: 1e+300 overflows"},
        {"none.mat:A", "No such file"},
    };
    io_matrix m;
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        assert_refused(io_read_matrix(scratch_path(cases[i][0]), NULL, GB_F32, &m), GB_INVALID,
                       cases[i][1]);
    assert_refused(io_read_matrix(scratch_path("all.mat:bad"), NULL, GB_F64, &m), GB_INVALID,
                   "row 2, column 1: nan");
    assert_refused(io_read_signal(scratch_path("all.mat:A"), NULL, GB_F64, &m), GB_INVALID,
                   "there are 3 columns");
}

static void each_version_reads_alike(void **state) {
    (void)state;
    static const enum mat_ft versions[] = {
        MAT_FT_MAT4,
        MAT_FT_MAT5,
        MAT_FT_MAT5,
        MAT_FT_DEFAULT,
#if defined(MAT73) && MAT73
        MAT_FT_MAT73
#endif
    };
    for (size_t i = 0; i < GB_COUNT_OF(versions); i++) {
        compression = i == 2 ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE;
        write_variables(versions[i]);
        check_numbers();
        check_samples();
        check_refusals();
    }
}

static void a_file_cut_short_is_never_misread(void **state) {
    (void)state;
    uint64_t seed = 1;
    double *values = test_random_array(&seed, GB_F64, 100);
    for (int form = 0; form < 3; form++) {
        compression = form == 2 ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE;
        mat_t *file =
            Mat_CreateVer(scratch_path("one.mat"), NULL, form ? MAT_FT_MAT5 : MAT_FT_MAT4);
        add(file, "A", MAT_C_DOUBLE, MAT_T_DOUBLE, 100, 1, values, 0);
        Mat_Close(file);
        char *bytes;
        size_t size;
        assert_ok(io_read_file(scratch_path("one.mat"), 1 << 20, &bytes, &size));
        for (size_t kept = size % 7; kept <= size; kept += 7) {
            io_matrix m;
            gb_status status =
                io_read_matrix(scratch_bytes("cut.mat", bytes, kept), NULL, GB_F64, &m);
            require(status == (kept < size ? GB_INVALID : GB_OK), "form %d, %zu of %zu bytes: %d",
                    form, kept, size, status);
            free(m.values);
        }
        free(bytes);
    }
    free(values);
}

static void what_libmatio_cannot_read_is_not_called_damaged(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"tests/fixtures/mat-object.mat", "a MATLAB object"},
        {"tests/fixtures/mat-object.mat:T", "table2array"},
#if defined(MAT73) && MAT73
        {"tests/fixtures/mat73-handle.mat:x", "such as a function handle"},
        {"tests/fixtures/mat73-python.mat", "scipy.io.savemat"},
#endif
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        io_matrix m;
        /* A later libmatio may read them. */
        if (io_read_matrix(cases[i][0], NULL, GB_F64, &m) == GB_OK)
            assert_true(m.rows == 2 && m.columns == 2);
        else
            require(strstr(gb_last_error(), cases[i][1]), "%s", gb_last_error());
        free(m.values);
    }
}

static void columns_are_chosen_as_in_text(void **state) {
    (void)state;
    mat_t *file = Mat_CreateVer(scratch_path("t.mat"), NULL, MAT_FT_MAT5);
    add(file, "A", MAT_C_DOUBLE, MAT_T_DOUBLE, 3, 2, (double[]){0, 1, 2, 5, 3, 4}, 0);
    Mat_Close(file);
    io_matrix m;
    assert_ok(io_read_signal(scratch_path("t.mat"), NULL, GB_F32, &m));
    assert_values(&m, 3, 2, (float[]){5, 0, 3, 0, 4, 0});
    free(m.values);
    assert_ok(
        io_read_matrix(scratch_path("t.mat"), &(io_table_options){.columns = "2,1"}, GB_F32, &m));
    assert_values(&m, 3, 2, (float[]){5, 0, 3, 1, 4, 2});
    free(m.values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mat_name_may_hold_text),
        cmocka_unit_test(what_libmatio_cannot_read_is_not_called_damaged),
        cmocka_unit_test(columns_are_chosen_as_in_text),
        cmocka_unit_test(each_version_reads_alike),
        cmocka_unit_test(a_file_cut_short_is_never_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
