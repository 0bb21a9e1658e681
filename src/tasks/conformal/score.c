#include "tasks/conformal/score.h"

#include <math.h>

#include "base/memory.h"
#include "model/vote.h"
#include "model/vote_weights.h"

enum {
    /* The rows that show how much targets vary about a query, however few of them vote. Fewer
     * would make widths noisy, and more would make them less local. */
    N_SURROUNDING = 20,
    /* A row with more duplicates says little about new rows, even with those left out. */
    MAX_DUPLICATES = 256,
};

/* A few voters give few distinct probabilities, and most classes 0. The surrounding rows put those
 * in order, with a weight too small to overturn the vote. */
static const double surrounding_weight = 0x1p-10;

/* One call of kith_conformal_score_each. Its searches go through the queries side by side. */
typedef struct {
    const kith_queries *queries;
    const kith_row_filter *leave_out;
    kith_job quiet; /* of all searches but the first, which counts the queries */
    kith_batches nearest;
    kith_batches voters;     /* zeroed if they are the first of the nearest */
    kith_batches unfiltered; /* zeroed unless duplicates are left out; it counts them */
    kith_conformal_score score;
} scorer;

kith_status kith_conformal_check(const kith_model *model, kith_error *error)
{
    KITH_TRY(kith_model_check_indexed(model, error));
    if (model->schema)
        return kith_rows_check_labelled(&model->rows, error);
    kith_index_info index = kith_index_describe(model->index);
    size_t n_left = index.n_rows - index.n_removed;
    if (n_left < kith_max(model->vote.k, 1))
        return kith_fail(error, KITH_ERR_ARGUMENT, "k is %zu, but the index has %zu rows",
                         model->vote.k, n_left);
    if (model->rows.matrix.n_rows != index.n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%zu rows are given, but the index has %zu",
                         model->rows.matrix.n_rows, index.n_rows);
    return kith_targets_check(&model->rows.targets, index.n_rows, error);
}

static double spread_about(double centre, const double *values, const kith_neighbours *around)
{
    double spread = 0;
    for (size_t i = 0; i < around->k; i++)
        spread += fabs(values[around->rows[i]] - centre) / (double)around->k;
    return spread;
}

static void score_classes(const kith_model *model, const kith_neighbours *around,
                          const kith_conformal_score *score)
{
    const kith_targets *targets = &model->rows.targets;
    double *scores = memset(score->class_scores, 0, targets->n_classes * sizeof *scores);
    if (score->winner == KITH_NO_CLASS)
        return;
    double total = 0;
    for (size_t i = 0; i < around->k; i++) {
        double weight = kith_row_weight(&model->vote, around->rows[i]) / (double)(i + 1);
        scores[targets->classes[around->rows[i]]] += weight;
        total += weight;
    }
    double scale = total > 0 ? surrounding_weight / total : 0;
    for (size_t c = 0; c < targets->n_classes; c++)
        scores[c] = 2 - score->probabilities[c] - scores[c] * scale;
    scores[score->winner] = 0;
}

static kith_status vote(scorer *s, size_t query, kith_neighbours nearest, kith_neighbours voters,
                        kith_error *error)
{
    const kith_model *model = s->queries->model;
    kith_predictions out = {1, .classes = &s->score.winner, .probabilities = s->score.probabilities,
                            .values = &s->score.value};
    if (voters.k > 0) {
        kith_vote_options options = model->vote;
        options.k = kith_min(options.k, voters.k);
        return kith_model_vote(model, &voters, &options, &out, error);
    }
    if (s->leave_out) {
        /* The model's own fallback would find the row that was left out. */
        nearest.k = nearest.k > 0 && model->applied.outside == KITH_OUTSIDE_NEAREST;
        return kith_model_vote(model, &nearest, NULL, &out, error);
    }
    KITH_SCOPED(kith_neighbours_free) kith_neighbours fallback = {0};
    KITH_TRY(kith_queries_fall_back(s->queries, query, &s->quiet.run, &fallback, error));
    return kith_model_vote(model, &fallback, NULL, &out, error);
}

