#include "base/files.h"
#include "base/json.h"
#include "base/options.h"
#include "base/status.h"
#include "results/tuning.h"

#include <math.h>
#include <stdlib.h>

enum { TUNE_SCHEMA = 1 };
static const double MOST_FOLDS = 0x1p53; /* that a double counts */

static gb_status add_point(cJSON *entry, const tuning *search, size_t point) {
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++)
        GB_TRY(json_add(entry, tuning_axis_names[axis],
                        json_number(tuning_value(search, point, axis))));
    GB_TRY(json_add(entry, "score", json_number(search->points[point].score)));
    return json_add(entry, "stopped_short",
                    cJSON_CreateBool(search->points[point].state == GB_SVM_STOPPED_SHORT));
}

static gb_status add_best(cJSON *root, const tuning *search) {
    size_t best = gb_svm_best_point(&search->grid, search->points);
    if (best == SIZE_MAX)
        return json_add(root, "best", cJSON_CreateNull());
    cJSON *entry = NULL, *edges = NULL;
    GB_TRY(json_add_object(root, "best", &entry));
    GB_TRY(add_point(entry, search, best));
    GB_TRY(json_add_array(entry, "edges", &edges));
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++)
        if (tuning_edge(search, best, axis) != 0)
            GB_TRY(json_add(edges, NULL, json_text(tuning_axis_names[axis])));
    return GB_OK;
}

static gb_status add_grid(cJSON *root, const tuning *search) {
    cJSON *axes = NULL, *list = NULL, *entry = NULL;
    GB_TRY(json_add_object(root, "axes", &axes));
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++) {
        const gb_svm_axis *all = tuning_axis(search, axis);
        GB_TRY(json_add_array(axes, tuning_axis_names[axis], &list));
        for (size_t i = 0; i < all->count; i++)
            GB_TRY(json_add(list, NULL, json_number(all->values[i])));
    }
    GB_TRY(json_add_array(root, "points", &list));
    for (size_t point = 0; point < gb_svm_point_count(&search->grid); point++) {
        if (!gb_svm_is_scored(search->points[point]))
            continue;
        GB_TRY(json_add_object(list, NULL, &entry));
        GB_TRY(add_point(entry, search, point));
    }
    return GB_OK;
}

static gb_status build(cJSON *root, const tuning *search) {
    const gb_svm_grid *grid = &search->grid;
    GB_TRY(json_add(root, "tune_schema", json_number(TUNE_SCHEMA)));
    GB_TRY(json_add(root, "complete",
                    cJSON_CreateBool(tuning_scored(search) == gb_svm_point_count(grid))));
    GB_TRY(json_add(root, "data", json_text(search->data)));
    GB_TRY(json_add(root, "checksum", json_text(search->checksum)));
    GB_TRY(json_add(root, "options", json_text(search->options)));
    GB_TRY(json_add(root, "scale", cJSON_CreateBool(grid->scale)));
    GB_TRY(json_add(root, "folds", json_number((double)grid->folds)));
    GB_TRY(json_add(root, "metric", json_text(tuning_metric_names[grid->metric])));
    GB_TRY(add_best(root, search));
    return add_grid(root, search);
}

gb_status tuning_write_json(FILE *out, const void *search) {
    cJSON *root = cJSON_CreateObject();
    return json_finish(out, root, build(root, search));
}

typedef cJSON_bool json_test(const cJSON *item);

static gb_status find(const cJSON *parent, const char *name, json_test *suits, const cJSON **item) {
    *item = cJSON_GetObjectItemCaseSensitive(parent, name);
    return suits(*item) ? GB_OK : gb_fail(GB_INVALID, "\"%s\" is missing, or is not valid", name);
}

static gb_status read_text(const cJSON *root, const char *name, tuning *search, const char **text) {
    const cJSON *item;
    GB_TRY(find(root, name, cJSON_IsString, &item));
    return results_text(&search->store, text, "%s", item->valuestring);
}

static cJSON_bool is_fold_count(const cJSON *item) {
    double count = cJSON_GetNumberValue(item);
    return count >= 2 && count <= MOST_FOLDS && count == floor(count);
}

