/* Decision values, by the quickest kernel that is accurate enough for the rows at hand. */
#include "compute/cuda/pipeline.h"
#include "compute/svm/cuda/posed.h"
#include "compute/svm/cuda/sums.h"

#include <math.h>
#include <string.h>

enum { BATCH_BYTES = 256 << 20, OVERLAPPED_BYTES = 2 << 20 };

/* Relative, for one kernel value at its worst. */
static const double FLOAT_ERROR = 1e-5, DOUBLE_ERROR = 1e-12;

typedef struct {
    gb_cuda *cuda;
    const gb_svm_model *model;
    bool on_host;
    bool packs; /* float rows are packed; double rows are only measured */
    size_t classes, pairs, batch_rows;
    size_t row_bytes, partial_count;
    /* On the card. The first four are used only for arrays that come from the host. */
    void *vectors, *rows;
    double *coefficients, *values;
    double *centre, *partials;
    void *packed_vectors, *packed_rows;
    /* Pinned. */
    double *rho, *results;
    gb_svm_finding *vector_findings, *row_findings;
} prediction;

static size_t lay_out(prediction *p, void *base) {
    gb_svm_arena arena = {base, 0};
    size_t vectors = p->model->vectors.rows, features = p->model->vectors.features;
    p->vectors = gb_svm_take(&arena, p->on_host * vectors, p->row_bytes);
    p->rows = gb_svm_take(&arena, p->on_host * p->batch_rows, p->row_bytes);
    p->coefficients = gb_svm_take(&arena, p->on_host * vectors, (p->classes - 1) * sizeof(double));
    p->values = gb_svm_take(&arena, p->on_host * p->batch_rows, p->pairs * sizeof(double));
    p->centre = gb_svm_take(&arena, features, sizeof(double));
    p->partials = gb_svm_take(&arena, p->partial_count, sizeof(double));
    p->packed_vectors = gb_svm_take(&arena, p->packs, gb_svm_packed_bytes(vectors, features));
    p->packed_rows = gb_svm_take(&arena, p->packs, gb_svm_packed_bytes(p->batch_rows, features));
    return arena.used;
}

/* With two classes each value is written once, so it can go straight to the host. */
static size_t lay_out_pinned(prediction *p, void *base) {
    gb_svm_arena arena = {base, 0};
    p->rho = gb_svm_take(&arena, p->pairs, sizeof(double));
    p->results =
        p->on_host && p->classes == 2 ? gb_svm_take(&arena, p->batch_rows, sizeof(double)) : NULL;
    p->vector_findings =
        gb_svm_take(&arena, gb_svm_finding_count(p->model->vectors.rows), sizeof(gb_svm_finding));
    p->row_findings =
        gb_svm_take(&arena, gb_svm_finding_count(p->batch_rows), sizeof(gb_svm_finding));
    return arena.used;
}

static gb_status reserve(prediction *p) {
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(p->cuda, 0, lay_out(p, NULL), &memory));
    lay_out(p, memory);
    GB_TRY(gb_cuda_reserve_pinned(p->cuda, lay_out_pinned(p, NULL), &memory));
    lay_out_pinned(p, memory);
    return GB_OK;
}

static gb_svm_rows all_vectors(const prediction *p) {
    const gb_samples *vectors = &p->model->vectors;
    return (gb_svm_rows){.values = p->on_host ? p->vectors : vectors->values,
                         .precision = vectors->precision,
                         .features = vectors->features,
                         .count = vectors->rows};
}

static gb_svm_packing packing(const prediction *p, gb_svm_role role, gb_svm_finding *findings) {
    return (gb_svm_packing){p->centre, p->model->gamma, role, findings, NULL};
}

static gb_status send_model(const prediction *p) {
    gb_cuda *cuda = p->cuda;
    const gb_svm_model *model = p->model;
    gb_svm_rows vectors = all_vectors(p);
    memcpy(p->rho, model->rho, p->pairs * sizeof(double));
    if (p->on_host) {
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->coefficients, model->coefficients,
                              vectors.count * (p->classes - 1) * sizeof(double)));
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->vectors, model->vectors.values,
                              vectors.count * p->row_bytes));
    }
    if (p->packs && p->classes == 2) /* more classes are packed one by one, later */
        vectors.packed = p->packed_vectors;
    GB_TRY(gb_svm_find_centre(cuda, &vectors, p->centre));
    return gb_svm_pack(cuda, &vectors, packing(p, GB_SVM_AS_COLUMNS, p->vector_findings));
}

/* Queues the look at some rows on the card that decide_rows() needs. */
static gb_status prepare_rows(const prediction *p, const void *values, size_t count,
                              gb_svm_rows *rows) {
    *rows = all_vectors(p);
    rows->values = values;
    rows->count = count;
    rows->packed = p->packs ? p->packed_rows : NULL;
    return gb_svm_pack(p->cuda, rows, packing(p, GB_SVM_AS_ROWS, p->row_findings));
}

