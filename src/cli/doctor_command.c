/* gpubench doctor: prints the checkup as text or JSON. */
#include "base/host.h"
#include "base/json.h"
#include "base/status.h"
#include "cli/command.h"
#include "compute/device/diagnosis.h"
#include "machine/checkup.h"

#include <string.h>

typedef struct {
    int format;
    uint64_t device;
    bool require_gpu;
} doctor_options;

static const char *const formats[] = {"text", "json", "table", NULL};
enum { AS_JSON = 1 };

static const option option_rows[] = {
    {.name = "format",
     .type = OPTION_CHOICE,
     .offset = offsetof(doctor_options, format),
     .initial = "text",
     .choices = formats,
     .value_name = "FORMAT",
     .help = "table means text here"},
    {.name = "device",
     .type = OPTION_WHOLE,
     .offset = offsetof(doctor_options, device),
     .initial = "0",
     .max = 1023,
     .value_name = "N",
     .help = "the card to examine"},
    {.name = "require-gpu",
     .type = OPTION_FLAG,
     .offset = offsetof(doctor_options, require_gpu),
     .help = "exit 3 unless a kernel ran on the card"},
    {0},
};

/* A row without a fact is a heading. JSON has every fact; the text, these. */
static const struct {
    const char *label, *fact, *unit;
} rows[] = {
    {"CPU", NULL, ""},
    {"model", "cpu", ""},
    {"vector instructions", "cpu_vectors", ""},
    {"usable cores", "usable_cores", ""},
    {"CPU quota", "cpu_quota", ""},
    {"memory", "memory_mib", " MiB"},
    {"CUDA", NULL, ""},
    {"toolkit (nvcc)", "nvcc", ""},
    {"plug-in", "plugin", ""},
    {"built with CUDA", "cuda_toolkit", ""},
    {"its host compiler", "cuda_host_compiler", ""},
    {"built architectures", "cuda_architectures", ""},
    {"cuBLAS", "cublas", ""},
    {"cuBLAS file", "cublas_file", ""},
    {"cuFFT", "cufft", ""},
    {"cuFFT file", "cufft_file", ""},
    {"driver", "driver", ""},
    {"driver's CUDA", "cuda_driver", ""},
    {"GPU", NULL, ""},
    {"card", "gpu", ""},
    {"architecture", "gpu_architecture", ""},
    {"memory", "gpu_memory_mib", " MiB"},
    {"display watchdog", "gpu_watchdog", ""},
    {"double-precision rate", "gpu_double_rate", ""},
    {"PCIe link", "pcie_link", ""},
    {"pinned memory", "pinned_bandwidth", ""},
    {"ordinary memory", "pageable_bandwidth", ""},
    {"test kernel", "test_kernel", ""},
    {"Hosts for MEX files", NULL, ""},
    {"Octave", "octave", ""},
    {"MATLAB", "matlab", ""},
};

static int cause_length(const warning *problem) {
    const char *mark = strstr(problem->message, GB_REMEDY);
    return (int)(mark ? (size_t)(mark - problem->message) : strlen(problem->message));
}

static const char *remedy_of(const warning *problem) {
    const char *mark = problem->message + cause_length(problem);
    return *mark ? mark + strlen(GB_REMEDY) : "see what nvidia-smi and dmesg say about the card";
}

static void print_libraries(const results *found, const cpu_library *library) {
    puts("CPU libraries");
    for (; library; library = library->next) {
        printf("  %-22s %s", library->name,
               library->failure ? "unusable" : results_fact(found, library->name));
        const char *separator = "; ";
        for (int kind = 0; !library->failure && kind < GB_ROUTINE_KINDS; kind++)
            if (library->routines & GB_OFFERS(kind)) {
                printf("%s%s", separator, gb_routine_names[kind]);
                separator = ", ";
            }
        printf("\n  %-22s %s\n", "", library->file);
    }
}

