#include "insight/close.h"
#include "model/scene.h"

#include <kith/model_insight.h>
#include <kith/model_shrink.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char pets[] = "id,length,coat,label\n"
                           "a,1.0,short,cat\n"
                           "b,5.0,long,\n"
                           "c,NA,long,dog\n"
                           "d,9.0,long,dog\n"
                           "e,2.00,short,cat\n";

static void an_explanation_gives_the_files_own_words(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, pets, (kith_dataset_options){0}));
    assert_ok(scene_queries(s, "coat,length\nshort,1\nshort,\n"));
    assert_ok(scene_fit(s, (kith_model_options){.k = 2, .scale = KITH_SCALE_NONE}));
    kith_explanation e;
    assert_ok(kith_model_explain(s->model, s->other, 1, NULL, &e, &s->error));
    assert_true(e.is_tied && !e.is_projected && e.n_filled == 1 && e.n_votes == 2);
    assert_string_equal(e.query.id, "2");
    assert_null(e.query.label);
    assert_string_equal(e.predicted_name, "dog");
    assert_string_equal(e.votes[1].name, "cat");
    assert_string_equal(e.columns[0].name, "length");
    assert_true(e.columns[0].query.is_filled && e.columns[0].fill == 4 && e.columns[1].is_category);

    const kith_explained_neighbour *first = &e.neighbours[0], *second = &e.neighbours[1];
    assert_string_equal(first->name.id, "c");
    assert_true(first->name.row == 2 && first->vote_share == 0.5 && first->cells[0].is_filled);
    assert_string_equal(first->cells[0].text, "NA");
    assert_string_equal(first->cells[1].text, "long");
    assert_string_equal(second->cells[0].text, "2.00");
    assert_true(first->cells[1].share == 1 && second->cells[0].share == 1);
    assert_close(hypot(first->x, first->y), sqrt(2));
    assert_close(hypot(first->x - second->x, first->y - second->y), sqrt(6));
    kith_explanation_free(&e);

    assert_refused(s, kith_model_explain(s->model, s->other, 2, NULL, &e, &s->error), "no row 3");
    assert_refused(s, kith_model_explain(s->model, s->training, 1, NULL, &e, &s->error),
                   "no label");
    double values[2];
    assert_ok(kith_dataset_row_values(s->training, 3, values, NULL));
    assert_true(values[0] == 9);
}

static void sparse_rows_list_the_columns_that_they_use(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "0 2:3 5:1\n1 1:50 4:50\n", (kith_dataset_options){0}));
    assert_ok(scene_queries(s, "0 5:1 9:4\n"));
    assert_ok(scene_fit(s, (kith_model_options){.k = 1, .n_features = 9}));
    kith_explanation e;
    assert_ok(kith_model_explain(s->model, s->other, 0, NULL, &e, &s->error));
    assert_int_equal(e.n_columns, 3);
    assert_string_equal(e.columns[0].name, "index 9");
    assert_string_equal(e.columns[0].query.text, "4");
    assert_string_equal(e.neighbours[0].cells[0].text, "0");
    assert_string_equal(e.neighbours[0].cells[1].text, "3");
    assert_close(e.columns[0].share, 0.64);
    kith_explanation_free(&e);
}

/* 60 rows in which `value` is near a + b, and `kind` goes by it. */
static void train_on_noise(scene *s, bool with_classes)
{
    char csv[2048] = "a,b,value,kind\n";
    for (size_t i = 0; i < 60; i++) {
        size_t a = i * 37 % 61, b = i * i % 23, value = a + b + i * 13 % 31;
        snprintf(csv + strlen(csv), 32, "%zu,%zu,%zu.5,k%zu\n", a, b, value, value / 40);
    }
    assert_ok(scene_train(s, csv,
                          (kith_dataset_options){.label = with_classes ? "kind" : "value",
                                                 .drop = with_classes ? "value" : "kind",
                                                 .id = "none"}));
}

static void check_explained(scene *s, const kith_predictions *expected)
{
    kith_neighbours found;
    assert_ok(kith_model_search(s->model, s->other, &found, NULL));
    for (size_t i = 0; i < expected->n_rows; i++) {
        kith_explanation e;
        kith_explain_options options = {.max_columns = 1};
        assert_ok(kith_model_explain(s->model, s->other, i, &options, &e, NULL));
        if (expected->classes)
            assert_int_equal(e.predicted_class, expected->classes[i]);
        else
            assert_memory_equal(&e.predicted_value, &expected->values[i], sizeof(double));
        size_t start = kith_neighbours_start(&found, i);
        size_t n = kith_neighbours_start(&found, i + 1) - start;
        assert_true(n ? e.n_neighbours == n : e.is_outside);
        for (size_t j = 0; j < n; j++) {
            assert_true(e.neighbours[j].distance == found.distances[start + j]);
            assert_close(e.neighbours[j].cells[0].share + e.neighbours[j].other_share, 1);
        }
        kith_explanation_free(&e);
    }
    kith_neighbours_free(&found);
}

