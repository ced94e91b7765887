/* The scores of a grid search, whole or in part. docs/schemas/tune.schema.json describes its file.
 */
#ifndef RESULTS_TUNING_H
#define RESULTS_TUNING_H

#include "gpubench_tune.h"
#include "results/results.h"

#include <stdio.h>

enum { TUNING_C, TUNING_GAMMA, TUNING_EPSILON, TUNING_AXES };

/* Starts zeroed; results_free() on `store` frees it all. */
typedef struct {
    const char *data, *checksum; /* the training file's name, and what was read from it */
    const char *options;         /* the flags of svm-train that hold for all points */
    gb_svm_grid grid;
    gb_svm_point *points;
    results store;
} tuning;

/* As in files. Both end with NULL. */
extern const char *const tuning_axis_names[], *const tuning_metric_names[];

/* Epsilon counts in regression alone. */
size_t tuning_axis_count(const tuning *search);
const gb_svm_axis *tuning_axis(const tuning *search, size_t axis);
double tuning_value(const tuning *search, size_t point, size_t axis);
/* -1 or 1 if a point has the least or the greatest of several values, beyond which there could be
 * more; else 0. */
int tuning_edge(const tuning *search, size_t point, size_t axis);
size_t tuning_count(const tuning *search, gb_svm_point_state state);
size_t tuning_scored(const tuning *search);

/* Checks the grid, and gives it its points, all wanted. */
gb_status tuning_begin(tuning *search);

/* The point with these values on the axes that count. */
gb_status tuning_find(const tuning *search, const double values[TUNING_AXES], size_t *point);

/* Takes over the scores of `part`, which must be of the same search, and lie on this grid. */
gb_status tuning_merge(tuning *search, const tuning *part);

/* tuning_file.c */
gb_status tuning_parse(const char *source, const char *text, size_t length, tuning *search);
gb_status tuning_read(const char *path, tuning *search);
gb_status tuning_write_json(FILE *out, const void *search);

#endif
