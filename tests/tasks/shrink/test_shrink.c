#include "model/scene.h"

#include "base/random.h"
#include "model/snapshot.h"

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

static bool append(void *context, const void *bytes, size_t n_bytes)
{
    kith_pack_bytes(context, bytes, n_bytes);
    return true;
}

/* Replaces a snapshot by what its file gives, and returns that file's length. */
static size_t reload(scene *s, kith_snapshot **snapshot)
{
    kith_packer file = {0};
    assert_ok(kith_snapshot_write(*snapshot, append, &file, &s->error));
    kith_snapshot_free(*snapshot);
    assert_ok(kith_snapshot_parse(file.bytes, file.n_bytes, "m", snapshot, &s->error));
    free(file.bytes);
    return file.n_bytes;
}

static const kith_shrink_options textbook = {.model = {.k = 3}, .keeps_k = true};

static kith_snapshot *shrink(scene *s, const kith_dataset *dataset, kith_size size,
                             kith_shrink_options options)
{
    kith_snapshot *snapshot;
    kith_size_table cost;
    if (kith_dataset_shrink(dataset, &size, &options, "m", &snapshot, &cost, &s->error))
        fail_msg("%s", s->error.message);
    assert_int_equal(reload(s, &snapshot), cost.trials->file_bytes);
    assert_int_equal(snapshot->dataset->n_rows, cost.trials->n_rows);
    kith_size_table_free(&cost);
    return snapshot;
}

static kith_neighbours search(scene *s, const kith_snapshot *snapshot, const char *csv)
{
    kith_model *model;
    kith_dataset *queries;
    kith_neighbours found;
    assert_ok(kith_model_restore(snapshot, NULL, &model, &s->error));
    assert_ok(
        kith_dataset_admit_queries(snapshot->dataset, scene_table(s, csv), &queries, &s->error));
    assert_ok(kith_model_search(model, queries, &found, &s->error));
    kith_dataset_free(queries);
    kith_model_free(model);
    return found;
}

static void with_all_dimensions_the_neighbours_stay(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 10), (kith_dataset_options){0}));
    assert_ok(scene_fit(s, textbook.model));
    kith_snapshot *snapshot = shrink(s, s->training, (kith_size){.n_dims = N_AXES}, textbook);
    const char *queries = "seen,weight,colour,size\n2020-03-09,,BLUE,1500\n2020-03-01,7,,20\n";
    kith_neighbours expected, found = search(s, snapshot, queries);
    assert_ok(scene_queries(s, queries));
    assert_ok(kith_model_search(s->model, s->other, &expected, &s->error));
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(found.rows[i], expected.rows[i]);
        assert_true(fabs(found.distances[i] - expected.distances[i]) < 1e-5);
    }
    kith_neighbours_free(&found);
    kith_neighbours_free(&expected);

    kith_dataset *other;
    const kith_table *far = scene_table(s, "seen,weight,colour,size\n2020-03-09,1,pink,99999\n");
    assert_int_not_equal(kith_dataset_match_queries(snapshot->dataset, far, &other, NULL), KITH_OK);
    assert_ok(kith_dataset_admit_queries(snapshot->dataset, far, &other, &s->error));
    assert_noted(other, "99999 is far outside");
    assert_noted(other, "pink");
    kith_dataset *next;
    assert_ok(kith_dataset_admit_next(other, far, &next, &s->error));
    assert_memory_equal(next->matrix.values, other->matrix.values, sizeof(float[N_AXES]));
    kith_dataset_free(next);
    kith_dataset_free(other);
    far = scene_table(s, "seen,weight,colour,size\n2020-03-09,1,red,1e300\n");
    assert_refused(s, kith_dataset_admit_queries(snapshot->dataset, far, &other, &s->error),
                   "line 2: a value is too large");
    far = scene_table(s, "seen,weight,colour,size\n5,1,red,1\n");
    assert_refused(s, kith_dataset_admit_queries(snapshot->dataset, far, &other, &s->error),
                   "it holds dates");
    kith_snapshot_free(snapshot);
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
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 10), (kith_dataset_options){0}));
    const char *more = "y,colour,id,size,weight,seen\nnew,red,z,1234,5,2020-03-20\n";
    for (const kith_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++) {
        kith_snapshot *first = shrink(s, s->training, *size, textbook), *second;
        size_t n_rows = first->dataset->n_rows;
        bool has_ids = first->dataset->id_column != KITH_NO_COLUMN;
        assert_int_equal(has_ids, size->pruning != KITH_PRUNE_CENTRES);
        assert_int_equal(n_rows < N_ROWS, size->pruning != KITH_PRUNE_NONE);
        kith_notes notes;
        assert_ok(kith_snapshot_add(first, scene_table(s, more), NULL, &second, &notes, &s->error));
        kith_notes_free(&notes);
        kith_snapshot_free(first);

        kith_model *refitted;
        assert_ok(kith_model_create(second->dataset, &second->asked, &refitted, &s->error));
        assert_ok(kith_snapshot_create(refitted, "m", &first, &s->error));
        kith_model_free(refitted);
        kith_snapshot_free(second);
        reload(s, &first);
        kith_neighbours found = search(s, first, more);
        assert_int_equal(found.rows[0], n_rows);
        assert_true(found.distances[0] == 0);
        assert_string_equal(first->dataset->class_names[first->dataset->classes[n_rows]], "new");
        kith_neighbours_free(&found);

        kith_shrinkage how = kith_snapshot_shrinkage(first);
        assert_true(how.is_shrunken && how.n_rows_before == N_ROWS && how.n_features_before == 4);
        assert_int_equal(how.pruning, size->pruning);
        assert_int_equal(how.is_projected, size->n_dims || size->variance > 0);
        assert_int_equal(how.holds_points, how.is_projected || !has_ids);
        kith_snapshot_free(first);
    }
}

