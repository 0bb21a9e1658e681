#include "index/duplicates.h"
#include "base/memory.h"
#include "tasks/audit/audit.h"

/* Equal rows. Each set is kept at the number of its first row. */
typedef struct {
    size_t first, n_rows;
    bool is_conflicting;
    kith_named_row *next; /* where to name its next row; NULL unless it is listed */
} equal_rows;

static int compare_worst_first(const void *left, const void *right)
{
    const equal_rows *a = left, *b = right;
    if (a->is_conflicting != b->is_conflicting)
        return a->is_conflicting ? -1 : 1;
    if (a->n_rows != b->n_rows)
        return a->n_rows > b->n_rows ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Counts the groups, and copies them to `groups`, worst first. `sets` starts zeroed. */
static void find_groups(const kith_rows *rows, const size_t *firsts, equal_rows *sets,
                        equal_rows *groups, kith_audit *audit)
{
    for (size_t row = 0; row < audit->n_rows; row++) {
        equal_rows *own = &sets[firsts[row]];
        own->first = firsts[row];
        own->n_rows++;
        own->is_conflicting |= kith_targets_differ(&rows->targets, row, firsts[row]);
    }
    for (size_t row = 0; row < audit->n_rows; row++)
        if (sets[row].n_rows > 1) {
            groups[audit->total_groups++] = sets[row];
            audit->total_conflicting += sets[row].is_conflicting;
            audit->total_duplicates += sets[row].n_rows - 1;
        }
    qsort(groups, audit->total_groups, sizeof *groups, compare_worst_first);
}

static void list_groups(const kith_namer *namer, const size_t *firsts, equal_rows *sets,
                        const equal_rows *groups, kith_audit *audit)
{
    audit->groups = kith_arena_take(namer->memory, audit->n_groups, sizeof *audit->groups);
    for (size_t i = 0; audit->groups && i < audit->n_groups; i++) {
        equal_rows *set = &sets[groups[i].first];
        set->next = kith_arena_take(namer->memory, set->n_rows, sizeof *set->next);
        audit->groups[i] = (kith_duplicate_group){set->is_conflicting, set->n_rows, set->next};
    }
    for (size_t row = 0; row < audit->n_rows; row++)
        if (sets[firsts[row]].next)
            *sets[firsts[row]].next++ = kith_name_model_row(namer, row);
}

kith_status kith_audit_duplicates(const kith_namer *namer, size_t max_listed, const kith_run *run,
                                  kith_audit *audit, kith_error *error)
{
    const kith_rows *rows = &namer->model->rows;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    size_t *firsts = kith_arena_take(&scratch, audit->n_rows, sizeof *firsts);
    equal_rows *sets = kith_arena_zeroed(&scratch, audit->n_rows, sizeof *sets);
    equal_rows *groups = kith_arena_take(&scratch, audit->n_rows / 2, sizeof *groups);
    if (scratch.failed)
        return kith_fail_memory(error, "to compare %zu rows", audit->n_rows);
    KITH_TRY(kith_find_duplicates(&rows->matrix, run, firsts, error));
    find_groups(rows, firsts, sets, groups, audit);
    audit->n_groups = kith_min(audit->total_groups, max_listed);
    list_groups(namer, firsts, sets, groups, audit);
    return KITH_OK;
}
