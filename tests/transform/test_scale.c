#include "base/random.h"
#include "transform/transform.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    kith_scale scale;
    kith_transforms list;
    const double *means, *weights; /* the latter NULL without scaling */
} fitted;

static kith_status try_to_fit(const kith_rows *rows, kith_metric metric, kith_scale scale,
                              size_t n_threads, fitted *out, kith_error *error)
{
    kith_parameters parameters = {.scale = scale};
    kith_fitting fitting = {rows,
                            {metric, 3, .is_category = rows->is_category},
                            &parameters,
                            .run = &(kith_run){.n_threads = n_threads}};
    *out = (fitted){0};
    kith_status status = kith_scale_resolve(&fitting, &parameters.scale, error);
    if (!status)
        status = kith_transforms_fit(&out->list, &kith_impute, &fitting, error);
    if (!status && parameters.scale != KITH_SCALE_NONE)
        status = kith_transforms_fit(&out->list, &kith_rescale, &fitting, error);
    kith_fitting_end(&fitting);
    out->scale = parameters.scale;
    out->means = status ? NULL : ((const kith_per_column *)out->list.items[0])->values;
    out->weights = kith_transforms_describe(&out->list, (kith_features){0}).space.weights;
    return status;
}

static fitted fit(kith_rows rows, kith_metric metric, kith_scale scale)
{
    fitted made;
    assert_int_equal(try_to_fit(&rows, metric, scale, 0, &made, NULL), KITH_OK);
    return made;
}

static kith_rows one_column(const double *values, size_t n_rows)
{
    return (kith_rows){.matrix = {.values = values, .n_rows = n_rows, .n_columns = 1}};
}

static double weight_in(kith_rows rows, kith_metric metric, kith_scale scale)
{
    fitted made = fit(rows, metric, scale);
    double weight = made.weights[0];
    kith_transforms_clear(&made.list);
    return weight;
}

static double weight_of(const double *column, size_t n_rows, kith_scale scale)
{
    return weight_in(one_column(column, n_rows), KITH_MANHATTAN, scale);
}

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) <= 1e-11 * fabs(expected)))
        fail_msg("%.17g is not %.17g", got, expected);
}

static void statistics_survive_offsets_and_magnitudes(void **state)
{
    (void)state;
    const double base[] = {2, 4, 4, 4, 5, 5, 7, 9}; /* deviation 2, range 7 */
    const double offsets[] = {0, -5, 1e15, -1e15}, units[] = {1, 0x1p900, 0x1p-1000};
    for (size_t o = 0; o < 4; o++)
        for (size_t u = 0; u < 3; u++) {
            double column[8];
            for (size_t i = 0; i < 8; i++)
                column[i] = (base[i] + offsets[o]) * units[u];
            assert_true(weight_of(column, 8, KITH_SCALE_STANDARD) == 0.5 / units[u]);
            assert_true(weight_of(column, 8, KITH_SCALE_MINMAX) == 1.0 / 7 / units[u]);
        }
    const double widest[] = {-0x1p1023, 0x1p1023}, coarse[] = {0x1p52, 0x1p52 + 1, 0x1p52 + 3};
    assert_true(weight_of(widest, 2, KITH_SCALE_MINMAX) == 0x1p-1024);
    assert_near(weight_of(coarse, 3, KITH_SCALE_STANDARD), 3 / sqrt(14));
}

static void constant_columns_weigh_nothing(void **state)
{
    (void)state;
    const double values[] = {0, 0.1, -DBL_MAX, DBL_TRUE_MIN, NAN};
    for (size_t i = 0; i < 5; i++) {
        double column[] = {values[i], values[i], NAN, values[i]};
        assert_true(weight_of(column, 4, KITH_SCALE_STANDARD) == 0);
        assert_true(weight_of(column, 4, KITH_SCALE_MINMAX) == 0);
    }
}

static void two_values_are_a_mismatch_apart(void **state)
{
    (void)state;
    kith_rows rare = one_column((const double[]){3, 3, 3, 3, NAN, 7}, 6);
    assert_true(weight_in(rare, KITH_MANHATTAN, KITH_SCALE_STANDARD) == 0.25);
    assert_true(weight_in(rare, KITH_MINKOWSKI, KITH_SCALE_STANDARD) == 0.25);
    assert_true(weight_in(rare, KITH_EUCLIDEAN, KITH_SCALE_STANDARD) == sqrt(2) / 4);
    assert_near(weight_in(rare, KITH_COSINE, KITH_SCALE_STANDARD), sqrt(6 / 12.8));
}

