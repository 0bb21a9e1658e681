#include "base/matrix.h"
#include "insight/close.h"
#include "learn/made_up.h"

#include <kith/insight.h>

#include <string.h>

enum { N = 600, N_CLASSES = 3 };

/* A predictor on the first rows of `table`, and what it says of N other rows. */
typedef struct {
    made_up table, test;
    kith_matrix rows;
    kith_index *index;
    kith_predictor predictor;
    kith_calibration calibration;
    kith_error error;
    double values[N], lower[N], upper[N];
    int32_t classes[N];
    bool sets[N * N_CLASSES];
    size_t n_outside;
} trial;

static int set_up(void **state)
{
    trial *t = *state = test_calloc(1, sizeof *t);
    t->table = make_up(N, 2, 0.5, 1);
    t->test = make_up(N, 2, 0.5, 2);
    return 0;
}

static int tear_down(void **state)
{
    trial *t = *state;
    kith_index_free(t->index);
    made_up_free(&t->table);
    made_up_free(&t->test);
    test_free(t);
    return 0;
}

static void fit(trial *t, size_t n_rows, bool with_classes, kith_vote_options vote)
{
    kith_examples examples = made_up_examples(&t->table, with_classes);
    t->rows = kith_matrix_slice(&examples.rows, 0, n_rows);
    kith_index_free(t->index);
    assert_int_equal(kith_index_create(&t->rows, NULL, &t->index, NULL), KITH_OK);
    t->predictor = (kith_predictor){t->index, &t->rows, examples.targets, .vote = vote};
}

static kith_status calibrate(trial *t, double level)
{
    return kith_calibrate(&t->predictor, level, &t->calibration, &t->error);
}

/* At a level of 0.9, among the queries that get a prediction. */
static double coverage(trial *t, const made_up *queries)
{
    assert_int_equal(calibrate(t, 0.9), KITH_OK);
    kith_matrix rows = made_up_examples(queries, false).rows;
    kith_bounded out = {t->values, t->lower, t->upper, t->classes, t->sets, NULL, 0};
    assert_int_equal(kith_predict_bounded(&t->predictor, &t->calibration, &rows, &out, NULL), 0);
    t->n_outside = out.n_outside;
    double n_covered = 0, n_scored = 0;
    for (size_t i = 0; i < N; i++)
        if (t->predictor.targets.classes && t->classes[i] != KITH_NO_CLASS) {
            assert_true(t->sets[i * N_CLASSES + (size_t)t->classes[i]]);
            n_covered += t->sets[i * N_CLASSES + (size_t)queries->classes[i]];
            n_scored++;
        } else if (t->predictor.targets.values && !isnan(t->values[i])) {
            assert_true(t->lower[i] < t->values[i] && t->values[i] < t->upper[i]);
            n_covered += t->lower[i] <= queries->values[i] && queries->values[i] <= t->upper[i];
            n_scored++;
        }
    return n_covered / n_scored;
}

/* Three standard errors, of calibrating on 600 rows and of scoring 600. */
#define assert_nominal(value) assert_between(value, 0.848, 0.952)

static void the_level_holds_for_any_vote(void **state)
{
    trial *t = *state;
    const kith_vote_options votes[] = {
        {.k = 1}, {.k = 25, .weighting = KITH_WEIGHTS_LINEAR}, {.radius = 0.03}};
    for (size_t i = 0; i < 6; i++) {
        fit(t, N, i % 2, votes[i / 2]);
        assert_nominal(coverage(t, &t->test));
    }
    size_t n_outside = t->n_outside, n_empty = 0;
    for (size_t i = 0; i < N; i++)
        if (t->classes[i] == KITH_NO_CLASS) {
            assert_null(memchr(t->sets + i * N_CLASSES, false, N_CLASSES));
            n_empty++;
        }
    assert_true(n_empty > 50 && n_empty == n_outside);
    t->predictor.nearest_if_outside = true;
    assert_nominal(coverage(t, &t->test));
    assert_true(t->n_outside == n_outside && t->calibration.n_rows == N);
}

