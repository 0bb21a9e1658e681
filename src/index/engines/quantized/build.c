/* Building the quantized engine: fit it to a sample, order the points, code them, and test it. */
#include "base/select.h"
#include "index/engines/quantized/quantized.h"

#include <math.h>

/* Beyond it, the rounding of a float sum would eat the bound. */
enum { MAX_COLUMNS = 1 << 18 };

static bool can_serve(const kith_distance *dist)
{
    if (dist->metric->traits.is_signed) /* which has no float tile */
        return !dist->is_sparse && dist->n_columns <= KITH_MAX_CODE_WIDTH;
    size_t most = dist->category_weights ? MAX_COLUMNS / 16 : MAX_COLUMNS;
    return !dist->is_sparse && dist->metric->reach && dist->n_columns <= most;
}

static kith_coding select_coding(const kith_quantized *quantized, bool needs_floats)
{
    const kith_norm norm = quantized->dist->metric->norm;
    if (needs_floats || norm == KITH_NORM_MAX || quantized->vectorizer.width > KITH_MAX_CODE_WIDTH)
        return (kith_coding)(KITH_CODING_FLOAT_2 + (int)norm);
    return norm == KITH_NORM_2 ? KITH_CODING_DOT : KITH_CODING_SAD;
}

void kith_quantized_set_layout(kith_quantized *quantized, kith_coding coding, size_t n_used)
{
    quantized->coding = coding;
    quantized->width = kith_padded(n_used);
    quantized->shape = quantized->dist->kernels->panel_shape(coding);
    quantized->n_groups = coding >= KITH_CODING_FLOAT_2
                              ? n_used
                              : kith_divide_up(n_used, quantized->shape.group_bytes);
    quantized->panel_bytes =
        quantized->shape.rows *
        (sizeof(kith_code_header) + quantized->n_groups * quantized->shape.group_bytes);
}

void kith_quantized_set_coding(kith_segment *segment, bool needs_floats)
{
    kith_quantized *quantized = segment->state;
    const kith_coding coding = select_coding(quantized, needs_floats);
    kith_quantized_set_layout(quantized, coding,
                              quantized->projection.width ? quantized->projection.width
                                                          : quantized->vectorizer.n_used);
    segment->description = coding >= KITH_CODING_FLOAT_2 ? "float32 filter"
                           : quantized->projection.width ? "projection filter"
                                                         : "8-bit filter";
}

/* Takes the coordinates that vary most, and says whether they are enough to order points by. */
static bool select_axes(const kith_vector_sample *sample, kith_norm norm, uint64_t *keys,
                        kith_quantized *quantized)
{
    float total = 0;
    for (size_t j = 0; j < quantized->width; j++) {
        keys[j] =
            kith_key(quantized->projection.width ? (float)j : -sample->variances[j], (uint32_t)j);
        total += sample->variances[j];
    }
    float held = 0;
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        kith_select(keys + axis, quantized->width - axis, 0);
        quantized->axes[axis] = (uint32_t)keys[axis];
        held += sample->variances[quantized->axes[axis]];
    }
    return quantized->projection.width || norm == KITH_NORM_MAX || held > total / 5;
}

/* Also puts the sample's variances in that order. Padding stays last. False if out of memory. */
static bool order_columns(kith_vector_sample *sample, kith_arena *scratch, kith_segment *segment)
{
    kith_quantized *quantized = segment->state;
    const size_t n = quantized->vectorizer.n_used, width = quantized->width;
    uint64_t *keys = kith_arena_take(scratch, width, sizeof *keys);
    const float *variances = kith_arena_copy(scratch, sample->variances, width, sizeof *variances);
    quantized->column_order = kith_arena_take(&segment->memory, width, sizeof(uint32_t));
    if (scratch->failed || !quantized->column_order)
        return false;
    for (size_t j = 0; j < width; j++)
        keys[j] = kith_key(-variances[j], (uint32_t)j);
    kith_sort_keys(keys, n);
    for (size_t j = 0; j < width; j++)
        sample->variances[j] = variances[quantized->column_order[j] = (uint32_t)keys[j]];
    return true;
}

