#include "cli/runner.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/invocation.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/verdict.h"
#include "harness/measure/entrants.h"
#include "harness/measure/rounds.h"
#include "harness/plan/case_data.h"
#include "harness/plan/resume.h"
#include "machine/machine.h"
#include "machine/revision.h"
#include "report/report.h"
#include "results/decided.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AT(member) .offset = offsetof(runner, member)

const option data_folder_options[] = {
    {.name = "data",
     .type = OPTION_TEXT,
     AT(data),
     .value_name = "DIR",
     .help = "for generated files (default data/ in a checkout, else the user's cache folder)"},
    {0},
};

const option device_options[] = {
    {.name = "device",
     .type = OPTION_WHOLE,
     AT(device),
     .initial = "0",
     .max = 1023,
     .value_name = "N",
     .help = "the card to use"},
    {.name = "require-gpu",
     .type = OPTION_FLAG,
     AT(require_gpu),
     .help = "exit 3 without a usable GPU"},
    {.name = "name",
     .type = OPTION_TEXT,
     AT(name),
     .value_name = "TEXT",
     .help = "what reports call this run or machine"},
    {.name = "revision",
     .type = OPTION_TEXT,
     AT(revision),
     .value_name = "TEXT",
     .help = "your code's version, for history (default: this folder's Git commit)"},
    {0},
};

const option list_options[] = {
    {.name = "rounds",
     .type = OPTION_WHOLE,
     AT(rounds),
     .initial = "1",
     .min = 1,
     .max = 1000,
     .value_name = "N",
     .help = "repeat the run in N processes, and keep each one's median"},
    {.name = "min-speedup",
     .type = OPTION_REAL,
     AT(min_speedup),
     .above_min = true,
     .value_name = "X",
     .help = "exit 1 if a gpu speedup is below X; implies --require-gpu"},
    {.name = "resume",
     .type = OPTION_FLAG,
     AT(resume),
     .help = "keep the finished cases of the JSON output, and run the rest"},
    {0},
};

enum { MAX_STREAMS = 256 };

static bool is_round;

void runner_become_round(void) {
    is_round = true;
}

void groups_add_runner(option_group *groups, runner *self) {
    groups_add(groups, output_options, &self->outputs);
    groups_add(groups, data_folder_options, self);
    groups_add(groups, device_options, self);
    groups_add(groups, library_options, &self->libraries);
}

/* No output may replace an input, and a pipe gives its data once. */
static gb_status check_inputs(const runner *self, const case_list *list) {
    const char *seen[MAX_STREAMS];
    size_t count = 0;
    for (const planned_case *each = list->first; each; each = each->next)
        for (size_t i = 0; i < each->spec.input_count; i++) {
            const char *path = each->spec.inputs[i];
            GB_TRY(io_claim_input(path));
            if (strcmp(path, "-") != 0 && !io_is_stream(path))
                continue;
            bool again = self->rounds > 1 || count == GB_COUNT_OF(seen);
            for (size_t j = 0; j < count; j++)
                again = again || strcmp(seen[j], path) == 0;
            if (again)
                return gb_fail(GB_INVALID,
                               "%s can be read only once, and this run needs it more "
                               "often; save it to a file",
                               path);
            seen[count++] = path;
        }
    return GB_OK;
}

static gb_status refuse_early(runner *self, const case_list *list) {
    GB_TRY(outputs_check(&self->outputs));
    if (self->resume && !outputs_json_path(&self->outputs))
        return gb_fail(GB_INVALID,
                       "--resume needs the run's file: give --output FILE.json or --out DIR");
    GB_TRY(check_inputs(self, list));
    for (const planned_case *each = list->first; each; each = each->next)
        GB_TRY(outputs_claim_case(&self->outputs, self->run.suite, each->spec.workload->view.name,
                                  precision_names[each->spec.precision]));
    GB_TRY(entrants_check_names(list));
    GB_TRY(cases_check_memory(list));
    for (const planned_case *each = list->first; each; each = each->next)
        if (each->spec.input_count == 0) {
            GB_TRY(data_folder(self->bench.data_folder, self->data));
            return cases_check_disk(list, self->bench.data_folder);
        }
    return GB_OK;
}

