/* Why a prediction came out as it did, how sure it is, and which rows look wrong. The methods are
 * in docs/insight.md; model_insight.h applies them to tables. */
#ifndef KITH_INSIGHT_H
#define KITH_INSIGHT_H

#include <kith/learn.h>
#include <kith/prepare.h>

/* Error bars: conformal intervals and label sets. */

/* A fitted model, in borrowed parts. */
typedef struct {
    const kith_index *index;
    const kith_matrix *rows; /* those of the index; if NULL, calibrating copies them out of it */
    kith_targets targets;    /* one for each row of the index, removed ones too */
    kith_vote_options vote;  /* with k or a radius, and without neighbour_weights */
    bool nearest_if_outside; /* a query with no row inside the radius goes by the nearest row */
    /* For each row a number below their count, or NULL. A row is then calibrated without its whole
     * group, so the level holds for queries from new groups. */
    const size_t *groups;
    uint64_t seed; /* of the sample that calibrates a large table */
    kith_run run;
} kith_predictor;

/* Plain numbers, good for any number of queries to the predictor that they came from. */
typedef struct {
    double level;
    size_t n_rows; /* that were left out and predicted */
    /* The highest score that is let in, for a new row and for a copy of a training row. */
    double limit, copy_limit;
    double floor; /* added to the spread of the neighbours' values */
} kith_calibration;

/* Calibrates by leave-one-out for a `level` between 0 and 1. Fails with KITH_ERR_DATA if the rows
 * are too few for that level: 0.9 needs 9, and 0.99 needs 99. */
KITH_API kith_status kith_calibrate(const kith_predictor *predictor, double level,
                                    kith_calibration *calibration, kith_error *error);

/* The caller's arrays for the predictor's task. A query that gets no prediction has NaN for its
 * bounds, or every class in its set. */
typedef struct {
    double *values, *lower, *upper; /* one a query; lower < value < upper */
    int32_t *classes;               /* one a query */
    bool *sets;                     /* n_classes a query; each holds the predicted class */
    double *probabilities;          /* n_classes a query; may be NULL */
    size_t n_outside;               /* set to the queries with no row inside the radius */
} kith_bounded;

/* Predicts as kith_vote_regress or kith_vote_classify would, with intervals or sets. */
KITH_API kith_status kith_predict_bounded(const kith_predictor *predictor,
                                          const kith_calibration *calibration,
                                          const kith_matrix *queries, kith_bounded *out,
                                          kith_error *error);

/* Explanations. */

/* Writes each entry's share of its query's vote, which is 0 for those past the first k. Unless
 * `is_tied` is NULL it gets, for each query, whether several classes have the highest total, so
 * that the tie rule decided. `targets` is read only for that. */
KITH_API kith_status kith_vote_shares(const kith_neighbours *neighbours,
                                      const kith_targets *targets, size_t n_rows,
                                      const kith_vote_options *options, double *shares,
                                      bool *is_tied, kith_error *error);

/* Writes each column's share of the distance between a query and a row, of matrices that are
 * equally wide and dense or sparse. Shares add up to 1, or are all 0 where nothing differs.
 *
 * They are those of the sum under the root; in Chebyshev the largest differences share all. For
 * cosine it is the squared difference of the unit vectors, and for haversine the two terms of its
 * formula. */
KITH_API kith_status kith_column_shares(const kith_space *space, const kith_matrix *queries,
                                        size_t query, const kith_matrix *rows, size_t row,
                                        double *shares, kith_error *error);

/* Places a few points in the plane so as to keep their n x n `distances` as well as it can, by
 * classical scaling. Writes x and y for each, with the first point at the origin. */
KITH_API kith_status kith_map_points(const double *distances, size_t n, double *places,
                                     kith_error *error);

/* The audit. Its lists are those of each row against the others, whatever the model's k. */

#define KITH_AUDIT_NEIGHBOURS 15

typedef struct {
    /* Higher is more suspect. For classes, the share of the vote that goes to other classes than
     * the row's own. For values, how many spreads of the neighbours' values it lies from them. */
    double score;
    bool is_suspect;         /* another class wins the vote, or the score is above 3 */
    int32_t suggested_class; /* the winner, which is the row's own class in a tie */
    double suggested_share;  /* of the vote */
    double suggested_value;  /* the neighbours' median */
} kith_label_check;

/* Checks the target of each row i against list i. In a vote, nearer rows have more say, times
 * `row_weights` unless that is NULL. */
KITH_API kith_status kith_audit_labels(const kith_neighbours *neighbours,
                                       const kith_targets *targets, const double *row_weights,
                                       kith_label_check *checks, kith_error *error);

/* Writes the mean distance of each list, or infinity for an empty one. */
KITH_API void kith_audit_outliers(const kith_neighbours *neighbours, double *scores);

/* Writes the numbers from 0 to n - 1 by descending score, NaN last. Equals go likewise by
 * `tie_breaks`, which may be NULL, and then in ascending order. */
KITH_API kith_status kith_rank_scores(const double *scores, const double *tie_breaks, size_t n,
                                      size_t *order, kith_error *error);

/* Groups of rows with equal features: first those whose targets conflict, then the larger ones,
 * then by their first row. Group i is rows[starts[i]] up to rows[starts[i + 1]], ascending. */
typedef struct {
    size_t n_groups, n_conflicting;
    size_t *starts, *rows;
} kith_duplicates;

/* `targets` may be NULL or zeroed. Missing numbers equal each other. */
KITH_API kith_status kith_audit_duplicates(const kith_matrix *rows, const kith_targets *targets,
                                           const kith_run *run, kith_duplicates *duplicates,
                                           kith_error *error);
KITH_API void kith_duplicates_free(kith_duplicates *duplicates);

#endif
