#include "base/files.h"
#include "base/host.h"
#include "base/number.h"
#include "base/status.h"
#include "compute/svm/classes.h"
#include "io/libsvm/svm_model.h"

#include <stdlib.h>

typedef struct {
    const gb_svm_model *model;
    const io_svm_encoding *encoding;
} model_file;

static void put_double(FILE *out, const char *before, double value, const char *after) {
    char text[IO_NUMBER_SIZE];
    fprintf(out, "%s%.*s%s", before, (int)(io_format_double(text, value) - text), text, after);
}

static void write_header(FILE *out, const gb_svm_model *model) {
    bool classify = model->task == GB_SVM_CLASSIFY;
    fprintf(out, "svm_type %s\nkernel_type rbf\n", classify ? "c_svc" : "epsilon_svr");
    put_double(out, "gamma ", model->gamma, "\n");
    fprintf(out, "nr_class %zu\ntotal_sv %zu\nrho", model->class_count, model->vectors.rows);
    for (size_t i = 0; i < gb_svm_pair_count(model->class_count); i++)
        put_double(out, " ", model->rho[i], "");
    if (classify) {
        fputs("\nlabel", out);
        for (size_t i = 0; i < model->class_count; i++)
            fprintf(out, " %d", (int)model->labels[i]);
        fputs("\nnr_sv", out);
        for (size_t i = 0; i < model->class_count; i++)
            fprintf(out, " %zu", model->class_sizes[i]);
    }
    fputc('\n', out);
}

static void write_vector(FILE *out, const gb_svm_model *model, size_t first_index, size_t row) {
    const gb_samples *vectors = &model->vectors;
    for (size_t layer = 0; layer + 1 < model->class_count; layer++)
        put_double(out, "", model->coefficients[layer * vectors->rows + row], " ");
    for (size_t k = 0; k < vectors->features; k++) {
        double value = gb_element(vectors->values, vectors->precision, row * vectors->features + k);
        /* The first vector spells out the ends of the range of indices, even where it is 0. */
        bool marks_range = row == 0 && (k + 1 == vectors->features || k + first_index == 0);
        if (value == 0 && !marks_range)
            continue;
        char pair[2 * IO_NUMBER_SIZE + 2];
        char *end = io_format_count(pair, k + first_index);
        *end++ = ':';
        end = vectors->precision == GB_F64 ? io_format_double(end, value)
                                           : io_format_float(end, (float)value);
        *end++ = ' ';
        fwrite(pair, 1, (size_t)(end - pair), out);
    }
    fputc('\n', out);
}

gb_status io_print_svm_model(FILE *out, const gb_svm_model *model,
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

gb_status io_write_svm_model(const char *path, const gb_svm_model *model,
                             const io_svm_encoding *encoding) {
    return io_write_atomically(path, write_file, &(model_file){model, encoding});
}
