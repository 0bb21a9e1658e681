#include "support/files.h"

#include "table/limits.h"

static void every_spelling_of_a_table_reads_alike(void **state)
{
    (void)state;
    static const char *const files[] = {
        "x,y,kind\n1.5,2,a\n300,4,b\n",
        "x,y,kind\r\n1.5,2,a\r\n300,4,b",
        "x,y,kind\r1.5,2,a\r300,4,b\r",
        "\xef\xbb\xbf\"x\";\"y\";\"kind\"\n\"1.5\";\"2\";\"a\"\n300;4;b\n",
        "x\ty\tkind\n1.5\t2\ta\n300\t4\tb\n",
        "x|y|kind\n1.5|2|a\n300|4|b\n",
        "    x  y kind\n  1.5  2\t\"a\" \n300 4 b\n",
        "x, y, kind\n 1.5,  2 , \"a\" \n300 ,4,\tb \n",
        "\n \nx,y,kind\n\n1.5,2,a\n,,\n  \n300,4,b\n\n\n",
        "x,y,kind,,\n1.5,2,a,,\n300,4,b,,\n",
        "x,y,kind,,\n1.5,2,a\n300,4,b\n",
        "x,y,kind\n1.5,2,a,\n300,4,b,\n",
    };
    for (size_t i = 0; i < COUNT(files); i++)
        assert_reads_as(kith_span_of(files[i]), NULL, "x|y|kind=1.5|2|a/300|4|b/");
}

static void layouts_are_detected(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"5.1,3.5,setosa\n4.9,3,virginica\n", "5.1|3.5|setosa/4.9|3|virginica/"},
        {"1,2,a", "1|2|a/"},
        {"2019,2020\n2001,2005\n", "2019|2020/2001|2005/"},
        {"7\n8\n", "7/8/"},
        {"1,?,a\n2,3,b\n", "1|?|a/2|3|b/"},
        {"kind\nclass one\nclass two\n", "kind=class one/class two/"},
        {"cat\ndog\ncat\n", "cat/dog/cat/"},
        {",x\n0,1\n", "|x=0|1/"},
        {"0,1,2,3,y\n5,6,7,8,9\n", "0|1|2|3|y=5|6|7|8|9/"},
        {"1;2,5\n3;4,5\n", "1|2,5/3|4,5/"},
        {"x,tags\n1,a;b\n2,c;d\n", "x|tags=1|a;b/2|c;d/"},
        {"1\tclass 1\n2\tclass 2\n", "1|class 1/2|class 2/"},
        {"18.0   8\t\"a b\"\n15.0   6\t\"c\"\n", "18.0|8|a b/15.0|6|c/"},
        {"7,Room 12 3\n", "7|Room 12 3/"},
        {"1 2 \n3 4 \n", "1|2/3|4/"},
        {"x,\"a \"\"b\"\"\"\n1,\"c,\r\nd\"\n2,5\" pipe\n", "x|a \"b\"=1|c,\r\nd/2|5\" pipe/"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_reads_as(kith_span_of(cases[i][0]), NULL, cases[i][1]);
}

static void titles_are_passed_over_and_counted(void **state)
{
    (void)state;
    static const struct {
        const char *file, *table;
        size_t n_lines;
    } cases[] = {
        {"Report\na,b\n1,2\n", "a|b=1|2/", 1},
        {"\nReport,\n,\na,b\n1,2\n3,4\n", "a|b=1|2/3|4/", 3},
        {"Pets;;\r\nYear;2024;\r\n;;\r\na;b;c\r\n1;2;3\r\n", "a|b|c=1|2|3/", 3},
        {"# Exported: today, at 9\n# By: me\n#\na;b\n1;2\n", "a|b=1|2/", 3},
        {"\"Iris\" data\na,b\n1,2\n", "a|b=1|2/", 1},
        {"Sizes of some pets\n a b\n 1 2\n 3 4\n", "a|b=1|2/3|4/", 1},
        {"|1x3 Cross validator\n25, a\n38, b\n", "25|a/38|b/", 1},
        {"Report,,\n,,\n1,2,3\n4,5,6\n", "1|2|3/4|5|6/", 2},
        {"Report,,\nname,fur,kind\nRex,long,dog\n", "name|fur|kind=Rex|long|dog/", 1},
        {"# By: me\n# x,y\n1,2\n3,4\n", "# x|y=1|2/3|4/", 1},
        /* These only look like titles. */
        {"7,,\n1,2,3\n4,5,6\n", "7||/1|2|3/4|5|6/", 0},
        {",x\nRex,dog\nTom,cat\n", "|x=Rex|dog/Tom|cat/", 0},
        {"#,x\n1,2\n", "#|x=1|2/", 0},
        {"#f00,1\n#0f0,2\n", "#f00|1/#0f0|2/", 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kith_table *table = read_table(kith_span_of(cases[i].file), NULL);
        assert_spelled(table, cases[i].table);
        assert_int_equal(table->info.n_title_lines, cases[i].n_lines);
        assert_int_equal(kith_table_line(table, 0), cases[i].n_lines + 1 + table->info.has_header);
        kith_table_free(table);
    }
}

static void totals_and_empty_columns_are_counted(void **state)
{
    (void)state;
    kith_table *table =
        read_table(BYTES("day;x;;\n2020-01-01;1,5;;\n2020-01-02;2;;\nTotal;3,5;;\n"), NULL);
    assert_spelled(table, "day|x=2020-01-01|1,5/2020-01-02|2/");
    assert_int_equal(table->info.total_line, 4);
    assert_int_equal(table->info.n_empty_columns, 2);
    assert_false(table->columns[0].is_text);
    kith_table_free(table);
    assert_reads_as(BYTES("firm,x\nBP,1\nEni,2\nTotal,4\n"), NULL, "firm|x=BP|1/Eni|2/Total|4/");
}

static void tabs_may_come_without_quoting(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES("a\t\"Hi\" he said\na\t\"open\nb\tshut\"\nb\tok\n"), NULL);
    assert_spelled(table, "a|\"Hi\" he said/a|\"open/b|shut\"/b|ok/");
    assert_true(table->info.has_plain_quotes);
    kith_table_free(table);
    assert_reads_as(BYTES("1\t\"a\nb\"\n2\t\"c\"\n"), NULL, "1|a\nb/2|c/");
    assert_reads_as(BYTES("1,\"a\n2,b\"\n"), &(kith_table_options){.has_plain_quotes = true},
                    "1|\"a/2|b\"/");
}

