/* GB_SPLIT32: a product of floats as three products of halves on the tensor cores, after Ootomo and
 * Yokota (2022). With A = Ah + Al and B = Bh + Bl, it is Ah Bh + (Ah Bl + Al Bh); Al Bl is below
 * float's rounding. split_kernels.cu makes the halves.
 *
 * Tensor cores truncate as they sum, so their error grows with the number of terms, and not with
 * its root. Ah Bh is therefore summed in short runs, which are added up with proper rounding. The
 * other two products are 2^11 times smaller, and make one long run. */
#include "base/host.h"
#include "compute/cuda/blas.h"
#include "compute/cuda/pipeline.h"
#include "compute/matmul/matmul.h"
#include "compute/matmul/split_kernels.h"

enum { CARD_A, CARD_B, CARD_C, A_HALVES, B_HALVES, SUMS, RANGES }; /* kept buffers */

enum {
    PADDING = 64, /* halves in 128 bytes; rows that start on such a line load fastest */
    TILE = 128,   /* of cuBLAS */
    PANELS = 14,  /* the first must be thin, since no download can start before it */
    THINNEST_PANEL = 2 * TILE, /* with fewer rows, reading B takes longer than the arithmetic */
    STAGED_PANELS = 2,
    ELEMENTS_PER_REPAIR = 1024, /* with more repairs, SGEMM does them faster */
};

/* Terms of one sign come out about 90 roundoffs short in a run. Ampere truncates twice as much. */
static size_t run_count(const gb_cuda *cuda, size_t k) {
    return gb_divide_up(k, cuda->architecture >= 90 ? 1024 : 512);
}

/* Fitted on an H100. Costs are in SGEMM's multiply-adds. */
static bool is_faster(const gb_cuda *cuda, gb_location where, const gb_matmul_shape *shape) {
    const double saved_share = 0.75, per_element = 160, per_call = 6e8, per_run = 2e8;
    const double per_element_sent = 1000; /* below this the link hides SGEMM's time too */
    double m = (double)shape->m, k = (double)shape->k, n = (double)shape->n;
    double work = m * k * n, elements = m * k + k * n + m * n;
    double overhead =
        per_element * elements + per_call + per_run * (double)run_count(cuda, shape->k);
    return saved_share * work > overhead &&
           (where == GB_DEVICE || work >= per_element_sent * elements);
}

/* sums = factor * (a run of A's halves) (a run of B's halves) + keep * sums, in cuBLAS's
 * transposes. */
static gb_status add_run(cublasHandle_t blas, const gb_split_product *product, size_t a_first,
                         size_t b_first, size_t terms, float factor, float keep) {
    int width = (int)product->width;
    return gb_check_blas(
        cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, width, (int)product->m, (int)terms, &factor,
                     product->b_halves + b_first * product->width, CUDA_R_16F, width,
                     product->a_halves + a_first, CUDA_R_16F, (int)(2 * product->depth), &keep,
                     product->sums, CUDA_R_32F, width, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "cublasGemmEx");
}

/* Some rows of A times B, which is split already. */
static gb_status multiply_rows(gb_cuda *cuda, const void *work, size_t rows, char *const *inputs,
                               char *output) {
    gb_split_product product = *(const gb_split_product *)work;
    product.m = rows;
    product.a = (const float *)inputs[0];
    product.c = (float *)output;
    cublasHandle_t blas = NULL;
    GB_TRY(gb_cuda_blas(cuda, &blas));
    GB_TRY(gb_cuda_split_a(cuda->stream, &product));
    size_t depth = product.depth, run = depth / run_count(cuda, product.k);
    for (size_t first = 0; first < depth; first += run)
        GB_TRY(add_run(blas, &product, first, depth + first, run, 1, first > 0 ? 1 : 0));
    GB_TRY(add_run(blas, &product, 0, 0, 2 * depth, 1.0F / GB_LOW_HALF_FACTOR, 1));
    return gb_cuda_unscale(cuda->stream, &product);
}

