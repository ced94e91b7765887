#include "cli/findings.h"

#include "base/status.h"
#include "cli/command.h"

#include <string.h>

static io_writer *writer_of(const finding_forms *forms, const char *path) {
    const char *dot = strrchr(path, '.');
    int format = dot ? choice_index(forms->extensions, dot) : -1;
    return format < 0 ? NULL : forms->writers[format];
}

gb_status findings_check(const finding_forms *forms, const finding_places *places) {
    for (size_t i = 0; i < places->outputs.count; i++) {
        const char *path = places->outputs.items[i];
        if (!writer_of(forms, path))
            return gb_fail(GB_INVALID,
                           "--output: cannot tell a format from the name %s; end it in %s, or use "
                           "--format and redirect the output",
                           path, forms->extensions_in_words);
        GB_TRY(io_check_writable(path));
    }
    return GB_OK;
}

bool findings_save(const finding_forms *forms, const finding_places *places, const void *content) {
    bool saved = true;
    for (size_t i = 0; i < places->outputs.count; i++) {
        const char *path = places->outputs.items[i];
        if (io_write_atomically(path, writer_of(forms, path), content) != GB_OK) {
            command_fail(GB_FAILED);
            saved = false;
        }
    }
    return saved;
}

/* The files come first, since a closed pipe may end the program. */
bool findings_publish(const finding_forms *forms, const finding_places *places,
                      const void *content) {
    bool saved = findings_save(forms, places, content);
    if (forms->writers[places->format](stdout, content) == GB_OK)
        return saved;
    command_fail(GB_FAILED);
    return false;
}
