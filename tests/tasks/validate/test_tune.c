#include "learn/made_up.h"

#include "schema/examples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROWS = 60, N_COLUMNS = 4 };

static const bool is_category[N_COLUMNS] = {[3] = true};

/* Coarse values, so that rows repeat and distances and votes tie; and some are missing. */
static made_up make_awkward(bool with_missing)
{
    made_up table = make_up(N_ROWS, N_COLUMNS, 0.3, 1);
    for (size_t i = 0; i < N_ROWS * N_COLUMNS; i++)
        table.features[i] = with_missing && i % 28 == 1
                                ? NAN
                                : floor(table.features[i] * 3) * (double)(1 + i % N_COLUMNS);
    return table;
}

typedef struct {
    int32_t classes[N_ROWS];
    double probabilities[N_ROWS][3], values[N_ROWS];
} answers;

/* Answers for one row by a model of its own, made from the rows outside its fold. */
static void answer(const kith_examples *all, const kith_tune_options *options,
                   const kith_candidate *candidate, const size_t *folds, size_t row, answers *out)
{
    size_t others[N_ROWS], n = 0;
    for (size_t other = 0; other < N_ROWS; other++)
        if (!folds || folds[other] != folds[row])
            others[n++] = other;
    kith_sample sample;
    assert_false(kith_sample_take(all, others, n, &sample, NULL));
    const kith_examples *training = &sample.examples;
    kith_preparation prepared;
    assert_false(kith_prepare(options->folds && folds ? training : all, &candidate->recipe, 0,
                              &prepared, 0));
    kith_matrix rows, query = all->rows;
    query.values = (const double *)query.values + row * N_COLUMNS;
    query.n_rows = 1;
    void *row_memory, *query_memory;
    assert_false(kith_fill_in(&training->rows, prepared.means, &rows, &row_memory, NULL));
    assert_false(kith_fill_in(&query, prepared.means, &query, &query_memory, NULL));

    kith_index *index;
    assert_false(
        kith_index_create(&rows, &(kith_index_options){.space = prepared.space}, &index, 0));
    int64_t found[N_ROWS];
    double distances[N_ROWS], row_weights[N_ROWS];
    assert_false(kith_index_search(index, &query, n, NULL, found, distances, NULL));
    kith_neighbours list = {1, n, NULL, found, distances};
    kith_vote_options rules = {
        .k = candidate->k, .weighting = candidate->weighting, .ties = options->ties};
    if (options->balanced) {
        assert_false(kith_balance_classes(training->targets.classes, n, 3, row_weights, NULL));
        rules.row_weights = row_weights;
    }
    if (all->targets.classes)
        assert_false(kith_vote_classify(&list, training->targets.classes, n, 3, &rules,
                                        &out->classes[row], out->probabilities[row], NULL));
    else
        assert_false(
            kith_vote_regress(&list, training->targets.values, n, 1, &rules, &out->values[row], 0));
    kith_index_free(index);
    free(row_memory);
    free(query_memory);
    kith_preparation_free(&prepared);
    kith_sample_free(&sample);
}

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) < 1e-12))
        fail_msg("%.17g is not %.17g", got, expected);
}

static void check_scores(const kith_examples *all, const kith_tune_options *options,
                         const kith_candidate *candidate, const size_t *folds, kith_scores got)
{
    answers a = {0};
    for (size_t row = 0; row < N_ROWS; row++)
        answer(all, options, candidate, folds, row, &a);
    const int32_t *truth = all->targets.classes;
    if (!truth) {
        kith_regression_score expected = kith_score_values(all->targets.values, a.values, N_ROWS);
        assert_near(got.rmse, expected.rmse);
        assert_near(got.mae, expected.mae);
        assert_near(got.r2, expected.r2);
        assert_true(isnan(got.accuracy));
        return;
    }
    kith_classification_score expected;
    kith_class_score per_class[3];
    assert_false(kith_score_classes(truth, a.classes, N_ROWS, 3, &expected, per_class, NULL));
    assert_true(got.accuracy == expected.accuracy && got.macro_f1 == expected.macro_f1);
    assert_near(got.balanced_accuracy,
                (per_class[0].recall + per_class[1].recall + per_class[2].recall) / 3);
    double brier = 0;
    for (size_t row = 0; row < N_ROWS; row++)
        for (int32_t c = 0; c < 3; c++)
            brier += pow(a.probabilities[row][c] - (c == truth[row]), 2) /
                     (options->balanced ? 3.0 * (double)per_class[truth[row]].n_true : N_ROWS);
    assert_near(got.brier, brier);
}

