/* Numbers as people write them: 1,234.5, 1.234,5, 1 234, or with a typographic minus. */
#ifndef KITH_TABLE_INFER_NUMBER_FORMAT_H
#define KITH_TABLE_INFER_NUMBER_FORMAT_H

#include "base/span.h"

typedef struct {
    bool is_number, has_thousands, has_fraction;
    double value;
} kith_formatted_number;

/* Reads the whole text, given its decimal mark. */
kith_formatted_number kith_formatted_number_parse(kith_span text, char decimal);

#endif
