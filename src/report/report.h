/* Results as text, in any of the formats. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "results/results.h"

/* One or more runs, each with the name of the file that it came from (NULL for a live run).
 * `sources` itself may be NULL. */
typedef struct {
    const results *runs;
    const char *const *sources;
    size_t count;
    const results *against; /* optional: a run whose GPU times theirs are projected against */
} report_input;

/* The formats' names, "table" first and NULL last: the choices of --format. */
extern const char *const report_formats[];

/* The format that the path's extension stands for. GB_INVALID lists the known extensions. */
gb_status report_format_of_path(const char *path, int *format);

/* A dashboard would take a projection for a measurement. */
bool report_shows_projections(int format);

/* Errors of the stream itself are left for the caller to find with ferror(). */
gb_status report_write(FILE *out, int format, const report_input *input);
/* The same into a file, which is replaced atomically. */
gb_status report_save(const char *path, int format, const report_input *input);

/* Everything that belongs beside results.json in a folder that exists: tables, figures, page. */
gb_status report_save_folder(const char *folder, const report_input *input);
/* Before any work: claims each file that it would write or remove there, as base/claims.h has it.
 */
gb_status report_claim_folder(const char *folder, const report_input *input);

#endif
