/* Which rows a round works on. The card waits meanwhile, so each pass over all rows is a vector
 * loop that sets flags, and lists are made from the flags 64 at a time. */
#include "compute/svm/cuda/training.h"

#include <math.h>
#include <string.h>

enum { FREE_BIT, RISER_BIT, FALLER_BIT };

/* A key's last bits break ties, in an order that samples sorted data evenly. */
enum { TIE_BITS = 12 };

size_t gb_svm_list_flagged(const gb_svm_training *t, int bit, uint32_t *places) {
    size_t listed = 0;
    for (size_t first = 0; first < t->count; first += GB_SVM_GROUP) {
        uint64_t words[GB_SVM_GROUP / 8], mask = 0;
        memcpy(words, t->scratch.flags + first, sizeof words);
        for (int i = 0; i < GB_SVM_GROUP / 8; i++) /* the product collects a bit from each byte */
            mask |= (words[i] >> bit & 0x0101010101010101u) * 0x0102040810204080u >> 56 << 8 * i;
        for (; mask; mask &= mask - 1)
            places[listed++] = (uint32_t)first + (uint32_t)__builtin_ctzll(mask);
    }
    return listed;
}

static bool is_free(const gb_svm_variables *variables, size_t i) {
    double beta = variables->beta[i];
    return beta != 0 && beta > variables->lower[i] && beta < variables->upper[i];
}

/* Flags each row, and gives it a key that orders the rows by their violation. */
GB_VECTOR_CLONES static void rank_rows(const gb_svm_training *t, double level, float margin,
                                       uint8_t *restrict flags, int32_t *restrict keys) {
    const gb_svm_variables all = t->all;
    double epsilon = t->problem->epsilon, per_gap = 1 / gb_svm_gap(t);
    for (size_t i = 0, count = t->count; i < count; i++) {
        double beta = all.beta[i], excess = all.slope[i] - level;
        double rise = excess - (beta >= 0 ? epsilon : -epsilon);
        double fall = (beta > 0 ? epsilon : -epsilon) - excess;
        rise += beta < all.upper[i] ? 0 : -INFINITY;
        fall += beta > all.lower[i] ? 0 : -INFINITY;
        float up = (float)(rise * per_gap), down = (float)(fall * per_gap);
        float violation = up > down ? up : down;
        int32_t bits, side = up > down ? 1 << RISER_BIT : 1 << FALLER_BIT;
        memcpy(&bits, &violation, sizeof bits);
        bits ^= bits < 0 ? INT32_MAX : 0;
        keys[i] =
            (bits & -(1 << TIE_BITS)) | (int32_t)((uint32_t)i * 0x9e3779b1u >> (32 - TIE_BITS));
        bool inside = (beta != 0) & (beta < all.upper[i]) & (beta > all.lower[i]);
        flags[i] = (uint8_t)((violation > -margin ? side : 0) | inside << FREE_BIT);
    }
}

/* All free rows if that leaves room, and otherwise the latest to have joined. */
static void keep_free_rows(gb_svm_training *t, size_t capacity) {
    gb_svm_working_set *set = &t->set;
    if (capacity >= t->count || t->standing.free_rows <= capacity / 4 * 3) {
        set->count = gb_svm_list_flagged(t, FREE_BIT, set->members);
    } else {
        size_t free_rows = 0;
        for (size_t i = 0; i < set->count; i++)
            if (is_free(&t->all, set->members[i]))
                set->members[free_rows++] = set->members[i];
        set->count = gb_min(free_rows, capacity / 2);
        memmove(set->members, set->members + free_rows - set->count,
                set->count * sizeof *set->members);
    }
    for (size_t i = 0; i < set->count; i++)
        t->scratch.flags[set->members[i]] = 0;
}

GB_VECTOR_CLONES static size_t count_above(const int32_t *keys, size_t count, int32_t bar) {
    uint32_t above = 0;
    for (size_t i = 0; i < count; i++)
        above += keys[i] > bar;
    return above;
}

/* Admits the `wanted` places with the largest keys, by bisection on the bar that they must clear.
 */
