/* gpubench tune: a grid search, its outputs, and the model at its best point. */
#include "base/claims.h"
#include "base/interrupt.h"
#include "base/notes.h"
#include "base/progress.h"
#include "base/status.h"
#include "cli/findings.h"
#include "cli/tune_grid.h"
#include "report/scores.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MOST_SAVES = 200, /* of the record, during one search */
    LOGGED_STEPS = 10 /* lines of progress, where they cannot overwrite each other */
};

static const char *const formats[] = {"table", "json", "csv", "md", "html", "svg", NULL};
static const char *const extensions[] = {".txt", ".json", ".csv", ".md", ".html", ".svg", NULL};
static io_writer *const writers[] = {scores_write_table,    tuning_write_json, scores_write_csv,
                                     scores_write_markdown, scores_write_html, scores_write_svg};
static const finding_forms forms = {extensions, ".txt, .json, .csv, .md, .html or .svg", writers};

typedef struct {
    grid_options grid;
    finding_places places;
    bool resume, merge;
} tune_options;

#define FIELD(name) .offset = offsetof(tune_options, name)

static const option rows[] = {
    {"log2c", 0, OPTION_TEXT, FIELD(grid.log2c), .value_name = "A,B,STEP",
     .help = "C runs from 2^A to 2^B (default: -5,15,2)"},
    {"log2g", 0, OPTION_TEXT, FIELD(grid.log2g), .value_name = "A,B,STEP",
     .help = "gamma runs from 2^A to 2^B (default: 3,-15,-2)"},
    {"cost", 'c', OPTION_TEXT, FIELD(grid.costs), .value_name = "LIST",
     .help = "these values of C instead, with commas between"},
    {"gamma", 'g', OPTION_TEXT, FIELD(grid.gammas), .value_name = "LIST",
     .help = "these values of gamma instead; 0 is train's default"},
    {"epsilon", 'p', OPTION_TEXT, FIELD(grid.epsilons), .value_name = "LIST",
     .help = "in regression, the values of epsilon (default: 0.1)"},
    {"folds", 'v', OPTION_WHOLE, FIELD(grid.folds), .min = 2, .value_name = "N",
     .help = "cross-validate in N folds (default: 5)"},
    {"balanced", 0, OPTION_FLAG, FIELD(grid.balanced),
     .help = "score by balanced accuracy, in which each class counts alike"},
    {"format", 0, OPTION_CHOICE, FIELD(places.format), .initial = "table", .choices = formats,
     .value_name = "FORMAT", .help = "what to print; svg is the heat map, and html holds it"},
    {"output", 'o', OPTION_TEXTS, FIELD(places.outputs), .value_name = "FILE",
     .help = "also save the grid, as .txt, .json, .csv, .md, .html or .svg; may be repeated"},
    {"resume", 0, OPTION_FLAG, FIELD(resume), .help = "keep the points of an interrupted search"},
    {"shard", 0, OPTION_TEXT, FIELD(grid.shard), .value_name = "I/N",
     .help = "score part I of N, counted from 0 or from 1, and train no model"},
    {"merge", 0, OPTION_FLAG, FIELD(merge),
     .help = "join the parts that are named, which end in .json; DATA may then be left out"},
    {0},
};

typedef struct {
    tune_options options;
    svm_training training;
    grid_shard shard; /* of 0 without --shard */
    char **parts;
    size_t part_count;
    /* The JSON that --resume reads: an --output, or else a file beside the model. May be NULL. */
    const char *record;
    char default_record[PATH_MAX];

    tuning search;         /* what an interrupt finds */
    gb_svm_point *working; /* what the library writes */
    size_t to_score, scored_before, saved, logged;
    bool is_published;
} tune;

static bool is_json(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".json") == 0;
}

