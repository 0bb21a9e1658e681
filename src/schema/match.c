/* Finding a schema's columns in another table. */
#include "base/fold.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/schema.h"
#include "table/infer/formats.h"
#include "table/lookup.h"
#include "table/matrix/narrow.h"
#include "table/place.h"

typedef struct {
    const kith_schema *schema;
    const kith_input *input;
    const kith_table_info *training, *own;
    size_t n_extra; /* features beyond the schema's, which are the last columns */
    /* For each training column: the input's, or KITH_NO_COLUMN or KITH_AMBIGUOUS_COLUMN. */
    size_t *partners;
    size_t named_label;   /* the column with the schema's label_name, or KITH_NO_COLUMN */
    bool has_blank_label; /* which aligning put in */
} matcher;

#define fail_memory(self, error)                                                                   \
    kith_fail_memory(error, "to match the columns of %s", (self)->own->source)

/* Sparse files state no width, so another may have features that the training rows never use. */
static size_t count_extra(const matcher *self)
{
    const kith_table_info *own = self->own, *training = self->training;
    bool is_wider = own->is_sparse && training->is_sparse && own->n_columns > training->n_columns;
    return is_wider && !self->schema->coordinates ? own->n_columns - training->n_columns : 0;
}

static bool is_partner(const matcher *self, size_t column)
{
    for (size_t c = 0; self->partners && c < self->training->n_columns; c++)
        if (self->partners[c] == column)
            return true;
    return false;
}

/* Labels that were a table of their own may come back as a column with their name. */
static kith_status find_named_label(matcher *self, kith_error *error)
{
    if (!self->schema->label_name || !self->own->has_header)
        return KITH_OK;
    KITH_SCOPED_BLOCK char *wanted = kith_name_key(self->schema->label_name);
    char **keys = kith_column_keys_create(self->input->table);
    bool ok = wanted && keys;
    for (size_t c = self->own->n_columns; ok && c-- > 0;)
        if (strcmp(keys[c], wanted) == 0 && !is_partner(self, c))
            self->named_label = c;
    kith_column_keys_free(keys);
    return ok ? KITH_OK : fail_memory(self, error);
}

/* Empty columns at the right were left out as stray delimiters. If they are gaps instead, the table
 * is wider than it seems, and its features stand elsewhere. */
static kith_status check_empty_columns(const matcher *self, kith_error *error)
{
    const kith_schema *schema = self->schema;
    const kith_table_info *own = self->own;
    size_t fullest = own->n_columns + own->n_empty_columns;
    size_t unlabelled = self->training->n_columns - (schema->label_column != KITH_NO_COLUMN);
    bool may_be_wider = own->n_empty_columns > 0 && fullest >= unlabelled;
    for (size_t i = 0; may_be_wider && i < schema->n_features; i++)
        if (self->partners[schema->features[i]] != schema->features[i])
            return kith_fail_because(
                error, KITH_ERR_DATA, KITH_CAUSE(.column = own->n_columns + 1),
                "%s: columns match by position, but column %zu is empty, so it may be "
                "gaps or a stray delimiter: write NA in it, or remove the delimiter",
                own->source, own->n_columns + 1);
    return KITH_OK;
}

/* Without names, the width tells what a table holds: all of the training table's columns, all but
 * the label, or the features alone. Their order is the same. */
static kith_status pair_by_position(matcher *self, kith_error *error)
{
    const kith_schema *schema = self->schema;
    const size_t full = self->training->n_columns, n_features = schema->n_features;
    size_t width = self->own->n_columns - self->n_extra;
    if (width != full && width != n_features)
        KITH_TRY(find_named_label(self, error));
    width -= self->named_label != KITH_NO_COLUMN;
    const bool lacks_label = width + 1 == full && schema->label_column != KITH_NO_COLUMN;
    if (width != full && !lacks_label && width != n_features)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has %zu column%s, but %s has %zu, with %zu feature%s; unless both "
                         "have a header, columns match by position",
                         self->own->source, width, kith_plural(width), self->training->source, full,
                         n_features, kith_plural(n_features));

    self->partners = kith_allocate(full, sizeof *self->partners);
    if (!self->partners)
        return fail_memory(self, error);
    for (size_t c = 0, next = 0; c < full; c++) {
        kith_role role = schema->roles[c];
        bool is_present =
            width == full || kith_role_is_feature(role) || (lacks_label && role != KITH_ROLE_LABEL);
        next += next == self->named_label;
        self->partners[c] = is_present ? next++ : KITH_NO_COLUMN;
    }

    if (width != full || self->training->has_header || self->own->has_header)
        kith_diagnose(self->input->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_MATCHED_BY_POSITION),
                      "%s: columns matched by position%s", self->own->source,
                      width == full ? ""
                      : lacks_label ? ", without the label"
                                    : ", as the features alone");
    return check_empty_columns(self, error);
}