static void admit(gb_svm_training *t, const uint32_t *places, size_t count, size_t wanted) {
    uint32_t *members = t->set.members + t->set.count;
    t->set.count += wanted;
    if (wanted == count) {
        memcpy(members, places, count * sizeof *places);
        return;
    }
    int32_t *keys = t->scratch.chosen_keys;
    for (size_t i = 0; i < count; i++)
        keys[i] = t->scratch.keys[places[i]];
    int64_t low = INT32_MIN, bar = INT32_MAX;
    size_t ties = wanted;
    while (low < bar && ties > 0) {
        int32_t middle = (int32_t)(low + (bar - low) / 2);
        size_t above = count_above(keys, count, middle);
        if (above > wanted) {
            low = (int64_t)middle + 1;
        } else {
            bar = middle;
            ties = wanted - above;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (keys[i] < bar || (keys[i] == bar && ties == 0))
            continue;
        ties -= keys[i] == bar;
        *members++ = places[i];
    }
}

/* Half of the newcomers want to rise and half to fall, so that each finds a partner. */
static void admit_violators(gb_svm_training *t, size_t newcomers) {
    uint32_t *places = t->scratch.places;
    size_t risers = gb_svm_list_flagged(t, RISER_BIT, places);
    size_t fallers = gb_svm_list_flagged(t, FALLER_BIT, places + risers);
    size_t rising = gb_min(risers, newcomers - gb_min(fallers, newcomers / 2));
    admit(t, places, risers, rising);
    admit(t, places + risers, fallers, gb_min(fallers, newcomers - rising));
}

/* In regression each coefficient keeps to one side of zero for the round. On that side |beta| is
 * linear, so the solvers see the same problem as in classification. */
static void gather(gb_svm_training *t, double level) {
    gb_svm_working_set *set = &t->set;
    double epsilon = t->problem->epsilon;
    for (size_t i = 0; i < set->count; i++) {
        size_t place = set->members[i];
        double beta = t->all.beta[place], slope = t->all.slope[place];
        bool positive = epsilon > 0 && (beta != 0 ? beta > 0 : slope > level);
        bool negative = epsilon > 0 && !positive;
        set->rows[i] = gb_svm_sample_of(t, place);
        set->variables.beta[i] = beta;
        set->variables.slope[i] = positive ? slope - epsilon : slope + epsilon;
        set->variables.lower[i] = positive ? 0 : t->all.lower[place];
        set->variables.upper[i] = negative ? 0 : t->all.upper[place];
    }
}

void gb_svm_choose_set(gb_svm_training *t, size_t capacity, size_t newcomers, double margin) {
    /* Strictly inside the gap, so that the worst pair are both violators. */
    double inset = 0.01 * gb_svm_gap(t);
    double level =
        fmin(fmax(t->standing.level, t->standing.bottom + inset), t->standing.top - inset);
    rank_rows(t, level, (float)margin, t->scratch.flags, t->scratch.keys);
    keep_free_rows(t, capacity);
    admit_violators(t, gb_min(newcomers, capacity - t->set.count));
    gather(t, level);
}

/* Gives what is left of `surplus` after taking it from the working set's rows. */
static double absorb(gb_svm_working_set *set, double surplus, bool only_free) {
    gb_svm_variables *v = &set->variables;
    for (size_t i = 0; i < set->count && surplus != 0; i++) {
        if (only_free && !is_free(v, i))
            continue;
        double wish = v->beta[i] - surplus;
        v->beta[i] = fmin(fmax(wish, v->lower[i]), v->upper[i]);
        surplus = v->beta[i] - wish;
    }
    return surplus;
}

void gb_svm_accept_set(gb_svm_training *t) {
    gb_svm_working_set *set = &t->set;
    double surplus = 0, size = 0;
    for (size_t i = 0; i < set->count; i++) {
        surplus += set->variables.beta[i] - t->all.beta[set->members[i]];
        size += fabs(set->variables.beta[i]);
    }
    /* Rounding alone is no reason to move a row, least of all off its bound. */
    if (fabs(surplus) > 1e-14 * size)
        surplus = absorb(set, surplus, true);
    if (fabs(surplus) > 1e-12 * size)
        absorb(set, surplus, false);
    for (size_t i = 0; i < set->count; i++)
        t->all.beta[set->members[i]] = set->variables.beta[i];
}
