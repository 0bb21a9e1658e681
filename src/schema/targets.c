/* Labels to classes or values. */
#include <math.h>

#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"
#include "table/place.h"

/* Up to this many distinct integers are classes, and from KITH_DISTINCT_LIMIT they are amounts. */
enum { FEW_LABELS = 10 };

static kith_status fail_unlabelled(kith_column_ref label, kith_error *error)
{
    return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.column = label.column + 1),
                             "%s: no row has a label",
                             kith_place(label.table, KITH_WHOLE, label.column).text);
}

kith_status kith_labels_check(kith_column_ref label, kith_error *error)
{
    size_t n_missing = kith_column_at(label.table, label.column)->n_missing;
    return n_missing < kith_table_describe(label.table)->n_rows ? KITH_OK
                                                                : fail_unlabelled(label, error);
}

static kith_status choose(kith_task chosen, const char *labels_are, kith_diagnostics *diagnostics,
                          kith_task *task)
{
    *task = chosen;
    kith_diagnose(diagnostics, KITH_CHOICE, KITH_CAUSE(.setting = KITH_SETTING_TASK),
                  "task: %s, as the labels are %s", kith_task_name(chosen), labels_are);
    return KITH_OK;
}

kith_status kith_task_infer(kith_column_ref label, kith_diagnostics *diagnostics, kith_task *task,
                            kith_error *error)
{
    if (kith_column_at(label.table, label.column)->is_text) {
        if (kith_column_has_bad_numbers(label.table, label.column))
            return kith_fail_bad_numbers(label.table, label.column, true, &(kith_list){0}, error);
        return choose(KITH_CLASSIFY, "text", diagnostics, task);
    }
    if (!kith_column_is_integral(label.table, label.column))
        return choose(KITH_REGRESS, "fractions", diagnostics, task);
    size_t n_distinct = kith_column_count_distinct(label.table, label.column);
    if (n_distinct <= FEW_LABELS)
        return choose(KITH_CLASSIFY, "up to 10 distinct integers", diagnostics, task);
    if (kith_column_at(label.table, label.column)->unit)
        return choose(KITH_REGRESS, "numbers with a unit", diagnostics, task);
    if (n_distinct == KITH_DISTINCT_LIMIT)
        return choose(KITH_REGRESS, "over 100 distinct integers", diagnostics, task);
    kith_cause cause = {
        .code = KITH_CODE_AMBIGUOUS_TASK, .column = label.column + 1, .setting = KITH_SETTING_TASK};
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s: its %zu distinct integers may be classes or amounts",
                             kith_place(label.table, KITH_WHOLE, label.column).text, n_distinct);
}

bool kith_schema_is_labelled(const kith_schema *schema, kith_column_ref label, size_t row)
{
    return !kith_cell_is_missing(label.table, row, label.column) &&
           isnan(kith_table_number(label.table, row, label.column)) ==
               isnan(kith_schema_read_number(schema, schema->label_column, label, row));
}

static kith_status keep_labelled(const kith_schema *schema, kith_rows *rows,
                                 kith_diagnostics *diagnostics, kith_error *error)
{
    const kith_column_ref label = rows->columns.label;
    const size_t n_rows = rows->matrix.n_rows;
    size_t first = 0, n_kept = 0;
    while (first < n_rows && kith_schema_is_labelled(schema, label, first))
        first++;
    if (first == n_rows)
        return KITH_OK;
    size_t *kept = kith_arena_take(&rows->memory, n_rows, sizeof *kept);
    if (!kept)
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < n_rows; row++)
        if (kith_schema_is_labelled(schema, label, row))
            kept[n_kept++] = row;
    if (n_kept == 0)
        return fail_unlabelled(label, error);
    kith_diagnose(diagnostics, KITH_WARNING, kith_cause_at(label.table, first, label.column),
                  "left out %zu row%s without a label, first at %s", n_rows - n_kept,
                  kith_plural(n_rows - n_kept), kith_place(label.table, first, KITH_WHOLE).text);
    rows->table_rows = kept;
    rows->matrix.n_rows = n_kept;
    return KITH_OK;
}

static kith_status read_values(kith_rows *rows, kith_error *error)
{
    const kith_column_ref label = rows->columns.label;
    double *values = kith_arena_take(&rows->memory, rows->matrix.n_rows, sizeof *values);
    if (!values)
        return kith_rows_fail_memory(rows, error);
    for (size_t i = 0; i < rows->matrix.n_rows; i++) {
        size_t row = kith_rows_table_row(rows, i);
        values[i] = kith_table_number(label.table, row, label.column);
        if (isnan(values[i]) && kith_column_at(label.table, label.column)->unit)
            return kith_table_fail_cell(label.table, row, label.column, error);
        if (isnan(values[i]))
            return kith_fail_because(error, KITH_ERR_DATA,
                                     kith_cause_at(label.table, row, label.column),
                                     "%s: regression needs numbers, but the label is %s",
                                     kith_place(label.table, row, label.column).text,
                                     kith_quote_cell(label.table, row, label.column).text);
    }
    rows->targets = (kith_targets){.values = values};
    return KITH_OK;
}

