/* Two models get the same changes: one at once, and one deferred, with each allocation failing in
 * turn. They must stay alike. The sanitizers watch for leaks. */
#include "base/bytes.h"
#include "base/random.h"
#include "model/file/file.h"
#include "support/tables.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Allocations that still succeed before one fails; negative for all. The calls have one thread. */
static long n_granted = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(type, name, failure, parameters, arguments)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return n_granted >= 0 && n_granted-- == 0 ? failure : __real_##name arguments;             \
    }
WRAP(void *, malloc, NULL, (size_t n), (n))
WRAP(void *, calloc, NULL, (size_t n, size_t size), (n, size))
WRAP(void *, realloc, NULL, (void *old, size_t n), (old, n))
WRAP(int, posix_memalign, ENOMEM, (void **out, size_t alignment, size_t n), (out, alignment, n))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

/* Repeats a call that takes `&error`, granting one more allocation each time, until it succeeds. */
#define assert_ok_at_last(call)                                                                    \
    for (long n_tries = 0;; n_tries++) {                                                           \
        kith_error error;                                                                          \
        n_granted = n_tries;                                                                       \
        const kith_status outcome = (call);                                                        \
        const bool was_denied = n_granted < 0;                                                     \
        n_granted = -1;                                                                            \
        if (outcome == KITH_OK)                                                                    \
            break;                                                                                 \
        if (outcome != KITH_ERR_MEMORY || !was_denied)                                             \
            fail_msg("after %ld allocations: %s", n_tries, error.message);                         \
    }

enum { N_IDS = 200, WIDTH = 5, N_STEPS = 25 };

static const kith_run one_thread = {.n_threads = 1};

typedef struct {
    kith_model *eager, *deferring;
    bool are_vectors, has[N_IDS];
    kith_random random;
    size_t n_deferred;
} twins;

/* Rows with ids that count up from `first`, or only those ids. Some words and classes are rare. */
static char *make_csv(twins *self, size_t first, size_t n_rows, bool only_ids)
{
    char *text;
    size_t n_bytes;
    FILE *out = open_memstream(&text, &n_bytes);
    (void)fputs(only_ids ? "id\n" : "id,x,y,colour,label\n", out);
    for (size_t id = first; id < first + n_rows; id++) {
        const size_t x = kith_random_below(&self->random, 1000),
                     y = kith_random_below(&self->random, 1000);
        if (only_ids)
            (void)fprintf(out, "r%zu\n", id);
        else
            (void)fprintf(out, "r%zu,%zu.5,%zu,c%zu,k%zu\n", id, x, y, y < 950 ? y % 3 : y,
                          x / 500);
        self->has[id] = true;
    }
    (void)fclose(out);
    return text;
}

static kith_table *make_vectors(twins *self, size_t n_rows)
{
    double values[N_IDS * WIDTH];
    for (size_t i = 0; i < n_rows * WIDTH; i++)
        values[i] = (double)kith_random_below(&self->random, 1000) / 7;
    kith_table *table;
    assert_ok(kith_table_from_matrix(
        NULL, &(kith_matrix){values, KITH_FLOAT64, n_rows, WIDTH, .stride_bytes = 0}, false, &table,
        &error));
    return table;
}

static void add(twins *self, size_t first, size_t n_rows)
{
    char *text = make_csv(self, first, n_rows, self->are_vectors);
    kith_table *ids = self->are_vectors ? table_of(text, NULL) : NULL;
    kith_table *rows = ids ? make_vectors(self, n_rows) : queries_of(self->eager, text);
    kith_update_options options = {.ids = ids, .replaces = true, .run = one_thread};
    assert_ok(kith_model_add(self->eager, rows, &options, &error));
    options.may_defer = true;
    assert_ok_at_last(kith_model_add(self->deferring, rows, &options, &error));
    kith_table_free(rows);
    kith_table_free(ids);
    free(text);
}

static void remove_one(twins *self, size_t id)
{
    char text[KITH_CELL_BYTES];
    (void)snprintf(text, sizeof text, "r%zu", id);
    const char *ids[] = {text};
    const kith_update_options options = {.may_defer = true, .run = one_thread};
    if (self->has[id]) {
        assert_ok(kith_model_remove(self->eager, ids, 1, NULL, &error));
        assert_ok_at_last(kith_model_remove(self->deferring, ids, 1, &options, &error));
    }
    self->has[id] = false;
    assert_fails(kith_model_remove(self->deferring, ids, 1, &options, &error), KITH_ERR_DATA,
                 "unknown id");
}

static kith_status save(const kith_model *model, kith_writer *file, kith_error *error)
{
    free(file->bytes);
    *file = (kith_writer){0};
    const kith_status status = kith_model_save(model, kith_writer_take, file, error);
    return file->failed ? KITH_ERR_MEMORY : status;
}

/* A model of vectors goes on from its mapped file. */
static void compare_files(twins *self)
{
    kith_writer expected = {0}, actual = {0};
    if (!self->are_vectors)
        assert_ok_at_last(
            kith_model_commit(self->deferring, &(kith_update_options){.run = one_thread}, &error));
    assert_ok(save(self->eager, &expected, &error));
    assert_ok_at_last(save(self->deferring, &actual, &error));
    /* A learned space may list a new level as having no slot, or not list it. */
    if (kith_model_describe(self->eager).applied.scale != KITH_SCALE_LEARNED) {
        assert_int_equal(actual.n_bytes, expected.n_bytes);
        assert_memory_equal(actual.bytes, expected.bytes, expected.n_bytes);
    }
    if (self->are_vectors) {
        FILE *file = tmpfile();
        assert_true(fwrite(actual.bytes, actual.n_bytes, 1, file) == 1 && fflush(file) == 0);
        kith_model_free(self->deferring);
        const kith_load_options options = {.source = "the index", .run = one_thread};
        assert_ok_at_last(kith_model_map(fileno(file), &options, &self->deferring, &error));
        (void)fclose(file);
    }
    free(expected.bytes);
    free(actual.bytes);
}