/* `folds` is what the options come to. */
static void check_grid(const kith_examples *all, kith_tune_options options, const size_t *folds,
                       size_t n_candidates)
{
    kith_tuning tuning;
    assert_false(kith_tune(all, &options, &tuning, NULL));
    assert_int_equal(tuning.n_candidates, n_candidates);
    const kith_scores *best = &tuning.candidates[tuning.best].scores;
    for (size_t i = 0; i < tuning.n_candidates; i++) {
        const kith_candidate *one = &tuning.candidates[i];
        check_scores(all, &options, one, folds, one->scores);
        if (options.with_training_scores)
            check_scores(all, &options, one, NULL, one->training);
        if (options.criterion == KITH_BY_MACRO_F1)
            assert_true(best->macro_f1 >= one->scores.macro_f1);
        else
            assert_true(best->brier <= one->scores.brier || best->rmse <= one->scores.rmse);
    }
    kith_tuning_free(&tuning);
}

static void folds_score_as_separate_models_do(void **state)
{
    (void)state;
    made_up table = make_awkward(true);
    size_t folds[N_ROWS];
    assert_false(kith_split_folds(table.classes, N_ROWS, 3, 1, folds, NULL));
    for (size_t variant = 0; variant < 4; variant++) {
        kith_examples examples = made_up_examples(&table, variant > 0);
        examples.is_category = is_category;
        kith_tune_options options = {.grid = {.ks = (const size_t[]){40, 2, 1, 6, 2}, .n_ks = 5},
                                     .ties = variant == 1 ? KITH_TIES_LOWEST : KITH_TIES_NEAREST,
                                     .balanced = variant == 2,
                                     .folds = folds,
                                     .n_folds = 3,
                                     .criterion = variant == 3 ? KITH_BY_MACRO_F1 : 0,
                                     .with_training_scores = variant == 2};
        check_grid(&examples, options, folds, 4 * 3 * 4);
    }
    made_up_free(&table);
}

static void leaving_out_hides_a_row_or_its_group(void **state)
{
    (void)state;
    made_up table = make_awkward(true);
    kith_examples examples = made_up_examples(&table, true);
    size_t own[N_ROWS], groups[N_ROWS];
    for (size_t row = 0; row < N_ROWS; row++) {
        own[row] = row;
        groups[row] = row * row % 23;
    }
    kith_tune_options options = {.grid = {.ks = (const size_t[]){1, 4, 9},
                                          .n_ks = 3,
                                          .scales = (const kith_scale[]){KITH_SCALE_STANDARD},
                                          .n_scales = 1}};
    check_grid(&examples, options, own, 2 * 3 * 3);
    options.groups = groups;
    check_grid(&examples, options, groups, 2 * 3 * 3);
    made_up_free(&table);
}

static void large_groups_are_held_out_as_folds_are(void **state)
{
    (void)state;
    made_up table = make_up(2500, 2, 0.3, 4);
    kith_examples examples = made_up_examples(&table, false);
    size_t halves[2500];
    for (size_t row = 0; row < 2500; row++)
        halves[row] = row % 2;
    kith_grid grid = {.ks = &(size_t){3}, .n_ks = 1};
    kith_tuning by_group, by_fold;
    assert_false(kith_tune(&examples, &(kith_tune_options){grid, .groups = halves}, &by_group, 0));
    assert_false(kith_tune(&examples, &(kith_tune_options){grid, .folds = halves, .n_folds = 2},
                           &by_fold, NULL));
    for (size_t i = 0; i < by_fold.n_candidates; i++)
        assert_near(by_group.candidates[i].scores.r2, by_fold.candidates[i].scores.r2);
    kith_tuning_free(&by_group);
    kith_tuning_free(&by_fold);
    made_up_free(&table);
}

