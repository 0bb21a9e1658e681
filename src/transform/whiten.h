/* Mahalanobis distance as a transform: a linear map, after which it is Euclidean. Standardised
 * Euclidean distance needs only the variances, as weights. All here gives the same bits on every
 * machine. Rows are dense and finite, and a square matrix has as many columns as they. */
#ifndef KITH_TRANSFORM_WHITEN_H
#define KITH_TRANSFORM_WHITEN_H

#include <kith/core.h>

/* Writes the columns' means and, unless NULL, their sample variances and covariance matrix. */
kith_status kith_measure_covariance(const kith_matrix *rows, const kith_run *run, double *means,
                                    double *variances, double *covariance, kith_error *error);

/* Turns a covariance matrix, or its inverse, into the map. Of a covariance, a column that the
 * earlier ones determine is left out. False if there is such a column, or the matrix is otherwise
 * not positive definite. */
bool kith_whitening_from(double *matrix, size_t n_columns, bool is_inverse);

/* Writes map * (row - centre) for each row. */
kith_status kith_whiten(const kith_matrix *rows, const double *centre, const double *map,
                        const kith_run *run, double *points, kith_error *error);

#endif
