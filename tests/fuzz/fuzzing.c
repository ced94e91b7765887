#include "tests/fuzz/fuzzing.h"

#include "base/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linked in the real one's place, so that a huge index is refused and not granted gigabytes. */
size_t little_memory(void) __asm__("__wrap_gb_host_available_memory");
size_t little_memory(void) {
    return 1 << 20;
}

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s is false; the last message is \"%s\"\n", file, line, condition,
            gb_last_error());
    abort();
}

const char *fuzz_file(const uint8_t *data, size_t size, size_t blank_lines) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    for (size_t i = 0; i < blank_lines; i++)
        fuzz_require(pwrite(descriptor, "\n", 1, (off_t)i) == 1);
    fuzz_require(pwrite(descriptor, data, size, (off_t)blank_lines) == (ssize_t)size);
    fuzz_require(ftruncate(descriptor, (off_t)(blank_lines + size)) == 0);
    return path;
}

char *fuzz_string(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    fuzz_require(text != NULL);
    return text;
}

bool fuzz_accepted(gb_status status, const char *path) {
    fuzz_require(status == GB_OK || (status == GB_INVALID && strstr(gb_last_error(), path)));
    return status == GB_OK;
}

void fuzz_compare(const io_matrix *a, const io_matrix *b, gb_precision precision) {
    fuzz_require(a->rows > 0 && a->columns > 0 && a->rows == b->rows && a->columns == b->columns);
    size_t count = a->rows * a->columns;
    fuzz_require(memcmp(a->values, b->values, count * gb_element_size(precision)) == 0);
    for (size_t i = 0; i < gb_min(count, 4096); i++)
        fuzz_require(isfinite(gb_element(a->values, precision, i)));
}

static void check_labels(const io_samples *first, const io_samples *second) {
    for (size_t i = 0; i < first->features.rows; i++) {
        double label = first->labels[i];
        fuzz_require(isfinite(label) && label == second->labels[i]);
        fuzz_require(!first->class_names ||
                     (label >= 0 && label < (double)first->class_name_count));
    }
}

void fuzz_samples(const uint8_t *data, size_t size, const io_samples_options *options) {
    io_samples first, second;
    const char *path = fuzz_file(data, size, 0);
    if (!fuzz_accepted(io_read_samples(path, options, &first), path))
        return;
    fuzz_require(io_read_samples(fuzz_file(data, size, 1 + size % 3), options, &second) == GB_OK);
    fuzz_compare(&first.features, &second.features, options->precision);
    fuzz_require(first.labels || options->label_optional);
    if (first.labels)
        check_labels(&first, &second);
    for (size_t i = 0; first.feature_names && i < first.features.columns; i++)
        fuzz_require(strcmp(first.feature_names[i], second.feature_names[i]) == 0);
    io_samples_free(&first);
    io_samples_free(&second);
}
