/* Random folds, drawn as svm-train draws them with glibc, so that the two can be compared. */
#ifndef GB_SVM_FOLDS_H
#define GB_SVM_FOLDS_H

#include "compute/svm/classes.h"

#include <stdint.h>
#include <stdlib.h>

/* The sequence of rand(), without touching the process's own. It points into itself. */
typedef struct {
    int32_t state[32];
    struct random_data generator;
} gb_svm_dice;

static inline void gb_svm_seed(gb_svm_dice *dice, unsigned seed) {
    dice->generator = (struct random_data){0};
    initstate_r(seed, (char *)dice->state, sizeof dice->state, &dice->generator);
}

static inline void gb_svm_shuffle(gb_svm_dice *dice, uint32_t *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t draw;
        random_r(&dice->generator, &draw);
        size_t other = i + (size_t)draw % (count - i);
        uint32_t item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

typedef struct {
    size_t count;
    gb_svm_classes strata; /* each fold holds out an equal slice of each */
} gb_svm_folds;

/* At most one for each row. The strata need gb_svm_classes_free() also after a failure. */
gb_status gb_svm_draw_folds(gb_svm_task task, const double *labels, size_t rows, size_t count,
                            gb_svm_dice *dice, gb_svm_folds *folds);

/* Lists the rows to train on, whose number it gives, and then those held out, which may be none. */
size_t gb_svm_split(const gb_svm_folds *folds, size_t fold, uint32_t *rows);

#endif
