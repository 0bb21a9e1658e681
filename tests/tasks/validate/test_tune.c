#include "support/made_up.h"
#include "support/tables.h"
#include "tasks/tasks.h"
#include "tasks/validate/score.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROWS = 60, N_COLUMNS = 4 };

/* Coarse values, so that rows repeat and distances and votes tie. */
static double coarse(const made_up *table, size_t row, size_t column)
{
    return floor(table->features[row * N_COLUMNS + column] * 3) * (double)(1 + column);
}

/* Also with gaps and a category. */
static kith_model *make_awkward(bool with_classes, const char *group)
{
    made_up table = make_up(N_ROWS, N_COLUMNS, 0.3, 1);
    char csv[64 * N_ROWS], *at = csv + sprintf(csv, "a,b,c,d,team,y\n");
    for (size_t row = 0; row < N_ROWS; row++) {
        at += sprintf(at, "%g,", coarse(&table, row, 0));
        if (row % 7)
            at += sprintf(at, "%g", coarse(&table, row, 1));
        at += sprintf(at, ",%g,d%g,t%zu,%.17g\n", coarse(&table, row, 2), coarse(&table, row, 3),
                      row * row % 23, with_classes ? table.classes[row] : table.values[row]);
    }
    made_up_free(&table);
    kith_schema_options schema = {.label = "y",
                                  .group = group,
                                  .drop = group ? NULL : (const char *[]){"team", NULL},
                                  .task = with_classes ? KITH_CLASSIFY : KITH_REGRESS};
    return model_of(csv, &schema, NULL);
}

static kith_tuning *tune(const kith_model *model, kith_tune_options options)
{
    kith_tuning *tuning = NULL;
    assert_ok(kith_model_tune(model, &options, &tuning, &error));
    return tuning;
}

typedef struct {
    int32_t classes[N_ROWS];
    double probabilities[N_ROWS][3], values[N_ROWS];
} answers;

/* Predicts one row by a model of its own, made from the rows outside its fold. Leave-one-out fits
 * its transforms to all rows. */
static void answer(const kith_model *all, const kith_tuning *tuning,
                   const kith_parameters *parameters, const size_t *folds, size_t row, answers *out)
{
    kith_rows training = kith_rows_view(&all->rows), query = kith_rows_slice(&all->rows, row, 1);
    KITH_SCOPED_ROWS held = {0};
    if (folds)
        assert_ok(kith_rows_of_fold(&all->rows, folds, folds[row], &held, &training, &error));
    kith_model *model;
    kith_queries queries;
    kith_job job;
    kith_job_start(&job, NULL, 1);
    assert_ok(kith_model_derive(all, &training, &model, &error));
    assert_ok(kith_model_fit_transforms(
        model, parameters, tuning->split.n_folds ? NULL : &all->rows, &job.run, &error));
    assert_ok(kith_model_build_index(model, 0, &job.run, &error));
    assert_ok(kith_queries_open(model, &query, &job.run, &queries, &error));
    kith_predictions predicted = {.n_rows = 1};
    if (tuning->task == KITH_CLASSIFY) {
        predicted.classes = &out->classes[row];
        predicted.probabilities = out->probabilities[row];
    } else {
        predicted.values = &out->values[row];
    }
    assert_ok(kith_queries_predict(&queries, &job, &predicted, &error));
    /* A balanced Brier score is of the probabilities that equally common classes would have. */
    double total = 0, *shares = out->probabilities[row];
    for (size_t c = 0; parameters->balanced && c < 3; c++)
        total += shares[c] /= model->priors[c];
    for (size_t c = 0; parameters->balanced && c < 3; c++)
        shares[c] /= total;
    kith_queries_close(&queries);
    kith_model_free(model);
}

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) < 1e-12))
        fail_msg("%.17g is not %.17g", got, expected);
}

static bool has_even_vote(const answers *a)
{
    for (size_t row = 0; row < N_ROWS; row++)
        for (int32_t c = 0; c < 3; c++)
            if (c != a->classes[row] &&
                a->probabilities[row][c] > a->probabilities[row][a->classes[row]] - 1e-12)
                return true;
    return false;
}

