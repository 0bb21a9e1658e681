/* The last resort, for blocks whose rows no codes tell apart: a tile of float64 differences.
 *
 * Its error is relative to the distance, so unlike a matrix product it needs no centre, and rules
 * out all but exact ties. It is several times as fast as measuring, since a group of queries shares
 * each value. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_SCREEN_H
#define KITH_INDEX_ENGINES_QUANTIZED_SCREEN_H

#include "index/engine.h"

/* Starts zeroed. */
typedef struct {
    double *queries, *points;
} kith_screen;

/* As kith_scan_points, for at most KITH_MAX_PICKS points. Memory comes from the batch's scratch;
 * without it, they are all measured. */
void kith_screen_points(kith_screen *self, const kith_segment *segment, size_t first, size_t end,
                        const uint16_t *ids, size_t n_ids, kith_query_batch *batch);

#endif
