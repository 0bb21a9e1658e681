/* Learning from tables.
 *
 * A dataset is a table whose columns have roles: features, a label and an id. A model is a
 * dataset, an index of it and a way to vote. Each borrows what it was made from, which must
 * outlive it. Messages count rows and columns from 1, and name the command's flags. */
#ifndef KITH_MODEL_H
#define KITH_MODEL_H

#include <kith/table.h>
#include <kith/tune.h>

#define KITH_NO_COLUMN SIZE_MAX

typedef enum { KITH_TASK_AUTO, KITH_CLASSIFY, KITH_REGRESS, KITH_N_TASKS } kith_task;

/* What a query with no row inside the radius gets. */
typedef enum {
    KITH_OUTSIDE_EMPTY,   /* KITH_NO_CLASS or NaN */
    KITH_OUTSIDE_NEAREST, /* the target of the nearest row */
    KITH_OUTSIDE_ERROR,
    KITH_N_OUTSIDE_RULES,
} kith_outside;

/* Names as the command spells them; NULL for a value out of range. */
KITH_API const char *kith_task_name(kith_task task);
KITH_API const char *kith_outside_name(kith_outside outside);

typedef enum {
    KITH_CHOICE,  /* what was chosen for the user, with the flag that overrides it */
    KITH_WARNING, /* data was left out, merged or not recognised: show this even when quiet */
} kith_note_kind;

/* A sentence for the user. */
typedef struct {
    kith_note_kind kind;
    char *text;
} kith_note;

typedef struct {
    size_t n_items;
    kith_note *items;
} kith_notes;

/* For notes that a call hands over; a dataset frees its own. */
KITH_API void kith_notes_free(kith_notes *notes);

/* Finds the columns in `list`, in its order. Each is a name, a number from 1 or "last", and commas
 * separate them. Messages start with `flag`. `*columns` is the caller's to free(). */
KITH_API kith_status kith_columns_find(const kith_table *table, const char *flag, const char *list,
                                       size_t **columns, size_t *n_columns, kith_error *error);

typedef struct kith_dataset kith_dataset;

/* A column is a name, a number from 1, or "last". NULL leaves the choice to Kith. */
typedef struct {
    const char *label;
    const char *id;                 /* or "none" */
    const char *drop, *categorical; /* columns, separated by commas */
    const char *group;              /* no feature: rows that agree in it are never split up */
    const kith_table *labels;       /* one column that holds the labels, as for IDX and NPY */
    const kith_table *queries;      /* read in this call alone: the column it lacks is the label */
    kith_task task;
    bool for_search;  /* a label is optional and only set aside; every row is kept */
    bool coordinates; /* the features are latitude and longitude alone, as haversine needs */
} kith_dataset_options;

/* Gives roles to the columns of a training table. Rows without a label are left out. */
KITH_API kith_status kith_dataset_create(const kith_table *table,
                                         const kith_dataset_options *options,
                                         kith_dataset **dataset, kith_error *error);

/* Reads all rows of `table` as queries for `training`. Columns match by name where both tables
 * have names, and otherwise by position. */
KITH_API kith_status kith_dataset_match_queries(const kith_dataset *training,
                                                const kith_table *table, kith_dataset **queries,
                                                kith_error *error);

/* Likewise for rows to be scored. Their labels are in `labels`, or in `table` if that is NULL,
 * and rows without one are left out. */
KITH_API kith_status kith_dataset_match_test(const kith_dataset *training, const kith_table *table,
                                             const kith_table *labels, kith_dataset **test,
                                             kith_error *error);
KITH_API void kith_dataset_free(kith_dataset *dataset);

/* Its pointers last as long as the dataset. */
typedef struct {
    const kith_table *table;
    size_t n_rows, n_features;
    size_t label_column, id_column; /* of the dataset's own table, from 0, or KITH_NO_COLUMN */
    kith_task task;                 /* KITH_TASK_AUTO only for search */
    /* The training classes in ascending order, and in a test set then those new in it. */
    size_t n_classes;
    const char *const *class_names;
    kith_notes notes;
} kith_dataset_info;

KITH_API kith_dataset_info kith_dataset_describe(const kith_dataset *dataset);