/* Moves the parts behind the other operands, and gives the number of those. */
static int set_parts_aside(tune *self, int count, char **operands) {
    int others = 0;
    for (int i = 0; i < count; i++) {
        char *word = operands[i];
        if (self->options.merge && is_json(word))
            continue;
        memmove(operands + others + 1, operands + others, (size_t)(i - others) * sizeof *operands);
        operands[others++] = word;
    }
    self->parts = operands + others;
    self->part_count = (size_t)(count - others);
    return others;
}

static gb_status choose_record(tune *self) {
    const text_list *outputs = &self->options.places.outputs;
    const char *model = self->training.model_path;
    for (size_t i = 0; i < outputs->count && !self->record; i++)
        if (is_json(outputs->items[i]) && !io_is_stream(outputs->items[i]))
            self->record = outputs->items[i];
    if (self->record || io_is_stream(model))
        return self->options.resume && !self->record
                   ? gb_fail(GB_INVALID, "--resume needs an --output that ends in .json")
                   : GB_OK;
    if (self->shard.count > 0)
        snprintf(self->default_record, sizeof self->default_record, "%s.grid-%zu-of-%zu.json",
                 model, self->shard.index > 0 ? self->shard.index : self->shard.count,
                 self->shard.count);
    else
        snprintf(self->default_record, sizeof self->default_record, "%s.grid.json", model);
    self->record = self->default_record;
    return io_check_writable(self->record);
}

static gb_status check_usage(const command *about, tune *self, int count, char **operands) {
    const tune_options *options = &self->options;
    count = set_parts_aside(self, count, operands);
    if (options->merge && self->part_count == 0)
        return gb_fail(GB_INVALID, "--merge needs the parts: files whose names end in .json");
    if (options->grid.shard)
        GB_TRY(grid_read_shard(options->grid.shard, &self->shard));
    for (size_t i = 0; i < self->part_count; i++)
        GB_TRY(io_claim_input(self->parts[i]));
    GB_TRY(findings_check(&forms, &options->places));
    if (count == 0 && options->merge && !options->grid.shard && !options->resume)
        return GB_OK;
    GB_TRY(svm_training_take_paths(about, &self->training, count, operands, true));
    GB_TRY(io_check_not_output(self->training.model_path) == GB_OK
               ? GB_OK
               : gb_fail(GB_INVALID, "%s cannot hold both the model and the grid",
                         self->training.model_path));
    if (self->shard.count == 0)
        GB_TRY(io_check_writable(self->training.model_path));
    return choose_record(self);
}

static gb_status merge_file(tuning *search, const char *path) {
    tuning part = {0};
    gb_status status = tuning_read(path, &part);
    if (status == GB_OK && tuning_merge(search, &part) != GB_OK)
        status = gb_fail(GB_INVALID, "%s is of another search: %s", path, gb_last_error());
    results_free(&part.store);
    return status;
}

/* A grid that is merged keeps its axes, folds and metric, unless options change them. */
static gb_status prepare_search(tune *self) {
    tuning *search = &self->search;
    svm_training *job = &self->training;
    job->parameters.epsilon = gb_svm_defaults(1).epsilon;
    search->grid = gb_svm_grid_defaults(&job->parameters);
    if (self->part_count > 0)
        GB_TRY(tuning_read(self->parts[0], search));
    if (job->data_path) {
        GB_TRY(grid_apply_options(&self->options.grid, job, &search->grid));
        GB_TRY(svm_training_read(job));
        GB_TRY(grid_begin(search, job));
    }
    if (self->options.resume && access(self->record, F_OK) == 0)
        GB_TRY(merge_file(search, self->record));
    for (size_t i = 0; i < self->part_count; i++)
        GB_TRY(merge_file(search, self->parts[i]));
    if (self->shard.count > 0)
        grid_leave_out_others(search, self->shard);
    self->to_score = tuning_count(search, GB_SVM_WANTED);
    self->scored_before = tuning_scored(search);
    return GB_OK;
}

static bool save_record(const tune *self) {
    bool saved = io_write_atomically(self->record, tuning_write_json, &self->search) == GB_OK;
    if (!saved)
        command_fail(GB_FAILED);
    return saved;
}