static cJSON_bool is_metric(const cJSON *item) {
    return cJSON_IsString(item) && choice_index(tuning_metric_names, item->valuestring) >= 0;
}

static cJSON_bool is_axis(const cJSON *item) {
    return cJSON_IsArray(item) && cJSON_GetArraySize(item) <= GB_SVM_AXIS_CAPACITY;
}

/* Squared errors that overflow are written as null. */
static cJSON_bool is_score(const cJSON *item) {
    return cJSON_IsNull(item) || cJSON_GetNumberValue(item) >= 0;
}

static gb_status read_grid(const cJSON *root, tuning *search) {
    gb_svm_grid *grid = &search->grid;
    const cJSON *item, *axes, *value;
    *grid = gb_svm_grid_defaults(NULL);
    GB_TRY(find(root, "scale", cJSON_IsBool, &item));
    grid->scale = cJSON_IsTrue(item);
    GB_TRY(find(root, "folds", is_fold_count, &item));
    grid->folds = (size_t)item->valuedouble;
    GB_TRY(find(root, "metric", is_metric, &item));
    grid->metric = (gb_svm_metric)choice_index(tuning_metric_names, item->valuestring);
    GB_TRY(find(root, "axes", cJSON_IsObject, &axes));
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++) {
        gb_svm_axis *all = (gb_svm_axis *)tuning_axis(search, axis);
        GB_TRY(find(axes, tuning_axis_names[axis], is_axis, &item));
        all->count = 0;
        cJSON_ArrayForEach(value, item) all->values[all->count++] = cJSON_GetNumberValue(value);
    }
    return tuning_begin(search);
}

static gb_status read_point(const cJSON *entry, tuning *search) {
    const cJSON *item, *score;
    double values[TUNING_AXES] = {0};
    size_t point = 0;
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++) {
        GB_TRY(find(entry, tuning_axis_names[axis], cJSON_IsNumber, &item));
        values[axis] = item->valuedouble;
    }
    GB_TRY(tuning_find(search, values, &point));
    GB_TRY(find(entry, "score", is_score, &score));
    GB_TRY(find(entry, "stopped_short", cJSON_IsBool, &item));
    search->points[point] =
        (gb_svm_point){cJSON_IsTrue(item) ? GB_SVM_STOPPED_SHORT : GB_SVM_SCORED,
                       cJSON_IsNull(score) ? INFINITY : score->valuedouble};
    if (search->grid.metric != GB_SVM_MEAN_SQUARED_ERROR && search->points[point].score > 1)
        return gb_fail(GB_INVALID, "an accuracy must lie between 0 and 1");
    return GB_OK;
}

static gb_status read_search(const cJSON *root, tuning *search) {
    const cJSON *item, *entry;
    if (find(root, "tune_schema", cJSON_IsNumber, &item) != GB_OK)
        return gb_fail(GB_INVALID, "not a grid from gpubench tune, which has \"tune_schema\"");
    if (item->valuedouble != TUNE_SCHEMA)
        return gb_fail(GB_INVALID, "tune_schema is %g, and this gpubench reads %d; upgrade it",
                       item->valuedouble, TUNE_SCHEMA);
    GB_TRY(read_text(root, "data", search, &search->data));
    GB_TRY(read_text(root, "checksum", search, &search->checksum));
    GB_TRY(read_text(root, "options", search, &search->options));
    GB_TRY(read_grid(root, search));
    GB_TRY(find(root, "points", cJSON_IsArray, &item));
    cJSON_ArrayForEach(entry, item) GB_TRY(read_point(entry, search));
    return GB_OK;
}

gb_status tuning_parse(const char *source, const char *text, size_t length, tuning *search) {
    cJSON *root = NULL;
    GB_TRY(json_parse_object(source, text, length, &root));
    gb_status status = read_search(root, search);
    cJSON_Delete(root);
    return status == GB_OK ? GB_OK : gb_fail(status, "%s: %s", source, gb_last_error());
}

gb_status tuning_read(const char *path, tuning *search) {
    char *text = NULL;
    size_t length = 0;
    GB_TRY(io_read_file(path, RESULTS_MAX_BYTES, &text, &length));
    gb_status status = tuning_parse(path, text, length, search);
    free(text);
    return status;
}
