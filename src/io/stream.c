/* A file in parts. Each is gathered in the source's buffer and fenced off, so that its format's
 * reader takes it for the rest of the file. If the reader says that later rows could change the
 * outcome, the part is given back, and read again with more. */
#include "io/csv/scanner.h"
#include "io/reader.h"
#include "table/lookup.h"

enum {
    DEFAULT_PART_BYTES = 8 << 20,
    DEFAULT_PATIENCE_MS = 100,
    START_BYTES = 2 << 20, /* more than the dialect is judged by */
    MAX_GROWTH = 4,        /* of a part that waits for what settles it */
};

struct kith_table_stream {
    kith_file_reader reader; /* its table is what each part starts from */
    size_t part_bytes;
    int patience_ms;
    kith_column_state *saved_states; /* the reader's, as they were before the present part */
    size_t n_array_rows;             /* that are still to come */
};

static bool share_a_name(const kith_table *table, const kith_table *like)
{
    KITH_SCOPED_BLOCK size_t *partners = NULL;
    kith_columns_pair(table, like, &partners, NULL);
    for (size_t column = 0; partners && column < table->info.n_columns; column++)
        if (partners[column] != KITH_NO_COLUMN)
            return true;
    return false;
}

/* Whether the training table bears out a dialect that was found in only a few lines. */
static bool is_expected(const kith_file_reader *reader)
{
    const kith_table_options *options = &reader->options;
    const kith_table_info *info = &reader->table->info;
    if (info->format != KITH_FORMAT_DELIMITED)
        return true;
    if (!options->like || options->like->info.is_sparse)
        return options->delimiter && options->header != KITH_HEADER_AUTO;
    const kith_table_info *like = &options->like->info;
    if (info->has_header && like->has_header)
        return share_a_name(reader->table, options->like);
    bool is_split = options->delimiter || info->delimiter == like->delimiter ||
                    info->n_columns > 1 || like->n_columns <= 2;
    return is_split && (!info->has_header || options->header == KITH_HEADER_YES ||
                        info->n_columns == like->n_columns);
}

/* Tries the first step on the whole lines of `text`, and leaves no trace unless that is enough. */
static bool start_early(kith_file_reader *reader, kith_span text)
{
    kith_table *blank = reader->table;
    kith_source_fence(reader->source, kith_whole_rows_bytes(text, 0, true));
    kith_span row = {0};
    bool is_started = kith_table_copy_description(blank, 0, blank->info.source, &reader->table,
                                                  NULL) == KITH_OK &&
                      kith_text_start(reader, NULL) == KITH_OK &&
                      kith_source_peek(reader->source, 1, &row, NULL) == KITH_OK &&
                      row.n_bytes > 0 && is_expected(reader);
    /* Comments can open any format. */
    is_started = is_started && (reader->table->info.format != KITH_FORMAT_DELIMITED ||
                                (*text.start != '%' && *row.start != '#'));
    kith_source_unfence(reader->source, is_started);
    kith_table_free(is_started ? blank : reader->table);
    if (!is_started) {
        kith_arff_release(reader);
        reader->table = blank;
        reader->n_lines = 0;
    }
    return is_started;
}

static kith_status start_text(kith_table_stream *self, kith_error *error)
{
    for (kith_span text = {0};;) {
        kith_gathered how;
        KITH_TRY(kith_source_gather(self->reader.source, text.n_bytes + 1, START_BYTES,
                                    self->patience_ms, &text, &how, error));
        if (how != KITH_GATHERED_PAUSED)
            return kith_text_start(&self->reader, error);
        if (start_early(&self->reader, text))
            return KITH_OK;
    }
}

/* In Fortran's order no row is whole until the end. LIBSVM shows only then how wide it is, and
 * whether it counts from 0, unless a sparse training table says so. */
