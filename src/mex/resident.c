#include "mex/resident.h"

#include "mex/commands.h"
#include "mex/session.h"
#include "mex/symmetry.h"

#include <search.h>
#include <stdlib.h>

#define HANDLE_FIELD "gbhandle"

typedef struct {
    double number;
    array values;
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

gb_status operand_read(const mxArray *value, const char *name, array *values) {
    return (handle_number(value) ? read_resident : array_borrow)(value, name, values);
}

gb_status operand_upload(array *values) {
    if (values->where == GB_DEVICE)
        return GB_OK;
    values->symmetric = is_symmetric(values);
    values->where = GB_DEVICE;
    for (int plane = 0; plane < array_plane_count(values); plane++) {
        const void *host = values->planes[plane];
        GB_TRY(session_temporary(GB_DEVICE, array_plane_bytes(values), &values->planes[plane]));
        GB_TRY(gb_upload(session_device(), values->planes[plane], host, array_plane_bytes(values)));
    }
    return GB_OK;
}

gb_status result_begin(mex_call *call, array *result) {
    if (result->where == GB_HOST)
        return array_create(result, &call->results[0]);
    result->planes[IMAGINARY] = NULL;
    for (int plane = 0; plane < array_plane_count(result); plane++)
        GB_TRY(session_temporary(GB_DEVICE, array_plane_bytes(result), &result->planes[plane]));
    return GB_OK;
}

gb_status result_end(mex_call *call, const array *result) {
    if (result->where == GB_HOST) {
        if (result->symmetric)
            make_symmetric(result);
        return GB_OK;
    }
    const char *field = HANDLE_FIELD;
    call->results[0] = mxCreateStructMatrix(1, 1, 1, &field);
    mxSetFieldByNumber(call->results[0], 0, 0, mxCreateDoubleScalar(++last_number));
    entry *added = malloc(sizeof *added);
    if (added)
        *added = (entry){last_number, *result};
    if (!added || !tsearch(added, &table, compare_entries)) {
        free(added);
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    }
    session_at_close(&residents);
    residents.arrays++;
    for (int plane = 0; plane < array_plane_count(result); plane++)
        session_keep(result->planes[plane]);
    return GB_OK;
}

/* This runs in destructors and at exit, where an error has nobody to go to. */
static void free_entry(void *item) {
    entry *old = item;
    for (int plane = 0; plane < array_plane_count(&old->values); plane++)
        (void)gb_free(session_device(), GB_DEVICE, old->values.planes[plane]);
    free(old);
    residents.arrays--;
}

static void free_all(void) {
    tdestroy(table, free_entry);
    table = NULL;
}

gb_status command_upload(mex_call *call) {
    array values;
    GB_TRY(array_borrow(call->arguments[0], "the array", &values));
    GB_TRY(operand_upload(&values));
    return result_end(call, &values);
}

gb_status command_gather(mex_call *call) {
    array source;
    GB_TRY(read_resident(call->arguments[0], "the array", &source));
    array copy = source;
    GB_TRY(array_create(&copy, &call->results[0]));
    for (int plane = 0; plane < array_plane_count(&copy); plane++)
        GB_TRY(gb_download(session_device(), copy.planes[plane], source.planes[plane],
                           array_plane_bytes(&copy)));
    return result_end(call, &copy);
}

gb_status command_inspect(mex_call *call) {
    array values;
    GB_TRY(read_resident(call->arguments[0], "the array", &values));
    call->results[0] = mxCreateDoubleMatrix(1, (mwSize)values.rank, mxREAL);
    for (size_t i = 0; i < values.rank; i++)
        mxGetPr(call->results[0])[i] = (double)values.sizes[i];
    call->results[1] = mxCreateString(class_name(values.precision));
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
