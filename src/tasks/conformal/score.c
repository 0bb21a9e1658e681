#include "tasks/conformal/score.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "model/vote_weights.h"
#include "tasks/validate/groups.h"
#include "schema/examples.h"

#include <string.h>

enum {
    /* The rows that show how much targets vary about a query, however few of them vote. Fewer
     * would make widths noisy, and more would make them less local. */
    N_SURROUNDING = 20,
    /* As many queries go at once as fit so many neighbours, but enough to keep
     * the search's tiles full. */
    BATCH_NEIGHBOURS = 1 << 22,
    MIN_BATCH_QUERIES = 256,
};

/* A few voters give few distinct probabilities, and most classes 0. The surrounding rows put those
 * in order, with a say too small to overturn the vote. */
static const double surrounding_say = 0x1p-10;

/* One call of kith_forecast_each. */
typedef struct {
    kith_predictor predictor; /* with the progress of a batch relayed */
    const kith_run *run;
    size_t first, n_batch, n_queries;
    size_t n_rows, n_nearest;
    bool searches_twice;
    kith_neighbours nearest, voters; /* the second only if it searches twice */
    double *probabilities, *doubts;
} forecasting;

kith_status kith_predictor_check(const kith_predictor *predictor, kith_error *error)
{
    kith_index_info index = kith_index_describe(predictor->index);
    size_t n_left = index.n_rows - index.n_removed;
    if (n_left < kith_max(predictor->vote.k, 1))
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but the index has %zu rows",
                         predictor->vote.k, n_left);
    if (predictor->vote.neighbour_weights)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "error bars need a weighting, not a weight for each neighbour");
    kith_status status = kith_targets_check(&predictor->targets, index.n_rows, error);
    if (!status && predictor->groups)
        status = kith_groups_check(predictor->groups, index.n_rows, error);
    return status;
}

static bool relay_progress(void *context, size_t n_done, size_t n_total)
{
    const forecasting *f = context;
    size_t n_queries_done = f->first + (n_total ? n_done * f->n_batch / n_total : 0);
    return f->run->progress(f->run->progress_context, n_queries_done, f->n_queries);
}

static kith_neighbours one_list(const kith_neighbours *lists, size_t query)
{
    size_t start = kith_neighbours_start(lists, query);
    return (kith_neighbours){1, kith_neighbours_start(lists, query + 1) - start, NULL,
                             lists->rows + start, lists->distances + start};
}

static double spread_about(double centre, const double *values, const kith_neighbours *around)
{
    double spread = 0;
    for (size_t i = 0; i < around->k; i++)
        spread += fabs(values[around->rows[i]] - centre) / (double)around->k;
    return spread;
}

static void weigh_doubts(const forecasting *f, int32_t winner, const kith_neighbours *around)
{
    const kith_predictor *p = &f->predictor;
    size_t n_classes = p->targets.n_classes;
    memset(f->doubts, 0, n_classes * sizeof *f->doubts);
    if (winner == KITH_NO_CLASS)
        return;
    double total = 0;
    for (size_t i = 0; i < around->k; i++) {
        double say = kith_row_weight(&p->vote, around->rows[i]) / (double)(i + 1);
        f->doubts[p->targets.classes[around->rows[i]]] += say;
        total += say;
    }
    double scale = total > 0 ? surrounding_say / total : 0;
    for (size_t c = 0; c < n_classes; c++)
        f->doubts[c] = 2 - f->probabilities[c] - f->doubts[c] * scale;
    f->doubts[winner] = 0;
}

static kith_status forecast(const forecasting *f, size_t query, kith_forecast *out,
                            kith_error *error)
{
    const kith_predictor *p = &f->predictor;
    kith_neighbours around = one_list(&f->nearest, query);
    kith_neighbours voters = f->searches_twice ? one_list(&f->voters, query) : around;
    *out = (kith_forecast){.is_outside = voters.k == 0,
                           .is_copy = around.k && around.distances[0] == 0,
                           .probabilities = f->probabilities,
                           .doubts = f->doubts};
    kith_vote_options vote = p->vote;
    vote.k = kith_min(vote.k, voters.k);
    if (out->is_outside && p->nearest_if_outside && around.k) {
        voters = around;
        vote = (kith_vote_options){.k = 1};
    }
    around.k = kith_min(around.k, N_SURROUNDING);

    kith_status status;
    if (p->targets.classes) {
        status = kith_vote_classify(&voters, p->targets.classes, f->n_rows, p->targets.n_classes,
                                    &vote, &out->winner, f->probabilities, error);
        if (!status)
            weigh_doubts(f, out->winner, &around);
    } else {
        status =
            kith_vote_regress(&voters, p->targets.values, f->n_rows, 1, &vote, &out->value, error);
        out->spread = spread_about(out->value, p->targets.values, &around);
    }
    return status;
}

static kith_status search_batch(forecasting *f, const kith_matrix *queries, kith_apart apart,
                                kith_error *error)
{
    kith_matrix batch = kith_matrix_slice(queries, f->first, f->n_batch);
    if (apart.own)
        apart.own += f->first;
    const kith_vote_options *vote = &f->predictor.vote;
    size_t n_voting = vote->k + (vote->k && vote->weighting == KITH_WEIGHTS_LINEAR);
    kith_status status =
        kith_search_apart(&f->predictor, &batch, f->n_nearest, apart, &f->nearest, error);
    if (!status && f->searches_twice)
        status = kith_search_apart(&f->predictor, &batch, n_voting, apart, &f->voters, error);
    return status;
}

kith_status kith_forecast_each(const kith_predictor *predictor, const kith_matrix *queries,
                               kith_apart apart, kith_forecast_fn *take, void *context,
                               kith_error *error)
{
    kith_index_info index = kith_index_describe(predictor->index);
    size_t k = predictor->vote.k;
    size_t n_classes = predictor->targets.classes ? predictor->targets.n_classes : 0;
    /* Only an exact search for more rows starts with those that a search for k finds. */
    forecasting f = {.predictor = *predictor,
                     .run = &predictor->run,
                     .n_queries = queries->n_rows,
                     .n_rows = index.n_rows,
                     .n_nearest = kith_max(k + 1, N_SURROUNDING),
                     .searches_twice = k == 0 || index.algorithm == KITH_LSH,
                     .probabilities = kith_allocate(n_classes, 2 * sizeof(double))};
    if (!f.probabilities)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu classes", n_classes);
    f.doubts = f.probabilities + n_classes;
    if (f.run->progress)
        f.predictor.run = (kith_run){f.run->n_threads, relay_progress, &f};

    size_t batch = kith_max(BATCH_NEIGHBOURS / (k ? f.n_nearest : f.n_rows), MIN_BATCH_QUERIES);
    kith_status status = KITH_OK;
    for (; !status && f.first < f.n_queries; f.first += batch) {
        f.n_batch = kith_min(batch, f.n_queries - f.first);
        status = search_batch(&f, queries, apart, error);
        kith_forecast one;
        for (size_t i = 0; !status && i < f.n_batch; i++)
            if (!(status = forecast(&f, i, &one, error)))
                take(context, f.first + i, &one);
        kith_neighbours_free(&f.nearest);
        kith_neighbours_free(&f.voters);
    }
    free(f.probabilities);
    return status;
}
