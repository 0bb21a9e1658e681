/* The neighbours of all rows, with each pair multiplied once. */
#include "index/engines/quantized/pair_codes.h"
#include "index/engines/quantized/pair_order.h"
#include "index/index.h"
#include "index/support.h"

enum { MOST_COLUMNS = 500 };

typedef struct {
    const char *engine;
    kith_type type;
    kith_metric metric;
    size_t n_rows, n_columns, k;
    size_t rank;   /* of the part that is strong, if any */
    size_t copies; /* one row in so many is a copy of another, and a few are zero */
    bool has_groups;
    size_t n_close;    /* rows that the codes cannot tell apart */
    size_t n_levels;   /* of a category in the first column; the codes confuse some of so many */
    size_t n_rare;     /* of the last columns, which nearly always have one value */
    double rare_scale; /* of their departures, which are merged only if it is small */
} pair_case;

static kith_matrix make_rows(const pair_case *self)
{
    kith_matrix rows = make_matrix(BELL, self->type, self->n_rows, self->n_columns, 1);
    const double usual = self->metric == KITH_COSINE ? 0 : 5;
    for (size_t i = 0; i < self->n_rows; i++) {
        void *row = (void *)kith_matrix_row(&rows, i);
        for (size_t j = self->rank; self->rank && j < self->n_columns; j++)
            kith_value_set(row, self->type, j,
                           kith_value_get(row, self->type, j % self->rank) +
                               0.1 * kith_value_get(row, self->type, j));
        if (self->copies && i % self->copies == 1)
            memcpy(row, kith_matrix_row(&rows, i / 100 * 100), kith_matrix_stride(&rows));
        for (size_t j = 0; i < self->n_close && j < self->n_columns; j++)
            kith_value_set(row, self->type, j, 1 + 1e-4 * kith_value_get(row, self->type, j));
        for (size_t j = self->n_columns - self->n_rare; j < self->n_columns; j++) {
            const double value = kith_value_get(row, self->type, j);
            kith_value_set(row, self->type, j,
                           usual + (fabs(value) > 2.6) * self->rare_scale * value);
        }
        if (self->n_levels)
            kith_value_set(row, self->type, 0, (double)(i % self->n_levels));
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

/* Nearly every guess must hold, unless the codes are misleading. */
static void check_way(const pair_case *self, const kith_index *index)
{
    kith_job job;
    kith_job_start(&job, NULL, 0);
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    kith_pair_lists found = {.k = self->k + 1, .memory_bytes = 256 * index->n_rows};
    assert_int_equal(index->segments->engine->search_pairs(index->segments, &job, &memory, &found),
                     KITH_OK);
    assert_null(found.lists);
    assert_int_equal(kith_arena_bytes(&memory), 0);
    found.memory_bytes = 0;
    assert_int_equal(index->segments->engine->search_pairs(index->segments, &job, &memory, &found),
                     KITH_OK);
    assert_non_null(found.lists);
    kith_pair_codes codes;
    assert_int_equal(kith_pair_codes_make(index->segments, &job, &memory, &codes), KITH_OK);
    const bool merges_columns = codes.tiles.width < self->n_columns;
    assert_int_equal(merges_columns, self->n_rare > 0 && self->rare_scale < 1);
    if (self->n_levels)
        assert_true(found.n_searched_again > 0);
    else
        assert_in_range(found.n_searched_again, 0, self->n_rows / 20);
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
    const bool is_category[MOST_COLUMNS] = {true};
    double weights[MOST_COLUMNS];
    for (size_t j = 0; j < MOST_COLUMNS; j++)
        weights[j] = j == 0 ? 8 : 1;
    const kith_space space = {self->metric, .weights = self->n_levels ? weights : NULL,
                              .is_category = self->n_levels ? is_category : NULL};
    kith_neighbours expected = {0};
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        const bool is_slow = kith_isas[isa].kernels == &kith_kernels_portable;
        if (!kith_isas[isa].is_supported() || (is_slow && expected.rows && !self->has_groups))
            continue;
        kith_index *index = must_index(
            &rows, (kith_index_options){space, .borrow = isa % 2, .isa = kith_isas[isa].name});
        assert_string_equal(kith_index_describe(index).engine, self->engine);
        if (!expected.rows) {
            expected =
                search(index, (kith_search_request){&rows, .are_own = true, .filter = filter},
                       self->n_rows, self->k);
            check_way(self, index);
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
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 3001, 200, .k = 3, .n_close = 150},
        {"8-bit filter", KITH_FLOAT16, KITH_COSINE, 4500, 200, 4, .copies = 3, .has_groups = true},
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 3500, 100, 4, .has_groups = true,
         .n_close = 250},
        {"8-bit filter", KITH_FLOAT64, KITH_COSINE, 4100, 256, 6, .copies = 5, .n_rare = 120,
         .rare_scale = 0.9},
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 3000, 100, 3, .n_levels = 1000},
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 2500, 150, 3, .n_rare = 90,
         .rare_scale = 0.9},
        {"8-bit filter", KITH_FLOAT32, KITH_EUCLIDEAN, 2500, 150, 3, .n_rare = 90, .rare_scale = 6},
        {"8-bit filter", KITH_BIT, KITH_SQEUCLIDEAN, 5200, 500, .k = 33},
        {"projection filter", KITH_FLOAT32, KITH_EUCLIDEAN, 9000, 224, 4, .rank = 90},
    };
    /* ThreadSanitizer takes minutes for the rest, whose threads meet in the same places. */
    for (size_t i = 0; i < (IS_UNDER_TSAN ? 1 : sizeof cases / sizeof *cases); i++)
        check_case(&cases[i]);
}

static void the_order_brings_a_cluster_together(void **state)
{
    (void)state;
    enum { N_ROWS = 4000, WIDTH = 200, N_CLUSTERS = 4 };
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, N_ROWS, WIDTH, 1);
    for (size_t i = 0; i < N_ROWS; i++)
        for (size_t j = i % N_CLUSTERS; j < WIDTH; j += N_CLUSTERS)
            ((float *)kith_matrix_row(&rows, i))[j] += 4;
    kith_index *index = must_index(&rows, (kith_index_options){0});
    assert_null(index->segments->rows);
    kith_job job;
    kith_job_start(&job, NULL, 0);
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    kith_segment view;
    assert_int_equal(kith_order_for_pairs(index->segments, &job, &memory, &view), KITH_OK);
    size_t n_steps_across = 0;
    for (size_t i = 1; i < N_ROWS; i++)
        n_steps_across += view.rows[i] % N_CLUSTERS != view.rows[i - 1] % N_CLUSTERS;
    assert_in_range(n_steps_across, N_CLUSTERS - 1, N_ROWS / 100);
    kith_index_free(index);
    free_matrix(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_give_the_lists_that_queries_do),
                                       cmocka_unit_test(the_order_brings_a_cluster_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
