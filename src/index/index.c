/* An index is a list of immutable segments and a bitmap of the rows that are not removed.
 *
 * New rows become a new segment, together with the last segments unless those are much larger.
 * Sizes then fall geometrically, so there are O(log n) segments, and a row is indexed again
 * O(log n) times (Bentley and Saxe, "Decomposable searching problems I", 1980). */
#include "index/index.h"

#include "index/batches.h"
#include "index/duplicates.h"
#include "index/engines/quantized/vectorizer.h"

static size_t count_segments_kept(const kith_index *index, size_t n_new_rows)
{
    size_t n_kept = index->n_segments;
    for (size_t n_rows = n_new_rows; n_kept > 0; n_kept--) {
        const kith_segment *last = &index->segments[n_kept - 1];
        if (last->stays_borrowed || last->n_rows > 2 * n_rows ||
            last->n_rows + n_rows > KITH_MAX_SEGMENT_ROWS)
            break;
        n_rows += last->n_rows;
    }
    return n_kept;
}

/* Builds one segment, in the index's form, from those after the first n_kept and from `rows`. */
static kith_status build_merged(const kith_index *index, size_t n_kept, const kith_matrix *rows,
                                const kith_method *method, kith_job *job, kith_segment *segment)
{
    const bool is_sparse = index->dist.is_sparse;
    size_t first_row =
        n_kept < index->n_segments ? index->segments[n_kept].first_row : index->n_rows;
    size_t n_old = index->n_rows - first_row;
    size_t n_values = kith_index_count_values(index, n_kept);
    for (size_t row = 0; is_sparse && row < rows->n_rows; row++)
        n_values += kith_matrix_count_sparse(rows, row);
    const kith_matrix shape = {.type = kith_index_widest_type(index, n_kept, rows->type),
                               .n_columns = rows->n_columns};
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_matrix merged =
        kith_matrix_allocate(&shape, n_old + rows->n_rows, is_sparse, n_values, &scratch);
    if (scratch.failed)
        return KITH_ERR_MEMORY;
    kith_index_copy_segments(index, n_kept, &merged);
    for (size_t row = 0; row < rows->n_rows; row++)
        kith_matrix_put_row(rows, row, &merged, n_old + row);
    return kith_segment_build(&index->dist, &merged, first_row, method, false, job, segment);
}

bool kith_index_reserve(kith_index *index, size_t n_rows, size_t n_segments)
{
    size_t n_words = index->live_capacity;
    if (!kith_reserve(&index->live, &index->live_capacity, n_rows / 64 + 1, sizeof(uint64_t)))
        return false;
    memset(index->live + n_words, 0xff, (index->live_capacity - n_words) * sizeof(uint64_t));
    return kith_reserve(&index->segments, &index->segments_capacity, n_segments,
                        sizeof *index->segments);
}

static kith_status check_count(const kith_matrix *rows, kith_error *error)
{
    if (rows->n_rows > KITH_MAX_SEGMENT_ROWS)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%zu rows are too many for one call: add at most %d at a time",
                         rows->n_rows, KITH_MAX_SEGMENT_ROWS);
    return KITH_OK;
}

/* Puts a segment after the first n_kept, in place of the rest, unless its build has failed. */
static kith_status install(kith_index *index, size_t n_kept, kith_segment *segment,
                           kith_status status, const kith_job *job)
{
    const size_t n_rows = segment->first_row + segment->n_rows;
    if (status == KITH_OK && job->stopped)
        status = KITH_ERR_CANCELLED;
    if (status == KITH_OK && !kith_index_reserve(index, n_rows, n_kept + 1))
        status = KITH_ERR_MEMORY;
    if (status != KITH_OK) {
        kith_segment_release(segment);
        return status;
    }
    while (index->n_segments > n_kept)
        kith_segment_release(&index->segments[--index->n_segments]);
    index->segments[index->n_segments++] = *segment;
    index->n_rows = n_rows;
    return KITH_OK;
}

static kith_status append(kith_index *index, const kith_matrix *rows, kith_job *job,
                          kith_error *error)
{
    KITH_TRY(check_count(rows, error));
    kith_segment segment = {0};
    const size_t n_kept = count_segments_kept(index, rows->n_rows);
    kith_status status;
    if (n_kept < index->n_segments || kith_matrix_is_sparse(rows) != index->dist.is_sparse)
        status = build_merged(index, n_kept, rows, &index->method, job, &segment);
    else
        status = kith_segment_build(&index->dist, rows, index->n_rows, &index->method, false, job,
                                    &segment);
    return kith_error_from_status(install(index, n_kept, &segment, status, job), "index",
                                  rows->n_rows, "rows", error);
}

