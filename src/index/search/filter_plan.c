/* Filters that leave a query few rows.
 *
 * An engine passes over the rows that a filter leaves out, but it still has to come by them. Where
 * a query is left few, it is quicker to list those and measure them all. One sort of the segment
 * lists them for every query: with queries in order of (group, key), a row goes to the first that
 * selects it, and a query's rows are those of the queries from its group's first up to itself. */
#include "index/search/search.h"

#include <math.h>

/* The model of costs, in nanoseconds. */
enum { TRY_COST = 3, REJECTED_COST = 10, SHARED_LISTING_COST = 1, LISTING_COST = 20 };

typedef struct kith_member_range {
    uint32_t start, end; /* end is UNLISTED if the query has no list */
} member_range;

#define UNLISTED UINT32_MAX

typedef struct {
    size_t group;
    double key;
    size_t query;
} ranked_query;

typedef struct {
    const kith_segment *segment;
    const kith_row_filter *filter;
    const kith_filter_plan *plan;
    size_t first_query, n_queries, k; /* of the queries that it tells apart */
    member_range *ranges;
} planner;

/* Queries share what they fetch from memory, which is what one alone waits for. */
static double listed_cost(const kith_filter_plan *plan, const kith_segment *segment,
                          double n_members)
{
    const kith_distance *dist = segment->dist;
    const double column_cost =
        dist->metric->column_nanoseconds + (segment->storage.type == KITH_BIT ? 0.5 : 0);
    return n_members * (dist->is_sparse ? 200 : 6 + (double)dist->n_columns * column_cost) *
           (1 + 1.5 / (double)plan->n_queries);
}

/* To find k of its rows, an engine comes by the nearest k / share of all. */
static double engine_cost(const kith_filter_plan *plan, const kith_segment *segment, size_t k,
                          double n_members)
{
    const double n_wanted = (double)(k ? k : 10);
    const kith_engine *engine = segment->engine;
    return (engine->is_approximate ? engine->exact_nanoseconds : engine->nanoseconds)(segment, k) *
               (1.5 + 10 / (double)plan->n_queries) +
           REJECTED_COST * (double)segment->n_rows * n_wanted / fmax(n_members, n_wanted);
}

static bool mark_selective(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const planner *self = context;
    for (size_t i = first; i < end; i++) {
        const bool is_selective = kith_row_filter_is_selective(
            self->filter, self->first_query + i, self->segment->first_row, self->segment->n_rows);
        self->ranges[i] = (member_range){0, is_selective ? 0 : UNLISTED};
    }
    return true;
}

/* It counts its own work as a saving, so it never costs much more than the lists would. */
static bool is_worth_listing(const planner *self)
{
    const kith_segment *segment = self->segment;
    const double n_rows = (double)segment->n_rows;
    const size_t n_alike = self->plan->n_queries / self->n_queries;
    const double cost = n_rows * (self->plan->is_shared  ? SHARED_LISTING_COST
                                  : self->n_queries == 1 ? TRY_COST
                                                         : LISTING_COST);
    double saved = 0;
    for (size_t i = 0; i < self->n_queries && saved <= cost; i++) {
        if (self->ranges[i].end == UNLISTED)
            continue;
        const double share =
            kith_row_filter_share(self->filter, self->first_query + i, segment->first_row,
                                  segment->n_rows, segment->n_rows / 8);
        const double gain = engine_cost(self->plan, segment, self->k, share * n_rows) -
                            listed_cost(self->plan, segment, share * n_rows);
        saved += (double)n_alike * fmax(gain, 0) +
                 (share > 0 ? TRY_COST * KITH_SHARE_PASSES / share : n_rows / 8);
    }
    return saved > cost;
}

static int compare_queries(const void *left, const void *right)
{
    const ranked_query *a = left, *b = right;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                                : (a->key > b->key) - (a->key < b->key);
}

static bool is_within_groups(const kith_row_filter *filter)
{
    return filter->row_groups && filter->within_group;
}

static size_t rank_queries(const planner *self, ranked_query *ranked)
{
    const kith_row_filter *filter = self->filter;
    size_t n = 0;
    for (size_t i = 0; i < self->n_queries; i++) {
        const size_t query = self->first_query + i;
        const double key = filter->row_keys ? filter->query_keys[query] : 1;
        if (self->ranges[i].end != UNLISTED)
            ranked[n++] = (ranked_query){is_within_groups(filter) ? filter->query_groups[query] : 0,
                                         isnan(key) ? -INFINITY : key, i};
    }
    qsort(ranked, n, sizeof *ranked, compare_queries);
    return n;
}

typedef struct {
    const planner *planner;
    const ranked_query *ranked;
    size_t n_ranked;
    uint32_t *owners;
} row_sorting;

/* Each row's owner is the first query that selects it, or n_ranked. */
static bool find_owners(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const row_sorting *self = context;
    const kith_row_filter *filter = self->planner->filter;
    for (size_t i = first; i < end; i++) {
        const size_t row = kith_segment_row(self->planner->segment, i);
        self->owners[i] = (uint32_t)self->n_ranked;
        if (filter->allowed && !kith_bit_is_set(filter->allowed, row))
            continue;
        const size_t group = is_within_groups(filter) ? filter->row_groups[row] : 0;
        const double key = filter->row_keys ? filter->row_keys[row] : 0;
        size_t low = 0;
        for (size_t high = self->n_ranked; low < high;) {
            const size_t middle = low + (high - low) / 2;
            const ranked_query *query = &self->ranked[middle];
            if (query->group > group || (query->group == group && key < query->key))
                high = middle;
            else
                low = middle + 1;
        }
        if (low < self->n_ranked && self->ranked[low].group == group)
            self->owners[i] = (uint32_t)low;
    }
    return true;
}

