/* The model:  table -> schema -> transforms -> index -> vote.
 *
 * A model owns all of that. Any number of threads may use one, but fitting, adding, removing and
 * committing need it to themselves, and change nothing if they fail. tasks.h has what else can be
 * done with one, such as scoring and explaining.
 *
 * Results come by pointer, so later releases may append fields. They borrow nothing, and are
 * released by kith_result_free. Rows and columns count from 0 here, and from 1 in messages. */
#ifndef KITH_MODEL_H
#define KITH_MODEL_H

#include <kith/search.h>
#include <kith/table.h>

typedef struct kith_model kith_model;

/* ---- Choices ---- */

/* A model without labels, which only searches, has the task KITH_TASK_AUTO. */
typedef enum { KITH_TASK_AUTO, KITH_CLASSIFY, KITH_REGRESS, KITH_N_TASKS } kith_task;

typedef enum {
    KITH_ROLE_LEFT_OUT,
    KITH_ROLE_NUMBER,
    KITH_ROLE_CATEGORY,
    KITH_ROLE_LABEL,
    KITH_ROLE_ID,
    KITH_ROLE_GROUP,
    KITH_ROLE_TIME, /* orders the rows, and is not a feature */
    KITH_ROLE_TEXT, /* a feature that counts by its words */
    KITH_N_ROLES,
} kith_role;

/* Whether labels and categories that are spelled almost alike, as Yes and yes are, are one. */
typedef enum {
    /* In a file's text, unless its values are codes such as a and A. Never in declared values or
     * in a table from memory. */
    KITH_SPELLINGS_AUTO,
    KITH_SPELLINGS_MERGE,
    KITH_SPELLINGS_EXACT,
    KITH_N_SPELLING_RULES,
} kith_spellings;

typedef enum {
    /* Standard if a feature is a date. Else none for cosine, haversine, measurements and sparse
     * rows; and, where no column is a category, for search alone, or if 75% of the varying columns
     * span at least half of the widest range, as pixels do. Otherwise standard. */
    KITH_SCALE_AUTO,
    KITH_SCALE_NONE,
    /* 1 / the population standard deviation. The values of a two-valued column are instead as far
     * apart as two categories, unless the metric is cosine. */
    KITH_SCALE_STANDARD,
    KITH_SCALE_MINMAX, /* 1 / the range */
    /* Numbers are standardised and decorrelated, so Euclidean distance is Mahalanobis distance. */
    KITH_SCALE_WHITEN,
    /* Standard, times the root of the share of the targets' variance that the column explains. */
    KITH_SCALE_RELEVANCE,
    /* Fitted to the targets, for Manhattan distance and exponential weights, which it implies; see
     * docs/learned-space.md. */
    KITH_SCALE_LEARNED,
    KITH_N_SCALES,
} kith_scale;

typedef enum {
    KITH_WEIGHTS_UNIFORM,
    KITH_WEIGHTS_DISTANCE, /* 1 / d; if any d is 0, only those rows vote */
    /* The distance of neighbour k + 1, or the radius, minus d. Uniform where that makes all 0, or
     * where the list has no neighbour k + 1. */
    KITH_WEIGHTS_LINEAR,
    KITH_WEIGHTS_EXPONENTIAL, /* exp(-d) */
    KITH_N_WEIGHTINGS,
} kith_weighting;

typedef enum {
    /* In a model, all rows at the k-th distance share the places that are left. An even vote drops
     * the farthest neighbour until one class leads. */
    KITH_TIES_NEAREST,
    /* As in scikit-learn: exactly k rows vote, and an even vote goes to the lowest class. */
    KITH_TIES_LOWEST,
    KITH_N_TIE_RULES,
} kith_ties;

/* What a query with no row inside the radius gets. */
typedef enum {
    KITH_OUTSIDE_EMPTY,   /* KITH_NO_CLASS or NaN */
    KITH_OUTSIDE_NEAREST, /* the target of the nearest row */
    KITH_OUTSIDE_ERROR,
    KITH_N_OUTSIDE_RULES,
} kith_outside;

typedef enum {
    KITH_PROJECT_PCA,
    KITH_PROJECT_RANDOM,
    KITH_PROJECT_NONE, /* keeps every axis */
    KITH_N_PROJECTION_KINDS,
} kith_projection_kind;

typedef enum {
    KITH_PRUNE_NONE,
    KITH_PRUNE_CENTRES, /* made-up rows, without ids or groups */
    KITH_PRUNE_EDIT,
    KITH_PRUNE_CONDENSE,
    KITH_N_PRUNINGS,
} kith_pruning;

