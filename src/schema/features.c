/* Feature columns to a matrix. Numbers keep their type, categories become codes, and a missing
 * number becomes NaN, since only a fitted model knows the mean that stands in for it. */
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"
#include "table/gaps.h"
#include "table/place.h"

/* How a feature gets into the matrix. */
typedef enum {
    COPY_IN_BULK, /* by the table, which also says what is wrong with a cell */
    COPY_CODES,
    COPY_WITH_GAPS,
    COPY_TO_DENSE,
} copy_method;

typedef struct {
    const kith_schema *schema;
    kith_levels *learned;
    kith_diagnostics *diagnostics;
    bool is_addition;
    kith_rows *rows;
    const kith_column_map *map;
    size_t n_rows;

    kith_arena scratch;
    copy_method *methods; /* of each feature */
    kith_matrix bulk;     /* the features that are copied in bulk */
    int32_t *codes;       /* of the categories, one after the other */
    size_t n_codes;
} feature_encoder;

static const kith_column *column_of(const feature_encoder *self, size_t feature)
{
    return kith_column_at(self->map->table, self->map->features[feature]);
}

/* The extra features of wider sparse rows have none. */
static size_t training_column_of(const kith_schema *schema, size_t feature)
{
    return feature < schema->n_features ? schema->features[feature] : KITH_NO_COLUMN;
}

double kith_schema_read_number(const kith_schema *schema, size_t training_column,
                               kith_column_ref column, size_t row)
{
    double value = kith_table_number(column.table, row, column.column);
    bool is_gap = value == kith_schema_sentinel(schema, training_column) ||
                  kith_table_is_unpaired_gap(column.table, training_column, value);
    return is_gap ? NAN : value;
}

static copy_method choose_method(const feature_encoder *self, size_t feature)
{
    const kith_schema *schema = self->schema;
    const kith_column *column = column_of(self, feature);
    if (kith_schema_is_category(schema, feature))
        return COPY_CODES;
    /* A place with the mean latitude would be made up, so the table is left to refuse that gap. */
    const size_t training = training_column_of(schema, feature);
    bool may_have_gaps = column->n_missing > 0 || !isnan(kith_schema_sentinel(schema, training)) ||
                         kith_table_is_unpaired_gap(self->map->table, training, NAN);
    if (!column->is_text && may_have_gaps && !schema->coordinates)
        return COPY_WITH_GAPS;
    if (kith_table_describe(self->map->table)->is_sparse &&
        (!kith_table_describe(schema->head)->is_sparse || schema->coordinates))
        return COPY_TO_DENSE;
    return COPY_IN_BULK;
}

static bool encode_categories(feature_encoder *self)
{
    size_t n_categories = 0;
    for (size_t i = 0; i < self->map->n_features; i++)
        n_categories += self->methods[i] == COPY_CODES;
    self->codes = kith_arena_take(&self->scratch, kith_product(n_categories, self->n_rows),
                                  sizeof *self->codes);
    bool ok = self->codes != NULL;
    for (size_t i = 0; ok && i < self->map->n_features; i++) {
        if (self->methods[i] != COPY_CODES)
            continue;
        KITH_SCOPED(kith_levels_release) kith_levels unknown = {0};
        kith_level_encoder encoder = {
            {self->map->table, self->map->features[i]},
            KITH_ROLE_CATEGORY,
            .known = self->learned ? NULL : &self->schema->levels[i],
            .added = self->learned ? &self->learned[i] : &unknown,
            /* Texts are expected to be new. */
            .diagnostics = kith_schema_is_text(self->schema, i) ? NULL : self->diagnostics,
            .matching = self->schema->matchings[i],
            .training = self->learned
                            ? NULL
                            : kith_column_at(self->schema->head, self->schema->features[i]),
            .is_addition = self->is_addition};
        ok = kith_levels_encode(&encoder, self->rows, self->codes + self->n_codes);
        self->n_codes += self->n_rows;
    }
    return ok;
}

/* The narrowest that holds every value exactly. */
static kith_type choose_type(const feature_encoder *self)
{
    int32_t largest = 0;
    for (size_t i = 0; i < self->n_codes; i++)
        largest = self->codes[i] > largest ? self->codes[i] : largest;
    kith_type type = largest <= UINT8_MAX ? KITH_UINT8
                     : largest <= 1 << 24 ? KITH_FLOAT32
                                          : KITH_FLOAT64;
    for (size_t i = 0; i < self->map->n_features; i++) {
        if (self->methods[i] != COPY_CODES)
            type = kith_type_wider(type, column_of(self, i)->type);
        if (self->methods[i] == COPY_WITH_GAPS)
            type = kith_type_wider(type, KITH_FLOAT32);
    }
    return type;
}

