#include "base/diagnostics.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void see(kith_diagnostics *diagnostics, const char *source, const char *example)
{
    kith_occurrences *seen = kith_occurrences_find(diagnostics, KITH_CODE_OUT_OF_RANGE, source, 3);
    if (!seen)
        return;
    seen->count++;
    kith_occurrences_add_example(seen, example);
    kith_occurrences_report(diagnostics, seen, KITH_WARNING, KITH_CAUSE(.column = 3), "%s: %zu, %s",
                            source, seen->count, seen->examples.phrase.text);
}

static void a_finding_that_recurs_has_one_item(void **state)
{
    (void)state;
    kith_diagnostics diagnostics = {0};
    for (int part = 0; part < 3; part++) {
        see(&diagnostics, "a.csv", part ? "y" : "x");
        kith_diagnose(&diagnostics, KITH_CHOICE, KITH_CAUSE(.setting = KITH_SETTING_K), "k is %d",
                      5);
    }
    see(&diagnostics, "b.csv", "z");
    assert_int_equal(kith_diagnostics_check(&diagnostics, KITH_OK, NULL), KITH_OK);
    assert_int_equal(diagnostics.n_items, 3);
    assert_string_equal(diagnostics.items[0].message, "a.csv: 3, 'x', 'y'");
    assert_string_equal(diagnostics.items[1].message, "k is 5");
    assert_int_equal(diagnostics.items[1].cause.setting, KITH_SETTING_K);
    assert_string_equal(diagnostics.items[2].message, "b.csv: 1, 'z'");

    kith_diagnostics_free(&diagnostics);
    see(&diagnostics, "a.csv", "y");
    assert_string_equal(diagnostics.items[0].message, "a.csv: 1, 'y'");
    kith_diagnostics_free(&diagnostics);
}

static void diagnostics_may_be_null(void **state)
{
    (void)state;
    see(NULL, "a.csv", "x");
    kith_diagnose(NULL, KITH_WARNING, KITH_CAUSE(0), "unheard");
    assert_int_equal(kith_diagnostics_check(NULL, KITH_ERR_DATA, NULL), KITH_ERR_DATA);
    kith_diagnostics_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_that_recurs_has_one_item),
        cmocka_unit_test(diagnostics_may_be_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
