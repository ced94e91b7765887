#include "analysis/history.h"

#include "base/status.h"
#include "results/results_fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *history_run_name(const history_run *run) {
    return run->revision ? run->revision : run->file;
}

static int by_date(const void *left, const void *right) {
    const history_run *a = left, *b = right;
    int order = strcmp(a->date, b->date);
    return order ? order : (a->given > b->given) - (a->given < b->given);
}

static gb_status order_runs(history *all) {
    for (size_t i = 0; i < all->run_count; i++)
        if (!all->runs[i].date)
            return results_add_warning(&all->store, "undated",
                                       "Not every run has a date, so they stand in the order "
                                       "given, and a folder's by name.");
    qsort(all->runs, all->run_count, sizeof *all->runs, by_date);
    return GB_OK;
}

static gb_status extend_lines(history *all, const history_run *run, size_t *line_of_subject) {
    const history_machine *machine = &all->machines[run->machine];
    for (const history_reading *each = run->readings; each < run->readings + run->reading_count;
         each++) {
        size_t *place = &line_of_subject[each->subject];
        history_line fresh = {.subject = &all->subjects[each->subject], .machine = machine};
        if (*place >= all->line_count || all->lines[*place].machine != machine ||
            all->lines[*place].subject != fresh.subject) {
            *place = all->line_count;
            GB_TRY(results_append(&all->store, &all->lines, &all->line_count, &fresh, 1,
                                  sizeof fresh));
        }
        history_line *line = &all->lines[*place];
        GB_TRY(results_append(&all->store, &line->points, &line->point_count,
                              &(history_point){run, each}, 1, sizeof(history_point)));
    }
    return GB_OK;
}

static gb_status list_lines(history *all) {
    size_t *line_of_subject = results_allocate(&all->store, all->subject_count, sizeof(size_t));
    if (!line_of_subject)
        return GB_NO_MEMORY;
    for (size_t machine = 0; machine < all->machine_count; machine++)
        for (size_t i = all->machines[machine].first; i <= all->machines[machine].last; i++)
            if (all->runs[i].machine == machine)
                GB_TRY(extend_lines(all, &all->runs[i], line_of_subject));
    return GB_OK;
}

static gb_status add_together(history *all, history_change *change, fact_change found) {
    if (strcmp(found.name, "revision") == 0 || strcmp(found.name, "host") == 0)
        return GB_OK;
    for (size_t i = 0; i < change->together_count; i++)
        if (strcmp(change->together[i].name, found.name) == 0)
            return GB_OK;
    return results_append(&all->store, &change->together, &change->together_count, &found, 1,
                          sizeof found);
}

static gb_status note_differences(history *all, history_change *change, history_point before,
                                  history_point after) {
    fact_change *facts = NULL;
    size_t count = 0;
    GB_TRY(differences_of_facts(&before.run->kept, &after.run->kept, &all->store, &facts, &count));
    for (size_t i = 0; i < count; i++)
        GB_TRY(add_together(all, change, facts[i]));
    /* Equal texts of readings are one text. */
    const fact_change own[] = {{"input", before.reading->checksum, after.reading->checksum},
                               {"implementation", before.reading->fastest, after.reading->fastest}};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (own[i].base && own[i].changed && own[i].base != own[i].changed)
            GB_TRY(add_together(all, change, own[i]));
    return GB_OK;
}

/* Recent among its machine's runs, on a machine that is still in use, and not undone since. */
static bool is_alarm(const history *all, const history_change *change, double threshold) {
    const history_line *line = change->line;
    size_t runs_since = line->machine->run_count - line->points[change->after->first].run->turn;
    size_t idle_for = all->run_count - line->machine->last;
    double standing = line->stretches[line->stretch_count - 1].seconds / change->after[-1].seconds;
    return runs_since <= all->recent_runs && idle_for <= all->recent_runs * all->machine_count &&
           change->after->ratio.value > 1 && standing - 1 >= threshold;
}

static gb_status add_change(history *all, history_line *line, const stretch *after,
                            double threshold) {
    history_change change = {.line = line, .after = after};
    const history_point *first = &line->points[after->first];
    GB_TRY(note_differences(all, &change, first[-1], first[0]));
    GB_TRY(
        note_differences(all, &change, first[-2], first[1])); /* noise can move a step by a run */
    change.is_alarm = is_alarm(all, &change, threshold);
    all->alarm_count += change.is_alarm;
    line->change_count++;
    return results_append(&all->store, &all->changes, &all->change_count, &change, 1,
                          sizeof change);
}
_Static_assert(STEP_FEWEST_RUNS >= 2, "add_change() looks two runs to each side");

static gb_status find_changes(history *all, history_line *line, const history_rules *rules,
                              double *seconds) {
    double threshold = threshold_of(&rules->thresholds, line->subject->id, line->subject->label);
    for (size_t i = 0; i < line->point_count; i++)
        seconds[i] = line->points[i].reading->seconds;
    GB_TRY(steps_find((series){seconds, line->point_count}, &all->store.owned, &line->stretches,
                      &line->stretch_count));
    line->first_change = all->change_count;
    for (size_t i = 1; i < line->stretch_count; i++)
        if (fabs(line->stretches[i].ratio.value - 1) >= threshold)
            GB_TRY(add_change(all, line, &line->stretches[i], threshold));
    return GB_OK;
}

static gb_status check_patterns(const history *all, const thresholds *chosen) {
    for (size_t rule = 0; rule < chosen->rule_count; rule++) {
        bool used = false;
        for (size_t i = 0; i < all->subject_count && !used; i++)
            used = threshold_matches(chosen->rules[rule].pattern, all->subjects[i].id,
                                     all->subjects[i].label);
        if (!used)
            return threshold_refuse(chosen->rules[rule].pattern, all->subjects[0].id);
    }
    return GB_OK;
}

gb_status history_analyse(history *all, const history_rules *rules) {
    if (all->subject_count == 0)
        return gb_fail(GB_INVALID, "nothing to follow: %s",
                       all->run_count ? "no run holds a valid time"
                                      : "no result file could be read");
    all->recent_runs = rules->recent_runs;
    GB_TRY(check_patterns(all, &rules->thresholds));
    GB_TRY(order_runs(all));
    GB_TRY(history_find_machines(all));
    GB_TRY(list_lines(all));
    double *seconds = results_allocate(&all->store, all->run_count, sizeof *seconds);
    if (!seconds)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < all->line_count; i++)
        GB_TRY(find_changes(all, &all->lines[i], rules, seconds));
    return GB_OK;
}
