/* gpubench run: a workload's file, or a suite. */
#include "base/claims.h"
#include "base/files.h"
#include "base/status.h"
#include "cli/suite_main.h"
#include "cli/workload_main.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SUITE_BYTES = 1 << 20 };

static bool is_any_word(const char *word) {
    return word != NULL;
}

static bool may_be_suite(const char *word) {
    return strcmp(word, "-") == 0 || access(word, F_OK) == 0;
}

/* An option of a workload that is not loaded yet may come first, and its value look like an
 * operand. */
static gb_status find_operand(int count, char **words, build_settings *build,
                              const char **operand) {
    GB_TRY(preview_words(count, words, is_workload_file, build, operand));
    GB_TRY(preview_words(count, words, may_be_suite, NULL, operand));
    return preview_words(count, words, is_any_word, NULL, operand);
}

static int run(const command *self, int count, char **words) {
    build_settings build = {0};
    suite_file suite = {.build = &build};
    if (find_operand(count, words, &build, &suite.source) != GB_OK)
        return command_refuse(self);
    if (suite.source && is_workload_file(suite.source)) {
        const workload *kind = NULL;
        gb_status status = workloads_open(suite.source, &build, &kind);
        return status == GB_OK ? workload_main(kind, count, words) : command_fail(status);
    }
    char *text = NULL;
    if (suite.source && !command_wants_help(count, words) &&
        (io_claim_input(suite.source) != GB_OK ||
         io_read_file(suite.source, MAX_SUITE_BYTES, &text, &suite.length) != GB_OK))
        return command_refuse(self);
    suite.text = text;
    int exit_code = suite_main(self, count, words, &suite, NULL);
    free(text);
    return exit_code;
}

const command run_command = {
    .name = "run",
    .summary = "Time your own workload, or run the cases of a suite file.",
    .usage = "FILE.cu|FILE.c|FILE.so|SUITE.json [options]",
    .description =
        "'gpubench new' writes a workload to start from. A source file is compiled when it, its\n"
        "headers or --flags have changed. It takes --sizes, --input and options of its own, which\n"
        "'gpubench run FILE --help' lists.\n\n"
        "A suite lists runs, each a workload with options named as on the command line:\n"
        "  {\"schema\": 1, \"runs\": [{\"workload\": \"fft\", \"sizes\": [4096], \"batch\": 64}]}\n"
        "Options given here replace the suite's own. A suite that names a workload's file runs\n"
        "that code.",
    .example = "gpubench run stencil.cu --sizes 1024,4096\n"
               "gpubench run bench/suites/ci.json --output new.json",
    .run = run,
};