/* Names as the command and Python spell them; NULL for a value out of range. */
KITH_API const char *kith_task_name(kith_task task);
KITH_API const char *kith_role_name(kith_role role);
KITH_API const char *kith_spellings_name(kith_spellings spellings);
KITH_API const char *kith_scale_name(kith_scale scale);
KITH_API const char *kith_weighting_name(kith_weighting weighting);
KITH_API const char *kith_ties_name(kith_ties ties);
KITH_API const char *kith_outside_name(kith_outside outside);
KITH_API const char *kith_projection_name(kith_projection_kind kind);
KITH_API const char *kith_pruning_name(kith_pruning pruning);

/* ---- Making and fitting ---- */

/* Columns are named as for kith_table_find_columns. NULL leaves the choice to Kith. */
typedef struct {
    const char *label; /* or, if `for_search`, "none" */
    const char *id;    /* or "none" */
    const char *group; /* no feature: rows that agree in it are never split */
    /* Or "none". Rows are scored only by earlier ones. By default, a date that the table is sorted
     * by. It is a feature only if that improves the score. */
    const char *time;
    const char *const *drop, *const *categorical; /* lists that end with NULL */
    /* Likewise, or "none". By default, free text is a feature if there is no other, or if it
     * clearly adds to the others and the space will be learned. */
    const char *const *text;
    const struct kith_parameters *parameters; /* of the coming fit, to tell whether it learns */
    const kith_table *labels; /* one column that holds the labels, as for IDX and NPY */
    const kith_table *ids;    /* one column that names the rows, if none of the table's does */
    const kith_table *keys;   /* no features, but a sorted date orders rows and an id groups them */
    const kith_table *queries; /* read in this call alone: the column that it lacks is the label */
    /* A list of columns to be shown beside neighbours. One that `queries` lacks is not a feature.
     */
    const char *const *show;
    kith_task task;
    kith_spellings spellings;
    bool keeps_sentinels; /* a number such as -999, far from all others, is a value and no gap */
    bool for_search;      /* a label is optional and only set aside; every row is kept */
    bool coordinates;     /* the features are latitude and longitude alone, as haversine needs */
    /* Any row may score any other, whatever their copies, ids and dates. `group` and `time` still
     * hold if they are given. */
    bool plain_folds;
    kith_diagnostics *diagnostics;
    kith_run run; /* of the trials of times and texts */
    KITH_RESERVED;
} kith_schema_options;

/* Gives roles to the columns of a training table, and encodes its rows. Those without a label are
 * left out. The model can be described, cross-validated, tuned and shrunk at once, and answers
 * queries once it is fitted. */
KITH_API kith_status kith_model_create(const kith_table *table, const kith_schema_options *options,
                                       kith_model **model, kith_error *error);
KITH_API void kith_model_free(kith_model *model);

#define KITH_GIVEN(setting) ((uint64_t)1 << (setting))

enum { KITH_NAME_BYTES = 256 };

/* A field is given if it is not 0, or if `given` has its bit, such as
 * KITH_GIVEN(KITH_SETTING_METRIC) for Euclidean. Unless k or a radius is given, Kith tunes k and
 * whichever of the metric, the scale and the weighting are not. If none of those is given, a table
 * of enough rows gets a learned space. Other fields default to their 0.
 *
 * Every call lays the fields that it is given over those that the model was last asked for. */
typedef struct kith_parameters {
    uint64_t given;
    size_t k;      /* for search alone, 5 by default */
    double radius; /* inclusive, in place of k */
    kith_outside outside;
    kith_metric metric; /* haversine takes degrees and gives kilometres */
    double p;           /* Minkowski's power; given along with the metric */
    kith_scale scale;
    kith_weighting weighting;
    kith_ties ties;
    bool balanced; /* picks the class whose probability is highest for its share of the rows */
    /* The vote of a version-1 file: exactly k rows, and balancing weighs the rows, which changes
     * the probabilities too. Given along with the tie rule. */
    bool is_plain_vote;
    /* Probabilities are in proportion to a class's share of the vote, plus this times its share of
     * the rows. Given along with k, and tuned with it. */
    double smoothing;
    char positive[KITH_NAME_BYTES]; /* the class that the threshold and ranking scores are about */
    double threshold;               /* predicts that class from this probability on; 0 for none */
    /* No prediction for a query that is farther from its neighbours than this share of the training
     * rows are from theirs; 0 for no limit. */
    double reject;
    kith_algorithm algorithm;
    /* For KITH_IVF and KITH_LSH; 0 for 0.95. Without an algorithm, it asks for IVF. */
    double recall;
    uint64_t seed; /* of every sample, split and hash */
    KITH_RESERVED;
} kith_parameters;

