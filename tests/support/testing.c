#include "tests/support/testing.h"

#include "base/host.h"

#include <math.h>

void *test_allocate(size_t count, size_t element_size) {
    void *memory = gb_host_allocate(count, element_size);
    require(memory, "%s", gb_last_error());
    return memory;
}

double test_uniform(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return ldexp((double)(*state >> 11), -53);
}

double test_normal(uint64_t *state) {
    double radius = sqrt(-2 * log(1 - test_uniform(state)));
    return radius * cos(2 * M_PI * test_uniform(state));
}

void *test_random_array(uint64_t *state, gb_precision precision, size_t count) {
    void *array = test_allocate(count, gb_element_size(precision));
    for (size_t i = 0; i < count; i++) {
        double value = 2 * test_uniform(state) - 1;
        if (precision == GB_F64)
            ((double *)array)[i] = value;
        else
            ((float *)array)[i] = (float)value;
    }
    return array;
}

static gb_device *cpu, *gpu;

static void close_gpu(void) {
    gb_close(gpu);
}

gb_device *test_cpu(void) {
    if (!cpu)
        assert_ok(gb_open_cpu(&cpu));
    return cpu;
}

gb_device *test_gpu(void) {
    if (gpu)
        return gpu;
    if (gb_open_gpu(0, &gpu) != GB_OK) {
        require(!getenv("GPUBENCH_REQUIRE_GPU"), "a GPU is required: %s", gb_last_error());
        skip();
        abort();
    }
    require(atexit(close_gpu) == 0, "atexit failed");
    return gpu;
}
