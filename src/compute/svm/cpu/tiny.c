/* Many small classes make hundreds of thousands of problems with a dozen rows each. Setting up
 * blocks, a cache and a check would cost ten times what it takes to solve one: by plain SMO, in
 * double, on kernel rows that are computed when first needed. */
#include "compute/svm/cpu/dual.h"
#include "compute/svm/cpu/solve.h"

#include <float.h>
#include <string.h>

enum {
    MOST_ROWS = 80,
    STEPS_PER_ROW = 10, /* a harder problem needs Newton steps */
    ROUNDINGS = 16      /* of double in one kernel value, at most */
};

static const double LEAST_CURVATURE = 1e-12;
/* Of the tolerance; the rest is for rounding. */
static const double INNER_TOLERANCE = 0.99;

typedef struct {
    svm_dual dual;
    double kernel[MOST_ROWS][MOST_ROWS];
    bool has_row[MOST_ROWS], overflowed;
    double diagonal[MOST_ROWS], gradients[MOST_ROWS], rise[MOST_ROWS], fall[MOST_ROWS];
} tiny_problem;

static void set_coefficient(tiny_problem *self, size_t i, double coefficient) {
    svm_box box = svm_box_of(&self->dual, i);
    self->dual.coefficients[i] = coefficient;
    self->rise[i] = svm_rise(coefficient, box, self->dual.epsilon);
    self->fall[i] = svm_fall(coefficient, box, self->dual.epsilon);
}

static const double *kernel_row(tiny_problem *self, size_t i) {
    const svm_points *points = &self->dual.points;
    double *row = self->kernel[i];
    for (size_t j = 0; !self->has_row[i] && j < points->count; j++) {
        if (j == i || self->has_row[j]) {
            row[j] = j == i ? self->diagonal[i] : self->kernel[j][i];
            continue;
        }
        row[j] = gb_svm_kernel_between(self->dual.problem->kernel, &points->rows,
                                       svm_row_of(points, i), &points->rows, svm_row_of(points, j));
        self->overflowed |= !isfinite(row[j]);
    }
    self->has_row[i] = true;
    return row;
}

/* What the rounding of any one value is in proportion to. */
static double kernel_magnitude(const svm_dual *dual) {
    gb_svm_kernel kernel = dual->problem->kernel;
    if (gb_svm_kernel_is_radial(kernel))
        return 1;
    double longest = 0;
    for (size_t i = 0; i < dual->points.count; i++)
        longest =
            fmax(longest, gb_svm_squared_length(&dual->points.rows, svm_row_of(&dual->points, i)));
    double base = kernel.gamma * longest + fabs(kernel.coef0);
    return kernel.type == GB_SVM_LINEAR    ? longest
           : kernel.type == GB_SVM_SIGMOID ? 1 + base
                                           : (kernel.degree + 1.0) * pow(base, kernel.degree);
}

/* Gives a bound on their error. */
static double compute_gradients(tiny_problem *self) {
    size_t count = self->dual.points.count;
    double size = 0, magnitude = kernel_magnitude(&self->dual);
    memcpy(self->gradients, self->dual.problem->targets, count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        double coefficient = self->dual.coefficients[i];
        size += magnitude * fabs(coefficient) + fabs(self->dual.problem->targets[i]);
        for (size_t j = 0; coefficient != 0 && j < count; j++)
            self->gradients[j] -= coefficient * self->kernel[i][j];
    }
    return (double)(ROUNDINGS + count) * DBL_EPSILON * size;
}

/* By Fan, Chen and Lin's second-order rule, with ties to the later row as in LIBSVM. False once the
 * KKT gap is small enough. */
static bool take_step(tiny_problem *self, double inner_tolerance) {
    size_t count = self->dual.points.count, up = 0, down = 0;
    double top = -INFINITY, gap = 0, best = 0, best_curvature = 1;
    for (size_t i = 0; i < count; i++) {
        double gain = self->gradients[i] + self->rise[i];
        up = gain >= top ? i : up;
        top = gain > top ? gain : top;
    }
    const double *row = kernel_row(self, up);
    for (size_t i = 0; i < count; i++) {
        double difference = top - (self->gradients[i] + self->fall[i]);
        gap = difference > gap ? difference : gap;
        double gain = difference * fabs(difference);
        double curvature = self->diagonal[up] + self->diagonal[i] - 2 * row[i];
        curvature = curvature > LEAST_CURVATURE ? curvature : LEAST_CURVATURE;
        if (gain * best_curvature >= best * curvature) {
            down = i;
            best = gain;
            best_curvature = curvature;
        }
    }
    if (!(gap > inner_tolerance && best > 0))
        return false;
    double raised = self->dual.coefficients[up], lowered = self->dual.coefficients[down];
    double step_length = (top - self->gradients[down] - self->fall[down]) / best_curvature;
    step_length = svm_move_pair(&raised, svm_box_of(&self->dual, up), &lowered,
                                svm_box_of(&self->dual, down), step_length);
    set_coefficient(self, up, raised);
    set_coefficient(self, down, lowered);
    const double *other = kernel_row(self, down);
    for (size_t i = 0; i < count; i++)
        self->gradients[i] -= step_length * (row[i] - other[i]);
    return true;
}

bool gb_svm_solve_tiny(const gb_rows *rows, const gb_svm_problem *problem, gb_svm_report *report) {
    size_t count = problem->count;
    if (count < 2 || count > MOST_ROWS)
        return false;
    tiny_problem self;
    self.dual = svm_dual_of(rows, problem);
    self.dual.gradients = self.gradients;
    self.overflowed = false;
    for (size_t i = 0; i < count; i++) {
        self.has_row[i] = false;
        self.diagonal[i] = svm_diagonal_of(&self.dual, i);
        set_coefficient(&self, i, 0);
        self.gradients[i] = problem->targets[i];
    }
    while (self.dual.iterations < STEPS_PER_ROW * count &&
           take_step(&self, INNER_TOLERANCE * problem->tolerance))
        self.dual.iterations++;
    if (self.overflowed) /* or a value is not finite: one row meets them all */
        return false;
    double error_bound = compute_gradients(&self);
    gb_svm_dual_summarise(&self.dual, &report->solution);
    memcpy(report->solution.solver, "smo (double)", sizeof "smo (double)");
    report->converged = report->solution.kkt_gap + 2 * error_bound <= problem->tolerance;
    return report->converged;
}