typedef struct {
    double number; /* 0 throughout a column of text */
    const char *name;
    size_t code;
} class_entry;

static int compare_classes(const void *left, const void *right)
{
    const class_entry *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Renumbers the classes into scikit-learn's order, on which its tie rule depends. */
static bool sort_classes(const kith_rows *rows, const kith_levels *found, int32_t *classes,
                         kith_levels *sorted)
{
    const kith_column_ref label = rows->columns.label;
    const bool is_text = kith_column_at(label.table, label.column)->is_text;
    const size_t n_classes = kith_levels_count(found);
    KITH_SCOPED_BLOCK class_entry *entries = kith_allocate(n_classes, sizeof *entries);
    KITH_SCOPED_BLOCK int32_t *ranks = kith_allocate(n_classes, sizeof *ranks);
    if (!entries || !ranks)
        return false;
    for (size_t i = 0; i < rows->matrix.n_rows; i++) {
        size_t row = kith_rows_table_row(rows, i), code = (size_t)classes[i];
        double number = is_text ? 0 : kith_table_number(label.table, row, label.column);
        entries[code] = (class_entry){number, found->names[code], code};
    }
    qsort(entries, n_classes, sizeof *entries, compare_classes);
    for (size_t c = 0; c < n_classes; c++) {
        ranks[entries[c].code] = (int32_t)c;
        if (!kith_levels_add_from(sorted, found, entries[c].code))
            return false;
    }
    for (size_t i = 0; i < rows->matrix.n_rows; i++)
        classes[i] = ranks[classes[i]];
    return true;
}

/* Several classes with none in common are spelled differently, and a score of 0 would mislead. */
static kith_status check_overlap(const kith_schema *schema, const kith_rows *rows,
                                 kith_error *error)
{
    const kith_targets *targets = &rows->targets;
    const size_t n_known = kith_levels_count(&schema->classes);
    if (targets->n_classes <= n_known + 1)
        return KITH_OK;
    for (size_t i = 0; i < rows->matrix.n_rows; i++)
        if ((size_t)targets->classes[i] < n_known)
            return KITH_OK;
    const kith_column_ref label = rows->columns.label;
    const size_t row = kith_rows_table_row(rows, 0);
    return kith_fail_because(
        error, KITH_ERR_DATA, kith_cause_at(label.table, row, label.column),
        "%s: neither %s nor any other of its labels occurs in %s, whose labels are like %s",
        kith_place(label.table, row, label.column).text,
        kith_quote(targets->class_names[n_known]).text, kith_schema_source(schema),
        kith_quote(targets->class_names[0]).text);
}

kith_status kith_targets_encode(const kith_schema *schema, kith_levels *learned,
                                const kith_input *input, kith_rows *rows, kith_error *error)
{
    KITH_TRY(keep_labelled(schema, rows, input->diagnostics, error));
    if (schema->task == KITH_REGRESS)
        return read_values(rows, error);

    KITH_SCOPED(kith_levels_release) kith_levels found = {0};
    kith_level_encoder encoder = {rows->columns.label,
                                  KITH_ROLE_LABEL,
                                  learned ? NULL : &schema->classes,
                                  &found,
                                  input->purpose == KITH_AS_TEST,
                                  input->diagnostics,
                                  schema->class_matching,
                                  .is_addition = input->purpose == KITH_AS_ADDITION};
    int32_t *classes = kith_arena_take(&rows->memory, rows->matrix.n_rows, sizeof *classes);
    if (!classes || !kith_levels_encode(&encoder, rows, classes) ||
        (learned && !sort_classes(rows, &found, classes, learned)))
        return kith_rows_fail_memory(rows, error);

    const size_t n_known = kith_levels_count(&schema->classes);
    const size_t n_classes = n_known + (learned ? 0 : kith_levels_count(&found));
    const char **names = kith_arena_take(&rows->memory, n_classes, sizeof *names);
    for (size_t c = 0; names && c < n_classes; c++)
        names[c] = c < n_known ? schema->classes.names[c]
                               : kith_arena_text(&rows->memory, found.names[c - n_known]);
    if (!names || rows->memory.failed)
        return kith_rows_fail_memory(rows, error);
    rows->targets = (kith_targets){classes, n_classes, .class_names = names};
    return encoder.is_scored ? check_overlap(schema, rows, error) : KITH_OK;
}