typedef struct {
    kith_parameters parameters;
    /* Start from the parameters that were applied, not those that were asked for, and keep the
     * transforms unless the metric or the scale changes. A pruned model always does, as its rows
     * are no fair sample. */
    bool keeps_fit;
    /* KITH_SCALE_AUTO treats rows for search alone as it does labelled ones. That suits an audit,
     * in which the widest column would otherwise pick the outliers. */
    bool scales_as_labelled;
    size_t memory_bytes; /* as in kith_index_options */
    kith_run run;
    KITH_RESERVED;
} kith_fit_options;

/* Tunes what is left open, fits the transforms and builds the index. It may be called again. */
KITH_API kith_status kith_model_fit(kith_model *model, const kith_fit_options *options,
                                    kith_error *error);

/* Makes a fitted model without rows or labels, for vectors such as embeddings. It stores added rows
 * as `type`: floats are rounded to that, and the other types refuse what they cannot hold. Of the
 * parameters, k, the metric, the algorithm, the recall and the seed apply. Nothing is scaled. */
KITH_API kith_status kith_model_create_empty(size_t n_columns, kith_type type,
                                             const kith_parameters *parameters, kith_model **model,
                                             kith_error *error);

/* Of all scored rows together. Those of the other task are NaN. */
typedef struct {
    double accuracy, balanced_accuracy, macro_f1;
    /* The mean over rows of the summed squared errors of the probabilities, from 0 to 2. If
     * balanced, as it would be if all classes were equally common. */
    double brier;
    double rmse, mae, r2;
} kith_scores;

/* How the open parameters were tuned: by leave-one-out and squared error. */
typedef struct {
    size_t n_candidates; /* 0 if nothing was open */
    size_t n_scored;     /* rows; 0 if there was nothing to compare, and then the scores are NaN */
    kith_scores scores;  /* the winner's, and so optimistic */
} kith_choice;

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

/* Its pointers last until the model changes. */
typedef struct {
    const char *source;
    const kith_table *like; /* the training table's columns without rows, for kith_table_options */
    const kith_role *roles; /* of those columns */
    size_t n_rows;
    bool has_deferred; /* changes; see kith_update_options */
    size_t row_bound;  /* above every row: n_rows, and any that deferred changes have removed */
    size_t n_features; /* that it holds: a projected model's are its dimensions */
    size_t n_columns;  /* for kith_model_column */
    bool has_ids, has_groups;
    bool plain_folds;
    size_t time_column; /* of `like`, that orders the rows; or KITH_NO_COLUMN */
    kith_task task;
    size_t n_classes;
    const char *const *class_names; /* in ascending order */
    kith_shrinkage shrinkage;
    unsigned version; /* of the file that it came from, or else of the one that it would write */

    bool is_fitted; /* if not, the rest is zeroed */
    bool is_tuned;  /* some of `asked` was left to Kith */
    kith_parameters asked;
    kith_parameters applied; /* all given, and the scale never auto; k is 0 beside a radius */
    kith_choice choice;      /* zeroed unless the last fit tuned */
    bool kept_transforms;    /* in the last fit, or from its file */
    kith_index_info index;   /* zeroed if it has none */
} kith_model_info;

KITH_API kith_model_info kith_model_describe(const kith_model *model);

typedef struct {
    const char *name; /* NULL if columns have none; it may point into the caller's buffer */
    kith_role role;
    double weight;           /* NaN but for a fitted model's features */
    const kith_table *table; /* that holds its values, or NULL if the model does not keep them */
    size_t column;           /* of that table */
} kith_column_info;

/* One of the columns that the model holds. They are the training table's, or in a model of points
 * its dimensions and then any label, id and group. */
KITH_API kith_column_info kith_model_column(const kith_model *model, size_t column,
                                            char buffer[KITH_NAME_BYTES]);

/* A row as its user knows it. */
typedef struct {
    size_t row;           /* of the model; for a query or a test row, of its table */
    uint64_t number;      /* from 1 in the training table; it stays while others come and go */
    const char *id;       /* its id, or else that number */
    const char *label;    /* its class's name, or its value as written; NULL if it has none */
    const double *values; /* of the model's features, where they were asked for; or NULL */
} kith_named_row;

/* The text is in the model or in `buffer`. */
KITH_API kith_named_row kith_model_row(const kith_model *model, size_t row,
                                       char buffer[2 * KITH_CELL_BYTES]);

