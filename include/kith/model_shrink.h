/* Smaller models, and what they cost; see docs/shrinking.md.
 *
 * A shrunken model is a kith_snapshot. If it was only edited or condensed, it holds real rows and
 * is like any other. Otherwise it holds points: its dataset's features are float32 projections or
 * centres, beside the label and any id and group. Refitting, tuning and explaining work on those.
 * Other files come in the original columns, so they are read and matched through the last four
 * functions here. kith_snapshot_add takes the original columns too. */
#ifndef KITH_MODEL_SHRINK_H
#define KITH_MODEL_SHRINK_H

#include <kith/model.h>
#include <kith/shrink.h>

typedef enum {
    KITH_PRUNE_NONE,
    KITH_PRUNE_CENTRES, /* made-up rows, without ids or groups */
    KITH_PRUNE_EDIT,
    KITH_PRUNE_CONDENSE,
    KITH_N_PRUNINGS,
} kith_pruning;

/* The name as the command spells it; NULL for a value out of range. */
KITH_API const char *kith_pruning_name(kith_pruning pruning);

/* What to shrink to: first the dimensions, then the rows. Zeroed, it leaves both as they are.
 *
 * Pruning needs classes. Projections and centres need Euclidean or cosine distance, and a model
 * that does not hold points already. Centres of sparse rows need a projection. */
typedef struct {
    size_t n_dims;   /* or 0 */
    double variance; /* in place of n_dims, the share to keep, up to 1; or 0 */
    kith_projection_kind projection;
    kith_pruning pruning;
    size_t n_rows;    /* centres: how many; or 0 */
    double row_share; /* centres: in place of n_rows, up to 1 */
} kith_size;

typedef struct {
    /* Of the full model, with the seed and the run. For a saved one, those that were asked. */
    kith_model_options model;
    bool keeps_k; /* or else k is chosen again, and the weighting if `model` leaves it open */
    /* Rows to validate on, matched to the dataset as a test set. If NULL, rows are held out while
     * the cost is measured: they take no part in that scaling, shrinking or choosing. */
    const kith_dataset *validation;
    double holdout; /* their share; 0 for a fifth, but no more than about 5,000 rows */
} kith_shrink_options;

/* A model and how it does on the validation rows. */
typedef struct {
    kith_size size; /* that makes it; zeroed for the full model */
    size_t n_rows, n_dims, file_bytes;
    kith_model_options applied;
    double predict_seconds; /* for all validation rows: the one figure that varies between runs */
    double score; /* accuracy, balanced if the votes are, or R²; NaN without validation */
    double loss;  /* the full model's score minus this one, in points (hundredths) */
} kith_size_trial;

typedef struct {
    size_t
        n_validation; /* 0 for a dataset that is unlabelled, pruned, or too small to spare a row */
    kith_size_trial full;
    kith_size_trial *trials;
    size_t n_trials;
    kith_notes notes;
} kith_size_table;

/* Makes a shrunken model from all rows of `dataset`; `name` is for messages. `cost` gets one
 * trial, whose rows, dimensions, bytes and settings are those of `*shrunken`, as the full model's
 * are those of all rows. Release it with kith_size_table_free. */
KITH_API kith_status kith_dataset_shrink(const kith_dataset *dataset, const kith_size *size,
                                         const kith_shrink_options *options, const char *name,
                                         kith_snapshot **shrunken, kith_size_table *cost,
                                         kith_error *error);

/* Tries a ladder of sizes that suits the dataset, largest file first. `like` may be NULL; its
 * `projection`, and its `pruning` if it has one, are those to try. Rows and bytes are scaled up to
 * what all rows would give. To get one of the models, pass its size to kith_dataset_shrink. */
KITH_API kith_status kith_dataset_try_sizes(const kith_dataset *dataset, const kith_size *like,
                                            const kith_shrink_options *options,
                                            kith_size_table *table, kith_error *error);
KITH_API void kith_size_table_free(kith_size_table *table);

/* The trial with the smallest file among those that lose at most `max_loss` points and are smaller
 * than the full model, or NULL. */
KITH_API const kith_size_trial *kith_size_table_pick(const kith_size_table *table, double max_loss);

/* How a model was shrunk. Zeroed, it was not. */
typedef struct {
    bool is_shrunken;
    bool holds_points; /* projections or centres, in place of the original values */
    bool is_projected;
    kith_projection_kind projection;
    double variance; /* the share that PCA kept */
    kith_pruning pruning;
    size_t n_rows_before, n_features_before;
} kith_shrinkage;

KITH_API kith_shrinkage kith_snapshot_shrinkage(const kith_snapshot *snapshot);

/* These four serve any training dataset, so use them wherever that may be a saved model's.
 *
 * The dataset whose table has the original columns: `training` itself, unless it holds points.
 * That table is the kith_table_options.like for other files. */
KITH_API const kith_dataset *kith_dataset_original(const kith_dataset *training);

/* As kith_dataset_match_queries, _next and _test, which refuse a dataset of points.
 * Rows that are matched to points are projected at once. No column of their table is then a
 * feature, so they are described as having none. */
KITH_API kith_status kith_dataset_admit_queries(const kith_dataset *training,
                                                const kith_table *table, kith_dataset **queries,
                                                kith_error *error);
KITH_API kith_status kith_dataset_admit_next(kith_dataset *earlier, const kith_table *part,
                                             kith_dataset **queries, kith_error *error);
KITH_API kith_status kith_dataset_admit_test(const kith_dataset *training, const kith_table *table,
                                             const kith_table *labels, kith_dataset **test,
                                             kith_error *error);

#endif
