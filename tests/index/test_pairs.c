/* The neighbours of all rows, with each pair multiplied once. */
#include "index/index.h"
#include "index/support.h"

typedef struct {
    const char *engine;
    kith_type type;
    kith_metric metric;
    size_t n_rows, n_columns, k;
    size_t rank;   /* of the part that is strong, if any */
    size_t copies; /* one row in so many is a copy of another, and a few are zero */
    bool has_groups;
} pair_case;

static kith_matrix make_rows(const pair_case *self)
{
    kith_matrix rows = make_matrix(BELL, self->type, self->n_rows, self->n_columns, 1);
    for (size_t i = 0; i < self->n_rows; i++) {
        void *row = (void *)kith_matrix_row(&rows, i);
        for (size_t j = self->rank; self->rank && j < self->n_columns; j++)
            kith_value_set(row, self->type, j,
                           kith_value_get(row, self->type, j % self->rank) +
                               0.1 * kith_value_get(row, self->type, j));
        if (self->copies && i % self->copies == 1)
            memcpy(row, kith_matrix_row(&rows, i / 100 * 100), kith_matrix_stride(&rows));
        if (self->copies && i % 1000 == 7)
            memset(row, 0, kith_matrix_stride(&rows));
    }
    return rows;
}

static kith_neighbours search(const kith_index *index, kith_search_request request, size_t n,
                              size_t k)
{
    kith_neighbours lists = {
        .k = k, .rows = calloc(n * k, sizeof(int64_t)), .distances = calloc(n * k, sizeof(double))};
    assert_int_equal(kith_search(index, &request, &lists, NULL), KITH_OK);
    return lists;
}

static bool goes_by_pairs(const kith_index *index, size_t k)
{
    kith_job job;
    kith_job_start(&job, NULL, 0);
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    kith_pair_lists found = {.k = k + 1};
    assert_int_equal(index->segments->engine->search_pairs(index->segments, &job, &memory, &found),
                     KITH_OK);
    return found.lists;
}

/* Given as queries, the same rows take the usual way, which the other tests hold to the scan. */
static void check_case(const pair_case *self)
{
    kith_matrix rows = make_rows(self);
    KITH_SCOPED_BLOCK size_t *groups = kith_allocate(self->n_rows, sizeof *groups);
    for (size_t i = 0; i < self->n_rows; i++)
        groups[i] = i % 1000 == 7 ? 0 : i / 100 % 7;
    const kith_row_filter filter = {.row_groups = self->has_groups ? groups : NULL,
                                    .query_groups = self->has_groups ? groups : NULL};
    kith_neighbours expected = {0};
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        const bool is_slow = kith_isas[isa].kernels == &kith_kernels_portable;
        if (!kith_isas[isa].is_supported() || (is_slow && expected.rows && !self->has_groups))
            continue;
        kith_index *index = must_index(&rows, (kith_index_options){{.metric = self->metric},
                                                                   .borrow = isa % 2,
                                                                   .isa = kith_isas[isa].name});
        assert_string_equal(kith_index_describe(index).engine, self->engine);
        if (!expected.rows) {
            expected =
                search(index, (kith_search_request){&rows, .are_own = true, .filter = filter},
                       self->n_rows, self->k);
            assert_true(goes_by_pairs(index, self->k));
        }
        for (size_t n_threads = is_slow ? 3 : 1; n_threads <= 3; n_threads += 2)
            assert_identical(
                search(index, (kith_search_request){.filter = filter, .run.n_threads = n_threads},
                       self->n_rows, self->k),
                &expected);
        kith_index_free(index);
    }
    kith_neighbours_free(&expected);
    free_matrix(&rows);
}

static void pairs_give_the_lists_that_queries_do(void **state)
{
    (void)state;
    const pair_case cases[] = {
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 3001, 200, .k = 3},
        {"8-bit filter", KITH_FLOAT16, KITH_COSINE, 4500, 200, 4, .copies = 3, .has_groups = true},
        {"8-bit filter", KITH_FLOAT64, KITH_COSINE, 4100, 256, 6, .copies = 5},
        {"8-bit filter", KITH_BIT, KITH_SQEUCLIDEAN, 5200, 500, .k = 33},
        {"projection filter", KITH_FLOAT32, KITH_EUCLIDEAN, 9000, 224, 4, .rank = 90},
    };
    /* ThreadSanitizer takes minutes for the rest, whose threads meet in the same places. */
    for (size_t i = 0; i < (IS_UNDER_TSAN ? 1 : sizeof cases / sizeof *cases); i++)
        check_case(&cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_give_the_lists_that_queries_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
