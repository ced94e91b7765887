#include "tests/standin/faults.h"

#include "base/host.h"
#include "compute/device/diagnosis.h"
#include "tests/standin/setting.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

bool has_fault(const char *name, size_t count) {
    const char *fault = getenv("STANDIN_FAULT");
    return fault && strcmp(fault, name) == 0 && (double)count > setting("STANDIN_ABOVE");
}

bool skips_work(size_t count) {
    static bool called;
    bool skips = called && has_fault("unwritten", count);
    called = true;
    return skips;
}

gb_status tamper(gb_status status, void *output, gb_precision precision, size_t count) {
    double delay = setting("STANDIN_DELAY");
    if (delay > 0)
        usleep((useconds_t)(1e6 * delay));
    while (has_fault("hang", count))
        pause();
    if (has_fault("fail", count))
        return gb_diagnose(&(gb_cuda_failure){.error = 700});
    size_t victim = count / 3;
    if (has_fault("wrong", count))
        gb_store(output, precision, victim, gb_element(output, precision, victim) + 0.5);
    if (has_fault("nan", count))
        gb_store(output, precision, victim, NAN);
    for (size_t i = has_fault("tf32", count) ? 0 : count; i < count; i++) {
        int exponent = 0;
        double fraction = frexp(gb_element(output, precision, i), &exponent);
        gb_store(output, precision, i, ldexp(round(ldexp(fraction, 11)), exponent - 11));
    }
    return status;
}

gb_status require_architecture(int needed, const char *what) {
    int present = (int)setting("STANDIN_ARCHITECTURE");
    return gb_require_architecture(present ? present : needed, needed, what);
}
