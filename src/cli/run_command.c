#include "cli/suite_main.h"

static int run(const command *self, int count, char **words) {
    return suite_main(self, count, words, NULL, NULL);
}

const command run_command = {
    .name = "run",
    .summary = "Run the cases of a suite file.",
    .usage = "SUITE.json [options]",
    .description =
        "A suite lists runs, each a workload with options named as on the command line:\n"
        "  {\"schema\": 1, \"runs\": [{\"workload\": \"fft\", \"sizes\": [4096], \"batch\": 64}]}\n"
        "Options given here replace the suite's own.",
    .example = "gpubench run bench/suites/ci.json --output new.json",
    .run = run,
};
