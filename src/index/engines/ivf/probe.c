/* Which cells a query scans.
 *
 * A cell's gap is its centre's score less the nearest centre's. A neighbour at distance r lies in
 * another cell only if it is across the plane between the two centres, and the gap grows with the
 * query's distance from that plane. So a query scans the cells whose gaps are within a share of r,
 * its k-th distance so far. It starts with the nearest, and goes on in widening rounds as r falls.
 *
 * The share is calibrated on the points themselves, for one k and with no filter. A query's
 * neighbours may be farther than any of that covers: if it is unlike the points, or has a filter or
 * a larger k. The scores of their cells then rise with r^2, so the gap does too, by all that r^2
 * exceeds the usual or the calibrated. Likewise if no centre is as near as usual, since the cells
 * then suit the query poorly. */
#include "index/engines/ivf/ivf.h"

#include <float.h>
#include <math.h>

enum {
    CELL_COST = 24, /* of a visit, in slots */
    LAST_ROUND = 12,
};

/* An excess over this multiple of the usual reach counts twice: points whose neighbours are all
 * near copies need hardly any share, and a query that has no copies does. */
static const float well_beyond = 1.1F;

/* By inner product a query has length 1. If every row had the longest's length, and that were 1
 * too, this would be the distance between them. */
float kith_ivf_score_reach(const kith_ivf *ivf, float query_size, float score)
{
    return sqrtf(kith_ivf_is_product(ivf) ? fmaxf(2 + score / ivf->longest, 0x1p-6F)
                                          : fmaxf(query_size + score, 0));
}

float kith_ivf_reach(const kith_ivf *ivf, double unit, double distance)
{
    return kith_ivf_is_product(ivf)
               ? kith_ivf_score_reach(ivf, 1, 2 * kith_vectorizer_signed_limit(unit, distance))
               : kith_vectorizer_limit(ivf->quantized.dist, &ivf->quantized.vectorizer, distance);
}

/* What a squared reach is among scores. */
static float score_unit(const kith_ivf *ivf)
{
    return kith_ivf_is_product(ivf) ? ivf->longest : 1;
}

kith_probe kith_probe_start(const kith_ivf *ivf, const float *scores, float query_size,
                            bool is_own_row)
{
    const float lowest = ivf->quantized.dist->kernels->scores.lowest(scores, ivf->n_padded);
    const float reach = kith_ivf_score_reach(ivf, query_size, lowest);
    const float pull = is_own_row ? ivf->own_pull * reach * reach * score_unit(ivf) : 0;
    return (kith_probe){scores, lowest + pull, reach, .calibrated_reach = INFINITY};
}

static float excess_sq(float reach, float usual)
{
    return reach > usual ? reach * reach - usual * usual : 0;
}

/* The highest score to scan in this round. Finishes the query if it would go no farther. */
static float next_score(const kith_ivf *ivf, int round, kith_probe *probe)
{
    if (round == 0)
        return probe->lowest;
    const float reach = probe->reach, share = ivf->share;
    const float farther =
        excess_sq(reach, fminf(probe->calibrated_reach, ivf->usual_reach)) +
        excess_sq(fminf(reach, probe->calibrated_reach), well_beyond * ivf->usual_reach);
    const float gap =
        share * reach + fmaxf(farther, excess_sq(probe->centre_reach, ivf->usual_centre_reach));
    /* The first cells may hold no neighbour, and leave r far too long. */
    const float most = share * fminf(reach, ivf->usual_reach) * (float)(1 << 2 * round) / 8;
    probe->is_finished = gap <= most || round == LAST_ROUND;
    return fminf(probe->lowest + (probe->is_finished ? gap : most) * score_unit(ivf), FLT_MAX);
}

/* Turns the entries from `first` on from slots into positions. A query scans cells from the lowest
 * score up, so of a point's two cells it always scans the one that scores lower, and takes the
 * point only there. A cache may hold anything, even in its padding. */
