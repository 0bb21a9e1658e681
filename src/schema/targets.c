/* Labels to classes or values. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"
#include "table/place.h"

#include <math.h>
#include <string.h>

/* Up to this many distinct integers are classes, and from KITH_DISTINCT_LIMIT they are amounts. */
enum { FEW_LABELS = 10 };

/* Where the labels are: a column of the dataset's table, or a table of their own. */
typedef struct {
    const kith_table *table;
    size_t column;
} label_source;

static kith_status locate(const kith_dataset *dataset, const kith_table *labels, label_source *from,
                          kith_error *error)
{
    *from =
        labels ? (label_source){labels, 0} : (label_source){dataset->table, dataset->label_column};
    const kith_dataset *training = dataset->training;
    if (from->column == KITH_NO_COLUMN && training && training->label_column != KITH_NO_COLUMN)
        return kith_fail(error, KITH_ERR_DATA, "%s cannot be %s without the label, column %s of %s",
                         kith_dataset_source(dataset), dataset->is_addition ? "added" : "scored",
                         kith_column_phrase(training->table, training->label_column).text,
                         kith_dataset_source(training));
    if (from->column == KITH_NO_COLUMN)
        return kith_fail(error, KITH_ERR_DATA, "%s has no labels: give their file with %s FILE",
                         kith_dataset_source(dataset),
                         dataset->is_addition ? "--labels" : "--test-labels");

    const kith_table_info *info = kith_table_describe(from->table);
    if (labels && info->n_columns != 1)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu columns, but a file of labels has one",
                         info->source, info->n_columns);
    if (info->n_rows != dataset->n_rows)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu labels, but %s has %zu rows",
                         info->source, info->n_rows, kith_dataset_source(dataset), dataset->n_rows);
    return KITH_OK;
}

static kith_status keep_labelled_rows(kith_dataset *dataset, label_source from, kith_error *error)
{
    size_t n_rows = dataset->n_rows, n_missing = kith_column_at(from.table, from.column)->n_missing;
    if (n_missing == 0)
        return KITH_OK;
    if (n_missing == n_rows)
        return kith_fail(error, KITH_ERR_DATA, "%s: no row has a label",
                         kith_place(from.table, KITH_WHOLE, from.column).text);
    dataset->rows = kith_allocate(n_rows - n_missing, sizeof *dataset->rows);
    if (!dataset->rows)
        return kith_dataset_no_memory(dataset, error);
    size_t first_missing = n_rows;
    dataset->n_rows = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (kith_cell_is_missing(from.table, row, from.column))
            first_missing = kith_min(first_missing, row);
        else
            dataset->rows[dataset->n_rows++] = row;
    kith_dataset_note(dataset, KITH_WARNING, "left out %zu row%s without a label, first at %s",
                      n_missing, kith_plural(n_missing),
                      kith_place(from.table, first_missing, KITH_WHOLE).text);
    return KITH_OK;
}

static kith_status set_task(kith_dataset *dataset, kith_task task, const char *labels_are)
{
    dataset->task = task;
    kith_dataset_note(dataset, KITH_CHOICE, "task: %s, as the labels are %s (--task)",
                      kith_task_name(task), labels_are);
    return KITH_OK;
}

static kith_status choose_task(kith_dataset *dataset, label_source from, kith_error *error)
{
    if (kith_column_at(from.table, from.column)->is_text) {
        kith_status status =
            kith_column_check_text(from.table, from.column, "give --task classify", error);
        return status ? status : set_task(dataset, KITH_CLASSIFY, "text");
    }
    if (!kith_column_is_integral(from.table, from.column))
        return set_task(dataset, KITH_REGRESS, "fractions");
    size_t n_distinct = kith_column_count_distinct(from.table, from.column);
    if (n_distinct <= FEW_LABELS)
        return set_task(dataset, KITH_CLASSIFY, "up to 10 distinct integers");
    if (n_distinct == KITH_DISTINCT_LIMIT)
        return set_task(dataset, KITH_REGRESS, "over 100 distinct integers");
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: its %zu distinct integers may be classes or amounts; give "
                     "--task classify or --task regress",
                     kith_place(from.table, KITH_WHOLE, from.column).text, n_distinct);
}

static kith_status read_values(kith_dataset *dataset, label_source from, kith_error *error)
{
    dataset->values = kith_allocate(dataset->n_rows, sizeof *dataset->values);
    if (!dataset->values)
        return kith_dataset_no_memory(dataset, error);
    for (size_t i = 0; i < dataset->n_rows; i++) {
        size_t row = kith_dataset_table_row(dataset, i);
        char buffer[KITH_CELL_BYTES];
        dataset->values[i] = kith_table_number(from.table, row, from.column);
        if (isnan(dataset->values[i]))
            return kith_fail(
                error, KITH_ERR_DATA, "%s: regression needs numbers, but the label is %s",
                kith_place(from.table, row, from.column).text,
                kith_quote(kith_table_text(from.table, row, from.column, buffer)).text);
    }
    return KITH_OK;
}

