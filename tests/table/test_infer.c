#include "support/files.h"

#include "base/random.h"
#include "table/infer/formats.h"
#include "table/serialize.h"

#include <time.h>

#define OPTIONS(...) (&(kith_table_options){__VA_ARGS__})

static void numbers_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"x;y\n1,5;2\n-0,25;1,234\n", "1.5|2/-0.25|1.234/"},
        {"1,5;7\n2;8\n", "1.5|7/2|8/"},
        {"1,5 2,5\n3,5 4\n", "1.5|2.5/3.5|4/"},
        {"x,y\n\"1,5\",1\n\"2,5e-3\",2\n", "1.5|1/0.0025|2/"},
        {"x;y\n1.234,5;1.000\n12,5;999\n", "1234.5|1000/12.5|999/"},
        {"x;y\n1\u00a0234,5;1 000\n\u22127;1'000\n", "1234.5|1000/-7|1000/"},
        {"x,y\n\"1,234.5\",\"1,234\"\n2,3\n", "1234.5|1234/2|3/"},
        {"x\ty\n1,234,567\t1\n1,234\t2\n", "1234567|1/1234|2/"},
        {"x,y\n1.234,1\n2.345,2\n", "1.234|1/2.345|2/"},
        {"x;y\n1.234;0.5\n2.345;2\n", "1.234|0.5/2.345|2/"},
        /* A slip stays a word, and text stays text. */
        {"x;y\n1.5;1\n2,5;2\n3.5;3\n", "1.5|1/nan|2/3.5|3/"},
        {"x;y\n1,5;1\noops;2\n3,5;3\n", "1.5|1/nan|2/3.5|3/"},
        {"x;y\n1,2,3;1\n1,2;2\n4,5,6;3\n", "nan|1/nan|2/nan|3/"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_numbers(cases[i][0], NULL, cases[i][1]);

    kith_table *table = read_table(BYTES("x;y\n1,50;1.000\n"), NULL);
    assert_spelled(table, "x|y=1,50|1.000/");
    assert_int_equal(table->info.decimal, ',');
    assert_true(!table->columns[0].has_thousands && table->columns[1].has_thousands);
    kith_table_free(table);
}

static void doubtful_numbers_need_the_mark(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"x;y\n7;1\n8;1,234\n", "line 3, column 2 (y): '1,234' is ambiguous", "7|1/8|1234/",
         "7|1/8|1.234/"},
        {"x;y\n1.234;999\n", "line 2, column 1 (x): '1.234' is ambiguous", "1.234|999/",
         "1234|999/"},
        {"x;y\n0.5;1\n0.7;1\n1,414;2\n", "line 4, column 1 (x): '1,414' is ambiguous",
         "0.5|1/0.7|1/1414|2/", "0.5|1/0.7|1/1.414|2/"},
        {"x;y\n0.5;1,2\n", "line 2, column 2 (y): '1,2' seems to have a decimal comma", "0.5|nan/",
         "0.5|1.2/"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_refused(kith_span_of(cases[i][0]), NULL, cases[i][1]);
        assert_numbers(cases[i][0], OPTIONS(.decimal = '.'), cases[i][2]);
        assert_numbers(cases[i][0], OPTIONS(.decimal = ','), cases[i][3]);
    }
    assert_refused(BYTES("1"), OPTIONS(.decimal = ';'), "must be a point or a comma");
}

static void missing_values_match_by_spelling_or_by_value(void **state)
{
    (void)state;
    const char *missing[] = {"-200", "0", "-", "unknown"};
    const char *file = "-;-200,0;1;unknown\n1,5;-200;0;2020-01-01\n2;3;4;0\n";
    kith_table_options options = {.missing = missing, .n_missing = COUNT(missing)};
    assert_numbers(file, &options, "nan|nan|1|nan/1.5|nan|nan|1577836800/2|3|4|nan/");
    kith_table *table = read_table(kith_span_of(file), &options);
    assert_spelled(table, "-|-200,0|1|unknown/1,5|-200|0|2020-01-01/2|3|4|0/");
    assert_true(!table->columns[0].is_text && table->columns[1].n_missing == 2);
    kith_table_free(table);
}

