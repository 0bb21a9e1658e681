#include "index/segment.h"

#include "base/select.h"
#include "index/duplicates.h"

kith_segment kith_segment_of(const kith_distance *dist, const kith_matrix *rows, size_t first_row,
                             const kith_method *method, bool borrow)
{
    kith_segment segment = {.dist = dist,
                            .method = *method,
                            .first_row = first_row,
                            .n_rows = rows->n_rows,
                            .n_points = rows->n_rows,
                            .type = rows->type,
                            .storage = *rows,
                            .stays_borrowed = borrow,
                            .recall = 1};
    segment.storage.stride_bytes = kith_matrix_stride(rows);
    return segment;
}

typedef struct {
    const kith_matrix *source;
    const uint32_t *order;
    char *target;
    size_t row_bytes;
} point_copy;

static bool gather(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const point_copy *self = context;
    enum { ROWS_AHEAD = 16 };
    for (size_t i = first; i < end; i++) {
        if (self->order && i + ROWS_AHEAD < end)
            __builtin_prefetch(kith_matrix_row(self->source, self->order[i + ROWS_AHEAD]));
        memcpy(self->target + i * self->row_bytes,
               kith_matrix_row(self->source, self->order ? self->order[i] : i), self->row_bytes);
    }
    return true;
}

static kith_status copy_points(kith_job *job, const uint32_t *order, kith_segment *segment)
{
    const kith_matrix source = segment->storage;
    const bool is_sparse = kith_matrix_is_sparse(&source);
    size_t n_values = 0;
    for (size_t i = 0; is_sparse && i < segment->n_points; i++)
        n_values += kith_matrix_stored(&source, order ? order[i] : i).n;
    segment->storage =
        kith_matrix_allocate(&source, segment->n_points, is_sparse, n_values, &segment->memory);
    if (segment->memory.failed)
        return KITH_ERR_MEMORY;
    segment->is_copied = true;
    if (is_sparse) {
        for (size_t i = 0; i < segment->n_points; i++)
            kith_matrix_put_row(&source, order ? order[i] : i, &segment->storage, i);
        return KITH_OK;
    }
    const size_t row_bytes = segment->storage.stride_bytes;
    point_copy copy = {&source, order, (char *)segment->storage.values, row_bytes};
    /* A range spans several huge pages, so that threads seldom wait on the same fault. */
    KITH_TRY(kith_parallel_ranges(job, segment->n_points, (8 << 20) / row_bytes + 1,
                                  5 + 0.1 * (double)row_bytes, gather, &copy));
    kith_arena_drop(&segment->memory, source.values);
    return KITH_OK;
}

typedef struct {
    const kith_segment *segment;
    uint8_t *bytes;
    atomic_bool is_inexact;
} narrowing;

static bool narrow_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    narrowing *self = context;
    const kith_matrix *rows = &self->segment->storage;
    for (size_t i = first; i < end && !self->is_inexact; i++)
        if (!self->segment->dist->kernels->narrow(kith_matrix_row(rows, i), rows->type,
                                                  rows->n_columns,
                                                  self->bytes + i * rows->n_columns))
            self->is_inexact = true;
    return true;
}

kith_status kith_segment_narrow(kith_job *job, kith_segment *segment)
{
    enum { LEAST_COLUMNS = 33 }; /* shorter rows are fetched at once, and trees read doubles */
    const kith_matrix rows = segment->storage;
    if ((rows.type != KITH_FLOAT32 && rows.type != KITH_FLOAT64) || kith_matrix_is_sparse(&rows) ||
        rows.n_columns < LEAST_COLUMNS)
        return KITH_OK;
    KITH_SCOPED_BLOCK uint8_t *bytes = kith_allocate(1, rows.n_columns);
    if (!bytes)
        return KITH_ERR_MEMORY;
    if (!segment->dist->kernels->narrow(rows.values, rows.type, rows.n_columns, bytes))
        return KITH_OK;
    narrowing self = {segment, kith_arena_take(&segment->memory, rows.n_rows, rows.n_columns),
                      false};
    if (!self.bytes)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(job, rows.n_rows, (2 << 20) / rows.n_columns + 1,
                                  0.4 * (double)rows.n_columns, narrow_rows, &self));
    if (self.is_inexact) {
        kith_arena_drop(&segment->memory, self.bytes);
        return KITH_OK;
    }
    segment->storage = kith_matrix_dense(self.bytes, KITH_UINT8, rows.n_rows, rows.n_columns);
    segment->is_copied = true;
    return KITH_OK;
}

