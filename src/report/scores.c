#include "report/scores.h"

#include "base/number.h"
#include "base/status.h"
#include "report/numbers.h"

#include <math.h>

enum { ERROR_DIGITS = 4, NAME_BYTES = 60 };

static const char *const metrics[] = {"accuracy", "balanced accuracy", "mean squared error"};
static const char *const axes[] = {"C", "gamma", "epsilon"};

static bool is_share(const tuning *search) {
    return search->grid.metric != GB_SVM_MEAN_SQUARED_ERROR;
}

/* So that it can be typed back. */
static const char *exactly(document *page, double value) {
    char digits[IO_NUMBER_SIZE + 1];
    *io_format_double(digits, value) = '\0';
    return document_format(page, "%s", digits);
}

const char *scores_label(document *page, const gb_svm_axis *axis, size_t place) {
    enum { STEPS_PER_DOUBLING = 100 };
    static const double ROUNDING = 1e-9;
    bool are_powers = true;
    for (size_t i = 0; i < axis->count; i++)
        are_powers &= fabs(remainder(log2(axis->values[i]) * STEPS_PER_DOUBLING, 1)) < ROUNDING;
    return are_powers ? document_format(page, "2^%g", log2(axis->values[place]))
                      : document_format(page, "%g", axis->values[place]);
}

const char *scores_caption(document *page, const tuning *search, size_t panel) {
    const char *metric = metrics[search->grid.metric];
    return is_share(search) ? document_format(page, "Cross-validated %s (%%)", metric)
                            : document_format(page, "Cross-validated %s at epsilon = %g", metric,
                                              search->grid.epsilon.values[panel]);
}

table_cell scores_cell(document *page, const tuning *search, size_t point, size_t best) {
    gb_svm_point own = search->points[point];
    if (!gb_svm_is_scored(own))
        return (table_cell){.text = "-", .tone = TONE_MUTED};
    bool is_short = own.state == GB_SVM_STOPPED_SHORT;
    const char *text = is_share(search) ? document_format(page, "%.2f", 100 * own.score)
                                        : format_digits(page, own.score, ERROR_DIGITS);
    return (table_cell){.text = text ? text : "inf",
                        .detail = point == best ? (is_short ? "*!" : "*") : (is_short ? "!" : NULL),
                        .tone = is_short        ? TONE_BAD
                                : point == best ? TONE_STRONG
                                                : TONE_PLAIN};
}

static void add_panel(document *page, const tuning *search, size_t panel, size_t best) {
    const gb_svm_grid *grid = &search->grid;
    document_block *table =
        document_add_table(page, scores_caption(page, search, panel), grid->c.count);
    table_column *column = table_add_column(page, table, NULL, "C", ALIGN_LEFT);
    for (size_t c = 0; c < grid->c.count; c++)
        column_set(column, c, (table_cell){.text = scores_label(page, &grid->c, c)});
    for (size_t gamma = 0; gamma < grid->gamma.count; gamma++) {
        size_t first = (panel * grid->gamma.count + gamma) * grid->c.count;
        column = table_add_column(page, table, "gamma", scores_label(page, &grid->gamma, gamma),
                                  ALIGN_RIGHT);
        for (size_t c = 0; c < grid->c.count; c++)
            column_set(column, c, scores_cell(page, search, first + c, best));
    }
    document_fold_table(page, 1);
}

static void add_best(document *page, const tuning *search, size_t best) {
    size_t scored = tuning_scored(search), count = gb_svm_point_count(&search->grid);
    if (best == SIZE_MAX) {
        document_add(page, BLOCK_PARAGRAPH, NULL, "No point has a score yet.");
        return;
    }
    const char *place = NULL, *edges = NULL;
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++) {
        int edge = tuning_edge(search, best, axis);
        const char *value = exactly(page, tuning_value(search, best, axis));
        place =
            document_join(page, place, ", ", document_format(page, "%s = %s", axes[axis], value));
        if (edge != 0)
            edges = document_join(
                page, edges, " and ",
                document_format(page, "%s %s", edge < 0 ? "smallest" : "largest", axes[axis]));
    }
    double score = search->points[best].score;
    document_add(page, BLOCK_PARAGRAPH,
                 scored == count ? "Best:"
                                 : document_format(page,
                                                   "Best of the %zu points that have a score, "
                                                   "out of %zu:",
                                                   scored, count),
                 document_format(page, "%s, %s = %g%s", place, metrics[search->grid.metric],
                                 is_share(search) ? 100 * score : score,
                                 is_share(search) ? "%" : ""));
    if (edges && scored == count)
        document_add(page, BLOCK_PARAGRAPH, NULL,
                     document_format(page,
                                     "The best point lies on the grid's edge, at its %s. A "
                                     "better one may lie beyond.",
                                     edges));
}

