/* Tables from memory. The reader of CSV and NPY files judges them. */
#include "support/files.h"

#include "base/random.h"
#include "table/serialize.h"

#define OPTIONS(...) (&(kith_table_options){__VA_ARGS__})

static const int32_t in_order[] = {0, 1, 2};

/* Of three rows. */
#define TEXT(name, ...)                                                                            \
    ((kith_column_data){name, KITH_DATA_TEXT, in_order, NULL, (const char *[]){__VA_ARGS__}, 3})

static kith_table *create(const kith_column_data *columns, size_t n_columns, size_t n_rows,
                          const kith_table_options *options)
{
    kith_table *table;
    kith_error error;
    if (kith_table_create("frame", columns, n_columns, n_rows, options, &table, &error))
        fail_msg("%s", error.message);
    return table;
}

static void assert_as_in_file(const kith_column_data *columns, size_t n_columns, size_t n_rows,
                              const kith_table_options *options, const char *file)
{
    kith_table *table = create(columns, n_columns, n_rows, options);
    kith_table *expected = read_table(kith_span_of(file), options);
    assert_int_equal(table->info.format, KITH_FORMAT_MEMORY);
    expected->info.format = KITH_FORMAT_MEMORY;
    assert_alike(table, expected);
    for (size_t column = 0; column < n_columns; column++)
        assert_int_equal(table->columns[column].is_mixed, expected->columns[column].is_mixed);
    kith_table *copy;
    assert_int_equal(kith_table_join(&(kith_table_part){.table = table}, 1, "", &copy, NULL),
                     KITH_OK);
    assert_alike(table, copy);
    kith_table_free(copy);
    kith_table_free(table);
    kith_table_free(expected);
}

static kith_error refusal(const kith_column_data *columns, size_t n_columns, size_t n_rows)
{
    kith_table *table;
    kith_error error;
    assert_int_not_equal(
        kith_table_create("frame", columns, n_columns, n_rows, NULL, &table, &error), KITH_OK);
    assert_null(table);
    return error;
}

static void numbers_are_narrow_and_spelled_short(void **state)
{
    (void)state;
    const kith_column_data columns[] = {
        {.name = "age", KITH_DATA_FLOAT64, (double[]){22, NAN, 255}},
        {.name = "fare", KITH_DATA_FLOAT64, (double[]){0.1, -7, 2.5e-7}},
        {.name = "half", KITH_DATA_FLOAT32, (float[]){0.5F, 1, 1}, (bool[]){false, true, false}},
        {.name = "id", KITH_DATA_INT64, (int64_t[]){1234567890123456789, INT64_MIN, -3}},
        {.name = "hash", KITH_DATA_UINT64, (uint64_t[]){UINT64_MAX, 999999999999999, 0}},
        {.name = "ratio", KITH_DATA_FLOAT64, (double[]){1, -INFINITY, 2}},
    };
    assert_as_in_file(columns, COUNT(columns), 3, NULL,
                      "age,fare,half,id,hash,ratio\n"
                      "22,0.1,0.5,1234567890123456789,18446744073709551615,1\n"
                      ",-7,,-9223372036854775808,999999999999999,-inf\n"
                      "255,2.5e-07,1,-3,0,2\n");

    kith_table *table =
        create(&(kith_column_data){.kind = KITH_DATA_FLOAT32, (float[]){0.1F}}, 1, 1, NULL);
    assert_true(table->columns[0].type == KITH_FLOAT32 && kith_table_number(table, 0, 0) == 0.1F);
    assert_false(table->info.has_header || table->columns[0].is_measurement);
    kith_table_free(table);
}

static void text_is_read_as_a_files_cells_are(void **state)
{
    (void)state;
    const kith_column_data columns[] = {
        TEXT(" kind ", " cat", "cat\t", "NA"),
        TEXT("code", "007", "1.50", "?"),
        TEXT("price", "1.234,5", "12,5", "unknown"),
        TEXT("day", "03/04/2020", "13/04/2020", ""),
        TEXT("slip", "1", "2", "oops"),
        {.name = "level", KITH_DATA_INT64, (int64_t[]){-200, 1, 2}},
    };
    const char *missing[] = {"unknown", "-200"};
    assert_as_in_file(columns, COUNT(columns), 3,
                      OPTIONS(.decimal = ',', .missing = missing, .n_missing = 2),
                      " kind ;code;price;day;slip;level\n"
                      " cat;007;1.234,5;03/04/2020;1;-200\n"
                      "cat\t;1.50;12,5;13/04/2020;2;1\n"
                      "NA;?;unknown;;oops;2\n");
}

