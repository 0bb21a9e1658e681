/* Picking the most promising entries of a shortlist. Counting a few hundred floats in vectors is
 * so cheap that bisecting on the value beats a quickselect, which has to branch. */

/* Beyond this, the rest are as good as tied. */
enum { MAX_BISECTIONS = 12 };

enum { N_GROUPS = KITH_SHORTLIST_PAD };

static size_t count_at_most(const kith_shortlist *list, float cutoff)
{
    size_t count = 0;
    for (size_t i = 0; i < list->n; i += F32_LANES)
        count +=
            (size_t)__builtin_popcount(f32_at_most(f32_load(list->bounds + i), f32_all(cutoff)));
    return count;
}

/* Deals the entries into groups, and ranks the groups' lowest bounds. At least n_wanted entries are
 * at or below the one of that rank, and seldom many more. */
static float estimate_cutoff(const kith_shortlist *list, size_t n_wanted)
{
    f32v lowest[N_GROUPS / F32_LANES];
    UNROLL
    for (size_t v = 0; v < N_GROUPS / F32_LANES; v++)
        lowest[v] = f32_load(list->bounds + v * F32_LANES);
    for (size_t i = N_GROUPS; i < list->n; i += N_GROUPS) {
        UNROLL
        for (size_t v = 0; v < N_GROUPS / F32_LANES; v++)
            lowest[v] = f32_min(lowest[v], f32_load(list->bounds + i + v * F32_LANES));
    }
    i32v n_at_most[N_GROUPS / F32_LANES] = {0};
    for (size_t group = 0; group < N_GROUPS; group++) {
        const f32v other = (f32v)repeat_4((const float *)lowest + group);
        UNROLL
        for (size_t v = 0; v < N_GROUPS / F32_LANES; v++)
            n_at_most[v] -= other <= lowest[v];
    }
    f32v cutoffs = f32_all(INFINITY);
    UNROLL
    for (size_t v = 0; v < N_GROUPS / F32_LANES; v++) {
        const i32v is_enough = n_at_most[v] >= (int32_t)n_wanted;
        cutoffs = f32_min(cutoffs, (f32v)((is_enough & (i32v)lowest[v]) |
                                          (~is_enough & (i32v)f32_all(INFINITY))));
    }
    return -f32_largest(-cutoffs);
}

static float find_cutoff(const kith_shortlist *list, size_t n_wanted, float ceiling)
{
    const size_t n_tolerated = n_wanted + n_wanted / 4 + 2;
    if (n_wanted == 0 || list->n <= n_tolerated ||
        (ceiling < FLT_MAX && count_at_most(list, ceiling) <= n_tolerated))
        return ceiling;
    if (n_wanted <= N_GROUPS / 2) {
        const float cutoff = estimate_cutoff(list, n_wanted);
        return cutoff < ceiling ? cutoff : ceiling;
    }

    f32v lowest = f32_all(INFINITY);
    f32v highest = {0};
    for (size_t i = 0; i < list->n; i += F32_LANES) {
        f32v bounds = f32_load(list->bounds + i);
        lowest = f32_min(lowest, bounds);
        highest = f32_max(highest, (f32v)((i32v)bounds & (bounds < INFINITY)));
    }
    float low = -f32_largest(-lowest);
    float high = f32_largest(highest);
    high = high < ceiling ? high : ceiling;
    for (int i = 0; i < MAX_BISECTIONS; i++) {
        float middle = low / 2 + high / 2;
        size_t count = count_at_most(list, middle);
        if (count >= n_wanted && count <= n_tolerated)
            return middle;
        low = count < n_wanted ? middle : low;
        high = count < n_wanted ? high : middle;
    }
    return high;
}

static size_t take_lowest(kith_shortlist *shortlist, size_t n_wanted, float ceiling,
                          uint32_t *taken)
{
    const kith_shortlist list = *shortlist;
    /* Bounds are finite, so infinite padding is neither taken nor kept. */
    UNROLL
    for (size_t i = 0; i < N_GROUPS; i += F32_LANES)
        f32_store(list.bounds + list.n + i, f32_all(INFINITY));
    const float limit = list.limit < FLT_MAX ? list.limit : FLT_MAX;
    const float cutoff = find_cutoff(&list, n_wanted, ceiling < limit ? ceiling : limit);

    size_t n_taken = 0;
    size_t n_kept = 0;
    for (size_t i = 0; i < list.n; i += F32_LANES) {
        const f32v bounds = f32_load(list.bounds + i);
        const i32v positions = i32_load(list.positions + i);
        unsigned keep = f32_at_most(bounds, f32_all(limit));
        if (cutoff > -INFINITY) {
            const unsigned take = f32_at_most(bounds, f32_all(cutoff));
            store_picked(taken + n_taken, positions, take);
            n_taken += (size_t)__builtin_popcount(take);
            keep &= ~take;
        }
        store_picked(list.bounds + n_kept, (i32v)bounds, keep);
        store_picked(list.positions + n_kept, positions, keep);
        n_kept += (size_t)__builtin_popcount(keep);
    }
    shortlist->n = n_kept;
    return n_taken;
}
