/* Models on the card, and their decision values by the quickest arithmetic that is accurate enough
 * for the rows at hand. */
#include "compute/cuda/pipeline.h"
#include "compute/svm/cuda/rows.h"
#include "compute/svm/solver.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_BYTES = 256 << 20,
    OVERLAPPED_BYTES = 2 << 20, /* from here on, a batch is sent in two parts */
    PARTS = 2,
};

/* Differences take less time for this many multiply-adds than waiting to learn the radius. */
static const double LITTLE_WORK = 5e7;

typedef struct {
    gb_svm_contents contents;
    gb_cuda_buffer memory;
    gb_svm_rows vectors;
    gb_svm_shape shape;
    double *centre;
    double *rho, *labels; /* for more than two classes */
    const double *coefficients;
    char *packed;  /* class after class, each padded */
    size_t padded; /* the rows of that */
    /* The first prediction to need each of these, or the vectors' centre, sees to it. */
    bool surveyed, is_packed;
    bool not_finite;
} model;

typedef struct {
    gb_cuda *cuda;
    gb_svm_card card;
    model *model;
    const gb_svm_query *query;
    gb_svm_shape shape; /* of the rows and the vectors together */
    bool streams;       /* dense rows on the host are sent batch by batch */
    bool waits;         /* for the survey, before choosing the arithmetic */
    bool may_split;
    size_t lists, pairs, batch_rows;
    size_t first, sizes[PARTS]; /* of the batch on the card */
    /* On the card. */
    gb_svm_rows rows; /* one batch if `streams`, else all */
    void *packed_rows;
    double *partials, *sums, *values;
    gb_svm_sums *jobs;
    /* Pinned. */
    gb_svm_sums *host_jobs[PARTS];
    gb_svm_finding *vector_findings, *row_findings[PARTS];
    double *predictions, *host_values;
    bool *not_finite;
} prediction;

/* Two classes share their one list of weights, so they count as one job with all the vectors. */
static size_t job_count(const gb_svm_contents *contents) {
    return contents->class_count > 2 ? contents->class_count : 1;
}

static size_t job_size(const gb_svm_contents *contents, size_t job) {
    return contents->class_count > 2 ? contents->class_sizes[job] : contents->vectors.rows;
}

/* Models ------------------------------------------------------------------------------------- */

static size_t coefficient_count(const gb_svm_contents *contents) {
    return (contents->class_count - 1) * contents->vectors.rows;
}

static size_t lay_out_model(model *m, gb_location where, void *base) {
    const gb_svm_contents *contents = &m->contents;
    const gb_rows *vectors = &contents->vectors;
    gb_svm_arena arena = {base, 0};
    m->vectors = gb_svm_place_rows(&arena, where, vectors);
    m->coefficients = where == GB_HOST
                          ? gb_svm_take(&arena, coefficient_count(contents), sizeof(double))
                          : contents->coefficients;
    m->rho = gb_svm_take(&arena, gb_svm_pair_count(contents->class_count), sizeof(double));
    m->labels = gb_svm_take(&arena, contents->class_count, sizeof(double));
    m->padded = 0;
    for (size_t job = 0; job < job_count(contents); job++)
        m->padded += gb_svm_padded(job_size(contents, job));
    if (vectors->starts)
        return arena.used;
    m->centre = gb_svm_take(&arena, vectors->features, sizeof(double));
    m->packed = gb_svm_take(&arena, vectors->precision == GB_F32,
                            gb_svm_packed_bytes(m->padded, vectors->features));
    return arena.used;
}

