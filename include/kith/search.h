/* Exact neighbour search.
 *
 * Results are those of a float64 brute force on direct differences, ordered by (distance, row
 * number), and bit-identical for every algorithm, instruction set and thread count. Rows,
 * queries and columns count from 0, in error messages too. Where distances overflow, the error's
 * kith_cause names the value at fault, counting from 1. */
#ifndef KITH_SEARCH_H
#define KITH_SEARCH_H

#include <kith/core.h>

typedef enum {
    KITH_EUCLIDEAN,
    KITH_MANHATTAN,
    KITH_CHEBYSHEV,
    KITH_MINKOWSKI,
    KITH_COSINE,        /* a zero vector is at distance 1 from everything */
    KITH_HAMMING,       /* the weighted fraction of columns that differ */
    KITH_HAVERSINE,     /* two columns: latitude, longitude */
    KITH_INNER_PRODUCT, /* minus the dot product, so the largest is nearest, and may be negative */
    KITH_SQEUCLIDEAN,   /* the square of Euclidean */
    /* Of the columns where either row is not 0, the fraction where the other is; 0 if there are
       none. */
    KITH_JACCARD,
    KITH_N_METRICS,
} kith_metric;

/* How distance is measured. Rows stay raw: scaling is a weight for each column. */
typedef struct {
    kith_metric metric;
    double p; /* Minkowski's power, above 0 */
    /* One finite value >= 0 a column, or NULL for all 1. It multiplies the column's difference,
     * or for cosine and inner product its values. Haversine and Jaccard refuse weights. */
    const double *weights;
    /* One flag a column, or NULL for none. A category is a code compared for equality: a mismatch
     * is a difference of 1, or of the root of 2 in Euclidean and its square, as with one-hot
     * columns. Cosine, inner product, haversine and Jaccard refuse categories. */
    const bool *is_category;
    /* Haversine takes degrees and gives kilometres on Earth, not radians on the unit sphere. */
    bool on_earth;
    /* For Euclidean alone, on dense rows without weights or categories: NaN is a gap. Two rows are
     * compared in the columns that both have, and the sum is scaled up to all columns. Rows that
     * share none are no neighbours, so a list may be short, as with `allowed`. */
    bool skips_gaps;
} kith_space;

/* All but LSH and IVF give the same answer. Where one cannot serve a space, the index chooses as
 * for KITH_AUTO. */
typedef enum {
    KITH_AUTO,
    KITH_BRUTE,  /* the plain scan */
    KITH_FILTER, /* rules rows out by cheap lower bounds, and measures the rest */
    KITH_KDTREE, /* for few columns; serves the Minkowski family and haversine */
    /* Approximate: a search for k rows may miss some, and return farther ones at their exact
     * distances. Serves Euclidean and cosine, where it beats an exact search for one query. */
    KITH_LSH,
    /* Approximate in the same way, and much faster: it searches the nearest of some clusters.
     * Serves Euclidean, cosine and inner product, where that is less work than an exact search. */
    KITH_IVF,
    KITH_N_ALGORITHMS,
} kith_algorithm;

/* Names as the command spells them; NULL for a value out of range. */
KITH_API const char *kith_metric_name(kith_metric metric);
KITH_API const char *kith_algorithm_name(kith_algorithm algorithm);

KITH_API bool kith_algorithm_is_approximate(kith_algorithm algorithm);

#define KITH_DEFAULT_RECALL 0.95

/* The same rows and options give the same answers on every machine. */
typedef struct {
    double recall; /* the share of the true neighbours to find, up to 1; 0 for 0.95 */
    size_t k;      /* that the recall is calibrated for; 0 for 10 */
    uint64_t seed;
} kith_approximate_options, kith_lsh_options;

typedef struct kith_index kith_index;

typedef struct {
    kith_space space; /* copied */
    kith_algorithm algorithm;
    /* Use the caller's rows in place of a copy. They must outlive the index, unchanged. If many
     * are duplicates, the distinct ones are copied all the same. */
    bool borrow;
    /* The best instruction set to use: "avx512vnni", "avxvnni", "avx2", "neondot" or "portable".
     * NULL for the environment's KITH_ISA, else the best that the CPU has. */
    const char *isa;
    kith_run run;
    union {
        kith_approximate_options approximate; /* for KITH_IVF and KITH_LSH */
        kith_lsh_options lsh;                 /* the same */
    };
    /* With `borrow`: if not 0, an index that would take more than this is not kept. Each search
     * then builds it a block of rows at a time, exactly, so give it many queries at once. */
    size_t memory_bytes;
} kith_index_options;

/* Indexes `rows`, which keep their type. NaN and infinity are refused. The index is sparse if these
 * rows are; queries and added rows may have either form, and the answers are the same. */
KITH_API kith_status kith_index_create(const kith_matrix *rows, const kith_index_options *options,
                                       kith_index **index, kith_error *error);
KITH_API void kith_index_free(kith_index *index);

