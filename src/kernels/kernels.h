/* The inner loops, as one table of functions for each instruction set.
 *
 * Each loop is written once, in generic/, against a dozen vector operations. An instruction
 * set's folder defines those operations and its tile size, and compiles the loops with them.
 * Kernels never allocate or fail. */
#ifndef KITH_KERNELS_KERNELS_H
#define KITH_KERNELS_KERNELS_H

#include "base/matrix.h"

/* ---- Exact distances: the same bits from every table ---- */

/* Column j is added to lane j % 8, in column order, and the lanes are added by halving. */
enum { KITH_LANES = 8 };

static inline double kith_lanes_sum(const double lanes[KITH_LANES])
{
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

/* The most rows that one call measures. */
enum { KITH_MAX_PICKS = 256 };

typedef enum { KITH_NORM_2, KITH_NORM_1, KITH_NORM_MAX } kith_norm;

/* One query against rows picks[0 .. n_picks) of a matrix. `query`, `weights` and `mismatches` are
 * padded with zeros to whole lanes. Outputs need room for n_picks rounded up to 4. */
typedef struct {
    const double *query;
    const double *weights;    /* NULL for all 1 */
    const double *mismatches; /* what a column adds if it differs at all; NULL, or with weights */
    const kith_matrix *rows;  /* with its stride filled in */
    const uint32_t *picks;
    size_t n_picks;
} kith_pairs;

/* ---- Codes: lower bounds, whose bits differ between tables ---- */

/* Float vectors are padded with zeros to a multiple of this many values, and codes to a multiple
 * of this many bytes. */
enum { KITH_FLOAT_PAD = 16, KITH_CODE_PAD = 64 };

static inline size_t kith_padded(size_t n)
{
    return (n + KITH_FLOAT_PAD - 1) / KITH_FLOAT_PAD * KITH_FLOAT_PAD;
}

/* 127 * 127 times this is below 2^31. */
enum { KITH_MAX_CODE_WIDTH = 1 << 16 };

/* After so many columns, a tile of differences stops if it is already out of reach. */
enum { KITH_SAD_LEAST_COLUMNS = 256 };

/* Coordinates in a box. */
enum { KITH_BOX_AXES = 16 };

typedef struct {
    float low[KITH_BOX_AXES], high[KITH_BOX_AXES];
} kith_box;

/* How a vector y is stored as a stand-in y'. */
typedef enum {
    KITH_CODING_WHOLE,   /* for the 2-norm: y' = step * codes, with a step for each vector */
    KITH_CODING_DOT,     /* the same for tiles, which may need a longer step */
    KITH_CODING_SAD,     /* for the 1-norm: y' = y rounded, split into 0..255 and an excess */
    KITH_CODING_FLOAT_2, /* y' = y; in the order of kith_norm */
    KITH_CODING_FLOAT_1,
    KITH_CODING_FLOAT_MAX,
} kith_coding;

/* What a bound needs beside a vector's codes. */
typedef struct {
    /* Read as a float, the error bound: at least the distance from y' to the true vector, and
     * infinite if that is unknown. Its low 16 bits double as the high half of DOT's step. */
    uint32_t error_and_step;
    /* DOT: the squared length of y', rounded down. SAD: the 1-norm of the excess. NaN for a
     * padding row, which then passes no test. */
    float size;
} kith_code_header;

static inline float kith_header_error_bound(kith_code_header header)
{
    return kith_float_from_bits(header.error_and_step);
}

static inline float kith_header_step(kith_code_header header)
{
    return kith_float_from_bits(header.error_and_step << 16);
}

/* Kernels may touch so many entries past a shortlist's last. */
enum { KITH_SHORTLIST_PAD = 32 };

/* Rows that their codes could not rule out, each with a lower bound on its distance. */
typedef struct {
    float *bounds;
    uint32_t *positions;
    size_t n;
    float limit; /* a row is ruled out if its bound is above this */
} kith_shortlist;

/* A coded query. */
typedef struct {
    const void *codes;
    kith_code_header header;
    /* For each run of a dot product, a word that cancels what the rows' bias adds to it. */
    const uint8_t *dot_starts;
    kith_shortlist *shortlist;
    /* WHOLE and DOT: the bounds are on minus the dot product, in place of the distance. */
    bool is_product;
    bool is_fine; /* WHOLE: its codes have 16 bits */
} kith_coded_query;

/* A query's codes are followed by its dot_starts. */
static inline size_t kith_coded_query_bytes(size_t width)
{
    return width + width / 16 + sizeof(int32_t);
}

/* A panel holds `rows` coded rows: their error_and_step words, their sizes, then for each group
 * of `group_bytes` code bytes, that group of every row. */
typedef struct {
    size_t rows, group_bytes;
} kith_panel_shape;

/* Consecutive panels, aligned to 64 bytes, and the position of their first row. */
typedef struct {
    kith_coding coding;
    const uint8_t *bytes;
    size_t n_panels, n_groups;
    uint32_t first_position;
    const float *sizes; /* if not NULL, all the rows', in place of their own */
} kith_panels;

/* WHOLE codes, row by row, padded with zeros to a multiple of KITH_CODE_PAD. */
typedef struct {
    uint8_t *codes;
    kith_code_header *headers;
    size_t width;
} kith_coded_rows;

/* Consecutive panels of rows of bits, with as many rows as DOT's. One holds how many bits each row
 * has set, as a float that is NaN for padding, then for each group of 4 bytes that of every row. */
typedef struct {
    const uint8_t *bytes;
    size_t n_panels, n_groups;
    uint32_t first_position;
} kith_bit_panels;

typedef struct {
    const uint8_t *bits;
    float n_set;
    /* A row is kept if the bits in which it differs are at most `most`, plus this share of those
     * that either has set. */
    float most, most_share;
    kith_shortlist kept; /* with those counts for bounds */
} kith_bit_query;

/* A float matrix whose element (i, j) is values[i * row_step + j * column_step]. */
typedef struct {
    const float *values;
    size_t n_rows, n_columns, row_step, column_step;
} kith_floats;

/* A panel of rows with gaps holds, for each column, the floats of this many rows. */
enum { KITH_GAP_PANEL = 32 };

/* index/engines/gaps.c has the bound. */
typedef struct {
    const float *values; /* finite, or NaN */
    float error_bound;
    float reach; /* for each shared column, as a root mean square */
} kith_gap_query;

/* Takes the root of a float sum of so many squared differences below its true value. */
static inline float kith_gap_shrink(size_t n_columns)
{
    return 1 - (float)(n_columns + 16) * 0x1p-23F;
}

/* ---- Groups: a query in each lane, against one point at a time ---- */

enum { KITH_MAX_GROUP = 16 };

/* For each query, a key that grows with the norm of its differences; see generic/groups.h. */
typedef struct {
    float lanes[KITH_MAX_GROUP];
} kith_group_keys;

/* Its arrays of keys and of queries have one item for each of the kernels' lanes. */
typedef struct {
    size_t n_axes;
    const double *weights; /* NULL for all 1 */
    kith_norm norm;
    size_t k;
    const uint32_t *starts; /* if not NULL, position i stands for starts[i + 1] - starts[i] rows */
    double *queries;        /* by axis */
    float *lowest;          /* k zeros, then the k lowest keys so far */
    kith_group_keys limits;
    /* Points that some query may want. Kernels may touch KITH_MAX_GROUP past the last. */
    size_t n_candidates;
    float *keys;
    uint32_t *positions, *masks;
} kith_group;

/* A bit for each query. */
typedef struct {
    uint16_t near_left, near_right, prefer_right, unused;
} kith_group_sides;

typedef struct {
    size_t n_lanes;
    /* Takes a query for each lane, and a norm that its neighbours do not exceed, squared for the
     * 2-norm. */
    void (*start)(const double *const *queries, const double *limits, kith_group *group);
    /* Finds the gaps to two boxes, each of lows and then highs. */
    kith_group_sides (*weigh)(const kith_group *group, const double *left, const double *right,
                              kith_group_keys *left_gaps, kith_group_keys *right_gaps);
    bool (*is_near)(const kith_group *group, const kith_group_keys *gaps);
    /* Adds those of n consecutive points that are within a limit to the candidates, and lowers the
     * limits. */
    void (*scan)(const double *points, uint32_t first_position, size_t n, kith_group *group);
    /* Drops the candidates past every limit. */
    void (*narrow)(kith_group *group);
    /* In place of all the above: makes those of n points the candidates that are within a limit, by
     * the whole of their sums. Positions start at 0. */
    void (*screen)(const double *const *queries, const double *limits, const double *points,
                   size_t n, kith_group *group);
    /* After either of the last two, writes the positions of one query's candidates, and counts
     * them. */
    size_t (*list)(const kith_group *group, size_t lane, uint32_t *positions);
} kith_group_kernels;

/* ---- Learning a space: the same bits from every table. Lengths are padded, as for floats. ---- */

/* A multiple of one row of a table. */
typedef struct {
    uint32_t slot;
    float weight;
} kith_term;

/* Adam's state (Kingma and Ba, 2015), with a Gaussian prior about 0. One item a parameter. */
typedef struct {
    size_t n;
    float *values, *gradient, *momentum, *power;
    const float *rates,
        *precisions; /* the prior adds the value times its precision to the gradient */
} kith_adam;

/* Queries are weighed against the candidates so many at a time. */
enum { KITH_SOFT_QUERIES = 4 };

/* Points under Manhattan distance, an axis at a time. The candidates come first, and then the
 * queries. */
typedef struct {
    const float *axes; /* `stride` values each */
    size_t stride, n_candidates;
    size_t n_numbers, n_axes; /* the axes after the numbers are categories */
    const float *costs;       /* of a mismatch, for each axis */
    /* A candidate counts only if its group differs from the query's, and its period is earlier. */
    const float *groups, *periods;
} kith_soft_points;

typedef struct {
    /* sums = the terms' total, over rows of `width`. */
    void (*add_terms)(const kith_term *terms, size_t n_terms, const float *table, size_t width,
                      float *sums);
    /* Its transpose: adds each term's multiple of `values` to its row. */
    void (*spread_terms)(const kith_term *terms, size_t n_terms, const float *values, size_t width,
                         float *table);
    /* One step, with the rates times `rate` and the precisions times `prior`. */
    void (*adam)(const kith_adam *state, float rate, float prior);
    /* For the queries from that point on, writes each candidate's exp(nearest distance - distance),
     * or 0. */
    void (*soft_weights)(const kith_soft_points *points, size_t first_query, float *weights);
    /* From the derivative by each query's distance to each candidate, writes that by each point's
     * place on one axis. For a category, the queries' items add up to that by its cost. */
    void (*soft_gradient)(const kith_soft_points *points, size_t axis, const float *by_distance,
                          float *by_place);
} kith_learning_kernels;

/* ---- Scores: estimates from DOT codes, with the same bits from every table ---- */

typedef struct {
    /* As code_row and code_query. The codes serve scan_codes too, and only the error bound varies
     * with the table. */
    kith_coded_query (*code)(const float *y, size_t width, float error_bound, bool is_query,
                             uint8_t *codes);
    /* A row's score is its size less twice its dot product with the query. Writes every row's, with
     * each query's `stride` after the last one's. */
    void (*score)(const kith_panels *panels, const kith_coded_query *const *queries,
                  size_t n_queries, float *scores, size_t stride);
    /* Appends to each query's shortlist the rows whose scores are within its limit, with those for
     * bounds. A row with an infinite error bound has no score. If the queries are for products,
     * sizes count as 0. */
    void (*scan)(const kith_panels *panels, const kith_coded_query *const *queries,
                 size_t n_queries);
    /* The k-th lowest bound, or one that is as good as tied with it. There are k or more. */
    float (*kth_lowest)(const kith_shortlist *list, size_t k);
    /* Drops the entries past the limit. */
    void (*trim)(kith_shortlist *list);
    /* Of n values, which are padded and not NaN. */
    float (*lowest)(const float *values, size_t n);
    /* Writes the indexes of those above `low` and at most `high`, ascending, and counts them.
     * `picks` has room for KITH_FLOAT_PAD more. */
    size_t (*between)(const float *values, size_t n, float low, float high, uint32_t *picks);
} kith_score_kernels;

typedef struct {
    /* The norm of each weighted difference. */
    void (*distances)(const kith_pairs *pairs, kith_norm norm, double *distances);
    /* The 2-norm's sum, before its root. */
    void (*squared_distances)(const kith_pairs *pairs, double *squares);
    /* The dot product of the query, as it is, with each weighted row, and that row's square.
     * The query may be NULL, for the squares alone. */
    void (*dots)(const kith_pairs *pairs, double *dots, double *squares);
    /* Over the columns in which neither is NaN: the squared differences' sum, and how many there
     * are. It takes no weights. */
    void (*shared_squares)(const kith_pairs *pairs, double *sums, double *counts);
    /* A row as doubles, padded to whole lanes. */
    void (*widen)(const void *row, kith_type type, size_t n, double *values);
    /* A row of float32 or float64 as bytes. False unless those hold every value exactly. */
    bool (*narrow)(const void *row, kith_type type, size_t n, uint8_t *bytes);
    /* False if a value is NaN, or so large that a difference could overflow. */
    bool (*in_range)(const void *row, kith_type type, size_t n);

    /* These four also give the same bits from every table.
     *
     * y = (row * factor - centre) * gains, rounded once to float. The last three are padded to
     * whole lanes. Returns the squared length of y. */
    double (*vectorize)(const void *row, kith_type type, size_t n, double factor,
                        const double *centre, const double *gains, float *y);
    /* product = a * b. The rows of both are `stride` apart, and `width` is padded. */
    void (*multiply)(const kith_floats *a, const float *b, size_t width, size_t stride,
                     float *product);
    /* Rounds a padded vector times `factor`, which must leave it shorter than 2^15. Returns the
     * result's squared length. */
    uint32_t (*round_to_shorts)(const float *y, size_t width, float factor, int16_t *shorts);
    /* As multiply, for rows of an even `depth` and a basis that holds the entries of rows 2 j and 2
     * j + 1 in pairs. */
    void (*project)(const int16_t *rows, size_t n_rows, size_t depth, const int16_t *basis,
                    size_t width, size_t stride, int32_t *sums);

    /* Each codes a vector of padded `width`, which is within `error_bound` of the true one. For the
     * float codings `codes` is untouched, since y serves as it is. A query needs
     * kith_coded_query_bytes. */
    kith_code_header (*code_row)(kith_coding coding, const float *y, size_t width,
                                 float error_bound, uint8_t *codes);
    kith_coded_query (*code_query)(kith_coding coding, const float *y, size_t width,
                                   float error_bound, uint8_t *codes);
    /* As code_query for WHOLE, in 16 bits, which take twice as long to rescan. It needs twice the
     * bytes, for a width that is padded to KITH_CODE_PAD. */
    kith_coded_query (*code_query_finely)(const float *y, size_t width, float error_bound,
                                          uint8_t *codes);
    kith_panel_shape (*panel_shape)(kith_coding coding);

    /* Appends to each query's shortlist the panels' rows that may be within its limit. */
    void (*scan_codes)(const kith_panels *panels, const kith_coded_query *const *coded_queries,
                       size_t n_coded);
    /* Likewise by DOT codes, but also the rows that the query may be within the limit of. Those are
     * padded to whole panels. */
    void (*scan_pairs)(const kith_panels *panels, const float *row_limits,
                       const kith_coded_query *const *coded_queries, size_t n_coded);
    /* Bounds the shortlist's entries from `first` on again, and drops those past the limit. */
    void (*rescan_codes)(const kith_coded_rows *rows, const kith_coded_query *coded, size_t first);
    /* Writes for each query one bit for each of the panel's rows that may be within its reach. */
    void (*scan_gaps)(const float *panel, size_t n_columns, const kith_gap_query *queries,
                      size_t n_queries, uint32_t *passed);
    /* Appends to each query's list the rows that it keeps. */
    void (*scan_bits)(const kith_bit_panels *panels, kith_bit_query *queries, size_t n_queries);
    /* Copies the ids i whose points[i] may be within reaches[i] of the box, and counts them. */
    size_t (*near_box)(const kith_box *box, kith_norm norm, const float *points,
                       const float *reaches, const uint16_t *ids, size_t n_ids, uint16_t *near);
    /* Drops the entries past the limit, and moves to `taken` those with the lowest bounds up to
     * `ceiling`: n_wanted or somewhat more, and ties together. Returns how many it moved. */
    size_t (*take_lowest)(kith_shortlist *shortlist, size_t n_wanted, float ceiling,
                          uint32_t *taken);
    /* Writes the indexes of those of n values, at most KITH_MAX_PICKS, that are at most `limit`,
     * and counts them. NaN is not. With `lowest_first`, a few come out in nearly
     * that order. */
    size_t (*pick)(const double *values, size_t n, double limit, bool lowest_first,
                   uint32_t *picks);

    kith_score_kernels scores;
    kith_group_kernels groups;
    kith_learning_kernels learning;
} kith_kernels;

typedef struct {
    const char *name; /* as KITH_ISA spells it */
    bool (*is_supported)(void);
    const kith_kernels *kernels;
} kith_isa;

/* The instruction sets of this build, fastest first. The last runs everywhere. */
extern const kith_isa kith_isas[];
extern const size_t kith_n_isas;
extern const char kith_isa_names[]; /* for a message */

/* The fastest that the CPU has, no faster than `name`, or if that is NULL than KITH_ISA. */
kith_status kith_isa_select(const char *name, const kith_isa **isa, kith_error *error);

extern const kith_kernels kith_kernels_avx512vnni, kith_kernels_avxvnni, kith_kernels_avx2,
    kith_kernels_neondot, kith_kernels_portable;

#endif
