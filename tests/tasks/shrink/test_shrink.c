#include "base/random.h"
#include "support/tables.h"
#include "tasks/shrink/shrink.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROWS = 150, N_AXES = 6 /* three numbers, and three levels */ };

/* Three classes by the size, one in `noise` of them at random. It has gaps and dates too. */
static const char *make_csv(size_t n_rows, size_t noise)
{
    static const char *const colours[] = {"red", "Blue", ""}, *const labels[] = {"a", "b", "c"};
    static char text[64 * N_ROWS];
    kith_random random = {0};
    char *at = text + sprintf(text, "id,size,y,colour,weight,seen\n");
    for (size_t row = 0; row < n_rows; row++) {
        size_t size = kith_random_below(&random, 3000), label = size / 1000;
        if (kith_random_below(&random, noise) == 0)
            label = kith_random_below(&random, 3);
        at += sprintf(at, "r%zu,%zu,%s,%s,", row, size, labels[label],
                      colours[kith_random_below(&random, 3)]);
        if (row % 7)
            at += sprintf(at, "%zu.5", size / 10 + kith_random_below(&random, 30));
        at += sprintf(at, ",2020-03-%02zu\n", 1 + size / 150 + kith_random_below(&random, 5));
    }
    return text;
}

static kith_model *unfitted(size_t n_rows, size_t noise)
{
    return model_of(make_csv(n_rows, noise), NULL, NULL);
}

static bool count_bytes(void *n_written, const void *bytes, size_t n_bytes)
{
    (void)bytes;
    *(size_t *)n_written += n_bytes;
    return true;
}

static size_t file_bytes(const kith_model *model)
{
    size_t n_bytes = 0;
    assert_ok(kith_model_save(model, count_bytes, &n_bytes, &error));
    return n_bytes;
}

static const kith_parameters textbook = {.k = 3};

/* The shrunken model, as its file gives it. */
static kith_model *shrink(const kith_model *model, kith_size size, kith_parameters parameters)
{
    kith_model *small;
    kith_size_table *cost;
    kith_shrink_options options = {size, .parameters = parameters};
    assert_ok(kith_model_shrink(model, &options, &small, &cost, &error));
    assert_true(cost->n_sizes == 1 && cost->picked == cost->sizes);
    assert_int_equal(file_bytes(small), cost->made.file_bytes);
    assert_int_equal(kith_model_describe(small).n_rows, cost->sizes->n_rows);
    kith_model *loaded = reloaded(small);
    kith_result_free(cost);
    kith_model_free(small);
    return loaded;
}

static kith_status search(const kith_model *model, const char *csv, kith_diagnostics *diagnostics,
                          kith_neighbours *found, kith_error *error)
{
    kith_table *queries = queries_of(model, csv);
    kith_status status = kith_model_search(
        model, queries, &(kith_query_options){.diagnostics = diagnostics}, found, error);
    kith_table_free(queries);
    return status;
}

static void add(kith_model *model, const char *csv)
{
    kith_table *rows = queries_of(model, csv);
    assert_ok(kith_model_add(model, rows, NULL, &error));
    kith_table_free(rows);
}

#define FEATURES "seen,weight,colour,size\n"

static void with_all_dimensions_the_neighbours_stay(void **state)
{
    (void)state;
    kith_model *full = model_of(make_csv(N_ROWS, 10), NULL, &textbook);
    kith_model *small = shrink(full, (kith_size){.n_dims = N_AXES}, textbook);
    const char *queries = FEATURES "2020-03-09,,BLUE,1500\n2020-03-01,7,,20\n";
    kith_neighbours expected, found;
    assert_ok(search(full, queries, NULL, &expected, &error));
    kith_model_free(full);
    assert_ok(search(small, queries, NULL, &found, &error));
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(found.rows[i], expected.rows[i]);
        assert_true(fabs(found.distances[i] - expected.distances[i]) < 1e-5);
    }
    kith_neighbours_free(&found);
    kith_neighbours_free(&expected);

    kith_diagnostics said = {0};
    assert_ok(search(small, FEATURES "2020-03-09,1,pink,99999\n", &said, &found, &error));
    assert_non_null(find_diagnostic(&said, "99999 is far outside"));
    assert_non_null(find_diagnostic(&said, "pink"));
    kith_diagnostics_free(&said);
    kith_neighbours_free(&found);
    assert_fails(search(small, FEATURES "2020-03-09,1,red,1e300\n", NULL, &found, &error),
                 KITH_ERR_DATA, "line 2: a value is too large");
    assert_fails(search(small, FEATURES "5,1,red,1\n", NULL, &found, &error), KITH_ERR_DATA,
                 "it holds dates");
    kith_model_free(small);
}