static void times_are_dates_in_iso_8601(void **state)
{
    (void)state;
    const kith_column_data column = {
        .name = "at", KITH_DATA_TIME, (double[]){1583280000, NAN, -0.25, 1583314200.000001, 60}};
    assert_as_in_file(&column, 1, 1, NULL, "at\n2020-03-04\n");
    kith_table *table = create(&column, 1, 5, OPTIONS(.date_format = "%Y-%d-%m"));
    assert_spelled(table, "at=2020-03-04//1969-12-31T23:59:59.750/2020-03-04T09:30:00.000001/"
                          "1970-01-01T00:01:00/");
    for (size_t row = 2; row < 5; row++)
        assert_true(kith_table_number(table, row, 0) == ((const double *)column.values)[row]);
    assert_true(kith_table_number(table, 0, 0) == 1583280000);
    kith_table_free(table);
}

static void a_category_is_text_whatever_it_looks_like(void **state)
{
    (void)state;
    kith_column_data columns[] = {TEXT("class", "1", "2", "1,234"), TEXT("land", "NA", " x", "y")};
    columns[0].kind = columns[1].kind = KITH_DATA_CATEGORY;
    columns[1].values = (int32_t[]){1, -1, 0};
    kith_table *table = create(columns, 2, 3, NULL);
    assert_spelled(table, "class|land=1| x/2|/1,234|NA/");
    assert_true(table->columns[0].is_text && table->columns[0].is_declared);
    assert_true(!table->columns[0].is_mixed && table->columns[1].n_missing == 1);
    assert_memory_equal(table->columns[1].codes, ((int32_t[]){0, -1, 1}), 3 * sizeof(int32_t));
    kith_table_free(table);
}

static void queries_follow_the_training_table(void **state)
{
    (void)state;
    kith_table *like = read_table(BYTES("day;code;class;at\n13/04/2020;a;1;x\n"), NULL);
    kith_column_data columns[] = {
        TEXT("DAY", "03/04/2020", "", "05/04/2020"),
        TEXT("code", "1,234", "2,345", "7"),
        TEXT("class", "1", "2", "3"),
        {.name = "at", KITH_DATA_TIME, (double[]){0, 0, 0}},
        TEXT("other", "01/02/2020", "", ""),
    };
    columns[2].kind = KITH_DATA_CATEGORY;
    assert_as_in_file(columns, COUNT(columns), 3, OPTIONS(.like = like),
                      "DAY;code;class;at;other\n03/04/2020;1,234;1;1970-01-01;01/02/2020\n"
                      ";2,345;2;1970-01-01;\n05/04/2020;7;3;1970-01-01;\n");
    kith_table_free(like);
}

static void many_chunks_on_many_threads(void **state)
{
    (void)state;
    enum { N_ROWS = 70000 };
    static double numbers[N_ROWS];
    static int64_t ids[N_ROWS];
    static int32_t codes[N_ROWS];
    const char *levels[] = {"unseen", "a", "b"};
    char *file;
    size_t length;
    FILE *out = open_memstream(&file, &length);
    fputs("x,id,kind\n", out);
    kith_random random = {3};
    for (size_t row = 0; row < N_ROWS; row++) {
        numbers[row] = (double)kith_random_below(&random, 256) / (row < N_ROWS / 2 ? 1 : 8);
        ids[row] = (int64_t)(kith_random_bits(&random) >> (1 + row % 60));
        codes[row] = 2 - (int32_t)kith_random_below(&random, 2);
        fprintf(out, "%g,%lld,%s\n", numbers[row], (long long)ids[row], levels[codes[row]]);
    }
    fclose(out);
    const kith_column_data columns[] = {{.name = "x", KITH_DATA_FLOAT64, numbers},
                                        {.name = "id", KITH_DATA_INT64, ids},
                                        {"kind", KITH_DATA_TEXT, codes, NULL, levels, 3}};
    assert_as_in_file(columns, 3, N_ROWS, OPTIONS(.run.n_threads = 3), file);
    free(file);
}

