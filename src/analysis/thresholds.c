#include "analysis/thresholds.h"

#include "base/number.h"
#include "base/status.h"

#include <fnmatch.h>
#include <string.h>

static const double USUAL_THRESHOLD = 0.05;

gb_status percentage_parse(const char *text, double *share) {
    double percent = 0;
    text += strspn(text, " ");
    io_number read = io_parse_double(text, text + strlen(text), &percent);
    const char *unit = read.end + strspn(read.end, " ");
    if (read.outcome != IO_NUMBER_OK || percent < 0 || (*unit && strcmp(unit, "%") != 0))
        return gb_fail(GB_INVALID, "'%s' is not a percentage such as 5 or 2.5%%", text);
    if (!*unit && percent > 0 && percent < 1)
        return gb_fail(GB_INVALID, "%s is ambiguous: write %g%% or %g%%", text, 100 * percent,
                       percent);
    *share = percent / 100;
    return GB_OK;
}

static gb_status parse_one(const char *text, thresholds *parsed) {
    const char *equals = strrchr(text, '='); /* the last, since ids hold some too */
    if (!equals)
        return percentage_parse(text, &parsed->usual);
    if (equals == text || equals - text >= THRESHOLD_PATTERN_SIZE)
        return gb_fail(GB_INVALID, "the pattern before = must have 1 to %d characters",
                       THRESHOLD_PATTERN_SIZE - 1);
    size_t rule = parsed->rule_count++;
    snprintf(parsed->rules[rule].pattern, THRESHOLD_PATTERN_SIZE, "%.*s", (int)(equals - text),
             text);
    return percentage_parse(equals + 1, &parsed->rules[rule].share);
}

gb_status thresholds_parse(const text_list *texts, thresholds *parsed) {
    parsed->usual = USUAL_THRESHOLD;
    parsed->rule_count = 0;
    for (size_t i = 0; i < texts->count; i++)
        if (parse_one(texts->items[i], parsed) != GB_OK)
            return gb_fail(GB_INVALID, "--threshold: %s", gb_last_error());
    return GB_OK;
}

static bool matches(const char *pattern, const char *id, const char *timing) {
    const int flags = FNM_LEADING_DIR | FNM_CASEFOLD;
    const char *colon = strrchr(pattern, ':');
    if (!colon || fnmatch(colon + 1, timing, FNM_CASEFOLD) != 0)
        return fnmatch(pattern, id, flags) == 0; /* an input's name may hold a colon */
    char cases[THRESHOLD_PATTERN_SIZE];
    snprintf(cases, sizeof cases, "%.*s", (int)(colon - pattern), pattern);
    return fnmatch(cases, id, flags) == 0;
}

double threshold_of(const thresholds *all, const char *id, const char *timing) {
    for (size_t rule = all->rule_count; rule-- > 0;)
        if (matches(all->rules[rule].pattern, id, timing))
            return all->rules[rule].share;
    return all->usual;
}

/* Any timing will do, measured or not, so that one command line serves with and without a card. */
static bool matches_any(const char *pattern, const results *run) {
    for (size_t i = 0; i < run->case_count; i++)
        for (const char *const *timing = timing_names; *timing; timing++)
            if (matches(pattern, run->cases[i].id, *timing))
                return true;
    return false;
}

gb_status thresholds_check_used(const thresholds *all, const results *base,
                                const results *changed) {
    for (size_t rule = 0; rule < all->rule_count; rule++) {
        const char *pattern = all->rules[rule].pattern;
        if (base->case_count > 0 && !matches_any(pattern, base) && !matches_any(pattern, changed))
            return gb_fail(GB_INVALID,
                           "--threshold: '%s' matches nothing; a pattern looks like %s or '*:gpu'",
                           pattern, base->cases[0].id);
    }
    return GB_OK;
}
