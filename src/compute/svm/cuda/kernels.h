/* The SVM's kernels, as the host code sees them. Every function queues its work on cuda->stream
 * and returns. "Pinned" arrays are host memory that a kernel reads or writes once, in place. */
#ifndef GB_SVM_CUDA_KERNELS_H
#define GB_SVM_CUDA_KERNELS_H

#include "base/host.h"
#include "compute/cuda/context.h"
#include "compute/svm/solver.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GB_SVM_STRIP = 16, /* the rows, and the features, of one tensor-core operand */
    GB_SVM_GROUP = 64, /* the rows, and the columns, of one tile of the kernel matrix */
    GB_SVM_SMO_ROWS = 1024,
    GB_SVM_MAILBOX_BYTES = 8192,
};

/* Some rows of a matrix on the card. */
typedef struct {
    const void *values;
    gb_precision precision;
    size_t features;
    const uint32_t *index; /* which rows, or NULL for the first `count` */
    size_t count;
    void *packed; /* room for gb_svm_pack(), or NULL */
} gb_svm_rows;

static inline size_t gb_svm_padded(size_t rows) {
    return gb_divide_up(rows, GB_SVM_GROUP) * GB_SVM_GROUP;
}

/* Two halves for each feature, and two norms. */
static inline size_t gb_svm_packed_bytes(size_t rows, size_t features) {
    size_t width = gb_divide_up(features, GB_SVM_STRIP) * GB_SVM_STRIP;
    return gb_product(gb_svm_padded(rows), 4 * width + 2 * sizeof(float));
}

/* Packing ------------------------------------------------------------------------------------- */

/* What packing finds in one strip of rows. */
typedef struct {
    float reach;      /* the largest squared norm of a packed row; infinite if any overflowed */
    uint32_t bad_row; /* the first that holds NaN or infinity, counted from 1; or 0 */
} gb_svm_finding;

/* Writes a point in the midst of the rows: one double for each feature. */
gb_status gb_svm_find_centre(gb_cuda *cuda, const gb_svm_rows *rows, double *centre);

/* The tensor cores want the two sides of a product in different orders. GB_SVM_AS_BOTH is for the
 * descent, and holds high halves only. */
typedef enum { GB_SVM_AS_ROWS, GB_SVM_AS_COLUMNS, GB_SVM_AS_BOTH } gb_svm_role;

typedef struct {
    const double *centre;
    double gamma;
    gb_svm_role role;
    gb_svm_finding *findings; /* optional: one for each strip of the padded rows */
    uint64_t *hashes;         /* optional: one for each row */
} gb_svm_packing;

/* Fills rows->packed unless it is NULL. */
gb_status gb_svm_pack(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_packing packing);

/* Sums of kernel values ----------------------------------------------------------------------- */

typedef enum {
    GB_SVM_HALF,   /* tensor cores, on rows rounded to 11 bits */
    GB_SVM_SPLIT,  /* tensor cores, on rows split into two halves: as good as float near the centre
                    */
    GB_SVM_FLOAT,  /* from differences, which are accurate anywhere */
    GB_SVM_DOUBLE, /* the same */
    GB_SVM_DOUBLE_DOTS /* from dot products of centred rows */
} gb_svm_arithmetic;

/* For each row, the sums over the columns of weight * kernel. The columns are (part of) class
 * `own_class` of `classes`, and have one list of weights for each other class. Each sum goes to
 * its pair's place in `values`: the lower class starts from -rho, and the higher one adds to that.
 * A plain matrix-vector product is therefore class 0 of 2, without rho. */
typedef struct {
    gb_svm_rows rows, columns;
    gb_svm_arithmetic arithmetic;
    double gamma;
    const double *centre;
    const double *weights;
    size_t weight_stride; /* between the lists */
    size_t classes, own_class;
    const double *rho; /* NULL for zeros */
    double *values;
    double *partials; /* room for gb_svm_partial_count() */
    size_t partial_count;
} gb_svm_sums;

/* One launch's share of a gb_svm_sums: the columns are cut into segments of whole groups, and
 * partials[segment][list][padded row] receives each segment's sum. */
typedef struct {
    unsigned segments, groups_per_segment;
} gb_svm_cut;

gb_status gb_svm_launch_tensor_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut);
gb_status gb_svm_launch_direct_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut);
gb_status gb_svm_launch_dot_sums(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut);
gb_status gb_svm_launch_totals(gb_cuda *cuda, const gb_svm_sums *sums, gb_svm_cut cut);

/* The kernel matrix of the rows with themselves, in double. Rows and pitch are padded. */
gb_status gb_svm_launch_matrix(gb_cuda *cuda, const gb_svm_rows *rows, double gamma,
                               double *matrix);

/* Solvers for a working set ------------------------------------------------------------------- */

/* Minimise 1/2 d'Kd - slope'd over moves d that sum to zero and keep beta + d within bounds. */
typedef struct {
    double *beta, *slope, *lower, *upper;
} gb_svm_variables;

/* What the descent carries from launch to launch. */
typedef struct {
    double length;        /* of the best step, as far as it is known */
    uint32_t short_steps; /* how many in a row have left rows short of their bounds */
} gb_svm_pace;

typedef struct {
    gb_svm_pace pace;
    uint32_t steps;
    bool reached; /* the gap is below `goal` */
} gb_svm_progress;

typedef struct {
    gb_svm_rows rows;
    gb_svm_variables variables; /* pinned */
    double goal;
    uint32_t step_limit;
    bool resumes;              /* the launch before was on the same rows, and ran out of steps */
    gb_svm_progress *progress; /* pinned */
} gb_svm_subproblem;

/* The descent's memory on the card; the arrays have one entry for each padded row. */
typedef struct {
    gb_svm_variables variables;
    float *move, *momentum;
    long long *product;
    float *scale; /* one value */
    void *mailbox;
} gb_svm_descent_room;

/* Projected conjugate gradients on packed rows. Updates beta and slope. */
gb_status gb_svm_launch_descent(gb_cuda *cuda, const gb_svm_subproblem *subproblem,
                                const gb_svm_descent_room *room);

/* SMO on at most GB_SVM_SMO_ROWS rows, with their matrix. Updates beta. */
gb_status gb_svm_launch_smo(gb_cuda *cuda, const gb_svm_subproblem *subproblem,
                            const double *matrix);

#ifdef __cplusplus
}
#endif

#endif
