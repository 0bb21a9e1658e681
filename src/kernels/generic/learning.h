/* The loops that learn a space. Nothing is fused, and a sum across a vector always has
 * KITH_FLOAT_PAD lanes, however many registers those take, so every table gives the same bits. */
#ifndef KITH_KERNELS_LEARNING_H
#define KITH_KERNELS_LEARNING_H

enum { PAD_VECTORS = KITH_FLOAT_PAD / F32_LANES };

INLINE void add_strip(size_t n_vectors, const kith_term *terms, size_t n_terms, const float *table,
                      size_t width, float *sums)
{
    f32v totals[3 * PAD_VECTORS] = {0};
    for (size_t i = 0; i < n_terms; i++) {
        UNROLL
        for (size_t v = 0; v < n_vectors; v++)
            totals[v] += terms[i].weight * f32_load(table + terms[i].slot * width + v * F32_LANES);
    }
    memcpy(sums, totals, n_vectors * sizeof *totals);
}

static void add_terms(const kith_term *terms, size_t n_terms, const float *table, size_t width,
                      float *sums)
{
    size_t j = 0;
    for (; j + 3 * KITH_FLOAT_PAD <= width; j += 3 * KITH_FLOAT_PAD)
        add_strip(3 * PAD_VECTORS, terms, n_terms, table + j, width, sums + j);
    for (; j < width; j += KITH_FLOAT_PAD)
        add_strip(PAD_VECTORS, terms, n_terms, table + j, width, sums + j);
}

static void spread_terms(const kith_term *terms, size_t n_terms, const float *values, size_t width,
                         float *table)
{
    for (size_t j = 0; j < width; j += F32_LANES) {
        const f32v some = f32_load(values + j);
        for (size_t i = 0; i < n_terms; i++) {
            float *row = table + terms[i].slot * width + j;
            f32_store(row, f32_load(row) + terms[i].weight * some);
        }
    }
}

/* Subnormal numbers are many times slower, and decaying averages would reach them. */
INLINE f32v flush(f32v v)
{
    return (f32v)((i32v)v & (f32_abs(v) > 0x1p-50F));
}

static void adam(const kith_adam *state, float rate, float prior)
{
    const kith_adam s = *state;
    for (size_t i = 0; i < s.n; i += F32_LANES) {
        f32v value = f32_load(s.values + i);
        f32v gradient =
            flush(f32_load(s.gradient + i) + value * prior * f32_load(s.precisions + i));
        f32v momentum = flush(0.9F * f32_load(s.momentum + i) + 0.1F * gradient);
        f32v power =
            f32_max(0.99F * f32_load(s.power + i) + 0.01F * gradient * gradient, f32_all(1e-16F));
        f32_store(s.momentum + i, momentum);
        f32_store(s.power + i, power);
        f32_store(s.values + i,
                  flush(value - rate * f32_load(s.rates + i) * momentum / f32_sqrt(power)));
    }
}

/* For x <= 0, to within 1e-5 of its value; 0 below -20. */
INLINE f32v f32_exp(f32v x)
{
    const i32v counts = x > -20;
    x = (f32v)((i32v)x & counts);
    f32v n = f32_round(x * (float)M_LOG2E), r = x - n * (float)M_LN2;
    f32v sum = 1 + r * (1 + r * (0.5F + r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F)))));
    return (f32v)(((i32v)sum + __builtin_convertvector(n, i32v) * (1 << 23)) & counts);
}

static void soft_weights(const kith_soft_points *points, size_t first_query, float *weights)
{
    const kith_soft_points p = *points;
    const float excluded = 1e30F;
    f32v nearest[KITH_SOFT_QUERIES];
    for (size_t q = 0; q < KITH_SOFT_QUERIES; q++)
        nearest[q] = f32_all(excluded / 2);
    for (size_t j = 0; j < p.n_candidates; j += F32_LANES) {
        f32v sums[KITH_SOFT_QUERIES] = {0};
        const float *axis = p.axes;
        for (size_t a = 0; a < p.n_numbers; a++, axis += p.stride) {
            UNROLL
            for (size_t q = 0; q < KITH_SOFT_QUERIES; q++)
                sums[q] += f32_abs(f32_load(axis + j) - axis[first_query + q]);
        }
        for (size_t a = p.n_numbers; a < p.n_axes; a++, axis += p.stride) {
            UNROLL
            for (size_t q = 0; q < KITH_SOFT_QUERIES; q++)
                sums[q] += (f32v)((f32_load(axis + j) != axis[first_query + q]) &
                                  (i32v)f32_all(p.costs[a]));
        }
        UNROLL
        for (size_t q = 0; q < KITH_SOFT_QUERIES; q++) {
            i32v is_excluded = (f32_load(p.groups + j) == p.groups[first_query + q]) |
                               (f32_load(p.periods + j) >= p.periods[first_query + q]);
            sums[q] += (f32v)(is_excluded & (i32v)f32_all(excluded));
            nearest[q] = f32_min(nearest[q], sums[q]);
            f32_store(weights + q * p.n_candidates + j, sums[q]);
        }
    }
    for (size_t q = 0; q < KITH_SOFT_QUERIES; q++, weights += p.n_candidates) {
        const float least = -f32_largest(-nearest[q]);
        for (size_t j = 0; j < p.n_candidates; j += F32_LANES)
            f32_store(weights + j, f32_exp(least - f32_load(weights + j)));
    }
}

INLINE float pad_sum(const f32v vectors[PAD_VECTORS])
{
    float sums[KITH_FLOAT_PAD];
    memcpy(sums, vectors, sizeof sums);
    for (size_t half = KITH_FLOAT_PAD / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] += sums[i + half];
    return sums[0];
}

/* Where a query and a candidate are level, either sign will do: what moves one moves the other. */
INLINE void soft_gradient_of(bool is_category, const kith_soft_points *points, const float *axis,
                             const float *by_distance, float *by_place)
{
    const size_t n = points->n_candidates;
    memset(by_place, 0, n * sizeof *by_place);
    for (size_t first = n; first < points->stride;
         first += KITH_SOFT_QUERIES, by_distance += KITH_SOFT_QUERIES * n) {
        f32v sums[KITH_SOFT_QUERIES][PAD_VECTORS] = {0};
        float queries[KITH_SOFT_QUERIES];
        memcpy(queries, axis + first, sizeof queries);
        for (size_t pad = 0; pad < n; pad += KITH_FLOAT_PAD) {
            UNROLL
            for (size_t v = 0; v < PAD_VECTORS; v++) {
                const size_t j = pad + v * F32_LANES;
                f32v places = f32_load(axis + j), total = f32_load(by_place + j);
                UNROLL
                for (size_t q = 0; q < KITH_SOFT_QUERIES; q++) {
                    i32v slope = i32_load(by_distance + q * n + j);
                    f32v part =
                        (f32v)(is_category ? slope & (places != queries[q])
                                           : slope ^ ((i32v)(places - queries[q]) & INT32_MIN));
                    sums[q][v] += part;
                    total += part;
                }
                if (!is_category)
                    f32_store(by_place + j, total);
            }
        }
        for (size_t q = 0; q < KITH_SOFT_QUERIES; q++)
            by_place[first + q] = is_category ? pad_sum(sums[q]) : -pad_sum(sums[q]);
    }
}

static void soft_gradient(const kith_soft_points *points, size_t axis, const float *by_distance,
                          float *by_place)
{
    const float *places = points->axes + axis * points->stride;
    if (axis < points->n_numbers)
        soft_gradient_of(false, points, places, by_distance, by_place);
    else
        soft_gradient_of(true, points, places, by_distance, by_place);
}

#endif
