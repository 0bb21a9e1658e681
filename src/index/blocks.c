#include "index/blocks.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "index/duplicates.h"
#include "index/engines/quantized/vectorizer.h"

/* More than any engine takes for a row at the peak of its build, beside a copy of it. */
static size_t index_bytes(const kith_distance *dist, const kith_matrix *rows)
{
    if (dist->is_sparse)
        return 32 + 48 * kith_divide_up(kith_matrix_count_stored(rows), rows->n_rows);
    size_t width = dist->n_columns;
    for (size_t j = 0; dist->category_weights && j < dist->n_columns; j++)
        width += dist->category_weights[j] > 0 ? KITH_MAX_SLOTS : 0;
    return 96 + width + kith_min(width / 2, 256);
}

size_t kith_block_rows(const kith_distance *dist, const kith_matrix *rows, size_t memory_bytes)
{
    const size_t borrowed = index_bytes(dist, rows);
    /* Where many rows are duplicates, the distinct ones are copied, for a moment twice. */
    const size_t copied =
        borrowed + (dist->is_sparse ? 0 : 2 * rows->n_columns * kith_type_size(rows->type));
    if (rows->n_rows <= memory_bytes / copied ||
        (rows->n_rows <= memory_bytes / borrowed && !kith_has_many_duplicates(rows)))
        return 0;
    return kith_max(memory_bytes / copied, KITH_MAX_PICKS);
}

kith_status kith_block_build(const kith_distance *dist, const kith_segment *segment, size_t first,
                             kith_algorithm algorithm, kith_job *job, kith_segment *block)
{
    kith_matrix rows = kith_matrix_slice(&segment->storage, first,
                                         kith_min(segment->block_rows, segment->n_rows - first));
    kith_method method = {.algorithm =
                              kith_algorithm_is_approximate(algorithm) ? KITH_AUTO : algorithm};
    return kith_segment_build(dist, &rows, segment->first_row + first, &method, true, job, block);
}
