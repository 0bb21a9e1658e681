/* From neighbours to predictions. */
#include "model/model.h"
#include "model/vote.h"

kith_predictions kith_predictions_allocate(const kith_model *model, size_t n_rows,
                                           bool with_probabilities, bool with_bounds,
                                           kith_arena *memory)
{
    const kith_targets *targets = &model->rows.targets;
    kith_predictions out = {.n_rows = n_rows};
    size_t n_cells = kith_product(n_rows, targets->n_classes);
    if (targets->classes) {
        out.classes = kith_arena_take(memory, n_rows, sizeof *out.classes);
        out.probabilities =
            with_probabilities ? kith_arena_take(memory, n_cells, sizeof(double)) : NULL;
        out.sets = with_bounds ? kith_arena_take(memory, n_cells, sizeof *out.sets) : NULL;
    } else {
        out.values = kith_arena_take(memory, n_rows, sizeof *out.values);
        out.lower = with_bounds ? kith_arena_take(memory, n_rows, sizeof *out.lower) : NULL;
        out.upper = with_bounds ? kith_arena_take(memory, n_rows, sizeof *out.upper) : NULL;
    }
    return out;
}

kith_predictions kith_predictions_slice(const kith_predictions *all, size_t n_classes, size_t first,
                                        size_t n_rows)
{
    return (kith_predictions){
        .n_rows = n_rows,
        .classes = all->classes ? all->classes + first : NULL,
        .probabilities = all->probabilities ? all->probabilities + first * n_classes : NULL,
        .sets = all->sets ? all->sets + first * n_classes : NULL,
        .values = all->values ? all->values + first : NULL,
        .lower = all->lower ? all->lower + first : NULL,
        .upper = all->upper ? all->upper + first : NULL};
}

kith_status kith_model_vote(const kith_model *model, const kith_neighbours *lists,
                            const kith_vote_options *options, const kith_predictions *out,
                            kith_error *error)
{
    const kith_targets *targets = &model->rows.targets;
    size_t n_rows = model->rows.matrix.n_rows;
    if (!targets->classes)
        return kith_vote_regress(lists, targets->values, n_rows, 1, options, out->values, error);
    return kith_vote_classify(lists, targets->classes, n_rows, targets->n_classes, options,
                              out->classes, out->probabilities, error);
}

kith_status kith_queries_fall_back(const kith_queries *queries, size_t query, const kith_run *run,
                                   kith_neighbours *list, kith_error *error)
{
    const kith_parameters *applied = &queries->model->applied;
    *list = (kith_neighbours){.n_queries = 1};
    if (applied->outside == KITH_OUTSIDE_EMPTY)
        return KITH_OK;
    if (applied->outside == KITH_OUTSIDE_ERROR) {
        kith_cause cause = {.code = KITH_CODE_NO_ROW_IN_RADIUS, .setting = KITH_SETTING_OUTSIDE};
        kith_phrase place = kith_rows_place(&queries->rows, query, SIZE_MAX, &cause);
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "%s: no training row is within the radius %g", place.text,
                                 applied->radius);
    }
    return kith_queries_search_one(queries, query, 1, run, list, error);
}

static kith_status predict_outsider(const kith_queries *queries, size_t query, const kith_run *run,
                                    const kith_predictions *all, kith_error *error)
{
    kith_predictions own =
        kith_predictions_slice(all, queries->model->rows.targets.n_classes, query, 1);
    KITH_SCOPED(kith_neighbours_free) kith_neighbours list = {0};
    KITH_TRY(kith_queries_fall_back(queries, query, run, &list, error));
    return kith_model_vote(queries->model, &list, NULL, &own, error);
}

kith_status kith_queries_predict(const kith_queries *queries, kith_job *job, kith_predictions *out,
                                 kith_error *error)
{
    const kith_model *model = queries->model;
    size_t depth = kith_vote_depth(model->vote.k, model->vote.weighting, model->points.n_rows);
    KITH_SCOPED(kith_batches_close) kith_batches batches = kith_queries_search(queries, depth, job);
    kith_status status = kith_rows_check_labelled(&model->rows, error);
    while (!status && kith_queries_next(queries, &batches, &status, error)) {
        const kith_neighbours *lists = &batches.lists;
        kith_predictions batch = kith_predictions_slice(out, model->rows.targets.n_classes,
                                                        batches.first, lists->n_queries);
        KITH_TRY(kith_model_vote(model, lists, &model->vote, &batch, error));
        for (size_t i = 0; i < lists->n_queries; i++) {
            kith_neighbours list = kith_neighbours_of(lists, i);
            out->n_duplicates += list.k > 0 && list.distances[0] == 0;
            out->n_outside += list.k == 0;
            if (list.k == 0)
                KITH_TRY(predict_outsider(queries, batches.first + i, &job->run, out, error));
        }
    }
    return status;
}
