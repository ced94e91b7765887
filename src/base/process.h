/* Running another program, one at a time, and collecting what it prints. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "gpubench.h"

#define PROCESS_SELF "/proc/self/exe"

typedef struct {
    const char *const *words; /* the program, looked up on the PATH, and its arguments; then NULL */
    const char *folder;       /* to run in, or NULL */
    int input;                /* a descriptor for its standard input; 0 gives it an empty one */
    bool collect_errors;      /* its standard error joins the output instead of ours */
    bool discard_output;      /* its standard output goes to /dev/null */
    double time_limit;        /* seconds, or 0 */
} process_request;

typedef struct {
    char *output; /* terminated; release with free() */
    size_t length;
    int exit_code; /* 128 + the signal that ended it */
    bool timed_out;
    double seconds; /* from its start to its end */
} process_outcome;

/* The program gets a process group of its own, which is killed when it ends, overruns its limit or
 * prints more than 256 MiB. GB_UNAVAILABLE says that there is no such program. */
gb_status process_run(const process_request *request, process_outcome *outcome);

/* Kills the group that process_run() is waiting for, if any. For any thread. */
void process_kill_running(void);

#endif
