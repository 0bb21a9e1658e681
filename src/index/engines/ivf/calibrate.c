/* Calibrating the cells. A point whose neighbours are far has them in more cells, so a recall that
 * held only on average would fail queries that are all of the harder kind. So the sample is sorted
 * by reach into a few groups, and the share must suffice for each. The easier ones then get more
 * than was asked for, at little cost.
 *
 * Rows often come in families, such as one picture and its shifted copies. A point finds its own
 * family in its own cell, and a new query has none. So near copies do not count towards the share.
 * Loose copies cannot be told from other neighbours, so the share must also nearly suffice for a
 * larger k, which reaches past them. Without families, that asks for no more. */
#include "base/select.h"
#include "index/engines/ivf/ivf.h"

#include <math.h>

enum {
    N_GROUPS = 4,
    N_BISECTIONS = 6,
    N_TUNING = 1024,
    N_MEASURING = KITH_MAX_SAMPLE - N_TUNING,
    GROUP_POINTS = N_TUNING / N_GROUPS
};

/* With less of a lead than this, the count of work is too rough to trade exactness for it. */
static const double least_speedup = 1.25;

static const float most_share = 64; /* as good as exact */

/* What a larger k needs of the share, over what k does, on rows without families. */
static const float larger_k_factor = 1.2F;

kith_status kith_ivf_search_exactly(kith_ivf_samples *samples, double *cost)
{
    KITH_SCOPED(kith_segment_release) kith_segment exact = *samples->at_k.sampled;
    const size_t k = exact.method.approximate.k;
    KITH_TRY(kith_quantized_build(samples->at_k.job, &exact));
    samples->at_larger_k = samples->at_k;
    double unused;
    KITH_TRY(kith_recall_search_exactly(&samples->at_larger_k, &exact, k + KITH_EXTRA_K,
                                        GROUP_POINTS, &unused));
    KITH_TRY(kith_recall_search_exactly(&samples->at_k, &exact, k, KITH_MAX_SAMPLE, cost));
    /* Projecting a query takes floats, and the points that it leaves are scanned again in full. */
    const kith_code_projection *projection = &((const kith_quantized *)exact.state)->projection;
    if (projection->width)
        *cost = 2.5 * *cost + 6 * (double)(projection->depth * projection->width);
    return KITH_OK;
}

/* Writes the reach of each of the first n points, and that of its nearest centre. */
static bool find_reaches(const kith_recall_sample *calibration, size_t n, const kith_ivf *ivf,
                         double *reaches, double *centre_reaches)
{
    const kith_segment *sampled = calibration->sampled;
    const size_t width = ivf->quantized.width;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    float *vector = kith_arena_take(&scratch, width, sizeof *vector);
    uint8_t *codes = kith_arena_take(&scratch, kith_coded_query_bytes(width), 1);
    float *scores = kith_arena_take(&scratch, ivf->n_padded, sizeof *scores);
    for (size_t i = 0; !scratch.failed && i < n; i++) {
        double unit = 0;
        kith_vectorize_query(sampled->dist, &ivf->quantized.vectorizer, &sampled->storage,
                             calibration->positions[i], vector, &unit);
        const kith_coded_query coded =
            sampled->dist->kernels->scores.code(vector, width, 0, true, codes);
        kith_ivf_score_centres(ivf, &coded, 1, scores);
        centre_reaches[i] = kith_probe_start(ivf, scores, coded.header.size, false).centre_reach;
        reaches[i] = kith_ivf_reach(ivf, unit, calibration->limits[i]);
    }
    return !scratch.failed;
}

