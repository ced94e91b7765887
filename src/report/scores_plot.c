/* The heat map of a grid. Good points differ by little, so the shade follows the logarithm of the
 * error, from the worst point's to the best one's. */
#include "gpubench_support.h"
#include "report/markup/drawing.h"
#include "report/scores.h"

#include <math.h>

/* In pixels. */
enum { CELL_WIDTH = 62, CELL_HEIGHT = 26, LEFT = 76, ABOVE = 34, BELOW = 46, MARGIN = 8 };
enum { BASELINE = 17, LEAST_WIDTH = 380 };

static const char INK[] = "#1b1f24", PAPER[] = "#fff";
static const double LIGHTEST[] = {247, 251, 255}, DARKEST[] = {8, 48, 107};
static const double WHITE_TEXT_FROM = 0.55;
/* Of the worst error. It is added to all, since the best may be 0. */
static const double LEAST_ERROR = 1e-3;

typedef struct {
    drawing svg;
    const tuning *search;
    size_t best;
    double worst_error;
} heat_map;

static double error_of(const tuning *search, size_t point) {
    double score = search->points[point].score;
    return search->grid.metric == GB_SVM_MEAN_SQUARED_ERROR ? score : 1 - score;
}

/* From 0 to 1. Its square tells the good points apart. */
static double shade_of(const heat_map *self, size_t point) {
    double least = LEAST_ERROR * self->worst_error, worst = self->worst_error + least;
    double own = error_of(self->search, point), best = error_of(self->search, self->best);
    double share = log(worst / (own + least)) / log(worst / (best + least));
    return own == best ? 1 : isfinite(share) ? fmin(share * share, 1) : 0;
}

static void draw_cell(const heat_map *self, size_t point, int x, int y) {
    table_cell cell = scores_cell(self->svg.page, self->search, point, self->best);
    double shade = gb_svm_is_scored(self->search->points[point]) ? shade_of(self, point) : 0;
    fprintf(self->svg.out, "<rect x='%d' y='%d' width='%d' height='%d' fill='#", x, y,
            CELL_WIDTH - 1, CELL_HEIGHT - 1);
    for (size_t i = 0; i < GB_COUNT_OF(LIGHTEST); i++)
        fprintf(self->svg.out, "%02x",
                (unsigned)(LIGHTEST[i] + shade * (DARKEST[i] - LIGHTEST[i])));
    fputs(point == self->best ? "' stroke='#f0a500' stroke-width='2'/>" : "'/>", self->svg.out);
    drawing_put_text(&self->svg, x + CELL_WIDTH / 2.0, y + BASELINE, "middle",
                     shade >= WHITE_TEXT_FROM ? PAPER : INK,
                     cell.detail ? document_join(self->svg.page, cell.text, "", cell.detail)
                                 : cell.text);
}

static int panel_height(const gb_svm_grid *grid) {
    return ABOVE + (int)grid->c.count * CELL_HEIGHT + BELOW;
}

static void draw_panel(const heat_map *self, size_t panel) {
    const gb_svm_grid *grid = &self->search->grid;
    const drawing *svg = &self->svg;
    int top = (int)panel * panel_height(grid) + ABOVE;
    int bottom = top + (int)grid->c.count * CELL_HEIGHT;
    drawing_put_text(svg, LEFT, top - MARGIN, "start", INK,
                     scores_caption(svg->page, self->search, panel));
    drawing_put_text(svg, LEFT - MARGIN, top - MARGIN, "end", INK, "C");
    drawing_put_text(svg, LEFT + (double)grid->gamma.count * CELL_WIDTH / 2, bottom + 2 * BASELINE,
                     "middle", INK, "gamma");
    for (size_t c = 0; c < grid->c.count; c++)
        drawing_put_text(svg, LEFT - MARGIN, top + (int)c * CELL_HEIGHT + BASELINE, "end", INK,
                         scores_label(svg->page, &grid->c, c));
    for (size_t gamma = 0; gamma < grid->gamma.count; gamma++) {
        int x = LEFT + (int)gamma * CELL_WIDTH;
        drawing_put_text(svg, x + CELL_WIDTH / 2.0, bottom + BASELINE, "middle", INK,
                         scores_label(svg->page, &grid->gamma, gamma));
        for (size_t c = 0; c < grid->c.count; c++)
            draw_cell(self, (panel * grid->gamma.count + gamma) * grid->c.count + c, x,
                      top + (int)c * CELL_HEIGHT);
    }
}

const char *scores_plot(document *page, const tuning *search) {
    const gb_svm_grid *grid = &search->grid;
    heat_map self = {.search = search, .best = gb_svm_best_point(grid, search->points)};
    for (size_t point = 0; point < gb_svm_point_count(grid); point++)
        if (gb_svm_is_scored(search->points[point]) && isfinite(error_of(search, point)))
            self.worst_error = fmax(self.worst_error, error_of(search, point));
    int width = (int)gb_max(LEFT + grid->gamma.count * CELL_WIDTH + MARGIN, LEAST_WIDTH);
    if (!drawing_open(&self.svg, page, width, (int)grid->epsilon.count * panel_height(grid)))
        return "";
    fprintf(self.svg.out, "<rect width='100%%' height='100%%' fill='%s'/>", PAPER);
    for (size_t panel = 0; panel < grid->epsilon.count; panel++)
        draw_panel(&self, panel);
    return drawing_close(&self.svg);
}
