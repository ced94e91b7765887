/* Addition on the card, streamed through it when the arrays are the host's. */
#include "base/host.h"
#include "compute/add/add.h"
#include "compute/add/add_kernel.h"
#include "compute/cuda/pipeline.h"

typedef struct {
    gb_precision precision;
    double factor;
} addition;

static gb_status add_panel(gb_cuda *cuda, const void *work, size_t rows, char *const *inputs,
                           char *output) {
    const addition *sum = work;
    return gb_cuda_launch_add(cuda, sum->precision, rows, sum->factor, inputs[0], inputs[1],
                              output);
}

gb_status gb_cuda_add(void *context, gb_location where, gb_precision precision, size_t count,
                      double factor, const void *a, const void *b, void *c) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_begin(cuda));
    if (where == GB_DEVICE)
        return gb_cuda_finish(cuda, gb_cuda_launch_add(cuda, precision, count, factor, a, b, c));
    size_t element = gb_element_size(precision);
    addition sum = {precision, factor};
    gb_pipeline elements = {
        .inputs = {gb_whole_rows(a, count, element), gb_whole_rows(b, count, b ? element : 0)},
        .output = gb_whole_rows(c, count, element),
        .row_multiple = 1024, /* keeps panels aligned for wide loads */
        .compute = add_panel,
        .work = &sum};
    return gb_cuda_finish(cuda, gb_cuda_stream_rows(cuda, elements));
}
