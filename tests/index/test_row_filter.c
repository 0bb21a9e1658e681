/* Every row filter in every exact engine, against filtering a list of all rows. */
#include <assert.h>

#include "base/memory.h"
#include "index/batches.h"
#include "index/index.h"
#include "index/support.h"

#include <math.h>
#include <string.h>

enum { MAX_ROWS = 8300, MAX_QUERIES = 400, MAX_COLUMNS = 100, MAX_EXCLUDED = 14 };

/* A set of these says which tests a filter has. */
enum {
    ALLOWED = 1,
    EXCLUDED = 2,
    EXCLUDED_LISTS = 4,
    GROUPS = 8,
    WITHIN_GROUP = 16,
    KEYS = 32,
    NO_DUPLICATES = 64,
    N_SETS = 128,
};

typedef struct {
    kith_index *index;
    kith_matrix queries;
    bool are_own;
    kith_neighbours all; /* every row that is not removed, by the plain scan */
    kith_random random;
    uint64_t allowed[MAX_ROWS / 64 + 1];
    int64_t excluded[MAX_QUERIES * MAX_EXCLUDED], excluded_starts[MAX_QUERIES + 1];
    size_t row_groups[MAX_ROWS], query_groups[MAX_QUERIES];
    double row_keys[MAX_ROWS], query_keys[MAX_QUERIES];
} filter_case;

static size_t below(filter_case *self, size_t n)
{
    return kith_random_below(&self->random, n);
}

/* Rows that are excluded are near ones, so that it matters. */
static kith_row_filter draw_filter(filter_case *self, unsigned tests)
{
    const size_t rarity = (size_t[]){2, 20, 700}[below(self, 3)];
    memset(self->allowed, 0, sizeof self->allowed);
    for (size_t row = 0; row < MAX_ROWS; row++) {
        self->allowed[row / 64] |= (uint64_t)(below(self, rarity) == 0) << row % 64;
        self->row_groups[row] = below(self, rarity);
        self->row_keys[row] = (double)below(self, rarity);
    }
    for (size_t query = 0, n = 0; query < self->queries.n_rows; query++) {
        const int64_t *nearest = kith_neighbours_of(&self->all, query).rows;
        for (size_t i = tests & EXCLUDED_LISTS ? below(self, MAX_EXCLUDED + 1) : 1; i > 0; i--)
            self->excluded[n++] = below(self, 9) ? nearest[below(self, 20)] : -1;
        self->excluded_starts[query + 1] = (int64_t)n;
        self->query_groups[query] = self->row_groups[nearest[0]];
        self->query_keys[query] = (double)below(self, 4);
    }
    return (kith_row_filter){
        .allowed = tests & ALLOWED ? self->allowed : NULL,
        .excluded = tests & (EXCLUDED | EXCLUDED_LISTS) ? self->excluded : NULL,
        .excluded_starts = tests & EXCLUDED_LISTS ? self->excluded_starts : NULL,
        .row_groups = tests & (GROUPS | WITHIN_GROUP) ? self->row_groups : NULL,
        .query_groups = self->query_groups,
        .within_group = tests & WITHIN_GROUP,
        .row_keys = tests & KEYS ? self->row_keys : NULL,
        .query_keys = self->query_keys,
        .without_duplicates = tests & NO_DUPLICATES};
}

static bool is_left_out(const filter_case *self, unsigned tests, size_t query, size_t row,
                        double distance)
{
    bool is_excluded = false;
    for (int64_t i = self->excluded_starts[query]; i < self->excluded_starts[query + 1]; i++)
        is_excluded |= self->excluded[i] == (int64_t)row;
    bool is_in_group = self->row_groups[row] == self->query_groups[query];
    return (self->are_own && row == query) ||
           (tests & ALLOWED && !(self->allowed[row / 64] >> row % 64 & 1)) ||
           (tests & (EXCLUDED | EXCLUDED_LISTS) && is_excluded) ||
           (tests & WITHIN_GROUP ? !is_in_group : tests & GROUPS && is_in_group) ||
           (tests & KEYS && self->row_keys[row] >= self->query_keys[query]) ||
           (tests & NO_DUPLICATES && distance == 0);
}

