/* Small tables and models for tests, from CSV text. Each call fails the test unless it succeeds. */
#ifndef KITH_TESTS_SUPPORT_TABLES_H
#define KITH_TESTS_SUPPORT_TABLES_H

#include <kith/kith.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Evaluates a call that takes `&error`, and shows its message if it fails. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        kith_error error;                                                                          \
        if ((call) != KITH_OK)                                                                     \
            fail_msg("%s", error.message);                                                         \
    } while (0)

/* Likewise, for one that must fail with this status and these words in its message. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        kith_error error;                                                                          \
        assert_int_equal(call, status);                                                            \
        assert_contains(error.message, words);                                                     \
    } while (0)

void assert_contains(const char *text, const char *words);

/* Reads the text as a file of any format. `like` may be NULL. */
kith_table *table_of(const char *text, const kith_table *like);

/* Unfitted if `parameters` is NULL. */
kith_model *model_of(const char *text, const kith_schema_options *schema,
                     const kith_parameters *parameters);

/* Reads the text as a table for this model. */
kith_table *queries_of(const kith_model *model, const char *text);

/* Saves the model and loads it again. */
kith_model *reloaded(const kith_model *model);

/* The first item with these words in its message, or NULL. */
const kith_diagnostic *find_diagnostic(const kith_diagnostics *diagnostics, const char *words);

#endif
