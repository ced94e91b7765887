/* The forms of numeric text that are accepted, and those that are refused. */
#include "base/host.h"
#include "io/matrix.h"
#include "tests/support/readings.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <stdio.h>

static void expect(reader *read, const char *content, const char *wanted) {
    for (gb_precision precision = GB_F32; precision <= GB_F64; precision++) {
        const char *found = matrix_as_text(read, NULL, precision, content);
        require(strcmp(found, wanted) == 0, "<%s> gave <%s>, not <%s>", content, found, wanted);
    }
}

static void expect_refusal(reader *read, const char *content, const char *words) {
    const char *found = matrix_as_text(read, NULL, GB_F32, content);
    require(strstr(found, "in.txt") && strstr(found, words), "<%s> gave <%s>, without <%s>",
            content, found, words);
}

static void every_form_gives_the_same_matrix(void **state) {
    (void)state;
    static const char *const forms[] = {
        "1.5 -2 1000\n4 0.25 6\n",
        "   1.5000000e+00  -2.0000000e+00   1.0000000e+03\n   4.0000000e+00   2.5e-01   6\n",
        "1.5\t-2\t1E+03\t\n4\t.25\t+6.\t\n",
        "1.5 -2\t1000\n\t4   0.25 6  \n",
        "1.5,-2,1000\r\n4,0.25,6\r\n",
        "1.5, -2, 1000\r4, 0.25, 6\r",
        "1.5,\t-2,\t1000\r\r\n4,\t0.25,\t6\r\r\n",
        "1,5;-2;1000\n4;0,25;6",
        "1.5;-2;1000;\n4;0.25;6;;\n",
        "1,5\t-2\t1,0E+03\n4\t0,25\t6\n",
        "1,5 -2 1000\n4 0,25 6\n",
        "1.5|-2|1000\n4|0.25|6\n",
        "\"1,5\",-2,1000\n4,\"0,25\",6\n",
        "\"1.5\",\"-2\",\"1000\"\n\"4\", \" 0.25\" ,\"6\"\n",
        "\ufeff1.5,-2,1000\n\ufeff4,0.25,6\n",
        "\n\n1.5 -2 1000\n  \n\n4 0.25 6\n\n\n",
        ",,\n1.5,-2,1000\n\"\",\"\",\"\"\n4,0.25,6\n,,\n",
        "# a\n% 1 2 3\n1.5 -2 1000 # first\n  # b\n4 0.25 6 % second\n",
        "1.5 -2 1000;\n4 0.25 6;\n",
        "1.5,-2,1000#a\n4,0.25,6# b\n",
        "Stiffness\n1.5 -2 1000\n4 0.25 6\n",
        "Results of run 7, 2024\n\na b c\n1.5 -2 1000\n4 0.25 6\n",
        "Site,4,\nDate,2024-01-05,\nx1,x2,x3\n(m),(kPa),(-)\n1.5,-2,1000\n4,0.25,6\n",
        "H\xf6he; Ma\xdf, roh; c\n1,5;-2;1000\n4;0,25;6\n",
        "a,\"b\r\n(m)\",c\r\n1.5,-2,1000\r\n4,0.25,6\r\n",
        "Measured 12:30\n1.5 -2 1000\n4 0.25 6\n",
        "sep=;\n1,5;-2;1000\n4;0,25;6\n",
        ",1.5,-2,1000\n,4,0.25,6\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,1000\n\"2\",4,0.25,6\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 1000\n\"2\" 4 0.25 6\n",
        "V1 V2 V3\n1 1.5 -2 1000\n2 4 0.25 6\n",
        ",0,1,2\n0,1.5,-2.0,1000.0\n1,4.0,0.25,6.0\n",
        ",b,c\n1.5,-2,1000\n4,0.25,6\n",
        "1.5\u00a0,\u22122,1.0D+03\n4,0.25,6\n",
        "# Created by Octave 7\n# name: A\n# rows: 2\n# columns: 3\n 1.5 -2 1000\n 4 0.25 6\n\n",
    };
    for (size_t i = 0; i < GB_COUNT_OF(forms); i++)
        expect(io_read_matrix, forms[i], "1.5 -2 1000;4 0.25 6");
}

