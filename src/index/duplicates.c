/* Identical rows tie, and no bound can rule out a tie: a query near a row with a thousand copies
 * would measure them all. So a segment stores such a row once, with the list of its numbers. */
#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"
#include "index/segment.h"

#include <math.h>

static uint64_t hash_bytes(const char *bytes, size_t n)
{
    /* Four chains hide the latency of the multiplication. */
    uint64_t chains[4] = {0};
    size_t i = 0;
    for (; i + sizeof chains <= n; i += sizeof chains)
        for (size_t c = 0; c < 4; c++) {
            uint64_t word;
            memcpy(&word, bytes + i + c * sizeof word, sizeof word);
            chains[c] = (chains[c] ^ chains[c] >> 29 ^ word) * 0x9e3779b97f4a7c15;
        }
    uint64_t tail[4] = {0};
    memcpy(tail, bytes + i, n - i);
    uint64_t hash = 0;
    for (size_t c = 0; c < 4; c++)
        hash = kith_mix(hash + kith_mix(chains[c]) + tail[c]);
    return hash;
}

/* An open-addressed set of rows. A slot is the hash's high half, then the row plus 1. */
typedef struct {
    const kith_matrix *rows;
    size_t row_bytes;
    uint64_t *slots;
    size_t n_slots;
} row_set;

static row_set make_set(const kith_matrix *rows, size_t n_members)
{
    size_t n_slots = 2 * n_members + 1;
    return (row_set){rows, rows->n_columns * kith_type_size(rows->type),
                     kith_allocate_zeroed(n_slots, sizeof(uint64_t)), n_slots};
}

/* The first row added that has the same bytes, which may be this one. */
static size_t add_row(row_set *set, size_t row)
{
    const char *bytes = kith_matrix_row(set->rows, row);
    uint64_t hash = hash_bytes(bytes, set->row_bytes);
    size_t slot = (size_t)((uint64_t)(uint32_t)hash * set->n_slots >> 32);
    for (; set->slots[slot]; slot = slot + 1 < set->n_slots ? slot + 1 : 0) {
        size_t other = (uint32_t)set->slots[slot] - 1;
        if (set->slots[slot] >> 32 == hash >> 32 &&
            memcmp(bytes, kith_matrix_row(set->rows, other), set->row_bytes) == 0)
            return other;
    }
    set->slots[slot] = (hash >> 32 << 32) | (row + 1);
    return row;
}

/* If the average row has c other copies, a sample of s rows holds about c s^2 / 2n equal pairs:
 * 2c with this s. Grouping pays from a c of about 4. */
bool kith_has_many_duplicates(const kith_matrix *rows)
{
    size_t n_sampled = kith_min(2 * (size_t)sqrt((double)rows->n_rows), rows->n_rows);
    row_set set = make_set(rows, n_sampled);
    kith_random random = {0};
    size_t n_repeats = 0;
    for (size_t i = 0; set.slots && i < n_sampled; i++) {
        size_t row = kith_random_below(&random, rows->n_rows);
        n_repeats += add_row(&set, row) != row;
    }
    free(set.slots);
    return n_repeats >= 8;
}

/* Numbers the distinct rows in order of appearance. */
static kith_status number_points(kith_job *job, const kith_matrix *rows, uint32_t *points,
                                 size_t *n_points)
{
    row_set set = make_set(rows, rows->n_rows);
    if (!set.slots)
        return KITH_ERR_MEMORY;
    size_t row = 0;
    for (*n_points = 0; row < rows->n_rows && (row % 4096 || kith_job_continues(job)); row++) {
        size_t first_copy = add_row(&set, row);
        points[row] = first_copy == row ? (uint32_t)(*n_points)++ : points[first_copy];
    }
    free(set.slots);
    return row == rows->n_rows ? KITH_OK : KITH_ERR_CANCELLED;
}

static kith_status group(const uint32_t *points, size_t n_points, kith_job *job,
                         kith_segment *segment)
{
    uint32_t *starts = kith_allocate_zeroed(n_points + 1, sizeof *starts);
    uint32_t *rows = kith_allocate(segment->n_rows, sizeof *rows);
    uint32_t *first_copies = kith_allocate(n_points, sizeof *first_copies);
    kith_status status = KITH_ERR_MEMORY;
    if (starts && rows && first_copies) {
        for (size_t row = 0; row < segment->n_rows; row++)
            starts[points[row]]++;
        for (size_t i = 0; i < n_points; i++)
            starts[i + 1] += starts[i];
        for (size_t row = segment->n_rows; row-- > 0;)
            rows[--starts[points[row]]] = first_copies[points[row]] = (uint32_t)row;
        segment->n_points = n_points;
        segment->stays_borrowed = false;
        status = kith_segment_arrange(job, first_copies, segment);
    }
    free(first_copies);
    segment->rows = rows;
    segment->row_starts = starts;
    return status;
}

kith_status kith_segment_group_duplicates(kith_job *job, kith_segment *segment)
{
    if (!kith_has_many_duplicates(&segment->storage))
        return KITH_OK;
    uint32_t *points = kith_allocate(segment->n_rows, sizeof *points);
    if (!points)
        return KITH_ERR_MEMORY;
    size_t n_points;
    kith_status status = number_points(job, &segment->storage, points, &n_points);
    if (status == KITH_OK)
        status = group(points, n_points, job, segment);
    free(points);
    return status;
}
