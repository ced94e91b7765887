/* LIBSVM data, for training and for prediction. */
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_samples(data, size, &(io_samples_options){.precision = GB_F32});
    fuzz_samples(data, size,
                 &(io_samples_options){.precision = GB_F64,
                                       .min_features = 3,
                                       .label_optional = true,
                                       .zero_based = size % 2});
    return 0;
}
