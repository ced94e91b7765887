#include "compute/svm/classes.h"

#include "base/host.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_BITS = 8 };

/* The labels met so far, hashed, so that many classes cost no more than few. */
typedef struct {
    double *labels;
    size_t count;
    uint32_t *slots; /* a label's number plus 1, or 0 */
    int bits;
} label_table;

static uint32_t *slot_of(const label_table *table, double label) {
    uint64_t key;
    label += 0; /* -0 is 0 */
    memcpy(&key, &label, sizeof key);
    size_t slot = (key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - table->bits);
    while (table->slots[slot] && table->labels[table->slots[slot] - 1] != label)
        slot = (slot + 1) & (((size_t)1 << table->bits) - 1);
    return &table->slots[slot];
}

static gb_status grow(label_table *table) {
    table->bits = table->slots ? table->bits + 1 : FIRST_SLOT_BITS;
    free(table->slots);
    table->slots = calloc((size_t)1 << table->bits, sizeof *table->slots);
    if (!table->slots)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    for (size_t i = 0; i < table->count; i++)
        *slot_of(table, table->labels[i]) = (uint32_t)i + 1;
    return GB_OK;
}

/* Numbers the classes in the order in which they first appear. */
static gb_status number_classes(label_table *table, const double *labels, const uint32_t *subset,
                                size_t count, uint32_t *numbers) {
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || 2 * table->count >= (size_t)1 << table->bits)
            GB_TRY(grow(table));
        double label = labels ? labels[subset ? subset[i] : i] : 0;
        uint32_t *slot = slot_of(table, label);
        if (*slot == 0) {
            table->labels[table->count++] = label;
            *slot = (uint32_t)table->count;
        }
        numbers[i] = *slot - 1;
    }
    /* With +1 first, the sign of a decision value is the label. */
    if (table->count == 2 && table->labels[0] == -1 && table->labels[1] == 1) {
        table->labels[0] = 1;
        table->labels[1] = -1;
        for (size_t i = 0; i < count; i++)
            numbers[i] ^= 1;
    }
    return GB_OK;
}

static gb_status sort_rows(const uint32_t *numbers, const uint32_t *subset, size_t count,
                           gb_svm_classes *classes) {
    size_t *starts = classes->starts = calloc(classes->count + 2, sizeof *starts);
    if (!starts)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    for (size_t i = 0; i < count; i++)
        starts[numbers[i] + 2]++;
    for (size_t i = 2; i <= classes->count; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        classes->rows[starts[numbers[i] + 1]++] = subset ? subset[i] : (uint32_t)i;
    return GB_OK;
}

gb_status gb_svm_group(const double *labels, const uint32_t *subset, size_t count,
                       gb_svm_classes *classes) {
    *classes = (gb_svm_classes){.labels = gb_host_allocate(count, sizeof(double)),
                                .rows = gb_host_allocate(count, sizeof(uint32_t))};
    uint32_t *numbers = gb_host_allocate(count, sizeof *numbers);
    label_table table = {.labels = classes->labels};
    gb_status status = GB_NO_MEMORY;
    if (classes->labels && classes->rows && numbers)
        status = number_classes(&table, labels, subset, count, numbers);
    classes->count = table.count;
    if (status == GB_OK)
        status = sort_rows(numbers, subset, count, classes);
    free(table.slots);
    free(numbers);
    return status;
}

void gb_svm_classes_free(gb_svm_classes *classes) {
    free(classes->labels);
    free(classes->starts);
    free(classes->rows);
    *classes = (gb_svm_classes){0};
}

gb_status gb_svm_require_two_classes(const double *labels, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (labels[i] != labels[0])
            return GB_OK;
    return gb_fail(GB_INVALID, "every row has the same label: there is only one class, and "
                               "classification needs at least two");
}

double gb_svm_bound(const gb_svm_parameters *parameters, double label) {
    double bound = parameters->c;
    for (size_t i = 0; i < parameters->weight_count; i++)
        if (parameters->weights[i].label == label)
            bound *= parameters->weights[i].weight;
    return bound;
}
