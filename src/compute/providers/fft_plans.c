#include "compute/providers/fft_plans.h"

#include "base/host.h"
#include "compute/device/diagnosis.h"
#include "compute/fft/fft_shape.h"
#include "compute/providers/fft_memory.h"
#include "compute/providers/provider.h"

#include <stdlib.h>
#include <string.h>

enum { SIMD_ALIGNMENT = 16 };
/* Bytes a thread. A run that needs less is too quick to check the limits for. */
static const double SCRATCH_WORTH_CHECKING = 2 << 20;

typedef struct {
    gb_fftn_shape shape;
    gb_library *library;
    int threads;
    bool aligned;

    void *handle;   /* NULL in a free slot */
    size_t repeats; /* of the handle, where it covers only one of the batch */
    double scratch;
    bool cut_short;
    double time_limit;
} kept_plan;

typedef struct {
    kept_plan plans[GB_KEPT_FFT_PLANS]; /* the most recently used first */
    char why_not_saved[GB_MESSAGE_SIZE / 2];
} plan_cache;

/* Running a plan is all that FFTW lets threads do side by side. This is taken only by a caller of
 * the library, or with the libraries' lock, so it is free at a fork(). */
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_double(const kept_plan *plan) {
    return plan->shape.precision == GB_F64;
}

static gb_fftw_api *api_of(const kept_plan *plan) {
    return &plan->library->fftw[is_double(plan)];
}

static void destroy(kept_plan *plan) {
    if (!plan->handle)
        return;
    pthread_mutex_lock(&planner_lock);
    api_of(plan)->destroy(plan->handle);
    pthread_mutex_unlock(&planner_lock);
    plan->handle = NULL;
}

static gb_status destroy_all(void *cache) {
    gb_lock_libraries();
    for (int i = 0; i < GB_KEPT_FFT_PLANS; i++)
        destroy(&((plan_cache *)cache)->plans[i]);
    gb_unlock_libraries();
    return GB_OK;
}

static const gb_kept_kind kept_plans = {.size = sizeof(plan_cache), .release = destroy_all};

static bool serves(const kept_plan *plan, const gb_library *library, int threads,
                   const gb_fftn_shape *shape, bool aligned) {
    return plan->library == library && plan->threads == threads && plan->aligned == aligned &&
           plan->shape.inverse == shape->inverse && gb_fft_same_size(&plan->shape, shape);
}

/* Moves the plan for this call to the front, or clears the least recently used slot for it. */
static gb_status find_slot(gb_cpu *cpu, const gb_library_call *call, const gb_fftn_shape *shape,
                           bool aligned, plan_cache **cache) {
    const gb_fftw_api *api = &call->library->fftw[shape->precision == GB_F64];
    int threads = call->threads;
    if (!(*cache = gb_kept_state(&cpu->kept, &kept_plans)))
        return GB_NO_MEMORY;
    if (!api->plan)
        return gb_library_lacks(call->library, "transforms in that precision");
    if (shape->real && !(api->plan_from_real && api->plan_to_real && api->execute_from_real &&
                         api->execute_to_real))
        return gb_library_lacks(call->library, "real transforms");
    /* FFTW's own pool of threads, unlike OpenMP's, cannot be put away for a fork(). */
    if (!api->set_threads || (call->library->has_own_threads && api->fork_depth != gb_fork_depth()))
        cpu->library_threads = threads = 1;
    kept_plan *plans = (*cache)->plans;
    size_t at = 0;
    while (at < GB_KEPT_FFT_PLANS && !serves(&plans[at], call->library, threads, shape, aligned))
        at++;
    if (at == 0)
        return GB_OK;
    kept_plan wanted = {*shape, call->library, threads, .aligned = aligned};
    if (at < GB_KEPT_FFT_PLANS)
        wanted = plans[at];
    else
        destroy(&plans[--at]);
    memmove(plans + 1, plans, at * sizeof *plans);
    *plans = wanted;
    return GB_OK;
}

/* A shape in the guru interface's terms, whose steps count each array's own values. */
typedef struct {
    gb_fftw_dimension axes[GB_FFT_MAX_RANK], batch, stride;
} layout;

