/* LSH as an engine: a filter with tables over it, or without them where they would not pay. */
#include "index/engines/lsh/lsh.h"

/* With fewer, the exact search reads less memory than the tables would. */
enum { LEAST_POINTS = 1 << 15 };

static bool can_serve(const kith_ruler *ruler)
{
    return ruler->metric->traits.survives_projection && ruler->n_columns >= KITH_LSH_MAX_BITS &&
           kith_filter_engine.can_serve(ruler);
}

static const char *why_exact(const kith_ruler *ruler, const kith_method *method,
                             const kith_index_info *index)
{
    _Static_assert(KITH_LSH_MAX_BITS == 32 && LEAST_POINTS == 32768, "the messages state these");
    if (!ruler->metric->traits.survives_projection)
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

static void release_tables(kith_filter *filter)
{
    kith_lsh *lsh = filter->lsh;
    if (!lsh)
        return;
    free(lsh->planes);
    free(lsh->starts);
    free(lsh->positions);
    kith_coded_rows_release(&lsh->vectors);
    free(lsh);
    filter->lsh = NULL;
}

static kith_status add_tables(const kith_ruler *ruler, kith_job *job, kith_segment *segment,
                              bool *is_faster)
{
    kith_filter *filter = segment->state;
    filter->lsh = calloc(1, sizeof *filter->lsh);
    if (!filter->lsh)
        return KITH_ERR_MEMORY;
    kith_status status = kith_lsh_build_tables(ruler, job, segment);
    return status == KITH_OK ? kith_lsh_calibrate(ruler, job, segment, is_faster) : status;
}

static kith_status build(const kith_ruler *ruler, kith_job *job, kith_segment *segment)
{
    kith_status status = kith_filter_build(ruler, job, segment);
    if (status != KITH_OK)
        return status;
    kith_filter *filter = segment->state;
    const kith_lsh_options *options = &segment->method.lsh;
    const size_t n_filter_bytes = segment->n_state_bytes;
    bool is_faster = false;
    if (filter->panels && options->recall < 1 && options->k < segment->n_points / 100)
        status = add_tables(ruler, job, segment, &is_faster);
    if (status != KITH_OK || is_faster) {
        segment->description = "LSH";
        return status;
    }
    release_tables(filter);
    segment->n_state_bytes = n_filter_bytes;
    segment->engine = &kith_filter_engine;
    return kith_filter_try_out(ruler, job, segment);
}

static void release(void *state)
{
    release_tables(state);
    kith_filter_engine.release(state);
}

static double nanoseconds(const kith_ruler *ruler, const kith_segment *segment, size_t k)
{
    return kith_filter_engine.nanoseconds(ruler, segment, k) / 4;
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
                                     .locate = kith_filter_locate,
                                     .search = kith_lsh_search};
