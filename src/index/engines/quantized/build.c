/* Building a filter: fit it to a sample, order the points, code them, and try it out. */
#include "base/matrix.h"
#include "base/select.h"
#include "index/engines/quantized/quantized.h"

#include <math.h>

/* Beyond it, the rounding of a float sum would eat the bound. */
enum { MAX_COLUMNS = 1 << 18 };

typedef struct {
    const kith_ruler *ruler;
    kith_segment *segment;
    kith_filter *filter;
    float *keys;
} builder;

static bool can_serve(const kith_ruler *ruler)
{
    size_t most = ruler->category_weights ? MAX_COLUMNS / 16 : MAX_COLUMNS;
    return !ruler->is_sparse && ruler->metric->reach && ruler->n_columns <= most;
}

static void set_coding(const builder *self, kith_coding coding)
{
    kith_filter *filter = self->filter;
    size_t n_used = filter->projection.width ? filter->width : filter->embedding.n_used;
    filter->coding = coding;
    filter->shape = self->ruler->kernels->panel_shape(coding);
    filter->n_groups =
        coding >= KITH_CODING_FLOAT_2 ? n_used : kith_divide_up(n_used, filter->shape.group_bytes);
    filter->panel_bytes =
        filter->shape.rows * (sizeof(kith_label) + filter->n_groups * filter->shape.group_bytes);
    self->segment->description = coding >= KITH_CODING_FLOAT_2 ? "float32 filter"
                                 : filter->projection.width    ? "projection filter"
                                                               : "8-bit filter";
}

static kith_coding float_coding(kith_norm norm)
{
    return (kith_coding)(KITH_CODING_FLOAT_2 + (int)norm);
}

/* Takes the coordinates that vary most, and says whether they are enough to order points by. */
static bool choose_axes(const kith_sample *sample, kith_norm norm, uint64_t *keys,
                        kith_filter *filter)
{
    float total = 0;
    for (size_t j = 0; j < filter->width; j++) {
        keys[j] =
            kith_key(filter->projection.width ? (float)j : -sample->variances[j], (uint32_t)j);
        total += sample->variances[j];
    }
    float held = 0;
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        kith_select(keys + axis, filter->width - axis, 0);
        filter->axes[axis] = (uint32_t)keys[axis];
        held += sample->variances[filter->axes[axis]];
    }
    return filter->projection.width || norm == KITH_NORM_MAX || held > total / 5;
}

static kith_status fit_to_sample(const builder *self, kith_job *job, kith_sample *sample)
{
    kith_filter *filter = self->filter;
    const size_t n_points = self->segment->n_points;
    const kith_norm norm = self->ruler->metric->norm;
    size_t n_to_project =
        norm == KITH_NORM_2 ? kith_projection_sample_size(n_points, self->ruler->n_columns) : 0;
    size_t n_sampled = n_to_project ? n_to_project : kith_min(n_points / 32 + 8, 1024);
    if (!kith_embedding_fit(self->ruler, &self->segment->storage, norm == KITH_NORM_1, n_sampled,
                            &filter->embedding, sample))
        return KITH_ERR_MEMORY;

    const size_t depth = filter->embedding.width;
    if (n_to_project) {
        kith_status status =
            kith_projection_fit(self->ruler->kernels, sample, depth, job, &filter->projection);
        if (status != KITH_OK)
            return status;
    }
    filter->width = filter->projection.width ? filter->projection.width : depth;
    if (norm == KITH_NORM_MAX || depth > KITH_MAX_CODE_WIDTH)
        set_coding(self, float_coding(norm));
    else
        set_coding(self, norm == KITH_NORM_2 ? KITH_CODING_DOT : KITH_CODING_SAD);

    size_t n_blocks = kith_divide_up(n_points, KITH_BLOCK_POINTS);
    filter->splits = (kith_splits){n_points, KITH_BLOCK_POINTS, n_blocks, NULL};
    if (n_blocks < 8)
        return KITH_OK;
    uint64_t *keys = kith_allocate(filter->width, sizeof *keys);
    if (!keys)
        return KITH_ERR_MEMORY;
    self->segment->is_ordered = choose_axes(sample, norm, keys, filter);
    free(keys);
    return KITH_OK;
}

static bool find_keys(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const builder *self = context;
    return kith_filter_keys(self->ruler, self->filter, &self->segment->storage, first, end, scratch,
                            self->keys + first * KITH_BOX_AXES);
}

