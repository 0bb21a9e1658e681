#include "index/batches.h"
#include "index/support.h"

#include <math.h>
#include <string.h>

enum { N_ROWS = 36000, N_QUERIES = 300, N_COLUMNS = 64, N_FAMILIES = 400, K = 5 };

typedef struct {
    kith_matrix all, rows, queries;
    kith_index *exact, *hashed;
} lsh_fixture;

static kith_index_options hashing(kith_metric metric, double recall, uint64_t seed)
{
    return (kith_index_options){{.metric = metric}, KITH_LSH, .lsh = {recall, K, seed}};
}

/* Families around random centres, which no box separates. */
static int set_up(void **state)
{
    static lsh_fixture self;
    self.all = make_matrix(BELL, KITH_FLOAT32, N_ROWS + N_QUERIES, N_COLUMNS, 1);
    kith_matrix centres = make_matrix(BELL, KITH_FLOAT32, N_FAMILIES, N_COLUMNS, 2);
    for (size_t i = 0; i < self.all.n_rows * N_COLUMNS; i++)
        ((float *)self.all.values)[i] +=
            3 * ((const float *)centres.values)[i % ((size_t)N_FAMILIES * N_COLUMNS)];
    free_matrix(&centres);
    self.rows = kith_matrix_slice(&self.all, 0, N_ROWS);
    self.queries = kith_matrix_slice(&self.all, N_ROWS, N_QUERIES);
    self.exact = must_index(&self.rows, (kith_index_options){0});
    self.hashed = must_index(&self.rows, hashing(KITH_EUCLIDEAN, 0.8, 0));
    *state = &self;
    return 0;
}

static int tear_down(void **state)
{
    lsh_fixture *self = *state;
    kith_index_free(self->exact);
    kith_index_free(self->hashed);
    free_matrix(&self->all);
    return 0;
}

static kith_neighbours search(const kith_index *index, const kith_matrix *queries, size_t k)
{
    return must_search(index, queries, k, (kith_search_options){0});
}

/* Also checks that the true neighbours found have their true distances, and come once. */
static double recall_of(const kith_index *hashed, const kith_index *exact,
                        const kith_matrix *queries)
{
    assert_string_equal(kith_index_describe(hashed).engine, "LSH");
    assert_true(kith_index_describe(hashed).is_approximate);
    assert_null(kith_index_describe(hashed).why_exact);
    assert_null(kith_index_describe(exact).why_exact);
    kith_neighbours actual = search(hashed, queries, K);
    kith_neighbours truth = search(exact, queries, K);
    size_t n_found = 0;
    for (size_t i = 0; i < queries->n_rows * K; i++) {
        assert_true(i % K == 0 || actual.distances[i] > actual.distances[i - 1]);
        for (size_t j = i - i % K; j < i - i % K + K; j++)
            if (actual.rows[i] == truth.rows[j]) {
                assert_true(actual.distances[i] == truth.distances[j]);
                n_found++;
            }
    }
    kith_neighbours_free(&actual);
    kith_neighbours_free(&truth);
    return (double)n_found / (double)(queries->n_rows * K);
}

static void the_recall_is_what_was_asked_and_reported(void **state)
{
    const lsh_fixture *self = *state;
    double recall = recall_of(self->hashed, self->exact, &self->queries);
    assert_true(recall >= 0.78 && recall < 1);
    assert_true(fabs(recall - kith_index_describe(self->hashed).recall) < 0.05);

    kith_index *exact = must_index(&self->rows, (kith_index_options){.space.metric = KITH_COSINE});
    kith_index *hashed = must_index(&self->rows, hashing(KITH_COSINE, 0.97, 1));
    assert_true(recall_of(hashed, exact, &self->queries) >= 0.95);
    kith_index_free(exact);
    kith_index_free(hashed);
}

/* Each row has 89 close relatives, which are far easier to find than an outlier's neighbours. */
static void queries_of_no_family_get_their_recall_too(void **state)
{
    const lsh_fixture *self = *state;
    kith_matrix outliers = make_matrix(BELL, KITH_FLOAT32, 40, N_COLUMNS, 5);
    for (size_t i = 0; i < outliers.n_rows * N_COLUMNS; i++)
        ((float *)outliers.values)[i] *= 3;
    assert_true(recall_of(self->hashed, self->exact, &outliers) >= 0.78);
    free_matrix(&outliers);
}

