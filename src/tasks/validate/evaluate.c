/* Scoring a model on rows that it was not made from: a test table, or each fold of a split. */
#include <math.h>

#include "base/memory.h"
#include "model/parameters.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"
#include "tasks/validate/grid.h"
#include "tasks/validate/probabilities.h"
#include "tasks/validate/score.h"

enum {
    DEFAULT_FOLDS = 5,
    /* Probabilities and sets are held for so many rows times classes at a time. */
    BATCH_VALUES = 1 << 23,
    MIN_BATCH_ROWS = 256,
};

/* One score of a call of kith_model_evaluate. */
typedef struct {
    const kith_model *model;
    kith_evaluate_options options; /* with the parameters merged */
    kith_job job;                  /* counts scored rows, and the work of fits */
    size_t fit_work, n_fit_done;   /* of the fit at hand; 0 if fits have nothing to choose */
    kith_run run;                  /* of the steps that count none */
    size_t n_scored;               /* so far; until the end, the result lists them fold by fold */
    double total_width;
    kith_model *described; /* whose parameters are shown */
    /* If not NULL, the folds take its parameters and transforms, and learn nothing themselves. */
    const kith_model *pattern;
    bool hides_times; /* from the folds' models, as the model of all rows has none */
    kith_mistakes worst;
    kith_kept_probabilities probabilities;
    kith_arena scratch;
    kith_evaluation *out;
} evaluator;

/* Makes room for `n_test` of these rows. */
static kith_status start(evaluator *e, const kith_rows *rows, size_t n_test, kith_error *error)
{
    kith_evaluation *out = e->out;
    kith_arena *memory = kith_result_arena(out);
    e->job.n_total = out->n_test = n_test;
    out->n_features = rows->matrix.n_columns;
    if (out->task == KITH_REGRESS) {
        out->true_values = kith_arena_take(memory, n_test, sizeof(double));
        out->predicted_values = kith_arena_take(memory, n_test, sizeof(double));
    } else {
        size_t n_classes = out->n_classes = rows->targets.n_classes;
        out->n_training_classes = e->model->rows.targets.n_classes;
        out->true_classes = kith_arena_take(memory, n_test, sizeof(int32_t));
        out->predicted_classes = kith_arena_take(memory, n_test, sizeof(int32_t));
        out->per_class = kith_arena_take(memory, n_classes, sizeof *out->per_class);
        if (n_classes <= KITH_MAX_CONFUSION_CLASSES)
            out->confusion = kith_arena_take(memory, n_classes * n_classes, sizeof(size_t));
        const char **names = kith_arena_take(memory, n_classes, sizeof *names);
        for (size_t c = 0; names && c < n_classes; c++)
            names[c] = kith_arena_text(memory, rows->targets.class_names[c]);
        out->class_names = names;
        KITH_TRY(kith_kept_probabilities_start(&e->probabilities, n_test, out->n_training_classes,
                                               error));
    }
    if (out->split.n_folds)
        out->by_fold = kith_arena_take(memory, out->split.n_folds, sizeof *out->by_fold);
    e->worst.capacity = kith_min(e->options.n_mistakes, n_test);
    e->worst.items = kith_arena_take(memory, e->worst.capacity, sizeof *e->worst.items);
    return memory->failed ? kith_fail_memory(error, "to score %zu rows", n_test) : KITH_OK;
}

static void add_coverage(evaluator *e, const kith_targets *truth, const kith_predictions *predicted)
{
    kith_coverage *coverage = &e->out->coverage;
    size_t n_classes = e->out->n_training_classes;
    for (size_t i = 0; i < predicted->n_rows; i++) {
        if (predicted->sets) {
            const bool *set = predicted->sets + i * n_classes;
            coverage->n_scored++;
            coverage->n_covered += (size_t)truth->classes[i] < n_classes && set[truth->classes[i]];
            for (size_t c = 0; c < n_classes; c++)
                e->total_width += set[c];
        } else if (!isnan(predicted->lower[i])) {
            double lower = predicted->lower[i], upper = predicted->upper[i];
            coverage->n_scored++;
            coverage->n_covered += lower <= truth->values[i] && truth->values[i] <= upper;
            e->total_width += upper - lower;
        }
    }
}

