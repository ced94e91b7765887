/* What one section's measurements say about whether the GPU pays. */
#ifndef REPORT_ANSWER_H
#define REPORT_ANSWER_H

#include "report/outline.h"

typedef enum { RACE_UNKNOWN, RACE_LOST, RACE_CLOSE, RACE_WON } race_outcome;

/* A ratio wins when its whole interval is above 1; without an interval, when it is 10% above. */
race_outcome race_of(estimate ratio);

/* How one timing fared against the CPU. A row is row_count where there is none such. */
typedef struct {
    size_t known, won, close; /* numbers of rows */
    size_t best, last;        /* the row of the highest speedup, and the last one that has any */
    size_t first_win;
    size_t wins_from; /* the row from which it wins at every size */
    size_t loses_at;  /* the last row at which it does not win */
} race_record;

race_record race_record_of(const section *part, size_t run, const char *kind);

/* Sentences, or NULL where the timings that they need were not taken. */
const char *answer_where(document *page, const section *part, size_t run);
/* What limits the GPU, and when it repays its start-up or an upload. */
const char *answer_why(document *page, const section *part, size_t run);

#endif
