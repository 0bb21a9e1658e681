#include "support/files.h"

#include "table/serialize.h"

const char *data_folder(void)
{
    const char *folder = getenv("KITH_DATA");
    if (!folder || !*folder) {
        print_message("needs real data: set KITH_DATA\n");
        skip();
    }
    return folder;
}

kith_table *try_read(kith_span bytes, const kith_table_options *options, size_t block_bytes,
                     kith_error *error)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.start, 1, bytes.n_bytes, file), bytes.n_bytes);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    kith_table *table;
    kith_status status = kith_table_read_blocks(path, options, block_bytes, &table, error);
    assert_int_equal(status == KITH_OK, table != NULL);
    fclose(file);
    return table;
}

kith_table *read_table(kith_span bytes, const kith_table_options *options)
{
    kith_error error;
    kith_table *table = try_read(bytes, options, USUAL_BLOCK_BYTES, &error);
    if (!table)
        fail_msg("%s", error.message);
    return table;
}

void assert_says(const kith_error *error, const char *words)
{
    if (!strstr(error->message, words))
        fail_msg("expected \"%s\" in \"%s\"", words, error->message);
}

void assert_refused(kith_span bytes, const kith_table_options *options, const char *words)
{
    kith_error error = {.message = "it was read"};
    kith_table_free(try_read(bytes, options, USUAL_BLOCK_BYTES, &error));
    assert_says(&error, words);
}

char *spell_table(const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    char *text, buffer[KITH_CELL_BYTES];
    size_t length, last = info->n_columns - 1;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    for (size_t column = 0; info->has_header && column <= last; column++)
        fprintf(out, "%s%c", info->columns[column].name, column < last ? '|' : '=');
    for (size_t row = 0; row < info->n_rows; row++)
        for (size_t column = 0; column <= last; column++)
            fprintf(out, "%s%c", kith_table_text(table, row, column, buffer),
                    column < last ? '|' : '/');
    fclose(out);
    return text;
}

void assert_spelled(const kith_table *table, const char *expected)
{
    char *text = spell_table(table);
    assert_string_equal(text, expected);
    free(text);
}

void assert_alike(const kith_table *a, const kith_table *b)
{
    char *text = spell_table(a);
    assert_spelled(b, text);
    free(text);
    assert_int_equal(a->info.format, b->info.format);
    assert_int_equal(a->info.decimal, b->info.decimal);
    assert_int_equal(a->info.label_column, b->info.label_column);
    assert_int_equal(a->info.image_width, b->info.image_width);
    for (size_t column = 0; column < a->info.n_columns; column++) {
        const kith_column *x = &a->columns[column], *y = &b->columns[column];
        assert_true(x->is_text == y->is_text && x->n_levels == y->n_levels);
        assert_int_equal(x->n_missing, y->n_missing);
        assert_true(x->is_empty == y->is_empty && x->is_declared == y->is_declared &&
                    x->is_measurement == y->is_measurement);
        if (x->is_text)
            continue; /* once serialized, it is all words */
        assert_true(x->type == y->type && x->is_rounded == y->is_rounded);
        assert_true(x->has_thousands == y->has_thousands);
        assert_string_equal(x->date_format ? x->date_format : "",
                            y->date_format ? y->date_format : "");
        for (size_t row = 0; row < a->info.n_rows; row++) {
            double u = kith_table_number(a, row, column), v = kith_table_number(b, row, column);
            assert_true(u == v || (isnan(u) && isnan(v)));
        }
    }
}

void assert_numbers(const char *file, const kith_table_options *options, const char *expected)
{
    kith_table *table = read_table(kith_span_of(file), options), *copy;
    char *text;
    size_t length, last = table->info.n_columns - 1;
    FILE *out = open_memstream(&text, &length);
    for (size_t row = 0; row < table->info.n_rows; row++)
        for (size_t column = 0; column <= last; column++)
            fprintf(out, "%.15g%c", kith_table_number(table, row, column),
                    column < last ? '|' : '/');
    fclose(out);
    assert_string_equal(text, expected);
    free(text);

    copy = try_read(kith_span_of(file), options, 1, NULL);
    assert_non_null(copy);
    assert_alike(table, copy);
    kith_table_free(copy);
    assert_int_equal(kith_table_join(&(kith_table_part){.table = table}, 1, "", &copy, NULL),
                     KITH_OK);
    assert_alike(table, copy);
    kith_table_free(copy);
    kith_table_free(table);
}

void assert_reads_as(kith_span bytes, const kith_table_options *options, const char *expected)
{
    kith_table *table = read_table(bytes, options);
    assert_spelled(table, expected);
    kith_table_free(table);
}
