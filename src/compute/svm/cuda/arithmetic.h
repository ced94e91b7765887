/* The ways to compute a kernel value, how accurate each is, and how long it takes. Needs no card.
 */
#ifndef GB_SVM_CUDA_ARITHMETIC_H
#define GB_SVM_CUDA_ARITHMETIC_H

#include "base/host.h"
#include "compute/svm/kernel.h"

enum {
    GB_SVM_STRIP = 16, /* the rows, and the features, of one tensor-core operand */
    GB_SVM_GROUP = 64, /* the rows, and the columns, of one tile of the kernel matrix */
};

/* All but the last need a radial kernel, and the first three dense rows. */
typedef enum {
    GB_SVM_HALF,       /* tensor cores, on centred rows rounded to 11 bits */
    GB_SVM_SPLIT,      /* the same with two halves a feature: as good as float near the centre */
    GB_SVM_FLOAT,      /* from differences, which are accurate anywhere */
    GB_SVM_DOUBLE,     /* the same */
    GB_SVM_DOUBLE_DOTS /* from dot products, which cancel far from the centre */
} gb_svm_arithmetic;

/* What accuracy and speed depend on in a set of rows. */
typedef struct {
    bool sparse;
    size_t longest_row, mean_row; /* in stored values */
    double squared_radius;        /* the largest squared distance from the centre */
    double squared_length;        /* and from the origin */
} gb_svm_shape;

typedef struct {
    int multiprocessors, architecture;
    bool fast_double; /* half of float's rate, where cards for graphics have 1/32 or less */
} gb_svm_card;

static inline size_t gb_svm_groups(size_t rows) {
    return gb_divide_up(rows, GB_SVM_GROUP);
}

static inline size_t gb_svm_padded(size_t rows) {
    return gb_svm_groups(rows) * GB_SVM_GROUP;
}

static inline bool gb_svm_uses_halves(gb_svm_arithmetic arithmetic) {
    return arithmetic == GB_SVM_HALF || arithmetic == GB_SVM_SPLIT;
}

/* Divides the kernel by the power of two that brings its values within [-1, 1], and gives that.
 * With bounds as many times as large, the problem is the same. 0 if the values are out of range. */
double gb_svm_normalise(gb_svm_kernel *kernel, gb_svm_shape shape);

/* Whether the rows lie near enough to their centre for halves to steer the descent. */
bool gb_svm_suits_halves(gb_svm_kernel kernel, gb_svm_shape shape);

/* The error bound of one value of a normalised kernel; infinite for GB_SVM_HALF. */
double gb_svm_kernel_error(gb_svm_arithmetic arithmetic, gb_svm_kernel kernel, gb_svm_shape shape);

/* The usual error of one kernel value from the tensor cores, which is far below the bound. */
double gb_svm_kernel_noise(gb_svm_arithmetic arithmetic, gb_svm_kernel kernel, gb_svm_shape shape);

/* The quicker of the two kinds of double, unless its error bound is above `allowed_error`. */
gb_svm_arithmetic gb_svm_choose_double(gb_svm_kernel kernel, gb_svm_shape shape,
                                       double allowed_error);

/* The quickest that is accurate enough for a prediction. An infinite radius gives differences. */
gb_svm_arithmetic gb_svm_choose_for_prediction(gb_svm_card card, gb_svm_kernel kernel,
                                               gb_svm_shape shape, gb_precision precision,
                                               bool in_double);

/* Of one kernel value, in multiply-adds. */
double gb_svm_entry_cost(gb_svm_shape shape);

/* How many kernel values one launch may compute, and stay far below a display's watchdog. */
double gb_svm_launch_entries(gb_svm_card card, gb_svm_arithmetic arithmetic, gb_svm_shape shape);

/* One launch's share of some sums of kernel values: a few jobs, a few groups of their rows, and all
 * their columns, in segments that different blocks take. */
typedef struct {
    unsigned first_job, jobs, first_group, groups, segments;
    unsigned slices; /* the partial sums of one row and list */
} gb_svm_cut;

typedef struct {
    size_t jobs, rows, columns, lists; /* the rows and columns of the largest job */
} gb_svm_extent;

/* The room for partial sums that gb_svm_cut_sums() counts on. */
size_t gb_svm_partial_count(size_t lists);

/* The largest share that fits the time and that room, starting at the first job and group. */
gb_svm_cut gb_svm_cut_sums(gb_svm_card card, gb_svm_arithmetic arithmetic, gb_svm_shape shape,
                           gb_svm_extent extent);

#endif