static void dates_and_times_become_seconds(void **state)
{
    (void)state;
    static const char *const midnights[] = {
        "2024-01-31",
        "2024/1/31",
        "31/01/2024",
        "1/31/2024",
        "31.01.2024",
        "1/31/24",
        "31 Jan 2024",
        "January 31, 2024",
        "31-JAN-24",
        "31jan2024",
        "2024-01-31T00:00:00.000Z",
        "2024-01-31 05:30+05:30",
        "1/31/2024 12:00 AM",
        "2024-01-30T19:00:00-0500",
        "2024-01-30 24:00:00 UTC",
        "31.01.2024, 0:00",
    };
    for (size_t i = 0; i < COUNT(midnights); i++) {
        char file[64];
        snprintf(file, sizeof file, "%s;7\n", midnights[i]);
        assert_numbers(file, NULL, "1706659200|7/");
    }
    assert_numbers("a;b\n18.00.00;1:02:03.5 pm\n00.00.01;9:30\n", NULL, "64800|46923.5/1|34200/");
    assert_numbers("day,kind\n03/04/2020,a\n13/04/2020,b\n", NULL,
                   "1585872000|nan/1586736000|nan/");
    assert_numbers("a,b\n03/04/2020,04/13/2020\n", NULL, "1583280000|1586736000/");
    assert_numbers("day\n2021-02-28\n2021-02-29\n7\n1969-12-31\n", NULL,
                   "1614470400/nan/nan/-86400/");
    assert_reads_as(BYTES("firm,2020-01-01\nBP,1\n"), NULL, "firm|2020-01-01=BP|1/");
    assert_numbers("v\n1.2.3\n10.0.0.1\n", NULL, "nan/nan/");
}

static void every_day_agrees_with_the_c_library(void **state)
{
    (void)state;
    kith_random random = {1};
    for (int i = 0; i < 20000; i++) {
        time_t moment = (time_t)kith_random_below(&random, 280000000000) - 30000000000;
        char text[64];
        struct tm fields;
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&moment, &fields));
        double seconds;
        assert_true(kith_date_parse(kith_span_of(text), "%Y-%m-%d", &seconds));
        assert_true(seconds == (double)moment);
    }
}

static void every_day_is_spelled_as_by_the_c_library(void **state)
{
    (void)state;
    enum { DAY = 86400 };
    const time_t first = -62167219200, end = 253402300800; /* the years 0 and 10000 */
    assert_false(kith_date_can_spell((double)first - 1) || kith_date_can_spell((double)end));
    for (time_t midnight = first, second = 1; midnight < end; midnight += DAY) {
        second = second % (DAY - 1) + 1;
        const time_t moment = midnight + second;
        struct tm expected;
        gmtime_r(&moment, &expected);
        char text[KITH_DATE_BYTES], *at = text;
        assert_true(kith_date_can_spell((double)moment));
        text[kith_date_spell((double)moment, text).n_bytes] = '\0';
        const int fields[] = {expected.tm_year + 1900, expected.tm_mon + 1, expected.tm_mday,
                              expected.tm_hour,        expected.tm_min,     expected.tm_sec};
        for (size_t i = 0; i < 6; i++, at++)
            assert_int_equal(strtol(at, &at, 10), fields[i]);
    }
    char text[KITH_DATE_BYTES];
    assert_true(kith_span_equals(kith_date_spell((double)first, text), kith_span_of("0000-01-01")));
    assert_true(
        kith_span_equals(kith_date_spell(-0.25, text), kith_span_of("1969-12-31T23:59:59.750")));
}

/* Such bytes are negative where char is signed, and above 'z' where it is not. */
static void bytes_beyond_ascii_are_no_letters(void **state)
{
    (void)state;
    const kith_formatted_number price = kith_quantity_parse(kith_span_of("€.5"), '.', "€");
    assert_true(price.is_number && price.value == 0.5);
    assert_false(kith_units_agree("µs", "µ"));
}

static void doubtful_dates_need_the_format(void **state)
{
    (void)state;
    const char *file = "x,day\n1,\n2,03/04/2020\n";
    kith_error error;
    assert_null(try_read(kith_span_of(file), NULL, USUAL_BLOCK_BYTES, &error));
    assert_says(&error, "line 3, column 2 (day): the date '03/04/2020' is ambiguous");
    assert_int_equal(error.cause.code, KITH_CODE_AMBIGUOUS_DATE);
    assert_string_equal(error.cause.suggestion, "'%d/%m/%Y', '%m/%d/%Y'");
    assert_numbers(file, OPTIONS(.date_format = "%d/%m/%Y"), "1|nan/2|1585872000/");
    assert_numbers(file, OPTIONS(.date_format = "%m/%d/%Y"), "1|nan/2|1583280000/");
    assert_numbers("20200304,20200304\n20200403,7\n", OPTIONS(.date_format = "%Y%m%d"),
                   "1583280000|20200304/1585872000|7/");
    assert_refused(BYTES("day\n03/04/2020\n04/13/2020\n"), OPTIONS(.date_format = "%d/%m/%Y"),
                   "line 3, column 1 (day): '04/13/2020' does not fit the date format");
    assert_refused(BYTES("day\n04/13/2020\n"), OPTIONS(.date_format = "dd/mm/yyyy"),
                   "a date format is a pattern");
    assert_refused(BYTES("day\n04/13/2020\n"), OPTIONS(.date_format = "%d/%"),
                   "a date format is a pattern");
}

