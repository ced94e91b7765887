/* Generated inputs: their bytes, their distributions, and when they are reused. */
#include "base/checksum.h"
#include "base/files.h"
#include "base/host.h"
#include "bench/support/svm_sets.h"
#include "io/generate/generated.h"
#include "io/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static char path[PATH_MAX];

typedef enum { MATRIX, SIGNAL, PAPER_SET, RINGS_SET } file_kind;

typedef struct {
    file_kind kind;
    const char *role;
    size_t rows, columns;
    uint64_t seed;
} file_recipe;

static gb_file file_of(file_recipe recipe) {
    gb_file file = io_uniform_matrix(recipe.role, recipe.rows, recipe.columns);
    if (recipe.kind == SIGNAL)
        file.kind = "signal", file.stream = 1;
    if (recipe.kind >= PAPER_SET)
        svm_make_set(&file, recipe.kind == PAPER_SET ? SVM_PAPER : SVM_RINGS);
    return file;
}

static gb_status ensure(const char *folder, file_recipe recipe, bool *written) {
    gb_file file = file_of(recipe);
    return io_ensure_generated(folder, &file, recipe.seed, path, written);
}

static double bytes_missing(const char *folder, file_recipe recipe) {
    gb_file file = file_of(recipe);
    assert_ok(io_generated_path(folder, &file, recipe.seed, path));
    return io_generated_bytes_missing(path, &file);
}

static bool generate(const char *folder, file_recipe recipe) {
    bool written;
    assert_ok(ensure(scratch_path(folder), recipe, &written));
    return written;
}

static uint64_t checksum_of_file(size_t *size) {
    char *text;
    assert_ok(io_read_file(path, 1 << 26, &text, size));
    uint64_t sum = io_checksum(0, text, *size);
    free(text);
    return sum;
}

/* Stored results compare checksums of their inputs, so these must never change. */
static void the_bytes_are_fixed_for_any_thread_count(void **state) {
    (void)state;
    static const uint64_t sums[] = {0xe311c81098367539, 0xe9455351d1477bad, 0x5e23ef27f70f0692,
                                    0x5fab27d3c5d1053b};
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    for (int alone = 1; alone >= 0; alone--) {
        assert_int_equal(sched_setaffinity(0, sizeof all, alone ? &one : &all), 0);
        for (file_kind kind = MATRIX; kind <= RINGS_SET; kind++) {
            file_recipe recipe = {kind, "a", 1001, 103, 7};
            const char *folder = alone ? "one/thread" : "all";
            double expected = bytes_missing(scratch_path(folder), recipe);
            size_t size;
            assert_true(generate(folder, recipe));
            uint64_t sum = checksum_of_file(&size);
            require(sum == sums[kind], "distribution %d has checksum 0x%" PRIx64, kind, sum);
            assert_true(fabs(expected / (double)size - 1) < 0.01);
            assert_true(bytes_missing(scratch_path(folder), recipe) == 0);
        }
    }
}

static void seeds_and_roles_are_independent(void **state) {
    (void)state;
    static const file_recipe recipes[] = {
        {MATRIX, "a", 200, 200, 1}, {MATRIX, "b", 200, 200, 1}, {MATRIX, "a", 200, 200, 2}};
    io_matrix m[3];
    for (int i = 0; i < 3; i++) {
        generate("data", recipes[i]);
        assert_ok(io_read_matrix(path, NULL, GB_F64, &m[i]));
    }
    for (int other = 0; other < 3; other++) {
        double sum = 0, products = 0;
        const double *a = m[0].values, *b = m[other].values;
        for (int i = 0; i < 40000; i++) {
            assert_true(b[i] >= -1 && b[i] < 1);
            sum += b[i];
            products += a[i] * b[i];
        }
        assert_float_equal(sum / 40000, 0, 0.012);
        assert_float_equal(products / 40000, other ? 0 : 1.0 / 3, 0.007);
    }
    for (int i = 0; i < 3; i++)
        free(m[i].values);
}

static io_samples generate_samples(file_recipe recipe) {
    io_samples samples;
    generate("data", recipe);
    assert_ok(io_read_samples(path, &(io_samples_options){.precision = GB_F64}, &samples));
    assert_true(samples.features.rows == recipe.rows && samples.features.columns == recipe.columns);
    return samples;
}