static void small_shapes_are_kept(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"7", "7"},
        {"1 2 3", "1 2 3"},
        {"x\n1\n2\n", "1;2"},
        {"1,2\n3,4\n", "1 2;3 4"},
        {"0,1,2\n3,4,5\n", "0 1 2;3 4 5"},
        {"My matrix\n1 5 6\n2 7 8\n", "1 5 6;2 7 8"},
        {"1,5\n0,05\n3\n", "1.5;0.05;3"},
        {"sep=;\n1,5\n2,5\n", "1.5;2.5"},
        {"1,234;2\n", "1.234 2"},
        {"1e-999 -0\n", "0 -0"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        expect(io_read_matrix, cases[i][0], cases[i][1]);
}

static void broken_text_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "has no data"},
        {"# only\n\n", "has no data"},
        {"a,b\n", "line 1: no row of numbers"},
        {"1 2 3\n4 5\n", "line 2: the rows are ragged"},
        {"1 2\n3 4 5\n6 7 8\n", "line 1: the rows are ragged"},
        {"1,2,\n3,4,5\n", "line 1: column 3: the cell is empty"},
        {"1 2\r\n\r\n# c\r\n3 4\r\nend\r\n", "line 5: the rows are ragged"},
        {"1,,3\n4,5,6\n", "line 1: column 2: the cell is empty"},
        {",2,3\n4,5,6\n", "line 1: column 1: the cell is empty"},
        {"1,2,3\n4,5,\n", "line 2: column 3: the cell is empty"},
        {"1\t\t3\n4\t\t6\n", "line 1: column 2: the cell is empty"},
        {"a,b,c\n1,2,\n4,5,\n", "line 2: column 3 (c): the cell is empty"},
        {"1 2\n3 NaN\n", "line 2: column 2: 'NaN' is not a finite"},
        {"nan nan\n3 4\n", "line 1: column 1: 'nan' is not a finite"},
        {"NA\n3\n", "line 1: column 1: 'NA' is not a finite"},
        {"1,2\n#N/A,4\n", "line 2: column 1: '#N/A' is not a finite"},
        {"1 2\n-Inf 4\n", "line 2: column 1: '-Inf' is not a finite"},
        {"1 2\n3 1e39\n", "line 2: column 2: '1e39' overflows single"},
        {"abc 2 3\n4 5 6\n", "line 1: column 1: 'abc' is not a number"},
        {"1 2x 3 4\n4 5 6\n7 8 9\n", "line 1: the rows are ragged"},
        {"1.2.3\n4\n5\n", "line 1: column 1: '1.2.3' is not a number"},
        {"1 2\n3 0x10\n", "line 2: column 2: '0x10' is not a number"},
        {"1 2\n3 +-4\n", "line 2: column 2: '+-4' is not a number"},
        {"1 2\n3-4 5\n", "line 2: column 1: '3-4' is not a number"},
        {"1;12 %\n3;4 %\n", "line 1: column 2: '12 %' is not a number"},
        {"1 2+3i\n4 5\n", "'2+3i' is complex"},
        {"1,\"2\n3,4\n", "line 1: '\"2' has a quote"},
        {"1;1.234,5\n2;3\n", "line 1: column 2: '1.234,5' is not a plain number"},
        {"1,5;2\n3;1.234\n", "line 2: numbers have both commas (line 1) and points (line 2)"},
        {"1\t2\n1,234\t5\n", "line 2: a comma as in 1,234 is ambiguous"},
        {"0,1,2\n0.5,1.5,2.5\n", "line 1: '0,1,2' is ambiguous"},
        {"1 2\n3 \x1b[2J\n", "'?[2J' is not a number"},
        {"+1 1:0.5 2:1\n", "line 1: this is a LIBSVM file"},
        {"\xff\xfex", "UTF-16"},
        {"PK\3\4", "a workbook"},
        {"# Created by Octave\n# rows: 1\n# columns: 2\n1 2\n# name: B\n3 4\n",
         "not one full matrix"},
        {"# Created by Octave\n# type: double_range\n# base, limit, increment\n1 5 1\n",
         "not one full matrix"},
        {"1 234,5\t2\n1 000,5\t4\n", "line 1: column 1: '1 234,5' is not a plain number"},
        {"1,000\n2,500\n", "line 1: a comma as in 1,234 is ambiguous"},
        {"1 2\n3 1.#INF\n", "line 2: column 2: '1.#INF' is not a number"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        expect_refusal(io_read_matrix, cases[i][0], cases[i][1]);
    assert_string_equal(matrix_as_text(io_read_matrix, NULL, GB_F64, "1e39"), "1e+39");
    assert_non_null(
        strstr(matrix_as_text(io_read_matrix, NULL, GB_F64, "1e309"), "overflows double"));
}