static const kith_size sizes[] = {
    {.n_dims = 2},
    {.variance = 0.9, .pruning = KITH_PRUNE_CONDENSE},
    {.n_dims = 4, .projection = KITH_PROJECT_RANDOM, .pruning = KITH_PRUNE_EDIT},
    {.n_dims = 3, .pruning = KITH_PRUNE_CENTRES, .row_share = 0.2},
    {.pruning = KITH_PRUNE_CENTRES, .n_rows = 20},
    {.pruning = KITH_PRUNE_EDIT},
};

static void rows_can_be_added_and_the_model_refitted(void **state)
{
    (void)state;
    kith_model *full = unfitted(N_ROWS, 10);
    const char *more = "y,colour,id,size,weight,seen\nnew,red,z,1234,5,2020-03-20\n";
    for (const kith_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++) {
        kith_model *small = shrink(full, *size, textbook);
        const size_t n_rows = kith_model_describe(small).n_rows;
        const bool has_ids = kith_model_describe(small).has_ids;
        assert_int_equal(has_ids, size->pruning != KITH_PRUNE_CENTRES);
        assert_int_equal(n_rows < N_ROWS, size->pruning != KITH_PRUNE_NONE);
        add(small, more);
        assert_ok(kith_model_fit(small, NULL, &error));
        kith_model *model = reloaded(small);
        kith_model_free(small);

        kith_neighbours found;
        assert_ok(search(model, more, NULL, &found, &error));
        assert_int_equal(found.rows[0], n_rows);
        assert_true(found.distances[0] == 0);
        kith_neighbours_free(&found);
        char buffer[2 * KITH_CELL_BYTES];
        kith_named_row added = kith_model_row(model, n_rows, buffer);
        assert_string_equal(added.label, "new");
        assert_int_equal(added.number, has_ids ? N_ROWS + 1 : n_rows + 1);

        kith_shrinkage how = kith_model_describe(model).shrinkage;
        assert_true(how.is_shrunken && how.n_rows_before == N_ROWS && how.n_features_before == 4);
        assert_int_equal(how.pruning, size->pruning);
        assert_int_equal(how.is_projected, size->n_dims || size->variance > 0);
        assert_int_equal(how.holds_points, how.is_projected || !has_ids);
        kith_model_free(model);
    }
    kith_model_free(full);
}

static void a_condensed_model_knows_all_its_training_rows(void **state)
{
    (void)state;
    kith_model *full = unfitted(N_ROWS, 10);
    kith_table *test = queries_of(full, make_csv(N_ROWS, 10));
    for (size_t n_dims = 0; n_dims <= 3; n_dims += 3) {
        kith_size size = {n_dims, .pruning = KITH_PRUNE_CONDENSE};
        kith_model *small = shrink(full, size, (kith_parameters){.k = 1});
        kith_evaluation *result;
        assert_ok(
            kith_model_evaluate(small, &(kith_evaluate_options){.test = test}, &result, &error));
        assert_int_equal(result->classification.n_correct, N_ROWS);
        assert_true(result->n_train < N_ROWS / 2);
        kith_result_free(result);
        kith_model_free(small);
    }
    kith_table_free(test);
    kith_model_free(full);
}

