/* The plain scan: measures every point, a block at a time, so that a batch of queries reads each
 * block from memory once. */
#include "base/memory.h"
#include "search/segment.h"

enum { BLOCK_BYTES = 128 << 10 };

static bool can_serve(const kith_ruler *ruler)
{
    (void)ruler;
    return true;
}

static kith_status build(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    (void)ruler;
    segment->description = "plain scan";
    return kith_segment_arrange(job, NULL, segment);
}

static double nanoseconds(const kith_ruler *ruler, const kith_segment *segment, size_t k)
{
    (void)k;
    if (ruler->is_sparse)
        return 100 * (double)segment->n_points;
    return (double)segment->n_points *
           (2 + (double)ruler->n_columns * ruler->metric->column_nanoseconds);
}

static bool search(const kith_segment *segment, kith_batch *batch)
{
    size_t n_values =
        batch->ruler->is_sparse ? segment->longest_row + 1 : segment->storage.n_columns;
    size_t row_bytes = n_values * kith_type_size(segment->storage.type);
    size_t block_rows = kith_min(kith_round_up(BLOCK_BYTES / row_bytes + 1, 4), KITH_MAX_PICKS);
    size_t first = segment->n_points * batch->part / batch->n_parts;
    size_t end = segment->n_points * (batch->part + 1) / batch->n_parts;
    for (; first < end && kith_job_continues(batch->job); first += block_rows)
        for (size_t i = 0; i < batch->n_queries; i++)
            kith_segment_measure(segment, first, kith_consecutive,
                                 kith_min(block_rows, end - first), batch, &batch->queries[i]);
    return true;
}

const kith_engine kith_scan_engine = {.algorithm = KITH_BRUTE,
                                      .batch_queries = 32,
                                      .can_split_rows = true,
                                      .can_serve = can_serve,
                                      .build = build,
                                      .nanoseconds = nanoseconds,
                                      .search = search};