/* Writes the row that has each id, as kith_model_row gives them, or -1. */
KITH_API kith_status kith_model_find(const kith_model *model, const char *const *ids, size_t n_ids,
                                     int64_t *rows, kith_error *error);

/* As kith_table_find_columns on kith_model_info's `like`, but it refuses a column whose cells the
 * model does not keep. One that was left out stays only until the model changes or is saved. */
KITH_API kith_status kith_model_find_columns(const kith_model *model, const char *const *list,
                                             size_t *columns, size_t *n_columns, kith_error *error);

/* A row's cell in such a column, as it was written. */
KITH_API const char *kith_model_text(const kith_model *model, size_t row, size_t column,
                                     char buffer[KITH_CELL_BYTES]);

/* ---- Searching and predicting ----
 *
 * Other tables come in the training table's columns, whatever the transforms. They match by name
 * where both have names, and otherwise by position. */

/* Checks that a table's columns match, and writes the role of each unless `roles` is NULL. */
KITH_API kith_status kith_model_match(const kith_model *model, const kith_table *table,
                                      kith_role *roles, kith_error *error);

/* Which of the model's rows may be a query's neighbours: those that pass each test that is set. The
 * search applies it as it goes, and the space stays as it is. */
typedef struct {
    /* Columns as for kith_table_find_columns, which the model must keep and the queries must have.
     * A row equals the query in all of the first, and is earlier or lower in the second. A gap
     * passes neither test. */
    const char *const *same;
    const char *before;
    const uint64_t *allowed; /* one bit a row */
    /* Query i's excluded rows are from excluded_starts[i] up to excluded_starts[i + 1]. */
    const int64_t *excluded, *excluded_starts;
    KITH_RESERVED;
} kith_filter;

/* Takes the lists of the queries from `first_query` on. Returning false cancels the search. */
typedef bool kith_lists_fn(void *context, size_t first_query, const kith_neighbours *lists);

