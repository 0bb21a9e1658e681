/* A query in each lane, against one point or box at a time. Nothing here branches on a distance.
 *
 * Norms are summed in float64, and so are within a few roundings of the defining sum, or of its
 * underflow. A key is such a sum's highest 31 bits, read as a float: it grows with the sum, in
 * steps of 2^-20 of it at least. If k rows have keys of at most x, a row whose key is two steps
 * above x is therefore farther than them all. A box's gap is at most its points' sums, as every
 * operation is monotonic. */

typedef struct {
    f64v even, odd;
} lane_sums;

INLINE f32v keys_of(lane_sums sums)
{
    return (f32v)((u32v)((u64v)sums.even >> 32 | ((u64v)sums.odd & 0xffffffff00000000)) >> 1);
}

INLINE size_t place_of_lane(size_t lane)
{
    return lane % 2 * F64_LANES + lane / 2;
}

INLINE lane_sums load_lanes(const double *from)
{
    return (lane_sums){(f64v)i32_load(from), (f64v)i32_load(from + F64_LANES)};
}

INLINE void set_limits(kith_group *group)
{
    f32_store(group->limits.lanes,
              (f32v)(i32_load(group->lowest + (2 * group->k - 1) * F32_LANES) + 1));
}

INLINE void set_queries(const double *const *queries, const kith_group *group)
{
    const size_t n_axes = group->n_axes;
    double *by_axis = group->queries;
    for (size_t lane = 0; lane < F32_LANES; lane++)
        for (size_t axis = 0; axis < n_axes; axis++)
            by_axis[axis * F32_LANES + place_of_lane(lane)] = queries[lane][axis];
}

INLINE lane_sums deal_lanes(const double *values)
{
    double dealt[F32_LANES];
    for (size_t lane = 0; lane < F32_LANES; lane++)
        dealt[place_of_lane(lane)] = values[lane];
    return load_lanes(dealt);
}

static void start_group(const double *const *queries, const double *limits, kith_group *group)
{
    set_queries(queries, group);
    const f32v keys = keys_of(deal_lanes(limits));
    for (size_t i = 0; i < group->k; i++) {
        f32_store(group->lowest + i * F32_LANES, f32_all(0));
        f32_store(group->lowest + (group->k + i) * F32_LANES, keys);
    }
    set_limits(group);
    group->n_candidates = 0;
}

/* What to compute; constant wherever it is used. */
typedef struct {
    kith_norm norm;
    bool is_weighted;
    size_t n_axes;
} group_variant;

INLINE f64v add_axis(group_variant how, const double *weights, size_t axis, f64v sum,
                     f64v difference)
{
    if (how.is_weighted && weights)
        difference *= weights[axis];
    if (how.norm == KITH_NORM_2)
        return f64_fma(difference, difference, sum);
    return f64_join(how.norm == KITH_NORM_MAX, sum, f64_abs(difference));
}

INLINE f32v keys_of_box(group_variant how, const kith_group *group, const double *box)
{
    lane_sums sums = {0};
    for (size_t axis = 0; axis < how.n_axes; axis++) {
        const lane_sums at = load_lanes(group->queries + axis * F32_LANES);
        const double low = box[axis], high = box[how.n_axes + axis];
        sums.even = add_axis(how, group->weights, axis, sums.even,
                             f64_max(f64_max(low - at.even, at.even - high), (f64v){0}));
        sums.odd = add_axis(how, group->weights, axis, sums.odd,
                            f64_max(f64_max(low - at.odd, at.odd - high), (f64v){0}));
    }
    return keys_of(sums);
}

