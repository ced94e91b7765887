/* A comparison as text. */
#ifndef REPORT_VERDICTS_H
#define REPORT_VERDICTS_H

#include "analysis/comparison.h"

gb_status verdicts_write_table(FILE *out, const comparison *made);
gb_status verdicts_write_markdown(FILE *out, const comparison *made);
/* verdicts_json.c; docs/schemas/comparison.schema.json describes it. */
gb_status verdicts_write_json(FILE *out, const comparison *made);

#endif
