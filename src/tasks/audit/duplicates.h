#ifndef KITH_TASKS_AUDIT_DUPLICATES_H
#define KITH_TASKS_AUDIT_DUPLICATES_H

#include "tasks/explain/names.h"

/* Fills in the audit's groups of rows with equal features: first those whose targets conflict, then
 * the larger ones, then by their first row. Missing numbers equal each other. */
kith_status kith_audit_duplicates(const kith_namer *namer, size_t max_listed, kith_job *job,
                                  kith_audit *audit, kith_error *error);

#endif
