/* Finding options by name, reading a command line, and printing help. */
#include "base/options.h"

#include "base/host.h"
#include "base/option_values.h"
#include "base/status.h"

#include <ctype.h>
#include <string.h>

enum { NAME_SIZE = 64, HELP_COLUMN = 26, HELP_WIDTH = 100 };

/* Declares `group` and `row`. */
#define EACH_ROW(groups)                                                                           \
    for (const option_group *group = (groups); group && group->rows; group++)                      \
        for (const option *row = group->rows; row->name; row++)

static size_t edit_distance(const char *a, const char *b) {
    size_t length = gb_min(strlen(b), NAME_SIZE), costs[NAME_SIZE + 1];
    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (; *a; a++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)*a) != b[j - 1]);
            diagonal = costs[j];
            costs[j] = gb_min(replace, gb_min(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[length];
}

const char *nearer_word(const char *typed, const char *candidate, const char *best) {
    size_t distance = edit_distance(typed, candidate);
    bool near = distance <= gb_min(2, strlen(candidate) / 2);
    return near && (!best || distance < edit_distance(typed, best)) ? candidate : best;
}

static gb_status set_row(const option *row, void *target, const char *text) {
    if (!target)
        return GB_OK;
    gb_status status = option_parse_value(row, text, (char *)target + row->offset);
    return status == GB_OK ? GB_OK : gb_fail(status, "--%s: %s", row->name, gb_last_error());
}

gb_status options_reset(const option_group *groups) {
    EACH_ROW(groups) {
        if (row->initial)
            GB_TRY(set_row(row, group->target, row->initial));
    }
    return GB_OK;
}

const option *options_find(const option_group *groups, const char *name) {
    EACH_ROW(groups) {
        if (strcmp(row->name, name) == 0)
            return row;
    }
    return NULL;
}

static gb_status refuse_name(const option_group *groups, const char *name) {
    const char *meant = NULL;
    EACH_ROW(groups) {
        meant = nearer_word(name, row->name, meant);
    }
    return meant ? gb_fail(GB_INVALID, "unknown option --%s; did you mean --%s?", name, meant)
                 : gb_fail(GB_INVALID, "unknown option --%s", name);
}

gb_status options_set(const option_group *groups, const char *name, const char *text) {
    EACH_ROW(groups) {
        if (strcmp(row->name, name) == 0)
            GB_TRY(set_row(row, group->target, text));
    }
    return options_find(groups, name) ? GB_OK : refuse_name(groups, name);
}

/* Finds the row that a word names, and the value that is attached to it, if any. */
static gb_status identify(const option_group *groups, const char *word, const option **found,
                          const char **value) {
    if (word[1] != '-') {
        EACH_ROW(groups) {
            if (row->letter == word[1] && !word[2]) {
                *found = row;
                return GB_OK;
            }
        }
        return options_find(groups, word + 1)
                   ? gb_fail(GB_INVALID, "unknown option %s; did you mean -%s?", word, word)
                   : gb_fail(GB_INVALID, "unknown option %s", word);
    }
    char name[NAME_SIZE];
    size_t length = strcspn(word, "=");
    snprintf(name, sizeof name, "%.*s", (int)length - 2, word + 2);
    *value = word[length] ? word + length + 1 : NULL;
    *found = options_find(groups, name);
    return *found ? GB_OK : refuse_name(groups, name);
}

gb_status options_parse(const option_group *groups, int count, char **words, int *operand_count) {
    int operands = 0;
    bool options_over = false;
    for (int at = 0; at < count; at++) {
        char *word = words[at];
        if (!options_over && strcmp(word, "--") == 0) {
            options_over = true;
        } else if (options_over || word[0] != '-' || !word[1]) {
            if (!operand_count)
                return gb_fail(GB_INVALID, "unexpected argument '%s'", word);
            words[operands++] = word;
        } else {
            const option *row = NULL;
            const char *value = NULL;
            GB_TRY(identify(groups, word, &row, &value));
            if (!value && row->type == OPTION_FLAG)
                value = "true";
            if (!value && (at + 1 == count || strncmp(words[at + 1], "--", 2) == 0))
                return gb_fail(GB_INVALID, "%s needs a value", word);
            GB_TRY(options_set(groups, row->name, value ? value : words[++at]));
        }
    }
    if (operand_count)
        *operand_count = operands;
    return GB_OK;
}

gb_status options_preview(const option_group *groups, int count, char *const *words,
                          bool (*is_wanted)(const char *word), const char **operand) {
    bool options_over = false;
    for (int at = 0; at < count; at++) {
        const option *row = NULL;
        const char *word = words[at], *value = NULL;
        if (!options_over && strcmp(word, "--") == 0) {
            options_over = true;
        } else if (options_over || word[0] != '-' || !word[1]) {
            *operand = !*operand && is_wanted(word) ? word : *operand;
        } else if (identify(groups, word, &row, &value) == GB_OK && row->type != OPTION_FLAG &&
                   (value || (at + 1 < count && strncmp(words[at + 1], "--", 2) != 0))) {
            GB_TRY(options_set(groups, row->name, value ? value : words[++at]));
        }
    }
    return GB_OK;
}

static void print_wrapped(FILE *out, int column, const char *text) {
    if (column > HELP_COLUMN - 2) {
        fputc('\n', out);
        column = 0;
    }
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column >= HELP_COLUMN && column + 1 + length > HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
                          length, text);
        text += length + strspn(text + length, " ");
    }
    fputc('\n', out);
}

static void print_row(FILE *out, const option *row) {
    char choices[GB_MESSAGE_SIZE / 2] = "", text[2 * GB_MESSAGE_SIZE];
    int column = row->letter ? fprintf(out, "  -%c, --%s", row->letter, row->name)
                             : fprintf(out, "  --%s", row->name);
    if (row->type != OPTION_FLAG)
        column += fprintf(out, " %s", row->value_name ? row->value_name : "VALUE");
    if (row->choices)
        option_list_choices(row, ~0U, ", ", choices, sizeof choices);
    snprintf(text, sizeof text, "%s%s%s%s%s%s", row->help ? row->help : "", *choices ? ": " : "",
             choices, row->initial ? " (default " : "", row->initial ? row->initial : "",
             row->initial ? ")" : "");
    print_wrapped(out, column, text);
}

void options_print_help(FILE *out, const option_group *groups) {
    EACH_ROW(groups) {
        if (options_find(groups, row->name) == row)
            print_row(out, row);
    }
}
