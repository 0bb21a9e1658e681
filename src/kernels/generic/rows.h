/* Passes over one raw row. */

INLINE void widen_typed(const void *row, kith_type type, size_t n, double *values)
{
    for (size_t column = 0; column < n; column += KITH_LANES)
        for (size_t part = 0; part < N_PARTS; part++) {
            f64v x = load_part(row, type, column, kith_min(n - column, KITH_LANES), part);
            memcpy(values + column + part * F64_LANES, &x, sizeof x);
        }
}

static void widen(const void *row, kith_type type, size_t n, double *values)
{
    if (type == KITH_FLOAT64)
        widen_typed(row, KITH_FLOAT64, n, values);
    else if (type == KITH_FLOAT32)
        widen_typed(row, KITH_FLOAT32, n, values);
    else if (type == KITH_UINT8)
        widen_typed(row, KITH_UINT8, n, values);
    else
        widen_typed(row, type, n, values);
}

static bool in_range(const void *row, kith_type type, size_t n)
{
    /* No early exit, so that the loops vectorise. */
    int64_t n_wide = 0;
    int32_t is_bad = 0;
    const uint16_t exponent = type == KITH_FLOAT16 ? 0x7c00 : 0x7f80;
    if (type == KITH_FLOAT64)
        for (size_t i = 0; i < n; i++)
            n_wide += !(fabs(((const double *)row)[i]) <= DBL_MAX / 2);
    else if (type == KITH_FLOAT32)
        for (size_t i = 0; i < n; i++)
            is_bad |= !(fabsf(((const float *)row)[i]) <= FLT_MAX);
    else if (type == KITH_FLOAT16 || type == KITH_BFLOAT16)
        for (size_t i = 0; i < n; i++)
            is_bad |= (((const uint16_t *)row)[i] & exponent) == exponent;
    return !n_wide && !is_bad;
}

INLINE void vectorize_lanes(const void *row, kith_type type, size_t column, size_t n, double factor,
                            const double *centre, const double *gains, float *y, lanes *squares)
{
    UNROLL
    for (size_t part = 0; part < N_PARTS; part++) {
        size_t first = column + part * F64_LANES;
        f64v x = load_part(row, type, column, n, part);
        f64v exact = (x * factor - (f64v)i32_load(centre + first)) * (f64v)i32_load(gains + first);
        f32half rounded = __builtin_convertvector(exact, f32half);
        memcpy(y + first, &rounded, sizeof rounded);
        squares->parts[part] += exact * exact;
    }
}

INLINE double vectorize_typed(const void *row, kith_type type, size_t n, double factor,
                              const double *centre, const double *gains, float *y)
{
    lanes squares[ROWS_AT_ONCE] = {0};
    size_t column = 0;
    for (; column + KITH_LANES <= n; column += KITH_LANES)
        vectorize_lanes(row, type, column, KITH_LANES, factor, centre, gains, y, squares);
    if (column < n)
        vectorize_lanes(row, type, column, n - column, factor, centre, gains, y, squares);
    double sums[ROWS_AT_ONCE];
    fold_rows(squares, N_PARTS, false, false, sums);
    return sums[0];
}

static double vectorize(const void *row, kith_type type, size_t n, double factor,
                        const double *centre, const double *gains, float *y)
{
    switch (type) {
    case KITH_FLOAT64:
        return vectorize_typed(row, KITH_FLOAT64, n, factor, centre, gains, y);
    case KITH_FLOAT32:
        return vectorize_typed(row, KITH_FLOAT32, n, factor, centre, gains, y);
    case KITH_UINT8:
        return vectorize_typed(row, KITH_UINT8, n, factor, centre, gains, y);
    case KITH_FLOAT16:
        return vectorize_typed(row, KITH_FLOAT16, n, factor, centre, gains, y);
    case KITH_BFLOAT16:
        return vectorize_typed(row, KITH_BFLOAT16, n, factor, centre, gains, y);
    case KITH_INT8:
        return vectorize_typed(row, KITH_INT8, n, factor, centre, gains, y);
    case KITH_BIT:
        return vectorize_typed(row, KITH_BIT, n, factor, centre, gains, y);
    }
    __builtin_unreachable();
}
