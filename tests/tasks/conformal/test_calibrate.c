/* On views of bare rows, as the scikit-learn classes calibrate. */
#include "support/close.h"
#include "support/made_up.h"
#include "support/tables.h"
#include "tasks/tasks.h"

#include <string.h>

enum { N = 600, N_CLASSES = 3 };

/* A model of the first rows of `table`, and its predictions for N other rows. */
typedef struct {
    made_up table, test;
    kith_index *index;
    kith_model model;
    kith_calibration calibration;
    kith_error error;
    kith_predictions out;
    kith_arena memory;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = test_calloc(1, sizeof *f);
    f->table = make_up(N, 2, 0.5, 1);
    f->test = make_up(N, 2, 0.5, 2);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    kith_index_free(f->index);
    kith_arena_release(&f->memory);
    made_up_free(&f->table);
    made_up_free(&f->test);
    test_free(f);
    return 0;
}

static void fit(fixture *f, size_t n_rows, bool with_classes, kith_parameters parameters)
{
    kith_rows all = made_up_rows(&f->table, with_classes), rows = kith_rows_slice(&all, 0, n_rows);
    kith_index_free(f->index);
    assert_ok(kith_index_create(&rows.matrix, NULL, &f->index, &error));
    f->model = kith_model_view(f->index, &rows, &(kith_space){0}, &parameters, NULL);
}

static kith_status calibrate(fixture *f, double level)
{
    kith_calibration *calibration;
    kith_status status = kith_model_calibrate(&f->model, level, NULL, &calibration, &f->error);
    if (!status) {
        f->calibration = *calibration;
        if (calibration->class_limits)
            f->calibration.class_limits = kith_arena_copy(&f->memory, calibration->class_limits,
                                                          2 * N_CLASSES, sizeof(double));
    }
    kith_result_free(calibration);
    return status;
}

/* At a level of 0.9, among the queries that get a prediction. */
static double coverage(fixture *f, const made_up *table)
{
    assert_int_equal(calibrate(f, 0.9), KITH_OK);
    kith_rows rows = made_up_rows(table, false);
    kith_predictions *out = &f->out;
    *out = kith_predictions_allocate(&f->model, N, false, true, &f->memory);
    kith_queries queries;
    kith_job job;
    kith_job_start(&job, NULL, N);
    assert_ok(kith_queries_open(&f->model, &rows, &job.run, &queries, &error));
    assert_ok(kith_queries_predict_bounded(&queries, &f->calibration, &job, out, &error));
    kith_queries_close(&queries);
    assert_int_equal(job.n_done, N);
    double n_covered = 0, n_scored = 0;
    for (size_t i = 0; i < N; i++)
        if (out->classes && out->classes[i] != KITH_NO_CLASS) {
            assert_true(out->sets[i * N_CLASSES + (size_t)out->classes[i]]);
            n_covered += out->sets[i * N_CLASSES + (size_t)table->classes[i]];
            n_scored++;
        } else if (out->values && !isnan(out->values[i])) {
            assert_true(out->lower[i] < out->values[i] && out->values[i] < out->upper[i]);
            n_covered += out->lower[i] <= table->values[i] && table->values[i] <= out->upper[i];
            n_scored++;
        }
    return n_covered / n_scored;
}

/* Three standard errors, of calibrating on 600 rows and of scoring 600. */
#define assert_nominal(value) assert_between(value, 0.848, 0.952)

static void the_level_holds_for_any_vote(void **state)
{
    fixture *f = *state;
    const kith_parameters votes[] = {
        {.k = 1}, {.k = 25, .weighting = KITH_WEIGHTS_LINEAR}, {.radius = 0.03}};
    for (size_t i = 0; i < 6; i++) {
        fit(f, N, i % 2, votes[i / 2]);
        assert_nominal(coverage(f, &f->test));
    }
    size_t n_outside = f->out.n_outside, n_empty = 0;
    for (size_t i = 0; i < N; i++)
        if (f->out.classes[i] == KITH_NO_CLASS) {
            assert_null(memchr(f->out.sets + i * N_CLASSES, false, N_CLASSES));
            n_empty++;
        }
    assert_true(n_empty > 50 && n_empty == n_outside);
    fit(f, N, true, (kith_parameters){.radius = 0.03, .outside = KITH_OUTSIDE_NEAREST});
    assert_nominal(coverage(f, &f->test));
    assert_true(f->out.n_outside == n_outside && f->calibration.n_rows == N);
}