static gb_status open_model(gb_cuda *cuda, gb_location where, model *m) {
    const gb_svm_contents *contents = &m->contents;
    GB_TRY(gb_cuda_select(cuda));
    GB_TRY(gb_svm_hold(cuda, GB_SVM_MODEL_BUFFER, lay_out_model(m, where, NULL), &m->memory));
    lay_out_model(m, where, m->memory.memory);
    if (contents->class_count > 2)
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, m->rho, contents->rho,
                              gb_svm_pair_count(contents->class_count) * sizeof(double)));
    if (contents->class_count > 2 && contents->labels)
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, m->labels, contents->labels,
                              contents->class_count * sizeof(double)));
    if (where == GB_HOST)
        GB_TRY(gb_cuda_upload(cuda, cuda->stream, (void *)m->coefficients, contents->coefficients,
                              coefficient_count(contents) * sizeof(double)));
    return gb_svm_send_rows(cuda, where, &contents->vectors, &m->vectors);
}

gb_status gb_cuda_svm_open_model(void *context, gb_location where, const gb_svm_contents *contents,
                                 void **handle) {
    GB_TRY(gb_cuda_require_architecture(context, GB_SVM_ARCHITECTURE, "the SVM"));
    model *m = gb_host_allocate(1, sizeof *m);
    if (!m)
        return GB_NO_MEMORY;
    *m = (model){.contents = *contents, .shape = gb_svm_shape_of(&contents->vectors)};
    gb_status status = open_model(context, where, m);
    if (status == GB_OK)
        *handle = m;
    else
        (void)gb_cuda_svm_close_model(context, m);
    return status;
}

gb_status gb_cuda_svm_close_model(void *context, void *handle) {
    gb_cuda_buffer memory = ((model *)handle)->memory;
    free(handle);
    return gb_svm_let_go(context, GB_SVM_MODEL_BUFFER, memory);
}

/* Memory ------------------------------------------------------------------------------------- */

static size_t lay_out_card(prediction *p, void *base) {
    gb_svm_arena arena = {base, 0};
    const gb_svm_query *query = p->query;
    gb_rows rows = query->rows;
    size_t jobs = job_count(&p->model->contents);
    rows.rows = p->streams ? p->batch_rows : rows.rows;
    p->rows = gb_svm_place_rows(&arena, query->where, &rows);
    p->packed_rows =
        gb_svm_take(&arena, p->may_split, gb_svm_packed_bytes(p->batch_rows, rows.features));
    p->partials = gb_svm_take(&arena, gb_svm_partial_count(p->lists), sizeof(double));
    p->sums = gb_svm_take(&arena, jobs * p->lists * p->batch_rows, sizeof(double));
    p->jobs = gb_svm_take(&arena, jobs, sizeof(gb_svm_sums));
    if (query->where == GB_HOST && query->values && p->pairs > 1)
        p->values = gb_svm_take(&arena, p->batch_rows * p->pairs, sizeof(double));
    return arena.used;
}

/* One number for each row is written in order, so it can go straight to the host. */
static size_t lay_out_pinned(prediction *p, void *base) {
    gb_svm_arena arena = {base, 0};
    const gb_svm_query *query = p->query;
    p->not_finite = gb_svm_take(&arena, 1, sizeof(bool));
    p->vector_findings =
        gb_svm_take(&arena, gb_svm_finding_count(p->model->padded), sizeof(gb_svm_finding));
    for (size_t part = 0; part < PARTS; part++) {
        p->row_findings[part] =
            gb_svm_take(&arena, gb_svm_finding_count(p->batch_rows), sizeof(gb_svm_finding));
        p->host_jobs[part] =
            gb_svm_take(&arena, job_count(&p->model->contents), sizeof(gb_svm_sums));
    }
    if (query->where == GB_HOST && query->predictions)
        p->predictions = gb_svm_take(&arena, p->batch_rows, sizeof(double));
    if (query->where == GB_HOST && query->values && p->pairs == 1)
        p->host_values = gb_svm_take(&arena, p->batch_rows, sizeof(double));
    return arena.used;
}

static gb_status reserve(prediction *p) {
    void *memory = NULL;
    GB_TRY(gb_cuda_reserve(p->cuda, GB_SVM_ARRAYS_BUFFER, lay_out_card(p, NULL), &memory));
    lay_out_card(p, memory);
    GB_TRY(gb_cuda_reserve_pinned(p->cuda, lay_out_pinned(p, NULL), &memory));
    lay_out_pinned(p, memory);
    *p->not_finite = false;
    return GB_OK;
}