static gb_status prepare(gb_cuda *cuda, gb_split_product *product) {
    cublasHandle_t blas = NULL;
    GB_TRY(gb_cuda_blas(cuda, &blas));
    GB_TRY(gb_check_blas(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH), "cublasSetMathMode"));
    size_t multiple = PADDING * run_count(cuda, product->k), m = product->m;
    size_t depth = product->depth = gb_divide_up(product->k, multiple) * multiple;
    size_t width = product->width = gb_divide_up(product->n, PADDING) * PADDING;
    size_t pair = 2 * sizeof(uint16_t),
           cleared = width + 1; /* the columns, and the count of repairs */
    GB_TRY(gb_cuda_reserve(cuda, A_HALVES, m * depth * pair, (void **)&product->a_halves));
    GB_TRY(gb_cuda_reserve(cuda, B_HALVES, depth * width * pair, (void **)&product->b_halves));
    GB_TRY(gb_cuda_reserve(cuda, SUMS, m * width * sizeof(float), (void **)&product->sums));
    GB_TRY(gb_cuda_reserve(cuda, RANGES, (cleared + m) * sizeof(gb_line_range),
                           (void **)&product->columns));
    product->repairs = &product->columns[width].underflows;
    product->rows = product->columns + cleared;
    GB_CUDA_TRY(
        cudaMemsetAsync(product->columns, 0, cleared * sizeof(gb_line_range), cuda->stream));
    return GB_OK;
}

/* The arithmetic keeps up with the link, so all of B goes first, and then rows of C come back while
 * rows of A go out. Staged copies go one way at a time, and two panels hide the arithmetic there.
 */
static gb_status multiply_from_host(gb_cuda *cuda, gb_split_product product) {
    size_t m = product.m, a_row = product.k * sizeof(float), row = product.n * sizeof(float);
    gb_pipeline panels = {.inputs = {gb_whole_rows(product.a, m, a_row)},
                          .output = gb_whole_rows(product.c, m, row),
                          .row_multiple = TILE,
                          .most_panels = gb_min(PANELS, gb_divide_up(m, THINNEST_PANEL)),
                          .most_staged_panels = STAGED_PANELS,
                          .compute = multiply_rows,
                          .work = &product};
    void *card_b = NULL;
    GB_TRY(gb_cuda_reserve(cuda, CARD_A, m * a_row, (void **)&panels.card_inputs[0]));
    GB_TRY(gb_cuda_reserve(cuda, CARD_B, product.k * row, &card_b));
    GB_TRY(gb_cuda_reserve(cuda, CARD_C, m * row, (void **)&panels.card_output));
    GB_TRY(gb_cuda_upload(cuda, cuda->uploads, card_b, product.b, product.k * row));
    GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, cuda->uploads));
    product.b = card_b;
    GB_TRY(gb_cuda_split_b(cuda->stream, &product));
    return gb_cuda_run_pipeline(cuda, &panels);
}

static gb_status multiply(gb_cuda *cuda, gb_location where, gb_split_product product,
                          unsigned *repairs) {
    GB_TRY(prepare(cuda, &product));
    if (where == GB_HOST) {
        GB_TRY(multiply_from_host(cuda, product));
    } else {
        GB_TRY(gb_cuda_split_b(cuda->stream, &product));
        GB_TRY(multiply_rows(cuda, &product, product.m, (char *[]){(char *)product.a},
                             (char *)product.c));
    }
    return gb_cuda_download(cuda, cuda->stream, repairs, product.repairs, sizeof *repairs);
}

gb_status gb_cuda_split_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                               const void *a, const void *b, void *c, const char **declined) {
    gb_cuda *cuda = context;
    *declined = !gb_cuda_splitting_pays(cuda)    ? "splitting does not pay on this card"
                : !is_faster(cuda, where, shape) ? "splitting is no faster at this size"
                                                 : NULL;
    if (*declined)
        return GB_OK;
    gb_split_product product = {shape->m,
                                shape->k,
                                shape->n,
                                .a = a,
                                .b = b,
                                .c = c,
                                .most_repairs =
                                    (unsigned)(shape->m * shape->n / ELEMENTS_PER_REPAIR)};
    unsigned repairs = 0;
    GB_TRY(gb_cuda_begin(cuda));
    gb_status status = gb_cuda_finish(cuda, multiply(cuda, where, product, &repairs));
    if (status == GB_NO_MEMORY)
        *declined = "the card has no memory for the halves";
    else if (status == GB_OK && repairs > product.most_repairs)
        *declined = "values within rows of A or columns of B range too widely for halves";
    return *declined ? GB_OK : status;
}
