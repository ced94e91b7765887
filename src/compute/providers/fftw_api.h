/* One precision of FFTW 3's interface, which MKL and Arm's libraries also have. */
#ifndef GB_FFTW_API_H
#define GB_FFTW_API_H

#include "base/status.h"
#include "compute/providers/library.h"

#include <stdio.h>

enum {
    GB_FFTW_MEASURE = 0,
    GB_FFTW_UNALIGNED = 1 << 1,
    GB_FFTW_ESTIMATE = 1 << 6,
    GB_FFTW_WISDOM_ONLY = 1 << 21,
    GB_FFTW_NO_TIME_LIMIT = -1
};

typedef struct {
    ptrdiff_t length, in_step, out_step;
} gb_fftw_dimension;

typedef void *gb_fftw_real_planner(int rank, const gb_fftw_dimension *dimensions, int loop_rank,
                                   const gb_fftw_dimension *loops, void *in, void *out,
                                   unsigned flags);
typedef void gb_fftw_executor(void *plan, void *in, void *out);

/* A library that lacks the precision has no `plan`. One that has it may lack those from
 * `plan_from_real` on. */
typedef struct {
    void *(*plan)(int rank, const gb_fftw_dimension *dimensions, int loop_rank,
                  const gb_fftw_dimension *loops, void *in, void *out, int sign, unsigned flags);
    gb_fftw_executor *execute;
    void (*destroy)(void *plan);

    gb_fftw_real_planner *plan_from_real, *plan_to_real;
    gb_fftw_executor *execute_from_real, *execute_to_real;
    void (*set_threads)(int threads);
    int (*threads)(void);
    void (*set_time_limit)(double seconds);
    int (*import_wisdom)(const char *path);
    void (*export_wisdom)(FILE *file);
    const char *version;

    bool searches;   /* it measures plans, and keeps them as wisdom */
    bool has_wisdom; /* from the cache folder */
    int fork_depth;  /* of the process that opened it */
} gb_fftw_api;

/* Fills in the library's two precisions. False if it has neither. */
bool gb_find_fftw_api(gb_library *library);

/* The wisdom for this CPU, in the cache folder. Losing it only costs time, so a missing or damaged
 * file is passed over. Both need the planner to themselves. */
void gb_load_wisdom(gb_fftw_api *api, bool is_double);
gb_status gb_save_wisdom(gb_fftw_api *api, bool is_double);

#endif
