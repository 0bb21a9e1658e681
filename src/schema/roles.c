/* Which columns are features. The user's flags come first, then ids, then the label. */
#include "schema/roles.h"

#include "base/memory.h"
#include "schema/column_stats.h"
#include "table/place.h"

#include <string.h>

static kith_status set_role(kith_roles *roles, const char *flag, size_t column, kith_claim role,
                            kith_error *error)
{
    if (roles->of[column] != ROLE_OPEN && roles->of[column] != role)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: another flag gives column %s of %s a role",
                         flag, kith_column_phrase(roles->table, column).text,
                         kith_dataset_source(roles->dataset));
    roles->of[column] = role;
    if (role == ROLE_LABEL)
        roles->dataset->label_column = column;
    if (role == ROLE_GROUP)
        roles->dataset->group_column = column;
    if (role == ROLE_GIVEN_ID)
        roles->dataset->id_column = column;
    return KITH_OK;
}

static kith_status give_role(kith_roles *roles, const char *flag, const char *text, kith_claim role,
                             kith_error *error)
{
    size_t column;
    kith_status status = kith_column_find(roles->table, roles->keys, flag, text, &column, error);
    return status ? status : set_role(roles, flag, column, role, error);
}

static kith_status give_roles(kith_roles *roles, const char *flag, const char *list,
                              kith_claim role, kith_error *error)
{
    size_t *columns, n_columns;
    kith_status status = kith_columns_find(roles->table, flag, list, &columns, &n_columns, error);
    for (size_t i = 0; !status && i < n_columns; i++)
        status = set_role(roles, flag, columns[i], role, error);
    free(columns);
    return status;
}

static bool is_none(const char *option)
{
    return option && strcmp(option, "none") == 0;
}

static kith_status apply_flags(kith_roles *roles, const kith_dataset_options *options,
                               kith_error *error)
{
    if (options->label && options->labels)
        return kith_fail(error, KITH_ERR_ARGUMENT, "give either --label or --labels, not both");
    kith_status status = KITH_OK;
    if (options->label && !(options->for_search && is_none(options->label)))
        status = give_role(roles, "--label", options->label, ROLE_LABEL, error);
    if (!status && options->id && !is_none(options->id))
        status = give_role(roles, "--id", options->id, ROLE_GIVEN_ID, error);
    if (!status && options->group)
        status = give_role(roles, "--group", options->group, ROLE_GROUP, error);
    if (!status && options->drop)
        status = give_roles(roles, "--drop", options->drop, ROLE_DROPPED, error);
    if (!status && options->categorical)
        status = give_roles(roles, "--categorical", options->categorical, ROLE_CATEGORY, error);
    return status;
}

static void add_feature(kith_roles *roles, size_t column, bool is_category)
{
    kith_dataset *dataset = roles->dataset;
    dataset->features[dataset->n_features++] =
        (kith_feature){.column = column, .is_category = is_category};
}

/* `words` ends with NULL, and starts with the coordinate's full name. */
static kith_status find_coordinate(kith_roles *roles, const char *const *words, kith_error *error)
{
    kith_list found = {0};
    size_t column = 0;
    for (size_t c = 0; c < roles->n_columns; c++)
        for (const char *const *word = words; *word && roles->of[c] == ROLE_OPEN; word++)
            if (kith_name_has_word(kith_column_at(roles->table, c)->name, *word)) {
                kith_list_add(&found, kith_column_phrase(roles->table, c));
                column = c;
                break;
            }
    const char *source = kith_dataset_source(roles->dataset);
    if (found.n_items == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: haversine needs a column named %s or %s",
                         source, words[0], words[1]);
    if (found.n_items > 1)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: any of %s may be the %s; leave the others out with --drop", source,
                         found.phrase.text, words[0]);
    roles->of[column] = ROLE_COORDINATE;
    add_feature(roles, column, false);
    return KITH_OK;
}

static kith_status find_coordinates(kith_roles *roles, kith_error *error)
{
    static const char *const latitude[] = {"latitude", "lat", NULL};
    static const char *const longitude[] = {"longitude", "lon", "long", "lng", NULL};
    kith_status status = find_coordinate(roles, latitude, error);
    return status ? status : find_coordinate(roles, longitude, error);
}

