#include "support/files.h"

#define HEAD "@relation r\n@attribute x numeric\n@attribute class {0, 'a b'}\n@data\n"

static void declarations_give_the_columns(void **state)
{
    (void)state;
    const char *file = "% A comment\r\n\r\n@RELATION 'my pets'\r\n"
                       "@ATTRIBUTE 'tail length'\tREAL % cm\r\n"
                       "@attribute born date \"dd/MM/yyyy 'at' HH:mm\"\r\n"
                       "@attribute note string\r\n"
                       "@attribute class{1,2,NA}\r\n"
                       "@DATA\r\n"
                       "1.50, '03/04/2020 at 00:01', 'it\\'s 5%, ok', 2\r\n"
                       "% between\r\n"
                       "? ? \"?\" NA % after";
    assert_numbers(file, NULL, "1.5|1585872060|nan|nan/nan|nan|nan|nan/");
    kith_table *table = read_table(kith_span_of(file), NULL);
    assert_spelled(table,
                   "tail length|born|note|class=1.50|03/04/2020 at 00:01|it's 5%, ok|2/?|?|?|NA/");
    assert_int_equal(table->info.format, KITH_FORMAT_ARFF);
    assert_int_equal(table->columns[2].n_missing, 0);
    assert_true(table->columns[3].is_text && !table->columns[3].is_mixed);
    assert_int_equal(table->columns[3].n_levels, 2);
    assert_int_equal(kith_table_line(table, 1), 11);
    kith_table_free(table);
}

static void sparse_rows_omit_zeros_and_first_values(void **state)
{
    (void)state;
    assert_reads_as(BYTES(HEAD "{1 'a b'}\n{ 0 2.5 }\n{}\n{0 ?, 1 0}\n"), NULL,
                    "x|class=0|a b/2.5|0/0|0/?|0/");
}

static void missing_values_can_be_added(void **state)
{
    (void)state;
    const char *missing[] = {"-1", "n.a."};
    assert_numbers(HEAD "-1.0,0\nn.a.,0\n3,0\n",
                   &(kith_table_options){.missing = missing, .n_missing = 2},
                   "nan|nan/nan|nan/3|nan/");
}

static void bad_files_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"@relation r\n", "ends before its @data"},
        {"@relation r\n@data\n1\n", "line 2: '@data' stands where"},
        {"@relation r\n@attribute bag relational\n",
         "line 2, column 1 (bag): Kith reads the types"},
        {"@relation r\n@attribute c {a,b\n", "lacks its }"},
        {"@relation r\n@attribute d date 'yyyy-ww'\n", "cannot read the date format 'yyyy-ww'"},
        {HEAD, "no rows after @data"},
        {HEAD "1\n", "line 5, column 2 (class): a name or a value is lacking"},
        {HEAD "1,0,3\n", "line 5: '3' follows the 2 values"},
        {HEAD "1,0,{5}\n", "a row's weight"},
        {HEAD "1,c\n", "line 5, column 2 (class): 'c' is not among the values"},
        {HEAD "1,0\n\n1x,0\n", "line 7, column 1 (x): '1x' is not a finite number"},
        {HEAD "1,'a b\n", "a quote opens here"},
        {HEAD "1,\xe9\n", "not UTF-8"},
        {HEAD "{1 0, 0 1}\n", "an index that is above the last"},
        {HEAD "{2 0}\n", "and below 2"},
        {HEAD "{0 1\n", "needs its }"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(kith_span_of(cases[i][0]), NULL, cases[i][1]);
    assert_refused(BYTES(HEAD "1,0\0,2\n"), NULL, "line 5: it has a NUL byte");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_give_the_columns),
        cmocka_unit_test(sparse_rows_omit_zeros_and_first_values),
        cmocka_unit_test(missing_values_can_be_added),
        cmocka_unit_test(bad_files_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
