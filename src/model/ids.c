/* The ids by which a model's rows are removed, and which must therefore differ. */
#include "base/error.h"
#include "model/storage.h"
#include "table/place.h"

#include <math.h>

static bool is_missing(kith_column_ref cells, size_t row)
{
    const kith_column *about = &kith_table_describe(cells.table)->columns[cells.column];
    return about->is_text ? about->codes[row] < 0
                          : isnan(kith_table_number(cells.table, row, cells.column));
}

kith_status kith_rows_collect_ids(const kith_rows *rows, kith_dictionary *ids, kith_error *error)
{
    const kith_column_ref cells = rows->columns.id;
    const size_t n_before = ids->n_keys;
    for (size_t i = 0; i < rows->matrix.n_rows; i++) {
        char buffer[2 * KITH_CELL_BYTES];
        size_t row = kith_rows_table_row(rows, i);
        const char *id = kith_rows_name(rows, i, buffer).id;
        int32_t code = kith_dictionary_add(ids, kith_span_of(id));
        if (code < 0)
            return kith_fail_memory(error, "for the ids of %s", kith_rows_source(rows));
        if (!cells.table || ((size_t)code == n_before + i && !is_missing(cells, row)))
            continue;

        kith_cause cause = kith_cause_at(cells.table, row, cells.column);
        kith_phrase place = kith_place(cells.table, row, cells.column);
        if (is_missing(cells, row))
            return kith_fail_because(error, KITH_ERR_DATA, cause,
                                     "%s: a model's rows need ids, and this has none", place.text);
        return kith_fail_because(
            error, KITH_ERR_DATA, cause,
            (size_t)code < n_before
                ? "%s: duplicate id: the model already has a row %s; remove that first"
                : "%s: duplicate id: an earlier row is %s too, and a model's ids must differ",
            place.text, kith_quote(id).text);
    }
    return KITH_OK;
}

kith_status kith_rows_check_ids(const kith_rows *rows, kith_error *error)
{
    kith_dictionary ids = {0};
    kith_status status =
        rows->columns.id.table ? kith_rows_collect_ids(rows, &ids, error) : KITH_OK;
    kith_dictionary_release(&ids);
    return status;
}
