#include "base/random.h"
#include "model/model.h"
#include "support/close.h"
#include "support/made_up.h"
#include "support/tables.h"
#include "tasks/validate/score.h"

#include <stdio.h>
#include <time.h>

static kith_evaluation *evaluate(const kith_model *model, kith_evaluate_options options)
{
    kith_evaluation *evaluation = NULL;
    assert_ok(kith_model_evaluate(model, &options, &evaluation, &error));
    return evaluation;
}

static void unseen_labels_are_wrong(void **state)
{
    (void)state;
    kith_model *model = model_of("a,y\n9,dog\n0,cat\n", NULL, &(kith_parameters){.k = 1});
    kith_table *test = queries_of(model, "y,a\nCAT,1\nant,2\n,3\ndog,9\n");
    kith_diagnostics diagnostics = {0};
    kith_evaluation *e =
        evaluate(model, (kith_evaluate_options){.test = test, .diagnostics = &diagnostics});
    kith_table_free(test);
    kith_model_free(model);
    assert_non_null(find_diagnostic(&diagnostics, "scored as wrong: 'ant'"));
    assert_true(e->n_train == 2 && e->n_test == 3 && e->classification.n_correct == 2);
    assert_true(e->n_duplicates == 1 && e->n_never_predicted == 0 && !e->by_fold);
    const size_t confusion[] = {1, 0, 0, 0, 1, 0, 1, 0, 0};
    assert_memory_equal(e->confusion, confusion, sizeof confusion);
    assert_true(e->n_classes == 3 && e->n_training_classes == 2);
    assert_string_equal(e->class_names[2], "ant");
    kith_result_free(e);
    kith_diagnostics_free(&diagnostics);
}

/* Each row of a table against a model made from a file that lacks it: no statistic can leak. */
static void folds_are_fitted_without_their_rows(void **state)
{
    (void)state;
    enum { N_ROWS = 12 };
    char lines[N_ROWS][64], csv[N_ROWS * 64];
    kith_random random = {3};
    for (size_t i = 0; i < N_ROWS; i++) {
        size_t a = i ? kith_random_below(&random, 100) : 5000;
        sprintf(lines[i], "%zu,%zu,%zu.5\n", a, kith_random_below(&random, 900), i * i);
    }
    kith_parameters parameters = {
        .k = 3, .weighting = KITH_WEIGHTS_DISTANCE, .scale = KITH_SCALE_STANDARD};
    double expected[N_ROWS], mae = 0;
    kith_model *model;
    for (size_t held = 0;; held++) {
        char *at = csv + sprintf(csv, "a,b,y\n");
        for (size_t i = 0; i < N_ROWS; i++)
            at += sprintf(at, "%.63s", i == held ? "" : lines[i]);
        model = model_of(csv, NULL, &parameters);
        if (held == N_ROWS)
            break;
        kith_table *query = queries_of(model, lines[held]);
        kith_predictions *p;
        assert_ok(kith_model_predict(model, query, NULL, &p, &error));
        expected[held] = p->values[0];
        mae += fabs(p->values[0] - (double)(held * held) - 0.5) / N_ROWS;
        kith_result_free(p);
        kith_table_free(query);
        kith_model_free(model);
    }

    kith_evaluation *e = evaluate(model, (kith_evaluate_options){.split.n_folds = N_ROWS});
    assert_true(e->n_test == N_ROWS && fabs(e->regression.mae - mae) < 1e-12);
    assert_memory_equal(e->predicted_values, expected, sizeof expected);
    kith_result_free(e);
    e = evaluate(model, (kith_evaluate_options){.split.holdout = 0.25});
    assert_true(e->n_train == 9 && e->n_test == 3);
    kith_result_free(e);
    kith_model_free(model);
}

static void by_default_five_folds_each_tune_their_own(void **state)
{
    (void)state;
    made_up table = make_up(90, 3, 0.3, 1); /* too few rows for a learned space */
    made_up_copy_row(&table, 0, 1);
    kith_model *model = made_up_model(&table, true);
    kith_evaluation *e;
    assert_ok(kith_model_evaluate(model, NULL, &e, &error));
    assert_true(e->split.n_folds == 5 && e->n_test == 90 && e->n_duplicates == 1);
    assert_memory_equal(e->true_classes, table.classes, 90 * sizeof(int32_t));
    assert_true(e->by_fold[4].k > 0 && e->choice.n_scored == 90);
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_int_equal(e->parameters.k, kith_model_describe(model).applied.k);
    kith_result_free(e);

    model->shrinkage.pruning = KITH_PRUNE_EDIT;
    kith_error error;
    assert_int_equal(kith_model_evaluate(model, NULL, &e, &error), KITH_ERR_ARGUMENT);
    assert_true(!e && error.cause.code == KITH_CODE_PRUNED_ROWS);
    kith_model_free(model);
    made_up_free(&table);
}

static void check_mistakes(const kith_evaluation *e, const made_up *table)
{
    for (size_t i = 0; i < e->n_mistakes; i++) {
        const kith_explanation *mistake = e->mistakes[i];
        double error = fabs(mistake->predicted_value - table->values[mistake->query.row]);
        size_t n_worse = 0, n_equal = 0;
        for (size_t row = 0; row < e->n_test; row++) {
            n_worse += fabs(e->predicted_values[row] - e->true_values[row]) > error;
            n_equal += fabs(e->predicted_values[row] - e->true_values[row]) == error;
        }
        assert_true(n_worse == i && n_equal == 1);
    }
}

