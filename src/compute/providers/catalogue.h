/* Which CPU libraries there are, and what each has to say for itself. */
#ifndef GB_CATALOGUE_H
#define GB_CATALOGUE_H

#include "compute/device/backend.h"
#include "compute/providers/routines.h"

#include <limits.h>

enum { GB_LIBRARY_NAME_SIZE = 64 };

typedef struct {
    char name[GB_LIBRARY_NAME_SIZE]; /* "mkl"; a second build adds its place: "fftw-conda" */
    char file[PATH_MAX];             /* a path, or a name that the loader finds */
    unsigned routines;               /* that such a library should offer; 0 if not known */
    bool is_default;
} gb_library_file;

/* Visits each known library's files until `visit` returns false. Opens none of them. The defaults
 * come first, and are visited even where they are missing. */
typedef bool gb_library_visitor(void *context, const gb_library_file *found);
void gb_find_libraries(gb_library_visitor *visit, void *context);

bool gb_loader_finds(const char *name);

/* The name that a library goes by, from its file's: "mkl" for /opt/lib/libmkl_rt.so.2. */
void gb_name_library(char name[GB_LIBRARY_NAME_SIZE], const char *file);

/* Warnings go to a fact sink too, as a code and a message. */

/* Warns of a library that is known to be faster for those routines on this CPU, unless
 * `is_present` says that it is there. */
void gb_advise_libraries(gb_routines routines, bool (*is_present)(void *sink, const char *name),
                         gb_fact_sink *warn, void *sink);

/* The real path of the library that gb_use_library() has bound to a new device, and the set of
 * routines that it offers. */
void gb_identify_library(gb_device *cpu, const char **file, unsigned *offers);

/* The next two are about the library that serves `routines` on a CPU device, and open it. */

/* Reports the fact `name`, which is its version, and others such as `name`_kernel. A NULL `name`
 * stands for its own. */
gb_status gb_describe_library(gb_device *cpu, gb_routines routines, const char *name,
                              gb_fact_sink *report, void *sink);

/* Warns of whatever keeps it below its best, in the device's last call too. */
gb_status gb_audit_library(gb_device *cpu, gb_routines routines, gb_fact_sink *warn, void *sink);

/* Keeps the device's measured plans in the user's cache folder, and uses those that are there. */
void gb_keep_plans(gb_device *cpu);

#endif
