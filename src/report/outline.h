/* The runs' cases, arranged as the reader will meet them: a section for each workload and
 * precision, a row for each case, and within a row each run's measurement of it. */
#ifndef REPORT_OUTLINE_H
#define REPORT_OUTLINE_H

#include "report/markup/document.h"
#include "report/published.h"
#include "report/report.h"

/* In the order in which they were first added. Starts zeroed. */
typedef struct {
    const char **items;
    size_t count;
    name_index index;
} name_list;

/* The name's place, new or not. */
size_t names_add(document *page, name_list *list, const char *name);
bool names_have(const name_list *list, const char *name);
const char *names_joined(document *page, const name_list *list); /* "a, b", or NULL */

typedef struct {
    const char *id, *size;
    const char *parameters; /* or NULL */
    const char *label;      /* the size, with the parameters where they tell rows apart */
    double magnitude;       /* the product of the size's dimensions */
    const published_row *published;
    const case_result **cases; /* by run; never NULL: a run without it has every timing absent */
} outline_row;

typedef struct {
    name_list timings; /* those tried, in any row, on a device that was there; known ones first */
    bool has_gpu;
} section_run;

typedef struct {
    const char *workload, *precision;
    const char *name, *size_label, *result_label;
    const char *error_label, *note; /* or NULL */
    const char *title;     /* the name, the precision and the parameters that all rows share */
    const char *file_name; /* letters, digits, _ and - alone, and no other section's */
    const published_table *published; /* in a run of the paper */
    bool parameters_vary, has_errors, has_rivals;
    bool is_sweep; /* the rows differ in size alone, and each is larger than the last */
    outline_row *rows;
    size_t row_count;
    metric_description *metrics; /* those described and then any others, each with a label */
    size_t metric_count;
    section_run *runs;
} section;

typedef struct {
    const char *why_no_gpu; /* NULL if a GPU was used, or if none was asked for */
    bool has_gpu, has_errors, has_unchecked, has_peak_shares, has_rivals;
    size_t bad_count; /* timings or implementations that failed or were wrong */
} run_summary;

typedef struct {
    const results *runs;
    const char *const *sources;
    const char **names; /* of the machines; no two are the same */
    size_t run_count;
    bool is_paper, is_live;
    section *sections;
    size_t section_count;
    run_summary *summaries;               /* by run */
    run_summary together;                 /* whether any run has errors, rivals and so on */
    const results *against, *projections; /* see projection.h; or NULL */
    name_list timings;                    /* tried in any run */
} outline;

/* It lives as long as `page`, and has no sections if memory ran out. */
outline outline_of(document *page, const report_input *input);

/* survey.c. The last step of outline_of(). */
void outline_survey(document *page, outline *all);

/* The user's name for the machine, or else its host, its card, its file or its processor. */
const char *machine_name(const report_input *input, size_t run);

static inline const timing_result *timing_at(const section *part, size_t row, size_t run,
                                             const char *timing) {
    return case_timing(part->rows[row].cases[run], timing);
}

/* Whether the timing was tried, in any row, on a device that was there. */
bool section_has(const section *part, size_t run, const char *timing);
bool section_has_gpu(const section *part, size_t run);
/* The end-to-end timing that stands for the GPU: gpu, unless only another one was taken. */
const char *section_headline(const section *part, size_t run);
/* False where only timings were tried that this gpubench does not know. */
bool section_has_known(const section *part, size_t run);
/* Whether the timing belongs in the main table. */
bool section_features(const section *part, size_t run, const char *timing);
/* The implementations of a timing, where there are several to set side by side; else none. */
name_list section_rivals(document *page, const section *part, size_t run, const char *timing);
timing_list timing_rivals(const timing_result *timing);

/* NaN unless the timing is ok. */
double seconds_of(const timing_result *timing);
/* The share of gpu-plain's phases, taken together, that one of them has; or NaN. */
double phase_share(const case_result *measured, phase_kind phase);

#endif
