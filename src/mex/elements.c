/* gbArray's element-wise operations, strided copies and reductions. */
#include "mex/commands.h"
#include "mex/mapping.h"
#include "mex/operators.h"
#include "mex/resident.h"
#include "mex/session.h"

#include <math.h>
#include <string.h>

/* A result is single if an operand is, and complex if one is, except as these say. */
typedef enum {
    ARITHMETIC,
    REAL_VALUED,
    MAY_TURN_COMPLEX,
    SELECTION, /* logical if its operands are */
    TRUTH,
    TO_SINGLE,
    TO_DOUBLE,
} result_rule;

typedef struct {
    const char *name; /* the built-in's */
    int operation;
    result_rule rule;
    bool swaps_operands;
} named_operation;

static const named_operation mappings[] = {
    {"plus", GB_MAP_PLUS, .rule = ARITHMETIC},
    {"minus", GB_MAP_MINUS, .rule = ARITHMETIC},
    {"times", GB_MAP_TIMES, .rule = ARITHMETIC},
    {"rdivide", GB_MAP_DIVIDE, .rule = ARITHMETIC},
    {"ldivide", GB_MAP_DIVIDE, .rule = ARITHMETIC, .swaps_operands = true},
    {"power", GB_MAP_POWER, .rule = MAY_TURN_COMPLEX},
    {"min", GB_MAP_MIN, .rule = SELECTION},
    {"max", GB_MAP_MAX, .rule = SELECTION},
    {"eq", GB_MAP_EQ, .rule = TRUTH},
    {"ne", GB_MAP_NE, .rule = TRUTH},
    {"lt", GB_MAP_LT, .rule = TRUTH},
    {"le", GB_MAP_LE, .rule = TRUTH},
    {"gt", GB_MAP_LT, .rule = TRUTH, .swaps_operands = true},
    {"ge", GB_MAP_LE, .rule = TRUTH, .swaps_operands = true},
    {"and", GB_MAP_AND, .rule = TRUTH},
    {"or", GB_MAP_OR, .rule = TRUTH},
    {"xor", GB_MAP_XOR, .rule = TRUTH},
    {"not", GB_MAP_NOT, .rule = TRUTH},
    {"uplus", GB_MAP_COPY, .rule = ARITHMETIC},
    {"uminus", GB_MAP_NEGATE, .rule = ARITHMETIC},
    {"conj", GB_MAP_CONJ, .rule = ARITHMETIC},
    {"real", GB_MAP_REAL, .rule = REAL_VALUED},
    {"imag", GB_MAP_IMAG, .rule = REAL_VALUED},
    {"abs", GB_MAP_ABS, .rule = REAL_VALUED},
    {"sqrt", GB_MAP_SQRT, .rule = MAY_TURN_COMPLEX},
    {"log", GB_MAP_LOG, .rule = MAY_TURN_COMPLEX},
    {"exp", GB_MAP_EXP, .rule = ARITHMETIC},
    {"sin", GB_MAP_SIN, .rule = ARITHMETIC},
    {"cos", GB_MAP_COS, .rule = ARITHMETIC},
    {"tanh", GB_MAP_TANH, .rule = ARITHMETIC},
    {"single", GB_MAP_COPY, .rule = TO_SINGLE},
    {"double", GB_MAP_COPY, .rule = TO_DOUBLE},
    {0},
};

static const named_operation reductions[] = {
    {"sum", GB_REDUCE_SUM, .rule = ARITHMETIC},
    {"any", GB_REDUCE_ANY, .rule = TRUTH},
    {"all", GB_REDUCE_ALL, .rule = TRUTH},
    {"min", GB_REDUCE_MIN, .rule = SELECTION},
    {"max", GB_REDUCE_MAX, .rule = SELECTION},
    {"peak", GB_REDUCE_PEAK, .rule = SELECTION},
    {"length", GB_REDUCE_LENGTH, .rule = REAL_VALUED},
    {0},
};

static const named_operation *find_operation(const named_operation *row, const char *name) {
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    return row->name ? row : NULL;
}

static array result_class(result_rule rule, const array *a, const array *b) {
    bool is_single = a->precision == GB_F32 || b->precision == GB_F32 || rule == TO_SINGLE;
    return (array){
        .where = GB_DEVICE,
        .precision = is_single && rule != TO_DOUBLE && rule != TRUTH ? GB_F32 : GB_F64,
        .is_logical = rule == TRUTH || (rule == SELECTION && a->is_logical && b->is_logical),
        .is_complex = (a->is_complex || b->is_complex) && rule != TRUTH && rule != REAL_VALUED,
        .rank = gb_max(a->rank, b->rank)};
}

