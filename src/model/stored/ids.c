/* Finding rows by their ids. Ids that count up need no table of them, which the others get only
 * once it is needed, so that opening a file costs nothing for it. */

#include "base/number.h"
#include "base/scope.h"
#include "model/model.h"
#include "schema/column_stats.h"
#include "table/place.h"

static const char *spell(int64_t id, char buffer[KITH_CELL_BYTES])
{
    *buffer = '-';
    kith_number_integer(id < 0 ? -(uint64_t)id : (uint64_t)id, buffer + (id < 0));
    return buffer;
}

static bool integer_id(const kith_rows *rows, size_t row, int64_t *id)
{
    const kith_column_ref ids = rows->columns.id;
    if (!ids.table) {
        *id = (int64_t)kith_rows_number(rows, row);
        return true;
    }
    row = kith_rows_table_row(rows, row);
    const kith_cell cell =
        kith_table_cell(ids.table, kith_table_find_chunk(ids.table, row), row, ids.column);
    if (!cell.text && cell.number.style == 0 && fabs(cell.number.value) < 0x1p53 &&
        !signbit(cell.number.value)) {
        *id = (int64_t)cell.number.value;
        return true;
    }
    char buffer[KITH_CELL_BYTES];
    return kith_number_parse_plain(kith_cell_text(cell, buffer), id);
}

/* Whether they are integers that ascend from at least `least`. */
static bool count_up(const kith_rows *rows, int64_t least)
{
    int64_t id;
    for (size_t row = 0; row < rows->matrix.n_rows; row++, least = id + 1)
        if (!integer_id(rows, row, &id) || id < least || id == INT64_MAX)
            return false;
    return true;
}

/* A later row takes the place of an earlier one. False if there is no memory. */
static bool put(kith_id_map *map, const char *id, size_t row)
{
    if (!kith_reserve(&map->rows, &map->capacity, map->ids.n_keys + 1, sizeof *map->rows))
        return false;
    const int32_t code = kith_dictionary_add(&map->ids, kith_span_of(id));
    if (code >= 0)
        map->rows[code] = (int32_t)row;
    return code >= 0;
}

static kith_status map_rows(const kith_rows *rows, kith_id_map **out, kith_error *error)
{
    const kith_column_ref cells = rows->columns.id;
    kith_id_map *map = *out = calloc(1, sizeof *map);
    bool ok = map;
    for (size_t row = 0; ok && row < rows->matrix.n_rows; row++) {
        char buffer[2 * KITH_CELL_BYTES];
        const kith_named_row name = kith_rows_name(rows, row, buffer);
        if (cells.table && kith_cell_is_missing(cells.table, name.row, cells.column))
            return kith_fail_at(error, cells.table, name.row, cells.column, KITH_CAUSE(0),
                                "a model's rows need ids, and this has none");
        ok = put(map, name.id, row);
        if (ok && cells.table && map->ids.n_keys == row)
            return kith_fail_at(
                error, cells.table, name.row, cells.column, KITH_CAUSE(0),
                "duplicate id: an earlier row is %s too, and a model's ids must differ",
                kith_quote(name.id).text);
    }
    return ok ? KITH_OK : kith_fail_memory(error, "for the ids of %s", kith_rows_source(rows));
}

kith_status kith_rows_check_ids(const kith_rows *rows, kith_error *error)
{
    if (!rows->columns.id.table || count_up(rows, INT64_MIN))
        return KITH_OK;
    kith_id_map *map;
    const kith_status status = map_rows(rows, &map, error);
    kith_id_map_free(map);
    return status;
}

static bool put_from(const kith_model *model, size_t first_row, kith_id_map *map)
{
    char buffer[2 * KITH_CELL_BYTES];
    for (size_t row = first_row; row < kith_model_row_bound(model); row++) {
        size_t place = row;
        const kith_rows *rows = kith_model_locate(model, &place);
        if (!put(map, kith_rows_name(rows, place, buffer).id, row))
            return false;
    }
    return true;
}

/* Threads that come at once each make one, and all use the first. */
static kith_status make_map(const kith_model *model, kith_error *error)
{
    kith_id_map *made, *none = NULL;
    kith_status status = map_rows(&model->rows, &made, error);
    if (!status && !put_from(model, model->rows.matrix.n_rows, made))
        status = kith_fail_memory(error, "for the ids of %s", kith_rows_source(&model->rows));
    if (status || !atomic_compare_exchange_strong(&((kith_model *)model)->ids, &none, made))
        kith_id_map_free(made);
    return status;
}