static layout layout_of(const gb_fftn_shape *shape) {
    layout laid = {.stride = {(ptrdiff_t)shape->stride, 1, 1}};
    ptrdiff_t in = laid.stride.length, out = in;
    for (size_t axis = shape->rank; axis-- > 0;) {
        ptrdiff_t length = (ptrdiff_t)shape->lengths[axis];
        ptrdiff_t spectrum = (ptrdiff_t)gb_fft_spectrum_length(shape, axis);
        laid.axes[axis] = (gb_fftw_dimension){length, in, out};
        in *= shape->inverse ? spectrum : length;
        out *= shape->inverse ? length : spectrum;
    }
    laid.batch = (gb_fftw_dimension){(ptrdiff_t)shape->batch, in, out};
    return laid;
}

static void *ask_planner(const kept_plan *plan, size_t repeats, void *in, void *out,
                         unsigned flags) {
    const gb_fftw_api *api = api_of(plan);
    const gb_fftn_shape *shape = &plan->shape;
    layout laid = layout_of(shape);
    gb_fftw_dimension loops[2];
    int rank = (int)shape->rank, loop_rank = 0;
    if (shape->stride == 1 || shape->batch > repeats)
        loops[loop_rank++] = laid.batch;
    if (shape->stride > 1)
        loops[loop_rank++] = laid.stride;
    flags |= plan->aligned && repeats == 1 ? 0 : GB_FFTW_UNALIGNED;
    if (!shape->real)
        return api->plan(rank, laid.axes, loop_rank, loops, in, out, shape->inverse ? 1 : -1,
                         flags);
    return (shape->inverse ? api->plan_to_real : api->plan_from_real)(rank, laid.axes, loop_rank,
                                                                      loops, in, out, flags);
}

/* Replaces the slot's plan, if the library gives one. The planner's settings belong to the process
 * (which may be Octave), so they are put back. */
static bool make_plan(kept_plan *plan, void *in, void *out, unsigned rigour, double seconds) {
    const gb_fftw_api *api = api_of(plan);
    int hosts_threads = api->threads ? api->threads() : 1;
    if (api->set_threads)
        api->set_threads(plan->threads);
    if (api->searches)
        api->set_time_limit(seconds);
    /* Only FFTW itself takes two loops around a transform. */
    size_t repeats = !api->searches && plan->shape.stride > 1 ? plan->shape.batch : 1;
    void *handle = ask_planner(plan, repeats, in, out, rigour);
    if (api->searches)
        api->set_time_limit(GB_FFTW_NO_TIME_LIMIT);
    if (api->set_threads)
        api->set_threads(hosts_threads);
    if (!handle)
        return false;
    if (plan->handle)
        api->destroy(plan->handle);
    plan->handle = handle;
    plan->repeats = repeats;
    return true;
}

static gb_status plan_once(kept_plan *plan, void *in, void *out, double seconds) {
    if (make_plan(plan, in, out, seconds > 0 ? GB_FFTW_MEASURE : GB_FFTW_ESTIMATE,
                  seconds > 0 ? seconds : GB_FFTW_NO_TIME_LIMIT))
        return GB_OK;
    return gb_fail(GB_FAILED, "%s could not plan that transform", plan->library->file);
}

static bool recall_plan(kept_plan *plan, void *in, void *out) {
    return make_plan(plan, in, out, GB_FFTW_MEASURE | GB_FFTW_WISDOM_ONLY, GB_FFTW_NO_TIME_LIMIT);
}

/* A search that runs out of time falls back to an estimate. Its wisdom says so, and the next search
 * with no more time ends at once. */
static gb_status search_plan(const gb_cpu *cpu, plan_cache *cache, void *in, void *out,
                             double seconds) {
    kept_plan *plan = cache->plans;
    gb_fftw_api *api = api_of(plan);
    if (!api->searches)
        return plan_once(plan, in, out, seconds);
    if (cpu->keeps_plans && !api->has_wisdom)
        gb_load_wisdom(api, is_double(plan));
    plan->cut_short = false;
    if (recall_plan(plan, in, out))
        return GB_OK;
    GB_TRY(plan_once(plan, in, out, seconds));
    plan->time_limit = seconds;
    plan->cut_short = seconds == 0 || !recall_plan(plan, in, out);
    if (seconds == 0)
        return GB_OK;
    if (cpu->keeps_plans && gb_save_wisdom(api, is_double(plan)) != GB_OK)
        snprintf(cache->why_not_saved, sizeof cache->why_not_saved, "%s", gb_last_error());
    if (plan->cut_short)
        return gb_fail(GB_NOT_CONVERGED, "FFTW's planner was stopped after %g s", seconds);
    return GB_OK;
}

static gb_status check_room_to_plan(kept_plan *plan) {
    gb_fft_memory bound = gb_bound_fft_memory(&plan->shape, plan->threads);
    plan->scratch = bound.scratch;
    return gb_check_fft_memory(bound.tables + bound.scratch);
}

