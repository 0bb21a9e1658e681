/* Inferring a schema. The user's settings come first, then the ids, then the label; what is left
 * are the features. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"
#include "schema/infer/inference.h"
#include "table/gaps.h"
#include "table/lookup.h"
#include "table/place.h"

#define fail_memory(self, error) kith_fail_memory(error, "to learn from %s", (self)->info->source)

static kith_status set_role(kith_role_inference *self, kith_setting setting, size_t column,
                            kith_tentative_role role, kith_error *error)
{
    if (self->roles[column] != ROLE_OPEN && self->roles[column] != role)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.column = column + 1, .setting = setting),
                                 "another setting gives column %s of %s a role",
                                 kith_column_phrase(self->table, column).text, self->info->source);
    self->roles[column] = role;
    if (role == ROLE_GIVEN_ID)
        self->id_column = column;
    return KITH_OK;
}

static kith_status give_role(kith_role_inference *self, kith_setting setting, const char *text,
                             kith_tentative_role role, kith_error *error)
{
    size_t column;
    KITH_TRY(kith_column_find(self->table, setting, text, &column, error));
    return set_role(self, setting, column, role, error);
}

static kith_status give_roles(kith_role_inference *self, kith_setting setting,
                              const char *const *list, kith_tentative_role role, kith_error *error)
{
    if (!list)
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *columns = kith_allocate(self->info->n_columns, sizeof *columns);
    size_t n_columns;
    if (!columns)
        return fail_memory(self, error);
    KITH_TRY(kith_columns_find(self->table, setting, list, columns, &n_columns, error));
    for (size_t i = 0; i < n_columns; i++)
        KITH_TRY(set_role(self, setting, columns[i], role, error));
    return KITH_OK;
}

static bool is_none(const char *text)
{
    return text && strcmp(text, "none") == 0;
}

static kith_status apply_settings(kith_role_inference *self, kith_error *error)
{
    const kith_schema_options *options = self->options;
    if (options->label && options->labels)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_LABELS_GIVEN_TWICE, .setting = KITH_SETTING_LABELS),
            "the labels are given twice");
    if (options->label && !(options->for_search && is_none(options->label)))
        KITH_TRY(give_role(self, KITH_SETTING_LABEL, options->label, ROLE_LABEL, error));
    if (options->id && !is_none(options->id))
        KITH_TRY(give_role(self, KITH_SETTING_ID, options->id, ROLE_GIVEN_ID, error));
    if (options->group)
        KITH_TRY(give_role(self, KITH_SETTING_GROUP, options->group, ROLE_GROUP, error));
    if (options->time && !is_none(options->time)) {
        size_t column;
        KITH_TRY(kith_column_find(self->table, KITH_SETTING_TIME, options->time, &column, error));
        self->structure.time_column = column + 1;
    }
    KITH_TRY(give_roles(self, KITH_SETTING_DROP, options->drop, ROLE_DROPPED, error));
    if (options->text && !is_none(*options->text))
        KITH_TRY(give_roles(self, KITH_SETTING_TEXT, options->text, ROLE_TEXT, error));
    return give_roles(self, KITH_SETTING_CATEGORICAL, options->categorical, ROLE_CATEGORY, error);
}

static const kith_cause extra_coordinates = {.code = KITH_CODE_EXTRA_COORDINATES,
                                             .setting = KITH_SETTING_DROP};

/* `words` ends with NULL, and starts with the coordinate's full name. */
static kith_status find_coordinate(kith_role_inference *self, const char *const *words,
                                   size_t *column, kith_error *error)
{
    kith_list found = {0};
    for (size_t c = 0; c < self->info->n_columns; c++)
        for (const char *const *word = words; *word && self->roles[c] == ROLE_OPEN; word++)
            if (kith_name_has_word(self->info->columns[c].name, *word)) {
                kith_list_add(&found, kith_column_phrase(self->table, c));
                *column = c;
                break;
            }
    if (found.n_items == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: haversine needs a column named %s or %s",
                         self->info->source, words[0], words[1]);
    if (found.n_items > 1)
        return kith_fail_because(error, KITH_ERR_DATA, extra_coordinates,
                                 "%s: any of %s may be the %s", self->info->source,
                                 found.phrase.text, words[0]);
    self->roles[*column] = ROLE_COORDINATE;
    return KITH_OK;
}

