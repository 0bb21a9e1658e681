/* One query's neighbours, their vote and their map. columns.c adds their columns, and
 * contributions.c what each of the query's values did to the prediction. */
#include "tasks/explain/explain.h"

#include <math.h>

#include "base/memory.h"
#include "index/metric.h"
#include "model/ties/neighbourhoods.h"
#include "tasks/tasks.h"

/* A tie may have any number of rows, and more than these would tell nothing new. */
enum { MAX_TIED_LISTED = 100 };

typedef struct {
    const kith_model *model;
    kith_queries query; /* a view of the one */
    const kith_explain_options *options;
    bool with_contributions;
    kith_job job;
    kith_neighbourhoods search;
    bool falls_back;      /* on the nearest row, as none is inside the radius */
    kith_neighbours list; /* of all voters */
    kith_voting voting;
    kith_namer namer;
    kith_arena scratch;
    kith_explanation *out;
} explainer;

static kith_status no_memory(kith_error *error)
{
    return kith_fail_memory(error, "for an explanation");
}

/* Searches for k rows, or by the radius if that is 0, and lists them with all that share a place.
 */
static kith_status list_voters(explainer *self, size_t k, kith_error *error)
{
    bool has_edge = kith_rows_are_labelled(&self->model->rows) &&
                    self->model->vote.weighting == KITH_WEIGHTS_LINEAR;
    kith_neighbourhoods_close(&self->search);
    kith_neighbours_free(&self->list);
    self->search = kith_queries_neighbourhoods(&self->query, k, has_edge, &self->job);
    kith_status status = KITH_OK;
    if (!kith_neighbourhoods_next(&self->search, &status, error))
        return status;
    const kith_neighbourhood *near = self->search.items;
    if (!kith_has_tie(near, k)) {
        self->out->n_voters = k ? kith_min(k, near->n_listed) : near->n_listed;
        self->list = kith_batches_keep(&self->search.search);
        return KITH_OK;
    }
    KITH_SCOPED(kith_batches_close)
    kith_batches within = kith_queries_search(&self->query, 0, &self->job);
    within.radius = near->distances[k];
    if (!kith_queries_next(&self->query, &within, &status, error))
        return status;
    self->list = kith_batches_keep(&within);
    /* An approximate search may have missed nearer rows, which then have no vote. */
    size_t n = 0;
    for (; near->distances[n] < within.radius; n++) {
        self->list.rows[n] = near->rows[n];
        self->list.distances[n] = near->distances[n];
    }
    for (size_t i = n; i < kith_neighbours_start(&self->list, 1); i++)
        if (self->list.distances[i] == within.radius) {
            self->list.rows[n] = self->list.rows[i];
            self->list.distances[n++] = within.radius;
        }
    self->out->n_voters = n;
    return KITH_OK;
}

static kith_status find_voters(explainer *self, kith_error *error)
{
    const kith_run quiet = kith_run_without_progress(&self->options->run);
    kith_job_start(&self->job, &quiet, 0);
    KITH_TRY(list_voters(self, self->model->vote.k, error));
    /* Having no neighbour is something to explain, even where predicting would fail. */
    self->out->is_outside = self->out->n_voters == 0;
    self->falls_back =
        self->out->is_outside && self->model->applied.outside == KITH_OUTSIDE_NEAREST;
    return self->falls_back ? list_voters(self, 1, error) : KITH_OK;
}