/* Dot products are quicker than differences, but only rows near the centre can use them. */
static gb_status choose_arithmetic(const prediction *p, const gb_svm_rows *rows,
                                   gb_svm_arithmetic *choice) {
    GB_CUDA_TRY(cudaStreamSynchronize(p->cuda->stream));
    float reach = fmaxf(gb_svm_join_findings(p->row_findings, rows->count).reach,
                        gb_svm_join_findings(p->vector_findings, p->model->vectors.rows).reach);
    bool dots = gb_svm_is_moderate(p->model->gamma) &&
                gb_svm_kernel_error(GB_SVM_DOUBLE_DOTS, reach, rows->features) <=
                    (p->packs ? FLOAT_ERROR : DOUBLE_ERROR);
    *choice = dots ? GB_SVM_DOUBLE_DOTS : GB_SVM_DOUBLE;
    if (!p->packs)
        return GB_OK;
    if (gb_svm_kernel_error(GB_SVM_SPLIT, reach, rows->features) <= FLOAT_ERROR) {
        *choice = GB_SVM_SPLIT;
        return GB_OK;
    }
    int double_cost = 0;
    GB_CUDA_TRY(cudaDeviceGetAttribute(&double_cost, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                       p->cuda->index));
    if (!dots || double_cost > 2)
        *choice = GB_SVM_FLOAT;
    return GB_OK;
}

/* Two classes share their one list of weights, so they count as one class with all the vectors. */
static gb_status decide_rows(const prediction *p, const gb_svm_rows *rows, double *values) {
    gb_svm_rows vectors = all_vectors(p);
    gb_svm_sums sums = {
        .rows = *rows,
        .gamma = p->model->gamma,
        .centre = p->centre,
        .weights = p->on_host ? p->coefficients : p->model->coefficients,
        .weight_stride = vectors.count,
        .classes = p->classes,
        .rho = p->rho,
        .values = values,
        .partials = p->partials,
        .partial_count = p->partial_count,
    };
    GB_TRY(choose_arithmetic(p, rows, &sums.arithmetic));
    bool many = p->classes > 2;
    for (size_t first = 0; sums.own_class < (many ? p->classes : 1); sums.own_class++) {
        size_t size = many ? p->model->class_sizes[sums.own_class] : vectors.count;
        sums.columns = gb_svm_slice(vectors, first, size);
        sums.columns.packed = p->packed_vectors;
        if (many && size > 0 && sums.arithmetic == GB_SVM_SPLIT)
            GB_TRY(gb_svm_pack(p->cuda, &sums.columns, packing(p, GB_SVM_AS_COLUMNS, NULL)));
        GB_TRY(gb_svm_queue_sums(p->cuda, &sums));
        sums.weights += size;
        first += size;
    }
    return GB_OK;
}

/* The card works on most of the rows while the host sends the rest. */
static gb_status decide_from_host(const prediction *p, const char *batch, size_t count,
                                  double *values) {
    gb_cuda *cuda = p->cuda;
    double *results = p->results ? p->results : p->values;
    size_t late = count * p->row_bytes >= OVERLAPPED_BYTES ? count / 5 * 2 : 0,
           early = count - late;
    char *late_rows = (char *)p->rows + early * p->row_bytes;
    gb_svm_rows rows;
    GB_TRY(gb_cuda_upload(cuda, cuda->stream, p->rows, batch, early * p->row_bytes));
    GB_TRY(prepare_rows(p, p->rows, early, &rows));
    GB_TRY(decide_rows(p, &rows, results));
    if (late > 0) {
        GB_TRY(gb_cuda_upload(cuda, cuda->uploads, late_rows, batch + early * p->row_bytes,
                              late * p->row_bytes));
        GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, cuda->uploads));
        GB_TRY(prepare_rows(p, late_rows, late, &rows));
        GB_TRY(decide_rows(p, &rows, results + early * p->pairs));
    }
    if (!p->results)
        return gb_cuda_download(cuda, cuda->stream, values, results,
                                count * p->pairs * sizeof(double));
    GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
    memcpy(values, results, count * sizeof(double));
    return GB_OK;
}

static gb_status decide(prediction *p, const gb_samples *samples, double *values) {
    GB_TRY(reserve(p));
    GB_TRY(send_model(p));
    for (size_t first = 0; first < samples->rows; first += p->batch_rows) {
        size_t count = gb_min(p->batch_rows, samples->rows - first);
        const char *batch = (const char *)samples->values + first * p->row_bytes;
        gb_svm_rows rows;
        if (p->on_host) {
            GB_TRY(decide_from_host(p, batch, count, values + first * p->pairs));
        } else {
            GB_TRY(prepare_rows(p, batch, count, &rows));
            GB_TRY(decide_rows(p, &rows, values + first * p->pairs));
        }
    }
    return GB_OK;
}

gb_status gb_svm_decide_posed(void *context, gb_location where, const gb_svm_model *model,
                              const gb_samples *rows, bool in_double, double *values) {
    prediction p = {
        .cuda = context,
        .model = model,
        .on_host = where == GB_HOST,
        .packs = !in_double && rows->precision != GB_F64 && gb_svm_is_moderate(model->gamma),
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
