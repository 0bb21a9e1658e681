#include "base/matrix.h"
#include "insight/close.h"

#include <kith/insight.h>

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
    assert_int_equal(
        kith_audit_labels(&lists, &(kith_targets){classes, 2, NULL}, NULL, of_classes, NULL), 0);
    assert_int_equal(
        kith_audit_labels(&lists, &(kith_targets){.values = values}, NULL, of_values, NULL), 0);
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

static void conflicting_duplicates_come_first(void **state)
{
    (void)state;
    const double places[] = {1, 2, NAN, 2, 1, 7, 2, NAN};
    kith_matrix rows = kith_matrix_dense(places, KITH_FLOAT64, 8, 1);
    kith_targets targets = {(int32_t[]){0, 0, 0, 0, 0, 0, 0, 1}, 2, NULL};
    kith_duplicates found;
    assert_int_equal(kith_audit_duplicates(&rows, &targets, NULL, &found, NULL), KITH_OK);
    assert_true(found.n_groups == 3 && found.n_conflicting == 1);
    assert_memory_equal(found.starts, ((size_t[]){0, 2, 5, 7}), 4 * sizeof(size_t));
    assert_memory_equal(found.rows, ((size_t[]){2, 7, 1, 3, 6, 0, 4}), 7 * sizeof(size_t));
    kith_duplicates_free(&found);
    assert_int_equal(kith_audit_duplicates(&rows, NULL, NULL, &found, NULL), KITH_OK);
    assert_true(found.n_conflicting == 0 && found.rows[0] == 1);
    kith_duplicates_free(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_wrong_target_is_suspect),
        cmocka_unit_test(outliers_rank_by_mean_distance),
        cmocka_unit_test(conflicting_duplicates_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
