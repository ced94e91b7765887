/* Decision values and labels. Two classes are one weighted sum of kernel values. With more, each
 * kernel value is computed once, kept for a strip of rows, and feeds every pair that uses it. */
#include "base/status.h"
#include "compute/svm/cpu/kernel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* In double and unpacked, a feature costs about this many of the packed routines'. */
enum { DIRECT_COST = 8 };

/* Pair p's coefficients other than 0 are weights[starts[p]] up to starts[p + 1]. */
typedef struct {
    size_t *starts;
    uint32_t *vectors;
    double *weights;
} pair_terms;

/* Each part is made when a query first needs it. */
typedef struct {
    gb_svm_contents contents;
    pair_terms terms;
    svm_dictionary dictionary;
    svm_kernels kernels;
    const svm_kernel *packed_for;
    svm_packed packed;
} model;

static void unpack(model *self) {
    gb_svm_packed_close(&self->packed);
    gb_svm_kernels_close(&self->kernels);
    self->packed_for = NULL;
}

gb_status gb_cpu_svm_close_model(void *context, void *handle) {
    (void)context;
    model *self = handle;
    unpack(self);
    gb_svm_dictionary_close(&self->dictionary);
    free(self->terms.starts);
    free(self->terms.vectors);
    free(self->terms.weights);
    free(self);
    return GB_OK;
}

static size_t add_terms(pair_terms *terms, size_t count, const double *layer, size_t first,
                        size_t size) {
    for (size_t i = first; i < first + size; i++) {
        terms->vectors[count] = (uint32_t)i;
        terms->weights[count] = layer[i];
        count += layer[i] != 0;
    }
    return count;
}

static gb_status list_terms(const gb_svm_contents *contents, pair_terms *terms) {
    size_t classes = contents->class_count, vectors = contents->vectors.rows, count = 0, pair = 0;
    const size_t *sizes = contents->class_sizes;
    for (size_t i = 0; i < (classes - 1) * vectors; i++)
        count += contents->coefficients[i] != 0;
    terms->starts = gb_host_allocate(gb_svm_pair_count(classes) + 1, sizeof *terms->starts);
    terms->vectors = gb_host_allocate(count + 1, sizeof *terms->vectors);
    terms->weights = gb_host_allocate(count + 1, sizeof *terms->weights);
    if (!terms->starts || !terms->vectors || !terms->weights)
        return GB_NO_MEMORY;
    terms->starts[0] = count = 0;
    for (size_t a = 0, a_first = 0; a < classes; a_first += sizes[a++])
        for (size_t b = a + 1, b_first = a_first + sizes[a]; b < classes; b_first += sizes[b++]) {
            count = add_terms(terms, count, contents->coefficients + (b - 1) * vectors, a_first,
                              sizes[a]);
            count =
                add_terms(terms, count, contents->coefficients + a * vectors, b_first, sizes[b]);
            terms->starts[++pair] = count;
        }
    return GB_OK;
}

gb_status gb_cpu_svm_open_model(void *context, gb_location where, const gb_svm_contents *contents,
                                void **handle) {
    (void)where;
    if (contents->vectors.rows > UINT32_MAX)
        return gb_fail(GB_UNSUPPORTED, "a model has at most %u support vectors", UINT32_MAX);
    model *self = gb_host_allocate(1, sizeof *self);
    if (!self)
        return GB_NO_MEMORY;
    *self = (model){.contents = *contents};
    gb_status status = contents->class_count > 2 ? list_terms(contents, &self->terms) : GB_OK;
    if (status == GB_OK && contents->vectors.starts)
        status = gb_svm_dictionary_open(&self->dictionary, &contents->vectors);
    if (status == GB_OK)
        *handle = self;
    else
        (void)gb_cpu_svm_close_model(context, self);
    return status;
}

static gb_status refuse_non_finite(void) {
    return gb_fail(GB_FAILED, "a decision value is not finite");
}

/* From a few rows, directly -------------------------------------------------------------------- */

typedef struct {
    const gb_svm_contents *contents;
    const gb_rows *rows;
    double *kernel; /* [row][vector] */
    atomic_bool overflowed;
} direct_job;

static void fill_directly(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    direct_job *job = untyped;
    const gb_rows *vectors = &job->contents->vectors;
    for (size_t vector = begin; vector < end; vector++)
        for (size_t row = 0; row < job->rows->rows; row++) {
            double value =
                gb_svm_kernel_between(job->contents->kernel, vectors, vector, job->rows, row);
            if (!isfinite(value))
                job->overflowed = true;
            job->kernel[row * vectors->rows + vector] = value;
        }
}

