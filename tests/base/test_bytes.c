#include "base/bytes.h"
#include "base/random.h"

#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool read_sample(kith_reader reader)
{
    bool is_right = kith_read_unsigned(&reader, 3) == 0x030201;
    is_right &= kith_read_finite(&reader) == -0.1;
    is_right &= kith_read_float(&reader) == 2.5F;
    const char *text = kith_read_string(&reader);
    kith_name name = kith_read_name(&reader);
    is_right &= kith_read_count(&reader, 2) == 2;
    is_right &= kith_read_part(&reader, 4).n_left == 4;
    assert_int_equal(is_right, !reader.failed);
    if (!reader.failed) {
        assert_string_equal(text, "caf\xc3\xa9");
        assert_string_equal(name.text, "cosine");
    }
    return !reader.failed;
}

static void what_is_written_is_read_unless_it_is_cut_short(void **state)
{
    (void)state;
    kith_writer writer = {0};
    kith_write_unsigned(&writer, 3, 0x030201);
    kith_write_double(&writer, -0.1);
    kith_write_float(&writer, 2.5F);
    kith_write_string(&writer, "caf\xc3\xa9");
    kith_write_name(&writer, "cosine");
    kith_write_unsigned(&writer, 8, 2);
    kith_write_bytes(&writer, "abcd", 4);
    assert_memory_equal(writer.bytes, "\1\2\3", 3);
    for (size_t n = 0; n <= writer.n_bytes; n++)
        assert_int_equal(read_sample((kith_reader){writer.bytes, n, false}), n == writer.n_bytes);
    assert_null(kith_writer_extend(&writer, SIZE_MAX));
    assert_null(kith_writer_extend(&writer, 1));
    free(writer.bytes);
}

static void unusable_values_fail_the_reader(void **state)
{
    (void)state;
    const uint8_t bytes[] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0};
    const kith_reader fresh = {bytes, sizeof bytes, false};
    kith_reader readers[] = {fresh, fresh, fresh, {0}};
    assert_true(kith_read_finite(&readers[0]) == 0);
    assert_int_equal(kith_read_count(&readers[1], 8), 0);
    assert_null(kith_read_string(&readers[2]));
    assert_true(kith_read_part(&readers[3], 0).failed);
    for (size_t i = 0; i < 4; i++)
        assert_true(readers[i].failed);
}

static void the_crc_is_the_standard_one_however_it_is_split(void **state)
{
    (void)state;
    assert_int_equal(kith_crc32(0, "123456789", 9), 0xcbf43926);
    uint8_t bytes[100];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)kith_mix(i + 1);
    uint32_t bytewise = 0;
    for (size_t n = 1; n <= sizeof bytes; n++) {
        bytewise = kith_crc32(bytewise, bytes + n - 1, 1);
        assert_int_equal(kith_crc32(kith_crc32(0, bytes, n / 3), bytes + n / 3, n - n / 3),
                         bytewise);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_unless_it_is_cut_short),
        cmocka_unit_test(unusable_values_fail_the_reader),
        cmocka_unit_test(the_crc_is_the_standard_one_however_it_is_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
