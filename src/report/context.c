/* What a table must say of itself when it is printed alone. */
#include "report/notes.h"
#include "results/released.h"

#include <ctype.h>
#include <string.h>

/* A library's fact starts with its version, or with its name and version; build options follow. */
static const char *name_with_version(document *page, const char *name, const char *recorded) {
    size_t length = strcspn(recorded, "0123456789");
    length += strcspn(recorded + length, " ");
    bool has_name = !isdigit((unsigned char)*recorded);
    return document_format(page, "%s%s%.*s", has_name ? "" : name, has_name ? "" : " ", (int)length,
                           recorded);
}

/* An implementation is a library where the machine has a fact of its name. */
static const char *list_libraries(document *page, const results *run, const section *part,
                                  size_t place) {
    name_list names = {0}, shown = {0};
    for (size_t row = 0; row < part->row_count; row++) {
        const timing_list *timings = &part->rows[row].cases[place]->timings;
        for (size_t i = 0; i < timings->count; i++)
            for (size_t j = 0; j < timings->items[i].implementations.count; j++)
                names_add(page, &names, timings->items[i].implementations.items[j].name);
    }
    if (names.count == 0)
        for (const char *const *name = released_libraries(part->workload); *name; name++)
            names_add(page, &names, *name);
    for (size_t i = 0; i < names.count; i++) {
        const char *recorded = results_fact(run, names.items[i]);
        if (recorded && *recorded)
            names_add(page, &shown, name_with_version(page, names.items[i], recorded));
    }
    return shown.count ? document_format(page, "Libraries: %s.", names_joined(page, &shown)) : NULL;
}

const char *describe_setting(document *page, const outline *all, const section *part) {
    const char *text = NULL;
    for (size_t run = 0; run < all->run_count; run++) {
        const results *found = &all->runs[run];
        const char *setting = document_join(page, describe_machine(page, found), " ",
                                            part ? list_libraries(page, found, part, run) : NULL);
        text = document_join(page, text, " ", about_run(page, all, run, setting));
    }
    return text;
}

const char *describe_columns(document *page, const outline *all) {
    const char *text = "Times are medians; ± covers the 95% interval (given six samples or more).";
    if (names_have(&all->timings, TIMING_GPU))
        text = document_join(page, text, " ",
                             "Speedup is CPU time ÷ GPU time: above 1× the GPU wins. The GPU's "
                             "time is end to end, transfers included.");
    if (names_have(&all->timings, TIMING_GPU_RESIDENT))
        text = document_join(page, text, " ",
                             "Resident is the speedup with the data already on the card.");
    if (all->together.has_rivals)
        text = document_join(page, text, " ",
                             "Of several implementations, the fastest that passed stands for its "
                             "side.");
    if (all->together.has_errors)
        text =
            document_join(page, text, " ", "Error is the largest that any timing's check found.");
    return text;
}
