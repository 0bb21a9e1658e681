/* Checking examples, and copying some of them. */
#ifndef KITH_SCHEMA_EXAMPLES_H
#define KITH_SCHEMA_EXAMPLES_H

#include <kith/prepare.h>

#include "base/matrix.h"

/* That the matrix can be read. Its values may be anything. */
kith_status kith_examples_check_rows(const kith_matrix *rows, kith_error *error);
kith_status kith_targets_check(const kith_targets *targets, size_t n_rows, kith_error *error);

/* A dense row has no list of columns. */
static inline kith_sparse_row kith_stored_values(const kith_matrix *rows, size_t row)
{
    if (kith_matrix_is_sparse(rows))
        return kith_matrix_sparse_row(rows, row);
    return (kith_sparse_row){kith_matrix_row(rows, row), NULL, rows->n_columns};
}

typedef struct {
    kith_examples examples;
    void *row_memory, *target_memory; /* NULL where the examples are borrowed */
} kith_sample;

/* Copies the listed rows, in that order, with their targets. Free the sample even on failure. */
kith_status kith_sample_take(const kith_examples *examples, const size_t *rows, size_t n_rows,
                             kith_sample *sample, kith_error *error);
void kith_sample_free(kith_sample *sample);

/* The targets from row `first` on. */
static inline kith_targets kith_targets_from(const kith_targets *targets, size_t first)
{
    return (kith_targets){targets->classes ? targets->classes + first : NULL, targets->n_classes,
                          targets->classes ? NULL : targets->values + first};
}

#endif
