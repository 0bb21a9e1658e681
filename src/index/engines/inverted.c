/* An inverted index, which is what KITH_FILTER means for sparse rows.
 *
 * Euclidean's square, Manhattan, and for cosine the square between unit vectors, are all
 *
 *     size(q) + size(x) - the sum, over the columns that q and x share, of an overlap,
 *
 * which is 2ab for squares and |a| + |b| - |a - b| for Manhattan. A list for each column gives a
 * query's overlap with every row in one pass over just the values that matter. The subtraction
 * cancels, so the result serves only as a bound, and the rows that pass it are measured.
 *
 * Inner product has an overlap of ab, and sizes that only allow for rounding. Jaccard counts the
 * columns shared, which gives its distance exactly. */
#include "base/random.h"
#include "index/engine.h"

#include <assert.h>
#include <float.h>
#include <math.h>

typedef struct {
    /* Lists are found through an open-addressed table, since most columns may be empty. */
    int32_t *columns; /* of each slot, or -1 */
    size_t *starts;   /* of each slot's list */
    size_t n_slots;
    uint32_t *positions;
    double *values;
    double *sizes; /* of each row, rounded down; minus infinity if no bound is known */
} inverted_index;

/* Sums that are looked through together: most such runs hold no candidate. */
enum { AT_ONCE = 128 };

static bool can_serve(const kith_distance *dist)
{
    const kith_metric_class *metric = dist->metric;
    return dist->is_sparse && !dist->mismatches &&
           (metric->traits.is_signed || metric->traits.is_binary ||
            (metric->reach && metric->norm != KITH_NORM_MAX));
}

static size_t find_slot(const inverted_index *self, int32_t column)
{
    size_t slot = kith_mix((uint64_t)column) & (self->n_slots - 1);
    while (self->columns[slot] != column && self->columns[slot] >= 0)
        slot = (slot + 1) & (self->n_slots - 1);
    return slot;
}

/* A row as the lists hold it: weighted, and for cosine of length 1. */
typedef struct {
    kith_stored_row entries;
    double factor, size;
} weighted_row;

static double value_of(const kith_distance *dist, const weighted_row *row, size_t i)
{
    if (dist->metric->traits.is_binary)
        return kith_stored_value(row->entries, i) != 0;
    return kith_stored_value(row->entries, i) *
           kith_distance_weight(dist, (size_t)row->entries.columns[i]) * row->factor;
}

/* An overlap's terms add up to no more than the two sizes, so all the rounding in a bound is within
 * a few times n_values roundings of size(q) + size(x), which is what the sizes give up. Within the
 * range allowed here, nothing overflows, and what underflows is far smaller than that. */
static weighted_row read_row(const kith_distance *dist, const kith_matrix *matrix, size_t row)
{
    weighted_row self = {kith_matrix_stored(matrix, row), 1, 0};
    assert(self.entries.columns || self.entries.n == 0);
    bool is_zero = true;
    for (size_t i = 0; i < self.entries.n; i++) {
        double value = value_of(dist, &self, i);
        self.size += dist->metric->norm == KITH_NORM_2 ? value * value : fabs(value);
        is_zero &= kith_stored_value(self.entries, i) == 0 ||
                   kith_distance_weight(dist, (size_t)self.entries.columns[i]) == 0;
    }
    if (!is_zero && !(self.size >= 0x1p-800 && self.size <= 0x1p800))
        return (weighted_row){.size = -INFINITY};
    if (dist->metric->traits.is_angular) { /* a zero vector is as far off as one at a right angle */
        self.factor = is_zero ? 0 : 1 / sqrt(self.size);
        self.size = 1;
    }
    if (dist->metric->traits.is_signed)
        self.size *= -(double)(8 * self.entries.n + 32) * DBL_EPSILON;
    else if (!dist->metric->traits.is_binary)
        self.size *= 1 - (double)(8 * dist->n_columns + 32) * DBL_EPSILON;
    return self;
}

