/* What `run` and `paper` share: a suite, with the command line's options on top of its own. */
#ifndef CLI_SUITE_MAIN_H
#define CLI_SUITE_MAIN_H

#include "cli/command.h"
#include "harness/plan/suite.h"

/* With a `default_folder`, for --out, the suite is built in and the command takes no operand. Else
 * that names the suite, which has no text if it was not given or only help is wanted. */
int suite_main(const command *self, int count, char **words, const suite_file *suite,
               const char *default_folder);

#endif