typedef struct {
    double number; /* 0 throughout a column of text */
    const char *name;
    int32_t label;
} class_entry;

static int compare_classes(const void *left, const void *right)
{
    const class_entry *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Numbers the classes in scikit-learn's order, on which its tie rule depends. */
static kith_status sort_classes(kith_dataset *dataset, label_source from, kith_error *error)
{
    size_t n_classes = dataset->n_classes;
    class_entry *entries = kith_allocate(n_classes, sizeof *entries);
    dataset->class_of_label = kith_allocate(n_classes, sizeof *dataset->class_of_label);
    if (!entries || !dataset->class_of_label) {
        free(entries);
        return kith_dataset_no_memory(dataset, error);
    }
    bool is_text = kith_column_at(from.table, from.column)->is_text;
    for (size_t i = 0; i < dataset->n_rows; i++) {
        int32_t label = dataset->classes[i];
        size_t row = kith_dataset_table_row(dataset, i);
        entries[label] =
            (class_entry){is_text ? 0 : kith_table_number(from.table, row, from.column),
                          dataset->labels.words[label].spelling, label};
    }
    qsort(entries, n_classes, sizeof *entries, compare_classes);
    for (size_t c = 0; c < n_classes; c++) {
        dataset->class_of_label[entries[c].label] = (int32_t)c;
        dataset->class_names[c] = entries[c].name;
    }
    for (size_t i = 0; i < dataset->n_rows; i++)
        dataset->classes[i] = dataset->class_of_label[dataset->classes[i]];
    free(entries);
    return KITH_OK;
}

/* Gives a test set the training set's classes, followed by its own. */
static kith_status adopt_classes(kith_dataset *dataset, label_source from, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    size_t n_known = training->n_classes;
    for (size_t c = 0; c < dataset->n_classes; c++)
        dataset->class_names[c] =
            c < n_known ? training->class_names[c] : dataset->labels.words[c - n_known].spelling;
    bool shares_a_class = false;
    for (size_t i = 0; i < dataset->n_rows; i++)
        if ((size_t)dataset->classes[i] < n_known) {
            dataset->classes[i] = training->class_of_label[dataset->classes[i]];
            shares_a_class = true;
        }
    /* Several classes with none in common are spelled otherwise, and a score of 0 would mislead. */
    if (!shares_a_class && !dataset->is_addition && dataset->labels.n_words > 1)
        return kith_fail(
            error, KITH_ERR_DATA,
            "%s: neither %s nor any other of its labels occurs in %s, "
            "whose labels are like %s",
            kith_place(from.table, kith_dataset_table_row(dataset, 0), from.column).text,
            kith_quote(dataset->labels.words[0].spelling).text, kith_dataset_source(training),
            kith_quote(training->class_names[0]).text);
    return KITH_OK;
}

static kith_status read_classes(kith_dataset *dataset, label_source from, kith_error *error)
{
    const kith_dataset *training = dataset->training;
    dataset->classes = kith_allocate(dataset->n_rows, sizeof *dataset->classes);
    if (!dataset->classes)
        return kith_dataset_no_memory(dataset, error);
    kith_status status = kith_dataset_encode_column(dataset, from.table, from.column,
                                                    training ? &training->labels : NULL,
                                                    &dataset->labels, dataset->classes, error);
    if (status)
        return status;
    dataset->n_classes = (training ? training->n_classes : 0) + dataset->labels.n_words;
    dataset->class_names = kith_allocate(dataset->n_classes, sizeof *dataset->class_names);
    if (!dataset->class_names)
        return kith_dataset_no_memory(dataset, error);
    return training ? adopt_classes(dataset, from, error) : sort_classes(dataset, from, error);
}

kith_status kith_dataset_read_targets(kith_dataset *dataset, const kith_table *labels,
                                      kith_error *error)
{
    label_source from;
    dataset->label_table = labels;
    kith_status status = locate(dataset, labels, &from, error);
    if (!status)
        status = keep_labelled_rows(dataset, from, error);
    if (!status && dataset->task == KITH_TASK_AUTO)
        status = choose_task(dataset, from, error);
    if (status)
        return status;
    return dataset->task == KITH_REGRESS ? read_values(dataset, from, error)
                                         : read_classes(dataset, from, error);
}
