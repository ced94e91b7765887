#include "analysis/gate.h"
#include "base/claims.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/judging.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { USUAL_PAIRS = 10, FEWEST_PAIRS = 2 };

static const option gate_options[] = {
    {.name = "base",
     .type = OPTION_TEXT,
     .offset = offsetof(gate_plan, commands[SIDE_BASE]),
     .value_name = "COMMAND",
     .help = "a shell command that prints a result file, or Google Benchmark's or NVBench's JSON"},
    {.name = "new",
     .type = OPTION_TEXT,
     .offset = offsetof(gate_plan, commands[SIDE_NEW]),
     .value_name = "COMMAND",
     .help = "the command to judge against it"},
    {.name = "wall",
     .type = OPTION_FLAG,
     .offset = offsetof(gate_plan, wall),
     .help = "time the commands themselves, which may be any that exit with 0"},
    {.name = "budget",
     .type = OPTION_REAL,
     .offset = offsetof(gate_plan, budget),
     .above_min = true,
     .value_name = "SECONDS",
     .help = "add pairs until every verdict is decided, for at most this long"},
    {.name = "pairs",
     .type = OPTION_WHOLE,
     .offset = offsetof(gate_plan, pairs),
     .min = FEWEST_PAIRS,
     .max = 1000,
     .value_name = "N",
     .help = "how often to run each command (default 10); with --budget, how often at least"},
    {.name = "timeout",
     .type = OPTION_REAL,
     .offset = offsetof(gate_plan, time_limit),
     .initial = "600",
     .value_name = "SECONDS",
     .help = "end a command that takes longer; 0 is no limit"},
    {.name = "seed",
     .type = OPTION_WHOLE,
     .offset = offsetof(gate_plan, seed),
     .value_name = "N",
     .help = "fix the order within the pairs, which is otherwise random"},
    {.name = "keep",
     .type = OPTION_TEXT,
     .offset = offsetof(gate_plan, keep),
     .value_name = "FOLDER",
     .help = "save each process's output there, as base-01.json, new-01.json and so on"},
    {0},
};

/* Whole lines, since the commands share this terminal. */
static void announce(const gate_plan *plan, uint64_t pair, const char *side) {
    if (plan->budget == 0)
        fprintf(stderr, "Pair %" PRIu64 " of %" PRIu64 ": %s\n", pair, plan->pairs, side);
    else if (pair <= USUAL_PAIRS || pair % USUAL_PAIRS == 0)
        fprintf(stderr, "Pair %" PRIu64 ": %s\n", pair, side);
}

/* A file that a command names, as in `cat base.json`, must not be replaced by what gate saves. */
static gb_status claim_named_files(const char *line) {
    static const char breaks[] = " \t\n'\"=<>|&;()";
    for (size_t length; *(line += strspn(line, breaks)); line += length) {
        char word[PATH_MAX];
        length = strcspn(line, breaks);
        snprintf(word, sizeof word, "%.*s", (int)length, line);
        if (*word != '-' && strncmp(word, "/dev/", strlen("/dev/")) != 0)
            GB_TRY(io_claim_input(word));
    }
    return GB_OK;
}

static gb_status check_usage(const gate_plan *plan, judging *chosen) {
    if (!plan->commands[SIDE_BASE] || !plan->commands[SIDE_NEW])
        return gb_fail(GB_INVALID, "gate needs both --base 'COMMAND' and --new 'COMMAND'");
    GB_TRY(claim_named_files(plan->commands[SIDE_BASE]));
    GB_TRY(claim_named_files(plan->commands[SIDE_NEW]));
    GB_TRY(judging_prepare(chosen));
    if (!plan->keep)
        return GB_OK;
    char first[PATH_MAX + 32];
    snprintf(first, sizeof first, "%s/base-01.json", plan->keep);
    GB_TRY(io_make_folders(plan->keep));
    return io_check_writable(first);
}

static int run_gate(const command *self, int count, char **words) {
    gate_plan plan = {.announce = isatty(STDERR_FILENO) ? announce : NULL};
    judging chosen = {0};
    const option_group groups[] = {{gate_options, &plan}, {judging_options, &chosen}, {0}};
    int exit_code = EXIT_DONE;
    if (getentropy(&plan.seed, sizeof plan.seed) != 0)
        return command_fail(gb_fail(GB_FAILED, "cannot get a random seed: %s", strerror(errno)));
    if (!command_parse(self, groups, count, words, &count, &exit_code))
        return exit_code;
    if (count > 0) { /* nothing is saved, since an --output may be part of an unquoted command */
        gb_set_error("unexpected argument '%s'; put each command in quotes", words[0]);
        return command_refuse(self);
    }
    chosen.base_name = plan.commands[SIDE_BASE];
    chosen.new_name = plan.commands[SIDE_NEW];
    if (check_usage(&plan, &chosen) != GB_OK)
        return judging_save_refusal(&chosen, command_refuse(self));
    if (plan.pairs == 0)
        plan.pairs = plan.budget > 0 ? FEWEST_PAIRS : USUAL_PAIRS;
    gate_findings found = {0};
    gb_status status = interrupt_watch(NULL, NULL);
    if (status == GB_OK)
        status = gate_run(&plan, &chosen.rules, &found);
    interrupt_hold();
    exit_code = judging_publish(&chosen, status, &found.verdicts);
    interrupt_release();
    gate_free(&found);
    return exit_code;
}

const command gate_command = {
    .name = "gate",
    .summary = "Fail a CI job when one command is really slower than another.",
    .usage = "--base 'COMMAND' --new 'COMMAND' [options]",
    .description =
        "Runs the commands as pairs of fresh processes in random order. A case has regressed only\n"
        "if its whole interval lies beyond the threshold. Exits 1 on a regression, 2 if the runs\n"
        "cannot be compared, and 3 if a command fails or a case is missing, wrong, failed or has\n"
        "lost its GPU.",
    .example = "gpubench gate --base 'old/gpubench run bench/suites/ci.json --format json' \\\n"
               "              --new 'build/gpubench run bench/suites/ci.json --format json'\n"
               "gpubench gate --wall --budget 60 --base 'old/sort big.txt' --new './sort big.txt'",
    .run = run_gate,
};
