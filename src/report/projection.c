#include "report/projection.h"

#include "base/host.h"
#include "base/json.h"
#include "base/status.h"
#include "report/answer.h"
#include "report/columns.h"
#include "report/notes.h"

#include <stdlib.h>
#include <string.h>

static const char *const borrowed[] = {TIMING_GPU, TIMING_GPU_RESIDENT};

enum { MAX_OFFERED_CASES = 30 };

static const char about_transfers[] =
    "End-to-end times depend on the other host's transfers: the same card on another bus, or with "
    "other memory, gives others.";
static const char about_doubles[] =
    "Cards made for graphics compute in double precision 32 to 64 times slower than in single, so "
    "a data-centre card's figure does not carry over to them.";

static bool is_double(const char *precision) {
    return strcmp(precision, precision_names[GB_F64]) == 0;
}

const char *projected_card(const results *against) {
    const char *card = results_fact(against, "gpu");
    return card ? card : "the stored run's GPU";
}

static bool has_gpu_time(const case_result *theirs) {
    return theirs->checksum && (case_timing(theirs, TIMING_GPU)->status == STATUS_OK ||
                                case_timing(theirs, TIMING_GPU_RESIDENT)->status == STATUS_OK);
}

bool case_can_be_projected(const case_result *mine, const results *against) {
    const case_result *theirs = results_find_case(against, mine->id);
    return theirs && has_gpu_time(theirs) && mine->checksum &&
           strcmp(mine->checksum, theirs->checksum) == 0 &&
           case_timing(mine, TIMING_CPU)->status == STATUS_OK;
}

