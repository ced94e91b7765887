/* Other tools' JSON as results. Those tools check no output, and the run is marked so. */
#ifndef RESULTS_IMPORTED_H
#define RESULTS_IMPORTED_H

#include "results/results.h"

/* Elapsed time, as another tool or `gate --wall` took it. */
#define TIMING_WALL "wall"
/* In place of a precision, which neither records. */
#define PRECISION_UNKNOWN "unknown"
/* The code of the warning on a run that gpubench's harness did not measure. */
#define WARNING_UNCHECKED "unchecked"

struct cJSON;

/* Each tool has a test of whether `root` is its file, and a reader that may assume so. */
bool gbench_wrote(const struct cJSON *root);
gb_status gbench_read(results *run, const struct cJSON *root);
bool nvbench_wrote(const struct cJSON *root);
gb_status nvbench_read(results *run, const struct cJSON *root);
/* Google Benchmark writes NaN and Infinity, which are not JSON. These become empty lists. */
void gbench_repair(char *text, size_t length);

/* The tool that measured the run, or NULL for gpubench's harness. */
const char *imported_tool(const results *run);

/* For the readers. */
gb_status imported_begin(results *run, const char *tool);
/* Adds a case without timings, whose id is WORKLOAD/SIZE or, with `size` NULL, WORKLOAD. A repeated
 * id gets a number. The case stays in its place until the next is added. */
gb_status imported_add_case(results *run, const char *workload, const char *size,
                            case_result **added);
/* With Student's 95% interval, where the deviation is known. */
estimate imported_mean(double mean, double deviation, double count);

/* NULL or NaN unless `object` has such a member of that type. */
const struct cJSON *imported_member(const struct cJSON *object, const char *name);
const char *imported_text(const struct cJSON *object, const char *name);
double imported_number(const struct cJSON *object, const char *name);

#endif
