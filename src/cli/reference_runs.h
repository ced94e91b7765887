/* The stored run that `report --against` names. */
#ifndef CLI_REFERENCE_RUNS_H
#define CLI_REFERENCE_RUNS_H

#include "results/results.h"

/* `name` is a result file, a folder of one card's result files, or the name of such a folder that
 * came with the program. `run` starts zeroed, and is to be freed also after a failure. */
gb_status reference_run_read(const char *name, results *run);

#endif
