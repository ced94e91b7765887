#include "analysis/thresholds.h"

#include "base/number.h"
#include "base/status.h"

#include <fnmatch.h>
#include <string.h>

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

gb_status thresholds_parse(const text_list *texts, double usual, thresholds *parsed) {
    parsed->usual = usual;
    parsed->rule_count = 0;
    for (size_t i = 0; i < texts->count; i++)
        if (parse_one(texts->items[i], parsed) != GB_OK)
            return gb_fail(GB_INVALID, "--threshold: %s", gb_last_error());
    return GB_OK;
}

bool threshold_matches(const char *pattern, const char *id, const char *timing) {
    const int flags = FNM_LEADING_DIR | FNM_CASEFOLD;
    const char *colon = strrchr(pattern, ':');
    if (!colon || fnmatch(colon + 1, timing, flags) != 0)
        return fnmatch(pattern, id, flags) == 0; /* an input's name may hold a colon */
    char cases[THRESHOLD_PATTERN_SIZE];
    snprintf(cases, sizeof cases, "%.*s", (int)(colon - pattern), pattern);
    return fnmatch(cases, id, flags) == 0;
}

double threshold_of(const thresholds *all, const char *id, const char *timing) {
    for (size_t rule = all->rule_count; rule-- > 0;)
        if (threshold_matches(all->rules[rule].pattern, id, timing))
            return all->rules[rule].share;
    return all->usual;
}

static bool matches_timing(const char *pattern, const char *id, const timing_result *timing) {
    char label[THRESHOLD_PATTERN_SIZE];
    for (size_t i = 0; i < timing->implementations.count; i++) {
        snprintf(label, sizeof label, "%s/%s", timing->name, timing->implementations.items[i].name);
        if (threshold_matches(pattern, id, label))
            return true;
    }
    return threshold_matches(pattern, id, timing->name);
}

/* Any known timing will do, measured or not, so that a command line serves with and without a card.
 */
static bool matches_any(const char *pattern, const results *run) {
    for (const case_result *each = run->cases; each < run->cases + run->case_count; each++) {
        for (const char *const *timing = timing_names; *timing; timing++)
            if (threshold_matches(pattern, each->id, *timing))
                return true;
        for (size_t i = 0; i < each->timings.count; i++)
            if (matches_timing(pattern, each->id, &each->timings.items[i]))
                return true;
    }
    return false;
}

gb_status threshold_refuse(const char *pattern, const char *some_id) {
    return gb_fail(GB_INVALID,
                   "--threshold: '%s' matches nothing; a pattern looks like %s or '*:gpu'", pattern,
                   some_id);
}

gb_status thresholds_check_used(const thresholds *all, const results *base,
                                const results *changed) {
    for (size_t rule = 0; rule < all->rule_count; rule++) {
        const char *pattern = all->rules[rule].pattern;
        if (base->case_count > 0 && !matches_any(pattern, base) && !matches_any(pattern, changed))
            return threshold_refuse(pattern, base->cases[0].id);
    }
    return GB_OK;
}