static void resolve_slots(const kith_cell_scanner *self, size_t id, size_t cell, size_t end_slot,
                          size_t first)
{
    const kith_ivf *ivf = self->segment->state;
    const kith_probe *probe = self->probes ? &self->probes[id] : NULL;
    const kith_slot *slots = ivf->slots;
    const kith_shortlist list = *self->coded[id]->shortlist;
    const uint32_t last_cell = (uint32_t)ivf->n_cells - 1,
                   last_position = (uint32_t)self->segment->n_points - 1;
    size_t n = first, end = list.n;
    while (end > first && list.positions[end - 1] >= end_slot)
        end--;
    if (!probe || probe->nearest == cell) {
        for (; n < end; n++)
            list.positions[n] =
                (uint32_t)kith_min(slots[list.positions[n]].position, last_position);
    } else {
        const float *scores = probe->scores, score = scores[cell];
        for (size_t i = first; i < end; i++) {
            const kith_slot slot = slots[list.positions[i]];
            const size_t other = kith_min(slot.other_cell, last_cell);
            list.bounds[n] = list.bounds[i];
            list.positions[n] = (uint32_t)kith_min(slot.position, last_position);
            n += (score < scores[other]) | ((score == scores[other]) & (cell <= other));
        }
    }
    self->coded[id]->shortlist->n = n;
}

static bool allows_any(const kith_segment *segment, const uint64_t *allowed, size_t first_slot,
                       size_t end_slot)
{
    const kith_ivf *ivf = segment->state;
    for (size_t slot = first_slot; slot < end_slot; slot++) {
        const size_t position = kith_min(ivf->slots[slot].position, segment->n_points - 1);
        for (size_t i = kith_segment_start(segment, position);
             i < kith_segment_start(segment, position + 1); i++)
            if (kith_bit_is_set(allowed, kith_segment_row(segment, i)))
                return true;
    }
    return false;
}

static void scan_cell(kith_cell_scanner *self, size_t cell, const uint16_t *ids, size_t n_ids)
{
    const kith_ivf *ivf = self->segment->state;
    const kith_quantized *quantized = &ivf->quantized;
    const uint32_t first = ivf->cells[cell].first_slot;
    const size_t end =
        self->probes ? ivf->cells[cell + 1].first_slot : first + ivf->cells[cell].n_own;
    const kith_coded_query *coded[KITH_MAX_BATCH];
    size_t n_before[KITH_MAX_BATCH];
    for (size_t i = 0; i < n_ids; i++) {
        coded[i] = self->coded[ids[i]];
        n_before[i] = coded[i]->shortlist->n;
        if (self->probes)
            __builtin_prefetch(self->probes[ids[i]].scores + cell);
    }
    self->batch->n_visited += n_ids * CELL_COST;
    (void)kith_checksums_check(self->segment->file, ivf->slots + first,
                               (end - first) * sizeof *ivf->slots);
    for (size_t from = first; from < end; from += KITH_IVF_BLOCK) {
        const size_t to = kith_min(from + KITH_IVF_BLOCK, end), n_rows = quantized->shape.rows;
        if (self->allowed && !allows_any(self->segment, self->allowed, from, to))
            continue;
        self->batch->n_visited += n_ids * (to - from);
        const size_t first_panel = ivf->first_panels[cell] + (from - first) / n_rows;
        const kith_panels panels = kith_quantized_panels(self->segment, first_panel, from, to);
        for (size_t slot = from; slot < to; slot += 8)
            __builtin_prefetch(ivf->slots + slot);
        self->scan(&panels, coded, n_ids);
        for (size_t i = 0; i < n_ids; i++)
            if (coded[i]->shortlist->n > n_before[i]) {
                resolve_slots(self, ids[i], cell, end, n_before[i]);
                self->add(self, ids[i], n_before[i]);
                n_before[i] = coded[i]->shortlist->n;
            }
    }
}

/* For each cell, a bit for each query that is to scan it. */
typedef struct {
    uint64_t *words;
    size_t n_words; /* a cell */
    uint64_t *any;  /* a bit for each cell, so that one query alone looks at few words */
    uint32_t *picks;
} wanted_cells;

