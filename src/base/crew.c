#include "base/crew.h"

#include "base/host.h"
#include "base/status.h"
#include "base/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* In multiplications: what it costs to hand out a loop, and a piece of it, several times over.
     */
    LEAST_SHARED_WORK = 800000,
    LEAST_PIECE_WORK = 100000,
    WORK_TO_START_A_THREAD = 8000000,
    PIECES_PER_THREAD = 16,
    /* A waiting thread looks this often, some ten microseconds, before it offers its core. */
    LOOKS_BEFORE_YIELDING = 256,
    /* An idle thread stays awake through a solver's serial steps. One that waits for a piece sleeps
     * sooner, since only an empty core draws over a thread that was put off its own. */
    IDLE_YIELDS = 200,
    WAITING_YIELDS = 8,
    STACK_BYTES = 1 << 20,
    CACHE_LINE = 64
};

/* The plain fields hold still while any item is unfinished. */
typedef struct {
    _Alignas(CACHE_LINE) atomic_long unclaimed; /* pieces; late claims take it below 0 */
    gb_range_function *run;
    void *job;
    size_t count, step, pieces;
    _Alignas(CACHE_LINE) atomic_size_t unfinished;
    atomic_bool awaited;
} loop;

typedef struct crew crew;

struct gb_worker {
    crew *crew;
    size_t number;
    pthread_t thread;
    bool in_inner; /* its own, or another's */
    loop inner;
};

struct crew {
    loop outer;
    size_t size, started; /* both count the leader */
    size_t work_alone;    /* done before the threads started */
    int fork_depth;
    bool tried, in_outer;
    atomic_bool closing, has_sleepers, has_inner;
    atomic_uint alarm; /* sleepers wait for it to change */
    gb_worker workers[];
};