typedef enum {
    KITH_ROLE_LEFT_OUT,
    KITH_ROLE_NUMBER,
    KITH_ROLE_CATEGORY,
    KITH_ROLE_LABEL,
    KITH_ROLE_ID,
    KITH_ROLE_GROUP,
    KITH_N_ROLES,
} kith_role;

KITH_API const char *kith_role_name(kith_role role);

/* Writes the role of each column of the dataset's table. */
KITH_API void kith_dataset_roles(const kith_dataset *dataset, kith_role *roles);

/* What a row of the table is called if there is no id column: its number from 1, which in a saved
 * model stays the same while other rows come and go. */
KITH_API uint64_t kith_dataset_row_number(const kith_dataset *dataset, size_t table_row);

typedef struct kith_model kith_model;

/* The settings that can be left to Kith, as bits. */
enum {
    KITH_CHOOSE_K = 1,
    KITH_CHOOSE_METRIC = 2,
    KITH_CHOOSE_SCALE = 4,
    KITH_CHOOSE_WEIGHTING = 8,
    KITH_CHOOSE_ALL = 15,
};

/* These options are never NULL: give k, a radius or `choose`. */
typedef struct {
    /* What kith_choose is to settle from the training rows, in place of the fields below. If it is
     * not 0, it includes KITH_CHOOSE_K. */
    unsigned choose;
    uint64_t seed; /* of that choice */
    size_t k;      /* 0 to go by the radius */
    double radius; /* inclusive */
    kith_outside outside;
    kith_weighting weighting;
    kith_ties ties;
    bool balanced;      /* each class's rows together have the same say */
    kith_metric metric; /* haversine takes degrees and gives kilometres */
    double p;
    kith_scale scale; /* KITH_SCALE_AUTO is none for search, IDX and NPY */
    kith_algorithm algorithm;
    double recall;       /* for KITH_LSH, which also takes the seed; 0 for 0.95 */
    size_t memory_bytes; /* as in kith_index_options */
    size_t n_features;   /* LIBSVM states no width: make room for queries with this many */
    kith_run run;        /* serves every later call on the model too */
} kith_model_options;

KITH_API kith_status kith_model_create(const kith_dataset *training,
                                       const kith_model_options *options, kith_model **model,
                                       kith_error *error);
KITH_API void kith_model_free(kith_model *model);

typedef struct {
    kith_model_options options; /* as applied: `choose` is 0, and the scale is never auto */
    kith_choice choice;         /* zeroed unless this model made one */
    kith_index_info index;
} kith_model_info;

KITH_API kith_model_info kith_model_describe(const kith_model *model);

/* Warns of the columns in which queries lie far outside the range of the training rows. */
KITH_API kith_status kith_model_note_far_values(const kith_model *model,
                                                const kith_dataset *queries, kith_notes *notes,
                                                kith_error *error);

/* Finds each query's neighbours, as rows of the training table from 0. If `queries` is NULL, each
 * training row is searched against the others. Release them with kith_neighbours_free. */
KITH_API kith_status kith_model_search(const kith_model *model, const kith_dataset *queries,
                                       kith_neighbours *neighbours, kith_error *error);

typedef struct {
    size_t n_rows;
    size_t n_outside;      /* queries with no row inside the radius */
    size_t n_repeats;      /* queries at distance 0 from a training row; 0 if there are bounds */
    int32_t *classes;      /* in classification */
    double *probabilities; /* if asked for: one for each training class, for each row */
    double *values;        /* in regression */
} kith_predictions;

KITH_API kith_status kith_model_predict(const kith_model *model, const kith_dataset *queries,
                                        bool with_probabilities, kith_predictions *predictions,
                                        kith_error *error);
KITH_API void kith_predictions_free(kith_predictions *predictions);

/* With more classes than this, a confusion matrix is too large to read and is not made. */
#define KITH_MAX_CONFUSION_CLASSES 1000

/* Classes are those of the dataset that was scored. */
typedef struct {
    size_t n_train, n_test; /* by folds, both are all rows: each is scored once */
    size_t n_outside;       /* left empty, these are wrong classes or unscored values */
    size_t n_repeats;       /* scored rows at distance 0 from a training row; 0 in a review */
    /* By folds, the first fold's; but where settings were chosen, those that all rows choose. */
    kith_model_info model;
    kith_model_options *by_fold; /* as applied in each fold; NULL without folds */
    kith_classification_score classification;
    kith_class_score *per_class;
    size_t *confusion; /* as kith_score_confusion writes it, or NULL */
    kith_regression_score regression;
} kith_evaluation;