static void other_encodings_are_read_on_request(void **state)
{
    (void)state;
    kith_table_options windows = {.encoding = "windows-1252"}, wide = {.encoding = "utf-16"};
    assert_reads_as(BYTES("\x80,b\n1,caf\xe9"), &windows, "€|b=1|café/");
    assert_refused(BYTES("a,b\r\n1,x\r\n2,\x81\n"), &windows,
                   "line 3 is not text in 'windows-1252'");
    assert_refused(BYTES("PK\3\4"), &windows, "zip data");
    assert_refused(BYTES("1"), &(kith_table_options){.encoding = "runes"}, "but not 'runes'");
    assert_refused(BYTES("\xff\xfe\x31\0"), NULL, "it is UTF-16 text");
    assert_refused(BYTES("\xff\xfe\x31\0\x31"), &wide, "line 1 is not text");

    /* Characters of four bytes straddle every buffer. */
    enum { ROWS = 40000 };
    const char row[] = "7\0,\0\x3d\xd8\x0e\xde\n";
    char *text = test_malloc(2 + ROWS * sizeof row), *end = mempcpy(text, "\xff\xfe", 2);
    for (size_t i = 0; i < ROWS; i++)
        end = mempcpy(end, row, sizeof row);
    kith_table *table = try_read((kith_span){text, (size_t)(end - text)}, &wide, 1001, NULL);
    assert_int_equal(table->info.n_rows, ROWS);
    assert_int_equal(table->columns[1].n_levels, 1);
    assert_string_equal(table->columns[1].levels[0], "😎");
    kith_table_free(table);
    test_free(text);
}

static void options_override_detection(void **state)
{
    (void)state;
    assert_reads_as(BYTES("1,2\n3,4\n"), &(kith_table_options){.header = KITH_HEADER_YES},
                    "1|2=3|4/");
    assert_reads_as(BYTES("a,b\n3,4\n"), &(kith_table_options){.header = KITH_HEADER_NO},
                    "a|b/3|4/");
    assert_reads_as(BYTES("1:2,5\n"), &(kith_table_options){.delimiter = ':'}, "1|2,5/");
    kith_table_options skip_two = {.n_skipped_lines = 2};
    assert_reads_as(BYTES("\"title\r\nnote\r\na,b\r\n1,2\r\n"), &skip_two, "a|b=1|2/");
    assert_refused(BYTES("title\r\nnote\r\na,b\r\n1,2\r\n3\r\n"), &skip_two, "line 5 has 1 cell");
    assert_refused(BYTES("1,2\n"), &skip_two, "empty after the lines that are skipped");
    assert_refused(BYTES("1,2\n"), &(kith_table_options){.delimiter = '.'}, "the delimiter must");
}

static void columns_take_the_narrowest_exact_type(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES("255,1.0,256,-0,0.5,0.1,16777217,1e39\n"
                                         "0,002,NA,0,1,1,1,1\n"),
                                   NULL);
    const kith_type types[] = {KITH_UINT8,   KITH_UINT8,   KITH_FLOAT32, KITH_FLOAT32,
                               KITH_FLOAT32, KITH_FLOAT64, KITH_FLOAT64, KITH_FLOAT64};
    for (size_t i = 0; i < COUNT(types); i++) {
        assert_false(table->columns[i].is_text);
        assert_int_equal(table->columns[i].type, types[i]);
        assert_int_equal(table->columns[i].n_missing, i == 2);
    }
    assert_true(kith_table_number(table, 1, 1) == 2);
    assert_true(isnan(kith_table_number(table, 1, 2)));
    kith_table_free(table);
}