/* More than any engine takes for a row at the peak of its build, beside a copy of it. */
static size_t index_bytes(const kith_distance *dist, const kith_matrix *rows)
{
    if (dist->is_sparse)
        return 32 + 48 * kith_divide_up(kith_matrix_count_stored(rows), rows->n_rows);
    size_t width = dist->n_columns;
    for (size_t j = 0; dist->category_weights && j < dist->n_columns; j++)
        width += dist->category_weights[j] > 0 ? KITH_MAX_SLOTS : 0;
    return 96 + width + kith_min(width / 2, 256);
}

/* Where many rows are duplicates, the distinct ones are copied, for a moment twice. */
size_t kith_index_row_bytes(const kith_distance *dist, const kith_matrix *rows)
{
    return index_bytes(dist, rows) +
           (dist->is_sparse ? 0 : 2 * kith_row_bytes(rows->type, rows->n_columns));
}

/* Borrowed rows whose index would not fit in memory are kept as a plain scan, which needs none, and
 * a search with many queries indexes them in blocks of this many. 0 if an index of them all fits.
 */
static size_t count_block_rows(const kith_distance *dist, const kith_matrix *rows,
                               size_t memory_bytes)
{
    const size_t borrowed = index_bytes(dist, rows), copied = kith_index_row_bytes(dist, rows);
    if (rows->n_rows <= memory_bytes / copied ||
        (rows->n_rows <= memory_bytes / borrowed && !kith_has_many_duplicates(rows)))
        return 0;
    return kith_max(memory_bytes / copied, KITH_MAX_PICKS);
}

/* One segment of borrowed rows, after the first n_kept. */
static kith_status borrow_rows(kith_index *index, size_t n_kept, const kith_matrix *rows,
                               kith_job *job, kith_error *error)
{
    KITH_TRY(check_count(rows, error));
    const size_t first_row =
        n_kept < index->n_segments ? index->segments[n_kept].first_row : index->n_rows;
    const bool is_limited = n_kept == 0 && index->memory_bytes &&
                            !kith_algorithm_engine(index->method.algorithm)->is_plain;
    const size_t block_rows =
        is_limited ? count_block_rows(&index->dist, rows, index->memory_bytes) : 0;
    const kith_method method = block_rows ? (kith_method){.algorithm = KITH_BRUTE} : index->method;
    kith_segment segment;
    const kith_status status =
        kith_segment_build(&index->dist, rows, first_row, &method, true, job, &segment);
    segment.block_rows = block_rows;
    if (block_rows)
        segment.description = "blocks, indexed as they are searched";
    return kith_error_from_status(install(index, n_kept, &segment, status, job), "index",
                                  rows->n_rows, "rows", error);
}