static kith_status predict_batch(evaluator *e, const kith_queries *batch,
                                 const kith_calibration *calibration, kith_error *error)
{
    kith_evaluation *out = e->out;
    const kith_targets *truth = &batch->rows.targets;
    size_t n = batch->rows.matrix.n_rows;
    e->scratch.n_taken = 0;
    kith_predictions predicted =
        kith_predictions_allocate(batch->model, n, true, calibration, &e->scratch);
    if (e->scratch.failed)
        return kith_fail_memory(error, "for %zu predictions", n);
    KITH_TRY(kith_queries_predict_bounded(batch, calibration, &e->job, &predicted, error));
    if (out->task == KITH_REGRESS) {
        memcpy(out->true_values + e->n_scored, truth->values, n * sizeof(double));
        memcpy(out->predicted_values + e->n_scored, predicted.values, n * sizeof(double));
    } else {
        memcpy(out->true_classes + e->n_scored, truth->classes, n * sizeof(int32_t));
        memcpy(out->predicted_classes + e->n_scored, predicted.classes, n * sizeof(int32_t));
        kith_kept_probabilities_add(&e->probabilities, truth->classes, &predicted);
    }
    e->n_scored += n;
    out->n_outside += predicted.n_outside;
    out->n_rejected += predicted.n_rejected;
    if (e->options.test)
        out->n_duplicates += predicted.n_duplicates;
    if (calibration)
        add_coverage(e, truth, &predicted);
    return e->worst.capacity ? kith_mistakes_add(&e->worst, batch, &predicted, error) : KITH_OK;
}

static kith_status predict(evaluator *e, const kith_model *model, const kith_rows *rows,
                           kith_error *error)
{
    KITH_SCOPED_QUERIES queries = {0};
    KITH_SCOPED_RESULT kith_calibration *calibration = NULL;
    KITH_TRY(kith_queries_open(model, rows, &e->run, &queries, error));
    if (e->options.level != 0)
        KITH_TRY(
            kith_model_calibrate(queries.model, e->options.level, &e->run, &calibration, error));
    size_t n_rows = rows->matrix.n_rows, batch_rows = n_rows;
    if (e->out->task == KITH_CLASSIFY)
        batch_rows =
            kith_max(BATCH_VALUES / kith_max(e->out->n_training_classes, 1), MIN_BATCH_ROWS);
    for (size_t first = 0; first < n_rows; first += batch_rows) {
        kith_queries batch =
            kith_queries_slice(&queries, first, kith_min(batch_rows, n_rows - first));
        KITH_TRY(predict_batch(e, &batch, calibration, error));
    }
    return KITH_OK;
}

static void describe(const kith_model *model, kith_evaluation *out)
{
    out->parameters = model->applied;
    out->choice = model->choice;
    out->index = kith_index_describe(model->index);
}

static kith_status score(evaluator *e, kith_error *error)
{
    kith_evaluation *out = e->out;
    if (out->task == KITH_REGRESS)
        out->regression = kith_score_values(out->true_values, out->predicted_values, out->n_test);
    else
        out->classification = kith_score_classes(out->true_classes, out->predicted_classes,
                                                 out->n_test, out->n_classes, out->per_class);
    if (out->confusion)
        kith_score_confusion(out->true_classes, out->predicted_classes, out->n_test, out->n_classes,
                             out->confusion);
    if (e->options.level != 0) {
        double n = out->coverage.n_scored ? (double)out->coverage.n_scored : NAN;
        out->coverage.level = e->options.level;
        out->coverage.coverage = (double)out->coverage.n_covered / n;
        out->coverage.mean_width = e->total_width / n;
    }
    return out->task == KITH_CLASSIFY ? kith_score_probabilities(&e->probabilities, out, error)
                                      : KITH_OK;
}

