#ifndef KITH_MODEL_OUT_OF_RANGE_H
#define KITH_MODEL_OUT_OF_RANGE_H

#include "model/model.h"

/* Warns of the columns in which encoded queries lie far outside the range of the training rows. */
kith_status kith_diagnose_out_of_range(const kith_model *model, const kith_rows *queries,
                                       const kith_run *run, kith_diagnostics *diagnostics,
                                       kith_error *error);

#endif
