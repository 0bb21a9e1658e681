/* A dataset is made in steps: its columns are chosen (roles.c for training rows, match.c for
 * others), then its targets are read (targets.c), then its features (encode.c). */
#ifndef KITH_SCHEMA_DATASET_H
#define KITH_SCHEMA_DATASET_H

#include <kith/model.h>

#include "base/error.h"
#include "model/out_of_range.h"
#include "model/notes.h"
#include "schema/vocabulary.h"

typedef struct {
    size_t column;
    bool is_category;
    kith_vocabulary levels; /* of a category: those that the training set lacks, if there is one */
} kith_feature;

/* What the user is to hear of a column, over all parts of its file so far. The vocabularies stop at
 * what a message lists. */
typedef struct {
    size_t n_gaps, n_unseen_rows;
    kith_vocabulary unseen, respelled;
} kith_oddities;

static inline void kith_oddities_free(kith_oddities *oddities)
{
    kith_vocabulary_free(&oddities->unseen);
    kith_vocabulary_free(&oddities->respelled);
}

struct kith_dataset {
    const kith_table *table;
    const kith_dataset *training; /* that it was matched to, or NULL */
    bool for_search, coordinates;
    bool is_addition; /* matched rows that are to join the training rows */
    bool is_slice;    /* of another dataset, which owns all but `rows` */
    size_t label_column, id_column, group_column;
    const kith_table *label_table; /* if the labels have a table of their own */
    const uint64_t *row_numbers;   /* of the table's rows, in a saved model */
    uint64_t next_number;          /* and the first that it has never used */

    size_t n_rows;
    size_t *rows; /* of the table; NULL for all */

    size_t n_features;
    kith_feature *features;
    bool *is_category;  /* the features' flags side by side, or NULL if none is set */
    kith_matrix matrix; /* NaN is a missing number */
    void *storage;      /* of the matrix, unless it is the table's */

    kith_task task;
    double *values;
    int32_t *classes;
    size_t n_classes;
    const char **class_names;
    kith_vocabulary labels;  /* like a feature's levels */
    int32_t *class_of_label; /* in a training set */

    size_t *groups; /* each row's, or NULL */
    kith_vocabulary group_names;

    kith_notebook notebook;
    kith_oddities *oddities; /* of each feature; NULL until one has a gap or is a category */
    size_t n_oddities;
    kith_far_values *far; /* if the table is one of several parts */
};

static inline size_t kith_dataset_table_row(const kith_dataset *dataset, size_t row)
{
    return dataset->rows ? dataset->rows[row] : row;
}

static inline const char *kith_dataset_source(const kith_dataset *dataset)
{
    return kith_table_describe(dataset->table)->source;
}

#define kith_dataset_no_memory(dataset, error)                                                     \
    kith_fail(error, (kith_status)KITH_ERR_MEMORY, "no memory to learn from %s",                   \
              kith_dataset_source(dataset))

#define kith_dataset_note(dataset, ...) kith_notebook_add(&(dataset)->notebook, __VA_ARGS__)

/* The first step: a dataset of all rows of `table`, whose columns have no roles yet. */
kith_status kith_dataset_start(const kith_table *table, kith_dataset **out, kith_error *error);

/* The last: encodes the features if `status` is KITH_OK, and leaves no dataset behind otherwise. */
kith_status kith_dataset_finish(kith_status status, kith_dataset **out, kith_error *error);

/* As kith_dataset_match_test, for rows whose classes and categories may be new. */
kith_status kith_dataset_match_addition(const kith_dataset *training, const kith_table *table,
                                        const kith_table *labels, kith_dataset **addition,
                                        kith_error *error);

/* Each sets the features' columns and kinds, and the label and id columns. */
kith_status kith_dataset_assign_roles(kith_dataset *dataset, const kith_dataset_options *options,
                                      kith_error *error);
kith_status kith_dataset_match_columns(kith_dataset *dataset, kith_error *error);

/* Reads the label column, or `labels` unless that is NULL, and keeps the rows that have a label. */
kith_status kith_dataset_read_targets(kith_dataset *dataset, const kith_table *labels,
                                      kith_error *error);

/* Warns of features that restate the targets, once those are read. */
void kith_dataset_note_leaks(kith_dataset *dataset);

/* As kith_dataset_encode_column, for a feature. */
kith_status kith_dataset_encode_category(kith_dataset *dataset, size_t feature, int32_t *codes,
                                         kith_error *error);
kith_status kith_dataset_encode_features(kith_dataset *dataset, kith_error *error);
kith_status kith_dataset_encode_groups(kith_dataset *dataset, kith_error *error);

/* Fails with KITH_ERR_ARGUMENT if the dataset was read without labels. */
kith_status kith_dataset_check_labelled(const kith_dataset *dataset, kith_error *error);

/* Fails if the metric cannot measure these features. */
kith_status kith_dataset_check_metric(const kith_dataset *dataset, kith_metric metric,
                                      kith_error *error);

/* The scaling to ask of kith_prepare, which does not know where rows came from. */
kith_scale kith_dataset_scale(const kith_dataset *dataset, kith_scale asked);

/* Deals the rows into folds, as kith_dataset_evaluate says. The caller frees `*folds`. */
kith_status kith_dataset_split(const kith_dataset *dataset, const kith_split *split, size_t **folds,
                               kith_error *error);

/* Numbers the cells of a column of `table`, in the dataset's rows. Values in `known`, which may be
 * NULL, keep their numbers. Others are added to `fresh`, and numbered after those. */
kith_status kith_dataset_encode_column(kith_dataset *dataset, const kith_table *table,
                                       size_t column, const kith_vocabulary *known,
                                       kith_vocabulary *fresh, int32_t *codes, kith_error *error);

#endif
