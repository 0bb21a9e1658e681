/* A snapshot to the sections of a model file. */
#include "model/snapshot.h"

#include <stdlib.h>

static void pack_roles(const kith_snapshot *snapshot, kith_packer *out)
{
    size_t n_columns = kith_table_describe(snapshot->table)->n_columns;
    kith_pack_integer(out, snapshot->coordinates, 1);
    kith_pack_integer(out, n_columns, 8);
    for (size_t c = 0; c < n_columns; c++)
        kith_pack_bytes(out, &KITH_ROLE_LETTERS[snapshot->roles[c]], 1);
}

static void pack_scaling(const kith_scaling *scaling, kith_packer *out)
{
    kith_pack_integer(out, scaling->n_features, 8);
    for (size_t i = 0; i < scaling->n_features; i++) {
        kith_pack_double(out, scaling->weights[i]);
        kith_pack_double(out, scaling->means[i]);
    }
}

static void pack_numbers(const kith_snapshot *snapshot, kith_packer *out)
{
    kith_pack_integer(out, snapshot->next_number, 8);
    kith_pack_integer(out, snapshot->dataset->n_rows, 8);
    for (size_t row = 0; row < snapshot->dataset->n_rows; row++)
        kith_pack_integer(out, snapshot->row_numbers[row], 8);
}

static kith_status pack_table(const kith_table *table, kith_packer *out, kith_error *error)
{
    void *bytes = NULL;
    kith_status status =
        kith_table_store(&(kith_table_part){.table = table}, 1, &bytes, &out->n_bytes, error);
    out->bytes = status ? NULL : bytes;
    return status;
}

kith_status kith_snapshot_write(const kith_snapshot *snapshot, kith_write_fn *write, void *context,
                                kith_error *error)
{
    kith_packer sections[KITH_N_SECTIONS] = {0};
    kith_settings_pack(snapshot, &sections[KITH_SECTION_SETTINGS]);
    pack_roles(snapshot, &sections[KITH_SECTION_ROLES]);
    pack_scaling(&snapshot->scaling, &sections[KITH_SECTION_SCALING]);
    pack_numbers(snapshot, &sections[KITH_SECTION_NUMBERS]);
    kith_status status = pack_table(snapshot->table, &sections[KITH_SECTION_ROWS], error);
    if (!status && snapshot->labels)
        status = pack_table(snapshot->labels, &sections[KITH_SECTION_LABELS], error);

    for (size_t i = 0; !status && i < KITH_N_SECTIONS; i++)
        if (sections[i].failed)
            status = kith_fail(error, KITH_ERR_MEMORY, "no memory to write the model");
    if (!status && !kith_container_write(sections, write, context))
        status = kith_fail(error, KITH_ERR_IO, "the model could not be written");
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        free(sections[i].bytes);
    return status;
}
