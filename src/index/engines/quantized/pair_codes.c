#include "index/engines/quantized/pair_codes.h"

#include "base/select.h"

#include <math.h>

enum { N_SAMPLED = 256, N_LENGTHS = 48 };

/* Limits on merging, by the changes from one sampled point to the next: how often a column changes,
 * how many merged ones do at once, and their share of the squared changes. Within these, two points
 * seldom both have unusual values in one group. */
static const double most_frequency = 1.0 / 3, most_changes = N_LENGTHS / 2.0, most_share = 0.1;

typedef struct {
    const kith_segment *segment;
    const kith_vectorizer *vectorizer;
    /* Where each coded column is in a vector with the lengths after it. NULL if none is merged. */
    uint32_t *places;
    size_t n_coded;
    uint32_t *merged_columns;
    size_t n_merged;
    float *origins; /* a value that each column often has */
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

/* Counts each column's changes and sums their squares. False if out of memory. */
static bool sample_changes(pair_coder *self, kith_arena *scratch, double *counts, double *squares)
{
    const size_t n = self->vectorizer->n_used, width = self->vectorizer->width;
    float *vectors = kith_arena_take(scratch, 2, width * sizeof *vectors);
    self->origins = kith_arena_zeroed(scratch, n, sizeof *self->origins);
    for (size_t i = 0; !scratch->failed && i < N_SAMPLED; i++) {
        load_vector(self, i * (self->segment->n_points / N_SAMPLED), vectors + i % 2 * width);
        for (size_t j = 0; i > 0 && j < n; j++) {
            const double change = (double)vectors[j] - vectors[width + j];
            counts[j] += change != 0;
            squares[j] += change * change;
            self->origins[j] = change == 0 ? vectors[j] : self->origins[j];
        }
    }
    return !scratch->failed;
}

/* Turns each column's squares into what it takes of the tightest of the limits on merging. A column
 * may change where the sample does not show it, so each gets one more change, as large as rare ones
 * are. */
static void squares_to_costs(const double *counts, size_t n, double *squares)
{
    enum { MOST_RARE_CHANGES = 8 };
    double total = 0, rare_count = 0, rare_total = 0;
    for (size_t j = 0; j < n; j++) {
        total += squares[j];
        rare_count += counts[j] <= MOST_RARE_CHANGES ? counts[j] : 0;
        rare_total += counts[j] <= MOST_RARE_CHANGES ? squares[j] : 0;
    }
    const double unseen = rare_total / fmax(rare_count, 1);
    for (size_t j = 0; j < n; j++) {
        const double frequency = (counts[j] + 1) / N_SAMPLED;
        const double share = total > 0 ? (squares[j] + unseen) / total : 1;
        squares[j] =
            (frequency > most_frequency) + fmax(frequency / most_changes, share / most_share);
    }
}

/* Merges the columns that change least, if they are enough to save time. False if out of memory. */
static bool select_columns(pair_coder *self, kith_arena *scratch)
{
    const size_t n = self->n_coded = self->vectorizer->n_used;
    double *counts = kith_arena_zeroed(scratch, n, sizeof *counts);
    double *costs = kith_arena_zeroed(scratch, n, sizeof *costs);
    uint64_t *keys = kith_arena_take(scratch, n, sizeof *keys);
    uint32_t *places = kith_arena_take(scratch, n, sizeof *places);
    self->merged_columns = kith_arena_take(scratch, n, sizeof *self->merged_columns);
    if (!sample_changes(self, scratch, counts, costs))
        return false;
    squares_to_costs(counts, n, costs);
    for (uint32_t j = 0; j < n; j++)
        keys[j] = kith_key((float)costs[j], j);
    kith_sort_keys(keys, n);
    double cost = 0;
    for (size_t j = 0; j < n; j++) {
        self->merged_columns[j] = (uint32_t)keys[j];
        cost += costs[self->merged_columns[j]];
        self->n_merged += cost <= 1;
    }
    if (self->n_merged < N_LENGTHS + n / 8)
        return true;
    /* The longest run of columns may set the codes' step, so they are dealt out evenly. */
    self->places = places;
    self->n_coded = n - self->n_merged + N_LENGTHS;
    for (size_t first = 0; first < N_LENGTHS; first++) {
        *places++ = (uint32_t)(self->vectorizer->width + first);
        for (size_t j = self->n_merged + first; j < n; j += N_LENGTHS)
            *places++ = (uint32_t)keys[j];
    }
    return true;
}

/* Puts the lengths after the `whole` vector, and gives the sum of their squares. */
static double merge_columns(const pair_coder *self, float *whole, float *coded)
{
    double total = 0;
    for (size_t group = 0; group < N_LENGTHS; group++) {
        double length_sq = 0;
        for (size_t j = group; j < self->n_merged; j += N_LENGTHS) {
            const size_t column = self->merged_columns[j];
            const double value = (double)whole[column] - self->origins[column];
            length_sq += value * value;
        }
        /* The kernels take no larger coordinate, and a cap only shortens a distance. */
        whole[self->vectorizer->width + group] =
            (float)sqrt(length_sq < 0x1p80 ? length_sq : 0x1p80);
        total += length_sq;
    }
    for (size_t j = 0; j < self->n_coded; j++)
        coded[j] = whole[self->places[j]];
    return total;
}

/* Writes the vector that is coded, and gives its error bound. The squares of floats neither
 * overflow nor underflow in float64, so each length is off by little more than its one rounding to
 * float. */
static float load_coded(const pair_coder *self, size_t position, float *whole, float *coded)
{
    const float error_bound = load_vector(self, position, self->places ? whole : coded).error_bound;
    if (!self->places)
        return error_bound;
    const float merged_sq = self->codes->merged_squares[position] =
        (float)merge_columns(self, whole, coded);
    return (error_bound + 0x1p-22F * sqrtf(merged_sq) + 0x1p-60F) * (1 + 0x1p-20F);
}

static bool code_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const pair_coder *self = context;
    const kith_pair_codes *codes = self->codes;
    const kith_quantized *tiles = &codes->tiles;
    const kith_kernels *kernels = self->segment->dist->kernels;
    const size_t n_rows = tiles->shape.rows;
    float *whole = kith_arena_take(scratch, self->vectorizer->width + N_LENGTHS, sizeof *whole);
    const kith_code_vectors vectors = {
        .values = kith_arena_zeroed(scratch, n_rows, tiles->width * sizeof(float)),
        .error_bounds = kith_arena_take(scratch, n_rows, sizeof(float))};
    uint8_t *row_codes = kith_arena_take(scratch, tiles->width, 1);
    uint8_t *panel = tiles->panels + first / n_rows * tiles->panel_bytes;
    for (; !scratch->failed && first < end; first += n_rows, panel += tiles->panel_bytes) {
        const size_t n = kith_min(n_rows, end - first);
        for (size_t i = 0, position = first; i < n; i++, position++) {
            float *vector = vectors.values + i * tiles->width;
            vectors.error_bounds[i] = load_coded(self, position, whole, vector);
            codes->queries[position] =
                kernels->code_query(tiles->coding, vector, tiles->width, vectors.error_bounds[i],
                                    self->query_codes + position * self->query_bytes);
        }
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
           3 * sizeof(float);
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
    kith_quantized_set_layout(tiles, KITH_CODING_DOT, self.n_coded);
    self.query_bytes = query_bytes_for(tiles->width);
    self.query_codes = kith_arena_take(memory, n, self.query_bytes);
    tiles->panels =
        kith_arena_take(memory, kith_divide_up(n, tiles->shape.rows), tiles->panel_bytes);
    codes->queries = kith_arena_take(memory, n, sizeof *codes->queries);
    codes->query_errors = kith_arena_take(memory, n, sizeof *codes->query_errors);
    codes->row_errors = kith_arena_take(memory, n, sizeof *codes->row_errors);
    codes->merged_squares = kith_arena_zeroed(memory, n, sizeof *codes->merged_squares);
    if (memory->failed)
        return KITH_ERR_MEMORY;
    return kith_parallel_ranges(job, n, KITH_BLOCK_POINTS, 2 * (double)self.vectorizer->width,
                                code_points, &self);
}
