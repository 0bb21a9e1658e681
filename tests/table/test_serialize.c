#include "support/files.h"

#include "base/random.h"
#include "table/serialize.h"

static const char people[] = "id,age,size,kind,note\n"
                             "007,31,1.50,cat,\n"
                             "1234567890123456789,4,NA,dog,x\n"
                             "9,255,-2e-3,cat,?\n";

static kith_table *join(const kith_table_part *parts, size_t n_parts)
{
    kith_table *table;
    kith_error error;
    if (kith_table_join(parts, n_parts, "joined", &table, &error) != KITH_OK)
        fail_msg("%s", error.message);
    return table;
}

static kith_writer serialize(const kith_table *table)
{
    kith_writer writer = {0};
    assert_int_equal(kith_table_serialize(&(kith_table_part){.table = table}, &writer, NULL),
                     KITH_OK);
    return writer;
}

static kith_status deserialize(const void *bytes, size_t n_bytes, kith_table **table,
                               kith_error *error)
{
    return kith_table_deserialize(&(kith_reader){.at = bytes, .n_left = n_bytes}, "m", table,
                                  error);
}

static void a_whole_table_comes_back_alike(void **state)
{
    (void)state;
    const kith_span files[] = {
        BYTES(people),
        BYTES("1,2\n3,4\n"),
        BYTES("\0\0\x08\2\0\0\0\2\0\0\0\2\1\2\3\xff"),
        BYTES("\0\0\x0d\1\0\0\0\2\x3f\xc0\0\0\x7f\xc0\0\0"),
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        kith_table *table = read_table(files[i], NULL);
        kith_table *copy = join(&(kith_table_part){.table = table}, 1);
        assert_alike(table, copy);
        assert_int_equal(kith_table_line(copy, 0), 0);
        kith_table_free(table);
        kith_table_free(copy);
    }
}

static void parts_widen_types_and_merge_levels(void **state)
{
    (void)state;
    kith_table *old = read_table(BYTES(people), NULL);
    kith_table *new = read_table(BYTES("kind,age\n5,0.1\ndog,300\n"), NULL);
    const kith_table_part parts[] = {
        {old, {(size_t[]){2, 0}, (size_t[]){1, 3, 0}, 2, 3}},
        {new, {.columns = (size_t[]){1, 0, KITH_ABSENT}, .n_columns = 3}},
    };
    kith_table *table = join(parts, 2);
    assert_spelled(table, "age|kind|id=255|cat|9/31|cat|007/0.1|5|/300|dog|/");
    assert_int_equal(table->columns[0].type, KITH_FLOAT64);
    assert_memory_equal(table->columns[1].codes, ((int32_t[]){0, 0, 1, 2}), 4 * sizeof(int32_t));
    assert_int_equal(table->columns[2].n_missing, 2);
    assert_true(kith_table_number(table, 1, 2) == 7);
    kith_table_free(table);

    kith_error error;
    const kith_table_part unequal[] = {{.table = old}, {.table = new}};
    assert_int_equal(kith_table_join(unequal, 2, "", &table, &error), KITH_ERR_ARGUMENT);
    assert_says(&error, "2 columns cannot join the 5");
    const kith_table_part beyond = {old, {.columns = (size_t[]){5}, .n_columns = 1}};
    assert_int_equal(kith_table_join(&beyond, 1, "", &table, &error), KITH_ERR_ARGUMENT);
    assert_says(&error, "there is no column 6");
    kith_table_free(old);
    kith_table_free(new);
}

/* Over many chunks, and with enough spellings for codes of two bytes. */
static void pixels_take_a_byte_each_beside_ids(void **state)
{
    (void)state;
    enum { ROWS = 300, PIXELS = 100, ID_BYTES = 16 };
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    kith_random random = {1};
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < PIXELS; column++)
            fprintf(file, "%zu,", kith_random_below(&random, 256));
        fprintf(file, "image%zu\n", row);
    }
    fclose(file);
    kith_table *table = try_read((kith_span){text, length}, NULL, 1000, NULL), *copy;
    kith_writer writer = serialize(table);
    assert_in_range(writer.n_bytes, ROWS * PIXELS, ROWS * (PIXELS + ID_BYTES));
    assert_int_equal(deserialize(writer.bytes, writer.n_bytes, &copy, NULL), KITH_OK);
    assert_alike(table, copy);
    kith_table_free(table);
    kith_table_free(copy);
    free(writer.bytes);
    free(text);
}

