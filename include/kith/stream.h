/* Queries of any length, a part at a time, in bounded memory. See docs/scaling.md. */
#ifndef KITH_STREAM_H
#define KITH_STREAM_H

#include <kith/model.h>

typedef struct kith_table_stream kith_table_stream;

typedef struct {
    size_t part_bytes; /* of the file, decompressed; 0 for 8 MiB, SIZE_MAX for one part */
    int patience_ms;   /* how long rows from a pipe may wait for others to join them; 0 for 100 */
} kith_stream_options;

/* Reads what stands above the rows. The stream borrows all that `options` point to. */
KITH_API kith_status kith_table_stream_open(const char *path, const kith_table_options *options,
                                            const kith_stream_options *pace,
                                            kith_table_stream **stream, kith_error *error);
KITH_API void kith_table_stream_free(kith_table_stream *stream);

/* Reads the next rows into a table of their own, until one comes without `has_more`. That one may
 * have no rows, and then serves only to be described.
 *
 * Cells have the values that kith_table_read gives them, and messages name the same places. What a
 * part's description says was detected or left out covers the file so far. A part grows while later
 * rows could settle what it leaves ambiguous. If they overturn what an earlier part took as
 * settled, the call fails and names the option to give. */
KITH_API kith_status kith_table_stream_next(kith_table_stream *stream, kith_table **part,
                                            kith_error *error);

/* How much of the file has been read, from 0 to 1. Always 0 for a pipe. */
KITH_API double kith_table_stream_share(const kith_table_stream *stream);

/* As kith_dataset_match_queries, for the part that follows the one of `earlier`. The new dataset
 * keeps that one's id column, and its notes cover all parts so far. So do those of
 * kith_model_note_far_values, if it is called for each part, and never by two threads at once.
 * `earlier` is then fit only to be described and freed, and its table may be gone already. */
KITH_API kith_status kith_dataset_match_next(kith_dataset *earlier, const kith_table *part,
                                             kith_dataset **queries, kith_error *error);

/* Some rows of a dataset of queries, which it borrows, for results that are too large for all. */
KITH_API kith_status kith_dataset_slice(const kith_dataset *queries, size_t first_row,
                                        size_t n_rows, kith_dataset **slice, kith_error *error);

/* Takes the lists of the queries from `first_query` on. Returning false cancels the search. */
typedef bool kith_lists_fn(void *context, size_t first_query, const kith_neighbours *lists);

/* As kith_model_search, but hands over the lists in batches, in order. A batch takes about 64 MiB,
 * or a quarter of the model's memory_bytes. */
KITH_API kith_status kith_model_search_each(const kith_model *model, const kith_dataset *queries,
                                            kith_lists_fn *take, void *context, kith_error *error);

#endif
