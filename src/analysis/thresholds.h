/* How large a change must be to count, by case and timing. A share of 0.05 is 5%. */
#ifndef ANALYSIS_THRESHOLDS_H
#define ANALYSIS_THRESHOLDS_H

#include "base/options.h"
#include "results/results.h"

enum { THRESHOLD_PATTERN_SIZE = 512 };

typedef struct {
    double usual;
    struct {
        char pattern[THRESHOLD_PATTERN_SIZE];
        double share;
    } rules[TEXT_LIST_CAPACITY];
    size_t rule_count;
} thresholds;

/* "5" or "5%". A bare number between 0 and 1 could be meant either way, and is refused. */
gb_status percentage_parse(const char *text, double *share);

/* Each text is PERCENT or PATTERN=PERCENT. A pattern is CASE or CASE:TIMING with the shell's
 * wildcards, and CASE may stop at any slash of the id: "fft", "fft/f32", "*:gpu-plain". TIMING may
 * go on to an implementation: "*:gpu/tiled". */
gb_status thresholds_parse(const text_list *texts, double usual, thresholds *parsed);

/* That of the last rule that matches, or the usual one. `timing` may be TIMING/IMPLEMENTATION. */
double threshold_of(const thresholds *all, const char *id, const char *timing);

/* GB_INVALID names a pattern that matches nothing in either run, which is probably mistyped. */
gb_status thresholds_check_used(const thresholds *all, const results *base, const results *changed);

/* The parts of that check. */
bool threshold_matches(const char *pattern, const char *id, const char *timing);
gb_status threshold_refuse(const char *pattern, const char *some_id);

#endif
