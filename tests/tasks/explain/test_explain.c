#include "base/matrix.h"
#include "support/close.h"
#include "support/tables.h"
#include "tasks/tasks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kith_explanation *explain(const kith_model *model, const char *text, size_t row,
                                 const kith_explain_options *options)
{
    kith_table *queries = queries_of(model, text);
    kith_explanation *explanation = NULL;
    assert_ok(kith_model_explain(model, queries, row, options, &explanation, &error));
    kith_table_free(queries);
    return explanation;
}

static void an_explanation_gives_the_files_own_words(void **state)
{
    (void)state;
    const char *pets = "id,length,coat,label\n"
                       "a,1.0,short,cat\n"
                       "b,5.0,long,\n"
                       "c,NA,long,dog\n"
                       "d,9.0,long,dog\n"
                       "e,2.00,short,cat\n";
    kith_model *model = model_of(pets, NULL, &(kith_parameters){.k = 2, .scale = KITH_SCALE_NONE});
    kith_explanation *e = explain(model, "coat,length,label\nshort,1,cat\nshort,,cat\n", 1,
                                  &(kith_explain_options){.with_values = true});
    kith_table *queries = queries_of(model, pets);
    kith_explanation *none;
    assert_fails(kith_model_explain(model, queries, 5, NULL, &none, &error), KITH_ERR_ARGUMENT,
                 "no row 6");
    kith_table_free(queries);
    kith_model_free(model);

    assert_true(e->is_tied && !e->is_projected && e->n_imputed == 1 && e->n_votes == 2);
    assert_string_equal(e->query.id, "2");
    assert_null(e->query.label);
    assert_true(e->query.row == 1 && isnan(e->query.values[0]));
    assert_string_equal(e->predicted_name, "dog");
    assert_string_equal(e->votes[1].name, "cat");
    assert_string_equal(e->columns[0].name, "length");
    assert_true(e->columns[0].query.is_imputed && e->columns[0].imputed == 4);
    assert_true(e->columns[1].is_category);

    const kith_explained_neighbour *first = &e->neighbours[0], *second = &e->neighbours[1];
    assert_string_equal(first->name.id, "c");
    assert_true(first->name.row == 1 && first->name.number == 3);
    assert_true(first->vote_share == 0.5 && first->cells[0].is_imputed);
    assert_string_equal(first->cells[0].text, "NA");
    assert_string_equal(first->cells[1].text, "long");
    assert_string_equal(second->cells[0].text, "2.00");
    assert_true(second->name.values[0] == 2);
    assert_true(first->cells[1].share == 1 && second->cells[0].share == 1);
    assert_close(hypot(first->x, first->y), sqrt(2));
    assert_close(hypot(first->x - second->x, first->y - second->y), sqrt(6));
    kith_result_free(e);
}

static void sparse_rows_list_the_columns_that_they_use(void **state)
{
    (void)state;
    kith_model *model = model_of("0 2:3 5:1\n1 1:50 4:50\n", NULL, &(kith_parameters){.k = 1});
    kith_explanation *e = explain(model, "0 5:1 9:4\n", 0, NULL);
    assert_int_equal(e->n_columns, 3);
    assert_string_equal(e->columns[0].name, "index 9");
    assert_string_equal(e->columns[0].query.text, "4");
    assert_string_equal(e->neighbours[0].cells[0].text, "0");
    assert_string_equal(e->neighbours[0].cells[1].text, "3");
    assert_close(e->columns[0].share, 0.64);
    kith_result_free(e);
    kith_model_free(model);
}

/* 60 rows in which `value` is near a + b, and `kind` goes by it. */
static kith_model *noisy_model(bool with_classes, const kith_parameters *parameters)
{
    char csv[2048] = "a,b,value,kind\n";
    for (size_t i = 0; i < 60; i++) {
        size_t a = i * 37 % 61, b = i * i % 23, value = a + b + i * 13 % 31;
        snprintf(csv + strlen(csv), 32, "%zu,%zu,%zu.5,k%zu\n", a, b, value, value / 40);
    }
    kith_schema_options roles = {.label = with_classes ? "kind" : "value",
                                 .drop = (const char *[]){with_classes ? "value" : "kind", NULL},
                                 .id = "none"};
    return model_of(csv, &roles, parameters);
}