/* Makes one matrix of the bulk, the codes and the other cells. */
static bool merge(const feature_encoder *self)
{
    const kith_column_map *map = self->map;
    const size_t n_rows = self->n_rows, width = map->n_features;
    const kith_type type = choose_type(self);
    void *values =
        kith_arena_take(&self->rows->memory, kith_product(n_rows, width), kith_type_size(type));
    for (size_t row = 0; values && row < n_rows; row++)
        for (size_t i = 0, n_bulk = 0, n_categories = 0; i < width; i++) {
            double value;
            if (self->methods[i] == COPY_IN_BULK)
                value =
                    kith_value_get(kith_matrix_row(&self->bulk, row), self->bulk.type, n_bulk++);
            else if (self->methods[i] == COPY_CODES)
                value = self->codes[n_categories++ * n_rows + row];
            else
                value = kith_schema_read_number(self->schema, training_column_of(self->schema, i),
                                                (kith_column_ref){map->table, map->features[i]},
                                                kith_rows_table_row(self->rows, row));
            kith_value_set(values, type, row * width + i, value);
        }
    self->rows->matrix = kith_matrix_dense(values, type, n_rows, width);
    return values != NULL;
}

/* Adds the other columns of words to the table's message about the first. */
static kith_status name_other_faults(const feature_encoder *self, kith_status status,
                                     kith_error *error)
{
    kith_list others = {0};
    for (size_t i = 0; status == KITH_ERR_DATA && error && i < self->map->n_features; i++)
        if (self->methods[i] == COPY_IN_BULK && column_of(self, i)->is_text &&
            self->map->features[i] + 1 != error->cause.column)
            kith_list_add(&others, kith_column_phrase(self->map->table, self->map->features[i]));
    if (others.n_items)
        kith_error_set(error, error->cause, "words stand for numbers in column%s %s, and at %s",
                       kith_plural(others.n_items), others.phrase.text, error->message);
    return status;
}

static kith_status make_matrix(feature_encoder *self, kith_error *error)
{
    const kith_column_map *map = self->map;
    size_t *columns = kith_arena_take(&self->scratch, map->n_features, sizeof *columns);
    self->methods = kith_arena_take(&self->scratch, map->n_features, sizeof *self->methods);
    if (!columns || !self->methods)
        return kith_rows_fail_memory(self->rows, error);
    kith_selection bulk = {self->rows->table_rows, columns, .n_rows = self->n_rows};
    for (size_t i = 0; i < map->n_features; i++) {
        self->methods[i] = choose_method(self, i);
        if (self->methods[i] == COPY_IN_BULK)
            columns[bulk.n_columns++] = map->features[i];
    }
    const bool is_all = bulk.n_columns == map->n_features;
    if (!is_all && bulk.n_columns && kith_table_describe(map->table)->is_sparse)
        return kith_fail(error, KITH_ERR_DATA, "%s: sparse rows can have no categories or gaps",
                         kith_rows_source(self->rows));

    void *storage = NULL;
    if (bulk.n_columns)
        KITH_TRY(name_other_faults(
            self, kith_table_matrix(map->table, &bulk, NULL, &self->bulk, &storage, error), error));
    bool ok = !storage || kith_arena_adopt(is_all ? &self->rows->memory : &self->scratch, storage);
    if (is_all)
        self->rows->matrix = self->bulk;
    else
        ok = ok && encode_categories(self) && merge(self);
    return ok ? KITH_OK : kith_rows_fail_memory(self->rows, error);
}

/* In these rows, and in the earlier parts of their file. */
static size_t count_gaps(const feature_encoder *self, size_t feature)
{
    const kith_matrix *matrix = &self->rows->matrix;
    size_t n_gaps = 0;
    for (size_t row = 0; self->methods[feature] == COPY_WITH_GAPS && row < self->n_rows; row++)
        n_gaps += isnan(kith_value_get(kith_matrix_row(matrix, row), matrix->type, feature)) != 0;

    const kith_column_ref column = {self->map->table, self->map->features[feature]};
    const kith_table_info *info = kith_table_describe(column.table);
    if (info->first_row == 0 && !info->has_more)
        return n_gaps;
    kith_occurrences *seen = kith_column_occurrences(self->diagnostics, KITH_CODE_IMPUTED, column);
    return seen ? seen->count += n_gaps : n_gaps;
}

static bool may_have_gaps(const feature_encoder *self)
{
    for (size_t i = 0; i < self->map->n_features; i++)
        if (self->methods[i] == COPY_WITH_GAPS)
            return true;
    const kith_occurrences *earlier = kith_column_occurrences(
        self->diagnostics, KITH_CODE_IMPUTED, (kith_column_ref){self->map->table, KITH_WHOLE});
    return earlier && earlier->item;
}

