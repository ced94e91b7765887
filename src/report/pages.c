#include "report/pages.h"

#include "report/ranking.h"
#include "report/tables.h"

static gb_status write_tables(FILE *out, const report_input *input, document_writer *write) {
    document page = {0};
    outline all = outline_of(&page, input);
    for (size_t i = 0; i < all.section_count; i++) {
        add_main_table(&page, &all, &all.sections[i]);
        for (size_t run = 0; run < all.run_count; run++)
            add_details(&page, &all, &all.sections[i], run);
    }
    if (all.is_paper)
        add_speedup_table(&page, &all);
    add_fleet_ranking(&page, &all);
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

gb_status report_write_html(FILE *out, const report_input *input) {
    return write_tables(out, input, document_write_html);
}
