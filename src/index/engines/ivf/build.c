/* Building the cells, calibrating them, and keeping them only if they save work. Until that is
 * known no row is moved, so that an exact engine can still take the segment. */
#include "base/select.h"
#include "index/engines/calibration.h"
#include "index/engines/ivf/ivf.h"

#include <math.h>

/* With fewer, the centres and the nearest cell are much of an exact search. */
enum { LEAST_POINTS = 1 << 13 };

static bool can_serve(const kith_distance *dist)
{
    const kith_metric_properties *traits = &dist->metric->traits;
    return (traits->survives_projection || traits->is_signed) && !dist->is_sparse &&
           dist->n_columns <=
               KITH_MAX_CODE_WIDTH / (dist->category_weights ? 1 + KITH_MAX_SLOTS : 1);
}

static const char *why_exact(const kith_distance *dist, const kith_method *method,
                             const kith_index_info *index)
{
    _Static_assert(LEAST_POINTS == 8192, "a message states it");
    if (!dist->metric->traits.survives_projection && !dist->metric->traits.is_signed)
        return "IVF serves only the Euclidean, cosine and inner product metrics";
    if (method->approximate.recall == 1)
        return "a recall of 1 allows no miss";
    if (index->is_sparse)
        return "IVF does not serve sparse rows";
    if (!can_serve(dist))
        return "IVF does not serve so many features";
    if (index->n_rows - index->n_removed < LEAST_POINTS)
        return "IVF would be no faster with under 8,192 rows";
    if (index->is_in_blocks)
        return "the cells of IVF would not fit in memory";
    return "IVF would be no faster on these rows at this k and recall";
}

/* Balances the centres that every query scores against the points in the cells that it scans. */
static void set_sizes(kith_segment *segment)
{
    kith_ivf *ivf = segment->state;
    kith_quantized *quantized = &ivf->quantized;
    quantized->dist = segment->dist;
    kith_quantized_set_coding(segment, false);
    segment->description = kith_ivf_engine.description;
    ivf->n_cells = (size_t)(3 * sqrt((double)segment->n_points));
    ivf->n_padded = kith_round_up(ivf->n_cells, kith_max(quantized->shape.rows, KITH_FLOAT_PAD));
}

static bool lay_out_panels(kith_arena *memory, kith_ivf *ivf)
{
    uint32_t *firsts = ivf->first_panels =
        kith_arena_zeroed(memory, ivf->n_cells + 1, sizeof *firsts);
    for (size_t cell = 0; firsts && cell < ivf->n_cells; cell++)
        firsts[cell + 1] = firsts[cell] + (uint32_t)kith_divide_up(ivf->cells[cell + 1].first_slot -
                                                                       ivf->cells[cell].first_slot,
                                                                   ivf->quantized.shape.rows);
    return firsts;
}

/* Orders the points by their own cells, and gives them their slots. `next` is scratch for each cell
 * and one more. */
static bool fill_slots(const uint32_t *own_cells, const uint32_t *other_cells, uint32_t *next,
                       kith_arena *memory, kith_segment *segment)
{
    kith_ivf *ivf = segment->state;
    const size_t n = segment->n_points;
    kith_ivf_cell *cells = ivf->cells = kith_arena_zeroed(memory, ivf->n_cells + 1, sizeof *cells);
    uint32_t *order = segment->rows = kith_arena_take(memory, n, sizeof *order);
    if (memory->failed)
        return false;
    kith_sort_by_bucket(own_cells, n, ivf->n_cells, next, order);
    for (size_t row = 0; row < n; row++) {
        cells[own_cells[row]].n_own++;
        cells[other_cells[row] + 1].first_slot += other_cells[row] != own_cells[row];
    }
    for (size_t cell = 0; cell < ivf->n_cells; cell++) {
        next[cell] = cells[cell].first_slot + cells[cell].n_own;
        cells[cell + 1].first_slot += next[cell];
    }
    ivf->slots = kith_arena_take(memory, cells[ivf->n_cells].first_slot, sizeof *ivf->slots);
    for (uint32_t cell = 0, position = 0; ivf->slots && cell < ivf->n_cells; cell++)
        for (size_t i = 0; i < cells[cell].n_own; i++, position++) {
            const uint32_t other = other_cells[order[position]];
            ivf->slots[cells[cell].first_slot + i] = (kith_slot){position, other};
            if (other != cell)
                ivf->slots[next[other]++] = (kith_slot){position, cell};
        }
    return ivf->slots;
}