static void compare_searches(twins *self, const kith_table *queries, kith_filter filter)
{
    const kith_query_options options = {.k = 4, .filter = filter, .run = one_thread};
    kith_neighbours expected, actual;
    assert_ok(kith_model_search(self->eager, queries, &options, &expected, &error));
    assert_ok_at_last(kith_model_search(self->deferring, queries, &options, &actual, &error));
    const size_t n = kith_neighbours_start(&expected, expected.n_queries);
    assert_true(n > 0 && n == kith_neighbours_start(&actual, actual.n_queries));
    assert_memory_equal(actual.distances, expected.distances, n * sizeof(double));
    for (size_t i = 0; i < n; i++) {
        char one[2 * KITH_CELL_BYTES], other[2 * KITH_CELL_BYTES];
        assert_string_equal(kith_model_row(self->deferring, (size_t)actual.rows[i], one).id,
                            kith_model_row(self->eager, (size_t)expected.rows[i], other).id);
    }
    kith_neighbours_free(&expected);
    kith_neighbours_free(&actual);
}

static void change_both(twins *self)
{
    for (size_t step = 1; step <= N_STEPS; step++) {
        const size_t id = kith_random_below(&self->random, N_IDS - 8);
        if (step % 3)
            add(self, id, 1 + id % 8);
        else
            remove_one(self, id % 100);
        const kith_model_info info = kith_model_describe(self->deferring);
        assert_int_equal(info.n_rows, kith_model_describe(self->eager).n_rows);
        self->n_deferred += info.has_deferred;
        if (self->are_vectors) {
            kith_table *queries = make_vectors(self, 3);
            compare_searches(self, queries, (kith_filter){0});
            kith_table_free(queries);
        }
        if (step % 10 == 0 || step == N_STEPS)
            compare_files(self);
    }
    assert_true(self->n_deferred > N_STEPS / 2);
}

static void free_twins(twins *self)
{
    kith_model_free(self->eager);
    kith_model_free(self->deferring);
}

static void vectors_are_alike(void **state)
{
    (void)state;
    for (kith_algorithm algorithm = KITH_BRUTE; algorithm <= KITH_KDTREE; algorithm++) {
        twins self = {.are_vectors = true, .random = {algorithm}};
        const kith_parameters parameters = {.algorithm = algorithm};
        assert_ok(kith_model_create_empty(WIDTH, KITH_FLOAT16, &parameters, &self.eager, &error));
        assert_ok_at_last(
            kith_model_create_empty(WIDTH, KITH_FLOAT16, &parameters, &self.deferring, &error));
        add(&self, 0, 100);
        change_both(&self);
        free_twins(&self);
    }
}

static void tables_are_alike(void **state)
{
    (void)state;
    enum { PLAIN, GROUPED, LEARNED, PROJECTED };
    for (int kind = PLAIN; kind <= PROJECTED; kind++) {
        twins self = {.random = {(uint64_t)kind}};
        char *text = make_csv(&self, 0, 150, false);
        kith_model *model =
            model_of(text, &(kith_schema_options){.group = kind == GROUPED ? "colour" : NULL},
                     &(kith_parameters){
                         .k = 3, .scale = kind == LEARNED ? KITH_SCALE_LEARNED : KITH_SCALE_AUTO});
        kith_model *small = NULL;
        kith_size_table *cost = NULL;
        if (kind == PROJECTED)
            assert_ok(kith_model_shrink(model, &(kith_shrink_options){.size.n_dims = 2}, &small,
                                        &cost, &error));
        self.eager = reloaded(small ? small : model);
        self.deferring = reloaded(self.eager);
        change_both(&self);
        if (!small)
            compare_searches(
                &self, NULL,
                (kith_filter){.same = (const char *[]){"colour", NULL}, .before = "x"});
        kith_result_free(cost);
        kith_model_free(small);
        kith_model_free(model);
        free_twins(&self);
        free(text);
    }
}

static void a_refused_change_leaves_the_deferred_ones(void **state)
{
    (void)state;
    kith_model *model =
        model_of("id,x,y\na,1,2\nb,3,5\nc,4,4\n",
                 &(kith_schema_options){.id = "id", .label = "y", .task = KITH_REGRESS},
                 &(kith_parameters){.k = 1});
    const kith_update_options defer = {.may_defer = true};
    kith_table *good = queries_of(model, "id,x,y\nd,9,1\n");
    kith_table *bad = queries_of(model, "id,x,y\ne,8,1\nd,7,1\n");
    assert_ok(kith_model_add(model, good, &defer, &error));
    assert_fails(kith_model_add(model, bad, &defer, &error), KITH_ERR_DATA,
                 "already has a row 'd'");
    kith_predictions *predicted;
    assert_fails(kith_model_predict(model, good, NULL, &predicted, &error), KITH_ERR_ARGUMENT,
                 "commit them");
    assert_ok(kith_model_commit(model, NULL, &error));
    int64_t rows[2];
    assert_ok(kith_model_find(model, (const char *[]){"d", "e"}, 2, rows, &error));
    assert_true(rows[0] == 3 && rows[1] == -1);
    kith_table_free(good);
    kith_table_free(bad);
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(vectors_are_alike),
                                       cmocka_unit_test(tables_are_alike),
                                       cmocka_unit_test(a_refused_change_leaves_the_deferred_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
