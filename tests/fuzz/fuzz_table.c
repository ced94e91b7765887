/* Tables of samples, with each way to choose their columns. */
#include "tests/fuzz/fuzzing.h"

#include "base/host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *const names[] = {"b", "a"};
    static const io_samples_options choices[] = {
        {.precision = GB_F32},
        {.precision = GB_F64, .label_column = "state", .ignored_columns = "1,b"},
        {.precision = GB_F32, .label_column = "last", .min_features = 2, .label_optional = true},
        {.label_column = "1", .min_features = 2, .label_optional = true, .feature_names = names},
    };
    for (size_t i = 0; i < GB_COUNT_OF(choices); i++)
        fuzz_samples(data, size, &choices[i]);
    return 0;
}