static size_t row_of_slot(const kith_segment *segment, size_t slot)
{
    const kith_ivf *ivf = segment->state;
    return segment->rows[ivf->slots[slot].position];
}

static bool code_cells(void *context, size_t first_cell, size_t end_cell, kith_arena *scratch)
{
    const kith_segment *segment = context;
    const kith_ivf *ivf = segment->state;
    const kith_quantized *quantized = &ivf->quantized;
    const size_t n_rows = quantized->shape.rows;
    float *vector = kith_arena_take(scratch, quantized->width, sizeof *vector);
    uint8_t *codes = kith_arena_take(scratch, quantized->width, 1);
    for (size_t cell = first_cell; !scratch->failed && cell < end_cell; cell++) {
        uint8_t *panels = quantized->panels + ivf->first_panels[cell] * quantized->panel_bytes;
        const size_t first = ivf->cells[cell].first_slot,
                     n = ivf->cells[cell + 1].first_slot - first;
        memset(panels + n / n_rows * quantized->panel_bytes, 0,
               n % n_rows ? quantized->panel_bytes : 0);
        for (size_t i = 0; i < kith_round_up(n, n_rows); i++) {
            kith_code_header header = {.size = NAN};
            if (i + 2 < n)
                kith_matrix_prefetch(&segment->storage, row_of_slot(segment, first + i + 2), 256);
            if (i < n) {
                const kith_extent extent =
                    kith_vectorize(segment->dist, &quantized->vectorizer, &segment->storage,
                                   row_of_slot(segment, first + i), vector);
                header = segment->dist->kernels->scores
                             .code(vector, quantized->width, extent.error_bound, false, codes)
                             .header;
            }
            kith_panel_put(quantized, header, i < n ? codes : NULL, i % n_rows,
                           panels + i / n_rows * quantized->panel_bytes);
        }
    }
    return !scratch->failed;
}

/* Leaves the segment's rows where they are, with their order in `rows`. */
static kith_status build_cells(const kith_recall_sample *calibration, kith_arena *memory,
                               kith_segment *segment)
{
    const size_t n = segment->n_points;
    kith_ivf *ivf = segment->state = kith_arena_zeroed(memory, 1, sizeof *ivf);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_vector_sample sample = {.n_rows = kith_min(n / 32, 1024)};
    if (!ivf || !kith_vectorizer_fit(segment->dist, &segment->storage, memory, &scratch,
                                     &ivf->quantized.vectorizer, &sample))
        return KITH_ERR_MEMORY;
    segment->engine = &kith_ivf_engine;
    set_sizes(segment);
    kith_quantized *quantized = &ivf->quantized;
    ivf->centres =
        kith_arena_zeroed(memory, ivf->n_padded / quantized->shape.rows, quantized->panel_bytes);
    uint32_t *cells = kith_arena_take(&scratch, 2 * n + ivf->n_cells + 1, sizeof *cells);
    if (!ivf->centres || !cells)
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_ivf_cluster(calibration, segment, cells, cells + n));
    if (!fill_slots(cells, cells + n, cells + 2 * n, memory, segment) ||
        !lay_out_panels(memory, ivf))
        return KITH_ERR_MEMORY;
    quantized->panels =
        kith_arena_take(memory, ivf->first_panels[ivf->n_cells], quantized->panel_bytes);
    if (!quantized->panels)
        return KITH_ERR_MEMORY;
    return kith_parallel_ranges(calibration->job, ivf->n_cells, ivf->n_cells / 32 + 1,
                                (double)(n * quantized->width) / (double)ivf->n_cells, code_cells,
                                segment);
}

