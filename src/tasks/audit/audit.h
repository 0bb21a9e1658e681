/* How badly each row fits among its neighbours. List i is that of row i against the others. */
#ifndef KITH_TASKS_AUDIT_AUDIT_H
#define KITH_TASKS_AUDIT_AUDIT_H

#include "tasks/explain/explain.h"

typedef struct {
    double score;            /* as in kith_finding */
    bool is_suspect;         /* as for kith_audit's labels */
    int32_t suggested_class; /* the winner, which is the row's own class in a tie */
    double suggested_share;  /* of the vote */
    double suggested_value;  /* the neighbours' median */
} kith_label_check;

/* The rows whose labels are checked, and where the checks go: one for each row. */
typedef struct {
    const kith_targets *targets;
    size_t n_rows;
    const double *row_weights; /* may be NULL */
    size_t k;                  /* 0 for all that are listed */
    kith_label_check *checks;
} kith_label_audit;

/* As kith_audit_labels, for the neighbourhoods of `n` rows. */
kith_status kith_check_labels(const kith_label_audit *audit, const kith_neighbourhood *near,
                              size_t first, size_t n, kith_error *error);

/* Checks the targets of the rows from `first` on, whose lists these are. Nearer rows weigh more,
 * times `row_weights` unless that is NULL. `checks` has an item for each of the `n_rows`. Give the
 * batches in order: the checks are complete after the last. */
kith_status kith_audit_labels(const kith_neighbours *neighbours, size_t first,
                              const kith_targets *targets, size_t n_rows, const double *row_weights,
                              kith_label_check *checks, kith_error *error);

/* Writes the mean distance of each list, or infinity for an empty one. */
void kith_audit_outliers(const kith_neighbours *neighbours, double *scores);

/* Writes the local outlier factor of each of an indexed model's rows, given their lists of up to
 * `n_listed` others. */
kith_status kith_audit_outlier_factors(const kith_model *model, const kith_neighbours *given,
                                       size_t n_listed, const kith_run *run, double *factors,
                                       kith_error *error);

/* Fills in the audit's groups of rows with equal features: first those whose targets conflict, then
 * the larger ones, then by their first row. Missing numbers equal each other. */
kith_status kith_audit_duplicates(const kith_namer *namer, size_t max_listed, const kith_run *run,
                                  kith_audit *audit, kith_error *error);

#endif
