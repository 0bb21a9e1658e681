/* How badly each row fits among its neighbours. List i is that of row i against the others. */
#ifndef KITH_TASKS_AUDIT_SCORES_H
#define KITH_TASKS_AUDIT_SCORES_H

#include "schema/rows.h"

typedef struct {
    double score;            /* as in kith_finding */
    bool is_suspect;         /* another class wins the vote, or the score is above 3 */
    int32_t suggested_class; /* the winner, which is the row's own class in a tie */
    double suggested_share;  /* of the vote */
    double suggested_value;  /* the neighbours' median */
} kith_label_check;

/* Checks each row's target. Nearer rows weigh more, times `row_weights` unless that is NULL. */
kith_status kith_audit_labels(const kith_neighbours *neighbours, const kith_targets *targets,
                              const double *row_weights, kith_label_check *checks,
                              kith_error *error);

/* Writes the mean distance of each list, or infinity for an empty one. */
void kith_audit_outliers(const kith_neighbours *neighbours, double *scores);

#endif
