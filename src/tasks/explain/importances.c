/* What a learned space makes of each column: how much it moves the scores, and its curve, which is
 * the partial dependence (Friedman, 2001) of a score on it. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "table/infer/formats.h"
#include "tasks/explain/explain.h"

enum {
    /* Rows of a sample. A wide table gets fewer, so that the terms read stay within a budget. */
    MIN_PAIRS = 256,
    MAX_PAIRS = 2048,
    PAIR_BUDGET = 1 << 19,
    MIN_AVERAGED = 16,
    MAX_AVERAGED = 128,
    CURVE_BUDGET = 1 << 15,

    MAX_EFFECTS = 24, /* of one curve: all knots, or so many levels */
    DAY_SECONDS = 24 * 60 * 60,
};

typedef struct {
    const kith_model *model;
    const kith_learned_space *space;
    kith_job job;
    size_t n_pairs, sample[2 * MAX_PAIRS];
    double *masses; /* of each slot, in the sample */
    kith_arena scratch;
    kith_arena *memory; /* the result's */
} importance_work;

/* An input's mean scores at each of its first slots, against their mean over the rows. */
typedef struct {
    size_t n_slots;
    double scores[MAX_EFFECTS * KITH_MAX_SCORES];
    double spreads_sq[KITH_MAX_SCORES]; /* of each score, over the rows */
} dependence;

static size_t clamp(size_t n, size_t least, size_t most)
{
    return kith_min(kith_max(n, least), most);
}

static kith_status check_cancelled(importance_work *self, kith_error *error)
{
    return kith_job_continues(&self->job)
               ? KITH_OK
               : kith_fail(error, KITH_ERR_CANCELLED, "measuring the columns was cancelled");
}

/* Draws the sample. Writes each feature's share of what moves the scores between its pairs. That
 * follows the predictions more closely than its share of the distance, in which a column that is
 * finely resolved takes more than it decides. */
static kith_status measure_pairs(importance_work *self, double *importances, kith_error *error)
{
    const kith_learned_space *space = self->space;
    const kith_rows *rows = &self->model->rows;
    const size_t n_features = rows->matrix.n_columns;
    double *parts = kith_arena_take(&self->scratch, n_features, sizeof *parts);
    kith_term *terms = kith_arena_take(&self->scratch, space->n_terms, sizeof *terms);
    self->masses = kith_arena_zeroed(&self->scratch, space->n_slots, sizeof *self->masses);
    if (self->scratch.failed)
        return kith_fail_memory(error, "for %zu columns", n_features);
    kith_random random = {self->model->applied.seed};
    self->n_pairs = clamp(PAIR_BUDGET / space->n_terms, MIN_PAIRS, MAX_PAIRS);
    for (size_t i = 0; i < 2 * self->n_pairs; i++) {
        self->sample[i] = kith_random_below(&random, rows->matrix.n_rows);
        kith_learned_encode(space, rows, self->sample[i], terms);
        for (size_t t = 0; t < space->n_terms; t++)
            self->masses[terms[t].slot] += terms[t].weight;
    }
    double total = 0;
    for (const size_t *pair = self->sample; pair < self->sample + 2 * self->n_pairs; pair += 2) {
        KITH_TRY(kith_learned_trace(space, rows, pair[0], pair[1], parts, error));
        for (size_t j = 0; j < n_features; j++) {
            importances[j] += fabs(parts[j]);
            total += fabs(parts[j]);
        }
    }
    for (size_t j = 0; total > 0 && j < n_features; j++)
        importances[j] /= total;
    return KITH_OK;
}

static kith_status find_dependence(const importance_work *self, const kith_learned_input *input,
                                   dependence *out, kith_error *error)
{
    const size_t n_scores = self->space->n_scores, n = kith_min(input->n_slots, MAX_EFFECTS);
    const size_t n_averaged =
        clamp(CURVE_BUDGET / self->space->n_terms, MIN_AVERAGED, MAX_AVERAGED);
    *out = (dependence){.n_slots = n};
    KITH_TRY(kith_learned_effects(self->space, input, n, &self->model->rows, self->sample,
                                  n_averaged, out->scores, error));
    /* To raise the scores of all classes changes nothing. */
    for (double *own = out->scores; n_scores > 1 && own < out->scores + n * n_scores;
         own += n_scores) {
        double mean = 0;
        for (size_t s = 0; s < n_scores; s++)
            mean += own[s] / (double)n_scores;
        for (size_t s = 0; s < n_scores; s++)
            own[s] -= mean;
    }
    /* Half a row more for each, as the sample may have missed them all. */
    double weights[MAX_EFFECTS], total = 0;
    for (size_t i = 0; i < n; i++)
        total += weights[i] = self->masses[input->first_slot + i] + 0.5;
    for (size_t s = 0; s < n_scores; s++) {
        double mean = 0;
        for (size_t i = 0; i < n; i++)
            mean += weights[i] / total * out->scores[i * n_scores + s];
        for (size_t i = 0; i < n; i++) {
            const double effect = out->scores[i * n_scores + s] -= mean;
            out->spreads_sq[s] += weights[i] / total * effect * effect;
        }
    }
    return KITH_OK;
}

