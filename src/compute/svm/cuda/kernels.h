/* The SVM's kernels, as the host code sees them. Every function queues its work on cuda->stream
 * and returns. "Pinned" arrays are host memory that a kernel reads or writes once, in place. */
#ifndef GB_SVM_CUDA_KERNELS_H
#define GB_SVM_CUDA_KERNELS_H

#include "compute/cuda/context.h"
#include "compute/svm/cuda/policy.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GB_SVM_ARCHITECTURE = 75 }; /* the first with the tensor instructions used here */

/* Rows ---------------------------------------------------------------------------------------- */

/* Some rows of a dense or sparse matrix on the card. */
typedef struct {
    const void *values;
    const size_t *starts; /* these two are NULL for dense rows */
    const uint32_t *columns;
    gb_precision precision;
    size_t features;
    const double *centre;  /* one value for each feature, or NULL for the origin */
    double *norms;         /* each row's squared distance from it; see gb_svm_survey() */
    const uint32_t *index; /* which rows, or NULL for the first `count` */
    size_t count;
    void *packed; /* these rows as gb_svm_pack_halves() writes them, where they are needed */
} gb_svm_rows;

enum { GB_SVM_FINDING_ROWS = 32 };

/* What a survey finds in so many rows. */
typedef struct {
    double squared_radius, squared_length;
    bool not_finite, duplicates;
} gb_svm_finding;

typedef struct {
    gb_svm_finding *findings; /* pinned; gb_svm_finding_count() are written */
    double *lengths;          /* optional: each row's distance from the origin */
    /* Optional: for each row, the one that stands for all that equal it; and room to find them. */
    uint32_t *leaders;
    uint64_t *table; /* two entries for each row */
} gb_svm_survey_room;

static inline size_t gb_svm_finding_count(size_t rows) {
    return gb_divide_up(rows, GB_SVM_FINDING_ROWS);
}

/* Writes a point in the midst of dense rows. */
gb_status gb_svm_find_centre(gb_cuda *cuda, const gb_svm_rows *rows, double *centre);

/* Reads rows that have no index, and writes their norms. */
gb_status gb_svm_survey(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_survey_room room);

/* Two halves for each feature, and two norms. */
static inline size_t gb_svm_packed_bytes(size_t rows, size_t features) {
    size_t width = gb_divide_up(features, GB_SVM_STRIP) * GB_SVM_STRIP;
    return gb_product(gb_svm_padded(rows), 4 * width + 2 * sizeof(float));
}

/* The tensor cores want the two sides of a product in different orders. GB_SVM_AS_BOTH is for the
 * descent, and holds high halves only. */
typedef enum { GB_SVM_AS_ROWS, GB_SVM_AS_COLUMNS, GB_SVM_AS_BOTH } gb_svm_role;

/* Fills rows->packed, from dense rows with a centre. Given room for findings, it also stands for a
 * survey of float rows, but for their lengths. */
gb_status gb_svm_pack_halves(gb_cuda *cuda, const gb_svm_rows *rows, gb_svm_kernel kernel,
                             gb_svm_role role, gb_svm_finding *findings);

/* Kernel values ------------------------------------------------------------------------------- */

/* Where element i of a list lies: at list * list_stride + i * stride. */
typedef struct {
    size_t list_stride, stride;
} gb_svm_strides;

/* For each row and each list of weights: base + the sum over the columns of weight * kernel. */
typedef struct {
    gb_svm_rows rows, columns;
    gb_svm_kernel kernel;
    const double *weights;
    gb_svm_strides weight_strides, value_strides;
    const uint32_t *places; /* of the rows in `base` and `values`, or NULL for their own */
    const double *base;     /* NULL for zeros */
    double *values;
} gb_svm_sums;

/* Where decision values and predictions go. Either may be NULL. */
typedef struct {
    double *values, *predictions;
    bool *not_finite; /* pinned; set if a value is */
} gb_svm_outputs;

/* A model with one decision value needs no vote, so its sums end as its outputs. */
typedef struct {
    gb_svm_outputs outputs;
    double rho, labels[2];
    bool classifies;
} gb_svm_decision;

/* One job, or many alike on the card, of which `one` then gives the precision and the storage.
 * Halves take only one. */
