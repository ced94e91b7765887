/* What `doctor` finds: facts as a run records them and more, and its problems as warnings. */
#ifndef MACHINE_CHECKUP_H
#define MACHINE_CHECKUP_H

#include "machine/libraries.h"

/* A problem with the machine is a finding, not a failing status. */
gb_status checkup_run(results *found, int gpu_index, const library_search *search,
                      cpu_library **libraries, bool *gpu_works);

#endif