static kith_status map_features(const matcher *self, kith_rows *rows, kith_error *error)
{
    const kith_schema *schema = self->schema;
    size_t *features =
        kith_rows_start(self->input->table, schema->n_features + self->n_extra, rows);
    if (!features)
        return fail_memory(self, error);
    kith_list lacking = {0};
    for (size_t i = 0; i < schema->n_features; i++) {
        features[i] = self->partners[schema->features[i]];
        if (features[i] == KITH_AMBIGUOUS_COLUMN)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: cannot tell which column is %s of %s, as the name is repeated",
                             self->own->source,
                             kith_column_phrase(schema->head, schema->features[i]).text,
                             self->training->source);
        if (features[i] == KITH_NO_COLUMN)
            kith_list_add(&lacking, kith_column_phrase(schema->head, schema->features[i]));
    }
    for (size_t i = 0; i < self->n_extra; i++)
        features[schema->n_features + i] = self->own->n_columns - self->n_extra + i;
    if (lacking.n_items)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = KITH_CODE_LACKS_FEATURES, .setting = KITH_SETTING_DROP),
            "%s lacks the column%s %s of %s", self->own->source, kith_plural(lacking.n_items),
            lacking.phrase.text, self->training->source);
    return KITH_OK;
}

static kith_phrase describe_numbers(const kith_column *column)
{
    return column->unit ? kith_phrase_of("numbers in %s", kith_quote(column->unit).text)
                        : kith_phrase_of(column->date_format ? "dates" : "plain numbers");
}

/* A date is a number of seconds, which must not be compared with a plain number; nor must one unit
 * be with another. Plain numbers are taken to be in the training column's unit. */
static kith_status check_kind(const matcher *self, kith_column_ref column, size_t training_column,
                              kith_error *error)
{
    const kith_column *own = kith_column_at(column.table, column.column);
    const kith_column *other = &self->training->columns[training_column];
    const bool dates_differ = !own->date_format != !other->date_format;
    const bool units_differ =
        own->unit && !(other->unit && kith_units_agree(own->unit, other->unit));
    if (own->is_text || own->n_missing == self->own->n_rows || !(dates_differ || units_differ))
        return KITH_OK;
    kith_cause cause = dates_differ ? KITH_CAUSE(.setting = KITH_SETTING_DATE_FORMAT)
                                    : KITH_CAUSE(.code = KITH_CODE_MIXED_UNITS);
    cause.column = column.column + 1;
    return kith_fail_because(error, KITH_ERR_DATA, cause, "%s: it holds %s, but in %s it holds %s",
                             kith_place(column.table, KITH_WHOLE, column.column).text,
                             describe_numbers(own).text, self->training->source,
                             describe_numbers(other).text);
}

static kith_status check_kinds(const matcher *self, const kith_column_map *map, kith_error *error)
{
    const kith_schema *schema = self->schema;
    for (size_t i = 0; i < schema->n_features; i++)
        if (!kith_schema_is_category(schema, i))
            KITH_TRY(check_kind(self, (kith_column_ref){map->table, map->features[i]},
                                schema->features[i], error));
    if (self->input->purpose != KITH_AS_QUERIES && schema->task == KITH_REGRESS &&
        schema->label_column != KITH_NO_COLUMN && map->label.table)
        KITH_TRY(check_kind(self, map->label, schema->label_column, error));
    return KITH_OK;
}

/* The partner of a training column, or else `fallback`. Each of the three may be none. */
static kith_column_ref partner_of(const matcher *self, size_t column, size_t fallback)
{
    bool has_one = column != KITH_NO_COLUMN && self->partners[column] < self->own->n_columns;
    return kith_column_of(self->input->table, has_one ? self->partners[column] : fallback);
}

/* Queries may bring ids that the training rows do not have: in the column named just that, or else
 * the first with the word. Only names count, as values would depend on where the first part ends.
 */