static kith_scale resolve(const double spans[5], const bool *is_category, kith_metric metric)
{
    double values[10] = {0};
    memcpy(values, spans, 5 * sizeof *spans);
    kith_rows rows = {.matrix = {.values = values, .n_rows = 2, .n_columns = 5},
                      .is_category = is_category};
    fitted made = fit(rows, metric, KITH_SCALE_AUTO);
    kith_scale scale = made.scale;
    assert_true((made.weights == NULL) == (scale == KITH_SCALE_NONE));
    kith_transforms_clear(&made.list);
    return scale;
}

static void auto_leaves_like_ranges_alone(void **state)
{
    (void)state;
    const double alike[] = {8, 4, 4, 1, 0}, unlike[] = {8, 4, 3.9, 1, 0};
    assert_int_equal(resolve(alike, NULL, KITH_EUCLIDEAN), KITH_SCALE_NONE);
    assert_int_equal(resolve(alike, (const bool[5]){true}, KITH_EUCLIDEAN), KITH_SCALE_STANDARD);
    assert_int_equal(resolve(unlike, NULL, KITH_EUCLIDEAN), KITH_SCALE_STANDARD);
    assert_int_equal(resolve(unlike, NULL, KITH_COSINE), KITH_SCALE_NONE);
}

static void missing_numbers_take_the_mean(void **state)
{
    (void)state;
    const float values[] = {1, NAN, NAN, NAN, 2, NAN, 6, NAN};
    kith_rows rows = {.matrix = {values, KITH_FLOAT32, 4, .n_columns = 2}};
    fitted made = fit(rows, KITH_EUCLIDEAN, KITH_SCALE_STANDARD);
    assert_near(made.weights[0], 1 / sqrt(14.0 / 4));

    kith_matrix imputed;
    kith_arena memory = {0};
    kith_transforms_apply(&made.list, &rows, NULL, &imputed, &memory, NULL);
    assert_memory_equal(imputed.values, ((const double[]){1, 0, 3, 0, 2, 0, 6, 0}), 64);

    kith_rows sparse = {.matrix = {values, KITH_FLOAT32, 1, 2, 0, (const int64_t[]){2, 3},
                                   (const int32_t[]){0, 1, 0}}};
    kith_transforms_apply(&made.list, &sparse, NULL, &imputed, &memory, NULL);
    assert_true(((const double *)imputed.values)[2] == 3 &&
                imputed.columns == sparse.matrix.columns);

    kith_rows whole = {.matrix = {values, KITH_FLOAT32, 1, .n_columns = 1}};
    kith_transforms_apply(&made.list, &whole, NULL, &imputed, &memory, NULL);
    assert_true(imputed.values == values);
    kith_arena_release(&memory);
    kith_transforms_clear(&made.list);
}

static double relevance_of(kith_rows rows)
{
    double ratio = weight_in(rows, KITH_MANHATTAN, KITH_SCALE_RELEVANCE) /
                   weight_in(rows, KITH_MANHATTAN, KITH_SCALE_STANDARD);
    return ratio * ratio;
}

static void relevance_is_the_adjusted_share_explained(void **state)
{
    (void)state;
    /* Level means 2, 6 and 10 explain 64 of 70, and use 2 of 5 degrees of freedom. */
    kith_rows levels = one_column((const double[]){5, 5, 0, 0, -1, -1}, 6);
    levels.is_category = &(const bool){true};
    levels.targets.values = (const double[]){1, 3, 5, 7, 9, 11};
    assert_near(relevance_of(levels), 1 - 6.0 / 70 * 5 / 3);
    /* One mixed level leaves 1 of the one-hot classes' 11/3. */
    levels.targets = (kith_targets){.classes = (const int32_t[]){0, 0, 1, 2, 1, 1}, .n_classes = 3};
    assert_near(relevance_of(levels), 1 - 3.0 / 11 * 5 / 3);
    levels.targets.classes = (const int32_t[]){0, 1, 0, 1, 0, 1};
    assert_near(relevance_of(levels), 1e-4);
    levels.matrix.values = (const double[]){1, 2, 3, 4, 5, 6};
    assert_near(relevance_of(levels), 1e-4);
    levels.targets.classes = (const int32_t[6]){0};
    assert_near(relevance_of(levels), 1);

    /* Eight bins of ten rows: each keeps a variance of 99/12, of 6399/12. */
    double line[80], rare[80];
    for (size_t i = 0; i < 80; i++) {
        line[i] = (double)(i * 7 % 80) - 33;
        rare[i] = i < 3 ? -(double)i : 5;
    }
    kith_rows numbers = one_column(line, 80);
    numbers.targets.values = line;
    assert_near(relevance_of(numbers), 1 - 99.0 / 6399 * 79 / 72);
    numbers.matrix.values = numbers.targets.values = rare;
    assert_true(relevance_of(numbers) > 0.95);
}

