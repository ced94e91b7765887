/* A model from labelled rows. Each pair of classes is one problem (Hsu and Lin, 2002), and a row
 * that is a support vector in any of its pairs is stored once. */
#include "compute/device/device.h"
#include "compute/svm/arguments.h"
#include "compute/svm/training.h"

#include <stdlib.h>
#include <string.h>

/* A batch ends at either limit, which bounds the memory that many classes take. */
enum { BATCH_ROWS = 1 << 22, BATCH_PROBLEMS = 1 << 16 };

/* The table of coefficients, and a predictor's list of them. */
static const double TABLE_COPIES = 2.5;
/* Less is taken without asking what is free. */
static const double UNCHECKED_BYTES = 1e8;

typedef struct {
    size_t first, second;
} class_pair;

static class_pair next_pair(const gb_svm_classes *classes, class_pair pair) {
    return pair.second + 1 < classes->count ? (class_pair){pair.first, pair.second + 1}
                                            : (class_pair){pair.first + 1, pair.first + 2};
}

static size_t class_size(const gb_svm_classes *classes, size_t group) {
    return classes->starts[group + 1] - classes->starts[group];
}

typedef struct {
    gb_svm_data *data;
    const gb_svm_parameters *parameters;
    const double *labels;
    const gb_svm_classes *classes;
} training;

/* Poses as many pairs from `pair` on as fit, and gives their number. */
static size_t pose_pairs(training how, class_pair pair, const gb_svm_room *room) {
    const gb_svm_classes *classes = how.classes;
    size_t count = 0, used = 0;
    for (; count < room->problem_capacity && pair.second < classes->count; count++) {
        size_t positive = class_size(classes, pair.first);
        size_t size = positive + class_size(classes, pair.second);
        if (used + size > room->row_capacity)
            break;
        uint32_t *subset = room->subsets + used;
        memcpy(subset, classes->rows + classes->starts[pair.first], positive * sizeof *subset);
        memcpy(subset + positive, classes->rows + classes->starts[pair.second],
               (size - positive) * sizeof *subset);
        for (size_t i = 0; i < size; i++)
            room->targets[used + i] = i < positive ? 1 : -1;
        gb_svm_problem *problem = &room->problems[count];
        *problem = gb_svm_pose(how.data, how.parameters, classes->labels[pair.first],
                               classes->labels[pair.second]);
        problem->subset = subset;
        problem->count = size;
        problem->targets = room->targets + used;
        problem->coefficients = room->solved + used;
        used += size;
        pair = next_pair(classes, pair);
    }
    return count;
}

/* A regression, or two classes. Rows that keep their order need no subset, and are read faster. */
static size_t pose_one(training how, const gb_svm_room *room) {
    const gb_svm_classes *classes = how.classes;
    size_t count = classes->starts[classes->count];
    bool classify = how.parameters->task == GB_SVM_CLASSIFY, whole = count == how.data->given.rows;
    gb_svm_problem *problem = room->problems;
    *problem = classify
                   ? gb_svm_pose(how.data, how.parameters, classes->labels[0], classes->labels[1])
                   : gb_svm_pose(how.data, how.parameters, 1, -1);
    problem->subset = whole ? NULL : classes->rows;
    problem->count = count;
    problem->targets = room->targets;
    problem->coefficients = room->solved;
    for (size_t i = 0; i < count; i++) {
        double label = how.labels[whole ? i : classes->rows[i]];
        room->targets[i] = classify ? 2 * (label == classes->labels[0]) - 1 : label;
    }
    return 1;
}

static size_t pose(training how, class_pair pair, const gb_svm_room *room) {
    return how.classes->count > 2 ? pose_pairs(how, pair, room) : pose_one(how, room);
}

