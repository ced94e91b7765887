#include "mex/operators.h"

#include "mex/commands.h"
#include "mex/mapping.h"
#include "mex/resident.h"
#include "mex/session.h"

#include <string.h>

static gb_status operator_transpose(mex_call *call, const char *name, gb_map_operation operation,
                                    const mxArray *operand) {
    array in;
    GB_TRY(operand_describe(operand, name, &in));
    if (in.is_sparse)
        return UNSUPPORTED("%s of a sparse matrix", name);
    if (in.rank > 2)
        return REFUSE("shape", "%s takes a matrix, not %s", name, array_size_text(&in).text);
    if (!gb_is_gpu(session_device()))
        return result_left_to_host(call);
    GB_TRY(operand_read_for_kernel(operand, &in));
    size_t rows = in.sizes[0], columns = in.sizes[1];
    array out = in;
    out.sizes[0] = columns;
    out.sizes[1] = rows;
    GB_TRY(result_begin(call, &out));
    gb_mapping job = {operation, .a = planes_of(&in), .out = planes_of(&out)};
    GB_TRY(gb_map_along(&job,
                        (gb_map_dimension){columns, .stride = {.a = (ptrdiff_t)rows, .out = 1}}));
    GB_TRY(gb_map_along(&job,
                        (gb_map_dimension){rows, .stride = {.a = 1, .out = (ptrdiff_t)columns}}));
    GB_TRY(gb_map(session_device(), &job, &(bool){false}));
    return result_end(call, &out);
}

/* (NAME, OPERANDS...). */
gb_status command_operator(mex_call *call) {
    char name[16];
    GB_TRY(call_read_text(call->arguments[0], "the operator", name, sizeof name));
    const mxArray *const *operands = call->arguments + 1;
    int count = call->count - 1;
    if (count == 2 && strcmp(name, "mtimes") == 0)
        return operator_mtimes(call, operands);
    if (count == 1 && strcmp(name, "transpose") == 0)
        return operator_transpose(call, name, GB_MAP_COPY, operands[0]);
    if (count == 1 && strcmp(name, "ctranspose") == 0)
        return operator_transpose(call, name, GB_MAP_CONJ, operands[0]);
    return operator_elementwise(call, name, count, operands);
}
