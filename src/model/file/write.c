/* A model to the sections of its file. */
#include "base/error.h"
#include "model/file/fields.h"
#include "model/file/sections.h"
#include "model/storage.h"
#include "table/serialize.h"

#include <stdlib.h>

/* Free the sections even after a failure. */
static kith_status serialize(const kith_model *model, kith_writer *sections, kith_error *error)
{
    if (!model->is_fitted)
        return kith_model_check_indexed(model, error);
    kith_write_parameters(model, &sections[KITH_SECTION_PARAMETERS]);
    kith_write_double(&sections[KITH_SECTION_PARAMETERS], model->asked.recall);
    kith_write_double(&sections[KITH_SECTION_PARAMETERS], model->applied.recall);
    kith_write_shrinkage(&model->shrinkage, &sections[KITH_SECTION_SHRINKAGE]);
    kith_transforms_save(&model->frozen, &sections[KITH_SECTION_FROZEN]);
    kith_transforms_save(&model->transforms, &sections[KITH_SECTION_TRANSFORMS]);
    kith_write_numbers(model, &sections[KITH_SECTION_NUMBERS]);

    kith_stored_parts stored;
    kith_status status =
        kith_stored_parts_open(&model->rows, model->schema->n_features, &stored, error);
    for (size_t i = 0; !status && i < KITH_N_STORED_TABLES; i++)
        if (stored.parts[i].table)
            status =
                kith_table_serialize(&stored.parts[i], &sections[KITH_SECTION_TABLES + i], error);
    kith_stored_parts_close(&stored);
    /* Points do not show the levels of the categories, as other rows do. */
    if (!status)
        status = kith_schema_serialize(model->schema, model->shrinkage.holds_points,
                                       &sections[KITH_SECTION_SCHEMA], error);
    for (size_t i = 0; !status && i < KITH_N_SECTIONS; i++)
        if (sections[i].failed)
            status = kith_fail_memory(error, "to write the model");
    return status;
}

static void release(kith_writer *sections)
{
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        free(sections[i].bytes);
}

kith_status kith_model_save(const kith_model *model, kith_write_fn *write, void *context,
                            kith_error *error)
{
    kith_writer sections[KITH_N_SECTIONS] = {0};
    kith_status status = kith_rows_check_ids(&model->rows, error);
    if (!status)
        status = serialize(model, sections, error);
    if (!status && !kith_container_write(kith_sections(), sections, write, context))
        status = kith_fail(error, KITH_ERR_IO, "the model could not be written");
    release(sections);
    return status;
}

kith_status kith_model_file_bytes(const kith_model *model, double growth, size_t *n_bytes,
                                  kith_error *error)
{
    kith_writer sections[KITH_N_SECTIONS] = {0};
    kith_status status = serialize(model, sections, error);
    size_t row_bytes = 0;
    for (size_t i = KITH_SECTION_NUMBERS; i < KITH_N_SECTIONS; i++)
        row_bytes += sections[i].n_bytes;
    *n_bytes = kith_container_length(sections, KITH_N_SECTIONS) +
               (size_t)((growth - 1) * (double)row_bytes);
    release(sections);
    return status;
}
