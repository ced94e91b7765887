/* LIBSVM models. One that is accepted is fit to predict with, and survives being written again. */
#include "compute/svm/arguments.h"
#include "compute/svm/classes.h"
#include "io/libsvm/svm_model.h"
#include "tests/fuzz/fuzzing.h"

#include <stdio.h>
#include <stdlib.h>

static bool same(const void *a, const void *b, size_t count, size_t size) {
    return !a == !b && (!a || memcmp(a, b, count * size) == 0);
}

static void compare(const gb_svm_contents *a, const gb_svm_contents *b) {
    size_t classes = a->class_count, rows = a->vectors.rows;
    fuzz_require(a->task == b->task && a->kernel.gamma == b->kernel.gamma &&
                 classes == b->class_count);
    fuzz_require(a->kernel.type == b->kernel.type && a->kernel.degree == b->kernel.degree &&
                 a->kernel.coef0 == b->kernel.coef0);
    fuzz_require(
        same(a->probability_a, b->probability_a, gb_svm_pair_count(classes), sizeof(double)));
    fuzz_require(rows == b->vectors.rows && a->vectors.features == b->vectors.features);
    fuzz_require(same(a->rho, b->rho, gb_svm_pair_count(classes), sizeof(double)));
    fuzz_require(same(a->class_sizes, b->class_sizes, classes, sizeof(size_t)));
    fuzz_require(same(a->coefficients, b->coefficients, (classes - 1) * rows, sizeof(double)));
    for (size_t i = 0; a->labels && i < classes; i++)
        fuzz_require(a->labels[i] == b->labels[i]);
    fuzz_require(same(a->vectors.starts, b->vectors.starts, rows + 1, sizeof(size_t)));
    size_t non_zeros = a->vectors.starts[rows];
    fuzz_require(same(a->vectors.columns, b->vectors.columns, non_zeros, sizeof(uint32_t)));
    fuzz_require(same(a->vectors.values, b->vectors.values, non_zeros, sizeof(double)));
}

static void compare_encodings(const io_svm_encoding *a, const io_svm_encoding *b) {
    fuzz_require(a->zero_based == b->zero_based && a->class_name_count == b->class_name_count);
    for (size_t i = 0; i < a->class_name_count; i++)
        fuzz_require(strcmp(a->class_names[i], b->class_names[i]) == 0);
    for (size_t k = 0; a->low && k < a->features; k++)
        fuzz_require(a->low[k] == b->low[k] && a->high[k] == b->high[k]);
}

static void write_and_read(const gb_svm_contents *model, const io_svm_encoding *encoding) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fuzz_require(out && io_print_svm_model(out, model, encoding) == GB_OK && fclose(out) == 0);
    gb_svm_contents again;
    io_svm_encoding encoding_again;
    const char *path = fuzz_file((const uint8_t *)text, size, 0);
    fuzz_require(io_read_svm_model(path, GB_F64, &again, &encoding_again) == GB_OK);
    compare(model, &again);
    compare_encodings(encoding, &encoding_again);
    gb_svm_contents_free(&again);
    io_svm_encoding_free(&encoding_again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size, 0);
    gb_svm_contents model;
    io_svm_encoding encoding;
    if (fuzz_accepted(io_read_svm_model(path, GB_F64, &model, &encoding), path)) {
        fuzz_require(gb_svm_check_model(&model, GB_HOST) == GB_OK);
        fuzz_require(gb_svm_check_finite(&model.vectors, "vectors") == GB_OK);
        if (model.vectors.rows > 0)
            write_and_read(&model, &encoding);
    }
    gb_svm_contents_free(&model);
    io_svm_encoding_free(&encoding);
    return 0;
}
