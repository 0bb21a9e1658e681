/* How a model of points takes in rows of the original columns. */
#ifndef KITH_TASKS_SHRINK_INTAKE_H
#define KITH_TASKS_SHRINK_INTAKE_H

#include "model/snapshot.h"

/* It never changes, so the snapshots that come from one another share it. */
struct kith_intake {
    atomic_size_t n_users;
    /* The original columns, roles and scaling. Its table is an outline. */
    kith_snapshot *original;
    double *ranges; /* two rows: each feature's lowest value, and its highest */
    kith_projector *projector;
};

/* Empty, with one user. NULL if there is no memory. */
kith_intake *kith_intake_allocate(void);

/* For the columns and scaling of `base`. It takes over `projector`, even if it fails. */
kith_status kith_intake_create(const kith_model *base, kith_projector *projector, const char *name,
                               kith_intake **intake, kith_error *error);

/* Both accept NULL. */
kith_intake *kith_intake_share(kith_intake *intake);
void kith_intake_release(kith_intake *intake);

/* NULL unless the dataset is a saved model's, and holds points. */
kith_intake *kith_dataset_intake(const kith_dataset *dataset);

/* Fills in and projects some rows of a file. The caller frees points->values, even on failure. */
kith_status kith_intake_project(const kith_intake *intake, const kith_subset *rows,
                                const kith_run *run, kith_matrix *points, kith_error *error);

/* As kith_dataset_match_addition, for any training dataset. */
kith_status kith_dataset_admit_addition(const kith_dataset *training, const kith_table *table,
                                        const kith_table *labels, kith_dataset **addition,
                                        kith_error *error);

/* The columns of a dataset's table without its rows: all that reading and matching other files
 * needs. Numbers are 0, a category lists its levels in the order of their codes, the label is the
 * first row's, and other columns are empty. */
kith_status kith_intake_outline(const kith_dataset *dataset, const char *name, kith_table **table,
                                kith_error *error);

/* A table with a column for each dimension of the points, and then the columns of `rest`, which
 * selects as many rows and lists its columns. */
kith_status kith_intake_tabulate(const kith_intake *intake, const kith_matrix *points,
                                 kith_table_part rest, const char *name, kith_table **table,
                                 kith_error *error);

#endif
