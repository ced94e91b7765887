#include "base/json.h"

#include "base/number.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

static size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && *at && strchr(" \t\r\n", *at))
        at++;
    return at;
}

gb_status json_parse_object(const char *source, const char *text, size_t length, cJSON **root) {
    const char *end = text + length, *stop = text;
    *root = NULL;
    if (skip_spaces(text, end) == end)
        return gb_fail(GB_INVALID, "%s is empty", source);
    if (memchr(text, '\0', length))
        return gb_fail(GB_INVALID, "%s is binary or UTF-16, and JSON must be UTF-8 text", source);
    cJSON *parsed = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    if (!parsed)
        return gb_fail(GB_INVALID, "%s: line %zu: not valid JSON, or truncated", source,
                       line_at(text, stop));
    stop = skip_spaces(stop, end);
    if (stop == end && cJSON_IsObject(parsed)) {
        *root = parsed;
        return GB_OK;
    }
    cJSON_Delete(parsed);
    if (stop == end)
        return gb_fail(GB_INVALID, "%s is not a gpubench file: it holds no JSON object", source);
    return gb_fail(GB_INVALID, "%s: line %zu: text follows the end of the JSON", source,
                   line_at(text, stop));
}

cJSON *json_number(double value) {
    if (!isfinite(value))
        return cJSON_CreateNull();
    char digits[IO_NUMBER_SIZE + 1];
    *io_format_double(digits, value) = '\0';
    return cJSON_CreateRaw(digits);
}

cJSON *json_text(const char *text) {
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

gb_status json_add(cJSON *parent, const char *name, cJSON *item) {
    if (name ? cJSON_AddItemToObject(parent, name, item) : cJSON_AddItemToArray(parent, item))
        return GB_OK;
    cJSON_Delete(item);
    return gb_fail(GB_NO_MEMORY, "out of host memory");
}

gb_status json_add_object(cJSON *parent, const char *name, cJSON **object) {
    return json_add(parent, name, *object = cJSON_CreateObject());
}

gb_status json_add_array(cJSON *parent, const char *name, cJSON **array) {
    return json_add(parent, name, *array = cJSON_CreateArray());
}

gb_status json_finish(FILE *out, cJSON *root, gb_status built) {
    char *text = built == GB_OK ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    GB_TRY(built);
    if (!text)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    fprintf(out, "%s\n", text);
    cJSON_free(text);
    return GB_OK;
}
