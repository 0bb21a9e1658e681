/* When a space is learned unasked, and which texts it is given. */
#include <math.h>

#include "base/matrix.h"
#include "base/random.h"
#include "base/select.h"
#include "model/parameters.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

enum {
    /* docs/learned-space.md has the measurements behind these two. */
    MIN_ROWS = 100,
    MIN_ROWS_A_CLASS = 5,
    /* So many numbers, or that many of one range, may be pixels or an embedding. */
    MANY_COLUMNS = 128,
    MANY_ALIKE_COLUMNS = 48,
    SAMPLE_ROWS = 512,
};

/* Pixels and embeddings spread what they know over their columns. In a table, the best column says
 * many times more of the targets than most do, or than chance. */
static bool has_few_relevant(double *roots, size_t n_columns)
{
    kith_sort_doubles(roots, n_columns);
    const double best = roots[n_columns - 1], usual = roots[n_columns * 3 / 4];
    return best * best > 15 * fmax(usual * usual, 2.0 / SAMPLE_ROWS);
}

static kith_status is_table(const kith_model *model, bool *answer, kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const size_t n_columns = rows->matrix.n_columns, n = kith_min(rows->matrix.n_rows, SAMPLE_ROWS);
    *answer = rows->is_category || n_columns < MANY_ALIKE_COLUMNS;
    if (*answer || (n_columns >= MANY_COLUMNS && kith_schema_is_of_measurements(model->schema)))
        return KITH_OK;

    size_t list[SAMPLE_ROWS];
    kith_draw_rows(rows->matrix.n_rows, n, 0, list);
    KITH_SCOPED_ROWS sample = {0};
    KITH_TRY(kith_rows_take(rows, list, n, &sample, error));
    const kith_run one_thread = {.n_threads = 1};
    KITH_SCOPED(kith_fitting_end) kith_fitting fitting = {&sample, .run = &one_thread};
    kith_scale scale = KITH_SCALE_AUTO;
    KITH_TRY(kith_scale_resolve(&fitting, &scale, error));
    if ((*answer = scale != KITH_SCALE_NONE && n_columns < MANY_COLUMNS))
        return KITH_OK;

    double *roots = kith_arena_take(&fitting.memory, n_columns, sizeof *roots);
    for (size_t c = 0; roots && c < n_columns; c++)
        roots[c] = 1;
    kith_job job;
    kith_job_start(&job, &one_thread, 0);
    if (!roots || kith_weigh_by_relevance(&fitting, &job, roots))
        return kith_rows_fail_memory(rows, error);
    *answer = has_few_relevant(roots, n_columns);
    return KITH_OK;
}

static kith_status suits_learning(const kith_model *model, bool *suits, kith_error *error)
{
    const kith_rows *rows = &model->rows;
    *suits = false;
    if (kith_why_not_learnable(rows) || model->shrinkage.is_shrunken)
        return KITH_OK;
    if (rows->matrix.n_rows < kith_max(MIN_ROWS, MIN_ROWS_A_CLASS * rows->targets.n_classes))
        return KITH_OK;
    return is_table(model, suits, error);
}

kith_parameters kith_imply_space(const kith_model *model, const kith_parameters *given)
{
    kith_parameters parameters = *given;
    if (model->rows.vocabulary && !kith_model_is_of_texts(model) &&
        kith_rows_are_labelled(&model->rows) && given->scale == KITH_SCALE_AUTO &&
        kith_parameters_allow_manhattan(given))
        parameters.scale = KITH_SCALE_LEARNED;
    return parameters;
}

kith_status kith_choose_space(const kith_model *model, kith_parameters *parameters,
                              kith_error *error)
{
    bool learns = parameters->scale == KITH_SCALE_LEARNED;
    if (!learns && kith_model_is_of_texts(model)) {
        parameters->given |= KITH_GIVEN(KITH_SETTING_METRIC) | KITH_GIVEN(KITH_SETTING_SCALE);
        parameters->metric =
            parameters->metric == KITH_EUCLIDEAN ? KITH_COSINE : parameters->metric;
        parameters->scale = KITH_SCALE_NONE;
    } else if (!learns && model->rows.vocabulary) {
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_FREE_TEXT, .setting = KITH_SETTING_TEXT),
            "%s has text beside other features, which takes a learned space%s",
            kith_rows_source(&model->rows),
            kith_rows_are_labelled(&model->rows) ? ", with no other metric or scale"
                                                 : ": fit a model with labels first, and use that");
    } else if (!learns && kith_parameters_may_learn(parameters)) {
        KITH_TRY(suits_learning(model, &learns, error));
    }
    if (!learns)
        return KITH_OK;
    if (!(parameters->given & KITH_GIVEN(KITH_SETTING_WEIGHTING)))
        parameters->weighting = KITH_WEIGHTS_EXPONENTIAL;
    parameters->scale = KITH_SCALE_LEARNED;
    parameters->metric = KITH_MANHATTAN;
    const bool has_open_k = kith_parameters_open(parameters);
    parameters->given |= KITH_TUNABLE;
    /* Only exponential weights fade enough for a large k. Under others, k is left to be tuned. */
    if (has_open_k && parameters->weighting == KITH_WEIGHTS_EXPONENTIAL)
        parameters->k = kith_learned_k(&model->rows);
    else if (has_open_k)
        kith_parameters_reopen(parameters, KITH_GIVEN(KITH_SETTING_K));
    return KITH_OK;
}

/* A model of the table with all of its prose as texts. */
static kith_status screen_texts(kith_model *model, const kith_run *run, bool *is_useful,
                                kith_error *error)
{
    const kith_schema *schema = model->schema;
    if (!schema->has_texts || kith_schema_is_of_texts(schema))
        return KITH_OK;
    KITH_TRY(kith_relate(model, &model->rows, run, error));
    if (kith_why_not_learnable(&model->rows))
        return KITH_OK;
    KITH_SCOPED_BLOCK bool *by_feature = kith_allocate(schema->n_features, sizeof *by_feature);
    if (!by_feature)
        return kith_rows_fail_memory(&model->rows, error);
    KITH_TRY(kith_screen_texts(&model->rows, run, by_feature, error));
    for (size_t i = 0; i < schema->n_features; i++)
        is_useful[schema->features[i]] = by_feature[i];
    return KITH_OK;
}

kith_status kith_try_texts(const kith_table *table, const kith_schema_options *options,
                           bool **is_useful, kith_error *error)
{
    const size_t n_columns = kith_table_describe(table)->n_columns;
    size_t column = 0;
    while (column < n_columns && !kith_column_is_prose(table, column))
        column++;
    *is_useful = NULL;
    if (column == n_columns || options->text || options->for_search ||
        !kith_parameters_may_learn(options->parameters))
        return KITH_OK;
    if (!(*is_useful = kith_allocate(n_columns, sizeof **is_useful)))
        return kith_fail_memory(error, "for %zu columns", n_columns);
    memset(*is_useful, true, n_columns);
    kith_schema_options silent = *options;
    silent.diagnostics = NULL;
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_model_from_table(table, &silent, (kith_trial_roles){.is_useful_text = *is_useful},
                                   &model, error));
    memset(*is_useful, false, n_columns);
    return screen_texts(model, &options->run, *is_useful, error);
}