static bool weigh_row(const model *self, const double *kernel, double *values) {
    const gb_svm_contents *contents = &self->contents;
    const pair_terms *terms = &self->terms;
    bool finite = true;
    for (size_t pair = 0; pair < gb_svm_pair_count(contents->class_count); pair++) {
        double sum = -contents->rho[pair];
        if (terms->starts)
            for (size_t i = terms->starts[pair]; i < terms->starts[pair + 1]; i++)
                sum += terms->weights[i] * kernel[terms->vectors[i]];
        else
            for (size_t i = 0; i < contents->vectors.rows; i++)
                sum += contents->coefficients[i] * kernel[i];
        values[pair] = sum;
        finite &= isfinite(sum);
    }
    return finite;
}

/* False when it leaves the rows to the packed routines, which can refuse or rescale them. */
static bool predict_directly(const model *self, gb_worker *worker, const gb_svm_query *query) {
    const gb_svm_contents *contents = &self->contents;
    size_t rows = query->rows.rows, vectors = contents->vectors.rows;
    size_t pairs = gb_svm_pair_count(contents->class_count);
    direct_job job = {contents, &query->rows,
                      gb_host_allocate(rows * vectors + pairs, sizeof(double)), false};
    uint32_t *votes = gb_host_allocate(contents->class_count, sizeof *votes);
    bool done = job.kernel && votes;
    if (done)
        gb_share(worker, vectors, DIRECT_COST * query->rows.features * vectors * rows,
                 fill_directly, &job);
    for (size_t row = 0; done && row < rows; row++) {
        double *values = query->values ? query->values + row * pairs : job.kernel + rows * vectors;
        done = !job.overflowed && weigh_row(self, job.kernel + row * vectors, values);
        if (query->predictions)
            query->predictions[row] = gb_svm_vote(contents, values, votes);
    }
    free(job.kernel);
    free(votes);
    return done;
}

/* Two classes, and regression ------------------------------------------------------------------ */

static gb_status predict_by_sum(const model *self, const svm_kernel *kernel,
                                const svm_points *points, const gb_svm_query *query) {
    const gb_svm_contents *contents = &self->contents;
    double *values = query->values ? query->values : query->predictions;
    for (size_t i = 0; i < points->count; i++)
        values[i] = -contents->rho[0];
    GB_TRY(gb_svm_evaluate(kernel, &self->packed, contents->coefficients, points, values));
    for (size_t i = 0; query->predictions && i < points->count; i++) {
        uint32_t votes[2];
        if (!isfinite(values[i]))
            return refuse_non_finite();
        query->predictions[i] = gb_svm_vote(contents, &values[i], votes);
    }
    return GB_OK;
}

/* Many classes --------------------------------------------------------------------------------- */

/* A thread's room holds a packed strip, its kernel values with every vector, and its votes. */
typedef struct {
    const model *model;
    const svm_kernel *kernel;
    const svm_points *points;
    const gb_svm_query *query;
    char *rooms;
    size_t tile_offset, votes_offset, room_bytes;
    atomic_bool overflowed;
} election;

typedef struct {
    const svm_packed *vectors;
    svm_strip strip;
    char *tile;
} tile_job;

static void fill_tile(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const tile_job *job = untyped;
    size_t width = job->strip.kernel->routines->width, size = svm_real_size(job->strip.kernel);
    for (size_t panel = begin; panel < end; panel++) {
        void *rows[SVM_WIDEST_PANEL];
        for (size_t i = 0; i < width; i++)
            rows[i] = job->tile + (panel * width + i) * width * size;
        gb_svm_strip_fill(&job->strip, job->vectors, panel, rows);
    }
}

/* Gives whether every value is finite. Votes are doubles, so that the loop is one of vectors. */
GB_VECTOR_CLONES static bool count_votes(const double *values, size_t count, double *restrict first,
                                         double *restrict second) {
    uint64_t finite = 1;
    for (size_t i = 0; i < count; i++) {
        double won = values[i] > 0 ? 1 : 0;
        first[i] += won;
        second[i] += 1 - won;
        finite &= fabs(values[i]) < INFINITY;
    }
    return finite;
}

static void elect_strip(election *job, const svm_strip *strip, const void *tile, double *votes) {
    const gb_svm_contents *contents = &job->model->contents;
    const pair_terms *terms = &job->model->terms;
    size_t classes = contents->class_count, pairs = gb_svm_pair_count(classes), pair = 0;
    size_t count = strip->count;
    memset(votes, 0, classes * count * sizeof *votes);
    for (size_t first = 0; first < classes; first++)
        for (size_t second = first + 1; second < classes; second++, pair++) {
            double values[SVM_WIDEST_PANEL];
            size_t start = terms->starts[pair];
            job->kernel->routines->sum_listed(tile, terms->vectors + start, terms->weights + start,
                                              terms->starts[pair + 1] - start, -contents->rho[pair],
                                              values);
            if (!count_votes(values, count, votes + first * count, votes + second * count))
                job->overflowed = true;
            for (size_t i = 0; job->query->values && i < count; i++)
                job->query->values[(strip->first + i) * pairs + pair] = values[i];
        }
    for (size_t i = 0; job->query->predictions && i < count; i++) {
        size_t winner = 0;
        for (size_t rival = 1; rival < classes; rival++)
            winner = votes[rival * count + i] > votes[winner * count + i] ? rival : winner;
        job->query->predictions[strip->first + i] = contents->labels[winner];
    }
}

