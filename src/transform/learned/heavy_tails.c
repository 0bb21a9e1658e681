/* A few targets may make up most of the variance, as large claims do. Descent then lowers the error
 * by setting those rows apart, where each decides alone for the new rows near it. And as most
 * batches lack them, it settles on too sharp a vote. So the priors weigh more, and the temperature
 * is checked at the end on many queries together. */
#include <math.h>

#include "base/elementary.h"
#include "index/batches.h"
#include "transform/learned/learning.h"

enum { N_RISES = 8 };

static const double rise = 0.4; /* in the logarithm, from each to the next */

/* As a share of the error. A smaller gain may be chance. */
static const double least_gain = 0.005;

double kith_row_worth(const kith_learning *learning)
{
    const double heavy = 20; /* a normal kurtosis is 3, and an exponential one 9 */
    double kurtosis = 0;
    for (size_t row = 0; learning->values && row < learning->n_rows; row++) {
        const double square = (double)learning->values[row] * learning->values[row];
        kurtosis += square * square / (double)learning->n_rows;
    }
    return kurtosis > heavy ? heavy * heavy / (kurtosis * kurtosis) : 1;
}

static double squared_error(const kith_learning *learning, const size_t *queries,
                            const kith_neighbours *lists, double sharpness)
{
    double sum = 0;
    for (size_t q = 0; q < lists->n_queries; q++) {
        const kith_neighbours list = kith_neighbours_of(lists, q);
        double total = 0, error = 0;
        for (size_t i = 0; i < list.k; i++) {
            const double weight = kith_exp(sharpness * (list.distances[0] - list.distances[i]));
            error += weight * (learning->values[list.rows[i]] - learning->values[queries[q]]);
            total += weight;
        }
        sum += list.k ? error * error / (total * total) : 0;
    }
    return sum;
}

double kith_find_softening(const kith_learning *learning, const size_t *queries,
                           const kith_neighbours *lists)
{
    double best = 0, lowest = squared_error(learning, queries, lists, 1) * (1 - least_gain);
    for (int step = 1; step <= N_RISES; step++) {
        const double error = squared_error(learning, queries, lists, kith_exp(-rise * step));
        if (error < lowest) {
            lowest = error;
            best = rise * step;
        }
    }
    return best;
}
