#include "report/pages.h"

#include "report/answer.h"
#include "report/conclusions.h"
#include "report/figures/figures.h"
#include "report/notes.h"
#include "report/projection.h"
#include "report/ranking.h"
#include "report/tables.h"

#include <string.h>

static bool has_speedups(const outline *all, size_t run) {
    for (const section *part = all->sections; part < all->sections + all->section_count; part++)
        if (race_record_of(part, run, section_headline(part, run)).known)
            return true;
    return false;
}

/* It replaces a heading under which nothing came. */
static void add_heading(document *page, const char *text) {
    if (page->last && page->last->kind == BLOCK_HEADING)
        page->last->text = text;
    else
        document_add(page, BLOCK_HEADING, NULL, text);
}

/* A crossover search has put this in its own words. */
static const char *where_it_wins(document *page, const outline *all, const section *part,
                                 size_t run) {
    for (size_t i = 0; i < all->runs[run].crossover_count; i++) {
        const crossover_result *found = &all->runs[run].crossovers[i];
        if (strcmp(found->workload, part->workload) == 0 &&
            strcmp(found->precision, part->precision) == 0)
            return NULL;
    }
    return answer_where(page, part, run);
}

static void add_section(document *page, const outline *all, const section *part) {
    add_main_table(page, all, part);
    if (!page->has_full_captions && describe_work(page, part))
        document_add(page, BLOCK_NOTE, NULL, describe_work(page, part));
    for (size_t run = 0; run < all->run_count; run++)
        add_problems(page, all, part, run);
    for (size_t run = 0; run < all->run_count; run++) {
        const char *answer = document_join(page, where_it_wins(page, all, part, run), " ",
                                           answer_why(page, part, run));
        if (answer)
            document_add(page, BLOCK_PARAGRAPH, NULL, about_run(page, all, run, answer));
    }
    add_misprints(page, part);
}

static void add_tables(document *page, const outline *all) {
    for (size_t i = 0; i < all->section_count; i++)
        add_section(page, all, &all->sections[i]);
    add_crossovers(page, all);
    add_legend(page, all);
    if (!all->is_paper)
        return;
    add_speedup_table(page, all);
    document_add(page, BLOCK_NOTE, "2010 paper:", published_citation);
    for (size_t run = 0; run < all->run_count; run++) {
        if (has_speedups(all, run)) {
            add_heading(page, about_run(page, all, run, "The paper's conclusions"));
            add_conclusions(page, all, run);
        }
    }
}

static void add_all_details(document *page, const outline *all) {
    for (size_t i = 0; i < all->section_count; i++)
        for (size_t run = 0; run < all->run_count; run++)
            add_details(page, all, &all->sections[i], run);
    add_glossary(page, all);
}

static void add_short_answers(document *page, const outline *all, const char *heading) {
    for (const section *part = all->sections; part < all->sections + all->section_count; part++) {
        for (size_t run = 0; run < all->run_count; run++) {
            const char *answer = about_run(page, all, run, where_it_wins(page, all, part, run));
            if (!answer)
                continue;
            if (heading)
                add_heading(page, heading);
            heading = NULL;
            document_add(page, BLOCK_ITEM, document_format(page, "%s:", part->title), answer);
        }
    }
}

static gb_status write_tables(FILE *out, const report_input *input, document_writer *write) {
    document page = {.has_column_units = write != document_write_text,
                     .has_full_captions = write == document_write_latex};
    outline all = outline_of(&page, input);
    /* A live run has told its warnings, and why it has no GPU, on standard error. */
    bool told = all.is_live && write == document_write_text;
    add_introduction(&page, &all, !told);
    add_tables(&page, &all);
    add_all_details(&page, &all);
    /* In a terminal, the first of several tables has scrolled away by now. */
    if (write == document_write_text && all.section_count > 1)
        add_short_answers(&page, &all, "In short");
    add_fleet_ranking(&page, &all);
    if (told)
        add_short_warnings(&page, &all);
    else if (has_warnings(&all))
        add_warnings(&page, &all);
    add_projections(&page, &all);
    return document_finish(&page, out, write);
}

gb_status report_write_table(FILE *out, const report_input *input) {
    return write_tables(out, input, document_write_text);
}

gb_status report_write_markdown(FILE *out, const report_input *input) {
    return write_tables(out, input, document_write_markdown);
}

gb_status report_write_latex(FILE *out, const report_input *input) {
    return write_tables(out, input, document_write_latex);
}

static void add_answer(document *page, const outline *all) {
    add_heading(page, "The answer");
    add_introduction(page, all, true);
    add_short_answers(page, all, NULL);
    add_projected_answers(page, all);
    add_crossovers(page, all);
    for (size_t run = 0; run < all->run_count; run++) {
        size_t bad = all->summaries[run].bad_count;
        if (all->is_paper && has_speedups(all, run)) {
            document_add(page, BLOCK_PARAGRAPH,
                         about_run(page, all, run, "The 2010 paper's conclusions, tested:"), NULL);
            add_verdicts(page, all, run);
        }
        if (bad)
            document_add(page, BLOCK_PARAGRAPH,
                         about_run(page, all, run, "Failed or wrong timings:"),
                         document_format(page, "%zu. The reasons are under the tables.", bad));
    }
    add_short_warnings(page, all);
}

static void add_commands(document *page, const outline *all) {
    add_heading(page, "Repeating the run");
    for (size_t run = 0; run < all->run_count; run++) {
        const char *command = results_fact(&all->runs[run], "command");
        const char *text =
            command ? "It was made by this command." : "Its command is not recorded.";
        document_add(page, BLOCK_PARAGRAPH, NULL, about_run(page, all, run, text));
        if (command)
            document_add(page, BLOCK_CODE, NULL, command);
    }
}

gb_status add_full_report(document *page, const outline *all, const char *folder) {
    page->title = all->is_paper ? "Does the GPU pay? A 2010 paper's benchmarks, measured again"
                                : "Does the GPU pay?";
    add_answer(page, all);
    gb_status status = GB_OK;
    if (all->section_count) {
        add_heading(page, "Tables");
        add_tables(page, all);
        add_fleet_ranking(page, all);
        add_projections(page, all);
        add_heading(page, "Every timing");
        add_all_details(page, all);
        add_heading(page, "Figures");
        status = add_figures(page, all, folder);
    }
    if (status != GB_OK)
        document_add(page, BLOCK_PARAGRAPH, NULL, "Not all figures could be drawn.");
    add_heading(page, all->run_count > 1 ? "Machines" : "Machine");
    add_machine_table(page, all);
    add_warnings(page, all);
    add_heading(page, "Method");
    add_method(page, all);
    add_commands(page, all);
    return status;
}

gb_status report_write_html(FILE *out, const report_input *input) {
    document page = {.has_column_units = true};
    outline all = outline_of(&page, input);
    gb_status drawn = add_full_report(&page, &all, NULL);
    gb_status written = document_finish(&page, out, document_write_html);
    return written != GB_OK ? written : drawn;
}