static bool must_be_whole(const kith_table_stream *self)
{
    const kith_file_reader *reader = &self->reader;
    const kith_table *like = reader->options.like;
    return self->part_bytes == SIZE_MAX || reader->array.is_first_axis_fastest ||
           (reader->table->info.is_sparse && !(like && like->info.is_sparse));
}

KITH_DEFINE_RELEASE(kith_table_stream)

kith_status kith_table_stream_open(const char *path, const kith_table_options *options,
                                   const kith_stream_options *pace, kith_table_stream **stream,
                                   kith_error *error)
{
    *stream = NULL;
    KITH_SCOPED(kith_table_stream_release) kith_table_stream *self = calloc(1, sizeof *self);
    if (!self)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", path);
    self->part_bytes = pace && pace->part_bytes ? pace->part_bytes : DEFAULT_PART_BYTES;
    self->patience_ms = pace && pace->patience_ms ? pace->patience_ms : DEFAULT_PATIENCE_MS;
    kith_file_reader *reader = &self->reader;
    KITH_TRY(kith_file_reader_open(path, options, KITH_BLOCK_BYTES, reader, error));
    reader->options.may_map = false;
    kith_source_limit_size(reader->source, false);
    KITH_TRY(kith_file_reader_start(reader, error));
    if (!reader->read_rows)
        KITH_TRY(start_text(self, error));
    kith_source_limit_size(reader->source, must_be_whole(self));
    self->n_array_rows = reader->table->info.n_rows;
    reader->table->info.has_more = true;
    *stream = kith_steal(&self);
    return KITH_OK;
}

void kith_table_stream_free(kith_table_stream *stream)
{
    if (!stream)
        return;
    kith_file_reader_close(&stream->reader);
    free(stream->reader.states);
    free(stream->saved_states);
    free(stream);
}

/* Free `*part` even after a failure. */
static kith_status read_part(kith_table_stream *self, bool has_more, kith_table **part,
                             kith_error *error)
{
    kith_file_reader *reader = &self->reader;
    kith_table *start = reader->table;
    KITH_TRY(kith_table_copy_description(start, 0, start->info.source, part, error));
    (*part)->info.has_more = has_more;
    reader->table = *part;
    reader->wants_more = false;
    kith_status status = reader->read_rows(reader, error);
    reader->table = start;
    return status;
}

static kith_status next_array_part(kith_table_stream *self, kith_table **part, kith_error *error)
{
    kith_table_info *start = &self->reader.table->info;
    size_t row_bytes = start->n_columns * self->reader.array.item_bytes;
    size_t n_rows = kith_min(kith_divide_up(self->part_bytes, row_bytes), self->n_array_rows);
    kith_span rows;
    kith_gathered how;
    KITH_TRY(kith_source_gather(self->reader.source, row_bytes, n_rows * row_bytes,
                                self->patience_ms, &rows, &how, error));
    start->n_rows = how == KITH_GATHERED_PAUSED ? rows.n_bytes / row_bytes : n_rows;
    self->n_array_rows -= start->n_rows;
    return read_part(self, self->n_array_rows > 0, part, error);
}

/* Without names, the width tells what the columns are, and empty ones at the right do not count. */
static kith_status check_width(kith_file_reader *reader, const kith_table *part, kith_error *error)
{
    const kith_table *like = reader->options.like;
    const kith_table_info *info = &part->info;
    if (info->format != KITH_FORMAT_DELIMITED ||
        (info->has_header && like && like->info.has_header))
        return KITH_OK;
    if (info->first_row == 0)
        reader->wants_more |= info->n_columns < reader->table->info.n_columns &&
                              !(like && info->n_columns == like->info.n_columns);
    else if (info->n_columns > reader->n_used_columns)
        return kith_fail_at(error, part, 0, info->n_columns - 1, KITH_CAUSE(0),
                            "the column was empty above, and so left out, but from here on it has "
                            "values: give it and the training file a header");
    return KITH_OK;
}

