/* LIBSVM files and tables of samples. */
#include "base/host.h"
#include "io/samples.h"
#include "tests/support/readings.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <stdio.h>

static void expect(io_samples_options options, const char *content, const char *wanted) {
    for (options.precision = GB_F32; options.precision <= GB_F64; options.precision++) {
        const char *found = samples_as_text(options, content);
        require(strcmp(found, wanted) == 0, "<%s> gave <%s>, not <%s>", content, found, wanted);
    }
}

static void expect_refusal(io_samples_options options, const char *content, const char *words) {
    const char *found = samples_as_text(options, content);
    require(strstr(found, "in.txt") && strstr(found, words), "<%s> gave <%s>, without <%s>",
            content, found, words);
}

static io_samples_options labelled(const char *column) {
    return (io_samples_options){.label_column = column};
}

static void every_libsvm_form_gives_the_same_samples(void **state) {
    (void)state;
    static const char *const forms[] = {
        "1 1:0.5 3:-2\n0\n2 2:4\n",
        "+1 1:0.5 3:-2 \r\n0 \r\n2.000000 2:4 ",
        "\xef\xbb\xbf# 9:9\n1 1:.5 3:-2e0 # 7:7\n\n0 # none\n2 2:4#x\n",
        "1 0:0.5 2:-2\n0\n2 1:4\n",
        "1 3:-2 1:0.5\n0 2:0\n2 2:4 1:0\n",
        "1 qid:99 1:0.5 3:-2\n0 qid:0\n2 qid:99 2:4\n",
        "  1\t1:0.5\t\t3:-2\n0\n2  2:+4\n",
    };
    for (size_t i = 0; i < GB_COUNT_OF(forms); i++)
        expect(labelled(NULL), forms[i], "1|0.5 0 -2;0|0 0 0;2|0 4 0;");
}

static void libsvm_rows_line_up_with_a_model(void **state) {
    (void)state;
    io_samples_options options = {.min_features = 3, .label_optional = true};
    expect(options, "1 1:5\n", "1|5 0 0;");
    expect(options, "1 4:5\n", "1|0 0 0 5;");
    expect(options, "1\n-1\n", "1|0 0 0;-1|0 0 0;");
    expect(options, "1:5\n3:6\n", "5 0 0;0 0 6;");
    expect_refusal(options, "1:5\n1 3:6\n", "line 2: '1' is not index:value");
    options.zero_based = true;
    expect(options, "1 1:5\n", "1|0 5 0;");
}

static void broken_libsvm_files_are_refused_with_their_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"1 1:1\n1 2:1 1:0 2:0\n", "line 2: index 2 is repeated"},
        {"1 1:1\n1 1:nan\n", "line 2: index 1: 'nan' is not a finite"},
        {"1 1:1\n1 1:1e39\n", "line 2: index 1: '1e39' overflows single"},
        {"1 1:1\n1 1: 2\n", "line 2: index 1: the number is missing"},
        {"1 1:1\n1 1:0,5\n", "line 2: index 1: '0,5' is not a number"},
        {"1 1:1\n1 1:12:3\n", "line 2: index 1: '12:3' is not a number"},
        {"1 1:1\n1 -1:1\n", "line 2: '-1:1' is not index:value"},
        {"1 1:1\n1 1.5:1\n", "line 2: '1.5:1' is not index:value"},
        {"1 1:1\n1 1:1 2\n", "line 2: '2' is not index:value"},
        {"1 1:2,2:3\n", "line 1: index 1: '2,2:3' is not a number"},
        {"1 1:1\n2:1\n", "line 2: the label is missing"},
        {"1 1:1\nnan 1:1\n", "line 2: label: 'nan' is not a finite"},
        {"1,2 1:1\n", "line 1: label: '1,2' is not a number"},
        {"cat 1:1\ndog 1:2\n", "line 1: label: 'cat' is not a number"},
        {"1\n2\n", "no row has a feature"},
        {"1 1:1\n1 3000000000:1\n", "line 2: index 3000000000 is above the limit"},
        {"1 4294967297:1\n", "index 4294967297 is above the limit"},
        {"1 18446744073709551617:1\n", "or more is above the limit"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        expect_refusal(labelled(NULL), cases[i][0], cases[i][1]);
}