static kith_status fill_lists(const kith_distance *dist, const kith_matrix *rows, kith_job *job,
                              inverted_index *self)
{
    memset(self->columns, 0xff, self->n_slots * sizeof *self->columns);
    for (size_t row = 0; row < rows->n_rows; row++) {
        weighted_row x = read_row(dist, rows, row);
        self->sizes[row] = x.size;
        for (size_t i = 0; i < x.entries.n; i++) {
            size_t slot = find_slot(self, x.entries.columns[i]);
            self->columns[slot] = x.entries.columns[i];
            self->starts[slot]++;
        }
    }
    for (size_t slot = 0; slot < self->n_slots; slot++)
        self->starts[slot + 1] += self->starts[slot];
    for (size_t row = rows->n_rows; row-- > 0;) {
        if (row % 1024 == 0 && !kith_job_continues(job))
            return KITH_ERR_CANCELLED;
        weighted_row x = read_row(dist, rows, row);
        for (size_t i = 0; i < x.entries.n; i++) {
            size_t at = --self->starts[find_slot(self, x.entries.columns[i])];
            self->positions[at] = (uint32_t)row;
            self->values[at] = value_of(dist, &x, i);
        }
    }
    return KITH_OK;
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    KITH_TRY(kith_segment_arrange(job, NULL, segment));
    kith_arena *memory = &segment->memory;
    inverted_index *self = segment->state = kith_arena_take(memory, 1, sizeof *self);
    if (!self)
        return KITH_ERR_MEMORY;
    size_t n_values = kith_matrix_count_stored(&segment->storage);
    size_t n_lists = kith_min(n_values, segment->dist->n_columns);
    for (self->n_slots = 2; self->n_slots <= n_lists + n_lists / 2;)
        self->n_slots *= 2;
    self->columns = kith_arena_take(memory, self->n_slots, sizeof *self->columns);
    self->starts = kith_arena_zeroed(memory, self->n_slots + 1, sizeof *self->starts);
    self->positions = kith_arena_take(memory, n_values, sizeof *self->positions);
    self->values = kith_arena_take(memory, n_values, sizeof *self->values);
    self->sizes = kith_arena_take(memory, segment->n_points, sizeof *self->sizes);
    return memory->failed ? KITH_ERR_MEMORY
                          : fill_lists(segment->dist, &segment->storage, job, self);
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    return 2 * (double)segment->n_points + 300 * (double)k;
}

/* Takes each row's overlap off its entry in `sums`. */
static void subtract_overlaps(const kith_distance *dist, const inverted_index *self,
                              const weighted_row *q, double *sums)
{
    for (size_t i = 0; i < q->entries.n; i++) {
        size_t slot = find_slot(self, q->entries.columns[i]);
        const size_t end = self->starts[slot + 1];
        const double a = value_of(dist, q, i), factor = dist->metric->traits.is_signed ? a : 2 * a;
        if (dist->metric->norm == KITH_NORM_2)
            for (size_t at = self->starts[slot]; at < end; at++)
                sums[self->positions[at]] -= factor * self->values[at];
        else
            for (size_t at = self->starts[slot]; at < end; at++)
                sums[self->positions[at]] -=
                    fabs(a) + fabs(self->values[at]) - fabs(a - self->values[at]);
    }
}

/* What a row's sum, which lacks the query's size, can be at most. */
static double sum_limit(const kith_distance *dist, const weighted_row *q, const kith_query *query)
{
    if (dist->metric->traits.is_signed)
        return fmax(query->topk.limit.distance, -DBL_MAX) - q->size;
    double reach = dist->metric->reach(dist, query->topk.limit.distance);
    return (dist->metric->norm == KITH_NORM_2 ? reach * reach : reach) * (1 + 4 * DBL_EPSILON) -
           q->size;
}

/* Measures the k rows with the lowest sums, which brings the limit close to its final value, and
 * marks them as done. */
static void measure_likeliest(const kith_segment *segment, const weighted_row *q, double *sums,
                              kith_neighbour *items, kith_query_batch *batch, kith_query *query)
{
    const bool is_signed = batch->dist->metric->traits.is_signed;
    kith_topk likeliest = kith_topk_nearest(query->topk.k, items);
    for (size_t first = 0; first < segment->n_points; first += AT_ONCE) {
        uint32_t picks[AT_ONCE];
        /* A tie would lose by its row number, and rows that share nothing all tie. */
        const double limit = likeliest.limit.distance;
        double highest = limit * (1 - copysign(0x1p-20, limit)) - q->size * (1 + 0x1p-20);
        size_t n = batch->dist->kernels->pick(
            sums + first, kith_min(AT_ONCE, segment->n_points - first), highest, false, picks);
        for (size_t p = 0; p < n; p++) {
            size_t i = first + picks[p];
            double bound = sums[i] + q->size;
            if (!isinf(bound) && kith_segment_admits(segment, i, batch, query))
                kith_topk_push(&likeliest,
                               (kith_neighbour){bound > 0 || is_signed ? bound : 0, (int64_t)i});
        }
    }
    kith_topk_tighten(&likeliest);
    for (size_t i = 0; i < likeliest.n; i++) {
        kith_segment_measure(segment, (size_t)items[i].row, kith_consecutive, 1, batch, query);
        sums[items[i].row] = NAN;
    }
    kith_topk_tighten(&query->topk);
}

