/* gpubench new: writes an example workload to edit. */
#include "base/files.h"
#include "base/status.h"
#include "cli/command.h"

#include "examples.h"

#include <string.h>
#include <sys/stat.h>

static gb_status write_text(FILE *out, const void *text) {
    fputs(text, out);
    return GB_OK;
}

static gb_status write_example(const char *path) {
    const char *extension = strrchr(basename(path), '.');
    bool is_cuda = extension && strcmp(extension, ".cu") == 0;
    struct stat facts;
    if (!extension || extension == basename(path) || (!is_cuda && strcmp(extension, ".c") != 0))
        return gb_fail(GB_INVALID, "the file is NAME.cu or, for the CPU alone, NAME.c");
    if (lstat(path, &facts) == 0)
        return gb_fail(GB_INVALID, "%s exists, and is left as it is", path);
    GB_TRY(io_check_writable(path));
    return io_write_atomically(path, write_text, is_cuda ? CUDA_EXAMPLE : C_EXAMPLE);
}

static int run(const command *self, int count, char **words) {
    int exit_code = EXIT_DONE, operand_count = 0;
    if (!command_parse(self, (option_group[]){{0}}, count, words, &operand_count, &exit_code))
        return exit_code;
    if (operand_count != 1) {
        gb_set_error("name one file, such as stencil.cu");
        return command_refuse(self);
    }
    gb_status status = write_example(words[0]);
    if (status != GB_OK)
        return command_fail(status);
    fprintf(stderr, "gpubench: wrote %s; 'gpubench run' times it\n", words[0]);
    return EXIT_DONE;
}

const command new_command = {
    .name = "new",
    .summary = "Write a working example of a workload, to put your own function in.",
    .usage = "NAME.cu|NAME.c",
    .description = "NAME.cu has a CPU function and two kernels. NAME.c has two CPU functions, and\n"
                   "needs no CUDA toolkit.",
    .example = "gpubench new stencil.cu\ngpubench run stencil.cu --sizes 1024,4096",
    .run = run,
};
