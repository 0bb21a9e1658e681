#include "tasks/validate/groups.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"
#include "schema/examples.h"

#include <kith/tune.h>

#include <math.h>
#include <string.h>

kith_status kith_groups_check(const size_t *groups, size_t n_rows, kith_error *error)
{
    for (size_t row = 0; row < n_rows; row++)
        if (groups[row] >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "row %zu is in group %zu, but groups are numbered below %zu", row,
                             groups[row], n_rows);
    return KITH_OK;
}

/* Walks the values of a row that are not 0, so that neither a stored nor a negative zero counts. */
typedef struct {
    kith_sparse_row stored;
    kith_type type;
    size_t next, column;
    uint64_t bits;
} cursor;

static cursor start_cursor(const kith_matrix *rows, size_t row)
{
    kith_sparse_row stored =
        kith_matrix_is_sparse(rows)
            ? kith_matrix_sparse_row(rows, row)
            : (kith_sparse_row){kith_matrix_row(rows, row), NULL, rows->n_columns};
    return (cursor){.stored = stored, .type = rows->type};
}

static inline bool advance(cursor *c)
{
    double value = 0;
    while (value == 0 && c->next < c->stored.n)
        value = kith_value_get(c->stored.values, c->type, c->next++);
    if (value == 0)
        return false;
    value = isnan(value) ? NAN : value;
    memcpy(&c->bits, &value, sizeof value);
    c->column = c->stored.columns ? (size_t)c->stored.columns[c->next - 1] : c->next - 1;
    return true;
}

static bool are_twins(const kith_matrix *rows, size_t row, size_t other)
{
    cursor a = start_cursor(rows, row), b = start_cursor(rows, other);
    while (advance(&a))
        if (!advance(&b) || a.column != b.column || a.bits != b.bits)
            return false;
    return !advance(&b);
}

static uint64_t hash_term(uint64_t bits, size_t column)
{
    return kith_mix(bits + (column + 1) * 0x9e3779b97f4a7c15);
}

typedef struct {
    const kith_matrix *rows;
    uint64_t *hashes;
} hashing;

static bool hash_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const hashing *h = context;
    for (size_t row = first; row < end; row++) {
        cursor c = start_cursor(h->rows, row);
        uint64_t hash = 0;
        /* Dense bytes have one spelling, so they go eight at a time. */
        for (; c.type == KITH_UINT8 && !h->rows->row_starts && c.next + 8 <= c.stored.n;
             c.next += 8) {
            memcpy(&c.bits, (const char *)c.stored.values + c.next, 8);
            hash += hash_term(c.bits, c.next);
        }
        while (advance(&c))
            hash += hash_term(c.bits, c.column);
        h->hashes[row] = hash;
    }
    return true;
}

kith_status kith_groups_of_twins(const kith_matrix *rows, kith_job *job, size_t *groups,
                                 kith_error *error)
{
    /* An open-addressed set, of each group's first row plus 1. */
    size_t n_places = 2 * rows->n_rows + 1;
    size_t *firsts = kith_allocate_zeroed(n_places, sizeof *firsts);
    hashing h = {rows, kith_allocate(rows->n_rows, sizeof(uint64_t))};
    kith_status status = KITH_ERR_MEMORY;
    if (firsts && h.hashes)
        status =
            kith_parallel_ranges(job, rows->n_rows, 1024, (double)rows->n_columns, hash_rows, &h);
    for (size_t row = 0; !status && row < rows->n_rows; row++) {
        size_t place = h.hashes[row] % n_places;
        while (firsts[place] && (h.hashes[firsts[place] - 1] != h.hashes[row] ||
                                 !are_twins(rows, row, firsts[place] - 1)))
            place = (place + 1) % n_places;
        if (!firsts[place])
            firsts[place] = row + 1;
        groups[row] = firsts[place] - 1;
    }
    free(firsts);
    free(h.hashes);
    if (status == KITH_ERR_MEMORY)
        return kith_fail(error, status, "no memory to compare %zu rows", rows->n_rows);
    return status ? kith_fail(error, status, "comparing the rows was cancelled") : KITH_OK;
}

kith_status kith_count_duplicates(const kith_matrix *rows, size_t *n_duplicates, kith_error *error)
{
    *n_duplicates = 0;
    kith_status status = kith_examples_check_rows(rows, error);
    if (status)
        return status;
    size_t *groups = kith_allocate(rows->n_rows, sizeof *groups);
    if (!groups)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to compare %zu rows", rows->n_rows);
    kith_job job;
    kith_job_start(&job, NULL, rows->n_rows);
    status = kith_groups_of_twins(rows, &job, groups, error);
    for (size_t row = 0; !status && row < rows->n_rows; row++)
        *n_duplicates += groups[row] != row;
    free(groups);
    return status;
}
