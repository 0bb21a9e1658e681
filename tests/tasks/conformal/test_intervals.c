#include "support/tables.h"

#include <stdio.h>

static const char queries_csv[] = "a,b\n3.5,4\n,11\n400,9\n50.5,17\n";

/* 60 rows in which `value` is near a + b, and `kind` goes by it. */
static kith_model *fit_noise(bool with_classes, kith_parameters parameters)
{
    char csv[2048], *at = csv + sprintf(csv, "a,b,value,kind\n");
    for (size_t i = 0; i < 60; i++) {
        size_t a = i * 37 % 61, b = i * i % 23, value = a + b + i * 13 % 31;
        at += sprintf(at, "%zu,%zu,%zu.5,k%zu\n", a, b, value, value / 40);
    }
    kith_schema_options schema = {.label = with_classes ? "kind" : "value",
                                  .drop = (const char *[]){with_classes ? "value" : "kind", NULL},
                                  .id = "none"};
    return model_of(csv, &schema, &parameters);
}

static kith_status predict(const kith_model *model, double level, kith_predictions **predictions,
                           kith_error *error)
{
    kith_calibration *calibration = NULL;
    if (level > 0)
        assert_int_equal(kith_model_calibrate(model, level, NULL, &calibration, NULL), KITH_OK);
    kith_table *queries = queries_of(model, queries_csv);
    kith_predict_options options = {.with_probabilities = true, .calibration = calibration};
    kith_status status = kith_model_predict(model, queries, &options, predictions, error);
    kith_table_free(queries);
    kith_result_free(calibration);
    return status;
}

static void intervals_and_sets_come_with_the_plain_predictions(void **state)
{
    (void)state;
    const kith_parameters models[] = {
        {.k = 4, .metric = KITH_MINKOWSKI, .p = 3},
        {.k = 30, .weighting = KITH_WEIGHTS_LINEAR, .metric = KITH_MANHATTAN},
        {.k = 60, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .outside = KITH_OUTSIDE_NEAREST}};
    for (size_t i = 0; i < 10; i++) {
        kith_parameters parameters = models[i / 2];
        parameters.balanced = i % 2;
        kith_model *model = fit_noise(i % 2, parameters);
        kith_predictions *plain, *bounded;
        assert_ok(predict(model, 0, &plain, &error));
        assert_ok(predict(model, 0.8, &bounded, &error));
        assert_int_equal(bounded->n_outside, plain->n_outside);
        assert_int_equal(bounded->n_duplicates, plain->n_duplicates);
        if (plain->classes) {
            assert_memory_equal(bounded->classes, plain->classes, 4 * sizeof(int32_t));
            assert_memory_equal(bounded->probabilities, plain->probabilities, 12 * sizeof(double));
        } else {
            assert_memory_equal(bounded->values, plain->values, 4 * sizeof(double));
        }
        kith_result_free(plain);
        kith_result_free(bounded);
        kith_model_free(model);
    }
}

static void only_a_query_outside_the_radius_is_an_error(void **state)
{
    (void)state;
    kith_model *model = fit_noise(
        true,
        (kith_parameters){.radius = 30, .scale = KITH_SCALE_NONE, .outside = KITH_OUTSIDE_ERROR});
    kith_predictions *predictions;
    assert_fails(predict(model, 0.8, &predictions, &error), KITH_ERR_DATA,
                 "line 4: no training row is within");

    kith_calibration *calibration;
    assert_ok(kith_model_fit(model, &(kith_fit_options){.parameters.radius = 4}, &error));
    assert_ok(kith_model_calibrate(model, 0.8, NULL, &calibration, &error));
    assert_int_equal(calibration->n_rows, 59); /* one row is 5 from its nearest */
    kith_result_free(calibration);
    kith_model_free(model);
}

static void a_projected_model_calibrates_unless_it_is_pruned(void **state)
{
    (void)state;
    kith_model *model = fit_noise(true, (kith_parameters){.k = 3});
    for (int is_pruned = 0; is_pruned < 2; is_pruned++) {
        kith_shrink_options options = {
            .size = {.n_dims = 1, .pruning = is_pruned ? KITH_PRUNE_EDIT : KITH_PRUNE_NONE}};
        kith_model *small;
        kith_size_table *cost;
        assert_ok(kith_model_shrink(model, &options, &small, &cost, &error));
        assert_ok(kith_model_fit(small, &(kith_fit_options){.keeps_fit = true}, &error));
        kith_calibration *calibration;
        kith_predictions *predictions = NULL;
        if (is_pruned)
            assert_fails(kith_model_calibrate(small, 0.8, NULL, &calibration, &error),
                         KITH_ERR_DATA, "was pruned");
        else
            assert_ok(predict(small, 0.8, &predictions, &error));
        kith_result_free(predictions);
        kith_result_free(cost);
        kith_model_free(small);
    }
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_and_sets_come_with_the_plain_predictions),
        cmocka_unit_test(only_a_query_outside_the_radius_is_an_error),
        cmocka_unit_test(a_projected_model_calibrates_unless_it_is_pruned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
