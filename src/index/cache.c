#include "index/cache.h"

#include "index/batches.h"
#include "index/index.h"

/* Raise it with any change to what an engine transfers, or to what that means. */
enum { LAYOUT_VERSION = 6 };

/* All that a cache depends on, but the rows' values. */
typedef struct {
    uint64_t layout; /* which also shows the byte order, and the size of a size_t */
    uint64_t isa, metric, weights, method, type, n_rows, n_columns;
} cache_tag;

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return kith_hash(text, strlen(text), seed);
}

static cache_tag tag_of(const kith_index *index, kith_type type, size_t n_rows)
{
    const kith_distance *dist = &index->dist;
    const kith_method *method = &index->method;
    const double p = dist->metric->traits.takes_p ? dist->p : 0;
    const size_t n_weights = dist->n_padded * (dist->mismatches ? 3 : 1);
    const double calibration[] = {method->approximate.recall, (double)method->approximate.k};
    const bool is_approximate = kith_algorithm_is_approximate(method->algorithm);
    return (cache_tag){
        .layout = LAYOUT_VERSION << 8 | sizeof(size_t),
        .isa = hash_text(index->isa->name, 0),
        .metric = hash_text(dist->metric->traits.name, kith_hash(&p, sizeof p, dist->on_earth)),
        .weights =
            dist->weights ? kith_hash(dist->weights, n_weights * sizeof(double), n_weights) : 0,
        .method = hash_text(
            kith_algorithm_name(method->algorithm),
            is_approximate ? kith_hash(calibration, sizeof calibration, method->approximate.seed)
                           : 0),
        .type = type,
        .n_rows = n_rows,
        .n_columns = dist->n_columns};
}

static bool is_permutation(const uint32_t *rows, size_t n, kith_arena *memory)
{
    uint64_t *seen = kith_arena_zeroed(memory, n / 64 + 1, sizeof *seen);
    size_t i = 0;
    for (; seen && i < n && rows[i] < n && !kith_bit_is_set(seen, rows[i]); i++)
        seen[rows[i] / 64] |= (uint64_t)1 << rows[i] % 64;
    if (seen)
        kith_arena_drop(memory, seen);
    return i == n;
}

static bool divides_rows(const kith_segment *segment)
{
    const uint32_t *starts = segment->row_starts;
    for (size_t i = 0; i < segment->n_points; i++)
        if (starts[i] >= starts[i + 1])
            return false;
    return starts[0] == 0 && starts[segment->n_points] == segment->n_rows;
}

/* Which rows each position has, and the points themselves if they are not the caller's. */
static void transfer_points(kith_transfer *transfer, kith_segment *segment)
{
    bool has_order = segment->rows, has_duplicates = segment->row_starts;
    kith_transfer_flag(transfer, &has_order);
    kith_transfer_flag(transfer, &has_duplicates);
    kith_transfer_flag(transfer, &segment->is_copied);
    if (has_order)
        KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, segment->rows, segment->n_rows);
    if (has_order && transfer->is_opening && !transfer->failed)
        kith_transfer_expect(transfer,
                             is_permutation(segment->rows, segment->n_rows, transfer->memory));
    if (has_duplicates) {
        kith_transfer_size(transfer, &segment->n_points, 1, segment->n_rows);
        KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, segment->row_starts, segment->n_points + 1);
        kith_transfer_expect(transfer, !transfer->failed && has_order && segment->is_copied &&
                                           divides_rows(segment));
    }
    if (!segment->is_copied)
        return;
    kith_matrix *storage = &segment->storage;
    *storage =
        kith_matrix_dense(storage->values, storage->type, segment->n_points, storage->n_columns);
    segment->stays_borrowed = false;
    kith_transfer_array(transfer, KITH_LAZY, &storage->values, storage->n_rows,
                        storage->stride_bytes);
}

