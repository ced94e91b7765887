#include "harness/workloads.h"

#include "base/status.h"

#include "registry.h"

#include <string.h>
#include <strings.h>

#define DECLARE(name) extern const workload name##_workload;
#define ADDRESS(name) &name##_workload,
EACH_WORKLOAD(DECLARE)
const workload *const all_workloads[] = {EACH_WORKLOAD(ADDRESS) NULL};

const workload *find_workload(const char *name) {
    char known[GB_MESSAGE_SIZE / 2] = "";
    for (const workload *const *each = all_workloads; *each; each++) {
        if (strcasecmp((*each)->name, name) == 0)
            return *each;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", (*each)->name);
    }
    gb_set_error("'%s' is not a workload; choose from %s", name, known);
    return NULL;
}