static kith_status order_points(builder *self, kith_job *job, uint32_t **order)
{
    const size_t n = self->segment->n_points;
    self->keys = kith_allocate(n, KITH_BOX_AXES * sizeof(float));
    if (!self->keys)
        return KITH_ERR_MEMORY;
    kith_matrix keys = kith_matrix_dense(self->keys, KITH_FLOAT32, n, KITH_BOX_AXES);
    kith_status status = kith_parallel_ranges(
        job, n, 1020, 20 + 0.5 * (double)self->ruler->n_columns, find_keys, self);
    if (status == KITH_OK)
        status =
            kith_splits_build(&keys, NULL, KITH_BLOCK_POINTS, job, &self->filter->splits, order);
    free(self->keys);
    return status;
}

kith_box *kith_filter_block_box(const kith_filter *filter, size_t block)
{
    kith_node node = kith_splits_root(&filter->splits);
    while (!kith_node_is_leaf(node))
        node = kith_node_child(node, block >= kith_node_middle(node));
    return &filter->boxes[node.index];
}

static void widen_box(const kith_box *other, kith_box *box)
{
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

/* The true vector is within the slack along every axis. Twice that covers the rounding here, since
 * a slack is at least 2^-23 of any coordinate. */
static kith_box box_of_view(const kith_filter *filter, const kith_views *views, size_t i)
{
    kith_box box;
    kith_views_keys(filter, views, i, box.low);
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        box.high[axis] = box.low[axis] + 2 * views->slacks[i];
        box.low[axis] -= 2 * views->slacks[i];
    }
    return box;
}

static void join_boxes(kith_box *boxes, kith_node node)
{
    if (kith_node_is_leaf(node))
        return;
    kith_node left = kith_node_child(node, false);
    kith_node right = kith_node_child(node, true);
    join_boxes(boxes, left);
    join_boxes(boxes, right);
    boxes[node.index] = boxes[left.index];
    widen_box(&boxes[right.index], &boxes[node.index]);
}

/* `first` starts a block. */
static bool code_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const builder *self = context;
    const kith_filter *filter = self->filter;
    const size_t panel_rows = filter->shape.rows;
    const size_t depth = filter->embedding.width;
    kith_views views = kith_views_take(filter, KITH_BLOCK_POINTS / 4, scratch);
    uint8_t *codes = kith_arena_take(scratch, filter->width, 1);
    if (scratch->failed)
        return false;

    for (kith_box *block_box = NULL; first < end; first += KITH_BLOCK_POINTS / 4) {
        size_t n = kith_min(KITH_BLOCK_POINTS / 4, end - first);
        kith_views_load(self->ruler, filter, self->segment, first, n, &views);
        for (size_t i = 0; filter->panels && i < n; i += panel_rows) {
            kith_views panel = {.vectors = views.vectors + i * filter->width,
                                .slacks = views.slacks + i};
            kith_views_pack(self->ruler->kernels, filter, &panel, kith_min(panel_rows, n - i),
                            codes, filter->panels + (first + i) / panel_rows * filter->panel_bytes);
        }
        for (size_t i = 0; filter->whole.codes && i < n; i++)
            kith_coded_rows_put(self->ruler->kernels, views.whole + i * depth, depth,
                                views.extents[i].slack, &filter->whole, first + i);
        for (size_t i = 0; filter->boxes && i < n; i++) {
            kith_box box = box_of_view(filter, &views, i);
            if (!block_box || (first + i) % KITH_BLOCK_POINTS == 0)
                *(block_box = kith_filter_block_box(filter, first / KITH_BLOCK_POINTS)) = box;
            widen_box(&box, block_box);
        }
    }
    return true;
}

static void release_codes(kith_filter *filter)
{
    free(filter->panels);
    kith_coded_rows_release(&filter->whole);
    free(filter->boxes);
    filter->panels = NULL;
    filter->boxes = NULL;
}

static kith_status make_codes(builder *self, kith_job *job)
{
    kith_segment *segment = self->segment;
    kith_filter *filter = self->filter;
    const size_t n = segment->n_points;
    bool ok = true;
    segment->n_state_bytes = filter->projection.depth * filter->projection.width * sizeof(float);
    if (filter->coding < KITH_CODING_FLOAT_2)
        filter->panels = kith_segment_allocate(segment, kith_divide_up(n, filter->shape.rows),
                                               filter->panel_bytes, &ok);
    if (filter->panels && filter->projection.width)
        filter->whole = kith_coded_rows_allocate(segment, filter->embedding.width, &ok);
    if (segment->is_ordered)
        filter->boxes =
            kith_segment_allocate(segment, 2 * filter->splits.n_leaves, sizeof(kith_box), &ok);
    if (!ok)
        return KITH_ERR_MEMORY;
    if (!filter->panels && !filter->boxes)
        return KITH_OK;

    size_t grain =
        kith_round_up(kith_min(n / 16, (4 << 20) / filter->embedding.width) + 1, KITH_BLOCK_POINTS);
    kith_status status = kith_parallel_ranges(job, n, grain, 30 + (double)filter->embedding.width,
                                              code_points, self);
    if (status == KITH_OK && filter->boxes)
        join_boxes(filter->boxes, kith_splits_root(&filter->splits));
    return status;
}

