/* The inside of a snapshot. Whether it comes from a model, a file or another snapshot, its fields
 * are filled in and then kith_snapshot_finish checks them and makes the dataset. */
#ifndef KITH_MODEL_SNAPSHOT_H
#define KITH_MODEL_SNAPSHOT_H

#include "model/container.h"
#include "model/model.h"
#include "table/store.h"

/* Which of the two features of a haversine model is which. */
typedef enum { KITH_NO_COORDINATES, KITH_LATITUDE_FIRST, KITH_LONGITUDE_FIRST } kith_coordinates;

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

    kith_dataset *dataset; /* has every row of the table */
};

/* Starts a snapshot like `pattern` in all but its rows, with room for `n_rows` row numbers. Columns
 * beyond the pattern's, as sparse rows may bring, are features. */
kith_status kith_snapshot_start(const kith_snapshot *pattern, size_t n_rows, size_t n_columns,
                                kith_snapshot **out, kith_error *error);

/* Makes the dataset if `status` is KITH_OK, and leaves no snapshot behind otherwise. */
kith_status kith_snapshot_finish(kith_status status, kith_snapshot **out, kith_error *error);

/* Adds the ids of a dataset's rows to `ids`, as they are spelled. Fails on one that is missing, or
 * is there already. */
kith_status kith_ids_collect(const kith_dataset *dataset, kith_vocabulary *ids, kith_error *error);

/* As kith_snapshot_read, from memory. */
kith_status kith_snapshot_parse(const void *bytes, size_t n_bytes, const char *source,
                                kith_snapshot **snapshot, kith_error *error);

void kith_settings_pack(const kith_snapshot *snapshot, kith_packer *section);

/* Values out of range fail `section`. A name that is unknown fails the call. */
kith_status kith_settings_unpack(kith_unpacker *section, const char *source,
                                 kith_snapshot *snapshot, kith_error *error);

/* How the file spells each kith_role. */
#define KITH_ROLE_LETTERS "-nclig"

#endif
