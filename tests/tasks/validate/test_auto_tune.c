#include "learn/made_up.h"

#include <math.h>

static kith_choice choose(kith_examples examples, kith_tune_options options)
{
    kith_choice choice;
    assert_false(kith_choose(&examples, &options, &choice, NULL));
    return choice;
}

static void a_small_table_gets_the_best_of_its_grid(void **state)
{
    (void)state;
    made_up table = make_up(300, 8, 0.2, 1);
    const kith_weighting weightings[] = {KITH_WEIGHTS_DISTANCE, KITH_WEIGHTS_LINEAR};
    for (int with_classes = 0; with_classes < 2; with_classes++) {
        kith_examples examples = made_up_examples(&table, with_classes);
        kith_tuning tuning;
        kith_tune_options options = {.grid = {.weightings = weightings, .n_weightings = 2}};
        assert_false(kith_tune(&examples, &options, &tuning, NULL));
        const kith_candidate *best = &tuning.candidates[tuning.best];
        kith_choice choice = choose(examples, (kith_tune_options){0});
        assert_int_equal(choice.n_candidates, tuning.n_candidates);
        assert_int_equal(choice.best.recipe.scale, KITH_SCALE_RELEVANCE);
        assert_true(choice.best.k == best->k && choice.best.weighting == best->weighting);
        assert_memory_equal(&choice.best.scores, &best->scores, sizeof best->scores);
        kith_tuning_free(&tuning);
    }
    made_up_free(&table);
}

static void given_settings_are_kept(void **state)
{
    (void)state;
    made_up table = make_up(100, 3, 0.2, 2);
    kith_examples examples = made_up_examples(&table, true);
    kith_grid grid = {.weightings = &(kith_weighting){KITH_WEIGHTS_UNIFORM},
                      .n_weightings = 1,
                      .metrics = &(kith_metric){KITH_MINKOWSKI},
                      .n_metrics = 1,
                      .p = 3};
    kith_choice choice = choose(examples, (kith_tune_options){.grid = grid});
    assert_true(choice.best.recipe.metric == KITH_MINKOWSKI && choice.best.recipe.p == 3);
    assert_int_equal(choice.best.weighting, KITH_WEIGHTS_UNIFORM);
    assert_int_equal(choice.n_candidates, 3 * 15);

    grid = (kith_grid){.ks = &(size_t){100}, .n_ks = 1};
    choice = choose(examples, (kith_tune_options){.grid = grid});
    assert_true(choice.best.k == 100 && choice.n_scored == 0 && isnan(choice.best.scores.brier));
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
            kith_choice choice = choose(made_up_examples(&table, false), (kith_tune_options){0});
            assert_in_range(choice.best.k, 1, n_rows);
            assert_int_equal(choice.n_scored, n_rows > 1 ? n_rows : 0);
            made_up_free(&table);
        }
}

static void copies_and_groups_do_not_pass_for_skill(void **state)
{
    (void)state;
    made_up table = make_up(400, 2, 2, 4);
    size_t pairs[400];
    for (size_t row = 0; row < 400; row++) {
        pairs[row] = row % 200;
        made_up_copy_row(&table, pairs[row], row);
    }
    kith_examples examples = made_up_examples(&table, false);
    kith_choice choice = choose(examples, (kith_tune_options){0});
    assert_true(choice.best.k > 20 && choice.best.scores.r2 < 0.3);
    assert_int_equal(choice.best.weighting, KITH_WEIGHTS_DISTANCE);

    for (size_t row = 200; row < 400; row++)
        table.features[2 * row] += 1e-9;
    assert_true(choose(examples, (kith_tune_options){0}).best.scores.r2 > 0.99);
    choice = choose(examples, (kith_tune_options){.groups = pairs});
    assert_true(choice.best.k > 20 && choice.best.scores.r2 < 0.3);
    made_up_free(&table);
}

static bool note_total(void *context, size_t n_done, size_t n_total)
{
    assert_true(n_done <= n_total);
    *(size_t *)context = n_total;
    return true;
}

static void a_large_table_is_sampled_after_a_heat(void **state)
{
    (void)state;
    enum { N_ROWS = 20000, N_COLUMNS = 212 };
    made_up table = make_up(N_ROWS, N_COLUMNS, 0.1, 5);
    for (size_t i = 0; i < N_ROWS * N_COLUMNS; i++)
        table.features[i] *= i % N_COLUMNS < 2 ? 1 : i % N_COLUMNS == 2 ? 1e6 : 0;
    kith_examples examples = made_up_examples(&table, true);
    kith_tune_options options = {
        .grid = {.metrics = &(kith_metric){KITH_EUCLIDEAN},
                 .n_metrics = 1,
                 .scales = (const kith_scale[]){KITH_SCALE_NONE, KITH_SCALE_MINMAX},
                 .n_scales = 2}};
    size_t n_queries = 0;
    options.run = (kith_run){.progress = note_total, .progress_context = &n_queries};
    kith_choice choice = choose(examples, options);
    assert_int_equal(n_queries, 2 * (1024 + choice.n_scored));
    assert_int_equal(choice.best.recipe.scale, KITH_SCALE_MINMAX);
    assert_int_equal(choice.n_scored, 2000);
    made_up_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_table_gets_the_best_of_its_grid),
        cmocka_unit_test(given_settings_are_kept),
        cmocka_unit_test(the_smallest_tables_get_a_choice),
        cmocka_unit_test(copies_and_groups_do_not_pass_for_skill),
        cmocka_unit_test(a_large_table_is_sampled_after_a_heat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
