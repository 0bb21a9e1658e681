#include "model/vote.h"

#include "base/random.h"

#include <float.h>
#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { MAX_LISTED = 12, N_CLASSES = 4 };

static int64_t rows_in_order[MAX_LISTED] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static kith_neighbours one_list(double *distances, size_t n)
{
    return (kith_neighbours){.n_queries = 1, .k = n, .rows = rows_in_order, .distances = distances};
}

static int32_t classify(kith_neighbours list, const int32_t *classes, kith_vote_options options,
                        double shares[N_CLASSES])
{
    int32_t winner;
    assert_int_equal(
        kith_vote_classify(&list, classes, list.k, N_CLASSES, &options, &winner, shares, NULL),
        KITH_OK);
    return winner;
}

static double regress(kith_neighbours list, const double *targets, kith_vote_options options)
{
    double mean;
    assert_int_equal(kith_vote_regress(&list, targets, list.k, 1, &options, &mean, NULL), KITH_OK);
    return mean;
}

static double plain_weight(const double *distances, size_t i, kith_vote_options options)
{
    if (options.weighting == KITH_WEIGHTS_DISTANCE)
        return distances[0] == 0 ? distances[i] == 0 : 1 / distances[i];
    if (options.weighting == KITH_WEIGHTS_LINEAR && options.k < MAX_LISTED &&
        distances[options.k] > distances[0])
        return distances[options.k] - distances[i];
    return 1;
}

/* The rules as they are stated, counting afresh after each dropped neighbour. */
static int32_t plain_winner(const double *distances, const int32_t *classes,
                            kith_vote_options options, size_t *n_ties)
{
    for (size_t n = options.k;; n--) {
        double totals[N_CLASSES] = {0};
        for (size_t i = 0; i < n; i++)
            totals[classes[i]] += plain_weight(distances, i, options);
        int32_t best = 0, n_best = 0;
        for (int32_t c = 0; c < N_CLASSES; c++)
            best = totals[c] > totals[best] ? c : best;
        for (int32_t c = 0; c < N_CLASSES; c++)
            n_best += totals[c] == totals[best];
        *n_ties += n_best > 1;
        if (n_best == 1 || options.ties == KITH_TIES_LOWEST)
            return best;
    }
}

static void votes_follow_the_stated_rules(void **state)
{
    (void)state;
    kith_random random = {7};
    size_t n_ties = 0;
    for (size_t trial = 0; trial < 20000; trial++) {
        double distances[MAX_LISTED], targets[MAX_LISTED], shares[N_CLASSES], distance = 0;
        int32_t classes[MAX_LISTED];
        for (size_t i = 0; i < MAX_LISTED; i++) {
            distances[i] = distance += (double)kith_random_below(&random, 2);
            classes[i] = (int32_t)kith_random_below(&random, N_CLASSES);
            targets[i] = classes[i] == 0;
        }
        kith_vote_options options = {.k = 1 + kith_random_below(&random, MAX_LISTED),
                                     .weighting = (kith_weighting)(trial % 3),
                                     .ties = (kith_ties)(trial % 2)};
        kith_neighbours list = one_list(distances, MAX_LISTED);
        assert_int_equal(classify(list, classes, options, shares),
                         plain_winner(distances, classes, options, &n_ties));

        double sum = 0, total = 0;
        for (size_t i = 0; i < options.k; i++) {
            sum += plain_weight(distances, i, options) * targets[i];
            total += plain_weight(distances, i, options);
        }
        assert_true(shares[0] == sum / total);
        assert_true(regress(list, targets, options) == sum / total);
    }
    assert_true(n_ties > 1000);
}