static kith_status reorder_duplicates(const uint32_t *order, kith_segment *segment)
{
    uint32_t *rows = kith_arena_take(&segment->memory, segment->n_rows, sizeof *rows);
    uint32_t *starts = kith_arena_take(&segment->memory, segment->n_points + 1, sizeof *starts);
    if (segment->memory.failed)
        return KITH_ERR_MEMORY;
    starts[0] = 0;
    for (size_t i = 0; i < segment->n_points; i++) {
        const uint32_t *old = segment->row_starts + order[i];
        memcpy(rows + starts[i], segment->rows + old[0], (old[1] - old[0]) * sizeof *rows);
        starts[i + 1] = starts[i] + (old[1] - old[0]);
    }
    kith_arena_drop(&segment->memory, order);
    kith_arena_drop(&segment->memory, segment->rows);
    kith_arena_drop(&segment->memory, segment->row_starts);
    segment->rows = rows;
    segment->row_starts = starts;
    return KITH_OK;
}

kith_status kith_segment_arrange(kith_job *job, uint32_t *order, kith_segment *segment)
{
    if (!segment->stays_borrowed && (order || !segment->is_copied))
        KITH_TRY(copy_points(job, order, segment));
    if (segment->row_starts)
        return order ? reorder_duplicates(order, segment) : KITH_OK;
    segment->rows = order;
    return KITH_OK;
}

kith_status kith_segment_group_duplicates(kith_job *job, kith_segment *segment)
{
    if (!kith_has_many_duplicates(&segment->storage))
        return KITH_OK;
    KITH_SCOPED_BLOCK uint32_t *points = kith_allocate(segment->n_rows, sizeof *points);
    if (!points)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_number_distinct_rows(&segment->storage, job, points, &segment->n_points));
    segment->rows = kith_arena_take(&segment->memory, segment->n_rows, sizeof(uint32_t));
    segment->row_starts =
        kith_arena_take(&segment->memory, segment->n_points + 1, sizeof(uint32_t));
    if (segment->memory.failed)
        return KITH_ERR_MEMORY;
    kith_sort_by_bucket(points, segment->n_rows, segment->n_points, segment->row_starts,
                        segment->rows);
    uint32_t *first_rows = points;
    for (size_t i = 0; i < segment->n_points; i++)
        first_rows[i] = segment->rows[segment->row_starts[i]];
    segment->stays_borrowed = false;
    return copy_points(job, first_rows, segment);
}

void kith_sub_batch_start(const kith_query_batch *whole, kith_sub_batch *self)
{
    self->batch = *whole;
    self->batch.n_queries = 0;
}

static void swap_queries(kith_query *queries, size_t a, size_t b)
{
    if (a == b)
        return;
    const kith_query first = queries[a];
    queries[a] = queries[b];
    queries[b] = first;
}

void kith_sub_batch_take(kith_sub_batch *self, size_t id)
{
    self->places[self->batch.n_queries] = (uint16_t)id;
    swap_queries(self->batch.queries, self->batch.n_queries++, id);
}

void kith_sub_batch_finish(kith_sub_batch *self)
{
    for (size_t i = self->batch.n_queries; i-- > 0;)
        swap_queries(self->batch.queries, i, self->places[i]);
}

