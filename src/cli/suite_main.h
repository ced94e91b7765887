/* What `run` and `paper` share: a suite, with the command line's options on top of its own. */
#ifndef CLI_SUITE_MAIN_H
#define CLI_SUITE_MAIN_H

#include "cli/command.h"

/* With a `built_in` suite the command takes no file, and writes to `default_folder` unless --out
 * names another. */
int suite_main(const command *self, int count, char **words, const char *built_in,
               const char *default_folder);

#endif