/* Copies `rows` in, numbered after every row added before. A failed call changes nothing. Adding
 * and removing must not overlap any other call on the same index. */
KITH_API kith_status kith_index_add(kith_index *index, const kith_matrix *rows, const kith_run *run,
                                    kith_error *error);

/* Hides rows from all later searches; the others keep their numbers. A row that is unknown,
 * already removed or listed twice is an error, and a failed call changes nothing.
 *
 * Once a sixteenth of the stored rows are removed, the call erases them and indexes the others
 * again. Borrowed rows wait for a half, and the others are then copied if memory_bytes allows. */
KITH_API kith_status kith_index_remove(kith_index *index, const int64_t *rows, size_t n_rows,
                                       kith_error *error);

typedef struct {
    size_t n_rows; /* ever added, so the next row's number */
    size_t n_removed;
    size_t n_columns;
    size_t n_segments;
    bool is_sparse;
    size_t n_values;          /* if it is sparse, what kith_index_copy_rows writes at most */
    size_t n_bytes;           /* of memory held */
    kith_type type;           /* the narrowest that holds every row added */
    kith_algorithm algorithm; /* of the largest segment; never KITH_AUTO */
    const char *engine;       /* the same in more detail, such as "8-bit filter"; static */
    const char *isa;          /* static */
    double recall;            /* measured on held-out rows if it is approximate; otherwise 1 */
    bool is_in_blocks;        /* for want of memory_bytes */
    bool is_approximate;      /* a search for k rows may miss some */
    /* If an approximate algorithm was asked for and is not in use, the reason; else NULL. Static.
     */
    const char *why_exact;
} kith_index_info;

KITH_API kith_index_info kith_index_describe(const kith_index *index);

/* Writes all rows in order and without gaps, as kith_index_info's type, and zeros for a removed
 * row. A sparse index also fills in `row_starts` and `columns`, which may otherwise be NULL. */
KITH_API void kith_index_copy_rows(const kith_index *index, void *values, int64_t *row_starts,
                                   int32_t *columns);

/* What a search did. Unlike its result, this varies with the machine. */
typedef struct {
    uint64_t n_measured; /* pairs whose exact distance was computed */
    size_t n_threads;
    size_t n_row_parts; /* above 1 if threads shared the rows, as queries were few */
} kith_search_stats;

typedef struct {
    /* For each query, one row number that is no neighbour of it, or -1. May be NULL. */
    const int64_t *excluded;
    kith_search_stats *stats; /* filled in unless NULL */
    kith_run run;             /* progress counts queries, once for each block */
    /* If not NULL, query i excludes all of `excluded` from excluded_starts[i] up to
     * excluded_starts[i + 1], in any order. */
    const int64_t *excluded_starts;
    /* If not NULL, row r may be a neighbour only if bit r % 64 of allowed[r / 64] is set. It has a
     * bit for every row ever added. */
    const uint64_t *allowed;
} kith_search_options;

/* Finds the k nearest rows for each query, nearest first. Equal distances come out in row order.
 * If `queries` is NULL, each row that is not removed is searched against the others. A list that
 * `allowed` or `excluded_starts` leaves short is padded with row -1 at an infinite distance.
 *
 * Borrows `queries`, of any type, for this call. The caller provides `rows` and `distances`, each
 * with room for k values a query. Any number of threads may search one index at once. */
KITH_API kith_status kith_index_search(const kith_index *index, const kith_matrix *queries,
                                       size_t k, const kith_search_options *options, int64_t *rows,
                                       double *distances, kith_error *error);

/* One list of neighbours for each query, nearest first. List i is entries starts[i] up to
 * starts[i + 1]; if `starts` is NULL, every list has k entries. */
typedef struct {
    size_t n_queries;
    size_t k;
    int64_t *starts;
    int64_t *rows;
    double *distances;
} kith_neighbours;

static inline size_t kith_neighbours_start(const kith_neighbours *neighbours, size_t query)
{
    return neighbours->starts ? (size_t)neighbours->starts[query] : query * neighbours->k;
}

/* Finds all rows at a distance of at most `radius`; otherwise as kith_index_search. The caller
 * releases `neighbours` with kith_neighbours_free. */
KITH_API kith_status kith_index_search_radius(const kith_index *index, const kith_matrix *queries,
                                              double radius, const kith_search_options *options,
                                              kith_neighbours *neighbours, kith_error *error);

/* Joins the lists that separate indexes gave for the same queries into each query's k nearest, in
 * the order of one index. Number the rows across all parts first, so that none is listed twice.
 * The caller provides `rows` and `distances`, each with room for k values a query. */
KITH_API kith_status kith_neighbours_merge(const kith_neighbours *parts, size_t n_parts, size_t k,
                                           int64_t *rows, double *distances, kith_error *error);

/* Calls free() on the three arrays, and zeroes the struct. */
KITH_API void kith_neighbours_free(kith_neighbours *neighbours);

#endif