/* Without names, the features must be just the two. */
static kith_status take_coordinates(kith_role_inference *self, size_t columns[2], kith_error *error)
{
    size_t n_numbers = 0;
    bool has_category = false;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        has_category |= self->roles[c] == ROLE_CATEGORY;
        if (self->roles[c] == ROLE_OPEN && n_numbers++ < 2) {
            self->roles[c] = ROLE_COORDINATE;
            columns[n_numbers - 1] = c;
        }
    }
    if (n_numbers != 2 || has_category)
        return kith_fail_because(error, KITH_ERR_DATA, extra_coordinates,
                                 "%s has no header, so haversine needs just two features, "
                                 "latitude and then longitude",
                                 self->info->source);
    return KITH_OK;
}

/* Fails, naming them all, if open columns seem meant as numbers but are not. */
static kith_status check_numbers(const kith_role_inference *self, kith_error *error)
{
    const bool infers_task = !self->options->task && !self->options->for_search;
    size_t first = KITH_NO_COLUMN;
    kith_list others = {0};
    for (size_t c = 0; c < self->info->n_columns; c++) {
        bool counts = self->roles[c] == ROLE_OPEN || (self->roles[c] == ROLE_LABEL && infers_task);
        if (!counts || !kith_column_has_bad_numbers(self->table, c))
            continue;
        if (first == KITH_NO_COLUMN)
            first = c;
        else
            kith_list_add(&others, kith_column_phrase(self->table, c));
    }
    if (first == KITH_NO_COLUMN)
        return KITH_OK;
    return kith_fail_bad_numbers(self->table, first, self->roles[first] == ROLE_LABEL, &others,
                                 error);
}

/* Leaves out open columns from which nothing can be learned, and lists the free text among them. */
static void drop_useless(kith_role_inference *self, kith_list *free_text)
{
    kith_list empty = {0};
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column *column = &self->info->columns[c];
        if (self->roles[c] != ROLE_OPEN)
            continue;
        bool is_empty = column->n_missing == self->info->n_rows;
        if (is_empty || kith_column_is_free_text(self->table, c)) {
            self->roles[c] = ROLE_DROPPED;
            kith_list_add(is_empty ? &empty : free_text, kith_column_phrase(self->table, c));
        }
    }
    kith_diagnostics *diagnostics = self->options->diagnostics;
    if (empty.n_items)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(.code = KITH_CODE_EMPTY_COLUMNS),
                      "left out as empty: %s", empty.phrase.text);
    if (free_text->n_items)
        kith_diagnose(diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_FREE_TEXT, .setting = KITH_SETTING_TEXT),
                      "left out as text that is mostly distinct: %s", free_text->phrase.text);
}

static void diagnose_units(const kith_role_inference *self)
{
    kith_list units = {0};
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column *column = &self->info->columns[c];
        if (column->unit && !column->is_text &&
            (self->roles[c] == ROLE_OPEN || self->roles[c] == ROLE_LABEL))
            kith_list_add(&units,
                          kith_phrase_of("%s in %s", kith_column_phrase(self->table, c).text,
                                         kith_quote(column->unit).text));
    }
    if (units.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.setting = KITH_SETTING_CATEGORICAL), "numbers with a unit: %s",
                      units.phrase.text);
}

