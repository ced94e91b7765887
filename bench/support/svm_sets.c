#include "bench/support/svm_sets.h"

#include <math.h>
#include <string.h>

enum { PAPER_STREAM = 2, RINGS_STREAM = 3, RINGS_FLIP_ONE_IN = 20 };
enum { VALUES, LABELS }; /* each has a stream of its own */
static const double PAPER_MEAN = 0.018, PAPER_DEVIATION = 0.1;

static bool is_positive(const gb_file *file, uint64_t key, size_t row) {
    uint64_t bits = gb_random_bits(gb_random_bits(key, LABELS), row);
    if (file->stream == PAPER_STREAM)
        return bits >> 63;
    /* In whole steps each term is exact, so the sum is the same everywhere. */
    double excess = 0;
    for (size_t i = 0; i < file->columns; i++) {
        int64_t x = llround(GB_RANDOM_SCALE *
                            gb_random(gb_random_bits(key, VALUES), row * file->columns + i));
        excess += (double)(3 * x * x - (int64_t)GB_RANDOM_SCALE * GB_RANDOM_SCALE);
    }
    return (excess > 0) != (bits % RINGS_FLIP_ONE_IN == 0);
}

static char *write_rows(const gb_file *file, uint64_t key, size_t first, size_t count, char *text) {
    uint64_t value_key = gb_random_bits(key, VALUES);
    for (size_t row = first; row < first + count; row++) {
        bool positive = is_positive(file, key, row);
        text = stpcpy(text, positive ? "+1" : "-1");
        for (size_t column = 0, i = row * file->columns; column < file->columns; column++, i++) {
            *text++ = ' ';
            text = gb_write_count(text, column + 1);
            *text++ = ':';
            text = gb_write_decimals(text, file->stream == PAPER_STREAM
                                               ? (positive ? PAPER_MEAN : -PAPER_MEAN) +
                                                     gb_random_normal(value_key, i, PAPER_DEVIATION)
                                               : gb_random(value_key, i));
        }
        *text++ = '\n';
    }
    return text;
}

void svm_make_set(gb_file *file, svm_distribution distribution) {
    double columns = (double)file->columns;
    double added =
        3 + columns; /* to a matrix's row: the label and the colons, and then the indices */
    for (int digit = 0; pow(10, digit) <= columns; digit++)
        added += columns + 1 - pow(10, digit);
    file->kind = distribution == SVM_RINGS ? "svm-rings" : "svm-paper";
    file->stream = distribution == SVM_RINGS ? RINGS_STREAM : PAPER_STREAM;
    file->extension = "libsvm";
    file->items = file->rows;
    file->item_room = (file->columns + 1) * 2 * (GB_NUMBER_ROOM + 1);
    file->expected_bytes += added * (double)file->rows;
    file->write = write_rows;
}