static void bad_columns_are_named_by_row(void **state)
{
    (void)state;
    kith_column_data columns[] = {TEXT("a", "1", "2", "3"), TEXT("day", "", "03/04/2020", "")};
    kith_error error = refusal(columns, 2, 3);
    assert_says(&error, "frame: row 2, column 2 (day): the date '03/04/2020' is ambiguous");
    assert_true(error.cause.row == 2 && error.cause.column == 2);
    assert_int_equal(error.cause.setting, KITH_SETTING_DATE_FORMAT);
    kith_table_free(create(columns, 2, 3, OPTIONS(.unused = (const char *[]){"day", NULL})));

    error = refusal(columns, 2, 0);
    assert_says(&error, "frame: it has no rows");
    columns[1].n_levels = 2;
    error = refusal(columns, 2, 3);
    assert_says(&error, "row 3, column 2 (day): the code is none");
    columns[1] = TEXT(NULL, "", "", "");
    error = refusal(columns, 2, 3);
    assert_says(&error, "give names to all columns");
    columns[1] = TEXT("b", "", "\xff", "");
    error = refusal(columns, 2, 3);
    assert_says(&error, "column 2 (b): one of its texts is not UTF-8");
    columns[1] = (kith_column_data){.name = "at", KITH_DATA_TIME, (double[]){0, 1e12, 0}};
    error = refusal(columns, 2, 3);
    assert_says(&error, "row 2, column 2 (at): the date is not within");
}

static void a_matrix_is_borrowed_or_copied(void **state)
{
    (void)state;
    double values[] = {0.1, 2, INFINITY, 3, 4, INFINITY};
    kith_matrix matrix = {values, KITH_FLOAT64, 2, 2, .stride_bytes = 3 * sizeof(double)}, out;
    kith_table *table;
    for (int borrow = 0; borrow < 2; borrow++) {
        assert_int_equal(kith_table_from_matrix("X", &matrix, borrow, &table, NULL), KITH_OK);
        assert_spelled(table, "0.1|2/3|4/");
        assert_true(table->columns[1].is_measurement && table->columns[1].type == KITH_UINT8);
        void *storage;
        assert_int_equal(kith_table_matrix(table, NULL, NULL, &out, &storage, NULL), KITH_OK);
        assert_true(!storage && (out.values == values) == borrow);
        assert_true(kith_matrix_value(&out, 1, 1) == 4);
        kith_table_free(table);
    }
    values[1] = values[4] = NAN;
    assert_int_equal(kith_table_from_matrix("X", &matrix, true, &table, NULL), KITH_OK);
    assert_true(table->columns[1].n_missing == 2 && table->columns[1].is_empty);
    kith_table_free(table);

    kith_error error;
    kith_matrix bad = matrix;
    bad.stride_bytes = sizeof(double);
    assert_int_equal(kith_table_from_matrix("X", &bad, false, &table, &error), KITH_ERR_ARGUMENT);
    assert_says(&error, "the stride is 8 bytes, but a row takes 16");
    bad.stride_bytes = 2 * sizeof(double) + 1;
    assert_int_equal(kith_table_from_matrix("X", &bad, true, &table, &error), KITH_ERR_ARGUMENT);
    assert_says(&error, "aligned to 8 bytes");

    matrix.n_columns = 3;
    assert_int_equal(kith_table_from_matrix("X", &matrix, false, &table, &error), KITH_ERR_DATA);
    assert_says(&error, "X: row 1, column 3: the value is infinite");
}

static void a_sparse_matrix_stays_sparse(void **state)
{
    (void)state;
    float values[] = {9, 1.5F, 2};
    int32_t columns[] = {0, 2, 0};
    kith_matrix matrix = {values, KITH_FLOAT32, 2, 3, 0, (int64_t[]){1, 2, 3}, columns};
    kith_table *table, *copy;
    for (int borrow = 0; borrow < 2; borrow++) {
        assert_int_equal(kith_table_from_matrix("X", &matrix, borrow, &table, NULL), KITH_OK);
        assert_spelled(table, "0|0|1.5/2|0|0/");
        assert_true(table->info.is_sparse && table->info.label_column == KITH_NO_COLUMN);
        assert_int_equal(kith_table_join(&(kith_table_part){.table = table}, 1, "", &copy, NULL),
                         KITH_OK);
        assert_alike(table, copy);
        kith_table_free(copy);
        kith_table_free(table);
    }
    kith_error error;
    values[2] = NAN;
    assert_int_equal(kith_table_from_matrix("X", &matrix, true, &table, &error), KITH_ERR_DATA);
    assert_says(&error, "row 2, column 1: the value is NaN");
    columns[1] = 3;
    assert_int_equal(kith_table_from_matrix("X", &matrix, true, &table, NULL), KITH_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_narrow_and_spelled_short),
        cmocka_unit_test(text_is_read_as_a_files_cells_are),
        cmocka_unit_test(times_are_dates_in_iso_8601),
        cmocka_unit_test(a_category_is_text_whatever_it_looks_like),
        cmocka_unit_test(queries_follow_the_training_table),
        cmocka_unit_test(many_chunks_on_many_threads),
        cmocka_unit_test(bad_columns_are_named_by_row),
        cmocka_unit_test(a_matrix_is_borrowed_or_copied),
        cmocka_unit_test(a_sparse_matrix_stays_sparse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
