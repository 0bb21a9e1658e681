#include "model/dataset.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

const char *kith_task_name(kith_task task)
{
    static const char *const names[] = {"auto", "classify", "regress"};
    return (unsigned)task < KITH_N_TASKS ? names[task] : NULL;
}

void kith_dataset_note(kith_dataset *dataset, kith_note_kind kind, const char *format, ...)
{
    kith_notes *notes = &dataset->notes;
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (kith_reserve(&notes->items, &dataset->notes_capacity, notes->n_items + 1,
                     sizeof(kith_note)) &&
        vasprintf(&text, format, arguments) >= 0)
        notes->items[notes->n_items++] = (kith_note){kind, text};
    else
        dataset->lost_note = true;
    va_end(arguments);
}

static kith_status start(const kith_table *table, kith_dataset **out, kith_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for a dataset");
    **out = (kith_dataset){.table = table,
                           .n_rows = kith_table_describe(table)->n_rows,
                           .label_column = KITH_NO_COLUMN,
                           .id_column = KITH_NO_COLUMN};
    return KITH_OK;
}

/* Encodes the features if all has gone well so far, and leaves no dataset behind otherwise. */
static kith_status finish(kith_status status, kith_dataset **out, kith_error *error)
{
    if (!status)
        status = kith_dataset_encode_features(*out, error);
    if (!status && (*out)->lost_note)
        status = kith_dataset_no_memory(*out, error);
    if (status) {
        kith_dataset_free(*out);
        *out = NULL;
    }
    return status;
}

kith_status kith_dataset_create(const kith_table *table, const kith_dataset_options *options,
                                kith_dataset **dataset, kith_error *error)
{
    static const kith_dataset_options defaults;
    options = options ? options : &defaults;
    *dataset = NULL;
    if (!kith_task_name(options->task))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no task", (int)options->task);
    kith_status status = start(table, dataset, error);
    if (status)
        return status;
    (*dataset)->for_search = options->for_search;
    (*dataset)->coordinates = options->coordinates;
    (*dataset)->task = options->for_search ? KITH_TASK_AUTO : options->task;
    status = kith_dataset_assign_roles(*dataset, options, error);
    if (!status && !options->for_search)
        status = kith_dataset_read_targets(*dataset, options->labels, error);
    return finish(status, dataset, error);
}

static kith_status start_matched(const kith_dataset *training, const kith_table *table,
                                 kith_dataset **out, kith_error *error)
{
    *out = NULL;
    if (training->training)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was not read as training rows",
                         kith_dataset_source(training));
    kith_status status = start(table, out, error);
    if (status)
        return status;
    (*out)->training = training;
    (*out)->coordinates = training->coordinates;
    (*out)->task = training->task;
    return kith_dataset_match_columns(*out, error);
}

kith_status kith_dataset_match_queries(const kith_dataset *training, const kith_table *table,
                                       kith_dataset **queries, kith_error *error)
{
    return finish(start_matched(training, table, queries, error), queries, error);
}

kith_status kith_dataset_match_test(const kith_dataset *training, const kith_table *table,
                                    const kith_table *labels, kith_dataset **test,
                                    kith_error *error)
{
    kith_status status = start_matched(training, table, test, error);
    if (!status && training->for_search)
        status = kith_fail(error, KITH_ERR_ARGUMENT, "%s was read for search, without labels",
                           kith_dataset_source(training));
    if (!status)
        status = kith_dataset_read_targets(*test, labels, error);
    return finish(status, test, error);
}

void kith_dataset_free(kith_dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < dataset->n_features; i++)
        kith_vocabulary_free(&dataset->features[i].levels);
    for (size_t i = 0; i < dataset->notes.n_items; i++)
        free(dataset->notes.items[i].text);
    kith_vocabulary_free(&dataset->labels);
    free(dataset->notes.items);
    free(dataset->rows);
    free(dataset->features);
    free(dataset->storage);
    free(dataset->values);
    free(dataset->classes);
    free(dataset->class_names);
    free(dataset->class_of_label);
    free(dataset);
}

kith_dataset_info kith_dataset_describe(const kith_dataset *dataset)
{
    const kith_dataset *named =
        dataset->training && !dataset->classes ? dataset->training : dataset;
    return (kith_dataset_info){.n_rows = dataset->n_rows,
                               .n_features = dataset->n_features,
                               .label_column = dataset->label_column,
                               .id_column = dataset->id_column,
                               .task = dataset->task,
                               .n_classes = named->n_classes,
                               .class_names = named->class_names,
                               .notes = dataset->notes};
}
