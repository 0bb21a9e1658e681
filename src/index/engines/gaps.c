/* The filter for rows with gaps: float32 panels that bound every distance, under a KD-tree if the
 * columns are few. The tree parts the rows that lack a column from the others before it splits that
 * column, so a box bounds each column in which all of its points have a value.
 *
 * The bound. With S the sum of squares over the c shared columns of d, a row is within a distance L
 * if sqrt(S) <= L sqrt(c / d). Values are centred, scaled by a power of two so that the rows' lie
 * within 1, and rounded to float, which moves each by under u = 2^-23 of itself. On the shared
 * columns a row's norm is at most the query's plus sqrt(S). So rounding adds under
 * u (2 |query| + sqrt(S)) to the root: the first part is the query's error bound, and the second
 * joins the rounding of the sums in kith_gap_shrink. A query's far values are clamped, which only
 * brings it nearer to every row. A box's sum is at most that of any of its points, whose c is at
 * most the query's count. */
#include "index/engine.h"

#include "base/select.h"

#include <float.h>
#include <math.h>

enum {
    TREE_COLUMNS = 24, /* with more, boxes rule out too little to search a query at a time */
    LEAF_POINTS = 2 * KITH_GAP_PANEL,
    MAX_COLUMNS = 1 << 20, /* so that float sums stay useful */
};

/* Nodes are in pre-order, so a left child follows its parent. */
typedef struct {
    uint32_t first, end; /* positions */
    size_t right;        /* 0 for a leaf */
} gap_node;

typedef struct {
    size_t n_columns;
    double *centre, unit;
    float *panels;
    size_t n_nodes;
    gap_node *nodes;
    float *boxes; /* for each node, the lows and then the highs; infinite where a point has a gap */
} gap_filter;

static bool can_serve(const kith_distance *dist)
{
    return dist->metric->traits.takes_gaps && dist->n_columns <= MAX_COLUMNS;
}

static float coded(const gap_filter *self, size_t column, double value)
{
    double scaled = (value - self->centre[column]) * self->unit;
    return (float)(scaled < -0x1p40 ? -0x1p40 : scaled > 0x1p40 ? 0x1p40 : scaled);
}

/* ---- Building ---- */

typedef struct {
    gap_filter *filter;
    const kith_matrix *points;
    kith_job *job;
    uint32_t *order;
    uint64_t *keys;
    size_t node_capacity, box_capacity;
    gap_node *nodes;
    float *boxes;
} gap_builder;

static void release_builder(gap_builder *self)
{
    free(self->keys);
    free(self->nodes);
    free(self->boxes);
}

static double value_at(const kith_matrix *points, size_t point, size_t column)
{
    return kith_value_get(kith_matrix_row(points, point), points->type, column);
}

/* The centre is a sample's median, which no outlier drags from where the queries are. */
static void fit_scaling(const kith_matrix *points, gap_filter *self)
{
    enum { N_SAMPLED = 63 };
    for (size_t j = 0; j < self->n_columns; j++) {
        double sample[N_SAMPLED] = {0};
        size_t n = 0;
        for (size_t i = 0; i < N_SAMPLED; i++) {
            double value = value_at(points, i * points->n_rows / N_SAMPLED, j);
            if (!isnan(value))
                sample[n++] = value;
        }
        kith_sort_doubles(sample, n);
        self->centre[j] = sample[n / 2];
    }
    double largest = DBL_MIN;
    for (size_t i = 0; i < points->n_rows; i++)
        for (size_t j = 0; j < self->n_columns; j++) {
            double size = fabs(value_at(points, i, j) - self->centre[j]);
            largest = size > largest ? size : largest;
        }
    self->unit = ldexp(0.5, -ilogb(largest));
}

/* Writes the node's box, and returns the column whose values vary most. */
static size_t bound_node(const gap_builder *self, gap_node node, float *low, float *high)
{
    size_t widest = 0;
    double widest_spread = -1;
    for (size_t j = 0; j < self->filter->n_columns; j++) {
        double n = 0, sum = 0, sum_sq = 0;
        low[j] = INFINITY;
        high[j] = -INFINITY;
        for (size_t i = node.first; i < node.end; i++) {
            float value = coded(self->filter, j, value_at(self->points, self->order[i], j));
            if (isnan(value))
                continue;
            low[j] = value < low[j] ? value : low[j];
            high[j] = value > high[j] ? value : high[j];
            n++;
            sum += value;
            sum_sq += (double)value * value;
        }
        double spread = n > 0 ? fmax(sum_sq - sum * sum / n, 0) : -1;
        if (n < node.end - node.first) {
            low[j] = -INFINITY;
            high[j] = INFINITY;
        }
        widest = spread > widest_spread ? j : widest;
        widest_spread = fmax(spread, widest_spread);
    }
    return widest;
}

