#include "compute/svm/cpu/machine.h"

#include "compute/cpu/context.h"

#include <unistd.h>

typedef struct {
    svm_machine machine;
    bool surveyed;
} kept_machine;

static gb_status release(void *state) {
    gb_crew_close(((kept_machine *)state)->machine.worker);
    return GB_OK;
}

gb_status gb_svm_machine_of(void *context, svm_machine **machine) {
    static const gb_kept_kind kind = {sizeof(kept_machine), release, .survives_trim = true};
    gb_cpu *cpu = context;
    kept_machine *kept = gb_kept_state(&cpu->kept, &kind);
    if (!kept)
        return GB_NO_MEMORY;
    *machine = &kept->machine;
    if (!kept->surveyed) {
        long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
        kept->machine.level = gb_host_vector_level();
        kept->machine.cache_bytes = cache_bytes > 0 ? (size_t)cache_bytes : 0;
    }
    kept->surveyed = true;
    if (gb_crew_size(kept->machine.worker) == (size_t)cpu->threads)
        return GB_OK;
    gb_crew_close(kept->machine.worker);
    return gb_crew_open(cpu->threads, &kept->machine.worker);
}