static void add_shortfall(document *page, const tuning *search, size_t best) {
    size_t count = tuning_count(search, GB_SVM_STOPPED_SHORT);
    if (count > 0)
        document_add(page, BLOCK_PARAGRAPH, NULL,
                     document_format(page,
                                     "The solver stopped short of the tolerance at %zu "
                                     "point%s (!)%s. Scale the features, lower C or raise -e.",
                                     count, count == 1 ? "" : "s",
                                     search->points[best].state == GB_SVM_STOPPED_SHORT
                                         ? ", the best among them"
                                         : ""));
}

typedef enum { BEST_ALONE, WITH_TABLES, WITH_HEAT_MAP } extent;

static gb_status write_page(FILE *out, const tuning *search, extent shown, document_writer *write) {
    const gb_svm_grid *grid = &search->grid;
    size_t best = gb_svm_best_point(grid, search->points);
    document page = {0};
    if (shown >= WITH_TABLES)
        page.title = document_format(&page, "Grid search on %s, in %zu folds: %s%s",
                                     document_shorten(&page, search->data, NAME_BYTES), grid->folds,
                                     search->options, grid->scale ? " --scale" : "");
    if (shown == WITH_HEAT_MAP) {
        const char *svg = scores_plot(&page, search);
        document_add(&page, BLOCK_FIGURE, NULL, "The grid's scores. Darker is better.")->svg = svg;
    }
    for (size_t panel = 0; shown >= WITH_TABLES && panel < grid->epsilon.count; panel++)
        add_panel(&page, search, panel, best);
    add_best(&page, search, best);
    add_shortfall(&page, search, best);
    return document_finish(&page, out, write);
}

gb_status scores_write_best(FILE *out, const void *content) {
    return write_page(out, content, BEST_ALONE, document_write_text);
}

gb_status scores_write_table(FILE *out, const void *content) {
    return write_page(out, content, WITH_TABLES, document_write_text);
}

gb_status scores_write_markdown(FILE *out, const void *content) {
    return write_page(out, content, WITH_TABLES, document_write_markdown);
}

gb_status scores_write_html(FILE *out, const void *content) {
    return write_page(out, content, WITH_HEAT_MAP, document_write_html);
}

gb_status scores_write_svg(FILE *out, const void *content) {
    document page = {0};
    fprintf(out, "%s\n", scores_plot(&page, content));
    return document_free(&page);
}

gb_status scores_write_csv(FILE *out, const void *content) {
    const tuning *search = content;
    size_t best = gb_svm_best_point(&search->grid, search->points);
    document page = {0};
    for (size_t axis = 0; axis < tuning_axis_count(search); axis++)
        fprintf(out, "%s,", tuning_axis_names[axis]);
    fputs("score,stopped_short,best\n", out);
    for (size_t point = 0; point < gb_svm_point_count(&search->grid); point++) {
        gb_svm_point own = search->points[point];
        if (!gb_svm_is_scored(own))
            continue;
        for (size_t axis = 0; axis < tuning_axis_count(search); axis++)
            fprintf(out, "%s,", exactly(&page, tuning_value(search, point, axis)));
        fprintf(out, "%s,%s,%s\n", exactly(&page, own.score),
                own.state == GB_SVM_STOPPED_SHORT ? "true" : "false",
                point == best ? "true" : "false");
    }
    return document_free(&page);
}
