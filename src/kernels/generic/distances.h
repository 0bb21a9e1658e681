/* The defining sums. Every operation is a single IEEE one, in the order that KITH_LANES fixes, so
 * the vector width changes nothing. Padding adds zeros, which changes nothing either. */

enum { N_PARTS = KITH_LANES / F64_LANES, ROWS_AT_ONCE = 4 };

typedef enum { PLAIN, WEIGHTED, WITH_CATEGORIES } weighting;

/* Small types have code of their own only for what embeddings need, as each variant takes time to
 * compile. For the rest they share one, which looks at the type as it goes. */
#define ANY_TYPE ((kith_type)(KITH_BIT + 1))

/* What to compute; constant wherever it is used. */
typedef struct {
    bool is_dot;
    kith_norm norm;
    weighting weighting;
    kith_type type;
    size_t n_parts; /* that any column falls in */
    size_t n_rows;  /* at once */
} distance_variant;

typedef struct {
    f64v parts[N_PARTS];
} lanes;

INLINE f64v f64_join(bool is_max, f64v a, f64v b)
{
    return is_max ? f64_max(a, b) : a + b;
}

/* Part `part` of the n values from `column` on. */
INLINE f64v load_part(const void *row, kith_type type, size_t column, size_t n, size_t part)
{
    size_t skipped = kith_min(part * F64_LANES, n);
    return f64_load(row, type, column + skipped, kith_min(n - skipped, F64_LANES));
}

NOINLINE f64v load_any(const void *row, kith_type type, size_t column, size_t n, size_t part)
{
    return load_part(row, type, column, n, part);
}

INLINE void add_columns(distance_variant how, const kith_pairs *pairs, const void *const *rows,
                        size_t column, size_t n, lanes *sums, lanes *squares)
{
    UNROLL
    for (size_t part = 0; part < how.n_parts; part++) {
        size_t first = column + part * F64_LANES;
        f64v query = how.is_dot && !pairs->query ? (f64v){0} : (f64v)i32_load(pairs->query + first);
        UNROLL
        for (size_t r = 0; r < how.n_rows; r++) {
            f64v x = how.type == ANY_TYPE ? load_any(rows[r], pairs->rows->type, column, n, part)
                                          : load_part(rows[r], how.type, column, n, part);
            f64v raw = how.is_dot ? x : query - x;
            f64v term = how.weighting == PLAIN ? raw : raw * (f64v)i32_load(pairs->weights + first);
            if (how.is_dot) {
                sums[r].parts[part] += query * term;
                squares[r].parts[part] += term * term;
                continue;
            }
            term = how.norm == KITH_NORM_2 ? term * term : f64_abs(term);
            if (how.weighting == WITH_CATEGORIES)
                term += (f64v)((raw != 0) & (i64v)i32_load(pairs->mismatches + first));
            sums[r].parts[part] = f64_join(how.norm == KITH_NORM_MAX, sums[r].parts[part], term);
        }
    }
}

INLINE void fold_rows(lanes *sums, size_t n_parts, bool is_max, bool take_root, double *results)
{
    UNROLL
    for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
        f64v *parts = sums[r].parts;
        UNROLL
        for (size_t half = n_parts / 2; half > 0; half /= 2) {
            UNROLL
            for (size_t i = 0; i < half; i++)
                parts[i] = f64_join(is_max, parts[i], parts[i + half]);
        }
    }
    f64_fold4(sums[0].parts[0], sums[1].parts[0], sums[2].parts[0], sums[3].parts[0], is_max,
              take_root, results);
}

INLINE void measure(distance_variant how, const kith_pairs *given, bool take_root, double *results,
                    double *row_squares)
{
    const kith_pairs pairs = *given;
    const kith_matrix matrix = *pairs.rows;
    for (size_t i = 0; i < pairs.n_picks; i += ROWS_AT_ONCE) {
        const void *rows[ROWS_AT_ONCE];
        UNROLL
        for (size_t r = 0; r < ROWS_AT_ONCE; r++)
            rows[r] = (const char *)matrix.values +
                      pairs.picks[kith_min(i + r, pairs.n_picks - 1)] * matrix.stride_bytes;

        lanes sums[ROWS_AT_ONCE] = {0};
        lanes squares[ROWS_AT_ONCE] = {0};
        size_t column = 0;
        for (; how.n_parts == N_PARTS && column + KITH_LANES <= matrix.n_columns;
             column += KITH_LANES)
            add_columns(how, &pairs, rows, column, KITH_LANES, sums, squares);
        if (column < matrix.n_columns)
            add_columns(how, &pairs, rows, column, matrix.n_columns - column, sums, squares);

        fold_rows(sums, how.n_parts, how.norm == KITH_NORM_MAX, take_root, results + i);
        if (how.is_dot)
            fold_rows(squares, how.n_parts, false, false, row_squares + i);
    }
}

