#include "support/tables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static kith_status fit(kith_model *model, kith_parameters parameters, kith_error *error)
{
    return kith_model_fit(model, &(kith_fit_options){.parameters = parameters}, error);
}

static kith_status try_to_predict(const kith_model *model, const char *text, kith_predictions **out,
                                  kith_error *error)
{
    kith_table *queries = queries_of(model, text);
    kith_predict_options options = {.with_probabilities = true};
    kith_status status = kith_model_predict(model, queries, &options, out, error);
    kith_table_free(queries);
    return status;
}

static kith_predictions *predict(const kith_model *model, const char *text)
{
    kith_predictions *predictions = NULL;
    assert_ok(try_to_predict(model, text, &predictions, &error));
    return predictions;
}

static kith_neighbours search(const kith_model *model, const char *text,
                              kith_diagnostics *diagnostics)
{
    kith_table *queries = text ? queries_of(model, text) : NULL;
    kith_neighbours found;
    assert_ok(kith_model_search(model, queries, &(kith_query_options){.diagnostics = diagnostics},
                                &found, &error));
    kith_table_free(queries);
    return found;
}

static kith_status add(kith_model *model, const char *text, kith_error *error)
{
    kith_table *rows = queries_of(model, text);
    kith_status status = kith_model_add(model, rows, NULL, error);
    kith_table_free(rows);
    return status;
}

static void linear_weights_see_one_more_neighbour(void **state)
{
    (void)state;
    kith_model *model = model_of("a,y\n1,0.5\n3,4.5\n4,100\n", NULL, NULL);
    const double expected[] = {0.5, 1.5, 35};
    for (size_t k = 1; k <= 3; k++) {
        assert_ok(fit(model, (kith_parameters){.k = k, .weighting = KITH_WEIGHTS_LINEAR}, &error));
        kith_predictions *p = predict(model, "a\n0\n");
        assert_true(p->values[0] == expected[k - 1]);
        kith_result_free(p);
    }
    assert_fails(fit(model, (kith_parameters){.k = 4}, &error), KITH_ERR_ARGUMENT,
                 "choose k from 1 to 3");
    assert_int_equal(kith_model_describe(model).applied.k, 3);
    kith_model_free(model);
}

static void queries_outside_the_radius_follow_their_rule(void **state)
{
    (void)state;
    kith_model *model = model_of("a,y\n0,low\n10,top\n", NULL, &(kith_parameters){.radius = 1});
    kith_predictions *p = predict(model, "a\n1\n7\n");
    assert_true(p->n_outside == 1 && p->classes[0] == 0 && p->classes[1] == KITH_NO_CLASS);
    kith_result_free(p);
    assert_ok(fit(model, (kith_parameters){.outside = KITH_OUTSIDE_NEAREST}, &error));
    p = predict(model, "a\n1\n7\n");
    assert_true(p->n_outside == 1 && p->classes[1] == 1 && p->probabilities[3] == 1);
    kith_result_free(p);
    assert_ok(fit(model, (kith_parameters){.outside = KITH_OUTSIDE_ERROR}, &error));
    assert_fails(try_to_predict(model, "a\n1\n7\n", &p, &error), KITH_ERR_DATA, "line 3: no");
    kith_model_free(model);
}

static void batches_cover_every_query(void **state)
{
    (void)state;
    enum { N_ROWS = 3000 }; /* whose square is more than a batch's neighbours */
    static char csv[16 * N_ROWS];
    char *at = csv + sprintf(csv, "a,y\n");
    for (int i = 0; i < N_ROWS; i++)
        at += sprintf(at, "%d.5,%d\n", i, i);
    kith_model *model = model_of(csv, NULL, &(kith_parameters){.radius = 0.5});
    kith_predictions *p = predict(model, csv);
    for (int i = 0; i < N_ROWS; i++)
        assert_true(p->values[i] == i);
    kith_result_free(p);
    kith_model_free(model);
}