static void wake_all(crew *self) {
    if (!atomic_load(&self->has_sleepers) || !atomic_exchange(&self->has_sleepers, false))
        return;
    atomic_fetch_add(&self->alarm, 1);
    (void)syscall(SYS_futex, &self->alarm, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void take_pieces(loop *from, gb_worker *worker) {
    size_t taken = 0;
    worker->in_inner = from != &worker->crew->outer;
    for (long left; (left = atomic_fetch_sub(&from->unclaimed, 1)) > 0; taken++) {
        size_t begin = (from->pieces - (size_t)left) * from->step;
        from->run(from->job, begin, gb_min(begin + from->step, from->count), worker);
    }
    worker->in_inner = false;
    if (taken > 0 && atomic_fetch_sub(&from->unfinished, taken) == taken &&
        atomic_load(&from->awaited))
        wake_all(worker->crew);
}

static loop *open_loop(crew *self) {
    if (atomic_load(&self->outer.unclaimed) > 0)
        return &self->outer;
    for (size_t i = atomic_load(&self->has_inner) ? 0 : self->size; i < self->size; i++)
        if (atomic_load(&self->workers[i].inner.unclaimed) > 0)
            return &self->workers[i].inner;
    return NULL;
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool is_over(crew *self, loop *awaited) {
    return awaited ? atomic_load(&awaited->unfinished) == 0 : atomic_load(&self->closing);
}

static void sleep_until_woken(crew *self, loop *awaited, bool helps) {
    unsigned alarm = atomic_load(&self->alarm);
    if (awaited)
        atomic_store(&awaited->awaited, true);
    atomic_store(&self->has_sleepers, true);
    if (!is_over(self, awaited) &&
        !(helps && open_loop(self))) /* any return only means look again */
        (void)syscall(SYS_futex, &self->alarm, FUTEX_WAIT_PRIVATE, alarm, NULL, NULL, 0);
    if (awaited)
        atomic_store(&awaited->awaited, false);
}

/* Until `awaited` is finished, or without one until the crew closes. A thread that is inside a
 * piece takes no other, because its scratch memory is in use. */
static void wait_and_help(gb_worker *worker, loop *awaited) {
    crew *self = worker->crew;
    bool helps = awaited != &worker->inner;
    size_t patience = (size_t)LOOKS_BEFORE_YIELDING * (awaited ? WAITING_YIELDS : IDLE_YIELDS);
    for (size_t looks = 1; !is_over(self, awaited); looks++) {
        loop *open = helps ? open_loop(self) : NULL;
        if (open)
            take_pieces(open, worker);
        else if (looks >= patience)
            sleep_until_woken(self, awaited, helps);
        else if (looks % LOOKS_BEFORE_YIELDING == 0)
            (void)sched_yield();
        else
            relax();
        if (open || looks >= patience)
            looks = 0;
    }
}

static void *serve(void *worker) {
    wait_and_help(worker, NULL);
    return NULL;
}

/* The new threads get all of the process's cores, and none of its signals. */
static void start_threads(crew *self) {
    size_t wanted = self->size;
    if (isfinite(gb_host_address_room()))
        wanted = 1 + (size_t)gb_startable_threads((int)wanted - 1, 0);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES); /* else the default will do */
    gb_cores cores;
    bool moved = gb_widen_cores(&cores);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; self->started < wanted; self->started++) {
        gb_worker *worker = &self->workers[self->started];
        if (pthread_create(&worker->thread, &attributes, serve, worker) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (moved)
        gb_restore_cores(&cores);
    pthread_attr_destroy(&attributes);
}

/* A forked child has none of its parent's threads. */
static void notice_fork(crew *self) {
    if (self->fork_depth == gb_fork_depth())
        return;
    self->fork_depth = gb_fork_depth();
    self->started = 1;
    self->tried = false;
}

static bool has_helpers(crew *self, size_t work) {
    notice_fork(self);
    if (!self->tried) {
        self->work_alone += gb_min(work, SIZE_MAX / 2);
        self->tried = self->work_alone / WORK_TO_START_A_THREAD >= self->size;
        if (self->tried)
            start_threads(self);
    }
    return self->started > 1;
}

gb_status gb_crew_open(int threads, gb_worker **leader) {
    *leader = NULL;
    if (threads <= 1)
        return GB_OK;
    size_t size = (size_t)threads, bytes = sizeof(crew) + size * sizeof(gb_worker);
    crew *self = gb_host_allocate(bytes, 1);
    if (!self)
        return GB_NO_MEMORY;
    memset(self, 0, bytes);
    self->size = size;
    self->started = 1;
    self->fork_depth = gb_fork_depth();
    for (size_t i = 0; i < size; i++) {
        self->workers[i].crew = self;
        self->workers[i].number = i;
    }
    *leader = self->workers;
    return GB_OK;
}

void gb_crew_close(gb_worker *leader) {
    if (!leader)
        return;
    crew *self = leader->crew;
    notice_fork(self);
    atomic_store(&self->closing, true);
    wake_all(self);
    for (size_t i = 1; i < self->started; i++)
        (void)pthread_join(self->workers[i].thread, NULL); /* fails only for a wrong handle */
    free(self);
}

size_t gb_crew_size(const gb_worker *worker) {
    return worker ? worker->crew->size : 1;
}

size_t gb_worker_number(const gb_worker *worker) {
    return worker ? worker->number : 0;
}

size_t gb_crew_size_for(const gb_worker *worker, size_t work) {
    return work < LEAST_SHARED_WORK || (worker && worker->in_inner) ? 1 : gb_crew_size(worker);
}

void gb_share(gb_worker *worker, size_t count, size_t work, gb_range_function *run, void *job) {
    if (count <= 1 || gb_crew_size_for(worker, work) == 1 ||
        !(worker->crew->in_outer || has_helpers(worker->crew, work))) {
        if (count > 0)
            run(job, 0, count, worker);
        return;
    }
    crew *self = worker->crew;
    bool outermost = !self->in_outer;
    loop *shared = outermost ? &self->outer : &worker->inner;
    shared->run = run;
    shared->job = job;
    shared->count = count;
    shared->step =
        gb_divide_up(count, gb_min(self->size * PIECES_PER_THREAD, work / LEAST_PIECE_WORK));
    shared->pieces = gb_divide_up(count, shared->step);
    if (outermost)
        self->in_outer = true;
    if (atomic_load(&self->has_inner) == outermost)
        atomic_store(&self->has_inner, !outermost);
    atomic_store(&shared->unfinished, shared->pieces);
    atomic_store(&shared->unclaimed, (long)shared->pieces);
    wake_all(self);
    take_pieces(shared, worker);
    wait_and_help(worker, shared);
    if (outermost)
        self->in_outer = false;
}
