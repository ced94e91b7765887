/* Faults that tests plant in the stand-in's operations.
 *
 * STANDIN_FAULT   wrong, nan, tf32: spoils outputs.     unwritten: only a first call writes them.
 *                 fail: every operation fails, as on a card after a fault.
 *                 hang: operations never return.        full: device memory cannot be allocated.
 *                 old: the card is too old for the SVM.
 * STANDIN_ABOVE   faults touch only outputs of more than this many values.
 * STANDIN_DELAY   seconds added to each operation.
 * STANDIN_ARCHITECTURE  70 for a card of compute capability 7.0. */
#ifndef STANDIN_FAULTS_H
#define STANDIN_FAULTS_H

#include "gpubench.h"

/* Makes the CPU's `call`, which writes `count` values to `output`, with the planted faults. */
#define WITH_FAULTS(call, output, precision, count)                                                \
    tamper(skips_work(count) ? GB_OK : (call), output, precision, count)

gb_status require_architecture(int needed, const char *what);
bool has_fault(const char *name, size_t count);
bool skips_work(size_t count);
gb_status tamper(gb_status status, void *output, gb_precision precision, size_t count);

#endif