static kith_status evaluate_test_table(evaluator *e, kith_error *error)
{
    kith_input input = {e->options.test, e->options.test_labels, NULL, KITH_AS_TEST,
                        e->options.diagnostics};
    KITH_SCOPED_ROWS rows = {0};
    KITH_TRY(kith_rows_check_labelled(&e->model->rows, error));
    KITH_TRY(kith_model_check_indexed(e->model, error));
    KITH_TRY(kith_model_encode(e->model, &input, &e->run, &rows, error));
    KITH_TRY(start(e, &rows, rows.matrix.n_rows, error));
    KITH_TRY(predict(e, e->model, &rows, error));
    e->out->n_train = e->model->rows.matrix.n_rows;
    describe(e->model, e->out);
    return score(e, error);
}

static bool count_fit(void *context, size_t n_done, size_t n_total)
{
    evaluator *e = context;
    const double share = fmin((double)n_done / (double)kith_max(n_total, 1), 1);
    const size_t n = kith_max((size_t)(share * (double)e->fit_work), e->n_fit_done);
    kith_job_advance(&e->job, n - e->n_fit_done);
    e->n_fit_done = n;
    return kith_job_continues(&e->job);
}

/* As kith_model_derive, and fits the result. */
static kith_status fit(evaluator *e, kith_rows *rows, kith_model **model, kith_error *error)
{
    kith_fit_options options = {e->options.parameters, .memory_bytes = e->options.memory_bytes,
                                .run = {e->run.n_threads, e->run.progress ? count_fit : NULL, e}};
    KITH_TRY(kith_model_derive(e->model, rows, model, error));
    if (!e->pattern) {
        e->n_fit_done = 0;
        KITH_TRY(kith_model_fit(*model, &options, error));
        kith_job_advance(&e->job, e->fit_work - e->n_fit_done);
        return KITH_OK;
    }
    kith_parameters parameters = e->pattern->applied;
    parameters.k = kith_min(parameters.k, (*model)->rows.matrix.n_rows);
    KITH_TRY(kith_model_keep_transforms(*model, &parameters, e->pattern, error));
    return kith_model_build_index(*model, options.memory_bytes, &e->run, error);
}

static kith_status evaluate_fold(evaluator *e, const kith_rows *rows, const size_t *folds,
                                 size_t fold, kith_error *error)
{
    KITH_SCOPED_ROWS held = {0}, training = {0};
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_rows_of_fold(rows, folds, fold, &held, &training, error));
    if (e->hides_times)
        training.times = training.relations.instants = NULL;
    KITH_TRY(fit(e, &training, &model, error));
    if (fold == 0)
        describe(model, e->out);
    if (e->out->by_fold)
        e->out->by_fold[fold] = model->applied;
    KITH_TRY(predict(e, model, &held, error));
    if (!e->out->by_fold) {
        e->out->n_train = model->rows.matrix.n_rows;
        e->described = kith_steal(&model);
    }
    return KITH_OK;
}

/* Puts one item a scored row, listed fold by fold, in the table's order. `items` may be NULL. */
static void unfold(evaluator *e, const size_t *folds, void *items, size_t item_bytes)
{
    const size_t n_rows = e->model->rows.matrix.n_rows, n_folds = e->out->split.n_folds;
    e->scratch.n_taken = 0;
    const char *next =
        items ? kith_arena_copy(&e->scratch, items, e->out->n_test, item_bytes) : NULL;
    for (size_t fold = 0; next && fold < n_folds; fold++)
        for (size_t row = 0, place = 0; row < n_rows; place += folds[row++] < n_folds)
            if (folds[row] == fold) {
                memcpy((char *)items + place * item_bytes, next, item_bytes);
                next += item_bytes;
            }
}

/* R² within each period, as a later table would get it: that a model tells one period's level from
 * another's is no use there. The rows are still listed fold by fold. */
static void score_within_periods(kith_evaluation *out, const size_t *folds, size_t n_rows)
{
    const double rmse = out->regression.rmse;
    double spread_sq = 0; /* in units of the RMSE */
    for (size_t fold = 0, first = 0; rmse > 0 && fold < out->split.n_folds; fold++) {
        const size_t n = kith_fold_size(folds, n_rows, fold);
        const double *truth = out->true_values + first, *predicted = out->predicted_values + first;
        double mean = 0, count = 0;
        for (size_t i = 0; i < n; i++)
            if (!isnan(predicted[i])) {
                double step = truth[i] - mean;
                mean += step / ++count;
                spread_sq += step / rmse * ((truth[i] - mean) / rmse);
            }
        first += n;
    }
    if (spread_sq > 0)
        out->regression.r2 = 1 - (double)out->regression.n_scored / spread_sq;
}

