#include "base/number.h"
#include "base/random.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static size_t n_library_calls;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
double __real_strtod(const char *text, char **end);
double __wrap_strtod(const char *text, char **end);

double __wrap_strtod(const char *text, char **end)
{
    n_library_calls++;
    return __real_strtod(text, end);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void check_against_strtod(const char *text)
{
    kith_number number = {0};
    assert_ptr_equal(kith_number_parse(text, &number), text + strlen(text));
    double expected = __real_strtod(text, NULL);
    if (number.value != expected || signbit(number.value) != signbit(expected))
        fail_msg("%s was read as %a, not %a", text, number.value, expected);
    const size_t n_for_reading = n_library_calls;
    char buffer[KITH_SPELLING_BYTES];
    if (number.style <= KITH_STYLE_MAX_DECIMALS)
        assert_string_equal(kith_number_spell(number, buffer), text);
    else if (number.style == KITH_STYLE_MEASUREMENT)
        assert_true(__real_strtod(kith_number_spell(number, buffer), NULL) == expected);
    n_library_calls = n_for_reading;
}

static void up_to_19_digits_match_strtod_without_it(void **state)
{
    (void)state;
    kith_random random = {1};
    n_library_calls = 0;
    for (int i = 0; i < 100000; i++) {
        char digits[24], text[48];
        uint64_t bits =
            kith_random_bits(&random) >> (1 + kith_random_below(&random, 2) * (size_t)(i % 60));
        int n_digits = snprintf(digits, sizeof digits, "%" PRIu64, bits);
        int n_whole = (int)kith_random_below(&random, (size_t)n_digits + 1);
        snprintf(text, sizeof text, "%s%.*s.%s", i % 2 ? "-" : "", n_whole, digits,
                 digits + n_whole);
        check_against_strtod(text);
        snprintf(text, sizeof text, "%se-%d", digits, i % 23);
        check_against_strtod(text);
    }
    assert_int_equal(n_library_calls, 0);
}

static void halfway_cases_and_their_neighbours_round_correctly(void **state)
{
    (void)state;
    kith_random random = {2};
    for (int i = 0; i < 10000; i++) {
        uint64_t whole = (uint64_t)1 << 52 | kith_random_bits(&random) >> 12;
        for (int thousandths = 499; thousandths <= 501; thousandths++) {
            char text[32];
            snprintf(text, sizeof text, "%" PRIu64 ".%d", whole, thousandths);
            check_against_strtod(text);
        }
    }
}

static void extremes_match_strtod(void **state)
{
    (void)state;
    n_library_calls = 0;
    char texts[] = "-0 -0.0 +1 1e22 1e23 9007199254740993 18446744073709551616 4.9e-324 1e-999 "
                   "1.7976931348623157e308 0e99999999999999999999 0.0000000000000000000001 "
                   "0.00000000000000000000001 000000000000000000000000012 1.0000000000000000000001";
    for (const char *text = strtok(texts, " "); text; text = strtok(NULL, " "))
        check_against_strtod(text);
    assert_true(n_library_calls > 0);
}

static void only_finite_decimals_are_numbers(void **state)
{
    (void)state;
    static const char *const words[] = {"", "-", ".", "e5", "--1", "inf", "nan", "1e999"};
    kith_number number;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        assert_null(kith_number_parse(words[i], &number));
    assert_string_equal(kith_number_parse("0x10", &number), "x10");
    assert_string_equal(kith_number_parse("1e+", &number), "e+");
}

static void the_shortest_digits_read_back(void **state)
{
    (void)state;
    char texts[] = "0 -0 22 -0.1 0.0001 1e-05 0.30000000000000004 9007199254740992 1e+16 5e-324 "
                   "5.684341886080802e-14 -1.7976931348623157e+308 nan -inf";
    char buffer[KITH_NUMBER_BYTES], shorter[KITH_NUMBER_BYTES];
    for (const char *text = strtok(texts, " "); text; text = strtok(NULL, " ")) {
        assert_int_equal(kith_number_shortest(__real_strtod(text, NULL), buffer), strlen(text));
        assert_string_equal(buffer, text);
    }
    kith_random random = {3};
    for (int i = 0; i < 20000; i++) {
        double value = ldexp((double)(kith_random_bits(&random) >> 11), i % 140 - 110);
        kith_number_shortest(value, buffer);
        assert_true(__real_strtod(buffer, NULL) == value);
        snprintf(shorter, sizeof shorter, "%.15g", value);
        if (__real_strtod(shorter, NULL) == value && value < 1e15)
            assert_string_equal(buffer, shorter);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(up_to_19_digits_match_strtod_without_it),
        cmocka_unit_test(halfway_cases_and_their_neighbours_round_correctly),
        cmocka_unit_test(extremes_match_strtod),
        cmocka_unit_test(only_finite_decimals_are_numbers),
        cmocka_unit_test(the_shortest_digits_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
