/* The quantized engine, which KITH_FILTER asks for, rules points out by lower bounds, and measures
 * the few that are left.
 *
 *     row -> vector -> [projection] -> codes -> tiles -> shortlist -> the defining distance
 *
 * The steps up to the codes can only shorten a distance, give or take an error bound that each
 * vector carries along, so no true neighbour is ever ruled out. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_QUANTIZED_H
#define KITH_INDEX_ENGINES_QUANTIZED_QUANTIZED_H

#include "index/engine.h"
#include "index/engines/quantized/projection.h"
#include "index/engines/splits.h"

enum {
    KITH_BLOCK_POINTS = 256, /* scanned by a batch at once, from the second-level cache */
};

typedef struct {
    const kith_distance *dist;
    kith_vectorizer vectorizer;
    kith_code_projection projection;

    /* For wide rows in the 1-norm, the coordinates that vary most first, so that tiles can stop
     * early. Else NULL. */
    uint32_t *column_order;

    /* What the tiles see: the projection if there is one, else the whole vector. */
    size_t width;
    kith_coding coding;
    kith_panel_shape shape;
    size_t n_groups, panel_bytes;
    uint8_t *panels; /* NULL for floats, which would double the index: a search packs its own */

    /* With a projection, the whole vectors' codes too, row by row, to rescan the survivors. */
    kith_coded_rows whole;

    /* The blocks. If they are ordered, each node has a box over a few of the tiles' coordinates. */
    kith_splits splits;
    kith_box *boxes;
    size_t axes[KITH_BOX_AXES];

    /* For inner product, which has no boxes: no vector in each block is longer. Long rows come
     * first. */
    float *block_lengths;

    size_t n_fitted_blocks; /* of the segment's memory; the codes and boxes come after them */
    struct kith_lsh *lsh;   /* the hash tables over it, if it belongs to that engine */
} kith_quantized;

/* The engine's build is these two steps. What the first works out in floats has the same bits on
 * every machine; the second turns to floats for the tiles where 8 bits rule out too little. */
kith_status kith_quantized_build(kith_job *job, kith_segment *segment);
kith_status kith_quantized_select_precision(kith_job *job, kith_segment *segment);

/* Sets the tiles' coding, width and shape, for vectors of n_used coordinates. */
void kith_quantized_set_layout(kith_quantized *quantized, kith_coding coding, size_t n_used);

/* The same for the vectorizer and the projection that the segment has. */
void kith_quantized_set_coding(kith_segment *segment, bool needs_floats);

/* The panels from `first_panel` on, which hold the positions from `first` up to `end`. Damage in a
 * file does no harm here, and fails the search at its end. */
static inline kith_panels kith_quantized_panels(const kith_segment *segment, size_t first_panel,
                                                size_t first, size_t end)
{
    const kith_quantized *quantized = segment->state;
    const kith_panels panels = {quantized->coding,
                                quantized->panels + first_panel * quantized->panel_bytes,
                                kith_divide_up(end - first, quantized->shape.rows),
                                quantized->n_groups, .first_position = (uint32_t)first};
    (void)kith_checksums_check(segment->file, panels.bytes,
                               panels.n_panels * quantized->panel_bytes);
    return panels;
}

/* What it takes to find the k neighbours of n evenly spaced points, in pairs of query and point. */
typedef struct {
    uint64_t n_visited, n_measured;
} kith_search_work;

kith_status kith_quantized_sample_work(const kith_segment *segment, size_t n, size_t k,
                                       kith_job *job, kith_search_work *work);

/* Room for the codes of every point, in the segment's memory. Check that afterwards. */
kith_coded_rows kith_coded_rows_allocate(kith_segment *segment, size_t width);

/* Those codes, to a cache or from it. Check a point's before it is rescanned. */
void kith_coded_rows_transfer(kith_transfer *transfer, const kith_segment *segment, size_t width,
                              kith_coded_rows *rows);

static inline void kith_coded_rows_check(const kith_segment *segment, const kith_coded_rows *rows,
                                         const uint32_t *positions, size_t n)
{
    for (size_t i = 0; segment->file && i < n; i++)
        (void)kith_checksums_check(segment->file, rows->codes + positions[i] * rows->width,
                                   rows->width);
}

/* Codes a vector of `width`, as given above. */
void kith_coded_rows_put(const kith_kernels *kernels, const float *vector, size_t width,
                         float error_bound, const kith_coded_rows *rows, size_t position);

/* The same for a query. `codes` has room for kith_coded_query_bytes of twice the rows' width. */
kith_coded_query kith_coded_rows_code_query(const kith_kernels *kernels,
                                            const kith_coded_rows *rows, const float *vector,
                                            size_t width, float error_bound, uint8_t *codes);

/* Some rows as the float vectors that are coded. */
typedef struct {
    float *whole; /* before any projection */
    kith_extent *extents;
    int16_t *shorts; /* scratch for a projection */
    float *values;   /* for the tiles */
    float *error_bounds;
} kith_code_vectors;

/* Check `scratch->failed` afterwards. */
kith_code_vectors kith_code_vectors_take(const kith_quantized *quantized, size_t n,
                                         kith_arena *scratch);

void kith_code_vectors_set(const kith_quantized *quantized, const kith_matrix *rows, size_t row,
                           size_t i, const kith_code_vectors *vectors);

/* Fills in the values and error bounds of the first n, once they are set. */
void kith_code_vectors_finish(const kith_quantized *quantized, size_t n,
                              const kith_code_vectors *vectors);

/* Sets and finishes them from the points at position `first` on. */
void kith_code_vectors_load(const kith_segment *segment, size_t first, size_t n,
                            const kith_code_vectors *vectors);

/* Vector i's coordinates along the boxes' axes. */
void kith_code_vectors_keys(const kith_quantized *quantized, const kith_code_vectors *vectors,
                            size_t i, float *keys);

/* Writes row i of a panel. `codes` is NULL for a row that only pads it. */
void kith_panel_put(const kith_quantized *quantized, kith_code_header header, const uint8_t *codes,
                    size_t i, uint8_t *panel);

float kith_panel_error_bound(const uint8_t *panel, size_t i);

/* Codes n vectors, at most a panel's, and pads the rest. `codes` is scratch for `width` bytes. */
void kith_code_vectors_pack(const kith_kernels *kernels, const kith_quantized *quantized,
                            const kith_code_vectors *vectors, size_t n, uint8_t *codes,
                            uint8_t *panel);

/* The keys of a matrix's rows, without the rest of their vectors. */
bool kith_quantized_keys(const kith_quantized *quantized, const kith_matrix *rows, size_t first,
                         size_t end, kith_arena *scratch, float *keys);

kith_box *kith_quantized_block_box(const kith_quantized *quantized, size_t block);

void kith_vectorizer_transfer(kith_transfer *transfer, const kith_distance *dist,
                              kith_vectorizer *self);

/* As in kith_engine. */
double kith_quantized_nanoseconds(const kith_segment *segment, size_t k);
void kith_quantized_transfer(kith_transfer *transfer, kith_segment *segment);
bool kith_quantized_locate(const kith_segment *segment, const kith_matrix *queries, size_t first,
                           size_t end, kith_arena *scratch, uint32_t *positions);
bool kith_quantized_search(const kith_segment *segment, kith_query_batch *batch);

kith_status kith_quantized_search_pairs(const kith_segment *segment, kith_job *job,
                                        kith_arena *memory, kith_pair_lists *found);

#endif
