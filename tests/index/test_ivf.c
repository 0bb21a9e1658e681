#include "base/memory.h"
#include "index/batches.h"
#include "index/index.h"
#include "index/support.h"
#include "kernels/kernels.h"

#include <math.h>

enum { N_ROWS = 16000, N_QUERIES = 1000, N_COLUMNS = 40, N_TOPICS = 60, K = 10 };

typedef struct {
    kith_matrix all, rows, queries;
    kith_index *exact, *cells;
} ivf_fixture;

/* Topics that overlap, and vary in how wide they are. Row i is of topic i % N_TOPICS. */
static kith_matrix make_topics(kith_type type, uint64_t seed)
{
    const size_t n = N_ROWS + N_QUERIES;
    kith_matrix noise = make_matrix(BELL, KITH_FLOAT64, n, N_COLUMNS, seed);
    kith_matrix centres = make_matrix(BELL, KITH_FLOAT64, N_TOPICS, N_COLUMNS, seed + 1);
    kith_matrix rows = make_matrix(BELL, type, n, N_COLUMNS, 0);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < N_COLUMNS; j++) {
            const double value = kith_matrix_value(&centres, i % N_TOPICS, j) +
                                 kith_matrix_value(&noise, i, j) * (0.5 + (double)(i % 4) / 6);
            const double whole = fmax(fmin(rint(16 * value), 127), -127);
            kith_value_set((void *)kith_matrix_row(&rows, i), type, j,
                           type == KITH_BIT     ? value > 0
                           : type == KITH_UINT8 ? whole + 128
                           : type == KITH_INT8  ? whole
                                                : value);
        }
    free_matrix(&noise);
    free_matrix(&centres);
    return rows;
}

static kith_index_options by_cells(kith_metric metric, double recall)
{
    return (kith_index_options){{.metric = metric}, KITH_IVF, .approximate = {recall, K, 0}};
}

static int set_up(void **state)
{
    static ivf_fixture self;
    self.all = make_topics(KITH_FLOAT32, 1);
    self.rows = kith_matrix_slice(&self.all, 0, N_ROWS);
    self.queries = kith_matrix_slice(&self.all, N_ROWS, N_QUERIES);
    self.exact = must_index(&self.rows, (kith_index_options){0});
    self.cells = must_index(&self.rows, by_cells(KITH_EUCLIDEAN, 0.9));
    *state = &self;
    return 0;
}

static int tear_down(void **state)
{
    ivf_fixture *self = *state;
    kith_index_free(self->exact);
    kith_index_free(self->cells);
    free_matrix(&self->all);
    return 0;
}

static const kith_search_options plain = {0};

/* Also checks that lists are in order, so that no row comes twice, and that a true neighbour has
 * its true distance. */
static double recall_with(const kith_index *cells, const kith_index *exact,
                          const kith_matrix *queries, size_t k, kith_search_options options)
{
    assert_string_equal(kith_index_describe(cells).engine, "IVF");
    kith_neighbours actual = must_search(cells, queries, k, options),
                    truth = must_search(exact, queries, k, options);
    size_t n_found = 0;
    for (size_t i = 0; i < actual.n_queries * k; i++) {
        assert_true(i % k == 0 || actual.distances[i] > actual.distances[i - 1] ||
                    (actual.distances[i] == actual.distances[i - 1] &&
                     actual.rows[i] > actual.rows[i - 1]));
        assert_true(actual.rows[i] >= 0 && actual.distances[i] >= truth.distances[i]);
        assert_true(!options.allowed || kith_bit_is_set(options.allowed, (size_t)actual.rows[i]));
        for (size_t j = i - i % k; j < i - i % k + k; j++)
            assert_true(actual.rows[i] != truth.rows[j] ||
                        actual.distances[i] == truth.distances[j]);
        n_found += actual.distances[i] <= truth.distances[i - i % k + k - 1];
    }
    const double recall = (double)n_found / (double)(actual.n_queries * k);
    kith_neighbours_free(&actual);
    kith_neighbours_free(&truth);
    return recall;
}