/* Deciding ----------------------------------------------------------------------------------- */

/* A job for each class, with the rows left open. Gives the size of the largest. */
static size_t list_jobs(const prediction *p, gb_svm_sums *jobs) {
    const model *m = p->model;
    size_t first = 0, padded = 0, largest = 0;
    for (size_t job = 0; job < job_count(&m->contents); job++) {
        size_t size = job_size(&m->contents, job);
        jobs[job] = (gb_svm_sums){.columns = gb_svm_slice(m->vectors, first, size),
                                  .kernel = m->contents.kernel,
                                  .weights = m->coefficients + first,
                                  .weight_strides = {m->vectors.count, 1}};
        if (p->may_split)
            jobs[job].columns.packed = m->packed + gb_svm_packed_bytes(padded, m->vectors.features);
        first += size;
        padded += gb_svm_padded(size);
        largest = gb_max(largest, size);
    }
    return largest;
}

static gb_svm_arithmetic arithmetic_for(const prediction *p, double squared_radius) {
    gb_svm_shape shape = p->shape;
    shape.squared_radius = squared_radius;
    return gb_svm_choose_for_prediction(p->card, p->model->contents.kernel, shape,
                                        p->query->rows.precision, p->query->in_double);
}

/* Rows that may suit halves are packed as they are surveyed. */
static gb_status survey(const prediction *p, const gb_svm_rows *rows, gb_svm_role role,
                        gb_svm_finding *findings) {
    const model *m = p->model;
    if (p->may_split &&
        (!m->surveyed || arithmetic_for(p, m->shape.squared_radius) == GB_SVM_SPLIT))
        return gb_svm_pack_halves(p->cuda, rows, m->contents.kernel, role, findings);
    return gb_svm_survey(p->cuda, rows, (gb_svm_survey_room){.findings = findings});
}

/* Only dot products need a centre, and the norms are then measured from it anew. */
static gb_status prepare_model(const prediction *p) {
    model *m = p->model;
    if (p->waits && m->centre && !m->vectors.centre) {
        GB_TRY(gb_svm_find_centre(p->cuda, &m->vectors, m->centre));
        m->vectors.centre = m->centre;
        m->surveyed = false;
    }
    if (m->surveyed && (m->is_packed || !p->may_split))
        return GB_OK;
    m->surveyed = false;
    m->is_packed = p->may_split;
    gb_svm_finding *findings = p->vector_findings;
    memset(findings, 0, gb_svm_finding_count(m->padded) * sizeof *findings);
    if (!p->may_split)
        return survey(p, &m->vectors, GB_SVM_AS_COLUMNS, findings);
    gb_svm_sums *jobs = p->host_jobs[0];
    list_jobs(p, jobs);
    for (const gb_svm_sums *job = jobs; job < jobs + job_count(&m->contents); job++) {
        if (job->columns.count > 0)
            GB_TRY(survey(p, &job->columns, GB_SVM_AS_COLUMNS, findings));
        findings += gb_svm_finding_count(job->columns.count);
    }
    return GB_OK;
}

/* What the surveys have found in a part and in the vectors, once the card has finished them. */
static gb_status read_findings(const prediction *p, size_t part, gb_svm_finding *found) {
    model *m = p->model;
    if (!m->surveyed) {
        gb_svm_finding vectors = gb_svm_join_findings(p->vector_findings, m->padded);
        m->shape.squared_radius = vectors.squared_radius;
        m->not_finite = vectors.not_finite;
        m->surveyed = true;
    }
    *found = gb_svm_join_findings(p->row_findings[part], p->sizes[part]);
    found->squared_radius = fmax(found->squared_radius, m->shape.squared_radius);
    if (p->query->predictions && (found->not_finite || m->not_finite))
        return gb_fail(GB_INVALID, "the rows or the support vectors hold NaN or infinity");
    return GB_OK;
}

