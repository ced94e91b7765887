/* A workload that was built against version 1 of the header must keep loading, so no member of its
 * structs may move. This holds where the last of each then was, on a 64-bit machine. */
#include "gpubench_workload.h"
#include "tests/support/testing.h"

static void members_are_only_appended(void **state) {
    (void)state;
    static const size_t offsets[][2] = {
        {offsetof(gb_array, data), 64},
        {offsetof(gb_case, state), 112},
        {offsetof(gb_call, state), 64},
        {offsetof(gb_implementation, routines), 48},
        {offsetof(gb_option, choices), 72},
        {offsetof(gb_metric, headline), 20},
        {offsetof(gb_workload, files_per_case), 160},
        {offsetof(gb_file, context), 80},
        {offsetof(gb_workload_entry, launch_error), 24},
        {GB_SCRATCH, 3},
        {GB_BYTES, 12},
        {GB_ON_GPU, 1},
        {GB_OPTION_CHOICE, 4},
        {GB_AS_ERROR, 3},
    };
    for (size_t i = 0; i < GB_COUNT_OF(offsets); i++)
        require(offsets[i][0] == offsets[i][1], "row %zu is at %zu", i, offsets[i][0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(members_are_only_appended)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
