/* Listing the rows that have equal features. */
#include <kith/insight.h>

#include "base/error.h"
#include "base/memory.h"
#include "tasks/validate/groups.h"
#include "schema/examples.h"

/* A group, kept at the number of its first row. */
typedef struct {
    size_t n_rows;
    size_t next; /* the place of its next row in the result */
    bool is_conflicting;
} family;

static bool targets_differ(const kith_targets *targets, size_t a, size_t b)
{
    if (targets && targets->classes)
        return targets->classes[a] != targets->classes[b];
    return targets && targets->values && targets->values[a] != targets->values[b];
}

/* `twins` has each row's first twin, and `families` is zeroed. */
static kith_status list_groups(const size_t *twins, size_t n_rows, const kith_targets *targets,
                               family *families, kith_arena *scratch, kith_duplicates *out)
{
    size_t n_members = 0;
    for (size_t row = 0; row < n_rows; row++) {
        family *own = &families[twins[row]];
        own->is_conflicting |= targets_differ(targets, row, twins[row]);
        out->n_groups += ++own->n_rows == 2;
        n_members += twins[row] != row;
    }
    size_t *firsts = kith_arena_take(scratch, out->n_groups, sizeof *firsts);
    size_t *order = kith_arena_take(scratch, out->n_groups, sizeof *order);
    double *urgencies = kith_arena_take(scratch, out->n_groups, sizeof *urgencies);
    out->starts = kith_allocate_zeroed(out->n_groups + 1, sizeof *out->starts);
    out->rows = kith_allocate(n_members + out->n_groups, sizeof *out->rows);
    if (scratch->failed || !out->starts || !out->rows)
        return KITH_ERR_MEMORY;

    for (size_t row = 0, i = 0; row < n_rows; row++)
        if (families[row].n_rows > 1) {
            out->n_conflicting += families[row].is_conflicting;
            urgencies[i] = (double)(families[row].n_rows + families[row].is_conflicting * n_rows);
            firsts[i++] = row;
        }
    if (kith_rank_scores(urgencies, NULL, out->n_groups, order, NULL))
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < out->n_groups; i++) {
        family *ranked = &families[firsts[order[i]]];
        ranked->next = out->starts[i];
        out->starts[i + 1] = ranked->next + ranked->n_rows;
    }
    for (size_t row = 0; row < n_rows; row++)
        if (families[twins[row]].n_rows > 1)
            out->rows[families[twins[row]].next++] = row;
    return KITH_OK;
}

kith_status kith_audit_duplicates(const kith_matrix *rows, const kith_targets *targets,
                                  const kith_run *run, kith_duplicates *duplicates,
                                  kith_error *error)
{
    *duplicates = (kith_duplicates){0};
    kith_status status = kith_examples_check_rows(rows, error);
    if (status)
        return status;
    kith_job job;
    kith_job_start(&job, run, rows->n_rows);
    kith_arena scratch = {0};
    size_t *twins = kith_arena_take(&scratch, rows->n_rows, sizeof *twins);
    family *families = kith_allocate_zeroed(rows->n_rows, sizeof *families);
    status = twins && families ? kith_groups_of_twins(rows, &job, twins, error) : KITH_ERR_MEMORY;
    if (!status)
        status = list_groups(twins, rows->n_rows, targets, families, &scratch, duplicates);
    free(families);
    kith_arena_release(&scratch);
    if (status)
        kith_duplicates_free(duplicates);
    if (status == KITH_ERR_MEMORY)
        return kith_fail(error, status, "no memory to compare %zu rows", rows->n_rows);
    return status;
}

void kith_duplicates_free(kith_duplicates *duplicates)
{
    if (!duplicates)
        return;
    free(duplicates->starts);
    free(duplicates->rows);
    *duplicates = (kith_duplicates){0};
}
