/* The table of engines, and how a segment gets one. */
#include "index/engine.h"

#include "base/random.h"
#include "base/select.h"

const kith_engine *const kith_engines[] = {&kith_scan_engine,     &kith_quantized_engine,
                                           &kith_kdtree_engine,   &kith_lsh_engine,
                                           &kith_popcount_engine, &kith_ivf_engine};
const size_t kith_n_engines = sizeof kith_engines / sizeof(kith_engine *);

static const struct {
    const char *name;
    const kith_engine *engine;
} algorithms[KITH_N_ALGORITHMS] = {
    [KITH_AUTO] = {"auto", &(const kith_engine){.algorithm = KITH_AUTO}},
    [KITH_BRUTE] = {"brute", &kith_scan_engine},
    [KITH_FILTER] = {"filter", &kith_quantized_engine},
    [KITH_KDTREE] = {"kdtree", &kith_kdtree_engine},
    [KITH_LSH] = {"lsh", &kith_lsh_engine},
    [KITH_IVF] = {"ivf", &kith_ivf_engine},
};

const char *kith_algorithm_name(kith_algorithm algorithm)
{
    return (unsigned)algorithm < KITH_N_ALGORITHMS ? algorithms[algorithm].name : NULL;
}

bool kith_algorithm_is_approximate(kith_algorithm algorithm)
{
    return kith_algorithm_name(algorithm) && algorithms[algorithm].engine->is_approximate;
}

const kith_engine *kith_algorithm_engine(kith_algorithm algorithm)
{
    return algorithms[algorithm].engine;
}

enum {
    FEW_POINTS = 96,    /* with fewer, coding a query costs as much as measuring them all */
    TREE_COLUMNS = 32,  /* with more, a tree's boxes and leaves cost too much */
    TREE_DIMENSIONS = 5 /* with more, a query visits too many leaves */
};

enum { N_PAIRS = 128 };

/* A column as a tree would see it. */
typedef struct {
    double differences[N_PAIRS]; /* between random points */
    double spread;               /* within a node */
    size_t n_near;               /* of those pairs, how many would still share a node */
} column_spread;

static void sample_columns(const kith_distance *dist, const kith_matrix *points,
                           column_spread *columns)
{
    kith_random random = {0};
    for (size_t j = 0; j < dist->n_columns; j++)
        columns[j] = (column_spread){.n_near = N_PAIRS};
    for (size_t pair = 0; pair < N_PAIRS; pair++) {
        const void *a = kith_matrix_row(points, kith_random_below(&random, points->n_rows));
        const void *b = kith_matrix_row(points, kith_random_below(&random, points->n_rows));
        for (size_t j = 0; j < dist->n_columns; j++) {
            columns[j].differences[pair] = kith_distance_difference(
                dist, j, kith_value_get(a, points->type, j), kith_value_get(b, points->type, j));
            columns[j].spread += columns[j].differences[pair] / N_PAIRS;
        }
    }
}

/* The nearer pairs tell what is left while there are enough of them: a flag, or a code for a gap,
 * is wide only until it is split once. */
static void halve(column_spread *self)
{
    self->n_near /= 2;
    self->spread /= 2;
    if (self->n_near < 8)
        return;
    uint64_t keys[N_PAIRS];
    for (uint32_t pair = 0; pair < N_PAIRS; pair++)
        keys[pair] = kith_key((float)self->differences[pair], pair);
    kith_select(keys, N_PAIRS, self->n_near / 2);
    self->spread = self->differences[(uint32_t)keys[self->n_near / 2]];
}

static column_spread *find_widest(column_spread *columns, size_t n)
{
    column_spread *widest = columns;
    for (size_t j = 1; j < n; j++)
        widest = columns[j].spread > widest->spread ? &columns[j] : widest;
    return widest;
}

/* The columns that matter to a tree. It keeps halving the widest, and those that are narrow beside
 * its leaves make no difference, as is common in a table that is not scaled. */
