/* What the driver's management library knows about a card. It is opened at run time, since some
 * toolkits lack its header and some containers the library. */
#ifndef MACHINE_NVML_H
#define MACHINE_NVML_H

#include <stdbool.h>
#include <stddef.h>

/* Numbers that could not be read are 0. */
typedef struct {
    unsigned utilisation; /* percent, over the last second or less */
    unsigned processes;   /* that compute on it, this one included */
    unsigned clock_mhz, max_clock_mhz;
    unsigned link_generation, link_lanes, max_link_lanes; /* the last is the card's own */
    unsigned long long throttle_reasons;
} card_state;

/* False when there is no such library, or it does not know the card. */
bool nvml_driver_version(char *version, size_t size);
bool nvml_read_card(const char *pci_address, card_state *state);

/* What slows the card, or NULL. A GeForce's highest clock is far above what it is sold to hold, so
 * that one serves only where `rated_mhz` is 0. It receives the clock that was compared. */
const char *throttle_cause(const card_state *state, unsigned *rated_mhz);

/* The lanes that the card itself has, or 0. NVML's maximum is that of card and slot together, which
 * hides a narrow slot. `root` is put before /sys: "" except in tests. */
unsigned card_lanes(const char *root, const char *pci_address);

#endif
