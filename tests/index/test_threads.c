/* Many callers on one index, progress, and cancelling. */
#include "index/support.h"

#include <pthread.h>
#include <stdlib.h>

enum { N_QUERIES = 300, K = 5 };

typedef struct {
    const kith_index *index;
    const kith_matrix *queries;
    int64_t rows[N_QUERIES * K];
    double distances[N_QUERIES * K];
    kith_search_stats stats;
    kith_status status;
} caller;

static void *call(void *argument)
{
    caller *self = argument;
    kith_search_options options = {.stats = &self->stats, .run.n_threads = 3};
    self->status = kith_index_search(self->index, self->queries, K, &options, self->rows,
                                     self->distances, NULL);
    return NULL;
}

static void threads_search_one_index_at_once(void **state)
{
    (void)state;
    enum { N_CALLERS = 4 };
    kith_matrix rows = make_matrix(LOW_RANK, KITH_FLOAT32, 20000, 12, 1);
    kith_matrix queries = kith_matrix_slice(&rows, 100, N_QUERIES);
    kith_index *index = must_index(&rows, (kith_index_options){.run.n_threads = 3});
    kith_neighbours expected =
        must_search(index, &queries, K, (kith_search_options){.run.n_threads = 1});

    static caller callers[N_CALLERS];
    pthread_t threads[N_CALLERS];
    for (size_t i = 0; i < N_CALLERS; i++) {
        callers[i] = (caller){.index = index, .queries = &queries};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < N_CALLERS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(callers[i].status, KITH_OK);
        assert_int_equal(callers[i].stats.n_threads, 3);
        kith_neighbours actual = {N_QUERIES, K, NULL, callers[i].rows, callers[i].distances};
        assert_true(are_identical(&actual, &expected));
    }
    kith_neighbours_free(&expected);
    kith_index_free(index);
    free_matrix(&rows);
}

typedef struct {
    pthread_t thread;
    size_t n_calls, n_total;
    bool was_elsewhere;
} watcher;

/* Lets the work start, and stops it at the next report. */
static bool watch(void *context, size_t n_done, size_t n_total)
{
    watcher *self = context;
    self->was_elsewhere |= !pthread_equal(self->thread, pthread_self());
    self->n_total = n_total;
    return n_done <= n_total && ++self->n_calls < 2;
}

static void the_callback_cancels_a_search_under_way(void **state)
{
    (void)state;
    /* Left alone, this would take many minutes. */
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, 100000, 8, 2);
    kith_index *index =
        must_index(&rows, (kith_index_options){{KITH_MINKOWSKI, .p = 3}, .algorithm = KITH_BRUTE});
    watcher seen = {.thread = pthread_self()};
    kith_search_options options = {.run = {3, watch, &seen}};
    kith_neighbours actual;
    assert_int_equal(kith_index_search_radius(index, NULL, 1, &options, &actual, NULL),
                     KITH_ERR_CANCELLED);
    assert_null(actual.starts);
    assert_int_equal(seen.n_calls, 2);
    assert_int_equal(seen.n_total, rows.n_rows);
    assert_false(seen.was_elsewhere);

    assert_int_equal(kith_index_add(index, &rows, &options.run, NULL), KITH_ERR_CANCELLED);
    assert_int_equal(kith_index_describe(index).n_rows, rows.n_rows);
    kith_index_free(index);
    free_matrix(&rows);
}

static void the_thread_count_follows_the_setting_then_the_environment(void **state)
{
    (void)state;
    setenv("OMP_NUM_THREADS", "7", true);
    assert_int_equal(kith_threads_get(), 7);
    kith_threads_set(5);
    assert_int_equal(kith_threads_get(), 5);
    kith_threads_set(0);
    assert_int_equal(kith_threads_get(), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_search_one_index_at_once),
        cmocka_unit_test(the_callback_cancels_a_search_under_way),
        cmocka_unit_test(the_thread_count_follows_the_setting_then_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
