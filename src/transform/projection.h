/* PCA and random projection: rows become points whose plain distances stand for those of their
 * space, which is Euclidean or cosine. The rows have no missing number. */
#ifndef KITH_TRANSFORM_PROJECTION_H
#define KITH_TRANSFORM_PROJECTION_H

#include "transform/axes.h"

extern const kith_transform_class kith_project;

/* Its class's `load`, after the first byte, which is `has_basis`. */
kith_transform *kith_projection_load(kith_reader *reader, const kith_features *features,
                                     bool has_basis);

#endif
