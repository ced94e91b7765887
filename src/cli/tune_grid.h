/* From the options of `tune` to its grid, and to a shard's part of that. */
#ifndef CLI_TUNE_GRID_H
#define CLI_TUNE_GRID_H

#include "cli/svm_training.h"
#include "results/tuning.h"

/* Each is NULL or 0 unless it was given. */
typedef struct {
    const char *log2c, *log2g, *costs, *gammas, *epsilons, *shard;
    uint64_t folds;
    bool balanced;
} grid_options;

typedef struct {
    size_t index, count; /* the first from 0 */
} grid_shard;

/* Changes `grid` where the options say so. A gamma of 0 stands for the default. */
gb_status grid_apply_options(const grid_options *options, const svm_training *job,
                             gb_svm_grid *grid);

/* Once the data is read: settles the grid, makes its points, and notes what identifies them. */
gb_status grid_begin(tuning *search, const svm_training *job);

gb_status grid_read_shard(const char *text, grid_shard *shard);
/* Marks the points that are wanted and belong to other shards. */
void grid_leave_out_others(tuning *search, grid_shard shard);

#endif
