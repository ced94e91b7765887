/* The FFT through FFTW, with the most recently used plans kept. */
#include "base/status.h"
#include "compute/cpu/context.h"
#include "compute/fft/fft.h"
#include "compute/fft/fft_shape.h"

#include <fftw3.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Absent before FFTW 3.3.9. */
int fftw_planner_nthreads(void) __attribute__((weak));
int fftwf_planner_nthreads(void) __attribute__((weak));

typedef struct {
    gb_fftn_shape shape;
    int threads;
    bool aligned;
    void *handle; /* NULL in a free slot */
} kept_plan;

/* Both precisions' planners behind one set of calls. */
typedef struct {
    int (*init_threads)(void);
    int (*threads)(void);
    void (*set_threads)(int threads);
    void (*set_time_limit)(double seconds);
} planner;

static const planner single_planner = {fftwf_init_threads, fftwf_planner_nthreads,
                                       fftwf_plan_with_nthreads, fftwf_set_timelimit};
static const planner double_planner = {fftw_init_threads, fftw_planner_nthreads,
                                       fftw_plan_with_nthreads, fftw_set_timelimit};

static void destroy(kept_plan *plan) {
    if (plan->handle && plan->shape.precision == GB_F64)
        fftw_destroy_plan(plan->handle);
    else if (plan->handle)
        fftwf_destroy_plan(plan->handle);
    plan->handle = NULL;
}

static gb_status destroy_all(void *plans) {
    for (int i = 0; i < GB_KEPT_FFT_PLANS; i++)
        destroy((kept_plan *)plans + i);
    return GB_OK;
}

static const gb_kept_kind kept_plans = {.size = GB_KEPT_FFT_PLANS * sizeof(kept_plan),
                                        .release = destroy_all};

/* Moves the plan for this call to the front, or clears the least recently used slot for it. */
static gb_status find_slot(gb_cpu *cpu, const gb_fftn_shape *shape, bool aligned,
                           kept_plan **slot) {
    kept_plan *plans = gb_kept_state(&cpu->kept, &kept_plans);
    if (!plans)
        return GB_NO_MEMORY;
    kept_plan wanted = {*shape, cpu->threads, aligned, NULL};
    size_t at = 0;
    while (at < GB_KEPT_FFT_PLANS &&
           !(gb_fft_same_size(&plans[at].shape, shape) && plans[at].threads == cpu->threads &&
             plans[at].shape.inverse == shape->inverse && plans[at].aligned == aligned))
        at++;
    if (at < GB_KEPT_FFT_PLANS)
        wanted = plans[at];
    else
        destroy(&plans[--at]);
    memmove(plans + 1, plans, at * sizeof *plans);
    *plans = wanted;
    *slot = plans;
    return GB_OK;
}

/* FFTW's threads are an OpenMP team of the default size. Returns the size to put back. */
static int set_team_size(int threads) {
    int callers = omp_get_max_threads();
    omp_set_num_threads(threads);
    return callers;
}

static void *call_planner(const gb_fftn_shape *shape, void *in, void *out, unsigned flags) {
    fftw_iodim64 axes[GB_FFT_MAX_RANK], loops[2] = {{(ptrdiff_t)shape->stride, 1, 1}};
    ptrdiff_t signal = (ptrdiff_t)shape->stride, spectrum = signal; /* the next axis's strides */
    const ptrdiff_t *from = shape->inverse ? &spectrum : &signal;
    const ptrdiff_t *to = shape->inverse ? &signal : &spectrum;
    for (size_t i = shape->rank; i-- > 0;) {
        axes[i] = (fftw_iodim64){(ptrdiff_t)shape->lengths[i], *from, *to};
        signal *= (ptrdiff_t)shape->lengths[i];
        spectrum *= (ptrdiff_t)gb_fft_spectrum_length(shape, i);
    }
    loops[1] = (fftw_iodim64){(ptrdiff_t)shape->batch, *from, *to};
    int rank = (int)shape->rank, sign = shape->inverse ? FFTW_BACKWARD : FFTW_FORWARD;
    bool is_double = shape->precision == GB_F64;
    if (!shape->real)
        return is_double
                   ? (void *)fftw_plan_guru64_dft(rank, axes, 2, loops, in, out, sign, flags)
                   : (void *)fftwf_plan_guru64_dft(rank, axes, 2, loops, in, out, sign, flags);
    if (shape->inverse)
        return is_double ? (void *)fftw_plan_guru64_dft_c2r(rank, axes, 2, loops, in, out, flags)
                         : (void *)fftwf_plan_guru64_dft_c2r(rank, axes, 2, loops, in, out, flags);
    return is_double ? (void *)fftw_plan_guru64_dft_r2c(rank, axes, 2, loops, in, out, flags)
                     : (void *)fftwf_plan_guru64_dft_r2c(rank, axes, 2, loops, in, out, flags);
}

