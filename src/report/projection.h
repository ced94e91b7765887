/* One machine's CPU times against a stored run's GPU times. Nothing here was measured together, so
 * each figure is called a projection and none goes where a measured speedup would. */
#ifndef REPORT_PROJECTION_H
#define REPORT_PROJECTION_H

#include "report/outline.h"

/* Whether `mine` has a CPU time, and `against` a GPU time for the same id and input. */
bool case_can_be_projected(const case_result *mine, const results *against);

/* A sentence on what `against` has for the workloads of which `mine` cannot project a case. */
const char *describe_stored_cases(document *page, const results *mine, const results *against);

/* For each run, its cases that can be projected, with their own cpu timing and the other's GPU
 * timings. They live as long as `page`. NULL without `input->against`. */
const results *projections_of(document *page, const report_input *input);

void add_projections(document *page, const outline *all);
/* A sentence for each section. */
void add_projected_answers(document *page, const outline *all);

/* Adds the member "projections". */
gb_status add_projections_json(struct cJSON *root, const results *mine, const results *against);

/* The name of the card in `against`. */
const char *projected_card(const results *against);

#endif