static const char noisy_queries[] = "a,b\n3.5,4\n,11\n400,9\n50.5,17\n";

static void check_explained(const kith_model *model)
{
    kith_table *queries = queries_of(model, noisy_queries);
    kith_neighbours found;
    kith_predictions *expected;
    assert_ok(kith_model_search(model, queries, NULL, &found, &error));
    assert_ok(kith_model_predict(model, queries, NULL, &expected, &error));
    for (size_t i = 0; i < expected->n_rows; i++) {
        kith_explanation *e =
            explain(model, noisy_queries, i, &(kith_explain_options){.max_columns = 1});
        if (expected->classes)
            assert_int_equal(e->predicted_class, expected->classes[i]);
        else
            assert_memory_equal(&e->predicted_value, &expected->values[i], sizeof(double));
        kith_neighbours list = kith_neighbours_of(&found, i);
        assert_true(list.k ? e->n_neighbours == list.k : e->is_outside);
        for (size_t j = 0; j < list.k; j++) {
            assert_true(e->neighbours[j].distance == list.distances[j]);
            assert_close(e->neighbours[j].cells[0].share + e->neighbours[j].other_share, 1);
        }
        kith_result_free(e);
    }
    kith_result_free(expected);
    kith_neighbours_free(&found);
    kith_table_free(queries);
}

static void explanations_agree_with_predictions(void **state)
{
    (void)state;
    const kith_parameters cases[] = {
        {.k = 4, .metric = KITH_MINKOWSKI, .p = 3},
        {.k = 30, .weighting = KITH_WEIGHTS_LINEAR, .metric = KITH_MANHATTAN},
        {.k = 60, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .weighting = KITH_WEIGHTS_LINEAR},
        {.radius = 0.7, .scale = KITH_SCALE_STANDARD, .outside = KITH_OUTSIDE_NEAREST}};
    for (size_t i = 0; i < 2 * (sizeof cases / sizeof *cases); i++) {
        kith_parameters parameters = cases[i / 2];
        parameters.balanced = i % 2;
        kith_model *model = noisy_model(i % 2, &parameters);
        check_explained(model);
        kith_model_free(model);
    }
}

static void a_query_that_cannot_be_predicted_is_still_explained(void **state)
{
    (void)state;
    kith_model *model =
        noisy_model(true, &(kith_parameters){.radius = 0.7, .outside = KITH_OUTSIDE_ERROR});
    kith_explanation *e = explain(model, noisy_queries, 2, NULL);
    assert_true(e->is_outside && e->n_neighbours == 0 && e->predicted_class == KITH_NO_CLASS);
    kith_result_free(e);
    kith_model_free(model);
}

static void a_shrunken_model_is_explained_in_its_own_columns(void **state)
{
    (void)state;
    kith_model *full = noisy_model(true, NULL);
    for (int is_pruned = 0; is_pruned < 2; is_pruned++) {
        kith_shrink_options options = {
            .size = {.n_dims = 1, .pruning = is_pruned ? KITH_PRUNE_EDIT : KITH_PRUNE_NONE},
            .parameters.k = 3};
        kith_model *small;
        kith_size_table *cost;
        assert_ok(kith_model_shrink(full, &options, &small, &cost, &error));
        kith_result_free(cost);
        assert_ok(kith_model_fit(small, NULL, &error));

        kith_explanation *e = explain(small, noisy_queries, 1, NULL);
        assert_true(e->is_projected && e->n_columns == 1 && e->n_imputed == 1);
        assert_string_equal(e->imputed_names[0], "a");
        assert_string_equal(e->columns[0].name, "pc1");
        double gap =
            strtod(e->columns[0].query.text, NULL) - strtod(e->neighbours[2].cells[0].text, NULL);
        assert_close(fabs(gap), e->neighbours[2].distance);
        kith_result_free(e);

        kith_calibration *calibration = NULL;
        if (is_pruned)
            assert_fails(kith_model_calibrate(small, 0.8, NULL, &calibration, &error),
                         KITH_ERR_DATA, "was pruned");
        else
            assert_ok(kith_model_calibrate(small, 0.8, NULL, &calibration, &error));
        kith_result_free(calibration);
        kith_model_free(small);
    }
    kith_model_free(full);
}

