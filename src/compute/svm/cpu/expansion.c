/* Weighted sums of kernel values. Threads take strips of points and, where those are too few to go
 * round, segments of the vectors too. Each segment is summed by itself in either case. */
#include "compute/svm/cpu/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENT_VECTORS = 5 * SVM_WIDEST_PANEL, STRIPS_PER_THREAD = 16, PAGE = 4096 };

/* A thread's room holds a packed strip, a panel of kernel rows, and a row of sums a segment. */
typedef struct {
    const svm_kernel *kernel;
    const svm_packed *vectors;
    const double *weights;
    const svm_points *points;
    double *sums;
    size_t length, segments; /* of a strip, and of the vectors */
    bool shares_segments;
    char *rooms;
    size_t rows_offset, sums_offset, room_bytes;
} expansion;

typedef struct {
    const expansion *whole;
    svm_strip strip;
    double *sums;
} strip_job;

static char *room_of(const expansion *job, const gb_worker *worker) {
    return job->rooms + gb_worker_number(worker) * job->room_bytes;
}

static void sum_segments(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    const strip_job *job = untyped;
    const expansion *whole = job->whole;
    const svm_kernel *kernel = whole->kernel;
    size_t width = kernel->routines->width;
    size_t length = svm_panel_count(kernel, job->strip.count) * width;
    void *rows[SVM_WIDEST_PANEL];
    for (size_t row = 0; row < width; row++)
        rows[row] =
            room_of(whole, worker) + whole->rows_offset + row * length * svm_real_size(kernel);
    for (size_t segment = begin; segment < end; segment++) {
        double *sums = job->sums + (segment - (whole->shares_segments ? 0 : begin)) * whole->length;
        size_t last = gb_min((segment + 1) * SEGMENT_VECTORS, whole->vectors->count);
        memset(sums, 0, length * sizeof *sums);
        for (size_t first = segment * SEGMENT_VECTORS; first < last; first += width) {
            size_t count = gb_svm_strip_fill(&job->strip, whole->vectors, first / width, rows);
            kernel->routines->accumulate(rows, whole->weights + first, count, 0, length, sums);
        }
    }
}

static void add_segment(const strip_job *job, const double *sums) {
    for (size_t point = 0; point < job->strip.count; point++)
        job->whole->sums[job->strip.first + point] += sums[point];
}

static void sum_strips(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    const expansion *whole = untyped;
    char *room = room_of(whole, worker);
    strip_job job = {whole,
                     {.kernel = whole->kernel, .points = whole->points, .packed = room},
                     (double *)(room + whole->sums_offset)};
    for (size_t strip = begin; strip < end; strip++) {
        job.strip.first = strip * whole->length;
        job.strip.count = gb_min(whole->length, whole->points->count - job.strip.first);
        gb_svm_strip_load(&job.strip, worker);
        if (whole->shares_segments)
            gb_share(worker, whole->segments,
                     whole->length * whole->vectors->count * whole->kernel->cost, sum_segments,
                     &job);
        for (size_t segment = 0; segment < whole->segments; segment++) {
            if (!whole->shares_segments)
                sum_segments(&job, segment, segment + 1, worker);
            add_segment(&job, job.sums + (whole->shares_segments ? segment * whole->length : 0));
        }
    }
}

gb_status gb_svm_evaluate(const svm_kernel *kernel, const svm_packed *vectors,
                          const double *weights, const svm_points *points, double *sums) {
    size_t work =
        gb_product(vectors->count * kernel->cost, gb_max(points->count, kernel->routines->width));
    size_t threads = gb_crew_size_for(kernel->worker, work);
    expansion job = {
        .kernel = kernel,
        .vectors = vectors,
        .weights = weights,
        .points = points,
        .sums = sums,
        .length = gb_svm_strip_length(kernel, points->count, threads * STRIPS_PER_THREAD),
        .segments = gb_divide_up(vectors->count, SEGMENT_VECTORS),
    };
    size_t strips = gb_divide_up(points->count, job.length);
    job.shares_segments = threads > 1 && strips < threads * STRIPS_PER_THREAD / 2;
    job.rows_offset = gb_svm_packed_bytes(kernel, job.length);
    job.sums_offset =
        job.rows_offset + kernel->routines->width * job.length * svm_real_size(kernel);
    size_t sum_bytes = (job.shares_segments ? job.segments : 1) * job.length * sizeof(double);
    job.room_bytes = gb_divide_up(job.sums_offset + sum_bytes, PAGE) * PAGE;
    job.rooms = gb_host_allocate(gb_crew_size(kernel->worker), job.room_bytes);
    if (!job.rooms)
        return GB_NO_MEMORY;
    gb_share(kernel->worker, strips, work, sum_strips, &job);
    free(job.rooms);
    return GB_OK;
}
