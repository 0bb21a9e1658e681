/* What callers hand to an index is checked here, once. */
#ifndef KITH_INDEX_CHECK_H
#define KITH_INDEX_CHECK_H

#include "base/parallel.h"
#include "kernels/kernels.h"

/* What a caller's matrix is for. */
typedef struct {
    const kith_kernels *kernels;
    size_t n_columns; /* 0 if any width will do */
    bool are_queries;
    size_t first_row; /* the number that errors give its first row */
} kith_matrix_role;

/* Checks shape and values, and returns the matrix with its stride filled in. */
kith_status kith_matrix_check(const kith_matrix_role *role, const kith_matrix *given, kith_job *job,
                              kith_matrix *matrix, kith_error *error);

/* Gives a message to an engine's status, as in "no memory to VERB n NOUN". */
kith_status kith_error_from_status(kith_status status, const char *verb, size_t n, const char *noun,
                                   kith_error *error);

#endif
