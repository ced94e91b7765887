#include "machine/machine.h"

#include "base/host.h"
#include "base/invocation.h"
#include "base/json.h"
#include "compute/device/device.h"
#include "machine/nvml.h"
#include "machine/unbound.h"

#include "build_facts.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    results *run;
    const char *side; /* what the device's own name is recorded as */
    gb_status status;
} recorder;

static void record(void *sink, const char *name, const char *value) {
    recorder *facts = sink;
    bool is_number =
        value && value[0] >= '1' && value[0] <= '9' && !value[strspn(value, "0123456789")] &&
        (strstr(name, "_mib") || strstr(name, "_cores") || strstr(name, "_multiprocessors"));
    if (facts->status == GB_OK)
        facts->status = results_set_fact(facts->run, strcmp(name, "name") ? name : facts->side,
                                         value, is_number);
}

/* The variables that change speed or precision. */
static gb_status record_environment(results *run) {
    static const char *const prefixes[] = {"OMP_",          "GOMP_",           "OPENBLAS_",
                                           "MKL_",          "BLIS_",           "CUBLAS_",
                                           "NVIDIA_TF32_",  "CUDA_LAUNCH_",    "CUDA_MODULE_",
                                           "CUDA_VISIBLE_", "GPUBENCH_PLUGIN="};
    const char *found = NULL;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < GB_COUNT_OF(prefixes); i++)
            if (strncmp(*variable, prefixes[i], strlen(prefixes[i])) == 0)
                GB_TRY(results_text(run, &found, "%s%s%s", found ? found : "", found ? " " : "",
                                    *variable));
    return found ? results_set_fact(run, "environment", found, false) : GB_OK;
}

static void describe_system(recorder *facts) {
    struct utsname system;
    if (uname(&system) == 0) {
        record(facts, "host", system.nodename);
        gb_report_fact(record, facts, "os", "%s %s %s", system.sysname, system.release,
                       system.machine);
    }
    gb_report_fact(record, facts, "usable_cores", "%d", gb_usable_cores());
    if (ignored_thread_binding())
        record(facts, "ignored_thread_binding", ignored_thread_binding());
    if (gb_host_cpu_quota() > 0)
        gb_report_fact(record, facts, "cpu_quota", "%g cores", gb_host_cpu_quota());
    gb_report_fact(record, facts, "memory_mib", "%ld",
                   sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
    if (gb_host_vector_level() > GB_VECTOR_BASE)
        record(facts, "cpu_vectors", gb_vector_level_name(gb_host_vector_level()));
}

static void describe_build(recorder *facts) {
    record(facts, "cjson", cJSON_Version());
#ifdef __clang__
    record(facts, "compiler", __VERSION__);
#else
    record(facts, "compiler", "gcc " __VERSION__);
#endif
    record(facts, "build_flags", BUILD_FLAGS);
    record(facts, "version", BUILD_VERSION);
    record(facts, "commit", BUILD_COMMIT);
}

gb_status machine_describe_host(results *run, gb_device *cpu) {
    recorder facts = {run, "cpu", GB_OK};
    record(&facts, "cpu", gb_device_name(cpu));
    record(&facts, "gpu", NULL);
    describe_system(&facts);
    cpu->backend->describe(cpu->context, record, &facts);
    describe_build(&facts);
    char date[32];
    struct tm now;
    if (gmtime_r(&(time_t){time(NULL)}, &now) && strftime(date, sizeof date, "%FT%TZ", &now))
        record(&facts, "date", date);
    const char *command = invocation_text(&run->owned);
    if (!command)
        return GB_NO_MEMORY;
    record(&facts, "command", command);
    GB_TRY(facts.status);
    return record_environment(run);
}

gb_status machine_open_gpu(results *run, int index, gb_device **gpu) {
    recorder facts = {run, "gpu", GB_OK};
    if (gb_open_gpu(index, gpu) != GB_OK)
        record(&facts, "no_gpu_reason", gb_last_error());
    else
        gb_report_fact(record, &facts, "gpu_index", "%d", index);
    const gb_backend *plugin = NULL;
    if (gb_load_plugin(&plugin, NULL) == GB_OK)
        plugin->describe(*gpu ? (*gpu)->context : NULL, record, &facts);
    char driver[96];
    if (nvml_driver_version(driver, sizeof driver))
        record(&facts, "driver", driver);
    return facts.status;
}
