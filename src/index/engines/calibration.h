/* How an approximate engine finds the share that gives the recall asked for. A share is how far it
 * looks, in proportion to the distance of the k-th neighbour so far.
 *
 * Sampled points are held out of their own searches, and judged against exact ones. Some set the
 * share, and others measure the recall that it gives. Costs are counted, never timed, so that every
 * machine decides alike. */
#ifndef KITH_INDEX_ENGINES_CALIBRATION_H
#define KITH_INDEX_ENGINES_CALIBRATION_H

#include "index/engine.h"

enum {
    KITH_MAX_SAMPLE = 1536,
    KITH_EXTRA_K = 40, /* neighbours beyond k, which reach past a point's own copies */
};

typedef struct {
    const kith_segment *sampled; /* whose positions these are; it has the rows that are searched */
    kith_job *job;
    size_t k;
    size_t positions[KITH_MAX_SAMPLE];
    double limits[KITH_MAX_SAMPLE]; /* the distance of each one's true k-th neighbour */
} kith_recall_sample;

/* Draws n points, by the segment's seed. */
void kith_recall_sample_draw(const kith_segment *sampled, size_t n, kith_job *job,
                             kith_recall_sample *self);

/* Sets k, and the limits of the first n points, by the quantized engine of `exact`. Gives the bytes
 * of codes that such a search reads. */
kith_status kith_recall_search_exactly(kith_recall_sample *self, const kith_segment *exact,
                                       size_t k, size_t n, double *n_bytes);

typedef struct {
    double recall, error; /* the mean and its standard error */
    double cost;          /* of a query: what the engine adds to a batch's n_visited */
} kith_recall_estimate;

/* Searches the segment for n of the points. */
kith_status kith_recall_measure(const kith_recall_sample *self, const kith_segment *segment,
                                size_t first, size_t n, kith_recall_estimate *estimate);

/* An engine's share, and the limits of a search for it. */
typedef struct {
    float *share; /* that the engine goes by; it starts from there, above 0 */
    float most;   /* which is as good as exact */
    double most_cost;
    int n_bisections;
    double n_errors; /* standard errors, by which the recall must exceed what was asked for */
    /* A neighbour within this share of the k-th's Euclidean distance is a near copy, and does not
     * count towards the recall. 0 for none. */
    double copy_ratio;
} kith_share_search;

/* Raises the share until n of the points get the recall. Leaves it at the most if searches cost too
 * much before that. */
kith_status kith_recall_raise_share(const kith_recall_sample *self, const kith_segment *segment,
                                    size_t first, size_t n, kith_share_search search);

/* The limit that this share of the first n points are within. */
double kith_recall_sample_quantile(const kith_recall_sample *self, size_t n, double share);

#endif