const double *kith_segment_doubles(const kith_segment *segment, size_t first, size_t n,
                                   double *room)
{
    const kith_matrix *rows = &segment->storage;
    for (size_t i = 0; segment->file && i < n; i++)
        kith_segment_check(segment, first + i);
    const bool is_packed = (segment->is_copied || !segment->rows) && rows->type != KITH_BIT &&
                           rows->stride_bytes == kith_row_bytes(rows->type, rows->n_columns);
    if (is_packed && rows->type == KITH_FLOAT64)
        return kith_matrix_row(rows, first);
    const size_t n_together = is_packed ? n : 1;
    for (size_t i = 0; i < n; i += n_together)
        segment->dist->kernels->widen(
            kith_matrix_row(rows, kith_segment_storage_row(segment, first + i)), rows->type,
            n_together * rows->n_columns, room + i * rows->n_columns);
    return room;
}

bool kith_query_batch_prepare(kith_query_batch *batch)
{
    const kith_distance *dist = batch->dist;
    double *values =
        kith_arena_take(batch->scratch, batch->n_queries, dist->n_padded * sizeof *values);
    for (size_t i = 0; values && i < batch->n_queries; i++) {
        kith_query *query = &batch->queries[i];
        query->prepared.values = values + i * dist->n_padded;
        kith_distance_load_query(dist, query->matrix, query->matrix_row, &query->prepared);
    }
    return values;
}

bool kith_segment_own_batch(const kith_segment *segment, const size_t *positions, size_t n,
                            size_t k, kith_job *job, kith_arena *scratch, kith_query_batch *batch)
{
    const size_t capacity = kith_topk_capacity(k);
    kith_query *queries = kith_arena_take(scratch, n, sizeof *queries);
    kith_neighbour *items = kith_arena_take(scratch, n, capacity * sizeof *items);
    *batch = (kith_query_batch){segment->dist, NULL, queries, n, 0, 1, job, .scratch = scratch};
    for (size_t i = 0; !scratch->failed && i < n; i++) {
        size_t own_row = kith_segment_row(segment, kith_segment_start(segment, positions[i]));
        queries[i] = (kith_query){.matrix = &segment->storage,
                                  .matrix_row = kith_segment_storage_row(segment, positions[i]),
                                  .own_row = (int64_t)own_row,
                                  .topk = kith_topk_nearest(k, items + i * capacity)};
    }
    return !scratch->failed && kith_query_batch_prepare(batch);
}

bool kith_segment_admits(const kith_segment *segment, size_t position,
                         const kith_query_batch *batch, const kith_query *query)
{
    size_t end = kith_segment_start(segment, position + 1);
    for (size_t i = kith_segment_start(segment, position); i < end; i++)
        if (kith_query_admits(batch, query, kith_segment_row(segment, i)))
            return true;
    return false;
}

void kith_shortlist_drop_excluded(const kith_segment *segment, const kith_query_batch *batch,
                                  const kith_query *query, size_t first, kith_shortlist *list)
{
    size_t n_kept = first;
    for (size_t i = first; i < list->n; i++) {
        list->bounds[n_kept] = list->bounds[i];
        list->positions[n_kept] = list->positions[i];
        n_kept += kith_segment_admits(segment, list->positions[i], batch, query);
    }
    list->n = n_kept;
}

static inline __attribute__((always_inline)) void push(const kith_segment *segment, size_t position,
                                                       double distance,
                                                       const kith_query_batch *batch,
                                                       kith_query *query)
{
    if (batch->row_filter && batch->row_filter->without_duplicates && distance == 0)
        return;
    size_t end = kith_segment_start(segment, position + 1);
    for (size_t i = kith_segment_start(segment, position); i < end; i++) {
        size_t row = kith_segment_row(segment, i);
        kith_neighbour neighbour = {distance, (int64_t)row};
        /* Later duplicates have higher row numbers, so they are past the limit too. */
        if (!kith_neighbour_is_before(neighbour, query->topk.limit))
            return;
        if (kith_query_admits(batch, query, row))
            kith_topk_push(&query->topk, neighbour);
    }
}

