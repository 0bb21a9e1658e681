/* Where all features are texts, the points are their TF-IDF vectors. The schema makes those, so
 * nothing is fitted or stored here. */
#include "transform/transform.h"

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    *out = kith_transform_allocate(&kith_words_alone, sizeof **out);
    return kith_fitting_fail(fitting, *out ? KITH_OK : KITH_ERR_MEMORY, error);
}

static kith_status apply(const kith_transform *self, const kith_rows *rows, const kith_run *run,
                         kith_matrix *matrix, kith_arena *memory, kith_error *error)
{
    (void)self, (void)run, (void)memory;
    if (!rows->vocabulary)
        return kith_fail(error, KITH_ERR_DATA, "the model is damaged: it has no texts to measure");
    *matrix = rows->words;
    return KITH_OK;
}

static void describe(const kith_transform *self, kith_features *features)
{
    (void)self;
    features->space.is_category = NULL;
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    (void)reader, (void)features;
    return kith_transform_allocate(&kith_words_alone, sizeof(kith_transform));
}

const kith_transform_class kith_words_alone = {"words", fit, apply, describe, NULL, load};
