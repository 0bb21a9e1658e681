#include "model/scene.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>

static const kith_dataset_options defaults;

static kith_predictions predict(scene *s, kith_model_options options)
{
    kith_predictions predictions;
    assert_ok(scene_fit(s, options));
    assert_ok(kith_model_predict(s->model, s->other, true, &predictions, &s->error));
    return predictions;
}

static void linear_weights_see_one_more_neighbour(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "a,y\n1,0.5\n3,4.5\n4,100\n", defaults));
    assert_ok(scene_queries(s, "a\n0\n"));
    const double expected[] = {0.5, 1.5, 35};
    for (size_t k = 1; k <= 3; k++) {
        kith_predictions p =
            predict(s, (kith_model_options){.k = k, .weighting = KITH_WEIGHTS_LINEAR});
        assert_true(p.values[0] == expected[k - 1]);
        kith_predictions_free(&p);
    }
    assert_refused(s, scene_fit(s, (kith_model_options){.k = 4}), "choose k from 1 to 3");
}

static void queries_outside_the_radius_follow_their_rule(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "a,y\n0,low\n10,top\n", defaults));
    assert_ok(scene_queries(s, "a\n1\n7\n"));
    kith_predictions p = predict(s, (kith_model_options){.radius = 1});
    assert_true(p.n_outside == 1 && p.classes[0] == 0 && p.classes[1] == KITH_NO_CLASS);
    kith_predictions_free(&p);
    p = predict(s, (kith_model_options){.radius = 1, .outside = KITH_OUTSIDE_NEAREST});
    assert_true(p.n_outside == 1 && p.classes[1] == 1 && p.probabilities[3] == 1);
    kith_predictions_free(&p);
    assert_ok(scene_fit(s, (kith_model_options){.radius = 1, .outside = KITH_OUTSIDE_ERROR}));
    assert_refused(s, kith_model_predict(s->model, s->other, false, &p, &s->error), "line 3: no");
}

static void batches_cover_every_query(void **state)
{
    enum { N_ROWS = 3000 }; /* whose square is more than a batch's neighbours */
    scene *s = *state;
    static char csv[16 * N_ROWS];
    char *at = csv + sprintf(csv, "a,y\n");
    for (int i = 0; i < N_ROWS; i++)
        at += sprintf(at, "%d.5,%d\n", i, i);
    assert_ok(scene_train(s, csv, defaults));
    assert_ok(scene_queries(s, csv));
    kith_predictions p = predict(s, (kith_model_options){.radius = 0.5});
    for (int i = 0; i < N_ROWS; i++)
        assert_true(p.values[i] == i);
    kith_predictions_free(&p);
}

static void unseen_labels_are_wrong(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "a,y\n9,dog\n0,cat\n", defaults));
    assert_ok(scene_test_set(s, "y,a\nCAT,1\nant,2\n,3\ndog,8\n"));
    assert_noted(s->other, "scored as wrong: 'ant'");
    assert_ok(scene_fit(s, (kith_model_options){.k = 1}));
    kith_evaluation e;
    assert_ok(kith_model_evaluate(s->model, s->other, &e, &s->error));
    assert_true(e.n_train == 2 && e.n_test == 3 && e.classification.n_correct == 2);
    const size_t confusion[] = {1, 0, 0, 0, 1, 0, 1, 0, 0};
    assert_memory_equal(e.confusion, confusion, sizeof confusion);
    assert_string_equal(kith_dataset_describe(s->other).class_names[2], "ant");
    kith_evaluation_free(&e);
}

static kith_neighbours search(scene *s, kith_model_options options)
{
    kith_neighbours found;
    assert_ok(scene_fit(s, options));
    assert_ok(kith_model_search(s->model, s->other, &found, &s->error));
    return found;
}