static kith_status list_votes(explainer *self, const double *probabilities, kith_error *error)
{
    const kith_targets *targets = &self->model->rows.targets;
    const size_t n_classes = targets->n_classes;
    kith_explanation *out = self->out;
    size_t *order = kith_arena_take(&self->scratch, n_classes, sizeof *order);
    size_t *counts = kith_arena_zeroed(&self->scratch, n_classes, sizeof *counts);
    double *shares = kith_arena_take(&self->scratch, n_classes, sizeof *shares);
    double *keys = kith_arena_take(&self->scratch, n_classes, sizeof *keys);
    out->votes =
        kith_arena_take(self->namer.memory, kith_min(n_classes, out->n_voters), sizeof *out->votes);
    if (self->scratch.failed || !out->votes)
        return no_memory(error);
    kith_voting_class_shares(&self->voting, shares);
    for (size_t i = 0; i < out->n_voters; i++)
        counts[targets->classes[self->list.rows[i]]]++;
    for (size_t c = 0; c < n_classes; c++)
        keys[c] = (int32_t)c == out->predicted_class ? INFINITY : shares[c];

    KITH_TRY(kith_rank_scores(keys, NULL, n_classes, order, error));
    for (size_t i = 0; i < n_classes; i++) {
        int32_t c = (int32_t)order[i];
        if (counts[c])
            out->votes[out->n_votes++] = (kith_class_vote){c, kith_name_class(&self->namer, c),
                                                           counts[c], shares[c], probabilities[c]};
    }
    if (out->predicted_class != KITH_NO_CLASS) {
        out->predicted_name = kith_name_class(&self->namer, out->predicted_class);
        out->probability = probabilities[out->predicted_class];
    }
    return KITH_OK;
}

static void weigh_voters(explainer *self)
{
    kith_explanation *out = self->out;
    double sum_sq = 0;
    for (size_t i = 0; i < out->n_voters; i++) {
        const double share = kith_voting_row_share(&self->voting, i, self->list.rows[i]);
        if (i < out->n_neighbours)
            out->neighbours[i].vote_share = share;
        sum_sq += share * share;
    }
    out->n_effective = sum_sq > 0 ? fmin(1 / sum_sq, (double)out->n_voters) : 0;
}

static kith_status take_vote(explainer *self, kith_error *error)
{
    kith_explanation *out = self->out;
    kith_voting *voting = &self->voting;
    kith_predictions predicted =
        kith_predictions_allocate(self->model, 1, true, false, &self->scratch);
    if (self->scratch.failed)
        return no_memory(error);
    KITH_TRY(kith_model_start_voting(self->model, self->falls_back, voting, error));
    KITH_TRY(kith_voting_take(voting, self->search.items, NULL, 0, error));
    kith_model_write_outcome(self->model, voting, NULL, &predicted, 0);
    KITH_TRY(kith_queries_reject(&self->query, &self->job.run, &predicted, error));
    out->is_rejected = predicted.n_rejected > 0;

    weigh_voters(self);
    if (predicted.values) {
        out->predicted_value = predicted.values[0];
        return KITH_OK;
    }
    out->predicted_class = predicted.classes[0];
    out->is_overruled = !out->is_rejected && out->predicted_class != voting->lead.winner;
    out->is_tied = !out->is_rejected && !out->is_overruled && kith_voting_is_even(voting);
    return list_votes(self, predicted.probabilities, error);
}

/* Where only some rows of a tie are shown, they are taken evenly from it: the first ones of a
 * sorted table would all be of one class. */
static void spread_over_tie(const kith_neighbours *list, size_t n_voters, size_t n_shown)
{
    size_t first = n_shown;
    while (first > 0 && list->distances[first - 1] == list->distances[n_voters - 1])
        first--;
    for (size_t i = first; i < n_shown; i++) {
        int64_t *picked = &list->rows[first + (i - first) * (n_voters - first) / (n_shown - first)];
        int64_t row = *picked;
        *picked = list->rows[i];
        list->rows[i] = row;
    }
}

