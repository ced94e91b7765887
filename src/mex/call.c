#include "mex/call.h"

static const char *chosen_identifier;

void call_set_identifier(const char *identifier) {
    chosen_identifier = identifier;
}

static const char *identifier_of(gb_status status) {
    switch (status) {
    case GB_INVALID:
        return "gpubench:invalidInput";
    case GB_NO_MEMORY:
        return "gpubench:outOfMemory";
    case GB_UNAVAILABLE:
        return "gpubench:unavailable";
    case GB_UNSUPPORTED:
        return "gpubench:unsupported";
    default:
        return "gpubench:failed";
    }
}

gb_status call_check_counts(int arguments, int least, int most, int results, int most_results) {
    if (least == most && arguments != least)
        return REFUSE("argumentCount", "takes %d argument%s, not %d", least, least == 1 ? "" : "s",
                      arguments);
    if (arguments < least || arguments > most)
        return REFUSE("argumentCount", "takes %d to %d arguments, not %d", least, most, arguments);
    if (results > most_results)
        return REFUSE("argumentCount", "gives at most %d results, not %d", most_results, results);
    return GB_OK;
}

/* The host frees the arrays that are not handed over. */
void call_finish(const char *function, gb_status status, mex_call *call, int count,
                 mxArray **results) {
    const char *identifier = chosen_identifier ? chosen_identifier : identifier_of(status);
    chosen_identifier = NULL;
    if (status != GB_OK)
        mexErrMsgIdAndTxt(identifier, "%s%s%s", function, *function ? ": " : "", gb_last_error());
    for (int i = 0; i < (count ? count : 1) && call->results[i]; i++)
        results[i] = call->results[i];
}

gb_status call_read_number(const mxArray *value, const char *name, double *number) {
    if (!(mxIsNumeric(value) || mxIsLogical(value)) || mxIsComplex(value))
        return REFUSE("class", "%s must be a real number", name);
    if (mxGetNumberOfElements(value) != 1)
        return REFUSE("shape", "%s must be one number", name);
    *number = mxGetScalar(value);
    return GB_OK;
}

gb_status call_read_text(const mxArray *value, const char *name, char *text, size_t size) {
    if (!mxIsChar(value) || mxGetM(value) != 1)
        return REFUSE("class", "%s must be a row of characters", name);
    if (mxGetString(value, text, (mwSize)size) != 0)
        return gb_fail(GB_INVALID, "%s is longer than %zu characters", name, size - 1);
    return GB_OK;
}
