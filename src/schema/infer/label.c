/* Finding the label. It is never guessed from its position: the last column is too often wrong. */
#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "schema/rows.h"
#include "table/lookup.h"
#include "table/place.h"

static bool is_candidate(const kith_role_inference *self, size_t column)
{
    return self->roles[column] == ROLE_OPEN || self->roles[column] == ROLE_CATEGORY;
}

static bool is_named(const kith_role_inference *self, size_t column, const char *key)
{
    return self->keys && strcmp(self->keys[column], key) == 0;
}

static bool has_label_name(const kith_role_inference *self, size_t column)
{
    static const char *const names[] = {"label", "class", "target", "y", "outcome"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_named(self, column, names[i]))
            return true;
    return false;
}

size_t kith_label_find_by_name(const kith_role_inference *self)
{
    bool has_x = false;
    for (size_t c = 0; c < self->info->n_columns; c++)
        has_x |= is_named(self, c, "x");

    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        /* Beside an x, y is a coordinate, unless it ends a table that needs a label. */
        bool is_coordinate = has_x && is_named(self, c, "y") &&
                             (self->options->for_search || c + 1 < self->info->n_columns);
        if (is_candidate(self, c) && has_label_name(self, c) && !is_coordinate)
            found = found == KITH_NO_COLUMN ? c : KITH_AMBIGUOUS_COLUMN;
    }
    return found;
}

/* Sets `*lacking` to the one candidate that the queries lack, if there is just one. */
static kith_status find_lacking(const kith_role_inference *self, size_t *lacking, kith_error *error)
{
    const kith_table *queries = self->options->queries;
    if (!queries || !self->info->has_header || !kith_table_describe(queries)->has_header)
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *partners = NULL;
    KITH_TRY(kith_columns_pair(self->table, queries, &partners, error));
    size_t n_lacking = 0, found = 0;
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (is_candidate(self, c) && partners[c] == KITH_NO_COLUMN) {
            n_lacking++;
            found = c;
        }
    /* A search needs no label, so there a column of numbers has more likely been forgotten. */
    if (n_lacking == 1 &&
        (!self->options->for_search || kith_column_at(self->table, found)->is_text))
        *lacking = found;
    return KITH_OK;
}

static bool is_likely(const kith_role_inference *self, size_t column)
{
    if (has_label_name(self, column))
        return true;
    const kith_column *about = kith_column_at(self->table, column);
    size_t n_rows = self->info->n_rows;
    if (2 * about->n_missing > n_rows)
        return false;
    if (about->is_text)
        return (about->n_levels > 1 || n_rows == 1) &&
               !kith_column_is_free_text(self->table, column);
    size_t n_distinct = kith_column_count_distinct(self->table, column);
    return n_distinct >= 2 && n_distinct <= 10 && kith_column_is_integral(self->table, column);
}

static kith_status ask_for_label(const kith_role_inference *self, kith_error *error)
{
    bool is_array = true;
    for (size_t c = 0; c < self->info->n_columns; c++)
        is_array &= self->info->columns[c].is_measurement;
    if (is_array)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = KITH_CODE_NO_LABELS, .setting = KITH_SETTING_LABELS),
            "%s has no labels", self->info->source);

    /* The last open column, and then those with few values; `example` is the likeliest. */
    size_t last = self->info->n_columns - 1;
    while (last > 0 && !is_candidate(self, last))
        last--;
    size_t example = last;
    kith_list likely = {0};
    kith_list_add(&likely, kith_column_phrase(self->table, last));
    bool is_settled = is_likely(self, last);
    for (size_t c = 0; c < last && likely.n_items < 10; c++)
        if (is_candidate(self, c) && is_likely(self, c)) {
            kith_list_add(&likely, kith_column_phrase(self->table, c));
            example = is_settled ? example : c;
            is_settled = true;
        }
    kith_cause cause = kith_suggest_column(kith_column_of(self->table, example),
                                           KITH_CODE_AMBIGUOUS_LABEL, KITH_SETTING_LABEL);
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s: cannot tell which column is the label (likely: %s)",
                             self->info->source, likely.phrase.text);
}

kith_status kith_label_choose(kith_role_inference *self, size_t named, kith_error *error)
{
    const size_t n_columns = self->info->n_columns, conventional = self->info->label_column;
    const bool for_search = self->options->for_search;
    size_t label = named;
    if (label >= n_columns)
        KITH_TRY(find_lacking(self, &label, error));
    const char *reason = label == named ? "by its name" : "which the queries lack";
    if (label >= n_columns && conventional < n_columns && is_candidate(self, conventional)) {
        label = conventional;
        reason = "by the format's convention";
    }
    if (label == KITH_NO_COLUMN && for_search)
        return KITH_OK;
    if (label >= n_columns)
        return ask_for_label(self, error);

    self->roles[label] = ROLE_LABEL;
    kith_cause cause = {.code = for_search ? KITH_CODE_LABEL_SET_ASIDE : KITH_CODE_LABEL_CHOSEN,
                        .column = label + 1,
                        .setting = KITH_SETTING_LABEL};
    kith_diagnose(self->options->diagnostics, KITH_CHOICE, cause, "label: column %s, %s%s",
                  kith_column_phrase(self->table, label).text, reason,
                  for_search ? ", is not a feature" : "");
    return KITH_OK;
}