typedef struct {
    size_t k; /* 0 for the model's k or radius */
    /* No neighbour is farther than this, in place of the model's radius. With it, or with a filter,
     * a list may be shorter than k. */
    bool has_max_distance;
    double max_distance;
    kith_filter filter;
    /* If not NULL, it gets the lists in order, in bounded batches, and none are returned. */
    kith_lists_fn *on_batch;
    void *context;
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_query_options;

/* Finds each query's neighbours, as rows of the model. If `queries` is NULL, each of those is
 * searched against the others. Release them with kith_neighbours_free. */
KITH_API kith_status kith_model_search(const kith_model *model, const kith_table *queries,
                                       const kith_query_options *options,
                                       kith_neighbours *neighbours, kith_error *error);

/* Conformal intervals and label sets, good for any number of queries until the model changes. */
typedef struct {
    double level;
    size_t n_rows; /* that were left out and predicted */
    /* The highest score that is let in, for a new row and for a duplicate of a training row. */
    double limit, duplicate_limit;
    double floor;         /* added to the spread of the neighbours' values */
    size_t n_surrounding; /* the nearest rows that a score looks at */
    size_t n_classes;
    const double *class_limits; /* those two limits for each class in turn, in their place */
} kith_calibration;

/* Calibrates by leave-one-out for a `level` between 0 and 1. Fails with KITH_ERR_DATA if the rows
 * are too few for that level (0.9 needs 9, and 0.99 needs 99), or were pruned. */
KITH_API kith_status kith_model_calibrate(const kith_model *model, double level,
                                          const kith_run *run, kith_calibration **calibration,
                                          kith_error *error);

/* What a query gets if no neighbour votes. In regression it gets NaN. */
#define KITH_NO_CLASS (-1)

/* Arrays of the other task, and those that were not asked for, are NULL. */
typedef struct {
    size_t n_rows;
    size_t n_outside;      /* queries with no row inside the radius, or that passes the filter */
    size_t n_duplicates;   /* queries at distance 0 from a training row */
    size_t n_rejected;     /* queries too far from the training rows to get a prediction */
    int32_t *classes;      /* in classification */
    double *probabilities; /* one for each class, for each row */
    bool *sets;            /* likewise; a query without a prediction has every class */
    double *values;        /* in regression */
    double *lower, *upper; /* NaN without a prediction */
} kith_predictions;

/* Takes the predictions from `first_query` on. Returning false cancels the call. */
typedef bool kith_predictions_fn(void *context, size_t first_query, const kith_predictions *batch);

typedef struct {
    bool with_probabilities;
    const kith_calibration *calibration; /* for intervals or sets; not with a filter */
    kith_filter filter;
    /* If not NULL, it gets the predictions in order, in batches of bounded size, and the result has
     * only their counts. */
    kith_predictions_fn *on_batch;
    void *context;
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_predict_options;

KITH_API kith_status kith_model_predict(const kith_model *model, const kith_table *queries,
                                        const kith_predict_options *options,
                                        kith_predictions **predictions, kith_error *error);

/* The vote by itself, on lists from any search, so ties at the k-th distance share no places.
 * Classes are numbers from 0. */
typedef struct {
    size_t k;      /* the first k of each list vote, so one search serves many k; 0 for all */
    double radius; /* that the lists were found with, for linear weights when k is 0 */
    kith_weighting weighting;
    kith_ties ties;
    /* One value >= 0 for each entry of the lists, in place of `weighting`. If any is infinite,
     * only those rows vote. May be NULL. */
    const double *neighbour_weights;
    /* One finite value >= 0 for each training row, which multiplies its vote. May be NULL. */
    const double *row_weights;
    KITH_RESERVED;
} kith_vote_options;

/* Writes one class a query to `predicted`, given the class of each of `n_rows` training rows.
 * Unless `probabilities` is NULL it gets each class's share of the vote, n_classes values a
 * query, which are all 0 beside KITH_NO_CLASS. */
KITH_API kith_status kith_vote_classify(const kith_neighbours *neighbours, const int32_t *classes,
                                        size_t n_rows, size_t n_classes,
                                        const kith_vote_options *options, int32_t *predicted,
                                        double *probabilities, kith_error *error);

/* Writes the weighted means of the neighbours' targets, which are finite. `targets` has n_outputs
 * values for each of `n_rows` training rows, and `predicted` as many for each query. */
KITH_API kith_status kith_vote_regress(const kith_neighbours *neighbours, const double *targets,
                                       size_t n_rows, size_t n_outputs,
                                       const kith_vote_options *options, double *predicted,
                                       kith_error *error);

/* ---- Changing, saving and loading ---- */

typedef struct {
    const kith_table *labels, *ids; /* one column each, if they are not in the table */
    bool replaces;                  /* an added row takes the place of one with its id */
    /* Take time in proportion to the change, not to the model, by leaving the rest for later.
     * Meanwhile the model can be described, changed and committed, and its rows found and named.
     * A model of vectors can also be searched and saved: that is one without labels, gaps or
     * scaling, of a dense array. */
    bool may_defer;
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_update_options;

/* Both keep the parameters, and the other rows keep their ids and numbers. The transforms stay too,
 * unless added rows vary in a column that was constant, or make up most of some class of a learned
 * space.
 *
 * Added rows may bring new classes and categories, but no id that is taken unless they replace. */
KITH_API kith_status kith_model_add(kith_model *model, const kith_table *table,
                                    const kith_update_options *options, kith_error *error);

/* Takes ids as kith_model_row gives them. It refuses one that is unknown or listed twice, and to
 * leave fewer than k rows unless they are vectors. */
KITH_API kith_status kith_model_remove(kith_model *model, const char *const *ids, size_t n_ids,
                                       const kith_update_options *options, kith_error *error);

/* Finishes any deferred changes, as if they were one. Removed rows give up their places. */
KITH_API kith_status kith_model_commit(kith_model *model, const kith_update_options *options,
                                       kith_error *error);

/* Writes a fitted model's file; see docs/model-file.md. Fails if two rows share an id. */
KITH_API kith_status kith_model_save(const kith_model *model, kith_write_fn *write, void *context,
                                     kith_error *error);

typedef struct {
    const char *source; /* names the bytes in messages */
    /* Build no index. The model can still be described, changed and saved, and answers queries
     * after kith_model_fit. */
    bool without_index;
    /* For kith_model_read: use a model of vectors where it lies in the file, with the index that
     * is saved there. Each block is checked on first use, so any later call may find damage. What
     * kith_table_options says of mapping holds too. */
    bool may_map;
    size_t memory_bytes; /* as in kith_index_options */
    kith_run run;
    KITH_RESERVED;
} kith_load_options;

/* Takes a whole model file of any version, and keeps no pointer into it. */
KITH_API kith_status kith_model_load(const void *bytes, size_t n_bytes,
                                     const kith_load_options *options, kith_model **model,
                                     kith_error *error);

/* Likewise from a file, which may be compressed, or from standard input if `path` is "-". */
KITH_API kith_status kith_model_read(const char *path, const kith_load_options *options,
                                     kith_model **model, kith_error *error);

#endif