static gb_status open_bench(runner *self, const case_list *list) {
    test_bench *bench = &self->bench;
    bool is_asked = false, is_wanted = self->require_gpu, may_be_stored = false;
    for (const planned_case *each = list->first; each; each = each->next) {
        bool asks = each->measure.timings & gpu_timing_bits();
        is_asked |= asks;
        is_wanted |= asks && workload_has_side(each->spec.workload, GB_ON_GPU);
        may_be_stored |= !each->spec.workload->source && each->spec.input_count == 0;
    }
    if (!is_wanted) /* it would take a third of a second */
        GB_TRY(results_set_fact(&self->run, "no_gpu_reason",
                                is_asked ? "the workload has no GPU implementation"
                                         : "no GPU timing was asked for",
                                false));
    bench->gpu_index = (int)self->device;
    GB_TRY(bench_open(bench, &self->run, is_wanted));
    const char *reason = results_fact(&self->run, "no_gpu_reason");
    if (!bench->has_gpu && self->require_gpu)
        return gb_fail(GB_UNAVAILABLE, "a GPU is required, but %s", reason);
    if (!bench->has_gpu && is_wanted && !is_round) {
        fprintf(stderr, "gpubench: no GPU, so only the CPU is timed: %s\n", reason);
        self->stored_run = may_be_stored ? "h100" : "A-RUN-ON-A-CARD.json";
    }
    return GB_OK;
}

static gb_status describe_host(results *run) {
    gb_device *cpu = NULL;
    GB_TRY(gb_open_cpu(&cpu));
    gb_status status = machine_describe_host(run, cpu);
    gb_close(cpu);
    return status;
}

static void on_interrupt(void *context) {
    runner *self = context;
    progress_clear();
    outputs_close(&self->outputs);
    const char *path = self->has_news ? outputs_json_path(&self->outputs) : NULL;
    if (self->run.case_count > 0)
        outputs_print(&self->outputs, &self->run);
    fprintf(stderr, "gpubench: interrupted%s%s\n",
            path ? "; --resume will go on from the finished cases in " : "", path ? path : "");
}

gb_status runner_open(runner *self, case_list *list) {
    if (is_round) {
        self->outputs = (run_outputs){.format = choice_index(report_formats, "json")};
        self->rounds = 1;
        self->min_speedup = 0;
        self->resume = false;
    }
    cpu_library *libraries = NULL;
    GB_TRY(describe_host(&self->run));
    GB_TRY(libraries_survey(&self->run, &self->libraries, &libraries));
    entrants_use_libraries(libraries);
    GB_TRY(refuse_early(self, list));
    GB_TRY(interrupt_watch(on_interrupt, self));
    GB_TRY(cases_read_inputs(list));
    GB_TRY(resume_record_code(list, &self->run));
    if (self->name)
        GB_TRY(results_set_fact(&self->run, "name", self->name, false));
    GB_TRY(revision_record(&self->run, self->revision));
    GB_TRY(open_bench(self, list));
    if (self->resume && access(outputs_json_path(&self->outputs), F_OK) == 0) {
        interrupt_hold();
        gb_status status = resume_from(outputs_json_path(&self->outputs), list, &self->run);
        interrupt_release();
        GB_TRY(status);
        self->has_news = true;
    }
    self->has_begun = true;
    return GB_OK;
}

/* After one failure the final save is the next attempt, so that it is not reported for each case.
 */
static void save_progress(runner *self, case_result *latest) {
    if (self->has_news && !self->write_failed)
        self->write_failed = !outputs_save_progress(&self->outputs, &self->run, latest);
}

gb_status runner_measure(runner *self, planned_case *planned) {
    case_result measured;
    GB_TRY(measure_case(&self->bench, planned, &measured));
    if (self->rounds > 1)
        GB_TRY(rounds_begin(&self->run, &measured));
    interrupt_hold();
    gb_status status = results_put_case(&self->run, &measured);
    for (size_t i = 0; i < measured.timings.count; i++)
        self->has_news |= measured.timings.items[i].status == STATUS_OK ||
                          measured.timings.items[i].status == STATUS_WRONG;
    save_progress(self, results_find_case(&self->run, measured.id));
    interrupt_release();
    return status;
}

