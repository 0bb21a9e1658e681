/* Tasks that use a whole model: explaining, auditing, imputing, evaluating, tuning and shrinking,
 * and the web pages that show their results.
 *
 * None changes the model. What model.h says of threads, results and counting holds here too. */
#ifndef KITH_TASKS_H
#define KITH_TASKS_H

#include <kith/model.h>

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

    /* Its curve: ascending numbers, or the commonest levels by falling effect. Text has none. */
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
 * column has. Labels, ids and texts play no part. The model need not be fitted, and is not
 * changed. */
KITH_API kith_status kith_model_impute(const kith_model *model, const kith_impute_options *options,
                                       kith_imputation **imputation, kith_error *error);

/* ---- Evaluating ---- */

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
    /* That class's, or else those of the few classes with the lowest average precision. */
    size_t n_curves;
    kith_class_curves *curves;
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

/* Scores predictions for rows that their model has not seen. It refuses to split pruned rows. */
KITH_API kith_status kith_model_evaluate(const kith_model *model,
                                         const kith_evaluate_options *options,
                                         kith_evaluation **evaluation, kith_error *error);

/* ---- Tuning ---- */

/* What makes a candidate the best. */
typedef enum {
    KITH_BY_SQUARED_ERROR, /* the Brier score, or the RMSE */
    KITH_BY_ACCURACY,      /* balanced, if the votes are */
    KITH_BY_MACRO_F1,
    KITH_BY_MAE,
    KITH_N_CRITERIA,
} kith_criterion;

/* As the command spells it; NULL for a value out of range. */
KITH_API const char *kith_criterion_name(kith_criterion criterion);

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
