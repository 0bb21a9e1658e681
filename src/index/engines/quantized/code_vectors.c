/* From rows and queries to what the tiles read. */
#include "index/engines/quantized/quantized.h"

#include <math.h>

kith_views kith_views_take(const kith_filter *filter, size_t n, kith_arena *scratch)
{
    kith_views views;
    views.whole = kith_arena_take(scratch, n, filter->embedding.width * sizeof(float));
    views.extents = kith_arena_take(scratch, n, sizeof *views.extents);
    views.slacks = kith_arena_take(scratch, n, sizeof *views.slacks);
    views.vectors = filter->projection.width
                        ? kith_arena_take(scratch, n, filter->width * sizeof(float))
                        : views.whole;
    return views;
}

void kith_views_embed(const kith_ruler *ruler, const kith_filter *filter, const kith_matrix *rows,
                      size_t row, size_t i, const kith_views *views)
{
    views->extents[i] = kith_embed(ruler, &filter->embedding, rows, row,
                                   views->whole + i * filter->embedding.width);
}

void kith_views_finish(const kith_ruler *ruler, const kith_filter *filter, size_t n,
                       const kith_views *views)
{
    if (filter->projection.width)
        kith_project(ruler->kernels, &filter->projection, views->whole, views->extents, n,
                     views->vectors, views->slacks);
    else
        for (size_t i = 0; i < n; i++)
            views->slacks[i] = views->extents[i].slack;
}

void kith_views_load(const kith_ruler *ruler, const kith_filter *filter,
                     const kith_segment *segment, size_t first, size_t n, const kith_views *views)
{
    for (size_t i = 0; i < n; i++)
        kith_views_embed(ruler, filter, &segment->storage,
                         kith_segment_storage_row(segment, first + i), i, views);
    kith_views_finish(ruler, filter, n, views);
}

void kith_views_keys(const kith_filter *filter, const kith_views *views, size_t i, float *keys)
{
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++)
        keys[axis] = views->vectors[i * filter->width + filter->axes[axis]];
}

bool kith_filter_keys(const kith_ruler *ruler, const kith_filter *filter, const kith_matrix *rows,
                      size_t first, size_t end, kith_arena *scratch, float *keys)
{
    enum { AT_ONCE = 30 };
    kith_views views = kith_views_take(filter, AT_ONCE, scratch);
    if (scratch->failed)
        return false;
    const kith_projection *projection = &filter->projection;
    for (size_t row = first; row < end; row += AT_ONCE) {
        size_t n = kith_min(AT_ONCE, end - row);
        for (size_t i = 0; i < n; i++)
            kith_views_embed(ruler, filter, rows, row + i, i, &views);
        if (projection->width) /* the axes are its first components */
            ruler->kernels->multiply(
                &(kith_floats){views.whole, n, projection->depth, projection->depth, 1},
                projection->basis, KITH_BOX_AXES, projection->width, views.vectors);
        for (size_t i = 0; i < n; i++)
            kith_views_keys(filter, &views, i, keys + (row - first + i) * KITH_BOX_AXES);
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

void kith_views_pack(const kith_kernels *kernels, const kith_filter *filter,
                     const kith_views *views, size_t n, uint8_t *codes, uint8_t *panel)
{
    const size_t n_rows = filter->shape.rows;
    if (n < n_rows)
        memset(panel, 0, filter->panel_bytes);
    for (size_t i = 0; i < n_rows; i++) {
        kith_label label = {.size = NAN};
        if (i < n) {
            const float *vector = views->vectors + i * filter->width;
            label =
                kernels->code_row(filter->coding, vector, filter->width, views->slacks[i], codes);
            const uint8_t *bytes =
                filter->coding >= KITH_CODING_FLOAT_2 ? (const uint8_t *)vector : codes;
            uint8_t *target = panel + n_rows * sizeof label + i * filter->shape.group_bytes;
            if (filter->shape.group_bytes == 4)
                scatter(bytes, filter->n_groups, 4, n_rows, target);
            else
                scatter(bytes, filter->n_groups, 8, n_rows, target);
        }
        memcpy(panel + i * sizeof(uint32_t), &label.slack_and_step, sizeof(uint32_t));
        memcpy(panel + (n_rows + i) * sizeof(float), &label.size, sizeof(float));
    }
}

kith_coded_rows kith_coded_rows_allocate(kith_segment *segment, size_t width, bool *ok)
{
    kith_coded_rows rows = {.width = kith_round_up(width, KITH_CODE_PAD)};
    rows.codes = kith_segment_allocate(segment, segment->n_points, rows.width, ok);
    rows.labels = kith_segment_allocate(segment, segment->n_points, sizeof *rows.labels, ok);
    return rows;
}

void kith_coded_rows_release(kith_coded_rows *rows)
{
    free(rows->codes);
    free(rows->labels);
    *rows = (kith_coded_rows){0};
}

void kith_coded_rows_put(const kith_kernels *kernels, const float *vector, size_t width,
                         float slack, const kith_coded_rows *rows, size_t position)
{
    uint8_t *codes = rows->codes + position * rows->width;
    memset(codes + width, 0, rows->width - width);
    rows->labels[position] = kernels->code_row(KITH_CODING_WHOLE, vector, width, slack, codes);
}

kith_probe kith_coded_rows_probe(const kith_kernels *kernels, const kith_coded_rows *rows,
                                 const float *vector, size_t width, float slack, uint8_t *codes)
{
    /* What follows the codes only meets the zeros that pad a row. */
    memset(codes + width, 0, rows->width - width);
    return kernels->code_query(KITH_CODING_WHOLE, vector, width, slack, codes);
}