/* Returns the length of the list. */
static size_t check_list(const filter_case *self, unsigned tests, const kith_batches *batches,
                         size_t i)
{
    const size_t query = batches->first + i;
    const kith_neighbours all = kith_neighbours_of(&self->all, query);
    const kith_neighbours actual = kith_neighbours_of(&batches->lists, i);
    size_t n = 0;
    const double radius = batches->k && !batches->is_capped ? INFINITY : batches->radius;
    for (size_t j = 0; j < all.k && (!batches->k || n < batches->k) && all.distances[j] <= radius;
         j++) {
        if (is_left_out(self, tests, query, (size_t)all.rows[j], all.distances[j]))
            continue;
        assert_true(n < actual.k);
        assert_int_equal(actual.rows[n], all.rows[j]);
        assert_true(actual.distances[n++] == all.distances[j]);
    }
    assert_int_equal(actual.k, n);
    return n;
}

static void check_filter(filter_case *self, unsigned tests)
{
    kith_job job;
    kith_job_start(&job, &(kith_run){.n_threads = 1 + below(self, 3)}, self->queries.n_rows);
    kith_batches batches = {self->index, &self->queries, self->are_own, .job = &job};
    batches.k = (size_t[]){0, 1, 7, 40}[below(self, 4)];
    batches.radius = self->all.distances[30];
    batches.is_capped = below(self, 3) == 0;
    batches.filter = draw_filter(self, tests);
    batches.memory_bytes = below(self, 2); /* one batch, or the smallest ones */
    kith_status status = KITH_OK;
    size_t n_done = 0;
    while (kith_batches_next(&batches, &status, NULL)) {
        assert_int_equal(batches.first, n_done);
        bool is_uneven = batches.k == 0;
        for (size_t i = 0; i < batches.lists.n_queries; i++, n_done++)
            is_uneven |= check_list(self, tests, &batches, i) < batches.k;
        assert_int_equal(batches.lists.starts != NULL, is_uneven);
    }
    kith_batches_close(&batches);
    assert_int_equal(status, KITH_OK);
    assert_int_equal(n_done, self->queries.n_rows);
}

/* No test, each alone, and some together. */
static void check_filters(filter_case *self, const kith_index *scan)
{
    const kith_index_info info = kith_index_describe(scan);
    self->all =
        must_search(scan, &self->queries, info.n_rows - info.n_removed, (kith_search_options){0});
    assert(self->all.distances);
    check_filter(self, 0);
    for (unsigned tests = 1; tests < N_SETS; tests *= 2) {
        check_filter(self, tests);
        check_filter(self, tests | (unsigned)below(self, N_SETS));
    }
    kith_neighbours_free(&self->all);
}

/* With no `n_queries`, the rows are searched against each other. Otherwise some queries are rows,
 * and some are new. The second round has two segments, and removed rows. */
static void check_engine(const char *engine, const kith_matrix *all, size_t n_queries,
                         kith_index_options options, uint64_t seed)
{
    static filter_case self;
    const size_t n_rows = all->n_rows - n_queries / 2, n_first = n_queries ? n_rows - 40 : n_rows;
    const kith_matrix rows = kith_matrix_slice(all, 0, n_first);
    const kith_matrix added = kith_matrix_slice(all, n_first, n_rows - n_first);
    self = (filter_case){must_index(&rows, options), rows, n_queries == 0, .random = {seed}};
    if (n_queries)
        self.queries = kith_matrix_slice(all, all->n_rows - n_queries, n_queries);
    if (engine)
        assert_string_equal(kith_index_describe(self.index).engine, engine);
    kith_index *scan =
        must_index(&rows, (kith_index_options){options.space, .algorithm = KITH_BRUTE});
    check_filters(&self, scan);

    for (size_t i = 0; i < 2; i++) {
        kith_index *index = i ? scan : self.index;
        assert_int_equal(kith_index_add(index, &added, NULL, NULL), KITH_OK);
        for (int64_t row = 1; row < (int64_t)n_rows; row += 3)
            assert_int_equal(kith_index_mark_removed(index, &row, 1, NULL), KITH_OK);
    }
    check_filters(&self, scan);
    kith_index_free(scan);
    kith_index_free(self.index);
}

