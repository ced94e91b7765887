/* The settings around a call into a library, for callers in any number of threads. */
#include "base/host.h"
#include "base/status.h"
#include "compute/providers/provider.h"

#include <math.h>
#include <omp.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call_ended = PTHREAD_COND_INITIALIZER;
static _Thread_local bool is_forking;
static int forks_waiting;

void gb_lock_libraries(void) {
    pthread_mutex_lock(&lock);
}

void gb_unlock_libraries(void) {
    pthread_mutex_unlock(&lock);
}

static void before_fork(void) {
    if (is_forking)
        return;
    is_forking = true;
    gb_lock_libraries();
    forks_waiting++;
    while (gb_libraries_are_busy())
        pthread_cond_wait(&call_ended, &lock);
    forks_waiting--;
}

static void in_parent(void) {
    if (!is_forking)
        return;
    is_forking = false;
    pthread_cond_broadcast(&call_ended);
    gb_unlock_libraries();
}

static void in_child(void) {
    forks_waiting = 0;
    call_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER; /* its waiters are gone */
    in_parent();
}

void gb_hold_forks_for_calls(void) {
    (void)pthread_atfork(before_fork, in_parent, in_child); /* fails only without any memory */
}

static bool shares_a_setting(const gb_library *library) {
    return library->provider->swap_threads && !library->provider->threads_are_local;
}

/* Calls side by side must want the same threads. Under a limit on the address space they take
 * turns, since each would map a buffer of its own. */
static bool must_wait(const gb_library *library, int threads) {
    return forks_waiting > 0 ||
           (library->callers > 0 && shares_a_setting(library) &&
            (library->callers_threads != threads || isfinite(gb_host_address_room())));
}

static gb_status join_callers(gb_library_call *call, int wanted) {
    gb_library *library = call->library;
    const gb_provider *provider = library->provider;
    while (must_wait(library, wanted))
        pthread_cond_wait(&call_ended, &lock);
    call->threads = wanted;
    if (library->is_serial)
        call->threads = 1;
    else if (provider->afford_threads)
        GB_TRY(provider->afford_threads(library, &call->threads));
    else
        call->threads = gb_team(wanted);
    omp_set_num_threads(call->threads); /* their teams have the default size */
    if (provider->threads_are_local)
        call->own_threads = provider->swap_threads(library, call->threads);
    else if (provider->swap_threads && library->callers == 0)
        library->hosts_threads = provider->swap_threads(library, call->threads);
    if (provider->threads)
        call->threads = provider->threads(library);
    library->callers++;
    library->callers_threads = wanted;
    return GB_OK;
}

static void restore_caller(const gb_library_call *call) {
    omp_set_num_threads(call->team);
    if (call->moved)
        gb_restore_cores(&call->cores);
}

gb_status gb_library_enter(gb_cpu *cpu, gb_routines routines, gb_library_call *call) {
    GB_TRY(gb_cpu_library(cpu, routines, &call->library));
    if (!call->library)
        return gb_fail(GB_UNSUPPORTED, "the device has no library of %s routines",
                       gb_routine_names[routines]);
    call->team = omp_get_max_threads();
    call->moved = call->library->has_own_threads && omp_get_proc_bind() != omp_proc_bind_false &&
                  gb_widen_cores(&call->cores);
    gb_lock_libraries();
    gb_status status = join_callers(call, cpu->threads);
    gb_unlock_libraries();
    if (status == GB_OK)
        cpu->library_threads = call->threads;
    else
        restore_caller(call);
    return status;
}

void gb_library_leave(gb_library_call *call) {
    gb_library *library = call->library;
    if (library->provider->threads_are_local)
        library->provider->swap_threads(library, call->own_threads);
    gb_lock_libraries();
    if (--library->callers == 0) {
        if (shares_a_setting(library))
            library->provider->swap_threads(library, library->hosts_threads);
        pthread_cond_broadcast(&call_ended);
    }
    gb_unlock_libraries();
    restore_caller(call);
}
