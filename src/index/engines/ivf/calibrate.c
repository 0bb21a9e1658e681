/* Calibrating the cells. A point whose neighbours are far has them in more cells, so a recall that
 * held only on average would fail queries that are all of the harder kind. So the sample is sorted
 * by reach into a few groups, and the share must suffice for each. The easier ones then get more
 * than was asked for, at little cost. */
#include "base/select.h"
#include "index/engines/ivf/ivf.h"

enum {
    N_GROUPS = 4,
    N_BISECTIONS = 6,
    N_TUNING = 1024,
    N_MEASURING = KITH_MAX_SAMPLE - N_TUNING,
    GROUP_POINTS = N_TUNING / N_GROUPS
};

/* With less of a lead than this, the count of work is too rough to trade exactness for it. */
static const double least_speedup = 1.25;

kith_status kith_ivf_search_exactly(kith_recall_sample *calibration, double *cost)
{
    KITH_SCOPED(kith_segment_release) kith_segment exact = *calibration->sampled;
    KITH_TRY(kith_quantized_build(calibration->job, &exact));
    KITH_TRY(kith_recall_search_exactly(calibration, &exact, exact.method.approximate.k,
                                        KITH_MAX_SAMPLE, cost));
    /* Projecting a query takes floats, and the points that it leaves are scanned again in full. */
    const kith_code_projection *projection = &((const kith_quantized *)exact.state)->projection;
    if (projection->width)
        *cost = 1.5 * *cost + 6 * (double)(projection->depth * projection->width);
    return KITH_OK;
}

/* Sorts the points that are to set the shares. False if out of memory. */
static bool sort_by_reach(kith_recall_sample *calibration, const kith_ivf *ivf, float *reaches)
{
    const kith_segment *sampled = calibration->sampled;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    const kith_recall_sample *before = kith_arena_copy(&scratch, calibration, 1, sizeof *before);
    float *vector = kith_arena_take(&scratch, ivf->quantized.width, sizeof *vector);
    if (scratch.failed)
        return false;
    float unsorted[N_TUNING];
    uint64_t keys[N_TUNING];
    for (uint32_t i = 0; i < N_TUNING; i++) {
        double unit = 0;
        kith_vectorize_query(sampled->dist, &ivf->quantized.vectorizer, &sampled->storage,
                             before->positions[i], vector, &unit);
        keys[i] = kith_key(unsorted[i] = kith_ivf_reach(ivf, unit, before->limits[i]), i);
    }
    kith_sort_keys(keys, N_TUNING);
    for (size_t i = 0; i < N_TUNING; i++) {
        calibration->positions[i] = before->positions[(uint32_t)keys[i]];
        calibration->limits[i] = before->limits[(uint32_t)keys[i]];
        reaches[i] = unsorted[(uint32_t)keys[i]];
    }
    return true;
}

kith_status kith_ivf_calibrate(kith_recall_sample *calibration, double exact_cost,
                               kith_segment *segment, bool *is_faster)
{
    kith_ivf *ivf = segment->state;
    float reaches[N_TUNING];
    if (!sort_by_reach(calibration, ivf, reaches))
        return KITH_ERR_MEMORY;
    ivf->usual_reach = reaches[N_TUNING * 97 / 100];
    /* In points scanned. Measuring one costs as much as scanning some sixty. */
    const double shared = 60 * (double)calibration->k;
    const double most_cost = (exact_cost / (double)ivf->quantized.width + shared) / least_speedup -
                             shared - (double)ivf->n_cells;
    ivf->share = 0x1p-5F;
    for (size_t group = N_GROUPS; group-- > 0;) {
        const kith_share_search search = {&ivf->share, 64, 2 * most_cost, N_BISECTIONS,
                                          .n_errors = 0.5};
        KITH_TRY(kith_recall_raise_share(calibration, segment, group * GROUP_POINTS, GROUP_POINTS,
                                         search));
        if (ivf->share == search.most)
            return KITH_OK;
    }
    kith_recall_estimate measured;
    KITH_TRY(kith_recall_measure(calibration, segment, N_TUNING, N_MEASURING, &measured));
    ivf->own_pull = 2 * (float)ivf->n_cells / (float)segment->n_points;
    segment->recall = measured.recall;
    *is_faster = measured.cost <= most_cost;
    return KITH_OK;
}
