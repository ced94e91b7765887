/* Cuts kernel work into pieces that fit a core's cache, and hands them to threads. */
#include "compute/svm/cpu/kernel.h"

#include <stdlib.h>

enum {
    /* Packed columns stay in the second-level cache, which another thread may share. */
    LEAST_STRIP_BYTES = 192 << 10,
    STRIPS_PER_CACHE = 3,
    STRIP_COLUMNS = 768,
    BAND_PANELS = 16, /* of rows in one piece */
    PIECES_PER_THREAD = 4,
    /* In multiplications: packing a feature, adding a stored kernel value, and reading a column. */
    PACKING_COST = 64,
    ADDING_COST = 8,
    ROWS_PER_READING = 3
};

static size_t panel_length(const svm_kernel *kernel) {
    return (kernel->metric.features + 1) * kernel->routines->width;
}

static svm_panel panel_at(const svm_kernel *kernel, const svm_packed *packed, size_t panel) {
    size_t offset = panel * panel_length(kernel);
    return (svm_panel){packed->values + offset * svm_real_size(kernel),
                       packed->index ? packed->index + offset : NULL};
}

size_t gb_svm_strip_length(const svm_kernel *kernel, size_t count, size_t strips) {
    size_t width = kernel->routines->width;
    if (kernel->dictionary)
        return width;
    size_t bytes = gb_max(LEAST_STRIP_BYTES, kernel->cache_bytes / STRIPS_PER_CACHE);
    size_t fitting =
        gb_min(bytes / (panel_length(kernel) * svm_real_size(kernel)), STRIP_COLUMNS / width);
    return width * gb_max(1, gb_min(fitting, svm_panel_count(kernel, count) / strips));
}

size_t gb_svm_packed_bytes(const svm_kernel *kernel, size_t capacity) {
    if (kernel->dictionary)
        return 0;
    return gb_product(svm_panel_count(kernel, capacity),
                      panel_length(kernel) * svm_real_size(kernel));
}

gb_status gb_svm_packed_open(svm_packed *packed, const svm_kernel *kernel, size_t capacity,
                             svm_role role) {
    capacity = gb_max(capacity, 1);
    *packed = (svm_packed){0};
    if (kernel->dictionary) {
        packed->index = gb_host_allocate(capacity, sizeof(uint32_t));
        return packed->index ? GB_OK : GB_NO_MEMORY;
    }
    packed->values = gb_host_allocate(gb_svm_packed_bytes(kernel, capacity), 1);
    if (!packed->values)
        return GB_NO_MEMORY;
    if (role == SVM_AS_COLUMNS || kernel->metric.form != SVM_SPARSE_PRODUCTS)
        return GB_OK;
    packed->index = gb_host_allocate(svm_panel_count(kernel, capacity),
                                     panel_length(kernel) * sizeof(uint32_t));
    return packed->index ? GB_OK : GB_NO_MEMORY;
}

void gb_svm_packed_close(svm_packed *packed) {
    free(packed->values);
    free(packed->index);
    *packed = (svm_packed){0};
}

typedef struct {
    const svm_kernel *kernel;
    const svm_points *points;
    const uint32_t *chosen;
    size_t first;
    const svm_packed *packed;
} packing;

static size_t packed_row(const packing *job, size_t i) {
    return svm_row_of(job->points, job->chosen ? job->chosen[job->first + i] : job->first + i);
}

static void pack_range(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const packing *job = untyped;
    const svm_kernel *kernel = job->kernel;
    size_t width = kernel->routines->width;
    for (size_t panel = begin; panel < end; panel++) {
        const void *samples[SVM_WIDEST_PANEL];
        size_t count = gb_min(width, job->packed->count - panel * width);
        for (size_t i = 0; i < count; i++)
            samples[i] = svm_row_values(&job->points->rows, packed_row(job, panel * width + i));
        kernel->routines->pack(&kernel->metric, job->points->rows.precision, samples, count,
                               panel_at(kernel, job->packed, panel));
    }
}

void gb_svm_pack_panels(const svm_kernel *kernel, const svm_points *points, const uint32_t *chosen,
                        size_t first, size_t count, svm_packed *packed) {
    packing job = {kernel, points, chosen, first, packed};
    packed->count = count;
    for (size_t i = 0; kernel->dictionary && i < count; i++)
        packed->index[i] = (uint32_t)packed_row(&job, i);
    if (!kernel->dictionary)
        gb_share(kernel->worker, svm_panel_count(kernel, count),
                 count * kernel->metric.features * PACKING_COST, pack_range, &job);
}

void gb_svm_strip_load(svm_strip *strip, const gb_worker *worker) {
    if (strip->kernel->dictionary) {
        gb_svm_scatter(strip, worker);
        return;
    }
    svm_packed packed = {.values = strip->packed, .count = strip->count};
    packing job = {strip->kernel, strip->points, NULL, strip->first, &packed};
    pack_range(&job, 0, svm_panel_count(strip->kernel, strip->count), NULL);
}

size_t gb_svm_strip_fill(const svm_strip *strip, const svm_packed *vectors, size_t panel,
                         void *const *out) {
    const svm_kernel *kernel = strip->kernel;
    size_t width = kernel->routines->width, count = gb_min(width, vectors->count - panel * width);
    if (kernel->dictionary)
        gb_svm_fill_scattered(strip, vectors->index + panel * width, count, out);
    else
        kernel->routines->fill(&kernel->metric, panel_at(kernel, vectors, panel), count,
                               strip->packed, svm_panel_count(kernel, strip->count), out, 0);
    return count;
}