/* Whoever keeps embeddings in a small type wants a small index too. */
static size_t widest_projection(kith_type type, size_t depth)
{
    const bool is_small = type == KITH_FLOAT16 || type == KITH_BFLOAT16 || type == KITH_INT8;
    return is_small ? depth * 3 / 8 : depth / 2;
}

static kith_status fit_to_sample(kith_job *job, kith_segment *segment)
{
    kith_quantized *quantized = segment->state;
    const size_t n_points = segment->n_points;
    const kith_norm norm = segment->dist->metric->norm;
    size_t n_to_project = norm == KITH_NORM_2
                              ? kith_code_projection_sample_size(n_points, segment->dist->n_columns)
                              : 0;
    size_t n_sampled = n_to_project ? n_to_project : kith_min(n_points / 32 + 8, 1024);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_vector_sample sample = {.n_rows = n_sampled};
    if (!kith_vectorizer_fit(segment->dist, &segment->storage, &segment->memory, &scratch,
                             &quantized->vectorizer, &sample))
        return KITH_ERR_MEMORY;

    const size_t depth = quantized->vectorizer.width;
    if (n_to_project)
        KITH_TRY(kith_code_projection_fit(segment->dist->kernels, &sample, n_points, depth,
                                          widest_projection(segment->storage.type, depth), job,
                                          &segment->memory, &quantized->projection));
    kith_quantized_set_coding(segment, false);
    if (quantized->coding == KITH_CODING_SAD && depth > KITH_SAD_LEAST_COLUMNS &&
        !order_columns(&sample, &scratch, segment))
        return KITH_ERR_MEMORY;

    quantized->splits = kith_splits_of(n_points, KITH_BLOCK_POINTS);
    if (quantized->splits.n_leaves < 8 || segment->dist->metric->traits.is_signed)
        return KITH_OK;
    uint64_t *keys = kith_arena_take(&scratch, quantized->width, sizeof *keys);
    if (!keys)
        return KITH_ERR_MEMORY;
    segment->is_ordered = select_axes(&sample, norm, keys, quantized);
    return KITH_OK;
}

typedef struct {
    const kith_segment *segment;
    float *keys;
} key_finder;

static bool find_keys(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const key_finder *self = context;
    return kith_quantized_keys(self->segment->state, &self->segment->storage, first, end, scratch,
                               self->keys + first * KITH_BOX_AXES);
}

static kith_status order_points(kith_job *job, kith_segment *segment, uint32_t **order)
{
    kith_quantized *quantized = segment->state;
    const size_t n = segment->n_points;
    KITH_SCOPED_BLOCK float *values = kith_allocate(n, KITH_BOX_AXES * sizeof *values);
    if (!values)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(job, n, 1020, 20 + 0.5 * (double)segment->dist->n_columns,
                                  find_keys, &(key_finder){segment, values}));
    kith_matrix keys = kith_matrix_dense(values, KITH_FLOAT32, n, KITH_BOX_AXES);
    return kith_splits_build(&keys, NULL, KITH_BLOCK_POINTS, job, &segment->memory,
                             &quantized->splits, order);
}

typedef struct {
    const kith_segment *segment;
    uint32_t *buckets;
} length_finder;

/* Eight to each doubling. */
enum { N_LENGTH_BUCKETS = 1 << 11 };

static bool find_lengths(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const length_finder *self = context;
    const kith_segment *segment = self->segment;
    const double scale = ((const kith_quantized *)segment->state)->vectorizer.scale;
    for (size_t i = first; i < end; i++) {
        const double inverse = kith_cosine_inverse_length(segment->dist, &segment->storage, i);
        self->buckets[i] =
            (uint32_t)(kith_key((float)(inverse / scale), 0) >> 52) % N_LENGTH_BUCKETS;
    }
    return true;
}

/* Long rows give the largest dot products, which then rule out whole blocks of short ones. */
static kith_status order_by_length(kith_job *job, kith_segment *segment, uint32_t **order)
{
    const size_t n = segment->n_points;
    KITH_SCOPED_BLOCK uint32_t *buckets = kith_allocate(n + N_LENGTH_BUCKETS + 1, sizeof *buckets);
    *order = kith_arena_take(&segment->memory, n, sizeof **order);
    if (!buckets || !*order)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(job, n, 1024, 10 + 0.2 * (double)segment->dist->n_columns,
                                  find_lengths, &(length_finder){segment, buckets}));
    kith_sort_by_bucket(buckets, n, N_LENGTH_BUCKETS, buckets + n, *order);
    return KITH_OK;
}