/* Condensed rows score 1 on the rows that they came from. */
static void random_labels_validate_at_chance(void **state)
{
    (void)state;
    kith_model *full = unfitted(N_ROWS, 1);
    kith_shrink_options options = {
        .size.pruning = KITH_PRUNE_CONDENSE, .parameters.k = 1, .holdout = 0.5};
    kith_size_table *cost;
    assert_ok(kith_model_shrink(full, &options, NULL, &cost, &error));
    assert_int_equal(cost->n_validation, N_ROWS / 2);
    assert_true(cost->made.score > 0.15 && cost->made.score < 0.5);
    kith_result_free(cost);

    kith_table *test = queries_of(full, make_csv(N_ROWS, 1));
    options.test = test;
    assert_ok(kith_model_shrink(full, &options, NULL, &cost, &error));
    assert_true(cost->n_validation == N_ROWS && cost->made.score == 1);
    kith_result_free(cost);
    kith_table_free(test);
    kith_model_free(full);
}

static void k_is_tuned_again_unless_the_call_gives_it(void **state)
{
    (void)state;
    kith_model *full = model_of(make_csv(N_ROWS, 1000), NULL, &(kith_parameters){.k = 25});
    kith_size size = {.pruning = KITH_PRUNE_CENTRES, .n_rows = 9};
    kith_model *small = shrink(full, size, (kith_parameters){0});
    assert_in_range(kith_model_describe(small).applied.k, 1, 4);
    assert_int_equal(kith_model_describe(small).applied.weighting, KITH_WEIGHTS_UNIFORM);
    kith_model_free(small);
    kith_size_table *cost;
    kith_shrink_options options = {size, .parameters.k = 25};
    assert_fails(kith_model_shrink(full, &options, &small, &cost, &error), KITH_ERR_ARGUMENT,
                 "k is 25, but shrinking leaves 9 rows");
    kith_model_free(full);
}

static void the_ladder_foretells_what_its_sizes_give(void **state)
{
    (void)state;
    kith_model *full = unfitted(N_ROWS, 20), *small;
    kith_size_table *table, *cost;
    assert_ok(kith_model_shrink(full, NULL, &small, &table, &error));
    assert_true(table->n_sizes > 10 && !table->picked && !small);
    for (size_t i = 1; i < table->n_sizes; i++)
        assert_true(table->sizes[i].file_bytes <= table->sizes[i - 1].file_bytes);
    assert_null(kith_ladder_pick(table, -100));
    assert_ptr_equal(kith_ladder_pick(table, 100), &table->sizes[table->n_sizes - 1]);
    const kith_size_cost *best = kith_ladder_pick(table, 10);
    assert_true(best->loss <= 10 && best->score >= table->full.score - 0.1 - 1e-9);
    assert_ok(
        kith_model_shrink(full, &(kith_shrink_options){.size = best->size}, NULL, &cost, &error));
    assert_true(cost->made.score == best->score);
    assert_in_range(cost->made.file_bytes, best->file_bytes * 8 / 10, best->file_bytes * 12 / 10);

    assert_ok(kith_model_fit(full, &(kith_fit_options){.parameters = table->full.applied}, &error));
    assert_in_range(file_bytes(full), table->full.file_bytes - 9, table->full.file_bytes + 9);
    kith_result_free(table);
    kith_result_free(cost);
    kith_model_free(full);
}

static void a_loss_picks_a_size_or_none(void **state)
{
    (void)state;
    kith_model *full = unfitted(N_ROWS, 20), *small;
    kith_size_table *table;
    kith_shrink_options options = {.has_max_loss = true, .max_loss = 10, .parameters = textbook};
    assert_ok(kith_model_shrink(full, &options, &small, &table, &error));
    assert_ptr_equal(table->picked, kith_ladder_pick(table, 10));
    assert_true(table->made.score == table->picked->score);
    assert_int_equal(table->made.file_bytes, file_bytes(small));
    kith_result_free(table);
    kith_model_free(small);

    options.max_loss = -100;
    assert_ok(kith_model_shrink(full, &options, &small, &table, &error));
    assert_true(table->n_sizes > 0 && !table->picked && !small && table->made.n_rows == 0);
    kith_result_free(table);
    kith_model_free(full);
}

