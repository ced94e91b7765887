/* Finds the command, and sees to it that a failed write to standard output is an error. */
#include "base/claims.h"
#include "base/invocation.h"
#include "base/notes.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/runner.h"
#include "cli/version.h"
#include "cli/workload_main.h"
#include "harness/measure/rounds.h"
#include "harness/workloads.h"

#include "registry.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,
EACH_COMMAND(DECLARE)
static const command *const commands[] = {EACH_COMMAND(ADDRESS) NULL};

static void print_overview(FILE *out) {
    fputs("Usage: gpubench COMMAND [options]\n\n"
          "Does the GPU pay? Times the same work on the CPU and on the GPU, and checks both "
          "results.\n"
          "\nWorkloads:\n",
          out);
    for (const workload *each = workloads_first(); each; each = each->next)
        fprintf(out, "  %-13s %s\n", each->view.name, each->view.title);
    fputs("\nCommands:\n", out);
    for (const command *const *each = commands; *each; each++)
        fprintf(out, "  %-13s %s\n", (*each)->name, (*each)->summary);
    fputs("\nOptions:\n"
          "  --help        show this help; after a command, that command's\n"
          "  --version     show the version and the libraries in use\n"
          "\nExit codes:\n"
          "  0             done, also without a GPU\n"
          "  1             a regression was found, or --min-speedup was missed\n"
          "  2             bad usage or bad input, refused before any work\n"
          "  3             a case or a write failed, a result was wrong, or --require-gpu was not "
          "met\n"
          "  128+N         interrupted by signal N; the finished cases are kept\n"
          "\nExample:\n  gpubench matmul --sizes 500,5000\n"
          "  gpubench new stencil.cu && gpubench run stencil.cu\n",
          out);
}

static int run_named(const char *name, int count, char **words) {
    const char *meant = NULL;
    for (const command *const *each = commands; *each; each++) {
        if (strcmp((*each)->name, name) == 0)
            return (*each)->run(*each, count, words);
        meant = nearer_word(name, (*each)->name, meant);
    }
    for (const workload *each = workloads_first(); each; each = each->next) {
        if (strcmp(each->view.name, name) == 0)
            return workload_main(each, count, words);
        meant = nearer_word(name, each->view.name, meant);
    }
    if (is_workload_file(name))
        meant = "run";
    fprintf(stderr, "gpubench: unknown command '%s'%s%s%s\nTry 'gpubench --help'.\n", name,
            meant ? "; did you mean '" : "", meant ? meant : "", meant ? "'?" : "");
    return EXIT_USAGE;
}

static int dispatch(int count, char **words) {
    if (workloads_start() != GB_OK)
        return command_fail(GB_FAILED);
    if (count > 0 && strcmp(words[0], ROUND_WORD) == 0) {
        runner_become_round();
        count--, words++;
    }
    if (count <= 0) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0)
        return print_version();
    if (strcmp(words[0], "help") != 0 && !command_wants_help(1, words))
        return run_named(words[0], count - 1, words + 1);
    if (count > 1)
        return run_named(words[1], 1, (char *[]){"--help"});
    print_overview(stdout);
    return EXIT_DONE;
}

/* Under the name of one of LIBSVM's programs, such as a link gives it, it is that command. */
static int dispatch_by_name(int count, char **words) {
    const char *name = count > 0 ? basename(words[0]) : "";
    if (strcmp(name, "svm-train") != 0 && strcmp(name, "svm-predict") != 0)
        return dispatch(count - 1, words + 1);
    return run_named(name + strlen("svm-"), count - 1, words + 1);
}

/* A closed pipe or a file-size limit must not kill a run that has files to write. And if a standard
 * stream is closed, no file of ours may take its place. */
static bool prepare_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return signal(SIGPIPE, SIG_IGN) != SIG_ERR && signal(SIGXFSZ, SIG_IGN) != SIG_ERR &&
           io_claim_output("/dev/stdout") == GB_OK;
}

/* As `| head` does when it has read enough, which is no failure. */
static bool reader_has_left(void) {
    struct pollfd out = {.fd = STDOUT_FILENO};
    return poll(&out, 1, 0) == 1 && (out.revents & (POLLERR | POLLHUP));
}

static void print_note(const char *note) {
    progress_clear();
    fprintf(stderr, "gpubench: note: %s\n", note);
}

int main(int argc, char **argv) {
    char **words = calloc((size_t)argc + 1, sizeof *words);
    int exit_code = EXIT_FAILED;
    if (words && prepare_streams()) {
        invocation_remember(argv);
        io_listen_to_notes(print_note);
        memcpy(words, argv, (size_t)argc * sizeof *words);
        exit_code = dispatch_by_name(argc, words);
    } else {
        perror("gpubench");
    }
    free(words);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && !reader_has_left())
        return command_fail(gb_fail(GB_FAILED, "cannot write to standard output%s%s",
                                    errno ? ": " : "", errno ? strerror(errno) : ""));
    return exit_code;
}