static void a_condensed_model_knows_all_its_training_rows(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 10), (kith_dataset_options){0}));
    kith_shrink_options options = {.model = {.k = 1}, .keeps_k = true};
    for (size_t n_dims = 0; n_dims <= 3; n_dims += 3) {
        kith_size size = {n_dims, .pruning = KITH_PRUNE_CONDENSE};
        kith_snapshot *snapshot = shrink(s, s->training, size, options);
        kith_model *model;
        kith_dataset *test;
        kith_evaluation result;
        assert_ok(kith_model_restore(snapshot, NULL, &model, &s->error));
        assert_ok(kith_dataset_admit_test(snapshot->dataset, s->tables[0], NULL, &test, &s->error));
        assert_ok(kith_model_evaluate(model, test, &result, &s->error));
        assert_int_equal(result.classification.n_correct, N_ROWS);
        assert_true(result.n_train < N_ROWS / 2);
        kith_evaluation_free(&result);
        kith_dataset_free(test);
        kith_model_free(model);
        kith_snapshot_free(snapshot);
    }
}

/* Condensing rows that it has seen would score 1 on them. */
static void random_labels_validate_at_chance(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 1), (kith_dataset_options){0}));
    kith_shrink_options options = {.model = {.k = 1}, .keeps_k = true, .holdout = 0.5};
    kith_snapshot *snapshot;
    kith_size_table cost;
    assert_ok(kith_dataset_shrink(s->training, &(kith_size){.pruning = KITH_PRUNE_CONDENSE},
                                  &options, "m", &snapshot, &cost, &s->error));
    assert_int_equal(cost.n_validation, N_ROWS / 2);
    assert_true(cost.trials->score > 0.15 && cost.trials->score < 0.5);
    kith_size_table_free(&cost);
    kith_snapshot_free(snapshot);
}

static void k_is_chosen_again(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 1000), (kith_dataset_options){0}));
    kith_size size = {.pruning = KITH_PRUNE_CENTRES, .n_rows = 9};
    kith_shrink_options options = {.model = {.k = 25}};
    kith_snapshot *snapshot = shrink(s, s->training, size, options);
    assert_in_range(snapshot->applied.k, 1, 4);
    kith_snapshot_free(snapshot);
    options.keeps_k = true;
    kith_size_table cost;
    assert_refused(
        s, kith_dataset_shrink(s->training, &size, &options, "m", &snapshot, &cost, &s->error),
        "k is 25, but shrinking leaves 9 rows");
}

static void the_table_foretells_what_its_sizes_give(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(N_ROWS, 20), (kith_dataset_options){0}));
    const kith_shrink_options options = {.model.choose = KITH_CHOOSE_ALL};
    kith_size_table table, cost;
    kith_snapshot *snapshot;
    assert_ok(kith_dataset_try_sizes(s->training, NULL, &options, &table, &s->error));
    assert_true(table.n_trials > 10);
    for (size_t i = 1; i < table.n_trials; i++)
        assert_true(table.trials[i].file_bytes <= table.trials[i - 1].file_bytes);
    assert_null(kith_size_table_pick(&table, -100));
    assert_ptr_equal(kith_size_table_pick(&table, 100), &table.trials[table.n_trials - 1]);
    const kith_size_trial *best = kith_size_table_pick(&table, 10);
    assert_true(best->loss <= 10 && best->score >= table.full.score - 0.1 - 1e-9);
    assert_ok(
        kith_dataset_shrink(s->training, &best->size, &options, "m", &snapshot, &cost, &s->error));
    assert_true(cost.trials->score == best->score);
    assert_in_range(cost.trials->file_bytes, best->file_bytes * 8 / 10, best->file_bytes * 12 / 10);
    kith_snapshot_free(snapshot);

    assert_ok(scene_fit(s, options.model));
    assert_ok(kith_snapshot_create(s->model, "m", &snapshot, &s->error));
    assert_in_range(reload(s, &snapshot), table.full.file_bytes - 9, table.full.file_bytes + 9);
    kith_snapshot_free(snapshot);
    kith_size_table_free(&table);
    kith_size_table_free(&cost);
}

