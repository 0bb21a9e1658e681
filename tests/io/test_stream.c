/* Wherever a file is cut into parts, its cells and what is said of it stay the same. */
#include "support/files.h"

#include "base/random.h"

#include <math.h>
#include <unistd.h>

/* What a reading gave: each row's line, cells and numbers, and then what it settled. */
typedef struct {
    char *text;
    size_t length, n_parts;
    kith_status status;
    kith_error error;
} transcript;

static void write_table(FILE *out, const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    char buffer[KITH_CELL_BYTES];
    for (size_t row = 0; row < info->n_rows; row++) {
        fprintf(out, "\n%zu %zu", info->first_row + row, kith_table_line(table, row));
        for (size_t column = 0; column < info->n_columns; column++) {
            double value = kith_table_number(table, row, column);
            if (!info->is_sparse || value != 0)
                fprintf(out, " %zu:%s=%.17g", column, kith_table_text(table, row, column, buffer),
                        isnan(value) ? -1 : value);
        }
    }
    if (info->has_more)
        return;
    fprintf(out, "\n%zu %d %zu %zu %zu", info->n_columns, info->decimal, info->n_empty_rows,
            info->n_empty_columns, info->total_line);
    for (size_t column = 0; column < info->n_columns; column++)
        fprintf(out, " %d%s", info->columns[column].has_thousands,
                info->columns[column].date_format ? info->columns[column].date_format : "");
}

