#include "report/figures/figures.h"

#include "base/claims.h"
#include "base/files.h"
#include "base/process.h"
#include "base/status.h"
#include "report/figures/plot.h"
#include "report/notes.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GNUPLOT_SECONDS = 120, MAX_SVG_BYTES = 64 << 20 };

static const char *const extensions[] = {"gp", "dat", "svg", "pdf", "png", NULL};

static const char no_gnuplot[] =
    "The figures were not drawn, because gnuplot is not installed. On Debian or Ubuntu: sudo "
    "apt-get install gnuplot-nox. Then run gpubench report on the result file.";

typedef struct {
    const char *folder;
    bool is_temporary, lacks_gnuplot;
} studio;

static const char *path_of(const studio *place, const plot *graph, const char *extension) {
    return document_format(graph->page, "%s/%s.%s", place->folder, graph->name, extension);
}

static gb_status remove_files(const studio *place, const plot *graph) {
    for (const char *const *extension = extensions; *extension; extension++) {
        const char *path = path_of(place, graph, *extension);
        GB_TRY(io_check_not_input(path));
        if (unlink(path) != 0 && errno != ENOENT)
            return gb_fail(GB_FAILED, "cannot replace %s: %s", path, strerror(errno));
    }
    return GB_OK;
}

/* -d leaves out the user's own settings, so that a figure is the same everywhere. */
static gb_status run_gnuplot(const studio *place, const plot *graph) {
    const char *script = document_format(graph->page, "%s.gp", graph->name);
    process_request request = {.words = (const char *[]){"gnuplot", "-d", script, NULL},
                               .folder = place->folder,
                               .collect_errors = true,
                               .time_limit = GNUPLOT_SECONDS};
    process_outcome outcome;
    GB_TRY(process_run(&request, &outcome));
    gb_status status = outcome.exit_code == 0
                           ? GB_OK
                           : gb_fail(GB_FAILED, "gnuplot could not draw %s: %s", script,
                                     outcome.timed_out ? "it took too long" : outcome.output);
    free(outcome.output);
    return status;
}

static const char *caption_of(const plot *graph) {
    static const char *const captions[] = {
        [PLOT_PAPER] = "time against size on linear axes, as in the paper. Bars are 95% intervals.",
        [PLOT_TIMES] = "times on a logarithmic scale. Bars are 95% intervals.",
        [PLOT_SPEEDUP] = "speedup over the CPU, with 95% intervals. Above the line at 1× the CPU "
                         "is beaten.",
        [PLOT_IMPLEMENTATIONS] =
            "each implementation's times on a logarithmic scale. Bars are 95% intervals.",
        [PLOT_PHASES] = "where the time goes when each call sets up the GPU. The two dark parts "
                        "are the transfers."};
    const char *caption =
        document_join(graph->page, graph->part->title, ": ", captions[graph->kind]);
    if (graph->kind != PLOT_PHASES)
        caption = document_join(graph->page, caption, " ", curves_omissions(graph));
    return plot_is_of_one_run(graph) ? about_run(graph->page, graph->all, graph->run, caption)
                                     : caption;
}

static gb_status show(const studio *place, const plot *graph) {
    document *page = graph->page;
    char *svg = NULL;
    if (io_read_file(path_of(place, graph, "svg"), MAX_SVG_BYTES, &svg, NULL) != GB_OK)
        return gb_fail(GB_FAILED, "gnuplot left no drawing: %s", gb_last_error());
    document_block *block = document_add(page, BLOCK_FIGURE, NULL, caption_of(graph));
    if (graph->kind == PLOT_PAPER)
        block->lead = document_format(page, "Figure %d.", graph->part->published->figure_number);
    block->file = graph->name;
    block->svg = document_format(page, "%s", svg);
    free(svg);
    return GB_OK;
}

static gb_status draw(studio *place, const plot *graph) {
    bool bars = graph->kind == PLOT_PHASES;
    if (!(bars ? bars_have_data : curves_have_data)(graph))
        return GB_OK;
    GB_TRY(io_write_disposable(path_of(place, graph, "dat"),
                               bars ? bars_write_data : curves_write_data, graph));
    GB_TRY(io_write_disposable(path_of(place, graph, "gp"),
                               bars ? bars_write_script : curves_write_script, graph));
    gb_status status = place->lacks_gnuplot ? GB_UNAVAILABLE : run_gnuplot(place, graph);
    place->lacks_gnuplot = status == GB_UNAVAILABLE;
    if (status != GB_OK)
        return place->lacks_gnuplot ? GB_OK : status;
    return show(place, graph);
}

static const char *name_of(const plot *graph) {
    static const char *const suffixes[] = {NULL, "times", "speedup", "implementations", "phases"};
    if (graph->kind == PLOT_PAPER)
        return document_format(graph->page, "figure%d", graph->part->published->figure_number);
    bool numbered = plot_is_of_one_run(graph) && graph->all->run_count > 1;
    return document_format(graph->page, numbered ? "%s-%s-%zu" : "%s-%s", graph->part->file_name,
                           suffixes[graph->kind], graph->run + 1);
}

/* An earlier run's drawing goes first, so that it cannot pass for this run's. */
static gb_status add_figure(studio *place, plot graph) {
    graph.svg_only = place->is_temporary;
    GB_TRY(remove_files(place, &graph));
    gb_status status = draw(place, &graph);
    if (place->is_temporary && remove_files(place, &graph) != GB_OK)
        return GB_FAILED;
    return status;
}

static gb_status claim_figure(studio *place, plot graph) {
    for (const char *const *extension = extensions; *extension; extension++)
        GB_TRY(io_claim_output(path_of(place, &graph, *extension)));
    return GB_OK;
}

static gb_status each_figure(studio *place, document *page, const outline *all,
                             gb_status (*visit)(studio *, plot)) {
    for (size_t i = 0; i < all->section_count; i++) {
        plot graph = {.page = page, .all = all, .part = &all->sections[i]};
        for (int kind = graph.part->published ? PLOT_PAPER : PLOT_TIMES; kind <= PLOT_PHASES;
             kind++) {
            graph.kind = kind;
            for (graph.run = 0; graph.run < (plot_is_of_one_run(&graph) ? all->run_count : 1);
                 graph.run++) {
                graph.name = name_of(&graph);
                GB_TRY(visit(place, graph));
            }
        }
    }
    return GB_OK;
}

gb_status claim_figures(document *page, const outline *all, const char *folder) {
    return each_figure(&(studio){.folder = folder}, page, all, claim_figure);
}

gb_status add_figures(document *page, const outline *all, const char *folder) {
    char temporary[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(temporary, sizeof temporary, "%s/gpubench-XXXXXX",
             parent && *parent ? parent : "/tmp");
    studio place = {.folder = folder ? folder : mkdtemp(temporary), .is_temporary = !folder};
    if (!place.folder)
        return gb_fail(GB_FAILED, "cannot create %s: %s", temporary, strerror(errno));
    gb_status status = each_figure(&place, page, all, add_figure);
    if (place.is_temporary && rmdir(temporary) != 0 && status == GB_OK)
        status = gb_fail(GB_FAILED, "cannot remove %s: %s", temporary, strerror(errno));
    if (place.lacks_gnuplot) {
        document_add(page, BLOCK_PARAGRAPH, NULL, no_gnuplot);
        fprintf(stderr, "gpubench: %s\n", no_gnuplot);
    }
    return status;
}
