#include "tests/support/readings.h"

#include "base/host.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <stdio.h>

const char *matrix_as_text(reader *read, const io_table_options *options, gb_precision precision,
                           const char *content) {
    static char text[1024];
    io_matrix matrix;
    gb_status status = read(scratch_text("in.txt", content), options, precision, &matrix);
    if (status != GB_OK) {
        assert_int_equal(status, GB_INVALID);
        assert_null(matrix.values);
        return gb_last_error();
    }
    char *next = text;
    for (size_t i = 0; i < matrix.rows * matrix.columns; i++)
        next += sprintf(next, "%s%g",
                        i == 0               ? ""
                        : i % matrix.columns ? " "
                                             : ";",
                        gb_element(matrix.values, precision, i));
    free(matrix.values);
    return text;
}

const char *samples_as_text(io_samples_options options, const char *content) {
    static char text[1024];
    io_samples samples;
    gb_status status = io_read_samples(scratch_text("in.txt", content), &options, &samples);
    if (status != GB_OK) {
        assert_int_equal(status, GB_INVALID);
        assert_null(samples.features.values);
        return gb_last_error();
    }
    char *next = text;
    const io_matrix *features = &samples.features;
    for (size_t r = 0; r < features->rows; r++) {
        if (samples.class_names)
            next += sprintf(next, "%s|", samples.class_names[(size_t)samples.labels[r]]);
        else if (samples.labels)
            next += sprintf(next, "%g|", samples.labels[r]);
        for (size_t i = 0; i < features->columns; i++)
            next +=
                sprintf(next, "%g%c",
                        gb_element(features->values, options.precision, r * features->columns + i),
                        i + 1 < features->columns ? ' ' : ';');
    }
    io_samples_free(&samples);
    return text;
}