/* A piece is a band of rows by a run of columns, both counted in panels. */
typedef struct {
    const svm_kernel *kernel;
    const svm_packed *rows, *columns;
    size_t first, run, runs;
    void *const *out;
} filling;

static void fill_dense(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const filling *job = untyped;
    const svm_kernel *kernel = job->kernel;
    size_t width = kernel->routines->width, row_panels = svm_panel_count(kernel, job->rows->count);
    for (size_t piece = begin; piece < end; piece++) {
        size_t band = piece / job->runs * BAND_PANELS;
        size_t left = job->first + piece % job->runs * job->run;
        size_t panels = gb_min(job->run, svm_panel_count(kernel, job->columns->count) - left);
        for (size_t panel = band; panel < gb_min(band + BAND_PANELS, row_panels); panel++)
            kernel->routines->fill(&kernel->metric, panel_at(kernel, job->rows, panel),
                                   gb_min(width, job->rows->count - panel * width),
                                   panel_at(kernel, job->columns, left).values, panels,
                                   job->out + panel * width, left * width);
    }
}

/* out[row][first_column + c] = tile[c][row], and zeros from `columns` to the panel's end. */
static inline void transpose_tile(gb_precision precision, void *const *tile, size_t columns,
                                  size_t width, size_t rows, void *const *out,
                                  size_t first_column) {
    for (size_t row = 0; row < rows; row++)
        for (size_t c = 0; c < width; c++)
            gb_store(out[row], precision, first_column + c,
                     c < columns ? gb_element(tile[0], precision, c * width + row) : 0);
}

/* The rows are the ones to be scattered, since there are far fewer of them. A band is one panel. */
static void fill_sparse(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    const filling *job = untyped;
    const svm_kernel *kernel = job->kernel;
    size_t width = kernel->routines->width, panels = svm_panel_count(kernel, job->columns->count);
    svm_points rows = {kernel->dictionary->rows, job->rows->index, job->rows->count};
    svm_strip strip = {.kernel = kernel, .points = &rows};
    union {
        float floats[SVM_WIDEST_PANEL * SVM_WIDEST_PANEL];
        double doubles[SVM_WIDEST_PANEL * SVM_WIDEST_PANEL / 2];
    } room;
    void *tile[SVM_WIDEST_PANEL] = {&room};
    for (size_t i = 0; i < width; i++)
        tile[i] = (char *)&room + i * width * svm_real_size(kernel);
    for (size_t piece = begin; piece < end; piece++) {
        if (piece == begin || piece % job->runs == 0) {
            strip.first = piece / job->runs * width;
            strip.count = gb_min(width, rows.count - strip.first);
            gb_svm_strip_load(&strip, worker);
        }
        size_t left = job->first + piece % job->runs * job->run;
        for (size_t panel = left; panel < gb_min(left + job->run, panels); panel++) {
            size_t columns = gb_svm_strip_fill(&strip, job->columns, panel, tile);
            if (kernel->routines->precision == GB_F64)
                transpose_tile(GB_F64, tile, columns, width, strip.count, job->out + strip.first,
                               panel * width);
            else
                transpose_tile(GB_F32, tile, columns, width, strip.count, job->out + strip.first,
                               panel * width);
        }
    }
}

void gb_svm_fill(const svm_kernel *kernel, const svm_packed *rows, const svm_packed *columns,
                 size_t first_column, void *const *out) {
    size_t width = kernel->routines->width, first = first_column / width;
    size_t panels = svm_panel_count(kernel, columns->count) - first;
    size_t row_panels = svm_panel_count(kernel, rows->count);
    if (panels == 0 || row_panels == 0)
        return;
    size_t height = kernel->dictionary ? row_panels * width : rows->count + ROWS_PER_READING;
    size_t work = gb_product(height * panels * width, kernel->cost);
    size_t pieces = gb_crew_size_for(kernel->worker, work) * PIECES_PER_THREAD;
    size_t bands = kernel->dictionary ? row_panels : gb_divide_up(row_panels, BAND_PANELS);
    filling job = {kernel, rows, columns, first, .out = out};
    job.run = kernel->dictionary ? gb_divide_up(panels, gb_divide_up(pieces, bands))
                                 : gb_svm_strip_length(kernel, panels * width, pieces) / width;
    job.runs = gb_divide_up(panels, job.run);
    gb_share(kernel->worker, bands * job.runs, work, kernel->dictionary ? fill_sparse : fill_dense,
             &job);
}

typedef struct {
    const svm_routines *routines;
    void *const *rows;
    const double *weights;
    size_t count, panels, parts;
    double *sums;
} adding;

static void add_parts(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    (void)worker;
    const adding *job = untyped;
    size_t width = job->routines->width;
    job->routines->accumulate(job->rows, job->weights, job->count,
                              job->panels * begin / job->parts * width,
                              job->panels * end / job->parts * width, job->sums);
}

/* One part for each thread: memory streams best in long runs. */
void gb_svm_accumulate(const svm_kernel *kernel, void *const *rows, const double *weights,
                       size_t count, size_t columns, double *sums) {
    adding job = {kernel->routines,
                  rows,
                  weights,
                  count,
                  svm_panel_count(kernel, columns),
                  gb_crew_size(kernel->worker),
                  sums};
    gb_share(kernel->worker, job.parts, count * columns * ADDING_COST, add_parts, &job);
}
