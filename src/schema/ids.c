/* Finding the ids, which are no features, and the one of them that names the rows. */
#include "schema/column_stats.h"
#include "schema/inference.h"
#include "schema/rows.h"
#include "table/place.h"

kith_status kith_ids_find(kith_role_inference *self, size_t named_label, kith_error *error)
{
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column *column = &self->info->columns[c];
        if (self->roles[c] != ROLE_OPEN || c == named_label || column->is_measurement)
            continue;
        if (kith_name_has_word(column->name, "id") || (c == 0 && self->keys && !*self->keys[c])) {
            self->roles[c] = ROLE_NAMED_ID;
        } else if (self->info->n_rows >= KITH_ROWS_TO_JUDGE && !column->date_format) {
            bool counts, is_unique = false;
            KITH_TRY(kith_column_is_serial(self->table, c, &counts, error));
            if (!counts && c == 0 && kith_column_is_integral(self->table, c))
                KITH_TRY(kith_column_is_unique(self->table, c, &is_unique, error));
            self->roles[c] = counts ? ROLE_COUNTING_ID : is_unique ? ROLE_DISTINCT_ID : ROLE_OPEN;
        }
    }
    return KITH_OK;
}

/* Rows that share an id, such as a patient's visits, are alike and would score each other. */
static kith_status diagnose_shared_ids(const kith_role_inference *self, size_t column,
                                       kith_error *error)
{
    kith_diagnostics *diagnostics = self->options->diagnostics;
    const kith_column_ref id = {self->table, column};
    bool is_unique = true;
    if (diagnostics && !self->options->for_search && !self->options->group &&
        self->info->columns[column].n_missing == 0)
        KITH_TRY(kith_column_is_unique(self->table, column, &is_unique, error));
    if (!is_unique)
        kith_diagnose(diagnostics, KITH_CHOICE,
                      kith_suggest_column(id, KITH_CODE_SHARED_IDS, KITH_SETTING_GROUP),
                      "rows that share an id can flatter a score");
    return KITH_OK;
}

kith_status kith_ids_choose(kith_role_inference *self, kith_error *error)
{
    kith_list ids = {0};
    for (kith_tentative_role role = ROLE_NAMED_ID; role <= ROLE_DISTINCT_ID; role++)
        for (size_t c = 0; c < self->info->n_columns; c++) {
            if (self->roles[c] != role)
                continue;
            kith_list_add(&ids, kith_column_phrase(self->table, c));
            bool is_unique = false;
            if (self->id_column == KITH_NO_COLUMN)
                KITH_TRY(kith_column_is_unique(self->table, c, &is_unique, error));
            self->id_column = is_unique ? c : self->id_column;
        }
    const char *plural = kith_plural(ids.n_items);
    if (ids.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_IDS_CHOSEN, .setting = KITH_SETTING_ID),
                      "id%s, so no feature%s: column%s %s", plural, plural, plural,
                      ids.phrase.text);
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] == ROLE_NAMED_ID && c != self->id_column)
            KITH_TRY(diagnose_shared_ids(self, c, error));
    return KITH_OK;
}
