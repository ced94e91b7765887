/* Shared loops: every item once, also when loops nest, threads stall or the process forks. */
#include "base/crew.h"
#include "tests/support/child.h"
#include "tests/support/testing.h"

#include <stdatomic.h>
#include <unistd.h>

enum { SIDE = 23, THREADS = 4, NAP_MICROSECONDS = 200 };

typedef struct {
    int visits[SIDE][SIDE][SIDE];
    atomic_uint threads_seen;
} cube;

typedef struct {
    cube *whole;
    size_t depth, place[3];
} part;

static void visit(void *untyped, size_t begin, size_t end, gb_worker *worker) {
    part inner = *(const part *)untyped;
    size_t depth = inner.depth++;
    inner.whole->threads_seen |= 1U << gb_worker_number(worker);
    for (size_t i = begin; i < end; i++) {
        inner.place[depth] = i;
        if (depth == 0)
            usleep(NAP_MICROSECONDS); /* lets the others run, even on one core */
        if (depth < 2)
            gb_share(worker, SIDE, SIZE_MAX, visit, &inner);
        else
            inner.whole->visits[inner.place[0]][inner.place[1]][i]++;
    }
}

/* Gives the threads that took part, as bits. */
static unsigned visit_cube(gb_worker *leader, size_t work) {
    cube *whole = test_allocate(1, sizeof *whole);
    memset(whole, 0, sizeof *whole);
    gb_share(leader, SIDE, work, visit, &(part){.whole = whole});
    for (size_t i = 0; i < (size_t)SIDE * SIDE * SIDE; i++)
        assert_int_equal(whole->visits[i / SIDE / SIDE][i / SIDE % SIDE][i % SIDE], 1);
    unsigned seen = whole->threads_seen;
    free(whole);
    return seen;
}

static gb_worker *crew;

static bool everybody_joins_in(void) {
    enum { TRIES = 1000, EVERYBODY = (1 << THREADS) - 1 };
    unsigned seen = 0;
    for (int i = 0; i < TRIES && seen != EVERYBODY; i++)
        seen |= visit_cube(crew, SIZE_MAX);
    return seen == EVERYBODY;
}

static void nested_loops_visit_every_item_once(void **state) {
    (void)state;
    assert_int_equal(visit_cube(NULL, SIZE_MAX), 1);
    assert_ok(gb_crew_open(THREADS, &crew));
    for (int i = 0; i < 10; i++) {
        assert_true(everybody_joins_in());
        usleep(i * 20 * NAP_MICROSECONDS); /* in the end, long enough for them to fall asleep */
    }
    gb_crew_close(crew);
}

static bool only_close(void) {
    gb_crew_close(crew);
    return true;
}

static bool work_and_close(void) {
    bool joined = everybody_joins_in();
    return only_close() && joined;
}

static void a_forked_child_starts_its_own_threads(void **state) {
    (void)state;
    need_no_emulator();
    assert_ok(gb_crew_open(THREADS, &crew));
    assert_true(everybody_joins_in());
    expect_in_child(work_and_close);
    expect_in_child(only_close);
    assert_true(work_and_close());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_visit_every_item_once),
        cmocka_unit_test(a_forked_child_starts_its_own_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
