#include "tests/support/dense_tests.h"

#include "base/host.h"

#include <math.h>

enum { SPOT_CHECKS = 2000 };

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

/* The coordinates of a place in one item of the batch, whose last dimension is `last` long. */
static void locate(const gb_fftn_shape *shape, size_t last, size_t at, size_t *coordinates) {
    at /= shape->stride;
    for (size_t i = shape->rank; i-- > 0;) {
        size_t length = i + 1 == shape->rank ? last : shape->lengths[i];
        coordinates[i] = at % length;
        at /= length;
    }
}

/* `at` counts the output's complex values, and an item of the batch has `bins` of them. */
static void expect_bin(const gb_fftn_shape *shape, size_t points, size_t bins, const void *in,
                       const void *out, size_t at) {
    size_t last = shape->lengths[shape->rank - 1], bin[GB_FFT_MAX_RANK], point[GB_FFT_MAX_RANK];
    size_t first = at / bins * points * shape->stride + at % shape->stride;
    locate(shape, shape->real ? last / 2 + 1 : last, at % bins, bin);
    long double re = 0, im = 0;
    for (size_t i = 0; i < points; i++) {
        size_t turn = 0, from = first + i * shape->stride; /* a whole turn is `points` */
        locate(shape, last, i * shape->stride, point);
        for (size_t axis = 0; axis < shape->rank; axis++)
            turn += point[axis] * bin[axis] * (points / shape->lengths[axis]);
        double angle = (shape->inverse ? 2 : -2) * M_PI * (double)(turn % points) / (double)points;
        double x = gb_element(in, shape->precision, shape->real ? from : 2 * from);
        double y = shape->real ? 0 : gb_element(in, shape->precision, 2 * from + 1);
        re += x * cos(angle) - y * sin(angle);
        im += x * sin(angle) + y * cos(angle);
    }
    double error = hypot(gb_element(out, shape->precision, 2 * at) - (double)re,
                         gb_element(out, shape->precision, 2 * at + 1) - (double)im);
    require(error <= 64 * roundoff(shape->precision) * sqrt((double)points),
            "bin %zu of %zu x %zu x %zu is off by %g", at, shape->batch, points, shape->stride,
            error);
}

/* The real inverse must give the signal back, and leave the spectrum as it is. */
static void expect_way_back(gb_fftn_shape shape, size_t points, const test_array *signal,
                            test_array *spectrum) {
    size_t count = points * shape.batch;
    test_array back =
        make_array(signal->device, signal->place, shape.precision, count, count % 2, NULL);
    void *before = memcpy(test_allocate(spectrum->bytes, 1), spectrum->host, spectrum->bytes);
    shape.inverse = true;
    assert_ok(
        gb_fftn(signal->device, location_of(signal->place), &shape, spectrum->data, back.data));
    fetch(&back);
    fetch(spectrum);
    assert_memory_equal(before, spectrum->host, spectrum->bytes);
    for (size_t i = 0; i < count; i++)
        require(fabs(gb_element(back.host, shape.precision, i) / (double)points -
                     gb_element(signal->host, shape.precision, i)) <=
                    64 * roundoff(shape.precision),
                "point %zu of %zu x %zu did not come back", i, shape.batch, points);
    free(before);
    release(&back);
}

void expect_fftn(gb_device *device, test_place place, gb_fftn_shape shape) {
    size_t points = 1, last = shape.lengths[shape.rank - 1], parts = shape.real ? 1 : 2;
    for (size_t i = 0; i < shape.rank; i++)
        points *= shape.lengths[i];
    size_t bins = shape.real ? points / last * (last / 2 + 1) : points * shape.stride;
    size_t values = points * shape.stride * shape.batch, count = bins * shape.batch;
    uint64_t seed = count;
    /* An odd length also tries arrays that are not aligned for vectors. */
    test_array in =
        make_array(device, place, shape.precision, parts * values, parts * (values % 2), &seed);
    test_array out = make_array(device, place, shape.precision, 2 * count, 0, NULL);
    gb_fft_shape plain = {points, shape.batch, shape.precision, shape.inverse};
    if (shape.rank == 1 && shape.stride == 1 && !shape.real)
        assert_ok(gb_fft(device, location_of(place), &plain, in.data, out.data));
    else
        assert_ok(gb_fftn(device, location_of(place), &shape, in.data, out.data));
    fetch(&out);
    expect_all_written(&out, shape.precision);
    for (size_t number = 0; number < gb_min(count, 4 + 100000 / points); number++)
        expect_bin(&shape, points, bins, in.host, out.host,
                   number ? (size_t)(test_uniform(&seed) * (double)count) : count - 1);
    if (shape.real)
        expect_way_back(shape, points, &in, &out);
    release(&in);
    release(&out);
}