static kith_status list_neighbours(explainer *self, kith_error *error)
{
    const kith_targets *targets = &self->model->rows.targets;
    const size_t k = self->falls_back ? 1 : self->model->vote.k;
    const size_t most = self->options->max_neighbours ? self->options->max_neighbours
                        : k                           ? k + MAX_TIED_LISTED
                                                      : 0;
    kith_explanation *out = self->out;
    out->n_neighbours = most ? kith_min(most, out->n_voters) : out->n_voters;
    if (k > 0 && out->n_voters > k)
        spread_over_tie(&self->list, out->n_voters, out->n_neighbours);
    out->neighbours =
        kith_arena_take(self->namer.memory, out->n_neighbours, sizeof *out->neighbours);
    if (!out->neighbours)
        return no_memory(error);
    for (size_t i = 0; i < out->n_neighbours; i++) {
        size_t row = (size_t)self->list.rows[i];
        out->neighbours[i] = (kith_explained_neighbour){
            .name = kith_name_model_row(&self->namer, row),
            .class_number = targets->classes ? targets->classes[row] : KITH_NO_CLASS,
            .value = targets->values ? targets->values[row] : NAN,
            .distance = self->list.distances[i],
            .x = NAN,
            .y = NAN};
    }
    return KITH_OK;
}

/* Searches the first few neighbours among themselves, as many as `pairs` has lists for. */
static kith_status measure_pairs(explainer *self, kith_neighbours *pairs, kith_error *error)
{
    size_t rows[KITH_MAX_MAPPED];
    for (size_t i = 0; i < pairs->k; i++)
        rows[i] = (size_t)self->list.rows[i];
    kith_matrix few;
    if (!kith_matrix_gather(&self->model->points, rows, pairs->k, &few, &self->scratch))
        return no_memory(error);
    kith_index_options options = {self->model->space, KITH_BRUTE, .run.n_threads = 1};
    return kith_error_locate(kith_search_once(&few, options, &few, pairs, error),
                             "among the neighbours", error);
}

static kith_status map_neighbours(explainer *self, kith_error *error)
{
    if (kith_metric_traits(self->model->space.metric)->is_signed) /* no map has such distances */
        return KITH_OK;
    kith_explained_neighbour *neighbours = self->out->neighbours;
    const size_t n = kith_min(self->out->n_neighbours, KITH_MAX_MAPPED), n_points = n + 1;
    kith_neighbours pairs = {.n_queries = n, .k = n};
    pairs.rows = kith_arena_take(&self->scratch, n * n, sizeof *pairs.rows);
    pairs.distances = kith_arena_take(&self->scratch, n * n, sizeof *pairs.distances);
    double *distances = kith_arena_zeroed(&self->scratch, n_points * n_points, sizeof *distances);
    if (self->scratch.failed)
        return no_memory(error);
    KITH_TRY(measure_pairs(self, &pairs, error));
    for (size_t i = 0; i < n; i++) {
        double *own = distances + (i + 1) * n_points;
        own[0] = distances[i + 1] = neighbours[i].distance;
        for (size_t j = i * n; j < (i + 1) * n; j++)
            own[1 + pairs.rows[j]] = pairs.distances[j];
    }
    double places[2 * (KITH_MAX_MAPPED + 1)];
    KITH_TRY(kith_map_points(distances, n_points, places, error));
    for (size_t i = 0; i < n; i++) {
        neighbours[i].x = places[2 * (i + 1)];
        neighbours[i].y = places[2 * (i + 1) + 1];
    }
    return KITH_OK;
}

static kith_status explain(explainer *self, kith_error *error)
{
    *self->out =
        (kith_explanation){.query = kith_name_query(&self->namer, &self->query.rows, 0),
                           .predicted_class = KITH_NO_CLASS,
                           .predicted_value = NAN,
                           .probability = NAN,
                           .baseline = NAN,
                           .is_filtered = !kith_row_filter_is_empty(&self->query.filter),
                           .is_projected = self->model->shrinkage.is_projected,
                           .n_features = self->model->rows.matrix.n_columns,
                           .n_imputed = kith_matrix_count_not_finite(&self->query.rows.matrix, 0)};
    KITH_TRY(find_voters(self, error));
    KITH_TRY(list_neighbours(self, error));
    if (kith_rows_are_labelled(&self->model->rows))
        KITH_TRY(take_vote(self, error));
    KITH_TRY(kith_explain_columns(&self->query, self->options->max_columns, self->out, error));
    if (self->out->n_neighbours)
        KITH_TRY(map_neighbours(self, error));
    if (self->out->n_voters && self->with_contributions) {
        /* Linear weights depend on the next row too. */
        const size_t n_near =
            kith_min(self->out->n_voters + 1, kith_neighbours_start(&self->list, 1));
        KITH_TRY(kith_explain_contributions(&self->query, self->list.rows, n_near,
                                            &self->options->run, self->out, error));
    }
    return self->namer.memory->failed ? no_memory(error) : KITH_OK;
}

