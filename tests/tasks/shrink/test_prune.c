#include "support/made_up.h"
#include "tasks/shrink/prune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROWS = 400, N_COLUMNS = 3, N_CLASSES = 3 };

/* With `n_steps`, features are on a grid, so that distances tie and rows repeat. */
static made_up make_table(double noise, double n_steps, uint64_t seed)
{
    made_up table = make_up(N_ROWS, N_COLUMNS, noise, seed);
    for (size_t i = 0; n_steps > 0 && i < (size_t)N_ROWS * N_COLUMNS; i++)
        table.features[i] = floor(table.features[i] * n_steps);
    return table;
}

static double distance_sq(const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < N_COLUMNS; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

static size_t nearest_among(const made_up *table, const bool *is_in, size_t row)
{
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t other = 0; other < N_ROWS; other++) {
        double gap = is_in[other] ? distance_sq(table->features + row * N_COLUMNS,
                                                table->features + other * N_COLUMNS)
                                  : INFINITY;
        best = gap < least ? other : best;
        least = gap < least ? gap : least;
    }
    return best;
}

static size_t condense_by_the_book(const made_up *table, bool *is_kept)
{
    memset(is_kept, 0, N_ROWS);
    is_kept[0] = true;
    size_t n_passes = 0;
    for (bool has_grown = true; has_grown; n_passes++) {
        has_grown = false;
        for (size_t row = 0; row < N_ROWS; row++)
            if (!is_kept[row] &&
                table->classes[nearest_among(table, is_kept, row)] != table->classes[row])
                has_grown = is_kept[row] = true;
    }
    return n_passes;
}

static void condensing_agrees_with_the_textbook(void **state)
{
    (void)state;
    size_t most_passes = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        made_up table = make_table(seed % 2 ? 0.6 : 0.02, seed % 4 < 2 ? 0 : 7, seed);
        kith_matrix rows = made_up_rows(&table, true).matrix;
        bool is_kept[N_ROWS], expected[N_ROWS];
        size_t n_passes = condense_by_the_book(&table, expected);
        most_passes = n_passes > most_passes ? n_passes : most_passes;
        assert_int_equal(kith_condense_rows(&rows, table.classes, N_CLASSES, NULL, is_kept, NULL),
                         KITH_OK);
        assert_memory_equal(is_kept, expected, N_ROWS);
        made_up_free(&table);
    }
    assert_true(most_passes > 3);
}

static void a_condensed_set_classifies_all_rows(void **state)
{
    (void)state;
    made_up table = make_table(0.1, 0, 11);
    kith_matrix rows = made_up_rows(&table, true).matrix;
    bool is_kept[N_ROWS];
    assert_int_equal(kith_condense_rows(&rows, table.classes, N_CLASSES, NULL, is_kept, NULL),
                     KITH_OK);
    size_t n_kept = 0;
    for (size_t row = 0; row < N_ROWS; row++) {
        assert_int_equal(table.classes[nearest_among(&table, is_kept, row)], table.classes[row]);
        n_kept += is_kept[row];
    }
    assert_true(n_kept < N_ROWS / 2);
    made_up_free(&table);
}

/* Of three votes, two alike win; if all differ, the nearest does. */
static bool survives_by_the_book(const made_up *table, size_t row)
{
    bool is_in[N_ROWS];
    memset(is_in, true, sizeof is_in);
    is_in[row] = false;
    int32_t votes[3];
    for (size_t i = 0; i < 3; i++) {
        size_t voter = nearest_among(table, is_in, row);
        is_in[voter] = false;
        votes[i] = table->classes[voter];
    }
    return table->classes[row] == (votes[1] == votes[2] ? votes[1] : votes[0]);
}

static void editing_agrees_with_the_textbook(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2; seed++) {
        made_up table = make_table(0.4, 7 * (double)seed, seed);
        kith_matrix rows = made_up_rows(&table, true).matrix;
        bool is_kept[N_ROWS];
        assert_int_equal(kith_edit_rows(&rows, table.classes, N_CLASSES, NULL, is_kept, NULL),
                         KITH_OK);
        size_t n_kept = 0;
        for (size_t row = 0; row < N_ROWS; row++) {
            assert_int_equal(is_kept[row], survives_by_the_book(&table, row));
            n_kept += is_kept[row];
        }
        assert_in_range(n_kept, N_ROWS / 4, N_ROWS - 20);
        made_up_free(&table);
    }
}

