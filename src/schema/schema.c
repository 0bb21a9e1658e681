#include "schema/dataset.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "table/place.h"

#include <kith/stream.h>

const char *kith_task_name(kith_task task)
{
    static const char *const names[] = {"auto", "classify", "regress"};
    return (unsigned)task < KITH_N_TASKS ? names[task] : NULL;
}

const char *kith_role_name(kith_role role)
{
    static const char *const names[] = {"left out", "number", "category", "label", "id", "group"};
    return (unsigned)role < KITH_N_ROLES ? names[role] : NULL;
}

kith_status kith_dataset_start(const kith_table *table, kith_dataset **out, kith_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for a dataset");
    **out = (kith_dataset){.table = table,
                           .n_rows = kith_table_describe(table)->n_rows,
                           .label_column = KITH_NO_COLUMN,
                           .id_column = KITH_NO_COLUMN,
                           .group_column = KITH_NO_COLUMN};
    return KITH_OK;
}

kith_status kith_dataset_finish(kith_status status, kith_dataset **out, kith_error *error)
{
    if (!status)
        status = kith_dataset_encode_features(*out, error);
    if (!status && !(*out)->training && (*out)->group_column != KITH_NO_COLUMN)
        status = kith_dataset_encode_groups(*out, error);
    if (!status && !(*out)->far && kith_table_describe((*out)->table)->has_more) {
        (*out)->far = kith_far_values_create();
        (*out)->notebook.lost_note |= !(*out)->far;
    }
    if (!status && (*out)->notebook.lost_note)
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
    kith_status status = kith_dataset_start(table, dataset, error);
    if (status)
        return status;
    (*dataset)->for_search = options->for_search;
    (*dataset)->coordinates = options->coordinates;
    (*dataset)->task = options->for_search ? KITH_TASK_AUTO : options->task;
    status = kith_dataset_assign_roles(*dataset, options, error);
    if (!status && !options->for_search)
        status = kith_dataset_read_targets(*dataset, options->labels, error);
    if (!status && !options->for_search)
        kith_dataset_note_leaks(*dataset);
    return kith_dataset_finish(status, dataset, error);
}

static kith_status start_matched(const kith_dataset *training, const kith_table *table,
                                 kith_dataset **out, kith_error *error)
{
    *out = NULL;
    if (training->training)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was not read as training rows",
                         kith_dataset_source(training));
    kith_status status = kith_dataset_start(table, out, error);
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
    return kith_dataset_finish(start_matched(training, table, queries, error), queries, error);
}

kith_status kith_dataset_match_next(kith_dataset *earlier, const kith_table *part,
                                    kith_dataset **queries, kith_error *error)
{
    kith_status status = start_matched(earlier->training, part, queries, error);
    if (!status) {
        (*queries)->oddities = earlier->oddities;
        (*queries)->n_oddities = earlier->n_oddities;
        (*queries)->far = earlier->far;
        earlier->far = NULL;
        earlier->oddities = NULL;
        earlier->n_oddities = 0;
    }
    return kith_dataset_finish(status, queries, error);
}

kith_status kith_dataset_slice(const kith_dataset *queries, size_t first_row, size_t n_rows,
                               kith_dataset **slice, kith_error *error)
{
    *slice = NULL;
    if (!queries->training || queries->classes || queries->values || n_rows == 0 ||
        n_rows > queries->n_rows || first_row > queries->n_rows - n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s has no %zu queries from row %zu",
                         kith_dataset_source(queries), n_rows, first_row + 1);
    size_t *rows = kith_allocate(n_rows, sizeof *rows);
    *slice = rows ? malloc(sizeof **slice) : NULL;
    if (!*slice) {
        free(rows);
        return kith_dataset_no_memory(queries, error);
    }
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = kith_dataset_table_row(queries, first_row + i);
    **slice = *queries;
    (*slice)->is_slice = true;
    (*slice)->far = NULL;
    (*slice)->rows = rows;
    (*slice)->n_rows = n_rows;
    (*slice)->matrix = kith_matrix_slice(&queries->matrix, first_row, n_rows);
    return KITH_OK;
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
    return kith_dataset_finish(status, test, error);
}