/* Element by element -------------------------------------------------------------------------- */

static ptrdiff_t expanding_stride(const array *values, size_t dimension) {
    return array_size(values, dimension) == 1 ? 0 : (ptrdiff_t)array_span(values, 0, dimension);
}

static gb_status expand(const char *name, const array *a, const array *b, array *out) {
    for (size_t i = 0; i < out->rank; i++) {
        size_t of_a = array_size(a, i), of_b = array_size(b, i);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return REFUSE("shape", "%s: the sizes must be equal or 1, but they are %s and %s", name,
                          array_size_text(a).text, array_size_text(b).text);
        out->sizes[i] = of_a == 1 ? of_b : of_a;
    }
    return GB_OK;
}

static gb_status map_into(mex_call *call, gb_map_operation operation, const array *a,
                          const array *b, array *out, bool *flagged) {
    GB_TRY(result_begin(call, out));
    gb_mapping job = {operation,
                      .rounds_to_float = a->precision == GB_F32 || b->precision == GB_F32,
                      .a = planes_of(a), .b = planes_of(b), .out = planes_of(out)};
    for (size_t i = 0; i < out->rank; i++) {
        gb_offsets stride = {expanding_stride(a, i), expanding_stride(b, i),
                             expanding_stride(out, i)};
        GB_TRY(gb_map_along(&job, (gb_map_dimension){out->sizes[i], .stride = stride}));
    }
    return gb_map(session_device(), &job, flagged);
}

gb_status operator_elementwise(mex_call *call, const char *name, int count,
                               const mxArray *const *operands) {
    const named_operation *row = find_operation(mappings, name);
    if (!row || count != (row->operation >= GB_MAP_PLUS ? 2 : 1))
        return UNSUPPORTED("%s with %d arguments", name, count);
    array first, second;
    double zero = 0;
    GB_TRY(operand_describe(operands[0], name, &first));
    second = (array){GB_HOST, first.precision, .planes = {&zero}};
    if (count == 2)
        GB_TRY(operand_describe(operands[1], name, &second));
    if (first.is_sparse || second.is_sparse)
        return UNSUPPORTED("%s of a sparse matrix", name);
    array out = result_class(row->rule, &first, &second);
    GB_TRY(expand(name, &first, &second, &out));
    if (!gb_is_gpu(session_device()))
        return result_left_to_host(call);

    GB_TRY(operand_read_for_kernel(operands[0], &first));
    if (count == 2)
        GB_TRY(operand_read_for_kernel(operands[1], &second));
#ifndef HAVE_OCTAVE /* MATLAB orders complex numbers by their real parts */
    if (row->operation == GB_MAP_LT || row->operation == GB_MAP_LE)
        first.is_complex = second.is_complex = false;
#endif
    const array *a = row->swaps_operands ? &second : &first;
    const array *b = row->swaps_operands ? &first : &second;
    bool flagged = false;
    GB_TRY(map_into(call, row->operation, a, b, &out, &flagged));
    if (flagged && row->rule != MAY_TURN_COMPLEX)
        return gb_fail(GB_INVALID, "%s: NaN cannot be converted to logical", row->name);
    if (flagged) {
        out.is_complex = true;
        GB_TRY(map_into(call, row->operation, a, b, &out, &flagged));
    }
    return result_end(call, &out);
}

/* Strided copies ------------------------------------------------------------------------------ */

static gb_status read_whole_numbers(const mxArray *value, const double **numbers) {
    bool valid = mxIsDouble(value) && !mxIsSparse(value);
    *numbers = valid ? mxGetPr(value) : NULL;
    for (size_t i = 0; valid && i < mxGetNumberOfElements(value); i++)
        valid = fabs((*numbers)[i]) <= 0x1p53 && (*numbers)[i] == floor((*numbers)[i]);
    return valid ? GB_OK : gb_fail(GB_INVALID, "sizes and indices must be whole numbers");
}

enum { COUNTS, FROM, TO, LAYOUT_ROWS };

static bool stays_within(const double *layout, size_t columns, int row, const array *values) {
    double lowest = layout[row], highest = layout[row];
    for (size_t i = 1; i < columns; i++) {
        const double *column = layout + i * LAYOUT_ROWS;
        if (column[COUNTS] <= 0)
            return column[COUNTS] == 0;
        *(column[row] < 0 ? &lowest : &highest) += column[row] * (column[COUNTS] - 1);
    }
    return lowest >= 0 && highest < (double)array_count(values);
}

