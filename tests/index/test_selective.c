/* Filters that leave few rows, or none nearby: the right lists, for little work. */
#include "base/memory.h"
#include "index/index.h"
#include "index/support.h"

#include <math.h>

enum { N_ROWS = 20000, N_QUERIES = 200, K = 5 };

typedef struct {
    kith_matrix rows, queries;
    kith_index *index, *scan;
    uint64_t allowed[N_ROWS / 64 + 1];
    size_t groups[N_ROWS + N_QUERIES];
    double keys[N_ROWS + N_QUERIES];
} selective_case;

static selective_case *start(const char *engine, data_shape shape, kith_type type, size_t n_columns,
                             kith_metric metric)
{
    selective_case *self = kith_allocate_zeroed(1, sizeof *self);
    const kith_matrix all = make_matrix(shape, type, N_ROWS + N_QUERIES, n_columns, 1);
    self->rows = kith_matrix_slice(&all, 0, N_ROWS);
    self->queries = kith_matrix_slice(&all, N_ROWS, N_QUERIES);
    self->index = must_index(&self->rows, (kith_index_options){.space.metric = metric});
    self->scan =
        must_index(&self->rows, (kith_index_options){{.metric = metric}, .algorithm = KITH_BRUTE});
    assert_string_equal(kith_index_describe(self->index).engine, engine);
    return self;
}

static void finish(selective_case *self)
{
    kith_index_free(self->index);
    kith_index_free(self->scan);
    free_matrix(&self->rows);
    free(self);
}

static kith_neighbours search(const selective_case *self, const kith_index *index,
                              kith_row_filter filter, kith_search_stats *stats)
{
    const size_t n = (size_t)N_QUERIES * K;
    kith_neighbours lists = {.k = K,
                             .rows = kith_allocate(n, sizeof(int64_t)),
                             .distances = kith_allocate(n, sizeof(double))};
    filter.query_groups = self->groups + N_ROWS;
    filter.query_keys = self->keys + N_ROWS;
    const kith_search_request request = {&self->queries, .filter = filter, .stats = stats};
    assert_int_equal(kith_search(index, &request, &lists, NULL), KITH_OK);
    return lists;
}

/* Returns the pairs measured. */
static uint64_t check(const selective_case *self, kith_row_filter filter)
{
    kith_search_stats stats;
    kith_neighbours expected = search(self, self->scan, filter, NULL);
    assert_identical(search(self, self->index, filter, &stats), &expected);
    kith_neighbours_free(&expected);
    return stats.n_measured;
}

static uint64_t count_selected(const selective_case *self, kith_row_filter filter)
{
    filter.query_groups = self->groups + N_ROWS;
    filter.query_keys = self->keys + N_ROWS;
    uint64_t n = 0;
    for (size_t query = 0; query < N_QUERIES; query++)
        for (size_t row = 0; row < N_ROWS; row++)
            n += kith_row_filter_selects(&filter, query, row);
    return n;
}

static void check_listing(selective_case *self)
{
    for (size_t i = 0; i < N_ROWS + N_QUERIES; i++) {
        self->groups[i] = kith_mix(kith_mix(i) % 900);
        self->keys[i] = i % 50 == 0 ? NAN : (double)(kith_mix(~i) % (i < N_ROWS ? 2000 : 6));
    }
    for (size_t row = 7; row < N_ROWS; row += 500)
        self->allowed[row / 64] |= (uint64_t)1 << row % 64;
    const kith_row_filter filters[] = {
        {.allowed = self->allowed},
        {.row_groups = self->groups, .within_group = true},
        {.row_keys = self->keys},
        {.row_groups = self->groups, .within_group = true, .row_keys = self->keys}};
    for (size_t i = 0; i < 4; i++) {
        for (size_t row = 0; i == 3 && row < N_ROWS; row++)
            self->keys[row] /= 400;
        assert_int_equal(check(self, filters[i]), count_selected(self, filters[i]));
    }
    finish(self);
}

static void few_rows_are_listed_and_no_others_measured(void **state)
{
    (void)state;
    check_listing(start("KD-tree", BELL, KITH_FLOAT64, 2, KITH_EUCLIDEAN));
    check_listing(start("8-bit filter", BELL, KITH_FLOAT16, 16, KITH_INNER_PRODUCT));
    check_listing(start("popcount", BELL, KITH_BIT, 12, KITH_HAMMING));
}

