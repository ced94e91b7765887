#include "base/threads.h"

#include "base/cgroup.h"
#include "base/host.h"

#include <ctype.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thread that has been joined counts against the limits for a moment longer. */
enum { SPARE_THREADS = 2 };
/* malloc() reserves this much address space for a thread that calls it. */
enum { ARENA_BYTES = 64 << 20 };
/* Of the address space that is left; the rest is for the work itself. */
static const double SHARE_FOR_THREADS = 0.5;

/* OpenMP keeps a pool for each thread that starts teams, as large as its last team. */
static _Thread_local struct {
    int last, largest; /* threads beside the calling one */
    bool refused;      /* more than `largest` did not start */
} pool;

static int fork_depth;

static void put_pool_away(void) {
    if (omp_pause_resource_all(omp_pause_soft) == 0) /* inside a region, further ones are serial */
        pool.last = 0;
}

static void enter_child(void) {
    fork_depth++;
    memset(&pool, 0, sizeof pool);
}

__attribute__((constructor)) static void watch_forks(void) {
    (void)pthread_atfork(put_pool_away, NULL, enter_child); /* nobody to tell, before main() */
}

int gb_fork_depth(void) {
    return fork_depth;
}

/* OMP_STACKSIZE is a number of KiB, or has one of the letters B, K, M and G. */
static size_t stack_bytes(void) {
    static const char units[] = "BKMG";
    const char *chosen = getenv("OMP_STACKSIZE");
    chosen = chosen ? chosen : getenv("GOMP_STACKSIZE");
    size_t usual = 0, bytes = 0;
    if (chosen) {
        char *end = NULL;
        bytes = strtoull(chosen, &end, 10);
        end += strspn(end, " ");
        const char *unit = strchr(units, *end ? toupper((unsigned char)*end) : 'K');
        bytes = unit ? gb_product(bytes, (size_t)1 << 10 * (unit - units)) : 0;
    }
    pthread_attr_t defaults;
    if (pthread_getattr_default_np(&defaults) == 0) {
        (void)pthread_attr_getstacksize(&defaults, &usual);
        pthread_attr_destroy(&defaults);
    }
    return gb_max(gb_max(usual, bytes), 1);
}

static int threads_with_room(int wanted, size_t bytes_each) {
    double room = gb_host_address_room();
    if (isinf(room))
        return wanted;
    return (int)fmin(wanted, SHARE_FOR_THREADS * room / (double)(stack_bytes() + bytes_each));
}

static void *wait_at(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* Limits on tasks come from the user, the control groups and the system: only trying tells. */
static int try_threads(int wanted) {
    pthread_t *threads = calloc((size_t)wanted, sizeof *threads);
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_attr_t attributes;
    int started = 0;
    if (threads && pthread_attr_init(&attributes) == 0) {
        bool sized = pthread_attr_setstacksize(&attributes, stack_bytes()) == 0;
        pthread_mutex_lock(&gate);
        while (sized && started < wanted &&
               pthread_create(&threads[started], &attributes, wait_at, &gate) == 0)
            started++;
        pthread_mutex_unlock(&gate);
        for (int i = 0; i < started; i++)
            (void)pthread_join(threads[i], NULL);
        pthread_attr_destroy(&attributes);
    }
    free(threads);
    return started;
}

int gb_startable_threads(int wanted, size_t bytes_each) {
    wanted = threads_with_room(wanted, bytes_each);
    if (wanted <= 0)
        return 0;
    int started = try_threads(wanted + SPARE_THREADS);
    return started == wanted + SPARE_THREADS ? wanted : (started - 1) / 2;
}

int gb_team(int wanted) {
    if (wanted <= 1)
        return 1;
    int helpers = wanted - 1;
    if (helpers > pool.last) {
        helpers = (int)gb_min(helpers, omp_get_thread_limit() - 1);
        helpers = pool.last + threads_with_room(helpers - pool.last, ARENA_BYTES);
        if (helpers > pool.largest && !pool.refused) {
            int possible = pool.last + gb_startable_threads(helpers - pool.last, ARENA_BYTES);
            pool.refused = possible < helpers;
            pool.largest = possible > pool.largest ? possible : pool.largest;
        }
        helpers = helpers < pool.largest ? helpers : pool.largest;
    }
    pool.last = helpers;
    return helpers + 1;
}

bool gb_process_cores(gb_cores *cores) {
    if (sched_getaffinity(0, sizeof *cores, cores->sets) != 0)
        return false;
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[GB_MAX_CPUS], count = omp_get_place_num_procs(place);
        if (count > GB_MAX_CPUS)
            return false;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET_S(ids[i], sizeof *cores, cores->sets);
    }
    return true;
}

int gb_usable_cores(void) {
    gb_cores cores;
    int count = gb_process_cores(&cores) ? CPU_COUNT_S(sizeof cores, cores.sets)
                                         : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin(count, floor(gb_cgroup_cpu_quota(""))));
}

bool gb_widen_cores(gb_cores *before) {
    gb_cores cores;
    if (sched_getaffinity(0, sizeof *before, before->sets) != 0 || !gb_process_cores(&cores))
        return false;
    return !CPU_EQUAL_S(sizeof cores, cores.sets, before->sets) &&
           sched_setaffinity(0, sizeof cores, cores.sets) == 0;
}

void gb_restore_cores(const gb_cores *before) {
    (void)sched_setaffinity(0, sizeof *before, before->sets); /* fails only if they are all gone */
}
