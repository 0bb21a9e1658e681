/* Numbers as text. */
#ifndef KITH_CLI_NUMBER_H
#define KITH_CLI_NUMBER_H

#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that it can be an argument of printf. */
typedef struct {
    char text[32];
    size_t length;
} numeral;

/* The fewest digits that read back as `value`; of several such, the nearest. Magnitudes under
 * 1e-4 or from 1e16 get an exponent. */
numeral numeral_of_double(double value);

numeral numeral_of_count(uint64_t count);

/* For people: 60,000. */
numeral numeral_with_commas(uint64_t count);

#endif