static void a_filter_keeps_the_recall(void **state)
{
    const lsh_fixture *self = *state;
    for (size_t rarity = 2; rarity <= 250; rarity *= 5) {
        uint64_t allowed[N_ROWS / 64 + 1] = {0};
        for (size_t row = 0; row < N_ROWS; row++)
            allowed[row / 64] |= (uint64_t)(kith_mix(row) % rarity == 0) << row % 64;
        const kith_search_options options = {.allowed = allowed};
        kith_neighbours actual = must_search(self->hashed, &self->queries, K, options);
        kith_neighbours truth = must_search(self->exact, &self->queries, K, options);
        size_t n_found = 0;
        for (size_t i = 0; i < (size_t)N_QUERIES * K; i++)
            n_found += actual.distances[i] <= truth.distances[i - i % K + K - 1];
        assert_in_range(n_found, N_QUERIES * K * (rarity > 10 ? 100 : 78) / 100, N_QUERIES * K);
        const kith_matrix one = kith_matrix_slice(&self->queries, 0, 1);
        assert_identical(must_search(self->hashed, &one, K, options),
                         &(kith_neighbours){1, K, NULL, actual.rows, actual.distances});
        kith_neighbours_free(&actual);
        kith_neighbours_free(&truth);
    }
}

static void only_the_seed_changes_the_answer(void **state)
{
    const lsh_fixture *self = *state;
    kith_neighbours expected = search(self->hashed, &self->queries, K);
    for (size_t i = 0; i < N_QUERIES; i += 10) {
        kith_matrix one = kith_matrix_slice(&self->queries, i, 1);
        kith_neighbours part = {1, K, NULL, expected.rows + i * K, expected.distances + i * K};
        assert_identical(search(self->hashed, &one, K), &part);
    }

    kith_index_options options = hashing(KITH_EUCLIDEAN, 0.8, 0);
    options.isa = "portable";
    options.borrow = true;
    options.run.n_threads = 3;
    kith_index *elsewhere = must_index(&self->rows, options);
    assert_identical(search(elsewhere, &self->queries, K), &expected);
    assert_true(kith_index_describe(elsewhere).recall == kith_index_describe(self->hashed).recall);
    kith_index_free(elsewhere);

    kith_index *reseeded = must_index(&self->rows, hashing(KITH_EUCLIDEAN, 0.8, 7));
    kith_neighbours other = search(reseeded, &self->queries, K);
    assert_false(are_identical(&other, &expected));
    kith_neighbours_free(&other);
    kith_neighbours_free(&expected);
    kith_index_free(reseeded);
}

static void what_hashing_cannot_serve_is_exact(void **state)
{
    const lsh_fixture *self = *state;
    const kith_search_options defaults = {0};
    kith_neighbours within = must_search_radius(self->exact, &self->queries, 10, defaults);
    assert_true(within.starts[N_QUERIES] > N_QUERIES);
    assert_identical(must_search_radius(self->hashed, &self->queries, 10, defaults), &within);
    kith_neighbours_free(&within);

    /* Queries too large to hash, and a k that the buckets nearby cannot fill. */
    kith_matrix outliers = make_matrix(BELL, KITH_FLOAT32, 5, N_COLUMNS, 3);
    for (size_t i = 0; i < outliers.n_rows; i++)
        ((float *)outliers.values)[i * N_COLUMNS] = 1e14F;
    kith_matrix two = kith_matrix_slice(&self->queries, 0, 2);
    for (size_t i = 0; i < 2; i++) {
        kith_neighbours expected = search(self->exact, i ? &two : &outliers, i ? N_ROWS : K);
        assert_identical(search(self->hashed, i ? &two : &outliers, expected.k), &expected);
        kith_neighbours_free(&expected);
    }
    free_matrix(&outliers);
}

