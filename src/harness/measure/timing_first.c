/* gpu-first: the first call of a new process, against the CPU's first call. The problem travels
 * through shared memory, so that the child reads no files and the parent checks its outputs. */
#include "base/clock.h"
#include "base/host.h"
#include "base/process.h"
#include "base/status.h"
#include "harness/measure/first_call.h"
#include "harness/measure/timing.h"
#include "harness/workloads.h"
#include "machine/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ON_CPU = -1 };

/* The arrays follow it, one after another. */
typedef struct {
    char workload[64];
    problem outline; /* its pointers are the parent's */
    int gpu_index, threads;
    gb_status status;
    char message[GB_MESSAGE_SIZE];
    double seconds;
} parcel;

typedef struct {
    problem *loaded;
    parcel *shared;
    int file;
} errand;

static void copy_arrays(parcel *shared, const problem *loaded, bool to_parcel, bool outputs_only) {
    char *place = (char *)(shared + 1);
    for (const problem_array *array = loaded->arrays; array < loaded->arrays + loaded->array_count;
         place += array++->bytes)
        if (array->is_output || !outputs_only)
            memcpy(to_parcel ? place : array->data, to_parcel ? array->data : place, array->bytes);
}

static gb_status call_once(parcel *shared, planned_case *own) {
    const parcel *asked = shared;
    if (!(own->spec.workload = find_workload(asked->workload)))
        return GB_INVALID;
    memcpy(own->loaded.shape, asked->outline.shape, sizeof own->loaded.shape);
    for (size_t i = 0; i < asked->outline.array_count; i++) {
        const problem_array *array = &asked->outline.arrays[i];
        GB_TRY(problem_add_output(&own->loaded, array->bytes, array->stays_on_host));
        own->loaded.arrays[i].is_output = array->is_output;
    }
    copy_arrays(shared, &own->loaded, false, false);
    wait_for_idle_threads();

    double start = clock_seconds();
    gb_device *device = NULL;
    GB_TRY(asked->gpu_index == ON_CPU ? gb_open_cpu(&device)
                                      : gb_open_gpu(asked->gpu_index, &device));
    if (asked->gpu_index == ON_CPU) /* opening the CPU is our cost, not a script's */
        start = clock_seconds();
    gb_status status = asked->gpu_index == ON_CPU ? gb_set_threads(device, asked->threads) : GB_OK;
    bound_call call = bind_call(own, device);
    if (status == GB_OK)
        status = call.kind->run(device, GB_HOST, call.shape, call.arrays);
    shared->seconds = clock_seconds() - start;
    copy_arrays(shared, &own->loaded, true, true);
    gb_close(device);
    return status;
}

gb_status first_call_serve(void) {
    struct stat file;
    parcel *shared =
        fstat(STDIN_FILENO, &file) == 0 && (size_t)file.st_size >= sizeof *shared
            ? mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, STDIN_FILENO, 0)
            : MAP_FAILED;
    if (shared == MAP_FAILED)
        return gb_fail(GB_INVALID, FIRST_CALL_WORD " is for gpubench's own use");
    planned_case own = {0};
    shared->status = call_once(shared, &own);
    snprintf(shared->message, sizeof shared->message, "%s", gb_last_error());
    problem_release(own.spec.workload, &own.loaded);
    return GB_OK;
}

static gb_status send_child(void *context, size_t calls, sample *taken) {
    (void)calls;
    errand *task = context;
    double start = clock_seconds();
    poison_outputs(task->loaded);
    copy_arrays(task->shared, task->loaded, true, true);
    const char *const words[] = {PROCESS_SELF, FIRST_CALL_WORD, NULL};
    process_outcome child;
    GB_TRY(process_run(&(process_request){.words = words, .input = task->file}, &child));
    free(child.output);
    if (child.exit_code != 0)
        return gb_fail(GB_FAILED, "the new process ended with exit code %d", child.exit_code);
    if (task->shared->status != GB_OK)
        return gb_fail(task->shared->status, "%s", task->shared->message);
    copy_arrays(task->shared, task->loaded, false, true);
    *taken = (sample){task->shared->seconds, clock_seconds() - start};
    return GB_OK;
}

static gb_status time_both_sides(const timing_job *job, errand *task) {
    const measure_settings *settings = &job->planned->measure;
    sample_source source = {send_child, task};
    task->shared->outline = *task->loaded;
    snprintf(task->shared->workload, sizeof task->shared->workload, "%s",
             job->planned->spec.workload->name);
    copy_arrays(task->shared, task->loaded, true, false);

    timing_result cpu = timing_blank(TIMING_GPU_FIRST, STATUS_OK);
    check_outcome checked = {0};
    task->shared->gpu_index = ON_CPU;
    task->shared->threads = settings->threads ? (int)settings->threads : gb_usable_cores();
    GB_TRY(sampler_run(source, 1, settings->max_time / 2, settings->repeats, job->run, &cpu));
    task->loaded->device = job->cpu;
    GB_TRY(job->planned->spec.workload->check(task->loaded, &checked));
    if (!checked.passed)
        return gb_fail(GB_FAILED, "the CPU's first call was wrong: %s", checked.reason);
    job->timing->cpu_seconds = cpu.seconds;

    task->shared->gpu_index = job->gpu_index;
    wait_for_idle_threads();
    return sample_timing(job, source, 1);
}

gb_status time_gpu_first(const timing_job *job) {
    errand task = {.loaded = &job->planned->loaded};
    size_t bytes = sizeof(parcel);
    for (size_t i = 0; i < task.loaded->array_count; i++)
        bytes += task.loaded->arrays[i].bytes;
    if (2 * bytes > gb_host_available_memory())
        return gb_fail(GB_NO_MEMORY,
                       "a second process's copy of the arrays does not fit in memory");
    GB_TRY(gb_trim(job->gpu));
    task.file = memfd_create("gpubench-problem", MFD_CLOEXEC);
    task.shared = task.file >= 0 && ftruncate(task.file, (off_t)bytes) == 0
                      ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, task.file, 0)
                      : MAP_FAILED;
    gb_status status = task.shared == MAP_FAILED
                           ? gb_fail(GB_FAILED, "cannot share memory: %s", strerror(errno))
                           : time_both_sides(job, &task);
    if (task.shared != MAP_FAILED)
        munmap(task.shared, bytes);
    if (task.file >= 0)
        close(task.file);
    return status;
}
