/* Finding the training set's columns in another table. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"
#include "table/place.h"

#include <string.h>

/* Sparse files state no width, so another may have features that the training rows never use. */
static size_t count_extra(const kith_dataset *dataset)
{
    const kith_table_info *own = kith_table_describe(dataset->table);
    const kith_table_info *training = kith_table_describe(dataset->training->table);
    bool is_wider = own->is_sparse && training->is_sparse && own->n_columns > training->n_columns;
    return is_wider && !dataset->coordinates ? own->n_columns - training->n_columns : 0;
}

/* Empty columns at the right were left out as stray delimiters. If they are gaps instead, the table
 * is wider than it seems, and its features stand elsewhere. */
static kith_status check_empty_columns(const kith_dataset *dataset, const size_t *partners,
                                       kith_error *error)
{
    const kith_dataset *training = dataset->training;
    const kith_table_info *own = kith_table_describe(dataset->table);
    size_t fullest = own->n_columns + own->n_empty_columns;
    size_t unlabelled = kith_table_describe(training->table)->n_columns -
                        (training->label_column != KITH_NO_COLUMN);
    bool may_be_wider = own->n_empty_columns > 0 && fullest >= unlabelled;
    for (size_t i = 0; may_be_wider && i < training->n_features; i++)
        if (partners[training->features[i].column] != training->features[i].column)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: columns match by position, but column %zu is empty, so it may be "
                             "gaps or a stray delimiter: write NA in it, or remove the delimiter",
                             own->source, own->n_columns + 1);
    return KITH_OK;
}

/* Without names, the width tells what a table holds: all of the training table's columns, all but
 * the label, or the features alone. Their order is the same. */
static kith_status pair_by_position(kith_dataset *dataset, size_t *partners, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    size_t full = kith_table_describe(training->table)->n_columns;
    size_t width = kith_table_describe(dataset->table)->n_columns - count_extra(dataset);
    bool lacks_label = width + 1 == full && training->label_column != KITH_NO_COLUMN;
    if (width != full && !lacks_label && width != training->n_features)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has %zu column%s, but %s has %zu, with %zu feature%s; unless both "
                         "have a header, columns match by position",
                         kith_dataset_source(dataset), width, kith_plural(width),
                         kith_dataset_source(training), full, training->n_features,
                         kith_plural(training->n_features));

    for (size_t c = 0; c < full; c++)
        partners[c] =
            width == full || (lacks_label && c != training->label_column) ? c : KITH_NO_COLUMN;
    for (size_t i = 0; i < training->n_features; i++)
        partners[training->features[i].column] = training->features[i].column;
    for (size_t c = 0, next = 0; c < full; c++)
        if (partners[c] != KITH_NO_COLUMN)
            partners[c] = next++;

    if (width != full || kith_table_describe(training->table)->has_header ||
        kith_table_describe(dataset->table)->has_header)
        kith_dataset_note(dataset, KITH_CHOICE, "%s: columns matched by position%s",
                          kith_dataset_source(dataset),
                          width == full ? ""
                          : lacks_label ? ", without the label"
                                        : ", as the features alone");
    return check_empty_columns(dataset, partners, error);
}

static kith_status take_features(kith_dataset *dataset, const size_t *partners, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    size_t n_extra = count_extra(dataset), width = kith_table_describe(dataset->table)->n_columns;
    dataset->features = kith_allocate(training->n_features + n_extra, sizeof *dataset->features);
    if (!dataset->features)
        return kith_dataset_no_memory(dataset, error);
    kith_list lacking = {0};
    for (size_t i = 0; i < training->n_features; i++) {
        const kith_feature *feature = &training->features[i];
        size_t column = partners[feature->column];
        if (column == KITH_AMBIGUOUS_COLUMN)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: cannot tell which column is %s of %s, as the name is repeated",
                             kith_dataset_source(dataset),
                             kith_column_phrase(training->table, feature->column).text,
                             kith_dataset_source(training));
        if (column == KITH_NO_COLUMN)
            kith_list_add(&lacking, kith_column_phrase(training->table, feature->column));
        dataset->features[dataset->n_features++] =
            (kith_feature){.column = column, .is_category = feature->is_category};
    }
    for (size_t column = width - n_extra; column < width; column++)
        dataset->features[dataset->n_features++] = (kith_feature){.column = column};
    if (lacking.n_items)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s lacks the column%s %s of %s; --drop COLS leaves columns out",
                         kith_dataset_source(dataset), kith_plural(lacking.n_items),
                         lacking.phrase.text, kith_dataset_source(training));
    return KITH_OK;
}

/* A date is a number of seconds, which must not be compared with a plain number. */
static kith_status check_dates(const kith_dataset *dataset, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    size_t n_rows = kith_table_describe(dataset->table)->n_rows;
    for (size_t i = 0; i < training->n_features; i++) {
        const kith_column *own = kith_column_at(dataset->table, dataset->features[i].column);
        const kith_column *other = kith_column_at(training->table, training->features[i].column);
        bool has_numbers =
            !training->features[i].is_category && !own->is_text && own->n_missing < n_rows;
        if (has_numbers && !own->date_format != !other->date_format)
            return kith_fail(
                error, KITH_ERR_DATA, "%s: it holds %s, but in %s it holds %s (--date-format)",
                kith_place(dataset->table, KITH_WHOLE, dataset->features[i].column).text,
                own->date_format ? "dates" : "plain numbers", kith_dataset_source(training),
                other->date_format ? "dates" : "plain numbers");
    }
    return KITH_OK;
}

static size_t partner_of(const size_t *partners, size_t column)
{
    bool has_one = column != KITH_NO_COLUMN && partners[column] != KITH_AMBIGUOUS_COLUMN;
    return has_one ? partners[column] : KITH_NO_COLUMN;
}

/* Queries may bring ids that the training rows do not have: in the column named just that, or else
 * the first with the word. Only names count, as values would depend on where the first part ends.
 */
static size_t find_own_id(const kith_dataset *dataset, const size_t *partners)
{
    const kith_table_info *info = kith_table_describe(dataset->table);
    size_t n_partners = kith_table_describe(dataset->training->table)->n_columns;
    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; c < info->n_columns; c++) {
        bool is_id = kith_name_has_word(info->columns[c].name, "id");
        for (size_t i = 0; is_id && i < n_partners; i++)
            is_id = partners[i] != c;
        if (is_id && strlen(info->columns[c].name) == strlen("id"))
            return c;
        found = is_id && found == KITH_NO_COLUMN ? c : found;
    }
    return found;
}

kith_status kith_dataset_match_columns(kith_dataset *dataset, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    const kith_table_info *from = kith_table_describe(training->table);
    size_t *partners = NULL;
    kith_status status;
    if (from->has_header && kith_table_describe(dataset->table)->has_header) {
        status = kith_columns_pair(training->table, dataset->table, &partners, error);
    } else {
        partners = kith_allocate(from->n_columns, sizeof *partners);
        if (!partners)
            return kith_dataset_no_memory(dataset, error);
        status = pair_by_position(dataset, partners, error);
    }
    if (!status)
        status = take_features(dataset, partners, error);
    if (!status)
        status = check_dates(dataset, error);
    if (!status) {
        dataset->group_column = partner_of(partners, training->group_column);
        dataset->label_column = partner_of(partners, training->label_column);
        dataset->id_column = partner_of(partners, training->id_column);
        if (dataset->id_column == KITH_NO_COLUMN)
            dataset->id_column = find_own_id(dataset, partners);
    }
    free(partners);
    return status;
}
