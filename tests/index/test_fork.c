#include "index/support.h"

#include <sys/wait.h>
#include <unistd.h>

static void a_forked_child_searches_on_threads(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, 3000, 20, 1);
    kith_matrix queries = kith_matrix_slice(&rows, 0, 400);
    kith_index *index = must_index(&rows, (kith_index_options){0});
    kith_search_stats stats;
    kith_search_options options = {.stats = &stats, .run.n_threads = 2};
    kith_neighbours expected = must_search(index, &queries, 3, options);
    assert_int_equal(stats.n_threads, 2);

    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(120); /* a hang becomes a failure */
        kith_neighbours actual = must_search(index, &queries, 3, options);
        _exit(are_identical(&actual, &expected) && stats.n_threads == 2 ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    kith_neighbours_free(&expected);
    kith_index_free(index);
    free_matrix(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_forked_child_searches_on_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
