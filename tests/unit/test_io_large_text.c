/* Files of many blocks: exact values, line numbers, pipes and the memory limit. */
#include "base/host.h"
#include "base/number.h"
#include "io/samples.h"
#include "io/text/rows.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Any finite bit pattern, subnormal ones too. */
static double random_value(uint64_t *seed, gb_precision precision) {
    int range = precision == GB_F64 ? 1023 : 127, below = precision == GB_F64 ? 52 : 23;
    int exponent = (int)(test_uniform(seed) * (2 * range + below)) - range - below;
    double value = ldexp(2 * test_uniform(seed) - 1, exponent);
    return precision == GB_F64 ? value : (float)value;
}

/* Each line has its own ending, and some have comments and blank lines before them. */
static const char *write_untidy(const double *values, size_t rows, size_t columns,
                                gb_precision precision, uint64_t *seed) {
    static const char *const endings[] = {"\n", "\r\n", "\r", " \n\n", "\r\n# 1 2\r\n"};
    const char *path = scratch_path("large.txt");
    FILE *out = fopen(path, "w");
    require(out, "cannot write %s", path);
    for (size_t i = 0; i < rows * columns; i++) {
        char text[IO_NUMBER_SIZE];
        char *end = precision == GB_F64 ? io_format_double(text, values[i])
                                        : io_format_float(text, (float)values[i]);
        fwrite(text, 1, (size_t)(end - text), out);
        fputs((i + 1) % columns ? " " : endings[(int)(5 * test_uniform(seed))], out);
    }
    assert_int_equal(fclose(out), 0);
    return path;
}

static void values_come_back_exactly_in_any_shape(void **state) {
    (void)state;
    static const size_t shapes[][2] = {{90000, 1}, {300, 300}, {2, 45000}, {1, 90000}};
    uint64_t seed = 1;
    double *values = test_allocate(90000, sizeof *values);
    for (gb_precision precision = GB_F32; precision <= GB_F64; precision++)
        for (size_t s = 0; s < GB_COUNT_OF(shapes); s++) {
            for (size_t i = 0; i < 90000; i++)
                values[i] = random_value(&seed, precision);
            io_matrix matrix;
            const char *path = write_untidy(values, shapes[s][0], shapes[s][1], precision, &seed);
            assert_ok(io_read_matrix(path, NULL, precision, &matrix));
            assert_int_equal(matrix.rows, shapes[s][0]);
            assert_int_equal(matrix.columns, shapes[s][1]);
            for (size_t i = 0; i < 90000; i++)
                require(gb_element(matrix.values, precision, i) == values[i], "value %zu differs",
                        i);
            free(matrix.values);
        }
    free(values);
}

/* Through double this would be rounded twice, and give 1. */
static void single_precision_is_rounded_once(void **state) {
    (void)state;
    io_matrix matrix;
    assert_ok(io_read_matrix(scratch_text("a", "1.00000005960464477539062500001"), NULL, GB_F32,
                             &matrix));
    assert_true(*(float *)matrix.values == nextafterf(1, 2));
    free(matrix.values);
}

static const char *write_repeated(const char *first, const char *line, size_t count,
                                  const char *last) {
    char *text = test_allocate(strlen(first) + strlen(line) * count + strlen(last) + 1, 1);
    char *next = stpcpy(text, first);
    for (size_t i = 0; i < count; i++)
        next = stpcpy(next, line);
    stpcpy(next, last);
    const char *path = scratch_text("repeated.txt", text);
    free(text);
    return path;
}

static void lines_are_counted_wherever_a_block_ends(void **state) {
    (void)state;
    static const char *const firsts[] = {"1 2\r\n", "1 2 \r\n", "1 2  \r\n", "1 2   \r\n",
                                         "1 2    \r\n"};
    io_matrix matrix;
    for (size_t i = 0; i < GB_COUNT_OF(firsts); i++)
        assert_refused(io_read_matrix(write_repeated(firsts[i], "3 4\r\n", 120000, "5 x"), NULL,
                                      GB_F32, &matrix),
                       GB_INVALID, "line 120002: column 2");
}

static void the_first_fault_is_the_one_reported(void **state) {
    (void)state;
    io_matrix matrix;
    char *rows = test_allocate(IO_BLOCK_BYTES, 1), *next = rows;
    for (int i = 0; i < IO_BLOCK_BYTES / 4 - 2; i++)
        next = stpcpy(next, "1 2\n");
    assert_refused(io_read_matrix(write_repeated(rows, "1 x\n", 200000, ""), NULL, GB_F32, &matrix),
                   GB_INVALID, "line 65535:");
    free(rows);
}

