/* The model loader. Each input gets a right length and checksum, so that changes reach the checks
 * behind them. What loads must then serve, and must save to a file that loads. */
#include "fuzz.h"

#include "model/snapshot.h"

#include <stdlib.h>
#include <zlib.h>

/* Searching more rows would slow the fuzzing, and reach nothing new. */
enum { MAX_ROWS_SERVED = 200 };

static bool append(void *context, const void *bytes, size_t n_bytes)
{
    kith_pack_bytes(context, bytes, n_bytes);
    return true;
}

static void save_and_load(const kith_snapshot *snapshot)
{
    kith_packer file = {0};
    kith_snapshot *again;
    if (kith_snapshot_write(snapshot, append, &file, NULL) != KITH_OK ||
        kith_snapshot_parse(file.bytes, file.n_bytes, "again", &again, NULL) != KITH_OK)
        abort();
    kith_snapshot_free(again);
    free(file.bytes);
}

static void serve(const kith_snapshot *snapshot)
{
    kith_error error;
    kith_model *model;
    kith_predictions predictions;
    if (kith_model_restore(snapshot, NULL, &model, &error) == KITH_OK &&
        kith_model_predict(model, snapshot->dataset, true, &predictions, &error) == KITH_OK)
        kith_predictions_free(&predictions);

    const kith_table *original = kith_dataset_original(snapshot->dataset)->table;
    kith_dataset *queries = NULL;
    if (model &&
        kith_dataset_admit_queries(snapshot->dataset, original, &queries, &error) == KITH_OK &&
        kith_model_predict(model, queries, true, &predictions, &error) == KITH_OK)
        kith_predictions_free(&predictions);
    kith_dataset_free(queries);
    kith_model_free(model);

    kith_snapshot *edited;
    kith_notes notes;
    if (kith_snapshot_remove(snapshot, (const char *[]){"1"}, 1, &edited, &error) == KITH_OK)
        save_and_load(edited);
    kith_snapshot_free(edited);
    if (kith_snapshot_add(snapshot, original, snapshot->labels, &edited, &notes, &error) == KITH_OK)
        save_and_load(edited);
    kith_notes_free(&notes);
    kith_snapshot_free(edited);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    kith_packer file = {0};
    kith_pack_bytes(&file, bytes, n_bytes);
    if (file.n_bytes >= KITH_HEADER_BYTES + KITH_CHECKSUM_BYTES) {
        size_t n_covered = n_bytes - KITH_CHECKSUM_BYTES;
        kith_put_little_endian(file.bytes + KITH_HEADER_BYTES - 8, n_bytes, 8);
        kith_put_little_endian(file.bytes + n_covered, crc32_z(0, file.bytes, n_covered),
                               KITH_CHECKSUM_BYTES);
    }
    kith_snapshot *snapshot;
    kith_error error;
    if (kith_snapshot_parse(file.bytes, file.n_bytes, "model", &snapshot, &error) == KITH_OK) {
        save_and_load(snapshot);
        if (snapshot->dataset->n_rows <= MAX_ROWS_SERVED)
            serve(snapshot);
    }
    kith_snapshot_free(snapshot);
    free(file.bytes);
    return 0;
}
