#include "harness/plan/request.h"

#include "harness/workloads.h"
#include "results/results.h"

#include <assert.h>

#define AT(member) .offset = offsetof(request, member)

const option size_options[] = {
    {.name = "sizes",
     .type = OPTION_TEXT,
     AT(sizes),
     .value_name = "LIST",
     .help = "sizes and ranges, such as 500,5000 or 1000:5000:1000 or 256:8192:x2"},
    {0},
};

const option input_options[] = {
    {.name = "input",
     .type = OPTION_TEXTS,
     AT(inputs),
     .value_name = "FILE",
     .help = "your own data instead of generated data; repeatable"},
    {0},
};

const option data_options[] = {
    {.name = "precision",
     .type = OPTION_CHOICES,
     AT(precisions),
     .choices = precision_names,
     .value_name = "LIST",
     .help = "f32 unless the workload has another default; one or more of"},
    {.name = "seed",
     .type = OPTION_WHOLE,
     AT(seed),
     .initial = "1",
     .value_name = "N",
     .help = "of the generated data"},
    {0},
};

const option timing_options[] = {
    {.name = "timings",
     .type = OPTION_CHOICES,
     AT(measure.timings),
     .initial = "cpu,gpu,gpu-plain,gpu-resident",
     .choices = timing_names,
     .value_name = "LIST",
     .help = "what to time"},
    {0},
};

const option sampling_options[] = {
    {.name = "threads",
     .type = OPTION_WHOLE,
     AT(measure.threads),
     .min = 1,
     .max = 4096,
     .value_name = "N",
     .help = "CPU threads; without it, the fastest of a few counts"},
    {.name = "repeats",
     .type = OPTION_WHOLE,
     AT(measure.repeats),
     .min = 1,
     .max = 1e6,
     .value_name = "N",
     .help = "take exactly N samples of each timing"},
    {.name = "max-time",
     .type = OPTION_REAL,
     AT(measure.max_time),
     .initial = "2",
     .above_min = true,
     .max = 86400,
     .value_name = "SECONDS",
     .help = "stop sampling a timing after this long, once it has 3 samples"},
    {.name = "plan-time",
     .type = OPTION_REAL,
     AT(measure.plan_time),
     .initial = "60",
     .max = 86400,
     .value_name = "SECONDS",
     .help = "the most that an implementation may spend searching for one plan"},
    {.name = "time-limit",
     .type = OPTION_REAL,
     AT(measure.time_limit),
     .above_min = true,
     .max = 1e7,
     .value_name = "SECONDS",
     .help = "a call that takes longer has hung, and fails (default 60 for your own workloads)"},
    {.name = "cache",
     .type = OPTION_CHOICE,
     AT(measure.cache),
     .initial = "warm",
     .choices = (const char *const[]){"warm", "cold", NULL},
     .in_id = true,
     .value_name = "STATE",
     .help = "cold evicts the caches before each call, untimed"},
    {.name = "implementations",
     .type = OPTION_TEXT,
     AT(measure.implementations),
     .value_name = "LIST",
     .help = "only these; a side of which none is named keeps all of its own"},
    {0},
};

void groups_add(option_group *groups, const option *rows, void *target) {
    int count = 0;
    while (groups[count].rows)
        count++;
    assert(count + 1 < MAX_OPTION_GROUPS);
    groups[count] = (option_group){rows, target};
}

void groups_add_request(option_group *groups, request *asked) {
    groups_add(groups, size_options, asked);
    groups_add(groups, input_options, asked);
    groups_add(groups, io_table_option_rows, &asked->table);
    groups_add(groups, data_options, asked);
    groups_add(groups, timing_options, asked);
    groups_add(groups, sampling_options, asked);
}

gb_status groups_add_workload(option_group *groups, const workload *kind, option_value *values) {
    for (const option *row = kind->option_rows; kind->source && row->name; row++)
        if (options_find(groups, row->name))
            return gb_fail(GB_INVALID, "%s: --%s is one of gpubench's own options; rename it",
                           kind->source, row->name);
    groups_add(groups, kind->option_rows, values);
    return GB_OK;
}

void groups_add_other_workloads(option_group *groups) {
    groups_add(groups, workloads_option_rows(), NULL);
}