static void refuse(scene *s, const kith_dataset *dataset, kith_size size, kith_metric metric,
                   const char *part_of_message)
{
    kith_snapshot *snapshot;
    kith_size_table cost;
    kith_shrink_options options = {.model = {.k = 1, .metric = metric}};
    assert_refused(s,
                   kith_dataset_shrink(dataset, &size, &options, "m", &snapshot, &cost, &s->error),
                   part_of_message);
    assert_null(snapshot);
}

static void what_cannot_be_shrunk_is_said(void **state)
{
    scene *s = *state;
    const kith_size centres = {.pruning = KITH_PRUNE_CENTRES, .row_share = 0.5};
    assert_ok(scene_train(s, make_csv(40, 10), (kith_dataset_options){0}));
    refuse(s, s->training, centres, KITH_MANHATTAN, "not manhattan");
    refuse(s, s->training, (kith_size){.n_dims = 7}, KITH_EUCLIDEAN, "more than the 6");
    kith_snapshot *points = shrink(s, s->training, (kith_size){.n_dims = 2}, textbook);
    refuse(s, points->dataset, centres, KITH_EUCLIDEAN, "holds projections or centres already");
    kith_snapshot *fewer =
        shrink(s, points->dataset, (kith_size){.pruning = KITH_PRUNE_CONDENSE}, textbook);
    assert_true(kith_snapshot_shrinkage(fewer).is_projected);
    kith_snapshot_free(points);
    kith_snapshot_free(fewer);

    assert_ok(scene_train(s, "x,y\n1,0.5\n2,1.5\n", (kith_dataset_options){0}));
    refuse(s, s->training, centres, KITH_EUCLIDEAN, "only --dims");
    assert_ok(scene_train(s, "1 1:1 3:2\n0 2:1\n", (kith_dataset_options){0}));
    refuse(s, s->training, centres, KITH_EUCLIDEAN, "is sparse");
    assert_ok(scene_train(s, "x,y\n1,a\n5,b\n2,c\n9,d\n", (kith_dataset_options){0}));
    refuse(s, s->training, (kith_size){.pruning = KITH_PRUNE_EDIT}, KITH_EUCLIDEAN, "no row");
}

static void sparse_rows_are_projected_at_any_width(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "1 1:1 3:2\n0 2:1\n1 1:2 3:2\n", (kith_dataset_options){0}));
    kith_shrink_options options = {.model = {.k = 1, .metric = KITH_COSINE}, .keeps_k = true};
    kith_snapshot *snapshot = shrink(s, s->training, (kith_size){.n_dims = 2}, options), *larger;
    const char *wider = "0 2:5 9:1\n";
    kith_neighbours found = search(s, snapshot, wider);
    assert_true(found.rows[0] == 1 && found.distances[0] < 1e-6);
    kith_neighbours_free(&found);
    kith_notes notes;
    assert_ok(kith_snapshot_add(snapshot, scene_table(s, wider), NULL, &larger, &notes, &s->error));
    assert_int_equal(larger->dataset->n_features, 2);
    kith_notes_free(&notes);
    kith_snapshot_free(snapshot);
    kith_snapshot_free(larger);
}

static void the_recall_of_lsh_is_saved(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, make_csv(20, 10), (kith_dataset_options){0}));
    assert_ok(scene_fit(s, (kith_model_options){.k = 1, .algorithm = KITH_LSH, .recall = 0.8}));
    kith_snapshot *snapshot;
    assert_ok(kith_snapshot_create(s->model, "m", &snapshot, &s->error));
    reload(s, &snapshot);
    assert_true(snapshot->asked.recall == 0.8 && snapshot->applied.recall == 0.8);
    kith_snapshot_free(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(with_all_dimensions_the_neighbours_stay),
        scene_test(rows_can_be_added_and_the_model_refitted),
        scene_test(a_condensed_model_knows_all_its_training_rows),
        scene_test(random_labels_validate_at_chance),
        scene_test(k_is_chosen_again),
        scene_test(the_table_foretells_what_its_sizes_give),
        scene_test(what_cannot_be_shrunk_is_said),
        scene_test(sparse_rows_are_projected_at_any_width),
        scene_test(the_recall_of_lsh_is_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
