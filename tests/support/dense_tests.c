#include "tests/support/dense_tests.h"

#include "base/host.h"

#include <math.h>

enum { GUARD = 256, POISON = 0xff, SPOT_CHECKS = 2000 };

/* A host array, and its twin in the place under test with guard bytes on both sides. */
typedef struct {
    gb_device *device;
    test_place place;
    size_t bytes, offset;
    char *host, *block, *data;
} test_array;

static gb_location location_of(test_place place) {
    return place == ON_CARD ? GB_DEVICE : GB_HOST;
}

/* Random, or poisoned without a `seed`. */
static test_array make_array(gb_device *device, test_place place, gb_precision precision,
                             size_t count, size_t misalignment, uint64_t *seed) {
    size_t element = gb_element_size(precision);
    test_array array = {device, place, count * element, GUARD + misalignment * element, 0, 0, 0};
    size_t total = array.offset + array.bytes + GUARD;
    char *image = memset(test_allocate(total, 1), POISON, total);
    array.host = seed ? test_random_array(seed, precision, count) : test_allocate(count, element);
    if (seed)
        memcpy(image + array.offset, array.host, array.bytes);
    if (place == IN_PAGEABLE) {
        array.block = image;
    } else {
        assert_ok(gb_allocate(device, location_of(place), total, (void **)&array.block));
        if (place == ON_CARD)
            assert_ok(gb_upload(device, array.block, image, total));
        else
            memcpy(array.block, image, total);
        free(image);
    }
    array.data = array.block + array.offset;
    return array;
}

static void fetch(test_array *array) {
    size_t total = array->offset + array->bytes + GUARD;
    unsigned char *image = test_allocate(total, 1);
    if (array->place == ON_CARD)
        assert_ok(gb_download(array->device, image, array->block, total));
    else
        memcpy(image, array->block, total);
    for (size_t i = 0; i < GUARD; i++)
        require(image[array->offset - 1 - i] == POISON && image[total - 1 - i] == POISON,
                "written outside the output");
    memcpy(array->host, image + array->offset, array->bytes);
    free(image);
}

static void release(test_array *array) {
    free(array->host);
    if (array->place == IN_PAGEABLE)
        free(array->block);
    else
        assert_ok(gb_free(array->device, location_of(array->place), array->block));
}

static double roundoff(gb_precision precision) {
    return precision == GB_F64 ? 0x1p-53 : 0x1p-24;
}

/* Every element of a small output; a random choice from a large one. */
static size_t spot(size_t number, size_t count, uint64_t *seed) {
    return count <= SPOT_CHECKS ? number : (size_t)(test_uniform(seed) * (double)count);
}

static void expect_all_written(const test_array *array, gb_precision precision) {
    for (size_t i = 0; i < array->bytes / gb_element_size(precision); i++)
        require(!isnan(gb_element(array->host, precision, i)), "element %zu was not written", i);
}

void expect_product(gb_device *device, test_place place, gb_matmul_shape shape) {
    gb_precision precision = shape.precision;
    uint64_t seed = shape.m + 31 * shape.k + 977 * shape.n;
    test_array a = make_array(device, place, precision, shape.m * shape.k, 0, &seed);
    test_array b = make_array(device, place, precision, shape.k * shape.n, 0, &seed);
    test_array c = make_array(device, place, precision, shape.m * shape.n, 0, NULL);
    assert_ok(gb_matmul(device, location_of(place), &shape, a.data, b.data, c.data));
    fetch(&c);
    expect_all_written(&c, precision);
    double k = (double)shape.k;
    double allowed =
        4 * roundoff(precision) * (k + 1) + (precision == GB_TF32 ? 0x1p-9 * sqrt(k) : 0);
    for (size_t number = 0; number < gb_min(shape.m * shape.n, SPOT_CHECKS); number++) {
        size_t at = spot(number, shape.m * shape.n, &seed), row = at / shape.n,
               column = at % shape.n;
        double expected = 0, found = gb_element(c.host, precision, at);
        for (size_t i = 0; i < shape.k; i++)
            expected += gb_element(a.host, precision, row * shape.k + i) *
                        gb_element(b.host, precision, i * shape.n + column);
        require(fabs(found - expected) <= allowed, "%zux%zux%zu: C[%zu][%zu] is %g, not %g",
                shape.m, shape.k, shape.n, row, column, found, expected);
    }
    release(&a);
    release(&b);
    release(&c);
}

void expect_sum(gb_device *device, test_place place, gb_precision precision, size_t count,
                size_t misalignment) {
    uint64_t seed = count;
    test_array a = make_array(device, place, precision, count, misalignment, &seed);
    test_array b = make_array(device, place, precision, count, 0, &seed);
    test_array c = make_array(device, place, precision, count, 0, NULL);
    assert_ok(gb_add(device, location_of(place), precision, count, a.data, b.data, c.data));
    assert_ok(gb_scale(device, location_of(place), precision, count, -4, c.data, c.data));
    fetch(&c);
    for (size_t i = 0; i < count; i++) {
        double sum = gb_element(a.host, precision, i) + gb_element(b.host, precision, i);
        require(gb_element(c.host, precision, i) == -4 * (precision == GB_F64 ? sum : (float)sum),
                "element %zu of %zu is wrong", i, count);
    }
    release(&a);
    release(&b);
    release(&c);
}

