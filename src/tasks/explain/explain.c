/* The prediction for one query, the vote and the voters. compare.c adds their columns. */
#include "base/memory.h"
#include "tasks/explain/explainer.h"

#include <math.h>

static bool is_labelled(const kith_model *model)
{
    return model->training.classes || model->training.values;
}

static kith_status find(kith_inquiry *q, size_t k, kith_error *error)
{
    kith_run run = {.n_threads = q->model->options.run.n_threads};
    kith_neighbours_free(&q->list);
    kith_status status = kith_model_find(q->model, &q->query.matrix, k, run, &q->list, error);
    return status == KITH_ERR_DATA ? kith_model_blame_overflow(q->model, &q->query, error) : status;
}

/* Finds the list that the prediction goes by, and the rules of its vote. */
static kith_status find_voters(kith_inquiry *q, kith_vote_options *rules, kith_error *error)
{
    kith_predictor predictor = kith_model_predictor(q->model);
    *rules = predictor.vote;
    bool needs_edge = rules->k && rules->k < q->model->rows.n_rows &&
                      rules->weighting == KITH_WEIGHTS_LINEAR && is_labelled(q->model);
    kith_status status = find(q, rules->k + needs_edge, error);
    q->out->is_outside = !status && kith_neighbours_start(&q->list, 1) == 0;
    if (q->out->is_outside && predictor.nearest_if_outside) {
        *rules = (kith_vote_options){.k = 1};
        status = find(q, 1, error);
    }
    if (!status)
        q->out->n_voters = rules->k ? rules->k : kith_neighbours_start(&q->list, 1);
    return status;
}

static kith_status list_votes(kith_inquiry *q, const double *probabilities, kith_arena *scratch,
                              kith_error *error)
{
    const kith_subset *training = &q->model->training;
    kith_explanation *out = q->out;
    size_t n_classes = training->dataset->n_classes;
    size_t *order = kith_arena_take(scratch, n_classes, sizeof *order);
    double *standings = kith_arena_take(scratch, n_classes, sizeof *standings);
    size_t *counts = kith_pool_take(&q->pool, n_classes, sizeof *counts);
    out->votes = kith_pool_take(&q->pool, kith_min(n_classes, out->n_voters), sizeof *out->votes);
    if (scratch->failed || q->pool.failed)
        return kith_dataset_no_memory(training->dataset, error);
    for (size_t i = 0; i < out->n_voters; i++)
        counts[training->classes[q->list.rows[i]]]++;
    for (size_t c = 0; c < n_classes; c++)
        standings[c] = (int32_t)c == out->predicted_class ? 2 : probabilities[c];

    kith_status status = kith_rank_scores(standings, NULL, n_classes, order, error);
    for (size_t i = 0; !status && i < n_classes; i++) {
        size_t c = order[i];
        if (counts[c])
            out->votes[out->n_votes++] = (kith_class_vote){
                (int32_t)c, kith_pool_text(&q->pool, training->dataset->class_names[c]), counts[c],
                probabilities[c]};
    }
    if (!status && out->predicted_class != KITH_NO_CLASS)
        out->predicted_name = out->votes[0].name;
    return status;
}

static kith_status vote(kith_inquiry *q, const kith_vote_options *rules, double *shares,
                        kith_arena *scratch, kith_error *error)
{
    kith_targets targets = kith_subset_examples(&q->model->training).targets;
    size_t n_rows = q->model->rows.n_rows;
    kith_explanation *out = q->out;
    kith_status status =
        kith_vote_shares(&q->list, &targets, n_rows, rules, shares, &out->is_tied, error);
    if (status)
        return status;
    if (targets.values)
        return kith_vote_regress(&q->list, targets.values, n_rows, 1, rules, &out->predicted_value,
                                 error);
    double *probabilities = kith_arena_take(scratch, targets.n_classes, sizeof *probabilities);
    if (!probabilities)
        return kith_dataset_no_memory(q->query.dataset, error);
    status = kith_vote_classify(&q->list, targets.classes, n_rows, targets.n_classes, rules,
                                &out->predicted_class, probabilities, error);
    return status ? status : list_votes(q, probabilities, scratch, error);
}

static kith_status explain(kith_inquiry *q, const kith_explain_options *options,
                           kith_arena *scratch, kith_error *error)
{
    const kith_subset *training = &q->model->training;
    kith_explanation *out = q->out;
    kith_vote_options rules;
    kith_status status = find_voters(q, &rules, error);
    if (status)
        return status;
    out->query = kith_subset_name_row(&q->query, 0, &q->pool);
    out->n_neighbours =
        options->max_neighbours ? kith_min(options->max_neighbours, out->n_voters) : out->n_voters;
    out->neighbours = kith_pool_take(&q->pool, out->n_neighbours, sizeof *out->neighbours);
    double *shares = kith_arena_take(scratch, out->n_voters + 1, sizeof *shares);
    if (!out->neighbours || !shares)
        return kith_dataset_no_memory(training->dataset, error);
    if (is_labelled(q->model) && (status = vote(q, &rules, shares, scratch, error)))
        return status;

    for (size_t i = 0; i < out->n_neighbours; i++) {
        size_t row = (size_t)q->list.rows[i];
        out->neighbours[i] = (kith_explained_neighbour){
            .name = kith_subset_name_row(training, row, &q->pool),
            .class_number = training->classes ? training->classes[row] : KITH_NO_CLASS,
            .value = training->values ? training->values[row] : NAN,
            .distance = q->list.distances[i],
            .vote_share = is_labelled(q->model) ? shares[i] : 0,
            .x = NAN,
            .y = NAN};
    }
    return kith_inquiry_compare(q, options->max_columns, error);
}

kith_status kith_model_explain(const kith_model *model, const kith_dataset *queries,
                               size_t table_row, const kith_explain_options *options,
                               kith_explanation *explanation, kith_error *error)
{
    *explanation = (kith_explanation){.predicted_class = KITH_NO_CLASS, .predicted_value = NAN};
    size_t row;
    kith_status status = kith_model_check_queries(model, queries, error);
    if (status || (status = kith_dataset_find_row(queries, table_row, &row, error)))
        return status;

    kith_inquiry q = {.model = model,
                      .query = {.dataset = queries,
                                .rows = &row,
                                .matrix = kith_matrix_slice(&queries->matrix, row, 1)},
                      .out = explanation};
    kith_arena scratch = {0};
    status = explain(&q, options ? options : &(kith_explain_options){0}, &scratch, error);
    if (!status && q.pool.failed)
        status = kith_dataset_no_memory(queries, error);
    kith_arena_release(&scratch);
    kith_neighbours_free(&q.list);
    explanation->memory = q.pool.memory;
    if (status)
        kith_explanation_free(explanation);
    return status;
}

void kith_explanation_free(kith_explanation *explanation)
{
    if (!explanation)
        return;
    kith_pool_free(explanation->memory);
    *explanation = (kith_explanation){0};
}
