/* A snapshot to the sections of a model file. */
#include "model/snapshot.h"

#include <stdlib.h>

void kith_roles_pack(const kith_snapshot *snapshot, kith_packer *section)
{
    size_t n_columns = kith_table_describe(snapshot->table)->n_columns;
    kith_pack_integer(section, snapshot->coordinates, 1);
    kith_pack_integer(section, n_columns, 8);
    for (size_t c = 0; c < n_columns; c++)
        kith_pack_bytes(section, &KITH_ROLE_LETTERS[snapshot->roles[c]], 1);
}

void kith_scaling_pack(const kith_scaling *scaling, kith_packer *section)
{
    kith_pack_integer(section, scaling->n_features, 8);
    for (size_t i = 0; i < scaling->n_features; i++) {
        kith_pack_double(section, scaling->weights[i]);
        kith_pack_double(section, scaling->means[i]);
    }
}

static void pack_numbers(const kith_snapshot *snapshot, kith_packer *out)
{
    size_t n_rows = kith_table_describe(snapshot->table)->n_rows;
    kith_pack_integer(out, snapshot->next_number, 8);
    kith_pack_integer(out, n_rows, 8);
    for (size_t row = 0; row < n_rows; row++)
        kith_pack_integer(out, snapshot->row_numbers[row], 8);
}

kith_status kith_table_pack(const kith_table *table, kith_packer *section, kith_error *error)
{
    void *bytes = NULL;
    kith_status status =
        kith_table_store(&(kith_table_part){.table = table}, 1, &bytes, &section->n_bytes, error);
    section->bytes = status ? NULL : bytes;
    return status;
}

static kith_status pack(const kith_snapshot *snapshot, kith_packer *sections, kith_error *error)
{
    kith_settings_pack(snapshot, sections);
    kith_roles_pack(snapshot, &sections[KITH_SECTION_ROLES]);
    kith_scaling_pack(&snapshot->scaling, &sections[KITH_SECTION_SCALING]);
    pack_numbers(snapshot, &sections[KITH_SECTION_NUMBERS]);
    kith_status status = kith_table_pack(snapshot->table, &sections[KITH_SECTION_ROWS], error);
    if (!status && snapshot->labels)
        status = kith_table_pack(snapshot->labels, &sections[KITH_SECTION_LABELS], error);
    if (!status)
        status = kith_shrinkage_pack(snapshot, sections, error);
    for (size_t i = 0; !status && i < KITH_N_SECTIONS; i++)
        if (sections[i].failed)
            status = kith_fail(error, KITH_ERR_MEMORY, "no memory to write the model");
    return status;
}

static void release(kith_packer *sections)
{
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        free(sections[i].bytes);
}

kith_status kith_snapshot_write(const kith_snapshot *snapshot, kith_write_fn *write, void *context,
                                kith_error *error)
{
    kith_packer sections[KITH_N_SECTIONS] = {0};
    kith_status status = pack(snapshot, sections, error);
    if (!status && !kith_container_write(sections, write, context))
        status = kith_fail(error, KITH_ERR_IO, "the model could not be written");
    release(sections);
    return status;
}

kith_status kith_snapshot_weigh(const kith_snapshot *snapshot, double growth, size_t *n_bytes,
                                kith_error *error)
{
    kith_packer sections[KITH_N_SECTIONS] = {0};
    kith_status status = pack(snapshot, sections, error);
    size_t row_bytes = sections[KITH_SECTION_NUMBERS].n_bytes +
                       sections[KITH_SECTION_ROWS].n_bytes + sections[KITH_SECTION_LABELS].n_bytes;
    *n_bytes = kith_container_length(sections) + (size_t)((growth - 1) * (double)row_bytes);
    release(sections);
    return status;
}