typedef struct {
    gb_svm_sums one;
    const gb_svm_sums *many;
    gb_svm_extent extent;
    gb_svm_arithmetic arithmetic;
    double *partials; /* [job][slice][list][row] of one cut; gb_svm_partial_count() in all */
    const gb_svm_decision *decision; /* on the host; NULL for the jobs' own values */
} gb_svm_sum_jobs;

gb_status gb_svm_launch_half_sums(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut);
gb_status gb_svm_launch_tile_sums(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut);
gb_status gb_svm_launch_totals(gb_cuda *cuda, const gb_svm_sum_jobs *jobs, gb_svm_cut cut);

/* The kernel matrix of some rows with themselves. */
typedef struct {
    gb_svm_rows rows;
    gb_svm_kernel kernel;
    double *square;  /* for SMO: row after row, both padded */
    float *triangle; /* or for the descent: the tiles on and above the diagonal */
} gb_svm_matrix;

static inline size_t gb_svm_square_bytes(size_t rows) {
    return gb_svm_padded(rows) * gb_svm_padded(rows) * sizeof(double);
}

static inline size_t gb_svm_triangle_bytes(size_t rows) {
    return gb_svm_padded(rows) * (gb_svm_padded(rows) + GB_SVM_GROUP) / 2 * sizeof(float);
}

/* `one`, or `count` that are no larger, in either kind of double. */
gb_status gb_svm_launch_matrices(gb_cuda *cuda, gb_svm_arithmetic arithmetic,
                                 const gb_svm_matrix *one, const gb_svm_matrix *many, size_t count);
/* A triangle, from rows packed GB_SVM_AS_BOTH. */
gb_status gb_svm_launch_half_matrix(gb_cuda *cuda, const gb_svm_matrix *matrix);

/* Decision values and labels of more than two classes, from each one's sums for each other. */
typedef struct {
    const double *sums; /* [class][list][row] */
    size_t rows, classes;
    const double *rho, *labels;
    gb_svm_outputs outputs;
} gb_svm_election;

gb_status gb_svm_launch_vote(gb_cuda *cuda, const gb_svm_election *election);

/* A problem on the card ----------------------------------------------------------------------- */

typedef struct {
    double *coefficient, *gradient, *lower, *upper;
} gb_svm_variables;

/* What a problem begins with; pinned. */
typedef struct {
    const uint32_t *rows;
    const double *targets;
    const uint32_t *copies; /* multiply the bounds; NULL for ones */
    const double *start;    /* NULL for zeros */
    bool start_cancels;     /* K start is zero, so the start is also the anchor */
    double c_positive, c_negative;
    double scale; /* multiplies the bounds and the start; see gb_svm_normalise() */
    bool regression;
} gb_svm_beginning;

/* No kernel value of a row x is larger than (slope |x| + intercept)^degree. Without this, one long
 * row would set the error bound for all. */
typedef struct {
    const double *lengths; /* of the data set's rows; NULL where the largest value is always 1 */
    double slope, intercept, degree;
} gb_svm_envelope;

/* Each array has an entry for each row. */
typedef struct {
    uint32_t count;
    double epsilon;
    gb_svm_beginning beginning;
    uint32_t *rows; /* of the data set */
    double *targets;
    gb_svm_variables all;
    double *anchor_coefficient, *anchor_gradient;
    gb_svm_summary *summary; /* pinned */

    /* The working set. There each coefficient keeps to one side of zero, where |beta| is linear, so
     * that regression is the same problem as classification. */
    gb_svm_choice choice;
    uint16_t *ranks;
    uint32_t set_count;
    uint32_t *members, *member_rows; /* as places in the problem, and as rows of the data set */
    gb_svm_variables set;

    /* The changes, as the columns and weights that update the gradient. */
    uint32_t *changed_rows;
    double *changes;
    gb_svm_envelope envelope;
    gb_svm_sums *update; /* on the card, or NULL; receives the number of columns */

    /* For a round of SMO. */
    const double *square;
    double inner_tolerance, ridge;
} gb_svm_dual;

typedef enum {
    GB_SVM_SINCE_ANCHOR, /* over all rows */
    GB_SVM_SINCE_ROUND   /* over the working set, with a gradient that serves as the anchor's */
} gb_svm_changes;

