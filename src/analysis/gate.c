#include "analysis/gate.h"

#include "analysis/folding.h"
#include "analysis/sequential.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"
#include "base/status.h"
#include "gpubench_inputs.h"
#include "results/decided.h"
#include "results/imported.h"

#include <errno.h>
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
    decided_list decided;
} gate;

gate_side gate_first_side(uint64_t seed, uint64_t pair) {
    return (gb_random_bits(seed, pair / 2) ^ pair) & 1 ? SIDE_NEW : SIDE_BASE;
}

static gb_status write_output(FILE *out, const void *content) {
    const process_outcome *outcome = content;
    fwrite(outcome->output, 1, outcome->length, out);
    return GB_OK;
}

static gb_status write_run(FILE *out, const void *content) {
    return results_write_json(out, content);
}

static gb_status keep(const gate *self, gate_side side, io_writer *write, const void *content) {
    if (!self->plan->keep)
        return GB_OK;
    char path[PATH_MAX + 32]; /* the folder exists, so its name fits */
    snprintf(path, sizeof path, "%s/%s-%02" PRIu64 ".json", self->plan->keep, side_names[side],
             self->pair);
    return io_write_atomically(path, write, content);
}

/* Records gb_last_error() as what went wrong with this side's process. */
static gb_status record_failure(gate *self, gate_side side) {
    comparison *verdicts = &self->found->verdicts;
    return results_text(&verdicts->store, &verdicts->failure,
                        "in pair %" PRIu64 " the %s command %s", self->pair, side_names[side],
                        gb_last_error());
}

static gb_status abandon(gate *self, gate_side side, const process_outcome *outcome) {
    self->abandoned = true;
    if (outcome->timed_out)
        gb_set_error("was ended at the time limit of %g s (--timeout)", self->plan->time_limit);
    else
        gb_set_error("exited with %d", outcome->exit_code);
    return record_failure(self, side);
}

/* The time of a command that failed says nothing. */
static gb_status take_wall_time(gate *self, gate_side side, const process_outcome *outcome,
                                results *run) {
    timing_result timing = timing_blank(TIMING_WALL, STATUS_OK);
    case_result *only = NULL;
    if (outcome->timed_out || outcome->exit_code != 0)
        return abandon(self, side, outcome);
    timing.seconds.value = outcome->seconds;
    GB_TRY(imported_begin(run, "gate --wall"));
    GB_TRY(imported_add_case(run, "command", NULL, &only));
    GB_TRY(case_put_timing(run, only, &timing));
    return keep(self, side, write_run, run);
}