static void check_scores(const kith_model *model, const kith_tuning *tuning,
                         const kith_parameters *parameters, const size_t *folds, kith_scores got)
{
    answers a = {0};
    for (size_t row = 0; row < N_ROWS; row++)
        answer(model, tuning, parameters, folds, row, &a);
    const int32_t *truth = model->rows.targets.classes;
    if (!truth) {
        kith_regression_score expected =
            kith_score_values(model->rows.targets.values, a.values, N_ROWS);
        assert_near(got.rmse, expected.rmse);
        assert_near(got.mae, expected.mae);
        assert_near(got.r2, expected.r2);
        assert_true(isnan(got.accuracy));
        return;
    }
    kith_class_score per_class[3];
    kith_classification_score expected = kith_score_classes(truth, a.classes, N_ROWS, 3, per_class);
    /* Tuning balances by weights, and a model by its decision: an even vote may go either way. */
    if (!parameters->balanced || !has_even_vote(&a)) {
        assert_true(got.accuracy == expected.accuracy && got.macro_f1 == expected.macro_f1);
        assert_near(got.balanced_accuracy,
                    (per_class[0].recall + per_class[1].recall + per_class[2].recall) / 3);
    }
    double brier = 0;
    for (size_t row = 0; row < N_ROWS; row++)
        for (int32_t c = 0; c < 3; c++)
            brier += pow(a.probabilities[row][c] - (c == truth[row]), 2) /
                     (parameters->balanced ? 3.0 * (double)per_class[truth[row]].n_true : N_ROWS);
    assert_near(got.brier, brier);
}

/* `folds` is what the options come to. */
static void check_grid(const kith_model *model, kith_tune_options options, const size_t *folds,
                       size_t n_candidates)
{
    kith_tuning *tuning = tune(model, options);
    assert_int_equal(tuning->n_candidates, n_candidates);
    const kith_scores *best = &tuning->candidates[tuning->best].scores;
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_candidate *one = &tuning->candidates[i];
        check_scores(model, tuning, &one->parameters, folds, one->scores);
        if (options.with_training_scores)
            check_scores(model, tuning, &one->parameters, NULL, one->training);
        if (options.criterion == KITH_BY_MACRO_F1)
            assert_true(best->macro_f1 >= one->scores.macro_f1);
        else
            assert_true(best->brier <= one->scores.brier || best->rmse <= one->scores.rmse);
    }
    kith_result_free(tuning);
}

static void folds_score_as_separate_models_do(void **state)
{
    (void)state;
    for (size_t variant = 0; variant < 4; variant++) {
        kith_model *model = make_awkward(variant > 0, NULL);
        kith_tune_options options = {
            .grid = {.ks = (const size_t[]){40, 2, 1, 6, 2}, .n_ks = 5},
            .parameters = {.ties = variant == 1 ? KITH_TIES_LOWEST : KITH_TIES_NEAREST,
                           .balanced = variant == 2,
                           .seed = 1},
            .split.n_folds = 3,
            .criterion = variant == 3 ? KITH_BY_MACRO_F1 : 0,
            .with_training_scores = variant == 2};
        size_t *folds;
        assert_ok(kith_split_rows(&model->rows, &options.split, 1, &folds, &error));
        check_grid(model, options, folds, 4 * 3 * 4);
        free(folds);
        kith_model_free(model);
    }
}

static void a_row_is_left_out_with_its_group(void **state)
{
    (void)state;
    size_t own[N_ROWS];
    for (size_t row = 0; row < N_ROWS; row++)
        own[row] = row;
    kith_tune_options options = {.grid = {.ks = (const size_t[]){1, 4, 9},
                                          .n_ks = 3,
                                          .scales = (const kith_scale[]){KITH_SCALE_STANDARD},
                                          .n_scales = 1}};
    for (int is_grouped = 0; is_grouped < 2; is_grouped++) {
        kith_model *model = make_awkward(true, is_grouped ? "team" : NULL);
        check_grid(model, options, is_grouped ? model->rows.groups : own, 2 * 3 * 3);
        kith_model_free(model);
    }
}

