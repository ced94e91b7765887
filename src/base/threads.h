/* The process's cores, and teams of OpenMP threads that are safe to start.
 *
 * libgomp ends the process when it cannot start a thread, and a forked child waits for ever for the
 * parent's pool. So every region takes its size from gb_team(). Linking that also makes fork() put
 * the pool away first, after which parent and child each start their own. */
#ifndef GB_THREADS_H
#define GB_THREADS_H

#include "gpubench_support.h"

#include <sched.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many of `wanted` more threads can start, if each maps `bytes_each` beside its stack. */
int gb_startable_threads(int wanted, size_t bytes_each);

/* How many fork() calls lie between the program's start and this process. */
int gb_fork_depth(void);

enum { GB_MAX_CPUS = 8192 };
typedef struct {
    cpu_set_t sets[GB_MAX_CPUS / CPU_SETSIZE];
} gb_cores;

/* The cores of the process. The calling thread may have only one of them, since OpenMP pins it when
 * OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY is set. False if the system does not say. */
bool gb_process_cores(gb_cores *cores);

/* Lets the calling thread, and so the threads that it starts, run on all of them. If this returns
 * true, end it with gb_restore_cores(). */
bool gb_widen_cores(gb_cores *before);
void gb_restore_cores(const gb_cores *before);

#ifdef __cplusplus
}
#endif

#endif