/* Names the class whose score varies most, and returns that score. SIZE_MAX if none has a class. */
static size_t pick_score(const importance_work *self, const dependence *found,
                         kith_column_importance *out)
{
    const kith_targets *targets = &self->model->rows.targets;
    size_t best = targets->values ? 0 : SIZE_MAX;
    for (size_t s = 0; targets->classes && s < self->space->n_scores; s++)
        if ((size_t)self->space->score_classes[s] < targets->n_classes &&
            (best == SIZE_MAX || found->spreads_sq[s] > found->spreads_sq[best])) {
            best = s;
            out->class_number = self->space->score_classes[s];
        }
    if (out->class_number != KITH_NO_CLASS)
        out->class_name =
            kith_name_class(&(kith_namer){self->model, .memory = self->memory}, out->class_number);
    return best;
}

static double effect_at(const importance_work *self, const dependence *found, size_t slot,
                        size_t score)
{
    const double unit = self->model->rows.targets.values ? self->space->target_spread : 1;
    return score == SIZE_MAX ? NAN : unit * found->scores[slot * self->space->n_scores + score];
}

/* A knot was cut to a few bits. This is the number of fewest digits that is about as near it as
 * the value that it came from. */
static double round_knot(double knot, double gap)
{
    for (int n_digits = 1; n_digits < 17; n_digits++) {
        char text[KITH_NUMBER_BYTES];
        (void)snprintf(text, sizeof text, "%.*g", n_digits, knot);
        const double rounded = strtod(text, NULL);
        if (fabs(rounded - knot) <= gap / 24)
            return rounded;
    }
    return knot;
}

static kith_effect describe_knot(const importance_work *self, const kith_learned_input *input,
                                 size_t slot, bool is_date)
{
    const double *knots = self->space->knots + input->first_slot;
    const float *places = self->space->places + input->first_slot;
    const double gap = fmin(slot > 0 ? knots[slot] - knots[slot - 1] : INFINITY,
                            slot + 1 < input->n_slots ? knots[slot + 1] - knots[slot] : INFINITY);
    const double unit = gap > 0.9 * DAY_SECONDS ? DAY_SECONDS : gap > 60 ? 60 : 1;
    const double moment = round(knots[slot] / unit) * unit;
    char text[KITH_NUMBER_BYTES + KITH_DATE_BYTES];
    kith_effect knot = {.place = places[slot] - places[0]};
    if (is_date && kith_date_can_spell(moment)) {
        knot.value = moment;
        text[kith_date_spell(moment, text).n_bytes] = '\0';
    } else {
        knot.value = round_knot(knots[slot], fmin(gap, DBL_MAX));
        kith_number_shortest(knot.value, text);
    }
    knot.text = kith_arena_text(self->memory, text);
    return knot;
}

/* A slot whose rows were all removed has no level any more. */
static kith_status list_levels(const importance_work *self, const kith_learned_input *input,
                               const dependence *found, size_t score, kith_column_importance *out,
                               kith_error *error)
{
    const char *names[MAX_EFFECTS] = {NULL};
    double effects[MAX_EFFECTS];
    size_t order[MAX_EFFECTS];
    for (size_t code = 0; code < input->n_codes; code++)
        if ((size_t)input->slots[code] < found->n_slots)
            names[input->slots[code]] =
                kith_schema_level_name(self->model->schema, input->feature, code);
    for (size_t slot = 0; slot < found->n_slots; slot++)
        effects[slot] = effect_at(self, found, slot, score);
    KITH_TRY(kith_rank_scores(effects, NULL, found->n_slots, order, error));
    for (const size_t *slot = order; slot < order + found->n_slots; slot++)
        if (names[*slot])
            out->effects[out->n_effects++] = (kith_effect){
                kith_arena_text(self->memory, names[*slot]), NAN, NAN, effects[*slot]};
    return KITH_OK;
}