static void print_text(const results *found, const cpu_library *libraries) {
    for (size_t i = 0; i < GB_COUNT_OF(rows); i++) {
        const char *value = rows[i].fact ? results_fact(found, rows[i].fact) : NULL;
        if (rows[i].fact)
            printf("  %-23s%s%s\n", rows[i].label, value ? value : "none found",
                   value ? rows[i].unit : "");
        else
            printf("%s\n", rows[i].label);
    }
    print_libraries(found, libraries);
    puts(found->warning_count ? "\nProblems" : "\nNo problems found.");
    for (size_t i = 0; i < found->warning_count; i++) {
        const warning *problem = &found->warnings[i];
        printf("  %s\n    Cause:  %.*s\n    Remedy: %s\n", problem->code, cause_length(problem),
               problem->message, remedy_of(problem));
    }
}

static gb_status add_libraries(results *found, const cpu_library *library, cJSON *root) {
    cJSON *list = NULL, *item = NULL, *routines = NULL;
    GB_TRY(json_add_array(root, "cpu_libraries", &list));
    for (; library; library = library->next) {
        const char *file = NULL;
        GB_TRY(results_text(found, &file, "%s", library->file));
        GB_TRY(json_add_object(list, NULL, &item));
        GB_TRY(json_add(item, "name", json_text(library->name)));
        GB_TRY(json_add(item, "file", json_text(file)));
        GB_TRY(json_add(item, "works", cJSON_CreateBool(!library->failure)));
        GB_TRY(json_add_array(item, "routines", &routines));
        for (int kind = 0; !library->failure && kind < GB_ROUTINE_KINDS; kind++)
            if (library->routines & GB_OFFERS(kind))
                GB_TRY(json_add(routines, NULL, json_text(gb_routine_names[kind])));
    }
    return GB_OK;
}

static gb_status build_json(results *found, const cpu_library *libraries, bool gpu_works,
                            cJSON *root) {
    cJSON *problems = NULL, *item = NULL;
    GB_TRY(json_add(root, "gpu_works", cJSON_CreateBool(gpu_works)));
    GB_TRY(results_add_machine_json(root, found));
    GB_TRY(add_libraries(found, libraries, root));
    GB_TRY(json_add_array(root, "problems", &problems));
    for (size_t i = 0; i < found->warning_count; i++) {
        const warning *problem = &found->warnings[i];
        const char *cause = NULL;
        GB_TRY(results_text(found, &cause, "%.*s", cause_length(problem), problem->message));
        GB_TRY(json_add_object(problems, NULL, &item));
        GB_TRY(json_add(item, "code", json_text(problem->code)));
        GB_TRY(json_add(item, "cause", json_text(cause)));
        GB_TRY(json_add(item, "remedy", json_text(remedy_of(problem))));
    }
    return GB_OK;
}

static int run(const command *self, int count, char **words) {
    doctor_options options = {0};
    library_search search = {.with_warnings = true};
    const option_group groups[] = {{option_rows, &options}, {library_options, &search}, {0}};
    int exit_code = EXIT_DONE;
    if (!command_parse(self, groups, count, words, NULL, &exit_code))
        return exit_code;
    results found = {0};
    bool gpu_works = false;
    cpu_library *libraries = NULL;
    gb_status status = checkup_run(&found, (int)options.device, &search, &libraries, &gpu_works);
    if (status == GB_OK && options.format == AS_JSON) {
        cJSON *root = cJSON_CreateObject();
        status = json_finish(stdout, root, build_json(&found, libraries, gpu_works, root));
    } else if (status == GB_OK) {
        print_text(&found, libraries);
    }
    results_free(&found);
    if (status != GB_OK)
        return command_fail(status);
    return options.require_gpu && !gpu_works ? EXIT_FAILED : EXIT_DONE;
}

const command doctor_command = {
    .name = "doctor",
    .summary = "Examine the toolchain and the card, and say how to mend each problem.",
    .usage = "[options]",
    .example = "gpubench doctor\ngpubench doctor --format json --require-gpu",
    .run = run,
};