static void large_groups_are_held_out_as_folds_are(void **state)
{
    (void)state;
    made_up table = make_up(2500, 2, 0.3, 4);
    kith_model *model = made_up_model(&table, false);
    size_t halves[2500];
    for (size_t row = 0; row < 2500; row++)
        halves[row] = row % 2;
    model->rows.groups = halves;
    model->rows.relations.are_found = true;
    kith_grid grid = {.ks = &(size_t){3}, .n_ks = 1};
    kith_tuning *by_group = tune(model, (kith_tune_options){.grid = grid});
    kith_tuning *by_fold = tune(model, (kith_tune_options){.grid = grid, .split.n_folds = 2});
    for (size_t i = 0; i < by_fold->n_candidates; i++)
        assert_near(by_group->candidates[i].scores.r2, by_fold->candidates[i].scores.r2);
    kith_result_free(by_group);
    kith_result_free(by_fold);
    kith_model_free(model);
    made_up_free(&table);
}

static void sparse_rows_score_as_dense_ones(void **state)
{
    (void)state;
    made_up table = make_up(N_ROWS, N_COLUMNS, 0.3, 1);
    char libsvm[64 * N_ROWS], *at = libsvm;
    for (size_t i = 0; i < N_ROWS * N_COLUMNS; i++) {
        size_t row = i / N_COLUMNS, column = i % N_COLUMNS;
        table.features[i] = coarse(&table, row, column);
        if (column == 0)
            at += sprintf(at, "%.17g", table.values[row]);
        if (table.features[i] != 0 || i % 5 == 0)
            at += sprintf(at, " %zu:%g", column + 1, table.features[i]);
        if (column + 1 == N_COLUMNS)
            at += sprintf(at, "\n");
    }
    kith_model *dense = made_up_model(&table, false), *sparse = model_of(libsvm, NULL, NULL);
    assert_non_null(sparse->rows.matrix.row_starts);
    kith_tune_options options = {
        .grid = {.scales = (const kith_scale[]){KITH_SCALE_MINMAX}, .n_scales = 1}};
    kith_tuning *of_dense = tune(dense, options), *of_sparse = tune(sparse, options);
    for (size_t i = 0; i < of_dense->n_candidates; i++)
        assert_near(of_sparse->candidates[i].scores.r2, of_dense->candidates[i].scores.r2);

    size_t expected = 0;
    for (size_t row = 0; row < N_ROWS; row++) {
        const char *bytes = (const char *)table.features;
        size_t first = 0, n_bytes = N_COLUMNS * sizeof(double);
        while (memcmp(bytes + first * n_bytes, bytes + row * n_bytes, n_bytes) != 0)
            first++;
        expected += first < row;
    }
    assert_true(expected > 5);
    assert_true(of_dense->n_duplicates == expected && of_sparse->n_duplicates == expected);
    kith_result_free(of_dense);
    kith_result_free(of_sparse);
    kith_model_free(dense);
    kith_model_free(sparse);
    made_up_free(&table);
}

/* Among many columns of noise, some match any targets by chance. */
static void relevance_does_not_see_the_rows_it_scores(void **state)
{
    (void)state;
    made_up table = make_up(80, 1000, 1e6, 2);
    kith_model *model = made_up_model(&table, false);
    kith_grid grid = {.scales = (const kith_scale[]){KITH_SCALE_RELEVANCE}, .n_scales = 1};
    kith_tuning *tuning = tune(model, (kith_tune_options){.grid = grid});
    assert_true(tuning->candidates[tuning->best].scores.r2 < 0.1);
    kith_result_free(tuning);
    kith_model_free(model);
    made_up_free(&table);
}

static void a_haversine_model_keeps_its_metric(void **state)
{
    (void)state;
    kith_model *model = model_of("lat,lon,y\n0,0,a\n1,0,a\n50,9,b\n51,9,b\n",
                                 &(kith_schema_options){.label = "y", .coordinates = true},
                                 &(kith_parameters){.k = 1, .metric = KITH_HAVERSINE});
    kith_tuning *tuning;
    assert_ok(kith_model_tune(model, NULL, &tuning, &error));
    assert_int_equal(tuning->n_candidates, 3 * 3);
    for (size_t i = 0; i < tuning->n_candidates; i++)
        assert_int_equal(tuning->candidates[i].parameters.metric, KITH_HAVERSINE);
    kith_result_free(tuning);
    kith_model_free(model);
}

static bool cancel(void *context, size_t n_done, size_t n_total)
{
    assert_true(n_done <= n_total && !context);
    return false;
}