/* Puts the gaps last if the column has some, or else the higher half. Returns where those start. */
static uint32_t partition(gap_builder *self, gap_node node, size_t column)
{
    const uint32_t n = node.end - node.first;
    uint32_t *order = self->order + node.first, n_filled = 0;
    for (size_t i = 0; i < n; i++) {
        float value = coded(self->filter, column, value_at(self->points, order[i], column));
        n_filled += isnan(value) ? 0 : 1;
        self->keys[i] = kith_key(isnan(value) ? INFINITY : value, order[i]);
    }
    const uint32_t n_left = n_filled > 0 && n_filled < n ? n_filled : n / 2;
    kith_select(self->keys, n, n_left);
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)self->keys[i];
    return node.first + n_left;
}

/* A path parts the gaps once for each column at most, and otherwise halves. */
static kith_status grow(gap_builder *self, gap_node node)
{
    const size_t n_columns = self->filter->n_columns, index = self->filter->n_nodes++;
    if (!kith_reserve(&self->nodes, &self->node_capacity, index + 1, sizeof *self->nodes) ||
        !kith_reserve(&self->boxes, &self->box_capacity, index + 1, 2 * n_columns * sizeof(float)))
        return KITH_ERR_MEMORY;
    self->nodes[index] = node;
    float *box = self->boxes + index * 2 * n_columns;
    const size_t column = bound_node(self, node, box, box + n_columns);
    if (node.end - node.first <= LEAF_POINTS)
        return KITH_OK;
    if (!kith_job_continues(self->job))
        return KITH_ERR_CANCELLED;
    const uint32_t middle = partition(self, node, column);
    KITH_TRY(grow(self, (gap_node){.first = node.first, .end = middle}));
    self->nodes[index].right = self->filter->n_nodes;
    return grow(self, (gap_node){.first = middle, .end = node.end});
}

static kith_status build_tree(kith_job *job, kith_segment *segment, uint32_t **order)
{
    gap_filter *filter = segment->state;
    const size_t n = segment->n_points;
    *order = kith_arena_take(&segment->memory, n, sizeof **order);
    KITH_SCOPED(release_builder)
    gap_builder self = {filter, &segment->storage, job, *order,
                        .keys = kith_allocate(n, sizeof(uint64_t))};
    if (!self.order || !self.keys)
        return KITH_ERR_MEMORY;
    for (uint32_t i = 0; i < n; i++)
        self.order[i] = i;
    KITH_TRY(grow(&self, (gap_node){.end = (uint32_t)n}));
    filter->nodes =
        kith_arena_copy(&segment->memory, self.nodes, filter->n_nodes, sizeof(gap_node));
    filter->boxes = kith_arena_copy(&segment->memory, self.boxes, filter->n_nodes,
                                    2 * filter->n_columns * sizeof(float));
    return segment->memory.failed ? KITH_ERR_MEMORY : KITH_OK;
}

static bool fill_panels(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const kith_segment *segment = context;
    const gap_filter *self = segment->state;
    for (size_t i = first * KITH_GAP_PANEL; i < end * KITH_GAP_PANEL; i++) {
        float *lane =
            self->panels + (i - i % KITH_GAP_PANEL) * self->n_columns + i % KITH_GAP_PANEL;
        const size_t row = kith_segment_storage_row(segment, kith_min(i, segment->n_points - 1));
        for (size_t j = 0; j < self->n_columns; j++)
            lane[j * KITH_GAP_PANEL] = coded(self, j, value_at(&segment->storage, row, j));
    }
    return true;
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    const size_t n_columns = segment->dist->n_columns;
    const size_t n_panels = kith_divide_up(segment->n_points, KITH_GAP_PANEL);
    kith_arena *memory = &segment->memory;
    gap_filter *self = segment->state = kith_arena_take(memory, 1, sizeof *self);
    double *centre = kith_arena_take(memory, n_columns, sizeof *centre);
    float *panels = kith_arena_take(memory, n_panels, KITH_GAP_PANEL * n_columns * sizeof *panels);
    if (memory->failed)
        return KITH_ERR_MEMORY;
    *self = (gap_filter){n_columns, centre, .panels = panels};
    fit_scaling(&segment->storage, self);
    uint32_t *order = NULL;
    if (n_columns <= TREE_COLUMNS)
        KITH_TRY(build_tree(job, segment, &order));
    KITH_TRY(kith_segment_arrange(job, order, segment));
    return kith_parallel_ranges(job, n_panels, 16, 2.0 * KITH_GAP_PANEL * (double)n_columns,
                                fill_panels, segment);
}

/* ---- Searching ---- */

typedef struct {
    const kith_segment *segment;
    const gap_filter *filter;
    kith_query_batch *batch;
    kith_gap_query coded[KITH_MAX_BATCH];
    float count_roots[KITH_MAX_BATCH]; /* of the values that each query has */
} gap_search;

