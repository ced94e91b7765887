/* With a large C and few features the kernel matrix is nearly singular, and SMO needs millions of
 * steps to move a few dozen free variables. Their optimum is a linear system. Its solution is
 * followed until a variable reaches a bound; that one leaves the system, and so on.
 *
 * The Cholesky factor is our own: LAPACK cannot drop a variable from one, and its result varies
 * with the thread count. */
#include "compute/svm/cpu/acceleration.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t count, stride;
    uint32_t *positions;
    double *factor; /* upper triangular, by rows */
    double *slopes, *direction, *response, *trial;
} newton_system;

static void load_system(newton_system *system, svm_active *active) {
    gb_precision precision = active->kernel->routines->precision;
    size_t count = 0;
    for (size_t i = 0; i < active->count; i++)
        if (svm_active_is_free(active, i))
            system->positions[count++] = (uint32_t)i;
    system->count = count;
    /* The ridge outweighs the kernel's rounding, which could make the matrix indefinite. */
    double ridge = active->kernel->error * sqrt((double)count), middle = 0;
    for (size_t i = 0; i < count; i++) {
        size_t position = system->positions[i];
        void *row;
        gb_svm_active_fetch(active, &system->positions[i], 1, &row);
        for (size_t j = i; j < count; j++)
            system->factor[i * system->stride + j] =
                gb_element(row, precision, system->positions[j]);
        system->factor[i * system->stride + i] += ridge;
        double slope = active->gradients[position] + active->rise[position];
        middle = i == 0 ? slope : middle;
        system->slopes[i] = slope - middle;
        system->trial[i] = active->coefficients[position];
    }
}

static void subtract_multiple(double *restrict to, const double *restrict from, double factor,
                              size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        to[i] -= factor * from[i];
}

static bool factorise(newton_system *system) {
    size_t count = system->count;
    for (size_t i = 0; i < count; i++) {
        double *row = system->factor + i * system->stride;
        for (size_t above = 0; above < i; above++) {
            const double *done = system->factor + above * system->stride;
            subtract_multiple(row, done, done[i], i, count);
        }
        if (!(row[i] > 0))
            return false;
        double scale = 1 / sqrt(row[i]);
        for (size_t j = i; j < count; j++)
            row[j] *= scale;
    }
    return true;
}

static double dot(const double *a, const double *b, size_t begin, size_t end) {
    double sums[4] = {0};
    for (; begin + 4 <= end; begin += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += a[begin + k] * b[begin + k];
    for (; begin < end; begin++)
        sums[0] += a[begin] * b[begin];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The Newton direction among those that sum to 0. */
static void find_direction(newton_system *system) {
    size_t count = system->count;
    double *direction = system->direction, *response = system->response, mean = 0;
    for (size_t i = 0; i < count; i++) {
        direction[i] = system->slopes[i];
        response[i] = 1;
    }
    for (size_t i = 0; i < count; i++) {
        const double *row = system->factor + i * system->stride;
        direction[i] /= row[i];
        response[i] /= row[i];
        subtract_multiple(direction, row, direction[i], i + 1, count);
        subtract_multiple(response, row, response[i], i + 1, count);
    }
    double multiplier = dot(direction, response, 0, count) / dot(response, response, 0, count);
    subtract_multiple(direction, response, multiplier, 0, count);
    for (size_t i = count; i-- > 0;) {
        const double *row = system->factor + i * system->stride;
        direction[i] = (direction[i] - dot(row, direction, i + 1, count)) / row[i];
        mean += direction[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        direction[i] -= mean;
}

/* Removing a column leaves one element under the diagonal in each later row; rotations clear it. */
static void remove_variable(newton_system *system, size_t gone) {
    size_t count = --system->count, later = count - gone;
    memmove(system->positions + gone, system->positions + gone + 1, later * sizeof(uint32_t));
    memmove(system->slopes + gone, system->slopes + gone + 1, later * sizeof(double));
    memmove(system->trial + gone, system->trial + gone + 1, later * sizeof(double));
    for (size_t i = 0; i <= count; i++) {
        size_t first = i > gone ? i - 1 : gone;
        double *from = system->factor + i * system->stride + first;
        memmove(from, from + 1, (count - first) * sizeof(double));
    }
    for (size_t i = gone; i < count; i++) {
        double *upper = system->factor + i * system->stride, *lower = upper + system->stride;
        double length = hypot(upper[i], lower[i]);
        double cosine = upper[i] / length, sine = lower[i] / length;
        for (size_t j = i; j < count; j++) {
            double top = upper[j], bottom = lower[j];
            upper[j] = cosine * top + sine * bottom;
            lower[j] = cosine * bottom - sine * top;
        }
    }
}

/* Follows the direction. Returns the variable whose bound stopped it, or `count`. */
static size_t follow(newton_system *system, const svm_active *active) {
    size_t blocker = system->count;
    double length = 1, stop = 0;
    for (size_t i = 0; i < system->count; i++) {
        svm_box room = svm_room_of(active, system->positions[i]);
        double bound = system->direction[i] > 0 ? room.most : room.least;
        if (fabs(bound - system->trial[i]) < length * fabs(system->direction[i])) {
            length = (bound - system->trial[i]) / system->direction[i];
            stop = bound;
            blocker = i;
        }
    }
    for (size_t i = 0; i < system->count; i++) {
        svm_box room = svm_room_of(active, system->positions[i]);
        double trial = system->trial[i] + length * system->direction[i];
        system->trial[i] = i == blocker ? stop : fmin(fmax(trial, room.least), room.most);
        system->slopes[i] *= 1 - length;
    }
    return blocker;
}

static bool propose(newton_system *system, svm_acceleration *step) {
    svm_active *active = step->active;
    load_system(system, active);
    step->credit = -svm_factoring_work((double)system->count);
    if (!factorise(system))
        return false;
    for (size_t i = 0; i < active->count; i++) {
        step->trial[i] = active->coefficients[i];
        step->shifts[i] = 0;
    }
    while (system->count > 1) {
        find_direction(system);
        if (!isfinite(dot(system->direction, system->direction, 0, system->count)))
            return false;
        size_t blocker = follow(system, active);
        if (blocker == system->count)
            break;
        svm_set_trial(step, system->positions[blocker], system->trial[blocker]);
        remove_variable(system, blocker);
        step->credit -= SVM_NEWTON_PASSES * (double)(system->count * system->count);
    }
    for (size_t i = 0; i < system->count; i++)
        svm_set_trial(step, system->positions[i], system->trial[i]);
    return true;
}

gb_status gb_svm_propose_newton(svm_acceleration *step, bool *proposed) {
    size_t free_count = step->active->free_count;
    double *numbers = gb_host_allocate(free_count + 4, free_count * sizeof(double));
    uint32_t *positions = gb_host_allocate(free_count, sizeof(uint32_t));
    gb_status status = numbers && positions ? GB_OK : GB_NO_MEMORY;
    if (status == GB_OK) {
        newton_system system = {.stride = free_count,
                                .positions = positions,
                                .slopes = numbers,
                                .direction = numbers + free_count,
                                .response = numbers + 2 * free_count,
                                .trial = numbers + 3 * free_count,
                                .factor = numbers + 4 * free_count};
        *proposed = propose(&system, step);
    }
    free(numbers);
    free(positions);
    return status;
}
