/* What a table must say of itself when it is printed alone. */
#include "report/notes.h"
#include "results/imported.h"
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

static const char *as_its_makers_write(const char *name) {
    static const char *const spellings[] = {"cuBLAS", "cuFFT", "cuSOLVER", "cuSPARSE", NULL};
    for (const char *const *spelling = spellings; *spelling; spelling++)
        if (strcasecmp(name, *spelling) == 0)
            return *spelling;
    return NULL;
}

/* An implementation is a library where the machine has a fact of its name, or CUDA brings it. */
static void add_library(document *page, name_list *shown, const results *run, const char *name) {
    const char *recorded = results_fact(run, name), *spelling = as_its_makers_write(name);
    if (recorded && *recorded)
        names_add(page, shown, name_with_version(page, spelling ? spelling : name, recorded));
    else if (spelling && results_fact(run, "cuda_toolkit"))
        names_add(page, shown, spelling);
}

static void add_libraries(document *page, name_list *shown, const results *run, const section *part,
                          size_t place) {
    name_list names = {0};
    for (size_t row = 0; row < part->row_count; row++) {
        const timing_list *timings = &part->rows[row].cases[place]->timings;
        for (size_t i = 0; i < timings->count; i++)
            for (size_t j = 0; j < timings->items[i].implementations.count; j++)
                names_add(page, &names, timings->items[i].implementations.items[j].name);
    }
    if (names.count == 0 && part->runs[place].timings.count > 0)
        for (const char *const *name = released_libraries(part->workload); *name; name++)
            names_add(page, &names, *name);
    for (size_t i = 0; i < names.count; i++)
        add_library(page, shown, run, names.items[i]);
}

static const char *list_software(document *page, const outline *all, const section *only,
                                 size_t place) {
    const results *run = &all->runs[place];
    const char *toolkit = results_fact(run, "cuda_toolkit"), *own = results_fact(run, "version");
    name_list shown = {0};
    for (const section *part = all->sections; part < all->sections + all->section_count; part++)
        if (only ? part == only : part->published != NULL)
            add_libraries(page, &shown, run, part, place);
    if (toolkit && all->summaries[place].has_gpu)
        names_add(page, &shown, document_format(page, "CUDA %s", toolkit));
    if (own && !imported_tool(run))
        names_add(page, &shown, document_format(page, "gpubench %s", own));
    return shown.count ? document_format(page, "Software: %s.", names_joined(page, &shown)) : NULL;
}

const char *describe_setting(document *page, const outline *all, const section *part) {
    const char *text = NULL;
    for (size_t run = 0; run < all->run_count; run++) {
        const char *setting = document_join(page, describe_machine(page, &all->runs[run]), " ",
                                            list_software(page, all, part, run));
        text = document_join(page, text, " ", about_run(page, all, run, setting));
    }
    return text;
}

const char *describe_work(document *page, const section *part) {
    bool names_error = part->error_label && part->has_errors;
    return document_join(page, part->note, " ",
                         names_error ? document_format(page, "Error is %s.", part->error_label)
                                     : NULL);
}

static bool shows(const outline *all, const section *part, const char *timing) {
    for (size_t run = 0; part && run < all->run_count; run++)
        if (section_has(part, run, timing))
            return true;
    return !part && names_have(&all->timings, timing);
}

const char about_times[] = "Times are medians; ± or a range in brackets covers the 95% interval "
                           "(given six samples or more).";

const char *describe_columns(document *page, const outline *all, const section *part) {
    const char *text = about_times;
    for (size_t run = 0; run < all->run_count; run++)
        if (imported_tool(&all->runs[run]))
            text = "± or a range in brackets covers the 95% interval, where one is known.";
    if (shows(all, part, TIMING_GPU))
        text = document_join(page, text, " ",
                             "Speedup is CPU time ÷ GPU time: above 1× the GPU wins. The GPU's "
                             "time is end to end, transfers included.");
    if (shows(all, part, TIMING_GPU) && page->has_full_captions)
        text = document_join(page, text, " ", "A clear win end to end is bold.");
    if (shows(all, part, TIMING_GPU_RESIDENT))
        text = document_join(page, text, " ",
                             "Resident is the speedup with the data already on the card.");
    if (part ? part->has_rivals : all->together.has_rivals)
        text = document_join(page, text, " ",
                             "Of several implementations, the fastest that passed stands for its "
                             "side.");
    text = document_join(page, text, " ", part ? part->note : NULL);
    if (!(part ? part->has_errors : all->together.has_errors))
        return text;
    return document_format(page, "%s %s.", text,
                           document_join(page, "Error is the largest that any timing's check found",
                                         ": ", part ? part->error_label : NULL));
}
