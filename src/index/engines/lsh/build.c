/* LSH as an engine: hash tables over the quantized engine, which works alone where they would not
 * pay. */
#include "base/random.h"
#include "base/select.h"
#include "index/engines/lsh/lsh.h"
#include "index/engines/quantized/subspace.h"

/* Along a projection's strongest components, neighbours differ least beside other rows. */
enum { PROJECTED_DEPTH = 32 };

/* With fewer, the exact search reads less memory than the tables would. */
enum { LEAST_POINTS = 1 << 15 };

static bool can_serve(const kith_distance *dist)
{
    return dist->metric->traits.survives_projection && dist->n_columns >= KITH_LSH_MAX_BITS &&
           kith_quantized_engine.can_serve(dist);
}

static const char *why_exact(const kith_distance *dist, const kith_method *method,
                             const kith_index_info *index)
{
    _Static_assert(KITH_LSH_MAX_BITS == 32 && LEAST_POINTS == 32768, "the messages state these");
    if (!dist->metric->traits.survives_projection)
        return "LSH serves only the Euclidean and cosine metrics";
    if (method->approximate.recall == 1)
        return "a recall of 1 allows no miss";
    if (index->is_sparse)
        return "LSH does not serve sparse rows";
    if (index->n_columns < KITH_LSH_MAX_BITS)
        return "LSH would be no faster with under 32 features";
    if (index->n_rows < LEAST_POINTS)
        return "LSH would be no faster with under 32,768 rows";
    if (index->is_in_blocks)
        return "the tables of LSH would not fit in memory";
    return "LSH would be no faster on these rows at this k and recall";
}

static bool draw_planes(const kith_kernels *kernels, uint64_t seed, kith_lsh *lsh)
{
    const size_t n_values = KITH_LSH_MAX_BITS * lsh->depth;
    KITH_SCOPED_BLOCK float *work =
        kith_allocate_zeroed(2 * n_values + KITH_LSH_MAX_BITS + lsh->depth, sizeof *work);
    if (!work)
        return false;
    kith_subspace subspace = {KITH_LSH_MAX_BITS, lsh->depth, work, work + n_values};
    kith_random random = {seed};
    for (size_t table = 0; table < KITH_LSH_TABLES; table++) {
        for (size_t i = 0; i < n_values; i++)
            subspace.rows[i] = (float)(kith_random_unit(&random) - 0.5);
        kith_subspace_orthonormalise(kernels, work + 2 * n_values, &subspace);
        for (size_t j = 0; j < lsh->depth; j++)
            memcpy(lsh->planes + j * lsh->n_planes + table * lsh->n_bits,
                   subspace.columns + j * subspace.n, lsh->n_bits * sizeof *lsh->planes);
    }
    return true;
}

/* Leaves each point's buckets where the positions will be. */
static bool hash_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    enum { AT_ONCE = 60 };
    const kith_segment *segment = context;
    const kith_quantized *quantized = segment->state;
    const kith_lsh *lsh = quantized->lsh;
    kith_code_vectors vectors = kith_code_vectors_take(quantized, AT_ONCE, scratch);
    float *margins = kith_arena_take(scratch, AT_ONCE, lsh->n_planes * sizeof *margins);
    if (scratch->failed)
        return false;
    for (; first < end; first += AT_ONCE) {
        size_t n = kith_min(AT_ONCE, end - first);
        kith_code_vectors_load(segment, first, n, &vectors);
        kith_lsh_margins(quantized, vectors.values, n, margins);
        for (size_t i = 0; i < n; i++) {
            kith_coded_rows_put(segment->dist->kernels, vectors.values + i * quantized->width,
                                quantized->width, vectors.error_bounds[i], &lsh->vectors,
                                first + i);
            for (size_t table = 0; table < KITH_LSH_TABLES; table++)
                lsh->positions[table * segment->n_points + first + i] =
                    kith_lsh_bucket(lsh, margins + i * lsh->n_planes, table);
        }
    }
    return true;
}

static bool sort_table(void *context, size_t table, size_t end, kith_arena *scratch)
{
    (void)end;
    const kith_segment *segment = context;
    const kith_lsh *lsh = ((const kith_quantized *)segment->state)->lsh;
    const size_t n = segment->n_points;
    uint32_t *positions = lsh->positions + table * n;
    const uint32_t *buckets = kith_arena_copy(scratch, positions, n, sizeof *buckets);
    if (buckets)
        kith_sort_by_bucket(buckets, n, (size_t)1 << lsh->n_bits,
                            lsh->starts + kith_lsh_first_start(lsh, table), positions);
    return buckets;
}

