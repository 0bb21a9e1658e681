#include "tasks/validate/score.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void classes_are_scored_as_in_scikit_learn(void **state)
{
    (void)state;
    /* Class 2 is never predicted, 3 is never true, and 4 is neither, so macro F1 leaves it out. */
    const int32_t truth[] = {0, 0, 1, 1, 1, 1, 2, 2};
    const int32_t predicted[] = {0, 1, 1, 1, 1, KITH_NO_CLASS, 0, 3};
    kith_class_score per_class[5];
    kith_classification_score score = kith_score_classes(truth, predicted, 8, 5, per_class);
    assert_true(score.n_correct == 4 && score.accuracy == 0.5);
    assert_true(score.macro_f1 == (0.5 + 0.75) / 4);
    assert_true(score.majority_class == 1 && score.majority_accuracy == 0.5);
    assert_true(per_class[1].precision == 0.75 && per_class[1].recall == 0.75);
    assert_true(per_class[2].precision == 0 && per_class[3].recall == 0);

    size_t counts[16];
    const size_t expected[] = {1, 1, 0, 0, 0, 3, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0};
    kith_score_confusion(truth, predicted, 8, 4, counts);
    assert_memory_equal(counts, expected, sizeof expected);
}

static void values_are_scored_at_any_magnitude(void **state)
{
    (void)state;
    const double units[] = {1, 0x1p900, 0x1p-900}, offsets[] = {0, 1e15};
    for (size_t i = 0; i < 6; i++) {
        double truth[] = {0, 0, 4, 4, 9}, predicted[] = {0, 2, 4, 4, NAN}, unit = units[i % 3];
        for (size_t j = 0; j < 5; j++) {
            truth[j] = (truth[j] + offsets[i % 2]) * unit;
            predicted[j] = (predicted[j] + offsets[i % 2]) * unit;
        }
        kith_regression_score score = kith_score_values(truth, predicted, 5);
        assert_int_equal(score.n_scored, 4);
        assert_true(score.rmse == unit && score.mae == unit / 2 && score.r2 == 0.75);
    }
}

static void r2_is_defined_for_a_constant_truth(void **state)
{
    (void)state;
    const double truth[] = {0.1, 0.1, 0.1};
    assert_true(kith_score_values(truth, truth, 3).r2 == 1);
    assert_true(kith_score_values(truth, (double[]){0.1, 0.1, 0.2}, 3).r2 == 0);
    assert_true(isnan(kith_score_values(truth, (double[]){NAN}, 1).r2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_are_scored_as_in_scikit_learn),
        cmocka_unit_test(values_are_scored_at_any_magnitude),
        cmocka_unit_test(r2_is_defined_for_a_constant_truth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
