#include "index/duplicates.h"

#include <math.h>

#include "base/checksums.h"
#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"

typedef bool equal_fn(const kith_matrix *rows, size_t a, size_t b);

/* An open-addressed set of rows. A slot is the hash's high half, then the row plus 1. */
typedef struct {
    const kith_matrix *rows;
    equal_fn *are_equal;
    uint64_t *slots; /* NULL if there was no memory */
    size_t n_slots;
} row_set;

static row_set make_set(const kith_matrix *rows, size_t n_members, equal_fn *are_equal)
{
    size_t n_slots = 2 * n_members + 1;
    bool fits = rows->n_rows <= INT32_MAX;
    return (row_set){rows, are_equal, fits ? kith_allocate_zeroed(n_slots, sizeof(uint64_t)) : NULL,
                     n_slots};
}

/* The first row added that is equal, which may be this one. */
static inline size_t add_row(row_set *set, size_t row, uint64_t hash)
{
    size_t slot = (size_t)((uint64_t)(uint32_t)hash * set->n_slots >> 32);
    for (; set->slots[slot]; slot = slot + 1 < set->n_slots ? slot + 1 : 0) {
        size_t other = (uint32_t)set->slots[slot] - 1;
        if (set->slots[slot] >> 32 == hash >> 32 && set->are_equal(set->rows, row, other))
            return other;
    }
    set->slots[slot] = (hash >> 32 << 32) | (row + 1);
    return row;
}

/* ---- Equal bytes ---- */

static bool have_equal_bytes(const kith_matrix *rows, size_t a, size_t b)
{
    const kith_stored_row x = kith_matrix_stored(rows, a), y = kith_matrix_stored(rows, b);
    if (x.n != y.n || x.n == 0)
        return x.n == y.n;
    return memcmp(x.values, y.values, kith_row_bytes(x.type, x.n)) == 0 &&
           (!x.columns || memcmp(x.columns, y.columns, x.n * sizeof *x.columns) == 0);
}

static uint64_t hash_bytes(const kith_matrix *rows, size_t row)
{
    const kith_stored_row x = kith_matrix_stored(rows, row);
    if (x.n == 0)
        return 0;
    const uint64_t hash = kith_hash(x.values, kith_row_bytes(x.type, x.n), 0);
    return x.columns ? kith_hash(x.columns, x.n * sizeof *x.columns, hash) : hash;
}

/* If the average row has c duplicates, a sample of s rows holds about c s^2 / 2n equal pairs: 2c
 * with this s. Grouping pays from a c of about 4. */
bool kith_has_many_duplicates(const kith_matrix *rows)
{
    size_t n_sampled = kith_min(2 * (size_t)sqrt((double)rows->n_rows), rows->n_rows);
    row_set set = make_set(rows, n_sampled, have_equal_bytes);
    kith_random random = {0};
    size_t n_duplicates = 0;
    for (size_t i = 0; set.slots && i < n_sampled; i++) {
        size_t row = kith_random_below(&random, rows->n_rows);
        n_duplicates += add_row(&set, row, hash_bytes(rows, row)) != row;
    }
    free(set.slots);
    return n_duplicates >= 8;
}

kith_status kith_number_distinct_rows(const kith_matrix *rows, kith_job *job, uint32_t *numbers,
                                      size_t *n_distinct)
{
    row_set set = make_set(rows, rows->n_rows, have_equal_bytes);
    if (!set.slots)
        return KITH_ERR_MEMORY;
    size_t row = 0;
    for (*n_distinct = 0; row < rows->n_rows && (row % 4096 || kith_job_continues(job)); row++) {
        size_t first = add_row(&set, row, hash_bytes(rows, row));
        numbers[row] = first == row ? (uint32_t)(*n_distinct)++ : numbers[first];
    }
    free(set.slots);
    return row == rows->n_rows ? KITH_OK : KITH_ERR_CANCELLED;
}

/* ---- Equal values, in rows of any form ---- */

/* Walks the values of a row that are not 0, so that neither a stored nor a negative zero counts. */
typedef struct {
    kith_stored_row stored;
    size_t next, column;
    uint64_t bits;
} nonzero_cursor;

static inline bool next_nonzero(nonzero_cursor *cursor)
{
    double value = 0;
    while (value == 0 && cursor->next < cursor->stored.n)
        value = kith_stored_value(cursor->stored, cursor->next++);
    if (value == 0)
        return false;
    value = isnan(value) ? NAN : value;
    memcpy(&cursor->bits, &value, sizeof value);
    cursor->column = kith_stored_column(cursor->stored, cursor->next - 1);
    return true;
}

static bool have_equal_values(const kith_matrix *rows, size_t a, size_t b)
{
    nonzero_cursor x = {.stored = kith_matrix_stored(rows, a)};
    nonzero_cursor y = {.stored = kith_matrix_stored(rows, b)};
    while (next_nonzero(&x))
        if (!next_nonzero(&y) || x.column != y.column || x.bits != y.bits)
            return false;
    return !next_nonzero(&y);
}

static uint64_t hash_values(const kith_matrix *rows, size_t row)
{
    /* Dense integers can be written in only one way, unless bits pad them. */
    const bool has_padding = rows->type == KITH_BIT && rows->n_columns % 8;
    if (!kith_matrix_is_sparse(rows) && !kith_type_describe(rows->type)->is_float && !has_padding)
        return hash_bytes(rows, row);
    nonzero_cursor cursor = {.stored = kith_matrix_stored(rows, row)};
    uint64_t hash = 0;
    while (next_nonzero(&cursor))
        hash += kith_mix(cursor.bits + (cursor.column + 1) * 0x9e3779b97f4a7c15);
    return hash;
}

typedef struct {
    const kith_matrix *rows;
    size_t *hashes;
} row_hashing;

static bool hash_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const row_hashing *self = context;
    for (size_t row = first; row < end; row++)
        self->hashes[row] = hash_values(self->rows, row);
    return true;
}

kith_status kith_find_duplicates(const kith_matrix *rows, const kith_run *run, size_t *firsts,
                                 kith_error *error)
{
    row_set set = make_set(rows, rows->n_rows, have_equal_values);
    kith_run quiet = kith_run_without_progress(run);
    kith_job job;
    kith_job_start(&job, &quiet, 0);
    bool ok = set.slots && !kith_parallel_ranges(&job, rows->n_rows, 1024, (double)rows->n_columns,
                                                 hash_rows, &(row_hashing){rows, firsts});
    for (size_t row = 0; ok && row < rows->n_rows; row++)
        firsts[row] = add_row(&set, row, firsts[row]);
    free(set.slots);
    return ok ? KITH_OK : kith_fail_memory(error, "to compare %zu rows", rows->n_rows);
}