static void ids_keep_their_spelling(void **state)
{
    (void)state;
    kith_span file = BYTES("007\n7\n1234567890123456789\n1234567890123456788\n250.10\n+1\n12e3\n");
    assert_reads_as(file, NULL, "007/7/1234567890123456789/1234567890123456788/250.10/+1/12e3/");
    kith_table *table = read_table(file, NULL);
    assert_true(table->columns[0].is_rounded);
    kith_table_free(table);
}

static void text_gets_levels_in_order_of_appearance(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES("x,y\n1,Na\n2,\n\n3,01\n,\n4,Na\n5,1\n6,NA\n"), NULL);
    const kith_column *column = &table->columns[1];
    assert_true(column->is_text && column->is_mixed);
    assert_int_equal(column->n_levels, 3);
    assert_string_equal(column->levels[0], "Na");
    assert_string_equal(column->levels[1], "01");
    assert_string_equal(column->levels[2], "1");
    const int32_t codes[] = {0, -1, 1, 0, 2, -1};
    assert_memory_equal(column->codes, codes, sizeof codes);
    assert_int_equal(table->info.n_empty_rows, 1);
    assert_int_equal(kith_table_line(table, 3), 7);
    kith_table_free(table);
}

static void bad_text_is_refused_with_its_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"\n \n", "it is empty"},
        {"a,b\n", "a header but no rows"},
        {"a,b\n1,2\n3\n", "line 3 has 1 cell, but the table has 2 columns"},
        {"a,b\n1,\"x\ny\"\n\n3,4,5,6\n", "line 5 has 4 cells, but the table has 2 columns"},
        {"1 2 3\n4 5 6\n7 8 \n9 1 2\n", "line 3 has 2 cells"},
        {"a,b\n1,2\n3,\"x\n4,y\n", "line 3, column 2 (b): a quote opens here"},
        {"a,b\n1,2\n3,\"x\"y\n", "line 3, column 2 (b): the cell goes on after its closing quote"},
        {"a,b\n1,caf\xe9\n", "line 2, column 2 (b): the text is not UTF-8"},
        {"a,\xb5m\n1,2\n", "line 1, column 2: the text is not UTF-8"},
        {"x\n1,5\n2,25\n", "line 1 has 1 cell, but most rows have 2"},
        {"7\n1,2,3\n4,5,6\n", "line 1 has 1 cell, but most rows have 3"},
        {"1;2;a\n1,2,a\n4,5,b\n", "line 1 has 1 cell, but most rows have 3"},
        {"a,b,c,\ne,f,g,h\n1,2,3,4\n5,6,7,8\n", "line 2 is a second row of words"},
        {"a,b\n1,2,\n3,4,5\n6,7,\n", "line 1 has 2 cells, but most rows have 3"},
        {"\"a\"\t\"b\"\n1\t\"x\"\n2\t\"y\" z\n", "line 3, column 2 (b): the cell goes on"},
        {"1,oops,3\n4,5,6\n", "'oops' in column 2 looks like a name"},
        {"0,1,2,3\n5,6,7,8\n", "could be a header or a row"},
        {"400,410\n.1,.2\n.1,.2\n.1,.2\n.1,.2\n.1,.2\n", "could be a header or a row"},
        {"country,2019,2020\nFR,1,2\nDE,3,4\n", "'2019' in column 2 looks like a name"},
        {"1,2,3\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n5,1,4\n",
         "could be a header or a row"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(kith_span_of(cases[i][0]), NULL, cases[i][1]);
    assert_refused(BYTES("a,b\r\n1,x\0\n"), NULL, "line 2 has NUL bytes");
}

static void assert_refused_with_run(const char *start, char filler, size_t n, const char *words)
{
    size_t length = strlen(start);
    char *text = test_malloc(length + n);
    memset(stpcpy(text, start), filler, n);
    assert_refused((kith_span){text, length + n}, &(kith_table_options){.delimiter = ','}, words);
    test_free(text);
}

static void limits_are_enforced(void **state)
{
    (void)state;
    assert_refused_with_run("a,b\n1,", 'x', (KITH_MAX_CELL_MIB << 20) + 1,
                            "line 2, column 2 (b): the cell is longer than 1 MiB");
    assert_refused_with_run("1", ',', KITH_MAX_COLUMNS, "line 1 has over 4194304 columns");
    assert_refused_with_run("a\n1\n2\n3\n4\n5\n6\n7\n8\n9\n1\n2\n3\n4\n5\n6\n\"", '\n',
                            KITH_MAX_ROW_MIB << 20, "line 17 starts a row of over 64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_table_reads_alike),
        cmocka_unit_test(layouts_are_detected),
        cmocka_unit_test(titles_are_passed_over_and_counted),
        cmocka_unit_test(totals_and_empty_columns_are_counted),
        cmocka_unit_test(tabs_may_come_without_quoting),
        cmocka_unit_test(other_encodings_are_read_on_request),
        cmocka_unit_test(options_override_detection),
        cmocka_unit_test(columns_take_the_narrowest_exact_type),
        cmocka_unit_test(ids_keep_their_spelling),
        cmocka_unit_test(text_gets_levels_in_order_of_appearance),
        cmocka_unit_test(bad_text_is_refused_with_its_place),
        cmocka_unit_test(limits_are_enforced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