static void diagnose_gaps(const feature_encoder *self)
{
    const kith_column_map *map = self->map;
    const size_t n_rows_so_far = kith_table_describe(map->table)->first_row + self->n_rows;
    kith_list gapped = {0}, empty = {0};
    size_t n_gaps = 0;
    for (size_t i = 0; i < map->n_features; i++) {
        size_t n_own = count_gaps(self, i);
        if (n_own > 0)
            kith_list_add(&gapped, kith_column_phrase(map->table, map->features[i]));
        if (n_own > 0 && n_own == n_rows_so_far)
            kith_list_add(&empty, kith_column_phrase(map->table, map->features[i]));
        n_gaps += n_own;
    }
    if (n_gaps == 0)
        return;

    kith_diagnostics *diagnostics = self->diagnostics;
    const kith_column_ref whole = {map->table, KITH_WHOLE};
    kith_occurrences_report(
        diagnostics, kith_column_occurrences(diagnostics, KITH_CODE_IMPUTED, whole), KITH_CHOICE,
        KITH_CAUSE(.code = KITH_CODE_IMPUTED, .setting = KITH_SETTING_DROP),
        "%s: a typical training value stands in for %zu missing number%s, in column%s %s",
        map->source, n_gaps, kith_plural(n_gaps), kith_plural(gapped.n_items), gapped.phrase.text);
    kith_occurrences *seen = kith_column_occurrences(diagnostics, KITH_CODE_NO_NUMBERS, whole);
    if (empty.n_items)
        kith_occurrences_report(diagnostics, seen, KITH_WARNING,
                                KITH_CAUSE(.code = KITH_CODE_NO_NUMBERS),
                                "%s has no number at all in column%s %s", map->source,
                                kith_plural(empty.n_items), empty.phrase.text);
    else
        kith_occurrences_withdraw(diagnostics, seen);
}

static kith_status check_degrees(const kith_rows *rows, kith_error *error)
{
    /* Longitudes are also published from 0 to 360. */
    static const struct {
        const char *name;
        double low, high;
    } axes[] = {{"latitude", -90, 90}, {"longitude", -180, 360}};
    for (size_t row = 0; row < rows->matrix.n_rows; row++)
        for (size_t i = 0; i < 2; i++) {
            double degrees = kith_matrix_value(&rows->matrix, row, i);
            if (degrees >= axes[i].low && degrees <= axes[i].high)
                continue;
            kith_cause cause = {0};
            kith_phrase place = kith_rows_place(rows, row, i, &cause);
            return kith_fail_because(error, KITH_ERR_DATA, cause,
                                     "%s: %.10g is no %s, which is from %g to %g degrees",
                                     place.text, degrees, axes[i].name, axes[i].low, axes[i].high);
        }
    return KITH_OK;
}

/* Two such integers could be at a distance of 0. */
static kith_status check_rounding(const kith_schema *schema, const kith_column_map *map,
                                  kith_error *error)
{
    kith_list columns = {0};
    size_t first_row = 0, first_column = 0;
    for (size_t i = 0; !schema->accepts_rounding && i < map->n_features; i++) {
        size_t row = kith_schema_is_category(schema, i)
                         ? KITH_WHOLE
                         : kith_column_find_rounded(map->table, map->features[i]);
        if (row == KITH_WHOLE)
            continue;
        if (columns.n_items == 0) {
            first_row = row;
            first_column = map->features[i];
        }
        kith_list_add(&columns, kith_column_phrase(map->table, map->features[i]));
    }
    if (columns.n_items == 0)
        return KITH_OK;
    return kith_fail_at(
        error, map->table, first_row, first_column,
        KITH_CAUSE(KITH_CODE_ROUNDED_INTEGER, .setting = KITH_SETTING_DROP),
        "float64 cannot hold the integer %s exactly, so distances in column%s %s would be wrong",
        kith_quote_cell(map->table, first_row, first_column).text, kith_plural(columns.n_items),
        columns.phrase.text);
}

kith_status kith_features_encode(const kith_schema *schema, kith_levels *learned,
                                 const kith_input *input, kith_rows *rows, kith_error *error)
{
    KITH_TRY(check_rounding(schema, &rows->columns, error));
    kith_diagnostics *diagnostics = input->diagnostics;
    feature_encoder self = {schema,
                            learned,
                            diagnostics,
                            input->purpose == KITH_AS_ADDITION,
                            rows,
                            &rows->columns,
                            .n_rows = rows->matrix.n_rows};
    rows->is_category = schema->is_category;
    kith_status status = make_matrix(&self, error);
    if (!status && diagnostics && may_have_gaps(&self))
        diagnose_gaps(&self);
    kith_arena_release(&self.scratch);
    return !status && schema->coordinates ? check_degrees(rows, error) : status;
}
