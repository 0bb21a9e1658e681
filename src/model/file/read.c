/* The sections of a model file to a snapshot. A right checksum proves nothing about what it covers,
 * so every count and value is checked. */
#include "base/memory.h"
#include "model/snapshot.h"

#include <math.h>
#include <string.h>

bool kith_roles_unpack(kith_unpacker *section, kith_snapshot *snapshot)
{
    uint64_t coordinates = kith_unpack_integer(section, 1);
    size_t n_columns = kith_unpack_count(section, 1);
    section->failed |= coordinates > KITH_LONGITUDE_FIRST ||
                       n_columns != kith_table_describe(snapshot->table)->n_columns;
    snapshot->coordinates = section->failed ? KITH_NO_COORDINATES : (kith_coordinates)coordinates;
    snapshot->roles = kith_allocate_zeroed(n_columns, sizeof *snapshot->roles);
    static const char letters[] = KITH_ROLE_LETTERS;
    for (size_t c = 0; snapshot->roles && c < n_columns; c++) {
        const char *letter = memchr(letters, (int)kith_unpack_integer(section, 1), KITH_N_ROLES);
        section->failed |= !letter;
        snapshot->roles[c] = letter ? (kith_role)(letter - letters) : KITH_ROLE_LEFT_OUT;
    }
    return snapshot->roles != NULL;
}

bool kith_scaling_unpack(kith_unpacker *section, kith_scaling *scaling)
{
    size_t n = kith_unpack_count(section, 2 * sizeof(double));
    *scaling =
        (kith_scaling){n, kith_allocate(n, sizeof(double)), kith_allocate(n, sizeof(double))};
    if (!scaling->weights || !scaling->means)
        return false;
    for (size_t i = 0; i < n; i++) {
        double weight = scaling->weights[i] = kith_unpack_double(section);
        double mean = scaling->means[i] = kith_unpack_double(section);
        section->failed |= !isfinite(weight) || weight < 0 || !isfinite(mean);
    }
    return true;
}

static bool unpack_numbers(kith_unpacker *in, kith_snapshot *snapshot)
{
    snapshot->next_number = kith_unpack_integer(in, 8);
    size_t n_rows = kith_unpack_count(in, 8);
    snapshot->row_numbers = kith_allocate(n_rows, sizeof *snapshot->row_numbers);
    uint64_t last = 0;
    for (size_t row = 0; snapshot->row_numbers && row < n_rows; row++) {
        uint64_t number = snapshot->row_numbers[row] = kith_unpack_integer(in, 8);
        in->failed |= number <= last;
        last = number;
    }
    in->failed |= n_rows != kith_table_describe(snapshot->table)->n_rows ||
                  snapshot->next_number <= last || snapshot->next_number > INT64_MAX;
    return snapshot->row_numbers != NULL;
}

kith_status kith_table_unpack(kith_unpacker *section, const char *source, kith_table **table,
                              kith_error *error)
{
    size_t n_bytes = section->n_left;
    section->n_left = 0;
    return section->at ? kith_table_load(section->at, n_bytes, source, table, error) : KITH_OK;
}

static kith_status unpack(kith_unpacker *sections, const char *source, kith_snapshot *snapshot,
                          kith_error *error)
{
    kith_status status = kith_settings_unpack(sections, source, snapshot, error);
    if (!status)
        status = kith_table_unpack(&sections[KITH_SECTION_ROWS], source, &snapshot->table, error);
    if (!status)
        status =
            kith_table_unpack(&sections[KITH_SECTION_LABELS], source, &snapshot->labels, error);
    if (!status)
        status = kith_shrinkage_unpack(sections, source, snapshot, error);
    if (status)
        return status;
    if (!snapshot->table)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it has no rows", source);
    if (!kith_roles_unpack(&sections[KITH_SECTION_ROLES], snapshot) ||
        !kith_scaling_unpack(&sections[KITH_SECTION_SCALING], &snapshot->scaling) ||
        !unpack_numbers(&sections[KITH_SECTION_NUMBERS], snapshot))
        return kith_file_no_memory(source, error);
    for (kith_section i = 0; i < KITH_N_SECTIONS; i++)
        if (sections[i].failed || sections[i].n_left > 0)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its section %s is %s", source,
                             kith_section_tag(i), sections[i].at ? "unsound" : "missing");
    return KITH_OK;
}

kith_status kith_snapshot_parse(const void *bytes, size_t n_bytes, const char *source,
                                kith_snapshot **snapshot, kith_error *error)
{
    *snapshot = calloc(1, sizeof **snapshot);
    if (!*snapshot)
        return kith_file_no_memory(source, error);
    kith_unpacker sections[KITH_N_SECTIONS];
    kith_status status = kith_container_open(bytes, n_bytes, source, sections, error);
    if (!status)
        status = unpack(sections, source, *snapshot, error);
    return kith_snapshot_finish(status, snapshot, error);
}

kith_status kith_snapshot_read(const char *path, kith_snapshot **snapshot, kith_error *error)
{
    *snapshot = NULL;
    const char *source = strcmp(path, "-") == 0 ? "standard input" : path;
    kith_packer file;
    kith_status status = kith_container_read(path, source, &file, error);
    if (!status)
        status = kith_snapshot_parse(file.bytes, file.n_bytes, source, snapshot, error);
    free(file.bytes);
    return status;
}