void expect_transform(gb_device *device, test_place place, gb_fft_shape shape) {
    expect_fftn(
        device, place,
        (gb_fftn_shape){1, {shape.points}, shape.batch, 1, shape.precision, shape.inverse, false});
}

static void expect_small_grids(gb_device *device, test_place place, gb_precision precision) {
    static const gb_fftn_shape grids[] = {
        {1, {1}, .batch = 3, .stride = 1},       {1, {9}, .batch = 3, .stride = 1},
        {2, {6, 10}, .batch = 2, .stride = 1},   {2, {5, 1}, .batch = 1, .stride = 1},
        {3, {3, 5, 7}, .batch = 1, .stride = 1}, {3, {4, 1, 2}, .batch = 2, .stride = 1},
        {1, {6}, .batch = 1, .stride = 5},       {1, {5}, .batch = 4, .stride = 3},
        {2, {4, 3}, .batch = 2, .stride = 5}};
    enum { FORWARD, INVERSE, REAL };
    for (size_t i = 0; i < GB_COUNT_OF(grids); i++)
        for (int kind = FORWARD; kind <= (grids[i].stride == 1 ? REAL : INVERSE); kind++) {
            gb_fftn_shape shape = grids[i];
            shape.precision = precision;
            shape.inverse = kind == INVERSE;
            shape.real = kind == REAL;
            expect_fftn(device, place, shape);
        }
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
            expect_small_grids(device, place, precision);
        }
}

static void expect_product_over(gb_device *device, test_place place, size_t offset) {
    enum { SIDE = 40, COUNT = SIDE * SIDE };
    gb_matmul_shape shape = {SIDE, SIDE, SIDE, GB_F64};
    uint64_t seed = offset;
    test_array both = make_array(device, place, GB_F64, 2 * (size_t)COUNT, 0, &seed);
    double expected[COUNT], *host = (double *)both.host, *data = (double *)both.data;
    assert_ok(gb_matmul(test_cpu(), GB_HOST, &shape, host, host + COUNT, expected));
    assert_ok(gb_matmul(device, location_of(place), &shape, data, data + COUNT, data + offset));
    fetch(&both);
    for (size_t i = 0; i < COUNT; i++)
        require(fabs(host[offset + i] - expected[i]) < 1e-13, "at %zu, C[%zu] is wrong", offset, i);
    release(&both);
}

void expect_overlaps_handled(gb_device *device) {
    for (test_place place = IN_PAGEABLE; place <= ON_CARD; place++)
        for (size_t offset = 0; offset <= 1600; offset += 800)
            expect_product_over(device, place, offset);
    float values[12] = {0};
    assert_refused(gb_add(device, GB_HOST, GB_F32, 4, values, values + 8, values + 1), GB_INVALID,
                   "overlap");
    assert_refused(gb_add(device, GB_HOST, GB_F32, 4, values, values + 8, values + 5), GB_INVALID,
                   "overlap");
    assert_refused(gb_scale(device, GB_HOST, GB_F32, 4, 2, values, values + 3), GB_INVALID,
                   "overlap");
    assert_refused(gb_interleave(device, GB_HOST, GB_F32, 4, values, NULL, values), GB_INVALID,
                   "overlap");
    assert_refused(gb_deinterleave(device, GB_HOST, GB_F32, 2, 1, values + 8, values, values + 1),
                   GB_INVALID, "overlap");
    assert_ok(gb_interleave(device, GB_HOST, GB_F32, 4, values, values, values + 4));
}
