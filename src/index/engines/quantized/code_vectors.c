/* From rows and queries to what the tiles read. */
#include "index/engines/quantized/quantized.h"

#include <math.h>

kith_code_vectors kith_code_vectors_take(const kith_quantized *quantized, size_t n,
                                         kith_arena *scratch)
{
    kith_code_vectors vectors;
    vectors.whole = kith_arena_take(scratch, n, quantized->vectorizer.width * sizeof(float));
    vectors.extents = kith_arena_take(scratch, n, sizeof *vectors.extents);
    vectors.error_bounds = kith_arena_take(scratch, n, sizeof *vectors.error_bounds);
    vectors.values = quantized->projection.width || quantized->column_order
                         ? kith_arena_take(scratch, n, quantized->width * sizeof(float))
                         : vectors.whole;
    vectors.shorts = kith_arena_take(scratch, n, quantized->projection.depth * sizeof(int16_t));
    return vectors;
}

void kith_code_vectors_set(const kith_quantized *quantized, const kith_matrix *rows, size_t row,
                           size_t i, const kith_code_vectors *vectors)
{
    vectors->extents[i] = kith_vectorize(quantized->dist, &quantized->vectorizer, rows, row,
                                         vectors->whole + i * quantized->vectorizer.width);
}

static void reorder(const kith_quantized *quantized, size_t n, const kith_code_vectors *vectors)
{
    const uint32_t *order = quantized->column_order;
    for (size_t i = 0; order && i < n; i++) {
        const float *restrict from = vectors->whole + i * quantized->width;
        float *restrict to = vectors->values + i * quantized->width;
        for (size_t j = 0, width = quantized->width; j < width; j++)
            to[j] = from[order[j]];
    }
}

void kith_code_vectors_finish(const kith_quantized *quantized, size_t n,
                              const kith_code_vectors *vectors)
{
    reorder(quantized, n, vectors);
    if (quantized->projection.width)
        kith_code_projection_apply(quantized->dist->kernels, &quantized->projection, vectors->whole,
                                   vectors->extents, n, quantized->width, vectors->shorts,
                                   vectors->values, vectors->error_bounds);
    else
        for (size_t i = 0; i < n; i++)
            vectors->error_bounds[i] = vectors->extents[i].error_bound;
}

void kith_code_vectors_load(const kith_segment *segment, size_t first, size_t n,
                            const kith_code_vectors *vectors)
{
    for (size_t i = 0; i < n; i++) {
        kith_segment_check(segment, first + i);
        kith_code_vectors_set(segment->state, &segment->storage,
                              kith_segment_storage_row(segment, first + i), i, vectors);
    }
    kith_code_vectors_finish(segment->state, n, vectors);
}

void kith_code_vectors_keys(const kith_quantized *quantized, const kith_code_vectors *vectors,
                            size_t i, float *keys)
{
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++)
        keys[axis] = vectors->values[i * quantized->width + quantized->axes[axis]];
}

bool kith_quantized_keys(const kith_quantized *quantized, const kith_matrix *rows, size_t first,
                         size_t end, kith_arena *scratch, float *keys)
{
    enum { AT_ONCE = 30 };
    kith_code_vectors vectors = kith_code_vectors_take(quantized, AT_ONCE, scratch);
    if (scratch->failed)
        return false;
    const kith_code_projection *projection = &quantized->projection;
    for (size_t row = first; row < end; row += AT_ONCE) {
        size_t n = kith_min(AT_ONCE, end - row);
        for (size_t i = 0; i < n; i++)
            kith_code_vectors_set(quantized, rows, row + i, i, &vectors);
        reorder(quantized, n, &vectors);
        if (projection->width) /* the axes are its first components */
            kith_code_projection_apply(quantized->dist->kernels, projection, vectors.whole,
                                       vectors.extents, n, KITH_BOX_AXES, vectors.shorts,
                                       vectors.values, vectors.error_bounds);
        for (size_t i = 0; i < n; i++)
            kith_code_vectors_keys(quantized, &vectors, i,
                                   keys + (row - first + i) * KITH_BOX_AXES);
    }
    return true;
}