static void the_papers_classes_are_normal(void **state) {
    (void)state;
    enum { ROWS = 4000, COUNT = ROWS * 100 };
    io_samples samples = generate_samples((file_recipe){PAPER_SET, "train", ROWS, 100, 1});
    double balance = 0, mean = 0, below[7] = {0};
    for (int i = 0; i < COUNT; i++) {
        double sign = samples.labels[i / 100], x = ((double *)samples.features.values)[i];
        balance += sign / COUNT;
        mean += sign * x / COUNT;
        for (int z = -3; z <= 3; z++)
            below[z + 3] += (x - 0.018 * sign) / 0.1 < z;
    }
    assert_float_equal(balance, 0, 0.06);
    assert_float_equal(mean, 0.018, 0.0006);
    for (int z = -3; z <= 3; z++) {
        double p = erfc(-z / sqrt(2)) / 2;
        assert_float_equal(below[z + 3] / COUNT, p, 4 * sqrt(p * (1 - p) / COUNT));
    }
    io_samples_free(&samples);
}

static void one_ring_label_in_twenty_is_flipped(void **state) {
    (void)state;
    io_samples samples = generate_samples((file_recipe){RINGS_SET, "train", 20000, 10, 1});
    double flipped = 0;
    for (int r = 0; r < 20000; r++) {
        double square = 0;
        for (int i = 0; i < 10; i++)
            square += pow(((double *)samples.features.values)[10 * r + i], 2);
        flipped += (square > 10.0 / 3) != (samples.labels[r] > 0);
    }
    assert_float_equal(flipped / 20000, 0.05, 0.006);
    io_samples_free(&samples);
}

static void only_an_untouched_file_is_reused(void **state) {
    (void)state;
    file_recipe recipe = {MATRIX, "a", 300, 300, 1};
    size_t size;
    assert_true(generate("reuse", recipe));
    uint64_t whole = checksum_of_file(&size);
    assert_false(generate("reuse", recipe));
    for (int damage = 0; damage < 3; damage++) {
        FILE *file = fopen(path, "r+");
        require(file && fseek(file, damage == 1 ? -300 : 0, SEEK_END) == 0, "cannot edit %s", path);
        if (damage == 0)
            assert_int_equal(ftruncate(fileno(file), (off_t)size - 1), 0);
        else
            fputc('\t', file);
        fclose(file);
        scratch_notes();
        assert_true(generate("reuse", recipe));
        assert_non_null(strstr(scratch_notes(), "is written again"));
        assert_true(checksum_of_file(&size) == whole);
    }
    assert_int_equal(scratch_count(scratch_path("reuse")), 1);
}

static void a_failed_write_is_an_error_and_leaves_nothing(void **state) {
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){500000, before.rlim_max}), 0);
    gb_status status = ensure(scratch_path("full"), (file_recipe){MATRIX, "a", 500, 500, 1}, NULL);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_refused(status, GB_FAILED, "500x500-seed1.txt: File too large");
    assert_int_equal(scratch_count(scratch_path("full")), 0);
}

static void what_cannot_fit_is_refused_before_any_write(void **state) {
    (void)state;
    const char *folder = scratch_path("never/made");
    file_recipe recipe = {MATRIX, "a", 200000000, 200000000, 1};
    assert_refused(ensure(folder, recipe, NULL), GB_INVALID, "needs 373 PiB on the disk, and ");
    recipe.rows = recipe.columns = (size_t)1 << 32;
    assert_refused(ensure(folder, recipe, NULL), GB_INVALID, "cannot be generated");
    assert_int_not_equal(access(scratch_path("never"), F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_fixed_for_any_thread_count),
        cmocka_unit_test(seeds_and_roles_are_independent),
        cmocka_unit_test(the_papers_classes_are_normal),
        cmocka_unit_test(one_ring_label_in_twenty_is_flipped),
        cmocka_unit_test(only_an_untouched_file_is_reused),
        cmocka_unit_test(a_failed_write_is_an_error_and_leaves_nothing),
        cmocka_unit_test(what_cannot_fit_is_refused_before_any_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
