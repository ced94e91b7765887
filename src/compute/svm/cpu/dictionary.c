#include "compute/svm/cpu/dictionary.h"

#include "base/status.h"

#include <stdlib.h>

/* A table with a place for every column is used as it is. A smaller one is hashed. */
static struct svm_entry *entry_of(const svm_dictionary *self, uint32_t column) {
    size_t size = (size_t)1 << self->table_bits;
    size_t place = size >= self->rows.features
                       ? column
                       : column * 0x9e3779b97f4a7c15U >> (64 - self->table_bits);
    while (self->table[place].number && self->table[place].column != column)
        place = (place + 1) & (size - 1);
    return &self->table[place];
}

uint32_t gb_svm_column_number(const svm_dictionary *dictionary, uint32_t column) {
    return entry_of(dictionary, column)->number;
}

gb_status gb_svm_dictionary_open(svm_dictionary *dictionary, const gb_rows *rows) {
    size_t non_zeros = gb_rows_size(rows);
    *dictionary = (svm_dictionary){.rows = *rows, .table_bits = 1};
    while ((size_t)1 << dictionary->table_bits < gb_min(rows->features, 2 * non_zeros))
        dictionary->table_bits++;
    dictionary->table = calloc((size_t)1 << dictionary->table_bits, sizeof *dictionary->table);
    dictionary->numbers = gb_host_allocate(non_zeros, sizeof(uint32_t));
    if (!dictionary->table || !dictionary->numbers)
        return gb_fail(GB_NO_MEMORY, "out of host memory for %zu non-zeros", non_zeros);
    for (size_t i = 0; i < non_zeros; i++) {
        struct svm_entry *entry = entry_of(dictionary, rows->columns[i]);
        if (entry->number == 0)
            *entry = (struct svm_entry){rows->columns[i], (uint32_t)++dictionary->used};
        dictionary->numbers[i] = entry->number;
    }
    return GB_OK;
}

static void free_panels(svm_dictionary *self) {
    for (size_t i = 0; i < self->panel_count; i++) {
        free(self->panels[i].values);
        free(self->panels[i].lines);
        free(self->panels[i].numbers);
    }
    free(self->panels);
    self->panels = NULL;
    self->panel_count = self->panel_lines = 0;
}

void gb_svm_dictionary_close(svm_dictionary *dictionary) {
    free_panels(dictionary);
    free(dictionary->numbers);
    free(dictionary->table);
}

gb_status gb_svm_dictionary_reserve(svm_dictionary *dictionary, size_t threads,
                                    const gb_rows *scattered) {
    size_t longest = 0;
    for (size_t i = 0; i < scattered->rows; i++)
        longest = gb_max(longest, scattered->starts[i + 1] - scattered->starts[i]);
    size_t lines =
        SVM_FIRST_FEATURE_LINE +
        gb_min(gb_min(dictionary->used, gb_rows_size(scattered)), SVM_WIDEST_PANEL * longest);
    if (threads <= dictionary->panel_count && lines <= dictionary->panel_lines)
        return GB_OK;
    free_panels(dictionary);
    dictionary->panels = gb_host_allocate(threads, sizeof *dictionary->panels);
    if (!dictionary->panels)
        return GB_NO_MEMORY;
    while (dictionary->panel_count < threads) {
        svm_scattered *panel = &dictionary->panels[dictionary->panel_count++];
        *panel =
            (svm_scattered){.values = gb_host_allocate(lines, SVM_WIDEST_PANEL * sizeof(float)),
                            .lines = calloc(dictionary->used + 1, sizeof(uint32_t)),
                            .numbers = gb_host_allocate(lines, sizeof(uint32_t))};
        if (!panel->values || !panel->lines || !panel->numbers)
            return gb_fail(GB_NO_MEMORY, "out of host memory for %zu sparse columns", lines);
    }
    dictionary->panel_lines = lines;
    return GB_OK;
}