static gb_status parse_output(gate_side side, const process_outcome *outcome, results *run) {
    const char *text = outcome->output + strspn(outcome->output, " \t\r\n");
    char source[32];
    if (*text != '{')
        return gb_fail(GB_INVALID,
                       "the %s command printed %s%.*s%s, not a result file. It must print JSON and "
                       "nothing else: add --format json (for Google Benchmark "
                       "--benchmark_format=json, for NVBench --json stdout), and send other output "
                       "to stderr (>&2). To time a plain command, use --wall",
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
    GB_TRY(keep(self, side, write_output, outcome));
    if (outcome->timed_out)
        return abandon(self, side, outcome);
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
        self->plan->announce(self->plan, self->pair, side_names[side]);
    GB_TRY(process_run(&(process_request){.words = words,
                                          .discard_output = self->plan->wall,
                                          .time_limit = self->plan->time_limit},
                       &outcome));
    gb_status status = (self->plan->wall ? take_wall_time : take_output)(self, side, &outcome, run);
    free(outcome.output);
    return status;
}

static gb_status measure_side(gate *self, gate_side side) {
    results *all = &self->found->runs[side], latest = {0};
    if (self->pair == 1) {
        GB_TRY(run_side(self, side, all));
        return folding_start(all);
    }
    gb_status status = run_side(self, side, &latest);
    if (status == GB_OK && !self->abandoned)
        status = differences_check(all, &latest, self->rules->allowed);
    if (status == GB_OK && !self->abandoned)
        status = folding_add(all, &latest, self->pair, self->decided.lines);
    results_free(&latest);
    return status;
}

/* A timing's rows, one for each implementation, follow one another. */
static gb_status announce_decided(gate *self, const comparison *trial) {
    const comparison_row *end = trial->rows + trial->row_count;
    for (const comparison_row *first = trial->rows, *row = first; first < end; first = row) {
        bool open = false;
        for (; row < end && !strcmp(row->id, first->id) && !strcmp(row->timing, first->timing);
             row++)
            open |= verdict_is_open(row);
        if (!open && self->pair >= self->plan->pairs)
            decided_add(&self->decided, first->id, first->timing);
    }
    if (setenv(DECIDED_VARIABLE, self->decided.lines, 1) != 0)
        return gb_fail(GB_FAILED, "cannot set " DECIDED_VARIABLE ": %s", strerror(errno));
    return GB_OK;
}

/* A trial of the verdicts. After the first pair, it refuses whatever would be refused at the end.
 */
static gb_status look(gate *self, bool *open) {
    const results *runs = self->found->runs;
    comparison_rules rules = *self->rules;
    comparison trial = {.failure = self->found->verdicts.failure};
    rules.pairing = BASIS_SEQUENTIAL; /* which copes with any number of pairs */
    gb_status status = comparison_make(&runs[SIDE_BASE], &runs[SIDE_NEW], &rules, &trial);
    *open = comparison_is_open(&trial);
    if (status == GB_OK && self->plan->budget > 0)
        status = announce_decided(self, &trial);
    comparison_free(&trial);
    return status;
}

/* A pair is not begun if one of the average length would overrun the budget. */
static bool budget_allows_another(const gate *self, double spent) {
    return self->pair < GATE_MOST_PAIRS && spent + spent / (double)self->pair <= self->plan->budget;
}

static gb_status run_pairs(gate *self) {
    double start = clock_seconds();
    bool open = true;
    for (uint64_t next_look = 1;;) {
        gate_side first = gate_first_side(self->plan->seed, self->pair++);
        for (unsigned turn = 0; turn < SIDE_COUNT && !self->abandoned; turn++)
            GB_TRY(measure_side(self, first ^ turn));
        if (self->abandoned)
            return GB_OK;
        if (self->pair == next_look) {
            GB_TRY(look(self, &open));
            next_look = self->plan->budget > 0 ? sequence_next_look(self->pair) : 0;
        }
        if (self->pair >= self->plan->pairs &&
            !(open && budget_allows_another(self, clock_seconds() - start)))
            return GB_OK;
    }
}

gb_status gate_run(const gate_plan *plan, const comparison_rules *rules, gate_findings *found) {
    comparison_rules paired = *rules;
    paired.pairing = plan->budget > 0 ? BASIS_SEQUENTIAL : BASIS_PAIRS;
    gate self = {.plan = plan, .rules = &paired, .found = found};
    comparison *verdicts = &found->verdicts;
    (void)unsetenv(DECIDED_VARIABLE); /* an outer gate's; it fails only for a bad name */
    GB_TRY(run_pairs(&self));
    verdicts->pairs = plan->budget > 0 ? self.pair : plan->pairs;
    if (self.abandoned) {
        verdicts->outcome = OUTCOME_FAILED;
        return GB_OK;
    }
    for (gate_side side = 0; side < SIDE_COUNT; side++)
        GB_TRY(folding_finish(&found->runs[side]));
    return comparison_make(&found->runs[SIDE_BASE], &found->runs[SIDE_NEW], &paired, verdicts);
}

void gate_free(gate_findings *found) {
    comparison_free(&found->verdicts);
    for (gate_side side = 0; side < SIDE_COUNT; side++)
        results_free(&found->runs[side]);
}
