/* Who is using the cores: this process's idle thread pools, and other programs. */
#ifndef MACHINE_LOAD_H
#define MACHINE_LOAD_H

/* OpenBLAS's and OpenMP's threads spin for a while after their work, and would slow down whatever
 * is timed next. Waits until no other thread of this process runs, for at most half a second. */
void wait_for_idle_threads(void);

/* Counters whose differences give the load over a period. */
typedef struct {
    double at;           /* by clock_seconds() */
    double busy_seconds; /* of the cores that this process may run on; NaN if unknown */
    double own_seconds;  /* of this process and its children */
    int cores;           /* how many cores that is, whatever the quota */
} load_reading;

load_reading read_load(void);

/* How many of `usable` cores other programs took from us between two readings. */
double cores_taken(load_reading before, load_reading after, int usable);

/* GFLOP/s of one core on multiply-adds that never leave its registers. */
double measure_core_rate(void);

#endif
