/* A model to the sections of its file. */
#include "index/cache.h"
#include "model/file/fields.h"
#include "table/serialize.h"

/* What is to be written. */
typedef struct {
    kith_writer writers[KITH_SECTION_VALUES];
    kith_span pieces[KITH_SECTION_INDEX]; /* one for each of those, and for the values */
    kith_section sections[KITH_N_SECTIONS];
    kith_arena memory;
    kith_model *indexed; /* a view of the model, if its own index cannot be saved */
} file_content;

static void release(file_content *content)
{
    for (size_t i = 0; i < KITH_SECTION_VALUES; i++)
        free(content->writers[i].bytes);
    kith_arena_release(&content->memory);
    kith_model_free(content->indexed);
}

static kith_status add_vectors(const kith_model *model, file_content *content, kith_error *error)
{
    kith_matrix rows = model->rows.matrix;
    const size_t row_bytes = kith_row_bytes(rows.type, rows.n_columns);
    kith_writer *writer = &content->writers[KITH_SECTION_VECTORS];
    kith_write_name(writer, kith_type_describe(rows.type)->name);
    kith_write_unsigned(writer, 1, model->fixes_type);
    kith_write_unsigned(writer, 8, rows.n_rows);
    kith_write_unsigned(writer, 8, (uint64_t)kith_model_next_id(model));
    if (kith_matrix_stride(&rows) != row_bytes) {
        rows = kith_matrix_allocate(&rows, rows.n_rows, false, 0, &content->memory);
        if (!rows.values)
            return kith_fail_memory(error, "to write the model");
        for (size_t row = 0; row < rows.n_rows; row++)
            kith_matrix_put_row(&model->rows.matrix, row, &rows, row);
    }
    content->pieces[KITH_SECTION_VALUES] = (kith_span){rows.values, rows.n_rows * row_bytes};
    return KITH_OK;
}

static kith_status add_index(const kith_model *model, file_content *content, kith_error *error)
{
    if (!model->index || kith_index_describe(model->index).is_in_blocks) {
        KITH_TRY(kith_model_derive(model, NULL, &content->indexed, error));
        content->indexed->is_fitted = true;
        content->indexed->applied = model->applied;
        KITH_TRY(kith_model_build_index(content->indexed, 0, NULL, error));
        model = content->indexed;
    }
    kith_span *pieces;
    kith_section *section = &content->sections[KITH_SECTION_INDEX];
    KITH_TRY(kith_index_save(model->index, &content->memory, &pieces, &section->n_pieces, error));
    section->pieces = pieces;
    return KITH_OK;
}

/* All but the index. */
static kith_status serialize(const kith_model *model, file_content *content, kith_error *error)
{
    kith_writer *sections = content->writers;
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
    if (kith_model_is_of_vectors(model)) {
        KITH_TRY(add_vectors(model, content, error));
        stored.parts[KITH_STORED_FEATURES].table = NULL;
    }
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        if (stored.parts[i].table)
            KITH_TRY(
                kith_table_serialize(&stored.parts[i], &sections[KITH_SECTION_TABLES + i], error));
    /* Points do not show the levels of the categories, as other rows do. */
    KITH_TRY(kith_schema_serialize(model->schema, model->shrinkage.holds_points,
                                   &sections[KITH_SECTION_SCHEMA], error));
    for (size_t i = 0; i < KITH_SECTION_VALUES; i++) {
        if (sections[i].failed)
            return kith_fail_memory(error, "to write the model");
        content->pieces[i] = (kith_span){(const char *)sections[i].bytes, sections[i].n_bytes};
    }
    for (size_t i = 0; i < KITH_SECTION_INDEX; i++)
        content->sections[i] = (kith_section){&content->pieces[i], content->pieces[i].n_bytes > 0};
    return KITH_OK;
}

static kith_status save(const kith_model *model, bool with_index, kith_write_fn *write,
                        void *context, kith_error *error)
{
    const bool are_vectors = kith_model_is_of_vectors(model);
    KITH_SCOPED_MODEL *changed = NULL;
    if (are_vectors && kith_changes_exist(&model->changes)) {
        KITH_TRY(kith_model_rebuild(model, &model->changes, NULL, &changed, error));
        model = changed;
    }
    KITH_TRY(kith_model_check_committed(model, error));
    /* Damage must not get a checksum of its own. */
    KITH_TRY(kith_model_check_file(model, NULL, error));
    KITH_TRY(kith_rows_check_ids(&model->rows, error));
    KITH_SCOPED(release) file_content content = {0};
    KITH_TRY(serialize(model, &content, error));
    if (with_index && are_vectors && model->rows.matrix.n_rows > 0)
        KITH_TRY(add_index(model, &content, error));
    KITH_TRY(kith_rows_check_files(&model->rows, error));
    KITH_TRY(kith_container_write(kith_sections(), content.sections, write, context, error));
    return kith_rows_check_files(&model->rows, error);
}

kith_status kith_model_save(const kith_model *model, kith_write_fn *write, void *context,
                            kith_error *error)
{
    return save(model, true, write, context, error);
}

kith_status kith_model_save_portably(const kith_model *model, kith_write_fn *write, void *context,
                                     kith_error *error)
{
    return save(model, false, write, context, error);
}

kith_status kith_model_file_bytes(const kith_model *model, double growth, size_t *n_bytes,
                                  kith_error *error)
{
    KITH_SCOPED(release) file_content content = {0};
    KITH_TRY(serialize(model, &content, error));
    size_t row_bytes = 0;
    for (size_t i = KITH_SECTION_NUMBERS; i < KITH_SECTION_INDEX; i++)
        row_bytes += content.pieces[i].n_bytes;
    *n_bytes = kith_container_length(kith_sections(), content.sections) +
               (size_t)((growth - 1) * (double)row_bytes);
    return KITH_OK;
}
