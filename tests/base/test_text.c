/* UTF-8, folding, quoting and the dictionary. */
#include "base/dictionary.h"
#include "base/fold.h"
#include "base/message.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void only_the_shortest_form_of_a_scalar_value_is_utf8(void **state)
{
    (void)state;
    const struct {
        const char *text;
        uint32_t code;
    } valid[] = {{"\x7f", 0x7f},           {"\xc2\x80", 0x80},
                 {"\xe0\xa0\x80", 0x800},  {"\xed\x9f\xbf", 0xd7ff},
                 {"\xee\x80\x80", 0xe000}, {"\xf4\x8f\xbf\xbf", 0x10ffff}};
    for (size_t i = 0; i < sizeof valid / sizeof *valid; i++) {
        uint32_t code;
        size_t length = strlen(valid[i].text);
        assert_int_equal(kith_utf8_decode(valid[i].text, length - 1, &code), 0);
        assert_int_equal(kith_utf8_decode(valid[i].text, length, &code), length);
        assert_int_equal(code, valid[i].code);
    }
    const char *invalid[] = {"\x80",
                             "\xc1\xbf",
                             "\xe0\x9f\xbf",
                             "\xed\xa0\x80",
                             "\xf0\x8f\xbf\xbf",
                             "\xf4\x90\x80\x80",
                             "\xf8\x90\x80\x80",
                             "\xc3("};
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
        assert_false(kith_utf8_is_valid(invalid[i], strlen(invalid[i])));
    assert_true(kith_utf8_is_valid("a\xc3\xa9z", 4));
    assert_false(kith_utf8_is_valid("a\0z", 3));
}

/* This program is the host. */
char *kith_host_fold(const char *text)
{
    return strcmp(text, "\xc3\x89") == 0 ? strdup(" \xc3\xa9") : NULL;
}

static void only_unicode_is_folded_by_the_host(void **state)
{
    (void)state;
    const char *pairs[][2] = {{" \tPetal Width_Z@\r\n", "petal width_z@"},
                              {"\xc3\x89", "\xc3\xa9"},
                              {" CAF\xc9", " CAF\xc9"},
                              {"  ", ""}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        char *key = kith_name_key(pairs[i][0]);
        assert_string_equal(key, pairs[i][1]);
        free(key);
    }
    assert_null(kith_name_key("\xc3\xa0"));
}

static void keywords_match_in_any_case(void **state)
{
    (void)state;
    assert_true(kith_equals_any_case("ID", "id") &&
                kith_starts_any_case("@RELATION x", "@relation"));
    assert_false(kith_equals_any_case("i", "id") || kith_equals_any_case("ids", "id"));
    assert_false(kith_equals_any_case("[", "{") || kith_equals_any_case("É", "é"));
}

static void quotes_are_short_and_printable(void **state)
{
    (void)state;
    assert_string_equal(kith_quote("a\n\xc2\x9b\xff\xc3\xa9").text, "'a??\?\xc3\xa9'");
    char letters[60];
    memset(letters, 'x', sizeof letters);
    assert_string_equal(kith_quote_bytes(letters, sizeof letters).text + 50, "x...'");
    kith_list list = {0};
    for (int i = 0; i < 12; i++)
        kith_list_add(&list, (kith_phrase){{(char)('a' + i)}});
    assert_string_equal(list.phrase.text, "a, b, c, d, e, f, g, h, ...");
}

static void a_dictionary_numbers_its_keys_in_order(void **state)
{
    (void)state;
    kith_dictionary dictionary = {0};
    assert_int_equal(kith_dictionary_find(&dictionary, kith_span_of("")), -1);
    for (size_t i = 0; i < 2000; i++) {
        char key[32];
        size_t code = i % 1000;
        (void)snprintf(key, sizeof key, "%.0zu", code); /* the first is empty */
        assert_int_equal(kith_dictionary_find(&dictionary, kith_span_of(key)) >= 0, i >= 1000);
        assert_int_equal(kith_dictionary_add(&dictionary, kith_span_of(key)), code);
        assert_string_equal(kith_dictionary_key(&dictionary, code), key);
    }
    assert_int_equal(kith_dictionary_add(&dictionary, (kith_span){"1", 2}), 1000);
    assert_int_equal(kith_dictionary_span(&dictionary, 1000).n_bytes, 2);
    kith_dictionary_release(&dictionary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_shortest_form_of_a_scalar_value_is_utf8),
        cmocka_unit_test(only_unicode_is_folded_by_the_host),
        cmocka_unit_test(keywords_match_in_any_case),
        cmocka_unit_test(quotes_are_short_and_printable),
        cmocka_unit_test(a_dictionary_numbers_its_keys_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
