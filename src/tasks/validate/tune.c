/* Scoring every candidate of a grid. */
#include "base/memory.h"
#include "index/metric.h"
#include "model/parameters.h"
#include "tasks/tasks.h"
#include "tasks/validate/grid.h"

/* One call of kith_model_tune. */
typedef struct {
    kith_model *model;         /* with related rows */
    kith_tune_options options; /* with the parameters merged */
    kith_grid_search search;
    size_t n_ks; /* if not 0, so many of the default ks are tried */
    kith_accumulator totals[KITH_MAX_SPACES];
    kith_tuning *out;
} tuner;

const char *kith_criterion_name(kith_criterion criterion)
{
    static const char *const names[] = {"squared-error", "accuracy", "macro-f1", "mae"};
    return (unsigned)criterion < KITH_N_CRITERIA ? names[criterion] : NULL;
}

static kith_status check_criterion(kith_criterion criterion, bool has_classes, kith_error *error)
{
    if (!kith_criterion_name(criterion))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no criterion", (int)criterion);
    if (criterion != KITH_BY_SQUARED_ERROR && (criterion == KITH_BY_MAE) == has_classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s is no score for %s",
                         kith_criterion_name(criterion),
                         has_classes ? "classification" : "regression");
    return KITH_OK;
}

/* Lower is better. */
static double cost_of(const tuner *t, const kith_scores *scores)
{
    switch (t->options.criterion) {
    case KITH_BY_ACCURACY:
        return t->search.shared.balanced ? -scores->balanced_accuracy : -scores->accuracy;
    case KITH_BY_MACRO_F1:
        return -scores->macro_f1;
    case KITH_BY_MAE:
        return scores->mae;
    default:
        return t->model->rows.targets.classes ? scores->brier : scores->rmse;
    }
}

/* Text beside other features refuses the spaces that a fit would. */
static kith_status check_mixed_spaces(const kith_model *model, const kith_grid *grid,
                                      kith_error *error)
{
    for (size_t i = 0; i < grid->n_metrics + grid->n_scales; i++) {
        kith_parameters one = {0};
        if (i < grid->n_metrics)
            one = (kith_parameters){.given = KITH_GIVEN(KITH_SETTING_METRIC),
                                    .metric = grid->metrics[i]};
        else
            one.scale = grid->scales[i - grid->n_metrics];
        one = kith_imply_space(model, &one);
        KITH_TRY(kith_choose_space(model, &one, error));
    }
    return KITH_OK;
}

/* Fills in what the model itself says of the grid's metrics and scales. */
static kith_status adapt_grid(tuner *t, kith_error *error)
{
    kith_grid *grid = &t->options.grid;
    const kith_metric *metric = &t->options.parameters.metric;
    /* A model on the sphere has no features but its coordinates, which suit no default metric. */
    if (!grid->n_metrics && kith_metric_name(*metric) &&
        kith_metric_traits(*metric)->is_on_sphere) {
        grid->metrics = metric;
        grid->n_metrics = 1;
    }
    /* Texts have one space: that of their words if they are alone, and otherwise a learned one. */
    const bool is_mixed = t->model->rows.vocabulary && !kith_model_is_of_texts(t->model);
    if (is_mixed)
        KITH_TRY(check_mixed_spaces(t->model, grid, error));
    if (is_mixed || (t->model->rows.vocabulary && !grid->n_metrics && !grid->n_scales)) {
        static const kith_metric metrics[] = {KITH_COSINE, KITH_MANHATTAN};
        static const kith_scale own_scales[] = {KITH_SCALE_NONE, KITH_SCALE_LEARNED};
        grid->metrics = &metrics[is_mixed];
        grid->scales = &own_scales[is_mixed];
        grid->n_metrics = grid->n_scales = 1;
    }
    kith_scale *scales = kith_arena_take(kith_result_arena(t->out), grid->n_scales, sizeof *scales);
    if (!scales)
        return kith_fail_memory(error, "for %zu kinds of scaling", grid->n_scales);
    for (size_t i = 0; i < grid->n_scales; i++)
        scales[i] = kith_model_default_scale(t->model, grid->scales[i]);
    grid->scales = scales;
    return KITH_OK;
}

