/* A comparison as text. */
#ifndef REPORT_VERDICTS_H
#define REPORT_VERDICTS_H

#include "analysis/comparison.h"
#include "report/markup/document.h"

/* Each takes a comparison, as an io_writer. */
gb_status verdicts_write_table(FILE *out, const void *content);
gb_status verdicts_write_markdown(FILE *out, const void *content);
/* verdicts_json.c; docs/schemas/comparison.schema.json describes it. */
gb_status verdicts_write_json(FILE *out, const void *content);

/* What a history writes in the same way. */
const char *format_fact_change(document *page, const fact_change *change);
struct cJSON;
gb_status json_add_ratio(struct cJSON *parent, estimate ratio);
gb_status json_add_fact_changes(struct cJSON *parent, const char *name, const fact_change *changes,
                                size_t count);
gb_status json_add_notes(struct cJSON *parent, const results *store);

#endif