static bool publish(tune *self) {
    const finding_places *places = &self->options.places;
    self->is_published = true;
    progress_clear();
    if (!self->training.tool.quiet || writers[places->format] != scores_write_table)
        return findings_publish(&forms, places, &self->search);
    bool saved = findings_save(&forms, places, &self->search);
    return scores_write_best(stdout, &self->search) == GB_OK && saved;
}

/* After an interrupt or a failure. With no score there is nothing to replace earlier files by. */
static void keep_finished_points(tune *self) {
    size_t scored = tuning_scored(&self->search);
    progress_clear();
    if (scored == 0)
        return;
    bool is_kept = self->record && save_record(self);
    if (!self->is_published)
        publish(self);
    (void)fflush(stdout); /* main() checks it, and an interrupt's exit code says enough */
    if (is_kept)
        io_note("--resume will go on from the %zu finished points in %s", scored, self->record);
}

static void on_interrupt(void *context) {
    keep_finished_points(context);
    fputs("gpubench: interrupted\n", stderr);
}

static void show_progress(tune *self, size_t done) {
    char line[64];
    snprintf(line, sizeof line, "%zu of %zu points", done, self->to_score);
    size_t steps = done * LOGGED_STEPS / self->to_score;
    if (isatty(STDERR_FILENO))
        progress_step(line);
    else if (steps > self->logged)
        fprintf(stderr, "Scored %s\n", line);
    self->logged = steps;
}

static gb_status note_progress(void *context) {
    tune *self = context;
    tuning *search = &self->search;
    interrupt_hold();
    memcpy(search->points, self->working,
           gb_svm_point_count(&search->grid) * sizeof *self->working);
    size_t done = tuning_scored(search) - self->scored_before;
    bool is_output = self->record != self->default_record || self->shard.count > 0;
    /* A failed write is reported, and is no reason to give up the search. */
    if (self->record && is_output && (done - self->saved) * MOST_SAVES >= self->to_score) {
        self->saved = done;
        save_record(self);
    }
    if (!self->training.tool.quiet)
        show_progress(self, done);
    interrupt_release();
    return GB_OK;
}

/* Rounding must be harmless at the largest C and gamma. The middle of the grid stands for its cost,
 * which threads share evenly. */
static gb_status start_device(tune *self) {
    svm_training *job = &self->training;
    const gb_svm_grid *grid = &self->search.grid;
    size_t middle = grid->gamma.count / 2 * grid->c.count + grid->c.count / 2;
    job->parameters = gb_svm_parameters_at(grid, gb_svm_point_count(grid) - 1, job->parameters);
    if (!grid->scale) /* a fold's narrower range would magnify the rounding */
        GB_TRY(svm_training_narrow(job));
    job->parameters = gb_svm_parameters_at(grid, middle, job->parameters);
    double trainings = 1 + (double)self->to_score * svm_cost_of_folds(grid->folds);
    return svm_training_start(job, trainings / svm_threads(&job->tool), 1);
}

static gb_status score_points(tune *self) {
    const svm_training *job = &self->training;
    gb_svm_grid grid = self->search.grid;
    size_t count = gb_svm_point_count(&grid);
    if (!(self->working = gb_host_allocate(count, sizeof *self->working)))
        return GB_NO_MEMORY;
    memcpy(self->working, self->search.points, count * sizeof *self->working);
    grid.observer = note_progress;
    grid.observer_data = self;
    progress_subject("%s", job->data_path);
    if (!job->tool.quiet && self->scored_before > 0)
        fprintf(stderr, "Points with a score: %zu; still to score: %zu\n", self->scored_before,
                self->to_score);
    if (!job->tool.quiet)
        show_progress(self, 0);
    gb_status status =
        gb_svm_tune(job->set, &job->parameters, job->data.labels, &grid, self->working);
    return status == GB_NOT_CONVERGED ? GB_OK : status; /* those points are marked */
}