static void check_recall(const kith_matrix *all, kith_index_options options)
{
    const kith_matrix rows = kith_matrix_slice(all, 0, N_ROWS),
                      queries = kith_matrix_slice(all, N_ROWS, N_QUERIES);
    kith_index *cells = must_index(&rows, options),
               *exact = must_index(&rows, (kith_index_options){.space = options.space});
    const double recall = recall_with(cells, exact, &queries, K, plain);
    assert_true(recall >= options.approximate.recall - 0.01 && recall < 1);
    assert_true(fabs(recall - kith_index_describe(cells).recall) < 0.03);
    assert_true(kith_index_describe(cells).is_approximate && !kith_index_describe(cells).why_exact);
    kith_index_free(cells);
    kith_index_free(exact);
}

static void every_metric_and_type_gets_its_recall(void **state)
{
    (void)state;
    const kith_type types[] = {KITH_FLOAT64, KITH_FLOAT32, KITH_FLOAT16, KITH_BFLOAT16,
                               KITH_UINT8,   KITH_INT8,    KITH_BIT};
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_INNER_PRODUCT, KITH_COSINE,
                                   KITH_SQEUCLIDEAN};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        kith_matrix all = make_topics(types[i], 10 * i);
        check_recall(&all, by_cells(metrics[i % 4], i % 2 ? 0.8 : 0.95));
        free_matrix(&all);
    }
}

static void gaussian_rows_get_their_recall(void **state)
{
    (void)state;
    kith_matrix all = make_matrix(BELL, KITH_FLOAT32, N_ROWS + N_QUERIES, 24, 3);
    check_recall(&all, by_cells(KITH_EUCLIDEAN, 0.8));
    check_recall(&all, by_cells(KITH_COSINE, 0.95));
    free_matrix(&all);
}

static void the_recall_holds_beyond_what_was_calibrated(void **state)
{
    const ivf_fixture *self = *state;
    const kith_matrix some = kith_matrix_slice(&self->queries, 0, 200);
    assert_true(recall_with(self->cells, self->exact, &self->queries, 1, plain) >= 0.89);
    assert_true(recall_with(self->cells, self->exact, &some, 100, plain) >= 0.89);
    const double of_own_rows = recall_with(self->cells, self->exact, NULL, K, plain);
    assert_true(of_own_rows >= 0.89 && of_own_rows < 1);
    /* Queries of other topics. Those of one seed vary by as much as the allowance. */
    double of_others = 0;
    for (uint64_t seed = 50; seed < 100; seed += 10) {
        kith_matrix others = make_topics(KITH_FLOAT32, seed);
        others.n_rows = N_QUERIES;
        of_others += recall_with(self->cells, self->exact, &others, K, plain) / 5;
        free_matrix(&others);
    }
    assert_true(of_others >= 0.89);
}

/* Rows have near or loose copies, as in augmented data, and no query has. Every `single`th family
 * is one row. */
static void families_of_rows_keep_the_recall(void **state)
{
    (void)state;
    const struct {
        size_t size, single;
        float noise;
        kith_metric metric;
    } cases[] = {{K - 1, N_ROWS, 0.05F, KITH_EUCLIDEAN},     {K - 1, N_ROWS, 0.2F, KITH_COSINE},
                 {K - 1, N_ROWS, 0.05F, KITH_INNER_PRODUCT}, {K + 2, 3, 0.15F, KITH_SQEUCLIDEAN},
                 {K + 2, N_ROWS, 0.45F, KITH_EUCLIDEAN},     {30, N_ROWS, 0.6F, KITH_EUCLIDEAN}};
    enum { WIDTH = 24 };
    kith_matrix noise = make_matrix(BELL, KITH_FLOAT32, N_ROWS, WIDTH, 4);
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        kith_matrix all = make_matrix(BELL, KITH_FLOAT32, N_ROWS + N_QUERIES, WIDTH, 3);
        float *values = (float *)all.values;
        for (size_t first = 0, family = 1, size; first < N_ROWS; first += size, family++) {
            size = kith_min(family % cases[c].single ? cases[c].size : 1, N_ROWS - first);
            for (size_t i = (first + size) * WIDTH; i-- > first * WIDTH;)
                values[i] = values[first * WIDTH + i % WIDTH] +
                            cases[c].noise * ((const float *)noise.values)[i];
        }
        const kith_matrix rows = kith_matrix_slice(&all, 0, N_ROWS),
                          queries = kith_matrix_slice(&all, N_ROWS, N_QUERIES);
        const kith_index_options options = by_cells(cases[c].metric, 0.8);
        kith_index *cells = must_index(&rows, options),
                   *exact = must_index(&rows, (kith_index_options){.space = options.space});
        assert_true(recall_with(cells, exact, &queries, K, plain) >= 0.79);
        kith_index_free(cells);
        kith_index_free(exact);
        free_matrix(&all);
    }
    free_matrix(&noise);
}