static void copies_do_not_narrow_the_intervals_of_new_rows(void **state)
{
    trial *t = *state;
    for (size_t i = 0; i < N / 2; i++)
        made_up_copy_row(&t->table, i, N / 2 + i);
    fit(t, N, false, (kith_vote_options){.k = 5, .weighting = KITH_WEIGHTS_DISTANCE});
    assert_nominal(coverage(t, &t->test));
    assert_close(coverage(t, &t->table), 1);
    assert_true(t->calibration.copy_limit < t->calibration.limit / 10);
}

static void a_row_is_calibrated_without_its_group(void **state)
{
    trial *t = *state;
    size_t groups[N];
    for (size_t i = 0; i < N; i++) {
        groups[i] = i % (N / 2);
        made_up_copy_row(&t->table, groups[i], i);
        t->table.features[2 * i] += i == groups[i] ? 0 : 1e-6;
    }
    fit(t, N, false, (kith_vote_options){.k = 1});
    assert_between(coverage(t, &t->test), 0, 0.2);
    t->predictor.groups = groups;
    assert_nominal(coverage(t, &t->test));

    /* Groups that are far larger than the first search is wide. */
    for (size_t i = 0; i < N; i++)
        groups[i] = t->table.features[2 * i] < 0.5;
    fit(t, N / 3, false, (kith_vote_options){.k = 1});
    t->predictor.groups = groups;
    assert_int_equal(calibrate(t, 0.9), KITH_OK);
    assert_int_equal(t->calibration.n_rows, N / 3);
    memset(groups, 0, sizeof groups);
    assert_int_equal(calibrate(t, 0.9), KITH_ERR_DATA);
    assert_non_null(strstr(t->error.message, "outside their group"));
}

static void removed_rows_take_no_part(void **state)
{
    trial *t = *state;
    fit(t, 50, false, (kith_vote_options){.k = 3});
    assert_int_equal(calibrate(t, 0.9), KITH_OK);
    kith_calibration expected = t->calibration;
    fit(t, 52, false, (kith_vote_options){.k = 3});
    assert_int_equal(kith_index_remove(t->index, (int64_t[]){50, 51}, 2, NULL), KITH_OK);
    t->predictor.rows = NULL;
    assert_int_equal(calibrate(t, 0.9), KITH_OK);
    assert_true(t->calibration.limit == expected.limit && t->calibration.floor == expected.floor);
}

static void a_level_needs_enough_rows(void **state)
{
    trial *t = *state;
    fit(t, 9, false, (kith_vote_options){.k = 9});
    assert_int_equal(calibrate(t, 0.9), KITH_OK);
    assert_int_equal(calibrate(t, 0.99), KITH_ERR_DATA);
    assert_non_null(strstr(t->error.message, "0.99 needs 99 training rows"));
    assert_int_equal(calibrate(t, 1), KITH_ERR_ARGUMENT);
    assert_int_equal(calibrate(t, NAN), KITH_ERR_ARGUMENT);
    fit(t, 8, true, (kith_vote_options){.k = 1});
    assert_int_equal(calibrate(t, 0.9), KITH_ERR_DATA);
}

static void equal_rows_and_targets_still_give_a_width(void **state)
{
    trial *t = *state;
    for (size_t i = 0; i < 30; i++)
        made_up_copy_row(&t->table, 0, i);
    fit(t, 30, false, (kith_vote_options){.k = 3});
    assert_close(coverage(t, &t->test), 0);
    assert_close(t->upper[0] - t->lower[0], 0);
}

int main(void)
{
#define trial_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        trial_test(the_level_holds_for_any_vote),
        trial_test(copies_do_not_narrow_the_intervals_of_new_rows),
        trial_test(a_row_is_calibrated_without_its_group),
        trial_test(removed_rows_take_no_part),
        trial_test(a_level_needs_enough_rows),
        trial_test(equal_rows_and_targets_still_give_a_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
