/* A column that is zero in both rows adds nothing to its lane. So the other columns can move up
 * within their lanes, keeping their order, into two short dense rows, and every metric measures
 * those as it is: no sum is written a second time, and none can come out differently. */
#include "index/metrics/distance.h"

#include "base/memory.h"

enum { QUERY, ROW, WEIGHTS, MISMATCHES, CATEGORY_WEIGHTS, N_ARRAYS };

static size_t widest(const kith_distance *dist, size_t n_values)
{
    return kith_min(KITH_LANES * kith_max(n_values, 1), dist->n_padded);
}

size_t kith_sparse_work_size(const kith_distance *dist, size_t n_values)
{
    return N_ARRAYS * widest(dist, n_values);
}

typedef struct {
    const kith_distance *dist;
    double *arrays[N_ARRAYS];
    size_t n_arrays;
    size_t width;            /* cleared so far */
    size_t ends[KITH_LANES]; /* where each lane's next column goes */
} row_compactor;

static void widen(row_compactor *self)
{
    for (size_t a = 0; a < self->n_arrays; a++)
        memset(self->arrays[a] + self->width, 0, KITH_LANES * sizeof(double));
    self->width += KITH_LANES;
}

static void add_column(row_compactor *self, size_t column, double of_query, double of_row)
{
    size_t at = self->ends[column % KITH_LANES];
    self->ends[column % KITH_LANES] += KITH_LANES;
    if (at >= self->width)
        widen(self);
    self->arrays[QUERY][at] = of_query;
    self->arrays[ROW][at] = of_row;
    if (self->dist->weights)
        self->arrays[WEIGHTS][at] = self->dist->weights[column];
    if (self->dist->mismatches) {
        self->arrays[MISMATCHES][at] = self->dist->mismatches[column];
        self->arrays[CATEGORY_WEIGHTS][at] = self->dist->category_weights[column];
    }
}

double kith_sparse_measure(const kith_distance *dist, const kith_matrix *queries, size_t query,
                           const kith_matrix *rows, size_t row, double *work)
{
    kith_stored_row q = kith_matrix_stored(queries, query);
    kith_stored_row x = kith_matrix_stored(rows, row);
    row_compactor self = {.dist = dist, .ends = {0, 1, 2, 3, 4, 5, 6, 7}};
    self.n_arrays = dist->mismatches ? N_ARRAYS : dist->weights ? MISMATCHES : WEIGHTS;
    for (size_t a = 0; a < N_ARRAYS; a++)
        self.arrays[a] = work + a * widest(dist, q.n + x.n);
    widen(&self);

    for (size_t i = 0, j = 0; i < q.n || j < x.n;) {
        int32_t q_column = i < q.n ? q.columns[i] : INT32_MAX;
        int32_t x_column = j < x.n ? x.columns[j] : INT32_MAX;
        /* Which row goes next is a coin toss, so both values are read, and one may be voided. */
        bool has_query = q_column <= x_column;
        bool has_row = x_column <= q_column;
        double of_query = i < q.n ? kith_stored_value(q, i) * has_query : 0;
        double of_row = j < x.n ? kith_stored_value(x, j) * has_row : 0;
        i += has_query;
        j += has_row;
        add_column(&self, (size_t)(q_column < x_column ? q_column : x_column), of_query, of_row);
    }

    kith_distance compact = *dist;
    compact.n_columns = compact.n_padded = self.width;
    compact.weights = dist->weights ? self.arrays[WEIGHTS] : NULL;
    compact.mismatches = dist->mismatches ? self.arrays[MISMATCHES] : NULL;
    compact.category_weights = dist->mismatches ? self.arrays[CATEGORY_WEIGHTS] : NULL;
    kith_prepared_query prepared = {self.arrays[QUERY], 0};
    if (dist->metric->prepare)
        dist->metric->prepare(&compact, &prepared);
    kith_matrix one = kith_matrix_dense(self.arrays[ROW], KITH_FLOAT64, 1, self.width);
    double distances[KITH_MAX_PICKS];
    dist->metric->measure(&compact, &prepared, &one, kith_consecutive, 1, distances);
    return distances[0];
}
