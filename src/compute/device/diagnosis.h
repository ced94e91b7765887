/* What CUDA's error numbers mean for the user. Needs no CUDA, so it is tested everywhere. */
#ifndef GB_DIAGNOSIS_H
#define GB_DIAGNOSIS_H

#include "gpubench.h"

/* In a message, parts the cause from what to do about it. */
#define GB_REMEDY ". Remedy: "

/* Versions are CUDA's: 13000 for 13.0, and 0 for no driver. */
typedef struct {
    int error;
    const char *error_text, *call;
    int driver_version, runtime_version;
} gb_cuda_failure;

/* Sets the message and gives the status, never GB_OK. */
gb_status gb_diagnose(const gb_cuda_failure *failure);

/* Architectures are numbered as 75 for compute capability 7.5. */
gb_status gb_require_architecture(int present, int needed, const char *what);
/* GB_UNAVAILABLE for a card that this toolkit has dropped, and that no CUDA_ARCHS can bring back.
 */
gb_status gb_check_toolkit(int architecture, int runtime_version);

#endif