/* `rows` are the model's, though they may be related otherwise. */
static kith_status evaluate_folds(evaluator *e, const kith_rows *rows, kith_error *error)
{
    kith_evaluation *out = e->out;
    out->split = e->options.split;
    if (!kith_is_split(&out->split))
        out->split.n_folds = DEFAULT_FOLDS;
    KITH_SCOPED_BLOCK size_t *folds = NULL;
    KITH_TRY(kith_split_rows(rows, &out->split, e->options.parameters.seed, &folds, error));

    size_t n_rows = rows->matrix.n_rows, n_folds = kith_max(out->split.n_folds, 1), n_test = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_test += folds[row] < n_folds;
    out->n_train = n_rows;
    KITH_TRY(start(e, rows, n_test, error));
    /* Folds are followed by a fit to all rows. */
    e->fit_work = !e->pattern && kith_parameters_open(&e->options.parameters) ? n_rows : 0;
    e->job.n_total += e->fit_work * (n_folds + (out->by_fold != NULL));
    for (size_t fold = 0; fold < n_folds; fold++)
        KITH_TRY(evaluate_fold(e, rows, folds, fold, error));
    KITH_TRY(score(e, error));
    if (rows->times && out->task == KITH_REGRESS)
        score_within_periods(out, folds, n_rows);
    unfold(e, folds, out->true_classes, sizeof(int32_t));
    unfold(e, folds, out->predicted_classes, sizeof(int32_t));
    unfold(e, folds, out->true_values, sizeof(double));
    unfold(e, folds, out->predicted_values, sizeof(double));
    return e->scratch.failed ? kith_fail_memory(error, "to score %zu rows", n_test) : KITH_OK;
}

static void end_evaluator(evaluator *e)
{
    for (size_t i = 0; i < e->worst.n_items; i++)
        kith_result_free(e->worst.items[i].explanation);
    kith_model_free(e->described);
    kith_arena_release(&e->scratch);
    kith_arena_release(&e->probabilities.memory);
    kith_result_free(e->out);
}

/* Scores the same settings with fewer rows kept apart. If they were tuned, they are not again. */
static kith_status score_less_cautiously(const evaluator *first, const kith_rows *related,
                                         bool keeps_times, const kith_scores **out,
                                         kith_error *error)
{
    const kith_evaluate_options *options = &first->options;
    KITH_SCOPED(end_evaluator)
    evaluator e = {.model = first->model,
                   .options = {.split = options->split,
                               .parameters = options->parameters,
                               .memory_bytes = options->memory_bytes},
                   .run = first->run,
                   .pattern = kith_parameters_open(&options->parameters) ? first->described : NULL,
                   .out = kith_result_create(sizeof *e.out)};
    kith_scores *scores =
        kith_arena_copy(kith_result_arena(first->out), &kith_no_scores, 1, sizeof *scores);
    if (!e.out || !scores)
        return kith_fail_memory(error, "to evaluate");
    e.out->task = first->out->task;
    kith_job_start(&e.job, &e.run, 0);
    kith_rows rows = kith_rows_view(related);
    kith_unrelate(&rows, keeps_times);
    KITH_TRY(evaluate_folds(&e, &rows, error));
    if (e.out->task == KITH_REGRESS) {
        scores->rmse = e.out->regression.rmse;
        scores->mae = e.out->regression.mae;
        scores->r2 = e.out->regression.r2;
    } else {
        scores->accuracy = e.out->classification.accuracy;
        scores->balanced_accuracy = e.out->classification.balanced_accuracy;
        scores->macro_f1 = e.out->classification.macro_f1;
    }
    *out = scores;
    return KITH_OK;
}