static void search_keeps_the_files_units_and_rows(void **state)
{
    (void)state;
    const char *csv = "a,colour,label\n1000,red,\n0,red,1\n3,,0\n";
    kith_model *model =
        model_of(csv, &(kith_schema_options){.for_search = true},
                 &(kith_parameters){.k = 1, .metric = KITH_MANHATTAN, .scale = KITH_SCALE_NONE});
    kith_diagnostics diagnostics = {0};
    kith_neighbours found = search(model, "colour,a\nRed,2\nblue,1000\n", &diagnostics);
    assert_non_null(find_diagnostic(&diagnostics, "no training row has: 'blue'"));
    assert_true(found.rows[0] == 1 && found.distances[0] == 2);
    assert_true(found.rows[1] == 0 && found.distances[1] == 1);
    kith_neighbours_free(&found);
    kith_diagnostics_free(&diagnostics);
    assert_fails(fit(model, (kith_parameters){.metric = KITH_COSINE}, &error), KITH_ERR_DATA,
                 "column 2 (colour)");
    kith_model_free(model);

    model = model_of(csv, NULL, &(kith_parameters){.k = 1});
    found = search(model, NULL, NULL);
    char buffer[2 * KITH_CELL_BYTES];
    assert_true(found.n_queries == 2 && found.rows[0] == 1 && found.rows[1] == 0);
    assert_string_equal(kith_model_row(model, 1, buffer).id, "3");
    kith_neighbours_free(&found);
    kith_model_free(model);
}

static void haversine_measures_kilometres(void **state)
{
    (void)state;
    kith_schema_options options = {.for_search = true, .coordinates = true};
    kith_model *fitted = model_of("long,pop,Lat\n0,5,60\n180,7,60\n", &options,
                                  &(kith_parameters){.k = 1, .metric = KITH_HAVERSINE});
    kith_model *model = reloaded(fitted);
    kith_neighbours found = search(model, NULL, NULL);
    assert_true(fabs(found.distances[0] - 6671.7) < 0.1); /* a sixth of the way round */
    kith_neighbours_free(&found);

    char buffer[KITH_NAME_BYTES];
    kith_column_info longitude = kith_model_column(model, 0, buffer);
    assert_true(kith_table_number(longitude.table, 1, longitude.column) == 180);
    assert_null(kith_model_column(model, 1, buffer).table);
    kith_model_free(model);
    kith_model_free(fitted);
}

static void an_overflowing_query_is_named_by_line(void **state)
{
    (void)state;
    kith_model *model = model_of("a,y\n1,0\n", NULL, &(kith_parameters){.k = 1});
    kith_predictions *p;
    kith_error error;
    assert_int_equal(try_to_predict(model, "a\n1\n2\n3\n1e308\n5\n", &p, &error), KITH_ERR_DATA);
    assert_contains(error.message, "line 5, column 1 (a):");
    assert_true(error.cause.code == KITH_CODE_QUERY_OVERFLOWS && error.cause.row == 4 &&
                error.cause.column == 1);
    kith_model_free(model);
}

static void values_out_of_range_are_counted_over_all_calls(void **state)
{
    (void)state;
    kith_model *model = model_of("a,b,y\n0,0,x\n1,1,y\n", NULL, &(kith_parameters){.k = 1});
    kith_table *queries = queries_of(model, "a,b\n0,1\n1,-999\n");
    kith_diagnostics diagnostics = {0};
    for (int i = 0; i < 3; i++) {
        kith_neighbours found;
        assert_ok(kith_model_search(
            model, queries, &(kith_query_options){.diagnostics = &diagnostics}, &found, &error));
        kith_neighbours_free(&found);
    }
    assert_int_equal(diagnostics.n_items, 1);
    assert_contains(diagnostics.items[0].message,
                    "-999 is far outside the training range of 0 to 1 (3 such");
    assert_true(diagnostics.items[0].cause.row == 2 && diagnostics.items[0].cause.column == 2);
    kith_diagnostics_free(&diagnostics);
    kith_table_free(queries);
    kith_model_free(model);
}