/* Plain points in the plane and in space are common enough for code of their own. */
#define BY_VARIANT(call, group, ...)                                                               \
    ((group)->norm == KITH_NORM_1                                                                  \
         ? call((group_variant){KITH_NORM_1, true, (group)->n_axes}, group, __VA_ARGS__)           \
     : (group)->norm == KITH_NORM_MAX                                                              \
         ? call((group_variant){KITH_NORM_MAX, true, (group)->n_axes}, group, __VA_ARGS__)         \
     : (group)->weights                                                                            \
         ? call((group_variant){KITH_NORM_2, true, (group)->n_axes}, group, __VA_ARGS__)           \
     : (group)->n_axes == 2 ? call((group_variant){KITH_NORM_2, false, 2}, group, __VA_ARGS__)     \
     : (group)->n_axes == 3                                                                        \
         ? call((group_variant){KITH_NORM_2, false, 3}, group, __VA_ARGS__)                        \
         : call((group_variant){KITH_NORM_2, false, (group)->n_axes}, group, __VA_ARGS__))

INLINE kith_group_sides weigh_as(group_variant how, const kith_group *group, const double *left,
                                 const double *right, kith_group_keys *left_gaps,
                                 kith_group_keys *right_gaps)
{
    const f32v to_left = keys_of_box(how, group, left), to_right = keys_of_box(how, group, right);
    const f32v limits = f32_load(group->limits.lanes);
    f32_store(left_gaps->lanes, to_left);
    f32_store(right_gaps->lanes, to_right);
    return (kith_group_sides){(uint16_t)f32_at_most(to_left, limits),
                              (uint16_t)f32_at_most(to_right, limits),
                              (uint16_t)~f32_at_most(to_left, to_right), 0};
}

static kith_group_sides weigh_boxes(const kith_group *group, const double *left,
                                    const double *right, kith_group_keys *left_gaps,
                                    kith_group_keys *right_gaps)
{
    return BY_VARIANT(weigh_as, group, left, right, left_gaps, right_gaps);
}

static bool is_near_group(const kith_group *group, const kith_group_keys *gaps)
{
    return f32_at_most(f32_load(gaps->lanes), f32_load(group->limits.lanes));
}

enum { POINTS_AT_ONCE = 4 };

/* For the points from `first` on. Past the last of n, that one stands in. */
INLINE void sum_points(group_variant how, const kith_group *group, const double *points,
                       size_t first, size_t n, lane_sums *sums)
{
    const double *each[POINTS_AT_ONCE];
    UNROLL
    for (size_t j = 0; j < POINTS_AT_ONCE; j++) {
        each[j] = points + kith_min(first + j, n - 1) * how.n_axes;
        sums[j] = (lane_sums){0};
    }
    for (size_t axis = 0; axis < how.n_axes; axis++) {
        const lane_sums at = load_lanes(group->queries + axis * F32_LANES);
        UNROLL
        for (size_t j = 0; j < POINTS_AT_ONCE; j++) {
            sums[j].even =
                add_axis(how, group->weights, axis, sums[j].even, at.even - each[j][axis]);
            sums[j].odd = add_axis(how, group->weights, axis, sums[j].odd, at.odd - each[j][axis]);
        }
    }
}

INLINE void find_keys_as(group_variant how, const kith_group *given, const double *points, size_t n,
                         float *keys)
{
    const kith_group group = *given;
    for (size_t i = 0; i < n; i += POINTS_AT_ONCE) {
        lane_sums sums[POINTS_AT_ONCE];
        sum_points(how, &group, points, i, n, sums);
        UNROLL
        for (size_t j = 0; j < POINTS_AT_ONCE; j++)
            f32_store(keys + (i + j) * F32_LANES, keys_of(sums[j]));
    }
}

/* Putting n copies of x in a sorted list moves what is above it up by n. */
INLINE void rank_keys(f32v keys, size_t n_copies, size_t k, float *lowest)
{
    for (size_t i = 2 * k; i-- > k;)
        f32_store(lowest + i * F32_LANES,
                  f32_min(f32_load(lowest + i * F32_LANES),
                          f32_max(f32_load(lowest + (i - n_copies) * F32_LANES), keys)));
}

/* Likewise for two keys at once. */
INLINE void rank_two(f32v a, f32v b, size_t k, float *lowest)
{
    const f32v low = f32_min(a, b), high = f32_max(a, b);
    f32v one_before = {0}, two_before = {0};
    for (size_t i = k; i < 2 * k; i++) {
        const f32v here = f32_load(lowest + i * F32_LANES);
        f32_store(lowest + i * F32_LANES, i == k ? f32_min(here, low)
                                                 : f32_min(f32_min(here, f32_max(one_before, low)),
                                                           f32_max(two_before, high)));
        two_before = one_before;
        one_before = here;
    }
}

