/* Decision values. Float rows go through the tensor cores when they lie near enough to their
 * centre for that to be as accurate as float; other rows, and double rows, through differences. */
#include "compute/cuda/operations.h"
#include "compute/svm/cuda/sums.h"

enum { BATCH_BYTES = 256 << 20 };

static const double ALLOWED_ERROR = 8e-6;

typedef struct {
    gb_cuda *cuda;
    const gb_svm_model *model;
    bool on_host;
    bool may_pack;
    size_t classes, pairs, batch_rows;
    size_t row_bytes, partial_count;
    /* On the card. The first four are used only for arrays that come from the host. */
    void *vectors, *rows;
    double *coefficients, *values;
    double *centre, *rho, *partials;
    void *packed_vectors, *packed_rows;
    gb_svm_finding *vector_findings, *row_findings; /* pinned */
} prediction;

static size_t lay_out(prediction *p, void *base) {
    gb_svm_arena arena = {base, 0};
    size_t vectors = p->model->vectors.rows, features = p->model->vectors.features;
    p->vectors = gb_svm_take(&arena, p->on_host * vectors, p->row_bytes);
    p->rows = gb_svm_take(&arena, p->on_host * p->batch_rows, p->row_bytes);
    p->coefficients = gb_svm_take(&arena, p->on_host * vectors, (p->classes - 1) * sizeof(double));
    p->values = gb_svm_take(&arena, p->on_host * p->batch_rows, p->pairs * sizeof(double));
    p->centre = gb_svm_take(&arena, features, sizeof(double));
    p->rho = gb_svm_take(&arena, p->pairs, sizeof(double));
    p->partials = gb_svm_take(&arena, p->partial_count, sizeof(double));
    p->packed_vectors = gb_svm_take(&arena, p->may_pack, gb_svm_packed_bytes(vectors, features));
    p->packed_rows = gb_svm_take(&arena, p->may_pack, gb_svm_packed_bytes(p->batch_rows, features));
    return arena.used;
}

static gb_status reserve(prediction *p) {
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(p->cuda, 0, lay_out(p, NULL), &memory));
    lay_out(p, memory);
    size_t for_vectors = gb_svm_finding_count(p->model->vectors.rows);
    size_t findings = for_vectors + gb_svm_finding_count(p->batch_rows);
    GB_TRY(gb_cuda_reserve_pinned(p->cuda, findings * sizeof(gb_svm_finding), &memory));
    p->vector_findings = memory;
    p->row_findings = p->vector_findings + for_vectors;
    return GB_OK;
}

static gb_svm_rows all_vectors(const prediction *p) {
    const gb_samples *vectors = &p->model->vectors;
    return (gb_svm_rows){.values = p->on_host ? p->vectors : vectors->values,
                         .precision = vectors->precision,
                         .features = vectors->features,
                         .count = vectors->rows};
}

static gb_status send_model(const prediction *p) {
    gb_cuda *cuda = p->cuda;
    const gb_svm_model *model = p->model;
    gb_svm_rows vectors = all_vectors(p);
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->rho, model->rho, p->pairs * sizeof(double)));
    if (p->on_host) {
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->coefficients, model->coefficients,
                              vectors.count * (p->classes - 1) * sizeof(double)));
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->vectors, model->vectors.values,
                              vectors.count * p->row_bytes));
    }
    if (!p->may_pack)
        return GB_OK;
    vectors.packed = p->classes == 2 ? p->packed_vectors : NULL; /* else class by class, later */
    GB_TRY(gb_svm_find_centre(cuda, &vectors, p->centre));
    return gb_svm_pack(cuda, &vectors, p->centre, model->gamma, p->vector_findings, NULL);
}

