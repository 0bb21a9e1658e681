/* A known customer has rows close by, which fix the class. A new one has none, but its nearest rows
 * are still one customer's and agree as surely. So past some distance, probabilities shrink towards
 * the priors. The distance and the amount are those with the least log loss. */
#include <float.h>
#include <math.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "index/batches.h"
#include "transform/learned/learning.h"

enum { N_SHRINKAGES = 20 }; /* in even steps from 0, and short of 1 */

/* In log loss, for the average query. A smaller gain may be chance. */
static const double least_gain = 0.01;

typedef struct {
    double distance;           /* of the nearest row */
    double probability, prior; /* of the query's own class */
} judged_query;

static int compare_farthest_first(const void *left, const void *right)
{
    const judged_query *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance > b->distance ? -1 : 1;
    if (a->prior != b->prior)
        return a->prior < b->prior ? -1 : 1;
    return (a->probability > b->probability) - (a->probability < b->probability);
}

/* `votes` is room for one number a class. */
static judged_query judge(const kith_learning *learning, size_t row, kith_neighbours list,
                          double *votes)
{
    const kith_targets *targets = &learning->rows->targets;
    double total = 0;
    memset(votes, 0, targets->n_classes * sizeof *votes);
    for (size_t i = 0; i < list.k; i++) {
        const double weight = kith_exp(list.distances[0] - list.distances[i]);
        votes[targets->classes[list.rows[i]]] += weight;
        total += weight;
    }
    for (size_t c = 0; c < targets->n_classes; c++)
        votes[c] /= total;
    kith_learning_probabilities(learning, votes, votes, votes);
    const int32_t own = targets->classes[row];
    return (judged_query){list.distances[0], fmax(votes[own], DBL_MIN), learning->priors[own]};
}

kith_status kith_learn_far_queries(const kith_learning *learning, const size_t *queries,
                                   const kith_neighbours *lists)
{
    KITH_SCOPED_BLOCK judged_query *judged = kith_allocate(lists->n_queries, sizeof *judged);
    KITH_SCOPED_BLOCK double *votes =
        kith_allocate(learning->rows->targets.n_classes, sizeof *votes);
    if (!judged || !votes)
        return KITH_ERR_MEMORY;
    size_t n = 0;
    for (size_t i = 0; i < lists->n_queries; i++) {
        const kith_neighbours list = kith_neighbours_of(lists, i);
        if (list.k > 0)
            judged[n++] = judge(learning, queries[i], list, votes);
    }
    qsort(judged, n, sizeof *judged, compare_farthest_first);

    kith_vote_tuning *vote = &learning->space->vote;
    double best = least_gain * (double)n;
    for (int step = 1; step < N_SHRINKAGES; step++) {
        const double shrinkage = (double)step / N_SHRINKAGES;
        double gain = 0;
        for (size_t i = 0; i + 1 < n; i++) {
            const judged_query *one = &judged[i];
            gain += kith_log(1 - shrinkage + shrinkage * one->prior / one->probability);
            if (gain > best && one[1].distance < one->distance) {
                best = gain;
                vote->far_distance = one->distance / 2 + one[1].distance / 2;
                vote->far_shrinkage = shrinkage;
            }
        }
    }
    return KITH_OK;
}
