#include "mex/array.h"

#include "base/threads.h"

#include <omp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COPY_MATTERS_FROM = 4096, HUGE_PAGES_FROM = 4 << 20, TILE = 64 };

size_t array_span(const array *values, size_t first, size_t end) {
    size_t count = 1;
    for (size_t i = first; i < gb_min(end, values->rank); i++)
        count = gb_product(count, values->sizes[i]);
    return count;
}

size_t array_count(const array *values) {
    return array_span(values, 0, values->rank);
}

size_t array_plane_bytes(const array *values) {
    return gb_product(array_count(values),
                      values->is_logical ? 1 : gb_element_size(values->precision));
}

size_t array_signal_length(const array *values) {
    for (size_t i = 0; i < values->rank; i++)
        if (values->sizes[i] != 1)
            return values->sizes[i];
    return 1;
}

size_text array_size_text(const array *values) {
    size_text sizes = {""};
    for (size_t i = 0, used = 0; i < values->rank && used < sizeof sizes.text; i++)
        used += (size_t)snprintf(sizes.text + used, sizeof sizes.text - used, "%s%zu", i ? "x" : "",
                                 values->sizes[i]);
    return sizes;
}

static void find_planes(const mxArray *value, array *values) {
    values->planes[IMAGINARY] = values->is_complex ? mxGetImagData(value) : NULL;
    values->planes[REAL] = array_count(values) ? mxGetData(value) : NULL;
}

static gb_status refuse_class(const char *name, const char *found) {
    return REFUSE("class", "%s must be single or double, not %s", name, found);
}

gb_status array_require_numbers(const array *values, const char *name) {
    return values->is_logical ? refuse_class(name, "logical") : GB_OK;
}

gb_status array_describe(const mxArray *value, const char *name, array *values) {
    if (!mxIsSingle(value) && !mxIsDouble(value) && !mxIsLogical(value))
        return refuse_class(name, mxGetClassName(value));
    *values = (array){.where = GB_HOST,
                      .precision = mxIsSingle(value) ? GB_F32 : GB_F64,
                      .is_logical = mxIsLogical(value),
                      .is_complex = mxIsComplex(value),
                      .is_sparse = mxIsSparse(value),
                      .rank = (size_t)mxGetNumberOfDimensions(value)};
    if (values->rank > MAX_DIMENSIONS)
        return REFUSE("shape", "%s has more than %d dimensions", name, MAX_DIMENSIONS);
    for (size_t i = 0; i < values->rank; i++)
        values->sizes[i] = (size_t)mxGetDimensions(value)[i];
    return GB_OK;
}

gb_status array_borrow_any(const mxArray *value, const char *name, array *values) {
    if (mxIsSparse(value))
        return REFUSE("sparse", "%s is sparse; convert it with full()", name);
    GB_TRY(array_describe(value, name, values));
    find_planes(value, values);
    return GB_OK;
}

gb_status array_borrow(const mxArray *value, const char *name, array *values) {
    GB_TRY(array_borrow_any(value, name, values));
    return array_require_numbers(values, name);
}

/* Octave copies an array that a MEX file created into one of its own, which doubles the page faults
 * that are most of a large call's time. An array that Octave made itself goes back as it is. */
static bool host_would_copy(const array *values) {
#ifdef HAVE_OCTAVE
    return !values->is_complex && !values->is_logical && array_count(values) >= COPY_MATTERS_FROM;
#else
    (void)values;
    return false;
#endif
}

static gb_status ask_for_zeros(const array *values, mxArray **value) {
    mxArray *sizes = mxCreateDoubleMatrix(1, (mwSize)values->rank, mxREAL);
    for (size_t i = 0; i < values->rank; i++)
        mxGetPr(sizes)[i] = (double)values->sizes[i];
    mxArray *words[] = {mxCreateString("zeros"), sizes,
                        mxCreateString(class_name(values->precision))};
    if (mexCallMATLAB(1, value, GB_COUNT_OF(words), words, "builtin") != 0)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    return GB_OK;
}

static void ask_for_huge_pages(char *plane, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = page - (uintptr_t)plane % page;
    if (plane && bytes >= HUGE_PAGES_FROM) /* a hint; refusal is fine */
        (void)madvise(plane + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

static gb_status check_room(const array *values) {
    size_t bytes = gb_product(array_plane_bytes(values), (size_t)array_plane_count(values));
    size_t memory = gb_product((size_t)sysconf(_SC_PHYS_PAGES), (size_t)sysconf(_SC_PAGESIZE));
    if (bytes > memory)
        return gb_fail(GB_NO_MEMORY, "a %s result is larger than this machine's memory",
                       array_size_text(values).text);
    return GB_OK;
}

gb_status array_create(array *values, mxArray **value) {
    GB_TRY(check_room(values));
    values->where = GB_HOST;
    if (host_would_copy(values)) {
        GB_TRY(ask_for_zeros(values, value));
        find_planes(*value, values);
        return GB_OK;
    }
    mwSize sizes[MAX_DIMENSIONS];
    for (size_t i = 0; i < values->rank; i++)
        sizes[i] = (mwSize)values->sizes[i];
    *value = values->is_logical ? mxCreateLogicalArray((mwSize)values->rank, sizes)
                                : mxCreateUninitNumericArray(
                                      (mwSize)values->rank, sizes,
                                      values->precision == GB_F64 ? mxDOUBLE_CLASS : mxSINGLE_CLASS,
                                      values->is_complex ? mxCOMPLEX : mxREAL);
    if (!*value)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    find_planes(*value, values);
    for (int plane = 0; plane < array_plane_count(values); plane++) {
        if (!values->planes[plane] && array_count(values))
            return gb_fail(GB_NO_MEMORY, "out of host memory");
        ask_for_huge_pages(values->planes[plane], array_plane_bytes(values));
    }
    return GB_OK;
}

gb_status read_dimension(const mxArray *value, size_t *dimension) {
    double number = 0;
    GB_TRY(call_read_number(value, "DIM", &number));
    if (!(number >= 1))
        return gb_fail(GB_INVALID, "DIM must be a whole number from 1");
    *dimension = number > MAX_DIMENSIONS ? MAX_DIMENSIONS : (size_t)number - 1;
    return GB_OK;
}

static int team_for(size_t count) {
    return gb_team(count > TILE * TILE * TILE ? omp_get_max_threads() : 1);
}

void transpose(gb_precision precision, size_t lines, size_t length, const void *from, void *to) {
#pragma omp parallel for schedule(static) num_threads(team_for(lines *length))
    for (size_t first = 0; first < length; first += TILE)
        for (size_t line = 0; line < lines; line++)
            for (size_t at = first; at < gb_min(first + TILE, length); at++)
                gb_store(to, precision, at * lines + line,
                         gb_element(from, precision, line * length + at));
}