static gb_status queue_sums(const prediction *p, const gb_svm_sums *jobs, gb_svm_sum_jobs all) {
    if (all.extent.jobs > 1 && !gb_svm_uses_halves(all.arithmetic)) {
        all.many = p->jobs;
        GB_CUDA_TRY(cudaMemcpyAsync(p->jobs, jobs, all.extent.jobs * sizeof *jobs,
                                    cudaMemcpyHostToDevice, p->cuda->stream));
        return gb_svm_queue_sums(p->cuda, p->card, p->shape, &all);
    }
    size_t count = all.extent.jobs;
    all.extent.jobs = 1;
    for (size_t job = 0; job < count; job++) {
        all.one = jobs[job];
        all.extent.columns = jobs[job].columns.count;
        GB_TRY(gb_svm_queue_sums(p->cuda, p->card, p->shape, &all));
    }
    return GB_OK;
}

/* For the rows from `offset` of the batch on. */
static gb_svm_outputs outputs_from(const prediction *p, size_t offset) {
    const gb_svm_query *query = p->query;
    bool on_host = query->where == GB_HOST;
    double *values = !on_host ? query->values : p->pairs > 1 ? p->values : p->host_values;
    double *predictions = on_host ? p->predictions : query->predictions;
    size_t at = on_host ? offset : p->first + offset;
    return (gb_svm_outputs){values ? values + at * p->pairs : NULL,
                            predictions ? predictions + at : NULL, p->not_finite};
}

static gb_status queue_decisions(const prediction *p, const gb_svm_sums *jobs, gb_svm_sum_jobs all,
                                 gb_svm_outputs outputs) {
    const model *m = p->model;
    const gb_svm_contents *contents = &m->contents;
    if (contents->class_count > 2) {
        gb_svm_election election = {p->sums, all.extent.rows, contents->class_count,
                                    m->rho,  m->labels,       outputs};
        GB_TRY(queue_sums(p, jobs, all));
        return gb_svm_launch_vote(p->cuda, &election);
    }
    gb_svm_decision decision = {.outputs = outputs,
                                .rho = contents->rho[0],
                                .classifies =
                                    contents->task == GB_SVM_CLASSIFY && contents->labels};
    if (decision.classifies)
        memcpy(decision.labels, contents->labels, sizeof decision.labels);
    all.decision = &decision;
    return queue_sums(p, jobs, all);
}

static gb_status queue_part(const prediction *p, size_t part) {
    gb_cuda *cuda = p->cuda;
    size_t offset = part * p->sizes[0], first = p->first + offset, count = p->sizes[part];
    gb_svm_rows rows = gb_svm_slice(p->rows, p->streams ? offset : first, count);
    rows.centre = p->model->vectors.centre;
    rows.packed = p->packed_rows;
    if (p->streams) {
        size_t row_bytes = rows.features * gb_element_size(rows.precision);
        GB_TRY(gb_cuda_upload(cuda, part > 0 ? cuda->uploads : cuda->stream, (void *)rows.values,
                              (const char *)p->query->rows.values + first * row_bytes,
                              count * row_bytes));
        if (part > 0)
            GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, cuda->uploads));
    }
    GB_TRY(survey(p, &rows, GB_SVM_AS_ROWS, p->row_findings[part]));
    gb_svm_sums *jobs = p->host_jobs[part];
    gb_svm_extent extent = {job_count(&p->model->contents), count, list_jobs(p, jobs), p->lists};
    for (size_t job = 0; job < extent.jobs; job++) {
        jobs[job].rows = rows;
        jobs[job].values = p->sums + job * p->lists * count;
        jobs[job].value_strides = (gb_svm_strides){count, 1};
    }
    gb_svm_finding found = {.squared_radius = INFINITY};
    if (p->waits) {
        GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
        GB_TRY(read_findings(p, part, &found));
    }
    gb_svm_sum_jobs all = {.one = jobs[0],
                           .extent = extent,
                           .arithmetic = arithmetic_for(p, found.squared_radius),
                           .partials = p->partials};
    return queue_decisions(p, jobs, all, outputs_from(p, offset));
}