/* Starts the search, and lists the candidates without their scores. */
static kith_status start(tuner *t, size_t n_available, size_t n_scored, kith_error *error)
{
    kith_grid_search *search = &t->search;
    size_t n_rows = t->out->n_rows;
    kith_status status =
        n_available
            ? kith_grid_search_start(&t->options, n_available, search, error)
            : kith_fail(error, KITH_ERR_DATA, "the split of %zu row%s leaves none to learn from",
                        n_rows, kith_plural(n_rows));
    if (status)
        return kith_error_locate(status, kith_rows_source(&t->model->rows), error);
    while (search->n_ks < t->n_ks && kith_grid_grow(search, SIZE_MAX)) {
    }
    kith_grid_search_scale_dates(t->model, &t->options.grid, search);
    search->job.n_total =
        search->n_spaces * (n_scored + (t->options.with_training_scores ? n_rows : 0));

    size_t n_votes = search->n_votes, n = search->n_spaces * n_votes;
    kith_candidate *candidates = kith_arena_take(kith_result_arena(t->out), n, sizeof *candidates);
    if (!candidates)
        return kith_fail_memory(error, "for %zu candidates", n);
    for (size_t i = 0; i < n; i++)
        candidates[i] = (kith_candidate){kith_grid_parameters(search, i / n_votes, i % n_votes),
                                         kith_no_scores, kith_no_scores};
    t->out->n_scored = n_scored;
    t->out->n_candidates = n;
    t->out->candidates = candidates;
    for (size_t i = 0; i < n; i += n_votes)
        KITH_TRY(kith_model_check_parameters(t->model, &candidates[i].parameters, error));
    return KITH_OK;
}

static kith_status reset_totals(tuner *t, const kith_rows *queries, kith_error *error)
{
    const kith_rows *rows = &t->model->rows;
    for (size_t i = 0; i < t->search.n_spaces; i++) {
        kith_accumulator_free(&t->totals[i]);
        KITH_TRY(kith_accumulator_create(&t->search, &rows->targets, rows->matrix.n_rows,
                                         &queries->targets, queries->matrix.n_rows, &t->totals[i],
                                         error));
        kith_accumulator_use_periods(&t->totals[i], queries);
    }
    return KITH_OK;
}

static kith_status score_spaces(tuner *t, const kith_rows *training, const kith_rows *queries,
                                kith_error *error)
{
    kith_fold fold = {.parent = t->model, .training = training, .queries = queries};
    for (size_t i = 0; i < t->search.n_spaces; i++)
        KITH_TRY(kith_fold_score(&fold, i, &t->totals[i], error));
    return KITH_OK;
}

static kith_scores scores_of(const tuner *t, size_t candidate)
{
    size_t n_votes = t->search.n_votes;
    return kith_accumulator_scores(&t->totals[candidate / n_votes], candidate % n_votes);
}

static kith_status leave_one_out(tuner *t, kith_error *error)
{
    const kith_rows *rows = &t->model->rows;
    KITH_SCOPED(kith_leave_one_out_free) kith_leave_one_out split = {0};
    KITH_TRY(kith_leave_one_out_create(t->model, rows, rows->groups, &split, error));
    KITH_TRY(start(t, split.n_available, split.n_judged, error));
    KITH_TRY(kith_leave_one_out_draw(&split, split.n_judged, t->search.shared.seed, error));
    KITH_TRY(reset_totals(t, rows->times ? &split.queries : rows, error));
    for (size_t i = 0; i < t->search.n_spaces; i++)
        KITH_TRY(kith_leave_one_out_score(&split, i, &t->totals[i], error));
    return KITH_OK;
}

static kith_status start_folds(tuner *t, const size_t *folds, size_t n_folds, kith_error *error)
{
    const kith_rows *rows = &t->model->rows;
    size_t n_rows = t->out->n_rows, n_available = n_rows, n_scored = 0;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    KITH_SCOPED_BLOCK double *periods = kith_allocate(n_rows, sizeof *periods);
    if (!list || !periods)
        return kith_rows_fail_memory(rows, error);
    for (size_t fold = 0; fold < n_folds; fold++) {
        KITH_SCOPED_ROWS held = {0}, training = {0};
        if (rows->times)
            KITH_TRY(kith_rows_of_fold(rows, folds, fold, &held, &training, error));
        n_available =
            kith_min(n_available, rows->times ? training.matrix.n_rows
                                              : n_rows - kith_fold_size(folds, n_rows, fold));
    }
    for (size_t row = 0; row < n_rows; row++)
        if (folds[row] < n_folds) {
            periods[n_scored] = (double)folds[row];
            list[n_scored++] = row;
        }
    KITH_TRY(start(t, n_available, n_scored, error));
    if (n_scored == n_rows)
        return reset_totals(t, rows, error);

    KITH_SCOPED_ROWS scored = {0};
    KITH_TRY(kith_rows_take(rows, list, n_scored, &scored, error));
    scored.times = rows->times ? periods : NULL;
    return reset_totals(t, &scored, error);
}

