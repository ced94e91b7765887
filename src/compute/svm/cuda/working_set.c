/* Which rows a round works on. */
#include "compute/svm/cuda/training.h"

#include <math.h>
#include <string.h>

/* Ties are broken by place * SCRAMBLE, which samples sorted data evenly and can be undone. */
static const uint32_t SCRAMBLE = 0x9e3779b1u, UNSCRAMBLE = 0x0e8b2f51u;
static const uint32_t NOBODY = UINT32_MAX;

enum { LONGEST_SEARCH = 8 };

/* Equal rows with opposite labels cancel in K beta, so nothing stops them short of a bound, and a
 * gradient method would need many steps to get there. This is only a start: a false match is as
 * feasible as a true one. */
void gb_svm_start_from_twins(gb_svm_training *t) {
    const double *targets = t->problem->targets;
    double bound = fmin(t->problem->c_positive, t->problem->c_negative);
    uint32_t *heads = t->set.members, *next = t->set.rows;
    memset(heads, 0xff, t->count * sizeof *heads);
    for (size_t i = 0; i < t->count; i++) {
        uint32_t *head = &heads[(t->hashes[i] >> 32) * t->count >> 32], *link = head;
        int searched = 0;
        while (*link != NOBODY && ++searched < LONGEST_SEARCH &&
               (t->hashes[*link] != t->hashes[i] || targets[*link] == targets[i]))
            link = &next[*link];
        if (*link == NOBODY || searched == LONGEST_SEARCH) {
            next[i] = *head;
            *head = (uint32_t)i;
            continue;
        }
        t->all.beta[i] = targets[i] * bound;
        t->all.beta[*link] = -targets[i] * bound;
        t->arithmetic = GB_SVM_HALF; /* the slopes are right, but that is not proven */
        t->error = INFINITY;
        *link = next[*link];
    }
}

static bool is_free(const gb_svm_variables *variables, size_t i) {
    double beta = variables->beta[i];
    return (beta != 0) & (beta > variables->lower[i]) & (beta < variables->upper[i]);
}

/* All free rows if that leaves room, and otherwise the latest to have joined. */
static size_t keep_free_rows(gb_svm_training *t, size_t capacity) {
    gb_svm_working_set *set = &t->set;
    size_t kept = 0;
    if (t->standing.free_rows <= capacity / 4 * 3) {
        for (size_t i = 0; i < t->count; i++) {
            set->members[kept] = (uint32_t)i;
            kept += set->is_kept[i] = is_free(&t->all, i);
        }
        return kept;
    }
    for (size_t i = 0; i < set->count; i++)
        if (is_free(&t->all, set->members[i]))
            set->members[kept++] = set->members[i];
    size_t retired = kept - gb_min(kept, capacity / 2);
    memmove(set->members, set->members + retired, (kept -= retired) * sizeof *set->members);
    memset(set->is_kept, 0, t->count * sizeof *set->is_kept);
    for (size_t i = 0; i < kept; i++)
        set->is_kept[set->members[i]] = true;
    return kept;
}

static uint64_t key_of(float violation, size_t place) {
    uint32_t bits;
    memcpy(&bits, &violation, sizeof bits);
    bits ^= (0 - (bits >> 31)) | 0x80000000u; /* now ordered as the floats are */
    return (uint64_t)bits << 32 | (uint32_t)((uint32_t)place * SCRAMBLE);
}

/* Quickselect: brings the `wanted` largest keys, which all differ, to the front. */
static void bring_forward(uint64_t *keys, size_t count, size_t wanted) {
    uint64_t random = count;
    while (wanted > 0 && wanted < count) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        size_t chosen = (random >> 32) * count >> 32, larger = 0;
        uint64_t pivot = keys[chosen];
        keys[chosen] = keys[count - 1];
        for (size_t i = 0; i < count - 1; i++) {
            uint64_t key = keys[i];
            keys[i] = keys[larger];
            keys[larger] = key;
            larger += key > pivot;
        }
        keys[count - 1] = keys[larger];
        keys[larger] = pivot;
        size_t settled = wanted > larger ? larger + 1 : 0;
        keys += settled;
        wanted -= settled;
        count = settled ? count - settled : larger;
    }
}

static void admit(gb_svm_working_set *set, uint64_t *keys, size_t count, size_t wanted) {
    bring_forward(keys, count, wanted);
    for (size_t i = 0; i < wanted; i++)
        set->members[set->count++] = (uint32_t)keys[i] * UNSCRAMBLE;
}

/* Half of the newcomers want to rise and half to fall, so that each finds a partner. */
static void admit_violators(gb_svm_training *t, double level, size_t newcomers, double margin) {
    const gb_svm_variables all = t->all;
    double epsilon = t->problem->epsilon, per_gap = 1 / gb_svm_gap(t);
    uint64_t *keys = t->set.keys;
    size_t risers = 0, fallers = 0, count = t->count;
    for (size_t i = 0; i < count; i++) {
        double beta = all.beta[i], excess = all.slope[i] - level;
        excess -= epsilon * ((beta > 0) - (beta < 0));
        bool rises = (beta == all.lower[i]) | ((beta < all.upper[i]) & (excess >= 0));
        double violation = ((2 * rises - 1) * excess - epsilon * (beta == 0)) * per_gap;
        bool wanted = !t->set.is_kept[i] & (violation > -margin);
        keys[risers] = keys[count - fallers] = key_of((float)violation, i);
        risers += wanted & rises;
        fallers += wanted & !rises;
    }
    size_t rising = gb_min(risers, newcomers - gb_min(fallers, newcomers / 2));
    admit(&t->set, keys, risers, rising);
    admit(&t->set, keys + count + 1 - fallers, fallers, gb_min(fallers, newcomers - rising));
}

/* In regression each coefficient keeps to one side of zero for the round. On that side |beta| is
 * linear, so the solvers see the same problem as in classification. */
static void gather(gb_svm_training *t, double level) {
    gb_svm_working_set *set = &t->set;
    double epsilon = t->problem->epsilon;
    for (size_t i = 0; i < set->count; i++) {
        size_t place = set->members[i];
        double beta = t->all.beta[place], slope = t->all.slope[place];
        bool positive = epsilon > 0 && (beta != 0 ? beta > 0 : slope >= level);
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
    t->set.count = keep_free_rows(t, capacity >= t->count ? SIZE_MAX : capacity);
    admit_violators(t, level, gb_min(newcomers, capacity - t->set.count), margin);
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
