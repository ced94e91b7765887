#include "harness/problem.h"

#include "base/capacity.h"
#include "base/checksum.h"
#include "base/notes.h"
#include "base/status.h"
#include "harness/array_files.h"
#include "harness/elements.h"
#include "harness/isolate.h"
#include "io/generate/generated.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_INTEGER_END = 100 };

void gb_note(const char *format, ...) {
    char note[GB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    io_note("%s", note);
}

gb_status gb_check_memory(const char *what, double bytes) {
    return io_check_memory(what, bytes);
}

gb_array *gb_add_array(gb_case *view, const char *name, gb_role role, gb_type type, size_t rows,
                       size_t columns) {
    static gb_array spare;
    case_problem *self = (case_problem *)view;
    gb_array *added = builder_add(&self->build, &self->arrays, sizeof *added, &spare);
    *added = (gb_array){name, role, type, rows, columns, .low = -1, .high = 1};
    if (is_element_type(type) && element_type_of(added, view->precision).is_integer)
        added->low = 0, added->high = DEFAULT_INTEGER_END;
    view->arrays = (gb_array *const *)self->arrays.items;
    view->array_count = self->arrays.count;
    return added;
}

gb_file *gb_add_file(gb_case *view, const char *role, size_t rows, size_t columns) {
    static gb_file spare;
    case_problem *self = (case_problem *)view;
    gb_file *added = view->input_count > 0
                         ? &spare
                         : builder_add(&self->build, &self->files, sizeof *added, &spare);
    *added = io_uniform_matrix(role, rows, columns);
    return added;
}

gb_status problem_keep(case_problem *self, void *memory) {
    if (!memory || pointer_list_add(&self->buffers, &self->build.owned, memory) == GB_OK)
        return GB_OK;
    free(memory);
    return GB_NO_MEMORY;
}

void *gb_case_allocate(gb_case *view, size_t count, size_t element_size) {
    /* The allocation would succeed, and the process be killed on touching it. */
    if (gb_check_memory("an array", (double)count * (double)element_size) != GB_OK)
        return NULL;
    void *memory = gb_host_allocate(count, element_size);
    if (!memory || problem_keep((case_problem *)view, memory) != GB_OK)
        return NULL;
    return memset(memory, 0, count * element_size);
}

static void show_size(case_problem *self, case_size size) {
    for (size_t i = size.count; i < MAX_DIMENSIONS; i++)
        size.dimensions[i] = i > 0 ? size.dimensions[i - 1] : 1;
    self->size = size;
    self->view.size = self->size.dimensions;
    self->view.dimensions = size.count;
}

gb_status gb_set_size(gb_case *view, const size_t *dimensions, size_t count) {
    case_problem *self = (case_problem *)view;
    case_size size = {.count = count};
    if (count < 1 || count > MAX_DIMENSIONS)
        return gb_fail(GB_INVALID, "a size has from 1 to %d dimensions", MAX_DIMENSIONS);
    memcpy(size.dimensions, dimensions, count * sizeof *dimensions);
    GB_TRY(size_accept(&self->spec->workload->view, &size));
    show_size(self, size);
    return GB_OK;
}

void gb_add_to_checksum(gb_case *view, const void *data, size_t bytes) {
    case_problem *self = (case_problem *)view;
    self->checksum = io_checksum(self->checksum, data, bytes);
}

static const option *find_option(const gb_case *view, const char *name, option_value *value) {
    const case_spec *spec = ((const case_problem *)view)->spec;
    const option *rows = spec->workload->option_rows;
    const option *row = options_find((option_group[]){{rows, NULL}, {0}}, name);
    if (row)
        *value = spec->options[row - rows];
    return row;
}

double gb_option_value(const gb_case *view, const char *name) {
    option_value value;
    const option *row = find_option(view, name, &value);
    return !row || row->type == OPTION_TEXT ? NAN
           : row->type == OPTION_FLAG       ? value.flag
           : row->type == OPTION_WHOLE      ? (double)value.whole
           : row->type == OPTION_CHOICE     ? value.choice
                                            : value.real;
}

const char *gb_option_text(const gb_case *view, const char *name) {
    option_value value;
    const option *row = find_option(view, name, &value);
    return row && row->type == OPTION_TEXT     ? value.text
           : row && row->type == OPTION_CHOICE ? row->choices[value.choice]
                                               : NULL;
}

static gb_status check_array(const case_problem *self, const gb_array *array) {
    if (!array->name || !*array->name || strchr(array->name, '/'))
        return gb_fail(GB_INVALID, "each array needs a name, without a slash");
    if (!is_element_type(array->type) || (unsigned)array->role > GB_SCRATCH)
        return gb_fail(GB_INVALID, "the array '%s' has no valid role and type", array->name);
    bool has_file = !self->is_loaded && self->spec->workload->view.files_per_case == 0;
    if (array_is_read(array) && !array->data && !has_file &&
        array_bytes(array, self->view.precision) > 0)
        return gb_fail(GB_INVALID,
                       "the input '%s' has no file, so `load` must add it with its data",
                       array->name);
    return GB_OK;
}

static gb_status check_arrays(const case_problem *self) {
    for (size_t i = 0; i < self->view.array_count; i++) {
        const gb_array *array = self->view.arrays[i];
        GB_TRY(check_array(self, array));
        for (size_t j = 0; j < i; j++)
            if (strcmp(self->view.arrays[j]->name, array->name) == 0)
                return gb_fail(GB_INVALID, "two arrays are named '%s'", array->name);
    }
    return GB_OK;
}

/* A workload that fails without a message must not be given an earlier one. */
static gb_status call_workload(case_problem *self, gb_status (*step)(gb_case *), const char *name) {
    gb_set_error("%s's `%s` failed", self->spec->workload->view.name, name);
    foreign_stretch stretch = foreign_code_begin(self->spec->workload->source);
    gb_status status = step(&self->view);
    foreign_code_end(stretch);
    GB_TRY(builder_finish(&self->build, status));
    return check_arrays(self);
}

gb_status problem_declare(case_problem *self, const case_spec *spec, const case_size *size) {
    const gb_workload *kind = &spec->workload->view;
    self->view = (gb_case){
        .precision = spec->precision, .seed = spec->seed, .input_count = spec->input_count};
    self->spec = spec;
    self->arrays = self->files = (pointer_list){0};
    show_size(self, *size);
    GB_TRY(call_workload(self, kind->declare, "declare"));
    if (kind->files_per_case > 0)
        return GB_OK;
    if (self->files.count > 0)
        return gb_fail(GB_INVALID, "a workload that calls gb_add_file() sets `files_per_case`");
    foreign_stretch stretch = foreign_code_begin(spec->workload->source);
    gb_status status = spec->input_count ? GB_OK : array_files_add(self);
    foreign_code_end(stretch);
    return builder_finish(&self->build, status);
}

static gb_status load_with(case_problem *self, gb_device *cpu) {
    const gb_workload *kind = &self->spec->workload->view;
    self->view.cpu = cpu;
    self->is_loaded = true;
    if (kind->load)
        GB_TRY(call_workload(self, kind->load, "load"));
    if (self->size.count == 0)
        return gb_fail(GB_INVALID, "%s's `load` must call gb_set_size()", kind->name);
    bool has_result = false;
    double missing = 0;
    for (size_t i = 0; i < self->view.array_count; i++) {
        const gb_array *array = self->view.arrays[i];
        has_result |= array_is_result(array) && array_bytes(array, self->view.precision) > 0;
        missing += array->role == GB_INPUT ? 0 : (double)array_bytes(array, self->view.precision);
    }
    if (!has_result && !kind->check)
        return gb_fail(GB_INVALID, "%s has no output or in-place array to compare", kind->name);
    return gb_check_memory("the result", missing);
}

gb_status problem_load(case_problem *self, const char *const *paths, size_t path_count) {
    if (self->spec->workload->view.files_per_case == 0)
        GB_TRY(array_files_read(self, paths, path_count));
    self->view.paths = paths;
    self->view.path_count = path_count;
    gb_device *cpu = NULL;
    GB_TRY(gb_open_cpu(&cpu));
    gb_status status = load_with(self, cpu);
    self->view.cpu = NULL;
    gb_close(cpu);
    return status;
}

void problem_release(case_problem *self) {
    if (self->is_loaded && self->spec->workload->view.release)
        self->spec->workload->view.release(&self->view);
    for (size_t i = 0; i < self->buffers.count; i++)
        free(self->buffers.items[i]);
    arena_free(&self->build.owned);
    *self = (case_problem){0};
}

double problem_memory(const case_problem *self) {
    double bytes = self->view.memory;
    for (size_t i = 0; i < self->view.array_count; i++) {
        const gb_array *array = self->view.arrays[i];
        element_type type = element_type_of(array, self->view.precision);
        int copies = 1 + (array->role == GB_IN_PLACE) +
                     (array_is_result(array) && self->spec->workload->view.reference);
        bytes += copies * (double)array->rows * (double)array->columns *
                 (double)(type.size * type.parts);
    }
    return bytes;
}
