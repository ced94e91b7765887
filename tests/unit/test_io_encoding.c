/* How a table becomes the numbers that a model sees, in training and again in prediction. */
#include "base/host.h"
#include "io/libsvm/svm_model.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

static void expect_features(const io_samples *samples, const double *wanted, size_t count) {
    assert_int_equal(samples->features.rows * samples->features.columns, count);
    assert_memory_equal(samples->features.values, wanted, count * sizeof *wanted);
}

static void categories_become_columns_and_outlast_the_model_file(void **state) {
    (void)state;
    io_svm_reading reading = {.precision = GB_F64, .one_hot_columns = "rock,4"};
    io_samples samples;
    io_svm_encoding learnt, stored = {0};
    const char *path =
        scratch_text("a", "rock,a,class,zone\nshale,5,x,1\ntuff,6,y,2\nShale,7,y,1.0\n");
    assert_ok(io_read_training_set(path, &reading, &samples, &learnt));
    expect_features(&samples, (const double[]){1, 0, 5, 1, 0, 0, 1, 6, 0, 1, 1, 0, 7, 1, 0}, 15);
    io_samples_free(&samples);
    char *notes;
    assert_ok(io_format_svm_notes(&learnt, &notes));
    assert_ok(io_parse_svm_notes(io_span_of(notes), &stored));

    reading.one_hot_columns = NULL;
    const char *tables[] = {"zone,a,rock\n2,8,TUFF\n1,9,basalt\n", "TUFF,8,2\nbasalt,9,1\n"};
    for (size_t i = 0; i < GB_COUNT_OF(tables); i++) {
        scratch_notes();
        assert_ok(io_read_test_set(scratch_text("b", tables[i]), &reading, &stored, &samples));
        expect_features(&samples, (const double[]){0, 1, 8, 0, 1, 0, 0, 9, 1, 0}, 10);
        assert_non_null(strstr(scratch_notes(), "training never saw, such as 'basalt'"));
        io_samples_free(&samples);
    }
    io_svm_encoding_free(&stored);
    strstr(notes, "\"feature\":3")[strlen("\"feature\":")] = '4';
    assert_refused(io_parse_svm_notes(io_span_of(notes), &stored), GB_INVALID, "\"one_hot\"");
    free(notes);
    io_svm_encoding_free(&stored);
    io_svm_encoding_free(&learnt);
}

static void the_default_gamma_is_one_over_the_largest_index(void **state) {
    (void)state;
    const char *files[] = {"1 0:1 2:1\n-1 1:2\n", "1 2:1\n-1 1:2\n"};
    for (size_t i = 0; i < GB_COUNT_OF(files); i++) {
        io_samples samples;
        io_svm_encoding encoding;
        assert_ok(io_read_training_set(scratch_text("a", files[i]), &(io_svm_reading){0}, &samples,
                                       &encoding));
        assert_true(io_svm_default_gamma(&encoding) == 0.5);
        io_samples_free(&samples);
        io_svm_encoding_free(&encoding);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(categories_become_columns_and_outlast_the_model_file),
        cmocka_unit_test(the_default_gamma_is_one_over_the_largest_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