INLINE void measure_by_type(bool is_dot, kith_norm norm, weighting weights, const kith_pairs *pairs,
                            bool take_root, double *results, double *squares)
{
#define MEASURE(type)                                                                              \
    measure((distance_variant){is_dot, norm, weights, type, N_PARTS, ROWS_AT_ONCE}, pairs,         \
            take_root, results, squares)
    const kith_type type = pairs->rows->type;
    const bool is_for_embeddings = norm == KITH_NORM_2 && weights == PLAIN;
    if (type == KITH_FLOAT64)
        MEASURE(KITH_FLOAT64);
    else if (type == KITH_FLOAT32)
        MEASURE(KITH_FLOAT32);
    else if (type == KITH_UINT8)
        MEASURE(KITH_UINT8);
    else if (is_for_embeddings && type == KITH_FLOAT16)
        MEASURE(KITH_FLOAT16);
    else if (is_for_embeddings && type == KITH_BFLOAT16)
        MEASURE(KITH_BFLOAT16);
    else if (is_for_embeddings && type == KITH_INT8)
        MEASURE(KITH_INT8);
    else
        MEASURE(ANY_TYPE);
#undef MEASURE
}

INLINE void measure_by_weighting(kith_norm norm, const kith_pairs *pairs, bool take_root,
                                 double *results)
{
    if (!pairs->weights)
        measure_by_type(false, norm, PLAIN, pairs, take_root, results, NULL);
    else if (!pairs->mismatches)
        measure_by_type(false, norm, WEIGHTED, pairs, take_root, results, NULL);
    else
        measure_by_type(false, norm, WITH_CATEGORIES, pairs, take_root, results, NULL);
}

NOINLINE void sum_squares(const kith_pairs *pairs, bool take_root, double *results)
{
    /* Points in the plane and in space are common enough for code of their own. */
    bool is_point = N_PARTS > 1 && pairs->rows->n_columns <= F64_LANES && !pairs->weights;
    if (is_point && pairs->rows->type == KITH_FLOAT64)
        measure((distance_variant){false, KITH_NORM_2, PLAIN, KITH_FLOAT64, 1, ROWS_AT_ONCE}, pairs,
                take_root, results, NULL);
    else if (pairs->rows->type != KITH_UINT8 || !measure_bytes(pairs, true, take_root, results))
        measure_by_weighting(KITH_NORM_2, pairs, take_root, results);
}

static void squared_distances(const kith_pairs *pairs, double *results)
{
    sum_squares(pairs, false, results);
}

static void distances(const kith_pairs *pairs, kith_norm norm, double *results)
{
    if (norm == KITH_NORM_2)
        sum_squares(pairs, true, results);
    else if (norm == KITH_NORM_MAX)
        measure_by_weighting(KITH_NORM_MAX, pairs, false, results);
    else if (pairs->rows->type != KITH_UINT8 || !measure_bytes(pairs, false, false, results))
        measure_by_weighting(KITH_NORM_1, pairs, false, results);
}

static void dots(const kith_pairs *pairs, double *results, double *squares)
{
    /* Indexing embeddings takes each one's length. */
    if (pairs->n_picks == 1 && !pairs->weights && pairs->rows->type == KITH_FLOAT32)
        measure((distance_variant){true, KITH_NORM_2, PLAIN, KITH_FLOAT32, N_PARTS, 1}, pairs,
                false, results, squares);
    else if (pairs->weights)
        measure_by_type(true, KITH_NORM_2, WEIGHTED, pairs, false, results, squares);
    else
        measure_by_type(true, KITH_NORM_2, PLAIN, pairs, false, results, squares);
}
