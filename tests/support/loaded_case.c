#include "tests/support/loaded_case.h"

#include "harness/elements.h"
#include "harness/workloads.h"
#include "tests/support/testing.h"

loaded_case *case_load_files(const char *workload_name, gb_precision precision, const char *first,
                             const char *second, const char *const *options) {
    const workload *kind = NULL;
    loaded_case *self = calloc(1, sizeof *self);
    require(self, "out of memory");
    assert_ok(workloads_start());
    assert_ok(workloads_open(workload_name, NULL, &kind));
    option_value *values = workload_new_options(kind, &self->owner.owned);
    for (; options && *options; options += 2)
        assert_ok(options_set((option_group[]){{kind->option_rows, values}, {0}}, options[0],
                              options[1]));
    self->paths[0] = first;
    self->paths[1] = second;
    self->spec = (case_spec){.workload = kind,
                             .precision = precision,
                             .inputs = self->paths,
                             .input_count = second ? 2 : 1,
                             .options = values};
    assert_ok(problem_declare(&self->data, &self->spec, &self->spec.size));
    assert_ok(problem_load(&self->data, self->paths, self->spec.input_count));
    self->host.problem = &self->data.view;
    assert_ok(array_set_allocate(&self->host));
    case_run(self);
    return self;
}

static gb_call call_of(const loaded_case *self) {
    return (gb_call){.problem = &self->data.view,
                     .size = self->data.view.size,
                     .arrays = self->host.arrays,
                     .threads = 1,
                     .device = test_cpu()};
}

void case_run(loaded_case *self) {
    const gb_implementation *code = workload_implementation(self->spec.workload, 0);
    gb_call call = call_of(self);
    array_set_poison(&self->host, false);
    assert_ok(array_set_restore(&self->host));
    assert_ok(gb_set_threads(call.device, call.threads));
    assert_ok(code->set_up ? code->set_up(&call) : GB_OK);
    assert_ok(code->run(&call));
    if (code->tear_down)
        code->tear_down(&call);
}

gb_outcome case_judge(loaded_case *self) {
    gb_outcome outcome = {.owner = &self->owner};
    gb_call call = call_of(self);
    assert_ok(self->spec.workload->view.check(&call, &outcome));
    return outcome;
}

void case_free(loaded_case *self) {
    assert_ok(array_set_free(&self->host, GB_OK));
    problem_release(&self->data);
    results_free(&self->owner);
    free(self);
}

void *case_array(const loaded_case *self, int index, size_t *bytes) {
    const gb_case *view = &self->data.view;
    size_t place = index < 0 ? view->array_count - (size_t)-index : (size_t)index;
    if (bytes)
        *bytes = array_bytes(view->arrays[place], view->precision);
    return self->host.arrays[place];
}
