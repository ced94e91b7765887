/* cJSON, with the checks and the precision that it leaves out. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "gpubench.h"

#include <cJSON.h>
#include <stdio.h>

/* Parses one object and nothing after it. GB_INVALID names `source` and the line. */
gb_status json_parse_object(const char *source, const char *text, size_t length, cJSON **root);

/* The shortest digits that read back exactly; null for NaN and infinity. */
cJSON *json_number(double value);
/* null for NULL. */
cJSON *json_text(const char *text);

/* Adds `item` to an object, or to an array when `name` is NULL. Takes over `item`, also on failure;
 * NULL there or in `parent`, from an allocation that failed, gives GB_NO_MEMORY. */
gb_status json_add(cJSON *parent, const char *name, cJSON *item);
gb_status json_add_object(cJSON *parent, const char *name, cJSON **object);
gb_status json_add_array(cJSON *parent, const char *name, cJSON **array);

/* Prints `root` if `built` is GB_OK, and deletes it in any case. */
gb_status json_finish(FILE *out, cJSON *root, gb_status built);

#endif
