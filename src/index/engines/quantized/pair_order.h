/* A search by pairs starts each point's limit from its own block, and the more of the point's
 * neighbours are there, the fewer pairs go on its list later. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_PAIR_ORDER_H
#define KITH_INDEX_ENGINES_QUANTIZED_PAIR_ORDER_H

#include "index/engines/quantized/quantized.h"

/* Gives a view of the segment with near points near each other, which its engine cannot search.
 * The view's position i is the segment's `view->rows[i]`; but one that has `rows` keeps its order.
 */
kith_status kith_order_for_pairs(const kith_segment *segment, kith_job *job, kith_arena *memory,
                                 kith_segment *view);

#endif
