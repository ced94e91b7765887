#include "harness/plan/sizes.h"

#include "base/number.h"
#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Exact as a double, and far beyond any memory. */
#define LARGEST_SIZE ((uint64_t)1 << 53)

typedef struct {
    const char *at, *end;
    const gb_workload *kind;
} cursor;

gb_status size_accept(const gb_workload *kind, case_size *size) {
    if (kind->accept_size) {
        gb_set_error("%s does not take it", kind->name);
        return kind->accept_size(size->dimensions, &size->count);
    }
    if (size->count > kind->dimensions)
        return gb_fail(GB_INVALID, "a size of %s has at most %zu dimension%s", kind->name,
                       kind->dimensions, kind->dimensions > 1 ? "s" : "");
    while (size->count > 1 &&
           size->dimensions[size->count - 1] == size->dimensions[size->count - 2])
        size->count--;
    return GB_OK;
}

static void skip_spaces(cursor *text) {
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\t'))
        text->at++;
}

static bool take(cursor *text, const char *symbol) {
    skip_spaces(text);
    size_t length = strlen(symbol);
    bool found = (size_t)(text->end - text->at) >= length && memcmp(text->at, symbol, length) == 0;
    text->at += found ? length : 0;
    return found;
}

static bool take_times(cursor *text) {
    return take(text, "x") || take(text, "X") || take(text, "*") || take(text, "\u00d7");
}

static gb_status refuse_form(void) {
    return gb_fail(GB_INVALID, "write positive whole numbers, as in 500,5000 or 256:8192:x2");
}

static gb_status take_count(cursor *text, size_t *count) {
    uint64_t value = 0;
    skip_spaces(text);
    io_number read = io_parse_count(text->at, text->end, &value);
    if (read.outcome == IO_NUMBER_TOO_LARGE || value > LARGEST_SIZE)
        return gb_fail(GB_INVALID, "the number is too large");
    if (read.outcome != IO_NUMBER_OK || value == 0)
        return refuse_form();
    text->at = read.end;
    *count = value;
    return GB_OK;
}

static gb_status take_size(cursor *text, case_size *size) {
    *size = (case_size){0};
    do {
        if (size->count == MAX_DIMENSIONS)
            return gb_fail(GB_INVALID, "a size has at most %d dimensions", MAX_DIMENSIONS);
        GB_TRY(take_count(text, &size->dimensions[size->count++]));
    } while (take_times(text));
    return size_accept(text->kind, size);
}

static gb_status expect_end(cursor *text) {
    skip_spaces(text);
    return text->at == text->end ? GB_OK : refuse_form();
}

static gb_status add_size(size_list *list, case_size size) {
    if (list->count == MAX_SIZES)
        return gb_fail(GB_INVALID, "a list has at most %d sizes", MAX_SIZES);
    list->items[list->count++] = size;
    return GB_OK;
}

static gb_status take_upper_end(cursor *text, const case_size *low, size_t *high) {
    case_size end;
    GB_TRY(take_size(text, &end));
    *high = end.dimensions[0];
    if (low->count != 1 || end.count != 1)
        return gb_fail(GB_INVALID, "the ends of a range are single numbers");
    return *high >= low->dimensions[0]
               ? GB_OK
               : gb_fail(GB_INVALID, "a range is LOW:HIGH:STEP, and HIGH is below LOW here");
}

static gb_status take_step(cursor *text, size_t high, size_t *step, double *factor) {
    if (!take(text, ":"))
        return gb_fail(GB_INVALID, "a range needs a step, as in 1000:5000:1000 or 256:8192:x2");
    if (!take_times(text)) {
        GB_TRY(take_count(text, step));
        /* MATLAB's order would otherwise give a single size, in silence. */
        return *step <= high ? GB_OK
                             : gb_fail(GB_INVALID, "a range is LOW:HIGH:STEP, with the step last");
    }
    skip_spaces(text);
    io_number read = io_parse_double(text->at, text->end, factor);
    text->at = read.end;
    return read.outcome == IO_NUMBER_OK && *factor > 1
               ? GB_OK
               : gb_fail(GB_INVALID, "the factor of a range must be above 1");
}

static gb_status take_item(cursor *text, size_list *list) {
    case_size first;
    GB_TRY(take_size(text, &first));
    if (!take(text, ":")) {
        GB_TRY(expect_end(text));
        return add_size(list, first);
    }
    size_t high = 0, step = 0;
    double factor = 1;
    GB_TRY(take_upper_end(text, &first, &high));
    GB_TRY(take_step(text, high, &step, &factor));
    GB_TRY(expect_end(text));
    double exact = (double)first.dimensions[0];
    while (round(exact) <= (double)high) {
        case_size size = {{(size_t)round(exact)}, 1};
        GB_TRY(size_accept(text->kind, &size));
        GB_TRY(add_size(list, size));
        exact = exact * factor + (double)step;
    }
    return GB_OK;
}

gb_status sizes_parse(const char *text, const gb_workload *kind, size_list *list) {
    list->count = 0;
    const char *item = text;
    do {
        int length = (int)strcspn(item, ",");
        cursor rest = {item, item + length, kind};
        if (expect_end(&rest) == GB_OK)
            return gb_fail(GB_INVALID, "the size list '%.200s' has an empty entry", text);
        /* As a list, 10,000 would fail at its zero, but 1,024 would run the sizes 1 and 24. */
        if (item > text && length == 3 && item[0] == '0')
            return gb_fail(GB_INVALID, "write the sizes '%.200s' without thousands separators",
                           text);
        if (take_item(&rest, list) != GB_OK)
            return gb_fail(GB_INVALID, "'%.*s' is not a size: %s", length < 200 ? length : 200,
                           item, gb_last_error());
        item += length;
    } while (*item++ == ',');
    return GB_OK;
}

gb_status sizes_from_option(const workload *kind, const option_value *options, size_list *list,
                            int *index) {
    list->count = 0;
    for (*index = (int)kind->options.count - 1; *index >= 0; --*index) {
        const gb_option *declared = kind->options.items[*index];
        if (!declared->accept_size || !options[*index].text)
            continue;
        gb_workload view = kind->view;
        view.accept_size = declared->accept_size;
        return sizes_parse(options[*index].text, &view, list);
    }
    return GB_OK;
}

gb_status sizes_parse_range(const char *text, const gb_workload *kind, size_t *low, size_t *high) {
    cursor rest = {text, text + strlen(text), kind};
    case_size first;
    if (take_size(&rest, &first) != GB_OK || !take(&rest, ":") ||
        take_upper_end(&rest, &first, high) != GB_OK || expect_end(&rest) != GB_OK)
        return gb_fail(GB_INVALID, "'%.200s' is not a range of sizes such as 64:4096", text);
    *low = first.dimensions[0];
    return GB_OK;
}

void size_format(const case_size *size, char text[SIZE_TEXT]) {
    int used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < size->count; i++)
        used += snprintf(text + used, (size_t)(SIZE_TEXT - used), "%s%zu", i ? "x" : "",
                         size->dimensions[i]);
}