static kith_status cross_validate(tuner *t, kith_error *error)
{
    const kith_rows *rows = &t->model->rows;
    KITH_SCOPED_BLOCK size_t *folds = NULL;
    KITH_TRY(kith_split_rows(rows, &t->out->split, t->options.parameters.seed, &folds, error));
    size_t n_folds = kith_max(t->out->split.n_folds, 1);
    KITH_TRY(start_folds(t, folds, n_folds, error));
    for (size_t fold = 0; fold < n_folds; fold++) {
        KITH_SCOPED_ROWS held = {0}, training = {0};
        KITH_TRY(kith_rows_of_fold(rows, folds, fold, &held, &training, error));
        KITH_TRY(score_spaces(t, &training, &held, error));
    }
    return KITH_OK;
}

static kith_status score_grid(tuner *t, kith_error *error)
{
    kith_tuning *out = t->out;
    KITH_TRY(kith_is_split(&out->split) ? cross_validate(t, error) : leave_one_out(t, error));
    out->best = 0;
    for (size_t i = 0; i < out->n_candidates; i++) {
        out->candidates[i].scores = scores_of(t, i);
        if (cost_of(t, &out->candidates[i].scores) < cost_of(t, &out->candidates[out->best].scores))
            out->best = i;
    }
    return KITH_OK;
}

static kith_status tune(tuner *t, kith_error *error)
{
    const kith_rows *rows = &t->model->rows;
    kith_tuning *out = t->out;
    *out = (kith_tuning){.task = t->model->schema->task,
                         .split = t->options.split,
                         .criterion = t->options.criterion,
                         .n_rows = rows->matrix.n_rows,
                         .n_duplicates = rows->relations.n_duplicates};
    const kith_schema *schema = t->model->schema;
    kith_caveats_note_split(schema, rows, schema->structure.time_column - 1, &out->caveats,
                            kith_result_arena(out));
    KITH_TRY(kith_caveats_note_model(t->model, &out->caveats, kith_result_arena(out), error));
    KITH_TRY(kith_error_locate(check_criterion(out->criterion, rows->targets.classes, error),
                               kith_rows_source(rows), error));
    KITH_TRY(adapt_grid(t, error));
    KITH_TRY(score_grid(t, error));
    while (kith_grid_grow(&t->search, out->candidates[out->best].parameters.k)) {
        t->n_ks = t->search.n_ks;
        kith_grid_search_end(&t->search);
        KITH_TRY(score_grid(t, error));
    }
    if (!t->options.with_training_scores)
        return KITH_OK;
    KITH_TRY(reset_totals(t, rows, error));
    KITH_TRY(score_spaces(t, rows, rows, error));
    for (size_t i = 0; i < out->n_candidates; i++)
        out->candidates[i].training = scores_of(t, i);
    return KITH_OK;
}

kith_status kith_model_tune(const kith_model *model, const kith_tune_options *options,
                            kith_tuning **tuning, kith_error *error)
{
    *tuning = NULL;
    KITH_TRY(kith_model_require_whole(model, NULL, error));
    tuner t = {.out = kith_result_create(sizeof *t.out)};
    if (!t.out)
        return kith_fail_memory(error, "to tune");
    if (options)
        t.options = *options;
    t.options.parameters = kith_parameters_merge(&model->asked, &t.options.parameters);
    kith_status status = kith_model_open_to_split(model, &t.options.run, &t.model, error);
    if (!status)
        status = tune(&t, error);
    for (size_t i = 0; i < t.search.n_spaces; i++)
        kith_accumulator_free(&t.totals[i]);
    kith_grid_search_end(&t.search);
    kith_model_free(t.model);
    if (status)
        kith_result_free(t.out);
    else
        *tuning = t.out;
    return status;
}
