#include "index/blocks.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "index/duplicates.h"
#include "index/engines/quantized/vectorizer.h"

/* More than any engine takes for a row at the peak of its build, beside a copy of it. */
static size_t index_bytes(const kith_ruler *ruler, const kith_matrix *rows)
{
    if (ruler->is_sparse)
        return 32 + 48 * kith_divide_up(kith_matrix_count_stored(rows), rows->n_rows);
    size_t width = ruler->n_columns;
    for (size_t j = 0; ruler->category_weights && j < ruler->n_columns; j++)
        width += ruler->category_weights[j] > 0 ? KITH_MAX_SLOTS : 0;
    return 96 + width + kith_min(width / 2, 256);
}

size_t kith_block_rows(const kith_ruler *ruler, const kith_matrix *rows, size_t memory_bytes)
{
    const size_t borrowed = index_bytes(ruler, rows);
    /* Where many rows are duplicates, the distinct ones are copied, for a moment twice. */
    const size_t copied =
        borrowed + (ruler->is_sparse ? 0 : 2 * rows->n_columns * kith_type_size(rows->type));
    if (rows->n_rows <= memory_bytes / copied ||
        (rows->n_rows <= memory_bytes / borrowed && !kith_has_many_duplicates(rows)))
        return 0;
    return kith_max(memory_bytes / copied, KITH_MAX_PICKS);
}

kith_status kith_block_build(const kith_ruler *ruler, const kith_segment *segment, size_t first,
                             kith_algorithm algorithm, kith_job *job, kith_segment *block)
{
    kith_matrix rows = kith_matrix_slice(&segment->storage, first,
                                         kith_min(segment->block_rows, segment->n_rows - first));
    kith_method method = {.algorithm =
                              kith_algorithm_is_approximate(algorithm) ? KITH_AUTO : algorithm};
    return kith_segment_build(ruler, &rows, segment->first_row + first, &method, true, job, block);
}
