/* Headings, sentences, tables and figures, with no markup in them. Every text is plain UTF-8 and is
 * escaped by the writer of each format, so a name from a user needs no care here.
 *
 * Building cannot fail: running out of memory is remembered, and document_finish() reports it.
 * Texts are not copied; they are literals, or come from the results or from document_format(). */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include "results/results.h"

enum { PAGE_WIDTH = 100, COLUMN_GAP = 2 };

typedef enum { TONE_PLAIN, TONE_STRONG, TONE_MUTED, TONE_BAD } cell_tone;
typedef enum { ALIGN_RIGHT, ALIGN_LEFT } column_alignment;

typedef struct {
    const char *text;   /* NULL leaves the cell empty */
    const char *detail; /* optional, after the text and lighter: an interval */
    cell_tone tone;
} table_cell;

/* In characters. */
typedef struct {
    size_t text, detail; /* the widest of each; the detail's includes the space before it */
    size_t decimals;     /* the most that a number has, with its point */
    size_t total;        /* with the heading, and with what the group's name needs */
} column_width;

typedef struct table_column {
    const char *group; /* optional; spans the neighbours that have the same one */
    const char *heading;
    const char *unit; /* of all its numbers, in a document that has_column_units; or NULL */
    column_alignment alignment;
    table_cell *cells;
    column_width width; /* worked out for the writers */
    struct table_column *next;
} table_column;

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_NOTE, /* small print */
    BLOCK_ITEM, /* of a list */
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_FIGURE,
} block_kind;

typedef struct document_block {
    block_kind kind;
    const char *lead;    /* optional first words, in bold */
    const char *text;    /* of a table or a figure, its caption; a table may have none */
    const char *label;   /* optional, for citing a table: letters, digits, _ and - */
    const char *context; /* optional: the rest of its caption, where it has to stand alone */
    int number;          /* of a table that is cited by one, or 0 */
    bool is_minor;       /* a table of details */
    table_column *columns;
    size_t row_count;
    const char *file; /* a figure's name, without extension */
    const char *svg;  /* and its drawing */
    struct document_block *next;
} document_block;

/* Starts zeroed. */
typedef struct {
    const char *title;      /* optional */
    bool is_fragment;       /* to be included in another document */
    bool has_column_units;  /* times go without their unit, and a column has one for all */
    bool has_full_captions; /* the writer gives each table's context */
    document_block *first, *last;
    bool out_of_memory;
    results memory;
    document_block spare; /* handed out in place of a block that could not be allocated */
} document;

/* Zeroed memory, or NULL, and a text, or "". Both live as long as the document. */
void *document_allocate(document *page, size_t count, size_t element_size);
/* Adds one item, as results_append() does. */
void document_append(document *page, void *list, size_t *count, const void *item, size_t size);
const char *document_format(document *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* `list`, which may be NULL, followed by `separator` and `item`. */
const char *document_join(document *page, const char *list, const char *separator,
                          const char *item);
/* The end of a long label is kept, since that is where file names differ. */
const char *document_shorten(document *page, const char *label, size_t most_bytes);

document_block *document_add(document *page, block_kind kind, const char *lead, const char *text);
document_block *document_add_table(document *page, const char *caption, size_t row_count);
table_column *table_add_column(document *page, document_block *table, const char *group,
                               const char *heading, column_alignment alignment);
void column_set(table_column *column, size_t row, table_cell cell);

void table_drop_empty_columns(document_block *table);
/* Continues the page's last table in further ones, each with its first `key_count` columns, so that
 * all fit PAGE_WIDTH. A group stays whole, unless it is too wide alone. */
void document_fold_table(document *page, size_t key_count);
/* Tidies the last table, whose first column is its key, in both of these ways; or removes it if
 * only the key is left. `before` is the block before it. */
void document_close_table(document *page, document_block *before);

typedef void document_writer(FILE *out, const document *page);
document_writer document_write_text, document_write_markdown, document_write_latex,
    document_write_html;

/* Writes the document unless memory ran out. document_finish() then frees it. */
gb_status document_write(document *page, FILE *out, document_writer *write);
gb_status document_finish(document *page, FILE *out, document_writer *write);
/* GB_NO_MEMORY if any step of building it lacked memory. */
gb_status document_free(document *page);

/* For the writers. */
/* A cell's number in its parts: 12.5e-7× has the decimals ".5", the exponent "-7" and then "×". Any
 * other text is all `whole`. The lengths are in bytes. */
typedef struct {
    int whole, decimals, exponent;
    bool is_number;
} number_parts;
number_parts number_parts_of(const char *text);
size_t table_width(const document_block *table);
/* Whether the next block is a table without a caption, which belongs to this one. */
bool table_is_continued(const document_block *table);
bool table_has_groups(const document_block *table);
/* The column after the last one of `first`'s group. `count` may be NULL. */
table_column *group_end(const table_column *first, size_t *count);

#endif