/* These take `count` problems from a pinned array, and give each a block. */
gb_status gb_svm_launch_begin(gb_cuda *cuda, const gb_svm_dual *duals, size_t count,
                              size_t most_rows);
/* Writes the summary's first part, and fills the working set. */
gb_status gb_svm_launch_selection(gb_cuda *cuda, const gb_svm_dual *duals, size_t count);
/* Takes the working set's coefficients back, restores their sum, and lists the changes. */
gb_status gb_svm_launch_acceptance(gb_cuda *cuda, const gb_svm_dual *duals, size_t count,
                                   gb_svm_changes changes);
/* Improves the working set's coefficients. */
gb_status gb_svm_launch_smo(gb_cuda *cuda, const gb_svm_dual *duals, size_t count);

/* The descent --------------------------------------------------------------------------------- */

enum {
    GB_SVM_RANK = 128,     /* of the deflation's basis; its first column is all ones */
    GB_SVM_GRAM_PARTS = 8, /* the rows are shared among this many sums */
    GB_SVM_MAILBOX_BYTES = 72 << 10,
};

typedef struct {
    double largest, smallest; /* the eigenvalues that the basis covers, roughly */
    double rest;              /* what stands for all others */
} gb_svm_spectrum;

/* On the card. A basis has GB_SVM_RANK numbers for each row, and a square matrix for each column.
 */
typedef struct {
    float *basis;   /* U, with K close to UU' in its largest eigenvalues */
    float *inverse; /* of the projection's Hessian */
    double *multipliers;
    uint8_t *inside;   /* for each row: whether the last projection left it within its bounds */
    double *gram;      /* GB_SVM_GRAM_PARTS square matrices */
    double *whitening; /* a square matrix */
    gb_svm_spectrum *spectrum; /* pinned */
} gb_svm_deflation;

/* Picks evenly spread `rows` as landmarks, and writes the first unit vectors as their weights. */
gb_status gb_svm_launch_landmarks(gb_cuda *cuda, const gb_svm_rows *rows, size_t count,
                                  uint32_t *landmarks, double *weights);
/* Finds T with T'(weights' products)T = I, and writes source * T to `result`. */
gb_status gb_svm_launch_whitening(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows,
                                  const double *weights, const double *products,
                                  const double *source, double *result);
/* Rounds `columns` into the basis, writes the spectrum, and inverts with every row inside. */
gb_status gb_svm_launch_basis(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows,
                              const double *columns);
/* Inverts again, for the rows that are inside now. */
gb_status gb_svm_launch_hessian(gb_cuda *cuda, const gb_svm_deflation *deflation, size_t rows);

typedef enum { GB_SVM_REACHED, GB_SVM_OUT_OF_STEPS, GB_SVM_STALE_HESSIAN } gb_svm_outcome;

/* What the descent carries from launch to launch. */
typedef struct {
    double step_length; /* the best one, as far as it is known */
    double level;
    uint32_t short_steps; /* how many in a row have left rows short of their bounds */
} gb_svm_course;

typedef struct {
    gb_svm_course course;
    uint32_t steps;
    gb_svm_outcome outcome;
} gb_svm_progress;

/* The descent's memory on the card; the arrays have one entry for each padded row. */
typedef struct {
    float *move, *momentum;
    double *correction;
    long long *product;
    float *scale; /* one value */
    void *mailbox;
} gb_svm_descent_room;

/* Maximise gradient'd - 1/2 d'Kd over moves d that sum to zero and keep within the bounds. */
typedef struct {
    gb_svm_rows rows;      /* packed GB_SVM_AS_BOTH, unless there is a triangle */
    const float *triangle; /* or NULL */
    gb_svm_variables variables;
    gb_svm_descent_room room;
    gb_svm_deflation deflation;
    double rest; /* of its spectrum; 0 for none */
    gb_svm_course course;
    double inner_tolerance;
    uint32_t step_limit;
    bool resumes;              /* keeps the momentum of the launch before */
    gb_svm_progress *progress; /* pinned */
} gb_svm_descent;

enum { GB_SVM_HELD_FEATURES = 128 }; /* the most that the descent keeps in registers */

/* Projected conjugate gradients. Updates the coefficients and their gradient. */
gb_status gb_svm_launch_descent(gb_cuda *cuda, const gb_svm_descent *descent);

#ifdef __cplusplus
}
#endif

#endif
