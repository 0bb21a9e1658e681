#include "index/engines/quantized/pair_codes.h"

#include "base/select.h"

#include <math.h>

enum { N_SAMPLED = 256, N_LENGTHS = 16, MOST_RARE_CHANGES = 8 };

/* The most that merged columns may have of the changes from one sampled point to the next, both by
 * their number and by the sum of their squares. */
static const double merged_share = 0.01;

typedef struct {
    const kith_segment *segment;
    const kith_vectorizer *vectorizer;
    /* The columns that are kept, then the others. NULL if all are kept. */
    const uint32_t *order;
    size_t n_kept;
    kith_pair_codes *codes;
    uint8_t *query_codes;
    size_t query_bytes; /* of each */
} pair_coder;

static kith_extent load_vector(const pair_coder *self, size_t position, float *vector)
{
    const kith_segment *segment = self->segment;
    kith_segment_check(segment, position);
    return kith_vectorize(segment->dist, self->vectorizer, &segment->storage,
                          kith_segment_storage_row(segment, position), vector);
}

/* Writes each column's share of the changes: by number or by size, whichever is more. A column may
 * change where the sample does not show it, so each gets one more change, as large as those of the
 * columns that seldom change. False if out of memory. */
static bool find_shares(const pair_coder *self, kith_arena *scratch, double *shares)
{
    const size_t n = self->vectorizer->n_used, width = self->vectorizer->width;
    float *vectors = kith_arena_take(scratch, 2, width * sizeof *vectors);
    double *counts = kith_arena_zeroed(scratch, n, sizeof *counts);
    double *squares = kith_arena_zeroed(scratch, n, sizeof *squares);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < N_SAMPLED; i++) {
        load_vector(self, i * (self->segment->n_points / N_SAMPLED), vectors + i % 2 * width);
        for (size_t j = 0; i > 0 && j < n; j++) {
            const double change = (double)vectors[j] - vectors[width + j];
            counts[j] += change != 0;
            squares[j] += change * change;
        }
    }
    double count = 0, square = 0, rare_count = 0, rare_square = 0;
    for (size_t j = 0; j < n; j++) {
        count += counts[j];
        square += squares[j];
        rare_count += counts[j] <= MOST_RARE_CHANGES ? counts[j] : 0;
        rare_square += counts[j] <= MOST_RARE_CHANGES ? squares[j] : 0;
    }
    const double unseen = rare_square / fmax(rare_count, 1);
    for (size_t j = 0; j < n; j++)
        shares[j] = count > 0 ? fmax((counts[j] + 1) / count, (squares[j] + unseen) / square) : 1;
    return true;
}

/* Merges the columns that change least, if they are enough to save time. False if out of memory. */
static bool select_columns(pair_coder *self, kith_arena *scratch)
{
    const size_t n = self->vectorizer->n_used;
    double *shares = kith_arena_take(scratch, n, sizeof *shares);
    uint64_t *keys = kith_arena_take(scratch, n, sizeof *keys);
    uint32_t *order = kith_arena_take(scratch, n, sizeof *order);
    if (scratch->failed || !find_shares(self, scratch, shares))
        return false;
    for (uint32_t j = 0; j < n; j++)
        keys[j] = kith_key(-(float)shares[j], j);
    kith_sort_keys(keys, n);
    double share_from_here = 0;
    for (size_t j = n; j-- > 0;) {
        order[j] = (uint32_t)keys[j];
        share_from_here += shares[order[j]];
        self->n_kept += share_from_here > merged_share;
    }
    self->order = self->n_kept + N_LENGTHS < n * 7 / 8 ? order : NULL;
    return true;
}

/* Gives the error bound. The squares of floats neither overflow nor underflow in float64, so each
 * length is off by little more than its one rounding to float. */
