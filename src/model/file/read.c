/* A model file to a model. A right checksum proves nothing about what it covers, so every count and
 * value is checked. */
#include "base/bytes.h"
#include "base/system/mapping.h"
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

typedef struct {
    kith_container container;
    const void *mapping; /* of the whole file, until a table takes it over with the checksums */
} model_source;

static void release_source(model_source *from)
{
    kith_mapping_free(from->mapping);
    free(from->container.checksums);
}

/* The values stay in a mapped file, unread, and so does the index. Otherwise they are copied, and
 * the index is dropped. */
static kith_status read_vectors(model_source *from, kith_reader *sections, kith_model *model,
                                kith_error *error)
{
    const char *source = from->container.source;
    kith_reader *about = &sections[KITH_SECTION_VECTORS], *index = &sections[KITH_SECTION_INDEX];
    kith_type type = KITH_UINT8;
    if (!kith_type_find(kith_read_name(about).text, &type))
        return kith_fail(
            error, KITH_ERR_DATA,
            "%s has vectors of a type that Kith %s does not know: it needs a newer Kith", source,
            KITH_VERSION);
    model->fixes_type = kith_read_unsigned(about, 1) != 0;
    kith_matrix rows =
        kith_matrix_dense(NULL, type, kith_read_unsigned(about, 8), model->schema->n_features);
    model->next_id = (int64_t)kith_read_unsigned(about, 8);
    model->knows_next_id = true;
    if (rows.n_rows > 0)
        rows.values =
            kith_read_items(&sections[KITH_SECTION_VALUES], rows.n_rows, rows.stride_bytes);
    const kith_span cache = {(const char *)index->at, index->n_left};
    index->n_left = 0;
    if (!KITH_IS_LITTLE_ENDIAN || rows.n_rows > KITH_MAX_ROWS || model->next_id < 0 ||
        (rows.n_rows > 0 && !rows.values) ||
        sections[KITH_SECTION_TABLES + KITH_STORED_FEATURES].at)
        return kith_fail_parts(source, error);

    kith_table **table = &model->tables[KITH_STORED_FEATURES];
    KITH_TRY(kith_table_from_finite(source, &rows, table, error));
    kith_arena *memory = &(*table)->memory;
    if (from->mapping && rows.n_rows > 0) {
        (*table)->checksums = kith_arena_adopt(memory, kith_steal(&from->container.checksums));
        (*table)->mapping = kith_steal(&from->mapping);
        (*table)->info.is_mapped = true;
        model->cache = cache;
    } else {
        (*table)->array.values =
            kith_arena_copy(memory, rows.values, rows.n_rows, rows.stride_bytes);
    }
    return memory->failed ? kith_fail_memory(error, "to read %s", source) : KITH_OK;
}

static kith_status read_sections(model_source *from, kith_model *model, kith_error *error)
{
    const char *source = from->container.source;
    kith_reader sections[KITH_N_SECTIONS] = {0};
    kith_file_reading file = {.source = source};
    KITH_TRY(kith_container_split(&from->container, kith_sections(), sections, error));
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
    if (sections[KITH_SECTION_VECTORS].at)
        KITH_TRY(read_vectors(from, sections, model, error));
    if (!kith_read_numbers(&sections[KITH_SECTION_NUMBERS], model))
        return kith_fail_memory(error, "to read %s", source);
    return kith_container_check(kith_sections(), sections, source, error);
}

static bool suits_rows(const kith_model *model)
{
    if (kith_model_is_of_vectors(model))
        return !kith_model_check_settings(model, &model->applied, NULL) &&
               model->transforms.n_items ==
                   (kith_transforms_find(&model->transforms, &kith_impute) != NULL);
    return !model->fixes_type && !kith_model_checksums(model) &&
           !kith_model_check_parameters(model, &model->applied, NULL) &&
           (!kith_model_learned(model) ||
            (!kith_matrix_is_sparse(&model->rows.matrix) && kith_rows_are_labelled(&model->rows)));
}

static kith_status load(model_source *from, const kith_load_options *options, kith_model **out,
                        kith_error *error)
{
    const kith_container *file = &from->container;
    KITH_SCOPED_MODEL *model = kith_allocate_zeroed(1, sizeof *model);
    if (!model)
        return kith_fail_memory(error, "to read %s", file->source);
    model->is_fitted = model->kept_transforms = true;
    model->version = file->version;
    KITH_TRY(file->version == 1 ? kith_read_version_1(file, model, error)
                                : read_sections(from, model, error));
    KITH_TRY(kith_mapping_check(from->mapping, error));
    KITH_TRY(kith_model_assemble(model, error));
    if (!suits_rows(model))
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its settings do not suit its rows",
                         file->source);
    if (!options->without_index && model->rows.matrix.n_rows > 0)
        KITH_TRY(kith_model_build_index(model, options->memory_bytes, &options->run, error));
    *out = kith_steal(&model);
    return KITH_OK;
}

static const char *source_of(const kith_load_options *options)
{
    return options->source ? options->source : "the model";
}

kith_status kith_model_load(const void *bytes, size_t n_bytes, const kith_load_options *options,
                            kith_model **out, kith_error *error)
{
    options = options ? options : &(const kith_load_options){0};
    *out = NULL;
    KITH_SCOPED(release_source) model_source from = {0};
    KITH_TRY(kith_container_open(bytes, n_bytes, source_of(options), &from.container, error));
    kith_checksums *checksums = from.container.checksums;
    if (checksums)
        KITH_TRY(
            kith_checksums_require(checksums, bytes, checksums->n_bytes, &options->run, error));
    return load(&from, options, out, error);
}

kith_status kith_model_map(int descriptor, const kith_load_options *options, kith_model **out,
                           kith_error *error)
{
    *out = NULL;
    size_t n_bytes;
    KITH_SCOPED(release_source) model_source from = {0};
    from.mapping = kith_mapping_create(descriptor, source_of(options), &n_bytes);
    if (!from.mapping || !kith_container_starts(from.mapping, n_bytes))
        return KITH_OK;
    KITH_TRY(
        kith_container_open(from.mapping, n_bytes, source_of(options), &from.container, error));
    return load(&from, options, out, error);
}
