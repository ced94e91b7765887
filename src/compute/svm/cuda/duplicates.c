/* Equal rows, which are common in categorical data, are the descent's worst case.
 *
 * Equal rows with the same label act as one row with the sum of their bounds, so the first of them
 * stands in for all. Equal rows with opposite labels cancel in K beta, so nothing stops them short
 * of a bound, and gradient steps would take long to get there: they start there instead.
 *
 * Rows are matched by a hash. They are parted again before the result is proven, so a false match
 * could only cost time. */
#include "compute/svm/cuda/training.h"

#include <math.h>
#include <string.h>

static const uint32_t NOBODY = UINT32_MAX;

/* The table's entry for the row's hash and this label, or the empty one where it belongs. */
static uint32_t *find(const gb_svm_training *t, size_t row, double label, bool *has_opposite) {
    size_t size = 2 * t->count, at = (t->hashes[row] >> 32) * size >> 32;
    uint32_t *table = t->scratch.table;
    for (; table[at] != NOBODY; at = at + 1 < size ? at + 1 : 0) {
        if (t->hashes[table[at]] != t->hashes[row])
            continue;
        if (t->problem->targets[table[at]] == label)
            break;
        *has_opposite = true;
    }
    return &table[at];
}

void gb_svm_merge_duplicates(gb_svm_training *t) {
    if (t->problem->task != GB_SVM_CLASSIFY)
        return;
    const double *labels = t->problem->targets;
    gb_svm_variables *all = &t->all;
    uint32_t *twins = t->scratch.places;
    size_t twin_count = 0;
    memset(t->scratch.table, 0xff, 2 * t->count * sizeof *t->scratch.table);
    for (uint32_t row = 0; row < t->count; row++) {
        bool has_opposite = false;
        uint32_t *leader = find(t, row, labels[row], &has_opposite);
        if (*leader == NOBODY) {
            t->leaders[row] = *leader = row;
            if (has_opposite)
                twins[twin_count++] = row;
            continue;
        }
        t->leaders[row] = *leader;
        all->lower[*leader] += all->lower[row];
        all->upper[*leader] += all->upper[row];
        all->lower[row] = all->upper[row] = 0;
        t->merged = true;
    }
    for (size_t i = 0; i < twin_count; i++) {
        uint32_t row = twins[i], twin = *find(t, row, -labels[row], &(bool){false});
        double size = fmin(all->upper[row] - all->lower[row], all->upper[twin] - all->lower[twin]);
        /* They cancel, so until they are parted they can count as no change from the start. */
        all->beta[row] = t->anchor.beta[row] = labels[row] * size;
        all->beta[twin] = t->anchor.beta[twin] = labels[twin] * size;
        t->merged = true;
    }
    if (t->merged) {
        t->arithmetic = GB_SVM_HALF;
        t->error = INFINITY;
        gb_svm_assess(t);
    }
}

/* Fills rows to their bound one after another, which makes the fewest support vectors. */
void gb_svm_part_duplicates(gb_svm_training *t) {
    if (!t->merged)
        return;
    double *beta = t->all.beta;
    for (size_t row = t->count; row-- > 0;) {
        bool positive = t->problem->targets[row] > 0;
        double own_bound = positive ? t->problem->c_positive : -t->problem->c_negative;
        double *bounds = positive ? t->all.upper : t->all.lower;
        size_t leader = t->leaders[row];
        /* A full group is told apart, because its bound is a rounded sum. */
        bool full = beta[leader] == bounds[leader];
        double share = full || fabs(beta[leader]) > fabs(own_bound) ? own_bound : beta[leader];
        bounds[leader] -= own_bound;
        beta[leader] = full ? bounds[leader] : beta[leader] - share;
        beta[row] = share;
        bounds[row] = own_bound;
    }
    memset(t->anchor.beta, 0, t->count * sizeof *t->anchor.beta);
    t->merged = false;
    gb_svm_assess(t);
}
