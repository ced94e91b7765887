/* Cuts kernel work into pieces that fit a core's cache, and hands them to threads. No result
 * depends on where the cuts fall, so none depends on the thread count. */
#include "compute/svm/cpu/kernel.h"

#include "base/status.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIP_BYTES = 192 << 10, /* of packed columns, which stay in the second-level cache */
    STRIP_COLUMNS = 768,
    BAND_PANELS = 16, /* of rows in one piece */
    PIECES_PER_THREAD = 4
};

static size_t panel_length(const svm_kernel *kernel) {
    return (kernel->metric.features + 1) * kernel->routines->width;
}

static size_t panel_count(const svm_kernel *kernel, size_t samples) {
    return gb_divide_up(samples, kernel->routines->width);
}

static svm_panel panel_at(const svm_kernel *kernel, const svm_packed *packed, size_t panel) {
    size_t offset = panel * panel_length(kernel);
    return (svm_panel){packed->values + offset * svm_real_size(kernel),
                       packed->index ? packed->index + offset : NULL};
}

/* How many column panels to take at a time, out of `panels`, to get at least `pieces`. */
static size_t strip_panels(const svm_kernel *kernel, size_t panels, size_t pieces) {
    size_t fitting = gb_min(STRIP_BYTES / (panel_length(kernel) * svm_real_size(kernel)),
                            STRIP_COLUMNS / kernel->routines->width);
    return gb_max(1, gb_min(fitting, panels / pieces));
}

size_t gb_svm_packed_bytes(const svm_kernel *kernel, size_t capacity) {
    return gb_product(panel_count(kernel, capacity), panel_length(kernel) * svm_real_size(kernel));
}

gb_status gb_svm_packed_open(svm_packed *packed, const svm_kernel *kernel, size_t capacity,
                             svm_role role) {
    size_t panels = gb_max(1, panel_count(kernel, capacity));
    *packed = (svm_packed){
        .values = gb_host_allocate(panels, panel_length(kernel) * svm_real_size(kernel))};
    if (!packed->values)
        return GB_NO_MEMORY;
    if (role == SVM_AS_COLUMNS || kernel->metric.form != SVM_SPARSE_PRODUCTS)
        return GB_OK;
    packed->index = gb_host_allocate(panels, panel_length(kernel) * sizeof(uint32_t));
    return packed->index ? GB_OK : GB_NO_MEMORY;
}

void gb_svm_packed_close(svm_packed *packed) {
    free(packed->values);
    free(packed->index);
    *packed = (svm_packed){0};
}

static void pack_panel(const svm_kernel *kernel, const svm_points *points, const uint32_t *chosen,
                       size_t first, size_t end, svm_panel panel) {
    const void *samples[SVM_WIDEST_PANEL];
    size_t count = gb_min(kernel->routines->width, end - first);
    for (size_t i = 0; i < count; i++)
        samples[i] = svm_sample(points, chosen ? chosen[first + i] : first + i);
    kernel->routines->pack(&kernel->metric, points->samples.precision, samples, count, panel);
}

void gb_svm_pack_panels(const svm_kernel *kernel, const svm_points *points, const uint32_t *chosen,
                        size_t first, size_t count, svm_packed *packed) {
    size_t width = kernel->routines->width, panels = panel_count(kernel, count);
    packed->count = count;
#pragma omp parallel for num_threads(                                                              \
    svm_team(kernel->threads, count * kernel->metric.features * 64)) if (panels > 1)
    for (size_t panel = 0; panel < panels; panel++)
        pack_panel(kernel, points, chosen, first + panel * width, first + count,
                   panel_at(kernel, packed, panel));
}

void gb_svm_fill(const svm_kernel *kernel, const svm_packed *rows, const svm_packed *columns,
                 size_t first_column, void *const *out) {
    size_t width = kernel->routines->width, first = first_column / width;
    size_t panels = panel_count(kernel, columns->count) - first;
    size_t row_panels = panel_count(kernel, rows->count);
    if (panels == 0 || row_panels == 0)
        return;
    int team = svm_team(kernel->threads, (rows->count + 3) * panels * width * kernel->cost);
    size_t strip = strip_panels(kernel, panels, (size_t)team * PIECES_PER_THREAD);
    size_t strips = gb_divide_up(panels, strip), bands = gb_divide_up(row_panels, BAND_PANELS);
#pragma omp parallel for num_threads(team) schedule(guided)
    for (size_t piece = 0; piece < strips * bands; piece++) {
        size_t band = piece / strips * BAND_PANELS, left = piece % strips * strip;
        for (size_t panel = band; panel < gb_min(band + BAND_PANELS, row_panels); panel++)
            kernel->routines->fill(&kernel->metric, panel_at(kernel, rows, panel),
                                   gb_min(width, rows->count - panel * width),
                                   panel_at(kernel, columns, first + left).values,
                                   gb_min(strip, panels - left), out + panel * width,
                                   (first + left) * width);
    }
}

