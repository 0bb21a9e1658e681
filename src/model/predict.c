/* From neighbours to predictions. */
#include <math.h>

#include "base/memory.h"
#include "model/ties/neighbourhoods.h"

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

kith_status kith_model_start_voting(const kith_model *model, bool is_fallback, kith_voting *voting,
                                    kith_error *error)
{
    voting->targets = model->rows.targets;
    voting->n_rows = model->rows.matrix.n_rows;
    const kith_vote_options nearest = {.k = 1, .ties = model->vote.ties};
    return kith_voting_start(voting, is_fallback ? &nearest : &model->vote, error);
}

void kith_model_write_outcome(const kith_model *model, const kith_voting *voting, double *room,
                              const kith_predictions *out, size_t query)
{
    const kith_targets *targets = &model->rows.targets;
    if (!targets->classes) {
        out->values[query] = kith_voters_mean(&voting->voters, targets->values, 1);
        return;
    }
    out->classes[query] = voting->lead.winner;
    if (!out->probabilities && !model->priors)
        return;
    double *shares = out->probabilities ? out->probabilities + query * targets->n_classes : room;
    kith_voting_class_shares(voting, shares);
    if (voting->lead.winner == KITH_NO_CLASS)
        return;
    kith_model_probabilities(model, voting->voters.distances[0], shares);
    out->classes[query] = kith_model_decide(model, shares, voting->lead.winner);
}

kith_status kith_queries_check_outside(const kith_queries *queries, size_t query, kith_error *error)
{
    const kith_parameters *applied = &queries->model->applied;
    if (applied->outside != KITH_OUTSIDE_ERROR)
        return KITH_OK;
    kith_cause cause = {.code = KITH_CODE_NO_ROW_IN_RADIUS, .setting = KITH_SETTING_OUTSIDE};
    kith_phrase place = kith_rows_place(&queries->rows, query, SIZE_MAX, &cause);
    if (applied->k)
        return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.row = cause.row),
                                 "%s: no training row passes the filter", place.text);
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s: no training row is within the radius %g", place.text,
                             applied->radius);
}

/* For a query with no row inside the radius, whose prediction is empty so far. */
static kith_status predict_outsider(const kith_queries *queries, size_t query, const kith_run *run,
                                    double *room, const kith_predictions *out, kith_error *error)
{
    if (queries->model->applied.outside != KITH_OUTSIDE_NEAREST)
        return kith_queries_check_outside(queries, query, error);
    kith_job job;
    kith_job_start(&job, run, 1);
    kith_queries one = kith_queries_slice(queries, query, 1);
    KITH_SCOPED_NEIGHBOURHOODS near = kith_queries_neighbourhoods(&one, 1, false, &job);
    KITH_SCOPED_VOTING voting = {0};
    kith_status status = kith_model_start_voting(one.model, true, &voting, error);
    if (status || !kith_neighbourhoods_next(&near, &status, error))
        return status;
    KITH_TRY(kith_voting_take(&voting, near.items, NULL, query, error));
    kith_model_write_outcome(one.model, &voting, room, out, query);
    return KITH_OK;
}

static void leave_empty(const kith_predictions *one, size_t n_classes)
{
    double *values[] = {one->values, one->lower, one->upper};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (values[i])
            *values[i] = NAN;
    if (one->classes)
        *one->classes = KITH_NO_CLASS;
    for (size_t c = 0; one->probabilities && c < n_classes; c++)
        one->probabilities[c] = 0;
    for (size_t c = 0; one->sets && c < n_classes; c++)
        one->sets[c] = true;
}

kith_status kith_queries_reject(const kith_queries *queries, const kith_run *run,
                                kith_predictions *out, kith_error *error)
{
    const kith_model *model = queries->model;
    if (model->applied.reject == 0)
        return KITH_OK;
    const size_t n_queries = queries->points.n_rows, n_classes = model->rows.targets.n_classes;
    KITH_SCOPED_BLOCK double *means = kith_allocate(n_queries, sizeof *means);
    if (!means)
        return kith_fail_memory(error, "to measure %zu queries", n_queries);
    KITH_SCOPED_QUERIES measured = {0};
    KITH_TRY(
        kith_queries_open(kith_model_for_rejecting(model), &queries->rows, run, &measured, error));
    kith_status status = kith_measure_remoteness(measured.model, &measured.points,
                                                 (kith_row_filter){0}, run, means, error);
    KITH_TRY(kith_locate_overflow(measured.model, &measured.rows, status, error));
    for (size_t query = 0; query < n_queries; query++)
        if (means[query] > model->reject_limit) {
            kith_predictions one = kith_predictions_slice(out, n_classes, query, 1);
            leave_empty(&one, n_classes);
            out->n_rejected++;
        }
    return KITH_OK;
}

kith_status kith_queries_predict(const kith_queries *queries, kith_job *job, kith_predictions *out,
                                 kith_error *error)
{
    const kith_model *model = queries->model;
    KITH_TRY(kith_rows_check_labelled(&model->rows, error));
    KITH_SCOPED_VOTING voting = {0};
    KITH_TRY(kith_model_start_voting(model, false, &voting, error));
    KITH_SCOPED_BLOCK double *room = kith_allocate(voting.targets.n_classes, sizeof *room);
    if (!room)
        return kith_fail_memory(error, "for %zu classes", voting.targets.n_classes);
    const kith_run nested = kith_job_nested(job), quiet = kith_run_without_progress(&job->run);
    KITH_SCOPED_NEIGHBOURHOODS voters = kith_queries_voters(queries, job);
    kith_status status = KITH_OK;
    while (kith_neighbourhoods_next(&voters, &status, error))
        for (size_t i = 0, query = voters.first; i < voters.n_items; i++, query++) {
            const kith_neighbourhood *near = &voters.items[i];
            KITH_TRY(kith_voting_take(&voting, near, NULL, query, error));
            kith_model_write_outcome(model, &voting, room, out, query);
            out->n_duplicates += near->n_listed > 0 && near->distances[0] == 0;
            out->n_outside += near->n_listed == 0;
            if (near->n_listed == 0)
                KITH_TRY(predict_outsider(queries, query, &quiet, room, out, error));
        }
    return status ? status : kith_queries_reject(queries, &nested, out, error);
}