/* As a model file gives it back. It frees the table. */
static kith_table *saved_head(kith_table *table, const bool *is_unused, const char *secret)
{
    kith_table *head, *copy;
    kith_writer writer = {0};
    assert_int_equal(kith_table_head(table, is_unused, 0, "head", &head, NULL), KITH_OK);
    assert_int_equal(kith_table_serialize(&(kith_table_part){.table = head}, &writer, NULL),
                     KITH_OK);
    assert_null(memmem(writer.bytes, writer.n_bytes, secret, strlen(secret)));
    kith_reader reader = {.at = writer.bytes, .n_left = writer.n_bytes};
    assert_int_equal(kith_table_deserialize(&reader, "saved", &copy, NULL), KITH_OK);
    assert_alike(head, copy);
    free(writer.bytes);
    kith_table_free(head);
    kith_table_free(table);
    return copy;
}

static void a_query_follows_the_head_of_its_training_table(void **state)
{
    (void)state;
    const char *missing[] = {"-200"};
    kith_table *training = read_table(BYTES("uk;us;x;code\n13/04/2020;04/13/2020;0,5;a\n"),
                                      OPTIONS(.missing = missing, .n_missing = 1));
    kith_table *head = saved_head(training, NULL, "2020");
    kith_table_options options = {.like = head};
    assert_numbers("X;US;code;UK\n1,234;03/04/2020;03/04/2020;03/04/2020\n", &options,
                   "1.234|1583280000|nan|1585872000/");
    assert_numbers("03/04/2020;03/04/2020;-200;b\n", &options, "1585872000|1583280000|nan|nan/");
    assert_refused(BYTES("03/04/2020;03/04/2020;1\n"), &options, "is ambiguous");
    assert_numbers("x;y\n1.234;1\n", &options, "1234|1/");
    assert_numbers("x,y\n1.25,1\n", &options, "1.25|1/");
    assert_refused(BYTES("x,y\n1.234,1\n"), &options, "'1.234' is ambiguous");
    kith_table_free(head);
}

static void a_head_knows_a_row_of_its_words_from_a_header(void **state)
{
    (void)state;
    kith_table *training = read_table(BYTES("colour,owner,n\ngreen,Smith,\nred,Jones,\n"), NULL);
    kith_table *head = saved_head(training, (bool[]){false, true, false}, "green");
    assert_true(head->info.n_rows == 0 && head->columns[0].is_text && head->columns[2].is_empty);
    assert_reads_as(BYTES("red,a\nblue,b\n"), OPTIONS(.like = head), "red|a/blue|b/");
    assert_reads_as(BYTES("Smith,a\nblue,b\n"), OPTIONS(.like = head), "Smith|a=blue|b/");
    kith_table_free(head);
}

static void unused_columns_may_be_ambiguous(void **state)
{
    (void)state;
    const char *file = "x;day\n1;03/04/2020\n", *list[] = {"last", NULL};
    assert_numbers(file, OPTIONS(.unused = list), "1|nan/");
    kith_table *training = read_table(BYTES("day;x\n7;2\n"), NULL);
    assert_refused(kith_span_of(file), OPTIONS(.like = training, .unused = list), "is ambiguous");
    kith_table *head = saved_head(training, (bool[]){true, false}, "7");
    assert_numbers(file, OPTIONS(.like = head), "1|nan/");
    kith_table_free(head);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(doubtful_numbers_need_the_mark),
        cmocka_unit_test(missing_values_match_by_spelling_or_by_value),
        cmocka_unit_test(dates_and_times_become_seconds),
        cmocka_unit_test(every_day_agrees_with_the_c_library),
        cmocka_unit_test(every_day_is_spelled_as_by_the_c_library),
        cmocka_unit_test(bytes_beyond_ascii_are_no_letters),
        cmocka_unit_test(doubtful_dates_need_the_format),
        cmocka_unit_test(a_query_follows_the_head_of_its_training_table),
        cmocka_unit_test(a_head_knows_a_row_of_its_words_from_a_header),
        cmocka_unit_test(unused_columns_may_be_ambiguous),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
