#include "compute/svm/classes.h"

#include "base/host.h"
#include "base/status.h"

#include <stdlib.h>

typedef struct {
    double label;
    uint32_t position; /* among the rows given */
    uint32_t first;    /* position of the label's first appearance: the key of its class */
} member;

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int by_label(const void *left, const void *right) {
    const member *a = left, *b = right;
    return a->label != b->label ? compare(a->label, b->label) : compare(a->position, b->position);
}

static int by_class(const void *left, const void *right) {
    const member *a = left, *b = right;
    return a->first != b->first ? compare(a->first, b->first) : compare(a->position, b->position);
}

/* Sorts rather than searches, so that many classes cost no more than few. Returns their number. */
static size_t sort_into_classes(member *members, size_t count) {
    qsort(members, count, sizeof *members, by_label);
    size_t classes = 0;
    for (size_t i = 0; i < count; i++) {
        bool opens = i == 0 || members[i].label != members[i - 1].label;
        members[i].first = opens ? members[i].position : members[i - 1].first;
        classes += opens;
    }
    /* With +1 first, the sign of a decision value is the label. */
    if (classes == 2 && members[0].label == -1 && members[count - 1].label == 1)
        for (size_t i = 0; i < count; i++)
            members[i].first = members[i].label < 0;
    qsort(members, count, sizeof *members, by_class);
    return classes;
}

gb_status gb_svm_group(const double *labels, const uint32_t *subset, size_t count,
                       gb_svm_classes *classes) {
    *classes = (gb_svm_classes){0};
    member *members = gb_host_allocate(count, sizeof *members);
    if (!members)
        return GB_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        members[i] = (member){.label = labels ? labels[subset ? subset[i] : i] : 0, .position = i};
    size_t class_count = sort_into_classes(members, count);

    classes->labels = gb_host_allocate(class_count, sizeof *classes->labels);
    classes->starts = gb_host_allocate(class_count + 1, sizeof *classes->starts);
    classes->rows = gb_host_allocate(count, sizeof *classes->rows);
    if (!classes->labels || !classes->starts || !classes->rows) {
        free(members);
        return GB_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || members[i].first != members[i - 1].first) {
            classes->labels[classes->count] = members[i].label;
            classes->starts[classes->count++] = i;
        }
        classes->rows[i] = subset ? subset[members[i].position] : members[i].position;
    }
    classes->starts[classes->count] = count;
    free(members);
    return GB_OK;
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
