/* The plain scan against the definitions, written out in scalar C, and against known values. */
#include "base/elementary.h"
#include "index/metric.h"
#include "index/support.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdlib.h>

enum { N_ROWS = 23, MAX_COLUMNS = 35 };

static double define(const kith_space *space, const double *q, const double *x, size_t n)
{
    double sums[KITH_LANES] = {0};
    double qq[KITH_LANES] = {0};
    double xx[KITH_LANES] = {0};
    double totals[KITH_LANES] = {0};
    double largest = 0;
    size_t n_in_one = 0, n_in_either = 0;
    for (size_t j = 0; j < n; j++) {
        double w = space->weights ? space->weights[j] : 1;
        bool is_category =
            space->metric == KITH_HAMMING || (space->is_category && space->is_category[j]);
        double d = is_category ? (q[j] != x[j]) * w : fabs((q[j] - x[j]) * w);
        double term = kith_metric_traits(space->metric)->squares_differences
                          ? (is_category ? 2 : 1) * (d * d)
                      : space->metric == KITH_MINKOWSKI ? kith_pow(d, space->p)
                      : space->metric == KITH_COSINE || space->metric == KITH_INNER_PRODUCT
                          ? (q[j] * w) * (x[j] * w)
                          : d;
        sums[j % KITH_LANES] += term;
        qq[j % KITH_LANES] += (q[j] * w) * (q[j] * w);
        xx[j % KITH_LANES] += (x[j] * w) * (x[j] * w);
        totals[j % KITH_LANES] += w;
        largest = fmax(largest, d);
        n_in_one += (q[j] != 0) != (x[j] != 0);
        n_in_either += q[j] != 0 || x[j] != 0;
    }
    double sum = kith_lanes_sum(sums);
    double lengths = sqrt(kith_lanes_sum(qq) * kith_lanes_sum(xx));
    switch (space->metric) {
    case KITH_EUCLIDEAN:
        return sqrt(sum);
    case KITH_CHEBYSHEV:
        return largest;
    case KITH_MINKOWSKI:
        return kith_pow(sum, 1 / space->p);
    case KITH_COSINE:
        return lengths > 0 ? fmin(fmax(1 - sum / lengths, 0), 2) : 1;
    case KITH_INNER_PRODUCT:
        return -sum;
    case KITH_JACCARD:
        return n_in_either ? (double)n_in_one / (double)n_in_either : 0;
    case KITH_HAMMING:
        return sum / kith_lanes_sum(totals);
    default:
        return sum;
    }
}

static void check_definition(const char *isa, const kith_space *space, kith_type type, size_t n)
{
    kith_matrix rows = make_matrix(n % 2 ? BELL : GRID, type, N_ROWS, n, n);
    kith_matrix query = make_matrix(n % 4 ? BELL : GRID, KITH_FLOAT64, 1, n, 99);
    kith_index *index = must_index(&rows, (kith_index_options){*space, KITH_BRUTE, .isa = isa});
    kith_neighbours actual = must_search(index, &query, N_ROWS, (kith_search_options){0});
    for (size_t i = 0; i < N_ROWS; i++) {
        double x[MAX_COLUMNS];
        for (size_t j = 0; j < n; j++)
            x[j] = kith_value_get(kith_matrix_row(&rows, (size_t)actual.rows[i]), type, j);
        assert_true(actual.distances[i] == define(space, query.values, x, n));
        assert_true(i == 0 || actual.distances[i] > actual.distances[i - 1] ||
                    (actual.distances[i] == actual.distances[i - 1] &&
                     actual.rows[i] > actual.rows[i - 1]));
    }
    kith_neighbours_free(&actual);
    kith_index_free(index);
    free_matrix(&rows);
    free_matrix(&query);
}

/* Plain, with weights, and with categories too. */
static int count_forms(kith_metric metric)
{
    const kith_metric_properties *traits = kith_metric_traits(metric);
    return !traits->is_on_sphere + traits->takes_weights + traits->takes_categories;
}