static void type_form_and_threads_change_nothing(void **state)
{
    (void)state;
    enum { N_ROWS = 3000, N_COLUMNS = 260, N = N_ROWS * N_COLUMNS };
    static uint8_t bytes[N];
    static float floats[N], stored[N];
    static int32_t columns[N], classes[N_ROWS];
    static int64_t starts[N_ROWS + 1];
    bool is_category[N_COLUMNS] = {[3] = true, [200] = true};
    kith_random random = {1};
    for (size_t i = 0, n = 0; i < N; i++) {
        floats[i] = bytes[i] = (uint8_t)kith_random_below(&random, 1 + i % N_COLUMNS % 256);
        stored[n] = floats[i];
        columns[n] = (int32_t)(i % N_COLUMNS);
        starts[i / N_COLUMNS + 1] = (int64_t)(n += bytes[i] || i % 7 == 0);
        classes[i / N_COLUMNS] = (bytes[i / N_COLUMNS * N_COLUMNS + 3] + bytes[i]) / 2;
    }
    const kith_matrix forms[] = {{bytes, KITH_UINT8, N_ROWS, .n_columns = N_COLUMNS},
                                 {floats, KITH_FLOAT32, N_ROWS, .n_columns = N_COLUMNS},
                                 {stored, KITH_FLOAT32, N_ROWS, N_COLUMNS, 0, starts, columns}};
    for (kith_scale scale = KITH_SCALE_STANDARD; scale < KITH_N_SCALES; scale++) {
        fitted made[3];
        for (size_t i = 0; i < 3; i++) {
            kith_rows rows = {forms[i], is_category,
                              .targets = {.classes = classes, .n_classes = 4}};
            assert_int_equal(try_to_fit(&rows, KITH_EUCLIDEAN, scale, 1 + 2 * i, &made[i], NULL),
                             KITH_OK);
        }
        assert_memory_equal(made[0].weights, made[1].weights, N_COLUMNS * sizeof(double));
        assert_memory_equal(made[0].means, made[1].means, N_COLUMNS * sizeof(double));
        for (size_t c = 0; c < N_COLUMNS; c++) {
            assert_near(made[2].weights[c], made[0].weights[c]);
            assert_near(made[2].means[c], made[0].means[c]);
        }
        for (size_t i = 0; i < 3; i++)
            kith_transforms_clear(&made[i].list);
    }
}

static void a_column_too_narrow_to_scale_is_named(void **state)
{
    (void)state;
    kith_rows rows = {
        .matrix = {.values = (const double[]){1, 0, 2, DBL_TRUE_MIN}, .n_rows = 2, .n_columns = 2}};
    fitted made;
    kith_error error;
    assert_int_equal(try_to_fit(&rows, KITH_EUCLIDEAN, KITH_SCALE_STANDARD, 0, &made, &error),
                     KITH_ERR_DATA);
    assert_int_equal(error.cause.code, KITH_CODE_TOO_NARROW_TO_SCALE);
    assert_int_equal(error.cause.column, 2);
    kith_transforms_clear(&made.list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_survive_offsets_and_magnitudes),
        cmocka_unit_test(constant_columns_weigh_nothing),
        cmocka_unit_test(two_values_are_a_mismatch_apart),
        cmocka_unit_test(auto_leaves_like_ranges_alone),
        cmocka_unit_test(missing_numbers_take_the_mean),
        cmocka_unit_test(relevance_is_the_adjusted_share_explained),
        cmocka_unit_test(type_form_and_threads_change_nothing),
        cmocka_unit_test(a_column_too_narrow_to_scale_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
