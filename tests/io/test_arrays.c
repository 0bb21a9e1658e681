#include "support/files.h"

#include "base/random.h"

static char file[512];

static kith_span npy(int version, const char *type, const char *order, const char *shape,
                     kith_span values)
{
    size_t start = version == 1 ? 10 : 12;
    memset(file, 0, sizeof file);
    snprintf(file, sizeof file, "\x93NUMPY%c", version);
    int length =
        snprintf(file + start, sizeof file - start,
                 "{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", type, order, shape);
    file[8] = (char)length;
    memcpy(file + start + length, values.start, values.n_bytes);
    return (kith_span){file, start + (size_t)length + values.n_bytes};
}

static void idx_reads_every_item_type(void **state)
{
    (void)state;
    assert_reads_as(BYTES("\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xff"), NULL, "1|2/3|255/");
    assert_reads_as(BYTES("\0\0\x09\1\0\0\0\2\x80\x7f"), NULL, "-128/127/");
    assert_reads_as(BYTES("\0\0\x0b\1\0\0\0\2\xff\xfe\1\0"), NULL, "-2/256/");
    assert_reads_as(BYTES("\0\0\x0c\1\0\0\0\1\x7f\xff\xff\xff"), NULL, "2147483647/");
    assert_reads_as(BYTES("\0\0\x0d\1\0\0\0\1\xbf\xc0\0\0"), NULL, "-1.5/");
    assert_reads_as(BYTES("\0\0\x0e\1\0\0\0\1\x3f\xb9\x99\x99\x99\x99\x99\x9a"), NULL, "0.1/");
}

static void npy_reads_every_item_type_and_version(void **state)
{
    (void)state;
    const struct {
        const char *type;
        kith_span value;
        const char *expected;
    } cases[] = {
        {"'|b1'", BYTES("\1"), "1/"},
        {"'|i1'", BYTES("\xff"), "-1/"},
        {"'<u2'", BYTES("\xfe\xff"), "65534/"},
        {"'>u4'", BYTES("\xff\xff\xff\xfe"), "4294967294/"},
        {"'<i8'", BYTES("\0\0\0\0\0\0\0\x80"), "-9223372036854775808/"},
        {"'>u8'", BYTES("\x80\0\0\0\0\0\x08\0"), "9223372036854777856/"},
        {"'<f2'", BYTES("\xff\xfb"), "-65504/"},
        {"'>f2'", BYTES("\2\0"), "3.0517578125e-05/"},
        {"'>f2'", BYTES("\x7e\0"), "NaN/"},
        {"'<f4'", BYTES("\0\0\xc0\x3f"), "1.5/"},
        {"'<f8'", BYTES("\x9a\x99\x99\x99\x99\x99\xb9\x3f"), "0.1/"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        for (int version = 1; version <= 3; version++)
            assert_reads_as(npy(version, cases[i].type, "False", "(1,)", cases[i].value), NULL,
                            cases[i].expected);
}

static void fortran_order_gives_the_same_rows(void **state)
{
    (void)state;
    const char *rows = "0|1|2|3|4|5/6|7|8|9|10|11/";
    assert_reads_as(npy(1, "'|u1'", "False", "(2, 2, 3)", BYTES("\0\1\2\3\4\5\6\7\10\11\12\13")),
                    NULL, rows);
    assert_reads_as(npy(1, "'|i1'", "True", "(2L, 2L, 3L)", BYTES("\0\6\3\11\1\7\4\12\2\10\5\13")),
                    NULL, rows);
}

static void unusable_arrays_are_refused(void **state)
{
    (void)state;
    const struct {
        const char *type, *shape;
        kith_span values;
        const char *words;
    } cases[] = {
        {"'>i8'", "(1, 1)", BYTES("\0\x20\0\0\0\0\0\1"), "row 1, column 1: the integer is too"},
        {"'>u8'", "(1,)", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff"), "the integer is too large"},
        {"'>f2'", "(1, 2)", BYTES("\0\0\x7c\0"), "row 1, column 2: the value is infinite"},
        {"'|O'", "(1,)", BYTES(""), "dtype"},
        {"'<U4'", "(1,)", BYTES(""), "dtype"},
        {"'<c8'", "(1,)", BYTES(""), "dtype"},
        {"[('a', '<f4')]", "(1,)", BYTES(""), "dtype"},
        {"'|u1'", "()", BYTES("\1"), "no rows"},
        {"'|u1'", "(3, 0)", BYTES(""), "no columns"},
        {"'|u1'", "(-1,)", BYTES(""), "header is damaged"},
        {"'|u1'", "(1,)", BYTES("\1\2"), "goes on after the 1 rows"},
        {"'|u1'", "(1000000, 1000)", BYTES("\1"), "promises 1000000 rows of 1000 bytes"},
        {"'|u1'", "(2, 4294967296, 4294967296)", BYTES(""), "the limits are"},
        {"'|u1'", "(1, 5000000)", BYTES(""), "the limit is 4194304"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(npy(1, cases[i].type, "False", cases[i].shape, cases[i].values), NULL,
                       cases[i].words);
    assert_refused(npy(4, "'|u1'", "False", "(1,)", BYTES("\1")), NULL, "NPY version 4");
    assert_refused(BYTES("\0\0\7\1\0\0\0\1\1"), NULL, "type 0x07");
}

static void check_cuts_and_damage(kith_span whole, size_t n_signature_bytes)
{
    for (size_t length = n_signature_bytes; length < whole.n_bytes; length++)
        assert_refused((kith_span){whole.start, length}, NULL, "truncated");
    kith_random random = {1};
    for (int trial = 0; trial < 1000; trial++) {
        char copy[sizeof file];
        memcpy(copy, whole.start, whole.n_bytes);
        copy[kith_random_below(&random, whole.n_bytes)] = (char)kith_random_bits(&random);
        kith_error error = {0};
        kith_table *table = try_read((kith_span){copy, whole.n_bytes}, NULL, 3, &error);
        if (table)
            free(spell_table(table));
        else
            assert_says(&error, "/dev/fd/");
        kith_table_free(table);
    }
}

static void cut_and_damaged_arrays_do_no_harm(void **state)
{
    (void)state;
    check_cuts_and_damage(BYTES("\0\0\x0b\2\0\0\0\2\0\0\0\2\0\1\0\2\0\3\0\4"), 2);
    check_cuts_and_damage(npy(2, "'<i2'", "True", "(2, 2)", BYTES("\1\0\2\0\3\0\4\0")), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idx_reads_every_item_type),
        cmocka_unit_test(npy_reads_every_item_type_and_version),
        cmocka_unit_test(fortran_order_gives_the_same_rows),
        cmocka_unit_test(unusable_arrays_are_refused),
        cmocka_unit_test(cut_and_damaged_arrays_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
