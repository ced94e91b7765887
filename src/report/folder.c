/* The files beside results.json. */
#include "base/claims.h"
#include "base/files.h"
#include "base/host.h"
#include "base/status.h"
#include "report/csv.h"
#include "report/figures/figures.h"
#include "report/notes.h"
#include "report/pages.h"
#include "report/tables.h"

typedef struct {
    const outline *all;
    const section *part; /* NULL for Table 5 */
    document_writer *write;
} table_file;

typedef struct {
    document *page;
    document_writer *write;
} page_file;

typedef struct {
    const char *name;
    document_writer *write;
} file_format;

static const char *const whole_files[] = {"results.csv", "tables.tex", NULL};
static const file_format pages[] = {{"report.html", document_write_html},
                                    {"report.md", document_write_markdown}};
static const file_format table_formats[] = {
    {"csv", NULL}, {"md", document_write_markdown}, {"tex", document_write_latex}};

static gb_status write_table(FILE *out, const void *content) {
    const table_file *file = content;
    if (!file->write && file->part)
        return csv_write_cases(out, file->all, file->part);
    if (!file->write) {
        csv_write_speedups(out, file->all);
        return GB_OK;
    }
    document page = {.is_fragment = true, .has_column_units = true, .has_full_captions = true};
    if (file->part) {
        add_main_table(&page, file->all, file->part);
        for (size_t run = 0; run < file->all->run_count; run++)
            add_problems(&page, file->all, file->part, run);
        add_misprints(&page, file->part);
    } else {
        add_speedup_table(&page, file->all);
    }
    if (!file->part || file->part->published)
        document_add(&page, BLOCK_NOTE, "2010 paper:", published_citation);
    return document_finish(&page, out, file->write);
}

static const char *table_path(document *memory, const char *folder, const section *part,
                              size_t format) {
    const char *name =
        part && !part->published
            ? part->file_name
            : document_format(memory, "table%d", part ? part->published->number : SUMMARY_TABLE);
    return document_format(memory, "%s/%s.%s", folder, name, table_formats[format].name);
}

static gb_status save_table(document *memory, const char *folder, const outline *all,
                            const section *part) {
    for (size_t i = 0; i < GB_COUNT_OF(table_formats); i++)
        GB_TRY(io_write_atomically(table_path(memory, folder, part, i), write_table,
                                   &(table_file){all, part, table_formats[i].write}));
    return GB_OK;
}

static gb_status write_page(FILE *out, const void *content) {
    const page_file *file = content;
    return document_write(file->page, out, file->write);
}

static gb_status save_all(document *page, const char *folder, const report_input *input) {
    outline all = outline_of(page, input);
    for (const char *const *name = whole_files; *name; name++) {
        int format = 0;
        GB_TRY(report_format_of_path(*name, &format));
        GB_TRY(report_save(document_format(page, "%s/%s", folder, *name), format, input));
    }
    for (size_t i = 0; i < all.section_count; i++)
        GB_TRY(save_table(page, folder, &all, &all.sections[i]));
    if (all.is_paper)
        GB_TRY(save_table(page, folder, &all, NULL));
    gb_status drawn = add_full_report(page, &all, folder);
    const char *why_not = document_format(page, "%s", gb_last_error());
    for (size_t i = 0; i < GB_COUNT_OF(pages); i++)
        GB_TRY(io_write_atomically(document_format(page, "%s/%s", folder, pages[i].name),
                                   write_page, &(page_file){page, pages[i].write}));
    return drawn == GB_OK ? GB_OK : gb_fail(drawn, "%s", why_not);
}

static gb_status claim_all(document *page, const char *folder, const report_input *input) {
    outline all = outline_of(page, input);
    for (const char *const *name = whole_files; *name; name++)
        GB_TRY(io_claim_output(document_format(page, "%s/%s", folder, *name)));
    for (size_t i = 0; i < GB_COUNT_OF(pages); i++)
        GB_TRY(io_claim_output(document_format(page, "%s/%s", folder, pages[i].name)));
    for (size_t format = 0; format < GB_COUNT_OF(table_formats); format++) {
        for (size_t i = 0; i < all.section_count; i++)
            GB_TRY(io_claim_output(table_path(page, folder, &all.sections[i], format)));
        if (all.is_paper)
            GB_TRY(io_claim_output(table_path(page, folder, NULL, format)));
    }
    return claim_figures(page, &all, folder);
}

static gb_status with_page(gb_status (*work)(document *, const char *, const report_input *),
                           const char *folder, const report_input *input) {
    document page = {.has_column_units = true};
    gb_status status = work(&page, folder, input);
    GB_TRY(document_free(&page));
    return status;
}

gb_status report_save_folder(const char *folder, const report_input *input) {
    return with_page(save_all, folder, input);
}

gb_status report_claim_folder(const char *folder, const report_input *input) {
    return with_page(claim_all, folder, input);
}
