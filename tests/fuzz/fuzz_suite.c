/* Suite files, as far as the list of cases. Nothing is run, and no input is opened. */
#include "tests/fuzz/fuzzing.h"

#include "harness/plan/suite.h"
#include "harness/workloads.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    fuzz_require(text != NULL && workloads_start() == GB_OK);
    memcpy(text, data, size);
    suite_file suite = {.source = "folder/suite.json", .text = text, .length = size};
    case_list list = {0};
    const char *name = NULL;
    bool accepted = fuzz_accepted(suite_add_cases(&suite, &list, &name), suite.source);
    free(text); /* the cases must not point into it */
    size_t count = 0;
    for (const planned_case *each = list.first; accepted && each; each = each->next, count++) {
        fuzz_require(strstr(each->id, each->spec.workload->view.name) == each->id);
        for (size_t i = 0; i < each->spec.input_count; i++)
            fuzz_require(strlen(each->spec.inputs[i]) < PATH_MAX);
    }
    fuzz_require(!accepted || (count == list.all.count && count > 0));
    cases_free(&list);
    return 0;
}
