/* What the layers above the index may know of a metric. */
#ifndef KITH_INDEX_METRIC_H
#define KITH_INDEX_METRIC_H

#include <kith/search.h>

typedef struct {
    const char *name;
    bool takes_p, takes_weights, takes_categories;
    bool takes_gaps;          /* NaN is a missing value, and the distance of rows that share none */
    bool is_categorical;      /* every column is compared for equality, so scaling does nothing */
    bool is_binary;           /* all that counts is whether a value is 0, so scaling does nothing */
    bool is_signed;           /* distances may be negative, and a row need not be its own nearest */
    bool is_squared;          /* it grows with the square of a Euclidean distance */
    bool is_angular;          /* it is half the squared distance between rows of length 1 */
    bool is_on_sphere;        /* the columns are latitude and longitude */
    bool ignores_magnitude;   /* no value is too large to be measured sensibly */
    bool squares_differences; /* so two categories are the root of 2 apart, as if one-hot */
    bool survives_projection; /* rotation keeps it, and a random projection nearly does */
    bool depends_on_width;    /* even columns that are 0 in both rows change it */
} kith_metric_properties;

/* `metric` must be a kith_metric. */
const kith_metric_properties *kith_metric_traits(kith_metric metric);

/* The metric that Minkowski is with a p of 1, 2 or infinity; otherwise `metric`. */
kith_metric kith_metric_simplify(kith_metric metric, double p);

#endif