/* Searches for a few of the points themselves. A row that 8 bits fail to rule out costs about ten
 * times what a float tile spends on one. */
static kith_status search_own_points(const builder *self, kith_job *job, bool *needs_floats)
{
    enum { N_QUERIES = 8, K = 10, N_ALWAYS_MEASURED = 8 * K * N_QUERIES };
    const kith_segment *segment = self->segment;
    size_t positions[N_QUERIES];
    for (size_t i = 0; i < N_QUERIES; i++)
        positions[i] = segment->n_points * (2 * i + 1) / (2 * (size_t)N_QUERIES);
    kith_arena scratch = {0};
    kith_batch batch;
    bool ok = kith_segment_own_batch(self->ruler, segment, positions, N_QUERIES, K, job, &scratch,
                                     &batch) &&
              kith_filter_search(segment, &batch);
    kith_arena_release(&scratch);
    *needs_floats = batch.n_measured > N_ALWAYS_MEASURED + batch.n_visited / 10;
    return !ok ? KITH_ERR_MEMORY : kith_job_continues(job) ? KITH_OK : KITH_ERR_CANCELLED;
}

kith_status kith_filter_build(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    kith_filter *filter = segment->state = calloc(1, sizeof *filter);
    if (!filter)
        return KITH_ERR_MEMORY;
    builder self = {ruler, segment, filter, NULL};
    kith_sample sample;
    kith_status status = fit_to_sample(&self, job, &sample);
    free(sample.values);

    uint32_t *order = NULL;
    if (status == KITH_OK && segment->is_ordered)
        status = order_points(&self, job, &order);
    if (status != KITH_OK) {
        free(order);
        return status;
    }
    status = kith_segment_arrange(job, order, segment);
    return status == KITH_OK ? make_codes(&self, job) : status;
}

kith_status kith_filter_try_out(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    kith_filter *filter = segment->state;
    if (!filter->panels || filter->splits.n_leaves < 8)
        return KITH_OK;
    builder self = {ruler, segment, filter, NULL};
    bool needs_floats = false;
    kith_status status = search_own_points(&self, job, &needs_floats);
    if (status != KITH_OK || !needs_floats)
        return status;
    release_codes(filter);
    /* A projection's own slack would be as much in the way as the codes' was. */
    if (filter->projection.width) {
        free(filter->projection.basis);
        filter->projection = (kith_projection){0};
        filter->width = filter->embedding.width;
        segment->is_ordered = false;
    }
    set_coding(&self, float_coding(ruler->metric->norm));
    return make_codes(&self, job);
}

static kith_status build(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    kith_status status = kith_filter_build(ruler, job, segment);
    return status == KITH_OK ? kith_filter_try_out(ruler, job, segment) : status;
}

static void release(void *state)
{
    kith_filter *filter = state;
    release_codes(filter);
    kith_embedding_release(&filter->embedding);
    free(filter->projection.basis);
    free(filter->splits.cuts);
    free(filter);
}

static double nanoseconds(const kith_ruler *ruler, const kith_segment *segment, size_t k)
{
    const kith_filter *filter = segment->state;
    double sifting = 0.005 * (double)segment->n_points * (double)filter->panel_bytes /
                     (double)filter->shape.rows;
    return sifting + (double)(2 * k + 10) *
                         (20 + (double)ruler->n_columns * ruler->metric->column_nanoseconds);
}

bool kith_filter_locate(const kith_ruler *ruler, const kith_segment *segment,
                        const kith_matrix *queries, size_t first, size_t end, kith_arena *scratch,
                        uint32_t *positions)
{
    const kith_filter *filter = segment->state;
    float *keys = kith_arena_take(scratch, end - first, KITH_BOX_AXES * sizeof *keys);
    if (!keys || !kith_filter_keys(ruler, filter, queries, first, end, scratch, keys))
        return false;
    for (size_t i = 0; i < end - first; i++)
        positions[i] =
            (uint32_t)kith_splits_locate(&filter->splits, keys + i * KITH_BOX_AXES, KITH_FLOAT32);
    return true;
}

const kith_engine kith_filter_engine = {.algorithm = KITH_FILTER,
                                        .batch_queries = KITH_MAX_BATCH,
                                        .can_split_rows = true,
                                        .can_serve = can_serve,
                                        .build = build,
                                        .release = release,
                                        .nanoseconds = nanoseconds,
                                        .locate = kith_filter_locate,
                                        .search = kith_filter_search};