static void update_reach(gap_search *self, size_t id)
{
    kith_topk *topk = &self->batch->queries[id].topk;
    if (topk->n >= topk->k + topk->k / 2 || isinf(topk->limit.distance))
        kith_topk_tighten(topk);
    double reach = (topk->limit.distance + DBL_MIN) * self->filter->unit /
                   sqrt((double)self->filter->n_columns);
    self->coded[id].reach = reach < FLT_MAX ? (float)reach : INFINITY;
}

static void code_query(gap_search *self, size_t id, float *values)
{
    double norm_sq = 0, count = 0;
    for (size_t j = 0; j < self->filter->n_columns; j++) {
        values[j] = coded(self->filter, j, self->batch->queries[id].prepared.values[j]);
        norm_sq += isnan(values[j]) ? 0 : (double)values[j] * values[j];
        count += isnan(values[j]) ? 0 : 1;
    }
    /* The constant covers whatever underflows. */
    self->coded[id] =
        (kith_gap_query){values, .error_bound = (float)(0x1p-21 * sqrt(norm_sq) + 0x1p-60)};
    self->count_roots[id] = (float)sqrt(count);
    update_reach(self, id);
}

/* The positions from `first` up to `end`, for the n queries from `id` on. */
static void scan(gap_search *self, size_t first, size_t end, size_t id, size_t n)
{
    const size_t n_columns = self->filter->n_columns;
    for (size_t start = first - first % KITH_GAP_PANEL; start < end; start += KITH_GAP_PANEL) {
        uint32_t passed[KITH_MAX_BATCH], wanted = UINT32_MAX << (kith_max(first, start) - start);
        wanted &= UINT32_MAX >> (start + KITH_GAP_PANEL - kith_min(end, start + KITH_GAP_PANEL));
        self->batch->dist->kernels->scan_gaps(self->filter->panels + start * n_columns, n_columns,
                                              self->coded + id, n, passed);
        for (size_t i = 0; i < n; i++) {
            uint32_t picks[KITH_GAP_PANEL];
            size_t n_picks = 0;
            for (uint32_t bits = passed[i] & wanted; bits; bits &= bits - 1)
                picks[n_picks++] = (uint32_t)__builtin_ctz(bits);
            if (n_picks == 0)
                continue;
            kith_segment_measure(self->segment, start, picks, n_picks, self->batch,
                                 &self->batch->queries[id + i]);
            update_reach(self, id + i);
        }
    }
}

static float gap_to(const gap_search *self, size_t id, size_t node)
{
    const size_t n_columns = self->filter->n_columns;
    const float *low = self->filter->boxes + node * 2 * n_columns, *high = low + n_columns;
    float sum = 0;
    for (size_t j = 0; j < n_columns; j++) {
        float below = low[j] - self->coded[id].values[j],
              above = self->coded[id].values[j] - high[j];
        float gap = below > above ? below : above;
        sum += gap > 0 ? gap * gap : 0;
    }
    return sqrtf(sum) * kith_gap_shrink(n_columns);
}

/* The nearer child first. */
static void walk(gap_search *self, size_t id, size_t index, float gap)
{
    if (gap > self->coded[id].reach * self->count_roots[id] + self->coded[id].error_bound)
        return;
    const gap_node node = self->filter->nodes[index];
    if (!node.right) {
        scan(self, node.first, node.end, id, 1);
        return;
    }
    const size_t children[] = {index + 1, node.right};
    const float gaps[] = {gap_to(self, id, children[0]), gap_to(self, id, children[1])};
    const bool is_right = gaps[1] < gaps[0];
    walk(self, id, children[is_right], gaps[is_right]);
    walk(self, id, children[!is_right], gaps[!is_right]);
}

static bool search(const kith_segment *segment, kith_query_batch *batch)
{
    const gap_filter *filter = segment->state;
    gap_search self = {.segment = segment, .filter = filter, .batch = batch};
    const size_t n = batch->n_queries, n_columns = filter->n_columns;
    float *values = kith_arena_take(batch->scratch, n, n_columns * sizeof *values);
    if (!values)
        return false;
    for (size_t id = 0; id < n; id++)
        code_query(&self, id, values + id * n_columns);
    if (filter->nodes) {
        for (size_t id = 0; id < n && kith_job_continues(batch->job); id++)
            if (self.count_roots[id] > 0)
                walk(&self, id, 0, 0);
        return true;
    }
    for (size_t first = 0; first < segment->n_points && kith_job_continues(batch->job);
         first += KITH_MAX_PICKS)
        scan(&self, first, kith_min(first + KITH_MAX_PICKS, segment->n_points), 0, n);
    return true;
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    const gap_filter *filter = segment->state;
    const double n_scanned =
        (double)(filter->nodes ? kith_min(segment->n_points, 4096) : segment->n_points);
    return (double)filter->n_columns * (0.03 * n_scanned + 2 * (double)k);
}

const kith_engine kith_gaps_engine = {.algorithm = KITH_FILTER,
                                      .description = "float filter for gaps",
                                      .batch_queries = 60,
                                      .can_serve = can_serve,
                                      .build = build,
                                      .nanoseconds = nanoseconds,
                                      .search = search};
