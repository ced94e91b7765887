/* Products, scaling, sums and solves, of host or resident arrays. The library's are real, and a
 * complex product or sum is made of them plane by plane. The result is resident if an operand is.
 */
#include "mex/commands.h"
#include "mex/mapping.h"
#include "mex/operators.h"
#include "mex/resident.h"
#include "mex/session.h"
#include "mex/sparse.h"

#include <string.h>

static gb_status read_operands(const mex_call *call, array *a, array *b) {
    GB_TRY(operand_read(call->arguments[0], "A", a));
    return operand_read(call->arguments[1], "B", b);
}

static gb_status bring_together(array *a, array *b) {
    if (a->precision != b->precision)
        return REFUSE("class", "one operand is single and the other double; convert one of them");
    if (a->where == b->where)
        return GB_OK;
    GB_TRY(operand_upload(a));
    return operand_upload(b);
}

static gb_status refuse_sizes(const char *rule, const array *a, const array *b) {
    return REFUSE("shape", "%s, but A is %s and B is %s", rule, array_size_text(a).text,
                  array_size_text(b).text);
}

static bool is_host_number(const array *values) {
    return values->where == GB_HOST && array_count(values) == 1;
}

typedef struct {
    bool split;
    const char *fallback; /* why any plane's product was not split after all */
} product_method;

/* One plane of `a` times one of `b`. A scalar operand is always `b`. */
static gb_status multiply_planes(product_method *method, const array *a, int of_a, const array *b,
                                 int of_b, void *out) {
    if (is_host_number(b))
        return gb_scale(session_device(), a->where, a->precision, array_count(a),
                        gb_element(b->planes[of_b], b->precision, 0), a->planes[of_a], out);
    /* Column-major arrays read as their transposes, and C' = B' A'. */
    gb_matmul_shape shape = {b->sizes[1], b->sizes[0],
                             array_count(b) == 1 ? array_count(a) : a->sizes[0],
                             method->split ? GB_SPLIT32 : a->precision};
    GB_TRY(gb_matmul(session_device(), a->where, &shape, b->planes[of_b], a->planes[of_a], out));
    if (gb_matmul_fallback())
        method->fallback = gb_matmul_fallback();
    return GB_OK;
}

static gb_status multiply(product_method *method, const array *a, const array *b, const array *c) {
    GB_TRY(multiply_planes(method, a, REAL, b, REAL, c->planes[REAL]));
    if (a->is_complex)
        GB_TRY(multiply_planes(method, a, IMAGINARY, b, REAL, c->planes[IMAGINARY]));
    else if (b->is_complex)
        GB_TRY(multiply_planes(method, a, REAL, b, IMAGINARY, c->planes[IMAGINARY]));
    if (!a->is_complex || !b->is_complex)
        return GB_OK;

    gb_device *device = session_device();
    size_t count = array_count(c);
    void *term = NULL, *real = c->planes[REAL], *imaginary = c->planes[IMAGINARY];
    GB_TRY(session_temporary(c->where, array_plane_bytes(c), &term));
    GB_TRY(multiply_planes(method, a, REAL, b, IMAGINARY, term));
    GB_TRY(gb_add(device, c->where, c->precision, count, imaginary, term, imaginary));
    GB_TRY(multiply_planes(method, a, IMAGINARY, b, IMAGINARY, term));
    GB_TRY(gb_scale(device, c->where, c->precision, count, -1, term, term));
    return gb_add(device, c->where, c->precision, count, real, term, real);
}

/* Whether `a` is the scalar that scales `b`. Of two host numbers, the result keeps the wider. */
static bool scales(const array *a, const array *b) {
    if (is_host_number(a) && is_host_number(b))
        return b->precision == GB_F64;
    return array_count(a) == 1 && !is_host_number(b);
}

static gb_status mtimes(mex_call *call, product_method *method) {
    array first, second;
    GB_TRY(read_operands(call, &first, &second));
    bool swapped = scales(&first, &second);
    array *a = swapped ? &second : &first, *b = swapped ? &first : &second;
    bool scaling = array_count(b) == 1;
    if (!scaling && (a->rank > 2 || b->rank > 2 || a->sizes[1] != b->sizes[0]))
        return refuse_sizes("A and B must be matrices whose inner sizes agree", a, b);
    if (!is_host_number(b))
        GB_TRY(bring_together(a, b));
    if (method->split && a->precision == GB_F64)
        return REFUSE("class", "'split32' is for single operands, and these are double");

    array c = *a;
    c.sizes[1] = scaling ? a->sizes[1] : b->sizes[1];
    c.is_complex = a->is_complex || b->is_complex;
    GB_TRY(result_begin(call, &c));
    GB_TRY(multiply(method, a, b, &c));
    return result_end(call, &c);
}

