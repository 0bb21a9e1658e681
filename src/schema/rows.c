#include "schema/rows.h"

#include <inttypes.h>
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "base/number.h"
#include "table/place.h"
#include "table/table.h"

void kith_rows_free(kith_rows *rows)
{
    kith_table_free(rows->aligned);
    kith_arena_release(&rows->memory);
    *rows = (kith_rows){0};
}

size_t *kith_rows_start(const kith_table *table, size_t n_features, kith_rows *rows)
{
    const kith_table_info *info = kith_table_describe(table);
    size_t *features = kith_arena_take(&rows->memory, n_features, sizeof *features);
    rows->columns = (kith_column_map){info->source, table, n_features, features,
                                      .first_number = info->first_row + 1};
    return features;
}

kith_status kith_rows_take(const kith_rows *rows, const size_t *list, size_t n_listed,
                           kith_rows *subset, kith_error *error)
{
    *subset = (kith_rows){.is_category = rows->is_category,
                          .vocabulary = rows->vocabulary,
                          .targets = rows->targets,
                          .relations = rows->relations,
                          .columns = rows->columns,
                          .is_subset = true};
    kith_arena *memory = &subset->memory;
    subset->targets.classes =
        kith_arena_gather(memory, rows->targets.classes, sizeof(int32_t), list, n_listed);
    subset->targets.values =
        kith_arena_gather(memory, rows->targets.values, sizeof(double), list, n_listed);
    subset->times = kith_arena_gather(memory, rows->times, sizeof(double), list, n_listed);
    subset->relations.instants =
        kith_arena_gather(memory, rows->relations.instants, sizeof(double), list, n_listed);
    size_t *groups = kith_arena_gather(memory, rows->groups, sizeof *groups, list, n_listed);
    size_t *table_rows = kith_arena_take(memory, n_listed, sizeof *table_rows);
    KITH_SCOPED_BLOCK size_t *renumbered = /* from 1 */
        kith_allocate_zeroed(groups ? rows->matrix.n_rows : 0, sizeof *renumbered);
    if (memory->failed || !renumbered ||
        !kith_matrix_gather(&rows->matrix, list, n_listed, &subset->matrix, memory) ||
        (rows->vocabulary &&
         !kith_matrix_gather(&rows->words, list, n_listed, &subset->words, memory)))
        return kith_fail_memory(error, "to copy %zu rows", n_listed);

    for (size_t i = 0; i < n_listed; i++)
        table_rows[i] = kith_rows_table_row(rows, list[i]);
    for (size_t i = 0, n_groups = 0; groups && i < n_listed; i++) {
        if (renumbered[groups[i]] == 0)
            renumbered[groups[i]] = ++n_groups;
        groups[i] = renumbered[groups[i]] - 1;
    }
    subset->table_rows = table_rows;
    subset->groups = groups;
    return KITH_OK;
}

kith_rows kith_rows_slice(const kith_rows *rows, size_t first, size_t n_rows)
{
    kith_rows view = *rows;
    view.memory = (kith_arena){0};
    view.aligned = NULL;
    if (n_rows == rows->matrix.n_rows)
        return view;
    view.matrix = kith_matrix_slice(&rows->matrix, first, n_rows);
    if (rows->vocabulary)
        view.words = kith_matrix_slice(&rows->words, first, n_rows);
    view.targets = kith_targets_from(rows->targets, first);
    view.groups = NULL;
    view.times = view.relations.instants = NULL;
    view.first_row += first;
    if (view.table_rows)
        view.table_rows += first;
    return view;
}

kith_words kith_rows_words(const kith_rows *rows, size_t row, size_t feature)
{
    if (kith_rows_count_words(rows, feature) == 0)
        return (kith_words){0};
    const kith_stored_row all = kith_matrix_stored(&rows->words, row);
    const size_t *starts = rows->vocabulary->starts + feature;
    size_t first = 0, end = all.n;
    while (first < end && kith_stored_column(all, first) < starts[0])
        first++;
    while (first < end && kith_stored_column(all, end - 1) >= starts[1])
        end--;
    return (kith_words){end - first, all.columns + first, (const float *)all.values + first,
                        (int32_t)starts[0]};
}

const char *kith_rows_source(const kith_rows *rows)
{
    return rows->columns.source ? rows->columns.source : "the data";
}

kith_phrase kith_rows_place(const kith_rows *rows, size_t row, size_t feature, kith_cause *cause)
{
    const kith_column_map *map = &rows->columns;
    row = row == KITH_WHOLE ? KITH_WHOLE : kith_rows_table_row(rows, row);
    size_t column = !map->table                 ? feature
                    : feature < map->n_features ? map->features[feature]
                                                : KITH_WHOLE;
    /* KITH_WHOLE + 1 is 0, which is none. */
    kith_cause at = map->table ? kith_cause_at(map->table, row, column)
                               : KITH_CAUSE(.row = row + 1, .column = column + 1);
    if (cause) {
        cause->row = at.row;
        cause->column = at.column;
    }
    if (map->table && (row != KITH_WHOLE || column != KITH_WHOLE))
        return kith_place(map->table, row, column);
    kith_phrase place = kith_phrase_of("%.380s", kith_rows_source(rows));
    if (at.row)
        kith_phrase_append(&place, ": row %zu", at.row);
    if (at.column)
        kith_phrase_append(&place, "%s column %zu", at.row ? "," : ":", at.column);
    return place;
}

