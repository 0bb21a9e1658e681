/* Compiles every kernel with the including file's vector operations, as the table KERNELS. */

#ifndef HAS_SHORT_SUMS
#define HAS_SHORT_SUMS   false
#define short_step       dot_step
#define short_total(sum) (sum)
#endif

#include "kernels/generic/bytes.h"
#include "kernels/generic/distances.h"

#include "kernels/generic/codes.h"
#include "kernels/generic/gaps.h"
#include "kernels/generic/groups.h"
#include "kernels/generic/learning.h"
#include "kernels/generic/multiply.h"
#include "kernels/generic/pick.h"
#include "kernels/generic/rows.h"
#include "kernels/generic/scan_bits.h"
#include "kernels/generic/shortlist.h"
#include "kernels/generic/tiles.h"

#include "kernels/generic/project.h"
#include "kernels/generic/scan_codes.h"

#include "kernels/generic/scan_pairs.h"
#include "kernels/generic/scores.h"

#include "kernels/generic/boxes.h"
#include "kernels/generic/rescan_codes.h"

const kith_kernels KERNELS = {
    .distances = distances,
    .squared_distances = squared_distances,
    .dots = dots,
    .shared_squares = shared_squares,
    .widen = widen,
    .narrow = narrow,
    .in_range = in_range,
    .vectorize = vectorize,
    .multiply = multiply,
    .round_to_shorts = round_to_shorts,
    .project = project,
    .code_row = code_row,
    .code_query = code_query,
    .code_query_finely = code_query_finely,
    .panel_shape = panel_shape,
    .scan_codes = scan_codes,
    .scan_pairs = scan_pairs,
    .rescan_codes = rescan_codes,
    .scan_gaps = scan_gaps,
    .scan_bits = scan_bits,
    .near_box = near_box,
    .take_lowest = take_lowest,
    .pick = pick,
    .scores = {code_for_scores, score_codes, scan_scores, kth_lowest, trim, lowest_of,
               pick_between},
    .groups = {F32_LANES, start_group, weigh_boxes, is_near_group, scan_points, narrow_group,
               screen_points, list_candidates},
    .learning = {add_terms, spread_terms, adam, soft_weights, soft_gradient},
};