static void bounds_and_explanations_come_with_the_plain_predictions(void **state)
{
    scene *s = *state;
    const kith_model_options models[] = {
        {.k = 4, .metric = KITH_MINKOWSKI, .p = 3},
        {.k = 30, .weighting = KITH_WEIGHTS_LINEAR, .metric = KITH_MANHATTAN},
        {.k = 60, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .outside = KITH_OUTSIDE_NEAREST}};
    kith_calibration calibration;
    kith_predictions plain, bounded;
    kith_bounds bounds;
    for (size_t i = 0; i < 10; i++) {
        train_on_noise(s, i % 2);
        assert_ok(scene_queries(s, "a,b\n3.5,4\n,11\n400,9\n50.5,17\n"));
        kith_model_options options = models[i / 2];
        options.balanced = i % 2;
        assert_ok(scene_fit(s, options));
        assert_ok(kith_model_calibrate(s->model, 0.8, &calibration, NULL));
        assert_ok(kith_model_predict(s->model, s->other, true, &plain, NULL));
        assert_ok(kith_model_predict_bounded(s->model, &calibration, s->other, true, &bounded,
                                             &bounds, NULL));
        assert_int_equal(bounded.n_outside, plain.n_outside);
        if (plain.classes) {
            assert_memory_equal(bounded.classes, plain.classes, 4 * sizeof(int32_t));
            assert_memory_equal(bounded.probabilities, plain.probabilities, 12 * sizeof(double));
        } else {
            assert_memory_equal(bounded.values, plain.values, 4 * sizeof(double));
        }
        check_explained(s, &plain);
        kith_predictions_free(&plain);
        kith_predictions_free(&bounded);
        kith_bounds_free(&bounds);
    }
    assert_ok(scene_fit(s, (kith_model_options){.radius = 30,
                                                .scale = KITH_SCALE_NONE,
                                                .outside = KITH_OUTSIDE_ERROR}));
    assert_refused(s,
                   kith_model_predict_bounded(s->model, &calibration, s->other, false, &bounded,
                                              &bounds, &s->error),
                   "line 4: no training row is within");
}

static void a_review_is_the_evaluation_row_by_row(void **state)
{
    scene *s = *state;
    train_on_noise(s, false);
    const kith_split splits[] = {{.n_folds = 3}, {.holdout = 0.25}};
    for (size_t i = 0; i < 2; i++) {
        kith_model_options options = {.k = 3};
        kith_evaluation plain, evaluation;
        kith_review r;
        assert_ok(kith_dataset_evaluate(s->training, &options, &splits[i], &plain, NULL));
        assert_ok(kith_dataset_review(s->training, &options, &splits[i],
                                      &(kith_review_options){.level = 0.8, .n_mistakes = 4},
                                      &evaluation, &r, NULL));
        assert_true(evaluation.regression.rmse == plain.regression.rmse);
        assert_true(r.n_rows == plain.n_test && r.coverage.n_scored == r.n_rows);
        assert_between(r.coverage.coverage, 0.6, 0.99);
        assert_close(kith_score_values(r.true_values, r.predicted_values, r.n_rows).mae,
                     plain.regression.mae);

        double errors[60];
        size_t order[60];
        for (size_t j = 0; j < r.n_rows; j++)
            errors[j] = fabs(r.true_values[j] - r.predicted_values[j]);
        assert_ok(kith_rank_scores(errors, NULL, r.n_rows, order, NULL));
        assert_int_equal(r.n_mistakes, 4);
        for (size_t j = 0; j < 4; j++) {
            assert_int_equal(r.mistakes[j].query.row, r.rows[order[j]]);
            assert_true(r.mistakes[j].predicted_value == r.predicted_values[order[j]]);
        }
        kith_review_free(&r);
        kith_evaluation_free(&plain);
        kith_evaluation_free(&evaluation);
    }
}

