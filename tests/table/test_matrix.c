#include "support/files.h"

/* Checks each value against the table's own, and returns whether the matrix was borrowed. */
static bool check_matrix(const kith_table *table, kith_selection selection, kith_type type)
{
    kith_matrix matrix;
    void *storage;
    kith_run run = {.n_threads = 3};
    assert_int_equal(kith_table_matrix(table, &selection, &run, &matrix, &storage, NULL), KITH_OK);
    assert_int_equal(matrix.type, type);
    assert_int_equal(matrix.n_rows, selection.rows ? selection.n_rows : table->info.n_rows);
    assert_int_equal(matrix.n_columns,
                     selection.columns ? selection.n_columns : table->info.n_columns);
    for (size_t i = 0; i < matrix.n_rows; i++)
        for (size_t j = 0; j < matrix.n_columns; j++)
            assert_true(kith_value_get(kith_matrix_row(&matrix, i), type, j) ==
                        kith_table_number(table, selection.rows ? selection.rows[i] : i,
                                          selection.columns ? selection.columns[j] : j));
    bool is_borrowed = !storage;
    free(storage);
    return is_borrowed;
}

static void selections_take_their_narrowest_type(void **state)
{
    (void)state;
    enum { N_ROWS = 50000 };
    char *text = test_malloc(N_ROWS * 40), *end = text;
    for (int row = 0; row < N_ROWS; row++)
        end += sprintf(end, "%d,%d,%d,%03d,%d.1\n", row + 9, row % 256, row % 7, row % 200, row);
    kith_table *table = read_table((kith_span){text, (size_t)(end - text)}, NULL);
    test_free(text);
    const size_t bytes[] = {1, 2, 3, 1}, floats[] = {2, 0}, rows[] = {N_ROWS - 1, 0, 7, 7, 30000};
    check_matrix(table, (kith_selection){0}, KITH_FLOAT64);
    check_matrix(table, (kith_selection){NULL, bytes, 0, COUNT(bytes)}, KITH_UINT8);
    check_matrix(table, (kith_selection){rows, floats, COUNT(rows), COUNT(floats)}, KITH_FLOAT32);
    kith_table_free(table);
}

static void a_whole_array_is_borrowed(void **state)
{
    (void)state;
    const size_t in_order[] = {0, 1}, reversed[] = {1, 0};
    kith_table *table = read_table(BYTES("\0\0\x0b\2\0\0\0\2\0\0\0\2\0\1\1\2\0\3\0\4"), NULL);
    assert_true(check_matrix(table, (kith_selection){0}, KITH_FLOAT32));
    assert_true(check_matrix(table, (kith_selection){in_order, in_order, 2, 2}, KITH_FLOAT32));
    assert_false(check_matrix(table, (kith_selection){reversed, NULL, 2, 0}, KITH_FLOAT32));
    assert_false(check_matrix(table, (kith_selection){NULL, in_order, 0, 1}, KITH_UINT8));
    kith_table_free(table);
}

static void words_and_gaps_are_named(void **state)
{
    (void)state;
    kith_table *table =
        read_table(BYTES("a,b,c,d\n1,?,x,\"1,5,\"\n\n2,3,y,1\nt\033o,4,z,1\n"), NULL);
    static const char *const messages[] = {
        "line 5, column 1 (a): 't?o' is not a finite number: correct the cell",
        "line 2, column 2 (b): the value is missing (?)",
        "line 2, column 3 (c): 'x' is not a finite number: the column is text",
        "line 2, column 4 (d): '1,5,' is not a finite number: write all numbers with one decimal",
        "there is no column 5",
    };
    for (size_t column = 0; column < COUNT(messages); column++)
        for (size_t n_rows = 0; n_rows < 2; n_rows++) {
            kith_selection selection = {n_rows ? &(size_t){0} : NULL, &column, n_rows, 1};
            kith_matrix matrix;
            void *storage;
            kith_error error;
            assert_int_not_equal(
                kith_table_matrix(table, &selection, NULL, &matrix, &storage, &error), KITH_OK);
            assert_says(&error, messages[column]);
        }
    check_matrix(table, (kith_selection){(size_t[]){1, 2}, (size_t[]){1}, 2, 1}, KITH_UINT8);
    kith_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selections_take_their_narrowest_type),
        cmocka_unit_test(a_whole_array_is_borrowed),
        cmocka_unit_test(words_and_gaps_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