static void intervals_and_mistakes_leave_the_scores_as_they_are(void **state)
{
    (void)state;
    made_up table = make_up(60, 2, 0.3, 1);
    kith_model *model = made_up_model(&table, false);
    const kith_split splits[] = {{.n_folds = 3}, {.holdout = 0.25}};
    for (size_t i = 0; i < 2; i++) {
        kith_evaluate_options options = {.split = splits[i], .parameters.k = 3};
        kith_evaluation *plain = evaluate(model, options);
        options.level = 0.8;
        options.n_mistakes = 4;
        kith_evaluation *e = evaluate(model, options);
        assert_true(e->regression.rmse == plain->regression.rmse);
        assert_true(e->n_test == plain->n_test && e->coverage.n_scored == e->n_test);
        assert_between(e->coverage.coverage, 0.6, 0.99);
        assert_close(kith_score_values(e->true_values, e->predicted_values, e->n_test).mae,
                     plain->regression.mae);
        assert_true(e->n_mistakes == 4 && plain->n_mistakes == 0);
        check_mistakes(e, &table);
        kith_result_free(plain);
        kith_result_free(e);
    }
    kith_model_free(model);
    made_up_free(&table);
}

static void a_class_that_is_new_in_the_test_set_is_a_miss(void **state)
{
    (void)state;
    kith_model *model = model_of("id,length,coat,label\n"
                                 "a,1.0,short,cat\n"
                                 "b,5.0,long,\n"
                                 "c,NA,long,dog\n"
                                 "d,9.0,long,dog\n"
                                 "e,2.00,short,cat\n",
                                 NULL, &(kith_parameters){.k = 1});
    kith_table *test = queries_of(model, "length,coat,label\n1,short,cat\n2,long,\n9,long,owl\n");
    kith_evaluate_options options = {.test = test, .level = 0.5, .n_mistakes = 9};
    kith_evaluation *e = evaluate(model, options);
    assert_true(e->n_test == 2 && e->n_mistakes == 1 && e->mistakes[0]->query.row == 2);
    assert_true(e->coverage.coverage == 0.5 && e->coverage.mean_width == 1);
    assert_string_equal(e->mistakes[0]->query.label, "owl");
    kith_result_free(e);
    options.level = 0.9;
    assert_fails(kith_model_evaluate(model, &options, &e, &error), KITH_ERR_DATA,
                 "needs 9 training rows");
    kith_table_free(test);
    kith_model_free(model);
}

static void a_weak_model_is_warned_of(void **state)
{
    (void)state;
    const char *csv = "a,y\n1,common\n2,common\n3,rare\n4,common\n5,common\n";
    kith_model *model = model_of(csv, NULL, &(kith_parameters){.k = 5});
    kith_table *test = queries_of(model, csv);
    kith_diagnostics diagnostics = {0};
    kith_evaluation *e =
        evaluate(model, (kith_evaluate_options){.test = test, .diagnostics = &diagnostics});
    assert_true(e->is_no_better && e->n_never_predicted == 1 && e->first_never_predicted == 1);
    assert_non_null(find_diagnostic(&diagnostics, "always answers 'common'"));
    const kith_diagnostic *never = find_diagnostic(&diagnostics, "never predicts the class 'rare'");
    assert_true(never && never->severity == KITH_WARNING &&
                never->cause.setting == KITH_SETTING_BALANCED);
    kith_result_free(e);
    kith_diagnostics_free(&diagnostics);
    kith_table_free(test);
    kith_model_free(model);
}

/* It outlasts the pause between reports, so that none is skipped. */
static bool stop_once_begun(void *context, size_t n_done, size_t n_total)
{
    size_t *told = context;
    told[0] = n_done;
    told[1] = n_total;
    nanosleep(&(struct timespec){.tv_nsec = 55000000}, NULL);
    return n_done == 0;
}

static void progress_moves_within_the_first_fit(void **state)
{
    (void)state;
    enum { N_ROWS = 130 };
    char csv[N_ROWS * 32], *at = csv + sprintf(csv, "a,y\n");
    for (size_t i = 0; i < N_ROWS; i++)
        at += sprintf(at, "%zu.5,%s\n", i * 37 % N_ROWS, i % 3 ? "p" : "q");
    kith_model *model = model_of(csv, NULL, NULL);
    size_t told[2] = {0};
    const kith_evaluate_options options = {.run = {1, stop_once_begun, told}};
    kith_evaluation *e;
    assert_int_equal(kith_model_evaluate(model, &options, &e, NULL), KITH_ERR_CANCELLED);
    /* Six fits and the scored rows count alike. */
    assert_true(told[0] < N_ROWS && told[1] == 7 * N_ROWS);
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unseen_labels_are_wrong),
        cmocka_unit_test(folds_are_fitted_without_their_rows),
        cmocka_unit_test(by_default_five_folds_each_tune_their_own),
        cmocka_unit_test(intervals_and_mistakes_leave_the_scores_as_they_are),
        cmocka_unit_test(a_class_that_is_new_in_the_test_set_is_a_miss),
        cmocka_unit_test(a_weak_model_is_warned_of),
        cmocka_unit_test(progress_moves_within_the_first_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