static void every_instruction_set_computes_the_definition(void **state)
{
    (void)state;
    double weights[MAX_COLUMNS];
    bool is_category[MAX_COLUMNS];
    for (size_t j = 0; j < MAX_COLUMNS; j++) {
        weights[j] = j % 7 == 5 ? 0 : 1 / (0.3 + (double)j);
        is_category[j] = j % 3 == 1;
    }
    for (size_t isa = 0; isa < kith_n_isas; isa++)
        for (kith_metric metric = 0; metric < KITH_N_METRICS; metric++)
            for (int form = 0; form < count_forms(metric); form++)
                for (size_t n = 1; n <= MAX_COLUMNS; n++) {
                    kith_space space = {metric, 2.5, form > 0 ? weights : NULL,
                                        form > 1 ? is_category : NULL, .on_earth = false};
                    for (kith_type type = KITH_FLOAT64; type <= KITH_BIT; type++)
                        check_definition(kith_isas[isa].name, &space, type, n);
                }
}

static double distance(kith_space space, const double *a, const double *b, size_t n)
{
    kith_matrix rows = {.values = a, .n_rows = 1, .n_columns = n};
    kith_matrix query = {.values = b, .n_rows = 1, .n_columns = n};
    kith_index *index = must_index(&rows, (kith_index_options){.space = space});
    int64_t row;
    double result = NAN;
    assert_int_equal(kith_index_search(index, &query, 1, NULL, &row, &result, NULL), KITH_OK);
    kith_index_free(index);
    return result;
}

static void assert_close(double value, double expected, double relative)
{
    if (!(fabs(value - expected) <= relative * expected))
        fail_msg("%.17g is not %.17g", value, expected);
}

static void haversine_measures_arcs(void **state)
{
    (void)state;
    kith_space sphere = {.metric = KITH_HAVERSINE};
    kith_space earth = {.metric = KITH_HAVERSINE, .on_earth = true};
    assert_close(distance(sphere, (double[]){0, 0}, (double[]){M_PI / 2, 1}, 2), M_PI / 2, 1e-15);
    assert_close(distance(sphere, (double[]){0.5, 0}, (double[]){-0.5, M_PI}, 2), M_PI, 1e-7);
    assert_close(distance(earth, (double[]){0, 179.5}, (double[]){0, -179.5}, 2), 111.19508, 1e-7);
    assert_true(distance(earth, (double[]){48.8, 2.3}, (double[]){48.8, 2.3}, 2) == 0);
}

static void extreme_magnitudes_keep_their_distances(void **state)
{
    (void)state;
    const double zero[] = {0, 0};
    assert_close(distance((kith_space){0}, (double[]){3e-200, 4e-200}, zero, 2), 5e-200, 1e-15);
    kith_space high_power = {.metric = KITH_MINKOWSKI, .p = 200};
    assert_close(distance(high_power, (double[]){1e3, 1}, zero, 2), 1e3, 1e-15);
    assert_close(distance(high_power, (double[]){1e-3, 1e-6}, zero, 2), 1e-3, 1e-15);

    kith_space cosine = {.metric = KITH_COSINE};
    const double huge[] = {3e300, 4e300};
    const double tiny[] = {4e-310, 3e-310};
    assert_close(distance(cosine, huge, tiny, 2), 0.04, 1e-12);
    assert_true(distance(cosine, huge, huge, 2) == 0);
    assert_true(distance(cosine, tiny, tiny, 2) == 0);
    assert_true(distance(cosine, zero, zero, 2) == 1);
}

static void minkowski_with_a_special_p_is_that_metric(void **state)
{
    (void)state;
    const double a[] = {1, 2};
    const double b[] = {4, 6};
    assert_true(distance((kith_space){KITH_MINKOWSKI, .p = 1}, a, b, 2) == 7);
    assert_true(distance((kith_space){KITH_MINKOWSKI, .p = 2}, a, b, 2) == 5);
    assert_true(distance((kith_space){KITH_MINKOWSKI, .p = INFINITY}, a, b, 2) == 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_computes_the_definition),
        cmocka_unit_test(haversine_measures_arcs),
        cmocka_unit_test(extreme_magnitudes_keep_their_distances),
        cmocka_unit_test(minkowski_with_a_special_p_is_that_metric),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
