/* Each allocation of building and searching fails in turn. The sanitizers watch for leaks. */
#include "index/support.h"

#include <errno.h>
#include <string.h>

/* Allocations that still succeed before one fails; negative for all. The calls have one thread. */
static long n_granted = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_posix_memalign(void **memory, size_t alignment, size_t n_bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t n_bytes);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t n_bytes)
{
    return n_granted-- == 0 ? ENOMEM : __real_posix_memalign(memory, alignment, n_bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void fail_each_allocation(const kith_matrix *rows, const kith_matrix *queries,
                                 kith_index_options options)
{
    options.run.n_threads = 1;
    const kith_search_options search = {.run = options.run};
    kith_index *index = must_index(rows, options);
    kith_neighbours expected = must_search_radius(index, queries, 0.5, search);
    kith_index_free(index);
    bool has_failed = true;
    for (long n = 0; has_failed; n++) {
        kith_error error;
        kith_neighbours actual;
        n_granted = n;
        kith_status status = kith_index_create(rows, &options, &index, &error);
        if (!status)
            status = kith_index_search_radius(index, queries, 0.5, &search, &actual, &error);
        has_failed = n_granted < 0;
        n_granted = -1;
        kith_index_free(index);
        assert_true(has_failed || n > 3);
        if (!status) {
            assert_identical(actual, &expected);
            continue;
        }
        assert_int_equal(status, KITH_ERR_MEMORY);
        assert_non_null(strstr(error.message, "no memory"));
    }
    kith_neighbours_free(&expected);
}

static void a_lack_of_memory_is_an_error_or_harmless(void **state)
{
    (void)state;
    const data_shape shapes[] = {BELL, DUPLICATES, FAR_CLUSTERS};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        kith_matrix rows = make_matrix(shapes[i], KITH_FLOAT64, 2100, 6, i);
        const kith_matrix queries = kith_matrix_slice(&rows, 0, 20), sparse = make_sparse(&rows);
        for (kith_algorithm algorithm = KITH_BRUTE; algorithm <= KITH_KDTREE; algorithm++)
            fail_each_allocation(&rows, &queries, (kith_index_options){.algorithm = algorithm});
        fail_each_allocation(&rows, &queries,
                             (kith_index_options){.borrow = true, .memory_bytes = 200000});
        fail_each_allocation(&sparse, &queries, (kith_index_options){0});
        free((void *)sparse.row_starts);
        free_matrix(&rows);
    }
}

/* Every few allocations, as a build takes a while. The large k takes the search by bounds. */
static void the_cells_come_to_no_harm_either(void **state)
{
    (void)state;
    enum { K = 12, N_QUERIES = 4 };
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, 8200, 12, 1);
    const kith_matrix queries = kith_matrix_slice(&rows, 0, N_QUERIES);
    const kith_index_options options = {
        {.metric = KITH_COSINE}, KITH_IVF, .run.n_threads = 1, .approximate = {0.5, 2, 0}};
    const kith_search_options search = {.run = options.run};
    kith_index *index = must_index(&rows, options), *other;
    assert_true(kith_index_describe(index).is_approximate);
    kith_neighbours expected = must_search(index, &queries, K, search);
    for (long n = 0, n_finished = 0; n_finished < 2; n++) {
        int64_t found[N_QUERIES * K];
        double distances[N_QUERIES * K];
        n_granted = n;
        kith_status status = kith_index_search(index, &queries, K, &search, found, distances, NULL);
        n_finished = n_granted >= 0;
        assert_true(status ? status == KITH_ERR_MEMORY
                           : are_identical(&(kith_neighbours){N_QUERIES, K, NULL, found, distances},
                                           &expected));
        n_granted = n * n / 16 + n;
        status = kith_index_create(&rows, &options, &other, NULL);
        n_finished += n_granted >= 0;
        n_granted = -1;
        assert_true(status ? status == KITH_ERR_MEMORY : kith_index_describe(other).is_approximate);
        kith_index_free(other);
    }
    kith_neighbours_free(&expected);
    kith_index_free(index);
    free_matrix(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_lack_of_memory_is_an_error_or_harmless),
                                       cmocka_unit_test(the_cells_come_to_no_harm_either)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