static void scan_points(const double *points, uint32_t first_position, size_t n, kith_group *group)
{
    float *keys = group->keys + group->n_candidates * F32_LANES, *lowest = group->lowest;
    uint32_t *positions = group->positions + group->n_candidates;
    BY_VARIANT(find_keys_as, group, points, n, keys);
    const f32v limits = f32_load(group->limits.lanes);
    size_t n_kept = 0;
    for (size_t i = 0; i < n; i++) {
        const f32v one = f32_load(keys + i * F32_LANES);
        f32_store(keys + n_kept * F32_LANES, one);
        positions[n_kept] = first_position + (uint32_t)i;
        n_kept += f32_at_most(one, limits) != 0;
    }
    const size_t k = group->k;
    const uint32_t *starts = group->starts;
    size_t i = 0;
    for (; !starts && i + 2 <= n_kept; i += 2)
        rank_two(f32_load(keys + i * F32_LANES), f32_load(keys + (i + 1) * F32_LANES), k, lowest);
    for (; i < n_kept; i++)
        rank_keys(f32_load(keys + i * F32_LANES),
                  starts ? kith_min(starts[positions[i] + 1] - starts[positions[i]], k) : 1, k,
                  lowest);
    group->n_candidates += n_kept;
    set_limits(group);
}

static void narrow_group(kith_group *group)
{
    const kith_group all = *group;
    const f32v limits = f32_load(all.limits.lanes);
    size_t n_kept = 0;
    for (size_t i = 0; i < all.n_candidates; i++) {
        const f32v keys = f32_load(all.keys + i * F32_LANES);
        const unsigned mask = f32_at_most(keys, limits);
        f32_store(all.keys + n_kept * F32_LANES, keys);
        all.positions[n_kept] = all.positions[i];
        all.masks[n_kept] = mask;
        n_kept += mask != 0;
    }
    f32_store((float *)all.masks + n_kept, f32_all(0));
    group->n_candidates = n_kept;
}

INLINE void screen_as(group_variant how, const kith_group *given, lane_sums limits,
                      const double *points, size_t n)
{
    const kith_group group = *given;
    for (size_t i = 0; i < n; i += POINTS_AT_ONCE) {
        lane_sums sums[POINTS_AT_ONCE];
        sum_points(how, &group, points, i, n, sums);
        UNROLL
        for (size_t j = 0; j < POINTS_AT_ONCE; j++) {
            const lane_sums is_past = {(f64v)(sums[j].even > limits.even),
                                       (f64v)(sums[j].odd > limits.odd)};
            group.masks[i + j] = f32_at_most(keys_of(is_past), f32_all(0));
        }
    }
}

static void screen_points(const double *const *queries, const double *limits, const double *points,
                          size_t n, kith_group *group)
{
    set_queries(queries, group);
    BY_VARIANT(screen_as, group, deal_lanes(limits), points, n);
    size_t n_kept = 0;
    for (size_t i = 0; i < n; i++) {
        const uint32_t mask = group->masks[i];
        group->masks[n_kept] = mask;
        group->positions[n_kept] = (uint32_t)i;
        n_kept += mask != 0;
    }
    f32_store((float *)group->masks + n_kept, f32_all(0));
    group->n_candidates = n_kept;
}

static size_t list_candidates(const kith_group *group, size_t lane, uint32_t *positions)
{
    const kith_group all = *group;
    size_t n = 0;
    for (size_t i = 0; i < all.n_candidates; i += F32_LANES) {
        const unsigned mask =
            f32_at_most(f32_all(1), f32_from_i32(i32_load(all.masks + i) & (int32_t)(1U << lane)));
        store_picked(positions + n, i32_load(all.positions + i), mask);
        n += (size_t)__builtin_popcount(mask);
    }
    return n;
}