static gb_status train_best(tune *self) {
    svm_training *job = &self->training;
    const gb_svm_grid *grid = &self->search.grid;
    job->parameters =
        gb_svm_parameters_at(grid, gb_svm_best_point(grid, self->search.points), job->parameters);
    GB_TRY(svm_training_save(job));
    if (!job->tool.quiet)
        fprintf(stderr, "Saved the model at the best point as %s\n", job->model_path);
    return GB_OK;
}

/* `is_written` tells of the grid's outputs, whose failures are printed as they happen. */
static gb_status search_and_train(tune *self, bool *is_written) {
    bool has_own_record = self->record == self->default_record;
    GB_TRY(start_device(self));
    GB_TRY(interrupt_watch(on_interrupt, self));
    if (self->to_score > 0)
        GB_TRY(score_points(self));
    interrupt_hold();
    *is_written = publish(self);
    if (has_own_record && (self->shard.count > 0 || !*is_written)) {
        bool saved = save_record(self);
        *is_written &= saved;
        if (saved && !self->training.tool.quiet)
            fprintf(stderr, "Saved the scores as %s\n", self->record);
    }
    (void)fflush(stdout); /* main() checks it */
    interrupt_release();
    if (self->shard.count > 0)
        return GB_OK;
    GB_TRY(train_best(self));
    if (has_own_record && *is_written && self->options.resume)
        (void)unlink(self->record); /* if it stays, it only spares the next search its work */
    return GB_OK;
}

static int run_search(tune *self) {
    bool is_written = false;
    gb_status status = search_and_train(self, &is_written);
    int exit_code = status != GB_OK ? command_fail(status) : is_written ? EXIT_DONE : EXIT_FAILED;
    interrupt_hold();
    if (status != GB_OK && status != GB_NOT_CONVERGED)
        keep_finished_points(self);
    interrupt_release();
    return interrupt_watch(NULL, NULL) == GB_OK ? exit_code : command_fail(GB_FAILED);
}

static int show_merged(tune *self) {
    if (!publish(self))
        return EXIT_FAILED;
    if (self->to_score == 0)
        return EXIT_DONE;
    return command_fail(gb_fail(GB_FAILED,
                                "%zu of the %zu points are in none of the parts; with "
                                "DATA, --merge also scores those",
                                self->to_score, gb_svm_point_count(&self->search.grid)));
}

static int parse_and_tune(const command *about, tune *self, int count, char **words) {
    int exit_code;
    if (!svm_training_parse(about, &self->training, (option_group){rows, &self->options}, &count,
                            words, &exit_code))
        return exit_code;
    if (check_usage(about, self, count, words) != GB_OK)
        return command_refuse(about);
    gb_status status = prepare_search(self);
    if (status != GB_OK)
        return command_fail(status);
    return self->training.data_path ? run_search(self) : show_merged(self);
}

static int run(const command *about, int count, char **words) {
    tune self = {0};
    int exit_code = parse_and_tune(about, &self, count, words);
    svm_training_close(&self.training);
    results_free(&self.search.store);
    free(self.working);
    return exit_code;
}

const command tune_command = {
    .name = "tune",
    .summary = "Search an SVM's C and gamma by cross-validation, and save the best model.",
    .usage = "[options] [-wLABEL WEIGHT]... DATA [MODEL]",
    .description =
        "DATA, MODEL and the options below --merge are as for train. Each point is scored on the\n"
        "folds of svm-train -v, and ties go to the smaller C. With --scale, each fold is scaled "
        "by\n"
        "its own training rows. An interrupt keeps the finished points in the --output that ends\n"
        "in .json, or else in MODEL.grid.json.",
    .example = "gpubench tune --scale --output grid.svg svmguide1 svmguide1.model\n"
               "gpubench tune -s 3 -p 0.01,0.1,1 --log2c -1,9,1 housing_scale\n"
               "gpubench tune --shard $SLURM_ARRAY_TASK_ID/8 a9a\n"
               "gpubench tune --merge a9a a9a.model a9a.model.grid-*.json",
    .run = run,
};
