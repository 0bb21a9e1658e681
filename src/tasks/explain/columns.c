/* A query beside its neighbours: column by column, and on a map. */
#include "base/memory.h"
#include "table/number.h"
#include "tasks/explain/explainer.h"

#include <stdio.h>

typedef struct {
    kith_inquiry *q;
    kith_space space;
    kith_matrix placed; /* the query, as the index sees it */
    kith_arena scratch;
    double *shares;   /* of one neighbour, for each feature */
    size_t *features; /* in the order of the explanation's columns */
} comparison;

static kith_status share_out(comparison *c, size_t neighbour, kith_error *error)
{
    return kith_column_shares(&c->space, &c->placed, 0, &c->q->model->rows,
                              (size_t)c->q->list.rows[neighbour], c->shares, error);
}

static double value_at(const kith_matrix *rows, size_t row, size_t feature)
{
    kith_cells cells = kith_rows_cells(rows, row);
    if (!cells.columns)
        return feature < cells.n ? kith_cells_value(cells, feature) : 0;
    size_t low = 0;
    for (size_t end = cells.n; low < end;) {
        size_t middle = low + (end - low) / 2;
        if (kith_cells_column(cells, middle) < feature)
            low = middle + 1;
        else
            end = middle;
    }
    return low < cells.n && kith_cells_column(cells, low) == feature ? kith_cells_value(cells, low)
                                                                     : 0;
}

/* Not every feature has a cell in a file: components do not, nor what a narrow LIBSVM file lacks.
 */
static kith_explained_cell read_cell(const kith_subset *subset, size_t row, size_t feature,
                                     kith_pool *pool)
{
    const kith_dataset *dataset = subset->dataset;
    double value = value_at(&subset->matrix, row, feature);
    char buffer[KITH_CELL_BYTES];
    const char *text =
        feature < dataset->n_features && !kith_matrix_is_sparse(&subset->matrix)
            ? kith_table_text(dataset->table, kith_subset_table_row(subset, row),
                              dataset->features[feature].column, buffer)
            : kith_number_spell((kith_number){value, KITH_STYLE_MEASUREMENT}, buffer);
    return (kith_explained_cell){.text = kith_pool_text(pool, text), .is_filled = isnan(value)};
}

static kith_explained_column describe_column(kith_inquiry *q, size_t feature, double share)
{
    const kith_dataset *training = q->model->training.dataset;
    const kith_table_info *table = kith_table_describe(training->table);
    bool is_known = feature < training->n_features; /* a sparse query may have more */
    size_t column = is_known ? training->features[feature].column
                             : table->n_columns + feature - training->n_features;
    const char *name = is_known ? table->columns[column].name : NULL;
    char buffer[KITH_CELL_BYTES];
    if (table->format == KITH_FORMAT_LIBSVM)
        snprintf(buffer, sizeof buffer, "index %zu", column - table->is_zero_based);
    else
        snprintf(buffer, sizeof buffer, "column %zu", column + 1);
    return (kith_explained_column){.column = column,
                                   .name = kith_pool_text(&q->pool, name && *name ? name : buffer),
                                   .is_category =
                                       is_known && training->features[feature].is_category,
                                   .fill = q->model->scaling.means[feature],
                                   .share = share,
                                   .query = read_cell(&q->query, 0, feature, &q->pool)};
}

static void enter_columns(kith_cells cells, double *totals)
{
    for (size_t i = 0; i < cells.n; i++)
        totals[kith_cells_column(cells, i)] = 0;
}

/* Writes each feature's mean share, or NaN if it is not to be listed. */
static kith_status average_shares(comparison *c, double *means, kith_error *error)
{
    const kith_inquiry *q = c->q;
    size_t n_features = q->out->n_features, n_differing = 0;
    for (size_t j = 0; j < n_features; j++)
        means[j] = NAN;
    enter_columns(kith_rows_cells(&c->placed, 0), means);
    for (size_t i = 0; i < q->out->n_neighbours; i++)
        enter_columns(kith_rows_cells(&q->model->rows, (size_t)q->list.rows[i]), means);
    for (size_t i = 0; i < q->out->n_neighbours; i++) {
        kith_status status = share_out(c, i, error);
        if (status)
            return status;
        bool differs = false;
        for (size_t j = 0; j < n_features; j++) {
            means[j] += c->shares[j];
            differs |= c->shares[j] > 0;
        }
        n_differing += differs;
    }
    for (size_t j = 0; n_differing && j < n_features; j++)
        means[j] /= (double)n_differing;
    return KITH_OK;
}

