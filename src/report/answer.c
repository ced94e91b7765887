#include "report/answer.h"

#include "base/host.h"
#include "report/numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_LISTED_SIZES = 6 };

race_outcome race_of(estimate ratio) {
    const double margin = 1.1;
    if (!(ratio.value > 0))
        return RACE_UNKNOWN;
    if ((isnan(ratio.low) ? ratio.value / margin : ratio.low) > 1)
        return RACE_WON;
    return (isnan(ratio.high) ? ratio.value * margin : ratio.high) < 1 ? RACE_LOST : RACE_CLOSE;
}

static estimate speedup_at(const section *part, size_t row, size_t run, const char *kind) {
    return timing_at(part, row, run, kind)->speedup;
}

race_record race_record_of(const section *part, size_t run, const char *kind) {
    size_t none = part->row_count;
    race_record record = {0, 0, 0, none, none, none, none, none};
    for (size_t row = 0; row < part->row_count; row++) {
        estimate speedup = speedup_at(part, row, run, kind);
        race_outcome outcome = race_of(speedup);
        if (outcome == RACE_UNKNOWN)
            continue;
        if (!record.known++ || speedup.value > speedup_at(part, record.best, run, kind).value)
            record.best = row;
        record.last = row;
        record.close += outcome == RACE_CLOSE;
        if (outcome != RACE_WON) {
            record.loses_at = row;
            record.wins_from = none;
            continue;
        }
        if (!record.won++)
            record.first_win = row;
        if (record.wins_from == none)
            record.wins_from = row;
    }
    return record;
}

static const char *winning_sizes(document *page, const section *part, size_t run, const char *kind,
                                 race_record record) {
    if (record.won == record.known)
        return record.known == part->row_count ? "at every size" : "at every size with a result";
    if (part->is_sweep && record.won == part->row_count - record.first_win)
        return document_format(page, record.won > 1 ? "from size %s up" : "only at size %s",
                               part->rows[record.wins_from].label);
    if (record.won > MAX_LISTED_SIZES)
        return document_format(page, "in %zu of %zu cases", record.won, record.known);
    const char *list = NULL;
    for (size_t row = 0, left = record.won; row < part->row_count; row++)
        if (race_of(speedup_at(part, row, run, kind)) == RACE_WON)
            list = document_join(page, list, --left ? ", " : " and ", part->rows[row].label);
    return document_format(page, "only at %s", list);
}

/* What follows "the GPU". */
static const char *describe_race(document *page, const section *part, size_t run,
                                 const char *kind) {
    static const char *const verbs[] = {[RACE_LOST] = "loses to the CPU",
                                        [RACE_CLOSE] = "is level with the CPU, within the noise",
                                        [RACE_WON] = "wins"};
    race_record record = race_record_of(part, run, kind);
    if (!record.known)
        return NULL;
    estimate best = speedup_at(part, record.best, run, kind);
    const char *speedup = format_speedup(page, best), *size = part->rows[record.best].label;
    if (record.known == 1)
        return document_format(page, "%s (%s at size %s)", verbs[race_of(best)], speedup, size);
    if (!record.won)
        return document_format(page, "never %swins (at best %s, at %s)",
                               record.close ? "clearly " : "", speedup, size);
    const char *where = winning_sizes(page, part, run, kind, record);
    return record.won == 1
               ? document_format(page, "wins %s, by %s", where, speedup)
               : document_format(page, "wins %s, by up to %s (at %s)", where, speedup, size);
}

const char *answer_where(document *page, const section *part, size_t run) {
    const char *headline = section_headline(part, run);
    const char *whole = describe_race(page, part, run, headline);
    const char *resident = describe_race(page, part, run, TIMING_GPU_RESIDENT);
    if (whole)
        whole = timing_is(headline, TIMING_GPU)
                    ? document_format(page, "End to end, the GPU %s.", whole)
                    : document_format(page, "End to end (%s), the GPU %s.", headline, whole);
    if (resident)
        resident = document_format(page, "With the data resident, %s %s.", whole ? "it" : "the GPU",
                                   resident);
    return document_join(page, whole, " ", resident);
}

static const char *longest_phase(document *page, const case_result *measured) {
    phase_kind longest = PHASE_ALLOCATE;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (phase_share(measured, phase) > phase_share(measured, longest))
            longest = phase;
    const char *share = format_share(page, phase_share(measured, longest));
    return share ? document_format(page, "with set-up in each call the longest phase is %s (%s)",
                                   phase_names[longest], share)
                 : NULL;
}

