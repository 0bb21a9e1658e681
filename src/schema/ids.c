#include "schema/ids.h"

#include "schema/column_map.h"
#include "schema/column_stats.h"
#include "table/place.h"

static kith_status judge_by_values(kith_inference *self, size_t column, kith_error *error)
{
    bool is_id;
    kith_status status = kith_column_is_serial(self->table, column, &is_id, error);
    if (is_id) {
        self->roles[column] = ROLE_COUNTING_ID;
    } else if (!status && column == 0 && kith_column_is_integral(self->table, column)) {
        status = kith_column_is_unique(self->table, column, &is_id, error);
        self->roles[column] = is_id ? ROLE_DISTINCT_ID : ROLE_OPEN;
    }
    return status;
}

kith_status kith_ids_find(kith_inference *self, size_t named_label, kith_error *error)
{
    kith_status status = KITH_OK;
    for (size_t c = 0; !status && c < self->info->n_columns; c++) {
        const kith_column *column = &self->info->columns[c];
        if (self->roles[c] != ROLE_OPEN || c == named_label || column->is_measurement)
            continue;
        if (kith_name_has_word(column->name, "id") || (c == 0 && self->keys && !*self->keys[c]))
            self->roles[c] = ROLE_NAMED_ID;
        else if (self->info->n_rows >= KITH_ROWS_TO_JUDGE && !column->date_format)
            status = judge_by_values(self, c, error);
    }
    return status;
}

/* Rows that share an id, such as a patient's visits, are alike and would score each other. */
static kith_status diagnose_shared_ids(const kith_inference *self, kith_error *error)
{
    kith_diagnostics *diagnostics = self->options->diagnostics;
    if (!diagnostics || self->options->for_search || self->options->group)
        return KITH_OK;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        if (self->roles[c] != ROLE_NAMED_ID || c == self->id_column ||
            self->info->columns[c].n_missing > 0)
            continue;
        bool is_unique;
        kith_status status = kith_column_is_unique(self->table, c, &is_unique, error);
        if (status)
            return status;
        const kith_column_ref id = {self->table, c};
        if (!is_unique)
            kith_occurrences_report(
                diagnostics, kith_column_occurrences(diagnostics, KITH_CODE_SHARED_IDS, id),
                KITH_CHOICE, kith_suggest_column(id, KITH_CODE_SHARED_IDS, KITH_SETTING_GROUP),
                "rows that share an id can flatter a score");
    }
    return KITH_OK;
}

kith_status kith_ids_choose(kith_inference *self, kith_error *error)
{
    kith_list ids = {0};
    for (kith_tentative_role role = ROLE_NAMED_ID; role <= ROLE_DISTINCT_ID; role++)
        for (size_t c = 0; c < self->info->n_columns; c++) {
            if (self->roles[c] != role)
                continue;
            kith_list_add(&ids, kith_column_phrase(self->table, c));
            if (self->id_column != KITH_NO_COLUMN)
                continue;
            bool is_unique;
            kith_status status = kith_column_is_unique(self->table, c, &is_unique, error);
            if (status)
                return status;
            self->id_column = is_unique ? c : KITH_NO_COLUMN;
        }
    const char *plural = kith_plural(ids.n_items);
    if (ids.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_IDS_CHOSEN, .setting = KITH_SETTING_ID),
                      "id%s, so no feature%s: column%s %s", plural, plural, plural,
                      ids.phrase.text);
    return diagnose_shared_ids(self, error);
}
