/* Classical scaling. Squared distances, centred on both sides and halved, are the points' dot
 * products if the distances are Euclidean, and near them otherwise. The two eigenvectors with the
 * highest eigenvalues are the axes. Jacobi's rotations find them without libm, so a map is the same
 * on every machine. */
#include <math.h>

#include "base/memory.h"
#include "tasks/explain/explain.h"

enum { MAX_SWEEPS = 30 }; /* convergence is quadratic: about 8 are needed */

/* Of dot products of about 1. */
static const double negligible = 0x1p-50;

static void find_dot_products(const double *distances, size_t n, double unit, double *dots,
                              double *means)
{
    double mean = 0;
    for (size_t i = 0; i < n; i++) {
        means[i] = 0;
        for (size_t j = 0; j < n; j++) {
            double distance = distances[kith_min(i, j) * n + kith_max(i, j)] / unit;
            dots[i * n + j] = distance * distance;
            means[i] += dots[i * n + j] / (double)n;
        }
        mean += means[i] / (double)n;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            dots[i * n + j] = (means[i] + means[j] - mean - dots[i * n + j]) / 2;
}

static void rotate(double *a, double *b, size_t n, size_t stride, double cosine, double sine)
{
    for (size_t i = 0; i < n * stride; i += stride) {
        double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

/* Leaves eigenvalues on the diagonal, and eigenvectors in the rows of `axes`, which starts as 0. */
static void diagonalise(double *matrix, size_t n, double *axes)
{
    for (size_t i = 0; i < n; i++)
        axes[i * n + i] = 1;
    bool has_rotated = true;
    for (int sweep = 0; has_rotated && sweep < MAX_SWEEPS; sweep++) {
        has_rotated = false;
        for (size_t p = 0; p < n; p++)
            for (size_t q = p + 1; q < n; q++) {
                if (fabs(matrix[p * n + q]) < negligible)
                    continue;
                double theta = (matrix[q * n + q] - matrix[p * n + p]) / (2 * matrix[p * n + q]);
                double tangent = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
                double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
                rotate(matrix + p * n, matrix + q * n, n, 1, cosine, sine);
                rotate(matrix + p, matrix + q, n, n, cosine, sine);
                rotate(axes + p * n, axes + q * n, n, 1, cosine, sine);
                has_rotated = true;
            }
    }
}

kith_status kith_map_points(const double *distances, size_t n, double *places, kith_error *error)
{
    double unit = 0;
    for (size_t i = 0; i < n * n; i++) {
        if (!(distances[i] >= 0) || isinf(distances[i]))
            return kith_fail(error, KITH_ERR_DATA, "points %zu and %zu are %g apart", i / n, i % n,
                             distances[i]);
        unit = distances[i] > unit ? distances[i] : unit;
    }
    double *dots = kith_allocate_zeroed(kith_product(n, 2 * n + 1), sizeof *dots);
    if (!dots)
        return kith_fail_memory(error, "to map %zu points", n);
    double *axes = dots + n * n;
    find_dot_products(distances, n, unit > 0 ? unit : 1, dots, axes + n * n);
    diagonalise(dots, n, axes);

    for (size_t axis = 0; n && axis < 2; axis++) {
        size_t best = 0;
        for (size_t i = 1; i < n; i++)
            best = dots[i * n + i] > dots[best * n + best] ? i : best;
        double variance = dots[best * n + best];
        double length = variance > (double)n * negligible ? sqrt(variance) * unit : 0;
        for (size_t i = 0; i < n; i++)
            places[2 * i + axis] = (axes[best * n + i] - axes[best * n]) * length;
        dots[best * n + best] = 0;
    }
    free(dots);
    return KITH_OK;
}
