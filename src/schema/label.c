/* Finding the label. It is never guessed from its position: the last column is too often wrong. */
#include "schema/column_stats.h"
#include "schema/roles.h"
#include "table/place.h"

#include <stdlib.h>
#include <string.h>

static bool is_candidate(const kith_roles *roles, size_t column)
{
    return roles->of[column] == ROLE_OPEN || roles->of[column] == ROLE_CATEGORY;
}

static bool has_label_name(const kith_roles *roles, size_t column)
{
    static const char *const names[] = {"label", "class", "target", "y", "outcome"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(roles->keys[column], names[i]) == 0)
            return true;
    return false;
}

size_t kith_roles_named_label(const kith_roles *roles)
{
    bool has_x = false;
    for (size_t c = 0; c < roles->n_columns; c++)
        has_x |= strcmp(roles->keys[c], "x") == 0;

    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; c < roles->n_columns; c++) {
        /* Beside an x, y is a coordinate, unless it ends a table that needs a label. */
        bool is_coordinate = has_x && strcmp(roles->keys[c], "y") == 0 &&
                             (roles->dataset->for_search || c + 1 < roles->n_columns);
        if (is_candidate(roles, c) && has_label_name(roles, c) && !is_coordinate)
            found = found == KITH_NO_COLUMN ? c : KITH_AMBIGUOUS_COLUMN;
    }
    return found;
}

/* Sets `*lacking` to the one candidate that the queries lack, if there is just one. */
static kith_status find_lacking(const kith_roles *roles, const kith_table *queries, size_t *lacking,
                                kith_error *error)
{
    if (!kith_table_describe(roles->table)->has_header || !kith_table_describe(queries)->has_header)
        return KITH_OK;
    size_t *partners, n_lacking = 0, found = 0;
    kith_status status = kith_columns_pair(roles->table, queries, &partners, error);
    if (status)
        return status;
    for (size_t c = 0; c < roles->n_columns; c++)
        if (is_candidate(roles, c) && partners[c] == KITH_NO_COLUMN) {
            n_lacking++;
            found = c;
        }
    free(partners);
    /* A search needs no label, so there a column of numbers has more likely been forgotten. */
    if (n_lacking == 1 &&
        (!roles->dataset->for_search || kith_column_at(roles->table, found)->is_text))
        *lacking = found;
    return KITH_OK;
}

/* LIBSVM's first field, or ARFF's last attribute. */
static size_t find_conventional(const kith_roles *roles)
{
    kith_format format = kith_table_describe(roles->table)->format;
    size_t column = format == KITH_FORMAT_ARFF ? roles->n_columns - 1 : 0;
    bool has_convention = format == KITH_FORMAT_ARFF || format == KITH_FORMAT_LIBSVM;
    return has_convention && is_candidate(roles, column) ? column : KITH_NO_COLUMN;
}

static bool is_likely(const kith_roles *roles, size_t column)
{
    if (has_label_name(roles, column))
        return true;
    const kith_column *about = kith_column_at(roles->table, column);
    size_t n_rows = kith_table_describe(roles->table)->n_rows;
    if (2 * about->n_missing > n_rows)
        return false;
    if (about->is_text)
        return (about->n_levels > 1 || n_rows == 1) &&
               !kith_column_is_free_text(roles->table, column);
    size_t n_distinct = kith_column_count_distinct(roles->table, column);
    return n_distinct >= 2 && n_distinct <= 10 && kith_column_is_integral(roles->table, column);
}

static kith_status ask_for_label(const kith_roles *roles, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(roles->table);
    if (kith_table_is_array(roles->table))
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has no labels: give their file with --labels FILE, or their column "
                         "with --label COL",
                         info->source);

    /* With one column left for the label and the rest free text, naming it would not help. */
    kith_list free_text = {0};
    size_t n_others = 0;
    for (size_t c = 0; c < roles->n_columns; c++)
        if (roles->of[c] == ROLE_OPEN && kith_column_is_free_text(roles->table, c))
            kith_list_add(&free_text, kith_column_phrase(roles->table, c));
        else
            n_others += is_candidate(roles, c) || roles->of[c] == ROLE_COORDINATE;
    if (free_text.n_items && n_others <= 1)
        return kith_roles_refuse_free_text(roles, free_text.phrase.text, error);

    /* The last open column, and then those with few values; `example` is the likeliest. */
    size_t last = roles->n_columns - 1;
    while (last > 0 && !is_candidate(roles, last))
        last--;
    size_t example = last;
    kith_list likely = {0};
    kith_list_add(&likely, kith_column_phrase(roles->table, last));
    bool is_settled = is_likely(roles, last);
    for (size_t c = 0; c < last && likely.n_items < 10; c++)
        if (is_candidate(roles, c) && is_likely(roles, c)) {
            kith_list_add(&likely, kith_column_phrase(roles->table, c));
            example = is_settled ? example : c;
            is_settled = true;
        }
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: cannot tell which column is the label (likely: %s); name it, as in "
                     "--label %s",
                     info->source, likely.phrase.text,
                     kith_column_phrase(roles->table, example).text);
}

kith_status kith_roles_choose_label(kith_roles *roles, size_t named, const kith_table *queries,
                                    kith_error *error)
{
    kith_dataset *dataset = roles->dataset;
    size_t label = named;
    if (label >= roles->n_columns && queries) {
        kith_status status = find_lacking(roles, queries, &label, error);
        if (status)
            return status;
    }
    const char *reason = label == named ? "by its name" : "which the queries lack";
    size_t conventional = find_conventional(roles);
    if (label >= roles->n_columns && conventional != KITH_NO_COLUMN) {
        label = conventional;
        reason = "by the format's convention";
    }
    if (label == KITH_NO_COLUMN && dataset->for_search)
        return KITH_OK;
    if (label >= roles->n_columns)
        return ask_for_label(roles, error);

    roles->of[label] = ROLE_LABEL;
    dataset->label_column = label;
    kith_dataset_note(dataset, KITH_CHOICE, "label: column %s, %s%s",
                      kith_column_phrase(roles->table, label).text, reason,
                      dataset->for_search ? ", is no feature (--label COL, or --label none)"
                                          : " (--label COL)");
    return KITH_OK;
}