static void a_class_that_is_new_in_the_test_set_is_a_miss(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, pets, (kith_dataset_options){0}));
    assert_ok(scene_test_set(s, "length,coat,label\n1,short,cat\n2,long,\n9,long,owl\n"));
    assert_ok(scene_fit(s, (kith_model_options){.k = 1}));
    kith_evaluation evaluation;
    kith_review r;
    kith_review_options options = {.level = 0.5, .n_mistakes = 9};
    assert_ok(kith_model_review(s->model, s->other, &options, &evaluation, &r, NULL));
    assert_true(r.n_rows == 2 && r.rows[1] == 2 && r.n_mistakes == 1);
    assert_true(r.coverage.coverage == 0.5 && r.coverage.mean_width == 1);
    assert_string_equal(r.mistakes[0].query.label, "owl");
    kith_review_free(&r);
    kith_evaluation_free(&evaluation);
    options.level = 0.9;
    assert_refused(s, kith_model_review(s->model, s->other, &options, &evaluation, &r, &s->error),
                   "needs 9 training rows");
}

static void an_audit_names_its_rows(void **state)
{
    scene *s = *state;
    const char *csv = "id,x,label\np,1,a\nq,2,a\nr,2,b\ns,3,a\nt,4,a\nu,4,a\nv,4,a\nw,90,a\n";
    for (int for_search = 0; for_search < 2; for_search++) {
        assert_ok(scene_train(s, csv, (kith_dataset_options){.for_search = for_search}));
        assert_ok(scene_fit(s, (kith_model_options){.k = 1}));
        kith_audit a;
        assert_ok(kith_model_audit(s->model, &(kith_audit_options){.max_listed = 1}, &a, NULL));
        assert_true(a.n_neighbours == 7 && a.total_duplicates == 2 && a.total_copies == 3);
        assert_true(a.n_outliers == 1 && a.n_duplicates == 1 && a.n_labels == !for_search);
        assert_string_equal(a.outliers[0].name.id, "w");
        assert_string_equal(a.outliers[0].nearest[0].id, "t");
        assert_string_equal(a.duplicates[0].rows[1].id, for_search ? "u" : "r");
        if (!for_search) {
            assert_string_equal(a.labels[0].name.id, "r");
            assert_string_equal(a.labels[0].suggested_name, "a");
        }
        kith_audit_free(&a);
    }
}

static void a_shrunken_model_is_explained_in_its_own_columns(void **state)
{
    scene *s = *state;
    train_on_noise(s, true);
    for (int is_pruned = 0; is_pruned < 2; is_pruned++) {
        kith_size size = {.n_dims = 1, .pruning = is_pruned ? KITH_PRUNE_EDIT : KITH_PRUNE_NONE};
        kith_shrink_options options = {.model.k = 3, .keeps_k = true};
        kith_snapshot *saved;
        kith_size_table cost;
        assert_ok(kith_dataset_shrink(s->training, &size, &options, "small", &saved, &cost, NULL));
        kith_size_table_free(&cost);
        kith_model *model;
        kith_dataset *queries;
        assert_ok(kith_model_restore(saved, NULL, &model, NULL));
        assert_ok(kith_dataset_admit_queries(kith_snapshot_describe(saved).dataset,
                                             scene_table(s, "a,b\n3.5,4.5\n"), &queries, NULL));
        kith_explanation e;
        assert_ok(kith_model_explain(model, queries, 0, NULL, &e, NULL));
        assert_true(e.is_projected && e.n_columns == 1);
        assert_string_equal(e.columns[0].name, "pc1");
        double gap =
            strtod(e.columns[0].query.text, NULL) - strtod(e.neighbours[2].cells[0].text, NULL);
        assert_close(fabs(gap), e.neighbours[2].distance);
        kith_calibration calibration;
        kith_status status = kith_model_calibrate(model, 0.8, &calibration, &s->error);
        if (is_pruned)
            assert_refused(s, status, "small was pruned");
        else
            assert_ok(status);
        kith_explanation_free(&e);
        kith_dataset_free(queries);
        kith_model_free(model);
        kith_snapshot_free(saved);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(an_explanation_gives_the_files_own_words),
        scene_test(sparse_rows_list_the_columns_that_they_use),
        scene_test(bounds_and_explanations_come_with_the_plain_predictions),
        scene_test(a_review_is_the_evaluation_row_by_row),
        scene_test(a_class_that_is_new_in_the_test_set_is_a_miss),
        scene_test(an_audit_names_its_rows),
        scene_test(a_shrunken_model_is_explained_in_its_own_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