static void transfer_segment(kith_transfer *transfer, kith_segment *segment)
{
    size_t number = 0;
    while (segment->engine && kith_engines[number] != segment->engine)
        number++;
    kith_transfer_size(transfer, &number, 0, kith_n_engines - 1);
    const kith_engine *engine = segment->engine = kith_engines[number];
    segment->description = engine->description;
    const bool may_miss = kith_algorithm_is_approximate(segment->method.algorithm);
    kith_transfer_expect(transfer, engine->is_plain || engine->can_serve(segment->dist));
    kith_transfer_expect(transfer, may_miss || !engine->is_approximate);
    transfer_points(transfer, segment);
    if (!transfer->failed && engine->transfer)
        engine->transfer(transfer, segment);
}

kith_status kith_index_save(const kith_index *index, kith_arena *memory, kith_span **pieces,
                            size_t *n_pieces, kith_error *error)
{
    *pieces = NULL;
    *n_pieces = 0;
    if (index->n_segments > 1 || index->n_erased > 0)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "only an index that was built in one go can be saved");
    kith_segment segment = index->segments[0];
    if (index->dist.is_sparse || segment.block_rows || segment.storage.type != segment.type ||
        !(segment.engine->transfer || segment.engine->is_plain))
        return KITH_OK;
    kith_transfer transfer = {.memory = memory, .file = segment.file};
    cache_tag tag = tag_of(index, segment.storage.type, segment.n_rows);
    KITH_TRANSFER_VALUE(&transfer, tag);
    transfer_segment(&transfer, &segment);
    *pieces = kith_arena_adopt(memory, transfer.pieces);
    KITH_TRY(kith_checksums_status(segment.file, error));
    if (transfer.failed || !*pieces)
        return kith_fail_memory(error, "to save an index");
    *n_pieces = transfer.n_pieces;
    return KITH_OK;
}

kith_status kith_fail_unsound(const kith_checksums *file, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its index does not fit its rows",
                     file ? file->source : "the file");
}

static kith_status explain_failure(const kith_transfer *transfer, kith_error *error)
{
    KITH_TRY(kith_checksums_status(transfer->file, error));
    if (transfer->memory && transfer->memory->failed)
        return kith_fail_memory(error, "to open an index");
    return kith_fail_unsound(transfer->file, error);
}

kith_status kith_index_open(const kith_matrix *rows, const kith_index_options *options,
                            kith_span cache, kith_checksums *file, kith_index **index,
                            kith_error *error)
{
    *index = NULL;
    if (cache.n_bytes == 0 || kith_matrix_is_sparse(rows) || rows->n_rows > KITH_MAX_SEGMENT_ROWS)
        return KITH_OK;
    KITH_SCOPED(kith_index_release) kith_index *opened = NULL;
    KITH_TRY(kith_index_start(rows, options, &opened, error));
    kith_transfer transfer = {.is_opening = true, .file = file, .left = cache};
    kith_transfer_expect(&transfer, (uintptr_t)cache.start % KITH_PIECE_ALIGNMENT == 0);
    cache_tag tag = {0}, wanted = tag_of(opened, rows->type, rows->n_rows);
    KITH_TRANSFER_VALUE(&transfer, tag);
    if (transfer.failed)
        return explain_failure(&transfer, error);
    if (memcmp(&tag, &wanted, sizeof tag) != 0)
        return KITH_OK;

    if (!kith_index_reserve(opened, rows->n_rows, 1))
        return kith_fail_memory(error, "to open an index");
    kith_segment *segment = &opened->segments[opened->n_segments++];
    *segment = kith_segment_of(&opened->dist, rows, 0, &opened->method, true);
    segment->file = opened->file = file;
    opened->is_opened = true;
    opened->n_rows = rows->n_rows;
    transfer.memory = &segment->memory;
    transfer_segment(&transfer, segment);
    if (transfer.failed)
        return explain_failure(&transfer, error);
    *index = kith_steal(&opened);
    return KITH_OK;
}