static kith_status find_text(const kith_model *model, const char *id, int64_t *row,
                             kith_error *error)
{
    if (!model->ids)
        KITH_TRY(make_map(model, error));
    const kith_id_map *map = model->ids;
    const int32_t code = kith_dictionary_find(&map->ids, kith_span_of(id));
    const bool is_there =
        code >= 0 && !kith_changes_is_removed(&model->changes, (size_t)map->rows[code]);
    *row = is_there ? map->rows[code] : -1;
    return KITH_OK;
}

kith_status kith_model_find(const kith_model *model, const char *const *ids, size_t n_ids,
                            int64_t *rows, kith_error *error)
{
    for (size_t i = 0; i < n_ids; i++)
        KITH_TRY(find_text(model, ids[i], &rows[i], error));
    return KITH_OK;
}

bool kith_model_integer_id(const kith_model *model, size_t row, int64_t *id)
{
    const kith_rows *rows = kith_model_locate(model, &row);
    return integer_id(rows, row, id);
}

kith_status kith_model_find_integers(const kith_model *model, const int64_t *ids, size_t n_ids,
                                     int64_t *rows, kith_error *error)
{
    const size_t n_rows = kith_model_row_bound(model);
    int64_t first = 0, found;
    if (n_rows > 0)
        kith_model_integer_id(model, 0, &first);
    for (size_t i = 0; i < n_ids; i++) {
        const size_t guess = (size_t)ids[i] - (size_t)first;
        char buffer[KITH_CELL_BYTES];
        if (guess < n_rows && !kith_changes_is_removed(&model->changes, guess) &&
            kith_model_integer_id(model, guess, &found) && found == ids[i])
            rows[i] = (int64_t)guess;
        else
            KITH_TRY(find_text(model, spell(ids[i], buffer), &rows[i], error));
    }
    return KITH_OK;
}

kith_status kith_model_find_taken(const kith_model *model, const kith_rows *added, bool replaces,
                                  int64_t *rows, size_t *n_rows, kith_error *error)
{
    *n_rows = 0;
    if (!added->columns.id.table || (model->knows_next_id && count_up(added, model->next_id)))
        return KITH_OK;
    KITH_TRY(kith_rows_check_ids(added, error));
    for (size_t row = 0; row < added->matrix.n_rows; row++) {
        char buffer[2 * KITH_CELL_BYTES];
        const kith_named_row name = kith_rows_name(added, row, buffer);
        KITH_TRY(find_text(model, name.id, &rows[*n_rows], error));
        if (rows[*n_rows] >= 0 && !replaces)
            return kith_fail_at(error, added->columns.id.table, name.row, added->columns.id.column,
                                KITH_CAUSE(0),
                                "duplicate id: the model already has a row %s; remove that first",
                                kith_quote(name.id).text);
        *n_rows += rows[*n_rows] >= 0;
    }
    return KITH_OK;
}

static int64_t find_next_id(const kith_model *model, size_t first_row)
{
    int64_t next = model->next_id, id;
    for (size_t row = first_row; row < kith_model_row_bound(model); row++)
        if (kith_model_integer_id(model, row, &id) && id >= next)
            next = id + (id < INT64_MAX);
    return next;
}

void kith_model_note_ids(kith_model *model, size_t first_row)
{
    if (model->knows_next_id)
        model->next_id = find_next_id(model, first_row);
    if (model->ids && !put_from(model, first_row, model->ids))
        kith_id_map_free(atomic_exchange(&model->ids, NULL)); /* to be made again */
}

int64_t kith_model_next_id(const kith_model *model)
{
    return model->knows_next_id ? model->next_id : find_next_id(model, 0);
}

kith_status kith_model_name_rows(kith_model *model, kith_error *error)
{
    const size_t n_rows = model->rows.matrix.n_rows;
    KITH_SCOPED_BLOCK int64_t *ids = kith_allocate(n_rows, sizeof *ids);
    if (!ids)
        return kith_fail_memory(error, "for the ids of %s", kith_rows_source(&model->rows));
    for (size_t row = 0; row < n_rows; row++)
        ids[row] = (int64_t)kith_rows_number(&model->rows, row) - 1;
    const kith_column_data column = {.kind = KITH_DATA_INT64, .values = ids};
    kith_table **table = &model->tables[KITH_STORED_IDS];
    KITH_TRY(
        kith_table_create(kith_rows_source(&model->rows), &column, 1, n_rows, NULL, table, error));
    model->rows.columns.id.table = *table;
    model->knows_next_id = true;
    model->next_id = (int64_t)model->next_number - 1;
    kith_id_map_free(atomic_exchange(&model->ids, NULL));
    return KITH_OK;
}