/* The engine's count of work, for some of the index's own points. */
static double work_of(const kith_index *index, const kith_row_filter *filter)
{
    size_t positions[KITH_MAX_BATCH];
    for (size_t i = 0; i < KITH_MAX_BATCH; i++)
        positions[i] = i * N_ROWS / KITH_MAX_BATCH;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_job job;
    kith_job_start(&job, NULL, 0);
    kith_query_batch batch;
    const kith_segment *segment = index->segments;
    assert_true(
        kith_segment_own_batch(segment, positions, KITH_MAX_BATCH, K, &job, &scratch, &batch));
    batch.row_filter = filter;
    assert_true(segment->engine->is_approximate && segment->engine->search(segment, &batch));
    return (double)batch.n_visited;
}

static void a_lower_recall_takes_less_work(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, N_ROWS, 24, 3);
    kith_index *low = must_index(&rows, by_cells(KITH_COSINE, 0.8)),
               *high = must_index(&rows, by_cells(KITH_COSINE, 0.95));
    assert_true(work_of(high, NULL) > 2 * work_of(low, NULL));
    kith_index_free(low);
    kith_index_free(high);
    free_matrix(&rows);
}

static void cells_that_a_filter_empties_are_skipped(void **state)
{
    const ivf_fixture *self = *state;
    uint64_t spread[N_ROWS / 64 + 1] = {0}, one_topic[N_ROWS / 64 + 1] = {0};
    for (size_t row = 0; row < N_ROWS; row++) {
        spread[row / 64] |= (uint64_t)(kith_mix(row) % N_TOPICS == 0) << row % 64;
        one_topic[row / 64] |= (uint64_t)(row % N_TOPICS == 0) << row % 64;
    }
    assert_true(work_of(self->cells, &(kith_row_filter){.allowed = spread}) >
                1.5 * work_of(self->cells, &(kith_row_filter){.allowed = one_topic}));
}

/* Half of the filters go by topic, so that most queries have no neighbour in their nearest cells.
 */
static void a_filter_keeps_the_recall(void **state)
{
    const ivf_fixture *self = *state;
    const kith_matrix some = kith_matrix_slice(&self->queries, 0, 300),
                      one = kith_matrix_slice(&some, 0, 1);
    const size_t percents[] = {95, 50, 20, 1};
    for (size_t i = 0; i < 8; i++) {
        uint64_t allowed[N_ROWS / 64 + 1] = {0};
        for (size_t row = 0; row < N_ROWS; row++)
            allowed[row / 64] |= (uint64_t)((i % 2 ? row % N_TOPICS * 100 / N_TOPICS
                                                   : kith_mix(row) % 100) < percents[i / 2])
                                 << row % 64;
        const kith_search_options options = {.allowed = allowed};
        assert_true(recall_with(self->cells, self->exact, &some, K, options) >=
                    (percents[i / 2] > 1 ? 0.89 : 1));
        kith_neighbours all = must_search(self->cells, &some, K, options);
        assert_identical(must_search(self->cells, &one, K, options),
                         &(kith_neighbours){1, K, NULL, all.rows, all.distances});
        kith_neighbours_free(&all);
    }
}

