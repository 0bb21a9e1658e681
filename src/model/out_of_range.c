/* Queries far outside the training range. Their neighbours say little about them, and the usual
 * cause is another unit, or a code such as -999 for a gap. */
#include "model/out_of_range.h"

#include "base/memory.h"
#include "model/model.h"
#include "table/place.h"

#include <math.h>
#include <string.h>

/* A value is far once it lies outside its column's range by this many times the range. Honest
 * samples of long-tailed columns seldom do, and a unit that is ten times smaller mostly does. */
enum { FAR_RANGES = 2, MAX_NOTES = 5 };

typedef struct {
    double low, high, margin;
} range;

/* A column's far values. */
typedef struct {
    size_t n;
    double first_value;
    char *first_place;
} sighting;

struct kith_far_values {
    size_t n_rows_watched; /* so that asking twice counts nothing twice */
    size_t n_columns;
    range *ranges;
    bool has_all_rows; /* in the ranges, and not just a few */
    sighting *sightings;
};

static void find_ranges(const kith_model *model, const kith_matrix *rows, range *ranges)
{
    double start = kith_matrix_is_sparse(rows) ? 0 : INFINITY, widest = 0;
    for (size_t c = 0; c < rows->n_columns; c++)
        ranges[c] = (range){.low = start, .high = 0 - start};
    for (size_t row = 0; row < rows->n_rows; row++) {
        kith_cells cells = kith_rows_cells(rows, row);
        for (size_t i = 0; i < cells.n; i++) {
            range *own = &ranges[kith_cells_column(cells, i)];
            double value = kith_cells_value(cells, i);
            own->low = value < own->low ? value : own->low;
            own->high = value > own->high ? value : own->high;
        }
    }
    const bool *is_category = model->training.dataset->is_category;
    for (size_t c = 0; c < rows->n_columns; c++) {
        bool counts = model->scaling.weights[c] > 0 && !(is_category && is_category[c]);
        ranges[c].margin = counts ? FAR_RANGES * (ranges[c].high - ranges[c].low) : INFINITY;
        widest = counts ? fmax(widest, ranges[c].margin) : widest;
    }
    /* Unscaled columns share a unit: a bright pixel at the dark rim of an image is no surprise. */
    for (size_t c = 0; model->options.scale == KITH_SCALE_NONE && c < rows->n_columns; c++)
        ranges[c].margin = fmax(ranges[c].margin, widest);
}

static bool is_far(const range *own, double value)
{
    return own->low - value > own->margin || value - own->high > own->margin;
}

/* Among pixels none can be, which spares a pass over the queries. */
static bool can_be_far(const kith_matrix *queries, const range *ranges)
{
    bool can = queries->type != KITH_UINT8;
    for (size_t c = 0; !can && c < queries->n_columns; c++)
        can = is_far(&ranges[c], 0) || is_far(&ranges[c], UINT8_MAX);
    return can;
}

static bool has_far(const kith_matrix *queries, const range *ranges)
{
    size_t n_rows = can_be_far(queries, ranges) ? queries->n_rows : 0;
    for (size_t row = 0; row < n_rows; row++) {
        kith_cells cells = kith_rows_cells(queries, row);
        for (size_t i = 0; i < cells.n; i++)
            if (is_far(&ranges[kith_cells_column(cells, i)], kith_cells_value(cells, i)))
                return true;
    }
    return false;
}

/* Here and below, false means that memory ran out. */
static bool count_far(kith_far_values *self, const kith_dataset *queries)
{
    for (size_t row = 0; row < queries->n_rows; row++) {
        kith_cells cells = kith_rows_cells(&queries->matrix, row);
        for (size_t i = 0; i < cells.n; i++) {
            size_t feature = kith_cells_column(cells, i);
            double value = kith_cells_value(cells, i);
            sighting *own = &self->sightings[feature];
            if (!is_far(&self->ranges[feature], value) || own->n++ > 0)
                continue;
            own->first_value = value;
            own->first_place =
                strdup(kith_place(queries->table, kith_dataset_table_row(queries, row),
                                  queries->features[feature].column)
                           .text);
            if (!own->first_place)
                return false;
        }
    }
    return true;
}

