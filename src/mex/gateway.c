/* gbmex(COMMAND, ...), behind the .m files. One MEX file serves them all, so that they share one
 * device and one table of resident arrays. */
#include "mex/commands.h"
#include "mex/pool.h"
#include "mex/session.h"

#include <limits.h>
#include <string.h>

typedef enum { NO_DEVICE, DEVICE_IF_OPEN, DEVICE } device_use;

typedef struct {
    const char *name;
    const char *function; /* as the user knows it */
    mex_command *run;
    int least, most, results;
    device_use use;
} command;

static const command commands[] = {
    {"select", "gbdevice", command_select, 1, 2, 0, NO_DEVICE},
    {"describe", "gbdevice", command_describe, 0, 0, 1, DEVICE},
    {"upload", "gbArray", command_upload, 1, 1, 2, DEVICE},
    {"gather", "gather", command_gather, 1, 1, 1, DEVICE_IF_OPEN},
    {"inspect", "gbArray", command_inspect, 1, 1, 3, NO_DEVICE},
    {"free", "gbArray", command_free, 1, 1, 0, DEVICE_IF_OPEN},
    {"mtimes", "gbmtimes", command_mtimes, 2, 2, 1, DEVICE},
    {"split32", "gbmtimes", command_split_mtimes, 2, 2, 2, DEVICE},
    {"plus", "gbplus", command_plus, 2, 2, 1, DEVICE},
    {"fft", "gbfft", command_fft, 1, 1, 1, DEVICE},
    {"ifft", "gbifft", command_ifft, 1, 1, 1, DEVICE},
    {"operator", "gbArray", command_operator, 2, INT_MAX, 1, DEVICE},
    {"assemble", "gbArray", command_assemble, 2, INT_MAX, 1, DEVICE},
    {"reduce", "gbArray", command_reduce, 3, 4, 1, DEVICE},
    {"transform", "gbArray", command_transform, 4, 4, 1, DEVICE},
    {"solve", "gbArray", command_solve, 2, 2, 1, DEVICE},
    {"train", "cuSVMTrain", command_svm_train, 5, 6, 3, DEVICE},
    {"predict", "cuSVMPredict", command_svm_predict, 6, 6, 1, DEVICE},
    {"fit", "gbsvmtrain", command_svm_fit, 3, 3, 1, DEVICE},
    {"tune", "gbsvmtune", command_svm_tune, 4, 4, 3, DEVICE},
    {"apply", "gbsvmpredict", command_svm_apply, 3, 3, 2, DEVICE},
};

static gb_status find_command(int count, const mxArray **arguments, const command **found) {
    char name[16];
    if (count == 0)
        return REFUSE("argumentCount", "is for gpubench's own functions; see 'help gbdevice'");
    GB_TRY(call_read_text(arguments[0], "the command", name, sizeof name));
    for (size_t i = 0; i < GB_COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0) {
            *found = &commands[i];
            return GB_OK;
        }
    return gb_fail(GB_INVALID, "there is no command '%s'", name);
}

static void leave(const bool *entered) {
    if (*entered)
        session_leave();
}

static gb_status run(const command *chosen, mex_call *call, int result_count) {
    GB_TRY(
        call_check_counts(call->count, chosen->least, chosen->most, result_count, chosen->results));
    if (chosen->use == DEVICE)
        GB_TRY(session_open());
    /* A host that runs out of memory, or is interrupted, throws from within the MEX API. With
     * -fexceptions the clean-up runs then too. */
    bool entered __attribute__((cleanup(leave))) = chosen->use != NO_DEVICE;
    if (entered)
        session_enter();
    return chosen->run(call);
}

static bool made_room(void) {
    session_enter();
    bool freed = pool_drain(session_device());
    session_leave();
    return freed;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    const command *chosen = NULL;
    mex_call call = {.count = nrhs - 1, .arguments = prhs + 1};
    gb_status status = find_command(nrhs, prhs, &chosen);
    if (status == GB_OK) {
        status = run(chosen, &call, nlhs);
        if (status == GB_NO_MEMORY && made_room())
            status = run(chosen, &call, nlhs);
    }
    call_finish(chosen ? chosen->function : "", status, &call, nlhs, plhs);
}
