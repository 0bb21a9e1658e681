/* NULL options mean the defaults, or are an error. */
#include "support/made_up.h"
#include "support/tables.h"
#include "tasks/tasks.h"

static bool discard(void *context, const void *bytes, size_t n_bytes)
{
    (void)context, (void)bytes, (void)n_bytes;
    return true;
}

static void every_task_takes_them(void **state)
{
    (void)state;
    made_up table = make_up(200, 4, 0.1, 1);
    kith_model *model = made_up_model(&table, true), *small;
    kith_evaluation *evaluation;
    kith_tuning *tuning;
    kith_audit *audit;
    kith_size_table *sizes;
    assert_ok(kith_model_evaluate(model, NULL, &evaluation, &error));
    assert_ok(kith_model_tune(model, NULL, &tuning, &error));
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_ok(kith_model_audit(model, NULL, &audit, &error));
    assert_ok(kith_model_shrink(model, NULL, &small, &sizes, &error));
    assert_true(sizes->n_sizes > 0 && !small);
    assert_ok(kith_model_remove(model, (const char *[]){"1"}, 1, NULL, &error));
    assert_int_equal(kith_model_report(model, NULL, discard, NULL, NULL), KITH_ERR_ARGUMENT);
    assert_fails(kith_tune_neighbours(&(kith_neighbours){0}, NULL, 0, NULL, NULL, NULL, &error),
                 KITH_ERR_ARGUMENT, "needs a grid");
    kith_result_free(evaluation);
    kith_result_free(tuning);
    kith_result_free(audit);
    kith_result_free(sizes);
    kith_model_free(model);
    made_up_free(&table);
}

static void tables_and_queries_take_them(void **state)
{
    (void)state;
    kith_table *table = table_of("x,label\n1.5,a\n2.5,a\n7.5,b\n8.5,b\n", NULL);
    kith_model *model;
    kith_predictions *predictions;
    kith_explanation *explanation;
    kith_neighbours found;
    assert_ok(kith_model_create(table, NULL, &model, &error));
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_ok(kith_model_predict(model, table, NULL, &predictions, &error));
    assert_ok(kith_model_explain(model, table, 0, NULL, &explanation, &error));
    assert_ok(kith_model_search(model, table, NULL, &found, &error));
    assert_ok(kith_model_add(model, table, NULL, &error));
    assert_int_equal(kith_model_describe(model).n_rows, 8);
    kith_neighbours_free(&found);
    kith_result_free(explanation);
    kith_result_free(predictions);
    kith_model_free(model);
    kith_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_takes_them),
        cmocka_unit_test(tables_and_queries_take_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
