/* Elementary functions from the four exact operations alone. Those of libm round differently from
 * one system to the next, and distances and all that is learned must have the same bits on all.
 * They are good to a few units in the last place. */
#ifndef KITH_BASE_ELEMENTARY_H
#define KITH_BASE_ELEMENTARY_H

#include <stddef.h>

/* 0 below -700, and infinite above 700. */
double kith_exp(double x);

/* Of a finite x above 0. */
double kith_log(double x);

/* Of an x whose square is finite. */
double kith_asinh(double x);

/* x to the power p, for x >= 0 and a finite p > 0. Everyday results that a double can hold, such
 * as the cube root of 8, are exact. */
double kith_pow(double x, double p);

/* Beyond 2^20, these are of an angle that is off by less than a unit in its last place. */
double kith_sin(double x);
double kith_cos(double x);

/* Of an x from 0 to 1. */
double kith_asin(double x);

/* Replaces n > 0 logarithms by their exponentials' shares of the total. */
void kith_softmax(double *values, size_t n);

#endif