static void centres_are_the_means_of_their_own_class(void **state)
{
    (void)state;
    made_up table = make_table(0.1, 0, 3);
    kith_matrix rows = made_up_rows(&table, true).matrix;
    kith_centres centres;
    assert_int_equal(kith_find_centres(&rows, table.classes, N_CLASSES,
                                       &(kith_centres_options){.share = 0.1}, &centres, NULL),
                     KITH_OK);
    assert_int_equal(centres.n_centres, N_ROWS / 10);
    double sums[N_ROWS / 10][N_COLUMNS + 1] = {0}, surplus[N_CLASSES] = {0}, cost = 0;
    for (size_t row = 0; row < N_ROWS; row++) {
        size_t owner = centres.owners[row];
        assert_int_equal(centres.classes[owner], table.classes[row]);
        for (size_t i = 0; i < N_COLUMNS; i++)
            sums[owner][i] += table.features[row * N_COLUMNS + i];
        sums[owner][N_COLUMNS]++;
        surplus[table.classes[row]] -= 0.1;
        cost += distance_sq(table.features + row * N_COLUMNS, centres.values + owner * N_COLUMNS);
    }
    for (size_t c = 0; c < centres.n_centres; c++) {
        surplus[centres.classes[c]]++;
        for (size_t i = 0; i < N_COLUMNS; i++)
            assert_true(centres.values[c * N_COLUMNS + i] == sums[c][i] / sums[c][N_COLUMNS]);
    }
    for (size_t c = 0; c < N_CLASSES; c++)
        assert_true(fabs(surplus[c]) < 2);
    /* 40 equal cubes of the unit cube would cost 0.021 a row. */
    assert_true(cost < 0.025 * N_ROWS);
    kith_centres_free(&centres);
    made_up_free(&table);
}

static void a_class_has_from_one_centre_to_its_distinct_rows(void **state)
{
    (void)state;
    const double values[] = {0.1, 0.1, 0.1, 0.7, 0.7, 0.7, 5, 9};
    const int32_t classes[] = {3, 3, 3, 3, 3, 3, 0, 0};
    const kith_matrix rows = {values, KITH_FLOAT64, 8, .n_columns = 1};
    const size_t asked[] = {1, 100}, given[] = {2, 4};
    for (size_t i = 0; i < 2; i++) {
        kith_centres centres;
        assert_int_equal(kith_find_centres(&rows, classes, 5,
                                           &(kith_centres_options){.n_centres = asked[i]}, &centres,
                                           NULL),
                         KITH_OK);
        assert_int_equal(centres.n_centres, given[i]);
        kith_centres_free(&centres);
    }
}

static void sparse_rows_give_what_dense_ones_do(void **state)
{
    (void)state;
    made_up table = make_table(0.1, 5, 5);
    kith_matrix forms[2] = {made_up_rows(&table, true).matrix};
    double values[N_ROWS * N_COLUMNS];
    int32_t columns[N_ROWS * N_COLUMNS];
    int64_t starts[N_ROWS + 1] = {0}, n = 0;
    for (size_t i = 0; i < (size_t)N_ROWS * N_COLUMNS; i++) {
        values[n] = table.features[i];
        columns[n] = (int32_t)(i % N_COLUMNS);
        starts[i / N_COLUMNS + 1] = n += table.features[i] != 0;
    }
    forms[1] = (kith_matrix){values, KITH_FLOAT64, N_ROWS, N_COLUMNS, 0, starts, columns};
    bool is_kept[2][N_ROWS];
    kith_centres centres[2];
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(
            kith_condense_rows(&forms[i], table.classes, N_CLASSES, NULL, is_kept[i], NULL),
            KITH_OK);
        assert_int_equal(kith_find_centres(&forms[i], table.classes, N_CLASSES,
                                           &(kith_centres_options){.n_centres = 12}, &centres[i],
                                           NULL),
                         KITH_OK);
    }
    assert_memory_equal(is_kept[0], is_kept[1], N_ROWS);
    assert_memory_equal(centres[0].values, centres[1].values, sizeof(double[12][N_COLUMNS]));
    kith_centres_free(&centres[0]);
    kith_centres_free(&centres[1]);
    made_up_free(&table);
}

static void bad_input_is_named(void **state)
{
    (void)state;
    const kith_matrix rows = {(double[]){1, 2, NAN}, KITH_FLOAT64, 3, .n_columns = 1};
    const kith_matrix two = {rows.values, KITH_FLOAT64, 2, .n_columns = 1};
    const int32_t classes[] = {0, 1, 0};
    bool is_kept[3];
    kith_centres centres;
    kith_error error;
    assert_int_equal(kith_condense_rows(&rows, classes, 2, NULL, is_kept, &error), KITH_ERR_DATA);
    assert_string_equal(error.message, "row 2 holds NaN or infinity");
    assert_int_equal(kith_condense_rows(&two, classes, 1, NULL, is_kept, NULL), KITH_ERR_ARGUMENT);
    assert_int_equal(kith_edit_rows(&two, classes, 2, NULL, is_kept, NULL), KITH_ERR_ARGUMENT);
    assert_int_equal(kith_find_centres(&two, classes, 2, NULL, &centres, NULL), KITH_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(condensing_agrees_with_the_textbook),
        cmocka_unit_test(a_condensed_set_classifies_all_rows),
        cmocka_unit_test(editing_agrees_with_the_textbook),
        cmocka_unit_test(centres_are_the_means_of_their_own_class),
        cmocka_unit_test(a_class_has_from_one_centre_to_its_distinct_rows),
        cmocka_unit_test(sparse_rows_give_what_dense_ones_do),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