static const char *describe_limit(document *page, const case_result *measured,
                                  const char *headline) {
    double computing = seconds_of(case_timing(measured, TIMING_GPU_RESIDENT)) /
                       seconds_of(case_timing(measured, headline));
    const char *share = computing > 0.95 ? "nearly all" : format_share(page, computing);
    if (share)
        share = document_format(page, "computing takes %s of the GPU's time", share);
    return document_join(page, share, ", and ", longest_phase(page, measured));
}

/* Beyond two digits a count that comes from a difference of times is noise. */
static const char *format_calls(document *page, double calls) {
    if (calls <= 1)
        return "in the first call";
    return document_format(page, "after %s%s calls", calls < 100 ? "" : "about ",
                           format_digits(page, fmin(calls, 1e18), calls < 10 ? 1 : 2));
}

/* The GPU is behind after the first calls, and each later call wins some of that back. */
static const char *describe_start_up(document *page, const case_result *measured,
                                     const char *headline) {
    const timing_result *first = case_timing(measured, TIMING_GPU_FIRST);
    const timing_result *later = case_timing(measured, headline);
    double behind = seconds_of(first) - first->cpu_seconds.value;
    double gain = seconds_of(case_timing(measured, TIMING_CPU)) - seconds_of(later);
    if (isnan(behind) || isnan(gain))
        return NULL;
    const char *start = document_format(page, "the GPU's start-up (its first call takes %s)",
                                        format_seconds(page, first->seconds));
    if (behind > 0 && (race_of(later->speedup) != RACE_WON || gain <= 0))
        return document_format(page, "%s is never repaid", start);
    return document_format(page, "%s is repaid %s", start,
                           format_calls(page, behind > 0 ? 1 + ceil(behind / gain) : 1));
}

/* This matters only where the GPU needs the data resident to win. */
static const char *describe_upload(document *page, const case_result *measured,
                                   const char *headline) {
    const timing_result *resident = case_timing(measured, TIMING_GPU_RESIDENT);
    const timing_result *whole = case_timing(measured, headline);
    double transfers = seconds_of(whole) - seconds_of(resident);
    double gain = seconds_of(case_timing(measured, TIMING_CPU)) - seconds_of(resident);
    if (race_of(whole->speedup) == RACE_WON || race_of(resident->speedup) != RACE_WON ||
        !(transfers > 0 && gain > 0))
        return NULL;
    return document_format(page, "one upload and download is repaid %s on resident data",
                           format_calls(page, fmax(2, ceil(transfers / gain))));
}

static const char *describe_share(document *page, const char *who, const timing_result *timing) {
    if (timing->status != STATUS_OK || !(timing->peak_share > 0))
        return NULL;
    const char *limit = timing->limited_by ? timing->limited_by : "";
    const char *peak = strcmp(limit, LIMITED_BY_MEMORY) == 0       ? "memory bandwidth"
                       : strcmp(limit, LIMITED_BY_ARITHMETIC) == 0 ? "arithmetic rate"
                                                                   : "peak";
    bool is_cached = timing->peak_share > 1 && strcmp(limit, LIMITED_BY_MEMORY) == 0;
    return document_format(page, "the %s reaches %s of its measured %s%s", who,
                           format_share(page, timing->peak_share), peak,
                           is_cached ? " (a cache helps)" : "");
}

/* The card's peak says nothing of a time that includes transfers. */
static const char *describe_peaks(document *page, const case_result *measured,
                                  const char *headline) {
    (void)headline;
    return document_join(page, describe_share(page, "CPU", case_timing(measured, TIMING_CPU)),
                         ", and ",
                         describe_share(page, "card", case_timing(measured, TIMING_GPU_RESIDENT)));
}

/* Each remark is made about the largest size that allows it. */
const char *answer_why(document *page, const section *part, size_t run) {
    static const char *(*const remarks[])(document *, const case_result *, const char *) = {
        describe_limit, describe_start_up, describe_upload, describe_peaks};
    const char *text = NULL;
    size_t named_row = part->row_count;
    for (size_t i = 0; i < GB_COUNT_OF(remarks); i++) {
        const char *remark = NULL;
        size_t row = part->row_count;
        while (!remark && row > 0)
            remark = remarks[i](page, part->rows[--row].cases[run], section_headline(part, run));
        if (!remark || !*remark)
            continue;
        remark = row == named_row
                     ? document_format(page, "%c%s.", toupper((unsigned char)*remark), remark + 1)
                     : document_format(page, "At %s, %s.", part->rows[row].label, remark);
        text = document_join(page, text, " ", remark);
        named_row = row;
    }
    return text;
}