static void only_the_seed_changes_the_answer(void **state)
{
    const ivf_fixture *self = *state;
    const kith_metric metrics[] = {KITH_COSINE, KITH_INNER_PRODUCT};
    for (size_t m = 0; m < 2; m++) {
        kith_index_options options = by_cells(metrics[m], 0.8);
        const size_t k = m ? 3 * K : K; /* by bounds, and by scores */
        kith_index *first = must_index(&self->rows, options);
        kith_neighbours expected = must_search(first, &self->queries, k, plain);
        for (size_t i = 0; i < N_QUERIES; i += 10) {
            const kith_matrix one = kith_matrix_slice(&self->queries, i, 1);
            assert_identical(
                must_search(first, &one, k, plain),
                &(kith_neighbours){1, k, NULL, expected.rows + i * k, expected.distances + i * k});
        }
        for (size_t isa = 0; isa <= kith_n_isas; isa++) {
            const bool is_reseeded = isa == kith_n_isas;
            if (!is_reseeded && !kith_isas[isa].is_supported())
                continue;
            options.isa = is_reseeded ? NULL : kith_isas[isa].name;
            options.approximate.seed = is_reseeded;
            options.borrow = isa % 2;
            options.run.n_threads = 1 + isa % 3;
            kith_index *other = must_index(&self->rows, options);
            kith_neighbours actual =
                must_search(other, &self->queries, k, (kith_search_options){.run = options.run});
            assert_true(are_identical(&actual, &expected) != is_reseeded);
            assert_true(is_reseeded ||
                        kith_index_describe(other).recall == kith_index_describe(first).recall);
            kith_neighbours_free(&actual);
            kith_index_free(other);
        }
        kith_neighbours_free(&expected);
        kith_index_free(first);
    }
}

static void what_the_cells_cannot_serve_is_exact(void **state)
{
    const ivf_fixture *self = *state;
    const kith_matrix some = kith_matrix_slice(&self->queries, 0, 300),
                      two = kith_matrix_slice(&some, 0, 2);
    kith_neighbours expected = must_search_radius(self->exact, &some, 4, plain);
    assert_true(expected.starts[300] > 300);
    assert_identical(must_search_radius(self->cells, &some, 4, plain), &expected);
    kith_neighbours_free(&expected);

    /* Queries too large to code, and a k that needs every cell. */
    kith_matrix outliers = make_matrix(BELL, KITH_FLOAT32, 5, N_COLUMNS, 3);
    for (size_t i = 0; i < outliers.n_rows; i++)
        ((float *)outliers.values)[i * N_COLUMNS] = 1e14F;
    for (size_t i = 0; i < 2; i++) {
        expected = must_search(self->exact, i ? &two : &outliers, i ? N_ROWS : K, plain);
        assert_identical(must_search(self->cells, i ? &two : &outliers, expected.k, plain),
                         &expected);
        kith_neighbours_free(&expected);
    }
    free_matrix(&outliers);
}

/* Some rows are copies, and some differ by far less than a step of the codes. */
static void rows_that_the_codes_cannot_tell_apart_keep_the_recall(void **state)
{
    (void)state;
    kith_matrix all = make_topics(KITH_FLOAT32, 7);
    float *values = (float *)all.values;
    for (size_t i = N_TOPICS; i < all.n_rows; i++)
        for (size_t j = 0; i % N_TOPICS < 20 && j < N_COLUMNS; j++)
            values[i * N_COLUMNS + j] = values[i % N_TOPICS * N_COLUMNS + j] +
                                        (i % N_TOPICS < 2 ? 1e-4F * values[i * N_COLUMNS + j] : 0);
    check_recall(&all, by_cells(KITH_EUCLIDEAN, 0.95));
    const kith_matrix rows = kith_matrix_slice(&all, 0, N_ROWS);
    kith_matrix close = kith_matrix_slice(&all, kith_round_up(N_ROWS, N_TOPICS), 10);
    close.stride_bytes = sizeof(float) * N_COLUMNS * N_TOPICS;
    kith_index *cells = must_index(&rows, by_cells(KITH_EUCLIDEAN, 0.95)),
               *exact = must_index(&rows, (kith_index_options){0});
    assert_true(recall_with(cells, exact, &close, K, plain) >= 0.94);
    kith_index_free(cells);
    kith_index_free(exact);
    free_matrix(&all);
}

