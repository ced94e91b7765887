/* The matrix product through cuBLAS, with the transfers hidden behind the arithmetic.
 *
 * No row of C can be finished before all of B has arrived, and the card would idle until then. So
 * the product starts along its depth: C += A[:, slab] B[slab, :] needs just one thin slab of each.
 * The last part of the depth runs in panels of rows instead, and each finished panel is downloaded
 * while the next is computed. A product that the card cannot hold is cut into tiles of this kind.
 */
#include "base/host.h"
#include "compute/cuda/blas.h"
#include "compute/cuda/pipeline.h"
#include "compute/matmul/matmul.h"

enum {
    FIRST_SLAB = 512,     /* thin, since nothing overlaps its upload */
    SLAB_BYTES = 8 << 20, /* the least that a slab is worth sending apart */
    TILE_MULTIPLE = 128,  /* of cuBLAS's own tiles */
};

/* For packed arrays on the card. cuBLAS is column-major, where the same bytes read C' = B' A'. */
static gb_status multiply(gb_cuda *cuda, const gb_matmul_shape *shape, bool accumulate,
                          const void *a, const void *b, void *c) {
    cublasHandle_t blas = NULL;
    GB_TRY(gb_cuda_blas(cuda, &blas));
    int m = (int)shape->m, k = (int)shape->k, n = (int)shape->n;
    if (shape->precision == GB_F64) {
        double one = 1, beta = accumulate;
        return gb_check_blas(
            cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &beta, c, n),
            "cublasDgemm");
    }
    float one = 1, beta = accumulate ? 1 : 0;
    cublasMath_t math =
        shape->precision == GB_TF32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
    GB_TRY(gb_check_blas(cublasSetMathMode(blas, math), "cublasSetMathMode"));
    return gb_check_blas(
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &beta, c, n),
        "cublasSgemm");
}

typedef struct {
    gb_precision precision;
    gb_host_block a, b, c;
    char *card_a, *card_b, *card_c;
    bool accumulate; /* card_c holds the sum over an earlier part of the depth */
} tile;

static gb_matmul_shape shape_of(const tile *part) {
    size_t element = gb_element_size(part->precision);
    return (gb_matmul_shape){part->c.rows, part->b.rows, part->c.width / element, part->precision};
}

static tile some_depth(tile part, size_t first, size_t depth) {
    size_t element = gb_element_size(part.precision);
    part.a = gb_some_columns(part.a, first * element, depth * element);
    part.b = gb_some_rows(part.b, first, depth);
    part.accumulate = part.accumulate || first > 0;
    return part;
}

/* Adds the first `depth` of the tile into card_c, and leaves `rest` as what remains. */
static gb_status accumulate_slabs(gb_cuda *cuda, tile *rest, size_t depth) {
    gb_matmul_shape whole = shape_of(rest);
    size_t layer_bytes = (whole.m + whole.n) * gb_element_size(whole.precision);
    size_t step = gb_divide_up(gb_divide_up(SLAB_BYTES, layer_bytes), FIRST_SLAB) * FIRST_SLAB;
    /* Slabs grow, since every one reads and writes all of C, but slowly enough to arrive in time.
     */
    for (size_t done = 0; done < depth; step += FIRST_SLAB / 4) {
        size_t width = depth - done < step + step / 2 ? depth - done : step;
        tile slab = some_depth(*rest, 0, width);
        gb_matmul_shape shape = shape_of(&slab);
        GB_TRY(gb_cuda_transfer(cuda, cuda->uploads, GB_UPLOAD, slab.a, slab.card_a));
        GB_TRY(gb_cuda_transfer(cuda, cuda->uploads, GB_UPLOAD, slab.b, slab.card_b));
        GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, cuda->uploads));
        GB_TRY(multiply(cuda, &shape, slab.accumulate, slab.card_a, slab.card_b, slab.card_c));
        done += width;
        *rest = some_depth(*rest, width, whole.k - done);
        rest->card_a += slab.a.rows * slab.a.width;
        rest->card_b += slab.b.rows * slab.b.width;
    }
    return GB_OK;
}

static gb_status multiply_panel(gb_cuda *cuda, const void *work, size_t rows, char *const *inputs,
                                char *output) {
    const tile *part = work;
    gb_matmul_shape shape = shape_of(part);
    shape.m = rows;
    return multiply(cuda, &shape, part->accumulate, inputs[0], part->card_b, output);
}

/* The depth whose arithmetic takes about as long as downloading C does. Cards and their links have
 * grown together, so this varies little from one generation to the next. */
static size_t panel_depth(gb_precision precision) {
    return precision == GB_F32 ? 2048 : precision == GB_F64 ? 4096 : 12288;
}

