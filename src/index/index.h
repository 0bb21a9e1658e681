/* The inside of a kith_index, and what the files of this folder share.
 *
 * In here, rows count from 0 among those that are stored. Callers know them by their numbers, which
 * are the same until removed rows are erased. Both ascend together, so they break ties alike. */
#ifndef KITH_INDEX_INDEX_H
#define KITH_INDEX_INDEX_H

#include "index/engine.h"

struct kith_index {
    kith_distance dist;
    const kith_isa *isa;
    kith_method method;
    kith_segment *segments; /* in row order */
    size_t n_segments, segments_capacity;
    size_t n_rows, n_removed;
    uint64_t *live; /* one bit a row, which removing it clears */
    size_t live_capacity;
    size_t n_erased;  /* removed rows that are stored no more, and count in neither of the above */
    int64_t *numbers; /* of the rows that the last compaction kept; later ones follow on */
    size_t n_numbered;
    size_t memory_bytes, n_threads; /* as it was created with, for compacting */
    bool is_opened;                 /* from a cache, so that nothing is known of its values */
    kith_checksums *file;           /* that the cache lies in; may be NULL */
};

static inline int64_t kith_index_number(const kith_index *index, int64_t row)
{
    return (size_t)row < index->n_numbered ? index->numbers[row] : row + (int64_t)index->n_erased;
}

/* The row with a number that has been given out; -1 if it was erased, and for -1. */
int64_t kith_index_find(const kith_index *index, int64_t number);

static inline bool kith_index_is_removed(const kith_index *index, size_t row)
{
    return !kith_bit_is_set(index->live, row);
}

static inline size_t kith_index_count_queries(const kith_index *index, const kith_matrix *queries)
{
    return queries ? queries->n_rows : index->n_rows - index->n_removed;
}

/* An index for rows of this form, which has no segment yet. It reads none of their values. */
kith_status kith_index_start(const kith_matrix *rows, const kith_index_options *options,
                             kith_index **index, kith_error *error);

/* Fails, saying that the file holds what no index would write. */
kith_status kith_fail_unsound(const kith_checksums *file, kith_error *error);

/* Makes room for so many in all. False if out of memory. */
bool kith_index_reserve(kith_index *index, size_t n_rows, size_t n_segments);

/* Indexes borrowed `rows` as one segment of the rows from `first_row` on, in place of the segments
 * from there. `first_row` is a segment's first or the end, and `rows` begins with the rows that
 * those segments hold. Removed rows stay removed, and a failure changes nothing. */
kith_status kith_index_extend(kith_index *index, size_t first_row, const kith_matrix *rows,
                              const kith_run *run, kith_error *error);

const kith_segment *kith_segment_largest(const kith_segment *segments, size_t n);

/* What a row takes at most while it is copied and indexed. */
size_t kith_index_row_bytes(const kith_distance *dist, const kith_matrix *rows);

/* ---- copy.c ---- */

/* Of the segments from `first` on: the narrowest type that holds them and `type`, and how many
 * values they store if they are sparse. */
kith_type kith_index_widest_type(const kith_index *index, size_t first, kith_type type);
size_t kith_index_count_values(const kith_index *index, size_t first);

/* Writes the rows of the segments from `first` on to the start of `target`. */
void kith_index_copy_segments(const kith_index *index, size_t first, const kith_matrix *target);

/* Writes the rows whose bits are set, in order, to a target with room for just so many. A removed
 * row is written as zeros. A sparse target without values gets only its row_starts. False if out of
 * memory. */
bool kith_index_copy_chosen(const kith_index *index, const uint64_t *chosen,
                            const kith_matrix *target);

/* ---- removal.c ---- */

/* kith_index_remove, without the compaction. */
kith_status kith_index_mark_removed(kith_index *index, const int64_t *numbers, size_t n,
                                    kith_error *error);

bool kith_index_needs_compaction(const kith_index *index);

/* ---- Checking and searching ---- */

/* Checks a caller's shape and values, and returns the matrix with its stride filled in. Errors
 * count its rows from `first_row`. */
kith_status kith_index_check(const kith_index *index, const kith_matrix *given, bool are_queries,
                             size_t first_row, kith_job *job, kith_matrix *matrix,
                             kith_error *error);

/* Gives a message to an engine's status, as in "no memory to VERB n NOUN". */
kith_status kith_error_from_status(kith_status status, const char *verb, size_t n, const char *noun,
                                   kith_error *error);

typedef struct {
    const kith_matrix *queries; /* NULL for the index's own rows, less the removed ones */
    size_t first_query;         /* the number that the filter and errors give the first of them */
    bool are_own;               /* query i is row i of the index, and no neighbour of itself */
    double radius;
    bool is_capped; /* with a k, no neighbour is beyond the radius either */
    bool is_padded; /* short lists keep k entries: rows of -1 at infinity */
    /* If not 0, lists within the radius that outgrow this between them are KITH_ERR_MEMORY. */
    size_t most_neighbours;
    const double *radii; /* if not NULL, one for each of these queries in its place */
    kith_row_filter filter;
    kith_run run;
    kith_search_stats *stats; /* may be NULL */
} kith_search_request;

/* The one search, under the public functions and the batch iterator.
 *
 * Goes by lists->k, into the caller's arrays; or if that is 0, by the radius, into new ones. If the
 * filter or the cap leaves any query fewer than k rows, the lists are padded, or else closed up and
 * given `starts`. */
kith_status kith_search(const kith_index *index, const kith_search_request *request,
                        kith_neighbours *lists, kith_error *error);

/* kith_index_search_radius, with a request's `most_neighbours`. */
kith_status kith_index_search_radius_capped(const kith_index *index, const kith_matrix *queries,
                                            double radius, size_t most_neighbours,
                                            const kith_search_options *options,
                                            kith_neighbours *neighbours, kith_error *error);

#endif
