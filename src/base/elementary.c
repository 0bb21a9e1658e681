#include "base/elementary.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* ln 2, split so that its head times any exponent is exact. */
static const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;

static const double inverse_factorials[] = {1,
                                            1,
                                            1.0 / 2,
                                            1.0 / 6,
                                            1.0 / 24,
                                            1.0 / 120,
                                            1.0 / 720,
                                            1.0 / 5040,
                                            1.0 / 40320,
                                            1.0 / 362880,
                                            1.0 / 3628800,
                                            1.0 / 39916800,
                                            1.0 / 479001600,
                                            1.0 / 6227020800,
                                            1.0 / 87178291200,
                                            1.0 / 1307674368000,
                                            1.0 / 20922789888000,
                                            1.0 / 355687428096000};

/* 1 / first! + x / (first + step)! + x^2 / (first + 2 step)! and so on, up to last!. */
static inline double taylor_sum(double x, int first, int last, int step)
{
    double sum = 0;
    for (int i = last; i >= first; i -= step)
        sum = sum * x + inverse_factorials[i];
    return sum;
}

/* Of an n from -1022 to 1023. */
static inline double power_of_two(int n)
{
    const uint64_t bits = (uint64_t)(n + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* x = n ln 2 + r with |r| < 0.35, where Taylor's series needs 13 terms. */
double kith_exp(double x)
{
    if (!(fabs(x) <= 700))
        return x < 0 ? 0 : x * INFINITY;
    const int n = (int)(x * M_LOG2E + copysign(0.5, x));
    const double r = (x - n * ln2_head) - n * ln2_tail;
    return taylor_sum(r, 0, 13, 1) * power_of_two(n);
}

/* x = 2^n m, with m within a root of 2 of 1. Gives m. */
static double split_near_1(double x, int *n)
{
    const double m = frexp(x, n);
    *n -= m < M_SQRT1_2;
    return m < M_SQRT1_2 ? 2 * m : m;
}

/* ln m = 2 atanh(s) for s = (m - 1) / (m + 1). This sums that series from its term in s^first on,
 * divided by s^first. */
static inline double atanh_sum(double s, int first)
{
    double sum = 0;
    for (int odd = 21; odd >= first; odd -= 2)
        sum = sum * (s * s) + 2.0 / odd;
    return sum;
}

double kith_log(double x)
{
    int n;
    const double m = split_near_1(x, &n), s = (m - 1) / (m + 1);
    return n * ln2_head + (atanh_sum(s, 1) * s + n * ln2_tail);
}

/* A number as a double and what rounding left out of it (Dekker, "A floating-point technique for
 * extending the available precision", 1971). */
typedef struct {
    double head, tail;
} double_pair;

static double_pair add_exactly(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (double_pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

static double_pair split_in_halves(double x)
{
    const double scaled = x * (0x1p27 + 1), head = scaled - (scaled - x);
    return (double_pair){head, x - head};
}

static double_pair multiply_exactly(double a, double b)
{
    const double_pair x = split_in_halves(a), y = split_in_halves(b);
    const double product = a * b;
    return (double_pair){product,
                         ((x.head * y.head - product) + x.head * y.tail + x.tail * y.head) +
                             x.tail * y.tail};
}

/* ln x, to at least six bits more than a double has. */
static double_pair extended_log(double x)
{
    int n;
    const double m = split_near_1(x, &n);
    const double_pair divisor = add_exactly(m, 1);
    const double inverse = 1 / divisor.head, s = (m - 1) * inverse;
    const double_pair back = multiply_exactly(s, divisor.head);
    const double s_tail = (((m - 1) - back.head) - back.tail - s * divisor.tail) * inverse;
    const double_pair sum = add_exactly(n * ln2_head, 2 * s);
    return add_exactly(sum.head, sum.tail + n * ln2_tail + 2 * s_tail * (1 + s * s) +
                                     s * s * s * atanh_sum(s, 3));
}

static double integer_power(double x, int p)
{
    double product = x;
    while (--p > 0)
        product *= x;
    return product;
}

/* exp(p ln x). The exponential magnifies any error in its argument, so that is kept in a pair. */
double kith_pow(double x, double p)
{
    if (p <= 8 && p == (int)p)
        return integer_power(x, (int)p);
    if (x == 0 || x == 1 || !isfinite(x))
        return x;
    const double_pair log_x = extended_log(x);
    if (!(fabs(p * log_x.head) < 750))
        return x < 1 ? 0 : INFINITY;
    const double_pair y = multiply_exactly(p, log_x.head);
    const int n = (int)(y.head * M_LOG2E + copysign(0.5, y.head));
    const double_pair r =
        add_exactly(y.head - n * ln2_head, y.tail + p * log_x.tail - n * ln2_tail);
    const double_pair start = add_exactly(1, r.head);
    const double rest = r.head * r.head * taylor_sum(r.head, 2, 14, 1) + r.tail * start.head;
    /* Not ldexp, which on some versions of Windows truncates a subnormal result. */
    return (start.head + (start.tail + rest)) * power_of_two(n / 2) * power_of_two(n - n / 2);
}

/* sin(x + n_quarters pi / 2). Each part of pi / 2 but the last has 33 bits, so that its multiples
 * are exact (Cody and Waite, "Software manual for the elementary functions", 1980). */
static double shifted_sin(double x, int n_quarters)
{
    static const double parts[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
    if (!(fabs(x) <= 0x1p20) && isnan(x = fmod(x, 2 * M_PI)))
        return x;
    const int n = (int)(x * M_2_PI + copysign(0.5, x));
    const double r = x - n * parts[0] - n * parts[1] - n * parts[2], square = r * r;
    const unsigned quarter = (unsigned)(n + n_quarters);
    const double size = quarter % 2 ? 1 - square * taylor_sum(-square, 2, 16, 2)
                                    : r - r * square * taylor_sum(-square, 3, 17, 2);
    return quarter & 2 ? -size : size;
}

double kith_sin(double x)
{
    return shifted_sin(x, 0);
}

double kith_cos(double x)
{
    return shifted_sin(x, 1);
}

/* Up to a half, each term of the series is under x^2 times the last, so a small x needs few. */
double kith_asin(double x)
{
    if (x > 0.5)
        return M_PI / 2 - 2 * kith_asin(sqrt((1 - x) / 2));
    double sum = 0;
    for (int odd = x < 0x1p-5 ? 11 : 51; odd > 0; odd -= 2)
        sum = (1 + sum) * (x * x * (odd * odd) / ((odd + 1) * (odd + 2)));
    return x + x * sum;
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
