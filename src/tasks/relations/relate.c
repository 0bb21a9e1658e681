#include "base/memory.h"
#include "schema/column_stats.h"
#include "tasks/relations/relations.h"

/* One call of kith_relate. Each array has an item for each row. */
typedef struct {
    const kith_model *model;
    size_t n_rows;
    size_t *copies, *entities, *groups; /* the first row of each row's set */
    size_t *scratch;
    kith_relations found;
} relator;

/* Leaves the size of each set in the scratch array, and returns the largest. */
static size_t measure_sets(const relator *self, const size_t *firsts)
{
    size_t largest = 0;
    memset(self->scratch, 0, self->n_rows * sizeof *self->scratch);
    for (size_t row = 0; row < self->n_rows; row++)
        largest = kith_max(largest, ++self->scratch[firsts[row]]);
    return largest;
}

/* Dissolves inferred sets that are too large to be anyone's, and returns whether any is left. */
static bool dissolve_defaults(const relator *self, size_t *firsts)
{
    bool has_any = false;
    measure_sets(self, firsts);
    for (size_t row = 0; row < self->n_rows; row++) {
        if (self->scratch[firsts[row]] * KITH_MIN_GROUPS > self->n_rows)
            firsts[row] = row;
        has_any |= firsts[row] != row;
    }
    return has_any;
}

/* Joins the groups that these sets span, unless that chains too many rows together. It overwrites
 * the sets. */
static bool join_groups(relator *self, size_t *sets)
{
    size_t most = self->n_rows / 2;
    if (self->found.group_column)
        most = kith_max(measure_sets(self, self->groups), self->n_rows / KITH_MIN_GROUPS);
    for (size_t row = 0; row < self->n_rows; row++)
        kith_join_sets(sets, row, self->groups[row]);
    for (size_t row = 0; row < self->n_rows; row++)
        sets[row] = sets[sets[row]];
    if (measure_sets(self, sets) > most)
        return false;
    memcpy(self->groups, sets, self->n_rows * sizeof *sets);
    return true;
}

static void note_groups(relator *self, size_t column, bool are_inferred)
{
    self->found.group_column = column + 1;
    self->found.has_inferred_groups = are_inferred;
}

static void group_by_column(relator *self)
{
    const kith_rows *rows = &self->model->rows;
    const kith_schema *schema = self->model->schema;
    const kith_column_ref cells = rows->columns.group;
    for (size_t row = self->n_rows; row-- > 0;)
        self->scratch[rows->groups[row]] = row;
    for (size_t row = 0; row < self->n_rows; row++) {
        bool has_no_id =
            schema->is_group_inferred &&
            kith_cell_is_missing(cells.table, kith_rows_table_row(rows, row), cells.column);
        self->groups[row] = has_no_id ? row : self->scratch[rows->groups[row]];
    }
    const size_t column = schema->group_column != KITH_NO_COLUMN ? schema->group_column
                          : cells.table == rows->columns.id.table
                              ? schema->id_column
                              : kith_table_describe(schema->head)->n_columns;
    if (!schema->is_group_inferred || dissolve_defaults(self, self->groups))
        note_groups(self, column, schema->is_group_inferred);
}

/* Only the first row of a group counts, so a feature is found only if it ties whole groups
 * together, as a customer does orders. */
static kith_status group_by_entity(relator *self, kith_error *error)
{
    for (size_t row = 0; row < self->n_rows; row++)
        self->entities[row] = kith_min(self->copies[row], self->groups[row]);
    size_t feature = KITH_NO_COLUMN;
    KITH_TRY(kith_find_entity_feature(self->model, self->entities, &feature, error));
    if (feature == KITH_NO_COLUMN)
        return KITH_OK;
    KITH_TRY(kith_group_by_feature(self->model, feature, self->entities, error));
    if (dissolve_defaults(self, self->entities) && join_groups(self, self->entities))
        note_groups(self, self->model->schema->features[feature], true);
    return KITH_OK;
}

static kith_status find_groups(relator *self, const kith_run *run, kith_error *error)
{
    const kith_model *model = self->model;
    const bool infers = !model->schema->structure.plain_folds;
    for (size_t row = 0; row < self->n_rows; row++)
        self->groups[row] = row;
    KITH_TRY(kith_find_copies(model, run, self->copies, &self->found, error));
    if (model->rows.groups && (infers || !model->schema->is_group_inferred))
        group_by_column(self);
    if (infers && (!self->found.group_column || self->found.has_inferred_groups))
        KITH_TRY(group_by_entity(self, error));
    if (self->found.n_copies && !join_groups(self, self->copies))
        self->found.n_copies = 0;
    for (size_t row = 0, n_groups = 0; row < self->n_rows; row++)
        self->groups[row] = self->groups[row] == row ? n_groups++ : self->groups[self->groups[row]];
    return KITH_OK;
}

kith_status kith_relate(const kith_model *model, kith_rows *rows, const kith_run *run,
                        kith_error *error)
{
    if (!model->schema || rows->relations.are_found)
        return KITH_OK;
    const size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED_BLOCK size_t *room = kith_allocate(n_rows, 3 * sizeof *room);
    size_t *groups = kith_arena_take(&rows->memory, n_rows, sizeof *groups);
    if (!room || !groups)
        return kith_rows_fail_memory(rows, error);
    relator self = {
        model, n_rows, room, room + n_rows, groups, room + 2 * n_rows, {.are_found = true}};
    const kith_run quiet = kith_run_without_progress(run);
    KITH_TRY(find_groups(&self, &quiet, error));
    rows->groups = self.found.group_column || self.found.n_copies ? groups : NULL;
    rows->relations = self.found;

    const kith_row_structure *structure = &model->schema->structure;
    if (!structure->time_column && !structure->row_order)
        return KITH_OK;
    return kith_order_in_time(model->schema, structure->time_column - 1, structure->row_order, rows,
                              error);
}

kith_status kith_mix_known_groups(kith_rows *rows, kith_error *error)
{
    if (!rows->relations.has_inferred_groups)
        return KITH_OK;
    const size_t n_rows = rows->matrix.n_rows;
    size_t *mixed = kith_arena_take(&rows->memory, n_rows, sizeof *mixed);
    KITH_SCOPED_BLOCK size_t *numbers = kith_allocate_zeroed(n_rows, sizeof *numbers); /* from 1 */
    if (!mixed || !numbers)
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0, n_groups = 0; row < n_rows; row++) {
        const size_t group = rows->groups[row];
        if (numbers[group] == 0 || group % 2)
            numbers[group] = ++n_groups;
        mixed[row] = numbers[group] - 1;
    }
    rows->groups = mixed;
    return KITH_OK;
}
