/* A case's timings, and a timing's implementations. */
#include "base/status.h"
#include "results/results_fields.h"

#include <math.h>
#include <string.h>

static const timing_result absent = {.name = "",
                                     .seconds = {NAN, NAN, NAN},
                                     .calls_per_sample = NAN,
                                     .error = NAN,
                                     .tolerance = NAN,
                                     .speedup = {NAN, NAN, NAN},
                                     .gflops = NAN,
                                     .gbytes_per_second = NAN,
                                     .peak_share = NAN,
                                     .threads = NAN,
                                     .device_seconds = NAN,
                                     .cpu_seconds = {NAN, NAN, NAN}};

timing_result timing_blank(const char *name, timing_status status) {
    timing_result blank = absent;
    blank.name = name;
    blank.status = status;
    return blank;
}

bool timing_was_checked(const timing_result *timing) {
    return !isnan(timing->error) || !isnan(timing->tolerance);
}

timing_result *timings_find(const timing_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

const timing_result *timings_get(const timing_list *list, const char *name) {
    const timing_result *found = timings_find(list, name);
    return found ? found : &absent;
}

const timing_result *case_timing(const case_result *measured, const char *name) {
    return timings_get(&measured->timings, name);
}

timing_list timing_entrants(const timing_result *timing) {
    return timing->implementations.count > 0 ? timing->implementations
                                             : (timing_list){(timing_result *)timing, 1};
}

gb_status timings_put(results *run, timing_list *list, const timing_result *named) {
    timing_result *known = timings_find(list, named->name);
    if (!known)
        return results_append(run, &list->items, &list->count, named, 1, sizeof *named);
    *known = *named;
    return GB_OK;
}

gb_status case_put_timing(results *run, case_result *measured, const timing_result *named) {
    timing_list *list = &measured->timings;
    GB_TRY(timings_put(run, list, named));
    for (timing_result *last = &list->items[list->count - 1];
         last > list->items && timing_rank(last[-1].name) > timing_rank(last->name); last--) {
        timing_result later = last[-1];
        last[-1] = *last;
        *last = later;
    }
    return GB_OK;
}

static bool stands_before(const timing_result *a, const timing_result *b) {
    if (a->status == STATUS_OK && b->status == STATUS_OK)
        return a->seconds.value < b->seconds.value;
    return a->status == STATUS_OK || (b->status != STATUS_OK && a->status > b->status);
}

static void take_fastest(timing_result *timing) {
    timing_list all = timing->implementations;
    if (all.count == 0)
        return;
    const timing_result *chosen = all.items;
    for (size_t i = 1; i < all.count; i++)
        chosen = stands_before(&all.items[i], chosen) ? &all.items[i] : chosen;
    const char *name = timing->name;
    *timing = *chosen;
    timing->name = name;
    timing->implementation = chosen->status == STATUS_OK ? chosen->name : NULL;
    timing->implementations = all;
    timing->optional = false;
}

static estimate speedup_of(const char *name, const timing_result *timing, estimate cpu) {
    if (timing->status != STATUS_OK || timing_is(name, TIMING_CPU))
        return estimate_unknown();
    bool has_own_baseline = timing_is(name, TIMING_GPU_FIRST) || timing->cpu_seconds.value > 0;
    return estimate_ratio(has_own_baseline ? timing->cpu_seconds : cpu, timing->seconds);
}

void case_compute_speedups(case_result *measured) {
    const timing_result *cpu = case_timing(measured, TIMING_CPU);
    estimate baseline = cpu->status == STATUS_OK ? cpu->seconds : estimate_unknown();
    for (size_t i = 0; i < measured->timings.count; i++) {
        timing_result *timing = &measured->timings.items[i];
        timing->speedup = speedup_of(timing->name, timing, baseline);
        for (size_t j = 0; j < timing->implementations.count; j++) {
            timing_result *each = &timing->implementations.items[j];
            each->speedup = speedup_of(timing->name, each, baseline);
        }
    }
}

void case_derive(case_result *measured) {
    for (size_t i = 0; i < measured->timings.count; i++)
        take_fastest(&measured->timings.items[i]);
    case_compute_speedups(measured);
}

gb_status case_add_implementation(results *run, case_result *measured, const char *timing_name,
                                  const timing_result *named) {
    timing_result timing = *case_timing(measured, timing_name), copy;
    GB_TRY(timing_copy(run, named, &copy));
    GB_TRY(results_text(run, &timing.name, "%s", timing_name));
    GB_TRY(timings_put(run, &timing.implementations, &copy));
    GB_TRY(case_put_timing(run, measured, &timing));
    case_derive(measured);
    return GB_OK;
}

static gb_status own_timings(results *run, timing_list *list) {
    timing_list borrowed = *list;
    *list = (timing_list){0};
    GB_TRY(results_append(run, &list->items, &list->count, borrowed.items, borrowed.count,
                          sizeof *borrowed.items));
    for (size_t i = 0; i < list->count; i++)
        GB_TRY(timing_copy(run, &borrowed.items[i], &list->items[i]));
    return GB_OK;
}

gb_status timing_copy(results *run, const timing_result *from, timing_result *to) {
    *to = *from;
    GB_TRY(results_text(run, &to->name, "%s", to->name));
    GB_TRY(fields_own(run, timing_fields, to));
    return own_timings(run, &to->implementations);
}

gb_status case_copy(results *run, const case_result *from, case_result *to) {
    *to = *from;
    GB_TRY(fields_own(run, case_fields, to));
    return own_timings(run, &to->timings);
}
