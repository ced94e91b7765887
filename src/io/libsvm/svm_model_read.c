#include "base/files.h"
#include "base/host.h"
#include "base/notes.h"
#include "compute/svm/classes.h"
#include "io/allocate.h"
#include "io/libsvm/pairs.h"
#include "io/libsvm/svm_model.h"
#include "io/text/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* The header's keywords, which may come in any order. */
enum {
    SVM_TYPE,
    KERNEL_TYPE,
    DEGREE,
    GAMMA,
    COEF0,
    NR_CLASS,
    TOTAL_SV,
    RHO,
    LABEL,
    PROB_A,
    PROB_B,
    NR_SV,
    SV,
    KEYWORDS
};

static const char *const keywords[KEYWORDS] = {
    "svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv",
    "rho",      "label",       "probA",  "probB", "nr_sv", "SV"};

/* Of the one-class SVM, whose models are refused by their type. */
#define IGNORED_KEYWORDS "prob_density_marks"

typedef struct {
    io_span rest;
    size_t line; /* the one being read, which a failure blames */
    struct {
        io_span values;
        size_t line; /* 0 when the keyword is absent */
    } header[KEYWORDS];
    gb_svm_contents *model;
    io_svm_encoding *encoding;
} reader;

/* `line` is empty at the end of the file. */
static gb_status next_line(reader *in, io_span *line) {
    *line = (io_span){in->rest.end, in->rest.end};
    while (io_is_empty(*line) && !io_is_empty(in->rest)) {
        in->line++;
        GB_TRY(io_next_line(&in->rest, line));
        *line = io_trim(*line);
        if (io_starts_with(*line, "#"))
            line->end = line->begin;
    }
    return GB_OK;
}

static gb_status split_header(reader *in) {
    while (!in->header[SV].line) {
        io_span line;
        GB_TRY(next_line(in, &line));
        if (io_is_empty(line))
            return gb_fail(GB_INVALID, "the file ends before the line SV of a LIBSVM model");
        io_span word = io_next_word(&line);
        size_t key = 0;
        while (key < KEYWORDS && !io_is_listed(word, keywords[key]))
            key++;
        if (key == KEYWORDS && io_is_listed(word, IGNORED_KEYWORDS))
            continue;
        if (key == KEYWORDS)
            return gb_fail(GB_INVALID, "'%s' is no keyword of a LIBSVM model", io_show(word).text);
        if (in->header[key].line)
            return gb_fail(GB_INVALID, "%s is repeated", keywords[key]);
        in->header[key].values = io_trim(line);
        in->header[key].line = in->line;
    }
    return GB_OK;
}

static gb_status find_values(reader *in, int key, size_t expected, io_span *values) {
    in->line = in->header[in->header[key].line ? key : SV].line;
    if (!in->header[key].line)
        return gb_fail(GB_INVALID, "the header has no %s", keywords[key]);
    size_t count = 0;
    for (io_span rest = *values = in->header[key].values; !io_is_empty(io_next_word(&rest));)
        count++;
    if (count != expected)
        return gb_fail(GB_INVALID, "%s has %zu values, and needs %zu", keywords[key], count,
                       expected);
    return GB_OK;
}

static gb_status take_whole(io_span *rest, int key, double low, double *value) {
    GB_TRY(io_take_number(rest, keywords[key], value));
    if (*value != floor(*value) || *value < low || *value > INT_MAX)
        return gb_fail(GB_INVALID, "%s: %.17g is not a whole number from %.0f to %d", keywords[key],
                       *value, low, INT_MAX);
    return GB_OK;
}

static gb_status read_count(reader *in, int key, size_t *count) {
    io_span values;
    double value = 0;
    GB_TRY(find_values(in, key, 1, &values));
    GB_TRY(take_whole(&values, key, 0, &value));
    *count = (size_t)value;
    return GB_OK;
}

static gb_status read_real(reader *in, int key, double *value) {
    io_span word;
    GB_TRY(find_values(in, key, 1, &word));
    return io_take_number(&word, keywords[key], value);
}

