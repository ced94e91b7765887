/* The variables are dealt into a few times as many groups as are wanted, and only each group's
 * steepest competes. That misses few of the true leaders, and needs no branch. A score carries its
 * variable's position in its low bits. */
#include "compute/svm/cpu/violators.h"

#include <string.h>

enum { GROUPS = 768 };

static inline double tagged(double score, uint64_t position) {
    uint64_t bits;
    memcpy(&bits, &score, sizeof bits);
    bits = (bits & ~(uint64_t)UINT32_MAX) | position;
    memcpy(&score, &bits, sizeof bits);
    return score;
}

static uint32_t position_of(double score) {
    uint64_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint32_t)bits;
}

/* Moves the scores above `pivot` to the front of [begin, end), and returns where they end. */
static size_t partition(double *scores, size_t begin, size_t end, double pivot) {
    size_t split = begin;
    for (size_t i = begin; i < end; i++) {
        double score = scores[i];
        scores[i] = scores[split];
        scores[split] = score;
        split += score > pivot;
    }
    return split;
}

/* Quickselect over distinct scores: the highest `wanted` come first. */
static void select_highest(double *scores, size_t count, size_t wanted) {
    for (size_t begin = 0, end = count; begin < wanted && wanted < end;) {
        size_t middle = begin + (end - begin) / 2;
        double pivot = scores[middle];
        scores[middle] = scores[end - 1];
        size_t split = partition(scores, begin, end - 1, pivot);
        scores[end - 1] = scores[split];
        scores[split] = pivot;
        if (split < wanted)
            begin = split + 1;
        else
            end = split;
    }
}

size_t gb_svm_find_violators(const svm_active *active, svm_side side, svm_extremes extremes,
                             const uint8_t *taken, size_t wanted, uint32_t *positions) {
    const double *offsets = side == SVM_RISING ? active->rise : active->fall;
    double sign = side == SVM_RISING ? 1 : -1, middle = svm_middle(extremes), best[GROUPS];
    for (size_t group = 0; group < GROUPS; group++)
        best[group] = -INFINITY;
    for (size_t first = 0; first < active->count; first += GROUPS) {
        size_t length = gb_min(GROUPS, active->count - first);
        for (size_t group = 0; group < length; group++) {
            size_t i = first + group;
            /* A tag turns the infinite score at a bound into NaN, which never wins either. */
            double score = tagged(sign * (active->gradients[i] + offsets[i] - middle), i);
            best[group] = score > best[group] ? score : best[group];
        }
    }
    size_t count = 0;
    for (size_t group = 0; group < GROUPS; group++)
        if (isfinite(best[group]) && !taken[position_of(best[group])])
            best[count++] = best[group];
    select_highest(best, count, wanted);
    count = gb_min(count, wanted);
    for (size_t i = 0; i < count; i++)
        positions[i] = position_of(best[i]);
    return count;
}
