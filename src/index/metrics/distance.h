/* A ruler is a space made ready for measuring. Its metric's `measure` defines the distance:
 * engines only decide which rows to measure. */
#ifndef KITH_INDEX_METRICS_DISTANCE_H
#define KITH_INDEX_METRICS_DISTANCE_H

#include "index/metric.h"
#include "kernels/kernels.h"

/* 0, 1, 2 and so on: the picks for consecutive rows. */
extern const uint32_t kith_consecutive[KITH_MAX_PICKS];

typedef struct kith_ruler kith_ruler;

/* A query, as its metric wants it. */
typedef struct {
    double *values; /* padded to whole lanes */
    double extra;   /* cosine: the squared length. Haversine: the cosine of the latitude. */
} kith_point;

typedef struct {
    kith_metric_properties traits;
    /* Turns a point's raw values into what `measure` expects. May be NULL. */
    void (*prepare)(const kith_ruler *ruler, kith_point *point);
    /* The distance to each picked row: infinite if it overflows, and never NaN. `distances` has
     * room for KITH_MAX_PICKS, and `rows` has its stride filled in. */
    void (*measure)(const kith_ruler *ruler, const kith_point *point, const kith_matrix *rows,
                    const uint32_t *picks, size_t n_picks, double *distances);
    /* If set, the metric grows with this norm of the weighted differences, or for cosine of the
     * unit vectors' differences, and a row within `distance` has a norm of at most the result. */
    double (*reach)(const kith_ruler *ruler, double distance);
    kith_norm norm;
    double column_nanoseconds; /* to measure, roughly */
    bool calls_libm;           /* so that even the norm is a far cheaper first test */
} kith_metric_class;

extern const kith_metric_class kith_euclidean, kith_manhattan, kith_chebyshev, kith_minkowski,
    kith_cosine, kith_hamming, kith_haversine;

struct kith_ruler {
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

kith_status kith_ruler_init(const kith_space *space, const kith_matrix *rows,
                            const kith_kernels *kernels, kith_ruler *ruler, kith_error *error);
void kith_ruler_release(kith_ruler *ruler);

/* `point->values` has room for n_padded. */
void kith_ruler_load(const kith_ruler *ruler, const kith_matrix *matrix, size_t row,
                     kith_point *point);

static inline double kith_ruler_weight(const kith_ruler *ruler, size_t column)
{
    return ruler->weights ? ruler->weights[column] : 1;
}

/* The size of a column's weighted difference, with a mismatch as 1. */
double kith_ruler_difference(const kith_ruler *ruler, size_t column, double a, double b);

/* Cosine's 1 / length of a weighted row, or infinity if that is not safely in range. */
double kith_cosine_inverse_length(const kith_ruler *ruler, const kith_matrix *rows, size_t row);

#endif
