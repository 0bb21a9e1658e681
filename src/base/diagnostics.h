/* Adding to the caller's diagnostics, which may be NULL. */
#ifndef KITH_BASE_DIAGNOSTICS_H
#define KITH_BASE_DIAGNOSTICS_H

#include "base/error.h"
#include "base/message.h"

/* Adds an item, unless one has this very message. */
KITH_PRINTF(4)
void kith_diagnose(kith_diagnostics *diagnostics, kith_severity severity, kith_cause cause,
                   const char *format, ...);

/* What has been seen of one recurring finding, over all parts of a file so far. */
typedef struct {
    size_t count;
    kith_list examples;
    kith_phrase first; /* where, or what, it was at first */
    size_t item;       /* that reports it, from 1; or 0 */
} kith_occurrences;

/* The record for this code, source and column, which starts zeroed. It is valid until the next call
 * of this function. NULL without diagnostics or memory. */
kith_occurrences *kith_occurrences_find(kith_diagnostics *diagnostics, kith_code code,
                                        const char *source, size_t column);

/* Lists the quoted text among the examples, unless it is there. */
void kith_occurrences_add_example(kith_occurrences *seen, const char *text);

/* As kith_diagnose, but in place of what was said of these occurrences before. */
KITH_PRINTF(5)
void kith_occurrences_report(kith_diagnostics *diagnostics, kith_occurrences *seen,
                             kith_severity severity, kith_cause cause, const char *format, ...);

/* Removes what was said of these occurrences, if anything, as a later part has disproved it. */
void kith_occurrences_withdraw(kith_diagnostics *diagnostics, kith_occurrences *seen);

/* The last step of a call that diagnoses: yields `status`, but turns KITH_OK into a failure if
 * something was lost for want of memory. */
kith_status kith_diagnostics_check(const kith_diagnostics *diagnostics, kith_status status,
                                   kith_error *error);

#endif
