/* Locality-sensitive hashing by hyperplanes (Charikar, "Similarity estimation techniques from
 * rounding algorithms", 2002), with multi-probe (Lv, Josephson, Wang, Charikar and Li, 2007).
 *
 * A table puts each code vector in the bucket that says which side of some perpendicular planes it
 * is on. A bucket's squared distance from a query is then the sum, over the planes between them, of
 * the query's squared margins.
 *
 * We depart from the papers in when to stop. A query looks in every bucket within a share of the
 * distance to its k-th neighbour so far, not in a fixed number. A neighbour's chance to be found
 * then hardly depends on how near it is, so a share that is calibrated on the rows themselves also
 * holds for queries that are somewhat farther from the rows than those are from each other. Queries
 * that are farther than any it was calibrated on are searched exactly.
 *
 * The points that come up are reranked, and a query gets the nearest of them exactly. Neither the
 * buckets nor the limits depend on the instruction set, so neither does the answer. */
#ifndef KITH_INDEX_ENGINES_LSH_LSH_H
#define KITH_INDEX_ENGINES_LSH_LSH_H

#include "index/engines/quantized/quantized.h"

enum { KITH_LSH_TABLES = 16, KITH_LSH_MAX_BITS = 32 };

typedef struct kith_lsh {
    size_t n_bits;
    size_t depth, n_planes; /* the leading coordinates that are hashed; all planes, padded */
    float *planes;          /* depth x n_planes: a table's are n_bits columns */
    /* In table t, bucket b holds the positions from starts[b] to starts[b + 1] of the t-th run. */
    uint32_t *starts, *positions;
    kith_coded_rows vectors; /* the code vectors, row by row, since candidates are scattered */

    float share_sq;  /* of the k-th neighbour's squared distance */
    double farthest; /* that a k-th neighbour may be for the share to be known to hold */
    double budget;   /* in nanoseconds; a query that would cost more is searched exactly */
} kith_lsh;

static inline size_t kith_lsh_first_start(const kith_lsh *lsh, size_t table)
{
    return table * (((size_t)1 << lsh->n_bits) + 1);
}

/* A vector's signed distance from each plane, for n code vectors. */
static inline void kith_lsh_margins(const kith_quantized *quantized, const float *vectors, size_t n,
                                    float *margins)
{
    const kith_lsh *lsh = quantized->lsh;
    quantized->dist->kernels->multiply(&(kith_floats){vectors, n, lsh->depth, quantized->width, 1},
                                       lsh->planes, lsh->n_planes, lsh->n_planes, margins);
}

static inline uint32_t kith_lsh_bucket(const kith_lsh *lsh, const float *margins, size_t table)
{
    uint32_t bucket = 0;
    for (size_t bit = 0; bit < lsh->n_bits; bit++)
        bucket |= (uint32_t)(margins[table * lsh->n_bits + bit] > 0) << bit;
    return bucket;
}

/* Adds its cost to the batch's n_visited, in nanoseconds by a model, never by the clock. */
bool kith_lsh_search(const kith_segment *segment, kith_query_batch *batch);

/* Sets the share and the budget, and measures the segment's recall, unless exact search is as
 * fast. */
kith_status kith_lsh_calibrate(kith_job *job, kith_segment *segment, bool *is_faster);

#endif
