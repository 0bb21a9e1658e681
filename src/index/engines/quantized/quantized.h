/* The filter engine rules points out by lower bounds, and measures the few that are left.
 *
 *     row -> embedding -> [projection] -> codes -> tiles -> shortlist -> the defining distance
 *
 * The steps up to the codes can only shorten a distance, give or take a slack that each vector
 * carries along, so no true neighbour is ever ruled out. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_QUANTIZED_H
#define KITH_INDEX_ENGINES_QUANTIZED_QUANTIZED_H

#include "index/engine.h"
#include "index/engines/quantized/projection.h"
#include "index/engines/splits.h"

enum {
    KITH_BLOCK_POINTS = 256, /* sifted by a batch at once, from the second-level cache */
};

typedef struct {
    kith_embedding embedding;
    kith_projection projection;

    /* What the tiles see: the projection if there is one, else the embedding. */
    size_t width;
    kith_coding coding;
    kith_panel_shape shape;
    size_t n_groups, panel_bytes;
    uint8_t *panels; /* NULL for floats, which would double the index: a search packs its own */

    /* With a projection, the embedding's codes too, row by row, to sift the survivors again. */
    kith_coded_rows whole;

    /* The blocks. If they are ordered, each node has a box over a few of the tiles' coordinates. */
    kith_splits splits;
    kith_box *boxes;
    size_t axes[KITH_BOX_AXES];

    struct kith_lsh *lsh; /* the hash tables over it, if it belongs to that engine */
} kith_filter;

/* The engine's build is these two steps. What the first works out in floats has the same bits on
 * every machine; the second turns to floats for the tiles where 8 bits rule out too little. */
kith_status kith_filter_build(const kith_ruler *ruler, kith_job *job, kith_segment *segment);
kith_status kith_filter_try_out(const kith_ruler *ruler, kith_job *job, kith_segment *segment);

/* Room for the codes of every point, counted as the segment's. A failure clears `ok`. */
kith_coded_rows kith_coded_rows_allocate(kith_segment *segment, size_t width, bool *ok);
void kith_coded_rows_release(kith_coded_rows *rows);

/* Codes a vector of `width`, as given above. */
void kith_coded_rows_put(const kith_kernels *kernels, const float *vector, size_t width,
                         float slack, const kith_coded_rows *rows, size_t position);

/* The same for a query. `codes` has room for kith_probe_bytes of the rows' width. */
kith_probe kith_coded_rows_probe(const kith_kernels *kernels, const kith_coded_rows *rows,
                                 const float *vector, size_t width, float slack, uint8_t *codes);

/* Some rows as a filter sees them. */
typedef struct {
    float *whole; /* embedded */
    kith_extent *extents;
    float *vectors; /* for the tiles */
    float *slacks;
} kith_views;

/* Check `scratch->failed` afterwards. */
kith_views kith_views_take(const kith_filter *filter, size_t n, kith_arena *scratch);

void kith_views_embed(const kith_ruler *ruler, const kith_filter *filter, const kith_matrix *rows,
                      size_t row, size_t i, const kith_views *views);

/* Fills in the vectors and slacks of the first n, once they are embedded. */
void kith_views_finish(const kith_ruler *ruler, const kith_filter *filter, size_t n,
                       const kith_views *views);

/* Embeds the points from position `first` on, and finishes them. */
void kith_views_load(const kith_ruler *ruler, const kith_filter *filter,
                     const kith_segment *segment, size_t first, size_t n, const kith_views *views);

/* View i's coordinates along the boxes' axes. */
void kith_views_keys(const kith_filter *filter, const kith_views *views, size_t i, float *keys);

/* Codes n views, at most a panel's, and pads the rest. `codes` is scratch for `width` bytes. */
void kith_views_pack(const kith_kernels *kernels, const kith_filter *filter,
                     const kith_views *views, size_t n, uint8_t *codes, uint8_t *panel);

/* The keys of a matrix's rows, without the rest of their views. */
bool kith_filter_keys(const kith_ruler *ruler, const kith_filter *filter, const kith_matrix *rows,
                      size_t first, size_t end, kith_arena *scratch, float *keys);

kith_box *kith_filter_block_box(const kith_filter *filter, size_t block);

/* As in kith_engine. */
bool kith_filter_locate(const kith_ruler *ruler, const kith_segment *segment,
                        const kith_matrix *queries, size_t first, size_t end, kith_arena *scratch,
                        uint32_t *positions);
bool kith_filter_search(const kith_segment *segment, kith_batch *batch);

#endif
