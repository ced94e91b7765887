/* Each timing followed over many runs, machine by machine, with its lasting steps. */
#ifndef ANALYSIS_HISTORY_H
#define ANALYSIS_HISTORY_H

#include "analysis/comparison.h"
#include "analysis/steps.h"

/* The first member of a history's own JSON, which may lie among the results. */
#define HISTORY_SCHEMA_NAME "history_schema"

typedef struct {
    const char *id, *timing;
    const char *implementation; /* NULL for the timing as a whole */
    const char *label;          /* TIMING, or TIMING/IMPLEMENTATION */
} history_subject;

typedef struct {
    size_t subject;
    double seconds;
    const char *checksum, *fastest; /* of the input; the implementation. Either may be NULL */
} history_reading;

typedef struct {
    const char *file, *revision, *date; /* the last two may be NULL */
    results kept;                       /* the file's facts, and no cases */
    history_reading *readings;
    size_t reading_count;
    size_t given; /* its place among the files */
    size_t machine;
    size_t turn; /* among that machine's runs */
} history_run;

typedef struct {
    const char *name; /* for people; no two share one */
    size_t first, last, run_count;
} history_machine;

typedef struct {
    const history_run *run;
    const history_reading *reading;
} history_point;

typedef struct {
    const history_subject *subject;
    const history_machine *machine;
    history_point *points;
    stretch *stretches;
    size_t point_count, stretch_count;
    size_t first_change, change_count; /* its part of the history's list */
} history_line;

typedef struct {
    const history_line *line;
    const stretch *after;  /* and after[-1] came before */
    fact_change *together; /* what else changed at that point */
    size_t together_count;
    bool is_alarm; /* a recent slowdown that still stands */
} history_change;

typedef struct {
    thresholds thresholds;
    uint64_t recent_runs; /* within which a slowdown is an alarm; 0 is never */
} history_rules;

/* Starts zeroed. */
typedef struct {
    history_run *runs; /* oldest first */
    history_subject *subjects;
    history_machine *machines;
    history_line *lines;
    history_change *changes;
    struct history_skip {
        const char *file, *reason;
    } * skipped;
    size_t run_count, subject_count, machine_count, line_count, change_count, skipped_count;
    size_t alarm_count;
    uint64_t recent_runs;
    name_index subject_index;
    name_index text_index; /* of the texts that thousands of readings share */
    results store;         /* owns the memory; its warnings are the notes for the reader */
} history;

/* history_read.c. Each name is a result file, or a folder for all .json files below it. A file that
 * cannot be read is listed in `skipped`. */
gb_status history_read(history *all, char *const *names, size_t count);
void history_free(history *all);

/* Orders the runs and finds the lines and their steps. GB_INVALID where there is nothing to follow.
 */
gb_status history_analyse(history *all, const history_rules *rules);

/* history_machines.c. Gives each of the ordered runs its machine and its turn. */
gb_status history_find_machines(history *all);

/* The run's revision or, without one, its file. */
const char *history_run_name(const history_run *run);

#endif
