/* Size lists, as each workload reads them. A size that is accepted must survive being printed. */
#include "tests/fuzz/fuzzing.h"

#include "harness/plan/sizes.h"
#include "harness/workloads.h"

#include <stdlib.h>
#include <string.h>

static void check_size(const gb_workload *kind, const case_size *size) {
    static size_list again;
    char text[SIZE_TEXT], second[SIZE_TEXT];
    fuzz_require(size->count >= 1 && size->count <= MAX_DIMENSIONS);
    for (size_t i = 0; i < size->count; i++)
        fuzz_require(size->dimensions[i] > 0);
    size_format(size, text);
    fuzz_require(sizes_parse(text, kind, &again) == GB_OK && again.count == 1);
    size_format(&again.items[0], second);
    fuzz_require(strcmp(text, second) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static size_list list;
    char *text = fuzz_string(data, size);
    fuzz_require(workloads_start() == GB_OK);
    for (const workload *each = workloads_first(); each; each = each->next) {
        const gb_workload *kind = &each->view;
        if (fuzz_accepted(sizes_parse(text, kind, &list), "")) {
            fuzz_require(list.count >= 1 && list.count <= MAX_SIZES);
            check_size(kind, &list.items[0]);
            check_size(kind, &list.items[list.count - 1]);
        }
        size_t low, high;
        if (fuzz_accepted(sizes_parse_range(text, kind, &low, &high), ""))
            fuzz_require(low > 0 && low <= high);
    }
    free(text);
    return 0;
}
