#include "output/results/results.h"

#include <math.h>

/* Leaves its object open. */
static void begin_cell(json_writer *json, const kith_explained_cell *cell)
{
    json_open(json, NULL, '{');
    json_text(json, "value", cell->text);
    json_flag(json, "filled", cell->is_imputed);
}

static void write_columns(json_writer *json, const kith_explanation *why)
{
    json_open(json, "columns", '[');
    for (size_t c = 0; c < why->n_columns; c++) {
        const kith_explained_column *column = &why->columns[c];
        begin_cell(json, &column->query);
        json_text(json, "name", column->name);
        json_number(json, "share", column->share);
        json_number(json, "fill", column->is_category ? NAN : column->imputed);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_contributions(json_writer *json, const kith_explanation *why)
{
    json_number(json, "baseline", why->baseline);
    json_open(json, "contributions", '[');
    for (size_t i = 0; i < why->n_contributions; i++) {
        begin_cell(json, &why->contributions[i].query);
        json_text(json, "name", why->contributions[i].name);
        json_number(json, "contribution", why->contributions[i].amount);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "other_contribution", why->n_contributions ? why->other_contribution : NAN);
}

static void write_neighbour(json_writer *json, const explained_query *self,
                            const kith_explained_neighbour *neighbour)
{
    json_open_row(json, &neighbour->name, self->is_of_model_file);
    json_number(json, "distance", neighbour->distance);
    json_number(json, "vote_share", neighbour->vote_share);
    json_open(json, "cells", '[');
    for (size_t c = 0; c < self->why->n_columns; c++) {
        begin_cell(json, &neighbour->cells[c]);
        json_number(json, "share", neighbour->cells[c].share);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_vote(json_writer *json, const kith_explanation *why)
{
    json_text(json, "prediction", why->predicted_name);
    json_number(json, "probability", why->probability);
    json_flag(json, "tied", why->is_tied);
    json_open(json, "votes", '[');
    for (size_t i = 0; i < why->n_votes; i++) {
        json_open(json, NULL, '{');
        json_text(json, "class", why->votes[i].name);
        json_count(json, "n_neighbors", why->votes[i].n_neighbours);
        json_number(json, "share", why->votes[i].share);
        json_number(json, "probability", why->votes[i].probability);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void explanation_write_json(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    json_writer json = json_begin(out);
    json_task(&json, self->model.task);
    json_parameters(&json, &self->model.applied, self->model.task);
    json_count(&json, "row", why->query.row + 1);
    json_text(&json, "id", why->query.id);
    if (self->model.task == KITH_CLASSIFY)
        write_vote(&json, why);
    else
        json_number(&json, "prediction", why->predicted_value);
    json_flag(&json, "is_outside", why->is_outside);
    if (self->model.applied.reject > 0)
        json_flag(&json, "is_rejected", why->is_rejected);
    json_flag(&json, "projected", why->is_projected);
    json_shrinkage(&json, &self->model.shrinkage);
    json_count(&json, "n_filled", why->n_imputed);
    json_count(&json, "n_voters", why->n_voters);
    json_number(&json, "n_effective", why->n_effective);
    write_contributions(&json, why);
    write_columns(&json, why);
    json_open(&json, "neighbors", '[');
    for (size_t i = 0; i < why->n_neighbours; i++)
        write_neighbour(&json, self, &why->neighbours[i]);
    json_close(&json, ']');
    json_end(&json);
}