static void mark_sharers(const inverted_index *self, const weighted_row *q, uint8_t *shares,
                         bool mark)
{
    for (size_t i = 0; i < q->entries.n; i++) {
        size_t slot = find_slot(self, q->entries.columns[i]);
        for (size_t at = self->starts[slot]; at < self->starts[slot + 1]; at++)
            shares[self->positions[at]] = mark;
    }
}

static void measure_survivors(const kith_segment *segment, const weighted_row *q,
                              const double *sums, uint8_t *shares, kith_query_batch *batch,
                              kith_query *query)
{
    const kith_distance *dist = batch->dist;
    const inverted_index *self = segment->state;
    /* All rows that share no column with the query tie: by cosine at 1, by inner product at 0. */
    const kith_metric_properties *traits = &dist->metric->traits;
    const double tie = traits->is_angular;
    bool has_ties = (traits->is_angular || traits->is_signed) &&
                    query->topk.limit.distance >= tie && !isinf(q->size);
    if (has_ties)
        mark_sharers(self, q, shares, true);
    double limit = sum_limit(dist, q, query);
    for (size_t first = 0; first < segment->n_points; first += AT_ONCE) {
        uint32_t picks[AT_ONCE];
        size_t n = dist->kernels->pick(sums + first, kith_min(AT_ONCE, segment->n_points - first),
                                       limit, false, picks);
        for (size_t p = 0; p < n; p++) {
            size_t i = first + picks[p];
            if (has_ties && !shares[i] && !isinf(sums[i])) {
                kith_segment_push(segment, i, tie, batch, query);
            } else if (sums[i] <= limit && /* which may have fallen */
                       kith_segment_admits(segment, i, batch, query)) {
                kith_segment_measure(segment, i, kith_consecutive, 1, batch, query);
                limit = sum_limit(dist, q, query);
            }
        }
    }
    if (has_ties)
        mark_sharers(self, q, shares, false);
}

/* With the query's size, a sum is the count of the columns that just one of the two has. */
static void push_sets(const kith_segment *segment, const weighted_row *q, const double *sums,
                      kith_query_batch *batch, kith_query *query)
{
    const inverted_index *self = segment->state;
    for (size_t i = 0; i < segment->n_points; i++) {
        const double n_in_one = sums[i] + q->size,
                     n_in_either = (self->sizes[i] + q->size + n_in_one) / 2;
        const double distance = n_in_either > 0 ? n_in_one / n_in_either : 0;
        if (distance <= query->topk.limit.distance)
            kith_segment_push(segment, i, distance, batch, query);
    }
}

static bool search(const kith_segment *segment, kith_query_batch *batch)
{
    const inverted_index *self = segment->state;
    const size_t n = segment->n_points;
    const size_t k = batch->queries[0].topk.k;
    double *sums = kith_arena_take(batch->scratch, n, sizeof *sums);
    uint8_t *shares = kith_arena_take(batch->scratch, n, sizeof *shares);
    kith_neighbour *items = kith_arena_take(batch->scratch, kith_topk_capacity(k), sizeof *items);
    if (batch->scratch->failed)
        return false;
    memset(shares, 0, n);
    for (size_t i = 0; i < batch->n_queries && kith_job_continues(batch->job); i++) {
        kith_query *query = &batch->queries[i];
        weighted_row q = read_row(batch->dist, query->matrix, query->matrix_row);
        memcpy(sums, self->sizes, n * sizeof *sums);
        subtract_overlaps(batch->dist, self, &q, sums);
        if (batch->dist->metric->traits.is_binary) {
            push_sets(segment, &q, sums, batch, query);
            continue;
        }
        if (k > 0 && !isinf(q.size))
            measure_likeliest(segment, &q, sums, items, batch, query);
        measure_survivors(segment, &q, sums, shares, batch, query);
    }
    return true;
}

const kith_engine kith_inverted_engine = {.algorithm = KITH_FILTER,
                                          .description = "inverted index",
                                          .batch_queries = 32,
                                          .can_serve = can_serve,
                                          .build = build,
                                          .nanoseconds = nanoseconds,
                                          .search = search};
