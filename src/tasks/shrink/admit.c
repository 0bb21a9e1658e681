/* Matching other files to a model of points: their columns to the original ones, and their labels
 * to the model's. */
#include <kith/stream.h>

#include "tasks/shrink/intake.h"
#include "transform/projection.h"
#include "table/place.h"

typedef enum { AS_QUERIES, AS_TEST, AS_ADDITION } purpose;

const kith_dataset *kith_dataset_original(const kith_dataset *training)
{
    const kith_intake *intake = kith_dataset_intake(training);
    return intake ? intake->original->dataset : training;
}

/* Far values show only in the original columns, whose ranges stand in for the training rows. */
static void note_far_values(const kith_intake *intake, kith_dataset *rows)
{
    const kith_scaling *scaling = &intake->original->scaling;
    kith_model outline = {
        .training.dataset = intake->original->dataset,
        .options = {.metric = intake->projector->is_cosine ? KITH_COSINE : KITH_EUCLIDEAN,
                    .scale = KITH_SCALE_NONE},
        .scaling = *scaling,
        .rows = kith_matrix_dense(intake->ranges, KITH_FLOAT64, 2, scaling->n_features)};
    for (size_t i = 0; i < scaling->n_features; i++)
        if (scaling->weights[i] != 1)
            outline.options.scale = KITH_SCALE_STANDARD;
    kith_notes notes;
    /* Sparse rows that are wider than the original ones are refused, and go without. */
    rows->notebook.lost_note |=
        kith_model_note_far_values(&outline, rows, &notes, NULL) == KITH_ERR_MEMORY;
    for (size_t i = 0; i < notes.n_items; i++)
        kith_dataset_note(rows, notes.items[i].kind, "%s", notes.items[i].text);
    kith_notes_free(&notes);
}

/* A message about a dimension can name the row, but no column. */
static bool forget_features(kith_dataset *rows, size_t n_dims)
{
    while (rows->n_features > 0)
        kith_vocabulary_free(&rows->features[--rows->n_features].levels);
    free(rows->is_category);
    free(rows->features);
    rows->is_category = NULL;
    rows->features = kith_allocate(n_dims, sizeof *rows->features);
    for (size_t i = 0; rows->features && i < n_dims; i++)
        rows->features[i] = (kith_feature){.column = KITH_WHOLE};
    return rows->features != NULL;
}

/* Takes rows that were matched to the original columns, and leaves none behind if it fails. */
static kith_status turn_into_points(const kith_dataset *training, kith_dataset **matched,
                                    kith_error *error)
{
    const kith_intake *intake = kith_dataset_intake(training);
    kith_dataset *rows = *matched;
    if (!rows->is_addition)
        note_far_values(intake, rows);
    kith_subset all = kith_subset_all(rows);
    kith_status status = kith_intake_project(intake, &all, NULL, &rows->matrix, error);
    free(rows->storage);
    rows->storage = (void *)rows->matrix.values;
    rows->training = training;
    if (!status && (rows->notebook.lost_note || !forget_features(rows, rows->matrix.n_columns)))
        status = kith_dataset_no_memory(rows, error);
    if (status) {
        kith_dataset_free(rows);
        *matched = NULL;
    }
    return status;
}

static kith_status admit(const kith_dataset *training, const kith_table *table,
                         const kith_table *labels, purpose goal, kith_dataset **out,
                         kith_error *error)
{
    kith_status status = kith_dataset_start(table, out, error);
    if (status)
        return status;
    const kith_dataset *original = kith_dataset_original(training);
    kith_dataset *rows = *out;
    rows->task = training->task;
    rows->is_addition = goal == AS_ADDITION;
    rows->training = original;
    status = kith_dataset_match_columns(rows, error);
    if (!status && goal == AS_TEST)
        status = kith_dataset_check_labelled(training, error);
    /* A missing label column is the original table's to name. */
    rows->training = labels || rows->label_column != KITH_NO_COLUMN ? training : original;
    if (!status && goal != AS_QUERIES && !training->for_search)
        status = kith_dataset_read_targets(rows, labels, error);
    rows->training = original;
    status = kith_dataset_finish(status, out, error);
    return status ? status : turn_into_points(training, out, error);
}

kith_status kith_dataset_admit_queries(const kith_dataset *training, const kith_table *table,
                                       kith_dataset **queries, kith_error *error)
{
    return kith_dataset_intake(training)
               ? admit(training, table, NULL, AS_QUERIES, queries, error)
               : kith_dataset_match_queries(training, table, queries, error);
}

kith_status kith_dataset_admit_next(kith_dataset *earlier, const kith_table *part,
                                    kith_dataset **queries, kith_error *error)
{
    const kith_dataset *training = earlier->training;
    earlier->training = kith_dataset_original(training);
    kith_status status = kith_dataset_match_next(earlier, part, queries, error);
    earlier->training = training;
    return status || !kith_dataset_intake(training) ? status
                                                    : turn_into_points(training, queries, error);
}

kith_status kith_dataset_admit_test(const kith_dataset *training, const kith_table *table,
                                    const kith_table *labels, kith_dataset **test,
                                    kith_error *error)
{
    return kith_dataset_intake(training)
               ? admit(training, table, labels, AS_TEST, test, error)
               : kith_dataset_match_test(training, table, labels, test, error);
}

kith_status kith_dataset_admit_addition(const kith_dataset *training, const kith_table *table,
                                        const kith_table *labels, kith_dataset **addition,
                                        kith_error *error)
{
    return kith_dataset_intake(training)
               ? admit(training, table, labels, AS_ADDITION, addition, error)
               : kith_dataset_match_addition(training, table, labels, addition, error);
}
