/* The SVM's inner loops. One source, instance.h, is compiled for each instruction set and for
 * float and double; `real` below means that type. */
#ifndef GB_SVM_CPU_ROUTINES_H
#define GB_SVM_CPU_ROUTINES_H

#include "base/host.h"

enum {
    SVM_WIDEST_PANEL = 48,
    SVM_SCAN_LIMIT = 4096, /* the most variables in one scan */
    SVM_SCAN_STEP = 48     /* scans and kernel rows are padded to a multiple of this */
};

/* Added to a gradient, with either sign, to keep a variable out of a scan. */
#define SVM_SCAN_BARRED 1e30

typedef enum {
    SVM_PRODUCTS,        /* |a - b|^2 as |a|^2 + |b|^2 - 2 a.b: one operation a feature */
    SVM_SPARSE_PRODUCTS, /* the same over the features where a is not zero */
    SVM_DIFFERENCES      /* two operations a feature, but nothing cancels */
} svm_form;

typedef struct {
    size_t features;
    svm_form form;
    gb_svm_kernel_type type;
    double gamma;
    /* Other kernels than RBF are factor * (gamma a.b + coef0)^degree, or tanh() in the power's
     * place. */
    double coef0, factor;
    unsigned degree;
    const double *centre; /* subtracted from every dense sample */
    double negligible;    /* sparse differences: a value from products that is below this stands */
} svm_metric;

/* A panel holds `width` samples feature by feature, and then their halved squared norms. For
 * sparse products, a panel of rows holds only the nonzeros, and has an index of the same shape:
 * their number, and from element `width` on their offsets in a panel of columns. */
typedef struct {
    void *values;
    uint32_t *index;
} svm_panel;

/* Up to `width` sparse samples, as lines of `width` numbers: see dictionary.h. */
enum { SVM_ZERO_LINE, SVM_NORM_LINE, SVM_FIRST_FEATURE_LINE };
typedef struct {
    void *values;
    uint32_t *lines;   /* of each column number; the zero line if no sample has that column */
    uint32_t *numbers; /* of each line */
    size_t line_count;
} svm_scattered;

typedef struct {
    const void *values;
    const uint32_t *numbers; /* of their columns */
    size_t count;
} svm_sparse_row;

/* Variables as the pair solver sees them, in arrays of real. A variable's slope is
 * gradient + rise when it goes up, and gradient + fall when it goes down. */
typedef struct {
    void *gradient, *rise, *fall;
    void *half_diagonal; /* of the kernel matrix */
} svm_slopes;

typedef struct {
    size_t index;
    double score; /* accurate to three digits */
} svm_pick;

typedef struct {
    gb_precision precision;
    size_t width;
    double flattest; /* the least half curvature that a step may divide by */

    /* Packs `count` samples, at most `width`, and pads the panel. The index may be NULL. */
    void (*pack)(const svm_metric *metric, gb_precision precision, const void *const *samples,
                 size_t count, svm_panel panel);
    /* Writes the kernel between the first `count` samples of `rows` and `panels` consecutive
     * column panels to out[row][first_column...]. A value depends on its two samples alone. */
    void (*fill)(const svm_metric *metric, svm_panel rows, size_t count, const void *columns,
                 size_t panels, void *const *out, size_t first_column);
    /* The same between sparse rows and one scattered panel, and what goes in its line of norms. */
    void (*fill_scattered)(const svm_metric *metric, gb_precision precision,
                           const svm_sparse_row *rows, size_t count, const svm_scattered *panel,
                           void *const *out);
    double (*half_norm)(gb_precision precision, svm_sparse_row row);
    /* sums[c] = start + the sum of weights[i] * tile[listed[i]][c], in double, for `width` columns.
     */
    void (*sum_listed)(const void *tile, const uint32_t *listed, const double *weights,
                       size_t count, double start, double *sums);
    /* sums[c] += weights[r] * rows[r][c] for c in [begin, end), in double and in the rows' order.
     * Both ends are multiples of `width`. */
    void (*accumulate)(void *const *rows, const double *weights, size_t count, size_t begin,
                       size_t end, double *sums);

    /* gradient -= step * (raised - lowered); then picks the steepest variable to raise. */
    svm_pick (*step_and_pick)(const svm_slopes *slopes, size_t begin, size_t end,
                              const void *raised, const void *lowered, double step);
    /* Picks the variable to lower that gains most beside one of that slope and kernel row, and
     * gives the widest difference in slope. */
    svm_pick (*pick_partner)(const svm_slopes *slopes, size_t begin, size_t end, const void *row,
                             double slope, double half_diagonal, double *gap);
} svm_routines;

extern const svm_routines gb_svm_base_f32, gb_svm_base_f64;
#ifdef __x86_64__
extern const svm_routines gb_svm_avx2_f32, gb_svm_avx2_f64;
extern const svm_routines gb_svm_avx512_f32, gb_svm_avx512_f64;
#endif

#endif
