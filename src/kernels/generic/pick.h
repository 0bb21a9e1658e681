/* Picking the values within a limit. Whether one is, and where it belongs among the others, are
 * both coin tosses, so neither is left to a branch. */

/* Ranking is quadratic, and pays up to about this many. */
enum { MAX_RANKED = 64 };

/* Each key goes where the count of lower keys says. They are distinct, and padded to vectors. */
INLINE void put_in_order(const uint32_t *keys, size_t n, uint32_t *ordered)
{
    uint32_t ranks[MAX_RANKED];
    for (size_t first = 0; first < n; first += F32_LANES) {
        i32v own = i32_load(keys + first);
        i32v n_lower = {0};
        for (size_t i = 0; i < n; i++)
            n_lower -= repeat_4(keys + i) < own;
        memcpy(ranks + first, &n_lower, sizeof n_lower);
    }
    for (size_t i = 0; i < n; i++)
        ordered[ranks[i]] = keys[i] % KITH_MAX_PICKS;
}

/* Most long runs have nothing to pick, which this finds for far less. */
INLINE bool has_any_within(const double *values, size_t n, double limit)
{
    i64v any = (f64v)i32_load(values + n - F64_LANES) <= limit;
    for (size_t i = 0; i + F64_LANES < n; i += F64_LANES)
        any |= (f64v)i32_load(values + i) <= limit;
    return i32_sum((i32v)any) != 0;
}

static size_t pick(const double *values, size_t n, double limit, bool lowest_first, uint32_t *picks)
{
    if (n >= 64 && !has_any_within(values, n, limit))
        return 0;
    float rounded[KITH_MAX_PICKS + F32_LANES];
    for (size_t i = 0; i < n; i += F64_LANES) {
        f64v value = f64_load(values, KITH_FLOAT64, i, kith_min(n - i, F64_LANES));
        f64v or_nan = (f64v)((i64v)value | ~(value <= limit));
        f32half narrow = __builtin_convertvector(or_nan, f32half);
        memcpy(rounded + i, &narrow, sizeof narrow);
    }
    f32_store(rounded + n, f32_all(NAN));
    const f32v most = f32_all(INFINITY);
    unsigned any = 0;
    for (size_t i = 0; i < n; i += F32_LANES)
        any |= f32_at_most(f32_load(rounded + i), most);
    if (!any)
        return 0;

    /* A key is a value's bits, flipped if it is negative, with its index in place of the lowest. */
    uint32_t keys[KITH_MAX_PICKS + F32_LANES];
    size_t n_picks = 0;
    for (size_t i = 0; i < n; i += F32_LANES) {
        f32v value = f32_load(rounded + i);
        unsigned mask = f32_at_most(value, most);
        i32v bits = (i32v)value ^ ((i32v)value >> 31 & INT32_MAX);
        store_picked(keys + n_picks, (bits & -KITH_MAX_PICKS) | (lane_numbers() + (int32_t)i),
                     mask);
        n_picks += (size_t)__builtin_popcount(mask);
    }
    f32_store((float *)keys + n_picks, f32_all(0));
    if (lowest_first && n_picks <= MAX_RANKED) {
        put_in_order(keys, n_picks, picks);
        return n_picks;
    }
    for (size_t i = 0; i < n_picks; i++)
        picks[i] = keys[i] % KITH_MAX_PICKS;
    return n_picks;
}