static void sparse_rows_score_as_dense_ones(void **state)
{
    (void)state;
    made_up table = make_awkward(true);
    double stored[N_ROWS * N_COLUMNS];
    int32_t columns[N_ROWS * N_COLUMNS];
    int64_t starts[N_ROWS + 1] = {0};
    for (size_t i = 0, n = 0; i < N_ROWS * N_COLUMNS; i++) {
        stored[n] = table.features[i];
        columns[n] = (int32_t)(i % N_COLUMNS);
        starts[i / N_COLUMNS + 1] = (int64_t)(n += table.features[i] != 0 || i % 5 == 0);
    }
    kith_examples forms[] = {made_up_examples(&table, false), made_up_examples(&table, false)};
    forms[1].rows = (kith_matrix){stored, KITH_FLOAT64, N_ROWS, N_COLUMNS, 0, starts, columns};
    kith_tune_options options = {
        .grid = {.scales = (const kith_scale[]){KITH_SCALE_MINMAX}, .n_scales = 1}};
    kith_tuning tunings[2];
    size_t n_duplicates[2], expected = 0;
    for (size_t i = 0; i < 2; i++) {
        assert_false(kith_tune(&forms[i], &options, &tunings[i], NULL));
        assert_false(kith_count_duplicates(&forms[i].rows, &n_duplicates[i], NULL));
    }
    for (size_t i = 0; i < tunings[0].n_candidates; i++)
        assert_near(tunings[1].candidates[i].scores.r2, tunings[0].candidates[i].scores.r2);
    for (size_t row = 0; row < N_ROWS; row++) {
        const char *bytes = (const char *)table.features;
        size_t first = 0, n_bytes = N_COLUMNS * sizeof(double);
        while (memcmp(bytes + first * n_bytes, bytes + row * n_bytes, n_bytes) != 0)
            first++;
        expected += first < row;
    }
    assert_true(expected > 5 && n_duplicates[0] == expected && n_duplicates[1] == expected);
    kith_tuning_free(&tunings[0]);
    kith_tuning_free(&tunings[1]);
    made_up_free(&table);
}

/* Among many columns of noise, some match any targets by chance. */
static void relevance_does_not_see_the_rows_it_scores(void **state)
{
    (void)state;
    made_up table = make_up(80, 1000, 1e6, 2);
    kith_examples examples = made_up_examples(&table, false);
    kith_tune_options options = {
        .grid = {.scales = (const kith_scale[]){KITH_SCALE_RELEVANCE}, .n_scales = 1}};
    kith_tuning tuning;
    assert_false(kith_tune(&examples, &options, &tuning, NULL));
    assert_true(tuning.candidates[tuning.best].scores.r2 < 0.1);
    kith_tuning_free(&tuning);
    made_up_free(&table);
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
    kith_examples examples = made_up_examples(&table, true);
    kith_tuning one, many;
    assert_false(kith_tune(&examples, &(kith_tune_options){.run.n_threads = 1}, &one, NULL));
    assert_false(kith_tune(&examples, &(kith_tune_options){.run.n_threads = 3}, &many, NULL));
    for (size_t i = 0; i < one.n_candidates; i++)
        assert_memory_equal(&one.candidates[i].scores, &many.candidates[i].scores,
                            sizeof(kith_scores));
    assert_true(one.candidates[one.best].scores.accuracy > 0.75);
    kith_tuning_free(&one);
    kith_tuning_free(&many);
    assert_int_equal(kith_tune(&examples, &(kith_tune_options){.run.progress = cancel}, &one, NULL),
                     KITH_ERR_CANCELLED);
    made_up_free(&table);
}

static void assert_refused(const kith_examples *examples, kith_tune_options options,
                           const char *words)
{
    kith_tuning tuning;
    kith_error error;
    assert_true(kith_tune(examples, &options, &tuning, &error) && !tuning.candidates);
    if (!strstr(error.message, words))
        fail_msg("%s", error.message);
}

static void impossible_requests_are_refused(void **state)
{
    (void)state;
    made_up table = make_awkward(false);
    kith_examples values = made_up_examples(&table, false);
    size_t same[N_ROWS] = {0}, beyond[N_ROWS] = {[7] = N_ROWS};
    assert_refused(&values, (kith_tune_options){.grid = {.ks = &(size_t){N_ROWS}, .n_ks = 1}},
                   "from 1 to 59");
    assert_refused(&values, (kith_tune_options){.grid = {.ks = same, .n_ks = 1}}, "k is 0");
    assert_refused(&values, (kith_tune_options){.groups = same}, "none to learn from");
    assert_refused(&values, (kith_tune_options){.groups = beyond}, "row 7");
    assert_refused(&values, (kith_tune_options){.folds = same}, "none to score");
    assert_refused(&values, (kith_tune_options){.balanced = true}, "no classes");
    assert_refused(&values, (kith_tune_options){.criterion = KITH_BY_ACCURACY}, "regression");
    table.values[9] = NAN;
    assert_refused(&values, (kith_tune_options){0}, "row 9");
    made_up_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_score_as_separate_models_do),
        cmocka_unit_test(leaving_out_hides_a_row_or_its_group),
        cmocka_unit_test(large_groups_are_held_out_as_folds_are),
        cmocka_unit_test(sparse_rows_score_as_dense_ones),
        cmocka_unit_test(relevance_does_not_see_the_rows_it_scores),
        cmocka_unit_test(threads_and_batches_change_no_bit),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