static void expect_bin(const gb_fft_shape *shape, const void *in, const void *out, size_t at) {
    size_t points = shape->points, first = at / points * points;
    long double re = 0, im = 0;
    for (size_t i = 0; i < points; i++) {
        double angle =
            (shape->inverse ? 2 : -2) * M_PI * (double)(i * (at - first) % points) / (double)points;
        double x = gb_element(in, shape->precision, 2 * (first + i));
        double y = gb_element(in, shape->precision, 2 * (first + i) + 1);
        re += x * cos(angle) - y * sin(angle);
        im += x * sin(angle) + y * cos(angle);
    }
    double error = hypot(gb_element(out, shape->precision, 2 * at) - (double)re,
                         gb_element(out, shape->precision, 2 * at + 1) - (double)im);
    require(error <= 64 * roundoff(shape->precision) * sqrt((double)points),
            "bin %zu of %zu x %zu is off by %g", at, shape->batch, points, error);
}

void expect_transform(gb_device *device, test_place place, gb_fft_shape shape) {
    size_t count = shape.points * shape.batch;
    uint64_t seed = count;
    /* An odd length also tries arrays that are not aligned for vectors. */
    test_array in = make_array(device, place, shape.precision, 2 * count, 2 * (count % 2), &seed);
    test_array out = make_array(device, place, shape.precision, 2 * count, 0, NULL);
    assert_ok(gb_fft(device, location_of(place), &shape, in.data, out.data));
    fetch(&out);
    expect_all_written(&out, shape.precision);
    for (size_t number = 0; number < gb_min(count, 4 + 100000 / shape.points); number++)
        expect_bin(&shape, in.host, out.host,
                   number ? (size_t)(test_uniform(&seed) * (double)count) : count - 1);
    release(&in);
    release(&out);
}

/* To pairs and back, doubled on the way back. */
static void expect_reordering(gb_device *device, test_place place, gb_precision precision,
                              size_t count, bool is_complex) {
    uint64_t seed = count;
    test_array re = make_array(device, place, precision, count, 1, &seed);
    test_array im = make_array(device, place, precision, count, 0, &seed);
    test_array pairs = make_array(device, place, precision, 2 * count, 0, NULL);
    void *imaginary = is_complex ? im.data : NULL;
    gb_location where = location_of(place);
    assert_ok(gb_interleave(device, where, precision, count, re.data, imaginary, pairs.data));
    fetch(&pairs);
    for (int factor = 1; factor <= 2; factor++) {
        for (size_t i = 0; i < count; i++)
            require(factor * gb_element(pairs.host, precision, 2 * i) ==
                            gb_element(re.host, precision, i) &&
                        factor * gb_element(pairs.host, precision, 2 * i + 1) ==
                            (is_complex ? gb_element(im.host, precision, i) : 0),
                    "value %zu of %zu is wrong", i, count);
        assert_ok(
            gb_deinterleave(device, where, precision, count, 2, pairs.data, re.data, imaginary));
        fetch(&re);
        fetch(&im);
    }
    release(&re);
    release(&im);
    release(&pairs);
}

void expect_small_shapes(gb_device *device) {
    static const size_t products[][3] = {{1, 1, 1}, {1, 7, 5},    {5, 7, 1},      {6, 1, 4},
                                         {2, 3, 4}, {33, 65, 17}, {130, 31, 257}, {3, 0, 2}};
    static const size_t sums[] = {1, 3, 1023, 1025, 70001};
    static const size_t signals[][2] = {{1, 1}, {2, 3}, {12, 5}, {257, 1}, {1024, 2}, {1009, 3}};
    for (test_place place = IN_PAGEABLE; place <= ON_CARD; place++)
        for (gb_precision precision = GB_F32; precision <= GB_F64; precision++) {
            for (size_t i = 0; i < GB_COUNT_OF(products); i++)
                expect_product(
                    device, place,
                    (gb_matmul_shape){products[i][0], products[i][1], products[i][2], precision});
            for (size_t i = 0; i < 2 * GB_COUNT_OF(sums); i++)
                expect_sum(device, place, precision, sums[i / 2], i % 2);
            for (size_t i = 0; i < 2 * GB_COUNT_OF(sums); i++)
                expect_reordering(device, place, precision, sums[i / 2], i % 2);
            for (size_t i = 0; i < 2 * GB_COUNT_OF(signals); i++)
                expect_transform(
                    device, place,
                    (gb_fft_shape){signals[i / 2][0], signals[i / 2][1], precision, i % 2});
        }
}
