/* The result file's fields as tables, so that reading and writing cannot disagree. */
#ifndef RESULTS_RESULTS_FIELDS_H
#define RESULTS_RESULTS_FIELDS_H

#include "results/results.h"

typedef enum {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_FLAG,
    FIELD_ESTIMATE,
    FIELD_SERIES,
    FIELD_FIGURES
} field_type;

typedef enum {
    FIELD_OPTIONAL, /* left out when unknown */
    FIELD_NULLABLE, /* written as null when unknown */
    FIELD_REQUIRED
} field_presence;

/* A table ends with a row whose name is NULL. */
typedef struct {
    const char *name;
    field_type type;
    size_t offset;
    field_presence presence;
} field;

extern const field estimate_fields[], timing_fields[], case_fields[], warning_fields[],
    crossover_fields[], workload_fields[], metric_fields[];

/* Replaces each text and list among the fields by a copy that `run` owns. */
gb_status fields_own(results *run, const field *fields, void *owner);

#endif