static void elect_strips(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    election *job = untyped;
    const svm_kernel *kernel = job->kernel;
    size_t width = kernel->routines->width, vectors = job->model->packed.count;
    char *room = job->rooms + gb_worker_number(worker) * job->room_bytes;
    tile_job tile = {&job->model->packed,
                     {.kernel = kernel, .points = job->points, .packed = room},
                     room + job->tile_offset};
    for (size_t strip = begin; strip < end; strip++) {
        tile.strip.first = strip * width;
        tile.strip.count = gb_min(width, job->points->count - tile.strip.first);
        gb_svm_strip_load(&tile.strip, worker);
        gb_share(worker, svm_panel_count(kernel, vectors), width * vectors * kernel->cost,
                 fill_tile, &tile);
        elect_strip(job, &tile.strip, tile.tile, (double *)(room + job->votes_offset));
    }
}

static gb_status predict_by_votes(const model *self, const svm_kernel *kernel,
                                  const svm_points *points, const gb_svm_query *query) {
    size_t width = kernel->routines->width, classes = self->contents.class_count;
    election job = {.model = self, .kernel = kernel, .points = points, .query = query};
    job.tile_offset = gb_svm_packed_bytes(kernel, width);
    job.votes_offset =
        job.tile_offset + svm_padded(self->packed.count + 1) * width * svm_real_size(kernel);
    job.room_bytes = job.votes_offset + classes * SVM_WIDEST_PANEL * sizeof(double);
    job.rooms = gb_host_allocate(gb_crew_size(kernel->worker), job.room_bytes);
    if (!job.rooms)
        return GB_NO_MEMORY;
    size_t row_work =
        self->packed.count * kernel->cost + self->terms.starts[gb_svm_pair_count(classes)];
    gb_share(kernel->worker, svm_panel_count(kernel, points->count),
             gb_product(points->count, row_work), elect_strips, &job);
    free(job.rooms);
    return job.overflowed && query->predictions ? refuse_non_finite() : GB_OK;
}

/* ---------------------------------------------------------------------------------------------- */

static gb_status pack(model *self, svm_machine machine, bool in_double) {
    const gb_rows *vectors = &self->contents.vectors;
    const svm_kernel *kernel = in_double ? &self->kernels.exact : &self->kernels.fast;
    if (self->packed_for == kernel)
        return GB_OK;
    unpack(self);
    svm_points points = {.rows = *vectors, .count = vectors->rows};
    GB_TRY(gb_svm_kernels_open(&self->kernels, machine, &points,
                               vectors->starts ? &self->dictionary : NULL, self->contents.kernel,
                               INFINITY));
    gb_svm_kernels_unscale(&self->kernels);
    GB_TRY(gb_svm_packed_open(&self->packed, kernel, points.count, SVM_AS_ROWS));
    gb_svm_pack_panels(kernel, &points, NULL, 0, points.count, &self->packed);
    self->packed_for = kernel;
    return GB_OK;
}

gb_status gb_cpu_svm_predict(void *context, void *handle, const gb_svm_query *query) {
    model *self = handle;
    svm_machine *machine;
    GB_TRY(gb_svm_machine_of(context, &machine));
    svm_points points = {.rows = query->rows, .count = query->rows.rows};
    GB_TRY(gb_svm_require_finite(&points, machine->worker));
    /* Packing gains little from threads, and costs about as much as two rows do on one. So
     * does a packed strip, which a model that is kept then has ready. */
    size_t threads = gb_crew_size(machine->worker);
    size_t direct_rows = query->is_only ? threads + 1 : 1;
    if (!points.rows.starts && points.count <= direct_rows &&
        predict_directly(self, machine->worker, query))
        return GB_OK;
    if (points.rows.starts)
        GB_TRY(gb_svm_dictionary_reserve(&self->dictionary, threads, &points.rows));
    GB_TRY(pack(self, *machine, query->in_double || points.rows.precision == GB_F64));
    svm_kernel kernel = *self->packed_for;
    kernel.worker = machine->worker;
    return self->terms.starts ? predict_by_votes(self, &kernel, &points, query)
                              : predict_by_sum(self, &kernel, &points, query);
}
