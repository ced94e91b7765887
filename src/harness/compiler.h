/* The command that turns a workload's source into a shared object. */
#ifndef HARNESS_COMPILER_H
#define HARNESS_COMPILER_H

#include "harness/builder.h"
#include "harness/compile.h"

/* Starts zeroed. */
typedef struct {
    const char *source, *folder; /* as typed; to run in, or NULL */
    char absolute[PATH_MAX];
    char headers[PATH_MAX]; /* the folder of gpubench_workload.h */
    bool is_cuda;
    pointer_list program; /* the compiler, and the flags that every workload gets */
    pointer_list flags;   /* the user's, which come last so that libraries link */
    char scratch[PATH_MAX];
    arena owned;
} compiler;

gb_status compiler_choose(compiler *self, const char *source, const build_settings *settings);
/* Also removes what the next two have written. */
void compiler_free(compiler *self);

/* All but the files' contents that decides what the compiler would make. */
uint64_t compiler_identity(const compiler *self);

/* The real paths of the files that go into the object, each with its terminator. Release `paths`
 * with free(), also after a failure. */
gb_status compiler_list_files(compiler *self, char **paths, size_t *length);

gb_status compiler_build(compiler *self, char object[PATH_MAX]);

#endif
