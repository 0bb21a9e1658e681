#include "support/files.h"

#include "table/serialize.h"

static const char rows[] = "# A comment\n+1 1:0.5 3:2 \r\n0\n\n-1\t2:7 3:0 # more\n";

static void the_label_is_the_first_column(void **state)
{
    (void)state;
    assert_numbers(rows, NULL, "1|0.5|0|2/0|0|0|0/-1|0|7|0/");
    assert_numbers("3\n1 0:5 2:1", NULL, "3|0|0|0/1|5|0|1/");
    assert_numbers("0 1:0\n", NULL, "0|0/");
    kith_table *table = read_table(BYTES(rows), NULL);
    assert_true(table->info.is_sparse && table->info.format == KITH_FORMAT_LIBSVM);
    assert_int_equal(kith_table_line(table, 2), 5);
    kith_table_free(table);
    assert_numbers("7 12:30\n8 9:05\n", NULL, "7|45000/8|32700/");
}

static void the_matrix_is_sparse_in_any_order_and_width(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES(rows), NULL);
    kith_selection selection = {(size_t[]){2, 1, 0}, (size_t[]){3, 9, 1, 2}, 3, 4};
    kith_matrix matrix;
    void *storage;
    assert_int_equal(kith_table_matrix(table, &selection, NULL, &matrix, &storage, NULL), KITH_OK);
    kith_error error;
    selection.columns = (size_t[]){1, 2, 3, 1};
    assert_int_equal(
        kith_table_matrix(table, &selection, NULL, &(kith_matrix){0}, &(void *){0}, &error),
        KITH_ERR_ARGUMENT);
    assert_says(&error, "column 2 is selected twice");
    kith_table_free(table);
    assert_true(matrix.type == KITH_FLOAT32 && matrix.n_rows == 3 && matrix.n_columns == 4);
    assert_memory_equal(matrix.row_starts, ((int64_t[]){0, 1, 1, 3}), 4 * sizeof(int64_t));
    assert_memory_equal(matrix.columns, ((int32_t[]){3, 0, 2}), 3 * sizeof(int32_t));
    assert_memory_equal(matrix.values, ((float[]){7, 2, 0.5F}), 3 * sizeof(float));
    free(storage);
}

static void a_query_takes_the_first_index_and_the_width(void **state)
{
    (void)state;
    kith_table *from_zero = read_table(BYTES("1 0:5 2:1\n"), NULL);
    kith_table *from_one = read_table(BYTES(rows), NULL);
    assert_numbers("0 1:4\n", &(kith_table_options){.like = from_zero}, "0|0|4|0/");
    kith_table_options options = {.like = from_one};
    assert_numbers("0 1:4\n", &options, "0|4|0|0/");
    assert_numbers("0 1:45\n", &options, "0|45|0|0/");
    assert_numbers("1\n", &options, "1|0|0|0/");
    assert_refused(BYTES("0 0:4\n"), &options, "line 1: '0:4' has index 0");
    kith_table_free(from_zero);
    kith_table_free(from_one);
}

static void other_rows_join_sparse_ones(void **state)
{
    (void)state;
    kith_table *sparse = read_table(BYTES("1 1:2\n"), NULL), *joined;
    kith_table *dense = read_table(BYTES("3,0,0.1\n4,NA,5\n"), NULL);
    kith_table_part parts[] = {{sparse, {.columns = (size_t[]){0, 1, 2}, .n_columns = 3}},
                               {dense, {.rows = (size_t[]){0}, .n_rows = 1}}};
    assert_int_equal(kith_table_join(parts, 2, "", &joined, NULL), KITH_OK);
    assert_spelled(joined, "1|2|0/3|0|0.1/");
    assert_int_equal(kith_matrix_count_stored(&joined->array), 4);
    kith_table_free(joined);
    kith_error error;
    parts[1].selection.rows = NULL;
    assert_int_equal(kith_table_join(parts, 2, "", &joined, &error), KITH_ERR_DATA);
    assert_says(&error, "line 2, column 2: the value is missing");
    kith_table_free(sparse);
    kith_table_free(dense);
}

static void bad_rows_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1 1:1\n1 3:1 2:1\n", "line 2: '2:1' is out of order"},
        {"1 1:1 1:2\n", "line 1: '1:2' is out of order"},
        {"1 1:1 2:nan\n", "'2:nan' is not an index and a finite number"},
        {"1 qid:3 1:1\n", "'qid:3' is not an index"},
        {"1,2 1:1 2:1\n", "'1,2' is a list of labels"},
        {"1:1 2:1 3:1\n", "'1:1' is not a label"},
        {"1 4194303:1\n", "past the limit of 4194304 columns"},
        {"1 99999999999999999999999:1\n", "past the limit"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(kith_span_of(cases[i][0]), NULL, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_label_is_the_first_column),
        cmocka_unit_test(the_matrix_is_sparse_in_any_order_and_width),
        cmocka_unit_test(a_query_takes_the_first_index_and_the_width),
        cmocka_unit_test(other_rows_join_sparse_ones),
        cmocka_unit_test(bad_rows_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