static void execute(const kept_plan *plan, void *in, void *out) {
    bool is_double = plan->shape.precision == GB_F64;
    if (!plan->shape.real)
        is_double ? fftw_execute_dft(plan->handle, in, out)
                  : fftwf_execute_dft(plan->handle, in, out);
    else if (plan->shape.inverse)
        is_double ? fftw_execute_dft_c2r(plan->handle, in, out)
                  : fftwf_execute_dft_c2r(plan->handle, in, out);
    else
        is_double ? fftw_execute_dft_r2c(plan->handle, in, out)
                  : fftwf_execute_dft_r2c(plan->handle, in, out);
}

/* Replaces the slot's plan, if FFTW gives one. The planner's settings belong to the process (which
 * may be Octave), so they are put back. */
static bool make_plan(kept_plan *plan, void *in, void *out, unsigned rigour, double seconds) {
    bool is_double = plan->shape.precision == GB_F64;
    const planner *fftw = is_double ? &double_planner : &single_planner;
    if (!fftw->init_threads())
        return false;
    int callers_threads = fftw->threads ? fftw->threads() : 1;
    int callers_team = set_team_size(plan->threads);
    fftw->set_threads(plan->threads);
    fftw->set_time_limit(seconds);

    void *handle =
        call_planner(&plan->shape, in, out, rigour | (plan->aligned ? 0 : FFTW_UNALIGNED));

    fftw->set_time_limit(FFTW_NO_TIMELIMIT);
    fftw->set_threads(callers_threads);
    set_team_size(callers_team);
    if (handle) {
        destroy(plan);
        plan->handle = handle;
    }
    return handle != NULL;
}

static gb_status no_plan(const gb_fftn_shape *shape) {
    return gb_fail(GB_FAILED, "FFTW could not plan a transform of %zu numbers",
                   gb_fft_numbers(shape, false));
}

static gb_status measure_plan(kept_plan *plan, void *in, void *out, double seconds) {
    const unsigned from_wisdom = FFTW_MEASURE | FFTW_WISDOM_ONLY;
    if (make_plan(plan, in, out, from_wisdom, FFTW_NO_TIMELIMIT))
        return GB_OK;
    if (!make_plan(plan, in, out, seconds > 0 ? FFTW_MEASURE : FFTW_ESTIMATE,
                   seconds > 0 ? seconds : FFTW_NO_TIMELIMIT))
        return no_plan(&plan->shape);
    /* A search that ran out of time falls back to an estimate, and leaves no measured wisdom. */
    if (seconds > 0 && !make_plan(plan, in, out, from_wisdom, FFTW_NO_TIMELIMIT))
        return gb_fail(GB_NOT_CONVERGED, "FFTW's planner was stopped after %g s", seconds);
    return GB_OK;
}

gb_status gb_cpu_fft_plan(void *context, const gb_fftn_shape *shape, double seconds) {
    kept_plan *plan = NULL;
    GB_TRY(find_slot(context, shape, true, &plan));
    /* Measuring overwrites the arrays, so it gets its own. */
    void *in = gb_host_allocate(shape->batch, gb_fft_input_bytes(shape));
    void *out = gb_host_allocate(shape->batch, gb_fft_output_bytes(shape));
    gb_status status = in && out ? measure_plan(plan, in, out, seconds) : GB_NO_MEMORY;
    free(in);
    free(out);
    return status;
}

static gb_status transform(void *context, const gb_fftn_shape *shape, void *source, void *out) {
    kept_plan *plan = NULL;
    bool aligned = fftwf_alignment_of(source) == 0 && fftwf_alignment_of(out) == 0;
    GB_TRY(find_slot(context, shape, aligned, &plan));
    if (!plan->handle && !make_plan(plan, source, out, FFTW_ESTIMATE, FFTW_NO_TIMELIMIT))
        return no_plan(shape);
    int callers_team = set_team_size(plan->threads);
    execute(plan, source, out);
    set_team_size(callers_team);
    return GB_OK;
}

gb_status gb_cpu_fft(void *context, gb_location where, const gb_fftn_shape *shape, const void *in,
                     void *out) {
    (void)where;
    if (!(shape->real && shape->inverse)) /* the others leave their input alone */
        return transform(context, shape, (void *)in, out);
    void *copy = gb_host_allocate(shape->batch, gb_fft_input_bytes(shape));
    if (!copy)
        return GB_NO_MEMORY;
    memcpy(copy, in, shape->batch * gb_fft_input_bytes(shape));
    gb_status status = transform(context, shape, copy, out);
    free(copy);
    return status;
}
