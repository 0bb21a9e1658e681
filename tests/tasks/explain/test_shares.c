#include "base/matrix.h"
#include "model/vote.h"
#include "support/close.h"
#include "tasks/explain/explain.h"

static void check_shares(kith_space space, const double *a, const double *b, size_t n,
                         const double *parts)
{
    kith_matrix query = kith_matrix_dense(a, KITH_FLOAT64, 1, n);
    kith_matrix row = kith_matrix_dense(b, KITH_FLOAT64, 1, n);
    double shares[3], total = 0;
    assert_int_equal(kith_column_shares(&space, &query, 0, &row, 0, shares, NULL), KITH_OK);
    for (size_t j = 0; j < n; j++)
        total += parts[j];
    for (size_t j = 0; j < n; j++)
        assert_close(shares[j], total > 0 ? parts[j] / total : 0);
}

static void each_metric_splits_its_own_sum(void **state)
{
    (void)state;
    const double a[] = {1, 5, 7}, b[] = {4, 4, 2}, weights[] = {1, 2, 3};
    const bool kinds[] = {false, false, true};
    static const struct {
        kith_metric metric;
        double p, parts[3];
    } cases[] = {{KITH_EUCLIDEAN, 0, {9, 4, 18}}, {KITH_MINKOWSKI, 2, {9, 4, 18}},
                 {KITH_MANHATTAN, 0, {3, 2, 3}},  {KITH_MINKOWSKI, 3, {27, 8, 27}},
                 {KITH_CHEBYSHEV, 0, {1, 0, 1}},  {KITH_HAMMING, 0, {1, 2, 3}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kith_space space = {cases[i].metric, cases[i].p, weights, .is_category = kinds};
        check_shares(space, a, b, 3, cases[i].parts);
        check_shares(space, a, a, 3, (double[3]){0});
    }
    check_shares((kith_space){.metric = KITH_COSINE}, (double[]){3, 4, 0}, (double[]){0, 0, 1e300},
                 3, (double[]){0.36, 0.64, 1});
    check_shares((kith_space){.metric = KITH_COSINE}, (double[]){3, 4}, (double[]){0, 0}, 2,
                 (double[]){9, 16});
    check_shares((kith_space){.metric = KITH_HAVERSINE, .on_earth = true}, (double[]){0, 0},
                 (double[]){60, 180}, 2, (double[]){0.25, 0.5});
    check_shares((kith_space){0}, (double[]){3e-200, 4e-200}, (double[]){0, 0}, 2,
                 (double[]){9, 16});
}

static void sparse_rows_have_the_shares_of_dense_ones(void **state)
{
    (void)state;
    kith_matrix query = kith_matrix_dense((uint8_t[]){0, 3, 1}, KITH_UINT8, 1, 3);
    kith_matrix rows = {(float[]){9, 4, 1},   KITH_FLOAT32,        2, 3, 0,
                        (int64_t[]){0, 1, 3}, (int32_t[]){1, 0, 2}};
    double shares[3];
    kith_space space = {0};
    assert_int_equal(kith_column_shares(&space, &query, 0, &rows, 1, shares, NULL), KITH_OK);
    assert_close(shares[0], 0.64);
    assert_close(shares[1], 0.36);
    assert_close(shares[2], 0);
    assert_int_equal(kith_column_shares(&space, &query, 0, &rows, 2, shares, NULL),
                     KITH_ERR_ARGUMENT);
}

static void votes_have_shares_and_ties(void **state)
{
    (void)state;
    kith_neighbours lists = {3, 0, (int64_t[]){0, 3, 3, 6}, (int64_t[]){0, 1, 2, 0, 2, 1},
                             (double[]){1, 3, 4, 1, 3, 4}};
    kith_targets targets = {(int32_t[]){0, 1, 0}, .n_classes = 2};
    double shares[6];
    bool is_tied[3];
    kith_vote_options options = {.k = 2};
    assert_int_equal(kith_vote_shares(&lists, &targets, 3, &options, shares, is_tied, NULL), 0);
    assert_true(is_tied[0] && !is_tied[1] && !is_tied[2]);
    assert_true(shares[0] == 0.5 && shares[1] == 0.5 && shares[2] == 0);
    options.weighting = KITH_WEIGHTS_LINEAR;
    assert_int_equal(kith_vote_shares(&lists, &targets, 3, &options, shares, is_tied, NULL), 0);
    assert_true(!is_tied[0] && shares[3] == 0.75 && shares[4] == 0.25 && shares[5] == 0);
}

static void check_map(const double *points, size_t n)
{
    double distances[25] = {0}, places[10];
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            distances[i * n + j] =
                hypot(points[2 * i] - points[2 * j], points[2 * i + 1] - points[2 * j + 1]);
    assert_int_equal(kith_map_points(distances, n, places, NULL), KITH_OK);
    assert_true(places[0] == 0 && places[1] == 0);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            assert_close(
                hypot(places[2 * i] - places[2 * j], places[2 * i + 1] - places[2 * j + 1]),
                distances[i * n + j]);
}

static void a_map_of_points_in_a_plane_keeps_their_distances(void **state)
{
    (void)state;
    for (size_t n = 1; n <= 5; n++) {
        check_map((double[]){3, 1, -2, 7, 0.5, 0.5, 9, 9, 3, 1}, n);
        check_map((double[]){0, 0, 1, 0, 0, 1, -1, 0, 0, -1}, n); /* equal eigenvalues */
        check_map((double[]){0, 0, 1, 1, 2, 2, 5, 5, -4, -4}, n);
        check_map((double[10]){0}, n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_splits_its_own_sum),
        cmocka_unit_test(sparse_rows_have_the_shares_of_dense_ones),
        cmocka_unit_test(votes_have_shares_and_ties),
        cmocka_unit_test(a_map_of_points_in_a_plane_keeps_their_distances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
