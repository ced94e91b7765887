#include "mex/resident.h"

#include "mex/commands.h"
#include "mex/mapping.h"
#include "mex/pool.h"
#include "mex/session.h"
#include "mex/sparse.h"

#include <search.h>
#include <stdlib.h>

#define HANDLE_FIELD "gbhandle"

/* No array has planes on the CPU, where the host keeps the values. */
typedef struct {
    double number;
    array values;
    gb_sparse *sparse;
} entry;

static void *table;
static void free_all(void);
static session_user residents = {.release = free_all};
/* The MEX file is never unmapped, so this keeps counting after it has been cleared. */
static double last_number;

static int compare_entries(const void *left, const void *right) {
    double a = ((const entry *)left)->number, b = ((const entry *)right)->number;
    return (a > b) - (a < b);
}

static const mxArray *handle_number(const mxArray *value) {
    bool is_record = mxIsStruct(value) && mxGetNumberOfElements(value) == 1;
    return is_record ? mxGetField(value, 0, HANDLE_FIELD) : NULL;
}

static entry *find_entry(const mxArray *value) {
    const mxArray *number = handle_number(value);
    if (!number || !mxIsDouble(number) || mxGetNumberOfElements(number) != 1)
        return NULL;
    entry wanted = {.number = mxGetScalar(number)};
    entry **found = wanted.number > 0 ? tfind(&wanted, &table, compare_entries) : NULL;
    return found ? *found : NULL;
}

static gb_status read_resident(const mxArray *value, const char *name, array *values) {
    const entry *found = find_entry(value);
    if (!found)
        return REFUSE("staleHandle",
                      "%s no longer exists: it was deleted, or its device was cleared or changed",
                      name);
    *values = found->values;
    return GB_OK;
}

static gb_status read_on_card(const mxArray *value, const char *name, array *values) {
    GB_TRY(read_resident(value, name, values));
    if (!values->planes[REAL] && array_count(values) > 0)
        return gb_fail(GB_INVALID, "%s is not a full array on a GPU", name);
    return GB_OK;
}

gb_status operand_read(const mxArray *value, const char *name, array *values) {
    GB_TRY((handle_number(value) ? read_on_card : array_borrow)(value, name, values));
    return array_require_numbers(values, name);
}

gb_status operand_read_for_kernel(const mxArray *value, array *values) {
    GB_TRY((handle_number(value) ? read_on_card : array_borrow_any)(value, "an operand", values));
    return array_count(values) == 1 ? GB_OK : operand_upload(values);
}

gb_status operand_describe(const mxArray *value, const char *operation, array *values) {
    if (handle_number(value))
        return read_resident(value, "an operand", values);
    if (!mxIsSingle(value) && !mxIsDouble(value) && !mxIsLogical(value))
        return UNSUPPORTED("%s with an operand of class %s", operation, mxGetClassName(value));
    return array_describe(value, "an operand", values);
}

gb_sparse *operand_sparse(const mxArray *value) {
    const entry *found = find_entry(value);
    return found ? found->sparse : NULL;
}

gb_status result_left_to_host(mex_call *call) {
    call->results[0] = mxCreateDoubleMatrix(0, 0, mxREAL);
    return GB_OK;
}

gb_status operand_upload(array *values) {
    if (values->where == GB_DEVICE)
        return GB_OK;
    array host = *values;
    GB_TRY(array_reserve(values));
    for (int plane = 0; plane < array_plane_count(values); plane++)
        GB_TRY(gb_upload(session_device(), values->planes[plane], host.planes[plane],
                         array_plane_bytes(values)));
    return GB_OK;
}

gb_status array_reserve(array *values) {
    values->where = GB_DEVICE;
    values->planes[IMAGINARY] = NULL;
    for (int plane = 0; plane < array_plane_count(values); plane++)
        GB_TRY(session_temporary(GB_DEVICE, array_plane_bytes(values), &values->planes[plane]));
    return GB_OK;
}

