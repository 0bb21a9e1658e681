/* A model file to a model. A right checksum proves nothing about what it covers, so every count and
 * value is checked. */
#include "base/error.h"
#include "model/file/fields.h"
#include "model/file/sections.h"
#include "model/file/version_1.h"
#include "model/storage.h"
#include "table/serialize.h"

#include <stdlib.h>

static kith_status read_transforms(kith_reader *sections, const char *source, kith_model *model,
                                   kith_error *error)
{
    kith_features features = kith_model_original_features(model);
    kith_status status = kith_transforms_load(&sections[KITH_SECTION_FROZEN], source, &features,
                                              &model->frozen, error);
    size_t n_stored = features.n_columns;
    if (!status)
        status = kith_transforms_load(&sections[KITH_SECTION_TRANSFORMS], source, &features,
                                      &model->transforms, error);
    sections[KITH_SECTION_TRANSFORMS].failed |= features.n_columns != n_stored;
    return status;
}

static kith_status read_sections(kith_reader body, const char *source, kith_model *model,
                                 kith_error *error)
{
    kith_reader sections[KITH_N_SECTIONS] = {0};
    kith_file_reading file = {.source = source};
    kith_status status = kith_container_split(body, kith_sections(), source, sections, error);
    if (status)
        return status;
    kith_read_parameters(&file, &sections[KITH_SECTION_PARAMETERS], model);
    kith_read_recalls(&sections[KITH_SECTION_PARAMETERS], model);
    kith_read_shrinkage(&file, &sections[KITH_SECTION_SHRINKAGE], &model->shrinkage);
    status = kith_check_names(&file, error);
    if (!status)
        status =
            kith_schema_deserialize(&sections[KITH_SECTION_SCHEMA], source, &model->schema, error);
    if (!status)
        status = read_transforms(sections, source, model, error);
    for (size_t i = 0; !status && i < KITH_N_STORED_TABLES; i++)
        if (sections[KITH_SECTION_TABLES + i].at)
            status = kith_table_deserialize(&sections[KITH_SECTION_TABLES + i], source,
                                            &model->tables[i], error);
    if (!status && !kith_read_numbers(&sections[KITH_SECTION_NUMBERS], model))
        status = kith_fail_memory(error, "to read %s", source);
    return status ? status : kith_container_check(kith_sections(), sections, source, error);
}

kith_status kith_model_load(const void *bytes, size_t n_bytes, const kith_load_options *options,
                            kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_load_options){0};
    const char *source = options->source ? options->source : "the model";
    kith_model *model = *out = calloc(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "to read %s", source);
    model->is_fitted = model->kept_transforms = true;

    kith_reader body;
    kith_status status = kith_container_open(bytes, n_bytes, source, &model->version, &body, error);
    if (!status)
        status =
            (model->version == 1 ? kith_read_version_1 : read_sections)(body, source, model, error);
    if (!status)
        status = kith_model_assemble(model, error);
    if (!status && kith_model_check_parameters(model, &model->applied, NULL))
        status = kith_fail(error, KITH_ERR_DATA, "%s is damaged: its settings do not suit its rows",
                           source);
    if (!status && !options->without_index)
        status = kith_model_build_index(model, options->memory_bytes, &options->run, error);
    return kith_model_finish(status, out);
}
