#include "base/random.h"
#include "tasks/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { N_ROWS = 100, N_CLASSES = 7 };

static kith_status split(kith_rows rows, kith_split how, uint64_t seed, size_t *folds)
{
    size_t *dealt;
    kith_status status = kith_split_rows(&rows, &how, seed, &dealt, NULL);
    if (!status)
        memcpy(folds, dealt, rows.matrix.n_rows * sizeof *folds);
    free(dealt);
    return status;
}

static kith_rows rows_of(size_t n_rows, const int32_t *classes, const size_t *groups)
{
    return (kith_rows){.matrix.n_rows = n_rows, .targets.classes = classes, .groups = groups};
}

/* The fold has its share of all rows and of each class, to within a row. */
static void assert_stratified(const int32_t *classes, const size_t *folds, size_t fold,
                              double share)
{
    double excess[N_CLASSES + 1] = {0};
    for (size_t row = 0; row < N_ROWS; row++) {
        excess[classes[row]] += (folds[row] == fold) - share;
        excess[N_CLASSES] += (folds[row] == fold) - share;
    }
    for (size_t c = 0; c <= N_CLASSES; c++)
        assert_true(fabs(excess[c]) < 0.999);
}

static void every_class_gets_its_share(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed < N_ROWS; seed++) {
        kith_random random = {seed};
        int32_t classes[N_ROWS];
        size_t folds[N_ROWS] = {0}, n_folds = (size_t)seed + 1;
        for (size_t row = 0; row < N_ROWS; row++)
            classes[row] = (int32_t)kith_random_below(&random, 1 + row % N_CLASSES);
        assert_int_equal(
            split(rows_of(N_ROWS, classes, NULL), (kith_split){.n_folds = n_folds}, seed, folds),
            KITH_OK);
        for (size_t fold = 0; fold < n_folds; fold++)
            assert_stratified(classes, folds, fold, 1 / (double)n_folds);
        double fraction = (double)seed / N_ROWS;
        assert_int_equal(
            split(rows_of(N_ROWS, classes, NULL), (kith_split){.holdout = fraction}, seed, folds),
            KITH_OK);
        assert_stratified(classes, folds, 0, fraction);
    }
}

static void the_seed_decides(void **state)
{
    (void)state;
    size_t first[N_ROWS], again[N_ROWS], other[N_ROWS];
    assert_int_equal(split(rows_of(N_ROWS, NULL, NULL), (kith_split){.n_folds = 5}, 1, first),
                     KITH_OK);
    assert_int_equal(split(rows_of(N_ROWS, NULL, NULL), (kith_split){.n_folds = 5}, 1, again),
                     KITH_OK);
    assert_int_equal(split(rows_of(N_ROWS, NULL, NULL), (kith_split){.n_folds = 5}, 2, other),
                     KITH_OK);
    assert_memory_equal(first, again, sizeof first);
    assert_memory_not_equal(first, other, sizeof first);
}

static void empty_parts_are_refused(void **state)
{
    (void)state;
    size_t folds[3];
    assert_int_equal(split(rows_of(3, NULL, NULL), (kith_split){.n_folds = 1}, 0, folds),
                     KITH_ERR_ARGUMENT);
    assert_int_equal(split(rows_of(3, NULL, NULL), (kith_split){.n_folds = 4}, 0, folds),
                     KITH_ERR_ARGUMENT);
    const double fractions[] = {0, 0.9, 1, NAN};
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(
            split(rows_of(3, NULL, NULL), (kith_split){.holdout = fractions[i]}, 0, folds),
            KITH_ERR_ARGUMENT);
}

static void groups_stay_whole_in_even_folds(void **state)
{
    (void)state;
    size_t groups[100], folds[100] = {0}, again[100], sizes[4] = {0};
    for (size_t row = 0; row < 100; row++)
        groups[row] = row < 25 ? 0 : 1 + row % 25;
    assert_false(split(rows_of(100, NULL, groups), (kith_split){.n_folds = 4}, 1, folds));
    assert_false(split(rows_of(100, NULL, groups), (kith_split){.n_folds = 4}, 2, again));
    assert_memory_not_equal(folds, again, sizeof folds);
    for (size_t row = 0; row < 100; row++) {
        assert_int_equal(folds[row], folds[row < 25 ? 0 : 25 + row % 25]);
        sizes[folds[row]]++;
    }
    for (size_t fold = 0; fold < 4; fold++)
        assert_in_range(sizes[fold], 24, 27);
    assert_int_equal(split(rows_of(100, NULL, groups), (kith_split){.n_folds = 27}, 1, folds),
                     KITH_ERR_ARGUMENT);
}

static void a_holdout_takes_its_share_of_the_groups(void **state)
{
    (void)state;
    size_t groups[N_ROWS] = {0}, folds[N_ROWS] = {0}, n_held = 0;
    kith_rows rows = rows_of(N_ROWS, NULL, groups);
    assert_int_equal(split(rows, (kith_split){.holdout = 0.3}, 1, folds), KITH_ERR_ARGUMENT);
    for (size_t row = 0; row < N_ROWS; row++)
        groups[row] = row % 10;
    assert_false(split(rows, (kith_split){.holdout = 0.3}, 1, folds));
    for (size_t row = 0; row < N_ROWS; row++) {
        assert_int_equal(folds[row], folds[row % 10]);
        n_held += folds[row] == 0;
    }
    assert_int_equal(n_held, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_class_gets_its_share),
        cmocka_unit_test(the_seed_decides),
        cmocka_unit_test(empty_parts_are_refused),
        cmocka_unit_test(groups_stay_whole_in_even_folds),
        cmocka_unit_test(a_holdout_takes_its_share_of_the_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