static kith_status judge_by_values(kith_roles *roles, size_t column, kith_error *error)
{
    bool is_id;
    kith_status status = kith_column_is_serial(roles->table, column, &is_id, error);
    if (is_id) {
        roles->of[column] = ROLE_COUNTING_ID;
    } else if (!status && column == 0 && kith_column_is_integral(roles->table, column)) {
        status = kith_column_is_unique(roles->table, column, &is_id, error);
        roles->of[column] = is_id ? ROLE_DISTINCT_ID : ROLE_OPEN;
    }
    return status;
}

/* Marks the ids among the open columns, except for the one that is named like a label. */
static kith_status find_ids(kith_roles *roles, size_t named_label, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(roles->table);
    kith_status status = KITH_OK;
    for (size_t c = 0; !status && !kith_table_is_array(roles->table) && c < roles->n_columns; c++) {
        if (roles->of[c] != ROLE_OPEN || c == named_label)
            continue;
        if (kith_name_has_word(info->columns[c].name, "id") ||
            (c == 0 && info->has_header && !*roles->keys[c]))
            roles->of[c] = ROLE_NAMED_ID;
        else if (info->n_rows >= KITH_ROWS_TO_JUDGE && !info->columns[c].date_format)
            status = judge_by_values(roles, c, error);
    }
    return status;
}

/* Leaves out open columns from which nothing can be learned, and lists the free text among them. */
static kith_status drop_useless(kith_roles *roles, kith_list *free_text, kith_error *error)
{
    kith_list empty = {0};
    for (size_t c = 0; c < roles->n_columns; c++) {
        const kith_column *column = kith_column_at(roles->table, c);
        if (roles->of[c] != ROLE_OPEN)
            continue;
        kith_status status =
            column->is_text
                ? kith_column_check_text(roles->table, c,
                                         "name the column in --categorical or --drop", error)
                : KITH_OK;
        if (status)
            return status;
        bool is_empty = column->n_missing == kith_table_describe(roles->table)->n_rows;
        if (is_empty || kith_column_is_free_text(roles->table, c)) {
            roles->of[c] = ROLE_DROPPED;
            kith_list_add(is_empty ? &empty : free_text, kith_column_phrase(roles->table, c));
        }
    }
    if (empty.n_items)
        kith_dataset_note(roles->dataset, KITH_WARNING, "left out as empty: %s", empty.phrase.text);
    if (free_text->n_items)
        kith_dataset_note(roles->dataset, KITH_CHOICE,
                          "left out as text that is mostly distinct: %s (--categorical COLS)",
                          free_text->phrase.text);
    return KITH_OK;
}

kith_status kith_roles_refuse_free_text(const kith_roles *roles, const char *columns,
                                        kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s has no features but free text (column %s), which needs vectorising first: "
                     "Kith's examples/spam.py shows how in Python, with TF-IDF",
                     kith_dataset_source(roles->dataset), columns);
}

static kith_status collect_features(kith_roles *roles, kith_error *error)
{
    kith_list free_text = {0}, text = {0};
    kith_status status = drop_useless(roles, &free_text, error);
    if (status)
        return status;
    for (size_t c = 0; c < roles->n_columns; c++) {
        bool is_text = roles->of[c] == ROLE_OPEN && kith_column_at(roles->table, c)->is_text;
        if (is_text)
            kith_list_add(&text, kith_column_phrase(roles->table, c));
        if (roles->of[c] == ROLE_OPEN || roles->of[c] == ROLE_CATEGORY)
            add_feature(roles, c, is_text || roles->of[c] == ROLE_CATEGORY);
    }
    if (text.n_items)
        kith_dataset_note(roles->dataset, KITH_CHOICE, "categories: %s (--drop COLS)",
                          text.phrase.text);
    if (roles->dataset->n_features)
        return KITH_OK;
    if (free_text.n_items)
        return kith_roles_refuse_free_text(roles, free_text.phrase.text, error);

    /* With nothing else to go by, what only looked like an id is the measurement. */
    for (size_t c = 0; c < roles->n_columns; c++)
        if (roles->of[c] >= ROLE_COUNTING_ID) {
            roles->of[c] = ROLE_OPEN;
            add_feature(roles, c, false);
        }
    if (!roles->dataset->n_features)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has no features: each column is a label, an id, empty or dropped",
                         kith_dataset_source(roles->dataset));
    return KITH_OK;
}