/* Each filter leaves a query only the half of the plane that it is not in. */
static void a_tree_skips_the_regions_that_are_left_out(void **state)
{
    (void)state;
    selective_case *self = start("KD-tree", BELL, KITH_FLOAT64, 2, KITH_EUCLIDEAN);
    for (size_t i = 0; i < N_ROWS; i++) {
        self->keys[i] = kith_matrix_value(&self->rows, i, 0);
        self->groups[i] = self->keys[i] >= 0;
        self->allowed[i / 64] |= (uint64_t)!self->groups[i] << i % 64;
    }
    for (size_t i = 0; i < N_QUERIES; i++)
        ((double *)self->queries.values)[2 * i] = 2;
    const uint64_t most = (uint64_t)N_ROWS * N_QUERIES / 30;
    assert_in_range(check(self, (kith_row_filter){.allowed = self->allowed}), 1, most);
    assert_in_range(check(self, (kith_row_filter){.row_keys = self->keys}), 1, most);
    assert_in_range(
        check(self, (kith_row_filter){.row_groups = self->groups, .within_group = true}), 1, most);
    for (size_t i = 0; i < N_QUERIES; i++)
        self->groups[N_ROWS + i] = 1;
    assert_in_range(check(self, (kith_row_filter){.row_groups = self->groups}), 1, most);
    finish(self);
}

/* The public options go by row number, also once removed rows have been erased. */
static void options_allow_and_exclude_by_number(void **state)
{
    (void)state;
    enum { N_EXCLUDED = 300, N_LISTED = N_EXCLUDED + K, N_REMOVED = N_ROWS / 4 };
    selective_case *self = start("8-bit filter", BELL, KITH_FLOAT32, 16, KITH_COSINE);
    static int64_t removed[N_REMOVED], excluded[N_QUERIES * N_EXCLUDED], starts[N_QUERIES + 1];
    for (size_t i = 0; i < N_REMOVED; i++)
        removed[i] = 4 * (int64_t)i;
    assert_int_equal(kith_index_remove(self->index, removed, N_REMOVED, NULL), KITH_OK);
    assert_int_equal(kith_index_mark_removed(self->scan, removed, N_REMOVED, NULL), KITH_OK);
    assert_int_equal(self->index->n_erased, N_REMOVED);
    for (size_t i = 0; i <= N_ROWS / 64; i++)
        self->allowed[i] = kith_mix(i);
    kith_search_options options = {.allowed = self->allowed};
    kith_neighbours all = must_search(self->scan, &self->queries, N_LISTED, options);
    for (size_t query = 0; query < N_QUERIES; query++) {
        const size_t n = query * N_EXCLUDED / N_QUERIES;
        memcpy(excluded + starts[query], all.rows + query * N_LISTED, n * sizeof *excluded);
        starts[query + 1] = starts[query] + (int64_t)n;
    }
    options.excluded = excluded;
    options.excluded_starts = starts;
    kith_neighbours rest = must_search(self->index, &self->queries, K, options);
    for (size_t query = 0; query < N_QUERIES; query++)
        assert_memory_equal(rest.rows + query * K,
                            all.rows + query * N_LISTED + (starts[query + 1] - starts[query]),
                            K * sizeof *rest.rows);
    kith_neighbours_free(&rest);
    kith_neighbours_free(&all);

    static const uint64_t two[N_ROWS / 64 + 1] = {0x30}; /* of which row 4 is removed */
    rest = must_search(self->index, &self->queries, 3, (kith_search_options){.allowed = two});
    assert_memory_equal(rest.rows, ((int64_t[]){5, -1, -1, 5}), 4 * sizeof *rest.rows);
    assert_true(rest.distances[0] <= 2 && rest.distances[2] == INFINITY);
    kith_neighbours_free(&rest);
    finish(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_rows_are_listed_and_no_others_measured),
        cmocka_unit_test(a_tree_skips_the_regions_that_are_left_out),
        cmocka_unit_test(options_allow_and_exclude_by_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
