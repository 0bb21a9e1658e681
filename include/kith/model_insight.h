/* Explanations, error bars and audits of a model, in the terms of its files.
 *
 * Results are plain data. Each owns its text and arrays until its _free, and borrows nothing. */
#ifndef KITH_MODEL_INSIGHT_H
#define KITH_MODEL_INSIGHT_H

#include <kith/insight.h>
#include <kith/model.h>

typedef struct {
    size_t row;        /* of its table, from 0 */
    const char *id;    /* as kith search names it: the id column's cell, or else its number */
    const char *label; /* its class's name, or its value as written; NULL if it has none */
} kith_named_row;

/* Writes the features of a row of the dataset's table, as to draw an image: n_features values,
 * NaN for a missing number and a code for a category. Fails if the dataset left that row out.
 * A model of points, and rows that were matched to it, give one value for each of its dimensions;
 * centres of numbers give them in the original units. */
KITH_API kith_status kith_dataset_row_values(const kith_dataset *dataset, size_t table_row,
                                             double *values, kith_error *error);

/* Error bars. Calibrate once, then predict any number of datasets. */

/* As kith_calibrate, with the model's groups and seed. It refuses a model that was pruned. */
KITH_API kith_status kith_model_calibrate(const kith_model *model, double level,
                                          kith_calibration *calibration, kith_error *error);

/* A query that gets no prediction has NaN for its bounds, or every class in its set. */
typedef struct {
    double *lower, *upper; /* in regression */
    bool *sets;            /* in classification: one flag for each training class, for each row */
} kith_bounds;

/* As kith_model_predict, whose predictions these are, with their bounds. */
KITH_API kith_status kith_model_predict_bounded(
    const kith_model *model, const kith_calibration *calibration, const kith_dataset *queries,
    bool with_probabilities, kith_predictions *predictions, kith_bounds *bounds, kith_error *error);
KITH_API void kith_bounds_free(kith_bounds *bounds);

/* Explanations. */

typedef struct {
    const char *text; /* as written; empty or such as "NA" if it is missing */
    bool is_filled;   /* a missing number, for which the column's `fill` stood in */
    double share;     /* of this neighbour's distance, as kith_column_shares; 0 in the query */
} kith_explained_cell;

typedef struct {
    size_t column;    /* of the training table, from 0 */
    const char *name; /* or such as "column 3" if it has none */
    bool is_category;
    double fill;  /* the training mean */
    double share; /* the mean over the neighbours that differ from the query at all */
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
} kith_class_vote;

typedef struct {
    kith_named_row query; /* it has a label if the queries were matched as a test set */
    int32_t predicted_class;
    const char *predicted_name; /* NULL beside KITH_NO_CLASS, and in regression */
    double predicted_value;     /* NaN in classification, and where there is no prediction */
    bool is_tied;               /* classes had equal votes, and the tie rule decided */
    bool is_outside;            /* no row is inside the radius: the neighbours are none or one */
    /* The model measures projections. The columns are those, and their text is numbers. */
    bool is_projected;

    size_t n_votes;
    kith_class_vote *votes; /* of the voters' classes: the winner, then by descending share */
    size_t n_voters;        /* of which the neighbours are the nearest */
    size_t n_neighbours;
    kith_explained_neighbour *neighbours;
    /* By descending share, equals in the table's order. Of sparse rows, only the columns in which
     * the query or a neighbour has a value. */
    size_t n_columns;
    kith_explained_column *columns;
    size_t n_features; /* listed or not */
    size_t n_filled;   /* of the query's features, listed or not */
    void *memory;
} kith_explanation;

/* Only so many neighbours get a place on the map. */
#define KITH_MAX_MAPPED 64

typedef struct {
    size_t max_neighbours; /* 0 for all that vote */
    size_t max_columns;    /* 0 for all */
} kith_explain_options;

/* Explains the prediction for a row of the queries' table, from 0. Without labels there is no
 * prediction or vote, only neighbours. */
KITH_API kith_status kith_model_explain(const kith_model *model, const kith_dataset *queries,
                                        size_t table_row, const kith_explain_options *options,
                                        kith_explanation *explanation, kith_error *error);
KITH_API void kith_explanation_free(kith_explanation *explanation);

/* An evaluation, row by row. */

typedef struct {
    double level;      /* of the intervals or sets to score; 0 for none */
    size_t n_mistakes; /* the most to explain */
    kith_explain_options explain;
} kith_review_options;

typedef struct {
    double level;
    size_t n_scored, n_covered; /* rows without a predicted value are in neither */
    double coverage;
    double mean_width; /* of the intervals, or the mean number of classes in a set */
} kith_coverage;

/* Arrays have one item for each scored row, in the table's order; the other task's are NULL. */
typedef struct {
    size_t n_rows;
    size_t *rows; /* of the scored dataset's table */
    int32_t *true_classes, *predicted_classes;
    double *true_values, *predicted_values;
    kith_coverage coverage; /* zeroed without a level */
    /* Worst first: by the vote's lead of the wrong class over the true one, or by absolute error.
     * Each is explained by the model that made it. */
    size_t n_mistakes;
    kith_explanation *mistakes;
} kith_review;

/* As kith_model_evaluate and kith_dataset_evaluate, from the same predictions. Each fold is
 * calibrated on its own training rows. */
KITH_API kith_status kith_model_review(const kith_model *model, const kith_dataset *test,
                                       const kith_review_options *options,
                                       kith_evaluation *evaluation, kith_review *review,
                                       kith_error *error);
KITH_API kith_status kith_dataset_review(const kith_dataset *dataset,
                                         const kith_model_options *model_options,
                                         const kith_split *split,
                                         const kith_review_options *options,
                                         kith_evaluation *evaluation, kith_review *review,
                                         kith_error *error);
KITH_API void kith_review_free(kith_review *review);

/* The audit. */

enum { KITH_AUDIT_NEAREST = 5 };

typedef struct {
    kith_named_row name;
    double score; /* as in kith_label_check, or an outlier's mean distance */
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

typedef struct {
    size_t n_neighbours; /* 0 for KITH_AUDIT_NEIGHBOURS; never more than the other rows */
    size_t max_listed;   /* in each of the three lists; 0 for all */
} kith_audit_options;

/* Lists are worst first. The totals count what was found, listed or not. */
typedef struct {
    size_t n_rows, n_neighbours;
    bool has_labels;

    size_t n_labels, total_labels; /* rows that are suspect, as kith_label_check says */
    kith_finding *labels;

    size_t n_outliers; /* any row can be listed: compare its score with the median */
    kith_finding *outliers;
    double median_distance; /* of all rows' mean distances */

    size_t n_duplicates, total_duplicates, total_conflicting; /* groups */
    size_t total_copies;                                      /* rows that repeat an earlier row */
    kith_duplicate_group *duplicates;
    void *memory;
} kith_audit;

/* Audits the training rows in the model's space, with one search of each against the others. The
 * model's k, radius and weighting play no part. Its dataset may be one for search, without labels.
 */
KITH_API kith_status kith_model_audit(const kith_model *model, const kith_audit_options *options,
                                      kith_audit *audit, kith_error *error);
KITH_API void kith_audit_free(kith_audit *audit);

#endif
