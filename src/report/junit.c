/* JUnit XML: a suite for each file and a test for each timing, which takes that timing's median,
 * and for each of several implementations. */
#include "base/number.h"
#include "report/dashboards.h"
#include "report/markup/escape.h"
#include "report/outline.h"

#include <math.h>

typedef struct {
    size_t tests, failures, errors, skipped;
    double seconds;
} tally;

/* An optional library that is broken does not fail the run, and so must not fail a test. */
static timing_status status_of(const timing_result *timing) {
    return timing->optional && timing->status >= STATUS_FAILED ? STATUS_SKIPPED : timing->status;
}

static void count_timings(timing_list timings, tally *counted) {
    for (size_t i = 0; i < timings.count; i++) {
        timing_status status = status_of(&timings.items[i]);
        counted->tests += status != STATUS_ABSENT;
        counted->failures += status == STATUS_WRONG;
        counted->errors += status == STATUS_FAILED;
        counted->skipped += status == STATUS_UNAVAILABLE || status == STATUS_SKIPPED;
        counted->seconds += status == STATUS_OK ? timings.items[i].seconds.value : 0;
        count_timings(timing_rivals(&timings.items[i]), counted);
    }
}

static void count_run(const results *run, tally *counted) {
    counted->tests += !run->complete;
    counted->errors += !run->complete;
    for (size_t i = 0; i < run->case_count; i++)
        count_timings(run->cases[i].timings, counted);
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

static void put_property(FILE *out, const char *indent, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(out, "%s<property", indent);
    put_attribute(out, "name", name);
    put_attribute(out, "value", value);
    fputs("/>\n", out);
}

static void put_figure(FILE *out, const char *indent, const char *name, double value) {
    char digits[IO_NUMBER_SIZE + 1];
    if (!isfinite(value))
        return;
    *io_format_double(digits, value) = '\0';
    put_property(out, indent, name, digits);
}

static void end_passed_test(FILE *out, const timing_result *timing) {
    static const char indent[] = "        ";
    bool has_more = timing->implementation || isfinite(timing->peak_share) || timing->quality.count;
    fprintf(out, " time=\"%.9f\"%s\n", timing->seconds.value,
            has_more ? ">\n      <properties>" : "/>");
    if (!has_more)
        return;
    put_property(out, indent, "implementation", timing->implementation);
    put_figure(out, indent, "peak_share", timing->peak_share);
    put_property(out, indent, "limited_by", timing->limited_by);
    for (size_t i = 0; i < timing->quality.count; i++)
        put_figure(out, indent, timing->quality.items[i].name, timing->quality.items[i].value);
    fputs("      </properties>\n    </testcase>\n", out);
}

static void put_test(FILE *out, const char *id, const char *name, const timing_result *timing) {
    fputs("    <testcase", out);
    put_attribute(out, "classname", id);
    put_attribute(out, "name", name);
    if (timing->status == STATUS_OK) {
        end_passed_test(out, timing);
        return;
    }
    const char *element = status_of(timing) == STATUS_WRONG    ? "failure"
                          : status_of(timing) == STATUS_FAILED ? "error"
                                                               : "skipped";
    fprintf(out, " time=\"0\">\n      <%s", element);
    put_attribute(out, "message", timing->reason);
    fputc('>', out);
    put_html(out, timing->reason); /* GitLab shows the content, and others the attribute */
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

static void put_facts(FILE *out, const results *run) {
    fputs("    <properties>\n", out);
    for (size_t i = 0; i < run->fact_count; i++)
        put_property(out, "      ", run->facts[i].name, run->facts[i].value);
    fputs("    </properties>\n", out);
}

static void put_timings(document *page, FILE *out, const char *id, const char *above,
                        timing_list timings) {
    for (size_t i = 0; i < timings.count; i++) {
        const char *name = document_join(page, above, "/", timings.items[i].name);
        if (timings.items[i].status != STATUS_ABSENT)
            put_test(out, id, name, &timings.items[i]);
        put_timings(page, out, id, name, timing_rivals(&timings.items[i]));
    }
}

static void put_suite(document *page, FILE *out, const results *run, const char *name) {
    tally counted = {0};
    count_run(run, &counted);
    fputs("  <testsuite", out);
    put_attribute(out, "name", name);
    put_tally(out, counted);
    put_facts(out, run);
    for (size_t i = 0; i < run->case_count; i++)
        put_timings(page, out, run->cases[i].id, NULL, run->cases[i].timings);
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
        put_suite(&page, out, &input->runs[run], input->count > 1 ? all.names[run] : "gpubench");
    fputs("</testsuites>\n", out);
    return document_free(&page);
}
