#include "report/conclusions.h"

#include "report/answer.h"
#include "report/numbers.h"

#include <math.h>

typedef enum { UNTESTED, FAILS, PARTLY, HOLDS, FINDING_COUNT } finding;
typedef enum { CLAIM_TRANSFERS, CLAIM_GROWTH, CLAIM_SLOPES, CLAIM_COUNT } claim;

static const char *const claims[] = {
    "(a) Transfers cancel the gain at small sizes",
    "(b) The speedup grows faster for simple algorithms than for the SVM",
    "(c) CPU time climbs more steeply with size than GPU time"};
static const char *const verdicts[] = {"cannot be tested with this run", "does not hold here",
                                       "holds in part", "holds here"};

/* What one of the paper's tables shows in this run. */
typedef struct {
    const published_table *paper;
    const char *wins_from;
    double transfer_share; /* of gpu-plain at the smallest size */
    estimate growth, cpu_slope, gpu_slope;
    finding findings[CLAIM_COUNT];
} evidence;

static const case_result *case_for(const section *part, size_t run, int place) {
    for (size_t row = 0; row < part->row_count; row++)
        if (part->rows[row].published == &part->published->rows[place])
            return part->rows[row].cases[run];
    return NULL;
}

/* A gain is cancelled where the GPU wins with the data resident and not with the transfers. */
static finding test_transfers(const case_result *smallest, const char *headline) {
    race_outcome whole = race_of(case_timing(smallest, headline)->speedup);
    race_outcome resident = race_of(case_timing(smallest, TIMING_GPU_RESIDENT)->speedup);
    if (whole == RACE_WON)
        return FAILS;
    if (whole == RACE_UNKNOWN || resident == RACE_UNKNOWN)
        return UNTESTED;
    return resident == RACE_WON ? HOLDS : PARTLY;
}

/* Least squares on linear axes, over the paper's sizes at which both sides have a time. The slope
 * is a weighted sum of the times, so the same sum of their intervals bounds it. */
static estimate slope_of(const section *part, size_t run, const char *kind) {
    const char *headline = section_headline(part, run);
    size_t rows[PUBLISHED_ROWS], count = 0;
    double mean = 0, squares = 0, sum = 0, reach = 0;
    for (size_t row = 0; row < part->row_count && count < PUBLISHED_ROWS; row++) {
        if (part->rows[row].published && timing_at(part, row, run, headline)->speedup.value > 0) {
            rows[count++] = row;
            mean += (part->rows[row].magnitude - mean) / (double)count;
        }
    }
    for (size_t i = 0; i < count; i++) {
        estimate seconds = timing_at(part, rows[i], run, kind)->seconds;
        double offset = part->rows[rows[i]].magnitude - mean;
        squares += offset * offset;
        sum += offset * seconds.value;
        reach += fabs(offset) * estimate_reach(seconds);
    }
    return squares > 0 ? (estimate){sum / squares, (sum - reach) / squares, (sum + reach) / squares}
                       : estimate_unknown();
}

static finding test_slopes(estimate cpu, estimate gpu) {
    static const finding by_race[] = {UNTESTED, FAILS, PARTLY, HOLDS};
    if (cpu.value <= 0 || gpu.value <= 0)
        return cpu.value > fmax(gpu.value, 0) ? HOLDS : FAILS;
    return by_race[race_of((estimate){cpu.value / gpu.value, cpu.low / gpu.high,
                                      gpu.low <= 0 ? INFINITY : cpu.high / gpu.low})];
}

static evidence examine(const section *part, size_t run) {
    const char *headline = section_headline(part, run);
    race_record record = race_record_of(part, run, headline);
    const case_result *first = case_for(part, run, 0);
    const case_result *last = case_for(part, run, PUBLISHED_ROWS - 1);
    evidence found = {.paper = part->published,
                      .transfer_share = NAN,
                      .growth = estimate_unknown(),
                      .cpu_slope = slope_of(part, run, TIMING_CPU),
                      .gpu_slope = slope_of(part, run, headline)};
    if (record.known)
        found.wins_from =
            record.first_win < part->row_count ? part->rows[record.first_win].label : "none";
    if (first) {
        found.transfer_share =
            phase_share(first, PHASE_UPLOAD) + phase_share(first, PHASE_DOWNLOAD);
        found.findings[CLAIM_TRANSFERS] = test_transfers(first, headline);
    }
    if (first && last)
        found.growth = estimate_ratio(case_timing(last, headline)->speedup,
                                      case_timing(first, headline)->speedup);
    found.findings[CLAIM_SLOPES] = test_slopes(found.cpu_slope, found.gpu_slope);
    return found;
}

static finding combine(finding so_far, finding next) {
    if (so_far == UNTESTED || next == UNTESTED)
        return so_far == UNTESTED ? next : so_far;
    return so_far == next ? next : PARTLY;
}

