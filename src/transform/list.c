#include "transform/transform.h"

#include "transform/rare_levels.h"

#include <assert.h>

static const kith_transform_class *const kinds[] = {
    &kith_impute,  &kith_rescale,     &kith_decorrelate, &kith_range,
    &kith_project, &kith_rare_levels, &kith_learned,     &kith_words_alone};

/* A transform knows a matrix, and the user a file. */
static kith_status locate(const kith_rows *rows, kith_status status, kith_error *error)
{
    if (!status || !error)
        return status;
    kith_cause *cause = &error->cause;
    return kith_error_locate(
        status, kith_rows_place(rows, cause->row - 1, cause->column - 1, cause).text, error);
}

kith_status kith_transforms_fit(kith_transforms *list, const kith_transform_class *kind,
                                kith_fitting *fitting, kith_error *error)
{
    assert(list->n_items < KITH_MAX_TRANSFORMS);
    kith_transform *transform = NULL;
    kith_status status = kind->fit(fitting, &transform, error);
    if (status)
        kith_transform_release(transform);
    else
        list->items[list->n_items++] = transform;
    return locate(fitting->rows, status, error);
}

void kith_transforms_extend(kith_transforms *list, const kith_transforms *other)
{
    assert(list->n_items + other->n_items <= KITH_MAX_TRANSFORMS);
    for (size_t i = 0; i < other->n_items; i++) {
        atomic_fetch_add(&other->items[i]->n_users, 1);
        list->items[list->n_items++] = other->items[i];
    }
}

void kith_transforms_clear(kith_transforms *list)
{
    while (list->n_items > 0)
        kith_transform_release(list->items[--list->n_items]);
}

const kith_transform *kith_transforms_find(const kith_transforms *list,
                                           const kith_transform_class *kind)
{
    for (size_t i = list->n_items; i-- > 0;)
        if (list->items[i]->kind == kind)
            return list->items[i];
    return NULL;
}

kith_status kith_transforms_apply(const kith_transforms *list, const kith_rows *rows,
                                  const kith_run *run, kith_matrix *points, kith_arena *memory,
                                  kith_error *error)
{
    *points = rows->matrix;
    for (size_t i = 0; i < list->n_items; i++)
        if (list->items[i]->kind->apply)
            KITH_TRY(locate(
                rows, list->items[i]->kind->apply(list->items[i], rows, run, points, memory, error),
                error));
    return KITH_OK;
}

static void describe(const kith_transform *transform, kith_features *features)
{
    if (transform->kind->describe)
        transform->kind->describe(transform, features);
}

kith_features kith_transforms_describe(const kith_transforms *list, kith_features features)
{
    for (size_t i = 0; i < list->n_items; i++)
        describe(list->items[i], &features);
    return features;
}

void kith_transforms_save(const kith_transforms *list, kith_writer *writer)
{
    for (size_t i = 0; i < list->n_items; i++) {
        kith_write_name(writer, list->items[i]->kind->name);
        if (list->items[i]->kind->save)
            list->items[i]->kind->save(list->items[i], writer);
    }
}

kith_status kith_transforms_load(kith_reader *reader, const char *source, kith_features *features,
                                 kith_transforms *list, kith_error *error)
{
    while (reader->n_left > 0) {
        kith_name name = kith_read_name(reader);
        const kith_transform_class *kind = NULL;
        for (size_t i = 0; i < sizeof kinds / sizeof(void *); i++)
            kind = strcmp(kinds[i]->name, name.text) == 0 ? kinds[i] : kind;
        /* Each kind comes once, so a list has room for them and for those of another. */
        reader->failed |= kind && kith_transforms_find(list, kind);
        if (reader->failed)
            break;
        if (!kind)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s has a transform %s that Kith %s does not know: it needs a newer Kith", source,
                kith_quote(name.text).text, KITH_VERSION);
        kith_transform *transform = kind->load(reader, features);
        if (!transform)
            return reader->failed ? KITH_OK : kith_fail_memory(error, "to read %s", source);
        list->items[list->n_items++] = transform;
        describe(transform, features);
    }
    return KITH_OK;
}
