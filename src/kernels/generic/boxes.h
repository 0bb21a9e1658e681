/* Which queries may have a neighbour in a box. */

INLINE f32v gaps_to_box(kith_norm norm, const kith_box *box, const float *point)
{
    f32v sum = {0};
    UNROLL
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis += F32_LANES) {
        const f32v keys = f32_load(point + axis);
        const f32v nearest =
            f32_min(f32_max(keys, f32_load(box->low + axis)), f32_load(box->high + axis));
        sum = add_difference(norm, sum, keys - nearest);
    }
    return sum;
}

INLINE size_t near_box_in(kith_norm norm, const kith_box *given, const float *points,
                          const float *reaches, const uint16_t *ids, size_t n_ids, uint16_t *near)
{
    const kith_box box = *given;
    size_t n_near = 0;
    for (size_t first = 0; first < n_ids; first += 4) {
        size_t four[4];
        f32v sums[4];
        UNROLL
        for (size_t i = 0; i < 4; i++) {
            four[i] = ids[kith_min(first + i, n_ids - 1)];
            sums[i] = gaps_to_box(norm, &box, points + four[i] * KITH_BOX_AXES);
        }
        const f32x4 gaps = norm != KITH_NORM_MAX
                               ? f32_sum_4(sums)
                               : (f32x4){f32_largest(sums[0]), f32_largest(sums[1]),
                                         f32_largest(sums[2]), f32_largest(sums[3])};
        const f32x4 reach = {reaches[four[0]], reaches[four[1]], reaches[four[2]],
                             reaches[four[3]]};
        const u32x4 is_near = (u32x4)(gaps * (1 - sum_rounding(KITH_BOX_AXES)) <=
                                      (norm == KITH_NORM_2 ? reach * reach : reach));
        UNROLL
        for (size_t i = 0; i < 4; i++)
            if (first + i < n_ids) {
                near[n_near] = (uint16_t)four[i];
                n_near += is_near[i] & 1;
            }
    }
    return n_near;
}

static size_t near_box(const kith_box *box, kith_norm norm, const float *points,
                       const float *reaches, const uint16_t *ids, size_t n_ids, uint16_t *near)
{
    if (norm == KITH_NORM_2)
        return near_box_in(KITH_NORM_2, box, points, reaches, ids, n_ids, near);
    if (norm == KITH_NORM_1)
        return near_box_in(KITH_NORM_1, box, points, reaches, ids, n_ids, near);
    return near_box_in(KITH_NORM_MAX, box, points, reaches, ids, n_ids, near);
}
