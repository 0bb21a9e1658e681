/* Learning from tables.
 *
 * A dataset is a table whose columns have roles: features, a label and an id. A model is a
 * dataset, an index of it and a way to vote. Each borrows what it was made from, which must
 * outlive it. Messages count rows and columns from 1, and name the command's flags. */
#ifndef KITH_MODEL_H
#define KITH_MODEL_H

#include <kith/learn.h>
#include <kith/prepare.h>
#include <kith/table.h>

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
    size_t n_rows, n_features;
    size_t label_column, id_column; /* of the dataset's own table, from 0, or KITH_NO_COLUMN */
    kith_task task;                 /* KITH_TASK_AUTO only for search */
    /* The training classes in ascending order, and in a test set then those new in it. */
    size_t n_classes;
    const char *const *class_names;
    kith_notes notes;
} kith_dataset_info;

KITH_API kith_dataset_info kith_dataset_describe(const kith_dataset *dataset);

typedef struct kith_model kith_model;

/* There is no default k, so these options are never NULL. */
typedef struct {
    size_t k;      /* 0 to go by the radius */
    double radius; /* inclusive */
    kith_outside outside;
    kith_weighting weighting;
    kith_ties ties;
    kith_metric metric; /* haversine takes degrees and gives kilometres */
    double p;
    kith_scale scale; /* KITH_SCALE_AUTO is none for search, IDX and NPY */
    kith_algorithm algorithm;
    kith_run run; /* serves every later call on the model too */
} kith_model_options;

KITH_API kith_status kith_model_create(const kith_dataset *training,
                                       const kith_model_options *options, kith_model **model,
                                       kith_error *error);
KITH_API void kith_model_free(kith_model *model);

typedef struct {
    kith_scale scale; /* as applied, so never KITH_SCALE_AUTO */
    kith_index_info index;
} kith_model_info;

KITH_API kith_model_info kith_model_describe(const kith_model *model);

/* Finds each query's neighbours, as rows of the training table from 0. If `queries` is NULL, each
 * training row is searched against the others. Release them with kith_neighbours_free. */
KITH_API kith_status kith_model_search(const kith_model *model, const kith_dataset *queries,
                                       kith_neighbours *neighbours, kith_error *error);

typedef struct {
    size_t n_rows;
    size_t n_outside;      /* queries with no row inside the radius */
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
    kith_model_info model;  /* by folds, the first fold's */
    bool scale_varies;      /* KITH_SCALE_AUTO chose otherwise in another fold */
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

/* Scores rows of `dataset` by models, scaling included, that are made from its other rows. The
 * split is stratified in classification, and the folds' predictions are scored together. */
KITH_API kith_status kith_dataset_evaluate(const kith_dataset *dataset,
                                           const kith_model_options *options,
                                           const kith_split *split, kith_evaluation *evaluation,
                                           kith_error *error);
KITH_API void kith_evaluation_free(kith_evaluation *evaluation);

#endif
