#include "base/cpu_name.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 256 };

/* The value, if the line is "KEY<tabs>: VALUE". */
static const char *value_of(const char *line, const char *key) {
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return strncmp(line, ": ", 2) == 0 ? line + 2 : NULL;
}

static void add_once(char name[GB_CPU_NAME_SIZE], const char *part) {
    size_t length = strlen(name);
    if (!strstr(name, part))
        snprintf(name + length, GB_CPU_NAME_SIZE - length, "%s%s", length ? " + " : "", part);
}

/* Arm's cores have only a maker's and a part's number, and one chip can have several kinds. */
void gb_cpu_name(const char *root, char name[GB_CPU_NAME_SIZE]) {
    char path[PATH_MAX], line[LINE_SIZE], maker[16] = "", part[64];
    snprintf(path, sizeof path, "%s/proc/cpuinfo", root);
    FILE *file = fopen(path, "re");
    name[0] = '\0';
    while (file && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *model = value_of(line, "model name"), *value = NULL;
        model = model ? model : value_of(line, "cpu"); /* POWER */
        if (model && strncmp(model, "ARMv", 4) != 0) {
            add_once(name, model);
            break;
        }
        if ((value = value_of(line, "CPU implementer")))
            snprintf(maker, sizeof maker, "%s", value);
        if ((value = value_of(line, "CPU part"))) {
            snprintf(part, sizeof part, "Arm implementer %s part %.16s", maker, value);
            add_once(name, part);
        }
    }
    if (file)
        fclose(file);
    if (!*name)
        add_once(name, "unknown CPU");
}
