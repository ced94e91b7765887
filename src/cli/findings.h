/* Where the findings of gate, compare, history and tune go: --format and --output. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "base/files.h"
#include "base/options.h"

/* In the order of the choices of --format; the extensions end with NULL. */
typedef struct {
    const char *const *extensions;
    const char *extensions_in_words;
    io_writer *const *writers;
} finding_forms;

typedef struct {
    int format;
    text_list outputs;
} finding_places;

/* Before any work. */
gb_status findings_check(const finding_forms *forms, const finding_places *places);
/* These report their own failures, carry on, and tell whether all went well. */
bool findings_save(const finding_forms *forms, const finding_places *places, const void *content);
bool findings_publish(const finding_forms *forms, const finding_places *places,
                      const void *content);

#endif