/* Measuring overwrites the arrays, so it gets its own. */
static gb_status plan_apart(const gb_cpu *cpu, plan_cache *cache, double seconds) {
    const gb_fftn_shape *shape = &cache->plans->shape;
    void *in = gb_host_allocate(shape->batch, gb_fft_input_bytes(shape));
    void *out = gb_host_allocate(shape->batch, gb_fft_output_bytes(shape));
    gb_status status = in && out ? check_room_to_plan(cache->plans) : GB_NO_MEMORY;
    if (status == GB_OK) {
        pthread_mutex_lock(&planner_lock);
        status = search_plan(cpu, cache, in, out, seconds);
        pthread_mutex_unlock(&planner_lock);
    }
    free(in);
    free(out);
    return status;
}

gb_status gb_cpu_plan_transform(gb_cpu *cpu, const gb_fftn_shape *shape, double seconds) {
    gb_library_call call;
    plan_cache *cache = NULL;
    GB_TRY(gb_library_enter(cpu, GB_FFT_ROUTINES, &call));
    gb_status status = find_slot(cpu, &call, shape, true, &cache);
    if (status == GB_OK)
        status = plan_apart(cpu, cache, seconds);
    gb_library_leave(&call);
    return status;
}

static gb_status run_plan(kept_plan *plan, char *in, char *out) {
    if (!plan->handle) {
        GB_TRY(check_room_to_plan(plan));
        pthread_mutex_lock(&planner_lock);
        gb_status status = plan_once(plan, in, out, 0);
        pthread_mutex_unlock(&planner_lock);
        GB_TRY(status);
    } else if (plan->scratch > SCRATCH_WORTH_CHECKING * plan->threads) {
        GB_TRY(gb_check_fft_memory(plan->scratch));
    }
    const gb_fftw_api *api = api_of(plan);
    gb_fftw_executor *execute = !plan->shape.real     ? api->execute
                                : plan->shape.inverse ? api->execute_to_real
                                                      : api->execute_from_real;
    execute(plan->handle, in, out);
    for (size_t i = 1; i < plan->repeats; i++)
        execute(plan->handle, in + i * gb_fft_input_bytes(&plan->shape),
                out + i * gb_fft_output_bytes(&plan->shape));
    return GB_OK;
}

/* FFTW's and MKL's plans for one thread need no settings, which would take as long as 128 points.
 */
static bool runs_as_it_is(const gb_cpu *cpu, const kept_plan *plan, const gb_fftn_shape *shape,
                          bool aligned) {
    return cpu->threads == 1 && plan->handle &&
           serves(plan, cpu->libraries[GB_FFT_ROUTINES], 1, shape, aligned) &&
           plan->library->provider->plans_keep_threads;
}

gb_status gb_cpu_transform(gb_cpu *cpu, const gb_fftn_shape *shape, const void *in, void *out) {
    gb_library_call call;
    plan_cache *cache = gb_kept_state(&cpu->kept, &kept_plans);
    bool aligned = ((uintptr_t)in | (uintptr_t)out) % SIMD_ALIGNMENT == 0;
    if (cache && runs_as_it_is(cpu, cache->plans, shape, aligned))
        return run_plan(cache->plans, (void *)in, out);
    GB_TRY(gb_library_enter(cpu, GB_FFT_ROUTINES, &call));
    gb_status status = find_slot(cpu, &call, shape, aligned, &cache);
    if (status == GB_OK)
        status = run_plan(cache->plans, (void *)in, out);
    gb_library_leave(&call);
    return status;
}

static size_t points_of(const gb_fftn_shape *shape) {
    size_t points = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        points *= shape->lengths[axis];
    return points;
}

void gb_audit_fft_plans(gb_cpu *cpu, gb_fact_sink *warn, void *sink) {
    const plan_cache *cache = gb_kept_state(&cpu->kept, &kept_plans);
    if (cache && *cache->why_not_saved)
        gb_report_fact(warn, sink, "fftw-wisdom",
                       "FFTW's plans could not be kept (%s), so the next run plans again; speedups "
                       "are not affected",
                       cache->why_not_saved);
    if (cache && cache->plans->cut_short)
        gb_report_fact(
            warn, sink, "fftw-planning",
            "FFTW's planning of %zu points was cut short at %g s, so speedups over it may be up to "
            "twice too high" GB_REMEDY "raise --plan-time",
            points_of(&cache->plans->shape), cache->plans->time_limit);
}