static gb_status run_rounds(runner *self, const case_list *list) {
    size_t done = self->rounds;
    for (const planned_case *each = list->first; each && self->rounds > 1; each = each->next) {
        case_result *measured = results_find_case(&self->run, each->id);
        if (!measured) /* a gate has decided it */
            continue;
        GB_TRY(rounds_begin(&self->run, measured)); /* a resumed case may have had none */
        done = rounds_done(measured, done);
    }
    progress_clear();
    for (; done < self->rounds; done++) {
        results round = {0};
        gb_status status = rounds_run_one(&round);
        if (status == GB_OK)
            status = rounds_merge(&self->run, &round, self->rounds);
        results_free(&round);
        GB_TRY(status);
        save_progress(self, NULL);
    }
    return GB_OK;
}

/* The quicker a gate's processes are, the more pairs its budget holds. */
static void leave_out_decided(runner *self, case_list *list) {
    const char *decided = getenv(DECIDED_VARIABLE);
    if (!decided || self->min_speedup > 0)
        return;
    self->bench.omits_peaks = true;
    for (planned_case *each = list->first; each; each = each->next)
        for (const char *const *name = timing_names; *name; name++)
            if (is_decided(decided, each->id, *name))
                each->measure.timings &= ~timing_bit(*name);
}

static gb_status run_cases(runner *self, case_list *list) {
    GB_TRY(runner_open(self, list));
    leave_out_decided(self, list);
    size_t number = 0;
    for (planned_case *each = list->first; each; each = each->next) {
        progress_subject("[%zu/%zu] %s", ++number, list->all.count, each->id);
        if (each->measure.timings && !case_is_finished(&self->run, each))
            GB_TRY(runner_measure(self, each));
    }
    return run_rounds(self, list);
}

int runner_run(runner *self, case_list *list, const char *suite_name) {
    self->run.suite = suite_name;
    self->require_gpu |= self->min_speedup > 0;
    for (planned_case *each = list->first; each && self->min_speedup > 0; each = each->next)
        each->measure.timings |= timing_bit(TIMING_CPU) | timing_bit(TIMING_GPU);
    int exit_code = runner_close(self, run_cases(self, list));
    cases_free(list);
    return exit_code;
}

static void suggest_projection(runner *self) {
    const char *path = outputs_json_path(&self->outputs);
    const char *saved = path ? shell_quoted(&self->run.owned, path) : NULL;
    fprintf(stderr,
            "gpubench: to project what a GPU would gain%s: gpubench report %s --against %s\n",
            saved ? "" : ", add --output mine.json, and then", saved ? saved : "mine.json",
            self->stored_run);
}

static int report(runner *self, bool finished) {
    self->run.complete = finished && !verdict_has_failure(&self->run);
    /* Files first: a reader of standard output that goes away must not cost them. */
    bool written = !self->has_news || outputs_save_all(&self->outputs, &self->run);
    written &= outputs_print(&self->outputs, &self->run);
    (void)fflush(stdout); /* main() reports a failure */
    if (is_round)
        return EXIT_DONE;
    if (written && self->has_news && self->outputs.folder)
        fprintf(stderr, "gpubench: the results, tables and report are in %s\n",
                self->outputs.folder);
    int exit_code = verdict_announce(&self->run, self->require_gpu, self->min_speedup);
    if (self->stored_run && self->run.case_count > 0)
        suggest_projection(self);
    return finished && written ? exit_code : EXIT_FAILED;
}

int runner_close(runner *self, gb_status status) {
    progress_clear();
    int exit_code = status == GB_OK ? EXIT_DONE : command_fail(status);
    if (self->has_begun) { /* else it was refused before any work */
        interrupt_hold();
        exit_code = report(self, status == GB_OK);
        interrupt_release();
    }
    if (interrupt_watch(NULL, NULL) != GB_OK)
        exit_code = command_fail(GB_FAILED);
    outputs_close(&self->outputs);
    results_free(&self->run);
    return exit_code;
}
