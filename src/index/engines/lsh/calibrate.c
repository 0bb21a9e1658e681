/* Calibrating LSH. Rows often come in families, such as one picture and its shifted copies, whose
 * members hash alike more easily than a new query's neighbours do. So the share must also suffice
 * for a larger k, at the points whose neighbours are farthest. */
#include "index/engines/calibration.h"
#include "index/engines/lsh/lsh.h"

#include <math.h>

enum { HALF_SAMPLE = 512, N_BISECTIONS = 4 };

/* The model of an exact search for one query, which memory bounds: nanoseconds for a byte of the
 * blocks in reach. And what both kinds of search spend on a query's neighbours and its columns. */
static const double byte_cost = 0.05, neighbour_cost = 1000, column_cost = 30;

/* The same for a query in a large batch, which shares the blocks. LSH gains nothing by a batch. */
static const double batch_byte_cost = 0.01;

/* With less of a lead than this, the model is too rough to trade exactness for it. */
static const double least_speedup = 1.5;

/* Puts first the points whose limits are in the top 30%, less any that are far beyond the rest of
 * those, and counts them. Such outliers are too few to set the share. */
static size_t put_remote_first(kith_recall_sample *self, double *farthest)
{
    const double low = kith_recall_sample_quantile(self, HALF_SAMPLE, 0.7);
    const double most = low * (self->sampled->dist->metric->traits.is_squared ? 1.5 * 1.5 : 1.5);
    *farthest = fmax(low, fmin(kith_recall_sample_quantile(self, HALF_SAMPLE, 0.97), most));
    size_t n = 0;
    for (size_t i = 0; i < HALF_SAMPLE; i++)
        if (self->limits[i] >= low && self->limits[i] <= *farthest) {
            size_t position = self->positions[i];
            self->positions[i] = self->positions[n];
            self->positions[n] = position;
            self->limits[n++] = self->limits[i];
        }
    return n;
}

kith_status kith_lsh_calibrate(kith_job *job, kith_segment *segment, bool *is_faster)
{
    kith_lsh *lsh = ((kith_quantized *)segment->state)->lsh;
    const size_t k = segment->method.approximate.k, n_sampled = 2 * (size_t)HALF_SAMPLE;
    kith_recall_sample self;
    kith_recall_sample_draw(segment, n_sampled, job, &self);
    double n_exact_bytes, farthest;
    KITH_TRY(
        kith_recall_search_exactly(&self, segment, k + KITH_EXTRA_K, HALF_SAMPLE, &n_exact_bytes));
    lsh->budget = byte_cost * n_exact_bytes;
    lsh->farthest = INFINITY; /* or the exact search would hide the remote points' misses */
    lsh->share_sq = 0x1p-12F;
    kith_share_search search = {&lsh->share_sq, 1, INFINITY, N_BISECTIONS, .n_errors = 1};
    KITH_TRY(
        kith_recall_raise_share(&self, segment, 0, put_remote_first(&self, &farthest), search));
    lsh->farthest = farthest;
    if (lsh->share_sq == 1)
        return KITH_OK;

    KITH_TRY(kith_recall_search_exactly(&self, segment, k, n_sampled, &n_exact_bytes));
    const double shared =
        neighbour_cost * (double)k + column_cost * (double)segment->dist->n_columns;
    search.most_cost = fmin((byte_cost * n_exact_bytes + shared) / least_speedup - shared,
                            batch_byte_cost * n_exact_bytes);
    KITH_TRY(kith_recall_raise_share(&self, segment, 0, HALF_SAMPLE, search));
    if (lsh->share_sq == 1)
        return KITH_OK;

    kith_recall_estimate measured;
    KITH_TRY(kith_recall_measure(&self, segment, HALF_SAMPLE, HALF_SAMPLE, &measured));
    *is_faster = measured.cost <= search.most_cost;
    segment->recall = *is_faster ? measured.recall : 1;
    return KITH_OK;
}
