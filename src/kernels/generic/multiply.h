/* A float matrix product, for projections. Each sum runs in order and nothing is fused, so every
 * table gives the same bits. */

INLINE void multiply_tile(size_t n_rows, size_t n_vectors, const kith_floats *a, size_t first_row,
                          const float *b, size_t stride, float *product)
{
    const float *rows = a->values + first_row * a->row_step;
    f32v sums[TILE_QUERIES][TILE_VECTORS] = {0};
    for (size_t j = 0; j < a->n_columns; j++) {
        UNROLL
        for (size_t r = 0; r < n_rows; r++) {
            f32v factor = f32_all(rows[r * a->row_step + j * a->column_step]);
            UNROLL
            for (size_t v = 0; v < n_vectors; v++)
                sums[r][v] += factor * f32_load(b + j * stride + v * F32_LANES);
        }
    }
    UNROLL
    for (size_t r = 0; r < n_rows; r++) {
        UNROLL
        for (size_t v = 0; v < n_vectors; v++)
            f32_store(product + (first_row + r) * stride + v * F32_LANES, sums[r][v]);
    }
}

INLINE void multiply_strip(size_t n_vectors, const kith_floats *a, const float *b, size_t stride,
                           float *product)
{
    size_t row = 0;
    for (; row + TILE_QUERIES <= a->n_rows; row += TILE_QUERIES)
        multiply_tile(TILE_QUERIES, n_vectors, a, row, b, stride, product);
    for (; row < a->n_rows; row++)
        multiply_tile(1, n_vectors, a, row, b, stride, product);
}

static void multiply(const kith_floats *a, const float *b, size_t width, size_t stride,
                     float *product)
{
    const size_t strip_width = (size_t)TILE_VECTORS * F32_LANES;
    size_t column = 0;
    for (; column + strip_width <= width; column += strip_width)
        multiply_strip(TILE_VECTORS, a, b + column, stride, product + column);
    for (; column < width; column += F32_LANES)
        multiply_strip(1, a, b + column, stride, product + column);
}
