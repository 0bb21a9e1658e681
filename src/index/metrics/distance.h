/* A distance is a metric with its weights, ready to be computed. The metric's `measure` defines it:
 * engines only decide which rows to measure. */
#ifndef KITH_INDEX_METRICS_DISTANCE_H
#define KITH_INDEX_METRICS_DISTANCE_H

#include "base/matrix.h"
#include "index/metric.h"
#include "kernels/kernels.h"

/* 0, 1, 2 and so on: the picks for consecutive rows. */
extern const uint32_t kith_consecutive[KITH_MAX_PICKS];

typedef struct kith_distance kith_distance;

/* A query, as its metric wants it. */
typedef struct {
    double *values; /* padded to whole lanes */
    double extra;   /* cosine: the squared length. Haversine: the cosine of the latitude. */
} kith_prepared_query;

typedef struct {
    kith_metric_properties traits;
    /* Turns a point's raw values into what `measure` expects. May be NULL. */
    void (*prepare)(const kith_distance *dist, kith_prepared_query *query);
    /* The distance to each picked row: infinite if it overflows (negative, if the metric is
     * signed), and NaN only as `takes_gaps` says. `distances` has room for KITH_MAX_PICKS, and
     * `rows` has its stride filled in. */
    void (*measure)(const kith_distance *dist, const kith_prepared_query *query,
                    const kith_matrix *rows, const uint32_t *picks, size_t n_picks,
                    double *distances);
    /* If set, the metric grows with this norm of the weighted differences, or for cosine of the
     * unit vectors' differences, and a row within `distance` has a norm of at most the result. */
    double (*reach)(const kith_distance *dist, double distance);
    kith_norm norm;
    double column_nanoseconds; /* to measure, roughly */
    bool is_costly;            /* so that even the norm is a far cheaper first test */
} kith_metric_class;

extern const kith_metric_class kith_euclidean, kith_manhattan, kith_chebyshev, kith_minkowski,
    kith_cosine, kith_hamming, kith_haversine, kith_inner_product, kith_sqeuclidean, kith_jaccard,
    kith_nan_euclidean;

struct kith_distance {
    const kith_metric_class *metric;
    const kith_kernels *kernels;
    size_t n_columns, n_padded;
    double p;
    bool on_earth;
    bool is_sparse; /* the rows that it measures */
    /* As in kith_pairs. A category has a weight of 0, and its mismatch carries the given one. */
    double *weights, *mismatches;
    double *category_weights; /* as given, and 0 for numbers; NULL with `mismatches` */
    double total_weight;
};

kith_status kith_distance_init(const kith_space *space, const kith_matrix *rows,
                               const kith_kernels *kernels, kith_distance *dist, kith_error *error);
void kith_distance_release(kith_distance *dist);

/* `query->values` has room for n_padded. */
void kith_distance_load_query(const kith_distance *dist, const kith_matrix *matrix, size_t row,
                              kith_prepared_query *query);

static inline double kith_distance_weight(const kith_distance *dist, size_t column)
{
    return dist->weights ? dist->weights[column] : 1;
}

/* For a row within `reach`, no float64 sum of its norm's terms is above this, in whatever order.
 * The 2-norm's sum is a square. */
static inline double kith_distance_sum_limit(const kith_distance *dist, double reach)
{
    /* For the sum's roundings, with an axis more for haversine, and for squares that underflow. */
    const double limit = dist->metric->norm == KITH_NORM_2 ? reach * reach : reach;
    return limit * (1 + (double)(dist->n_columns + 5) * 0x1p-52) + 0x1p-1000;
}

/* Whether the distance is a function of that sum alone, so that a group of queries can work it out
 * together, one in each lane of a vector. */
static inline bool kith_distance_is_sum(const kith_distance *dist)
{
    return dist->metric->reach && !dist->metric->traits.is_angular && !dist->metric->is_costly &&
           !dist->mismatches;
}

/* The size of a column's weighted difference, with a mismatch as 1. */
double kith_distance_difference(const kith_distance *dist, size_t column, double a, double b);

/* Cosine's 1 / length of a weighted row, or infinity if that is not safely in range. */
double kith_cosine_inverse_length(const kith_distance *dist, const kith_matrix *rows, size_t row);

/* Haversine's points as unit vectors. */
enum { KITH_SPHERE_AXES = 3 };

void kith_haversine_unit_vector(const kith_distance *dist, const void *row, kith_type type,
                                double unit[KITH_SPHERE_AXES]);

/* No two points within `distance` have unit vectors farther apart, even if one is rounded to float.
 * `widest_angle` is at least the size of their four coordinates. */
double kith_haversine_reach(const kith_distance *dist, double distance, double widest_angle);

/* How many doubles of work space measuring needs, if two sparse rows hold n_values between them. */
size_t kith_sparse_work_size(const kith_distance *dist, size_t n_values);

/* Bit for bit what the metric gives for the dense forms. */
double kith_sparse_measure(const kith_distance *dist, const kith_matrix *queries, size_t query,
                           const kith_matrix *rows, size_t row, double *work);

#endif
