#include "explain.h"
#include "names.h"
#include "shrink/shrinkage.h"
#include "summary.h"

static json_t *cell_json(const kith_explained_cell *cell)
{
    json_t *object = json_object();
    json_put(object, "value", json_text(cell->text));
    json_put(object, "filled", json_boolean(cell->is_filled));
    return object;
}

static json_t *columns_json(const kith_explanation *about)
{
    json_t *columns = json_array();
    for (size_t c = 0; c < about->n_columns; c++) {
        const kith_explained_column *column = &about->columns[c];
        json_t *object = cell_json(&column->query);
        json_put(object, "name", json_text(column->name));
        json_put(object, "share", json_number(column->share));
        json_put(object, "fill", column->is_category ? json_null() : json_number(column->fill));
        json_push(columns, object);
    }
    return columns;
}

static json_t *neighbour_json(const kith_explained_neighbour *neighbour, size_t n_columns)
{
    json_t *object = named_row_json(&neighbour->name), *cells = json_array();
    for (size_t c = 0; c < n_columns; c++) {
        json_t *cell = cell_json(&neighbour->cells[c]);
        json_put(cell, "share", json_number(neighbour->cells[c].share));
        json_push(cells, cell);
    }
    json_put(object, "distance", json_number(neighbour->distance));
    json_put(object, "vote_share", json_number(neighbour->vote_share));
    json_put(object, "cells", cells);
    return object;
}

static json_t *votes_json(const kith_explanation *about)
{
    json_t *votes = json_array();
    for (const kith_class_vote *vote = about->votes; vote < about->votes + about->n_votes; vote++) {
        json_t *object = json_object();
        json_put(object, "class", json_text(vote->name));
        json_put(object, "n_neighbors", json_count(vote->n_neighbours));
        json_put(object, "share", json_number(vote->share));
        json_push(votes, object);
    }
    return votes;
}

void explain_write_json(const explained *self, output *out)
{
    const kith_explanation *about = &self->about;
    bool has_classes = self->training.task == KITH_CLASSIFY;
    json_t *object = json_object(), *neighbours = json_array();
    json_put(object, "task", json_string(kith_task_name(self->training.task)));
    summary_put_settings(&self->model, self->training.task, object);
    json_put(object, "row", json_count(about->query.row + 1));
    json_put(object, "id", json_text(about->query.id));
    json_put(object, "prediction",
             has_classes ? json_text(about->predicted_name) : json_number(about->predicted_value));
    if (has_classes) {
        json_put(object, "tied", json_boolean(about->is_tied));
        json_put(object, "votes", votes_json(about));
    }
    json_put(object, "is_outside", json_boolean(about->is_outside));
    json_put(object, "projected", json_boolean(about->is_projected));
    json_put(object, "shrunken", shrinkage_json(shrinkage_of(self->work->saved)));
    json_put(object, "n_filled", json_count(about->n_filled));
    json_put(object, "n_voters", json_count(about->n_voters));
    json_put(object, "columns", columns_json(about));
    for (size_t i = 0; i < about->n_neighbours; i++)
        json_push(neighbours, neighbour_json(&about->neighbours[i], about->n_columns));
    json_put(object, "neighbors", neighbours);
    json_write(out, object);
}
