/* The inside of a snapshot. Whether it comes from a model, a file or another snapshot, its fields
 * are filled in and then kith_snapshot_finish checks them and makes the dataset. */
#ifndef KITH_MODEL_SNAPSHOT_H
#define KITH_MODEL_SNAPSHOT_H

#include <kith/model_shrink.h>

#include "model/file/container.h"
#include "model/model.h"
#include "table/store.h"

/* Which of the two features of a haversine model is which. */
typedef enum { KITH_NO_COORDINATES, KITH_LATITUDE_FIRST, KITH_LONGITUDE_FIRST } kith_coordinates;

typedef struct kith_intake kith_intake;

struct kith_snapshot {
    kith_model_options asked, applied;
    kith_scaling scaling;

    kith_table *table;
    kith_table *labels; /* NULL if they are in the table, or there are none */
    kith_role *roles;   /* of the table's columns */
    kith_task task;     /* KITH_TASK_AUTO for search alone */
    kith_coordinates coordinates;

    uint64_t *row_numbers; /* ascending; they name the rows if no column does */
    uint64_t next_number;  /* above all that were ever used */

    kith_shrinkage shrinkage; /* less what the intake tells */
    kith_intake *intake;      /* NULL unless the table holds points */

    /* It has every row of the table. If those are points, it counts as matched to the original
     * columns, and so refuses the plain matching, which would take rows for points. */
    kith_dataset *dataset;
};

/* The snapshot whose dataset this is, or NULL. */
const kith_snapshot *kith_dataset_snapshot(const kith_dataset *dataset);

/* Starts a snapshot of a model with some rows of its table: all of it but the table, which the
 * second function gives it. Free it even on failure. */
kith_status kith_snapshot_begin(const kith_model *model, kith_selection rows, const char *name,
                                kith_snapshot **out, kith_error *error);
kith_status kith_snapshot_copy_rows(const kith_dataset *dataset, kith_selection rows,
                                    const char *name, kith_snapshot *snapshot, kith_error *error);

/* Starts a snapshot like `pattern` in all but its rows, with room for `n_rows` row numbers. Columns
 * beyond the pattern's, as sparse rows may bring, are features. */
kith_status kith_snapshot_start(const kith_snapshot *pattern, size_t n_rows, size_t n_columns,
                                kith_snapshot **out, kith_error *error);

/* Makes the dataset if `status` is KITH_OK, and leaves no snapshot behind otherwise. */
kith_status kith_snapshot_finish(kith_status status, kith_snapshot **out, kith_error *error);

/* Adds the ids of a dataset's rows to `ids`, as they are spelled. Fails on one that is missing, or
 * is there already. */
kith_status kith_ids_collect(const kith_dataset *dataset, kith_vocabulary *ids, kith_error *error);

/* That the rows, if they have ids, could be a model's. */
kith_status kith_ids_check(const kith_dataset *dataset, kith_error *error);

/* The length of its file, if it had `growth` times as many rows. It needs no dataset. */
kith_status kith_snapshot_weigh(const kith_snapshot *snapshot, double growth, size_t *n_bytes,
                                kith_error *error);

/* As kith_snapshot_read, from memory. */
kith_status kith_snapshot_parse(const void *bytes, size_t n_bytes, const char *source,
                                kith_snapshot **snapshot, kith_error *error);

/* The parts of a model file. `sections` are all of them, and `section` is one. */
void kith_settings_pack(const kith_snapshot *snapshot, kith_packer *sections);
void kith_roles_pack(const kith_snapshot *snapshot, kith_packer *section);
void kith_scaling_pack(const kith_scaling *scaling, kith_packer *section);
kith_status kith_table_pack(const kith_table *table, kith_packer *section, kith_error *error);
kith_status kith_shrinkage_pack(const kith_snapshot *snapshot, kith_packer *sections,
                                kith_error *error);

/* Values out of range fail their section. A name that is unknown fails the call, as does, for those
 * that return false, only a want of memory. */
kith_status kith_settings_unpack(kith_unpacker *sections, const char *source,
                                 kith_snapshot *snapshot, kith_error *error);
kith_status kith_methods_unpack(kith_unpacker *section, const char *source,
                                kith_shrinkage *shrinkage, kith_error *error);
bool kith_roles_unpack(kith_unpacker *section, kith_snapshot *snapshot);
bool kith_scaling_unpack(kith_unpacker *section, kith_scaling *scaling);
kith_status kith_table_unpack(kith_unpacker *section, const char *source, kith_table **table,
                              kith_error *error);
kith_status kith_shrinkage_unpack(kith_unpacker *sections, const char *source,
                                  kith_snapshot *snapshot, kith_error *error);

#define kith_file_no_memory(source, error)                                                         \
    kith_fail(error, (kith_status)KITH_ERR_MEMORY, "%s: no memory to read it", source)

/* How the file spells each kith_role. */
#define KITH_ROLE_LETTERS "-nclig"

#endif
