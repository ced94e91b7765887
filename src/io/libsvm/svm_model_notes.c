#include "base/host.h"
#include "base/number.h"
#include "base/status.h"
#include "io/libsvm/pairs.h"
#include "io/libsvm/svm_model.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>

/* A reader that ignored a field it did not know could predict from wrongly prepared rows. So
 * notes have the lowest version that has all their fields. */
enum { FIRST_VERSION = 1, ONE_HOT_VERSION = 2 };

static gb_status out_of_memory(void) {
    return gb_fail(GB_NO_MEMORY, "out of memory for the model's names and ranges");
}

static bool add_text(cJSON *notes, const char *key, const char *text) {
    return !text || cJSON_AddStringToObject(notes, key, text);
}

static bool add_names(cJSON *notes, const char *key, char **names, size_t count) {
    cJSON *list = names ? cJSON_AddArrayToObject(notes, key) : NULL;
    for (size_t i = 0; list && i < count; i++)
        if (!cJSON_AddItemToArray(list, cJSON_CreateString(names[i])))
            return false;
    return list || !names;
}

/* cJSON's own printing can lose the last bit. */
static bool add_numbers(cJSON *notes, const char *key, const double *values, size_t count) {
    cJSON *list = values ? cJSON_AddArrayToObject(notes, key) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        char text[IO_NUMBER_SIZE + 1];
        *io_format_double(text, values[i]) = '\0';
        if (!cJSON_AddItemToArray(list, cJSON_CreateRaw(text)))
            return false;
    }
    return list || !values;
}

static bool add_categories(cJSON *notes, const io_svm_encoding *encoding) {
    cJSON *list = encoding->categories ? cJSON_AddArrayToObject(notes, "one_hot") : NULL;
    for (size_t i = 0; list && i < encoding->category_count; i++) {
        const io_categories *categories = &encoding->categories[i];
        cJSON *item = cJSON_CreateObject();
        if (!cJSON_AddItemToArray(list, item) ||
            !cJSON_AddNumberToObject(item, "feature", (double)categories->feature + 1) ||
            !add_names(item, "categories", categories->names, categories->count))
            return false;
    }
    return list || !encoding->categories;
}

gb_status io_format_svm_notes(const io_svm_encoding *encoding, char **text) {
    *text = NULL;
    if (!encoding->feature_names && !encoding->label_column && !encoding->class_names &&
        !encoding->ignored_columns && !encoding->low && !encoding->categories)
        return GB_OK;
    cJSON *notes = cJSON_CreateObject();
    if (notes &&
        cJSON_AddNumberToObject(notes, "version",
                                encoding->categories ? ONE_HOT_VERSION : FIRST_VERSION) &&
        cJSON_AddNumberToObject(notes, "features", (double)encoding->features) &&
        add_text(notes, "label_column", encoding->label_column) &&
        add_text(notes, "ignored_columns", encoding->ignored_columns) &&
        add_names(notes, "class_names", encoding->class_names, encoding->class_name_count) &&
        add_names(notes, "feature_names", encoding->feature_names, io_svm_columns(encoding)) &&
        add_categories(notes, encoding) &&
        add_numbers(notes, "low", encoding->low, encoding->features) &&
        add_numbers(notes, "high", encoding->high, encoding->features))
        *text = cJSON_PrintUnformatted(notes);
    cJSON_Delete(notes);
    return *text ? GB_OK : out_of_memory();
}

static gb_status damaged(const char *key) {
    return gb_fail(GB_INVALID, "\"%s\" in gpubench's notes is damaged", key);
}

static gb_status read_text(const cJSON *notes, const char *key, char **text) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(notes, key);
    if (!item)
        return GB_OK;
    if (!cJSON_IsString(item))
        return damaged(key);
    *text = strdup(item->valuestring);
    return *text ? GB_OK : out_of_memory();
}

/* `list` is NULL where the key is absent. Any length will do when `count` is 0. */
static gb_status find_list(const cJSON *notes, const char *key, size_t count, const cJSON **list) {
    *list = cJSON_GetObjectItemCaseSensitive(notes, key);
    size_t length = cJSON_IsArray(*list) ? (size_t)cJSON_GetArraySize(*list) : 0;
    return !*list || (length > 0 && (count == 0 || length == count)) ? GB_OK : damaged(key);
}