static gb_status read_kernel(reader *in, gb_svm_kernel *kernel) {
    io_span word;
    GB_TRY(find_values(in, KERNEL_TYPE, 1, &word));
    size_t type = 0, degree = 0;
    while (type < GB_COUNT_OF(io_svm_kernel_names) &&
           !io_is_listed(word, io_svm_kernel_names[type]))
        type++;
    if (type == GB_COUNT_OF(io_svm_kernel_names))
        return gb_fail(GB_INVALID,
                       "kernel_type %s is not supported, only linear, polynomial, rbf and sigmoid",
                       io_show(word).text);
    if (type == GB_SVM_POLYNOMIAL)
        GB_TRY(read_count(in, DEGREE, &degree));
    *kernel = (gb_svm_kernel){.type = (gb_svm_kernel_type)type, .degree = (unsigned)degree};
    if (type == GB_SVM_POLYNOMIAL || type == GB_SVM_SIGMOID)
        GB_TRY(read_real(in, COEF0, &kernel->coef0));
    if (type != GB_SVM_LINEAR)
        GB_TRY(read_real(in, GAMMA, &kernel->gamma));
    return kernel->gamma < 0 ? gb_fail(GB_INVALID, "gamma is below 0") : GB_OK;
}

/* The nu variants are trained differently, but their models predict in the same way. */
static gb_status read_kind(reader *in) {
    io_span word;
    GB_TRY(find_values(in, SVM_TYPE, 1, &word));
    if (!io_is_listed(word, "c_svc nu_svc epsilon_svr nu_svr"))
        return gb_fail(GB_INVALID,
                       "svm_type %s is not supported, only classification and regression",
                       io_show(word).text);
    in->model->task = io_is_listed(word, "c_svc nu_svc") ? GB_SVM_CLASSIFY : GB_SVM_REGRESS;
    GB_TRY(read_kernel(in, &in->model->kernel));
    GB_TRY(read_count(in, NR_CLASS, &in->model->class_count));
    if (in->model->class_count == 0)
        return gb_fail(GB_INVALID, "the model has no class");
    if (in->model->task == GB_SVM_REGRESS && in->model->class_count != 2)
        return gb_fail(GB_INVALID, "nr_class must be 2 in a regression model");
    return GB_OK;
}

static gb_status read_for_pairs(reader *in, int key, const double **list) {
    size_t pairs = gb_svm_pair_count(in->model->class_count);
    io_span values;
    GB_TRY(find_values(in, key, pairs, &values));
    double *numbers = gb_host_allocate(pairs, sizeof *numbers);
    *list = numbers;
    for (size_t i = 0; numbers && i < pairs; i++)
        GB_TRY(io_take_number(&values, keywords[key], &numbers[i]));
    return numbers ? GB_OK : GB_NO_MEMORY;
}

/* Only predictions with probabilities need them, so a line that does not fit leaves the rest
 * usable. */
static void read_probabilities(reader *in, int key, const double **list) {
    if (!in->header[key].line || read_for_pairs(in, key, list) == GB_OK)
        return;
    io_note("the model's probabilities are passed over: %s", gb_last_error());
    free((void *)*list);
    *list = NULL;
}

static gb_status read_labels(reader *in) {
    size_t count = in->model->class_count, names = in->encoding->class_name_count;
    io_span values;
    GB_TRY(find_values(in, LABEL, count, &values));
    double *labels = gb_host_allocate(count, sizeof *labels);
    in->model->labels = labels;
    for (size_t i = 0; labels && i < count; i++) {
        GB_TRY(take_whole(&values, LABEL, INT_MIN, &labels[i]));
        if (names > 0 && (labels[i] < 0 || labels[i] >= (double)names))
            return gb_fail(GB_INVALID, "label %.0f has no name in gpubench's notes", labels[i]);
        for (size_t j = 0; j < i; j++)
            if (labels[j] == labels[i])
                return gb_fail(GB_INVALID, "label %.0f is repeated", labels[i]);
    }
    return labels ? GB_OK : GB_NO_MEMORY;
}

static gb_status read_class_sizes(reader *in) {
    size_t count = in->model->class_count, total = 0;
    io_span values;
    GB_TRY(find_values(in, NR_SV, count, &values));
    size_t *sizes = gb_host_allocate(count, sizeof *sizes);
    in->model->class_sizes = sizes;
    if (!sizes)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        double size = 0;
        GB_TRY(take_whole(&values, NR_SV, 0, &size));
        total += sizes[i] = (size_t)size;
    }
    if (total != in->model->vectors.rows)
        return gb_fail(GB_INVALID, "nr_sv adds up to %zu, and total_sv is %zu", total,
                       in->model->vectors.rows);
    return GB_OK;
}

static gb_status read_notes(reader *in) {
    io_span notes = in->header[SV].values;
    in->line = in->header[SV].line;
    if (io_is_empty(notes))
        return GB_OK;
    if (!io_starts_with(notes, IO_SVM_NOTES_MARK))
        return gb_fail(GB_INVALID, "'%s' stands after SV", io_show(notes).text);
    notes.begin += strlen(IO_SVM_NOTES_MARK);
    GB_TRY(io_parse_svm_notes(notes, in->encoding));
    if (in->encoding->class_names && in->model->task == GB_SVM_REGRESS)
        return gb_fail(GB_INVALID, "gpubench's notes name classes in a regression model");
    return GB_OK;
}