static void extreme_values_do_not_overflow(void **state)
{
    (void)state;
    const int32_t classes[] = {1, 0, 0};
    const double huge[] = {DBL_MAX, DBL_MAX, -DBL_MAX}, tenths[] = {0.1, 0.1, 0.1};
    double tiny[] = {DBL_TRUE_MIN, 4 * DBL_TRUE_MIN, 4 * DBL_TRUE_MIN}, far[] = {0, 0, DBL_MAX};
    double shares[N_CLASSES];
    kith_vote_options by_distance = {.weighting = KITH_WEIGHTS_DISTANCE};
    assert_int_equal(classify(one_list(tiny, 3), classes, by_distance, shares), 1);
    assert_true(shares[1] == 2.0 / 3);
    classify(one_list(far, 3), classes,
             (kith_vote_options){.k = 2, .weighting = KITH_WEIGHTS_LINEAR}, shares);
    assert_true(shares[0] == 0.5);
    assert_true(regress(one_list(far, 3), huge, (kith_vote_options){0}) == DBL_MAX / 3);
    assert_true(regress(one_list(far, 3), tenths, (kith_vote_options){0}) == 0.1);
}

static void radius_lists_may_be_empty(void **state)
{
    (void)state;
    int64_t starts[] = {0, 0, 2};
    double distances[] = {1, 3}, means[4], shares[4];
    const double targets[] = {0, 10, 4, 30};
    const int32_t classes[] = {1, 0};
    int32_t winners[2];
    kith_neighbours lists = {
        .n_queries = 2, .starts = starts, .rows = rows_in_order, .distances = distances};
    kith_vote_options options = {.radius = 4, .weighting = KITH_WEIGHTS_LINEAR};
    assert_int_equal(kith_vote_regress(&lists, targets, 2, 2, &options, means, NULL), KITH_OK);
    assert_true(isnan(means[0]) && isnan(means[1]) && means[2] == 1 && means[3] == 15);
    assert_int_equal(kith_vote_classify(&lists, classes, 2, 2, &options, winners, shares, NULL),
                     KITH_OK);
    assert_true(winners[0] == KITH_NO_CLASS && shares[0] == 0 && shares[1] == 0);
    assert_true(winners[1] == 1 && shares[2] == 0.25 && shares[3] == 0.75);
}

static void callers_weigh_rows_and_neighbours(void **state)
{
    (void)state;
    double distances[] = {0, 1, 2}, shares[N_CLASSES];
    const int32_t classes[] = {0, 1, 2};
    kith_neighbours list = one_list(distances, 3);
    kith_vote_options options = {.neighbour_weights = (double[]){1, 1, 2},
                                 .row_weights = (double[]){1, 5, 1}};
    assert_int_equal(classify(list, classes, options, shares), 1);
    assert_true(shares[1] == 0.625);

    /* A row without a say does not silence the others by matching exactly. */
    options =
        (kith_vote_options){.weighting = KITH_WEIGHTS_DISTANCE, .row_weights = (double[]){0, 1, 4}};
    assert_int_equal(classify(list, classes, options, shares), 2);
    options.row_weights = (double[]){0, 0, 0};
    assert_int_equal(classify(list, classes, options, shares), KITH_NO_CLASS);
}

static void impossible_votes_are_refused(void **state)
{
    (void)state;
    double distances[] = {1, 2};
    const int32_t classes[] = {0, 1};
    int32_t winner;
    kith_neighbours list = one_list(distances, 2);
    const kith_vote_options bad[] = {
        {.k = 3}, {.neighbour_weights = (double[]){1, NAN}}, {.row_weights = (double[]){-1, 1}}};
    for (size_t i = 0; i < 3; i++)
        assert_int_not_equal(kith_vote_classify(&list, classes, 2, 2, &bad[i], &winner, NULL, NULL),
                             KITH_OK);
    assert_int_equal(kith_vote_classify(&list, classes, 1, 2, NULL, &winner, NULL, NULL),
                     KITH_ERR_ARGUMENT);
    assert_int_equal(kith_vote_classify(&list, classes, 2, 1, NULL, &winner, NULL, NULL),
                     KITH_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(votes_follow_the_stated_rules),
        cmocka_unit_test(extreme_values_do_not_overflow),
        cmocka_unit_test(radius_lists_may_be_empty),
        cmocka_unit_test(callers_weigh_rows_and_neighbours),
        cmocka_unit_test(impossible_votes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
