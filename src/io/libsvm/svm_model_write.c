#include "base/files.h"
#include "base/host.h"
#include "base/number.h"
#include "base/status.h"
#include "compute/svm/classes.h"
#include "compute/svm/rows.h"
#include "io/libsvm/svm_model.h"

#include <stdlib.h>

const char *const io_svm_kernel_names[] = {"rbf", "linear", "polynomial", "sigmoid"};

typedef struct {
    const gb_svm_contents *model;
    const io_svm_encoding *encoding;
} model_file;

static void put_double(FILE *out, const char *before, double value, const char *after) {
    char text[IO_NUMBER_SIZE];
    fputs_unlocked(before, out);
    fwrite_unlocked(text, 1, (size_t)(io_format_double(text, value) - text), out);
    fputs_unlocked(after, out);
}

static void write_kernel(FILE *out, gb_svm_kernel kernel) {
    fprintf(out, "kernel_type %s\n", io_svm_kernel_names[kernel.type]);
    if (kernel.type == GB_SVM_POLYNOMIAL)
        fprintf(out, "degree %u\n", kernel.degree);
    if (kernel.type != GB_SVM_LINEAR)
        put_double(out, "gamma ", kernel.gamma, "\n");
    if (kernel.type == GB_SVM_POLYNOMIAL || kernel.type == GB_SVM_SIGMOID)
        put_double(out, "coef0 ", kernel.coef0, "\n");
}

/* Begins a line with one number for each pair of classes, unless there are none. */
static void write_for_pairs(FILE *out, const char *keyword, const double *values, size_t classes) {
    if (values)
        fprintf(out, "\n%s", keyword);
    for (size_t i = 0; values && i < gb_svm_pair_count(classes); i++)
        put_double(out, " ", values[i], "");
}

static void write_header(FILE *out, const gb_svm_contents *model) {
    bool classify = model->task == GB_SVM_CLASSIFY;
    fprintf(out, "svm_type %s\n", classify ? "c_svc" : "epsilon_svr");
    write_kernel(out, model->kernel);
    fprintf(out, "nr_class %zu\ntotal_sv %zu", model->class_count, model->vectors.rows);
    write_for_pairs(out, "rho", model->rho, model->class_count);
    if (classify) {
        fputs("\nlabel", out);
        for (size_t i = 0; i < model->class_count; i++)
            fprintf(out, " %d", (int)model->labels[i]);
    }
    write_for_pairs(out, "probA", model->probability_a, model->class_count);
    write_for_pairs(out, "probB", model->probability_b, model->class_count);
    if (classify) {
        fputs("\nnr_sv", out);
        for (size_t i = 0; i < model->class_count; i++)
            fprintf(out, " %zu", model->class_sizes[i]);
    }
    fputc('\n', out);
}

static void put_pair(FILE *out, size_t index, gb_precision precision, double value) {
    char pair[2 * IO_NUMBER_SIZE + 2];
    char *end = io_format_count(pair, index);
    *end++ = ':';
    end = precision == GB_F64 ? io_format_double(end, value) : io_format_float(end, (float)value);
    *end++ = ' ';
    fwrite_unlocked(pair, 1, (size_t)(end - pair), out);
}

/* The first vector spells out the ends of the range of indices, even where it is 0. */
static void write_vector(FILE *out, const gb_svm_contents *model, size_t first_index, size_t row) {
    const gb_rows *vectors = &model->vectors;
    for (size_t layer = 0; layer + 1 < model->class_count; layer++)
        put_double(out, "", model->coefficients[layer * vectors->rows + row], " ");
    size_t start = gb_rows_start(vectors, row), written = 0; /* the columns before this one */
    bool owes_zero = row == 0 && first_index == 0;
    for (size_t i = start; i < gb_rows_start(vectors, row + 1); i++) {
        size_t column = vectors->starts ? vectors->columns[i] : i - start;
        double value = gb_element(vectors->values, vectors->precision, i);
        if (value == 0)
            continue;
        if (owes_zero && column > 0)
            put_pair(out, 0, vectors->precision, 0);
        owes_zero = false;
        put_pair(out, column + first_index, vectors->precision, value);
        written = column + 1;
    }
    if (owes_zero && vectors->features > 1)
        put_pair(out, 0, vectors->precision, 0);
    if (row == 0 && written < vectors->features)
        put_pair(out, vectors->features - 1 + first_index, vectors->precision, 0);
    fputc('\n', out);
}

gb_status io_print_svm_model(FILE *out, const gb_svm_contents *model,
                             const io_svm_encoding *encoding) {
    char *notes;
    GB_TRY(io_format_svm_notes(encoding, &notes));
    write_header(out, model);
    fprintf(out, "SV%s%s\n", notes ? " " IO_SVM_NOTES_MARK : "", notes ? notes : "");
    free(notes);
    for (size_t row = 0; row < model->vectors.rows; row++)
        write_vector(out, model, encoding->zero_based ? 0 : 1, row);
    return GB_OK;
}

static gb_status write_file(FILE *out, const void *content) {
    const model_file *file = content;
    return io_print_svm_model(out, file->model, file->encoding);
}

gb_status io_write_svm_model(const char *path, const gb_svm_contents *model,
                             const io_svm_encoding *encoding) {
    return io_write_atomically(path, write_file, &(model_file){model, encoding});
}