static gb_status open_room(const gb_svm_classes *classes, size_t most_rows, size_t most_problems,
                           gb_svm_room *room) {
    size_t count = classes->starts[classes->count], class_count = gb_max(classes->count, 2);
    size_t rows = gb_min((class_count - 1) * count, gb_max(count, most_rows));
    size_t problems = gb_min(gb_svm_pair_count(class_count), most_problems);
    *room = (gb_svm_room){
        .row_capacity = rows,
        .problem_capacity = problems,
        .problems = gb_host_allocate(problems, sizeof(gb_svm_problem)),
        .reports = gb_host_allocate(problems, sizeof(gb_svm_report)),
        .subsets = gb_host_allocate(rows, sizeof(uint32_t)),
        .targets = gb_host_allocate(rows, sizeof(double)),
        .solved = gb_host_allocate(rows, sizeof(double)),
    };
    return room->problems && room->reports && room->subsets && room->targets && room->solved
               ? GB_OK
               : GB_NO_MEMORY;
}

void gb_svm_room_free(gb_svm_room *room) {
    free(room->problems);
    free(room->reports);
    free(room->subsets);
    free(room->targets);
    free(room->solved);
    *room = (gb_svm_room){0};
}

gb_status gb_svm_pose_all(gb_svm_data *data, const gb_svm_parameters *parameters,
                          const double *labels, const gb_svm_classes *classes, gb_svm_room *room) {
    GB_TRY(open_room(classes, SIZE_MAX, SIZE_MAX, room));
    pose((training){data, parameters, labels, classes}, (class_pair){0, 1}, room);
    return GB_OK;
}

/* The model's rows of coefficients, but with a column for every grouped row. */
typedef struct {
    double *coefficients, *rho;
    class_pair next;
    size_t entered;
} model_table;

static void enter(const gb_svm_classes *classes, const gb_svm_problem *problem, double rho,
                  model_table *into) {
    const size_t *starts = classes->starts, columns = starts[classes->count];
    const double *solved = problem->coefficients;
    class_pair pair = into->next;
    into->rho[into->entered++] = rho;
    into->next = next_pair(classes, pair);
    if (classes->count <= 2) {
        for (size_t i = 0; i < columns; i++)
            into->coefficients[i] = solved[problem->subset ? i : classes->rows[i]];
        return;
    }
    size_t positive = class_size(classes, pair.first);
    memcpy(into->coefficients + (pair.second - 1) * columns + starts[pair.first], solved,
           positive * sizeof *solved);
    memcpy(into->coefficients + pair.first * columns + starts[pair.second], solved + positive,
           class_size(classes, pair.second) * sizeof *solved);
}

static gb_status solve_all(training how, const gb_svm_room *room, gb_svm_shortfall *shortfall,
                           model_table *into) {
    const gb_svm_parameters *parameters = how.parameters;
    while (into->entered < gb_svm_pair_count(gb_max(how.classes->count, 2))) {
        gb_svm_batch batch = {room->problems, pose(how, into->next, room), parameters->solver,
                              parameters->memory_budget};
        GB_TRY(gb_svm_run(how.data, &batch, room->reports, shortfall));
        for (size_t i = 0; i < batch.count; i++) {
            enter(how.classes, &room->problems[i], room->reports[i].solution.rho, into);
            if (parameters->observer)
                parameters->observer(parameters->observer_data, &room->reports[i]);
        }
    }
    return GB_OK;
}

/* Lists the table's columns with a coefficient other than 0, and counts them by class unless
 * `sizes` is NULL. */
static size_t find_support(const gb_svm_classes *classes, const double *table, size_t layers,
                           uint32_t *kept, size_t *sizes) {
    size_t columns = classes->starts[classes->count], found = 0;
    memset(kept, 0, columns * sizeof *kept);
    for (size_t layer = 0; layer < layers; layer++)
        for (size_t i = 0; i < columns; i++)
            kept[i] |= table[layer * columns + i] != 0;
    for (size_t group = 0; group < classes->count; group++) {
        size_t before = found;
        for (size_t i = classes->starts[group]; i < classes->starts[group + 1]; i++) {
            uint32_t is_vector = kept[i];
            kept[found] = (uint32_t)i;
            found += is_vector;
        }
        if (sizes)
            sizes[group] = found - before;
    }
    return found;
}