static transcript read_in_parts(const char *text, const kith_table_options *options,
                                size_t part_bytes)
{
    FILE *file = tmpfile();
    assert_true(file && fputs(text, file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    transcript got = {0};
    FILE *out = open_memstream(&got.text, &got.length);
    kith_table_stream *stream;
    kith_stream_options pace = {.part_bytes = part_bytes};
    got.status = kith_table_stream_open(path, options, &pace, &stream, &got.error);
    for (bool has_more = true; has_more && !got.status; got.n_parts++) {
        kith_table *part;
        got.status = kith_table_stream_next(stream, &part, &got.error);
        if (got.status)
            break;
        write_table(out, part);
        has_more = part->info.has_more;
        assert_true(has_more || part->info.share_read == 1);
        kith_table_free(part);
    }
    kith_table_stream_free(stream);
    fclose(out);
    fclose(file);
    return got;
}

static transcript read_whole(const char *text, const kith_table_options *options)
{
    transcript got = {0};
    kith_table *table = try_read(kith_span_of(text), options, USUAL_BLOCK_BYTES, &got.error);
    FILE *out = open_memstream(&got.text, &got.length);
    if (table)
        write_table(out, table);
    got.status = table ? KITH_OK : KITH_ERR_DATA;
    fclose(out);
    kith_table_free(table);
    return got;
}

static void check_every_cut(const char *training, const char *text)
{
    kith_table *like = training ? read_table(kith_span_of(training), NULL) : NULL;
    kith_table_options options = {.like = like};
    transcript whole = read_whole(text, &options);
    size_t most_parts = 0;
    for (size_t part_bytes = 1; part_bytes <= strlen(text) + 1; part_bytes++) {
        transcript cut = read_in_parts(text, &options, part_bytes);
        assert_string_equal(cut.error.message, whole.error.message);
        assert_true(cut.error.cause.code == whole.error.cause.code &&
                    cut.error.cause.row == whole.error.cause.row);
        if (!whole.status)
            assert_string_equal(cut.text, whole.text);
        most_parts = cut.n_parts > most_parts ? cut.n_parts : most_parts;
        free(cut.text);
    }
    if (most_parts < (whole.status ? 1U : 2U))
        fail_msg("never cut: %s", text);
    free(whole.text);
    kith_table_free(like);
}

static void any_cut_gives_the_whole_files_cells(void **state)
{
    (void)state;
    check_every_cut(NULL, "a,b\r\n1,\"x\r\ny\"\r\n\r\n,\r\n2.5,\"\"\"\"\r\nNA,z");
    check_every_cut(NULL, "name,n\nx,1\ny,2\nTotal,3\nz,4\nTotal,10\n\n,\n\n");
    check_every_cut(NULL, "name,n\nx,1\ny,2\nz,4\nTotal,4\n");
    check_every_cut(NULL, "d,n\n01/02/2020,1\n03/04/2020,2\n13/04/2020,3\n,4\n05/06/2020,5\n");
    check_every_cut(NULL, "a;b\n1.234;1\n2.345;2\n1.234.567;3\n3.456;4\n7;5\n");
    check_every_cut(NULL, "1,2,\n3,4,\n5,6,7\n8,9,\n1,2,\n");
    check_every_cut("a;b\n1,5;2\n", "a;b\n1.234;1\n2;2,345\n7;8\n");
    check_every_cut(NULL, "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n1,x\n% no\n"
                          "?,y\n{0 3}\n\n");
    check_every_cut("1 1:2 2:3\n", "1 1:2\n# no\n0 2:1 7:5\n1 3:1\n");
}

static void a_late_fault_is_named_at_its_line(void **state)
{
    (void)state;
    check_every_cut(NULL, "a,b\n1,2\n\n3,4\n5,6\n7\n8,9\n");
    check_every_cut(NULL, "a,d\n1,\n2,\n3,01/02/2020\n4,03/04/2020\n");
    check_every_cut("1 1:2 2:3\n", "1 1:2\n0 2:1\n1 3:x\n");
}

/* The training file settles the first rows, and later ones may show that it should not have. */
static void cells_are_the_whole_files_or_the_reading_fails(void **state)
{
    (void)state;
    static const char *const numbers[] = {"7", "", "1.234", "2,345", "0.5", "1,5", "1.234.567"};
    static const char *const dates[] = {"", "01/02/2020", "13/02/2020", "02/13/2020"};
    static const char *const trainings[] = {"a;b;d\n1,5;2;13/01/2020\n",
                                            "a;b;d\n1.5;2;1/13/2020\n"};
    kith_random random = {8};
    size_t n_same = 0, n_late = 0;
    for (size_t trial = 0; trial < 1500; trial++) {
        kith_table *like = read_table(kith_span_of(trainings[trial % 2]), NULL);
        kith_table_options options = {.like = like, .header = KITH_HEADER_YES, .delimiter = ';'};
        char text[512] = "a;b;d\n";
        size_t n_numbers = 1 + kith_random_below(&random, COUNT(numbers));
        size_t n_dates = 1 + kith_random_below(&random, COUNT(dates));
        for (size_t row = 0; row < 4; row++)
            sprintf(text + strlen(text), "%s;%zu;%s\n",
                    numbers[kith_random_below(&random, n_numbers)], row,
                    dates[kith_random_below(&random, n_dates)]);
        transcript whole = read_whole(text, &options), cut = read_in_parts(text, &options, 16);
        /* A cell that is no number in one reading fails that one as soon as it is used. */
        bool has_word = false;
        for (const char *p = cut.text; (p = strstr(p, "=-1")); p++)
            has_word |= p[-1] != ':';
        if (cut.status && !whole.status) {
            assert_says(&cut.error, "do not agree with how those above were read");
            assert_true(cut.error.cause.setting == KITH_SETTING_DECIMAL ||
                        cut.error.cause.setting == KITH_SETTING_DATE_FORMAT);
            n_late++;
        } else if (!cut.status && !has_word) {
            assert_string_equal(cut.text, whole.text);
            n_same++;
        }
        free(whole.text);
        free(cut.text);
        kith_table_free(like);
    }
    assert_true(n_same > 500 && n_late > 10);
}

static void a_pipe_gives_each_row_without_waiting_for_the_next(void **state)
{
    (void)state;
    kith_table *like = read_table(BYTES("a,b,label\n1,2,x\n"), NULL);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    assert_int_equal(write(ends[1], "b,a\n1,2\n3,", 10), 10);
    kith_table_stream *stream;
    kith_table *parts[3];
    assert_int_equal(kith_table_stream_open(path, &(kith_table_options){.like = like},
                                            &(kith_stream_options){.patience_ms = 1}, &stream,
                                            NULL),
                     KITH_OK);
    assert_int_equal(kith_table_stream_next(stream, &parts[0], NULL), KITH_OK);
    assert_spelled(parts[0], "b|a=1|2/");
    assert_int_equal(write(ends[1], "4\n", 2), 2);
    assert_int_equal(kith_table_stream_next(stream, &parts[1], NULL), KITH_OK);
    assert_spelled(parts[1], "b|a=3|4/");
    close(ends[1]);
    assert_int_equal(kith_table_stream_next(stream, &parts[2], NULL), KITH_OK);
    assert_true(parts[2]->info.first_row == 2 && !parts[2]->info.has_more);
    for (size_t i = 0; i < 3; i++)
        kith_table_free(parts[i]);
    kith_table_stream_free(stream);
    kith_table_free(like);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cut_gives_the_whole_files_cells),
        cmocka_unit_test(a_late_fault_is_named_at_its_line),
        cmocka_unit_test(cells_are_the_whole_files_or_the_reading_fails),
        cmocka_unit_test(a_pipe_gives_each_row_without_waiting_for_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
