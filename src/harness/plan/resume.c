#include "harness/plan/resume.h"

#include "base/host.h"
#include "base/status.h"

#include <inttypes.h>
#include <string.h>

static const char *or_none(const char *text) {
    return text ? text : "none";
}

static gb_status expect_same(const char *what, const char *then, const char *now) {
    if (strcmp(or_none(then), or_none(now)) == 0)
        return GB_OK;
    return gb_fail(GB_INVALID, "its %s was %s, and is now %s", what, or_none(then), or_none(now));
}

/* A library's version is the fact NAME, and its file is NAME_file. One that has come since is no
 * obstacle: the stored cases keep their warning that it was missing. */
static gb_status check_libraries(const results *listing, const results *earlier,
                                 const results *run) {
    static const char suffix[] = "_file";
    for (size_t i = 0; i < listing->fact_count; i++) {
        const char *whole = listing->facts[i].name, *end = strrchr(whole, '_');
        char name[GB_MESSAGE_SIZE];
        if (!end || strcmp(end, suffix) != 0)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)(end - whole), whole);
        if (results_fact(earlier, name))
            GB_TRY(expect_same(name, results_fact(earlier, name), results_fact(run, name)));
    }
    return GB_OK;
}

static gb_status check_same_run(const results *earlier, const results *run, const case_list *list) {
    static const char *const facts[] = {"cpu", "usable_cores", "gpu", "driver", "version"};
    for (size_t i = 0; i < GB_COUNT_OF(facts); i++)
        GB_TRY(expect_same(facts[i], results_fact(earlier, facts[i]), results_fact(run, facts[i])));
    GB_TRY(check_libraries(earlier, earlier, run));
    GB_TRY(check_libraries(run, earlier, run));
    for (const planned_case *each = list->first; each; each = each->next) {
        const case_result *stored = results_find_case(earlier, each->id);
        char now[24];
        if (stored && each->spec.input_count == 0) {
            snprintf(now, sizeof now, "%" PRIu64, each->spec.seed);
            GB_TRY(expect_same("seed", stored->seed, now));
        } else if (stored) {
            snprintf(now, sizeof now, "%016" PRIx64, each->data.checksum);
            GB_TRY(expect_same("input's checksum", stored->checksum, now));
        }
    }
    return GB_OK;
}

#define CODE_FACT "code_of_%s"

gb_status resume_record_code(const case_list *list, results *run) {
    const workload *recorded = NULL;
    for (const planned_case *each = list->first; each; each = each->next) {
        const workload *kind = each->spec.workload;
        char name[GB_MESSAGE_SIZE], checksum[24];
        if (!kind->source || kind == recorded)
            continue;
        recorded = kind;
        snprintf(name, sizeof name, CODE_FACT, kind->view.name);
        snprintf(checksum, sizeof checksum, "%016" PRIx64, kind->code_checksum);
        GB_TRY(results_set_fact(run, name, checksum, false));
    }
    return GB_OK;
}

static bool code_has_changed(const results *earlier, const results *run,
                             const char *workload_name) {
    char name[GB_MESSAGE_SIZE];
    snprintf(name, sizeof name, CODE_FACT, workload_name);
    const char *now = results_fact(run, name);
    return now && strcmp(or_none(results_fact(earlier, name)), now) != 0;
}

gb_status resume_from(const char *path, const case_list *list, results *run) {
    results earlier = {0};
    gb_status status = results_read_to_resume(path, &earlier);
    if (status == GB_OK && (status = check_same_run(&earlier, run, list)) != GB_OK)
        gb_set_error("%s cannot be resumed: %s", path, gb_last_error());
    arena_take_over(&run->owned, &earlier.owned);
    GB_TRY(status);
    for (size_t i = 0; i < earlier.warning_count; i++)
        GB_TRY(results_add_warning(run, earlier.warnings[i].code, earlier.warnings[i].message));
    for (size_t i = 0; i < earlier.workload_count; i++)
        GB_TRY(results_describe_workload(run, &earlier.workloads[i]));
    for (size_t i = 0; i < earlier.crossover_count; i++)
        GB_TRY(results_add_crossover(run, &earlier.crossovers[i]));
    for (size_t i = 0; i < earlier.case_count; i++)
        if (!code_has_changed(&earlier, run, earlier.cases[i].workload))
            GB_TRY(results_put_case(run, &earlier.cases[i]));
    return GB_OK;
}

static bool is_finished(const timing_result *timing) {
    timing_list entrants = timing_entrants(timing);
    for (size_t i = 0; i < entrants.count; i++)
        if (entrants.items[i].status == STATUS_FAILED && !entrants.items[i].optional)
            return false;
    return timing->status != STATUS_ABSENT;
}

bool case_is_finished(const results *run, const planned_case *planned) {
    const case_result *stored = results_find_case(run, planned->id);
    for (const char *const *name = timing_names; stored && *name; name++)
        if ((planned->measure.timings & timing_bit(*name)) &&
            !is_finished(case_timing(stored, *name)))
            return false;
    return stored != NULL;
}
