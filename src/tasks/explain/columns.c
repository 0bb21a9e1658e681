/* A query beside its neighbours, column by column. */
#include <math.h>

#include "base/memory.h"
#include "tasks/explain/explain.h"

typedef struct {
    const kith_model *model;
    const kith_queries *query;
    kith_explanation *out;
    kith_arena *memory; /* of that */
    /* One item a feature. */
    double *shares;      /* of one neighbour's distance */
    double *mean_shares; /* NaN for those that are not to be listed */
    size_t *order;       /* by descending mean share */
} comparison;

/* Each word's share goes to its text. */
static kith_status share_by_words(const kith_queries *query, size_t row, double *shares,
                                  kith_error *error)
{
    const kith_model *model = query->model;
    const size_t *starts = model->rows.vocabulary->starts;
    KITH_SCOPED_BLOCK double *by_word = kith_allocate(model->points.n_columns, sizeof *by_word);
    if (!by_word)
        return kith_fail_memory(error, "for %zu words", model->points.n_columns);
    KITH_TRY(
        kith_column_shares(&model->space, &query->points, 0, &model->points, row, by_word, error));
    for (size_t j = 0; j < model->rows.matrix.n_columns; j++) {
        shares[j] = 0;
        for (size_t word = starts[j]; word < starts[j + 1]; word++)
            shares[j] += by_word[word];
    }
    return KITH_OK;
}

kith_status kith_feature_shares(const kith_queries *query, size_t row, double *shares,
                                kith_error *error)
{
    const kith_model *model = query->model;
    const size_t n = model->rows.matrix.n_columns;
    if (kith_transforms_find(&model->transforms, &kith_words_alone))
        return share_by_words(query, row, shares, error);
    if (!kith_model_learned(model))
        return kith_column_shares(&model->space, &query->points, 0, &model->points, row, shares,
                                  error);
    KITH_TRY(kith_learned_attribute(kith_model_learned(model), &query->rows, 0, &model->rows, row,
                                    shares, error));
    double total = 0;
    for (size_t j = 0; j < n; j++)
        total += shares[j];
    for (size_t j = 0; total > 0 && j < n; j++)
        shares[j] /= total;
    return KITH_OK;
}

static kith_status find_shares(comparison *self, size_t neighbour, kith_error *error)
{
    return kith_feature_shares(self->query, self->out->neighbours[neighbour].name.row, self->shares,
                               error);
}

/* Points and sparse rows have no cells in a table, so their values are spelled out. */
kith_explained_cell kith_read_cell(const kith_rows *rows, size_t row, size_t feature,
                                   kith_arena *memory)
{
    const kith_column_map *columns = &rows->columns;
    double value = kith_matrix_value(&rows->matrix, row, feature);
    char buffer[KITH_CELL_BYTES];
    const char *text =
        columns->table && feature < columns->n_features && !kith_matrix_is_sparse(&rows->matrix)
            ? kith_table_text(columns->table, kith_rows_table_row(rows, row),
                              columns->features[feature], buffer)
            : kith_number_spell((kith_number){value, KITH_STYLE_MEASUREMENT}, buffer);
    return (kith_explained_cell){.text = kith_arena_text(memory, text), .is_imputed = isnan(value)};
}

static kith_explained_column describe_column(const comparison *self, size_t feature)
{
    const kith_model *model = self->model;
    char buffer[KITH_NAME_BYTES];
    const char *name =
        kith_arena_text(self->memory, kith_model_feature_name(model, feature, buffer));
    return (kith_explained_column){
        .column = kith_model_feature_column(model, feature),
        .name = name,
        .is_category = model->rows.is_category && model->rows.is_category[feature],
        .is_text = kith_rows_count_words(&model->rows, feature) > 0,
        .imputed = kith_model_imputed_value(model, feature),
        .share = self->mean_shares[feature],
        .query = kith_read_cell(&self->query->rows, 0, feature, self->memory)};
}

static void zero_stored_columns(const kith_matrix *rows, size_t row, double *values)
{
    kith_stored_row stored = kith_matrix_stored(rows, row);
    for (size_t i = 0; i < stored.n; i++)
        values[kith_stored_column(stored, i)] = 0;
}

static kith_status average_shares(comparison *self, kith_error *error)
{
    const kith_explanation *out = self->out;
    double *means = self->mean_shares;
    for (size_t j = 0; j < out->n_features; j++)
        means[j] = NAN;
    zero_stored_columns(&self->query->rows.matrix, 0, means);
    for (size_t i = 0; i < out->n_neighbours; i++)
        zero_stored_columns(&self->model->rows.matrix, out->neighbours[i].name.row, means);

    size_t n_differing = 0;
    for (size_t i = 0; i < out->n_neighbours; i++) {
        KITH_TRY(find_shares(self, i, error));
        bool differs = false;
        for (size_t j = 0; j < out->n_features; j++) {
            means[j] += self->shares[j];
            differs |= self->shares[j] > 0;
        }
        n_differing += differs;
    }
    for (size_t j = 0; n_differing && j < out->n_features; j++)
        means[j] /= (double)n_differing;
    return KITH_OK;
}

static kith_status list_columns(comparison *self, size_t max_columns, kith_error *error)
{
    kith_explanation *out = self->out;
    KITH_TRY(average_shares(self, error));
    KITH_TRY(kith_rank_scores(self->mean_shares, NULL, out->n_features, self->order, error));

    size_t most = max_columns ? kith_min(max_columns, out->n_features) : out->n_features;
    while (out->n_columns < most && !isnan(self->mean_shares[self->order[out->n_columns]]))
        out->n_columns++;
    out->columns = kith_arena_take(self->memory, out->n_columns, sizeof *out->columns);
    if (!out->columns)
        return kith_fail_memory(error, "for %zu columns", out->n_columns);
    for (size_t j = 0; j < out->n_columns; j++)
        out->columns[j] = describe_column(self, self->order[j]);
    return KITH_OK;
}

static kith_status list_cells(comparison *self, size_t i, kith_error *error)
{
    kith_explained_neighbour *neighbour = &self->out->neighbours[i];
    const size_t n_columns = self->out->n_columns;
    neighbour->cells = kith_arena_take(self->memory, n_columns, sizeof *neighbour->cells);
    if (!neighbour->cells)
        return kith_fail_memory(error, "for %zu columns", n_columns);
    KITH_TRY(find_shares(self, i, error));
    for (size_t j = 0; j < n_columns; j++) {
        neighbour->cells[j] =
            kith_read_cell(&self->model->rows, neighbour->name.row, self->order[j], self->memory);
        neighbour->cells[j].share = self->shares[self->order[j]];
    }
    for (size_t j = n_columns; j < self->out->n_features; j++)
        neighbour->other_share += self->shares[self->order[j]];
    return KITH_OK;
}

kith_status kith_explain_columns(const kith_queries *query, size_t max_columns,
                                 kith_explanation *explanation, kith_error *error)
{
    const size_t n_features = explanation->n_features;
    comparison self = {query->model, query, explanation, .memory = kith_result_arena(explanation)};
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    self.shares = kith_arena_take(&scratch, n_features, sizeof *self.shares);
    self.mean_shares = kith_arena_take(&scratch, n_features, sizeof *self.mean_shares);
    self.order = kith_arena_take(&scratch, n_features, sizeof *self.order);
    if (scratch.failed)
        return kith_fail_memory(error, "for %zu columns", n_features);
    KITH_TRY(list_columns(&self, max_columns, error));
    for (size_t i = 0; i < explanation->n_neighbours; i++)
        KITH_TRY(list_cells(&self, i, error));
    return KITH_OK;
}
