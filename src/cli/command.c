#include "cli/command.h"

#include <string.h>

static void print_indented(const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void command_print_help(const command *self, const option_group *groups) {
    printf("Usage: gpubench %s %s\n\n%s\n", self->name, self->usage, self->summary);
    if (self->description)
        printf("\n%s\n", self->description);
    printf("\nOptions:\n");
    options_print_help(stdout, groups);
    printf("  --help                  show this help\n\nExample:\n");
    print_indented(self->example);
}

bool command_wants_help(int count, char **words) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return true;
    return false;
}

bool command_parse(const command *self, const option_group *groups, int count, char **words,
                   int *operand_count, int *exit_code) {
    if (command_wants_help(count, words)) {
        command_print_help(self, groups);
        *exit_code = EXIT_DONE;
        return false;
    }
    if (options_reset(groups) == GB_OK &&
        options_parse(groups, count, words, operand_count) == GB_OK)
        return true;
    *exit_code = command_refuse(self);
    return false;
}

int command_refuse(const command *self) {
    fprintf(stderr, "gpubench: %s\nTry 'gpubench %s --help'.\n", gb_last_error(), self->name);
    return EXIT_USAGE;
}

int command_fail(gb_status status) {
    fprintf(stderr, "gpubench: %s\n", gb_last_error());
    return status == GB_INVALID ? EXIT_USAGE : EXIT_FAILED;
}