/* A feature may have an input for its values, and one for its gaps. */
static kith_status trace_curve(const importance_work *self, size_t feature,
                               kith_column_importance *out, kith_error *error)
{
    const kith_learned_input *input = NULL;
    dependence values = {0}, gaps = {0};
    for (size_t i = 0; i < self->space->n_inputs; i++) {
        const kith_learned_input *own = &self->space->inputs[i];
        if (own->feature != feature || own->kind == KITH_INPUT_TEXT || own->n_slots == 0)
            continue;
        input = own->kind == KITH_INPUT_GAP ? input : own;
        KITH_TRY(find_dependence(self, own, own == input ? &values : &gaps, error));
    }
    if (!input && !gaps.n_slots)
        return KITH_OK;
    for (size_t s = 0; s < self->space->n_scores; s++)
        values.spreads_sq[s] += gaps.spreads_sq[s];
    const size_t score = pick_score(self, &values, out);
    if (gaps.n_slots)
        out->missing_effect = effect_at(self, &gaps, 1, score) - effect_at(self, &gaps, 0, score);

    out->effects = kith_arena_take(self->memory, values.n_slots, sizeof *out->effects);
    if (!out->effects)
        return kith_fail_memory(error, "for a curve");
    if (input && input->kind == KITH_INPUT_CATEGORY)
        return list_levels(self, input, &values, score, out, error);
    for (size_t slot = 0; input && slot < values.n_slots; slot++, out->n_effects++) {
        out->effects[slot] = describe_knot(self, input, slot, out->is_date);
        out->effects[slot].effect = effect_at(self, &values, slot, score);
    }
    return KITH_OK;
}

static kith_column_importance describe_feature(const importance_work *self, size_t feature,
                                               double importance)
{
    char buffer[KITH_NAME_BYTES];
    const size_t column = kith_model_feature_column(self->model, feature);
    const kith_table_info *head = kith_table_describe(self->model->schema->head);
    const bool is_as_given = !self->model->shrinkage.holds_points && column < head->n_columns;
    return (kith_column_importance){
        .column = column,
        .name =
            kith_arena_text(self->memory, kith_model_feature_name(self->model, feature, buffer)),
        .role = is_as_given ? self->model->schema->roles[column] : KITH_ROLE_NUMBER,
        .is_date = is_as_given && head->columns[column].date_format,
        .importance = importance,
        .missing_effect = NAN,
        .class_number = KITH_NO_CLASS};
}

static kith_status measure_columns(importance_work *self, size_t max_curves, kith_importances *out,
                                   kith_error *error)
{
    const size_t n = self->model->rows.matrix.n_columns;
    double *importances = kith_arena_zeroed(&self->scratch, n, sizeof *importances);
    size_t *order = kith_arena_take(&self->scratch, n, sizeof *order);
    out->columns = kith_arena_take(self->memory, n, sizeof *out->columns);
    if (self->scratch.failed || !out->columns)
        return kith_fail_memory(error, "for %zu columns", n);
    KITH_TRY(measure_pairs(self, importances, error));
    KITH_TRY(kith_rank_scores(importances, NULL, n, order, error));
    for (size_t i = 0; i < n; i++, out->n_columns++) {
        out->columns[i] = describe_feature(self, order[i], importances[order[i]]);
        if (i < max_curves)
            KITH_TRY(trace_curve(self, order[i], &out->columns[i], error));
        kith_job_advance(&self->job, 1);
        KITH_TRY(check_cancelled(self, error));
    }
    return self->memory->failed ? kith_fail_memory(error, "for %zu columns", n) : KITH_OK;
}

kith_status kith_model_importances(const kith_model *model, size_t max_curves, const kith_run *run,
                                   kith_importances **importances, kith_error *error)
{
    *importances = NULL;
    if (!model->is_fitted)
        return kith_model_check_indexed(model, error);
    KITH_TRY(kith_model_check_committed(model, error));
    KITH_SCOPED_RESULT kith_importances *out = kith_result_create(sizeof *out);
    if (!out)
        return kith_fail_memory(error, "for importances");
    out->task = model->schema->task;
    importance_work self = {model, kith_model_learned(model), .memory = kith_result_arena(out)};
    kith_job_start(&self.job, run, model->rows.matrix.n_columns);
    const kith_status status =
        self.space ? measure_columns(&self, max_curves, out, error) : KITH_OK;
    kith_arena_release(&self.scratch);
    *importances = status ? NULL : kith_steal(&out);
    return status;
}
