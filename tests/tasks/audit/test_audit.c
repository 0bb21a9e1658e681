#include "base/matrix.h"
#include "support/close.h"
#include "support/tables.h"
#include "tasks/audit/audit.h"
#include "tasks/explain/explain.h"

enum { N = 40, K = 6 };

/* Rows on a line, of which the last lies far off. */
static kith_neighbours line_lists(void)
{
    static int64_t rows[N * K];
    static double distances[N * K];
    double places[N];
    for (size_t i = 0; i < N; i++)
        places[i] = i + 1 < N ? (double)i : 100;
    kith_matrix matrix = kith_matrix_dense(places, KITH_FLOAT64, N, 1);
    kith_index *index;
    assert_int_equal(kith_index_create(&matrix, NULL, &index, NULL), KITH_OK);
    assert_int_equal(kith_index_search(index, NULL, K, NULL, rows, distances, NULL), KITH_OK);
    kith_index_free(index);
    return (kith_neighbours){N, K, NULL, rows, distances};
}

static void only_the_wrong_target_is_suspect(void **state)
{
    (void)state;
    kith_neighbours lists = line_lists();
    int32_t classes[N];
    double values[N];
    for (size_t i = 0; i < N; i++) {
        classes[i] = i == 9 ? 0 : 1;
        values[i] = i == 9 ? 500 : (double)i;
    }
    kith_label_check of_classes[N], of_values[N];
    assert_int_equal(kith_audit_labels(&lists, 0, &(kith_targets){classes, .n_classes = 2},
                                       lists.n_queries, NULL, of_classes, NULL),
                     0);
    assert_int_equal(kith_audit_labels(&lists, 0, &(kith_targets){.values = values},
                                       lists.n_queries, NULL, of_values, NULL),
                     0);
    for (size_t i = 0; i < N; i++) {
        assert_int_equal(of_classes[i].is_suspect, i == 9);
        assert_int_equal(of_classes[i].suggested_class, 1);
        assert_int_equal(of_values[i].is_suspect, i == 9);
    }
    assert_close(of_classes[9].score, 1);
    assert_close(of_classes[10].score, 6.0 / 21);
    assert_close(of_classes[10].suggested_share, 15.0 / 21);
    assert_close(of_values[9].suggested_value, 9);
}

static void outliers_rank_by_mean_distance(void **state)
{
    (void)state;
    kith_neighbours lists = line_lists();
    double scores[N];
    size_t order[N];
    kith_audit_outliers(&lists, scores);
    assert_close(scores[20], 2);
    assert_close(scores[N - 1], 64.5);
    scores[1] = NAN;
    assert_int_equal(kith_rank_scores(scores, NULL, N, order, NULL), KITH_OK);
    assert_true(order[0] == N - 1 && order[1] == 0 && order[2] == N - 2 && order[N - 1] == 1);
}

static void assert_groups(const kith_model *model, size_t n_conflicting, const size_t *rows)
{
    kith_arena memory = {0};
    kith_audit found = {.n_rows = model->rows.matrix.n_rows};
    assert_ok(kith_audit_duplicates(&(kith_namer){model, false, &memory}, SIZE_MAX, NULL, &found,
                                    &error));
    assert_true(found.n_groups == 3 && found.total_duplicates == 4);
    assert_int_equal(found.total_conflicting, n_conflicting);
    for (size_t i = 0; i < found.n_groups; i++) {
        assert_int_equal(found.groups[i].is_conflicting, i < n_conflicting);
        for (size_t j = 0; j < found.groups[i].n_rows; j++)
            assert_int_equal(found.groups[i].rows[j].row, *rows++);
    }
    kith_arena_release(&memory);
}

static void conflicting_duplicates_come_first(void **state)
{
    (void)state;
    const double places[] = {1, 2, NAN, 2, 1, 7, 2, NAN};
    kith_model model = {.rows.matrix = kith_matrix_dense(places, KITH_FLOAT64, 8, 1)};
    assert_groups(&model, 0, (size_t[]){1, 3, 6, 0, 4, 2, 7});
    model.rows.targets = (kith_targets){(int32_t[]){0, 0, 0, 0, 0, 0, 0, 1}, .n_classes = 2};
    assert_groups(&model, 1, (size_t[]){2, 7, 1, 3, 6, 0, 4});
}

static void an_audit_names_its_rows(void **state)
{
    (void)state;
    const char *csv = "id,x,label\np,1,a\nq,2,a\nr,2,b\ns,3,a\nt,4,a\nu,4,a\nv,4,a\nw,90,a\n";
    for (int for_search = 0; for_search < 2; for_search++) {
        kith_model *model = model_of(csv, &(kith_schema_options){.for_search = for_search},
                                     &(kith_parameters){.k = 1});
        kith_audit *audit;
        kith_audit_options options = {.max_listed = 1, .with_values = true};
        assert_ok(kith_model_audit(model, &options, &audit, &error));
        kith_model_free(model);
        assert_true(audit->n_neighbours == 7 && audit->total_groups == 2);
        assert_true(audit->total_duplicates == 3 && audit->n_groups == 1);
        assert_true(audit->n_outliers == 1 && audit->n_labels == !for_search);
        assert_string_equal(audit->outliers[0].name.id, "w");
        assert_true(audit->outliers[0].name.values[0] == 90);
        assert_string_equal(audit->outliers[0].nearest[0].id, "t");
        assert_string_equal(audit->groups[0].rows[1].id, for_search ? "u" : "r");
        if (!for_search) {
            assert_string_equal(audit->labels[0].name.id, "r");
            assert_string_equal(audit->labels[0].suggested_name, "a");
        }
        kith_result_free(audit);
    }
}

static void bare_arrays_can_be_audited(void **state)
{
    (void)state;
    kith_rows rows = {kith_matrix_dense((double[]){1, 2, 3, 4, 50}, KITH_FLOAT64, 5, 1),
                      .targets = {(int32_t[]){0, 1, 0, 0, 0}, .n_classes = 2}};
    kith_index *index;
    assert_ok(kith_index_create(&rows.matrix, NULL, &index, &error));
    kith_model view =
        kith_model_view(index, &rows, &(kith_space){0}, &(kith_parameters){.k = 1}, NULL);
    kith_audit *audit;
    assert_ok(kith_model_audit(&view, NULL, &audit, &error));
    assert_true(audit->n_labels == 1 && audit->labels[0].name.row == 1);
    assert_true(audit->n_outliers == 5 && audit->outliers[0].name.row == 4);
    kith_result_free(audit);
    kith_index_free(index);
}

static void an_audit_needs_an_index_and_two_rows(void **state)
{
    (void)state;
    kith_model *model = model_of("x,y\n1,2\n", &(kith_schema_options){.for_search = true}, NULL);
    kith_audit *audit;
    assert_fails(kith_model_audit(model, NULL, &audit, &error), KITH_ERR_ARGUMENT, "fitted");
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_fails(kith_model_audit(model, NULL, &audit, &error), KITH_ERR_DATA, "one row");
    assert_null(audit);
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_wrong_target_is_suspect),
        cmocka_unit_test(outliers_rank_by_mean_distance),
        cmocka_unit_test(conflicting_duplicates_come_first),
        cmocka_unit_test(an_audit_names_its_rows),
        cmocka_unit_test(bare_arrays_can_be_audited),
        cmocka_unit_test(an_audit_needs_an_index_and_two_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