void gb_svm_accumulate(const svm_kernel *kernel, void *const *rows, const double *weights,
                       size_t count, size_t columns, double *sums) {
    size_t width = kernel->routines->width, panels = panel_count(kernel, columns);
    int team = svm_team(kernel->threads, count * columns * 8);
#pragma omp parallel for num_threads(team)
    for (size_t part = 0; part < (size_t)team; part++)
        kernel->routines->accumulate(rows, weights, count, panels * part / team * width,
                                     panels * (part + 1) / team * width, sums);
}

/* One thread's room for a strip of points. */
typedef struct {
    svm_packed columns;
    void *rows[SVM_WIDEST_PANEL];
    double *sums;
} strip_room;

static void evaluate_strip(const svm_kernel *kernel, const svm_expansion *expansion,
                           const strip_room *room, double *out, size_t out_stride) {
    const svm_routines *routines = kernel->routines;
    size_t panels = panel_count(kernel, room->columns.count), length = panels * routines->width;
    memset(room->sums, 0, expansion->outputs * length * sizeof(double));
    for (size_t first = 0; first < expansion->vectors->count; first += routines->width) {
        size_t count = gb_min(routines->width, expansion->vectors->count - first);
        routines->fill(&kernel->metric,
                       panel_at(kernel, expansion->vectors, first / routines->width), count,
                       room->columns.values, panels, room->rows, 0);
        for (size_t output = 0; output < expansion->outputs; output++)
            routines->accumulate(room->rows,
                                 expansion->weights + output * expansion->weight_stride + first,
                                 count, 0, length, room->sums + output * length);
    }
    for (size_t point = 0; point < room->columns.count; point++)
        for (size_t output = 0; output < expansion->outputs; output++)
            out[point * out_stride + expansion->places[output]] +=
                room->sums[output * length + point];
}

gb_status gb_svm_evaluate(const svm_kernel *kernel, const svm_expansion *expansions, size_t count,
                          const svm_points *points, double *out, size_t out_stride) {
    size_t width = kernel->routines->width, vectors = 0, outputs = 0;
    for (size_t i = 0; i < count; i++) {
        vectors += expansions[i].vectors->count;
        outputs = gb_max(outputs, expansions[i].outputs);
    }
    int team = svm_team(kernel->threads, gb_product(vectors * kernel->cost, points->count));
    size_t strip = width * strip_panels(kernel, panel_count(kernel, points->count),
                                        (size_t)team * 4 * PIECES_PER_THREAD);
    size_t packed_bytes = gb_svm_packed_bytes(kernel, strip),
           row_bytes = strip * svm_real_size(kernel);
    size_t room_bytes = packed_bytes + width * row_bytes + outputs * strip * sizeof(double);
    room_bytes = gb_divide_up(room_bytes, 4096) * 4096;
    char *rooms = gb_host_allocate((size_t)team, room_bytes);
    if (!rooms)
        return GB_NO_MEMORY;
#pragma omp parallel num_threads(team)
    {
        char *mine = rooms + (size_t)omp_get_thread_num() * room_bytes;
        strip_room room = {.columns.values = mine,
                           .sums = (double *)(mine + packed_bytes + width * row_bytes)};
        for (size_t row = 0; row < width; row++)
            room.rows[row] = mine + packed_bytes + row * row_bytes;
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < points->count; first += strip) {
            room.columns.count = gb_min(strip, points->count - first);
            for (size_t done = 0; done < room.columns.count; done += width)
                pack_panel(kernel, points, NULL, first + done, points->count,
                           panel_at(kernel, &room.columns, done / width));
            for (size_t i = 0; i < count; i++)
                evaluate_strip(kernel, &expansions[i], &room, out + first * out_stride, out_stride);
        }
    }
    free(rooms);
    return GB_OK;
}