static void size_tables(const kith_quantized *quantized, size_t n_points, kith_lsh *lsh)
{
    /* About a bucket a point, though real data crowds into far fewer. */
    while ((size_t)3 << lsh->n_bits < 2 * n_points)
        lsh->n_bits++;
    lsh->depth = quantized->projection.width ? PROJECTED_DEPTH : quantized->width;
    lsh->n_planes = kith_round_up(KITH_LSH_TABLES * lsh->n_bits, KITH_FLOAT_PAD);
}

static kith_status build_tables(kith_job *job, kith_segment *segment)
{
    kith_quantized *quantized = segment->state;
    kith_arena *memory = &segment->memory;
    kith_lsh *lsh = quantized->lsh = kith_arena_zeroed(memory, 1, sizeof *lsh);
    if (!lsh)
        return KITH_ERR_MEMORY;
    const size_t n = segment->n_points;
    size_tables(quantized, n, lsh);

    lsh->planes = kith_arena_zeroed(memory, lsh->depth, lsh->n_planes * sizeof(float));
    lsh->starts =
        kith_arena_take(memory, kith_lsh_first_start(lsh, KITH_LSH_TABLES), sizeof(uint32_t));
    lsh->positions = kith_arena_take(memory, n, KITH_LSH_TABLES * sizeof(uint32_t));
    lsh->vectors = kith_coded_rows_allocate(segment, quantized->width);
    if (memory->failed ||
        !draw_planes(segment->dist->kernels, segment->method.approximate.seed, lsh))
        return KITH_ERR_MEMORY;

    KITH_TRY(kith_parallel_ranges(job, n, 3840, 1000, hash_points, segment));
    return kith_parallel_ranges(job, KITH_LSH_TABLES, 1, 10 * (double)n, sort_table, segment);
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    KITH_TRY(kith_quantized_build(job, segment));
    kith_quantized *quantized = segment->state;
    const kith_approximate_options *options = &segment->method.approximate;
    const size_t n_quantized_blocks = segment->memory.n_taken;
    bool is_faster = false;
    if (quantized->panels && options->recall < 1 && options->k < segment->n_points / 100) {
        KITH_TRY(build_tables(job, segment));
        KITH_TRY(kith_lsh_calibrate(job, segment, &is_faster));
    }
    if (is_faster) {
        segment->description = kith_lsh_engine.description;
        return KITH_OK;
    }
    kith_arena_truncate(&segment->memory, n_quantized_blocks);
    quantized->lsh = NULL;
    segment->engine = &kith_quantized_engine;
    return kith_quantized_select_precision(job, segment);
}

static void transfer_tables(kith_transfer *transfer, kith_segment *segment)
{
    const size_t n = segment->n_points;
    kith_quantized_transfer(transfer, segment);
    kith_quantized *quantized = segment->state;
    if (transfer->failed || !kith_transfer_expect(transfer, quantized->panels && n >= LEAST_POINTS))
        return;
    kith_lsh *lsh = kith_transfer_state(transfer, quantized->lsh, sizeof *lsh);
    if (!lsh)
        return;
    if (transfer->is_opening) {
        quantized->lsh = lsh;
        segment->description = kith_lsh_engine.description;
        size_tables(quantized, n, lsh);
    }
    KITH_TRANSFER_VALUE(transfer, segment->recall);
    KITH_TRANSFER_VALUE(transfer, lsh->share_sq);
    KITH_TRANSFER_VALUE(transfer, lsh->farthest);
    KITH_TRANSFER_VALUE(transfer, lsh->budget);
    /* The budget is what ends a search, whatever the tables hold. */
    kith_transfer_expect(transfer, segment->recall >= 0 && segment->recall <= 1 &&
                                       lsh->budget >= 0 &&
                                       lsh->budget <= (double)(n * quantized->width));
    KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, lsh->planes, lsh->depth * lsh->n_planes);
    KITH_TRANSFER_ARRAY(transfer, KITH_LAZY, lsh->starts,
                        kith_lsh_first_start(lsh, KITH_LSH_TABLES));
    KITH_TRANSFER_ARRAY(transfer, KITH_LAZY, lsh->positions, n * KITH_LSH_TABLES);
    kith_coded_rows_transfer(transfer, segment, quantized->width, &lsh->vectors);
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    return kith_quantized_nanoseconds(segment, k) / 4;
}

const kith_engine kith_lsh_engine = {.algorithm = KITH_LSH,
                                     .description = "LSH",
                                     .batch_queries = 60,
                                     .least_points = LEAST_POINTS,
                                     .is_approximate = true,
                                     .why_exact = why_exact,
                                     .can_serve = can_serve,
                                     .build = build,
                                     .transfer = transfer_tables,
                                     .nanoseconds = nanoseconds,
                                     .exact_nanoseconds = kith_quantized_nanoseconds,
                                     .locate = kith_quantized_locate,
                                     .search = kith_lsh_search};