/* Afterwards the columns that are still open are the numbers. */
static kith_status choose_features(kith_role_inference *self, kith_error *error)
{
    kith_list free_text = {0}, text = {0};
    kith_texts_choose(self);
    KITH_TRY(check_numbers(self, error));
    drop_useless(self, &free_text);
    diagnose_units(self);
    bool has_features = false;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        if (self->roles[c] == ROLE_OPEN && self->info->columns[c].is_text) {
            self->roles[c] = ROLE_CATEGORY;
            kith_list_add(&text, kith_column_phrase(self->table, c));
        }
        has_features |= self->roles[c] <= ROLE_TEXT;
    }
    if (text.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_CATEGORIES_CHOSEN, .setting = KITH_SETTING_DROP),
                      "categories: %s", text.phrase.text);
    if (has_features)
        return KITH_OK;
    if (free_text.n_items)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = KITH_CODE_FREE_TEXT, .setting = KITH_SETTING_TEXT),
            "%s has no features but text that is mostly distinct, in column%s %s",
            self->info->source, kith_plural(free_text.n_items), free_text.phrase.text);

    /* With nothing else to go by, what only looked like an id is the measurement. */
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] >= ROLE_COUNTING_ID) {
            self->roles[c] = ROLE_OPEN;
            has_features = true;
        }
    if (!has_features)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has no features: each column is a label, an id, empty or dropped",
                         self->info->source);
    return KITH_OK;
}

static kith_status assign_roles(kith_role_inference *self, kith_error *error)
{
    static const char *const latitude[] = {"latitude", "lat", NULL};
    static const char *const longitude[] = {"longitude", "lon", "long", "lng", NULL};
    const kith_schema_options *options = self->options;
    const bool by_name = options->coordinates && self->info->has_header;
    const bool seeks_label = !options->label && !options->labels;
    size_t coordinates[2] = {0};
    KITH_TRY(kith_table_check_missing(self->table, error));
    KITH_TRY(apply_settings(self, error));
    if (by_name) {
        KITH_TRY(find_coordinate(self, latitude, &coordinates[0], error));
        KITH_TRY(find_coordinate(self, longitude, &coordinates[1], error));
    }
    size_t named_label = seeks_label ? kith_label_find_by_name(self) : KITH_NO_COLUMN;
    if (!is_none(options->id))
        KITH_TRY(kith_ids_find(self, named_label, error));
    /* A time that was given is no id, even if it counts the rows. */
    const size_t time = self->structure.time_column;
    if (time && self->roles[time - 1] > ROLE_GIVEN_ID)
        self->roles[time - 1] = ROLE_OPEN;
    if (seeks_label)
        KITH_TRY(kith_label_choose(self, named_label, error));
    if (!is_none(options->id))
        KITH_TRY(kith_ids_refine(self, error));
    if (self->tried.group_column && self->roles[self->tried.group_column - 1] == ROLE_OPEN) {
        self->roles[self->tried.group_column - 1] = ROLE_GROUP;
        self->is_group_inferred = true;
    }
    if (!by_name)
        KITH_TRY(choose_features(self, error));
    if (!by_name && options->coordinates)
        KITH_TRY(take_coordinates(self, coordinates, error));
    if (options->coordinates)
        kith_diagnose(options->diagnostics, KITH_CHOICE, KITH_CAUSE(0),
                      "haversine: the latitude is column %s, the longitude column %s",
                      kith_column_phrase(self->table, coordinates[0]).text,
                      kith_column_phrase(self->table, coordinates[1]).text);
    self->is_longitude_first = coordinates[0] > coordinates[1];
    KITH_TRY(kith_ids_choose(self, error));
    return kith_time_find(self, error);
}

static kith_role final_role(const kith_role_inference *self, size_t column)
{
    const bool coordinates = self->options->coordinates;
    switch (self->roles[column]) {
    case ROLE_OPEN:
        return coordinates ? KITH_ROLE_LEFT_OUT : KITH_ROLE_NUMBER;
    case ROLE_CATEGORY:
        return coordinates ? KITH_ROLE_LEFT_OUT : KITH_ROLE_CATEGORY;
    case ROLE_TEXT:
        return coordinates ? KITH_ROLE_LEFT_OUT : KITH_ROLE_TEXT;
    case ROLE_COORDINATE:
        return KITH_ROLE_NUMBER;
    case ROLE_LABEL:
        return KITH_ROLE_LABEL;
    case ROLE_GROUP:
        return KITH_ROLE_GROUP;
    case ROLE_TIME:
        return KITH_ROLE_TIME;
    default:
        return column == self->id_column ? KITH_ROLE_ID : KITH_ROLE_LEFT_OUT;
    }
}