static kith_status list_columns(comparison *c, size_t max_columns, kith_error *error)
{
    kith_inquiry *q = c->q;
    kith_explanation *out = q->out;
    double *means = kith_arena_take(&c->scratch, out->n_features, sizeof *means);
    c->shares = kith_arena_take(&c->scratch, out->n_features, sizeof *c->shares);
    c->features = kith_arena_take(&c->scratch, out->n_features, sizeof *c->features);
    if (c->scratch.failed)
        return kith_dataset_no_memory(q->query.dataset, error);
    kith_status status = average_shares(c, means, error);
    if (status || (status = kith_rank_scores(means, NULL, out->n_features, c->features, error)))
        return status;

    size_t most = max_columns ? kith_min(max_columns, out->n_features) : out->n_features;
    while (out->n_columns < most && !isnan(means[c->features[out->n_columns]]))
        out->n_columns++;
    if (!(out->columns = kith_pool_take(&q->pool, out->n_columns, sizeof *out->columns)))
        return kith_dataset_no_memory(q->query.dataset, error);
    for (size_t j = 0; j < out->n_columns; j++)
        out->columns[j] = describe_column(q, c->features[j], means[c->features[j]]);
    return KITH_OK;
}

static kith_status list_cells(comparison *c, size_t i, kith_error *error)
{
    kith_inquiry *q = c->q;
    kith_explained_neighbour *neighbour = &q->out->neighbours[i];
    size_t n_columns = q->out->n_columns;
    if (!(neighbour->cells = kith_pool_take(&q->pool, n_columns, sizeof *neighbour->cells)))
        return kith_dataset_no_memory(q->query.dataset, error);
    kith_status status = share_out(c, i, error);
    if (status)
        return status;
    for (size_t j = 0; j < n_columns; j++) {
        neighbour->cells[j] =
            read_cell(&q->model->training, (size_t)q->list.rows[i], c->features[j], &q->pool);
        neighbour->cells[j].share = c->shares[c->features[j]];
    }
    for (size_t j = n_columns; j < q->out->n_features; j++)
        neighbour->other_share += c->shares[c->features[j]];
    return KITH_OK;
}

/* Searches the first n neighbours among themselves, for all n. */
static kith_status measure_pairs(const comparison *c, size_t n, int64_t *order, double *distances,
                                 kith_error *error)
{
    size_t rows[KITH_MAX_MAPPED];
    for (size_t i = 0; i < n; i++)
        rows[i] = (size_t)c->q->list.rows[i];
    kith_index_options options = {
        .space = c->space, .algorithm = KITH_BRUTE, .borrow = true, .run = {.n_threads = 1}};
    kith_matrix few;
    kith_index *index = NULL;
    kith_status status = kith_rows_gather(&c->q->model->rows, rows, n, &few)
                             ? kith_index_create(&few, &options, &index, error)
                             : kith_dataset_no_memory(c->q->query.dataset, error);
    if (!status)
        status = kith_index_search(index, &few, n, &(kith_search_options){.run = options.run},
                                   order, distances, error);
    kith_index_free(index);
    kith_rows_free(&few);
    return status;
}

static kith_status draw_map(comparison *c, kith_error *error)
{
    kith_explained_neighbour *neighbours = c->q->out->neighbours;
    size_t n = kith_min(c->q->out->n_neighbours, KITH_MAX_MAPPED), n_points = n + 1;
    int64_t *order = kith_arena_take(&c->scratch, n * n, sizeof *order);
    double *found = kith_arena_take(&c->scratch, n * n, sizeof *found);
    double *distances = kith_arena_take(&c->scratch, n_points * n_points, sizeof *distances);
    if (c->scratch.failed)
        return kith_dataset_no_memory(c->q->query.dataset, error);
    kith_status status = measure_pairs(c, n, order, found, error);
    if (status)
        return status;
    distances[0] = 0;
    for (size_t i = 0; i < n; i++) {
        double *own = distances + (i + 1) * n_points;
        own[0] = distances[i + 1] = neighbours[i].distance;
        for (size_t j = 0; j < n; j++)
            own[1 + order[i * n + j]] = found[i * n + j];
    }
    double places[2 * (KITH_MAX_MAPPED + 1)];
    status = kith_map_points(distances, n_points, places, error);
    for (size_t i = 0; !status && i < n; i++) {
        neighbours[i].x = places[2 * (i + 1)];
        neighbours[i].y = places[2 * (i + 1) + 1];
    }
    return status;
}

kith_status kith_inquiry_compare(kith_inquiry *inquiry, size_t max_columns, kith_error *error)
{
    const kith_model *model = inquiry->model;
    kith_explanation *out = inquiry->out;
    out->n_features = model->rows.n_columns;
    out->is_projected = kith_model_shrinkage(model).is_projected;
    kith_cells cells = kith_rows_cells(&inquiry->query.matrix, 0);
    for (size_t i = 0; i < cells.n; i++)
        out->n_filled += isnan(kith_cells_value(cells, i)) != 0;

    comparison c = {.q = inquiry, .space = kith_model_space(model)};
    void *memory;
    kith_status status = kith_model_place(model, &inquiry->query.matrix, &c.placed, &memory, error);
    if (!status)
        status = list_columns(&c, max_columns, error);
    for (size_t i = 0; !status && i < out->n_neighbours; i++)
        status = list_cells(&c, i, error);
    if (!status && out->n_neighbours)
        status = draw_map(&c, error);
    free(memory);
    kith_arena_release(&c.scratch);
    return status == KITH_ERR_DATA ? kith_model_blame_overflow(model, &inquiry->query, error)
                                   : status;
}