/* Closes the table up to the support vectors' columns. */
static gb_status keep_support(const gb_svm_classes *classes, double *table,
                              gb_svm_contents *model) {
    size_t layers = model->class_count - 1, columns = classes->starts[classes->count];
    size_t *sizes = NULL;
    if (model->task == GB_SVM_CLASSIFY) {
        double *labels = gb_host_allocate(model->class_count, sizeof *labels);
        model->labels = labels;
        model->class_sizes = sizes = gb_host_allocate(model->class_count, sizeof *sizes);
        if (!labels || !sizes)
            return GB_NO_MEMORY;
        memcpy(labels, classes->labels, model->class_count * sizeof *labels);
    }
    uint32_t *kept = gb_host_allocate(columns, sizeof *kept);
    model->support = kept;
    if (!kept)
        return GB_NO_MEMORY;
    size_t count = model->vectors.rows = find_support(classes, table, layers, kept, sizes);
    for (size_t layer = 0; layer < layers; layer++)
        for (size_t i = 0; i < count; i++)
            table[layer * count + i] = table[layer * columns + kept[i]];
    for (size_t i = 0; i < count; i++)
        kept[i] = classes->rows[kept[i]];
    return GB_OK;
}

gb_status gb_svm_check_room(size_t class_count, size_t rows, double more_bytes) {
    double needed = TABLE_COPIES * (double)class_count * (double)rows * sizeof(double) + more_bytes;
    if (needed < UNCHECKED_BYTES)
        return GB_OK;
    double available = (double)gb_host_available_memory();
    if (needed > available)
        return gb_fail(GB_NO_MEMORY, "%zu classes over %zu rows need %.1f GB, and %.1f GB are free",
                       class_count, rows, needed / 1e9, available / 1e9);
    return GB_OK;
}

/* The model owns the table's arrays. */
static gb_status begin_model(const gb_svm_classes *classes, const gb_svm_problem *like,
                             gb_svm_contents *model, model_table *empty) {
    size_t count = classes->starts[classes->count], class_count = gb_max(classes->count, 2);
    *model =
        (gb_svm_contents){.task = like->task, .kernel = like->kernel, .class_count = class_count};
    GB_TRY(gb_svm_check_room(class_count, count, 0));
    *empty =
        (model_table){.coefficients = gb_host_allocate((class_count - 1) * count, sizeof(double)),
                      .rho = gb_host_allocate(gb_svm_pair_count(class_count), sizeof(double)),
                      .next = {0, 1}};
    model->coefficients = empty->coefficients;
    model->rho = empty->rho;
    return empty->coefficients && empty->rho ? GB_OK : GB_NO_MEMORY;
}

gb_status gb_svm_fit(gb_svm_data *data, const gb_svm_parameters *parameters, const double *labels,
                     const gb_svm_classes *classes, gb_svm_shortfall *shortfall,
                     gb_svm_contents *model) {
    gb_svm_problem like = gb_svm_pose(data, parameters, 1, -1);
    model_table solved;
    gb_svm_room room;
    GB_TRY(begin_model(classes, &like, model, &solved));
    gb_status status = open_room(classes, BATCH_ROWS, BATCH_PROBLEMS, &room);
    if (status == GB_OK)
        status =
            solve_all((training){data, parameters, labels, classes}, &room, shortfall, &solved);
    gb_svm_room_free(&room);
    return status == GB_OK ? keep_support(classes, solved.coefficients, model) : status;
}

gb_status gb_svm_assemble(const gb_svm_classes *classes, const gb_svm_problem *problems,
                          const gb_svm_report *reports, gb_svm_contents *model) {
    model_table solved;
    GB_TRY(begin_model(classes, problems, model, &solved));
    for (size_t i = 0; i < gb_svm_pair_count(model->class_count); i++)
        enter(classes, &problems[i], reports[i].solution.rho, &solved);
    return keep_support(classes, solved.coefficients, model);
}