gb_status command_mtimes(mex_call *call) {
    return mtimes(call, &(product_method){0});
}

gb_status command_split_mtimes(mex_call *call) {
    product_method method = {.split = true};
    GB_TRY(mtimes(call, &method));
    call->results[1] = mxCreateString(method.fallback ? method.fallback : "");
    return GB_OK;
}

gb_status command_plus(mex_call *call) {
    array a, b;
    GB_TRY(read_operands(call, &a, &b));
    if (a.rank != b.rank || memcmp(a.sizes, b.sizes, a.rank * sizeof *a.sizes) != 0)
        return refuse_sizes("the sizes must be equal", &a, &b);
    GB_TRY(bring_together(&a, &b));

    array c = a;
    c.is_complex = a.is_complex || b.is_complex;
    GB_TRY(result_begin(call, &c));
    for (int plane = 0; plane < array_plane_count(&c); plane++) {
        const void *left = a.planes[plane], *right = b.planes[plane];
        if (left && right)
            GB_TRY(gb_add(session_device(), c.where, c.precision, array_count(&c), left, right,
                          c.planes[plane]));
        else
            GB_TRY(gb_scale(session_device(), c.where, c.precision, array_count(&c), 1,
                            left ? left : right, c.planes[plane]));
    }
    return result_end(call, &c);
}

static gb_status multiply_columns(gb_sparse *matrix, const array *b, const array *c) {
    for (int plane = 0; plane < array_plane_count(c); plane++)
        for (size_t column = 0; column < c->sizes[1]; column++)
            GB_TRY(gb_spmv(matrix, GB_DEVICE, (double *)b->planes[plane] + column * b->sizes[0],
                           (double *)c->planes[plane] + column * c->sizes[0]));
    return GB_OK;
}

static gb_status multiply_sparse(const mxArray *a, const array *b, const array *c) {
    gb_sparse *matrix = operand_sparse(a);
    if (matrix)
        return multiply_columns(matrix, b, c);
    GB_TRY(sparse_upload(a, session_device(), &matrix));
    gb_status status = multiply_columns(matrix, b, c);
    gb_sparse_free(matrix);
    return status;
}

static gb_status read_factor(const mxArray *value, gb_precision precision, array *factor) {
    GB_TRY(operand_read_for_kernel(value, factor));
    return convert_on_card(factor, precision);
}

gb_status operator_mtimes(mex_call *call, const mxArray *const *operands) {
    array a, b;
    GB_TRY(operand_describe(operands[0], "mtimes", &a));
    GB_TRY(operand_describe(operands[1], "mtimes", &b));
    if (array_count(&a) == 1 || array_count(&b) == 1)
        return operator_elementwise(call, "times", 2, operands);
    if (b.is_sparse || (a.is_sparse && b.precision == GB_F32))
        return UNSUPPORTED("mtimes of a sparse matrix, but for sparse * double,");
    if (a.is_sparse)
        GB_TRY(sparse_check(&a));
    if (a.rank > 2 || b.rank > 2 || a.sizes[1] != b.sizes[0])
        return refuse_sizes("A * B takes matrices whose inner sizes agree", &a, &b);
    if (!gb_is_gpu(session_device()))
        return result_left_to_host(call);

    array c = {GB_DEVICE, a.precision == GB_F32 ? GB_F32 : b.precision,
               .is_complex = a.is_complex || b.is_complex, .rank = 2,
               .sizes = {a.sizes[0], b.sizes[1]}};
    GB_TRY(read_factor(operands[1], c.precision, &b));
    GB_TRY(result_begin(call, &c));
    if (a.is_sparse) {
        GB_TRY(multiply_sparse(operands[0], &b, &c));
    } else {
        GB_TRY(read_factor(operands[0], c.precision, &a));
        GB_TRY(multiply(&(product_method){0}, &a, &b, &c));
    }
    return result_end(call, &c);
}

gb_status command_solve(mex_call *call) {
    array a, b;
    GB_TRY(read_operands(call, &a, &b));
    size_t n = a.sizes[0];
    if (a.is_complex || b.is_complex || a.rank > 2 || b.rank > 2 || a.sizes[1] != n ||
        b.sizes[0] != n)
        return refuse_sizes("A must be square, with as many rows as B, and both real", &a, &b);
    GB_TRY(bring_together(&a, &b));
    array x = b;
    GB_TRY(result_begin(call, &x));
    gb_solve_shape shape = {n, b.sizes[1], a.precision, GB_LU, .column_major = true};
    gb_status status =
        gb_solve(session_device(), a.where, &shape, a.planes[REAL], b.planes[REAL], x.planes[REAL]);
    if (status == GB_INVALID)
        call_set_identifier("gpubench:singular");
    GB_TRY(status);
    return result_end(call, &x);
}