KITH_API kith_status kith_model_evaluate(const kith_model *model, const kith_dataset *test,
                                         kith_evaluation *evaluation, kith_error *error);

typedef struct {
    size_t n_folds; /* 0 to hold out a fraction of the rows instead */
    double holdout;
    uint64_t seed;
} kith_split;

/* Scores rows of `dataset` by models that are made from its other rows, scaling and any choice
 * included. The split keeps groups whole, or else is stratified in classification. The folds'
 * predictions are scored together. */
KITH_API kith_status kith_dataset_evaluate(const kith_dataset *dataset,
                                           const kith_model_options *options,
                                           const kith_split *split, kith_evaluation *evaluation,
                                           kith_error *error);
KITH_API void kith_evaluation_free(kith_evaluation *evaluation);

/* As kith_tune, with the dataset's groups in place of those of `options`, and the folds of `split`,
 * which is NULL for leave-one-out. */
KITH_API kith_status kith_dataset_tune(const kith_dataset *dataset,
                                       const kith_tune_options *options, const kith_split *split,
                                       kith_tuning *tuning, kith_error *error);

/* Counts the rows whose features repeat an earlier row's. */
KITH_API kith_status kith_dataset_count_duplicates(const kith_dataset *dataset,
                                                   size_t *n_duplicates, kith_error *error);

/* A model at rest, as its file holds it: the settings, the scaling and the original values of the
 * columns in use, but no index. It borrows nothing and never changes; see docs/model-file.md. */
typedef struct kith_snapshot kith_snapshot;

/* Fails if two rows share an id. `name` is for messages. */
KITH_API kith_status kith_snapshot_create(const kith_model *model, const char *name,
                                          kith_snapshot **snapshot, kith_error *error);
KITH_API void kith_snapshot_free(kith_snapshot *snapshot);

/* Whether the file, or standard input if `path` is "-", starts as a model file does. It consumes
 * nothing, and so must answer false for a named pipe. */
KITH_API bool kith_is_model_file(const char *path);

KITH_API kith_status kith_snapshot_read(const char *path, kith_snapshot **snapshot,
                                        kith_error *error);

/* Takes the next bytes of a file. Returning false fails the writing. */
typedef bool kith_write_fn(void *context, const void *bytes, size_t n_bytes);

KITH_API kith_status kith_snapshot_write(const kith_snapshot *snapshot, kith_write_fn *write,
                                         void *context, kith_error *error);

/* Its pointers last as long as the snapshot. */
typedef struct {
    unsigned version; /* of the file format */
    /* Its table has the training file's columns, those that were left out being empty. Read other
     * files with that table as kith_table_options.like, and match them to this dataset. A shrunken
     * model's may hold points instead: kith/model_shrink.h has the calls that serve both. */
    const kith_dataset *dataset;
    kith_model_options asked;   /* with these, kith_model_create fits afresh */
    kith_model_options applied; /* as kith_model_describe gave them */
    const double *weights;      /* one a feature */
} kith_snapshot_info;

KITH_API kith_snapshot_info kith_snapshot_describe(const kith_snapshot *snapshot);

/* Indexes the stored rows under the stored scaling; the model borrows the snapshot. `options` are
 * NULL, or the applied ones with any change but to the metric and the scale. */
KITH_API kith_status kith_model_restore(const kith_snapshot *snapshot,
                                        const kith_model_options *options, kith_model **model,
                                        kith_error *error);

/* Each makes a new snapshot with the same settings and scaling, in which the other rows keep their
 * ids or numbers.
 *
 * Adding matches `table` and `labels` as kith_dataset_match_test does, and accepts new classes and
 * categories. It refuses an id that is taken. The caller frees `notes`. */
KITH_API kith_status kith_snapshot_add(const kith_snapshot *snapshot, const kith_table *table,
                                       const kith_table *labels, kith_snapshot **larger,
                                       kith_notes *notes, kith_error *error);

/* Removing refuses an id that is unknown or listed twice, and to leave fewer than k rows. */
KITH_API kith_status kith_snapshot_remove(const kith_snapshot *snapshot, const char *const *ids,
                                          size_t n_ids, kith_snapshot **smaller, kith_error *error);

#endif