static gb_status copy_vectors(const gb_device *device, const gb_rows *rows,
                              gb_svm_contents *model) {
    gb_rows_choice support = {.listed = model->support,
                              .count = model->vectors.rows,
                              .precision = rows->precision,
                              .sparse = rows->starts != NULL};
    return gb_rows_copy(rows, support, device->threads, &model->vectors);
}

gb_status gb_svm_fetch_vectors(gb_svm_data *data, gb_svm_contents *model) {
    const gb_rows *rows;
    GB_TRY(gb_svm_host_rows(data, &rows));
    return copy_vectors(data->device, rows, model);
}

void gb_svm_contents_free(gb_svm_contents *model) {
    free((void *)model->labels);
    free((void *)model->class_sizes);
    free((void *)model->rho);
    gb_rows_free(&model->vectors);
    free((void *)model->coefficients);
    free((void *)model->support);
    free((void *)model->probability_a);
    free((void *)model->probability_b);
    *model = (gb_svm_contents){0};
}

static gb_status fit_all_rows(gb_svm_data *data, const gb_svm_parameters *parameters,
                              const double *labels, gb_svm_shortfall *shortfall,
                              gb_svm_contents *model) {
    size_t rows = data->given.rows;
    GB_TRY(gb_svm_check_training(data->device, parameters, labels, rows));
    gb_svm_classes classes;
    gb_status status =
        gb_svm_group(parameters->task == GB_SVM_CLASSIFY ? labels : NULL, NULL, rows, &classes);
    if (status == GB_OK)
        status = gb_svm_fit(data, parameters, labels, &classes, shortfall, model);
    gb_svm_classes_free(&classes);
    return status;
}

gb_status gb_svm_data_train(gb_svm_data *data, const gb_svm_parameters *parameters,
                            const double *labels, gb_svm_predictor **predictor) {
    GB_REQUIRE(predictor);
    *predictor = NULL;
    GB_REQUIRE(data && parameters && labels);
    gb_svm_contents model = {0};
    gb_svm_shortfall shortfall = {0};
    gb_status status = fit_all_rows(data, parameters, labels, &shortfall, &model);
    if (status == GB_OK)
        status = gb_svm_fetch_vectors(data, &model);
    if (status != GB_OK) {
        gb_svm_contents_free(&model);
        return status;
    }
    GB_TRY(gb_svm_adopt(data->device, &model, predictor));
    return gb_svm_shortfall_status(&shortfall);
}

gb_status gb_svm_train(gb_device *device, const gb_svm_parameters *parameters,
                       const gb_samples *samples, const double *labels, gb_svm_model *model) {
    if (!model)
        return gb_fail(GB_INVALID, "the model must not be NULL");
    *model = (gb_svm_model){0};
    gb_svm_data *data;
    GB_TRY(gb_svm_open_samples(device, GB_HOST, parameters, samples, labels, &data));
    gb_svm_contents fitted = {0};
    gb_svm_shortfall shortfall = {0};
    gb_status status = fit_all_rows(data, parameters, labels, &shortfall, &fitted);
    if (status == GB_OK)
        status = copy_vectors(device, &data->given, &fitted);
    gb_svm_data_close(data);
    if (status != GB_OK) {
        gb_svm_contents_free(&fitted);
        return status;
    }
    free((void *)fitted.support);
    *model = (gb_svm_model){
        .task = fitted.task,
        .gamma = fitted.kernel.gamma,
        .class_count = fitted.class_count,
        .labels = fitted.labels,
        .class_sizes = fitted.class_sizes,
        .rho = fitted.rho,
        .vectors = {fitted.vectors.rows, samples->features, samples->precision,
                    fitted.vectors.values},
        .coefficients = fitted.coefficients,
    };
    return gb_svm_shortfall_status(&shortfall);
}

void gb_svm_model_free(gb_svm_model *model) {
    if (!model)
        return;
    gb_svm_contents contents = gb_svm_contents_of(model);
    gb_svm_contents_free(&contents);
    *model = (gb_svm_model){0};
}
