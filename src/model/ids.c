#include "model/model.h"
#include "schema/column_stats.h"
#include "table/place.h"

kith_status kith_rows_collect_ids(const kith_rows *rows, kith_dictionary *ids, kith_error *error)
{
    const kith_column_ref cells = rows->columns.id;
    const size_t n_before = ids->n_keys;
    for (size_t i = 0; i < rows->matrix.n_rows; i++) {
        char buffer[2 * KITH_CELL_BYTES];
        const kith_named_row name = kith_rows_name(rows, i, buffer);
        int32_t code = kith_dictionary_add(ids, kith_span_of(name.id));
        if (code < 0)
            return kith_fail_memory(error, "for the ids of %s", kith_rows_source(rows));
        bool is_missing = cells.table && kith_cell_is_missing(cells.table, name.row, cells.column);
        if (!cells.table || ((size_t)code == n_before + i && !is_missing))
            continue;
        return kith_fail_because(
            error, KITH_ERR_DATA, kith_cause_at(cells.table, name.row, cells.column),
            is_missing ? "%s: a model's rows need ids, and this has none"
            : (size_t)code < n_before
                ? "%s: duplicate id: the model already has a row %s; remove that first"
                : "%s: duplicate id: an earlier row is %s too, and a model's ids must differ",
            kith_place(cells.table, name.row, cells.column).text, kith_quote(name.id).text);
    }
    return KITH_OK;
}

kith_status kith_rows_check_ids(const kith_rows *rows, kith_error *error)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary ids = {0};
    return rows->columns.id.table ? kith_rows_collect_ids(rows, &ids, error) : KITH_OK;
}
