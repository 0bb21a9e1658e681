/* The parts of an explanation. An audit names and ranks its rows by them too. */
#ifndef KITH_TASKS_EXPLAIN_EXPLAIN_H
#define KITH_TASKS_EXPLAIN_EXPLAIN_H

#include "model/model.h"

/* Check the arena afterwards. */
typedef struct {
    const kith_model *model;
    bool with_values;
    kith_arena *memory; /* the result's */
} kith_namer;

kith_named_row kith_name_model_row(const kith_namer *namer, size_t row);

/* Its `row` is that of the queries' table. */
kith_named_row kith_name_query(const kith_namer *namer, const kith_rows *queries, size_t query);

/* NULL if the model's classes have no names. */
const char *kith_name_class(const kith_namer *namer, int32_t class_number);

/* Writes the numbers from 0 to n - 1 by descending score, NaN last. Equals go likewise by
 * `tie_breaks`, which may be NULL, and then in ascending order. */
kith_status kith_rank_scores(const double *scores, const double *tie_breaks, size_t n,
                             size_t *order, kith_error *error);

/* Writes each column's share of the distance between a query and a row, of matrices that are
 * equally wide and dense or sparse. Shares add up to 1, or are all 0 where nothing differs.
 *
 * They are those of the sum under the root; in Chebyshev the largest differences share all. For
 * cosine it is the squared difference of the unit vectors, and for haversine the two terms of its
 * formula. */
kith_status kith_column_shares(const kith_space *space, const kith_matrix *queries, size_t query,
                               const kith_matrix *rows, size_t row, double *shares,
                               kith_error *error);

/* Writes each feature's share of the distance between the one query and a row of its model. */
kith_status kith_feature_shares(const kith_queries *query, size_t row, double *shares,
                                kith_error *error);

/* A feature of a row as it was written. Check the arena afterwards. */
kith_explained_cell kith_read_cell(const kith_rows *rows, size_t row, size_t feature,
                                   kith_arena *memory);

/* Given an explanation with the prediction for the one query, fills in its baseline and its
 * contributions, where the model can have any. `near` are the rows that its vote depends on. */
kith_status kith_explain_contributions(const kith_queries *query, const int64_t *near,
                                       size_t n_near, const kith_run *run,
                                       kith_explanation *explanation, kith_error *error);

/* Given an explanation with the neighbours of the one query, fills in its columns, and each
 * neighbour's cells. */
kith_status kith_explain_columns(const kith_queries *query, size_t max_columns,
                                 kith_explanation *explanation, kith_error *error);

/* Places a few points in the plane so as to keep their n x n `distances` as well as it can. Writes
 * x and y for each, with the first point at the origin. */
kith_status kith_map_points(const double *distances, size_t n, double *places, kith_error *error);

#endif
