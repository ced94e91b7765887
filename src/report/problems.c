/* What a table's cells cannot say: why a timing has no time, which times were not checked, and
 * remarks on a method. Those with the same reason share a line. */
#include "report/notes.h"

#include <string.h>

enum { MAX_LISTED_ROWS = 10 };

typedef struct {
    const char *lead, *reason;
    bool has_time;
    name_list names; /* "gpu", "gpu (tiled)" */
    const char *sizes;
    size_t row_count, last_row;
} problem;

typedef struct {
    document *page;
    const section *part;
    problem *items;
    size_t count;
    name_list keys;
} problem_list;

static problem problem_of(const timing_result *timing) {
    static const char *const leads[] = {[STATUS_UNAVAILABLE] = "Unavailable:",
                                        [STATUS_SKIPPED] = "Skipped:",
                                        [STATUS_FAILED] = "Failed:",
                                        [STATUS_WRONG] = "Wrong result:"};
    if (timing->status != STATUS_OK)
        return (problem){.lead = leads[timing->status], .reason = timing->reason};
    const char *remark = timing->solver ? strstr(timing->solver, ": ") : NULL;
    if (timing_was_checked(timing))
        return remark ? (problem){"Note:", remark + strlen(": "), .has_time = true} : (problem){0};
    if (timing->reference)
        return (problem){
            "Reference:", "others are compared with its output, which has no check of its own.",
            .has_time = true};
    return (problem){"Unchecked:", "no check of the output is recorded.", .has_time = true};
}

static void note(problem_list *list, size_t row, const char *timing, const char *implementation,
                 problem found) {
    document *page = list->page;
    if (!found.lead)
        return;
    size_t place = names_add(page, &list->keys, document_join(page, found.lead, "", found.reason));
    if (place == list->count)
        document_append(page, &list->items, &list->count, &found, sizeof found);
    if (page->out_of_memory)
        return;
    problem *shared = &list->items[place];
    names_add(page, &shared->names,
              implementation ? document_format(page, "%s (%s)", timing, implementation) : timing);
    if (shared->row_count > 0 && shared->last_row == row)
        return;
    shared->last_row = row;
    if (shared->row_count++ < MAX_LISTED_ROWS)
        shared->sizes = document_join(page, shared->sizes, ", ", list->part->rows[row].label);
}

static void note_timing(problem_list *list, size_t row, const timing_result *timing) {
    timing_list rivals = timing_rivals(timing);
    bool is_told = false;
    for (size_t i = 0; i < rivals.count; i++) {
        note(list, row, timing->name, rivals.items[i].name, problem_of(&rivals.items[i]));
        is_told |= rivals.items[i].status == timing->status;
    }
    if (!is_told)
        note(list, row, timing->name, NULL, problem_of(timing));
}

/* "gpu, gpu-plain at 800, 1000" */
static const char *list_affected(document *page, const section *part, const problem *shared) {
    const char *names = names_joined(page, &shared->names), *sizes = shared->sizes;
    if (shared->has_time && shared->row_count == part->row_count)
        return names;
    if (shared->row_count > MAX_LISTED_ROWS)
        sizes =
            document_format(page, "%s and %zu more", sizes, shared->row_count - MAX_LISTED_ROWS);
    return document_join(page, names, " at ", sizes);
}

void add_problems(document *page, const outline *all, const section *part, size_t run) {
    problem_list list = {.page = page, .part = part};
    for (size_t row = 0; row < part->row_count; row++) {
        const timing_list *timings = &part->rows[row].cases[run]->timings;
        for (size_t i = 0; i < timings->count; i++) {
            const timing_result *timing = &timings->items[i];
            bool is_explained = timing->status == STATUS_UNAVAILABLE &&
                                all->summaries[run].why_no_gpu && timing_uses_gpu(timing->name);
            if (!is_explained)
                note_timing(&list, row, timing);
        }
    }
    for (size_t i = 0; i < list.count; i++)
        document_add(page, BLOCK_ITEM, about_run(page, all, run, list.items[i].lead),
                     document_join(page, list_affected(page, part, &list.items[i]), ": ",
                                   list.items[i].reason));
}