static void group_by_reach(const double *reaches, kith_recall_sample *calibration)
{
    const kith_recall_sample before = *calibration;
    uint64_t keys[N_TUNING];
    for (uint32_t i = 0; i < N_TUNING; i++)
        keys[i] = kith_key((float)reaches[i], i);
    for (size_t first = 0; first + GROUP_POINTS < N_TUNING; first += GROUP_POINTS)
        kith_select(keys + first, N_TUNING - first, GROUP_POINTS);
    for (size_t i = 0; i < N_TUNING; i++) {
        calibration->positions[i] = before.positions[(uint32_t)keys[i]];
        calibration->limits[i] = before.limits[(uint32_t)keys[i]];
    }
}

/* Queries beyond it cost much more, so few of the points may be. But those that are far beyond the
 * rest of the last group are too few to have set the share. Sorts the values. */
static float find_usual(double *values, size_t n)
{
    kith_sort_doubles(values, n);
    return (float)fmin(values[n * 98 / 100], 1.5 * values[n - n / N_GROUPS]);
}

/* Raises the share until a group gets the recall. */
static kith_status raise_share(const kith_recall_sample *sample, size_t group, double most_cost,
                               const kith_segment *segment)
{
    kith_ivf *ivf = segment->state;
    const kith_share_search search = {&ivf->share,  most_share,      2 * most_cost,
                                      N_BISECTIONS, .n_errors = 0.5, .copy_ratio = 0.8};
    return kith_recall_raise_share(sample, segment, group * GROUP_POINTS, GROUP_POINTS, search);
}

/* An index widens its search for a k above its own, which would hide a shortfall. So the trial is
 * on a copy that is set up for the larger k, and may cost twice as much. */
static kith_status raise_share_for_larger_k(const kith_recall_sample *sample, double most_cost,
                                            const kith_segment *segment)
{
    kith_ivf *ivf = segment->state, larger = *ivf;
    kith_segment trial = *segment;
    trial.state = &larger;
    trial.method.approximate.k = sample->k;
    double reaches[GROUP_POINTS], centre_reaches[GROUP_POINTS];
    if (!find_reaches(sample, GROUP_POINTS, ivf, reaches, centre_reaches))
        return KITH_ERR_MEMORY;
    larger.usual_reach = find_usual(reaches, GROUP_POINTS);
    larger.share *= larger_k_factor;
    KITH_TRY(raise_share(sample, 0, 2 * most_cost, &trial));
    ivf->share = larger.share < most_share ? larger.share / larger_k_factor : most_share;
    return KITH_OK;
}

kith_status kith_ivf_calibrate(kith_ivf_samples *samples, double exact_cost, kith_segment *segment,
                               bool *is_faster)
{
    kith_ivf *ivf = segment->state;
    kith_recall_sample *calibration = &samples->at_k;
    double reaches[N_TUNING], centre_reaches[N_TUNING];
    if (!find_reaches(calibration, N_TUNING, ivf, reaches, centre_reaches))
        return KITH_ERR_MEMORY;
    group_by_reach(reaches, calibration);
    ivf->usual_reach = find_usual(reaches, N_TUNING);
    ivf->usual_centre_reach = find_usual(centre_reaches, N_TUNING);
    /* In points scanned. Measuring one costs as much as scanning some sixty. */
    const double shared = 60 * (double)calibration->k;
    const double most_cost = (exact_cost / (double)ivf->quantized.width + shared) / least_speedup -
                             shared - (double)ivf->n_cells;
    ivf->share = 0x1p-5F;
    for (size_t group = N_GROUPS; group-- > 0;)
        KITH_TRY(raise_share(calibration, group, most_cost, segment));
    KITH_TRY(raise_share_for_larger_k(&samples->at_larger_k, most_cost, segment));
    if (ivf->share == most_share)
        return KITH_OK;
    kith_recall_estimate measured;
    KITH_TRY(kith_recall_measure(calibration, segment, N_TUNING, N_MEASURING, &measured));
    ivf->own_pull = 2 * (float)ivf->n_cells / (float)segment->n_points;
    segment->recall = measured.recall;
    *is_faster = measured.cost <= most_cost;
    return KITH_OK;
}
