/* Seeded rows to learn from. */
#ifndef KITH_TESTS_SUPPORT_MADE_UP_H
#define KITH_TESTS_SUPPORT_MADE_UP_H

#include "schema/rows.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    size_t n_rows, n_columns;
    double *features, *values;
    int32_t *classes; /* of 3, with 0 the commonest and 2 the rarest */
} made_up;

/* Features are uniform in [0, 1). The value is the product of the first two, plus up to `noise`,
 * and the class goes by the value. */
made_up make_up(size_t n_rows, size_t n_columns, double noise, uint64_t seed);
void made_up_free(made_up *table);

void made_up_copy_row(made_up *table, size_t from, size_t to);

/* Bare rows, which borrow from the table. */
kith_rows made_up_rows(const made_up *table, bool with_classes);

/* An unfitted model of a copy of the rows. */
kith_model *made_up_model(const made_up *table, bool with_classes);

#endif
