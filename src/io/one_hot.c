#include "io/one_hot.h"

#include "base/host.h"
#include "base/notes.h"
#include "base/status.h"
#include "io/allocate.h"
#include "io/names.h"

#include <stdlib.h>

size_t io_one_hot_growth(const io_categories *lists, size_t count) {
    size_t growth = 0;
    for (size_t i = 0; i < count; i++)
        growth += lists[i].count - 1;
    return growth;
}

/* Sets the ones of one feature, whose columns in `wide` begin at `first`. */
static gb_status spread(const char *source, const io_categories *known, const io_samples *samples,
                        gb_precision precision, size_t first, io_matrix *wide) {
    const io_categories *met = samples->categories;
    while (met->feature != known->feature)
        met++;
    size_t *places = gb_host_allocate(met->count, sizeof *places), unseen = 0, example = 0;
    if (!places)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < met->count; i++)
        places[i] = io_find_name(known->names, known->count, io_span_of(met->names[i]));
    const io_matrix *codes = &samples->features;
    for (size_t row = 0; row < codes->rows; row++) {
        size_t code =
            (size_t)gb_element(codes->values, precision, row * codes->columns + met->feature);
        if (places[code] < known->count)
            gb_store(wide->values, precision, row * wide->columns + first + places[code], 1);
        else if (unseen++ == 0)
            example = code;
    }
    free(places);
    if (unseen > 0)
        io_note("%s, column %zu: a category that training never saw, such as '%s', counts as none "
                "of the known ones; rows with one: %zu",
                source, met->column + 1, io_show(io_span_of(met->names[example])).text, unseen);
    return GB_OK;
}

gb_status io_expand_categories(const char *source, const io_categories *known, size_t count,
                               gb_precision precision, io_samples *samples) {
    io_matrix *narrow = &samples->features, wide;
    if (count == 0)
        return GB_OK;
    GB_TRY(io_allocate_matrix(source, narrow->rows,
                              narrow->columns + io_one_hot_growth(known, count), precision, &wide));
    memset(wide.values, 0, wide.rows * wide.columns * gb_element_size(precision));
    const io_categories *next = known;
    gb_status status = GB_OK;
    for (size_t k = 0, place = 0; status == GB_OK && k < narrow->columns; k++) {
        if (next < known + count && next->feature == k) {
            status = spread(source, next, samples, precision, place, &wide);
            place += next++->count;
            continue;
        }
        for (size_t row = 0; row < wide.rows; row++)
            gb_store(wide.values, precision, row * wide.columns + place,
                     gb_element(narrow->values, precision, row * narrow->columns + k));
        place++;
    }
    /* The names were those of the narrow columns. */
    io_free_names(samples->feature_names, narrow->columns);
    samples->feature_names = NULL;
    free(narrow->values);
    *narrow = wide;
    return status;
}