kith_status kith_dataset_match_addition(const kith_dataset *training, const kith_table *table,
                                        const kith_table *labels, kith_dataset **addition,
                                        kith_error *error)
{
    kith_status status = start_matched(training, table, addition, error);
    if (!status)
        (*addition)->is_addition = true;
    if (!status && !training->for_search)
        status = kith_dataset_read_targets(*addition, labels, error);
    return kith_dataset_finish(status, addition, error);
}

static void free_contents(kith_dataset *dataset)
{
    for (size_t i = 0; i < dataset->n_oddities; i++)
        kith_oddities_free(&dataset->oddities[i]);
    free(dataset->oddities);
    kith_far_values_free(dataset->far);
    for (size_t i = 0; i < dataset->n_features; i++)
        kith_vocabulary_free(&dataset->features[i].levels);
    kith_vocabulary_free(&dataset->labels);
    kith_notes_free(&dataset->notebook.notes);
    kith_vocabulary_free(&dataset->group_names);
    free(dataset->groups);
    free(dataset->is_category);
    free(dataset->features);
    free(dataset->storage);
    free(dataset->values);
    free(dataset->classes);
    free(dataset->class_names);
    free(dataset->class_of_label);
}

void kith_dataset_free(kith_dataset *dataset)
{
    if (!dataset)
        return;
    if (!dataset->is_slice)
        free_contents(dataset);
    free(dataset->rows);
    free(dataset);
}

kith_dataset_info kith_dataset_describe(const kith_dataset *dataset)
{
    const kith_dataset *named =
        dataset->training && !dataset->classes ? dataset->training : dataset;
    return (kith_dataset_info){.table = dataset->table,
                               .n_rows = dataset->n_rows,
                               .n_features = dataset->n_features,
                               .label_column = dataset->label_column,
                               .id_column = dataset->id_column,
                               .task = dataset->task,
                               .n_classes = named->n_classes,
                               .class_names = named->class_names,
                               .notes = dataset->notebook.notes};
}

void kith_dataset_roles(const kith_dataset *dataset, kith_role *roles)
{
    for (size_t c = 0; c < kith_table_describe(dataset->table)->n_columns; c++)
        roles[c] = c == dataset->label_column   ? KITH_ROLE_LABEL
                   : c == dataset->id_column    ? KITH_ROLE_ID
                   : c == dataset->group_column ? KITH_ROLE_GROUP
                                                : KITH_ROLE_LEFT_OUT;
    for (size_t i = 0; i < dataset->n_features; i++)
        roles[dataset->features[i].column] =
            dataset->features[i].is_category ? KITH_ROLE_CATEGORY : KITH_ROLE_NUMBER;
}

uint64_t kith_dataset_row_number(const kith_dataset *dataset, size_t table_row)
{
    return dataset->row_numbers ? dataset->row_numbers[table_row]
                                : kith_table_describe(dataset->table)->first_row + table_row + 1;
}

kith_status kith_dataset_check_labelled(const kith_dataset *dataset, kith_error *error)
{
    if (!dataset->classes && !dataset->values)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s was read without labels",
                         kith_dataset_source(dataset));
    return KITH_OK;
}

kith_status kith_dataset_check_metric(const kith_dataset *dataset, kith_metric metric,
                                      kith_error *error)
{
    if (metric == KITH_HAVERSINE && !dataset->coordinates)
        return kith_fail(error, KITH_ERR_ARGUMENT, "haversine needs %s read as coordinates",
                         kith_dataset_source(dataset));
    for (size_t i = 0; metric == KITH_COSINE && i < dataset->n_features; i++)
        if (dataset->features[i].is_category)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s: cosine cannot compare categories; leave the column "
                "out with --drop, or choose another --metric",
                kith_place(dataset->table, KITH_WHOLE, dataset->features[i].column).text);
    return KITH_OK;
}

kith_scale kith_dataset_scale(const kith_dataset *dataset, kith_scale asked)
{
    bool is_array = kith_table_is_array(dataset->table);
    return asked == KITH_SCALE_AUTO && (dataset->for_search || is_array) ? KITH_SCALE_NONE : asked;
}