kith_status kith_queries_explain(const kith_queries *queries, size_t query,
                                 const kith_explain_options *options, bool with_contributions,
                                 kith_explanation **explanation, kith_error *error)
{
    options = options ? options : &(const kith_explain_options){0};
    KITH_SCOPED_RESULT kith_explanation *out = kith_result_create(sizeof *out);
    if (!out)
        return no_memory(error);
    explainer self = {queries->model,
                      kith_queries_slice(queries, query, 1),
                      options,
                      with_contributions,
                      .namer = {queries->model, options->with_values, kith_result_arena(out)},
                      .out = out};
    kith_status status = explain(&self, error);
    kith_neighbourhoods_close(&self.search);
    kith_voting_end(&self.voting);
    kith_neighbours_free(&self.list);
    kith_arena_release(&self.scratch);
    *explanation = status ? NULL : kith_steal(&out);
    return status;
}

/* A query is imputed before it becomes a point, so its gaps show only in the training table's
 * features. False if there is no memory. */
static bool name_imputed(const kith_model *model, const kith_matrix *query, kith_explanation *out)
{
    const kith_model unprojected = {.schema = model->schema};
    kith_arena *memory = kith_result_arena(out);
    out->n_imputed = kith_matrix_count_not_finite(query, 0);
    const char **names = kith_arena_take(memory, out->n_imputed, sizeof *names);
    out->imputed_names = names;
    char buffer[KITH_NAME_BYTES];
    for (size_t j = 0; names && j < query->n_columns; j++)
        if (isnan(kith_matrix_value(query, 0, j)))
            *names++ = kith_arena_text(memory, kith_model_feature_name(&unprojected, j, buffer));
    return !memory->failed;
}

kith_status kith_model_explain(const kith_model *model, const kith_table *queries, size_t row,
                               const kith_explain_options *options, kith_explanation **explanation,
                               kith_error *error)
{
    options = options ? options : &(const kith_explain_options){0};
    *explanation = NULL;
    KITH_TRY(kith_model_check_indexed(model, error));
    KITH_TRY(kith_model_require_whole(model, &options->run, error));
    const kith_table_info *table = kith_table_describe(queries);
    if (row >= table->n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s has %zu row%s, and so no row %zu",
                         table->source, table->n_rows, kith_plural(table->n_rows), row + 1);

    /* Only the one row is projected. */
    const kith_run run = kith_run_without_progress(&options->run);
    kith_input input = {queries, .diagnostics = options->diagnostics};
    KITH_SCOPED_ROWS rows = {0};
    KITH_TRY(kith_model_encode_values(model, &input, &run, &rows, error));
    KITH_SCOPED_ROWS one = kith_rows_slice(&rows, row, 1);
    const kith_matrix encoded = one.matrix;
    KITH_SCOPED_QUERIES query = {0};
    KITH_SCOPED_RESULT kith_explanation *out = NULL;
    KITH_TRY(kith_model_make_points(model, &run, &one, error));
    KITH_TRY(kith_queries_open(model, &one, &run, &query, error));
    KITH_TRY(kith_queries_filter(&query, queries, &options->filter, error));
    KITH_TRY(kith_queries_explain(&query, 0, options, true, &out, error));
    if (model->shrinkage.holds_points && !name_imputed(model, &encoded, out))
        return no_memory(error);
    *explanation = kith_steal(&out);
    return KITH_OK;
}
