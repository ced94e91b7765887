/* The timings that this gpubench takes. A result file may hold others, which are kept and shown. */
#ifndef RESULTS_TIMING_NAMES_H
#define RESULTS_TIMING_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#define TIMING_CPU "cpu"
#define TIMING_CPU_SERIAL "cpu-serial"
#define TIMING_GPU "gpu"
#define TIMING_GPU_PLAIN "gpu-plain"
#define TIMING_GPU_PINNED "gpu-pinned"
#define TIMING_GPU_RESIDENT "gpu-resident"
#define TIMING_GPU_FIRST "gpu-first"

enum { KNOWN_TIMINGS = 7 };

typedef struct {
    const char *name;
    bool on_gpu;
    const char *label;   /* in plain words, for a figure's legend */
    const char *meaning; /* for a report's glossary */
} known_timing;

/* In the order in which they are taken, stored and shown. */
extern const known_timing known_timings[KNOWN_TIMINGS];
/* The same names and then NULL, as an option's choices. */
extern const char *const timing_names[];

bool timing_is(const char *name, const char *other);
/* Its place in known_timings, or KNOWN_TIMINGS for any other name. */
size_t timing_rank(const char *name);
/* In plain words; any other name stands for itself. */
const char *timing_label(const char *name);
/* Its bit in a set that was chosen from timing_names; 0 for any other name. */
unsigned timing_bit(const char *name);
/* The bits of all known timings on the card. */
unsigned gpu_timing_bits(void);
/* A timing that is not known counts as the card's if its name starts with "gpu". */
bool timing_uses_gpu(const char *name);

#endif
