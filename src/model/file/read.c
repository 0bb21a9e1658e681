/* A model file to a model. A right checksum proves nothing about what it covers, so every count and
 * value is checked. */
#include "model/file/fields.h"
#include "table/serialize.h"

static bool reads_encoded_rows(const kith_transforms *list)
{
    return kith_transforms_find(list, &kith_learned) ||
           kith_transforms_find(list, &kith_words_alone);
}

static bool transforms_agree(const kith_model *model, bool keep_width)
{
    if (reads_encoded_rows(&model->frozen) ||
        (model->applied.scale == KITH_SCALE_LEARNED) != (kith_model_learned(model) != NULL))
        return false;
    return reads_encoded_rows(&model->transforms) ? model->transforms.n_items == 1 : keep_width;
}

static kith_status read_sections(kith_reader body, const char *source, kith_model *model,
                                 kith_error *error)
{
    kith_reader sections[KITH_N_SECTIONS] = {0};
    kith_file_reading file = {.source = source};
    KITH_TRY(kith_container_split(body, kith_sections(), source, sections, error));
    kith_read_parameters(&file, &sections[KITH_SECTION_PARAMETERS], model);
    kith_read_recalls(&sections[KITH_SECTION_PARAMETERS], model);
    kith_read_decisions(&sections[KITH_SECTION_PARAMETERS], model);
    kith_read_shrinkage(&file, &sections[KITH_SECTION_SHRINKAGE], &model->shrinkage);
    KITH_TRY(kith_check_names(&file, error));
    KITH_TRY(
        kith_schema_deserialize(&sections[KITH_SECTION_SCHEMA], source, &model->schema, error));

    kith_features features = kith_model_original_features(model);
    KITH_TRY(kith_transforms_load(&sections[KITH_SECTION_FROZEN], source, &features, &model->frozen,
                                  error));
    size_t n_stored = features.n_columns;
    KITH_TRY(kith_transforms_load(&sections[KITH_SECTION_TRANSFORMS], source, &features,
                                  &model->transforms, error));
    sections[KITH_SECTION_TRANSFORMS].failed |=
        !transforms_agree(model, features.n_columns == n_stored);

    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        if (sections[KITH_SECTION_TABLES + i].at)
            KITH_TRY(kith_table_deserialize(&sections[KITH_SECTION_TABLES + i], source,
                                            &model->tables[i], error));
    if (!kith_read_numbers(&sections[KITH_SECTION_NUMBERS], model))
        return kith_fail_memory(error, "to read %s", source);
    return kith_container_check(kith_sections(), sections, source, error);
}

kith_status kith_model_load(const void *bytes, size_t n_bytes, const kith_load_options *options,
                            kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_load_options){0};
    const char *source = options->source ? options->source : "the model";
    *out = NULL;
    KITH_SCOPED_MODEL *model = calloc(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "to read %s", source);
    model->is_fitted = model->kept_transforms = true;

    kith_reader body;
    KITH_TRY(kith_container_open(bytes, n_bytes, source, &model->version, &body, error));
    KITH_TRY(
        (model->version == 1 ? kith_read_version_1 : read_sections)(body, source, model, error));
    KITH_TRY(kith_model_assemble(model, error));
    if (kith_model_check_parameters(model, &model->applied, NULL) ||
        (kith_model_learned(model) &&
         (kith_matrix_is_sparse(&model->rows.matrix) || !kith_rows_are_labelled(&model->rows))))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its settings do not suit its rows",
                         source);
    if (!options->without_index)
        KITH_TRY(kith_model_build_index(model, options->memory_bytes, &options->run, error));
    *out = kith_steal(&model);
    return KITH_OK;
}
