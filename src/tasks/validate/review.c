/* An evaluation that keeps its predictions, scores their bounds and explains the worst. */
#include "base/memory.h"
#include "tasks/validate/evaluate.h"
#include "tasks/explain/explain.h"

#include <math.h>
#include <string.h>

/* Probabilities and sets are held for so many rows and classes at a time. */
enum { BATCH_VALUES = 1 << 23, MIN_BATCH_ROWS = 256 };

/* Until the end, the review's arrays have a place for each row of the dataset. */
typedef struct {
    const kith_dataset *dataset;
    kith_review_options options;
    kith_review *out;
    bool *is_scored;
    double *gravities; /* of the mistakes that are explained */
    double total_width;
} reviewing;

static void score_bounds(reviewing *r, const kith_subset *batch, const kith_bounds *bounds,
                         size_t n_classes)
{
    kith_coverage *coverage = &r->out->coverage;
    for (size_t i = 0; i < batch->matrix.n_rows; i++) {
        size_t row = batch->rows[i];
        if (bounds->sets) {
            const bool *set = bounds->sets + i * n_classes;
            size_t truth = (size_t)r->dataset->classes[row];
            coverage->n_scored++;
            coverage->n_covered += truth < n_classes && set[truth];
            for (size_t c = 0; c < n_classes; c++)
                r->total_width += set[c];
        } else if (!isnan(bounds->lower[i])) {
            double truth = r->dataset->values[row];
            coverage->n_scored++;
            coverage->n_covered += bounds->lower[i] <= truth && truth <= bounds->upper[i];
            r->total_width += bounds->upper[i] - bounds->lower[i];
        }
    }
}

/* How bad the batch's i-th prediction is; NaN if it is no mistake. */
static double gravity_of(const kith_subset *batch, const kith_predictions *predicted, size_t i,
                         size_t n_classes)
{
    if (predicted->values) {
        double error = fabs(predicted->values[i] - batch->dataset->values[batch->rows[i]]);
        return error > 0 ? error : NAN;
    }
    int32_t truth = batch->dataset->classes[batch->rows[i]], winner = predicted->classes[i];
    if (winner == truth || winner == KITH_NO_CLASS)
        return winner == truth ? NAN : 0;
    const double *shares = predicted->probabilities + i * n_classes;
    return shares[winner] - ((size_t)truth < n_classes ? shares[truth] : 0);
}

/* Explains a mistake if it is among the worst so far. Equals are kept in the table's order. */
static kith_status consider(reviewing *r, const kith_model *model, size_t table_row, double gravity,
                            kith_error *error)
{
    kith_explanation *mistakes = r->out->mistakes;
    size_t n = r->out->n_mistakes, place = n;
    while (place && (gravity == r->gravities[place - 1] ? table_row < mistakes[place - 1].query.row
                                                        : gravity > r->gravities[place - 1]))
        place--;
    if (place == r->options.n_mistakes)
        return KITH_OK;
    if (n == r->options.n_mistakes)
        kith_explanation_free(&mistakes[--n]);
    memmove(mistakes + place + 1, mistakes + place, (n - place) * sizeof *mistakes);
    memmove(r->gravities + place + 1, r->gravities + place, (n - place) * sizeof *r->gravities);
    r->out->n_mistakes = n + 1;
    r->gravities[place] = gravity;
    return kith_model_explain(model, r->dataset, table_row, &r->options.explain, &mistakes[place],
                              error);
}

static kith_status find_mistakes(reviewing *r, const kith_model *model, const kith_subset *batch,
                                 const kith_predictions *predicted, kith_error *error)
{
    size_t n = predicted->n_rows;
    double *gravities = kith_allocate(n, sizeof *gravities);
    size_t *order = kith_allocate(n, sizeof *order);
    for (size_t i = 0; gravities && i < n; i++)
        gravities[i] = gravity_of(batch, predicted, i, model->training.dataset->n_classes);
    kith_status status = gravities && order ? kith_rank_scores(gravities, NULL, n, order, error)
                                            : kith_dataset_no_memory(r->dataset, error);
    for (size_t i = 0; !status && i < n && !isnan(gravities[order[i]]); i++)
        status =
            consider(r, model, kith_subset_table_row(batch, order[i]), gravities[order[i]], error);
    free(gravities);
    free(order);
    return status;
}

/* Appends the batch's predictions to `all`. */
static kith_status review_batch(reviewing *r, const kith_model *model,
                                const kith_calibration *calibration, const kith_subset *batch,
                                kith_job *job, kith_predictions *all, kith_error *error)
{
    bool explains = r->options.n_mistakes > 0;
    kith_predictions predicted;
    kith_bounds bounds = {0};
    kith_status status =
        calibration->n_rows
            ? kith_model_bound_subset(model, calibration, batch, explains, job, &predicted, &bounds,
                                      error)
            : kith_model_predict_subset(model, batch, explains, job, &predicted, error);
    if (status)
        return status;
    for (size_t i = 0; i < predicted.n_rows; i++, all->n_rows++) {
        size_t row = batch->rows[i];
        r->is_scored[row] = true;
        if (predicted.classes)
            all->classes[all->n_rows] = r->out->predicted_classes[row] = predicted.classes[i];
        else
            all->values[all->n_rows] = r->out->predicted_values[row] = predicted.values[i];
    }
    all->n_outside += predicted.n_outside;
    all->n_repeats += predicted.n_repeats;
    if (calibration->n_rows)
        score_bounds(r, batch, &bounds, model->training.dataset->n_classes);
    if (explains)
        status = find_mistakes(r, model, batch, &predicted, error);
    kith_predictions_free(&predicted);
    kith_bounds_free(&bounds);
    return status;
}

