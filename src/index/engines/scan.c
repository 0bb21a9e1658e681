/* The plain scan: measures every point, a run at a time, so that a batch of queries reads each
 * run from memory once. */
#include "index/engine.h"

/* Stays in the first-level cache, beside a query. */
enum { RUN_BYTES = 20 << 10 };

static double nanoseconds(const kith_segment *segment, size_t k)
{
    (void)k;
    const kith_distance *dist = segment->dist;
    if (dist->is_sparse)
        return 100 * (double)segment->n_points;
    return (double)segment->n_points *
           (2 + (double)dist->n_columns * dist->metric->column_nanoseconds);
}

size_t kith_scan_run_rows(const kith_segment *segment)
{
    size_t n_values =
        segment->dist->is_sparse ? segment->longest_row + 1 : segment->storage.n_columns;
    size_t row_bytes = kith_row_bytes(segment->storage.type, n_values);
    return kith_min(kith_round_up(RUN_BYTES / row_bytes + 1, 4), KITH_MAX_PICKS);
}

void kith_scan_points(const kith_segment *segment, size_t first, size_t end, const uint16_t *ids,
                      size_t n_ids, kith_query_batch *batch)
{
    const size_t run_rows = kith_scan_run_rows(segment);
    for (; first < end; first += run_rows)
        for (size_t i = 0; i < n_ids; i++)
            kith_segment_measure(segment, first, kith_consecutive, kith_min(run_rows, end - first),
                                 batch, &batch->queries[ids[i]]);
}

static bool search(const kith_segment *segment, kith_query_batch *batch)
{
    uint16_t ids[KITH_MAX_BATCH];
    for (size_t id = 0; id < batch->n_queries; id++)
        ids[id] = (uint16_t)id;
    size_t first = segment->n_points * batch->part / batch->n_parts;
    size_t end = segment->n_points * (batch->part + 1) / batch->n_parts;
    for (; first < end && kith_job_continues(batch->job); first += KITH_MAX_PICKS)
        kith_scan_points(segment, first, kith_min(first + KITH_MAX_PICKS, end), ids,
                         batch->n_queries, batch);
    return true;
}

const kith_engine kith_scan_engine = {.algorithm = KITH_BRUTE,
                                      .description = "plain scan",
                                      .batch_queries = 32,
                                      .can_split_rows = true,
                                      .is_plain = true,
                                      .nanoseconds = nanoseconds,
                                      .search = search};