/* The card works on most of the rows while the host sends the rest. */
static gb_status queue_batch(prediction *p) {
    const gb_svm_query *query = p->query;
    size_t count = gb_min(p->batch_rows, query->rows.rows - p->first);
    size_t bytes = count * query->rows.features * gb_element_size(query->rows.precision);
    p->sizes[1] = p->streams && bytes >= OVERLAPPED_BYTES ? count / 5 * 2 : 0;
    p->sizes[0] = count - p->sizes[1];
    for (size_t part = 0; part < PARTS && p->sizes[part] > 0; part++)
        GB_TRY(queue_part(p, part));
    if (!p->values)
        return GB_OK;
    return gb_cuda_download(p->cuda, p->cuda->stream, query->values + p->first * p->pairs,
                            p->values, count * p->pairs * sizeof(double));
}

/* Once the card has finished it. */
static gb_status collect_batch(const prediction *p) {
    const gb_svm_query *query = p->query;
    size_t bytes = (p->sizes[0] + p->sizes[1]) * sizeof(double);
    for (size_t part = 0; part < PARTS; part++)
        GB_TRY(read_findings(p, part, &(gb_svm_finding){0}));
    if (query->predictions && *p->not_finite)
        return gb_fail(GB_FAILED, "a decision value is not finite");
    if (p->predictions)
        memcpy(query->predictions + p->first, p->predictions, bytes);
    if (p->host_values)
        memcpy(query->values + p->first, p->host_values, bytes);
    return GB_OK;
}

static void plan(prediction *p) {
    const gb_rows *rows = &p->query->rows;
    const model *m = p->model;
    p->lists = m->contents.class_count - 1;
    p->pairs = gb_svm_pair_count(m->contents.class_count);
    p->shape = gb_svm_shape_of(rows);
    p->shape.longest_row = gb_max(p->shape.longest_row, m->shape.longest_row);
    p->shape.mean_row = gb_max(p->shape.mean_row, m->shape.mean_row);
    p->streams = p->query->where == GB_HOST && !rows->starts;
    double work = (double)rows->rows * (double)m->vectors.count * (double)p->shape.mean_row;
    p->waits =
        arithmetic_for(p, 0) != arithmetic_for(p, INFINITY) && (rows->starts || work > LITTLE_WORK);
    p->may_split = p->waits && arithmetic_for(p, 0) == GB_SVM_SPLIT;
    /* The row, its packed form, two sums for each pair, and the pair's value. */
    size_t row_bytes = rows->starts ? 0 : 2 * rows->features * gb_element_size(rows->precision);
    size_t bytes_per_row = row_bytes + GB_SVM_GROUP + 3 * p->pairs * sizeof(double);
    p->batch_rows = gb_min(rows->rows, gb_divide_up(BATCH_BYTES, bytes_per_row));
}

/* Leaves the last batch on the card. */
static gb_status predict(prediction *p) {
    const gb_rows *rows = &p->query->rows;
    GB_TRY(gb_svm_describe_card(p->cuda, &p->card));
    plan(p);
    GB_TRY(reserve(p));
    GB_TRY(prepare_model(p));
    if (!p->streams)
        GB_TRY(gb_svm_send_rows(p->cuda, p->query->where, rows, &p->rows));
    for (; rows->rows - p->first > p->batch_rows; p->first += p->batch_rows) {
        GB_TRY(queue_batch(p));
        GB_CUDA_TRY(cudaStreamSynchronize(p->cuda->stream));
        GB_TRY(collect_batch(p));
    }
    return queue_batch(p);
}

gb_status gb_cuda_svm_predict(void *context, void *handle, const gb_svm_query *query) {
    prediction p = {.cuda = context, .model = handle, .query = query};
    GB_TRY(gb_cuda_begin(p.cuda));
    GB_TRY(gb_cuda_finish(p.cuda, predict(&p)));
    return collect_batch(&p);
}