/* Rows that share an id, such as a patient's visits, are alike and would score each other. */
static kith_status note_shared_ids(kith_roles *roles, kith_error *error)
{
    kith_dataset *dataset = roles->dataset;
    if (dataset->for_search || dataset->group_column != KITH_NO_COLUMN)
        return KITH_OK;
    for (size_t c = 0; c < roles->n_columns; c++) {
        if (roles->of[c] != ROLE_NAMED_ID || c == dataset->id_column ||
            kith_column_at(roles->table, c)->n_missing > 0)
            continue;
        bool is_unique;
        kith_status status = kith_column_is_unique(roles->table, c, &is_unique, error);
        if (status)
            return status;
        if (!is_unique)
            kith_dataset_note(dataset, KITH_CHOICE,
                              "rows that share an id can flatter a score: --group %s keeps them "
                              "together",
                              kith_column_phrase(roles->table, c).text);
    }
    return KITH_OK;
}

/* The first id that is unique names the rows. */
static kith_status choose_id(kith_roles *roles, kith_error *error)
{
    kith_dataset *dataset = roles->dataset;
    kith_list ids = {0};
    for (kith_claim role = ROLE_NAMED_ID; role <= ROLE_DISTINCT_ID; role++)
        for (size_t c = 0; c < roles->n_columns; c++) {
            if (roles->of[c] != role)
                continue;
            kith_list_add(&ids, kith_column_phrase(roles->table, c));
            if (dataset->id_column != KITH_NO_COLUMN)
                continue;
            bool is_unique;
            kith_status status = kith_column_is_unique(roles->table, c, &is_unique, error);
            if (status)
                return status;
            dataset->id_column = is_unique ? c : KITH_NO_COLUMN;
        }
    if (ids.n_items)
        kith_dataset_note(dataset, KITH_CHOICE,
                          "id%s, so no feature%s: column%s %s (--id COL, or --id none)",
                          kith_plural(ids.n_items), kith_plural(ids.n_items),
                          kith_plural(ids.n_items), ids.phrase.text);
    return KITH_OK;
}

static kith_status check_coordinates(kith_dataset *dataset, kith_error *error)
{
    const kith_feature *features = dataset->features;
    if (dataset->n_features != 2 || features[0].is_category || features[1].is_category)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has no header, so haversine needs just two features, latitude and "
                         "then longitude; leave the others out with --drop",
                         kith_dataset_source(dataset));
    kith_dataset_note(dataset, KITH_CHOICE,
                      "haversine: the latitude is column %s, the longitude column %s",
                      kith_column_phrase(dataset->table, features[0].column).text,
                      kith_column_phrase(dataset->table, features[1].column).text);
    return KITH_OK;
}

static kith_status assign(kith_roles *roles, const kith_dataset_options *options, kith_error *error)
{
    bool by_name = options->coordinates && kith_table_describe(roles->table)->has_header;
    bool seek_label = !options->label && !options->labels;
    kith_status status = apply_flags(roles, options, error);
    if (!status && by_name)
        status = find_coordinates(roles, error);
    size_t named_label = seek_label ? kith_roles_named_label(roles) : KITH_NO_COLUMN;
    if (!status && !is_none(options->id))
        status = find_ids(roles, named_label, error);
    if (!status && seek_label)
        status = kith_roles_choose_label(roles, named_label, options->queries, error);
    if (!status && !by_name)
        status = collect_features(roles, error);
    if (!status && options->coordinates)
        status = check_coordinates(roles->dataset, error);
    if (!status)
        status = choose_id(roles, error);
    return status ? status : note_shared_ids(roles, error);
}

kith_status kith_dataset_assign_roles(kith_dataset *dataset, const kith_dataset_options *options,
                                      kith_error *error)
{
    const kith_table_info *info = kith_table_describe(dataset->table);
    kith_roles roles = {.dataset = dataset,
                        .table = dataset->table,
                        .n_columns = info->n_columns,
                        .of = kith_allocate_zeroed(info->n_columns, sizeof *roles.of),
                        .keys = kith_column_keys_create(dataset->table)};
    dataset->features = kith_allocate(info->n_columns, sizeof *dataset->features);
    kith_status status;
    if (roles.of && roles.keys && dataset->features)
        status = assign(&roles, options, error);
    else
        status = kith_dataset_no_memory(dataset, error);
    kith_column_keys_free(roles.keys);
    free(roles.of);
    return status;
}
