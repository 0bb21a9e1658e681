/* LSH as an engine: hash tables over the quantized engine, which works alone where they would not
 * pay. */
#include "index/engines/lsh/lsh.h"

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
    if (method->lsh.recall == 1)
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

static void release_tables(kith_quantized *quantized)
{
    kith_lsh *lsh = quantized->lsh;
    if (!lsh)
        return;
    free(lsh->planes);
    free(lsh->starts);
    free(lsh->positions);
    kith_coded_rows_release(&lsh->vectors);
    free(lsh);
    quantized->lsh = NULL;
}

static kith_status add_tables(const kith_distance *dist, kith_job *job, kith_segment *segment,
                              bool *is_faster)
{
    kith_quantized *quantized = segment->state;
    quantized->lsh = calloc(1, sizeof *quantized->lsh);
    if (!quantized->lsh)
        return KITH_ERR_MEMORY;
    kith_status status = kith_lsh_build_tables(dist, job, segment);
    return status == KITH_OK ? kith_lsh_calibrate(dist, job, segment, is_faster) : status;
}

static kith_status build(const kith_distance *dist, kith_job *job, kith_segment *segment)
{
    kith_status status = kith_quantized_build(dist, job, segment);
    if (status != KITH_OK)
        return status;
    kith_quantized *quantized = segment->state;
    const kith_lsh_options *options = &segment->method.lsh;
    const size_t n_quantized_bytes = segment->n_state_bytes;
    bool is_faster = false;
    if (quantized->panels && options->recall < 1 && options->k < segment->n_points / 100)
        status = add_tables(dist, job, segment, &is_faster);
    if (status != KITH_OK || is_faster) {
        segment->description = "LSH";
        return status;
    }
    release_tables(quantized);
    segment->n_state_bytes = n_quantized_bytes;
    segment->engine = &kith_quantized_engine;
    return kith_quantized_select_precision(dist, job, segment);
}

static void release(void *state)
{
    release_tables(state);
    kith_quantized_engine.release(state);
}

static double nanoseconds(const kith_distance *dist, const kith_segment *segment, size_t k)
{
    return kith_quantized_engine.nanoseconds(dist, segment, k) / 4;
}

const kith_engine kith_lsh_engine = {.algorithm = KITH_LSH,
                                     .batch_queries = 60,
                                     .least_points = LEAST_POINTS,
                                     .is_approximate = true,
                                     .why_exact = why_exact,
                                     .can_serve = can_serve,
                                     .build = build,
                                     .release = release,
                                     .nanoseconds = nanoseconds,
                                     .locate = kith_quantized_locate,
                                     .search = kith_lsh_search};
