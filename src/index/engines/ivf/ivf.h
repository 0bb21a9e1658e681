/* An inverted file (Sivic and Zisserman, "Video Google", 2003): k-means puts the points in cells,
 * and a query scans only the cells whose centres are near it.
 *
 * Each cell's 8-bit codes lie together, and a batch's queries are grouped by cell so that the tiles
 * run full. A score is a squared distance between codes, less the query's squared length. Scores
 * have the same bits on every machine, and they and exact distances decide everything, so the
 * answer does too. */
#ifndef KITH_INDEX_ENGINES_IVF_IVF_H
#define KITH_INDEX_ENGINES_IVF_IVF_H

#include "index/engines/calibration.h"
#include "index/engines/quantized/quantized.h"

/* A point's place in a cell. Half of the points are in a second cell too. */
typedef struct {
    uint32_t position;
    uint32_t other_cell; /* or this one, if it has no other */
} kith_slot;

typedef struct {
    uint32_t first_slot, n_own; /* the slots of the points that are nearest its centre come first */
} kith_ivf_cell;

typedef struct {
    /* First, as its functions are given the segment. It has no projection or boxes. */
    kith_quantized quantized;
    size_t n_cells, n_padded;
    uint8_t *centres;       /* panels, whose padding scores infinity */
    kith_ivf_cell *cells;   /* and one after the last */
    uint32_t *first_panels; /* likewise; each cell's slots have whole panels */
    kith_slot *slots;
    /* For inner product, the longest centre's length, which stands for the length of every row. */
    float longest;
    /* A reach is the distance of a k-th neighbour, among code vectors. */
    float share; /* of a query's reach; see probe.c */
    /* Few of the points have a longer reach, or are farther from their nearest centre. */
    float usual_reach, usual_centre_reach;
    /* A point pulls its own centre towards itself, which lowers its squared distance by this share
     * on average. The calibration's points did not, so it is 0 until they have been searched. */
    float own_pull;
} kith_ivf;

static inline bool kith_ivf_is_product(const kith_ivf *ivf)
{
    return ivf->quantized.dist->metric->traits.is_signed;
}

/* ---- cluster.c ---- */

enum { KITH_IVF_SCORED_AT_ONCE = 60 };

/* Writes the n_padded centres' scores for each of at most that many queries. */
void kith_ivf_score_centres(const kith_ivf *ivf, const kith_coded_query *queries, size_t n_queries,
                            float *scores);

/* Fits the centres to points other than the calibration's. Writes each point's nearest cell, and
 * its other cell or that one again. The segment is not yet arranged. */
kith_status kith_ivf_cluster(const kith_recall_sample *calibration, const kith_segment *segment,
                             uint32_t *own_cells, uint32_t *other_cells);

/* ---- calibrate.c ---- */

/* The same points, with their true neighbours for two values of k. */
typedef struct {
    kith_recall_sample at_k, at_larger_k;
} kith_ivf_samples;

/* Once `at_k` is drawn, finds those neighbours by the exact engine. Gives that engine's work for a
 * query, in bytes of a tile. */
kith_status kith_ivf_search_exactly(kith_ivf_samples *samples, double *cost);

/* Sets the share and measures the segment's recall, unless exact search is as fast. */
kith_status kith_ivf_calibrate(kith_ivf_samples *samples, double exact_cost, kith_segment *segment,
                               bool *is_faster);

/* ---- probe.c ---- */

/* The reach of a distance, for a query with that unit; and of a score, for one of that size. */
float kith_ivf_reach(const kith_ivf *ivf, double unit, double distance);
float kith_ivf_score_reach(const kith_ivf *ivf, float query_size, float score);

/* A query's way through the cells. */
typedef struct {
    const float *scores; /* of the centres */
    float lowest;        /* of those */
    float centre_reach;
    float reach;            /* so far */
    float calibrated_reach; /* with no filter and the calibration's k; infinite until known */
    float done;             /* the cells up to this score are scanned */
    uint32_t nearest;       /* the cell, if the first round had just one */
    bool is_finished;
} kith_probe;

kith_probe kith_probe_start(const kith_ivf *ivf, const float *scores, float query_size,
                            bool is_own_row);

/* One way to scan cells for a batch's queries. */
typedef struct kith_cell_scanner {
    const kith_segment *segment;
    kith_query_batch *batch;
    kith_probe *probes;       /* NULL to scan every point once */
    kith_coded_query **coded; /* of each query, with a shortlist that has room for one more block */
    void (*scan)(const kith_panels *panels, const kith_coded_query *const *queries,
                 size_t n_queries);
    /* Takes in a shortlist's entries from `first` on. No point comes twice. */
    void (*add)(struct kith_cell_scanner *self, size_t id, size_t first);
    /* After each round, gives the query's reach. */
    float (*finish_round)(struct kith_cell_scanner *self, size_t id);
    const uint64_t *allowed; /* if set, blocks with none of these rows are skipped */
} kith_cell_scanner;

enum { KITH_IVF_BLOCK = 128 };

/* Adds to the batch's n_visited the slots that it scans, and a few more for each cell. False if out
 * of memory. */
bool kith_ivf_probe(kith_cell_scanner *scanner);

/* ---- search.c ---- */

bool kith_ivf_search(const kith_segment *segment, kith_query_batch *batch);

#endif
