/* Every point's codes, as a row and as a query, for a search by pairs.
 *
 * They have no projection: the pairs that it left would be rescanned for either point, so that work
 * would not halve. But columns that seldom change, such as a picture's borders, are merged by
 * groups into their lengths, measured from their usual values. Since | |a| - |b| | <= |a - b|, that
 * only shortens a distance. It loses nothing of a group in which either point has the usual values.
 */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_PAIR_CODES_H
#define KITH_INDEX_ENGINES_QUANTIZED_PAIR_CODES_H

#include "index/engines/quantized/quantized.h"

typedef struct {
    kith_quantized tiles;      /* only its layout and its panels */
    kith_coded_query *queries; /* without shortlists */
    float *query_errors, *row_errors;
    float *merged_squares; /* the sum of each point's squared lengths */
} kith_pair_codes;

/* The most that they take for each point. */
size_t kith_pair_codes_bytes(const kith_quantized *quantized);

kith_status kith_pair_codes_make(const kith_segment *segment, kith_job *job, kith_arena *memory,
                                 kith_pair_codes *codes);

#endif