static void it_stands_down_where_it_would_not_be_faster(void **state)
{
    const lsh_fixture *self = *state;
    kith_matrix formless = make_matrix(BELL, KITH_UINT8, N_ROWS, 32, 4);
    kith_matrix few = kith_matrix_slice(&self->rows, 0, 2000);
    kith_index *indexes[] = {must_index(&formless, hashing(KITH_EUCLIDEAN, 0.9, 0)),
                             must_index(&few, hashing(KITH_EUCLIDEAN, 0.9, 0)),
                             must_index(&self->rows, hashing(KITH_EUCLIDEAN, 1, 0)),
                             must_index(&self->rows, hashing(KITH_MANHATTAN, 0.9, 0))};
    const char *reasons[] = {"on these rows", "32,768 rows", "recall of 1", "Euclidean and cosine"};
    for (size_t i = 0; i < 4; i++) {
        assert_false(kith_index_describe(indexes[i]).is_approximate);
        assert_non_null(strstr(kith_index_describe(indexes[i]).why_exact, reasons[i]));
        assert_int_equal(kith_index_describe(indexes[i]).algorithm, KITH_FILTER);
        assert_true(kith_index_describe(indexes[i]).recall == 1);
        kith_index_free(indexes[i]);
    }
    free_matrix(&formless);

    kith_index_options options = hashing(KITH_EUCLIDEAN, 95, 0);
    assert_int_equal(kith_index_create(&few, &options, indexes, NULL), KITH_ERR_ARGUMENT);
}

static kith_neighbours search_filtered(const kith_index *index, const kith_matrix *queries,
                                       kith_row_filter filter)
{
    kith_job job;
    kith_job_start(&job, NULL, queries->n_rows);
    kith_batches batches = {index, queries, .k = K, .filter = filter, .job = &job};
    kith_status status = KITH_OK;
    assert_true(kith_batches_next(&batches, &status, NULL));
    return batches.lists;
}

static void the_row_filter_holds_and_keeps_the_recall(void **state)
{
    const lsh_fixture *self = *state;
    uint64_t allowed[N_ROWS / 64 + 1] = {0x7};
    const kith_row_filter filter = {.allowed = allowed};
    kith_neighbours expected = search_filtered(self->exact, &self->queries, filter);
    assert_int_equal(expected.starts[N_QUERIES], 3 * N_QUERIES);
    assert_identical(search_filtered(self->hashed, &self->queries, filter), &expected);
    kith_neighbours_free(&expected);

    kith_random random = {0};
    for (size_t i = 0; i < N_ROWS / 64; i++)
        allowed[i] = kith_random_bits(&random);
    expected = search_filtered(self->exact, &self->queries, filter);
    kith_neighbours actual = search_filtered(self->hashed, &self->queries, filter);
    assert_null(actual.starts);
    size_t n_true = 0;
    for (size_t i = 0; i < (size_t)N_QUERIES * K; i++) {
        assert_true(kith_bit_is_set(allowed, (size_t)actual.rows[i]));
        n_true += actual.distances[i] <= expected.distances[i - i % K + K - 1];
    }
    assert_in_range(n_true, N_QUERIES * K * 3 / 4, N_QUERIES * K - 1);
    kith_neighbours_free(&actual);
    kith_neighbours_free(&expected);
}

/* Last, since it changes the fixture. */
static void added_rows_are_found_and_removed_ones_are_not(void **state)
{
    const lsh_fixture *self = *state;
    kith_neighbours before = search(self->hashed, &self->queries, 1);
    assert_int_equal(kith_index_add(self->hashed, &self->queries, NULL, NULL), KITH_OK);
    assert_int_equal(kith_index_remove(self->hashed, before.rows, 1, NULL), KITH_OK);
    assert_int_equal(kith_index_describe(self->hashed).algorithm, KITH_LSH);
    kith_neighbours after = search(self->hashed, &self->queries, K);
    for (size_t i = 0; i < N_QUERIES; i++)
        assert_int_equal(after.rows[i * K], N_ROWS + i);
    for (size_t i = 0; i < K; i++)
        assert_int_not_equal(after.rows[i], before.rows[0]);
    kith_neighbours_free(&before);
    kith_neighbours_free(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recall_is_what_was_asked_and_reported),
        cmocka_unit_test(queries_of_no_family_get_their_recall_too),
        cmocka_unit_test(a_filter_keeps_the_recall),
        cmocka_unit_test(only_the_seed_changes_the_answer),
        cmocka_unit_test(what_hashing_cannot_serve_is_exact),
        cmocka_unit_test(it_stands_down_where_it_would_not_be_faster),
        cmocka_unit_test(the_row_filter_holds_and_keeps_the_recall),
        cmocka_unit_test(added_rows_are_found_and_removed_ones_are_not),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
