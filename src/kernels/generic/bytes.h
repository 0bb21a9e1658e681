/* Rows whose values are whole numbers from 0 to 255. The loops are plain, for the compiler to
 * vectorise. */

typedef union {
    float value;
    uint32_t bits;
} float_word;

typedef union {
    double value;
    uint64_t bits;
} double_word;

/* Adding 2^23, or 2^52, leaves a value's whole part in the lowest bits. The way back is compared by
 * its bits, so that -0 does not pass for 0. */
static bool narrow(const void *row, kith_type type, size_t n, uint8_t *restrict bytes)
{
    uint32_t float_changes = 0;
    uint64_t double_changes = 0;
    for (size_t i = 0; type == KITH_FLOAT32 && i < n; i++) {
        const float_word given = {((const float *)row)[i]};
        const int32_t byte = (float_word){given.value + 0x1p23F}.bits & UINT8_MAX;
        float_changes |= (float_word){(float)byte}.bits ^ given.bits;
        bytes[i] = (uint8_t)byte;
    }
    for (size_t i = 0; type == KITH_FLOAT64 && i < n; i++) {
        const double_word given = {((const double *)row)[i]};
        const int32_t byte = (double_word){given.value + 0x1p52}.bits & UINT8_MAX;
        double_changes |= (double_word){byte}.bits ^ given.bits;
        bytes[i] = (uint8_t)byte;
    }
    return !float_changes && !double_changes;
}

INLINE int32_t sum_byte_differences(bool is_squared, const uint8_t *a, const uint8_t *b, size_t n)
{
    int32_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        const int16_t difference = (int16_t)(a[i] - b[i]);
        sum += is_squared ? difference * difference : abs(a[i] - b[i]);
    }
    return sum;
}

/* Between bytes, every term and partial sum is an integer below 2^31. None is rounded, so any order
 * gives the defining sum. False if the query is not all bytes, or the pairs do not suit. */
NOINLINE bool measure_bytes(const kith_pairs *pairs, bool is_squared, bool take_root,
                            double *results)
{
    enum { LEAST_COLUMNS = 32, MOST_COLUMNS = 1 << 13, ROWS_AHEAD = 3, BYTES_AHEAD = 1024 };
    const kith_matrix *rows = pairs->rows;
    const size_t n = rows->n_columns;
    uint8_t query[MOST_COLUMNS];
    if (pairs->weights || n < LEAST_COLUMNS || n > MOST_COLUMNS)
        return false;
    for (size_t i = 0; i < kith_min(pairs->n_picks, ROWS_AHEAD); i++)
        kith_matrix_prefetch(rows, pairs->picks[i], BYTES_AHEAD);
    if (!narrow(pairs->query, KITH_FLOAT64, n, query))
        return false;
    for (size_t i = 0; i < pairs->n_picks; i++) {
        if (i + ROWS_AHEAD < pairs->n_picks)
            kith_matrix_prefetch(rows, pairs->picks[i + ROWS_AHEAD], BYTES_AHEAD);
        const uint8_t *row = kith_matrix_row(rows, pairs->picks[i]);
        const double sum = is_squared ? sum_byte_differences(true, query, row, n)
                                      : sum_byte_differences(false, query, row, n);
        results[i] = take_root ? sqrt(sum) : sum;
    }
    for (size_t i = pairs->n_picks; i % 4; i++)
        results[i] = results[i - 1];
    return true;
}