kith_status kith_index_start(const kith_matrix *rows, const kith_index_options *options,
                             kith_index **index, kith_error *error)
{
    if (!kith_algorithm_name(options->algorithm))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_algorithm",
                         (int)options->algorithm);
    if (!rows || rows->n_rows == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s",
                         rows ? "there are no rows to index" : "the row matrix is NULL");
    const kith_approximate_options *asked = &options->approximate;
    if (!(asked->recall >= 0 && asked->recall <= 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the recall is %g: it must be above 0 and at most 1", asked->recall);
    KITH_SCOPED(kith_index_release) kith_index *self = kith_allocate_zeroed(1, sizeof *self);
    if (!self)
        return kith_fail_memory(error, "for an index");
    self->method = (kith_method){options->algorithm,
                                 {asked->recall > 0 ? asked->recall : KITH_DEFAULT_RECALL,
                                  asked->k ? asked->k : 10, asked->seed}};
    self->memory_bytes = options->memory_bytes;
    self->n_threads = options->run.n_threads;
    KITH_TRY(kith_isa_select(options->isa, &self->isa, error));
    KITH_TRY(kith_matrix_check_shape(rows, error));
    KITH_TRY(kith_distance_init(&options->space, rows, self->isa->kernels, &self->dist, error));
    *index = kith_steal(&self);
    return KITH_OK;
}

kith_status kith_index_create(const kith_matrix *rows, const kith_index_options *options,
                              kith_index **index, kith_error *error)
{
    *index = NULL;
    options = options ? options : &(const kith_index_options){0};
    KITH_SCOPED(kith_index_release) kith_index *self = NULL;
    KITH_TRY(kith_index_start(rows, options, &self, error));
    KITH_TRY(options->borrow ? kith_index_extend(self, 0, rows, &options->run, error)
                             : kith_index_add(self, rows, &options->run, error));
    *index = kith_steal(&self);
    return KITH_OK;
}

void kith_index_free(kith_index *index)
{
    if (!index)
        return;
    for (size_t s = 0; s < index->n_segments; s++)
        kith_segment_release(&index->segments[s]);
    free(index->segments);
    free(index->live);
    free(index->numbers);
    kith_distance_release(&index->dist);
    free(index);
}

kith_status kith_index_add(kith_index *index, const kith_matrix *rows, const kith_run *run,
                           kith_error *error)
{
    kith_job job;
    kith_job_start(&job, run, rows ? rows->n_rows : 0);
    kith_matrix checked;
    KITH_TRY(kith_index_check(index, rows, false, 0, &job, &checked, error));
    return checked.n_rows > 0 ? append(index, &checked, &job, error) : KITH_OK;
}

kith_status kith_index_extend(kith_index *index, size_t first_row, const kith_matrix *rows,
                              const kith_run *run, kith_error *error)
{
    size_t n_kept = index->n_segments;
    while (n_kept > 0 && index->segments[n_kept - 1].first_row >= first_row)
        n_kept--;
    const size_t start =
        n_kept < index->n_segments ? index->segments[n_kept].first_row : index->n_rows;
    if (start != first_row || first_row + rows->n_rows < index->n_rows ||
        kith_matrix_is_sparse(rows) != index->dist.is_sparse)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "these %zu rows cannot replace the segments from row %zu on", rows->n_rows,
                         first_row);
    if (rows->n_rows == 0)
        return KITH_OK;
    if (!index->dist.is_sparse)
        KITH_TRY(kith_checksums_require(index->file, rows->values,
                                        (rows->n_rows - 1) * kith_matrix_stride(rows) +
                                            kith_row_bytes(rows->type, rows->n_columns),
                                        run, error));
    kith_job job;
    kith_job_start(&job, run, rows->n_rows);
    kith_matrix checked;
    KITH_TRY(kith_index_check(index, rows, false, first_row, &job, &checked, error));
    return borrow_rows(index, n_kept, &checked, &job, error);
}

const kith_segment *kith_segment_largest(const kith_segment *segments, size_t n)
{
    const kith_segment *largest = segments;
    for (size_t s = 1; s < n; s++)
        if (segments[s].n_rows > largest->n_rows)
            largest = &segments[s];
    return largest;
}

kith_index_info kith_index_describe(const kith_index *index)
{
    const kith_segment *largest = kith_segment_largest(index->segments, index->n_segments);
    kith_index_info info = {.n_rows = index->n_rows + index->n_erased,
                            .n_removed = index->n_removed + index->n_erased,
                            .n_columns = index->dist.n_columns,
                            .n_segments = index->n_segments,
                            .is_sparse = index->dist.is_sparse,
                            .n_values = kith_index_count_values(index, 0),
                            .n_bytes = sizeof *index + index->live_capacity * sizeof *index->live +
                                       index->n_numbered * sizeof *index->numbers,
                            .type = kith_index_widest_type(index, 1, index->segments[0].type),
                            .algorithm = largest->engine->algorithm,
                            .engine = largest->description,
                            .isa = index->isa->name,
                            .recall = 1,
                            .is_in_blocks = index->segments[0].block_rows > 0};
    for (size_t s = 0; s < index->n_segments; s++) {
        const kith_segment *segment = &index->segments[s];
        info.n_bytes += kith_arena_bytes(&segment->memory);
        info.recall = segment->recall < info.recall ? segment->recall : info.recall;
        info.is_approximate |= segment->engine->is_approximate;
    }
    const kith_engine *asked = kith_algorithm_engine(index->method.algorithm);
    if (asked->is_approximate && !info.is_approximate)
        info.why_exact = asked->why_exact(&index->dist, &index->method, &info);
    return info;
}