static void late_evidence_settles_what_a_comma_means(void **state) {
    (void)state;
    io_matrix matrix;
    assert_ok(io_read_signal(write_repeated("", "1,5\n", 100000, "0,05\n"), NULL, GB_F32, &matrix));
    assert_true(((float *)matrix.values)[0] == 1.5f);
    free(matrix.values);
    assert_ok(io_read_signal(write_repeated("", "1,5\n", 100000, "0,-5\n"), NULL, GB_F32, &matrix));
    assert_true(((float *)matrix.values)[1] == 5);
    free(matrix.values);
}

static void standard_input_may_be_a_pipe(void **state) {
    (void)state;
    int ends[2], original = dup(STDIN_FILENO);
    assert_int_equal(pipe(ends), 0);
    pid_t writer = fork();
    if (writer == 0) {
        for (int i = 0; i < 20000; i++)
            dprintf(ends[1], "%d,0.5,1000000,2000000\n", i);
        _exit(0);
    }
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    io_matrix matrix;
    assert_ok(io_read_matrix("-", NULL, GB_F64, &matrix));
    assert_int_equal(matrix.rows, 20000);
    assert_true(((double *)matrix.values)[19999 * 4] == 19999);
    free(matrix.values);
    assert_refused(io_read_matrix("-", NULL, GB_F64, &matrix), GB_INVALID,
                   "standard input has no data");
    waitpid(writer, NULL, 0);
    dup2(original, STDIN_FILENO);
}

static void a_file_that_changes_between_the_passes_is_refused(void **state) {
    (void)state;
    static const char *const changed[] = {"1\n2\n3\n4\n", "1 2 3 4\n", "1 2\n"};
    for (size_t i = 0; i < GB_COUNT_OF(changed); i++) {
        io_text text;
        io_rows rows;
        assert_ok(io_text_open(scratch_text("a", "1 2\n3 4\n"), &text));
        assert_ok(io_count_rows(&text, 8, 0, NULL, NULL, &rows));
        scratch_text("a", changed[i]);
        assert_refused(io_visit_rows(&rows, IO_THREADED, NULL, NULL), GB_INVALID, "changed while");
        free(rows.blocks);
        io_text_close(&text);
    }
}

static void rows_beyond_the_memory_are_refused(void **state) {
    (void)state;
    io_samples samples;
    io_samples_options options = {.precision = GB_F64};
    const char *path = write_repeated("1 1:1\n", "1\n", 1 << 20, "1 16777216:1\n");
    assert_refused(io_read_samples(path, &options, &samples), GB_INVALID,
                   "line 1048578: a matrix of 1048578 x 16777216 needs ");
}

/* Holes make the file huge at no cost. A full pass would stop at their zero bytes instead. */
static void a_huge_file_is_refused_from_a_sample(void **state) {
    (void)state;
    const size_t size = (size_t)64 * 1024 * IO_BLOCK_BYTES;
    char *rows = test_allocate(IO_BLOCK_BYTES + 16, 1);
    for (char *next = rows; next < rows + IO_BLOCK_BYTES;)
        next = stpcpy(next, "1 9999999:1\n");
    const char *path = scratch_text("huge.txt", rows);
    FILE *out = fopen(path, "r+");
    require(out && ftruncate(fileno(out), (off_t)size) == 0, "cannot extend %s", path);
    for (size_t i = 1; i < 64; i++)
        assert_true(pwrite(fileno(out), rows + 11, 1000, (off_t)(i * (size / 64) - 1)) > 0);
    fclose(out);
    free(rows);
    io_samples samples;
    assert_refused(io_read_samples(path, &(io_samples_options){0}, &samples), GB_INVALID,
                   "its roughly");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_exactly_in_any_shape),
        cmocka_unit_test(single_precision_is_rounded_once),
        cmocka_unit_test(lines_are_counted_wherever_a_block_ends),
        cmocka_unit_test(the_first_fault_is_the_one_reported),
        cmocka_unit_test(late_evidence_settles_what_a_comma_means),
        cmocka_unit_test(standard_input_may_be_a_pipe),
        cmocka_unit_test(a_file_that_changes_between_the_passes_is_refused),
        cmocka_unit_test(rows_beyond_the_memory_are_refused),
        cmocka_unit_test(a_huge_file_is_refused_from_a_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
