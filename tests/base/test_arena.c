#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void blocks_can_be_freed_early(void **state)
{
    (void)state;
    kith_arena arena = {0};
    char *first = kith_arena_take(&arena, 1, 1);
    kith_arena_take(&arena, 10, 1);
    kith_arena_take(&arena, 100, 1);
    kith_arena_drop(&arena, &arena);
    assert_int_equal(kith_arena_bytes(&arena), 111);
    kith_arena_drop(&arena, first);
    assert_int_equal(kith_arena_bytes(&arena), 110);
    kith_arena_truncate(&arena, 2);
    assert_int_equal(kith_arena_bytes(&arena), 10);
    kith_arena_release(&arena);
}

static void a_rewind_gives_the_same_blocks_and_a_failure_stays(void **state)
{
    (void)state;
    kith_arena arena = {0};
    void *block = kith_arena_take(&arena, 100, 1);
    assert_null(kith_arena_take(&arena, SIZE_MAX / 2, 4));
    arena.n_taken = 0;
    assert_ptr_equal(kith_arena_take(&arena, 50, 2), block);
    assert_true(arena.failed);
    kith_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_can_be_freed_early),
        cmocka_unit_test(a_rewind_gives_the_same_blocks_and_a_failure_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