static gb_status choose_arithmetic(const prediction *p, gb_svm_sums *sums) {
    sums->arithmetic = GB_SVM_DOUBLE;
    if (!p->may_pack)
        return GB_OK;
    sums->rows.packed = p->packed_rows;
    GB_TRY(gb_svm_pack(p->cuda, &sums->rows, p->centre, sums->gamma, p->row_findings, NULL));
    GB_CUDA_TRY(cudaStreamSynchronize(p->cuda->stream));
    float rows = gb_svm_join_findings(p->row_findings, sums->rows.count).reach;
    float vectors = gb_svm_join_findings(p->vector_findings, p->model->vectors.rows).reach;
    double error = gb_svm_split_error(rows > vectors ? rows : vectors, sums->rows.features);
    sums->arithmetic = error <= ALLOWED_ERROR ? GB_SVM_SPLIT : GB_SVM_FLOAT;
    return GB_OK;
}

/* `rows` and `values` are on the card. Two classes share their one list of weights, so they count
 * as one class with all the vectors. */
static gb_status decide_batch(const prediction *p, const void *rows, size_t count, double *values) {
    gb_svm_rows vectors = all_vectors(p);
    gb_svm_sums sums = {
        .rows = {rows, vectors.precision, vectors.features, NULL, count, NULL},
        .gamma = p->model->gamma,
        .weights = p->on_host ? p->coefficients : p->model->coefficients,
        .weight_stride = vectors.count,
        .classes = p->classes,
        .rho = p->rho,
        .values = values,
        .partials = p->partials,
        .partial_count = p->partial_count,
    };
    GB_TRY(choose_arithmetic(p, &sums));
    bool many = p->classes > 2;
    for (size_t first = 0; sums.own_class < (many ? p->classes : 1); sums.own_class++) {
        size_t size = many ? p->model->class_sizes[sums.own_class] : vectors.count;
        sums.columns = gb_svm_slice(vectors, first, size);
        sums.columns.packed = p->packed_vectors;
        if (many && size > 0 && sums.arithmetic == GB_SVM_SPLIT)
            GB_TRY(gb_svm_pack(p->cuda, &sums.columns, p->centre, sums.gamma, NULL, NULL));
        GB_TRY(gb_svm_queue_sums(p->cuda, &sums));
        sums.weights += size;
        first += size;
    }
    return GB_OK;
}

static gb_status decide(prediction *p, const gb_samples *rows, double *values) {
    gb_cuda *cuda = p->cuda;
    GB_TRY(reserve(p));
    GB_TRY(send_model(p));
    for (size_t first = 0; first < rows->rows; first += p->batch_rows) {
        size_t count = gb_min(p->batch_rows, rows->rows - first);
        const char *batch = (const char *)rows->values + first * p->row_bytes;
        double *results = values + first * p->pairs;
        if (!p->on_host) {
            GB_TRY(decide_batch(p, batch, count, results));
            continue;
        }
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->rows, batch, count * p->row_bytes));
        GB_TRY(decide_batch(p, p->rows, count, p->values));
        GB_TRY(gb_cuda_download(cuda, cuda->stream, results, p->values,
                                count * p->pairs * sizeof(double)));
    }
    return GB_OK;
}

gb_status gb_cuda_svm_decide(void *context, gb_location where, const gb_svm_model *model,
                             const gb_samples *rows, double *values) {
    prediction p = {
        .cuda = context,
        .model = model,
        .on_host = where == GB_HOST,
        /* Beyond these, a squared distance that matters can leave float's range. */
        .may_pack = rows->precision != GB_F64 && model->gamma > 1e-30 && model->gamma < 1e30,
        .classes = model->class_count,
        .pairs = model->class_count * (model->class_count - 1) / 2,
        .row_bytes = rows->features * gb_element_size(rows->precision),
    };
    size_t bytes_per_row = 2 * p.row_bytes + 64 + p.pairs * sizeof(double);
    p.batch_rows = gb_min(rows->rows, gb_divide_up(BATCH_BYTES, bytes_per_row));
    p.partial_count = gb_svm_partial_count(p.batch_rows, model->vectors.rows, p.classes);
    GB_TRY(gb_cuda_begin(p.cuda));
    return gb_cuda_finish(p.cuda, decide(&p, rows, values));
}
