#include "tasks/conformal/score.h"

#include <math.h>

#include "base/memory.h"
#include "model/ties/neighbourhoods.h"

/* A row with more duplicates says little about new rows, even with those left out. */
enum { MAX_DUPLICATES = 256 };

/* A few voters give few distinct probabilities, and most classes 0. The surrounding rows put those
 * in order, with a weight too small to overturn the vote. */
static const double surrounding_weight = 0x1p-10;

/* One call of kith_conformal_score_each. Its searches go through the queries side by side. */
typedef struct {
    const kith_queries *queries;
    const kith_row_filter *leave_out;
    size_t n_surrounding;
    kith_job quiet; /* of all searches but the first, which counts the queries */
    kith_neighbourhoods nearest;
    kith_neighbourhoods voters; /* zeroed if they are the first of the nearest */
    kith_batches unfiltered;    /* zeroed unless duplicates are left out; it counts them */
    kith_voting voting, fallback;
    kith_tie surrounding;
    double *shares; /* of the vote */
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

static double spread_about(const scorer *s, const kith_neighbourhood *near)
{
    const kith_targets *targets = &s->queries->model->rows.targets;
    double spread = 0, n = (double)(s->surrounding.n_nearer + s->surrounding.n_places);
    for (kith_neighbour_part part = {0}; kith_tie_next_part(&s->surrounding, near, targets, &part);)
        spread += fabs(part.value - s->score.value) * part.n_places / n;
    return spread;
}

static void score_classes(const scorer *s, const kith_neighbourhood *near)
{
    const kith_model *model = s->queries->model;
    const kith_targets *targets = &model->rows.targets;
    double *scores = memset(s->score.class_scores, 0, targets->n_classes * sizeof *scores);
    if (s->score.winner == KITH_NO_CLASS)
        return;
    double total = 0;
    for (kith_neighbour_part part = {0};
         kith_tie_next_part(&s->surrounding, near, targets, &part);) {
        double weight = kith_row_weight(&model->vote, part.row) * part.n_places / (part.rank + 1);
        scores[targets->classes[part.row]] += weight;
        total += weight;
    }
    double scale = total > 0 ? surrounding_weight / total : 0;
    for (size_t c = 0; c < targets->n_classes; c++)
        scores[c] = KITH_ABSENT_SCORE - s->shares[c] - scores[c] * scale;
    scores[s->score.winner] = 0;
}

static kith_status vote(scorer *s, size_t query, const kith_neighbourhood *nearest,
                        const kith_neighbourhood *voters, kith_error *error)
{
    const kith_model *model = s->queries->model;
    bool is_outside = voters->n_listed == 0;
    if (is_outside && !s->leave_out)
        KITH_TRY(kith_queries_check_outside(s->queries, query, error));
    bool falls_back = is_outside && model->applied.outside == KITH_OUTSIDE_NEAREST;
    kith_voting *voting = falls_back ? &s->fallback : &s->voting;
    KITH_TRY(kith_voting_take(voting, falls_back ? nearest : voters, NULL, query, error));
    kith_predictions out = {1, .classes = &s->score.winner, .probabilities = s->score.probabilities,
                            .values = &s->score.value};
    kith_model_write_outcome(model, voting, NULL, &out, 0);
    if (voting->targets.classes)
        kith_voting_class_shares(voting, s->shares);
    return KITH_OK;
}

/* That of the next query in turn; empty after a failure. */
static kith_neighbourhood next_of(kith_neighbourhoods *search, size_t query, kith_status *status,
                                  kith_error *error)
{
    if (*status || (query == search->first + search->n_items &&
                    !kith_neighbourhoods_next(search, status, error)))
        return (kith_neighbourhood){0};
    return search->items[query - search->first];
}

static bool has_many_duplicates(scorer *s, size_t query, kith_status *status, kith_error *error)
{
    kith_batches *search = &s->unfiltered;
    if (*status || !search->index ||
        (query == search->first + search->lists.n_queries &&
         !kith_queries_next(s->queries, search, status, error)))
        return false;
    kith_neighbours list = kith_neighbours_of(&search->lists, query - search->first);
    return list.k > MAX_DUPLICATES && list.distances[MAX_DUPLICATES] == 0;
}

static kith_status score_query(scorer *s, size_t query, kith_error *error)
{
    const kith_model *model = s->queries->model;
    kith_status status = KITH_OK;
    kith_neighbourhood nearest = next_of(&s->nearest, query, &status, error);
    kith_neighbourhood voters =
        s->voters.queries ? next_of(&s->voters, query, &status, error) : nearest;
    if (has_many_duplicates(s, query, &status, error)) {
        nearest.n_listed = 0;
        voters.n_listed = model->vote.k ? 0 : voters.n_listed;
    }
    if (status || (status = vote(s, query, &nearest, &voters, error)))
        return status;

    s->score.is_outside = voters.n_listed == 0;
    s->score.is_duplicate = nearest.n_listed > 0 && nearest.distances[0] == 0;
    if (!kith_tie_find(&s->surrounding, &nearest, s->n_surrounding, &model->rows.targets))
        return kith_fail_memory(error, "for the ties of query %zu", query);
    if (model->rows.targets.classes)
        score_classes(s, &nearest);
    else
        s->score.spread = spread_about(s, &nearest);
    return KITH_OK;
}

static void start_searches(scorer *s, kith_job *job)
{
    const kith_model *model = s->queries->model;
    kith_index_info index = kith_index_describe(model->index);
    size_t k = model->vote.k, n_rows = index.n_rows - index.n_removed;
    kith_run run = kith_job_nested(job);
    kith_job_start(&s->quiet, &run, 0);
    s->nearest = kith_queries_neighbourhoods(
        s->queries, kith_min(kith_max(k + 1, s->n_surrounding), n_rows), false, job);
    /* Only an exact search for more rows starts with those that a search for k finds. And a tie
     * that it lists would be summed in another order than one among distinct points. */
    if (k == 0 || index.is_approximate || model->distinct.index)
        s->voters = kith_queries_voters(s->queries, &s->quiet);
    if (!s->leave_out)
        return;
    s->nearest.search.filter = s->voters.search.filter = *s->leave_out;
    if (s->leave_out->without_duplicates && n_rows > MAX_DUPLICATES)
        s->unfiltered = kith_queries_search(s->queries, MAX_DUPLICATES + 1, &s->quiet);
}

static void end_scorer(scorer *s)
{
    kith_neighbourhoods_close(&s->nearest);
    kith_neighbourhoods_close(&s->voters);
    kith_batches_close(&s->unfiltered);
    kith_voting_end(&s->voting);
    kith_voting_end(&s->fallback);
    kith_tie_release(&s->surrounding);
}

kith_status kith_conformal_score_each(const kith_queries *queries, const kith_row_filter *leave_out,
                                      size_t n_surrounding, kith_job *job,
                                      kith_conformal_score_fn *take, void *context,
                                      kith_error *error)
{
    const kith_targets *targets = &queries->model->rows.targets;
    size_t n_classes = targets->classes ? targets->n_classes : 0;
    KITH_SCOPED_BLOCK double *room = kith_allocate(n_classes, 3 * sizeof *room);
    if (!room)
        return kith_fail_memory(error, "for %zu classes", n_classes);
    KITH_SCOPED(end_scorer)
    scorer s = {queries, leave_out, n_surrounding, .shares = room + 2 * n_classes,
                .score = {.probabilities = room, .class_scores = room + n_classes}};
    KITH_TRY(kith_model_start_voting(queries->model, false, &s.voting, error));
    KITH_TRY(kith_model_start_voting(queries->model, true, &s.fallback, error));
    start_searches(&s, job);
    for (size_t query = 0; query < queries->points.n_rows; query++) {
        KITH_TRY(score_query(&s, query, error));
        take(context, query, &s.score);
    }
    return KITH_OK;
}
