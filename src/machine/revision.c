#include "machine/revision.h"

#include "base/process.h"

#include <stdlib.h>

static const double GIT_TIME_LIMIT = 5; /* seconds; a network file system can stall it */

gb_status revision_record(results *run, const char *given) {
    if (given)
        return *given ? results_set_fact(run, "revision", given, false) : GB_OK;
    /* `git describe --dirty` would write the index, under a lock that the user's own git may want.
     */
    static const char script[] =
        "exec 2>/dev/null; hash=$(git rev-parse --verify -q HEAD) || exit\n"
        "printf %s%s \"$hash\" \"$(git --no-optional-locks status --porcelain -uno | sed "
        "'s/.*/-dirty/;q')\"";
    const char *words[] = {"/bin/sh", "-c", script, NULL};
    process_outcome git;
    if (process_run(&(process_request){.words = words, .time_limit = GIT_TIME_LIMIT}, &git) !=
        GB_OK)
        return GB_OK;
    gb_status status =
        git.exit_code == 0 ? results_set_fact(run, "revision", git.output, false) : GB_OK;
    free(git.output);
    return status;
}
