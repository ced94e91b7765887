/* Which version of the user's own code a run measured. */
#ifndef MACHINE_REVISION_H
#define MACHINE_REVISION_H

#include "results/results.h"

/* Records `given` or, if that is NULL, the commit of the current folder's Git repository, followed
 * by "-dirty" where tracked files have changed. Without either there is no such fact. */
gb_status revision_record(results *run, const char *given);

#endif
