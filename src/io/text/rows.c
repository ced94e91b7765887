#include "io/text/rows.h"

#include "base/capacity.h"
#include "base/host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 32, SAMPLED_BLOCKS = 32, SAMPLE_ABOVE = 8 * SAMPLED_BLOCKS };

/* An estimate must exceed the memory by this factor to be believed. */
static const double SAMPLING_MARGIN = 1.1;

struct io_block {
    size_t bytes, lines, rows, first_row;
    io_findings findings;
    bool ends_in_quotes;
};

typedef struct {
    io_rows *rows;
    io_row_visitor *visit;
    void *context;
    bool counted;
    atomic_size_t next_block, failed_block;
    gb_status status;
    char message[GB_MESSAGE_SIZE];
} pass;

static gb_status file_changed(void) {
    return gb_fail(GB_INVALID, "the file changed while it was being read");
}

/* After a failure block->lines is the line at fault. */
static gb_status walk_block(const pass *job, size_t number, io_block *block, io_buffer *buffer) {
    const io_rows *rows = job->rows;
    size_t from = rows->text->start + number * rows->block_bytes, found = 0, last_line = 0;
    io_findings findings = {0};
    io_row row = {.findings = &findings};
    io_span lines = io_span_of("");
    gb_status status = io_text_load(rows->text, from, from + rows->block_bytes, buffer, &lines);
    bool quotes = io_contains(lines, '"');
    block->bytes = io_length(lines);
    while (status == GB_OK && !io_is_empty(lines)) {
        row.line = ++last_line;
        row.offset = from - (number > 0) + (size_t)(lines.begin - buffer->bytes);
        status = io_next_line(&lines, &row.text);
        if (status != GB_OK ||
            !(rows->judge ? rows->judge(&row, rows->judge_context) : io_has_content(row.text)))
            continue;
        if (quotes && !io_join_quoted_lines(&lines, &row.text, &last_line))
            block->ends_in_quotes = true;
        row.index = block->first_row + found++;
        if (job->counted && found > block->rows)
            status = file_changed();
        else if (job->visit)
            status = job->visit(&row, job->context);
    }
    if (status == GB_OK && job->counted && found < block->rows)
        status = file_changed();
    block->lines = status == GB_OK ? last_line : gb_max(row.line, 1);
    block->rows = found;
    block->findings = findings;
    return status;
}

static void work(pass *job) {
    io_buffer buffer = {0};
    for (size_t number; (number = job->next_block++) < job->failed_block;) {
        gb_status status = walk_block(job, number, &job->rows->blocks[number], &buffer);
        if (status == GB_OK)
            continue;
#pragma omp critical(io_rows_failure)
        if (number < job->failed_block) {
            job->failed_block = number;
            job->status = status;
            snprintf(job->message, sizeof job->message, "%s", gb_last_error());
        }
    }
    free(buffer.bytes);
}

static void merge(io_findings *all, const io_findings *part, size_t lines_before) {
    for (int i = 0; i < IO_MARKS; i++)
        if (!all->marked_line[i] && part->marked_line[i])
            all->marked_line[i] = lines_before + part->marked_line[i];
    if (part->largest > all->largest) {
        all->largest = part->largest;
        all->largest_line = lines_before + part->largest_line;
    }
}

static int thread_count(size_t blocks) {
    return (int)gb_min(gb_min(blocks, MAX_THREADS), (size_t)gb_usable_cores());
}

static gb_status run(pass *job, io_order order) {
    io_rows *rows = job->rows;
    job->failed_block = rows->block_count;
    int threads = gb_team(
        order == IO_THREADED && rows->block_count > 1 ? thread_count(rows->block_count) : 1);
    if (threads > 1) {
#pragma omp parallel num_threads(threads)
        work(job);
    } else {
        work(job);
    }

    size_t lines = rows->text->lines_before;
    rows->count = 0;
    rows->findings = (io_findings){0};
    for (size_t i = 0; i < rows->block_count; i++) {
        io_block *block = &rows->blocks[i];
        merge(&rows->findings, &block->findings, lines);
        lines += block->lines;
        if (i == job->failed_block) {
            rows->failed_line = lines;
            return gb_fail(job->status, "%s, line %zu: %s", rows->text->name, lines, job->message);
        }
        block->first_row = rows->count;
        rows->count += block->rows;
    }
    return GB_OK;
}

/* Counting the rows of a file larger than the memory would take minutes. */
static gb_status refuse_from_sample(const pass *job, size_t row_bytes, size_t unit_bytes) {
    size_t blocks = job->rows->block_count, found = 0, loaded = 1, largest = 0;
    io_buffer buffer = {0};
    for (size_t i = 0; i < SAMPLED_BLOCKS; i++) {
        io_block block = {0};
        /* The real pass reports a fault, as it knows the line. */
        (void)walk_block(job, i * blocks / SAMPLED_BLOCKS, &block, &buffer);
        found += block.rows;
        loaded += block.bytes;
        largest = gb_max(largest, block.findings.largest);
    }
    free(buffer.bytes);
    /* Few blocks hold the start of a very long line, so such lines are measured instead. */
    double sampled = found < SAMPLED_BLOCKS
                         ? (double)gb_max(loaded, found * IO_BLOCK_BYTES) / IO_BLOCK_BYTES
                         : SAMPLED_BLOCKS;
    double count = (double)found * (double)blocks / sampled;
    double bytes = count * ((double)row_bytes + (double)unit_bytes * (double)largest);
    if (bytes < SAMPLING_MARGIN * (double)gb_host_available_memory())
        return GB_OK;
    char what[GB_MESSAGE_SIZE];
    snprintf(what, sizeof what, "%s: a dense matrix of its roughly %.3g rows",
             job->rows->text->name, count);
    return io_check_memory(what, bytes);
}

gb_status io_count_judged_rows(io_rows *rows, size_t row_bytes, size_t unit_bytes,
                               io_row_visitor *visit, void *context) {
    size_t size = rows->text->end - rows->text->start;
    rows->block_bytes = IO_BLOCK_BYTES;
    rows->block_count = gb_divide_up(size, IO_BLOCK_BYTES);
    pass job = {.rows = rows, .visit = visit, .context = context};
    if (rows->block_count > SAMPLE_ABOVE)
        GB_TRY(refuse_from_sample(&job, row_bytes, unit_bytes));
    rows->blocks = calloc(rows->block_count, sizeof *rows->blocks);
    if (!rows->blocks)
        return gb_fail(GB_NO_MEMORY, "out of memory while reading %s", rows->text->name);
    GB_TRY(run(&job, IO_THREADED));
    /* A block that begins inside a quoted cell cannot know it, so such a file is one block. */
    for (size_t i = 0; i + 1 < rows->block_count; i++)
        if (rows->blocks[i].ends_in_quotes) {
            rows->block_bytes = size;
            rows->block_count = 1;
            job.next_block = 0;
            return run(&job, IO_IN_ORDER);
        }
    return GB_OK;
}

gb_status io_count_rows(const io_text *text, size_t row_bytes, size_t unit_bytes,
                        io_row_visitor *visit, void *context, io_rows *rows) {
    *rows = (io_rows){.text = text};
    return io_count_judged_rows(rows, row_bytes, unit_bytes, visit, context);
}

gb_status io_visit_rows(io_rows *rows, io_order order, io_row_visitor *visit, void *context) {
    pass job = {.rows = rows, .visit = visit, .context = context, .counted = true};
    return run(&job, order);
}