/* For the growth, each simple algorithm is set against each SVM workload. */
static void gather(const outline *all, size_t run, evidence tables[PUBLISHED_TABLES]) {
    for (int i = 0; i < PUBLISHED_TABLES; i++)
        tables[i] = examine(
            &(section){.published = &published_tables[i], .runs = &(section_run){.has_gpu = false}},
            0);
    for (const section *part = all->sections; part < all->sections + all->section_count; part++)
        if (part->published)
            tables[part->published - published_tables] = examine(part, run);
    for (evidence *simple = tables; simple < tables + PUBLISHED_TABLES; simple++) {
        for (const evidence *svm = tables; svm < tables + PUBLISHED_TABLES; svm++) {
            race_outcome race = race_of(estimate_ratio(simple->growth, svm->growth));
            if (simple->paper->is_simple && !svm->paper->is_simple && race != RACE_UNKNOWN)
                simple->findings[CLAIM_GROWTH] =
                    combine(simple->findings[CLAIM_GROWTH], race == RACE_WON ? HOLDS : FAILS);
        }
    }
}

static const char *verdict_of(document *page, const evidence *tables, claim tested) {
    finding overall = UNTESTED;
    for (int i = 0; i < PUBLISHED_TABLES; i++)
        overall = combine(overall, tables[i].findings[tested]);
    return document_format(page, "%s: %s.", claims[tested], verdicts[overall]);
}

void add_verdicts(document *page, const outline *all, size_t run) {
    evidence tables[PUBLISHED_TABLES];
    gather(all, run, tables);
    for (int each = 0; each < CLAIM_COUNT; each++)
        document_add(page, BLOCK_ITEM, NULL, verdict_of(page, tables, each));
}

static const char *reasons_for(document *page, const evidence *tables, claim tested) {
    static const char *const reasons[CLAIM_COUNT][FINDING_COUNT] = {
        {NULL, "the GPU wins at the smallest size despite its transfers",
         "the GPU does not win at the smallest size even with the data resident",
         "the GPU wins at the smallest size only with the data resident"},
        {NULL, "it does not grow clearly faster",
         "it grows faster than for only one of the two SVM workloads", "it grows faster"},
        {NULL, "it does not", "the slopes are too close to tell apart", "it does"}};
    const char *text = NULL;
    for (int found = HOLDS; found >= UNTESTED; found--) {
        const char *names = NULL, *last = NULL;
        for (const evidence *each = tables; each < tables + PUBLISHED_TABLES; each++) {
            if ((int)each->findings[tested] != found ||
                (tested == CLAIM_GROWTH && !each->paper->is_simple))
                continue;
            names = document_join(page, names, ", ", last);
            last = each->paper->workload;
        }
        const char *reason = found ? reasons[tested][found] : "timings that would tell are missing";
        if (last)
            text =
                document_join(page, text, " ",
                              document_format(page, "For %s, %s.",
                                              document_join(page, names, " and ", last), reason));
    }
    return text;
}

static const char *format_slope(document *page, estimate slope) {
    const char *size = format_seconds(page, rough(1000 * fabs(slope.value)));
    return slope.value < 0 ? document_format(page, "-%s", size) : size;
}

static void add_evidence_table(document *page, const evidence *tables) {
    static const char *const headings[][2] = {{NULL, "Workload"},
                                              {"(a) Small sizes", "First to win"},
                                              {"(a) Small sizes", "Transfers"},
                                              {"(b) Last÷first", "Here"},
                                              {"(b) Last÷first", "2010"},
                                              {"(c) Time per 1000 of size", "CPU"},
                                              {"(c) Time per 1000 of size", "GPU"}};
    enum { COLUMNS = sizeof headings / sizeof *headings };
    document_block *table = document_add_table(page, NULL, PUBLISHED_TABLES);
    table_column *columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] = table_add_column(page, table, headings[i][0], headings[i][1],
                                      i ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t row = 0; row < PUBLISHED_TABLES; row++) {
        const evidence *found = &tables[row];
        const char *texts[COLUMNS] = {found->paper->workload,
                                      found->wins_from,
                                      format_share(page, found->transfer_share),
                                      format_digits(page, found->growth.value, 2),
                                      document_format(page, "%.2f", found->paper->growth),
                                      format_slope(page, found->cpu_slope),
                                      format_slope(page, found->gpu_slope)};
        for (size_t i = 0; i < COLUMNS; i++)
            column_set(columns[i], row, (table_cell){.text = texts[i]});
    }
    table_drop_empty_columns(table);
    document_add(page, BLOCK_NOTE, NULL,
                 "First to win is the smallest size at which the GPU wins end to end. Transfers is "
                 "the share of upload and download in gpu-plain at the smallest size. Slopes are "
                 "least-squares lines on linear axes, as the paper draws them.");
}

void add_conclusions(document *page, const outline *all, size_t run) {
    evidence tables[PUBLISHED_TABLES];
    gather(all, run, tables);
    for (int each = 0; each < CLAIM_COUNT; each++)
        document_add(page, BLOCK_ITEM, verdict_of(page, tables, each),
                     reasons_for(page, tables, each));
    add_evidence_table(page, tables);
}
