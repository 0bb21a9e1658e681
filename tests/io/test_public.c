/* Public tables, as they were published. */
#include "support/files.h"

#include "table/serialize.h"

static kith_table *read_public(const char *name, const kith_table_options *options)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/tables/%s", data_folder(), name);
    kith_table *table;
    kith_error error;
    if (kith_table_read(path, options, &table, &error) != KITH_OK)
        fail_msg("%s", error.message);
    return table;
}

static void each_has_its_published_shape(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t n_rows, n_columns, n_text_columns, n_missing;
    } tables[] = {
        {"AirQualityUCI.csv", 9357, 15, 0, 0},
        {"Iris.csv", 150, 6, 1, 0},
        {"SMSSpamCollection", 5574, 2, 2, 0},
        {"a1a", 1605, 120, 0, 0},
        {"a1a.t", 30956, 120, 0, 0},
        {"abalone.data", 4177, 9, 1, 0},
        {"adult.data", 32561, 15, 9, 4262},
        {"adult.test", 16281, 15, 9, 2203},
        {"auto-mpg.data", 398, 9, 1, 6},
        {"credit-g.arff", 1000, 21, 14, 0},
        {"heart_scale", 270, 14, 0, 0},
        {"housing.csv", 20640, 10, 1, 207},
        {"iris.data", 150, 5, 1, 0},
        {"letter-recognition.data", 20000, 17, 1, 0},
        {"pendigits.tes", 3498, 17, 0, 0},
        {"pendigits.tra", 7494, 17, 0, 0},
        {"penguins.csv", 344, 8, 3, 19},
        {"penguins_raw.csv", 344, 17, 9, 336},
        {"titanic-test.csv", 418, 11, 5, 414},
        {"titanic-train.csv", 891, 12, 5, 866},
        {"vote.arff", 435, 17, 17, 392},
        {"wdbc.data", 569, 32, 1, 0},
        {"winequality-red.csv", 1599, 12, 0, 0},
        {"winequality-white.csv", 4898, 12, 0, 0},
        {"world.cities.csv", 43645, 7, 2, 184},
    };
    for (size_t i = 0; i < COUNT(tables); i++) {
        kith_table *table = read_public(tables[i].name, NULL), *copy;
        const kith_table_info *info = &table->info;
        size_t n_text_columns = 0, n_missing = 0;
        for (size_t column = 0; column < info->n_columns; column++) {
            n_text_columns += info->columns[column].is_text;
            n_missing += info->columns[column].n_missing;
        }
        if (info->n_rows != tables[i].n_rows || info->n_columns != tables[i].n_columns ||
            n_text_columns != tables[i].n_text_columns || n_missing != tables[i].n_missing)
            fail_msg("%s: %zu x %zu, %zu of text, %zu missing", tables[i].name, info->n_rows,
                     info->n_columns, n_text_columns, n_missing);
        assert_int_equal(kith_table_join(&(kith_table_part){.table = table}, 1, "", &copy, NULL),
                         KITH_OK);
        if (info->n_rows < 10000)
            assert_alike(table, copy);
        kith_table_free(table);
        kith_table_free(copy);
    }
}

static void air_quality_has_dates_commas_and_gaps(void **state)
{
    (void)state;
    const char *missing[] = {"-200"};
    kith_table *table =
        read_public("AirQualityUCI.csv", &(kith_table_options){.missing = missing, .n_missing = 1});
    assert_true(kith_table_number(table, 0, 0) == 1078876800); /* 10 March 2004 */
    assert_true(kith_table_number(table, 0, 1) == 18 * 3600);
    assert_true(kith_table_number(table, 0, 14) == 0.7578);
    assert_int_equal(table->columns[2].n_missing, 1683);
    assert_int_equal(table->info.n_empty_rows, 114);
    assert_int_equal(table->info.n_empty_columns, 2);
    kith_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_has_its_published_shape),
        cmocka_unit_test(air_quality_has_dates_commas_and_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
