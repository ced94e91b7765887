/* What a reader needs besides the figures: whose they are, what went wrong, and what words mean. */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/outline.h"

/* `text` (which may be NULL), after the machine's name where there are several. */
const char *about_run(document *page, const outline *all, size_t run, const char *text);

/* Each machine in a line, and whether its run is incomplete or had no GPU. */
void add_introduction(document *page, const outline *all, bool with_reason);
/* The reason for each timing that is not ok. */
void add_problems(document *page, const outline *all, const section *part, size_t run);
/* Published speedups that disagree with their own times beyond rounding. */
void add_misprints(document *page, const section *part);
void add_crossovers(document *page, const outline *all);

bool has_warnings(const outline *all);
void add_warnings(document *page, const outline *all);
void add_short_warnings(document *page, const outline *all);

/* The words of the main tables, and those of the details. */
void add_legend(document *page, const outline *all);
void add_glossary(document *page, const outline *all);
void add_machine_table(document *page, const outline *all);
void add_method(document *page, const outline *all);

/* Sentences, or NULL. The hardware; that and each run's libraries in `part` or, for NULL, in the
 * paper's tables; what the workload says of its work and its error. */
const char *describe_cpu(document *page, const results *run);
const char *describe_machine(document *page, const results *run);
const char *describe_setting(document *page, const outline *all, const section *part);
const char *describe_work(document *page, const section *part);
/* What ±, "resident" and "error" mean in `part` or, for NULL, in all tables. */
const char *describe_columns(document *page, const outline *all, const section *part);
extern const char about_times[];

#endif
