/* A model to the sections of its file. */
#include "model/file/fields.h"
#include "table/serialize.h"

static void release(kith_writer (*sections)[KITH_N_SECTIONS])
{
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        free((*sections)[i].bytes);
}

/* Free the sections even after a failure. */
static kith_status serialize(const kith_model *model, kith_writer *sections, kith_error *error)
{
    if (!model->is_fitted)
        return kith_model_check_indexed(model, error);
    kith_write_parameters(model, &sections[KITH_SECTION_PARAMETERS]);
    kith_write_double(&sections[KITH_SECTION_PARAMETERS], model->asked.recall);
    kith_write_double(&sections[KITH_SECTION_PARAMETERS], model->applied.recall);
    kith_write_decisions(model, &sections[KITH_SECTION_PARAMETERS]);
    kith_write_shrinkage(&model->shrinkage, &sections[KITH_SECTION_SHRINKAGE]);
    kith_transforms_save(&model->frozen, &sections[KITH_SECTION_FROZEN]);
    kith_transforms_save(&model->transforms, &sections[KITH_SECTION_TRANSFORMS]);
    kith_write_numbers(model, &sections[KITH_SECTION_NUMBERS]);

    KITH_SCOPED(kith_stored_parts_close) kith_stored_parts stored = {0};
    KITH_TRY(kith_stored_parts_open(&model->rows, model->schema->n_features, &stored, error));
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        if (stored.parts[i].table)
            KITH_TRY(
                kith_table_serialize(&stored.parts[i], &sections[KITH_SECTION_TABLES + i], error));
    /* Points do not show the levels of the categories, as other rows do. */
    KITH_TRY(kith_schema_serialize(model->schema, model->shrinkage.holds_points,
                                   &sections[KITH_SECTION_SCHEMA], error));
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        if (sections[i].failed)
            return kith_fail_memory(error, "to write the model");
    return KITH_OK;
}

kith_status kith_model_save(const kith_model *model, kith_write_fn *write, void *context,
                            kith_error *error)
{
    KITH_SCOPED(release) kith_writer sections[KITH_N_SECTIONS] = {0};
    KITH_TRY(kith_rows_check_ids(&model->rows, error));
    KITH_TRY(serialize(model, sections, error));
    KITH_TRY(kith_rows_check_files(&model->rows, error));
    if (!kith_container_write(kith_sections(), sections, write, context))
        return kith_fail(error, KITH_ERR_IO, "the model could not be written");
    return KITH_OK;
}

kith_status kith_model_file_bytes(const kith_model *model, double growth, size_t *n_bytes,
                                  kith_error *error)
{
    KITH_SCOPED(release) kith_writer sections[KITH_N_SECTIONS] = {0};
    KITH_TRY(serialize(model, sections, error));
    size_t row_bytes = 0;
    for (size_t i = KITH_SECTION_NUMBERS; i < KITH_N_SECTIONS; i++)
        row_bytes += sections[i].n_bytes;
    *n_bytes = kith_container_length(sections, KITH_N_SECTIONS) +
               (size_t)((growth - 1) * (double)row_bytes);
    return KITH_OK;
}
