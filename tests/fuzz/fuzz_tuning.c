/* The files of `tune`. One that is accepted must render, and merge with itself once written. */
#include "tests/fuzz/fuzzing.h"

#include "base/files.h"
#include "report/scores.h"

#include <stdlib.h>

enum { MOST_RENDERED_POINTS = 2000 };

static char *render(const tuning *search, io_writer *write, size_t *length) {
    char *text;
    FILE *out = open_memstream(&text, length);
    fuzz_require(out != NULL && write(out, search) == GB_OK && fclose(out) == 0);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tuning search = {0}, again = {0};
    const char *path = fuzz_file(data, size, 0);
    if (fuzz_accepted(tuning_read(path, &search), path) &&
        gb_svm_point_count(&search.grid) <= MOST_RENDERED_POINTS) {
        size_t length = 0, scored = tuning_scored(&search);
        free(render(&search, scores_write_table, &length));
        free(render(&search, scores_write_html, &length));
        free(render(&search, scores_write_csv, &length));
        char *text = render(&search, tuning_write_json, &length);
        fuzz_require(tuning_parse("written", text, length, &again) == GB_OK);
        fuzz_require(tuning_scored(&again) == scored);
        fuzz_require(tuning_merge(&again, &search) == GB_OK && tuning_scored(&again) == scored);
        free(text);
    }
    results_free(&search.store);
    results_free(&again.store);
    return 0;
}