static gb_status finish_tile(gb_cuda *cuda, tile part) {
    size_t depth = part.b.rows;
    size_t slab_depth =
        (depth - gb_min(depth, panel_depth(part.precision))) / FIRST_SLAB * FIRST_SLAB;
    GB_TRY(accumulate_slabs(cuda, &part, slab_depth));
    /* Behind the slabs' products, B would wait for them; on its own it needs no second stream. */
    cudaStream_t stream = slab_depth ? cuda->uploads : cuda->stream;
    GB_TRY(gb_cuda_transfer(cuda, stream, GB_UPLOAD, part.b, part.card_b));
    GB_TRY(gb_cuda_wait_for(cuda, cuda->stream, stream));
    gb_pipeline panels = {.inputs = {part.a},
                          .output = part.c,
                          .card_inputs = {part.card_a},
                          .card_output = part.card_c,
                          .row_multiple = TILE_MULTIPLE,
                          .compute = multiply_panel,
                          .work = &part};
    return gb_cuda_run_pipeline(cuda, &panels);
}

static size_t measure(const gb_matmul_shape *shape, size_t bytes[3]) {
    size_t element = gb_element_size(shape->precision);
    bytes[0] = shape->m * shape->k * element;
    bytes[1] = shape->k * shape->n * element;
    bytes[2] = shape->m * shape->n * element;
    return bytes[0] + bytes[1] + bytes[2];
}

/* Halves the longest side until a tile fits, and reserves its three arrays. */
static gb_status choose_tile(gb_cuda *cuda, gb_matmul_shape *size, tile *whole) {
    size_t bytes[3], room = 0;
    measure(size, bytes);
    GB_TRY(gb_cuda_room_for(cuda, bytes, 3, &room));
    while (measure(size, bytes) > room) {
        size_t *longest = size->m > size->n ? &size->m : &size->n;
        longest = size->k >= *longest ? &size->k : longest;
        if (*longest <= TILE_MULTIPLE)
            return gb_fail(GB_NO_MEMORY, "out of GPU memory: not even one tile fits");
        *longest = gb_divide_up(*longest, 2);
    }
    GB_TRY(gb_cuda_reserve(cuda, 0, bytes[0], (void **)&whole->card_a));
    GB_TRY(gb_cuda_reserve(cuda, 1, bytes[1], (void **)&whole->card_b));
    return gb_cuda_reserve(cuda, 2, bytes[2], (void **)&whole->card_c);
}

/* One block of C, over the whole depth in steps of `step`. */
static gb_status multiply_block(gb_cuda *cuda, tile block, size_t step) {
    size_t depth = block.b.rows, first = 0;
    for (; depth - first > step; first += step) {
        tile part = some_depth(block, first, step);
        GB_TRY(accumulate_slabs(cuda, &part, step));
        GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream)); /* before the buffers are reused */
    }
    return finish_tile(cuda, some_depth(block, first, depth - first));
}

static gb_status multiply_from_host(gb_cuda *cuda, const gb_matmul_shape *shape, const void *a,
                                    const void *b, void *c) {
    size_t element = gb_element_size(shape->precision);
    tile whole = {.precision = shape->precision,
                  .a = gb_whole_rows(a, shape->m, shape->k * element),
                  .b = gb_whole_rows(b, shape->k, shape->n * element),
                  .c = gb_whole_rows(c, shape->m, shape->n * element)};
    gb_matmul_shape size = *shape;
    GB_TRY(choose_tile(cuda, &size, &whole));
    for (size_t row = 0; row < shape->m; row += size.m)
        for (size_t column = 0; column < shape->n; column += size.n) {
            size_t rows = gb_min(size.m, shape->m - row);
            size_t width = gb_min(size.n, shape->n - column) * element;
            tile block = whole;
            block.a = gb_some_rows(whole.a, row, rows);
            block.b = gb_some_columns(whole.b, column * element, width);
            block.c = gb_some_columns(gb_some_rows(whole.c, row, rows), column * element, width);
            if (row > 0 || column > 0)
                GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
            GB_TRY(multiply_block(cuda, block, size.k));
        }
    return GB_OK;
}

gb_status gb_cuda_matmul(void *context, gb_location where, const gb_matmul_shape *shape,
                         const void *a, const void *b, void *c) {
    gb_cuda *cuda = context;
    if (shape->precision == GB_TF32)
        GB_TRY(gb_cuda_require_architecture(cuda, 80, "TF32"));
    GB_TRY(gb_cuda_begin(cuda));
    cublasHandle_t blas = NULL; /* made before the tiles take the card's room */
    GB_TRY(gb_cuda_blas(cuda, &blas));
    return gb_cuda_finish(cuda, where == GB_DEVICE ? multiply(cuda, shape, false, a, b, c)
                                                   : multiply_from_host(cuda, shape, a, b, c));
}
