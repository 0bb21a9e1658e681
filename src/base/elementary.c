#include "base/elementary.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* ln 2, split so that its head times any exponent is exact. */
static const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;

/* x = n ln 2 + r with |r| < 0.35, where Taylor's series needs 13 terms. */
double kith_exp(double x)
{
    static const double inverse_factorials[] = {1.0 / 6227020800,
                                                1.0 / 479001600,
                                                1.0 / 39916800,
                                                1.0 / 3628800,
                                                1.0 / 362880,
                                                1.0 / 40320,
                                                1.0 / 5040,
                                                1.0 / 720,
                                                1.0 / 120,
                                                1.0 / 24,
                                                1.0 / 6,
                                                1.0 / 2,
                                                1,
                                                1};
    if (!(fabs(x) <= 700))
        return x < 0 ? 0 : x * INFINITY;
    int64_t n = (int64_t)(x * M_LOG2E + copysign(0.5, x));
    double r = (x - (double)n * ln2_head) - (double)n * ln2_tail, sum = 0, power;
    for (size_t i = 0; i < sizeof inverse_factorials / sizeof *inverse_factorials; i++)
        sum = sum * r + inverse_factorials[i];
    uint64_t bits = (uint64_t)(n + 1023) << 52;
    memcpy(&power, &bits, sizeof power);
    return sum * power;
}

/* x = 2^n m with m within a root of 2 of 1, and ln m = 2 atanh((m - 1) / (m + 1)). */
double kith_log(double x)
{
    int n;
    double m = frexp(x, &n);
    if (m < M_SQRT1_2) {
        m *= 2;
        n--;
    }
    double s = (m - 1) / (m + 1), sum = 0;
    for (int odd = 21; odd > 0; odd -= 2)
        sum = sum * (s * s) + 2.0 / odd;
    return n * ln2_head + (sum * s + n * ln2_tail);
}

double kith_asinh(double x)
{
    return fabs(x) < 0x1p-17 ? x : copysign(kith_log(fabs(x) + sqrt(x * x + 1)), x);
}

void kith_softmax(double *values, size_t n)
{
    double largest = values[0], total = 0;
    for (size_t i = 1; i < n; i++)
        largest = values[i] > largest ? values[i] : largest;
    for (size_t i = 0; i < n; i++)
        total += values[i] = kith_exp(values[i] - largest);
    for (size_t i = 0; i < n; i++)
        values[i] /= total;
}