static void bare_arrays_can_be_explained(void **state)
{
    (void)state;
    kith_rows rows = {kith_matrix_dense((double[]){0, 0, 3, 4, 9, 9}, KITH_FLOAT64, 3, 2),
                      .targets = {(int32_t[]){0, 1, 0}, .n_classes = 2}};
    kith_rows query = {.matrix = kith_matrix_dense((double[]){3, 5}, KITH_FLOAT64, 1, 2)};
    kith_index *index;
    assert_ok(kith_index_create(&rows.matrix, NULL, &index, &error));
    kith_model view =
        kith_model_view(index, &rows, &(kith_space){0}, &(kith_parameters){.k = 1}, NULL);
    kith_queries queries;
    kith_explanation *e;
    assert_ok(kith_queries_open(&view, &query, NULL, &queries, &error));
    assert_ok(kith_queries_explain(&queries, 0, NULL, false, &e, &error));
    assert_true(e->predicted_class == 1 && e->neighbours[0].name.row == 1);
    assert_true(e->columns[0].column == 1 && e->columns[0].share == 1);
    assert_string_equal(e->neighbours[0].cells[0].text, "4");
    kith_result_free(e);
    kith_queries_close(&queries);
    kith_index_free(index);
}

static void contributions_leave_out_a_long_list_as_they_do_a_bitmap(void **state)
{
    (void)state;
    enum { N_ROWS = 40 };
    char text[1024] = "a,b,label\n";
    int64_t odd[N_ROWS / 2];
    for (int row = 0; row < N_ROWS; row++) {
        const size_t length = strlen(text);
        (void)snprintf(text + length, sizeof text - length, "%d.5,%d.5,%s\n", row * 7 % 11,
                       row * 5 % 13, row % 2 || row % 3 ? "cat" : "dog");
        odd[row / 2] = row;
    }
    kith_model *model = model_of(text, NULL, &(kith_parameters){.k = 3});
    const kith_explain_options options[] = {
        {.filter = {.excluded = odd, .excluded_starts = (int64_t[]){0, N_ROWS / 2}}},
        {.filter.allowed = (uint64_t[]){0x5555555555}},
        {.max_columns = 0}};
    kith_explanation *e[3];
    for (size_t i = 0; i < 3; i++)
        e[i] = explain(model, "a,b\n4,4\n", 0, &options[i]);
    assert_int_equal(e[0]->n_contributions, 2);
    assert_true(e[0]->baseline == e[1]->baseline && e[0]->baseline != e[2]->baseline);
    assert_true(e[0]->contributions[0].amount == e[1]->contributions[0].amount);
    for (size_t i = 0; i < 3; i++)
        kith_result_free(e[i]);
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_explanation_gives_the_files_own_words),
        cmocka_unit_test(sparse_rows_list_the_columns_that_they_use),
        cmocka_unit_test(explanations_agree_with_predictions),
        cmocka_unit_test(a_query_that_cannot_be_predicted_is_still_explained),
        cmocka_unit_test(a_shrunken_model_is_explained_in_its_own_columns),
        cmocka_unit_test(bare_arrays_can_be_explained),
        cmocka_unit_test(contributions_leave_out_a_long_list_as_they_do_a_bitmap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
