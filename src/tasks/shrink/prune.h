/* What the ways to fewer rows share. */
#ifndef KITH_TASKS_SHRINK_PRUNE_H
#define KITH_TASKS_SHRINK_PRUNE_H

#include <kith/shrink.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "schema/examples.h"

/* That there are rows, all finite, each with a class. */
kith_status kith_prune_check(const kith_examples *examples, kith_error *error);

#define kith_prune_no_memory(rows, error)                                                          \
    kith_fail(error, (kith_status)KITH_ERR_MEMORY, "no memory to prune %zu rows", (rows)->n_rows)

/* Advances the job, and fails if it has been cancelled. */
kith_status kith_prune_advance(kith_job *job, size_t n_done, kith_error *error);

#endif