/* Reads `*count` names, or sets `*count` if it is 0. */
static gb_status read_names(const cJSON *notes, const char *key, size_t *count, char ***names) {
    const cJSON *list, *item;
    GB_TRY(find_list(notes, key, *count, &list));
    if (!list)
        return GB_OK;
    *count = (size_t)cJSON_GetArraySize(list);
    char **next = *names = calloc(*count, sizeof *next);
    if (!next)
        return out_of_memory();
    cJSON_ArrayForEach(item, list) {
        if (!cJSON_IsString(item) || strpbrk(item->valuestring, "\r\n"))
            return damaged(key);
        if (!(*next++ = strdup(item->valuestring)))
            return out_of_memory();
    }
    return GB_OK;
}

static gb_status read_numbers(const cJSON *notes, const char *key, size_t count, double **values) {
    const cJSON *list, *item;
    GB_TRY(find_list(notes, key, count, &list));
    if (!list)
        return GB_OK;
    double *next = *values = gb_host_allocate(count, sizeof *next);
    if (!next)
        return GB_NO_MEMORY;
    cJSON_ArrayForEach(item, list) {
        if (!isfinite(*next++ = cJSON_GetNumberValue(item)))
            return damaged(key);
    }
    return GB_OK;
}

static gb_status read_ranges(const cJSON *notes, io_svm_encoding *encoding) {
    GB_TRY(read_numbers(notes, "low", encoding->features, &encoding->low));
    GB_TRY(read_numbers(notes, "high", encoding->features, &encoding->high));
    if (!encoding->low != !encoding->high)
        return damaged(encoding->low ? "high" : "low");
    for (size_t k = 0; encoding->low && k < encoding->features; k++)
        if (encoding->low[k] > encoding->high[k])
            return damaged("low");
    return GB_OK;
}

static gb_status read_categories(const cJSON *notes, io_svm_encoding *encoding) {
    const cJSON *list, *item;
    GB_TRY(find_list(notes, "one_hot", 0, &list));
    if (!list)
        return GB_OK;
    encoding->categories = calloc((size_t)cJSON_GetArraySize(list), sizeof *encoding->categories);
    if (!encoding->categories)
        return out_of_memory();
    double last = 0, growth = 0;
    cJSON_ArrayForEach(item, list) {
        io_categories *next = &encoding->categories[encoding->category_count++];
        GB_TRY(read_names(item, "categories", &next->count, &next->names));
        double feature = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(item, "feature"));
        growth += (double)next->count - 1;
        if (!next->names || !(feature > last && feature == floor(feature)) ||
            feature + growth > (double)encoding->features)
            return damaged("one_hot");
        next->feature = (size_t)(last = feature) - 1;
    }
    return GB_OK;
}

static gb_status read_notes(const cJSON *notes, io_svm_encoding *encoding) {
    double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(notes, "version"));
    if (version > ONE_HOT_VERSION)
        return gb_fail(GB_INVALID, "the model was written by a later version of gpubench");
    if (version != FIRST_VERSION && version != ONE_HOT_VERSION)
        return damaged("version");
    double features = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(notes, "features"));
    if (!(features >= 1 && features <= IO_MAX_FEATURES + 1.0 && features == floor(features)))
        return damaged("features");
    encoding->features = (size_t)features;
    GB_TRY(read_text(notes, "label_column", &encoding->label_column));
    GB_TRY(read_text(notes, "ignored_columns", &encoding->ignored_columns));
    GB_TRY(read_names(notes, "class_names", &encoding->class_name_count, &encoding->class_names));
    GB_TRY(read_categories(notes, encoding));
    size_t columns = io_svm_columns(encoding);
    GB_TRY(read_names(notes, "feature_names", &columns, &encoding->feature_names));
    return read_ranges(notes, encoding);
}

gb_status io_parse_svm_notes(io_span text, io_svm_encoding *encoding) {
    const char *end = NULL;
    cJSON *notes = cJSON_ParseWithLengthOpts(text.begin, io_length(text), &end, false);
    gb_status status = cJSON_IsObject(notes) && end == text.end
                           ? read_notes(notes, encoding)
                           : gb_fail(GB_INVALID, "gpubench's notes after SV are not valid JSON");
    cJSON_Delete(notes);
    return status;
}
