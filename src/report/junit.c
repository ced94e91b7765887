/* JUnit XML: a suite for each file and a test for each timing, which takes that timing's median. */
#include "report/dashboards.h"
#include "report/markup/escape.h"
#include "report/outline.h"

typedef struct {
    size_t tests, failures, errors, skipped;
    double seconds;
} tally;

static void count_run(const results *run, tally *counted) {
    counted->tests += !run->complete;
    counted->errors += !run->complete;
    for (size_t i = 0; i < run->case_count; i++)
        for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next) {
            const timing_result *timing = case_timing(&run->cases[i], kind);
            counted->tests += timing->status != STATUS_ABSENT;
            counted->failures += timing->status == STATUS_WRONG;
            counted->errors += timing->status == STATUS_FAILED;
            counted->skipped +=
                timing->status == STATUS_UNAVAILABLE || timing->status == STATUS_SKIPPED;
            counted->seconds += timing->status == STATUS_OK ? timing->seconds.value : 0;
        }
}

static void put_attribute(FILE *out, const char *name, const char *value) {
    fprintf(out, " %s=\"", name);
    put_html(out, value);
    fputc('"', out);
}

static void put_tally(FILE *out, tally counted) {
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.9f\">\n",
            counted.tests, counted.failures, counted.errors, counted.skipped, counted.seconds);
}

static void put_test(FILE *out, const char *id, const char *name, const timing_result *timing) {
    fputs("    <testcase", out);
    put_attribute(out, "classname", id);
    put_attribute(out, "name", name);
    if (timing->status == STATUS_OK) {
        fprintf(out, " time=\"%.9f\"/>\n", timing->seconds.value);
        return;
    }
    const char *element = timing->status == STATUS_WRONG    ? "failure"
                          : timing->status == STATUS_FAILED ? "error"
                                                            : "skipped";
    fprintf(out, " time=\"0\">\n      <%s", element);
    put_attribute(out, "message", timing->reason);
    fputc('>', out);
    put_html(out, timing->reason); /* GitLab shows the content, and others the attribute */
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

static void put_facts(FILE *out, const results *run) {
    fputs("    <properties>\n", out);
    for (size_t i = 0; i < run->fact_count; i++) {
        if (!run->facts[i].value)
            continue;
        fputs("      <property", out);
        put_attribute(out, "name", run->facts[i].name);
        put_attribute(out, "value", run->facts[i].value);
        fputs("/>\n", out);
    }
    fputs("    </properties>\n", out);
}

static void put_suite(FILE *out, const results *run, const char *name) {
    tally counted = {0};
    count_run(run, &counted);
    fputs("  <testsuite", out);
    put_attribute(out, "name", name);
    put_tally(out, counted);
    put_facts(out, run);
    for (size_t i = 0; i < run->case_count; i++)
        for (const char *const *next = timing_names, *kind = *next; kind; kind = *++next)
            if (case_timing(&run->cases[i], kind)->status != STATUS_ABSENT)
                put_test(out, run->cases[i].id, kind, case_timing(&run->cases[i], kind));
    if (!run->complete)
        put_test(out, "gpubench", "complete",
                 &(timing_result){.status = STATUS_FAILED, .reason = "the run did not finish"});
    fputs("  </testsuite>\n", out);
}

gb_status report_write_junit(FILE *out, const report_input *input) {
    document page = {0};
    outline all = outline_of(&page, input);
    tally counted = {0};
    for (size_t run = 0; run < input->count; run++)
        count_run(&input->runs[run], &counted);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpubench\"", out);
    put_tally(out, counted);
    /* A lone suite keeps its name from one runner to the next, so that its history stays whole. */
    for (size_t run = 0; run < input->count && !page.out_of_memory; run++)
        put_suite(out, &input->runs[run], input->count > 1 ? all.names[run] : "gpubench");
    fputs("</testsuites>\n", out);
    return document_free(&page);
}