/* The model's rows are related. */
static kith_status evaluate_split(evaluator *e, kith_error *error)
{
    const kith_schema *schema = e->model->schema;
    kith_evaluation *out = e->out;
    KITH_SCOPED_ROWS rows = kith_rows_view(&e->model->rows);
    size_t date = KITH_NO_COLUMN;
    KITH_TRY(kith_find_predictive_date(e->model, &e->run, &date, error));
    e->hides_times = date != KITH_NO_COLUMN;
    if (e->hides_times)
        KITH_TRY(kith_order_in_time(schema, date, 0, &rows, error));
    kith_caveats_note_split(schema, &rows,
                            e->hides_times ? date : schema->structure.time_column - 1,
                            &out->caveats, kith_result_arena(out));
    out->n_duplicates = rows.relations.n_duplicates;

    KITH_TRY(evaluate_folds(e, &rows, error));
    if (out->by_fold && kith_parameters_open(&e->options.parameters)) {
        /* Each fold tuned its own parameters. Those that the user will get are tuned on all rows.
         */
        KITH_TRY(fit(e, NULL, &e->described, error));
        describe(e->described, out);
    }
    /* Under one copy in a hundred rows cannot move the score by much. */
    const bool has_groups = rows.relations.group_column;
    if (rows.times || has_groups || 100 * rows.relations.n_copies >= rows.matrix.n_rows)
        KITH_TRY(score_less_cautiously(e, &rows, false, &out->shuffled, error));
    if (rows.times && has_groups)
        KITH_TRY(score_less_cautiously(e, &rows, true, &out->forward_known, error));
    return KITH_OK;
}

static kith_status add_importances(evaluator *e, kith_error *error)
{
    if (!e->options.max_curves || e->out->parameters.scale != KITH_SCALE_LEARNED)
        return KITH_OK;
    if (!e->options.test && !e->described)
        KITH_TRY(fit(e, NULL, &e->described, error));
    kith_importances *importances;
    KITH_TRY(kith_model_importances(e->options.test ? e->model : e->described,
                                    e->options.max_curves, &e->run, &importances, error));
    e->out->importances = importances;
    kith_result_adopt(e->out, importances);
    return KITH_OK;
}

kith_status kith_model_evaluate(const kith_model *model, const kith_evaluate_options *options,
                                kith_evaluation **evaluation, kith_error *error)
{
    *evaluation = NULL;
    KITH_TRY(kith_model_require_whole(model, NULL, error));
    KITH_SCOPED_MODEL *related = NULL;
    KITH_SCOPED(end_evaluator)
    evaluator e = {.model = model, .out = kith_result_create(sizeof *e.out)};
    if (!e.out)
        return kith_fail_memory(error, "to evaluate");
    e.out->task = model->schema->task;
    if (options)
        e.options = *options;
    const kith_parameters given = kith_imply_space(model, &e.options.parameters);
    e.options.parameters = kith_parameters_merge(&model->asked, &given);
    kith_job_start(&e.job, &e.options.run, 0);
    e.run = kith_job_nested(&e.job);
    if (e.options.explain)
        e.worst.explain = *e.options.explain;
    e.worst.explain.run = e.run;
    if (!e.options.test) {
        KITH_TRY(kith_model_open_to_split(model, &e.run, &related, error));
        e.model = related;
    }
    KITH_TRY(e.options.test ? evaluate_test_table(&e, error) : evaluate_split(&e, error));
    KITH_TRY(add_importances(&e, error));

    kith_arena *memory = kith_result_arena(e.out);
    const kith_explanation **mistakes = kith_arena_take(memory, e.worst.n_items, sizeof(void *));
    for (size_t i = 0; mistakes && i < e.worst.n_items; i++) {
        mistakes[e.out->n_mistakes++] = e.worst.items[i].explanation;
        kith_result_adopt(e.out, kith_steal(&e.worst.items[i].explanation));
    }
    e.out->mistakes = mistakes;
    if (memory->failed)
        return kith_fail_memory(error, "for %zu mistakes", e.worst.n_items);
    KITH_TRY(kith_caveats_note_weaknesses(e.out, e.options.diagnostics, error));
    KITH_TRY(kith_caveats_note_model(e.model, &e.out->caveats, memory, error));
    KITH_TRY(kith_diagnostics_check(e.options.diagnostics, KITH_OK, error));
    *evaluation = kith_steal(&e.out);
    return KITH_OK;
}