static int compare_ids(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

const char *describe_stored_cases(document *page, const results *mine, const results *against) {
    name_list wanted = {0}, stored = {0}, ids = {0};
    for (size_t i = 0; i < mine->case_count; i++)
        if (!case_can_be_projected(&mine->cases[i], against))
            names_add(page, &wanted, mine->cases[i].workload);
    for (size_t i = 0; i < against->case_count; i++) {
        const case_result *theirs = &against->cases[i];
        if (!has_gpu_time(theirs))
            continue;
        names_add(page, &stored, theirs->workload);
        if (names_have(&wanted, theirs->workload) && ids.count < MAX_OFFERED_CASES)
            names_add(page, &ids, theirs->id);
    }
    if (ids.count > 0)
        qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
    const char *list = names_joined(page, ids.count > 0 ? &ids : &stored);
    return document_format(page, "The stored run has %s%s.", list ? list : "no GPU time",
                           ids.count == MAX_OFFERED_CASES ? " and more" : "");
}

static gb_status borrow(results *joined, case_result *into, const timing_result *timing) {
    timing_result alone = *timing;
    alone.implementations = (timing_list){0};
    return timing->status == STATUS_OK ? case_put_timing(joined, into, &alone) : GB_OK;
}

static gb_status join(const results *mine, const results *against, results *joined) {
    joined->workloads = mine->workloads;
    joined->workload_index = mine->workload_index;
    for (size_t i = 0; i < mine->case_count; i++) {
        case_result both = mine->cases[i];
        if (!case_can_be_projected(&both, against))
            continue;
        both.timings = (timing_list){0};
        GB_TRY(borrow(joined, &both, case_timing(&mine->cases[i], TIMING_CPU)));
        for (size_t j = 0; j < GB_COUNT_OF(borrowed); j++)
            GB_TRY(borrow(joined, &both,
                          case_timing(results_find_case(against, both.id), borrowed[j])));
        case_compute_speedups(&both);
        GB_TRY(results_put_case(joined, &both));
    }
    return GB_OK;
}

const results *projections_of(document *page, const report_input *input) {
    results *all = input->against ? document_allocate(page, input->count, sizeof *all) : NULL;
    for (size_t run = 0; all && run < input->count; run++) {
        page->out_of_memory |= join(&input->runs[run], input->against, &all[run]) != GB_OK;
        arena_take_over(&page->memory.owned, &all[run].owned);
    }
    return all;
}

static outline outline_of_projection(document *page, const outline *all, size_t run) {
    return outline_of(page, &(report_input){.runs = &all->projections[run], .count = 1});
}

static const char *describe_outcome(document *page, const section *part) {
    race_record record = race_record_of(part, 0, TIMING_GPU);
    const char *text = answer_where(page, part, 0);
    if (part->is_sweep && record.wins_from < part->row_count && record.loses_at < part->row_count)
        text =
            document_format(page, "%s The projected crossover lies between %s and %s.", text,
                            part->rows[record.loses_at].label, part->rows[record.wins_from].label);
    return document_join(page, text, " ", is_double(part->precision) ? about_doubles : NULL);
}

static void add_projected_table(document *page, const outline *all, size_t run,
                                const section *part) {
    const char *caption = document_format(page, "Projection: %s, against %s", part->title,
                                          projected_card(all->against));
    builder at = begin_table(page, part, about_run(page, all, run, caption));
    at.table->label = document_format(page, "projection-%zu-%s", run + 1, part->file_name);
    at.table->context =
        document_format(page,
                        "The GPU's times are another host's. %s %s Resident means with the data "
                        "already on the card. A clear win end to end is bold.",
                        about_transfers, about_times);
    at.table->context =
        document_join(page, describe_cpu(page, &all->runs[run]), " ", at.table->context);
    at.group = "This machine";
    add_column(&at, "CPU", time_of, TIMING_CPU);
    at.group = "The stored run's GPU";
    add_column(&at, "end to end", time_of, TIMING_GPU);
    add_column(&at, "resident", time_of, TIMING_GPU_RESIDENT);
    at.group = "Projected speedup";
    add_column(&at, "end to end", headline_speedup, TIMING_GPU);
    add_column(&at, "resident", speedup_of, TIMING_GPU_RESIDENT);
    document_add(page, BLOCK_PARAGRAPH, "Projection:", describe_outcome(page, part));
}

void add_projections(document *page, const outline *all) {
    if (!all->projections)
        return;
    document_add(page, BLOCK_HEADING, NULL, "Projection");
    document_add(
        page, BLOCK_PARAGRAPH, NULL,
        document_format(
            page,
            "These figures set CPU times from here against GPU times from another host, for "
            "cases with the same id and input. %s",
            about_transfers));
    for (size_t run = 0; run < all->run_count; run++) {
        outline joined = outline_of_projection(page, all, run);
        size_t cases = all->runs[run].case_count,
               left_out = cases - all->projections[run].case_count;
        for (size_t i = 0; i < joined.section_count; i++)
            add_projected_table(page, all, run, &joined.sections[i]);
        if (left_out > 0)
            document_add(
                page, BLOCK_PARAGRAPH, about_run(page, all, run, "Not projected:"),
                document_format(page,
                                "%zu of %zu cases, which lack a CPU time here, or a GPU "
                                "time there for the same id and input. %s",
                                left_out, cases,
                                describe_stored_cases(page, &all->runs[run], all->against)));
    }
}

void add_projected_answers(document *page, const outline *all) {
    for (size_t run = 0; all->projections && run < all->run_count; run++) {
        outline joined = outline_of_projection(page, all, run);
        for (size_t i = 0; i < joined.section_count; i++) {
            const char *lead =
                document_format(page, "Projection against %s: %s:", projected_card(all->against),
                                joined.sections[i].title);
            document_add(page, BLOCK_ITEM, about_run(page, all, run, lead),
                         describe_outcome(page, &joined.sections[i]));
        }
    }
    if (all->projections)
        document_add(page, BLOCK_NOTE, "Projection:", about_transfers);
}

static gb_status add_projected_json(cJSON *entry, const char *name, const timing_result *timing) {
    cJSON *object = NULL;
    if (timing->status != STATUS_OK)
        return GB_OK;
    GB_TRY(json_add_object(entry, name, &object));
    GB_TRY(json_add(object, "gpu_seconds", json_number(timing->seconds.value)));
    GB_TRY(json_add(object, "value", json_number(timing->speedup.value)));
    GB_TRY(json_add(object, "low", json_number(timing->speedup.low)));
    return json_add(object, "high", json_number(timing->speedup.high));
}

static gb_status add_joined_json(cJSON *root, const results *joined, const results *against) {
    cJSON *list = NULL, *entry = NULL;
    GB_TRY(json_add_array(root, "projections", &list));
    for (size_t i = 0; i < joined->case_count; i++) {
        const case_result *both = &joined->cases[i];
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(json_add(entry, "id", json_text(both->id)));
        GB_TRY(json_add(entry, "against", json_text(projected_card(against))));
        char note[sizeof about_transfers + sizeof about_doubles];
        snprintf(note, sizeof note, "%s%s%s", about_transfers,
                 is_double(both->precision) ? " " : "",
                 is_double(both->precision) ? about_doubles : "");
        GB_TRY(json_add(entry, "note", json_text(note)));
        GB_TRY(add_projected_json(entry, "projected", case_timing(both, TIMING_GPU)));
        GB_TRY(add_projected_json(entry, "projected_resident",
                                  case_timing(both, TIMING_GPU_RESIDENT)));
    }
    return GB_OK;
}

gb_status add_projections_json(cJSON *root, const results *mine, const results *against) {
    results joined = {0};
    gb_status status = join(mine, against, &joined);
    if (status == GB_OK)
        status = add_joined_json(root, &joined, against);
    results_free(&joined);
    return status;
}