/* The list of the next query in turn; empty after a failure, or from a zeroed search. */
static kith_neighbours next_list(const scorer *s, kith_batches *search, size_t query,
                                 kith_status *status, kith_error *error)
{
    if (*status || !search->index ||
        (query == search->first + search->lists.n_queries &&
         !kith_queries_next(s->queries, search, status, error)))
        return (kith_neighbours){.n_queries = 1};
    return kith_neighbours_of(&search->lists, query - search->first);
}

static kith_status score_query(scorer *s, size_t query, kith_error *error)
{
    const kith_model *model = s->queries->model;
    kith_status status = KITH_OK;
    kith_neighbours nearest = next_list(s, &s->nearest, query, &status, error);
    kith_neighbours voters =
        s->voters.index ? next_list(s, &s->voters, query, &status, error) : nearest;
    kith_neighbours unfiltered = next_list(s, &s->unfiltered, query, &status, error);
    if (unfiltered.k > MAX_DUPLICATES && unfiltered.distances[MAX_DUPLICATES] == 0) {
        nearest.k = 0;
        voters.k = model->vote.k ? 0 : voters.k;
    }
    if (status || (status = vote(s, query, nearest, voters, error)))
        return status;

    s->score.is_outside = voters.k == 0;
    s->score.is_duplicate = nearest.k > 0 && nearest.distances[0] == 0;
    nearest.k = kith_min(nearest.k, N_SURROUNDING);
    if (model->rows.targets.classes)
        score_classes(model, &nearest, &s->score);
    else
        s->score.spread = spread_about(s->score.value, model->rows.targets.values, &nearest);
    return KITH_OK;
}

static void start_searches(scorer *s, kith_job *job)
{
    const kith_model *model = s->queries->model;
    kith_index_info index = kith_index_describe(model->index);
    size_t k = model->vote.k, n_rows = index.n_rows - index.n_removed;
    kith_run run = kith_job_nested(job);
    kith_job_start(&s->quiet, &run, 0);
    s->nearest =
        kith_queries_search(s->queries, kith_min(kith_max(k + 1, N_SURROUNDING), n_rows), job);
    /* Only an exact search for more rows starts with those that a search for k finds. */
    if (k == 0 || index.is_approximate)
        s->voters = kith_queries_search(
            s->queries, kith_vote_depth(k, model->vote.weighting, n_rows), &s->quiet);
    if (!s->leave_out)
        return;
    s->nearest.filter = s->voters.filter = *s->leave_out;
    if (s->leave_out->without_duplicates && n_rows > MAX_DUPLICATES)
        s->unfiltered = kith_queries_search(s->queries, MAX_DUPLICATES + 1, &s->quiet);
}

kith_status kith_conformal_score_each(const kith_queries *queries, const kith_row_filter *leave_out,
                                      kith_job *job, kith_conformal_score_fn *take, void *context,
                                      kith_error *error)
{
    const kith_targets *targets = &queries->model->rows.targets;
    size_t n_classes = targets->classes ? targets->n_classes : 0;
    KITH_SCOPED_BLOCK double *room = kith_allocate(n_classes, 2 * sizeof *room);
    if (!room)
        return kith_fail_memory(error, "for %zu classes", n_classes);
    scorer s = {queries, leave_out,
                .score = {.probabilities = room, .class_scores = room + n_classes}};
    start_searches(&s, job);
    kith_status status = KITH_OK;
    for (size_t query = 0; !status && query < queries->points.n_rows; query++)
        if (!(status = score_query(&s, query, error)))
            take(context, query, &s.score);
    kith_batches_close(&s.nearest);
    kith_batches_close(&s.voters);
    kith_batches_close(&s.unfiltered);
    return status;
}
