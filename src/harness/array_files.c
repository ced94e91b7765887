#include "harness/array_files.h"

#include "base/checksum.h"
#include "base/status.h"
#include "harness/elements.h"
#include "io/generate/generated.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    FINGERPRINT_VALUES = 256,
    MOST_SIZES_TRIED = 100000,
    INTEGER_BYTES = 4, /* a guess, as is the next */
    REAL_BYTES = 20,
};

typedef struct {
    const gb_case *problem;
    const gb_array *array;
} array_source;

/* An empty array has no file. */
static bool has_file(const gb_array *array) {
    return array_is_read(array) && array->rows > 0 && array->columns > 0;
}

size_t array_files_count(const case_problem *declared) {
    size_t count = 0;
    for (size_t i = 0; i < declared->view.array_count; i++)
        count += has_file(declared->view.arrays[i]);
    return count;
}

static double generate(const array_source *source, bool is_integer, uint64_t key, size_t index,
                       size_t columns) {
    const gb_array *array = source->array;
    if (array->generate)
        return array->generate(source->problem, key, index / columns, index % columns);
    if (is_integer)
        return array->low +
               (double)(gb_random_bits(key, index) % (uint64_t)(array->high - array->low));
    return array->low + (array->high - array->low) * (gb_random(key, index) + 1) / 2;
}

/* A complex array's generator sees twice the columns: real, imaginary, real and so on. */
static char *write_values(const gb_file *file, uint64_t key, size_t first, size_t count,
                          char *text) {
    const array_source *source = file->context;
    element_type type = element_type_of(source->array, source->problem->precision);
    for (size_t i = first; i < first + count; i++) {
        double value =
            generate(source, type.is_integer, key, i, source->array->columns * type.parts);
        if (type.is_integer && value >= 0 && value < 0x1p63 && value == floor(value))
            text = gb_write_count(text, (uint64_t)value);
        else
            text = gb_write_number(text, value);
        *text++ = (i + 1) % file->columns ? ' ' : '\n';
    }
    return text;
}

static gb_status check_range(const gb_array *array, element_type type) {
    double least = -INFINITY, greatest = INFINITY;
    if (type.is_integer)
        element_range(type, &least, &greatest);
    bool is_whole = array->low == floor(array->low) && array->high == floor(array->high);
    if (array->generate ||
        (array->low < array->high && isfinite(array->high - array->low) && array->low >= least &&
         array->high - 1 <= greatest && (is_whole || !type.is_integer)))
        return GB_OK;
    return gb_fail(GB_INVALID, "the array '%s' cannot hold %s values from %.15g up to %.15g",
                   array->name, type.name, array->low, array->high);
}

/* The name must settle the content, which the workload's options and edits to its code can change.
 * So it carries a checksum of some of the values. */
static const char *name_kind(case_problem *declared, const gb_file *file) {
    uint64_t key = io_generated_key(file, declared->view.seed), sum = 0;
    size_t count = gb_min(file->items, FINGERPRINT_VALUES);
    for (size_t i = 0; i < count; i++) {
        char text[GB_NUMBER_ROOM + 1];
        size_t item = i < count / 2 ? i : gb_random_bits(0, i) % file->items;
        sum = io_checksum(sum, text, (size_t)(file->write(file, key, item, 1, text) - text));
    }
    return arena_print(&declared->build.owned, "%s-%08" PRIx32, declared->spec->workload->view.name,
                       (uint32_t)sum);
}

static gb_status add_file(case_problem *declared, const gb_array *array) {
    element_type type = element_type_of(array, declared->view.precision);
    GB_TRY(check_range(array, type));
    gb_file *file = type.parts == 1
                        ? gb_add_file(&declared->view, array->name, array->rows, array->columns)
                        : gb_add_file(&declared->view, array->name,
                                      gb_product(array->rows, array->columns), type.parts);
    if (!array->generate && !type.is_integer && array->low == -1 && array->high == 1)
        return GB_OK;
    array_source *source = arena_allocate(&declared->build.owned, 1, sizeof *source);
    if (!source)
        return GB_NO_MEMORY;
    *source = (array_source){&declared->view, array};
    file->context = source;
    file->write = write_values;
    file->expected_bytes = (double)file->items * (type.is_integer ? INTEGER_BYTES : REAL_BYTES);
    return (file->kind = name_kind(declared, file)) ? GB_OK : GB_NO_MEMORY;
}

gb_status array_files_add(case_problem *declared) {
    for (size_t i = 0; i < declared->view.array_count; i++)
        if (has_file(declared->view.arrays[i]))
            GB_TRY(add_file(declared, declared->view.arrays[i]));
    return GB_OK;
}

/* In place, since no integer is wider than the double that it was read as. */
static gb_status convert_to_integers(const char *path, element_type type, gb_matrix *read) {
    double least, greatest;
    element_range(type, &least, &greatest);
    for (size_t i = 0; i < read->rows * read->columns; i++) {
        double value;
        memcpy(&value, (const double *)read->values + i, sizeof value);
        if (value != floor(value) || value < least || value > greatest)
            return gb_fail(GB_INVALID,
                           "%s: row %zu, column %zu: %.17g is not a whole number from %.0f to %.0f",
                           path, i / read->columns + 1, i % read->columns + 1, value, least,
                           greatest);
        element_set(type, read->values, i, value);
    }
    return GB_OK;
}