static size_t find_own_id(const matcher *self)
{
    size_t found = KITH_NO_COLUMN;
    for (size_t c = 0; self->own->has_header && c < self->own->n_columns; c++) {
        const char *name = self->own->columns[c].name;
        if (!kith_name_is_id(name) || c == self->named_label || is_partner(self, c))
            continue;
        if (strlen(name) == strlen("id"))
            return c;
        found = kith_min(found, c);
    }
    return found;
}

static kith_status require_labels(const matcher *self, kith_column_map *map, kith_error *error)
{
    const kith_schema *schema = self->schema;
    const bool is_addition = self->input->purpose == KITH_AS_ADDITION;
    const kith_setting setting = is_addition ? KITH_SETTING_LABELS : KITH_SETTING_TEST_LABELS;
    if (schema->task == KITH_TASK_AUTO && !is_addition)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was read for search, without labels",
                         self->training->source);
    if (self->input->labels)
        return kith_column_map_attach(map, KITH_ROLE_LABEL, self->input->labels, error);
    if (map->label.table || schema->task == KITH_TASK_AUTO)
        return KITH_OK;
    if (schema->label_column != KITH_NO_COLUMN)
        return kith_fail(error, KITH_ERR_DATA, "%s cannot be %s without the label, column %s of %s",
                         self->own->source, is_addition ? "added" : "scored",
                         kith_column_phrase(schema->head, schema->label_column).text,
                         self->training->source);
    kith_code code = is_addition ? KITH_CODE_NO_ADDED_LABELS : KITH_CODE_NO_TEST_LABELS;
    return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.code = code, .setting = setting),
                             "%s has no labels", self->own->source);
}

static kith_status match(matcher *self, kith_rows *rows, kith_error *error)
{
    const kith_input *input = self->input;
    kith_column_map *map = &rows->columns;
    if (self->training->has_header && self->own->has_header) {
        KITH_TRY(kith_columns_pair(self->schema->head, input->table, &self->partners, error));
        KITH_TRY(find_named_label(self, error));
    } else {
        KITH_TRY(pair_by_position(self, error));
    }
    KITH_TRY(map_features(self, rows, error));
    map->label = partner_of(self, self->schema->label_column, self->named_label);
    KITH_TRY(check_kinds(self, map, error));
    if (self->has_blank_label)
        map->label = (kith_column_ref){0};
    map->id = partner_of(self, self->schema->id_column, find_own_id(self));
    map->group = partner_of(self, self->schema->group_column, KITH_NO_COLUMN);
    map->time = partner_of(self, kith_schema_time_column(self->schema), KITH_NO_COLUMN);
    if (input->purpose != KITH_AS_QUERIES)
        KITH_TRY(require_labels(self, map, error));
    return input->ids && !map->id.table
               ? kith_column_map_attach(map, KITH_ROLE_ID, input->ids, error)
               : KITH_OK;
}

/* Narrowed tables each have their own columns, so the input is first given the training table's. */
static kith_status align(matcher *self, kith_input *input, kith_rows *rows, kith_error *error)
{
    const size_t width = kith_source_width(self->training);
    if (!self->own->is_sparse || self->own->label_column != 0) { /* so it has a fixed width */
        self->has_blank_label = self->own->n_columns + 1 == width;
        if (self->own->n_columns + self->has_blank_label != width)
            return kith_fail(
                error, KITH_ERR_DATA, "%s has %zu columns, but %s has %zu, with its label",
                self->own->source, self->own->n_columns, self->training->source, width);
    }
    KITH_TRY(kith_table_align(input->table, self->schema->head, self->has_blank_label,
                              &rows->aligned, error));
    input->table = rows->aligned;
    self->own = kith_table_describe(input->table);
    return KITH_OK;
}

kith_status kith_schema_match(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                              kith_error *error)
{
    *rows = (kith_rows){0};
    kith_input own = *input;
    matcher self = {schema, &own, kith_table_describe(schema->head),
                    kith_table_describe(input->table), .named_label = KITH_NO_COLUMN};
    if (self.training->source_columns || self.own->source_columns)
        KITH_TRY(align(&self, &own, rows, error));
    self.n_extra = count_extra(&self);
    kith_status status = match(&self, rows, error);
    rows->columns.partners = self.partners ? kith_arena_adopt(&rows->memory, self.partners) : NULL;
    return status || rows->columns.partners ? status : fail_memory(&self, error);
}