static kith_status infer_roles(kith_role_inference *self, kith_schema **schema, kith_error *error)
{
    const size_t n_columns = self->info->n_columns;
    KITH_SCOPED_BLOCK kith_tentative_role *tentative =
        kith_allocate_zeroed(n_columns, sizeof *tentative);
    KITH_SCOPED_BLOCK kith_role *roles = kith_allocate(n_columns, sizeof *roles);
    if (!roles || !tentative || (self->info->has_header && !self->keys))
        return fail_memory(self, error);
    self->roles = tentative;
    KITH_TRY(assign_roles(self, error));
    for (size_t c = 0; c < n_columns; c++)
        roles[c] = final_role(self, c);
    return kith_schema_create(self->table, roles, KITH_TASK_AUTO, self->options->coordinates,
                              self->is_longitude_first, schema, error);
}

static kith_status map_columns(kith_schema *schema, const kith_table *table,
                               const kith_schema_options *options, kith_rows *rows,
                               kith_error *error)
{
    kith_column_map *map = &rows->columns;
    size_t *features = kith_rows_start(table, schema->n_features, rows);
    if (!features)
        return kith_rows_fail_memory(rows, error);
    memcpy(features, schema->features, schema->n_features * sizeof *features);
    map->label = kith_column_of(table, schema->label_column);
    map->id = kith_column_of(table, schema->id_column);
    map->group = kith_column_of(table, schema->group_column);
    if (schema->is_group_inferred && !map->group.table)
        map->group = map->id;
    if (!map->group.table) {
        KITH_TRY(
            kith_ids_group_by_key(options, kith_table_describe(table)->n_rows, &map->group, error));
        schema->is_group_inferred = map->group.table;
    }
    map->time = kith_column_of(table, kith_schema_time_column(schema));
    if (options->labels && !options->for_search)
        KITH_TRY(kith_column_map_attach(map, KITH_ROLE_LABEL, options->labels, error));
    if (options->ids && !map->id.table)
        KITH_TRY(kith_column_map_attach(map, KITH_ROLE_ID, options->ids, error));
    if (options->for_search)
        return KITH_OK;
    KITH_TRY(kith_labels_check(map->label, error));
    schema->task = options->task;
    return schema->task ? KITH_OK
                        : kith_task_infer(map->label, options->diagnostics, &schema->task, error);
}

/* How the values of this table, and of all later ones, are read. */
static kith_status choose_rules(kith_schema *schema, const kith_schema_options *options,
                                const kith_column_map *map, kith_error *error)
{
    schema->spellings = options->spellings;
    if (schema->task == KITH_CLASSIFY)
        KITH_TRY(kith_matching_choose(map->label, options, &schema->class_matching, error));
    for (size_t i = 0; i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i))
            KITH_TRY(kith_matching_choose((kith_column_ref){map->table, map->features[i]}, options,
                                          &schema->matchings[i], error));
    if (options->keeps_sentinels)
        return KITH_OK;
    return kith_sentinels_find(schema, map->table, options->diagnostics, error);
}

kith_status kith_schema_infer(const kith_table *table, const kith_schema_options *options,
                              kith_trial_roles tried, kith_schema **schema, kith_rows *rows,
                              kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    *schema = NULL;
    *rows = (kith_rows){0};
    if (!kith_task_name(options->task))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no task", (int)options->task);
    if (!kith_spellings_name(options->spellings))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no rule for spellings",
                         (int)options->spellings);
    if (info->n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s has no rows", info->source);
    kith_role_inference self = {table,
                                info,
                                options,
                                info->has_header ? kith_column_keys_create(table) : NULL,
                                .id_column = KITH_NO_COLUMN,
                                .tried = tried};
    kith_status status = infer_roles(&self, schema, error);
    kith_column_keys_free(self.keys);
    KITH_TRY(status);
    (*schema)->structure = self.structure;
    (*schema)->is_group_inferred = self.is_group_inferred;
    KITH_TRY(map_columns(*schema, table, options, rows, error));
    return choose_rules(*schema, options, &rows->columns, error);
}