static void every_table_form_gives_the_same_samples(void **state) {
    (void)state;
    static const char *const forms[][2] = {
        {"h,c,state\n1.5,2,Stable\n3,4,Failure\n5,6,Stable\n", "state"},
        {"h,c, State \n1.5,2,Stable\n3,4, Failure\n5,6,STABLE \n", "STATE"},
        {"h,c,state\n1.5,2,Stable\n3,4,Failure\n5,6,Stable\n", NULL},
        {"1.5,2,Stable\n3,4,Failure\n5,6,Stable", "3"},
        {"1.5 2 Stable\n3 4 Failure # slid\n5 6 Stable", "last"},
        {"Slopes, 1990;;\nstate;h;c\n-;m;kPa\nStable;1,5;2\n;;\nFailure;3;4\nStable;5;6\n",
         "state"},
        {"h (m)\tthe state\tc\n1.5\tStable\t2\n3\tFailure\t4\n5\tStable\t6\n", "the state"},
        {"h,\"c\n(kPa)\",\"the\nstate\"\n1.5,2,Stable\n3,4,Failure\n5,6,Stable\n", "the state"},
        {"h,,c,state,\n1.5,,2,Stable,\n3,,4,Failure,\n5,,6,Stable,\n", "state"},
        {"\"h\" \"c\" \"s\"\n\"1\" 1.5 2 \"Stable\"\n\"2\" 3 4 \"Failure\"\n\"3\" 5 6 \"Stable\"\n",
         "s"},
        {",0,1,label\n0,1.5,2,Stable\n1,3,4,Failure\n2,5,6,Stable\n", NULL},
        {"# h c state\n1.5 2 Stable\n3 4 Failure\n5 6 Stable\n", "state"},
        {"#,h,c,state\n1,1.5,2,Stable\n2,3,4,Failure\n3,5,6,Stable\n", "state"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(forms); i++)
        expect(labelled(forms[i][1]), forms[i][0], "Stable|1.5 2;Failure|3 4;Stable|5 6;");
    expect(labelled(NULL), "Class,a\n+1,2\n0.25,3\n", "1|2;0.25|3;");
    expect(labelled("s"), "h\ts\n1\t1 stable\n2\t0 failed\n", "1 stable|1;0 failed|2;");
    expect(labelled("s"), "Dam,2020\nh,s\n1,x\n2,y\n", "x|1;y|2;");
    expect(labelled("2"), "1,2,3\n4,5,6\n", "2|1 3;5|4 6;");
    expect(labelled(NULL), "1,Type #1\n2,\"a, \"\"b\"\"\"\n", "Type #1|1;a, \"b\"|2;");
    expect(labelled(NULL), "1,target\n2,clutter\n3,target\n", "target|1;clutter|2;target|3;");
    expect((io_samples_options){.ignored_columns = "Site, 3"}, "site,h,c,s\nA,1,2,x\nB,3,4,y\n",
           "x|1;y|3;");
}

static void broken_tables_are_refused_with_their_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a,b\n1,2\n", NULL, "--label NUMBER; the columns are 1 a, 2 b"},
        {"a,b\n1,2\n", "c", "line 1: there is no column 'c'"},
        {"1,2\n", "3", "its columns are 1 to 2"},
        {"1,2\n", "0", "its columns are 1 to 2"},
        {"a,a,b\n1,2,3\n", "a", "two columns are called 'a'"},
        {"a,s\n1,x\n2,\n", "s", "line 3: column 2 (s): the label is empty"},
        {"a,s\n1,x\n2,NA\n", "s", "line 3: column 2 (s): the label is a missing value"},
        {"a,s\n1,1\n2,l\n", "s", "line 3: column 2 (s): the label 'l' is text"},
        {"a,s\n1,x\n2,1\n", "s", "line 3: column 2 (s): the label '1' is a number"},
        {"a,s\n1,x\na,s\n2,y\n", "s", "line 3: column 1 (a): 'a' is not a number"},
        {"h c s\n1 2 Very weak\n3 4 Weak\n", "s", "line 2"},
        {"h,c,s\n-,-,x\n3,4,y\n5,6,x\n", "s", "line 2: column 1 (h): '-' is not a number"},
        {"time,h,s\n12:30,1,x\n12:45,2,y\n", "s",
         "line 2: column 1 (time): '12:30' is not a number"},
        {"a,b,s\n1,x\n2,3,y\n4,5,x\n", "3", "line 2"},
        {"rock,a,s\nshale,1,x\n", "s",
         "'shale' is not a number; features are numbers, and --ignore"},
        {"a,s\n1,\"x\n2,y\n", "s", "line 2: '\"x' has a quote"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++)
        expect_refusal(labelled(cases[i][1]), cases[i][0], cases[i][2]);
}

static void a_table_to_predict_may_lack_labels_or_change_order(void **state) {
    (void)state;
    io_samples_options options = {.label_column = "1", .min_features = 2, .label_optional = true};
    expect(options, "1 2\n3 4\n", "1 2;3 4;");
    expect(options, "9 1 2\n8 3 4\n", "9|1 2;8|3 4;");
    options.label_column = "s";
    options.feature_names = (char *const[]){"a", "b"};
    expect(options, "a,b\n1,2\n", "1 2;");
    expect(options, "B,note,s,A\n2,new,x,1\n", "x|1 2;");
    expect(options, "1 2\n", "1 2;");
    expect_refusal(options, "a,c\n1,2\n", "line 1: the feature 'b' is missing");
    options.feature_names = (char *const[]){"a", "6\" pipe"};
    expect(options, "\"6\"\" pipe\",a\n1,2\n", "2 1;");
}

static void names_are_kept(void **state) {
    (void)state;
    io_samples samples;
    assert_ok(io_read_samples(scratch_text("a", "h,\"Class\",c\n1,x,2\n3,y,4\n"),
                              &(io_samples_options){0}, &samples));
    assert_true(samples.from_table && samples.class_name_count == 2);
    assert_string_equal(samples.label_name, "Class");
    assert_string_equal(samples.feature_names[0], "h");
    assert_string_equal(samples.feature_names[1], "c");
    io_samples_free(&samples);
}

static void likely_slips_leave_a_note(void **state) {
    (void)state;
    scratch_notes();
    samples_as_text(labelled(NULL), "a,s\n1,x\n2,y\n");
    assert_string_equal(scratch_notes(), "");
    samples_as_text(labelled(NULL), "no,a,s\n1,0,ok\n2,0,bad\n3,0,ok\n4,0,bad\n5,0,ok.\n");
    const char *notes = scratch_notes();
    assert_non_null(strstr(notes, "just one row is 'ok.'"));
    assert_non_null(strstr(notes, "the first feature counts 1, 2, 3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_libsvm_form_gives_the_same_samples),
        cmocka_unit_test(libsvm_rows_line_up_with_a_model),
        cmocka_unit_test(broken_libsvm_files_are_refused_with_their_line),
        cmocka_unit_test(every_table_form_gives_the_same_samples),
        cmocka_unit_test(broken_tables_are_refused_with_their_line),
        cmocka_unit_test(a_table_to_predict_may_lack_labels_or_change_order),
        cmocka_unit_test(names_are_kept),
        cmocka_unit_test(likely_slips_leave_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