static void duplicates_do_not_narrow_the_intervals_of_new_rows(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < N / 2; i++)
        made_up_copy_row(&f->table, i, N / 2 + i);
    fit(f, N, false, (kith_parameters){.k = 5, .weighting = KITH_WEIGHTS_DISTANCE});
    assert_nominal(coverage(f, &f->test));
    assert_close(coverage(f, &f->table), 1);
    assert_int_equal(f->out.n_duplicates, N);
    assert_true(f->calibration.duplicate_limit < f->calibration.limit / 10);
}

static void a_row_is_calibrated_without_its_group(void **state)
{
    fixture *f = *state;
    size_t groups[N];
    for (size_t i = 0; i < N; i++) {
        groups[i] = i % (N / 2);
        made_up_copy_row(&f->table, groups[i], i);
        f->table.features[2 * i] += i == groups[i] ? 0 : 1e-6;
    }
    fit(f, N, false, (kith_parameters){.k = 1});
    assert_between(coverage(f, &f->test), 0, 0.2);
    f->model.rows.groups = groups;
    assert_nominal(coverage(f, &f->test));

    /* Groups that are far larger than k. */
    for (size_t i = 0; i < N; i++)
        groups[i] = f->table.features[2 * i] < 0.5;
    fit(f, N / 3, false, (kith_parameters){.k = 1});
    f->model.rows.groups = groups;
    assert_int_equal(calibrate(f, 0.9), KITH_OK);
    assert_int_equal(f->calibration.n_rows, N / 3);
    memset(groups, 0, sizeof groups);
    assert_int_equal(calibrate(f, 0.9), KITH_ERR_DATA);
    assert_non_null(strstr(f->error.message, "outside their group"));
}

static void removed_rows_take_no_part(void **state)
{
    fixture *f = *state;
    fit(f, 50, false, (kith_parameters){.k = 3});
    assert_int_equal(calibrate(f, 0.9), KITH_OK);
    kith_calibration expected = f->calibration;
    fit(f, 52, false, (kith_parameters){.k = 3});
    assert_int_equal(kith_index_remove(f->index, (int64_t[]){50, 51}, 2, NULL), KITH_OK);
    assert_int_equal(calibrate(f, 0.9), KITH_OK);
    assert_true(f->calibration.limit == expected.limit && f->calibration.floor == expected.floor);
}

static void a_level_needs_enough_rows(void **state)
{
    fixture *f = *state;
    fit(f, 9, false, (kith_parameters){.k = 9});
    assert_int_equal(calibrate(f, 0.9), KITH_OK);
    assert_int_equal(calibrate(f, 0.99), KITH_ERR_DATA);
    assert_non_null(strstr(f->error.message, "0.99 needs 99 training rows"));
    assert_int_equal(calibrate(f, 1), KITH_ERR_ARGUMENT);
    assert_int_equal(calibrate(f, NAN), KITH_ERR_ARGUMENT);
    fit(f, 8, true, (kith_parameters){.k = 1});
    assert_int_equal(calibrate(f, 0.9), KITH_ERR_DATA);
}

static void equal_rows_and_targets_still_give_a_width(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < 30; i++)
        made_up_copy_row(&f->table, 0, i);
    fit(f, 30, false, (kith_parameters){.k = 3});
    assert_close(coverage(f, &f->test), 0);
    assert_close(f->out.upper[0] - f->out.lower[0], 0);
}

static void rows_with_very_many_duplicates_do_not_stand_for_new_ones(void **state)
{
    fixture *f = *state;
    const size_t n_equal[] = {256, 257};
    for (size_t i = 0; i < 2; i++) {
        for (size_t row = 0; row < 2 * n_equal[i]; row++) {
            f->table.features[2 * row] = f->table.features[2 * row + 1] = (double)(row % 2);
            f->table.values[row] = (double)(row % 2);
        }
        fit(f, 2 * n_equal[i], false, (kith_parameters){.k = 1});
        assert_int_equal(calibrate(f, 0.9), KITH_OK);
        assert_int_equal(f->calibration.limit > f->calibration.duplicate_limit, i == 0);
    }
}

int main(void)
{
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        fixture_test(the_level_holds_for_any_vote),
        fixture_test(duplicates_do_not_narrow_the_intervals_of_new_rows),
        fixture_test(a_row_is_calibrated_without_its_group),
        fixture_test(removed_rows_take_no_part),
        fixture_test(a_level_needs_enough_rows),
        fixture_test(equal_rows_and_targets_still_give_a_width),
        fixture_test(rows_with_very_many_duplicates_do_not_stand_for_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