static void want(const wanted_cells *wanted, size_t cell, size_t id)
{
    wanted->words[cell * wanted->n_words + id / 64] |= (uint64_t)1 << id % 64;
    wanted->any[cell / 64] |= (uint64_t)1 << cell % 64;
}

static void want_cells(const kith_cell_scanner *self, size_t id, int round,
                       const wanted_cells *wanted)
{
    const kith_ivf *ivf = self->segment->state;
    if (!self->probes) {
        for (size_t cell = 0; cell < ivf->n_cells; cell++)
            want(wanted, cell, id);
        return;
    }
    kith_probe *probe = &self->probes[id];
    const float done = round ? probe->done : -INFINITY, next = next_score(ivf, round, probe);
    const size_t n = next > done ? self->batch->dist->kernels->scores.between(
                                       probe->scores, ivf->n_padded, done, next, wanted->picks)
                                 : 0;
    for (size_t i = 0; i < n && wanted->picks[i] < ivf->n_cells; i++)
        want(wanted, wanted->picks[i], id);
    probe->done = fmaxf(done, next);
    if (round == 0)
        probe->nearest = n == 1 ? wanted->picks[0] : UINT32_MAX;
}

static void scan_for_queries(kith_cell_scanner *self, size_t cell, const wanted_cells *wanted)
{
    uint64_t *word = wanted->words + cell * wanted->n_words;
    uint16_t ids[KITH_MAX_BATCH];
    size_t n = 0;
    for (size_t w = 0; w < wanted->n_words; w++, word++)
        for (; *word; *word &= *word - 1) {
            if (n == KITH_MAX_BATCH) {
                scan_cell(self, cell, ids, n);
                n = 0;
            }
            ids[n++] = (uint16_t)(64 * w + (size_t)__builtin_ctzll(*word));
        }
    scan_cell(self, cell, ids, n);
}

/* Clears the bits as it goes. */
static void scan_wanted(kith_cell_scanner *self, const wanted_cells *wanted)
{
    const kith_ivf *ivf = self->segment->state;
    for (size_t first = 0; first < ivf->n_cells; first += 64) {
        uint64_t *any = &wanted->any[first / 64];
        if (*any && self->batch->n_queries > 1 && !kith_job_continues(self->batch->job))
            return;
        for (; *any; *any &= *any - 1)
            scan_for_queries(self, first + (size_t)__builtin_ctzll(*any), wanted);
    }
}

bool kith_ivf_probe(kith_cell_scanner *scanner)
{
    const kith_ivf *ivf = scanner->segment->state;
    const kith_query_batch *batch = scanner->batch;
    wanted_cells wanted = {.n_words = kith_divide_up(batch->n_queries, 64)};
    wanted.words =
        kith_arena_zeroed(batch->scratch, ivf->n_cells, wanted.n_words * sizeof *wanted.words);
    wanted.any = kith_arena_zeroed(batch->scratch, ivf->n_cells / 64 + 1, sizeof *wanted.any);
    wanted.picks =
        kith_arena_take(batch->scratch, ivf->n_padded + KITH_FLOAT_PAD, sizeof *wanted.picks);
    if (batch->scratch->failed)
        return false;
    uint16_t ids[KITH_LONG_BATCH];
    size_t n = batch->n_queries;
    for (size_t id = 0; id < n; id++)
        ids[id] = (uint16_t)id;
    for (int round = 0; n > 0 && kith_job_continues(batch->job); round++) {
        for (size_t i = 0; i < n; i++)
            want_cells(scanner, ids[i], round, &wanted);
        scan_wanted(scanner, &wanted);
        size_t n_left = 0;
        for (size_t i = 0; i < n; i++) {
            const float reach = scanner->finish_round(scanner, ids[i]);
            if (!scanner->probes)
                continue;
            scanner->probes[ids[i]].reach = reach;
            ids[n_left] = ids[i];
            n_left += round == 0 || !scanner->probes[ids[i]].is_finished;
        }
        n = n_left;
    }
    return true;
}
