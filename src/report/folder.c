/* The files beside results.json. */
#include "base/files.h"
#include "base/status.h"
#include "report/csv.h"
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

static gb_status write_table(FILE *out, const void *content) {
    const table_file *file = content;
    if (!file->write) {
        if (file->part)
            csv_write_cases(out, file->all, file->part);
        else
            csv_write_speedups(out, file->all);
        return GB_OK;
    }
    document page = {.is_fragment = true};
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

static gb_status save_table(document *memory, const char *folder, const outline *all,
                            const section *part) {
    static const struct {
        const char *extension;
        document_writer *write;
    } formats[] = {{"csv", NULL}, {"md", document_write_markdown}, {"tex", document_write_latex}};
    const char *name =
        part && !part->published
            ? part->file_name
            : document_format(memory, "table%d", part ? part->published->number : SUMMARY_TABLE);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const char *path = document_format(memory, "%s/%s.%s", folder, name, formats[i].extension);
        GB_TRY(io_write_atomically(path, write_table, &(table_file){all, part, formats[i].write}));
    }
    return GB_OK;
}

static gb_status write_page(FILE *out, const void *content) {
    const page_file *file = content;
    return document_write(file->page, out, file->write);
}

static gb_status save_all(document *page, const char *folder, const report_input *input) {
    static const char *const whole[] = {"results.csv", "tables.tex", NULL};
    outline all = outline_of(page, input);
    for (const char *const *name = whole; *name; name++) {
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
    GB_TRY(io_write_atomically(document_format(page, "%s/report.html", folder), write_page,
                               &(page_file){page, document_write_html}));
    GB_TRY(io_write_atomically(document_format(page, "%s/report.md", folder), write_page,
                               &(page_file){page, document_write_markdown}));
    return drawn == GB_OK ? GB_OK : gb_fail(drawn, "%s", why_not);
}

gb_status report_save_folder(const char *folder, const report_input *input) {
    document page = {0};
    gb_status status = save_all(&page, folder, input);
    GB_TRY(document_free(&page));
    return status;
}
