/* One option's value, from text and back to it. */
#include "base/option_values.h"

#include "base/number.h"
#include "base/status.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { WORD_SIZE = 64 };

int choice_index(const char *const *choices, const char *word) {
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(choices[i], word) == 0)
            return i;
    return -1;
}

void option_list_choices(const option *row, unsigned chosen, const char *separator, char *text,
                         size_t size) {
    size_t used = 0;
    text[0] = '\0';
    for (int i = 0; row->choices[i] && used < size; i++)
        if (chosen >> i & 1)
            used += (size_t)snprintf(text + used, size - used, "%s%s", used ? separator : "",
                                     row->choices[i]);
}

static gb_status parse_choice(const option *row, const char *word, int *index) {
    char known[GB_MESSAGE_SIZE / 2];
    if ((*index = choice_index(row->choices, word)) >= 0)
        return GB_OK;
    option_list_choices(row, ~0U, ", ", known, sizeof known);
    return gb_fail(GB_INVALID, "'%s' is not one of %s", word, known);
}

static gb_status parse_choices(const option *row, const char *text, unsigned *chosen) {
    *chosen = 0;
    do {
        char word[WORD_SIZE];
        int index = 0;
        text += strspn(text, " ");
        size_t length = strcspn(text, ","), kept = length;
        while (kept > 0 && text[kept - 1] == ' ')
            kept--;
        snprintf(word, sizeof word, "%.*s", (int)kept, text);
        GB_TRY(parse_choice(row, word, &index));
        *chosen |= 1U << index;
        text += length;
    } while (*text++ == ',');
    return GB_OK;
}

static gb_status check_range(const option *row, double value, const char *text) {
    if (value < row->min || (row->above_min && value == row->min))
        return gb_fail(GB_INVALID, "must be %s %.15g, not %s",
                       row->above_min ? "above" : "at least", row->min, text);
    if (row->max != 0 && value > row->max)
        return gb_fail(GB_INVALID, "must be at most %.15g, not %s", row->max, text);
    return GB_OK;
}

static gb_status parse_whole(const option *row, const char *text, uint64_t *value) {
    const char *end = text + strlen(text);
    io_number read = io_parse_count(text, end, value);
    if (read.outcome == IO_NUMBER_TOO_LARGE)
        return gb_fail(GB_INVALID, "%s is too large", text);
    if (read.outcome != IO_NUMBER_OK || read.end != end)
        return gb_fail(GB_INVALID, "'%s' is not a whole number of at least %.15g", text, row->min);
    return check_range(row, (double)*value, text);
}

static gb_status parse_real(const option *row, const char *text, double *value) {
    const char *end = text + strlen(text);
    io_number read = io_parse_double(text, end, value);
    if (read.outcome != IO_NUMBER_OK || read.end != end)
        return gb_fail(GB_INVALID, "'%s' is not a finite number such as 2 or 0.5", text);
    return check_range(row, *value, text);
}

static gb_status parse_flag(const char *text, bool *value) {
    static const char *const words[] = {"false", "true", NULL};
    int index = choice_index(words, text);
    *value = index == 1;
    return index >= 0 ? GB_OK : gb_fail(GB_INVALID, "'%s' is neither true nor false", text);
}

static gb_status add_text(const char *text, text_list *list) {
    if (list->count == TEXT_LIST_CAPACITY)
        return gb_fail(GB_INVALID, "can be given at most %d times", TEXT_LIST_CAPACITY);
    list->items[list->count++] = text;
    return GB_OK;
}

gb_status option_parse_value(const option *row, const char *text, void *value) {
    if (!*text)
        return gb_fail(GB_INVALID, "the value is empty");
    switch (row->type) {
    case OPTION_FLAG:
        return parse_flag(text, value);
    case OPTION_WHOLE:
        return parse_whole(row, text, value);
    case OPTION_REAL:
        return parse_real(row, text, value);
    case OPTION_TEXT:
        *(const char **)value = text;
        return GB_OK;
    case OPTION_TEXTS:
        return add_text(text, value);
    case OPTION_CHOICE:
        return parse_choice(row, text, value);
    default:
        return parse_choices(row, text, value);
    }
}

static void format_value(const option *row, const void *value, char *text, size_t size) {
    char digits[IO_NUMBER_SIZE + 1];
    const text_list *list = value;
    text[0] = '\0';
    switch (row->type) {
    case OPTION_FLAG:
        snprintf(text, size, "%s", *(const bool *)value ? "true" : "false");
        break;
    case OPTION_WHOLE:
        snprintf(text, size, "%" PRIu64, *(const uint64_t *)value);
        break;
    case OPTION_REAL:
        *io_format_double(digits, *(const double *)value) = '\0';
        snprintf(text, size, "%s", digits);
        break;
    case OPTION_TEXT:
        if (*(const char *const *)value)
            snprintf(text, size, "%s", *(const char *const *)value);
        break;
    case OPTION_TEXTS:
        for (size_t i = 0, used = 0; i < list->count && used < size; i++)
            used +=
                (size_t)snprintf(text + used, size - used, "%s%s", i ? "," : "", list->items[i]);
        break;
    case OPTION_CHOICE:
        option_list_choices(row, 1U << *(const int *)value, "", text, size);
        break;
    default:
        option_list_choices(row, *(const unsigned *)value, ",", text, size);
    }
}

bool options_format(const option *row, const void *target, char *text, size_t size) {
    text_list initial = {0}; /* the largest of the types */
    char initial_text[GB_MESSAGE_SIZE];
    format_value(row, (const char *)target + row->offset, text, size);
    if (row->initial && option_parse_value(row, row->initial, &initial) != GB_OK)
        return true;
    format_value(row, &initial, initial_text, sizeof initial_text);
    return strcmp(text, initial_text) != 0;
}
