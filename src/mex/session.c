#include "mex/session.h"

#include "compute/device/device.h"
#include "compute/providers/catalogue.h"
#include "mex/commands.h"
#include "mex/context.h"
#include "mex/pool.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THE_CPU = -1, MAX_TEMPORARIES = 12, MAX_GPU_INDEX = 1023 };

typedef struct {
    gb_device *device;
    card_context context;
    int index;
} opened_device;

static opened_device current;
static session_user *users;
static char why_no_gpu[GB_MESSAGE_SIZE];

static struct {
    gb_location where;
    void *memory;
    size_t bytes;
} temporaries[MAX_TEMPORARIES];
static size_t temporary_count;

gb_device *session_device(void) {
    return current.device;
}

void session_enter(void) {
    context_enter(current.context);
}

void session_leave(void) {
    for (size_t i = 0; i < temporary_count; i++)
        if (temporaries[i].where == GB_HOST)
            free(temporaries[i].memory);
        else
            pool_give(current.device, temporaries[i].memory, temporaries[i].bytes);
    temporary_count = 0;
    context_leave(current.context);
}

gb_status session_temporary(gb_location where, size_t bytes, void **memory) {
    if (temporary_count == MAX_TEMPORARIES)
        return gb_fail(GB_FAILED, "a call has at most %d temporaries", MAX_TEMPORARIES);
    if (where == GB_DEVICE)
        GB_TRY(pool_take(current.device, bytes, memory));
    else if (!(*memory = gb_host_allocate(bytes, 1)))
        return GB_NO_MEMORY;
    temporaries[temporary_count].where = where;
    temporaries[temporary_count].bytes = bytes;
    temporaries[temporary_count++].memory = *memory;
    return GB_OK;
}

void session_keep(const void *memory) {
    for (size_t i = 0; i < temporary_count; i++)
        if (temporaries[i].memory == memory)
            temporaries[i].memory = NULL;
}

void session_at_close(session_user *user) {
    for (const session_user *known = users; known; known = known->next)
        if (known == user)
            return;
    user->next = users;
    users = user;
}

static void close_device(void) {
    session_enter();
    for (; users; users = users->next)
        users->release();
    pool_drain(current.device);
    gb_close(current.device);
    session_leave();
    context_destroy(current.context);
    current = (opened_device){0};
    why_no_gpu[0] = '\0';
}

static gb_status open_gpu(opened_device *gpu) {
    const gb_backend *plugin = NULL;
    GB_TRY(gb_load_plugin(&plugin, NULL)); /* without it a context would be wasted */
    gpu->context = context_create(gpu->index);
    context_enter(gpu->context);
    gb_status status = gb_open_gpu(gpu->index, &gpu->device);
    context_leave(gpu->context);
    if (status != GB_OK)
        context_destroy(gpu->context);
    return status;
}

/* A failure leaves the present device, and its arrays, as they are. */
static gb_status switch_to(int index) {
    if (current.device && current.index == index)
        return GB_OK;
    opened_device next = {.index = index};
    GB_TRY(index == THE_CPU ? gb_open_cpu(&next.device) : open_gpu(&next));
    close_device();
    current = next;
    mexAtExit(close_device);
    return GB_OK;
}

gb_status session_open(void) {
    static bool warned;
    if (current.device || switch_to(0) == GB_OK)
        return GB_OK;
    char reason[GB_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", gb_last_error());
    GB_TRY(switch_to(THE_CPU));
    memcpy(why_no_gpu, reason, sizeof reason);
    if (!warned) {
        warned = true;
        mexWarnMsgIdAndTxt("gpubench:noGpu", "no GPU, so gpubench computes on the CPU: %s", reason);
    }
    return GB_OK;
}

gb_status command_select(mex_call *call) {
    char choice[32];
    double index = 0;
    GB_TRY(call_read_text(call->arguments[0], "the choice", choice, sizeof choice));
    if (strcasecmp(choice, "gpu") == 0) {
        if (call->count > 1)
            GB_TRY(call_read_number(call->arguments[1], "the index", &index));
        if (!(index >= 0 && index <= MAX_GPU_INDEX && index == floor(index)))
            return gb_fail(GB_INVALID, "GPUs are numbered 0, 1, 2 and so on, not %g", index);
        return switch_to((int)index);
    }
    if (call->count > 1)
        return REFUSE("argumentCount", "only 'gpu' takes an index");
    if (strcasecmp(choice, "cpu") == 0)
        return switch_to(THE_CPU);
    if (strcasecmp(choice, "reset") != 0)
        return gb_fail(GB_INVALID, "the choice must be 'gpu', 'cpu' or 'reset', not '%s'", choice);
    close_device();
    return GB_OK;
}

static void set_field(mxArray *record, const char *name, mxArray *value) {
    mxSetFieldByNumber(record, 0, mxAddField(record, name), value);
}

static void add_fact(void *facts, const char *name, const char *value) {
    set_field(facts, name, mxCreateString(value));
}

gb_status command_describe(mex_call *call) {
    size_t available = 0;
    pool_drain(current.device);
    GB_TRY(gb_available_memory(current.device, &available));
    mxArray *info = mxCreateStructMatrix(1, 1, 0, NULL);
    mxArray *facts = mxCreateStructMatrix(1, 1, 0, NULL);
    current.device->backend->describe(current.device->context, add_fact, facts);
    if (!gb_is_gpu(current.device)) { /* a library that does not load has no facts */
        (void)gb_describe_library(current.device, GB_BLAS_ROUTINES, NULL, add_fact, facts);
        (void)gb_describe_library(current.device, GB_FFT_ROUTINES, NULL, add_fact, facts);
    }
    set_field(info, "isGpu", mxCreateLogicalScalar(gb_is_gpu(current.device)));
    set_field(info, "index", mxCreateDoubleScalar(current.index));
    set_field(info, "name", mxCreateString(gb_device_name(current.device)));
    set_field(info, "reason", mxCreateString(why_no_gpu));
    set_field(info, "availableMemory", mxCreateDoubleScalar((double)available));
    size_t arrays = 0;
    for (const session_user *user = users; user; user = user->next)
        arrays += user->arrays;
    set_field(info, "arrays", mxCreateDoubleScalar((double)arrays));
    set_field(info, "facts", facts);
    call->results[0] = info;
    return GB_OK;
}