static void sparse_queries_may_have_new_features(void **state)
{
    (void)state;
    kith_model *model = model_of("1 1:3\n0 2:12\n", NULL, &(kith_parameters){.k = 1});
    kith_neighbours found = search(model, "1 1:3 7:4\n", NULL);
    assert_true(found.rows[0] == 0 && found.distances[0] == 4);
    kith_neighbours_free(&found);

    assert_ok(add(model, "2 1:3 7:4\n", &error));
    kith_model *loaded = reloaded(model);
    found = search(loaded, "1 1:3 7:4\n", NULL);
    assert_true(found.rows[0] == 2 && found.distances[0] == 0);
    kith_neighbours_free(&found);
    kith_model_free(loaded);
    kith_model_free(model);
}

static void a_later_fit_starts_from_what_was_asked_or_applied(void **state)
{
    (void)state;
    kith_model *model =
        model_of("a,y\n0,x\n1,x\n8,y\n9,y\n", NULL, &(kith_parameters){.metric = KITH_CHEBYSHEV});
    kith_model_info tuned = kith_model_describe(model);
    assert_true(tuned.is_tuned && tuned.choice.n_scored == 4 &&
                tuned.applied.metric == KITH_CHEBYSHEV);

    assert_ok(
        kith_model_fit(model, &(kith_fit_options){.parameters.k = 4, .keeps_fit = true}, &error));
    kith_model_info kept = kith_model_describe(model);
    assert_true(kept.kept_transforms && kept.applied.k == 4 &&
                kept.applied.weighting == tuned.applied.weighting);

    assert_ok(fit(model, (kith_parameters){.given = KITH_GIVEN(KITH_SETTING_METRIC)}, &error));
    kith_model_info afresh = kith_model_describe(model);
    assert_true(!afresh.kept_transforms && !afresh.is_tuned && afresh.applied.k == 4);
    assert_true(afresh.applied.metric == KITH_EUCLIDEAN &&
                afresh.applied.weighting == KITH_WEIGHTS_UNIFORM);
    kith_model_free(model);
}

/* Every call, with NULL for its options. */
static void use_fully(kith_model *model)
{
    const char *far = "id,a,b,colour,y\nnew,50,50,red,emu\n";
    kith_table *queries = queries_of(model, far);
    kith_predictions *predictions;
    kith_explanation *explanation;
    kith_evaluation *evaluation;
    kith_calibration *calibration;
    kith_audit *audit;
    kith_tuning *tuning;
    kith_size_table *sizes;
    kith_neighbours found;
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_ok(kith_model_match(model, queries, NULL, &error));
    assert_ok(kith_model_evaluate(model, NULL, &evaluation, &error));
    assert_true(evaluation->classification.accuracy == 1);
    assert_ok(kith_model_tune(model, NULL, &tuning, &error));
    assert_ok(kith_model_shrink(model, NULL, NULL, &sizes, &error));
    assert_ok(kith_model_calibrate(model, 0.9, NULL, &calibration, &error));
    assert_ok(kith_model_audit(model, NULL, &audit, &error));
    assert_int_equal(audit->total_labels, 0);

    const kith_table *empty = kith_model_describe(model).like;
    kith_evaluation *none;
    assert_fails(kith_model_add(model, empty, NULL, &error), KITH_ERR_DATA, "has no rows");
    assert_fails(kith_model_evaluate(model, &(kith_evaluate_options){.test = empty}, &none, &error),
                 KITH_ERR_DATA, "has no rows");

    assert_ok(kith_model_add(model, queries, NULL, &error));
    assert_fails(kith_model_add(model, queries, NULL, &error), KITH_ERR_DATA,
                 "already has a row 'new'");
    assert_ok(kith_model_remove(model, (const char *[]){"r0"}, 1, NULL, &error));
    kith_model *loaded = reloaded(model);
    assert_ok(kith_model_predict(loaded, queries, NULL, &predictions, &error));
    assert_string_equal(kith_model_describe(loaded).class_names[predictions->classes[0]], "emu");
    assert_ok(kith_model_explain(loaded, queries, 0, NULL, &explanation, &error));
    assert_string_equal(explanation->neighbours[0].name.id, "new");
    assert_ok(kith_model_search(loaded, queries, NULL, &found, &error));
    assert_true(found.rows[0] == 39 && found.distances[0] == 0);

    const void *results[] = {predictions, explanation, evaluation, calibration,
                             audit,       tuning,      sizes};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        kith_result_free(results[i]);
    kith_neighbours_free(&found);
    kith_model_free(loaded);
    kith_table_free(queries);
}