/* Leaves `*part` NULL, and all as it was, if it should have more rows and `can_wait` for them. */
static kith_status try_text_part(kith_table_stream *self, size_t n_bytes, bool has_more,
                                 bool can_wait, kith_table **part, kith_error *error)
{
    kith_file_reader *reader = &self->reader;
    size_t n_lines = reader->n_lines, n_columns = reader->table->info.n_columns;
    if (!reader->states && has_more && reader->table->info.format == KITH_FORMAT_DELIMITED) {
        reader->states = calloc(n_columns, sizeof *reader->states);
        self->saved_states = calloc(n_columns, sizeof *reader->states);
        if (!reader->states || !self->saved_states)
            return kith_table_fail_memory(reader->table, error);
    }
    if (reader->states)
        memcpy(self->saved_states, reader->states, n_columns * sizeof *reader->states);
    kith_source_fence(reader->source, n_bytes);
    kith_error problem;
    kith_status status = read_part(self, has_more, part, &problem);
    if (status == KITH_OK)
        status = check_width(reader, *part, &problem);
    bool is_kept = !(reader->wants_more && has_more && can_wait);
    kith_source_unfence(reader->source, is_kept);
    if (is_kept)
        return status ? kith_fail_because(error, status, problem.cause, "%s", problem.message)
                      : KITH_OK;
    if (reader->states)
        memcpy(reader->states, self->saved_states, n_columns * sizeof *reader->states);
    reader->n_lines = n_lines;
    kith_table_release(part);
    return KITH_OK;
}

static kith_status next_text_part(kith_table_stream *self, kith_table **part, kith_error *error)
{
    const kith_table_info *start = &self->reader.table->info;
    bool has_plain_quotes = start->has_plain_quotes || start->format != KITH_FORMAT_DELIMITED;
    size_t n_most = self->part_bytes;
    size_t max_waiting_bytes = kith_product(kith_max(n_most, START_BYTES), MAX_GROWTH);
    for (kith_span text = {0}; !*part;) {
        kith_gathered how;
        KITH_TRY(kith_source_gather(self->reader.source, text.n_bytes + 1, n_most,
                                    self->patience_ms, &text, &how, error));
        bool has_more = how != KITH_GATHERED_LAST;
        size_t n_bytes = has_more ? kith_whole_rows_bytes(text, start->delimiter, has_plain_quotes)
                                  : text.n_bytes;
        if (n_bytes == 0 && text.n_bytes >= (size_t)KITH_MAX_ROW_MIB << 20)
            n_bytes = text.n_bytes; /* for the reader to refuse */
        if (n_bytes > 0 || !has_more)
            KITH_TRY(try_text_part(self, n_bytes, has_more, text.n_bytes < max_waiting_bytes, part,
                                   error));
        n_most *= how == KITH_GATHERED_FULL ? 2 : 1;
    }
    return KITH_OK;
}

kith_status kith_table_stream_next(kith_table_stream *stream, kith_table **part, kith_error *error)
{
    *part = NULL;
    kith_table_info *start = &stream->reader.table->info;
    if (!start->has_more)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: it has no more parts", start->source);
    do {
        kith_table_release(part);
        kith_status status = must_be_whole(stream) ? read_part(stream, false, part, error)
                             : stream->reader.array.n_axes > 0
                                 ? next_array_part(stream, part, error)
                                 : next_text_part(stream, part, error);
        start->has_more = status == KITH_OK && (*part)->info.has_more;
        KITH_TRY(kith_table_finish(status, part));
        start->first_row += (*part)->info.n_rows;
        start->n_empty_rows = (*part)->info.n_empty_rows;
        stream->reader.n_used_columns = (*part)->info.n_columns;
    } while (start->has_more && (*part)->info.n_rows == 0);
    size_t size = kith_source_size(stream->reader.source);
    if (size > 0)
        (*part)->info.share_read =
            (double)kith_min(kith_source_position(stream->reader.source), size) / (double)size;
    return KITH_OK;
}