/* `trial` gets the cells, over the segment's points as its rows. */
static kith_status try_cells(kith_job *job, kith_segment *segment, kith_segment *trial,
                             bool *is_faster)
{
    const kith_segment points =
        kith_segment_of(segment->dist, &segment->storage, 0, &segment->method, true);
    kith_ivf_samples samples;
    kith_recall_sample_draw(&points, KITH_MAX_SAMPLE, job, &samples.at_k);
    double exact_cost;
    KITH_TRY(kith_ivf_search_exactly(&samples, &exact_cost));
    *trial = points;
    KITH_TRY(build_cells(&samples.at_k, &segment->memory, trial));
    return kith_ivf_calibrate(&samples, exact_cost, trial, is_faster);
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    const kith_approximate_options *options = &segment->method.approximate;
    const kith_engine *exact = kith_select_exact_engine(segment);
    const size_t n_earlier_blocks = segment->memory.n_taken;
    kith_segment trial;
    bool is_faster = false;
    if (exact != &kith_kdtree_engine && options->recall < 1 && options->k < segment->n_points / 100)
        KITH_TRY(try_cells(job, segment, &trial, &is_faster));
    if (!is_faster) {
        kith_arena_truncate(&segment->memory, n_earlier_blocks);
        return kith_segment_build_with(exact, job, segment);
    }
    segment->state = trial.state;
    segment->recall = trial.recall;
    return kith_segment_arrange(job, trial.rows, segment);
}

static bool are_sound(const kith_ivf_cell *cells, size_t n_cells, size_t n_points)
{
    size_t n_own = 0;
    for (size_t cell = 0; cell < n_cells; n_own += cells[cell++].n_own)
        if ((size_t)cells[cell].first_slot + cells[cell].n_own > cells[cell + 1].first_slot)
            return false;
    return n_own == n_points && cells[0].first_slot == 0 &&
           cells[n_cells].first_slot <= 2 * n_points;
}

static void transfer_cells(kith_transfer *transfer, kith_segment *segment)
{
    kith_ivf *ivf = segment->state = kith_transfer_state(transfer, segment->state, sizeof *ivf);
    if (!ivf)
        return;
    kith_quantized *quantized = &ivf->quantized;
    kith_vectorizer_transfer(transfer, segment->dist, &quantized->vectorizer);
    if (transfer->failed)
        return;
    if (transfer->is_opening)
        set_sizes(segment);
    KITH_TRANSFER_VALUE(transfer, segment->recall);
    KITH_TRANSFER_VALUE(transfer, ivf->longest);
    KITH_TRANSFER_VALUE(transfer, ivf->share);
    KITH_TRANSFER_VALUE(transfer, ivf->usual_reach);
    KITH_TRANSFER_VALUE(transfer, ivf->usual_centre_reach);
    KITH_TRANSFER_VALUE(transfer, ivf->own_pull);
    kith_transfer_expect(transfer, segment->recall >= 0 && segment->recall <= 1);
    kith_transfer_array(transfer, KITH_MAPPED, &ivf->centres, ivf->n_padded / quantized->shape.rows,
                        quantized->panel_bytes);
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, ivf->cells, ivf->n_cells + 1);
    if (transfer->is_opening && !transfer->failed)
        kith_transfer_expect(transfer, are_sound(ivf->cells, ivf->n_cells, segment->n_points) &&
                                           lay_out_panels(transfer->memory, ivf));
    if (transfer->failed)
        return;
    KITH_TRANSFER_ARRAY(transfer, KITH_LAZY, ivf->slots, ivf->cells[ivf->n_cells].first_slot);
    kith_transfer_array(transfer, KITH_LAZY, &quantized->panels, ivf->first_panels[ivf->n_cells],
                        quantized->panel_bytes);
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    const kith_ivf *ivf = segment->state;
    return (double)(8 * ivf->n_cells + 60 * k) * (0.005 * (double)ivf->quantized.width + 0.2);
}

const kith_engine kith_ivf_engine = {.algorithm = KITH_IVF,
                                     .description = "IVF",
                                     .batch_queries = KITH_LONG_BATCH,
                                     .least_points = LEAST_POINTS,
                                     .is_approximate = true,
                                     .why_exact = why_exact,
                                     .can_serve = can_serve,
                                     .build = build,
                                     .transfer = transfer_cells,
                                     .nanoseconds = nanoseconds,
                                     .exact_nanoseconds = kith_quantized_nanoseconds,
                                     .search = kith_ivf_search};
