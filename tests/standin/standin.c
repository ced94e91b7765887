/* A back end that stands in for the GPU in tests: the CPU's, with faults planted on request.
 *
 * STANDIN_FAULT   wrong, nan, tf32: spoils outputs.     unwritten: only a first call writes them.
 *                 fail: every operation fails, as on a card after a fault.
 *                 hang: operations never return.        full: device memory cannot be allocated.
 * STANDIN_ABOVE   faults touch only outputs of more than this many values.
 * STANDIN_DELAY   seconds added to each operation.
 * STANDIN_ERROR   a CUDA error number that opening fails with; STANDIN_DRIVER, the driver's
 * version. STANDIN_NAME    the card's name. */
#include "base/clock.h"
#include "base/host.h"
#include "base/status.h"
#include "compute/device/backend.h"
#include "compute/device/diagnosis.h"
#include "tests/standin/setting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double timer_start;

static bool has_fault(const char *name, size_t count) {
    const char *fault = getenv("STANDIN_FAULT");
    return fault && strcmp(fault, name) == 0 && (double)count > setting("STANDIN_ABOVE");
}

static bool skips_work(size_t count) {
    static bool called;
    bool skips = called && has_fault("unwritten", count);
    called = true;
    return skips;
}

/* Follows every operation. */
static gb_status tamper(gb_status status, void *output, gb_precision precision, size_t count) {
    double delay = setting("STANDIN_DELAY");
    if (delay > 0)
        usleep((useconds_t)(1e6 * delay));
    while (has_fault("hang", count))
        pause();
    if (has_fault("fail", count))
        return gb_diagnose(&(gb_cuda_failure){.error = 700});
    size_t victim = count / 3;
    if (has_fault("wrong", count))
        gb_store(output, precision, victim, gb_element(output, precision, victim) + 0.5);
    if (has_fault("nan", count))
        gb_store(output, precision, victim, NAN);
    for (size_t i = has_fault("tf32", count) ? 0 : count; i < count; i++) {
        int exponent = 0;
        double fraction = frexp(gb_element(output, precision, i), &exponent);
        gb_store(output, precision, i, ldexp(round(ldexp(fraction, 11)), exponent - 11));
    }
    return status;
}

static gb_status matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                        const void *a, const void *b, void *c) {
    size_t count = shape->m * shape->n;
    return tamper(skips_work(count) ? GB_OK
                                    : gb_cpu_backend()->matmul(context, where, shape, a, b, c),
                  c, shape->precision, count);
}

static gb_status add(void *context, gb_location where, gb_precision precision, size_t count,
                     double factor, const void *a, const void *b, void *c) {
    return tamper(skips_work(count)
                      ? GB_OK
                      : gb_cpu_backend()->add(context, where, precision, count, factor, a, b, c),
                  c, precision, count);
}

static gb_status fft_plan(void *context, const gb_fft_shape *shape, double seconds) {
    (void)context, (void)shape, (void)seconds;
    return GB_OK;
}

static gb_status fft(void *context, gb_location where, const gb_fft_shape *shape, const void *in,
                     void *out) {
    size_t count = 2 * shape->points * shape->batch;
    return tamper(skips_work(count) ? GB_OK : gb_cpu_backend()->fft(context, where, shape, in, out),
                  out, shape->precision, count);
}

static gb_status svm_solve(void *context, const gb_svm_problem *problem, double *coefficients,
                           gb_svm_solution *solution) {
    return tamper(skips_work(problem->count)
                      ? GB_OK
                      : gb_cpu_backend()->svm_solve(context, problem, coefficients, solution),
                  coefficients, GB_F64, problem->count);
}

static gb_status svm_decide(void *context, gb_location where, const gb_svm_model *model,
                            const gb_samples *rows, double *values) {
    return tamper(skips_work(rows->rows)
                      ? GB_OK
                      : gb_cpu_backend()->svm_decide(context, where, model, rows, values),
                  values, GB_F64, rows->rows);
}

static gb_status open_card(int index, void **context) {
    if (setting("STANDIN_ERROR") != 0)
        return gb_diagnose(&(gb_cuda_failure){(int)setting("STANDIN_ERROR"), "planted", "open",
                                              (int)setting("STANDIN_DRIVER"), 13000});
    if (index > 1)
        return gb_fail(GB_UNAVAILABLE, "there is no GPU %d", index);
    return gb_cpu_backend()->open(0, context);
}

static void describe(void *context, gb_fact_sink *report, void *sink) {
    if (!context)
        return;
    report(sink, "name", getenv("STANDIN_NAME") ? getenv("STANDIN_NAME") : "Stand-in");
    report(sink, "gpu_pci_address", "0000:00:00.0");
}

/* One thread, which keeps tests steady on a busy machine. */
static void set_threads(void *context, int threads) {
    (void)threads;
    gb_cpu_backend()->set_threads(context, 1);
}

static gb_status allocate(void *context, gb_location where, size_t bytes, void **memory) {
    if (where == GB_DEVICE && has_fault("full", bytes / sizeof(float)))
        return gb_fail(GB_NO_MEMORY, "out of GPU memory in the stand-in");
    return gb_cpu_backend()->allocate(context, where, bytes, memory);
}

static gb_status start_timer(void *context) {
    (void)context;
    timer_start = clock_seconds();
    return GB_OK;
}

static gb_status read_timer(void *context, double *seconds) {
    (void)context;
    *seconds = clock_seconds() - timer_start;
    return GB_OK;
}

GB_API const gb_backend *GB_BACKEND_ENTRY(void) {
    static gb_backend backend;
    backend = *gb_cpu_backend();
    backend.open = open_card;
    backend.describe = describe;
    backend.set_threads = set_threads;
    backend.allocate = allocate;
    backend.start_timer = start_timer;
    backend.read_timer = read_timer;
    backend.matmul = matmul;
    backend.add = add;
    backend.fft_plan = fft_plan;
    backend.fft = fft;
    backend.svm_solve = svm_solve;
    backend.svm_decide = svm_decide;
    return &backend;
}
