/* Options as rows of a table. The command line, suite files, help and case ids all read them. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "gpubench.h"

#include <stdint.h>
#include <stdio.h>

/* Each type names the field that receives the value. */
typedef enum {
    OPTION_FLAG,    /* bool */
    OPTION_WHOLE,   /* uint64_t, from min to max (no upper limit when max is 0) */
    OPTION_REAL,    /* double, finite, from min to max (no upper limit when max is 0) */
    OPTION_TEXT,    /* const char *, not copied; NULL when absent */
    OPTION_TEXTS,   /* text_list: the option may be repeated */
    OPTION_CHOICE,  /* int: an index into choices */
    OPTION_CHOICES, /* unsigned: a bit for each of the choices in a comma-separated list */
} option_type;

enum { TEXT_LIST_CAPACITY = 64 };

typedef struct {
    const char *items[TEXT_LIST_CAPACITY];
    size_t count;
} text_list;

/* A table ends with a row whose name is NULL. Fields are in the order that rows give them. */
typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* a short form, or 0 */
    option_type type;
    size_t offset;
    const char *initial; /* the default as a user would type it; NULL leaves the field zero */
    double min, max;
    bool above_min;             /* min itself is refused */
    const char *const *choices; /* ends with NULL */
    bool in_id; /* a problem parameter: a case's id names it unless at its default */
    const char *value_name, *help;
} option;

/* A table and the struct that it fills. A list of groups ends with rows NULL. Without a target
 * the options are known, and their values passed over. */
typedef struct {
    const option *rows;
    void *target;
} option_group;

/* Gives every row its default. The targets must start zeroed. */
gb_status options_reset(const option_group *groups);

/* The first row of that name, or NULL. */
const option *options_find(const option_group *groups, const char *name);

/* Sets `name` in every group that has it. An unknown name fails with the nearest known one. */
gb_status options_set(const option_group *groups, const char *name, const char *text);

/* Reads --name VALUE, --name=VALUE and -x VALUE. The other words, and all after "--", move to the
 * front of `words` and are counted in `operand_count`; NULL there refuses them. */
gb_status options_parse(const option_group *groups, int count, char **words, int *operand_count);

/* A first look at words whose other options depend on an operand. It sets the options that have
 * values and are known, and gives the first wanted word that is none of theirs, if `operand` was
 * NULL. */
gb_status options_preview(const option_group *groups, int count, char *const *words,
                          bool (*is_wanted)(const char *word), const char **operand);

/* Writes a row's value as a user would type it, and tells whether it differs from the default. */
bool options_format(const option *row, const void *target, char *text, size_t size);

void options_print_help(FILE *out, const option_group *groups);

/* The place of `word`, in any letter case, in a list that ends with NULL; or -1. */
int choice_index(const char *const *choices, const char *word);

/* Of `candidate` and `best` (which may be NULL), the one that `typed` more likely meant, or NULL
 * when it is far from both. */
const char *nearer_word(const char *typed, const char *candidate, const char *best);

#endif
