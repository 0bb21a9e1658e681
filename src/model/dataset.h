/* A dataset is made in steps: its columns are chosen (roles.c for training rows, match.c for
 * others), then its targets are read (targets.c), then its features (encode.c). */
#ifndef KITH_MODEL_DATASET_H
#define KITH_MODEL_DATASET_H

#include <kith/model.h>

#include "base/error.h"
#include "model/vocabulary.h"

typedef struct {
    size_t column;
    bool is_category;
    kith_vocabulary levels; /* of a category: those that the training set lacks, if there is one */
} kith_feature;

struct kith_dataset {
    const kith_table *table;
    const kith_dataset *training; /* that it was matched to, or NULL */
    bool for_search, coordinates;
    size_t label_column, id_column;

    size_t n_rows;
    size_t *rows; /* of the table; NULL for all */

    size_t n_features;
    kith_feature *features;
    kith_matrix matrix;
    void *storage; /* of the matrix, unless it is the table's */

    kith_task task;
    double *values;
    int32_t *classes;
    size_t n_classes;
    const char **class_names;
    kith_vocabulary labels;  /* like a feature's levels */
    int32_t *class_of_label; /* in a training set */

    kith_notes notes;
    size_t notes_capacity;
    bool lost_note; /* for want of memory, which fails the dataset once it is made */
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
    kith_fail(error, KITH_ERR_MEMORY, "no memory to learn from %s", kith_dataset_source(dataset))

__attribute__((format(printf, 3, 4))) void
kith_dataset_note(kith_dataset *dataset, kith_note_kind kind, const char *format, ...);

/* Each sets the features' columns and kinds, and the label and id columns. */
kith_status kith_dataset_assign_roles(kith_dataset *dataset, const kith_dataset_options *options,
                                      kith_error *error);
kith_status kith_dataset_match_columns(kith_dataset *dataset, kith_error *error);

/* Reads the label column, or `labels` unless that is NULL, and keeps the rows that have a label. */
kith_status kith_dataset_read_targets(kith_dataset *dataset, const kith_table *labels,
                                      kith_error *error);

kith_status kith_dataset_encode_features(kith_dataset *dataset, kith_error *error);

/* Numbers the cells of a column of `table`, in the dataset's rows. Values in `known`, which may be
 * NULL, keep their numbers. Others are added to `fresh`, and numbered after those. */
kith_status kith_dataset_encode_column(kith_dataset *dataset, const kith_table *table,
                                       size_t column, const kith_vocabulary *known,
                                       kith_vocabulary *fresh, int32_t *codes, kith_error *error);

#endif
