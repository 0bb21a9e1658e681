/* Projecting in 16-bit integers, which is exact, and twice as fast as in floats. */

static uint32_t round_to_shorts(const float *y, size_t width, float factor, int16_t *shorts)
{
    for (size_t i = 0; i < width; i++) /* which the compiler vectorises, two vectors to one */
        shorts[i] = (int16_t)(int32_t)((y[i] * factor + 0x1.8p23F) - 0x1.8p23F);
    int32_t square = 0;
    for (size_t i = 0; i < width; i++)
        square += shorts[i] * shorts[i];
    return (uint32_t)square;
}

INLINE void project_tile(size_t n_rows, size_t n_vectors, const int16_t *rows, size_t depth,
                         const int16_t *basis, size_t stride, int32_t *sums)
{
    tile_sums totals = {0};
    for (size_t j = 0; j < depth; j += 2) {
        UNROLL
        for (size_t r = 0; r < n_rows; r++) {
            const i32v pair = repeat_4(rows + r * depth + j);
            UNROLL
            for (size_t v = 0; v < n_vectors; v++)
                totals[r][v] =
                    wide_step(totals[r][v], i32_load(basis + j * stride + 2 * v * F32_LANES), pair);
        }
    }
    UNROLL
    for (size_t r = 0; r < n_rows; r++) {
        UNROLL
        for (size_t v = 0; v < n_vectors; v++)
            f32_store((float *)sums + r * stride + v * F32_LANES, (f32v)totals[r][v]);
    }
}

INLINE void project_strip(size_t n_vectors, const int16_t *rows, size_t n_rows, size_t depth,
                          const int16_t *basis, size_t stride, int32_t *sums)
{
    size_t r = 0;
    for (; r + TILE_QUERIES <= n_rows; r += TILE_QUERIES)
        project_tile(TILE_QUERIES, n_vectors, rows + r * depth, depth, basis, stride,
                     sums + r * stride);
    for (; r < n_rows; r++)
        project_tile(1, n_vectors, rows + r * depth, depth, basis, stride, sums + r * stride);
}

static void project(const int16_t *rows, size_t n_rows, size_t depth, const int16_t *basis,
                    size_t width, size_t stride, int32_t *sums)
{
    const size_t strip_width = (size_t)TILE_VECTORS * F32_LANES;
    size_t column = 0;
    for (; column + strip_width <= width; column += strip_width)
        project_strip(TILE_VECTORS, rows, n_rows, depth, basis + 2 * column, stride, sums + column);
    for (; column < width; column += F32_LANES)
        project_strip(1, rows, n_rows, depth, basis + 2 * column, stride, sums + column);
}
