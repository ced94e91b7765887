#include "base/folders.h"
#include "cli/suite_main.h"

#include "paper_suite.h"

#include <unistd.h>

static int run(const command *self, int count, char **words) {
    char existing[PATH_MAX], in_cache[PATH_MAX];
    const char *folder = "results";
    existing_folder(existing, folder);
    if (access(existing, W_OK) != 0 && cache_path(in_cache, folder) == GB_OK)
        folder = in_cache;
    suite_file suite = {
        .source = self->name, .text = PAPER_SUITE, .length = sizeof PAPER_SUITE - 1};
    return suite_main(self, count, words, &suite, folder);
}

const command paper_command = {
    .name = "paper",
    .summary = "Reproduce the paper's Tables 1-5 and Figures 3-6.",
    .usage = "[--out DIR] [options]",
    .description =
        "DIR is ./results by default, or in the user's cache folder where that cannot be written.\n"
        "The timings are the usual four, gpu-pinned, and gpu-first at each table's largest size.",
    .example = "gpubench paper --out results/my-machine",
    .run = run,
};