static kith_status list_members(const planner *self, kith_job *job, kith_arena *memory,
                                const uint32_t **members)
{
    const size_t n_rows = self->segment->n_rows;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    ranked_query *ranked = kith_arena_take(&scratch, self->n_queries, sizeof *ranked);
    uint32_t *owners = kith_arena_take(&scratch, n_rows, sizeof *owners);
    uint32_t *starts = kith_arena_take(&scratch, self->n_queries + 2, sizeof *starts);
    if (scratch.failed)
        return KITH_ERR_MEMORY;
    const size_t n = rank_queries(self, ranked);
    KITH_TRY(kith_parallel_ranges(job, n_rows, 1 << 14, n > 1 ? LISTING_COST : 1, find_owners,
                                  &(row_sorting){self, ranked, n, owners}));

    memset(starts, 0, (n + 2) * sizeof *starts);
    for (size_t i = 0; i < n_rows; i++)
        if (owners[i] < n)
            starts[owners[i] + 2]++;
    for (size_t i = 0; i < n; i++)
        starts[i + 2] += starts[i + 1];
    uint32_t *order = kith_arena_take(memory, starts[n + 1], sizeof *order);
    if (!order)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < n_rows; i++)
        if (owners[i] < n)
            order[starts[owners[i] + 1]++] = (uint32_t)i;
    for (size_t i = 0, group_start = 0; i < n; i++) {
        group_start = ranked[i].group == ranked[group_start].group ? group_start : i;
        self->ranges[ranked[i].query] = (member_range){starts[group_start], starts[i + 1]};
    }
    *members = order;
    return KITH_OK;
}

static kith_status list_allowed(const planner *self, kith_arena *memory, const uint32_t **members)
{
    const kith_segment *segment = self->segment;
    uint32_t *allowed = kith_arena_take(memory, segment->n_rows, sizeof *allowed), n = 0;
    for (uint32_t i = 0, n_rows = (uint32_t)segment->n_rows; allowed && i < n_rows; i++)
        if (kith_bit_is_set(self->filter->allowed, kith_segment_row(segment, i)))
            allowed[n++] = i;
    self->ranges[0] = (member_range){0, n};
    *members = allowed;
    return allowed ? KITH_OK : KITH_ERR_MEMORY;
}

kith_status kith_filter_plan_make(const kith_segment *segment, const kith_search_request *request,
                                  size_t n_queries, size_t k, kith_job *job, kith_arena *memory,
                                  kith_filter_plan *plan)
{
    const kith_row_filter *filter = &request->filter;
    plan->first_query = request->first_query;
    plan->n_queries = n_queries;
    plan->is_shared = !filter->row_groups && !filter->row_keys;
    if (!(filter->allowed || filter->row_keys || is_within_groups(filter)) || n_queries == 0 ||
        n_queries >= UNLISTED || segment->n_rows < KITH_MAX_PICKS)
        return KITH_OK;
    planner self = {segment, filter, plan, request->first_query, plan->is_shared ? 1 : n_queries,
                    .k = k};
    plan->ranges = self.ranges = kith_arena_take(memory, self.n_queries, sizeof *self.ranges);
    if (!self.ranges)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(job, self.n_queries, 4096, 20 * TRY_COST, mark_selective, &self));
    if (!is_worth_listing(&self))
        return KITH_OK;
    return plan->is_shared ? list_allowed(&self, memory, &plan->members)
                           : list_members(&self, job, memory, &plan->members);
}

/* This part's share of the query's list; UNLISTED if the engine is quicker. */
static member_range range_of(const kith_filter_plan *plan, const kith_segment *segment,
                             const kith_query_batch *batch, const kith_query *query)
{
    const member_range range =
        plan->members ? plan->ranges[plan->is_shared ? 0 : query->number - plan->first_query]
                      : (member_range){0, UNLISTED};
    const size_t n = range.end - range.start;
    if (range.end == UNLISTED || listed_cost(plan, segment, (double)n) >
                                     engine_cost(plan, segment, query->topk.k, (double)n))
        return (member_range){0, UNLISTED};
    return (member_range){range.start + (uint32_t)(n * batch->part / batch->n_parts),
                          range.start + (uint32_t)(n * (batch->part + 1) / batch->n_parts)};
}

void kith_filter_plan_search(const kith_filter_plan *plan, const kith_segment *segment,
                             const kith_query_batch *batch, kith_sub_batch *others)
{
    member_range ranges[KITH_LONG_BATCH];
    size_t longest = 0;
    for (size_t id = 0; id < batch->n_queries; id++) {
        ranges[id] = range_of(plan, segment, batch, &batch->queries[id]);
        if (ranges[id].end != UNLISTED)
            longest = kith_max(longest, ranges[id].end - ranges[id].start);
    }
    kith_sub_batch_start(batch, others);
    /* A run at a time, so that queries with the same rows find them in the cache. */
    const size_t n_together = kith_scan_run_rows(segment);
    for (size_t done = 0; done < longest && kith_job_continues(batch->job); done += n_together)
        for (size_t id = 0; id < batch->n_queries; id++) {
            const size_t first = ranges[id].start + done;
            if (ranges[id].end != UNLISTED && first < ranges[id].end)
                kith_segment_measure_rows(segment, plan->members + first,
                                          kith_min(n_together, ranges[id].end - first),
                                          &others->batch, &batch->queries[id]);
        }
    for (size_t id = 0; id < batch->n_queries; id++)
        if (ranges[id].end == UNLISTED)
            kith_sub_batch_take(others, id);
}