static gb_status read_file(case_problem *declared, const gb_array *array, size_t file,
                           gb_matrix *read) {
    gb_case *view = &declared->view;
    gb_precision precision = view->precision;
    element_type type = element_type_of(array, precision);
    view->precision = type.is_integer || type.size == sizeof(double) ? GB_F64 : GB_F32;
    gb_status status = (type.parts == 2 ? gb_read_signal : gb_read_matrix)(view, file, read);
    view->precision = precision;
    GB_TRY(status);
    read->columns /= type.parts;
    return type.is_integer ? convert_to_integers(view->paths[file], type, read) : GB_OK;
}

/* A vector may lie either way, and a complex array is read as one. */
static bool fits(const gb_array *array, const gb_matrix *read) {
    bool are_vectors = (array->rows == 1 || array->columns == 1 || array->type == GB_COMPLEX) &&
                       (read->rows == 1 || read->columns == 1);
    return are_vectors ? gb_product(array->rows, array->columns) == read->rows * read->columns
                       : array->rows == read->rows && array->columns == read->columns;
}

static gb_status match_files(case_problem *declared, const char *const *paths,
                             const gb_matrix *read, size_t count) {
    char size[SIZE_TEXT];
    size_format(&declared->size, size);
    if (array_files_count(declared) != count)
        return gb_fail(GB_INVALID, "at size %s the workload reads %zu files, not %zu", size,
                       array_files_count(declared), count);
    for (size_t i = 0, file = 0; i < declared->view.array_count; i++) {
        gb_array *array = declared->view.arrays[i];
        if (!has_file(array))
            continue;
        if (!fits(array, &read[file]))
            return gb_fail(GB_INVALID, "%s is %zu x %zu, and at size %s '%s' is %zu x %zu",
                           paths[file], read[file].rows, read[file].columns, size, array->name,
                           array->rows, array->columns);
        array->data = read[file++].values;
    }
    return GB_OK;
}

/* The sides of the files, their counts of values and those counts' square roots. */
static size_t list_numbers(const gb_matrix *read, size_t count, size_t *numbers) {
    size_t listed = 0;
    for (const gb_matrix *each = read; each < read + count; each++) {
        size_t values = each->rows * each->columns;
        size_t offered[] = {each->rows, each->columns, values, (size_t)sqrt((double)values)};
        for (size_t i = 0; i < GB_COUNT_OF(offered); i++) {
            size_t at = 0;
            while (at < listed && numbers[at] != offered[i])
                at++;
            numbers[at] = offered[i];
            listed += at == listed;
        }
    }
    return listed;
}

static gb_status find_size(case_problem *declared, const char *const *paths, const gb_matrix *read,
                           size_t count) {
    const case_spec *spec = declared->spec;
    size_t *numbers = arena_allocate(&declared->build.owned, 4 * count + 1, sizeof *numbers);
    if (!numbers)
        return GB_NO_MEMORY;
    size_t listed = list_numbers(read, count, numbers), choices = 1;
    char first_cause[GB_MESSAGE_SIZE] = "";
    for (size_t dimensions = 1; dimensions <= spec->workload->view.dimensions; dimensions++) {
        choices = gb_min(choices * listed, MOST_SIZES_TRIED);
        for (size_t choice = 0; choice < choices; choice++) {
            case_size size = {.count = dimensions};
            for (size_t i = 0, rest = choice; i < dimensions; i++, rest /= listed)
                size.dimensions[i] = numbers[rest % listed];
            if (size_accept(&spec->workload->view, &size) == GB_OK &&
                problem_declare(declared, spec, &size) == GB_OK &&
                match_files(declared, paths, read, count) == GB_OK)
                return GB_OK;
            if (!*first_cause)
                snprintf(first_cause, sizeof first_cause, "%s", gb_last_error());
        }
    }
    return gb_fail(GB_INVALID,
                   "no size was found that fits the files (%s); if there is one, give it "
                   "with --sizes",
                   first_cause);
}

gb_status array_files_read(case_problem *declared, const char *const *paths, size_t path_count) {
    gb_case *view = &declared->view;
    gb_matrix *read = arena_allocate(&declared->build.owned, path_count, sizeof *read);
    if (!read)
        return GB_NO_MEMORY;
    view->paths = paths;
    view->path_count = path_count;
    for (size_t i = 0, file = 0; i < view->array_count && file < path_count; i++)
        if (has_file(view->arrays[i])) {
            GB_TRY(read_file(declared, view->arrays[i], file, &read[file]));
            file++;
        }
    GB_TRY(
        (declared->spec->size.count ? match_files : find_size)(declared, paths, read, path_count));
    for (size_t i = 0; i < view->array_count; i++)
        if (has_file(view->arrays[i]))
            gb_add_to_checksum(view, view->arrays[i]->data,
                               array_bytes(view->arrays[i], view->precision));
    return GB_OK;
}
