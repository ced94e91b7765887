/* Threads for work that comes as thousands of short loops, on a machine that may be busy.
 *
 * An OpenMP loop ends when every thread has reached its barrier, so each loop waits for a thread
 * that has lost its core. Here the thread that starts a loop takes pieces until none is left, and
 * others join in if they happen to be running. It waits only for pieces that were begun, and then
 * gives up its core to whoever holds them. */
#ifndef GB_CREW_H
#define GB_CREW_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One thread's place in a crew. NULL stands for a thread that works alone. */
typedef struct gb_worker gb_worker;

/* Gives the calling thread's place in a crew of `threads`. The others start once there has been
 * enough work to pay for that, as far as the system allows, and again after fork(). */
gb_status gb_crew_open(int threads, gb_worker **leader);
void gb_crew_close(gb_worker *leader);

size_t gb_crew_size(const gb_worker *worker);
/* Below the crew's size: for scratch memory that each thread needs. */
size_t gb_worker_number(const gb_worker *worker);

/* How many threads may share so much work, counted in multiplications at vector speed. */
size_t gb_crew_size_for(const gb_worker *worker, size_t work);

typedef void gb_range_function(void *job, size_t begin, size_t end, gb_worker *worker);

/* Covers 0 to `count` with calls of `run`. It may start loops of its own with the worker that it is
 * given, which idle threads then join. Loops inside those are not shared. */
void gb_share(gb_worker *worker, size_t count, size_t work, gb_range_function *run, void *job);

#ifdef __cplusplus
}
#endif

#endif
