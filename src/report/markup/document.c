#include "report/markup/document.h"

#include "base/host.h"
#include "base/status.h"
#include "report/markup/escape.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *document_allocate(document *page, size_t count, size_t element_size) {
    void *memory = results_allocate(&page->memory, count, element_size);
    page->out_of_memory |= !memory;
    return memory;
}

void document_append(document *page, void *list, size_t *count, const void *item, size_t size) {
    page->out_of_memory |= results_append(&page->memory, list, count, item, 1, size) != GB_OK;
}

const char *document_format(document *page, const char *format, ...) {
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    const char *kept = NULL;
    if (length >= 0) {
        page->out_of_memory |= results_text(&page->memory, &kept, "%s", formatted) != GB_OK;
        free(formatted);
    }
    page->out_of_memory |= !kept;
    return kept ? kept : "";
}

const char *document_join(document *page, const char *list, const char *separator,
                          const char *item) {
    return list && item ? document_format(page, "%s%s%s", list, separator, item)
                        : (list ? list : item);
}

const char *document_shorten(document *page, const char *label, size_t most_bytes) {
    size_t length = strlen(label);
    if (length <= most_bytes)
        return label;
    const char *tail = label + length - most_bytes;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    return document_format(page, "...%s", tail);
}

document_block *document_add(document *page, block_kind kind, const char *lead, const char *text) {
    document_block *block = document_allocate(page, 1, sizeof *block);
    if (!block)
        return &page->spare;
    *block = (document_block){.kind = kind, .lead = lead, .text = text};
    *(page->last ? &page->last->next : &page->first) = block;
    return page->last = block;
}

document_block *document_add_table(document *page, const char *caption, size_t row_count) {
    document_block *table = document_add(page, BLOCK_TABLE, NULL, caption);
    table->row_count = row_count;
    return table;
}

static table_column *append_column(document *page, document_block *table, table_column added) {
    table_column *column = document_allocate(page, 1, sizeof *column), **end = &table->columns;
    if (page->out_of_memory)
        return NULL;
    while (*end)
        end = &(*end)->next;
    *column = added;
    column->next = NULL;
    return *end = column;
}

table_column *table_add_column(document *page, document_block *table, const char *group,
                               const char *heading, column_alignment alignment) {
    table_cell *cells = document_allocate(page, table->row_count, sizeof *cells);
    return append_column(
        page, table,
        (table_column){.group = group, .heading = heading, .alignment = alignment, .cells = cells});
}

void column_set(table_column *column, size_t row, table_cell cell) {
    if (column)
        column->cells[row] = cell;
}

void table_drop_empty_columns(document_block *table) {
    for (table_column **link = &table->columns; *link;) {
        size_t row = 0;
        while (row < table->row_count && !(*link)->cells[row].text)
            row++;
        if (row == table->row_count)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

table_column *group_end(const table_column *first, size_t *count) {
    size_t members = 1;
    table_column *next = first->next;
    for (; next && first->group && next->group && strcmp(next->group, first->group) == 0;
         next = next->next)
        members++;
    if (count)
        *count = members;
    return next;
}

number_parts number_parts_of(const char *text) {
    static const char digits[] = "0123456789";
    if (!text)
        return (number_parts){0};
    size_t sign = *text == '-' || *text == '+', whole = sign + strspn(text + sign, digits);
    size_t decimals = text[whole] == '.' ? 1 + strspn(text + whole + 1, digits) : 0;
    const char *mark = text + whole + decimals;
    size_t exponent = *mark == 'e' ? strspn(mark + 1, "-0123456789") : 0;
    const char *rest = mark + (exponent ? 1 + exponent : 0);
    if (whole == sign || (*rest && strcmp(rest, "×") != 0 && strcmp(rest, "%") != 0))
        return (number_parts){.whole = (int)strlen(text)};
    return (number_parts){(int)whole, (int)decimals, (int)exponent, true};
}

static column_width measure_content(const document_block *table, const table_column *column) {
    column_width width = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const table_cell *cell = &column->cells[row];
        number_parts parts = number_parts_of(cell->text);
        width.decimals = gb_max(width.decimals, parts.exponent ? 0 : (size_t)parts.decimals);
        width.text = gb_max(width.text, text_width(cell->text));
        width.detail = gb_max(width.detail, cell->detail ? 1 + text_width(cell->detail) : 0);
    }
    width.total = gb_max(width.text + width.detail, text_width(column->heading));
    return width;
}

/* A group's first column grows when the group's name is wider than its columns. */
static void measure_columns(document_block *table) {
    for (table_column *column = table->columns; column;) {
        table_column *first = column;
        size_t span = 0, needed = text_width(first->group) + COLUMN_GAP;
        for (const table_column *end = group_end(first, NULL); column != end;
             column = column->next) {
            column->width = measure_content(table, column);
            span += column->width.total + COLUMN_GAP;
        }
        first->width.total += needed > span ? needed - span : 0;
    }
}

size_t table_width(const document_block *table) {
    size_t width = 0;
    for (const table_column *column = table->columns; column; column = column->next)
        width += column->width.total + (column->next ? COLUMN_GAP : 0);
    return width;
}

bool table_is_continued(const document_block *table) {
    return table->next && table->next->kind == BLOCK_TABLE && !table->next->text;
}

bool table_has_groups(const document_block *table) {
    for (const table_column *column = table->columns; column; column = column->next)
        if (column->group)
            return true;
    return false;
}

/* The link to the first group that does not fit or, if that is the first, to its first column that
 * does not. The keys and one column always stay. */
static table_column **find_fold(document_block *table, size_t key_count) {
    size_t width = 0, place = 0;
    for (table_column **link = &table->columns; *link;) {
        table_column **start = link;
        bool may_fold = place > key_count;
        for (const table_column *end = group_end(*link, NULL); *link && *link != end; place++) {
            width += (*link)->width.total + COLUMN_GAP;
            if (place > key_count && width > PAGE_WIDTH + COLUMN_GAP)
                return may_fold ? start : link;
            link = &(*link)->next;
        }
    }
    return NULL;
}

void document_fold_table(document *page, size_t key_count) {
    if (!page->out_of_memory)
        measure_columns(page->last);
    for (table_column **fold; !page->out_of_memory && (fold = find_fold(page->last, key_count));) {
        const document_block *table = page->last;
        document_block *rest = document_add_table(page, NULL, table->row_count);
        rest->is_minor = table->is_minor;
        const table_column *key = table->columns;
        table_column *last_key = NULL;
        for (size_t i = 0; i < key_count; i++, key = key->next)
            last_key = append_column(page, rest, *key);
        *(last_key ? &last_key->next : &rest->columns) = *fold;
        *fold = NULL;
    }
}

void document_close_table(document *page, document_block *before) {
    if (page->out_of_memory)
        return;
    table_drop_empty_columns(page->last);
    if (page->last->columns && page->last->columns->next) {
        document_fold_table(page, 1);
        return;
    }
    page->last = before;
    *(before ? &before->next : &page->first) = NULL;
}

gb_status document_free(document *page) {
    bool whole = !page->out_of_memory;
    results_free(&page->memory);
    *page = (document){0};
    return whole ? GB_OK : gb_fail(GB_NO_MEMORY, "out of host memory");
}

gb_status document_write(document *page, FILE *out, document_writer *write) {
    if (page->out_of_memory)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    for (document_block *block = page->first; block; block = block->next)
        measure_columns(block);
    write(out, page);
    return GB_OK;
}

gb_status document_finish(document *page, FILE *out, document_writer *write) {
    gb_status status = document_write(page, out, write);
    GB_TRY(document_free(page));
    return status;
}
