/* The model:  table -> schema -> transforms -> index -> vote.
 *
 * A model owns all of that. Any number of threads may use one, but fitting, adding, removing and
 * committing need it to themselves, and change nothing if they fail.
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
    KITH_ROLE_TIME, /* orders the rows, and is no feature */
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

/* What makes a candidate the best. */
typedef enum {
    KITH_BY_SQUARED_ERROR, /* the Brier score, or the RMSE */
    KITH_BY_ACCURACY,      /* balanced, if the votes are */
    KITH_BY_MACRO_F1,
    KITH_BY_MAE,
    KITH_N_CRITERIA,
} kith_criterion;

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
KITH_API const char *kith_criterion_name(kith_criterion criterion);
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
    const struct kith_parameters *parameters; /* that the model is to be fitted with, for that */
    const kith_table *labels;  /* one column that holds the labels, as for IDX and NPY */
    const kith_table *ids;     /* one column that names the rows, if none of the table's does */
    const kith_table *keys;    /* no features: their sorted dates order the rows, their ids group */
    const kith_table *queries; /* read in this call alone: the column that it lacks is the label */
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
    double
        recall; /* for KITH_IVF and KITH_LSH, 0 for 0.95; without an algorithm, it asks for IVF */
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
    /* If not NULL, it gets the lists in order, in batches of bounded size, and none are returned.
     */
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
    const kith_calibration
        *calibration; /* for intervals or sets, which hold without a filter only */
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

/* ---- Explaining ---- */

typedef struct {
    const char *text; /* as written; empty or such as "NA" if it is missing */
    bool is_imputed;  /* a missing number, for which the column's `imputed` stood in */
    double share;     /* of this neighbour's distance; 0 in the query */
} kith_explained_cell;

typedef struct {
    size_t column;    /* of the model, as for kith_model_column */
    const char *name; /* or such as "column 3" if it has none */
    bool is_category;
    bool is_text;   /* free text, which is a category too */
    double imputed; /* the training mean, or in a learned space about the median */
    double share;   /* the mean over the neighbours that differ from the query at all */
    kith_explained_cell query;
} kith_explained_column;

typedef struct {
    kith_named_row name;
    int32_t class_number; /* KITH_NO_CLASS in regression */
    double value;         /* NaN in classification */
    double distance;      /* as kith_model_search gives it */
    double vote_share;
    kith_explained_cell *cells; /* one for each of the explanation's columns */
    double other_share;         /* of the distance, in the columns that are not listed */
    double x, y;                /* on a map with the query at 0, 0; NaN if it is not on the map */
} kith_explained_neighbour;

typedef struct {
    int32_t class_number;
    const char *name;
    size_t n_neighbours;
    double share;
    double probability; /* as kith_model_predict gives it: the share, unless that is smoothed */
} kith_class_vote;

/* What one of the query's values added to the predicted value, or to the probability of the
 * predicted class: an estimate of its Shapley value. */
typedef struct {
    size_t column; /* of the model, as for kith_model_column */
    const char *name;
    kith_explained_cell query;
    double amount;
} kith_contribution;

typedef struct {
    kith_named_row query; /* it has a label if it is a test row */
    int32_t predicted_class;
    const char *predicted_name; /* NULL beside KITH_NO_CLASS, and in regression */
    double predicted_value;     /* NaN in classification, and where there is no prediction */
    bool is_tied;               /* classes had equal votes, and the tie rule decided */
    bool is_outside; /* no row is inside the radius, or passes the filter: one or none is listed */
    bool is_filtered;
    bool is_rejected;  /* too far from the training rows to get a prediction */
    bool is_overruled; /* by balancing, the threshold or smoothing: the vote's winner lost */
    /* The model measures projections. The columns are those, and their text is numbers. */
    bool is_projected;

    size_t n_votes;
    kith_class_vote *votes; /* of the voters' classes: the winner, then by descending share */
    size_t n_voters; /* of which the neighbours are the nearest; above k if they share places */
    size_t n_neighbours;
    kith_explained_neighbour *neighbours;
    /* By descending share, equals in the table's order. Of sparse rows, only the columns in which
     * the query or a neighbour has a value. */
    size_t n_columns;
    kith_explained_column *columns;
    size_t n_features; /* listed or not */
    size_t n_imputed;  /* of the query's features, listed or not */
    /* In a model of points, those are features of the training table, and these are their names. */
    const char *const *imputed_names;

    double n_effective; /* voters: 1 / the sum of their squared shares; 0 without a vote */
    double probability; /* of the predicted class; NaN if there is none */
    /* The baseline, the contributions and that of the other columns add up to the probability, or
     * to the predicted value. There are none without a prediction, for a mistake of an evaluation,
     * for one feature, sparse rows or points, or for over 64 features unless the space is learned.
     */
    size_t n_contributions;
    kith_contribution *contributions; /* largest first, whatever their sign */
    double other_contribution;
    double baseline;     /* the mean prediction for a sample of the training rows */
    size_t n_background; /* the rows of that sample */
} kith_explanation;

