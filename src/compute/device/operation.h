/* What an operation's public call is built from.
 *
 * An operation is one folder. Its header declares one function type, and a function of that type
 * for each side; GB_API exports the card's from the plug-in. The public call checks its arguments,
 * so that neither side sees an empty or overflowing shape, and ends in GB_RUN. add/ is the example.
 */
#ifndef GB_OPERATION_H
#define GB_OPERATION_H

#include "compute/device/device.h"

/* Calls `on_cpu`, or the plug-in's `on_card`, with the device's context and the other arguments.
 * `on_card` is looked up by its name once; a plug-in without it gives GB_UNSUPPORTED. */
#define GB_RUN(device, on_cpu, on_card, ...)                                                       \
    ({                                                                                             \
        _Static_assert(__builtin_types_compatible_p(__typeof__(on_cpu), __typeof__(on_card)),      \
                       "both sides must have one type");                                           \
        static void *_Atomic found_;                                                               \
        __typeof__(on_cpu) *run_ =                                                                 \
            gb_is_gpu(device) ? gb_find_in_plugin(#on_card, &found_) : (void *)(on_cpu);           \
        run_ ? gb_relay((device)->backend, run_((device)->context, __VA_ARGS__)) : GB_UNSUPPORTED; \
    })

/* The loaded plug-in's function of that name, remembered in `found`. NULL comes with a message. */
void *gb_find_in_plugin(const char *name, void *_Atomic *found);

/* Refuses an unknown precision, and an array too large to address. */
gb_status gb_check_array(gb_precision precision, size_t rows, size_t columns);

/* NULL overlaps nothing. */
bool gb_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes);

gb_status gb_fill_with_zeros(gb_device *device, gb_location where, void *array, size_t bytes);

#endif
