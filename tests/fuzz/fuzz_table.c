/* Tables of samples, with each way to choose their columns. */
#include "tests/fuzz/fuzzing.h"

#include "base/host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *const names[] = {"b", "a"};
    static const io_table_options table = {.columns = "1-2", .header = IO_HEADER_YES};
    static const io_categories rock = {.feature = 1};
    static const io_samples_options choices[] = {
        {.precision = GB_F32},
        {.precision = GB_F64, .label_column = "state", .ignored_columns = "1,b"},
        {.precision = GB_F32, .label_column = "last", .min_features = 2, .label_optional = true},
        {.label_column = "1", .min_features = 2, .label_optional = true, .feature_names = names},
        {.label_column = "last", .one_hot_columns = "1", .table = &table},
        {.min_features = 2, .label_optional = true, .categories = &rock, .category_count = 1},
    };
    for (size_t i = size % 2; i < GB_COUNT_OF(choices); i += 2)
        fuzz_samples(data, size, &choices[i]);
    return 0;
}
