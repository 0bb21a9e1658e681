/* Which queries may have a neighbour in a box. */

INLINE size_t near_box_in(kith_norm norm, const kith_box *box, const float *points,
                          const float *reaches, const uint16_t *ids, size_t n_ids, uint16_t *near)
{
    size_t n_near = 0;
    for (size_t i = 0; i < n_ids; i++) {
        uint16_t id = ids[i];
        f32v sum = {0};
        UNROLL
        for (size_t axis = 0; axis < KITH_BOX_AXES; axis += F32_LANES) {
            f32v point = f32_load(points + (size_t)id * KITH_BOX_AXES + axis);
            f32v nearest =
                f32_min(f32_max(point, f32_load(box->low + axis)), f32_load(box->high + axis));
            sum = add_difference(norm, sum, point - nearest);
        }
        float gap = norm == KITH_NORM_MAX ? f32_largest(sum) : f32_sum(sum);
        float reach = norm == KITH_NORM_2 ? reaches[id] * reaches[id] : reaches[id];
        near[n_near] = id;
        n_near += gap * (1 - sum_rounding(KITH_BOX_AXES)) <= reach;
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
