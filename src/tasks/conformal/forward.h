/* Calibrating rows in time. A learned space has seen the targets of all periods, and so knows how
 * they drift. It will not know that of the future, so each period is predicted in a space that was
 * learned from earlier ones alone. */
#ifndef KITH_TASKS_CONFORMAL_FORWARD_H
#define KITH_TASKS_CONFORMAL_FORWARD_H

#include "tasks/relations/relations.h"

/* Starts zeroed, but for the first two fields. */
typedef struct {
    const kith_model *model;
    const kith_rows *related;
    kith_model *by_period[KITH_N_PERIODS]; /* once they are needed */
} kith_earlier_models;

/* A model of all rows, in a space that owes nothing to the targets of this period or later ones.
 * That may be the model itself. */
kith_status kith_model_before(kith_earlier_models *self, size_t period, const kith_run *run,
                              const kith_model **out, kith_error *error);

void kith_earlier_models_end(kith_earlier_models *self);

#endif