static size_t count_dimensions(const kith_distance *dist, const kith_segment *segment)
{
    column_spread columns[TREE_COLUMNS];
    sample_columns(dist, &segment->storage, columns);
    for (size_t n = segment->n_points; n > 8; n /= 2)
        halve(find_widest(columns, dist->n_columns));
    const double leaf_spread = find_widest(columns, dist->n_columns)->spread;
    size_t n_dimensions = 0;
    for (size_t j = 0; j < dist->n_columns; j++)
        n_dimensions += columns[j].spread > leaf_spread / 4;
    return n_dimensions;
}

/* Whether a category has many levels with few points each, going by its codes. A tree would be all
 * splits of that column, and rule nothing out, as a query's neighbours are mostly of other levels.
 */
static bool has_thin_levels(const kith_distance *dist, const kith_segment *segment)
{
    enum { MANY_LEVELS = 64, THIN_POINTS = 64 };
    const double most_levels = (double)kith_max(segment->n_points / THIN_POINTS, MANY_LEVELS);
    for (size_t j = 0; dist->category_weights && j < dist->n_columns; j++)
        for (size_t i = 0; dist->category_weights[j] > 0 && i < N_PAIRS; i++)
            if (kith_matrix_value(&segment->storage, i * segment->n_points / N_PAIRS, j) >
                most_levels)
                return true;
    return false;
}

/* Exact engines give the same answer, so a poor choice costs only time. */
const kith_engine *kith_select_exact_engine(const kith_segment *segment)
{
    const kith_distance *dist = segment->dist;
    if (kith_gaps_engine.can_serve(dist))
        return &kith_gaps_engine;
    if (kith_inverted_engine.can_serve(dist))
        return &kith_inverted_engine;
    if (kith_popcount_engine.can_serve(dist))
        return &kith_popcount_engine;
    if (segment->n_points <= FEW_POINTS)
        return &kith_scan_engine;
    if (kith_kdtree_engine.can_serve(dist) && dist->n_columns <= TREE_COLUMNS &&
        !has_thin_levels(dist, segment) &&
        (dist->n_columns <= TREE_DIMENSIONS || count_dimensions(dist, segment) <= TREE_DIMENSIONS))
        return &kith_kdtree_engine;
    return kith_quantized_engine.can_serve(dist) ? &kith_quantized_engine : &kith_scan_engine;
}

static const kith_engine *select_engine(const kith_segment *segment)
{
    const kith_engine *asked = algorithms[segment->method.algorithm].engine;
    const bool can_serve = asked->can_serve && asked->can_serve(segment->dist) &&
                           segment->n_points >= asked->least_points;
    return asked->is_plain || can_serve ? asked : kith_select_exact_engine(segment);
}

kith_status kith_segment_build_with(const kith_engine *engine, kith_job *job, kith_segment *segment)
{
    segment->engine = engine;
    segment->description = engine->description;
    return engine->is_plain ? kith_segment_arrange(job, NULL, segment)
                            : engine->build(job, segment);
}

kith_status kith_segment_build(const kith_distance *dist, const kith_matrix *rows, size_t first_row,
                               const kith_method *method, bool borrow, kith_job *job,
                               kith_segment *segment)
{
    *segment = kith_segment_of(dist, rows, first_row, method, borrow);
    for (size_t row = 0; dist->is_sparse && row < rows->n_rows; row++)
        segment->longest_row = kith_max(segment->longest_row, kith_matrix_stored(rows, row).n);
    const bool is_plain = algorithms[method->algorithm].engine->is_plain;
    if (!is_plain && !borrow)
        KITH_TRY(kith_segment_narrow(job, segment));
    if (!is_plain)
        KITH_TRY(kith_segment_group_duplicates(job, segment));
    for (size_t i = 0; dist->is_sparse && i < segment->n_points; i++)
        segment->n_values += kith_matrix_stored(&segment->storage, i).n *
                             (kith_segment_start(segment, i + 1) - kith_segment_start(segment, i));
    return kith_segment_build_with(select_engine(segment), job, segment);
}
