/* Poisson: the 7-point Laplacian, with the boundary held at zero just outside the box.
 *
 * Elasticity: a block of trilinear cubes with three displacements a node, standing on a clamped
 * base. Poisson's ratio is 0.3, and each cube's stiffness is drawn from 1 to 9. The scale makes
 * every entry a small whole number, so that the matrix is the same in both precisions.
 *
 * Nodes are numbered along x, then y, then z. A file lists the lower triangle, a node at a time. */
#include "bench/support/grids.h"

#include <stdio.h>
#include <stdlib.h>

enum { AXES = 3, NEIGHBOURHOOD = 27, SELF = NEIGHBOURHOOD / 2, CORNERS = 8 };
enum { LAME_FIRST = 3, SHEAR_MODULUS = 2, STIFFNESSES = 9 };
enum { HEADER_ROOM = 256, LINE_ROOM = 32, TYPICAL_LINE = 17, ROLE_ROOM = 64 };

const char *const grid_names[] = {"poisson", "elasticity", NULL};

typedef struct {
    grid_problem kind;
    long sides[AXES];
    size_t unknowns; /* of a node */
    size_t listed;   /* entries in the file */
    char role[ROLE_ROOM];
} grid;

/* 72 times the integral over the unit cube of (d/di of corner a's shape function) times (d/dj of
 * corner b's), which is a product of three integrals along the edges. */
static long gradient_product(const long *a, int i, const long *b, int j) {
    long product = i == j ? 2 : 3;
    for (int axis = 0; axis < AXES; axis++) {
        product *= axis == i ? 2 * a[axis] - 1 : 1;
        product *= axis == j ? 2 * b[axis] - 1 : 1;
        product *= axis != i && axis != j && a[axis] == b[axis] ? 2 : 1;
    }
    return product;
}

static long cube_stiffness(const long *a, int i, const long *b, int j) {
    long entry =
        LAME_FIRST * gradient_product(a, i, b, j) + SHEAR_MODULUS * gradient_product(a, j, b, i);
    for (int axis = 0; i == j && axis < AXES; axis++)
        entry += SHEAR_MODULUS * gradient_product(a, axis, b, axis);
    return entry;
}

/* Sums over the cubes that hold both nodes. The lowest layer of cubes reaches down to the base. */
static void add_cubes(const grid *box, uint64_t key, const long *node, const long *other,
                      long block[AXES][AXES]) {
    for (int corner = 0; corner < CORNERS; corner++) {
        long a[AXES], b[AXES], number = 0;
        bool holds_both = true;
        for (int axis = AXES; axis-- > 0;) {
            a[axis] = corner >> axis & 1;
            long origin = node[axis] - a[axis], lowest = axis == AXES - 1 ? -1 : 0;
            b[axis] = other[axis] - origin;
            holds_both &=
                origin >= lowest && origin + 1 < box->sides[axis] && b[axis] >= 0 && b[axis] <= 1;
            number = number * box->sides[axis] + origin - lowest;
        }
        if (!holds_both)
            continue;
        long stiffness = 1 + (long)(gb_random_bits(key, (uint64_t)number) % STIFFNESSES);
        for (int i = 0; i < AXES; i++)
            for (int j = 0; j < AXES; j++)
                block[i][j] += stiffness * cube_stiffness(a, i, b, j);
    }
}

static char *write_entry(char *text, size_t row, size_t column, long value) {
    text = gb_write_count(text, row + 1);
    *text++ = ' ';
    text = gb_write_count(text, column + 1);
    *text++ = ' ';
    if (value < 0)
        *text++ = '-';
    text = gb_write_count(text, (uint64_t)labs(value));
    *text++ = '\n';
    return text;
}

static char *write_node(const grid *box, uint64_t key, size_t number, char *text) {
    const long *sides = box->sides, at = (long)number;
    const long node[AXES] = {at % sides[0], at / sides[0] % sides[1], at / sides[0] / sides[1]};
    for (int place = 0; place <= SELF; place++) {
        const long step[AXES] = {place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
        long other[AXES], other_number = 0, distance = 0;
        bool inside = true;
        for (int axis = AXES; axis-- > 0;) {
            other[axis] = node[axis] + step[axis];
            inside &= other[axis] >= 0 && other[axis] < sides[axis];
            other_number = other_number * sides[axis] + other[axis];
            distance += labs(step[axis]);
        }
        if (!inside || (box->kind == GRID_POISSON && distance > 1))
            continue;
        long block[AXES][AXES] = {{0}};
        if (box->kind == GRID_POISSON)
            block[0][0] = place == SELF ? 2 * AXES : -1;
        else
            add_cubes(box, key, node, other, block);
        for (size_t i = 0; i < box->unknowns; i++)
            for (size_t j = 0; j < (place == SELF ? i + 1 : box->unknowns); j++)
                text = write_entry(text, number * box->unknowns + i,
                                   (size_t)other_number * box->unknowns + j, block[i][j]);
    }
    return text;
}

static char *write_nodes(const gb_file *file, uint64_t key, size_t first, size_t count,
                         char *text) {
    const grid *box = file->context;
    if (first == 0)
        text += snprintf(text, HEADER_ROOM,
                         "%%%%MatrixMarket matrix coordinate real symmetric\n%% %s, %s nodes\n"
                         "%zu %zu %zu\n",
                         file->kind, file->role, file->rows, file->columns, box->listed);
    for (size_t number = first; number < first + count; number++)
        text = write_node(box, key, number, text);
    return text;
}

static double count_entries(grid_problem kind, const size_t *size) {
    double x = (double)size[0], y = (double)size[1], z = (double)size[2];
    return kind == GRID_POISSON ? 7 * x * y * z - 2 * (x * y + y * z + z * x)
                                : AXES * AXES * (3 * x - 2) * (3 * y - 2) * (3 * z - 2);
}

gb_status add_grid_file(gb_case *problem, grid_problem kind, size_t *rows, size_t *entries) {
    const size_t *size = problem->size;
    if (kind == GRID_ELASTICITY && gb_min(size[0], size[1]) < 2)
        return gb_fail(GB_INVALID, "an elasticity mesh needs two nodes along x and along y");
    double count = count_entries(kind, size);
    if (!(count <= INT32_MAX))
        return gb_fail(
            GB_INVALID,
            "%zu x %zu x %zu nodes give %.3g entries, and a sparse matrix has at most %d; "
            "a size is the nodes along an edge",
            size[0], size[1], size[2], count, INT32_MAX);
    grid *box = gb_case_allocate(problem, 1, sizeof *box);
    if (!box)
        return GB_NO_MEMORY;
    size_t nodes = size[0] * size[1] * size[2], unknowns = kind == GRID_POISSON ? 1 : AXES;
    *rows = nodes * unknowns;
    *entries = (size_t)count;
    *box = (grid){kind,
                  {(long)size[0], (long)size[1], (long)size[2]},
                  unknowns,
                  .listed = (*entries + *rows) / 2};
    snprintf(box->role, sizeof box->role, "%zux%zux%zu", size[0], size[1], size[2]);

    gb_file *file = gb_add_file(problem, box->role, *rows, *rows);
    file->kind = grid_names[kind];
    file->extension = "mtx";
    file->items = nodes;
    file->item_room =
        HEADER_ROOM + (kind == GRID_POISSON ? AXES + 1 : (SELF + 1) * AXES * AXES) * LINE_ROOM;
    file->expected_bytes = TYPICAL_LINE * (double)box->listed;
    file->write = write_nodes;
    file->context = box;
    return GB_OK;
}
