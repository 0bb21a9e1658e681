/* The sizes, progress and errors of batches. Their lists are tested with the row filter. */
#include "index/batches.h"
#include "index/support.h"

#include <float.h>
#include <string.h>

enum { N_ROWS = 1000, N_COLUMNS = 3, SMALLEST_BATCH = 16 };

/* Runs the batches to their end, and counts them. */
static size_t run(kith_batches batches, kith_progress_fn *progress, kith_status expected,
                  kith_error *error)
{
    kith_job job;
    kith_job_start(&job, &(kith_run){.progress = progress}, batches.queries->n_rows);
    batches.job = &job;
    kith_status status = KITH_OK;
    size_t n_batches = 0;
    for (; kith_batches_next(&batches, &status, error); n_batches++)
        assert_int_equal(job.n_done, batches.first + batches.lists.n_queries);
    kith_batches_close(&batches);
    assert_int_equal(status, expected);
    assert_true(status || job.n_done == job.n_total);
    return n_batches;
}

static bool go_on(void *context, size_t n_done, size_t n_total)
{
    (void)context;
    return n_done <= n_total;
}

static bool cancel(void *context, size_t n_done, size_t n_total)
{
    (void)context, (void)n_done, (void)n_total;
    return false;
}

static void batches_fit_the_memory(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT64, N_ROWS, N_COLUMNS, 1);
    kith_index *index = must_index(&rows, (kith_index_options){0});
    kith_batches batches = {index, &rows, .k = 10};
    assert_int_equal(run(batches, go_on, KITH_OK, NULL), 1);
    assert_int_equal(run(batches, cancel, KITH_ERR_CANCELLED, NULL), 0);
    batches.memory_bytes = 64000; /* a quarter of it holds 100 lists */
    assert_int_equal(run(batches, go_on, KITH_OK, NULL), 10);

    /* Short lists let the batches grow, and long ones do not. */
    batches.k = 0;
    assert_int_equal(run(batches, NULL, KITH_OK, NULL), 4);
    batches.radius = 100;
    assert_int_equal(run(batches, NULL, KITH_OK, NULL), N_ROWS / SMALLEST_BATCH + 1);
    batches.memory_bytes = SIZE_MAX;
    assert_int_equal(run(batches, NULL, KITH_OK, NULL), 1);

    kith_matrix none = kith_matrix_slice(&rows, 0, 0);
    assert_int_equal(run((kith_batches){index, &none, .k = 1}, NULL, KITH_OK, NULL), 0);
    kith_index_free(index);
    free_matrix(&rows);
}

static void assert_cause(const kith_error *error, kith_code code, size_t row, size_t column)
{
    assert_int_equal(error->cause.code, code);
    assert_int_equal(error->cause.row, row + 1);
    assert_int_equal(error->cause.column, column + 1);
}

static void check_overflow(const kith_matrix *tame, const kith_matrix *wild,
                           kith_algorithm algorithm, size_t row, size_t column)
{
    kith_error error;
    kith_index *index = must_index(tame, (kith_index_options){.algorithm = algorithm});
    run((kith_batches){index, wild, .k = 1, .memory_bytes = 1}, NULL, KITH_ERR_DATA, &error);
    assert_cause(&error, KITH_CODE_QUERY_OVERFLOWS, row, column);
    assert_non_null(strstr(error.message, "query 70"));
    kith_index_free(index);

    if (kith_index_create(wild, &(kith_index_options){.algorithm = algorithm}, &index, &error)) {
        assert_cause(&error, KITH_CODE_ROW_OVERFLOWS, row, column);
        return;
    }
    const kith_matrix few = kith_matrix_slice(tame, 0, 3);
    run((kith_batches){index, &few, .k = N_ROWS}, NULL, KITH_ERR_DATA, &error);
    assert_cause(&error, KITH_CODE_ROW_OVERFLOWS, row, column);
    for (size_t n_bytes = 0; n_bytes < 2; n_bytes++) {
        kith_batches own = {index, wild, true, .k = 1, .memory_bytes = n_bytes};
        run(own, NULL, KITH_ERR_DATA, &error);
        assert_cause(&error, KITH_CODE_ROW_OVERFLOWS, row, column);
    }
    kith_index_free(index);
}

static void an_overflow_names_its_value(void **state)
{
    (void)state;
    enum { ROW = 70, COLUMN = 1 };
    for (size_t i = 0; i < 12; i++) {
        kith_matrix tame =
            make_matrix(i / 6 ? DUPLICATES : BELL, KITH_FLOAT64, N_ROWS, N_COLUMNS, 1);
        kith_matrix wild =
            make_matrix(i / 6 ? DUPLICATES : BELL, KITH_FLOAT64, N_ROWS, N_COLUMNS, 1);
        ((double *)wild.values)[ROW * N_COLUMNS + COLUMN] = i % 2 ? -1e200 : DBL_MAX;
        check_overflow(&tame, &wild, KITH_BRUTE + (kith_algorithm)(i % 3), ROW, COLUMN);
        kith_matrix sparse = make_sparse(&wild);
        check_overflow(&tame, &sparse, KITH_AUTO, ROW, COLUMN);
        free((void *)sparse.row_starts);
        free_matrix(&tame);
        free_matrix(&wild);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_fit_the_memory),
        cmocka_unit_test(an_overflow_names_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
