#include "analysis/gate.h"

#include "base/files.h"
#include "base/process.h"
#include "base/status.h"
#include "io/generate/draws.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_names[] = {"base", "new"};

typedef struct {
    const gate_plan *plan;
    const comparison_rules *rules;
    gate_findings *found;
    uint64_t pair; /* from 1 */
    bool abandoned;
} gate;

gate_side gate_first_side(uint64_t seed, uint64_t pair) {
    return (io_draw_bits(seed, pair / 2) ^ pair) & 1 ? SIDE_NEW : SIDE_BASE;
}

static gb_status write_output(FILE *out, const void *content) {
    const process_outcome *outcome = content;
    fwrite(outcome->output, 1, outcome->length, out);
    return GB_OK;
}

static gb_status keep_output(const gate *self, gate_side side, const process_outcome *outcome) {
    char path[PATH_MAX + 32]; /* the folder exists, so its name fits */
    snprintf(path, sizeof path, "%s/%s-%02" PRIu64 ".json", self->plan->keep, side_names[side],
             self->pair);
    return io_write_atomically(path, write_output, outcome);
}

/* Records gb_last_error() as what went wrong with this side's process. */
static gb_status record_failure(gate *self, gate_side side) {
    comparison *verdicts = &self->found->verdicts;
    return results_text(&verdicts->store, &verdicts->failure,
                        "in pair %" PRIu64 " the %s command %s", self->pair, side_names[side],
                        gb_last_error());
}

static gb_status parse_output(gate_side side, const process_outcome *outcome, results *run) {
    const char *text = outcome->output + strspn(outcome->output, " \t\r\n");
    char source[32];
    if (*text != '{')
        return gb_fail(GB_INVALID,
                       "the %s command printed %s%.*s%s, not a result file. It must print JSON and "
                       "nothing else: add --format json, and send other output to stderr (>&2)",
                       side_names[side], *text ? "\"" : "nothing",
                       (int)(strcspn(text, "\r\n") < 60 ? strcspn(text, "\r\n") : 60), text,
                       *text ? "\"" : "");
    snprintf(source, sizeof source, "the %s command's output", side_names[side]);
    return results_parse(source, outcome->output, outcome->length, run);
}

/* A command that fails but prints its results goes on, so that the other cases are still judged.
 * In the base that is no fault of the change, which may be the very repair. */
static gb_status take_output(gate *self, gate_side side, const process_outcome *outcome,
                             results *run) {
    if (self->plan->keep)
        GB_TRY(keep_output(self, side, outcome));
    if (outcome->timed_out) {
        self->abandoned = true;
        gb_set_error("was ended at the time limit of %g s (--timeout)", self->plan->time_limit);
        return record_failure(self, side);
    }
    gb_status parsed = parse_output(side, outcome, run);
    if (outcome->exit_code == 0)
        return parsed;
    self->abandoned = parsed != GB_OK;
    gb_set_error("exited with %d%s", outcome->exit_code,
                 self->abandoned ? " and printed no result file" : "");
    if (self->abandoned || (side == SIDE_NEW && !self->found->verdicts.failure))
        return record_failure(self, side);
    return side == SIDE_NEW ? GB_OK
                            : results_add_warning(&self->found->verdicts.store, "base-exit",
                                                  "The base command exited with an error.");
}

static gb_status run_side(gate *self, gate_side side, results *run) {
    const char *words[] = {"/bin/sh", "-c", self->plan->commands[side], NULL};
    process_outcome outcome;
    if (self->plan->announce)
        self->plan->announce(self->pair, self->plan->pairs, side_names[side]);
    GB_TRY(process_run(&(process_request){.words = words, .time_limit = self->plan->time_limit},
                       &outcome));
    gb_status status = take_output(self, side, &outcome, run);
    free(outcome.output);
    return status;
}

/* A timing is as good as its worst process: the later a status in its list, the worse. `latest` is
 * NULL where a process lacks the case. */
static gb_status fold_timing(results *all, timing_result *kept, const timing_result *latest,
                             uint64_t pair) {
    timing_status status = latest ? latest->status : STATUS_ABSENT;
    if (kept->status == STATUS_OK && status == STATUS_OK)
        return series_append(all, &kept->rounds, &latest->seconds.value, 1);
    if (kept->status == STATUS_OK && status == STATUS_ABSENT) {
        *kept = timing_blank(kept->name, STATUS_SKIPPED);
        return results_text(all, &kept->reason, "left out in pair %" PRIu64, pair);
    }
    if (status <= STATUS_OK || status <= kept->status)
        return GB_OK;
    *kept = timing_blank(kept->name, status);
    return results_text(all, &kept->reason, "in pair %" PRIu64 ": %s", pair, latest->reason);
}

