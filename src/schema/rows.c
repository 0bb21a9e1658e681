#include "schema/rows.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "table/place.h"

#include <inttypes.h>
#include <math.h>

void kith_rows_free(kith_rows *rows)
{
    kith_arena_release(&rows->memory);
    *rows = (kith_rows){0};
}

static kith_targets take_targets(kith_targets targets, const size_t *list, size_t n_listed,
                                 kith_arena *memory)
{
    if (targets.classes) {
        int32_t *classes = kith_arena_take(memory, n_listed, sizeof *classes);
        for (size_t i = 0; classes && i < n_listed; i++)
            classes[i] = targets.classes[list[i]];
        targets.classes = classes;
    }
    if (targets.values) {
        double *values = kith_arena_take(memory, n_listed, sizeof *values);
        for (size_t i = 0; values && i < n_listed; i++)
            values[i] = targets.values[list[i]];
        targets.values = values;
    }
    return targets;
}

/* NULL if there is no memory. */
static size_t *take_groups(const kith_rows *rows, const size_t *list, size_t n_listed,
                           kith_arena *memory)
{
    size_t *renumbered = kith_allocate_zeroed(rows->matrix.n_rows, sizeof *renumbered); /* from 1 */
    size_t *groups = renumbered ? kith_arena_take(memory, n_listed, sizeof *groups) : NULL;
    for (size_t i = 0, n_groups = 0; groups && i < n_listed; i++) {
        size_t *number = &renumbered[rows->groups[list[i]]];
        if (*number == 0)
            *number = ++n_groups;
        groups[i] = *number - 1;
    }
    free(renumbered);
    return groups;
}

kith_status kith_rows_take(const kith_rows *rows, const size_t *list, size_t n_listed,
                           kith_rows *subset, kith_error *error)
{
    *subset =
        (kith_rows){.is_category = rows->is_category, .columns = rows->columns, .is_subset = true};
    kith_arena *memory = &subset->memory;
    size_t *table_rows = kith_arena_take(memory, n_listed, sizeof *table_rows);
    for (size_t i = 0; table_rows && i < n_listed; i++)
        table_rows[i] = kith_rows_table_row(rows, list[i]);
    subset->table_rows = table_rows;
    subset->targets = take_targets(rows->targets, list, n_listed, memory);
    subset->groups = rows->groups ? take_groups(rows, list, n_listed, memory) : NULL;
    if (memory->failed || (rows->groups && !subset->groups) ||
        !kith_matrix_gather(&rows->matrix, list, n_listed, &subset->matrix, memory))
        return kith_fail_memory(error, "to copy %zu rows", n_listed);
    return KITH_OK;
}

kith_rows kith_rows_slice(const kith_rows *rows, size_t first, size_t n_rows)
{
    kith_rows view = *rows;
    view.memory = (kith_arena){0};
    if (n_rows == rows->matrix.n_rows)
        return view;
    view.matrix = kith_matrix_slice(&rows->matrix, first, n_rows);
    view.groups = NULL;
    view.first_row += first;
    if (view.table_rows)
        view.table_rows += first;
    if (view.targets.classes)
        view.targets.classes += first;
    if (view.targets.values)
        view.targets.values += first;
    return view;
}

const char *kith_rows_source(const kith_rows *rows)
{
    return rows->columns.source ? rows->columns.source : "the data";
}

/* For rows that have no cells. */
static kith_phrase place_in_matrix(const char *source, size_t row, size_t column)
{
    kith_phrase place = {""};
    kith_phrase_append(&place, "%.380s", source);
    if (row != KITH_WHOLE)
        kith_phrase_append(&place, ": row %zu", row + 1);
    if (column != KITH_WHOLE)
        kith_phrase_append(&place, "%s column %zu", row == KITH_WHOLE ? ":" : ",", column + 1);
    return place;
}

kith_phrase kith_rows_place(const kith_rows *rows, size_t row, size_t feature, kith_cause *cause)
{
    const kith_column_map *map = &rows->columns;
    const size_t table_row = row == KITH_WHOLE ? KITH_WHOLE : kith_rows_table_row(rows, row);
    const size_t column =
        feature < map->n_features && map->table ? map->features[feature] : KITH_WHOLE;
    /* KITH_WHOLE + 1 is 0, which is none. */
    kith_cause at = map->table ? kith_cause_at(map->table, table_row, column)
                               : KITH_CAUSE(.row = table_row + 1, .column = feature + 1);
    if (cause) {
        cause->row = at.row;
        cause->column = at.column;
    }
    return map->table ? kith_place(map->table, table_row, column)
                      : place_in_matrix(kith_rows_source(rows), table_row, feature);
}

/* Much faster than printf, which matters where every neighbour is named. */
static const char *format_count(uint64_t count, char buffer[KITH_CELL_BYTES])
{
    char *digit = buffer + KITH_CELL_BYTES - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + count % 10);
    while ((count /= 10) > 0);
    return digit;
}

static const char *label_of(const kith_rows *rows, size_t row, char buffer[KITH_CELL_BYTES])
{
    const kith_targets *targets = &rows->targets;
    const kith_column_ref label = rows->columns.label;
    if (targets->classes && targets->class_names)
        return targets->class_names[targets->classes[row]];
    if (targets->classes)
        return format_count((uint64_t)targets->classes[row], buffer);
    if (targets->values && label.table)
        return kith_table_text(label.table, kith_rows_table_row(rows, row), label.column, buffer);
    return NULL;
}

kith_named_row kith_rows_name(const kith_rows *rows, size_t row, char buffer[2 * KITH_CELL_BYTES])
{
    const kith_column_map *map = &rows->columns;
    const uint64_t first_number = map->first_number ? map->first_number : 1;
    kith_named_row name = {.row = kith_rows_table_row(rows, row),
                           .label = label_of(rows, row, buffer + KITH_CELL_BYTES)};
    name.number = map->numbers ? map->numbers[name.row] : first_number + name.row;
    name.id = map->id.table ? kith_table_text(map->id.table, name.row, map->id.column, buffer)
                            : format_count(name.number, buffer);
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
