#include "base/random.h"
#include "index/engines/lsh/lsh.h"
#include "index/engines/quantized/subspace.h"

/* Along a projection's strongest components, neighbours differ least beside other rows. */
enum { PROJECTED_DEPTH = 32 };

static bool draw_planes(const kith_kernels *kernels, uint64_t seed, kith_lsh *lsh)
{
    const size_t n_values = KITH_LSH_MAX_BITS * lsh->depth;
    float *work = kith_allocate_zeroed(2 * n_values + KITH_LSH_MAX_BITS + lsh->depth, sizeof *work);
    if (!work)
        return false;
    kith_subspace subspace = {KITH_LSH_MAX_BITS, lsh->depth, work, work + n_values};
    kith_random random = {seed};
    memset(lsh->planes, 0, lsh->depth * lsh->n_planes * sizeof *lsh->planes);
    for (size_t table = 0; table < KITH_LSH_TABLES; table++) {
        for (size_t i = 0; i < n_values; i++)
            subspace.rows[i] = (float)(kith_random_unit(&random) - 0.5);
        kith_subspace_orthonormalise(kernels, work + 2 * n_values, &subspace);
        for (size_t j = 0; j < lsh->depth; j++)
            memcpy(lsh->planes + j * lsh->n_planes + table * lsh->n_bits,
                   subspace.columns + j * subspace.n, lsh->n_bits * sizeof *lsh->planes);
    }
    free(work);
    return true;
}

void kith_lsh_margins(const kith_kernels *kernels, const kith_quantized *quantized,
                      const float *vectors, size_t n, float *margins)
{
    const kith_lsh *lsh = quantized->lsh;
    kernels->multiply(&(kith_floats){vectors, n, lsh->depth, quantized->width, 1}, lsh->planes,
                      lsh->n_planes, lsh->n_planes, margins);
}

typedef struct {
    const kith_distance *dist;
    const kith_segment *segment;
    const kith_quantized *quantized;
} lsh_builder;

/* Leaves each point's buckets where the positions will be. */
static bool hash_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    enum { AT_ONCE = 60 };
    const lsh_builder *self = context;
    const kith_quantized *quantized = self->quantized;
    const kith_lsh *lsh = quantized->lsh;
    kith_code_vectors vectors = kith_code_vectors_take(quantized, AT_ONCE, scratch);
    float *margins = kith_arena_take(scratch, AT_ONCE, lsh->n_planes * sizeof *margins);
    if (scratch->failed)
        return false;
    for (; first < end; first += AT_ONCE) {
        size_t n = kith_min(AT_ONCE, end - first);
        kith_code_vectors_load(self->dist, quantized, self->segment, first, n, &vectors);
        kith_lsh_margins(self->dist->kernels, quantized, vectors.values, n, margins);
        for (size_t i = 0; i < n; i++) {
            kith_coded_rows_put(self->dist->kernels, vectors.values + i * quantized->width,
                                quantized->width, vectors.error_bounds[i], &lsh->vectors,
                                first + i);
            for (size_t table = 0; table < KITH_LSH_TABLES; table++)
                lsh->positions[table * self->segment->n_points + first + i] =
                    kith_lsh_bucket(lsh, margins + i * lsh->n_planes, table);
        }
    }
    return true;
}

static bool sort_table(void *context, size_t table, size_t end, kith_arena *scratch)
{
    (void)end;
    const lsh_builder *self = context;
    const kith_lsh *lsh = self->quantized->lsh;
    const size_t n = self->segment->n_points;
    const size_t n_buckets = (size_t)1 << lsh->n_bits;
    uint32_t *starts = lsh->starts + kith_lsh_first_start(lsh, table);
    uint32_t *positions = lsh->positions + table * n;
    uint32_t *buckets = kith_arena_take(scratch, n, sizeof *buckets);
    if (!buckets)
        return false;
    memcpy(buckets, positions, n * sizeof *buckets);
    memset(starts, 0, (n_buckets + 1) * sizeof *starts);
    for (size_t i = 0; i < n; i++)
        starts[buckets[i]]++;
    for (size_t bucket = 0; bucket < n_buckets; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t i = n; i-- > 0;)
        positions[--starts[buckets[i]]] = (uint32_t)i;
    return true;
}

kith_status kith_lsh_build_tables(const kith_distance *dist, kith_job *job, kith_segment *segment)
{
    const kith_quantized *quantized = segment->state;
    kith_lsh *lsh = quantized->lsh;
    const size_t n = segment->n_points;
    /* About a bucket a point, though real data crowds into far fewer. */
    while ((size_t)3 << lsh->n_bits < 2 * n)
        lsh->n_bits++;
    lsh->depth = quantized->projection.width ? PROJECTED_DEPTH : quantized->width;
    lsh->n_planes = kith_round_up(KITH_LSH_TABLES * lsh->n_bits, KITH_FLOAT_PAD);

    bool ok = true;
    lsh->planes = kith_segment_allocate(segment, lsh->depth, lsh->n_planes * sizeof(float), &ok);
    lsh->starts = kith_segment_allocate(segment, kith_lsh_first_start(lsh, KITH_LSH_TABLES),
                                        sizeof(uint32_t), &ok);
    lsh->positions = kith_segment_allocate(segment, n, KITH_LSH_TABLES * sizeof(uint32_t), &ok);
    lsh->vectors = kith_coded_rows_allocate(segment, quantized->width, &ok);
    if (!ok || !draw_planes(dist->kernels, segment->method.lsh.seed, lsh))
        return KITH_ERR_MEMORY;

    lsh_builder self = {dist, segment, quantized};
    kith_status status = kith_parallel_ranges(job, n, 3840, 1000, hash_points, &self);
    if (status != KITH_OK)
        return status;
    return kith_parallel_ranges(job, KITH_LSH_TABLES, 1, 10 * (double)n, sort_table, &self);
}
