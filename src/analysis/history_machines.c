/* Which runs come from one machine.
 *
 * 1. Runs belong together if their hardware and their name agree: the --name, or else the host's.
 * 2. Throw-away runners have a new host name each time. Where many of the same hardware have one
 * run each, they count as one machine.
 * 3. A machine stays itself when its card or its cores change for good. With another CPU it does
 * not. */
#include "analysis/history.h"
#include "base/status.h"

#include <string.h>

enum { FEWEST_THROW_AWAY = 2 * STEP_FEWEST_RUNS }; /* fewer could not show a step anyway */

typedef struct {
    const char *name; /* NULL for throw-away runners, and where none was recorded */
    const char *hardware;
    size_t runs, first, last;
    size_t machine;
} group;

typedef struct {
    group *groups; /* in the order of their first runs, with room for one a run */
    size_t count;
    name_index places;
} grouping;

static gb_status join_group(history *all, grouping *into, const char *name, const char *hardware,
                            size_t run, group **joined) {
    const char *key = NULL;
    size_t place = into->count;
    if (!into->groups &&
        !(into->groups = results_allocate(&all->store, all->run_count, sizeof(group))))
        return GB_NO_MEMORY;
    GB_TRY(results_text(&all->store, &key, "%s\n%s", name ? name : "", hardware));
    if (!name_index_find(&into->places, key, &place)) {
        GB_TRY(name_index_add(&into->places, &all->store.owned, key, place));
        into->groups[into->count++] = (group){name, hardware, .first = run};
    }
    *joined = &into->groups[place];
    (*joined)->runs++;
    (*joined)->last = run;
    return GB_OK;
}

static gb_status describe_hardware(history *all, const results *run, const char **text) {
    *text = "";
    for (const char *const *name = hardware_facts; *name; name++)
        if (results_fact(run, *name))
            GB_TRY(results_text(&all->store, text, "%s%s%s: %s", *text, **text ? ", " : "", *name,
                                results_fact(run, *name)));
    return GB_OK;
}

/* Rules 1 and 2. */
static gb_status group_runs(history *all, grouping *made, group **of_run) {
    grouping by_host = {0}, loners = {0};
    group **pools = results_allocate(&all->store, all->run_count, sizeof(group *));
    if (!pools)
        return GB_NO_MEMORY;
    for (size_t i = 0; i < all->run_count; i++) {
        const results *run = &all->runs[i].kept;
        const char *hardware = NULL, *name = results_fact(run, "name");
        GB_TRY(describe_hardware(all, run, &hardware));
        GB_TRY(join_group(all, &by_host, name ? name : results_fact(run, "host"), hardware, i,
                          &of_run[i]));
    }
    for (size_t i = 0; i < all->run_count; i++)
        if (of_run[i]->runs == 1 && !results_fact(&all->runs[i].kept, "name"))
            GB_TRY(join_group(all, &loners, NULL, of_run[i]->hardware, i, &pools[i]));
    for (size_t i = 0; i < all->run_count; i++) {
        bool throw_away = pools[i] && pools[i]->runs >= FEWEST_THROW_AWAY;
        GB_TRY(join_group(all, made, throw_away ? NULL : of_run[i]->name, of_run[i]->hardware, i,
                          &of_run[i]));
        if (throw_away && i == pools[i]->first)
            GB_TRY(results_add_warning(&all->store, "throw-away-hosts",
                                       "Hosts of the same hardware that each have one run are "
                                       "taken for throw-away runners, and count as one machine. "
                                       "Give runs a --name to say which belong together."));
    }
    return GB_OK;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Rule 3. */
static gb_status give_machine(history *all, group *groups, group *own) {
    const group *forerunner = NULL;
    for (const group *other = groups; own->name && other < own; other++)
        if (same_text(other->name, own->name) && (!forerunner || other->last > forerunner->last))
            forerunner = other;
    if (forerunner && forerunner->last < own->first) {
        const char *note = NULL;
        if (same_text(results_fact(&all->runs[forerunner->last].kept, "cpu"),
                      results_fact(&all->runs[own->first].kept, "cpu"))) {
            own->machine = forerunner->machine;
            all->machines[own->machine].last = own->last;
            return GB_OK;
        }
        GB_TRY(results_text(
            &all->store, &note,
            "The hardware of %s changed at %s from %s to %s, so its timings start new lines.",
            own->name, history_run_name(&all->runs[own->first]), forerunner->hardware,
            own->hardware));
        GB_TRY(results_add_warning(&all->store, "hardware-changed", note));
    }
    own->machine = all->machine_count++;
    all->machines[own->machine] = (history_machine){own->name, own->first, own->last, 0};
    return GB_OK;
}

/* The hardware is spelt out where the name does not tell the machine from the others. */
static gb_status name_machine(history *all, const grouping *made, const group *own) {
    const char **name = &all->machines[own->machine].name;
    bool is_shared = false;
    for (const group *other = made->groups; other < made->groups + made->count; other++)
        is_shared |= other->machine != own->machine && same_text(other->name, own->name);
    if (!own->name)
        *name = *own->hardware ? own->hardware : "unknown machine";
    return own->name && is_shared
               ? results_text(&all->store, name, "%s (%s)", own->name, own->hardware)
               : GB_OK;
}

gb_status history_find_machines(history *all) {
    grouping made = {0};
    group **of_run = results_allocate(&all->store, all->run_count, sizeof(group *));
    all->machines = results_allocate(&all->store, all->run_count, sizeof *all->machines);
    if (!of_run || !all->machines)
        return GB_NO_MEMORY;
    GB_TRY(group_runs(all, &made, of_run));
    for (size_t i = 0; i < made.count; i++)
        GB_TRY(give_machine(all, made.groups, &made.groups[i]));
    for (size_t i = 0; i < made.count; i++)
        GB_TRY(name_machine(all, &made, &made.groups[i]));
    for (size_t i = 0; i < all->run_count; i++) {
        all->runs[i].machine = of_run[i]->machine;
        all->runs[i].turn = all->machines[of_run[i]->machine].run_count++;
    }
    return GB_OK;
}