/* A layout has the three rows above. Its first column holds the offsets of the first element, and
 * each other one a dimension's count and strides. */
static gb_status copy_piece(const array *source, const mxArray *value, const array *out) {
    const double *layout = NULL;
    GB_TRY(read_whole_numbers(value, &layout));
    size_t columns = mxGetN(value);
    if (mxGetM(value) != LAYOUT_ROWS || columns == 0 ||
        !stays_within(layout, columns, FROM, source) || !stays_within(layout, columns, TO, out))
        return gb_fail(GB_INVALID, "a copy reaches outside its arrays");
    gb_mapping job = {GB_MAP_COPY, .a = planes_of(source), .out = planes_of(out),
                      .start = {.a = (ptrdiff_t)layout[FROM], .out = (ptrdiff_t)layout[TO]}};
    for (size_t i = 1; i < columns; i++) {
        const double *column = layout + i * LAYOUT_ROWS;
        gb_offsets stride = {.a = (ptrdiff_t)column[FROM], .out = (ptrdiff_t)column[TO]};
        GB_TRY(gb_map_along(&job, (gb_map_dimension){(size_t)column[COUNTS], .stride = stride}));
    }
    return gb_map(session_device(), &job, &(bool){false});
}

static gb_status read_sizes(const mxArray *value, array *out) {
    const double *sizes = NULL;
    GB_TRY(read_whole_numbers(value, &sizes));
    out->rank = mxGetNumberOfElements(value);
    while (out->rank > 2 && sizes[out->rank - 1] == 1)
        out->rank--;
    if (out->rank < 2 || out->rank > MAX_DIMENSIONS)
        return REFUSE("shape", "an array has from 2 to %d dimensions", MAX_DIMENSIONS);
    for (size_t i = 0; i < out->rank; i++)
        out->sizes[i] = (size_t)fmax(sizes[i], 0);
    return GB_OK;
}

/* (SIZES, CLASS, SOURCE, LAYOUT, ...): a new array, filled by copies that are made in turn. Each
 * source is resident, or one number. */
gb_status command_assemble(mex_call *call) {
    char type[16];
    GB_TRY(call_read_text(call->arguments[1], "the class", type, sizeof type));
    array source, out = {GB_DEVICE, strcmp(type, "single") == 0 ? GB_F32 : GB_F64,
                         .is_logical = strcmp(type, "logical") == 0};
    GB_TRY(read_sizes(call->arguments[0], &out));
    for (int i = 2; i + 1 < call->count; i += 2) {
        GB_TRY(operand_read_for_kernel(call->arguments[i], &source));
        out.is_complex |= source.is_complex && !out.is_logical;
    }
    GB_TRY(result_begin(call, &out));
    for (int i = 2; i + 1 < call->count; i += 2) {
        GB_TRY(operand_read_for_kernel(call->arguments[i], &source));
        GB_TRY(copy_piece(&source, call->arguments[i + 1], &out));
    }
    return result_end(call, &out);
}

/* Reductions ---------------------------------------------------------------------------------- */

/* (NAME, A, DIM), or (NAME, A, DIM, 'positions') for where the minima or maxima are. */
gb_status command_reduce(mex_call *call) {
    char name[16];
    array in;
    size_t along = 0;
    GB_TRY(call_read_text(call->arguments[0], "the reduction", name, sizeof name));
    const named_operation *row = find_operation(reductions, name);
    if (!row)
        return gb_fail(GB_INVALID, "there is no reduction '%s'", name);
    GB_TRY(operand_read_for_kernel(call->arguments[1], &in));
    GB_TRY(read_dimension(call->arguments[2], &along));
    array out = result_class(row->rule, &in, &in);
    for (size_t i = 0; i < out.rank; i++)
        out.sizes[i] = i == along ? 1 : in.sizes[i];
    GB_TRY(result_begin(call, &out));
    gb_reduction job = {row->operation,         array_span(&in, 0, along),
                        array_size(&in, along), array_span(&in, along + 1, in.rank),
                        .in = planes_of(&in),   .out = planes_of(&out)};
    if (call->count > 3) {
        out.precision = GB_F64;
        out.is_logical = out.is_complex = false;
        GB_TRY(result_begin(call, &out));
        job.positions = out.planes[REAL];
    }
    GB_TRY(gb_reduce(session_device(), &job));
    return result_end(call, &out);
}