static void a_projected_model_takes_the_same_calls_as_a_plain_one(void **state)
{
    (void)state;
    char csv[2048], *at = csv + sprintf(csv, "id,a,b,colour,y\n");
    for (int i = 0; i < 40; i++)
        at += sprintf(at, "r%d,%d.%02d,%d.%d,%s\n", i, i % 2 * 9, i, i % 2 * 5, i % 7,
                      i % 2 ? "red,cat" : "blue,dog");
    kith_model *plain = model_of(csv, NULL, NULL), *projected;
    kith_size_table *cost;
    assert_ok(kith_model_shrink(plain, &(kith_shrink_options){.size.n_dims = 2}, &projected, &cost,
                                &error));
    assert_true(kith_model_describe(projected).shrinkage.is_projected);
    kith_result_free(cost);
    use_fully(plain);
    kith_model_free(plain); /* the other owns all that it needs */
    use_fully(projected);
    kith_model_free(projected);
}

static void a_failed_change_leaves_the_model_as_it_was(void **state)
{
    (void)state;
    kith_model *model = model_of("a,y\n0,x\n1,y\n", NULL, &(kith_parameters){.k = 2});
    assert_fails(add(model, "a,y\n2,z\n1e308,z\n", &error), KITH_ERR_DATA, "overflow");
    assert_fails(kith_model_remove(model, (const char *[]){"1"}, 1, NULL, &error), KITH_ERR_DATA,
                 "it needs 2");
    assert_fails(kith_model_remove(model, (const char *[]){"3"}, 1, NULL, &error), KITH_ERR_DATA,
                 "unknown id '3'");
    kith_model_info info = kith_model_describe(model);
    assert_true(info.n_rows == 2 && info.n_classes == 2 && info.index.n_rows == 2);

    char buffer[2 * KITH_CELL_BYTES];
    assert_ok(add(model, "a,y\n2,z\n", &error));
    assert_int_equal(kith_model_row(model, 2, buffer).number, 3);
    kith_model_free(model);
}

static void a_model_is_fitted_from_a_matrix(void **state)
{
    (void)state;
    kith_matrix rows = {(const float[]){0, 0, 3, 4, 1, 1}, KITH_FLOAT32, 3, .n_columns = 2};
    kith_matrix targets = {(const double[]){0.5, 1.5, 2.5}, KITH_FLOAT64, 3, .n_columns = 1};
    kith_table *table, *labels;
    kith_model *model;
    kith_predictions *p;
    assert_ok(kith_table_from_matrix("rows", &rows, true, &table, &error));
    assert_ok(kith_table_from_matrix("targets", &targets, false, &labels, &error));
    assert_ok(kith_model_create(table, &(kith_schema_options){.labels = labels}, &model, &error));
    kith_table_free(labels);
    assert_fails(kith_model_predict(model, table, NULL, &p, &error), KITH_ERR_ARGUMENT,
                 "fitted first");
    assert_ok(fit(model, (kith_parameters){.k = 1}, &error));
    assert_ok(kith_model_predict(model, table, NULL, &p, &error));
    assert_memory_equal(p->values, targets.values, 3 * sizeof(double));
    kith_result_free(p);
    kith_model_free(model);
    kith_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_weights_see_one_more_neighbour),
        cmocka_unit_test(queries_outside_the_radius_follow_their_rule),
        cmocka_unit_test(batches_cover_every_query),
        cmocka_unit_test(search_keeps_the_files_units_and_rows),
        cmocka_unit_test(haversine_measures_kilometres),
        cmocka_unit_test(an_overflowing_query_is_named_by_line),
        cmocka_unit_test(values_out_of_range_are_counted_over_all_calls),
        cmocka_unit_test(sparse_queries_may_have_new_features),
        cmocka_unit_test(a_later_fit_starts_from_what_was_asked_or_applied),
        cmocka_unit_test(a_projected_model_takes_the_same_calls_as_a_plain_one),
        cmocka_unit_test(a_failed_change_leaves_the_model_as_it_was),
        cmocka_unit_test(a_model_is_fitted_from_a_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