static void search_keeps_the_files_units_and_rows(void **state)
{
    scene *s = *state;
    const char *csv = "a,colour,label\n1000,red,\n0,red,1\n3,,0\n";
    assert_ok(scene_train(s, csv, (kith_dataset_options){.for_search = true}));
    assert_ok(scene_queries(s, "colour,a\nRed,2\nblue,1000\n"));
    assert_noted(s->other, "no training row has: 'blue'");
    kith_neighbours found = search(s, (kith_model_options){.k = 1, .metric = KITH_MANHATTAN});
    assert_true(found.rows[0] == 1 && found.distances[0] == 2);
    assert_true(found.rows[1] == 0 && found.distances[1] == 1);
    kith_neighbours_free(&found);
    assert_refused(s, scene_fit(s, (kith_model_options){.k = 1, .metric = KITH_COSINE}),
                   "column 2 (colour)");

    assert_ok(scene_train(s, csv, defaults));
    found = search(s, (kith_model_options){.k = 1});
    assert_true(found.n_queries == 2 && found.rows[0] == 2 && found.rows[1] == 1);
    kith_neighbours_free(&found);
}

static void haversine_finds_its_columns(void **state)
{
    scene *s = *state;
    kith_dataset_options options = {.for_search = true, .coordinates = true};
    assert_ok(scene_train(s, "long,pop,Lat\n0,5,60\n180,7,60\n", options));
    kith_neighbours found = search(s, (kith_model_options){.k = 1, .metric = KITH_HAVERSINE});
    assert_true(fabs(found.distances[0] - 6671.7) < 0.1); /* a sixth of the way round */
    kith_neighbours_free(&found);
    assert_refused(s, scene_queries(s, "lat,long\n0,0\n120,0\n"), "line 3, column 1 (lat): 120");
    assert_refused(s, scene_train(s, "a,long\n0,0\n", options), "named latitude");
}

static void an_overflowing_query_is_named_by_line(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "a,y\n1,0\n", defaults));
    assert_ok(scene_queries(s, "a\n1\n2\n3\n1e308\n5\n"));
    assert_ok(scene_fit(s, (kith_model_options){.k = 1}));
    kith_predictions p;
    assert_refused(s, kith_model_predict(s->model, s->other, false, &p, &s->error),
                   "line 5, column 1 (a):");
}

/* Each row of a table against a model made from a file that lacks it: no statistic can leak. */
static void folds_are_fitted_without_their_rows(void **state)
{
    enum { N_ROWS = 12 };
    scene *s = *state;
    char lines[N_ROWS][64], csv[N_ROWS * 64];
    kith_random random = {3};
    for (size_t i = 0; i < N_ROWS; i++) {
        size_t a = i ? kith_random_below(&random, 100) : 5000;
        sprintf(lines[i], "%zu,%zu,%zu.5\n", a, kith_random_below(&random, 900), i * i);
    }
    kith_model_options options = {
        .k = 3, .weighting = KITH_WEIGHTS_DISTANCE, .scale = KITH_SCALE_STANDARD};
    double mae = 0;
    for (size_t held = 0; held <= N_ROWS; held++) {
        char *at = csv + sprintf(csv, "a,b,y\n");
        for (size_t i = 0; i < N_ROWS; i++)
            at += sprintf(at, "%.63s", i == held ? "" : lines[i]);
        assert_ok(scene_train(s, csv, defaults));
        if (held == N_ROWS)
            break;
        assert_ok(scene_queries(s, lines[held]));
        kith_predictions p = predict(s, options);
        mae += fabs(p.values[0] - (double)(held * held) - 0.5) / N_ROWS;
        kith_predictions_free(&p);
    }

    kith_evaluation e;
    assert_ok(kith_dataset_evaluate(s->training, &options, &(kith_split){.n_folds = N_ROWS}, &e,
                                    &s->error));
    assert_true(e.n_test == N_ROWS && fabs(e.regression.mae - mae) < 1e-12);
    kith_evaluation_free(&e);
    assert_ok(kith_dataset_evaluate(s->training, &options, &(kith_split){.holdout = 0.25}, &e,
                                    &s->error));
    assert_true(e.n_train == 9 && e.n_test == 3);
    kith_evaluation_free(&e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(linear_weights_see_one_more_neighbour),
        scene_test(queries_outside_the_radius_follow_their_rule),
        scene_test(batches_cover_every_query),
        scene_test(unseen_labels_are_wrong),
        scene_test(search_keeps_the_files_units_and_rows),
        scene_test(haversine_finds_its_columns),
        scene_test(an_overflowing_query_is_named_by_line),
        scene_test(folds_are_fitted_without_their_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