/* With a constant `group_bytes`, each copy is one move. */
static inline void scatter(const uint8_t *codes, size_t n_groups, size_t group_bytes, size_t n_rows,
                           uint8_t *first_group)
{
    for (size_t group = 0; group < n_groups; group++)
        memcpy(first_group + group * n_rows * group_bytes, codes + group * group_bytes,
               group_bytes);
}

void kith_panel_put(const kith_quantized *quantized, kith_code_header header, const uint8_t *codes,
                    size_t i, uint8_t *panel)
{
    const size_t n_rows = quantized->shape.rows;
    uint8_t *target = panel + n_rows * sizeof header + i * quantized->shape.group_bytes;
    if (codes && quantized->shape.group_bytes == 4)
        scatter(codes, quantized->n_groups, 4, n_rows, target);
    else if (codes)
        scatter(codes, quantized->n_groups, 8, n_rows, target);
    memcpy(panel + i * sizeof(uint32_t), &header.error_and_step, sizeof(uint32_t));
    memcpy(panel + (n_rows + i) * sizeof(float), &header.size, sizeof(float));
}

float kith_panel_error_bound(const uint8_t *panel, size_t i)
{
    kith_code_header header = {0};
    memcpy(&header.error_and_step, panel + i * sizeof(uint32_t), sizeof(uint32_t));
    return kith_header_error_bound(header);
}

void kith_code_vectors_pack(const kith_kernels *kernels, const kith_quantized *quantized,
                            const kith_code_vectors *vectors, size_t n, uint8_t *codes,
                            uint8_t *panel)
{
    if (n < quantized->shape.rows)
        memset(panel, 0, quantized->panel_bytes);
    for (size_t i = 0; i < n; i++) {
        const float *vector = vectors->values + i * quantized->width;
        const kith_code_header header = kernels->code_row(
            quantized->coding, vector, quantized->width, vectors->error_bounds[i], codes);
        kith_panel_put(quantized, header,
                       quantized->coding >= KITH_CODING_FLOAT_2 ? (const uint8_t *)vector : codes,
                       i, panel);
    }
    for (size_t i = n; i < quantized->shape.rows; i++)
        kith_panel_put(quantized, (kith_code_header){.size = NAN}, NULL, i, panel);
}

kith_coded_rows kith_coded_rows_allocate(kith_segment *segment, size_t width)
{
    kith_coded_rows rows = {.width = kith_round_up(width, KITH_CODE_PAD)};
    rows.codes = kith_arena_take(&segment->memory, segment->n_points, rows.width);
    rows.headers = kith_arena_take(&segment->memory, segment->n_points, sizeof *rows.headers);
    return rows;
}

void kith_coded_rows_put(const kith_kernels *kernels, const float *vector, size_t width,
                         float error_bound, const kith_coded_rows *rows, size_t position)
{
    uint8_t *codes = rows->codes + position * rows->width;
    memset(codes + width, 0, rows->width - width);
    rows->headers[position] =
        kernels->code_row(KITH_CODING_WHOLE, vector, width, error_bound, codes);
}

kith_coded_query kith_coded_rows_code_query(const kith_kernels *kernels,
                                            const kith_coded_rows *rows, const float *vector,
                                            size_t width, float error_bound, uint8_t *codes)
{
    /* What follows the codes only meets the zeros that pad a row. */
    memset(codes + width, 0, rows->width - width);
    const kith_coded_query coded =
        kernels->code_query(KITH_CODING_WHOLE, vector, width, error_bound, codes);
    /* One large value makes the step long. Such a query is also nearly as far from one row as from
     * another. */
    const float error = kith_header_error_bound(coded.header), share = 0.025F;
    return error * error > share * share * coded.header.size
               ? kernels->code_query_finely(vector, width, error_bound, codes)
               : coded;
}