/* Only so many neighbours get a place on the map. */
#define KITH_MAX_MAPPED 64

typedef struct {
    size_t max_neighbours; /* 0 for all that vote, but at most 100 more than k */
    size_t max_columns;    /* 0 for all */
    bool with_values;      /* of each named row, as to draw images */
    kith_filter filter;    /* for all of the queries; an evaluation takes none */
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_explain_options;

/* Explains the prediction for one row of `queries`. A model without labels gives no prediction or
 * vote, only neighbours. */
KITH_API kith_status kith_model_explain(const kith_model *model, const kith_table *queries,
                                        size_t row, const kith_explain_options *options,
                                        kith_explanation **explanation, kith_error *error);

/* A value of a column, and what the learned space makes of it. */
typedef struct {
    const char *text; /* a level, a number or an ISO date */
    double value;     /* NaN for a level; a date counts in seconds from 1970 */
    double place; /* its distance from the first point along the column's axis; NaN for a level */
    /* On the log odds of the column's class, or on the target, against the column's mean. NaN if
     * the classes are too many to have a score each. */
    double effect;
} kith_effect;

typedef struct {
    size_t column; /* of the model, as for kith_model_column */
    const char *name;
    kith_role role;
    bool is_date;
    double importance; /* its share of what makes the scores of two random rows differ */

    /* Its curve: ascending numbers, or the commonest levels by descending effect. A text has none.
     */
    size_t n_effects;
    kith_effect *effects;
    double missing_effect;  /* what it adds that a number is missing; NaN if none was */
    int32_t class_number;   /* whose score it moves most, or KITH_NO_CLASS */
    const char *class_name; /* or NULL */
} kith_column_importance;

typedef struct {
    kith_task task;
    size_t n_columns;                /* one for each feature; 0 unless the space is learned */
    kith_column_importance *columns; /* by descending importance */
} kith_importances;

/* What a fitted model has learned of each column. The first `max_curves` of them get their curves.
 * It needs no index. */
KITH_API kith_status kith_model_importances(const kith_model *model, size_t max_curves,
                                            const kith_run *run, kith_importances **importances,
                                            kith_error *error);

/* ---- Auditing ---- */

enum { KITH_AUDIT_NEIGHBOURS = 15, KITH_AUDIT_NEAREST = 5 };

typedef struct {
    kith_named_row name;
    /* Higher is more suspect. For a class, the share of the vote that goes to other classes. For a
     * value, how many spreads of the neighbours' values it lies from them. For an outlier, its
     * local outlier factor: about 1 for a row whose neighbours lie as sparsely as it does. */
    double score;
    double mean_distance; /* of an outlier, from its neighbours */
    /* For a label alone. */
    const char *suggested_name; /* NULL in regression */
    double suggested_share, suggested_value;

    size_t n_nearest;
    kith_named_row nearest[KITH_AUDIT_NEAREST];
    double distances[KITH_AUDIT_NEAREST];
} kith_finding;

typedef struct {
    bool is_conflicting; /* the labels differ */
    size_t n_rows;
    kith_named_row *rows;
} kith_duplicate_group;

/* Lists are worst first. The totals count what was found, listed or not. */
typedef struct {
    size_t n_rows, n_neighbours;
    bool has_labels;

    /* Rows where another class wins, and not just by being commoner; or whose score is above 3. */
    size_t n_labels, total_labels;
    kith_finding *labels;

    size_t n_outliers; /* any row can be listed */
    kith_finding *outliers;
    double median_distance; /* of all rows' mean distances */

    size_t n_groups, total_groups, total_conflicting; /* of duplicates */
    size_t total_duplicates;                          /* rows that repeat an earlier row */
    kith_duplicate_group *groups;
} kith_audit;

typedef struct {
    size_t n_neighbours; /* 0 for KITH_AUDIT_NEIGHBOURS; never more than the other rows */
    size_t max_listed;   /* in each of the three lists; 0 for all */
    bool with_values;    /* of each named row, as to draw images */
    kith_run run;
    KITH_RESERVED;
} kith_audit_options;

/* Audits a fitted model's rows in its space, with one search of each against the others. Its k,
 * radius and weighting play no part, and it need not have labels. */
KITH_API kith_status kith_model_audit(const kith_model *model, const kith_audit_options *options,
                                      kith_audit **audit, kith_error *error);

/* ---- Imputing ---- */

/* Columns and rows are those of the table that the model was made from. */
typedef struct {
    size_t column, n_cells;
    const size_t *rows;   /* that have a gap there, ascending */
    const size_t *donors; /* for each, the row whose cell of that column belongs in the gap */
    size_t k;             /* the neighbours that each estimate came from */
} kith_filled_column;

typedef struct {
    size_t n_columns, n_cells;
    kith_filled_column *columns; /* ascending */
} kith_imputation;

typedef struct {
    size_t k; /* 0 to tune it for each column */
    uint64_t seed;
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_impute_options;

/* Fills the gaps in the numbers and categories of a model's own rows, each with a value that its
 * column has. Labels, ids and texts play no part. The model need not be fitted, and stays as it is.
 */
KITH_API kith_status kith_model_impute(const kith_model *model, const kith_impute_options *options,
                                       kith_imputation **imputation, kith_error *error);

/* ---- Evaluating and tuning ---- */

/* Keeps copies and groups whole, and is stratified in classification. It takes the parameters'
 * seed. Rows that are ordered in time are cut into periods instead, each of which but the first is
 * scored by the earlier ones; a holdout is then the latest rows. See docs/scoring.md. */
typedef struct {
    size_t n_folds;
    double holdout; /* in place of folds, the share of the rows to hold out */
} kith_split;

typedef struct {
    const char *name; /* or such as "column 3" if it has none */
    kith_role role;
} kith_unused_column;

/* What bears on a score, and is to be shown with it. */
typedef struct {
    const char *target; /* the label's name; NULL if it has none */

    /* Which rows were kept from scoring each other. All are zeroed for a test table. */
    const char *time;  /* the column by which rows were scored forward in time, or NULL */
    const char *group; /* the column whose values were new to each model, or NULL */
    size_t n_copies;   /* rows that stayed with the row that they repeat, exactly or rounded */
    const char *split; /* all that in words, or NULL if any row could score any other */

    size_t n_left_out; /* columns, besides the label, that are not in the distance */
    const kith_unused_column *left_out;
    size_t n_warnings; /* such as of a column that gives the label away */
    const kith_diagnostic *warnings;
} kith_caveats;

typedef struct {
    size_t n_true, n_predicted, n_correct;
    double precision, recall, f1; /* 0 where they would divide by 0 */
} kith_class_score;

typedef struct {
    size_t n_correct;
    double accuracy;
    double macro_f1; /* the mean over the classes that are true or predicted at least once */
    double balanced_accuracy; /* the mean recall of the classes that are true at least once */
    int32_t majority_class;   /* the commonest true class */
    double majority_accuracy; /* of always answering it */
} kith_classification_score;

typedef struct {
    size_t n_scored; /* predictions that are not NaN; without any, the scores are NaN */
    double rmse, mae;
    /* For a constant truth, 1 if the predictions are perfect and otherwise 0. Forward in time, the
     * errors are compared with the spread about each period's own mean. */
    double r2;
} kith_regression_score;

typedef struct {
    double level;
    size_t n_scored, n_covered; /* rows without a predicted value are in neither */
    double coverage;
    double mean_width; /* of the intervals, or the mean number of classes in a set */
} kith_coverage;

/* How a class's probability ranks its rows above the others: NaN unless there are both. */
typedef struct {
    double roc_auc, average_precision;
    double coverage; /* of its rows by the sets; NaN without a level or without rows */
} kith_class_ranking;

typedef struct {
    size_t n_points;
    double *x, *y;
} kith_curve;

typedef struct {
    int32_t class_number;
    kith_curve roc;              /* the true positive rate over the false positive rate */
    kith_curve precision_recall; /* the precision over the recall */
} kith_class_curves;

/* Of the rows that got a prediction; NaN if there are none. */
typedef struct {
    double log_loss; /* in which no probability is below 2^-52 */
    /* The class that was given, or else the rarer of two; otherwise KITH_NO_CLASS. */
    int32_t positive_class;
    double roc_auc, average_precision; /* that class's, or else the means over the classes */
    kith_class_ranking *per_class;
    size_t n_curves;
    kith_class_curves
        *curves; /* that class's, or else those of the few lowest average precisions */
    /* How often that class, or else the likeliest one, was true, over its mean probability. */
    kith_curve calibration;
} kith_probability_score;

/* With more classes than this, a confusion matrix is too large to read and is not made. */
#define KITH_MAX_CONFUSION_CLASSES 1000

typedef struct {
    kith_task task;
    kith_split split;       /* zeroed for a test table */
    size_t n_train, n_test; /* by folds, all rows and those that were scored, once each */
    size_t n_features;
    size_t n_outside, n_rejected; /* left empty, these are wrong classes or unscored values */
    /* In a split, the rows whose features repeat an earlier row's. In a test table, those at
     * distance 0 from a training row. */
    size_t n_duplicates;
    kith_caveats caveats;
    /* Less cautious scores of the same settings, without a Brier score; each may be NULL. The first
     * is by plain folds, and so for groups that are known. The second is forward in time for known
     * groups, where rows have both times and groups. */
    const kith_scores *shuffled, *forward_known;

    /* By folds, the first fold's; but if they were tuned, those that all rows give. */
    kith_parameters parameters;
    kith_choice choice;
    kith_index_info index;
    kith_parameters *by_fold; /* as applied in each fold; NULL without folds */

    size_t n_classes, n_training_classes; /* those that only test rows have come last */
    const char *const *class_names;
    kith_classification_score classification;
    kith_class_score *per_class;
    kith_probability_score probabilities;
    size_t *confusion;        /* [t * n_classes + p] rows of class t were predicted as p; or NULL */
    bool is_no_better;        /* than always answering the majority class, or the mean */
    size_t n_never_predicted; /* classes that occur in the training rows and the scored ones */
    int32_t first_never_predicted;
    kith_regression_score regression;
    kith_coverage coverage; /* zeroed without a level */

    /* One item for each scored row, in the table's order; the other task's are NULL. */
    int32_t *true_classes, *predicted_classes;
    double *true_values, *predicted_values;

    /* Worst first: by the vote's lead of the wrong class over the true one, or by absolute error.
     * Each is explained by the model that made it. */
    size_t n_mistakes;
    const kith_explanation *const *mistakes;
    /* NULL unless curves were asked for and the space is learned. By folds, they are those of a
     * model that is fitted to all rows. */
    const kith_importances *importances;
} kith_evaluation;

typedef struct {
    /* Rows to score the fitted model on. If NULL, the model's own rows are split, and each part is
     * scored by a model that is fitted to the others, tuning included. */
    const kith_table *test;
    const kith_table *test_labels; /* one column, if they are not in that table */
    kith_split split;              /* zeroed for 5 folds */
    kith_parameters parameters;    /* of the models of a split */
    size_t memory_bytes;           /* likewise */
    double level;                  /* of the intervals or sets to score; 0 for none */
    size_t n_mistakes;             /* the most to explain */
    const kith_explain_options *explain;
    size_t max_curves; /* as for kith_model_importances; 0 for no importances */
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_evaluate_options;

/* Scores predictions for rows that their model was not made from. It refuses to split pruned rows.
 */
KITH_API kith_status kith_model_evaluate(const kith_model *model,
                                         const kith_evaluate_options *options,
                                         kith_evaluation **evaluation, kith_error *error);

/* What to try: each combination of these lists. An empty list leaves that setting to Kith:
 *
 * - k from 1 to 63 in growing steps, as far as the rows allow, and up to 1023 while that helps;
 * - all three weightings;
 * - Euclidean and Manhattan; none, standard and relevance. With both of these lists empty, only
 *   unscaled Euclidean, standard Euclidean, standard Manhattan and relevance Manhattan. */
typedef struct {
    const size_t *ks; /* in any order; repeats count once */
    size_t n_ks;
    const kith_weighting *weightings;
    size_t n_weightings;
    const kith_metric *metrics;
    size_t n_metrics;
    const kith_scale *scales;
    size_t n_scales;
} kith_grid;

typedef struct {
    kith_parameters parameters; /* its scale as the grid gives it */
    kith_scores scores;
    kith_scores training; /* if asked for: each row has itself among its neighbours */
} kith_candidate;

typedef struct {
    kith_task task;
    kith_split split; /* zeroed for leave-one-out */
    kith_criterion criterion;
    size_t n_rows, n_scored;
    size_t n_duplicates; /* rows whose features repeat an earlier row's */
    kith_caveats caveats;
    size_t n_candidates;
    kith_candidate *candidates; /* by metric, then scale, then weighting, then ascending k */
    size_t best;                /* the first, among equals */
} kith_tuning;

typedef struct {
    kith_grid grid;
    kith_parameters parameters; /* that all candidates share: p, ties, balanced, algorithm, seed */
    /* Zeroed for leave-one-out, which leaves out a row's copies, its whole group, and its own and
     * later periods. If any group has over 1,000 rows, other groups go too, up to a fifth of all.
     */
    kith_split split;
    kith_criterion criterion;
    bool with_training_scores;
    kith_run run;
    KITH_RESERVED;
} kith_tune_options;

/* Scores every candidate of a grid on the model's rows, and leaves the model as it is. One search
 * of a space serves every k and weighting. It refuses pruned rows. */
KITH_API kith_status kith_model_tune(const kith_model *model, const kith_tune_options *options,
                                     kith_tuning **tuning, kith_error *error);

/* ---- Shrinking; see docs/shrinking.md ---- */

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

/* A model and how it does on the validation rows. */
typedef struct {
    kith_size size; /* that makes it; zeroed for the full model */
    size_t n_rows, n_dims, file_bytes;
    kith_parameters applied;
    double predict_seconds; /* for all validation rows: the one figure that varies between runs */
    double score; /* accuracy, balanced if the votes are, or R²; NaN without validation */
    double loss;  /* the full model's score minus this one, in points (hundredths) */
} kith_size_cost;

typedef struct {
    kith_task task;
    size_t n_validation; /* 0 for a model that is unlabelled, pruned, or too small to spare a row */
    bool is_held_out;    /* those rows were, from the model's own */
    kith_caveats caveats;
    kith_size_cost full;
    size_t n_sizes;
    kith_size_cost *sizes;        /* largest file first */
    const kith_size_cost *picked; /* among those: the size that was asked for or won; or NULL */
    kith_size_cost made; /* that size, exactly if it was made, as one that was asked for is */
} kith_size_table;

typedef struct {
    /* If it names no dimensions, rows, editing or condensing, or beside `has_max_loss`, a ladder of
     * sizes is tried instead: with this projection, and this pruning if there is one. */
    kith_size size;
    /* Picks the smallest file of the ladder that loses at most `max_loss` points. */
    bool has_max_loss;
    double max_loss;
    /* Of the full model. Unless they give k, it is tuned again for the smaller one. */
    kith_parameters parameters;
    /* Rows to validate on. If NULL, rows are held out while the cost is measured: they take no part
     * in that scaling, shrinking or tuning. */
    const kith_table *test, *test_labels;
    double holdout; /* their share; 0 for a fifth, but no more than about 5,000 rows */
    kith_diagnostics *diagnostics;
    kith_run run;
    KITH_RESERVED;
} kith_shrink_options;

/* Measures what a smaller model costs. Unless `shrunken` is NULL, it gets the picked size made from
 * all rows, or NULL if none was picked. That model is like a loaded one without an index. */
KITH_API kith_status kith_model_shrink(const kith_model *model, const kith_shrink_options *options,
                                       kith_model **shrunken, kith_size_table **cost,
                                       kith_error *error);

/* ---- Reports ---- */

/* A front end's own words, as plain text. Each that is NULL gives way to neutral ones. */
typedef struct {
    const char *command;      /* that made the page; the files' names follow it */
    const char *settings;     /* what it calls its settings */
    const char *evaluation;   /* how to get a score that is not optimistic; `code` in backticks */
    const char *best;         /* how to ask for the best candidate, one setting a line */
    const char *const *sizes; /* how to ask for each of the sizes */
} kith_report_words;

/* Set one of the results, which came from this model. Rows that are images are drawn if the result
 * has their values. */
typedef struct {
    const kith_evaluation *evaluation;
    const kith_tuning *tuning; /* with its training scores */
    const kith_explanation *explanation;
    const kith_audit *audit;
    const kith_size_table *sizes;
    bool is_saved;                    /* the picked one of those sizes */
    const char *test_source;          /* of the test rows or the queries, or NULL */
    size_t image_height, image_width; /* of each row; 0 to go by the training table */
    kith_report_words words;
    KITH_RESERVED;
} kith_report_options;

/* Writes one web page that needs no script and no network. */
KITH_API kith_status kith_model_report(const kith_model *model, const kith_report_options *options,
                                       kith_write_fn *write, void *context, kith_error *error);

#endif
