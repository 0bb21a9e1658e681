/* From a row to the float vector that is coded: centred, weighted, of a size near 1, with
 * categories one-hot and, for cosine, normalised first.
 *
 * In the metric's norm, two such vectors are never farther apart than `scale` times the metric's
 * reach for their rows' distance, plus their error bounds. The centre and the scale come from a
 * sample, and affect only how much the codes can rule out.
 *
 * For inner product nothing is centred, and a query's vector has length 1. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_VECTORIZER_H
#define KITH_INDEX_ENGINES_QUANTIZED_VECTORIZER_H

#include "index/metrics/distance.h"

enum { KITH_MAX_SLOTS = 16 };

/* Codes that share a slot look equal, which only lowers a bound. */
typedef struct {
    size_t column, first_slot, n_slots;
} kith_one_hot;

typedef struct {
    size_t n_used, width; /* coordinates: the columns, then the slots; and that, padded */
    double scale;
    double *centre, *gains;
    kith_one_hot *one_hots;
    size_t n_one_hots;
} kith_vectorizer;

/* Vectors of sampled rows, with outliers pulled in. */
typedef struct {
    float *values;
    size_t n_rows;
    float *variances; /* for each coordinate */
} kith_vector_sample;

/* For the 1-norm, most coordinates fall from 0 to 255; otherwise they are centred. Set the sample's
 * n_rows; it is drawn into `scratch`. False if out of memory. */
bool kith_vectorizer_fit(const kith_distance *dist, const kith_matrix *rows, kith_arena *memory,
                         kith_arena *scratch, kith_vectorizer *vectorizer,
                         kith_vector_sample *sample);

typedef struct {
    float error_bound; /* how far rounding may have moved the vector; infinite if it is unusable */
    float length_sq;   /* in the 2-norm */
} kith_extent;

/* Writes `width` finite floats. */
kith_extent kith_vectorize(const kith_distance *dist, const kith_vectorizer *vectorizer,
                           const kith_matrix *rows, size_t row, float *y);

/* Likewise. `unit` gets what a signed distance from this query is multiplied by among vectors. */
kith_extent kith_vectorize_query(const kith_distance *dist, const kith_vectorizer *vectorizer,
                                 const kith_matrix *queries, size_t query, float *y, double *unit);

/* A limit for vectors that no row within `distance` exceeds, rounded up with room to spare. */
float kith_vectorizer_limit(const kith_distance *dist, const kith_vectorizer *vectorizer,
                            double distance);
float kith_vectorizer_signed_limit(double unit, double distance);

#endif
