#include "harness/measure/reference.h"

#include "base/threads.h"
#include "harness/elements.h"
#include "harness/measure/array_set.h"
#include "harness/problem.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, MAGNITUDE_SAMPLES = 1001, THREADED_FROM = 1 << 16 };

/* One result array, seen as real parts. */
typedef struct {
    const gb_array *array;
    element_type type;
    size_t count;
    const char *found, *expected;
    long double typical;
} comparison;

static size_t room_for(const gb_case *problem, size_t index) {
    const gb_array *array = problem->arrays[index];
    size_t bytes = array_is_result(array) ? array_bytes(array, problem->precision) : 0;
    return gb_divide_up(bytes, ALIGNMENT) * ALIGNMENT;
}

gb_status reference_allocate(reference_outputs *expected) {
    expected->bytes = ALIGNMENT;
    for (size_t i = 0; i < expected->problem->array_count; i++)
        expected->bytes += room_for(expected->problem, i);
    void *memory =
        mmap(NULL, expected->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return gb_fail(GB_NO_MEMORY, "no memory for the reference's outputs: %s", strerror(errno));
    expected->memory = memory;
    return GB_OK;
}

void reference_free(reference_outputs *expected) {
    if (expected->memory)
        (void)munmap(expected->memory, expected->bytes); /* fails only for a wrong address */
    expected->memory = NULL;
}

gb_status reference_protect(const reference_outputs *expected) {
    return mprotect(expected->memory, expected->bytes, PROT_READ) == 0
               ? GB_OK
               : gb_fail(GB_FAILED, "cannot protect the reference's outputs: %s", strerror(errno));
}

static comparison pair_up(const gb_case *problem, size_t index, const void *found,
                          const char *expected) {
    const gb_array *array = problem->arrays[index];
    element_type type = element_type_of(array, problem->precision);
    size_t count = array_is_result(array) ? array->rows * array->columns * type.parts : 0;
    return (comparison){array, type, count, found, expected, 0};
}

static bool is_poison(const comparison *pair, size_t index) {
    const unsigned char *bytes = (const unsigned char *)pair->found + index * pair->type.size;
    unsigned char poison = poison_of(pair->array, false);
    for (size_t i = 0; i < pair->type.size; i++)
        if (bytes[i] != poison)
            return false;
    return pair->array->role == GB_OUTPUT;
}

typedef struct {
    char text[GB_MESSAGE_SIZE / 4];
} element_name;

static element_name name_element(const comparison *pair, size_t index) {
    const gb_array *array = pair->array;
    size_t element = index / pair->type.parts;
    char place[80] = "";
    if (array->rows > 1 && array->columns > 1)
        snprintf(place, sizeof place, " (row %zu, column %zu)", element / array->columns,
                 element % array->columns);
    element_name name;
    snprintf(name.text, sizeof name.text, "%s%.64s[%zu]%s",
             pair->type.parts == 1 ? ""
             : index % 2           ? "the imaginary part of "
                                   : "the real part of ",
             array->name, element, place);
    return name;
}

gb_status reference_store(const reference_outputs *expected, void *const *arrays) {
    char *place = expected->memory;
    for (size_t i = 0; i < expected->problem->array_count;
         place += room_for(expected->problem, i++)) {
        comparison pair = pair_up(expected->problem, i, arrays[i], place);
        for (size_t at = 0; !pair.type.is_integer && at < pair.count; at++)
            if (is_poison(&pair, at))
                return gb_fail(GB_FAILED,
                               "it left %s unwritten, or computed it from what was there",
                               name_element(&pair, at).text);
        if (pair.count > 0)
            memcpy(place, arrays[i], pair.count * pair.type.size);
    }
    return GB_OK;
}

/* A sum's rounding error follows its terms, not its value, so a value near zero is judged by those
 * around it. The median keeps a few huge ones from excusing the rest. */
static double typical_magnitude(const comparison *pair) {
    double magnitudes[MAGNITUDE_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < gb_min(pair->count, MAGNITUDE_SAMPLES); i++) {
        size_t at = pair->count <= MAGNITUDE_SAMPLES ? i : gb_random_bits(0, i) % pair->count;
        magnitudes[count] = fabs((double)element_get(pair->type, pair->expected, at));
        count += isfinite(magnitudes[count]) && magnitudes[count] > 0;
    }
    sort_doubles(magnitudes, count);
    return count > 0 ? magnitudes[(count - 1) / 2] : DBL_MIN;
}

/* An integer's is absolute. */
static double error_at(const comparison *pair, size_t index) {
    long double found = element_get(pair->type, pair->found, index);
    long double expected = element_get(pair->type, pair->expected, index);
    if (found == expected || (isnan(found) && isnan(expected) && !is_poison(pair, index)))
        return 0;
    long double scale = fabsl(expected) > pair->typical ? fabsl(expected) : pair->typical;
    return (double)(fabsl(found - expected) / (pair->type.is_integer ? 1 : scale));
}

static void report_mismatch(const reference_outputs *expected, const comparison *pair, size_t first,
                            size_t count, double worst, double tolerance, gb_outcome *outcome) {
    int digits = pair->type.is_integer ? 20 : pair->type.size == sizeof(float) ? 9 : 17;
    char excess[96] = "";
    if (!pair->type.is_integer && isfinite(error_at(pair, first)))
        snprintf(excess, sizeof excess, ": a relative error of %.3g, above the tolerance %.3g",
                 error_at(pair, first), tolerance);
    outcome_fail(outcome, worst, tolerance,
                 "%s is %.*Lg%s, where the reference '%s' has %.*Lg%s; %zu of %zu values differ",
                 name_element(pair, first).text, digits,
                 element_get(pair->type, pair->found, first),
                 is_poison(pair, first) ? " (as if unwritten)" : "", expected->name, digits,
                 element_get(pair->type, pair->expected, first), excess, count, pair->count);
}

static void compare_array(const reference_outputs *expected, comparison *pair,
                          gb_outcome *outcome) {
    double tolerance = pair->type.is_integer ? 0 : expected->tolerance, worst = 0;
    size_t first = SIZE_MAX, mismatches = 0;
    if (memcmp(pair->found, pair->expected, pair->count * pair->type.size) != 0) {
        pair->typical = typical_magnitude(pair);
#pragma omp parallel for num_threads(gb_team(pair->count < THREADED_FROM ? 1 : gb_usable_cores())) \
    reduction(max : worst) reduction(min : first) reduction(+ : mismatches)
        for (size_t i = 0; i < pair->count; i++) {
            double error = error_at(pair, i);
            worst = isnan(error) ? INFINITY : error > worst ? error : worst;
            if (!(error <= tolerance))
                mismatches++, first = gb_min(first, i);
        }
    }
    if (mismatches > 0)
        report_mismatch(expected, pair, first, mismatches, worst, tolerance, outcome);
    else
        gb_check_within(outcome, worst, tolerance, "the error");
}

void reference_compare(const reference_outputs *expected, void *const *arrays,
                       gb_outcome *outcome) {
    const char *place = expected->memory;
    for (size_t i = 0; i < expected->problem->array_count;
         place += room_for(expected->problem, i++)) {
        comparison pair = pair_up(expected->problem, i, arrays[i], place);
        if (pair.count > 0)
            compare_array(expected, &pair, outcome);
    }
}
