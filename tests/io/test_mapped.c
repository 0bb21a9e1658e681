/* A file is written over while a table has it mapped. */
#include "support/files.h"

#include <kith/kith.h>

#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N_ROWS = 4096, N_COLUMNS = 16, HEADER_BYTES = 12 };

static void write_idx(int file, unsigned seed)
{
    static uint8_t bytes[HEADER_BYTES + N_ROWS * N_COLUMNS] = {0,           0, 8, 2, 0, 0,
                                                               N_ROWS >> 8, 0, 0, 0, 0, N_COLUMNS};
    for (size_t i = HEADER_BYTES; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((seed = seed * 1103515245 + 12345) >> 16);
    assert_int_equal(pwrite(file, bytes, sizeof bytes, 0), sizeof bytes);
}

static bool discard(void *context, const void *bytes, size_t n_bytes)
{
    (void)context, (void)bytes, (void)n_bytes;
    return true;
}

static void assert_names_file(kith_status status, const kith_error *error)
{
    assert_int_equal(status, KITH_ERR_IO);
    assert_says(error, "/dev/fd/");
    assert_says(error, "changed while in use");
}

static void use_changed_file(bool is_cut)
{
    int file = memfd_create("rows", 0);
    write_idx(file, 1);
    assert_int_equal(futimens(file, (struct timespec[2]){{1, 0}, {1, 0}}), 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);

    kith_table *table;
    kith_model *model;
    kith_index *index;
    kith_matrix rows;
    void *storage;
    kith_error error;
    assert_int_equal(kith_table_read(path, &(kith_table_options){.may_map = true}, &table, NULL),
                     0);
    assert_true(table->info.is_mapped);
    assert_int_equal(kith_table_matrix(table, NULL, NULL, &rows, &storage, NULL), 0);
    assert_int_equal(kith_index_create(&rows, &(kith_index_options){.borrow = true}, &index, NULL),
                     0);
    const kith_fit_options fitting = {.parameters.k = 1};
    assert_int_equal(
        kith_model_create(table, &(kith_schema_options){.for_search = true}, &model, NULL), 0);
    assert_int_equal(kith_model_fit(model, &fitting, NULL), 0);
    const kith_matrix query = {(uint8_t[N_COLUMNS]){0}, KITH_UINT8, 1, .n_columns = N_COLUMNS};
    int64_t row;
    double distance;
    assert_int_equal(kith_index_search(index, &query, 1, NULL, &row, &distance, NULL), 0);

    if (is_cut)
        assert_int_equal(ftruncate(file, 0), 0);
    else
        write_idx(file, 2);
    assert_names_file(kith_index_search(index, &query, 1, NULL, &row, &distance, &error), &error);
    assert_names_file(kith_model_save(model, discard, NULL, &error), &error);
    assert_names_file(kith_model_fit(model, &fitting, &error), &error);
    assert_names_file(kith_table_matrix(table, NULL, NULL, &rows, &storage, &error), &error);
    kith_index_free(index);
    kith_model_free(model);
    kith_table_free(table);
    close(file);
}

/* In one test, as cmocka puts its own handler of SIGBUS in place for each. */
static void a_changed_file_is_named_and_other_faults_pass(void **state)
{
    (void)state;
    signal(SIGBUS, SIG_DFL);
    use_changed_file(false);
    use_changed_file(true);

    pid_t child = fork();
    if (child == 0) {
        volatile char *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
        _exit(*page);
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGBUS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_file_is_named_and_other_faults_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