bool kith_rows_have_gaps(const kith_rows *rows)
{
    const kith_column_map *map = &rows->columns;
    for (size_t i = 0; i < map->n_features; i++)
        if (kith_table_describe(map->table)->columns[map->features[i]].n_missing > 0)
            return true;
    return false;
}

uint64_t kith_rows_number(const kith_rows *rows, size_t row)
{
    const kith_column_map *map = &rows->columns;
    if (map->numbers)
        return map->numbers[kith_rows_table_row(rows, row)];
    return map->first_number ? map->first_number + kith_rows_table_row(rows, row) : row + 1;
}

static const char *label_of(const kith_rows *rows, size_t row, char buffer[KITH_CELL_BYTES])
{
    const kith_targets *targets = &rows->targets;
    const kith_column_ref label = rows->columns.label;
    if (targets->classes && targets->class_names)
        return targets->class_names[targets->classes[row]];
    if (targets->values && label.table)
        return kith_table_text(label.table, kith_rows_table_row(rows, row), label.column, buffer);
    if (!targets->classes)
        return NULL;
    kith_number_integer((uint64_t)targets->classes[row], buffer);
    return buffer;
}

kith_named_row kith_rows_name(const kith_rows *rows, size_t row, char buffer[2 * KITH_CELL_BYTES])
{
    const kith_column_ref id = rows->columns.id;
    kith_named_row name = {kith_rows_table_row(rows, row), kith_rows_number(rows, row), buffer,
                           .label = label_of(rows, row, buffer + KITH_CELL_BYTES)};
    if (id.table)
        name.id = kith_table_text(id.table, name.row, id.column, buffer);
    else
        kith_number_integer(name.number, buffer);
    return name;
}

kith_status kith_rows_check_labelled(const kith_rows *rows, kith_error *error)
{
    if (!kith_rows_are_labelled(rows))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was read without labels",
                         kith_rows_source(rows));
    return KITH_OK;
}

kith_status kith_targets_check(const kith_targets *targets, size_t n_rows, kith_error *error)
{
    if (!targets->classes == !targets->values)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows need targets: classes or values");
    for (size_t row = 0; row < n_rows; row++) {
        if (targets->classes && (size_t)targets->classes[row] >= targets->n_classes)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %zu has the class %" PRId32 ", but there are %zu classes", row,
                             targets->classes[row], targets->n_classes);
        if (targets->values && !isfinite(targets->values[row]))
            return kith_fail(error, KITH_ERR_DATA, "the target of row %zu is not finite", row);
    }
    return KITH_OK;
}

kith_status kith_column_map_attach(kith_column_map *map, kith_role role, const kith_table *table,
                                   kith_error *error)
{
    const bool is_label = role == KITH_ROLE_LABEL;
    const char *noun = is_label ? "labels" : "ids";
    const kith_table_info *info = kith_table_describe(table);
    size_t n_rows = kith_table_describe(map->table)->n_rows;
    if (info->n_columns != 1)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu columns, but a file of %s has one",
                         info->source, info->n_columns, noun);
    if (info->n_rows != n_rows)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu %s, but %s has %zu rows", info->source,
                         info->n_rows, noun, map->source, n_rows);
    *(is_label ? &map->label : &map->id) = (kith_column_ref){table, 0};
    return KITH_OK;
}

kith_cause kith_suggest_column(kith_column_ref column, kith_code code, kith_setting setting)
{
    const char *name = kith_table_describe(column.table)->columns[column.column].name;
    kith_cause cause = {.code = code, .column = column.column + 1, .setting = setting};
    bool fits = name && *name && strlen(name) < sizeof cause.suggestion;
    return fits ? kith_suggest(cause, "%s", name) : kith_suggest(cause, "%zu", cause.column);
}

kith_occurrences *kith_column_occurrences(kith_diagnostics *diagnostics, kith_code code,
                                          kith_column_ref column)
{
    const kith_table_info *info = kith_table_describe(column.table);
    kith_occurrences *seen = kith_occurrences_find(diagnostics, code, info->source, column.column);
    if (seen && info->first_row == 0)
        *seen = (kith_occurrences){.item = seen->item};
    return seen;
}

kith_status kith_rows_check_files(const kith_rows *rows, kith_error *error)
{
    KITH_TRY(kith_table_check_file(rows->columns.table, error));
    return kith_table_check_file(rows->columns.label.table, error);
}

void kith_class_priors(const kith_targets *targets, size_t n_rows, double *priors)
{
    for (size_t c = 0; c < targets->n_classes; c++)
        priors[c] = 0.5;
    for (size_t row = 0; row < n_rows; row++)
        priors[targets->classes[row]]++;
    for (size_t c = 0; c < targets->n_classes; c++)
        priors[c] /= (double)n_rows + 0.5 * (double)targets->n_classes;
}
