#include "model/parameters.h"
#include "support/made_up.h"
#include "support/tables.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

#include <math.h>

typedef struct {
    kith_parameters best;
    kith_choice choice;
} tuned;

static tuned auto_tune(const made_up *table, bool with_classes, const size_t *groups,
                       kith_fit_options options)
{
    kith_model *model = made_up_model(table, with_classes);
    model->rows.groups = groups;
    model->rows.relations.are_found = groups;
    assert_ok(kith_relate(model, &model->rows, NULL, &error));
    tuned out = {.best = kith_parameters_merge(NULL, &options.parameters)};
    assert_ok(kith_auto_tune(model, &out.best, &options.run, &out.choice, &error));
    assert_int_equal(kith_parameters_open(&out.best), 0);
    kith_model_free(model);
    return out;
}

static const kith_fit_options defaults;

static void a_small_table_gets_the_best_of_its_grid(void **state)
{
    (void)state;
    made_up table = make_up(300, 8, 0.2, 1);
    const kith_weighting weightings[] = {KITH_WEIGHTS_DISTANCE, KITH_WEIGHTS_LINEAR};
    for (int with_classes = 0; with_classes < 2; with_classes++) {
        kith_model *model = made_up_model(&table, with_classes);
        kith_tuning *tuning;
        kith_tune_options options = {.grid = {.weightings = weightings, .n_weightings = 2}};
        assert_ok(kith_model_tune(model, &options, &tuning, &error));
        const kith_candidate *best = &tuning->candidates[tuning->best];
        tuned t = auto_tune(&table, with_classes, NULL, defaults);
        assert_int_equal(t.choice.n_candidates, tuning->n_candidates);
        assert_int_equal(t.best.scale, KITH_SCALE_RELEVANCE);
        assert_int_equal(t.best.k, best->parameters.k);
        assert_int_equal(t.best.weighting, best->parameters.weighting);
        assert_memory_equal(&t.choice.scores, &best->scores, sizeof best->scores);
        kith_result_free(tuning);
        kith_model_free(model);
    }
    made_up_free(&table);
}

static void given_settings_are_kept(void **state)
{
    (void)state;
    made_up table = make_up(100, 3, 0.2, 2);
    kith_parameters given = {
        .given = KITH_GIVEN(KITH_SETTING_WEIGHTING), .metric = KITH_MINKOWSKI, .p = 3, .seed = 9};
    tuned t = auto_tune(&table, true, NULL, (kith_fit_options){.parameters = given});
    assert_true(t.best.metric == KITH_MINKOWSKI && t.best.p == 3 && t.best.seed == 9);
    assert_int_equal(t.best.weighting, KITH_WEIGHTS_UNIFORM);
    assert_int_equal(t.choice.n_candidates, 3 * 15);

    t = auto_tune(&table, true, NULL, (kith_fit_options){.parameters.k = 100});
    assert_true(t.best.k == 100 && t.choice.n_candidates == 0 && t.choice.n_scored == 0);
    made_up_free(&table);
}

static void the_smallest_tables_get_a_choice(void **state)
{
    (void)state;
    for (size_t n_rows = 1; n_rows <= 4; n_rows++)
        for (int all_equal = 0; all_equal < 2; all_equal++) {
            made_up table = make_up(n_rows, 2, 0.2, 3);
            for (size_t row = 1; all_equal && row < n_rows; row++)
                made_up_copy_row(&table, 0, row);
            tuned t = auto_tune(&table, false, NULL, defaults);
            assert_in_range(t.best.k, 1, n_rows);
            assert_int_equal(t.choice.n_scored, n_rows > 1 ? n_rows : 0);
            assert_true(n_rows > 1 || isnan(t.choice.scores.rmse));
            made_up_free(&table);
        }
}

static void duplicates_and_groups_do_not_flatter_a_candidate(void **state)
{
    (void)state;
    made_up table = make_up(400, 2, 2, 4);
    size_t pairs[400];
    for (size_t row = 0; row < 400; row++) {
        pairs[row] = row % 200;
        made_up_copy_row(&table, pairs[row], row);
    }
    tuned t = auto_tune(&table, false, NULL, defaults);
    assert_true(t.best.k > 20 && t.choice.scores.r2 < 0.3);
    assert_int_equal(t.best.weighting, KITH_WEIGHTS_DISTANCE);

    for (size_t row = 200; row < 400; row++)
        table.features[2 * row] += 1e-9;
    assert_true(auto_tune(&table, false, NULL, defaults).choice.scores.r2 < 0.3);

    for (size_t row = 200; row < 400; row++)
        table.values[row] += 0.01 * table.features[2 * row];
    assert_true(auto_tune(&table, false, NULL, defaults).choice.scores.r2 > 0.99);
    t = auto_tune(&table, false, pairs, defaults);
    assert_true(t.best.k > 20 && t.choice.scores.r2 < 0.3);
    made_up_free(&table);
}

static bool note_total(void *context, size_t n_done, size_t n_total)
{
    assert_true(n_done <= n_total);
    *(size_t *)context = n_total;
    return true;
}

static void a_large_table_first_races_on_a_sample(void **state)
{
    (void)state;
    enum { N_ROWS = 20000, N_COLUMNS = 212 };
    made_up table = make_up(N_ROWS, N_COLUMNS, 0.1, 5);
    for (size_t i = 0; i < N_ROWS * N_COLUMNS; i++)
        table.features[i] *= i % N_COLUMNS < 2 ? 1 : i % N_COLUMNS == 2 ? 1e6 : 0;
    size_t n_queries = 0;
    kith_fit_options options = {.parameters.given = KITH_GIVEN(KITH_SETTING_METRIC),
                                .run = {.progress = note_total, .progress_context = &n_queries}};
    tuned t = auto_tune(&table, true, NULL, options);
    /* After the last round, one more tries larger ks. */
    assert_int_equal(n_queries, 3 * (1024 + 2 * t.choice.n_scored));
    assert_int_not_equal(t.best.scale, KITH_SCALE_NONE);
    assert_int_equal(t.choice.n_scored, 2000);
    made_up_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_table_gets_the_best_of_its_grid),
        cmocka_unit_test(given_settings_are_kept),
        cmocka_unit_test(the_smallest_tables_get_a_choice),
        cmocka_unit_test(duplicates_and_groups_do_not_flatter_a_candidate),
        cmocka_unit_test(a_large_table_first_races_on_a_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
