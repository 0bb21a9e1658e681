/* A column that is zero in both rows adds nothing to its lane. So the other columns can move up
 * within their lanes, keeping their order, into two short dense rows, and every metric measures
 * those as it is: no sum is written a second time, and none can come out differently. */
#include "index/metrics/sparse.h"

#include "base/matrix.h"
#include "base/memory.h"

enum { QUERY, ROW, WEIGHTS, MISMATCHES, CATEGORY_WEIGHTS, N_ARRAYS };

static size_t widest(const kith_ruler *ruler, size_t n_values)
{
    return kith_min(KITH_LANES * kith_max(n_values, 1), ruler->n_padded);
}

size_t kith_sparse_work_size(const kith_ruler *ruler, size_t n_values)
{
    return N_ARRAYS * widest(ruler, n_values);
}

typedef struct {
    const kith_ruler *ruler;
    double *arrays[N_ARRAYS];
    size_t n_arrays;
    size_t width;            /* cleared so far */
    size_t ends[KITH_LANES]; /* where each lane's next column goes */
} squeezer;

static void widen(squeezer *self)
{
    for (size_t a = 0; a < self->n_arrays; a++)
        memset(self->arrays[a] + self->width, 0, KITH_LANES * sizeof(double));
    self->width += KITH_LANES;
}

static void add_column(squeezer *self, size_t column, double of_query, double of_row)
{
    size_t at = self->ends[column % KITH_LANES];
    self->ends[column % KITH_LANES] += KITH_LANES;
    if (at >= self->width)
        widen(self);
    self->arrays[QUERY][at] = of_query;
    self->arrays[ROW][at] = of_row;
    if (self->ruler->weights)
        self->arrays[WEIGHTS][at] = self->ruler->weights[column];
    if (self->ruler->mismatches) {
        self->arrays[MISMATCHES][at] = self->ruler->mismatches[column];
        self->arrays[CATEGORY_WEIGHTS][at] = self->ruler->category_weights[column];
    }
}

double kith_sparse_measure(const kith_ruler *ruler, const kith_matrix *queries, size_t query,
                           const kith_matrix *rows, size_t row, double *work)
{
    kith_stored_row q = kith_matrix_stored(queries, query);
    kith_stored_row x = kith_matrix_stored(rows, row);
    squeezer self = {.ruler = ruler, .ends = {0, 1, 2, 3, 4, 5, 6, 7}};
    self.n_arrays = ruler->mismatches ? N_ARRAYS : ruler->weights ? MISMATCHES : WEIGHTS;
    for (size_t a = 0; a < N_ARRAYS; a++)
        self.arrays[a] = work + a * widest(ruler, q.n + x.n);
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

    kith_ruler squeezed = *ruler;
    squeezed.n_columns = squeezed.n_padded = self.width;
    squeezed.weights = ruler->weights ? self.arrays[WEIGHTS] : NULL;
    squeezed.mismatches = ruler->mismatches ? self.arrays[MISMATCHES] : NULL;
    squeezed.category_weights = ruler->mismatches ? self.arrays[CATEGORY_WEIGHTS] : NULL;
    kith_point point = {self.arrays[QUERY], 0};
    if (ruler->metric->prepare)
        ruler->metric->prepare(&squeezed, &point);
    kith_matrix one = kith_matrix_dense(self.arrays[ROW], KITH_FLOAT64, 1, self.width);
    double distances[KITH_MAX_PICKS];
    ruler->metric->measure(&squeezed, &point, &one, kith_consecutive, 1, distances);
    return distances[0];
}