static void every_algorithm_filters_in_every_space(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6 * (uint64_t)KITH_N_METRICS; seed++) {
        double weights[MAX_COLUMNS];
        bool is_category[MAX_COLUMNS];
        kith_index_options options = {make_space(seed, MAX_COLUMNS, weights, is_category),
                                      KITH_BRUTE + (kith_algorithm)(seed / KITH_N_METRICS / 2),
                                      .borrow = seed / KITH_N_METRICS % 2,
                                      .isa = kith_isas[seed % kith_n_isas].name};
        const size_t n_columns = options.space.metric == KITH_HAVERSINE ? 2 : 3 + seed % 9;
        const bool are_own = kith_mix(seed) % 4 == 0;
        kith_matrix all = make_matrix(seed % N_SHAPES, kith_mix(~seed) % (KITH_BIT + 1),
                                      are_own ? 150 : 2100, n_columns, seed);
        check_engine(NULL, &all, are_own ? 0 : 20, options, seed);
        free_matrix(&all);
    }
}

static void each_kind_of_codes_filters(void **state)
{
    (void)state;
    const struct {
        const char *engine;
        data_shape shape;
        size_t n_rows, n_columns;
    } kinds[] = {{"8-bit filter", BELL, 2500, 21},
                 {"float32 filter", FAR_CLUSTERS, 2500, 21},
                 {"projection filter", LOW_RANK, MAX_ROWS, MAX_COLUMNS}};
    for (size_t i = 0; i < 3; i++) {
        kith_matrix all =
            make_matrix(kinds[i].shape, KITH_FLOAT64, kinds[i].n_rows, kinds[i].n_columns, i);
        check_engine(kinds[i].engine, &all, 18, (kith_index_options){.algorithm = KITH_FILTER}, i);
        free_matrix(&all);
    }
}

static void the_inverted_index_filters(void **state)
{
    (void)state;
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN, KITH_COSINE, KITH_INNER_PRODUCT,
                                   KITH_JACCARD};
    for (uint64_t seed = 0; seed < 10; seed++) {
        kith_matrix dense = make_matrix(GRID, KITH_UINT8, seed < 5 ? 600 : 150, 30, seed);
        for (size_t i = 0; i < dense.n_rows * dense.n_columns; i++)
            if (kith_mix(i) % 10)
                ((uint8_t *)dense.values)[i] = 0;
        kith_matrix all = make_sparse(&dense);
        check_engine("inverted index", &all, seed < 5 ? 20 : 0,
                     (kith_index_options){.space.metric = metrics[seed % 5]}, seed);
        free((void *)all.row_starts);
        free_matrix(&dense);
    }
}

static void blocks_filter(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        const bool are_own = seed % 2;
        kith_matrix all = make_matrix(seed < 2 ? BELL : DUPLICATES, KITH_FLOAT32,
                                      are_own ? MAX_QUERIES : 900, 8, seed);
        check_engine("blocks, indexed as they are searched", &all, are_own ? 0 : 24,
                     (kith_index_options){.borrow = true, .memory_bytes = 1000}, seed);
        free_matrix(&all);
    }
}

static void threads_that_share_the_rows_filter(void **state)
{
    (void)state;
    kith_matrix all = make_matrix(BELL, KITH_FLOAT32, MAX_ROWS, MAX_COLUMNS, 1);
    kith_matrix two = kith_matrix_slice(&all, 0, 2);
    kith_index_options options = {{KITH_MINKOWSKI, .p = 3}, .algorithm = KITH_BRUTE};
    for (; options.algorithm <= KITH_FILTER; options.algorithm++) {
        kith_index *index = must_index(&all, options);
        kith_search_stats stats;
        kith_neighbours lists = must_search(
            index, &two, 40, (kith_search_options){.stats = &stats, .run.n_threads = 2});
        assert_int_equal(stats.n_row_parts, 2);
        kith_neighbours_free(&lists);
        kith_index_free(index);
        check_engine(NULL, &all, 2, options, 1);
    }
    free_matrix(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_filters_in_every_space),
        cmocka_unit_test(each_kind_of_codes_filters),
        cmocka_unit_test(the_inverted_index_filters),
        cmocka_unit_test(blocks_filter),
        cmocka_unit_test(threads_that_share_the_rows_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
