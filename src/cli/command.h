/* src/cli/NAME_command.c defines `const command NAME_command`, and the build registers it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/options.h"

enum {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_USAGE = 2, /* bad usage or bad input, refused before any work */
    EXIT_FAILED = 3,
};

typedef struct command {
    const char *name;
    const char *summary;     /* one line in the list of commands */
    const char *usage;       /* what follows the name */
    const char *description; /* optional paragraphs for --help */
    const char *example;     /* whole command lines */
    /* Gets the words after the name and returns the exit code. main() checks stdout afterwards. */
    int (*run)(const struct command *self, int count, char **words);
} command;

/* Sets the defaults and parses the words as options_parse() does. False means that the command is
 * over, with `exit_code`: help was asked for and printed, or the usage was refused. */
bool command_parse(const command *self, const option_group *groups, int count, char **words,
                   int *operand_count, int *exit_code);

bool command_wants_help(int count, char **words);
void command_print_help(const command *self, const option_group *groups);

/* Prints gb_last_error() with a pointer to the command's help, and returns EXIT_USAGE. */
int command_refuse(const command *self);

/* Prints gb_last_error(), and returns EXIT_USAGE for GB_INVALID and EXIT_FAILED otherwise. */
int command_fail(gb_status status);

#endif