kith_box *kith_quantized_block_box(const kith_quantized *quantized, size_t block)
{
    kith_node node = kith_splits_root(&quantized->splits);
    while (!kith_node_is_leaf(node))
        node = kith_node_child(node, block >= kith_node_middle(node));
    return &quantized->boxes[node.index];
}

static void widen_box(const kith_box *other, kith_box *box)
{
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

/* The true vector is within the error bound along every axis. Twice that covers the rounding here,
 * since an error bound is at least 2^-23 of any coordinate. */
static kith_box box_of_vector(const kith_quantized *quantized, const kith_code_vectors *vectors,
                              size_t i)
{
    kith_box box;
    kith_code_vectors_keys(quantized, vectors, i, box.low);
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++) {
        box.high[axis] = box.low[axis] + 2 * vectors->error_bounds[i];
        box.low[axis] -= 2 * vectors->error_bounds[i];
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
    const kith_segment *segment = context;
    const kith_quantized *quantized = segment->state;
    const size_t panel_rows = quantized->shape.rows;
    const size_t depth = quantized->vectorizer.width;
    kith_code_vectors vectors = kith_code_vectors_take(quantized, KITH_BLOCK_POINTS / 4, scratch);
    uint8_t *codes = kith_arena_take(scratch, quantized->width, 1);
    if (scratch->failed)
        return false;

    for (kith_box *block_box = NULL; first < end; first += KITH_BLOCK_POINTS / 4) {
        size_t n = kith_min(KITH_BLOCK_POINTS / 4, end - first);
        kith_code_vectors_load(segment, first, n, &vectors);
        for (size_t i = 0; quantized->panels && i < n; i += panel_rows) {
            kith_code_vectors panel = {.values = vectors.values + i * quantized->width,
                                       .error_bounds = vectors.error_bounds + i};
            kith_code_vectors_pack(
                segment->dist->kernels, quantized, &panel, kith_min(panel_rows, n - i), codes,
                quantized->panels + (first + i) / panel_rows * quantized->panel_bytes);
        }
        for (size_t i = 0; quantized->whole.codes && i < n; i++)
            kith_coded_rows_put(segment->dist->kernels, vectors.whole + i * depth, depth,
                                vectors.extents[i].error_bound, &quantized->whole, first + i);
        for (size_t i = 0; quantized->block_lengths && i < n; i++) {
            float *longest = &quantized->block_lengths[first / KITH_BLOCK_POINTS];
            const kith_extent extent = vectors.extents[i];
            *longest =
                fmaxf(*longest, (sqrtf(extent.length_sq) + extent.error_bound) * (1 + 0x1p-19F));
        }
        for (size_t i = 0; quantized->boxes && i < n; i++) {
            kith_box box = box_of_vector(quantized, &vectors, i);
            if (!block_box || (first + i) % KITH_BLOCK_POINTS == 0)
                *(block_box = kith_quantized_block_box(quantized, first / KITH_BLOCK_POINTS)) = box;
            widen_box(&box, block_box);
        }
    }
    return true;
}

static kith_status make_codes(kith_job *job, kith_segment *segment)
{
    kith_quantized *quantized = segment->state;
    const size_t n = segment->n_points;
    kith_arena *memory = &segment->memory;
    quantized->n_fitted_blocks = memory->n_taken;
    if (quantized->coding < KITH_CODING_FLOAT_2)
        quantized->panels = kith_arena_take(memory, kith_divide_up(n, quantized->shape.rows),
                                            quantized->panel_bytes);
    if (quantized->panels && quantized->projection.width)
        quantized->whole = kith_coded_rows_allocate(segment, quantized->vectorizer.width);
    if (segment->is_ordered)
        quantized->boxes =
            kith_arena_take(memory, 2 * quantized->splits.n_leaves, sizeof(kith_box));
    if (segment->dist->metric->traits.is_signed)
        quantized->block_lengths =
            kith_arena_zeroed(memory, quantized->splits.n_leaves, sizeof(float));
    if (memory->failed)
        return KITH_ERR_MEMORY;
    if (!quantized->panels && !quantized->boxes)
        return KITH_OK;

    size_t grain = kith_round_up(kith_min(n / 16, (4 << 20) / quantized->vectorizer.width) + 1,
                                 KITH_BLOCK_POINTS);
    KITH_TRY(kith_parallel_ranges(job, n, grain, 30 + (double)quantized->vectorizer.width,
                                  code_points, segment));
    if (quantized->boxes)
        join_boxes(quantized->boxes, kith_splits_root(&quantized->splits));
    return KITH_OK;
}

kith_status kith_quantized_build(kith_job *job, kith_segment *segment)
{
    const kith_quantized empty = {.dist = segment->dist,
                                  .projection.is_product = segment->dist->metric->traits.is_signed};
    segment->state = kith_arena_copy(&segment->memory, &empty, 1, sizeof empty);
    if (!segment->state)
        return KITH_ERR_MEMORY;
    KITH_TRY(fit_to_sample(job, segment));
    uint32_t *order = NULL;
    if (segment->is_ordered)
        KITH_TRY(order_points(job, segment, &order));
    else if (segment->dist->metric->traits.is_signed)
        KITH_TRY(order_by_length(job, segment, &order));
    KITH_TRY(kith_segment_arrange(job, order, segment));
    return make_codes(job, segment);
}

kith_status kith_quantized_select_precision(kith_job *job, kith_segment *segment)
{
    kith_quantized *quantized = segment->state;
    if (!quantized->panels || quantized->block_lengths || quantized->splits.n_leaves < 8)
        return KITH_OK;
    /* A row that 8 bits fail to rule out costs about ten times what a float tile spends on one. */
    enum { N_QUERIES = 8, K = 10, N_ALWAYS_MEASURED = 8 * K * N_QUERIES };
    kith_search_work work;
    KITH_TRY(kith_quantized_sample_work(segment, N_QUERIES, K, job, &work));
    if (work.n_measured <= N_ALWAYS_MEASURED + work.n_visited / 10)
        return KITH_OK;
    kith_arena_truncate(&segment->memory, quantized->n_fitted_blocks);
    quantized->panels = NULL;
    quantized->whole = (kith_coded_rows){0};
    quantized->boxes = NULL;
    /* A projection's own error would be as much in the way as the codes' was. */
    if (quantized->projection.width) {
        kith_arena_drop(&segment->memory, quantized->projection.basis);
        quantized->projection = (kith_code_projection){0};
        segment->is_ordered = false;
    }
    kith_quantized_set_coding(segment, true);
    return make_codes(job, segment);
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    KITH_TRY(kith_quantized_build(job, segment));
    return kith_quantized_select_precision(job, segment);
}

double kith_quantized_nanoseconds(const kith_segment *segment, size_t k)
{
    const kith_quantized *quantized = segment->state;
    const kith_distance *dist = segment->dist;
    double scanning = 0.005 * (double)segment->n_points * (double)quantized->panel_bytes /
                      (double)quantized->shape.rows;
    return scanning +
           (double)(2 * k + 10) * (20 + (double)dist->n_columns * dist->metric->column_nanoseconds);
}

bool kith_quantized_locate(const kith_segment *segment, const kith_matrix *queries, size_t first,
                           size_t end, kith_arena *scratch, uint32_t *positions)
{
    const kith_quantized *quantized = segment->state;
    float *keys = kith_arena_take(scratch, end - first, KITH_BOX_AXES * sizeof *keys);
    if (!keys || !kith_quantized_keys(quantized, queries, first, end, scratch, keys))
        return false;
    const kith_matrix points = kith_matrix_dense(keys, KITH_FLOAT32, end - first, KITH_BOX_AXES);
    kith_splits_locate(&quantized->splits, &points, positions);
    return true;
}

const kith_engine kith_quantized_engine = {.algorithm = KITH_FILTER,
                                           .batch_queries = KITH_MAX_BATCH,
                                           .can_split_rows = true,
                                           .can_serve = can_serve,
                                           .build = build,
                                           .transfer = kith_quantized_transfer,
                                           .nanoseconds = kith_quantized_nanoseconds,
                                           .locate = kith_quantized_locate,
                                           .search = kith_quantized_search,
                                           .search_pairs = kith_quantized_search_pairs};