gb_status result_begin(mex_call *call, array *result) {
    while (result->rank > 2 && result->sizes[result->rank - 1] == 1)
        result->rank--;
    return result->where == GB_HOST ? array_create(result, &call->results[0])
                                    : array_reserve(result);
}

static gb_status add_entry(mex_call *call, const array *values, entry **added) {
    const char *field = HANDLE_FIELD;
    double number = ++last_number;
    call->results[0] = mxCreateStructMatrix(1, 1, 1, &field);
    mxSetFieldByNumber(call->results[0], 0, 0, mxCreateDoubleScalar(number));
    *added = malloc(sizeof **added);
    if (*added)
        **added = (entry){.number = number, .values = *values};
    if (!*added || !tsearch(*added, &table, compare_entries)) {
        free(*added);
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    }
    session_at_close(&residents);
    residents.arrays++;
    for (int plane = 0; plane < array_plane_count(values); plane++)
        session_keep(values->planes[plane]);
    return GB_OK;
}

gb_status result_end(mex_call *call, array *result) {
    entry *added = NULL;
    if (result->where == GB_HOST)
        return GB_OK;
    if (result->is_complex)
        GB_TRY(has_imaginary_part(result, &result->is_complex));
    if (!result->is_complex)
        result->planes[IMAGINARY] = NULL;
    return add_entry(call, result, &added);
}

static void free_entry(void *item) {
    entry *old = item;
    for (int plane = 0; plane < array_plane_count(&old->values); plane++)
        pool_give(session_device(), old->values.planes[plane], array_plane_bytes(&old->values));
    gb_sparse_free(old->sparse);
    free(old);
    residents.arrays--;
}

static void free_all(void) {
    tdestroy(table, free_entry);
    table = NULL;
}

static gb_status upload_full(const mxArray *value, array *values) {
    GB_TRY(array_borrow_any(value, "the array", values));
    return operand_upload(values);
}

/* Gives the handle, and whether the values are on a GPU. */
gb_status command_upload(mex_call *call) {
    const mxArray *value = call->arguments[0];
    bool on_gpu = gb_is_gpu(session_device());
    array values;
    GB_TRY(array_describe(value, "the array", &values));
    if (values.is_sparse)
        GB_TRY(sparse_check(&values));
    call->results[1] = mxCreateLogicalScalar(on_gpu);
    gb_sparse *matrix = NULL;
    if (on_gpu)
        GB_TRY(values.is_sparse ? sparse_upload(value, session_device(), &matrix)
                                : upload_full(value, &values));
    entry *added = NULL;
    gb_status status = add_entry(call, &values, &added);
    if (status == GB_OK)
        added->sparse = matrix;
    else
        gb_sparse_free(matrix);
    return status;
}

gb_status command_gather(mex_call *call) {
    array source;
    GB_TRY(read_on_card(call->arguments[0], "the array", &source));
    array copy = source;
    GB_TRY(array_create(&copy, &call->results[0]));
    for (int plane = 0; plane < array_plane_count(&copy); plane++)
        GB_TRY(gb_download(session_device(), copy.planes[plane], source.planes[plane],
                           array_plane_bytes(&copy)));
    return GB_OK;
}

gb_status command_inspect(mex_call *call) {
    array values;
    GB_TRY(read_resident(call->arguments[0], "the array", &values));
    call->results[0] = mxCreateDoubleMatrix(1, (mwSize)values.rank, mxREAL);
    for (size_t i = 0; i < values.rank; i++)
        mxGetPr(call->results[0])[i] = (double)values.sizes[i];
    call->results[1] = mxCreateString(values.is_logical ? "logical" : class_name(values.precision));
    call->results[2] = mxCreateLogicalScalar(!values.is_complex);
    return GB_OK;
}

/* A stale handle has nothing left to free. */
gb_status command_free(mex_call *call) {
    entry *found = find_entry(call->arguments[0]);
    if (found) {
        tdelete(found, &table, compare_entries);
        free_entry(found);
    }
    return GB_OK;
}