/* More training rows only widen the ranges, so queries that are not far from a few are not far from
 * all. That spares most large tables a pass. */
static bool start_ranges(kith_far_values *self, const kith_model *model)
{
    enum { FEW_ROWS = 1000 };
    size_t n_columns = model->rows.n_columns;
    free(self->ranges);
    self->ranges = kith_allocate(n_columns, sizeof *self->ranges);
    sighting *sightings = self->ranges ? calloc(n_columns, sizeof *sightings) : NULL;
    if (!sightings)
        return false;
    for (size_t c = 0; c < self->n_columns; c++)
        sightings[c] = self->sightings[c];
    free(self->sightings);
    self->sightings = sightings;
    self->n_columns = n_columns;

    /* Columns that have been sighted are told with the range of all rows. */
    size_t n_rows = self->has_all_rows ? model->rows.n_rows : FEW_ROWS;
    kith_matrix rows = kith_matrix_slice(&model->rows, 0, kith_min(model->rows.n_rows, n_rows));
    find_ranges(model, &rows, self->ranges);
    return true;
}

static bool watch(kith_far_values *self, const kith_model *model, const kith_dataset *queries)
{
    kith_metric metric = model->options.metric;
    const kith_table_info *part = kith_table_describe(queries->table);
    if (metric == KITH_COSINE || metric == KITH_HAMMING)
        return true; /* they take no notice of magnitude */
    if (self->n_rows_watched > part->first_row)
        return true;
    self->n_rows_watched = part->first_row + part->n_rows;
    bool is_ready = self->ranges && model->rows.n_columns <= self->n_columns;
    if (!is_ready && !start_ranges(self, model))
        return false;
    if (!has_far(&queries->matrix, self->ranges))
        return true;
    if (!self->has_all_rows)
        find_ranges(model, &model->rows, self->ranges);
    self->has_all_rows = true;
    return count_far(self, queries);
}

static void write_notes(const kith_far_values *far, const char *source, kith_notebook *notebook)
{
    size_t n_columns = 0;
    for (size_t c = 0; c < far->n_columns; c++) {
        const sighting *own = &far->sightings[c];
        if (own->first_place && ++n_columns <= MAX_NOTES)
            kith_notebook_add(notebook, KITH_WARNING,
                              "%s: %.10g is far outside the training range of %.10g to %.10g (%zu "
                              "such value%s in this column)",
                              own->first_place, own->first_value, far->ranges[c].low,
                              far->ranges[c].high, own->n, kith_plural(own->n));
    }
    if (n_columns > MAX_NOTES)
        kith_notebook_add(notebook, KITH_WARNING,
                          "%s: %zu columns in all have values far outside the training range",
                          source, n_columns);
}

kith_far_values *kith_far_values_create(void)
{
    return calloc(1, sizeof(kith_far_values));
}

void kith_far_values_free(kith_far_values *far)
{
    if (!far)
        return;
    for (size_t c = 0; c < far->n_columns; c++)
        free(far->sightings[c].first_place);
    free(far->sightings);
    free(far->ranges);
    free(far);
}

kith_status kith_model_note_far_values(const kith_model *model, const kith_dataset *queries,
                                       kith_notes *notes, kith_error *error)
{
    *notes = (kith_notes){0};
    kith_status status = kith_model_check_queries(model, queries, error);
    if (status || queries->n_features == 0)
        return status; /* points were watched in their original columns */
    kith_far_values *far = queries->far ? queries->far : kith_far_values_create();
    kith_notebook notebook = {.lost_note = !far || !watch(far, model, queries)};
    if (far && !notebook.lost_note)
        write_notes(far, kith_dataset_source(queries), &notebook);
    if (!queries->far)
        kith_far_values_free(far);
    if (notebook.lost_note) {
        kith_notes_free(&notebook.notes);
        return kith_dataset_no_memory(queries, error);
    }
    *notes = notebook.notes;
    return KITH_OK;
}