#define COLUMNS                                                                                    \
    "\1n\0"                                                                                        \
    "\0x\0\1\xff\1\0\0\0\2NA\0\2\x18\0\0\xc0\x3f\0\0\0\0"                                          \
    "\0w\0\3\xff\1\0\0\0\1a\0\x18\x18"                                                             \
    "\7\x09"

/* Later releases must read these bytes, whatever becomes of the enums behind them. */
static void the_encoding_is_as_documented(void **state)
{
    (void)state;
    /* Both are ARFF, which implies the properties that the second states. */
    const kith_span first = BYTES("\0\3\1,.\2\0\0\0\3\0\0\0\0\0" COLUMNS);
    const kith_span second = BYTES("\0\3\5,.\2\0\0\0\3\0\0\0\0\0"
                                   "\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\3\0\0\0" COLUMNS);
    for (int version = 1; version <= 2; version++) {
        kith_span bytes = version == 1 ? first : second;
        kith_table *table;
        assert_int_equal(deserialize(bytes.start, bytes.n_bytes, &table, NULL), KITH_OK);
        assert_spelled(table, "n|x|w=7|1.50|a/9|NA|a/");
        kith_writer writer = serialize(table);
        assert_true(kith_span_equals(second, (kith_span){(char *)writer.bytes, writer.n_bytes}));
        free(writer.bytes);
        kith_table_free(table);
    }
}

static void properties_follow_their_columns(void **state)
{
    (void)state;
    kith_table *sparse = read_table(BYTES("3 1:2 2:5\n"), NULL), *head;
    kith_table *csv = read_table(BYTES("a,b\n7,8\n"), NULL);
    const kith_table_part parts[] = {{sparse, {.columns = (size_t[]){9, 0}, .n_columns = 2}},
                                     {.table = csv}};
    kith_table *table = join(parts, 2);
    assert_spelled(table, "0|3/7|8/");
    assert_true(table->info.label_column == 1 && table->columns[0].is_measurement);
    kith_table_free(table);

    assert_int_equal(kith_table_head(sparse, (bool[]){false, true, false}, 100000, "", &head, NULL),
                     KITH_OK);
    kith_writer writer = serialize(head);
    assert_in_range(writer.n_bytes, 1, 64);
    assert_int_equal(deserialize(writer.bytes, writer.n_bytes, &table, NULL), KITH_OK);
    assert_alike(head, table);
    assert_true(table->info.n_columns == 100000 && table->columns[1].is_unused);
    free(writer.bytes);
    kith_table_free(table);
    kith_table_free(head);
    kith_table_free(sparse);
    kith_table_free(csv);

    kith_table *images = read_table(BYTES("\0\0\x08\3\0\0\0\1\0\0\0\1\0\0\0\2\1\2"), NULL);
    kith_table_free(kith_table_retain(images));
    table = join(&(kith_table_part){.table = images}, 1);
    assert_true(table->info.image_height == 1 && table->info.image_width == 2);
    kith_table_free(table);
    kith_table_free(images);
}

static void damage_gives_a_refusal_or_a_usable_table(void **state)
{
    (void)state;
    kith_table *table = read_table(BYTES(people), NULL), *copy;
    kith_writer writer = serialize(table);
    uint8_t *bytes = writer.bytes;
    size_t n_bytes = writer.n_bytes;
    for (size_t i = 0; i < n_bytes; i++) {
        kith_error error;
        assert_int_equal(deserialize(bytes, i, &copy, &error), KITH_ERR_DATA);
        assert_says(&error, "m: its rows are damaged");
        for (unsigned bit = 1; bit <= UINT8_MAX; bit <<= 1) {
            bytes[i] ^= (uint8_t)bit;
            if (deserialize(bytes, n_bytes, &copy, NULL) == KITH_OK)
                free(spell_table(copy));
            kith_table_free(copy);
            bytes[i] ^= (uint8_t)bit;
        }
    }
    free(bytes);
    kith_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_table_comes_back_alike),
        cmocka_unit_test(parts_widen_types_and_merge_levels),
        cmocka_unit_test(pixels_take_a_byte_each_beside_ids),
        cmocka_unit_test(the_encoding_is_as_documented),
        cmocka_unit_test(properties_follow_their_columns),
        cmocka_unit_test(damage_gives_a_refusal_or_a_usable_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
