/* One call from MATLAB or Octave, and how it fails. Only the part of the MEX API that both hosts
 * share is used, with real and imaginary parts apart. */
#ifndef MEX_CALL_H
#define MEX_CALL_H

#include "base/host.h"
#include "base/status.h"

/* Everything else is hidden, since Octave loads MEX files into its global name space. */
#pragma GCC visibility push(default)
#include <mex.h>
#pragma GCC visibility pop

typedef struct {
    int count;
    const mxArray *const *arguments;
    mxArray *results[3];
} mex_call;

/* `return REFUSE("shape", "...")` fails with the identifier gpubench:shape. */
#define REFUSE(kind, ...) (call_set_identifier("gpubench:" kind), gb_fail(GB_INVALID, __VA_ARGS__))
void call_set_identifier(const char *identifier);
#define UNSUPPORTED(operation, ...)                                                                \
    gb_fail(GB_UNSUPPORTED, operation " is not supported; gather the array first", ##__VA_ARGS__)

gb_status call_check_counts(int arguments, int least, int most, int results, int most_results);
/* Hands over the results that were asked for, or raises the host's error and does not return. */
void call_finish(const char *function, gb_status status, mex_call *call, int count,
                 mxArray **results);

gb_status call_read_number(const mxArray *value, const char *name, double *number);
gb_status call_read_text(const mxArray *value, const char *name, char *text, size_t size);

#endif