/* Counts the vectors and finds their width, before anything is allocated for them. */
static gb_status scan_vectors(reader *in) {
    io_span start = in->rest, line;
    io_indices seen = {0};
    size_t count = 0, expected = in->model->vectors.rows;
    in->line = in->header[SV].line;
    GB_TRY(next_line(in, &line));
    for (; !io_is_empty(line); count++) {
        io_scan_indices(line, &seen);
        GB_TRY(io_check_largest_index(seen.largest));
        GB_TRY(next_line(in, &line));
    }
    if (count != expected)
        return gb_fail(GB_INVALID, "there are %zu support vectors, and total_sv is %zu%s", count,
                       expected, count < expected ? ": the file is cut short" : "");
    /* Both programs end a vector with a blank and a line end. An editor may drop the latter. */
    if (count > 0 && !io_is_one_of(start.end[-1], " \r\n"))
        return gb_fail(GB_INVALID, "the last line has no line end, so the file seems cut short");
    if (count > 0 && start.end[-1] == ' ')
        io_note("the model's last line has no line end; make sure that it was not cut short");
    in->rest = start;
    in->line = in->header[SV].line;
    in->encoding->zero_based = seen.has_zero;
    if (in->encoding->features == 0)
        in->encoding->features = gb_max(seen.largest + seen.has_zero, 1);
    return GB_OK;
}

static gb_status allocate_vectors(reader in, gb_precision precision, io_sparse_room *room) {
    size_t count = in.model->vectors.rows;
    room->starts = gb_host_allocate(count + 1, sizeof *room->starts);
    if (!room->starts)
        return GB_NO_MEMORY;
    for (size_t row = 0; row < count; row++) {
        io_span line;
        GB_TRY(next_line(&in, &line));
        room->starts[row + 1] = io_count_pairs(line);
    }
    return io_allocate_pairs(room, count, precision);
}

static gb_status read_vectors(reader *in, gb_precision precision) {
    gb_svm_contents *model = in->model;
    size_t count = model->vectors.rows, layers = model->class_count - 1;
    io_pair_format format = {in->encoding->zero_based ? 0 : 1, in->encoding->features, precision};
    io_sparse_room room = {0};
    gb_status status = allocate_vectors(*in, precision, &room);
    model->vectors =
        (gb_rows){count, format.features, precision, room.values, room.starts, room.columns};
    GB_TRY(status);
    io_matrix coefficients;
    GB_TRY(io_allocate_matrix("the coefficients", layers, count, GB_F64, &coefficients));
    model->coefficients = coefficients.values;
    for (size_t row = 0; row < count; row++) {
        io_span line;
        GB_TRY(next_line(in, &line));
        for (size_t layer = 0; layer < layers; layer++)
            GB_TRY(io_take_number(&line, "coefficient",
                                  (double *)coefficients.values + layer * count + row));
        GB_TRY(io_parse_sparse_pairs(line, format, &room, row));
    }
    io_drop_zeros(&room, count, precision);
    return GB_OK;
}

static gb_status read_model(reader *in, gb_precision precision) {
    GB_TRY(split_header(in));
    GB_TRY(read_kind(in));
    GB_TRY(read_count(in, TOTAL_SV, &in->model->vectors.rows));
    if (in->model->class_count == 1 && in->model->vectors.rows > 0)
        return gb_fail(GB_INVALID, "a model with one class has no support vectors");
    GB_TRY(read_for_pairs(in, RHO, &in->model->rho));
    read_probabilities(in, PROB_A, &in->model->probability_a);
    read_probabilities(in, PROB_B, &in->model->probability_b);
    GB_TRY(read_notes(in));
    if (in->model->task == GB_SVM_CLASSIFY) {
        GB_TRY(read_labels(in));
        GB_TRY(read_class_sizes(in));
    }
    GB_TRY(scan_vectors(in));
    return read_vectors(in, precision);
}

gb_status io_read_svm_model(const char *path, gb_precision precision, gb_svm_contents *model,
                            io_svm_encoding *encoding) {
    *model = (gb_svm_contents){0};
    *encoding = (io_svm_encoding){0};
    char *text;
    size_t length;
    GB_TRY(io_read_file(path, gb_host_available_memory() / 2, &text, &length));
    reader in = {.rest = {text, text + length}, .model = model, .encoding = encoding};
    gb_status status = read_model(&in, precision);
    free(text);
    if (status != GB_OK)
        gb_set_error("%s, line %zu: %s", path, gb_max(in.line, 1), gb_last_error());
    return status;
}
