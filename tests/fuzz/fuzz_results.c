/* Result files. One that is accepted must render in every format, and be accepted once written. */
#include "tests/fuzz/fuzzing.h"

#include "report/report.h"

#include <stdlib.h>

static void render(const results *run, int format) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fuzz_require(out != NULL);
    gb_status status =
        format < 0 ? results_write_json(out, run)
                   : report_write(out, format, &(report_input){run, (const char *[]){"a"}, 1, run});
    fuzz_require(fclose(out) == 0 && (status == GB_OK || (format >= 0 && status == GB_INVALID)));
    if (format < 0) {
        results again = {0};
        fuzz_require(results_parse("written", text, length, &again) == GB_OK);
        fuzz_require(again.case_count == run->case_count && again.complete == run->complete);
        results_free(&again);
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    results run = {0};
    const char *path = fuzz_file(data, size, 0);
    if (fuzz_accepted(results_read(path, &run), path)) {
        render(&run, -1);
        for (int format = 0; report_formats[format]; format++)
            render(&run, format);
    }
    results_free(&run);
    return 0;
}