static void assert_refused(const kith_model *model, kith_size size, kith_metric metric,
                           const char *words)
{
    kith_model *small;
    kith_size_table *cost;
    kith_error error;
    kith_shrink_options options = {size, .parameters = {.k = 1, .metric = metric}};
    assert_int_not_equal(kith_model_shrink(model, &options, &small, &cost, &error), KITH_OK);
    assert_contains(error.message, words);
    assert_true(!small && !cost);
}

static void assert_table_refused(const char *text, kith_size size, const char *words)
{
    kith_model *model = model_of(text, NULL, NULL);
    assert_refused(model, size, KITH_EUCLIDEAN, words);
    kith_model_free(model);
}

static void what_cannot_be_shrunk_is_said(void **state)
{
    (void)state;
    const kith_size centres = {.pruning = KITH_PRUNE_CENTRES, .row_share = 0.5};
    kith_model *full = unfitted(40, 10);
    assert_refused(full, centres, KITH_MANHATTAN, "not manhattan");
    assert_refused(full, (kith_size){.n_dims = 7}, KITH_EUCLIDEAN, "more than the 6");
    kith_model *points = shrink(full, (kith_size){.n_dims = 2}, textbook);
    assert_refused(points, centres, KITH_EUCLIDEAN, "holds projections or centres already");
    kith_model *fewer = shrink(points, (kith_size){.pruning = KITH_PRUNE_CONDENSE}, textbook);
    assert_true(kith_model_describe(fewer).shrinkage.is_projected);
    assert_refused(fewer, (kith_size){0}, KITH_EUCLIDEAN, "was pruned");
    kith_model_free(fewer);
    kith_model_free(points);
    kith_model_free(full);

    assert_table_refused("x,y\n1,0.5\n2,1.5\n", centres, "pruned by their classes");
    assert_table_refused("1 1:1 3:2\n0 2:1\n", centres, "is sparse");
    assert_table_refused("x,y\n1,a\n5,b\n2,c\n9,d\n", (kith_size){.pruning = KITH_PRUNE_EDIT},
                         "no row");
}

static void sparse_rows_are_projected_at_any_width(void **state)
{
    (void)state;
    kith_model *full = model_of("1 1:1 3:2\n0 2:1\n1 1:2 3:2\n", NULL, NULL);
    kith_model *small =
        shrink(full, (kith_size){.n_dims = 2}, (kith_parameters){.k = 1, .metric = KITH_COSINE});
    const char *wider = "0 2:5 9:1\n";
    kith_neighbours found;
    assert_ok(search(small, wider, NULL, &found, &error));
    assert_true(found.rows[0] == 1 && found.distances[0] < 1e-6);
    kith_neighbours_free(&found);
    add(small, wider);
    assert_int_equal(kith_model_describe(small).n_features, 2);
    kith_model_free(small);
    kith_model_free(full);
}

static void the_recall_of_lsh_is_kept(void **state)
{
    (void)state;
    kith_parameters lsh = {.k = 1, .algorithm = KITH_LSH, .recall = 0.8};
    kith_model *full = model_of(make_csv(20, 10), NULL, &lsh);
    kith_model *small = shrink(full, (kith_size){.n_dims = 2}, (kith_parameters){0});
    kith_model_info info = kith_model_describe(small);
    assert_true(info.asked.recall == 0.8 && info.applied.recall == 0.8);
    assert_int_equal(info.applied.algorithm, KITH_LSH);
    kith_model_free(small);
    kith_model_free(full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_all_dimensions_the_neighbours_stay),
        cmocka_unit_test(rows_can_be_added_and_the_model_refitted),
        cmocka_unit_test(a_condensed_model_knows_all_its_training_rows),
        cmocka_unit_test(random_labels_validate_at_chance),
        cmocka_unit_test(k_is_tuned_again_unless_the_call_gives_it),
        cmocka_unit_test(the_ladder_foretells_what_its_sizes_give),
        cmocka_unit_test(a_loss_picks_a_size_or_none),
        cmocka_unit_test(what_cannot_be_shrunk_is_said),
        cmocka_unit_test(sparse_rows_are_projected_at_any_width),
        cmocka_unit_test(the_recall_of_lsh_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
