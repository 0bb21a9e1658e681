/* Queries far outside the training range. Their neighbours say little about them, and the usual
 * cause is another unit, or a code such as -999 for a gap. */
#include "base/memory.h"
#include "model/model.h"
#include "table/wording.h"

#include <math.h>

/* A value is far once it lies outside its column's range by this many times the range. Honest
 * samples of long-tailed columns seldom do, and a unit that is ten times smaller mostly does. */
enum { FAR_RANGES = 2, MAX_NOTES = 5 };

typedef struct {
    double low, high, margin;
    size_t n_far, first_row;
    double first_value;
} range;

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

static size_t count_far(const kith_matrix *queries, range *ranges)
{
    size_t n_far = 0;
    for (size_t row = 0; row < queries->n_rows; row++) {
        kith_cells cells = kith_rows_cells(queries, row);
        for (size_t i = 0; i < cells.n; i++) {
            range *own = &ranges[kith_cells_column(cells, i)];
            double value = kith_cells_value(cells, i);
            if (!is_far(own, value))
                continue;
            n_far++;
            if (own->n_far++ == 0) {
                own->first_row = row;
                own->first_value = value;
            }
        }
    }
    return n_far;
}

static void write_notes(const kith_dataset *queries, const range *ranges, kith_notebook *notebook)
{
    size_t n_columns = 0;
    for (size_t i = 0; i < queries->n_features; i++) {
        const range *own = &ranges[i];
        if (own->n_far == 0 || ++n_columns > MAX_NOTES)
            continue;
        kith_phrase place =
            kith_place(queries->table, kith_dataset_table_row(queries, own->first_row),
                       queries->features[i].column);
        kith_notebook_add(notebook, KITH_WARNING,
                          "%s: %.10g is far outside the training range of %.10g to %.10g (%zu such "
                          "value%s in this column)",
                          place.text, own->first_value, own->low, own->high, own->n_far,
                          kith_plural(own->n_far));
    }
    if (n_columns > MAX_NOTES)
        kith_notebook_add(notebook, KITH_WARNING,
                          "%s: %zu columns in all have values far outside the training range",
                          kith_dataset_source(queries), n_columns);
}

/* More training rows only widen the ranges, so queries that are not far from a few are not far from
 * all. That spares most large tables a pass. */
static bool has_far_values(const kith_model *model, const kith_matrix *queries, range *ranges)
{
    enum { FEW_ROWS = 1000 };
    kith_matrix few = kith_matrix_slice(&model->rows, 0, kith_min(model->rows.n_rows, FEW_ROWS));
    find_ranges(model, &few, ranges);
    if (!can_be_far(queries, ranges) || count_far(queries, ranges) == 0)
        return false;
    find_ranges(model, &model->rows, ranges);
    return count_far(queries, ranges) > 0;
}

kith_status kith_model_note_far_values(const kith_model *model, const kith_dataset *queries,
                                       kith_notes *notes, kith_error *error)
{
    *notes = (kith_notes){0};
    kith_status status = kith_model_check_queries(model, queries, error);
    kith_metric metric = model->options.metric;
    if (status || metric == KITH_COSINE || metric == KITH_HAMMING)
        return status; /* they take no notice of magnitude */
    range *ranges = kith_allocate(model->rows.n_columns, sizeof *ranges);
    kith_notebook notebook = {.lost_note = !ranges};
    if (ranges && has_far_values(model, &queries->matrix, ranges))
        write_notes(queries, ranges, &notebook);
    free(ranges);
    if (notebook.lost_note) {
        kith_notes_free(&notebook.notes);
        return kith_dataset_no_memory(queries, error);
    }
    *notes = notebook.notes;
    return KITH_OK;
}