static void it_stands_down_where_it_would_not_be_faster(void **state)
{
    const ivf_fixture *self = *state;
    kith_matrix formless = make_matrix(BELL, KITH_UINT8, 9000, 128, 4),
                points = make_matrix(BELL, KITH_FLOAT32, 9000, 3, 4);
    const kith_matrix few = kith_matrix_slice(&self->rows, 0, 2000);
    const struct {
        const kith_matrix *rows;
        kith_index_options options;
        const char *reason;
    } cases[] = {{&formless, by_cells(KITH_EUCLIDEAN, 0.99), "on these rows"},
                 {&points, by_cells(KITH_EUCLIDEAN, 0.9), "on these rows"},
                 {&few, by_cells(KITH_EUCLIDEAN, 0.9), "8,192 rows"},
                 {&self->rows, by_cells(KITH_EUCLIDEAN, 1), "recall of 1"},
                 {&self->rows, by_cells(KITH_MANHATTAN, 0.9), "cosine and inner product"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kith_index *index = must_index(cases[i].rows, cases[i].options);
        kith_index *exact =
            must_index(cases[i].rows, (kith_index_options){.space = cases[i].options.space});
        const kith_index_info info = kith_index_describe(index);
        assert_true(!info.is_approximate && info.recall == 1 &&
                    strstr(info.why_exact, cases[i].reason));
        assert_string_equal(info.engine, kith_index_describe(exact).engine);
        const kith_matrix queries = kith_matrix_slice(cases[i].rows, 0, 50);
        kith_neighbours expected = must_search(exact, &queries, K, plain);
        assert_identical(must_search(index, &queries, K, plain), &expected);
        kith_neighbours_free(&expected);
        kith_index_free(index);
        kith_index_free(exact);
    }
    free_matrix(&formless);
    free_matrix(&points);
}

/* Last, since it changes the fixture. It passes through removed rows that are only marked, and
 * segments of both kinds. */
static void the_recall_holds_as_half_of_the_rows_are_replaced(void **state)
{
    const ivf_fixture *self = *state;
    enum { N_STEPS = 10, STEP_ROWS = N_ROWS / 2 / N_STEPS };
    kith_matrix others = make_topics(KITH_FLOAT32, 50);
    const kith_matrix new_queries = kith_matrix_slice(&others, N_ROWS, N_QUERIES);
    for (size_t step = 0; step < N_STEPS; step++) {
        const kith_matrix added = kith_matrix_slice(&others, step * STEP_ROWS, STEP_ROWS);
        int64_t removed[STEP_ROWS];
        for (size_t i = 0; i < STEP_ROWS; i++)
            removed[i] = (int64_t)(step * STEP_ROWS + i);
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(
                kith_index_remove(i ? self->cells : self->exact, removed, STEP_ROWS, NULL),
                KITH_OK);
            assert_int_equal(kith_index_add(i ? self->cells : self->exact, &added, NULL, NULL),
                             KITH_OK);
        }
        if (step % 3 == 0) {
            assert_true(recall_with(self->cells, self->exact, &self->queries, K, plain) >= 0.89);
            assert_true(recall_with(self->cells, self->exact, &new_queries, K, plain) >= 0.89);
        }
    }
    free_matrix(&others);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_metric_and_type_gets_its_recall),
        cmocka_unit_test(gaussian_rows_get_their_recall),
        cmocka_unit_test(the_recall_holds_beyond_what_was_calibrated),
        cmocka_unit_test(families_of_rows_keep_the_recall),
        cmocka_unit_test(a_lower_recall_takes_less_work),
        cmocka_unit_test(cells_that_a_filter_empties_are_skipped),
        cmocka_unit_test(a_filter_keeps_the_recall),
        cmocka_unit_test(only_the_seed_changes_the_answer),
        cmocka_unit_test(what_the_cells_cannot_serve_is_exact),
        cmocka_unit_test(rows_that_the_codes_cannot_tell_apart_keep_the_recall),
        cmocka_unit_test(it_stands_down_where_it_would_not_be_faster),
        cmocka_unit_test(the_recall_holds_as_half_of_the_rows_are_replaced),
    };
    if (IS_UNDER_TSAN) /* which takes minutes for the rest */
        cmocka_set_test_filter("only_the_seed_changes_the_answer");
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