static float merge_columns(const pair_coder *self, const float *whole, kith_extent extent,
                           float *merged)
{
    double squares[N_LENGTHS] = {0};
    for (size_t j = 0; j < self->n_kept; j++)
        merged[j] = whole[self->order[j]];
    for (size_t j = self->n_kept; j < self->vectorizer->n_used; j++)
        squares[j % N_LENGTHS] += (double)whole[self->order[j]] * whole[self->order[j]];
    for (size_t i = 0; i < N_LENGTHS; i++)
        merged[self->n_kept + i] = (float)sqrt(squares[i]);
    return (extent.error_bound + 0x1p-22F * sqrtf(extent.length_sq) + 0x1p-60F) * (1 + 0x1p-20F);
}

static bool code_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const pair_coder *self = context;
    const kith_pair_codes *codes = self->codes;
    const kith_quantized *tiles = &codes->tiles;
    const kith_kernels *kernels = self->segment->dist->kernels;
    const size_t n_rows = tiles->shape.rows;
    float *whole = kith_arena_take(scratch, self->vectorizer->width, sizeof *whole);
    const kith_code_vectors vectors = {
        .values = kith_arena_zeroed(scratch, n_rows, tiles->width * sizeof(float)),
        .error_bounds = kith_arena_take(scratch, n_rows, sizeof(float))};
    uint8_t *row_codes = kith_arena_take(scratch, tiles->width, 1);
    for (; !scratch->failed && first < end; first += n_rows) {
        const size_t n = kith_min(n_rows, end - first);
        for (size_t i = 0, position = first; i < n; i++, position++) {
            float *vector = vectors.values + i * tiles->width;
            const kith_extent extent = load_vector(self, position, self->order ? whole : vector);
            vectors.error_bounds[i] =
                self->order ? merge_columns(self, whole, extent, vector) : extent.error_bound;
            codes->queries[position] =
                kernels->code_query(tiles->coding, vector, tiles->width, vectors.error_bounds[i],
                                    self->query_codes + position * self->query_bytes);
        }
        uint8_t *panel = tiles->panels + first / n_rows * tiles->panel_bytes;
        kith_code_vectors_pack(kernels, tiles, &vectors, n, row_codes, panel);
        for (size_t i = 0; i < n; i++) {
            codes->query_errors[first + i] =
                kith_header_error_bound(codes->queries[first + i].header);
            codes->row_errors[first + i] = kith_panel_error_bound(panel, i);
        }
    }
    return !scratch->failed;
}

static size_t query_bytes_for(size_t width)
{
    return kith_round_up(kith_coded_query_bytes(width), KITH_CODE_PAD);
}

size_t kith_pair_codes_bytes(const kith_quantized *quantized)
{
    const size_t width = quantized->vectorizer.width;
    return width + sizeof(kith_code_header) + query_bytes_for(width) + sizeof(kith_coded_query) +
           2 * sizeof(float);
}

kith_status kith_pair_codes_make(const kith_segment *segment, kith_job *job, kith_arena *memory,
                                 kith_pair_codes *codes)
{
    const size_t n = segment->n_points;
    const kith_quantized *quantized = segment->state;
    pair_coder self = {segment, &quantized->vectorizer, .codes = codes};
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    if (!select_columns(&self, &scratch))
        return KITH_ERR_MEMORY;
    kith_quantized *tiles = &codes->tiles;
    *tiles = (kith_quantized){.dist = segment->dist};
    kith_quantized_set_layout(tiles, KITH_CODING_DOT,
                              self.order ? self.n_kept + N_LENGTHS : self.vectorizer->n_used);
    self.query_bytes = query_bytes_for(tiles->width);
    self.query_codes = kith_arena_take(memory, n, self.query_bytes);
    tiles->panels =
        kith_arena_take(memory, kith_divide_up(n, tiles->shape.rows), tiles->panel_bytes);
    codes->queries = kith_arena_take(memory, n, sizeof *codes->queries);
    codes->query_errors = kith_arena_take(memory, n, sizeof *codes->query_errors);
    codes->row_errors = kith_arena_take(memory, n, sizeof *codes->row_errors);
    if (memory->failed)
        return KITH_ERR_MEMORY;
    return kith_parallel_ranges(job, n, KITH_BLOCK_POINTS, 2 * (double)self.vectorizer->width,
                                code_points, &self);
}