/* A case that the first process lacked has no whole set of pairs, but may still go wrong. */
static gb_status add_late_cases(results *all, const results *latest) {
    for (size_t i = 0; i < latest->case_count; i++) {
        case_result late = {0};
        if (results_find_case(all, latest->cases[i].id))
            continue;
        GB_TRY(results_text(all, &late.id, "%s", latest->cases[i].id));
        GB_TRY(results_put_case(all, &late));
    }
    return GB_OK;
}

static gb_status fold_run(results *all, const results *latest, uint64_t pair) {
    all->complete = all->complete && latest->complete;
    GB_TRY(add_late_cases(all, latest));
    for (size_t i = 0; i < all->case_count; i++) {
        const case_result *measured = results_find_case(latest, all->cases[i].id);
        for (const char *const *name = timing_names; *name; name++) {
            timing_result kept = *case_timing(&all->cases[i], *name);
            kept.name = *name;
            GB_TRY(fold_timing(all, &kept, measured ? case_timing(measured, *name) : NULL, pair));
            if (kept.status != STATUS_ABSENT)
                GB_TRY(case_put_timing(all, &all->cases[i], &kept));
        }
    }
    return GB_OK;
}

static gb_status each_measured(results *run, gb_status (*visit)(results *, timing_result *)) {
    for (size_t i = 0; i < run->case_count; i++)
        for (size_t j = 0; j < run->cases[i].timings.count; j++)
            if (run->cases[i].timings.items[j].status == STATUS_OK)
                GB_TRY(visit(run, &run->cases[i].timings.items[j]));
    return GB_OK;
}

/* A command counts once, even if it has --rounds of its own. */
static gb_status start_rounds(results *run, timing_result *timing) {
    timing->rounds = (series){0};
    return series_append(run, &timing->rounds, &timing->seconds.value, 1);
}

static gb_status finish_rounds(results *run, timing_result *timing) {
    (void)run;
    return median_of(timing->rounds.values, timing->rounds.count, &timing->seconds);
}

static gb_status measure_side(gate *self, gate_side side) {
    results *all = &self->found->runs[side], latest = {0};
    if (self->pair == 1) {
        GB_TRY(run_side(self, side, all));
        return each_measured(all, start_rounds);
    }
    gb_status status = run_side(self, side, &latest);
    if (status == GB_OK && !self->abandoned)
        status = differences_check(all, &latest, self->rules->allowed);
    if (status == GB_OK && !self->abandoned)
        status = fold_run(all, &latest, self->pair);
    results_free(&latest);
    return status;
}

/* Whatever would be refused at the end is refused after the first pair. */
static gb_status check_comparable(const gate *self) {
    const results *runs = self->found->runs;
    comparison_rules rules = *self->rules;
    comparison trial = {.failure = self->found->verdicts.failure};
    rules.paired = false;
    gb_status status = comparison_make(&runs[SIDE_BASE], &runs[SIDE_NEW], &rules, &trial);
    comparison_free(&trial);
    return status;
}

static gb_status run_pairs(gate *self) {
    for (self->pair = 1; self->pair <= self->plan->pairs; self->pair++) {
        gate_side first = gate_first_side(self->plan->seed, self->pair - 1);
        for (unsigned turn = 0; turn < SIDE_COUNT; turn++) {
            GB_TRY(measure_side(self, first ^ turn));
            if (self->abandoned)
                return GB_OK;
        }
        if (self->pair == 1)
            GB_TRY(check_comparable(self));
    }
    return GB_OK;
}

gb_status gate_run(const gate_plan *plan, const comparison_rules *rules, gate_findings *found) {
    comparison_rules paired = *rules;
    paired.paired = true;
    gate self = {.plan = plan, .rules = &paired, .found = found};
    comparison *verdicts = &found->verdicts;
    verdicts->pairs = plan->pairs;
    GB_TRY(results_text(&verdicts->store, &verdicts->base_name, "%s", plan->commands[SIDE_BASE]));
    GB_TRY(results_text(&verdicts->store, &verdicts->new_name, "%s", plan->commands[SIDE_NEW]));
    GB_TRY(run_pairs(&self));
    if (self.abandoned) {
        verdicts->outcome = OUTCOME_FAILED;
        return GB_OK;
    }
    for (gate_side side = 0; side < SIDE_COUNT; side++)
        GB_TRY(each_measured(&found->runs[side], finish_rounds));
    return comparison_make(&found->runs[SIDE_BASE], &found->runs[SIDE_NEW], &paired, verdicts);
}

void gate_free(gate_findings *found) {
    comparison_free(&found->verdicts);
    for (gate_side side = 0; side < SIDE_COUNT; side++)
        results_free(&found->runs[side]);
}
