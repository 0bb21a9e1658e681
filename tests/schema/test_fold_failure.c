/* Each Unicode folding fails in turn, as it does for want of memory. */
#include "base/fold.h"
#include "schema/schema.h"
#include "support/tables.h"

/* Foldings that still succeed before one fails; negative for all. */
static long n_granted = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
char *__real_kith_host_fold(const char *text);
char *__wrap_kith_host_fold(const char *text);

char *__wrap_kith_host_fold(const char *text)
{
    return n_granted-- == 0 ? NULL : __real_kith_host_fold(text);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static kith_status predict(const kith_table *training, kith_predictions **predictions,
                           kith_error *error)
{
    const kith_schema_options roles = {.label = "ÉTAT"};
    const kith_column_data column = {"GRÖSSE", KITH_DATA_TEXT, (int32_t[]){0},
                                     .levels = (const char *[]){"ÉNORME"}, .n_levels = 1};
    kith_model *model = NULL;
    kith_table *queries = NULL;
    kith_status status = kith_model_create(training, &roles, &model, error);
    if (!status)
        status = kith_model_fit(model, &(kith_fit_options){.parameters.k = 1}, error);
    if (!status)
        status = kith_table_create("q", &column, 1, 1, &(kith_table_options){.like = training},
                                   &queries, error);
    if (!status)
        status = kith_model_predict(model, queries, NULL, predictions, error);
    kith_table_free(queries);
    kith_model_free(model);
    return status;
}

static void a_failed_folding_is_an_error(void **state)
{
    (void)state;
    kith_table *training = table_of("Größe,État\nmenu,usé\nénorme,Ébréché\nÉnorme,ébréché\n", NULL);
    bool has_failed = true;
    for (long n = 0; has_failed; n++) {
        kith_error error;
        kith_predictions *predictions = NULL;
        n_granted = n;
        kith_status status = predict(training, &predictions, &error);
        has_failed = n_granted < 0;
        n_granted = -1;
        assert_int_equal(status, has_failed ? KITH_ERR_MEMORY : KITH_OK);
        assert_true(has_failed || (n > 10 && predictions->classes[0] == 1));
        kith_result_free(predictions);
    }
    kith_table_free(training);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_folding_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