void kith_segment_push(const kith_segment *segment, size_t position, double distance,
                       const kith_query_batch *batch, kith_query *query)
{
    push(segment, position, distance, batch, query);
}

static void measure_dense(const kith_segment *segment, size_t first, const uint32_t *picks,
                          size_t n_picks, const kith_distance *dist,
                          const kith_prepared_query *prepared, double *distances)
{
    kith_matrix rows = segment->storage;
    uint32_t translated[KITH_MAX_PICKS];
    for (size_t i = 0; segment->file && i < n_picks; i++)
        kith_segment_check(segment, first + picks[i]);
    if (segment->is_copied || !segment->rows) {
        rows.values = kith_matrix_row(&rows, first);
    } else {
        for (size_t i = 0; i < n_picks; i++)
            translated[i] = segment->rows[first + picks[i]];
        picks = translated;
    }
    dist->metric->measure(dist, prepared, &rows, picks, n_picks, distances);
}

static inline void measure(const kith_segment *segment, size_t first, const uint32_t *picks,
                           size_t n_picks, kith_query_batch *batch, const kith_query *query,
                           double *distances)
{
    if (batch->dist->is_sparse)
        for (size_t i = 0; i < n_picks; i++)
            distances[i] =
                kith_sparse_measure(batch->dist, query->matrix, query->matrix_row,
                                    &segment->storage, first + picks[i], batch->sparse_work);
    else if (n_picks > 0)
        measure_dense(segment, first, picks, n_picks, batch->dist, &query->prepared, distances);
    batch->n_measured += n_picks;
}

void kith_segment_measure(const kith_segment *segment, size_t first, const uint32_t *picks,
                          size_t n_picks, kith_query_batch *batch, kith_query *query)
{
    double distances[KITH_MAX_PICKS];
    measure(segment, first, picks, n_picks, batch, query, distances);
    if (n_picks == 1) {
        kith_segment_push(segment, first + picks[0], distances[0], batch, query);
        return;
    }

    /* Nearest first, no row is put in the list only to be pushed out by the next. */
    const kith_topk *topk = &query->topk;
    uint32_t near[KITH_MAX_PICKS];
    size_t n_near = batch->dist->kernels->pick(distances, n_picks, topk->limit.distance,
                                               kith_topk_is_sorted(topk), near);
    for (size_t i = 0; i < n_near; i++)
        if (distances[near[i]] <= topk->limit.distance)
            push(segment, first + picks[near[i]], distances[near[i]], batch, query);
}

/* The position that has kith_segment_row(i). */
static uint32_t position_of(const kith_segment *segment, uint32_t i)
{
    if (!segment->row_starts)
        return i;
    size_t low = 0;
    for (size_t end = segment->n_points; end - low > 1;) {
        const size_t middle = low + (end - low) / 2;
        if (segment->row_starts[middle] <= i)
            low = middle;
        else
            end = middle;
    }
    return (uint32_t)low;
}

void kith_segment_measure_rows(const kith_segment *segment, const uint32_t *picks, size_t n_picks,
                               kith_query_batch *batch, kith_query *query)
{
    uint32_t positions[KITH_MAX_PICKS];
    double distances[KITH_MAX_PICKS];
    if (n_picks == 0)
        return;
    for (size_t i = 0; i < n_picks; i++)
        positions[i] = position_of(segment, picks[i]);
    measure(segment, 0, positions, n_picks, batch, query, distances);
    const bool drops_zero = batch->row_filter && batch->row_filter->without_duplicates;
    for (size_t i = 0; i < n_picks; i++) {
        if (!(distances[i] <= query->topk.limit.distance) || (drops_zero && distances[i] == 0))
            continue;
        const size_t row = kith_segment_row(segment, picks[i]);
        if (kith_query_admits(batch, query, row))
            kith_topk_push(&query->topk, (kith_neighbour){distances[i], (int64_t)row});
    }
}
