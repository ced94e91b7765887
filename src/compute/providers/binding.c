/* Which library serves a device, and its facts and warnings. */
#include "base/status.h"
#include "compute/device/device.h"
#include "compute/device/diagnosis.h"
#include "compute/providers/fft_plans.h"
#include "compute/providers/provider.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name; /* or NULL, for the default of `routines` */
    gb_routines routines;
    gb_library_file found;
} wish;

static bool keep_looking(void *context, const gb_library_file *file) {
    wish *wanted = context;
    if (wanted->name ? strcasecmp(file->name, wanted->name) != 0
                     : !file->is_default || !(file->routines & GB_OFFERS(wanted->routines)))
        return wanted->name || file->is_default;
    wanted->found = *file;
    return false;
}

gb_status gb_cpu_library(gb_cpu *cpu, gb_routines routines, gb_library **library) {
    if (!cpu->libraries[routines] && routines != GB_SPARSE_ROUTINES) {
        wish wanted = {.routines = routines};
        gb_library *usual = NULL;
        gb_find_libraries(keep_looking, &wanted);
        GB_TRY(gb_open_library(wanted.found.file, &usual));
        if (!(usual->offers & GB_OFFERS(routines)))
            return gb_fail(GB_UNSUPPORTED, "%s has no %s routines", usual->file,
                           gb_routine_names[routines]);
        cpu->libraries[routines] = usual;
    }
    *library = cpu->libraries[routines];
    return GB_OK;
}

gb_status gb_use_library(gb_device *device, const char *name) {
    GB_REQUIRE(device && name);
    if (gb_is_gpu(device))
        return gb_fail(GB_INVALID, "only a CPU device takes a library");
    wish wanted = {.name = name};
    bool is_file = strchr(name, '/') || strstr(name, ".so");
    if (!is_file)
        gb_find_libraries(keep_looking, &wanted);
    if (!is_file && !*wanted.found.file)
        return gb_fail(GB_UNAVAILABLE,
                       "no library called '%s' was found" GB_REMEDY
                       "give its file; 'gpubench doctor' lists those that are here",
                       name);
    gb_library *library = NULL;
    GB_TRY(gb_open_library(is_file ? name : wanted.found.file, &library));
    gb_cpu *cpu = device->context;
    for (int kind = 0; kind < GB_ROUTINE_KINDS; kind++)
        if (library->offers & GB_OFFERS(kind))
            cpu->libraries[kind] = library;
    cpu->library_threads = 0;
    return GB_OK;
}

int gb_threads_used(const gb_device *device) {
    if (!device || gb_is_gpu(device))
        return 0;
    const gb_cpu *cpu = device->context;
    return cpu->library_threads ? cpu->library_threads : gb_team(cpu->threads);
}

void gb_keep_plans(gb_device *cpu) {
    ((gb_cpu *)cpu->context)->keeps_plans = true;
}

static gb_status serving_library(gb_device *cpu, gb_routines routines, gb_library **library) {
    GB_TRY(gb_cpu_library(cpu->context, routines, library));
    return *library ? GB_OK : gb_fail(GB_UNSUPPORTED, "no library serves those routines");
}

void gb_identify_library(gb_device *cpu, const char **file, unsigned *offers) {
    gb_library *const *libraries = ((const gb_cpu *)cpu->context)->libraries;
    for (int kind = 0; kind < GB_ROUTINE_KINDS; kind++)
        if (libraries[kind]) {
            *file = libraries[kind]->file;
            *offers = libraries[kind]->offers;
        }
}

void gb_report_part(gb_fact_sink *report, void *sink, const char *name, const char *suffix,
                    const char *value) {
    char whole[2 * GB_LIBRARY_NAME_SIZE];
    snprintf(whole, sizeof whole, "%s%s", name, suffix);
    report(sink, whole, value);
}

gb_status gb_describe_library(gb_device *cpu, gb_routines routines, const char *name,
                              gb_fact_sink *report, void *sink) {
    gb_library *library = NULL;
    GB_TRY(serving_library(cpu, routines, &library));
    name = name ? name : library->name;
    if (library->provider->describe)
        library->provider->describe(library, name, report, sink);
    else
        report(sink, name, basename(library->file));
    gb_report_part(report, sink, name, "_file", library->file);
    return GB_OK;
}

gb_status gb_audit_library(gb_device *cpu, gb_routines routines, gb_fact_sink *warn, void *sink) {
    gb_library *library = NULL;
    GB_TRY(serving_library(cpu, routines, &library));
    if (library->provider->audit)
        library->provider->audit(library, warn, sink);
    if (routines == GB_FFT_ROUTINES)
        gb_audit_fft_plans(cpu->context, warn, sink);
    return GB_OK;
}
