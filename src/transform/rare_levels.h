/* Points do not show their categories, so a projected model keeps the levels by themselves. For a
 * level that only a few rows have, this notes which, so that it can go with the last of them. It
 * changes nothing. */
#ifndef KITH_TRANSFORM_RARE_LEVELS_H
#define KITH_TRANSFORM_RARE_LEVELS_H

#include "transform/transform.h"

typedef struct {
    uint32_t feature, level;
    uint64_t number; /* of the row */
} kith_level_holder;

typedef struct {
    kith_transform base;
    size_t n_holders;
    kith_level_holder *holders;
} kith_rare_level_list;

extern const kith_transform_class kith_rare_levels;

/* An empty one with so much room; NULL if there is no memory. */
kith_rare_level_list *kith_rare_levels_create(size_t room);

#endif
