/* The csv-spectrum and csv-test-data suites. Kith departs from them in three ways: it skips blank
 * lines, takes spaces around a cell for padding, and refuses a table of no rows. */
#include "support/files.h"

#include <glob.h>
#include <jansson.h>

static void find_cases(const char *pattern, glob_t *out)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/csv-conformance/%s", data_folder(), pattern);
    assert_int_equal(glob(path, 0, NULL, out), 0);
}

/* From SUITE/FOLDER/NAME.csv to SUITE/json/NAME.json. */
static json_t *load_answer(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    char answer[4096];
    snprintf(answer, sizeof answer, "%.*s../json/%.*s.json", (int)(name - path), path,
             (int)(strlen(name) - strlen(".csv")), name);
    return json_load_file(answer, 0, NULL);
}

static bool is_blank(const json_t *row)
{
    return json_array_size(row) == 1 && json_string_length(json_array_get(row, 0)) == 0;
}

static void check_rows(const char *path, const json_t *rows)
{
    bool has_header = json_array_size(rows) == 0 || json_is_object(json_array_get(rows, 0));
    kith_table_options options = {.header = has_header ? KITH_HEADER_YES : KITH_HEADER_NO};
    kith_table *table;
    kith_error error;
    kith_table_read(path, &options, &table, &error);
    size_t n_rows = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (is_blank(row))
            continue;
        if (!table || n_rows == table->info.n_rows) {
            fail_msg("%s: %s", path, table ? "too few rows" : error.message);
            return;
        }
        assert_int_equal(table->info.n_columns, json_array_size(row) + json_object_size(row));
        for (size_t column = 0; column < table->info.n_columns; column++) {
            const json_t *cell = has_header ? json_object_get(row, table->columns[column].name)
                                            : json_array_get(row, column);
            char buffer[KITH_CELL_BYTES];
            const char *text = kith_table_text(table, n_rows, column, buffer);
            assert_true(kith_span_equals(kith_span_trim(kith_span_of(json_string_value(cell))),
                                         kith_span_of(text)));
        }
        n_rows++;
    }
    assert_int_equal(table ? table->info.n_rows : 0, n_rows);
    kith_table_free(table);
}

static void valid_files_give_their_answers(void **state)
{
    (void)state;
    glob_t cases;
    find_cases("*/csv*/*.csv", &cases);
    size_t n_checked = 0;
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        json_t *rows = load_answer(cases.gl_pathv[i]);
        if (rows)
            check_rows(cases.gl_pathv[i], rows);
        n_checked += rows != NULL;
        json_decref(rows);
    }
    globfree(&cases);
    assert_int_equal(n_checked, 11 + 18);
}

/* But for a quote inside an unquoted cell, as in 5" pipe. */
static void invalid_files_are_refused(void **state)
{
    (void)state;
    glob_t cases;
    find_cases("*/csv/bad-*.csv", &cases);
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        kith_table *table;
        bool is_tolerated = strstr(cases.gl_pathv[i], "/bad-unescaped-quote.csv");
        assert_int_equal(kith_table_read(cases.gl_pathv[i], NULL, &table, NULL),
                         is_tolerated ? KITH_OK : KITH_ERR_DATA);
        kith_table_free(table);
    }
    globfree(&cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_files_give_their_answers),
        cmocka_unit_test(invalid_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
