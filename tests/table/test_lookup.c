#include "support/files.h"

#include "table/lookup.h"

static void lists_take_names_numbers_and_last(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES("T;t;a,b;Größe;x;x\n1;2;3;4;5;6\n"), NULL);
    size_t columns[6], n;
    const char *list[] = {"t", "a,b", " GRÖSSE ,last,2", "T", NULL};
    assert_int_equal(kith_table_find_columns(table, list, columns, &n, NULL), KITH_OK);
    assert_int_equal(n, 5);
    assert_memory_equal(columns, ((size_t[]){1, 2, 3, 5, 0}), n * sizeof *columns);

    static const char *const refusals[][2] = {{"X", "has several columns 'X'; give its number"},
                                              {"t,7", "has no column '7'; its 6 columns are 'T',"},
                                              {",", "',' names no column"}};
    for (size_t i = 0; i < COUNT(refusals); i++) {
        kith_error error;
        assert_int_not_equal(kith_columns_find(table, KITH_SETTING_DROP,
                                               (const char *[]){refusals[i][0], NULL}, columns, &n,
                                               &error),
                             KITH_OK);
        assert_says(&error, refusals[i][1]);
        assert_int_equal(error.cause.setting, KITH_SETTING_DROP);
    }
    kith_table_free(table);
}

static void assert_pairs(const char *from_file, const char *to_file, const size_t *expected)
{
    kith_table *from = read_table(kith_span_of(from_file), NULL);
    kith_table *to = read_table(kith_span_of(to_file), NULL);
    size_t *partners;
    assert_int_equal(kith_columns_pair(from, to, &partners, NULL), KITH_OK);
    assert_memory_equal(partners, expected, from->info.n_columns * sizeof *partners);
    free(partners);
    kith_table_free(from);
    kith_table_free(to);
}

static void columns_pair_by_name_or_else_in_order(void **state)
{
    (void)state;
    const size_t none = KITH_NO_COLUMN;
    assert_pairs("T,t,x,x,Y,z\n1,2,3,4,5,6\n", "x,t,y,T,x\n1,2,3,4,5\n",
                 (size_t[]){3, 1, 0, 4, 2, none});
    assert_pairs("x\n1\n", "x,x\n1,2\n", (size_t[]){KITH_AMBIGUOUS_COLUMN});
    assert_pairs("a,b\n1,2\n", "5,7\n", (size_t[]){0, 1});
    assert_pairs("a,b\n1,2\n", "5,7,9\n", (size_t[]){none, none});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_take_names_numbers_and_last),
        cmocka_unit_test(columns_pair_by_name_or_else_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