static void threads_and_batches_change_no_bit(void **state)
{
    (void)state;
    made_up table = make_up(2000, 3, 0.3, 3);
    kith_model *model = made_up_model(&table, true);
    kith_tuning *one = tune(model, (kith_tune_options){.run.n_threads = 1});
    kith_tuning *many = tune(model, (kith_tune_options){.run.n_threads = 3});
    for (size_t i = 0; i < one->n_candidates; i++)
        assert_memory_equal(&one->candidates[i].scores, &many->candidates[i].scores,
                            sizeof(kith_scores));
    assert_true(one->candidates[one->best].scores.accuracy > 0.75);
    kith_result_free(one);
    kith_result_free(many);
    assert_int_equal(
        kith_model_tune(model, &(kith_tune_options){.run.progress = cancel}, &one, NULL),
        KITH_ERR_CANCELLED);
    kith_model_free(model);
    made_up_free(&table);
}

static void given_lists_are_scored_for_each_k(void **state)
{
    (void)state;
    kith_neighbours lists = {2, 2, NULL, (int64_t[]){0, 1, 1, 0}, (double[]){1, 2, 1, 2}};
    kith_targets targets = {.values = (double[]){0, 4}}, truth = {.values = (double[]){1, 3}};
    kith_tune_options options = {.grid = {.ks = (const size_t[]){1, 2},
                                          .n_ks = 2,
                                          .weightings = &(kith_weighting){KITH_WEIGHTS_DISTANCE},
                                          .n_weightings = 1}};
    kith_scores scores[2];
    assert_ok(kith_tune_neighbours(&lists, &targets, 2, &truth, &options, scores, &error));
    assert_near(scores[0].mae, 1);
    assert_near(scores[1].mae, 1.0 / 3);
    assert_fails(kith_tune_neighbours(&lists, &targets, 1, &truth, &options, scores, &error),
                 KITH_ERR_ARGUMENT, "rows below 1");
    options.grid.ks = (const size_t[]){2, 1};
    assert_fails(kith_tune_neighbours(&lists, &targets, 2, &truth, &options, scores, &error),
                 KITH_ERR_ARGUMENT, "ascend");
}

static void assert_refused(const kith_model *model, kith_tune_options options, const char *words)
{
    kith_tuning *tuning;
    kith_error error;
    assert_true(kith_model_tune(model, &options, &tuning, &error) && !tuning);
    assert_contains(error.message, words);
}

static void impossible_requests_are_refused(void **state)
{
    (void)state;
    kith_model *model = make_awkward(false, NULL);
    size_t zeros[N_ROWS] = {0};
    assert_refused(model, (kith_tune_options){.grid = {.ks = &(size_t){N_ROWS}, .n_ks = 1}},
                   "from 1 to 59");
    assert_refused(model, (kith_tune_options){.grid = {.ks = zeros, .n_ks = 1}}, "k is 0");
    assert_refused(model, (kith_tune_options){.split.n_folds = 1}, "at least 2 folds");
    assert_refused(model, (kith_tune_options){.parameters.balanced = true}, "classes");
    assert_refused(model, (kith_tune_options){.criterion = KITH_BY_ACCURACY}, "regression");
    kith_grid cosine = {.metrics = &(kith_metric){KITH_COSINE}, .n_metrics = 1};
    assert_refused(model, (kith_tune_options){.grid = cosine}, "column 4 (d)");
    model->rows.groups = zeros;
    model->rows.relations.are_found = true;
    assert_refused(model, (kith_tune_options){0}, "none to learn from");
    model->shrinkage.pruning = KITH_PRUNE_EDIT;
    assert_refused(model, (kith_tune_options){0}, "cannot score each other");
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_score_as_separate_models_do),
        cmocka_unit_test(a_row_is_left_out_with_its_group),
        cmocka_unit_test(large_groups_are_held_out_as_folds_are),
        cmocka_unit_test(sparse_rows_score_as_dense_ones),
        cmocka_unit_test(relevance_does_not_see_the_rows_it_scores),
        cmocka_unit_test(a_haversine_model_keeps_its_metric),
        cmocka_unit_test(threads_and_batches_change_no_bit),
        cmocka_unit_test(given_lists_are_scored_for_each_k),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