static void what_is_not_text_is_refused(void **state) {
    (void)state;
    io_matrix m;
    assert_refused(io_read_matrix(scratch_bytes("a",
                                                "1\0 \0"
                                                "2\0",
                                                6),
                                  NULL, GB_F32, &m),
                   GB_INVALID, "UTF-16");
    assert_refused(io_read_matrix(scratch_bytes("a", "1 2\n3 4\n\0\0", 10), NULL, GB_F32, &m),
                   GB_INVALID, "line 3: there is a zero byte");
    assert_refused(io_read_matrix("/dev/zero", NULL, GB_F32, &m), GB_INVALID, "binary");
    assert_refused(io_read_matrix(scratch_path("."), NULL, GB_F32, &m), GB_INVALID,
                   "Is a directory");
    assert_refused(io_read_matrix(scratch_path("none"), NULL, GB_F32, &m), GB_INVALID,
                   "No such file");
}

static void signals_come_in_columns_rows_or_complex_cells(void **state) {
    (void)state;
    static const char *const forms[] = {
        "1.5 2\n-3 0\n0 -4\n", "re,im\n1.5,2\n-3,0\n0,-4\n",
        "1.5+2i\n-3\n-4i\n",   "1.5 + 2i\n-3 + 0i\n0 - 4i\n",
        "1,5+2i\n-3\n0-4i\n",  " (1.5e+00+2.0e+00j)\n (-3e+00+0e+00j)\n (0e+00+-4e+00j)\n",
        "1.5+2i,-3+0i,0-4i\n", "\"\",\"x\"\n\"1\",1.5+2i\n\"2\",-3+0i\n\"3\",0-4i\n",
    };
    for (size_t i = 0; i < GB_COUNT_OF(forms); i++)
        expect(io_read_signal, forms[i], "1.5 2;-3 0;0 -4");
    expect(io_read_signal, "1\n2.5\n", "1 0;2.5 0");
    expect(io_read_signal, "1,2,3\n", "1 0;2 0;3 0");
    expect(io_read_signal, "1+2i 3+4i\n", "1 2;3 4");
    expect(io_read_signal, "1,0\n0,0\n", "1 0;0 0");
    expect(io_read_signal, "1,5\n-0,25\n", "1.5 0;-0.25 0");
    expect(io_read_signal, "1,5\n2,-1\n", "1 5;2 -1");
    expect(io_read_signal, "sep=,\n1,5\n2,5\n", "1 5;2 5");
    expect_refusal(io_read_signal, "1,0\n2,5\n", "line 2: the comma is ambiguous");
    expect_refusal(io_read_signal, "1 2 3\n4 5 6\n", "there are 3 columns");
    expect_refusal(io_read_signal, "1+2i 3\n4 5\n", "there are 2 columns");
    expect(io_read_signal, "Time (s),v\n0.5,2\n", "2 0");
    expect_refusal(io_read_signal, "1+2i\n1+NaNi\n", "line 2: column 1: '1+NaNi' is not a finite");
}

static void what_is_skipped_or_assumed_leaves_a_note(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Title\n\n1 2\n", "the data starts on line 3"},
        {",a\n1,2.5\n", "skipped as row names"},
        {"1,2\n3,4\n", "two columns of whole numbers"},
        {"1,5,2,05\n", "line 1: '05' was read as a cell of its own"},
        {"1,05\n3,4\n", "one column with decimal commas"},
    };
    scratch_notes();
    expect(io_read_matrix, "# plain\n1.5,2\n3,4\n", "1.5 2;3 4");
    assert_string_equal(scratch_notes(), "");
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        matrix_as_text(io_read_matrix, NULL, GB_F32, cases[i][0]);
        require(strstr(scratch_notes(), cases[i][1]), "no note says \"%s\"", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_matrix),
        cmocka_unit_test(small_shapes_are_kept),
        cmocka_unit_test(broken_text_is_refused_with_its_line),
        cmocka_unit_test(what_is_not_text_is_refused),
        cmocka_unit_test(signals_come_in_columns_rows_or_complex_cells),
        cmocka_unit_test(what_is_skipped_or_assumed_leaves_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