static kith_status review_held(void *context, const kith_model *model, const kith_subset *held,
                               kith_job *job, kith_predictions *predictions, kith_error *error)
{
    reviewing *r = context;
    const kith_dataset *training = model->training.dataset;
    size_t n = held->matrix.n_rows, *rows = held->rows ? held->rows : r->out->rows;
    *predictions = (kith_predictions){0};
    if (!kith_predictions_allocate(training, n, false, predictions))
        return kith_dataset_no_memory(training, error);
    kith_calibration calibration = {0};
    kith_status status = KITH_OK;
    if (r->options.level != 0)
        status = kith_model_calibrate(model, r->options.level, &calibration, error);
    size_t most = kith_max(BATCH_VALUES / kith_max(training->n_classes, 1), MIN_BATCH_ROWS);
    for (size_t first = 0; !status && first < n; first += most) {
        kith_subset batch = {
            .dataset = held->dataset,
            .rows = rows + first,
            .matrix = kith_matrix_slice(&held->matrix, first, kith_min(most, n - first))};
        status = review_batch(r, model, &calibration, &batch, job, predictions, error);
    }
    return status;
}

static kith_status start(reviewing *r, const kith_dataset *dataset,
                         const kith_review_options *options, kith_review *out, kith_error *error)
{
    size_t n = dataset->n_rows;
    *r = (reviewing){.dataset = dataset, .out = out};
    if (options)
        r->options = *options;
    r->options.n_mistakes = kith_min(r->options.n_mistakes, n);
    r->is_scored = kith_allocate_zeroed(n, sizeof *r->is_scored);
    r->gravities = kith_allocate(r->options.n_mistakes, sizeof *r->gravities);
    *out = (kith_review){.rows = kith_allocate(n, sizeof *out->rows),
                         .mistakes = kith_allocate(r->options.n_mistakes, sizeof *out->mistakes)};
    if (dataset->classes) {
        out->true_classes = kith_allocate(n, sizeof(int32_t));
        out->predicted_classes = kith_allocate(n, sizeof(int32_t));
    } else {
        out->true_values = kith_allocate(n, sizeof(double));
        out->predicted_values = kith_allocate(n, sizeof(double));
    }
    if (!r->is_scored || !r->gravities || !out->rows || !out->mistakes ||
        !(out->true_classes ? !!out->predicted_classes : out->true_values && out->predicted_values))
        return kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; row < n; row++)
        out->rows[row] = row;
    return KITH_OK;
}

static kith_status finish(reviewing *r, kith_status status)
{
    kith_review *out = r->out;
    for (size_t row = 0; !status && row < r->dataset->n_rows; row++) {
        if (!r->is_scored[row])
            continue;
        size_t i = out->n_rows++;
        out->rows[i] = kith_dataset_table_row(r->dataset, row);
        if (out->true_classes) {
            out->true_classes[i] = r->dataset->classes[row];
            out->predicted_classes[i] = out->predicted_classes[row];
        } else {
            out->true_values[i] = r->dataset->values[row];
            out->predicted_values[i] = out->predicted_values[row];
        }
    }
    if (r->options.level != 0) {
        double n = out->coverage.n_scored ? (double)out->coverage.n_scored : NAN;
        out->coverage.level = r->options.level;
        out->coverage.coverage = (double)out->coverage.n_covered / n;
        out->coverage.mean_width = r->total_width / n;
    }
    free(r->is_scored);
    free(r->gravities);
    if (status)
        kith_review_free(out);
    return status;
}

kith_status kith_model_review(const kith_model *model, const kith_dataset *test,
                              const kith_review_options *options, kith_evaluation *evaluation,
                              kith_review *review, kith_error *error)
{
    *evaluation = (kith_evaluation){0};
    reviewing r;
    kith_status status = start(&r, test, options, review, error);
    if (!status)
        status =
            kith_model_examine(model, test, (kith_examiner){review_held, &r}, evaluation, error);
    return finish(&r, status);
}

kith_status kith_dataset_review(const kith_dataset *dataset,
                                const kith_model_options *model_options, const kith_split *split,
                                const kith_review_options *options, kith_evaluation *evaluation,
                                kith_review *review, kith_error *error)
{
    *evaluation = (kith_evaluation){0};
    reviewing r;
    kith_status status = start(&r, dataset, options, review, error);
    if (!status)
        status = kith_dataset_examine(dataset, model_options, split,
                                      (kith_examiner){review_held, &r}, evaluation, error);
    return finish(&r, status);
}

void kith_review_free(kith_review *review)
{
    if (!review)
        return;
    for (size_t i = 0; i < review->n_mistakes; i++)
        kith_explanation_free(&review->mistakes[i]);
    free(review->mistakes);
    free(review->rows);
    free(review->true_classes);
    free(review->predicted_classes);
    free(review->true_values);
    free(review->predicted_values);
    *review = (kith_review){0};
}
