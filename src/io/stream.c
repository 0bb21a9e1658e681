/* A file in parts. Each is gathered in the source's buffer and fenced off, so that its format's
 * reader takes it for the rest of the file. If the reader says that later rows could change the
 * outcome, the part is given back, and read again with more. */
#include <kith/stream.h>

#include "base/memory.h"
#include "io/csv/scanner.h"
#include "table/infer/infer.h"
#include "table/infer/state.h"
#include "table/place.h"

enum {
    DEFAULT_PART_BYTES = 8 << 20,
    DEFAULT_PATIENCE_MS = 100,
    HEAD_BYTES = 2 << 20, /* more than the layout is judged by */
    MAX_GROWTH = 4,       /* of a part that waits for what settles it */
};

struct kith_table_stream {
    kith_reading reading; /* its table is the head: what the parts start from */
    size_t part_bytes;
    int patience_ms;
    kith_past *past, *next_past;
    size_t n_array_rows; /* that are still to come */
};

static bool is_array(const kith_table *table)
{
    return table->info.format == KITH_FORMAT_IDX || table->info.format == KITH_FORMAT_NPY;
}

/* Whether the training table bears out a layout that was found in only a few lines. */
static bool is_expected(const kith_reading *reading)
{
    const kith_table_options *options = &reading->options;
    const kith_table_info *info = &reading->table->info;
    if (info->format != KITH_FORMAT_DELIMITED)
        return true;
    if (!options->like || options->like->info.is_sparse)
        return options->delimiter && options->header != KITH_HEADER_AUTO;
    const kith_table_info *like = &options->like->info;
    if (info->has_header && like->has_header)
        return kith_tables_share_a_name(reading->table, options->like);
    bool is_split = options->delimiter || info->delimiter == like->delimiter ||
                    info->n_columns > 1 || like->n_columns <= 2;
    return is_split && (!info->has_header || options->header == KITH_HEADER_YES ||
                        info->n_columns == like->n_columns);
}

/* Tries the first step on the whole lines of `text`, and leaves no trace unless that is enough. */
static bool start_early(kith_reading *reading, kith_span text)
{
    kith_table *blank = reading->table;
    kith_source_fence(reading->source, kith_whole_rows_bytes(text, 0, true));
    kith_span row = {0};
    bool is_started = kith_table_copy_head(blank, &reading->table, NULL) == KITH_OK &&
                      kith_text_start(reading, NULL) == KITH_OK &&
                      kith_source_peek(reading->source, 1, &row, NULL) == KITH_OK &&
                      row.n_bytes > 0 && is_expected(reading);
    /* Comments can open any format. */
    is_started = is_started && (reading->table->info.format != KITH_FORMAT_DELIMITED ||
                                (*text.start != '%' && *row.start != '#'));
    kith_source_unfence(reading->source, is_started);
    kith_table_free(is_started ? blank : reading->table);
    if (!is_started) {
        kith_arff_forget(reading);
        reading->table = blank;
        reading->n_lines = 0;
    }
    return is_started;
}

static kith_status start_text(kith_table_stream *self, kith_error *error)
{
    for (kith_span text = {0};;) {
        kith_gathered how;
        kith_status status = kith_source_gather(self->reading.source, text.n_bytes + 1, HEAD_BYTES,
                                                self->patience_ms, &text, &how, error);
        if (status != KITH_OK)
            return status;
        if (how != KITH_GATHERED_PAUSED)
            return kith_text_start(&self->reading, error);
        if (start_early(&self->reading, text))
            return KITH_OK;
    }
}

/* In Fortran's order no row is whole until the end. LIBSVM shows only then how wide it is, and
 * whether it counts from 0, unless a sparse training table says so. */
static bool must_be_whole(const kith_table_stream *self)
{
    const kith_reading *reading = &self->reading;
    const kith_table *like = reading->options.like;
    return self->part_bytes == SIZE_MAX || reading->array.is_first_axis_fastest ||
           (reading->table->info.is_sparse && !(like && like->info.is_sparse));
}

kith_status kith_table_stream_open(const char *path, const kith_table_options *options,
                                   const kith_stream_options *pace, kith_table_stream **out,
                                   kith_error *error)
{
    kith_table_stream *self = *out = calloc(1, sizeof *self);
    if (!self)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", path);
    self->part_bytes = pace && pace->part_bytes ? pace->part_bytes : DEFAULT_PART_BYTES;
    self->patience_ms = pace && pace->patience_ms ? pace->patience_ms : DEFAULT_PATIENCE_MS;
    kith_reading *reading = &self->reading;
    kith_status status = kith_reading_open(path, options, KITH_BLOCK_BYTES, reading, error);
    reading->options.may_map = false;
    if (status == KITH_OK) {
        kith_source_limit_size(reading->source, false);
        status = kith_reading_start(reading, error);
    }
    if (status == KITH_OK && !reading->read_rows)
        status = start_text(self, error);
    if (status != KITH_OK) {
        kith_table_stream_free(self);
        *out = NULL;
        return status;
    }
    kith_source_limit_size(reading->source, must_be_whole(self));
    self->n_array_rows = reading->table->info.n_rows;
    reading->table->info.has_more = true;
    return KITH_OK;
}

void kith_table_stream_free(kith_table_stream *stream)
{
    if (!stream)
        return;
    kith_reading_close(&stream->reading);
    free(stream->past);
    free(stream->next_past);
    free(stream);
}

/* Free `*part` even after a failure. */
static kith_status read_part(kith_table_stream *self, bool has_more, kith_table **part,
                             kith_error *error)
{
    kith_reading *reading = &self->reading;
    kith_table *head = reading->table;
    kith_status status = kith_table_copy_head(head, part, error);
    if (status != KITH_OK)
        return status;
    (*part)->info.has_more = has_more;
    reading->table = *part;
    reading->wants_more = false;
    status = reading->read_rows(reading, error);
    reading->table = head;
    return status;
}

static kith_status next_array_part(kith_table_stream *self, kith_table **part, kith_error *error)
{
    kith_table_info *head = &self->reading.table->info;
    size_t row_bytes = head->n_columns * self->reading.array.item_bytes;
    size_t n_rows = kith_min(kith_divide_up(self->part_bytes, row_bytes), self->n_array_rows);
    kith_span rows;
    kith_gathered how;
    kith_status status = kith_source_gather(self->reading.source, row_bytes, n_rows * row_bytes,
                                            self->patience_ms, &rows, &how, error);
    if (status != KITH_OK)
        return status;
    head->n_rows = how == KITH_GATHERED_PAUSED ? rows.n_bytes / row_bytes : n_rows;
    self->n_array_rows -= head->n_rows;
    return read_part(self, self->n_array_rows > 0, part, error);
}

/* The reader works on a copy of the past, which counts only if the part is kept. */
static bool lend_past(kith_table_stream *self, bool has_more)
{
    const kith_table_info *head = &self->reading.table->info;
    if (head->format != KITH_FORMAT_DELIMITED || (!self->past && !has_more))
        return true;
    if (!self->past) {
        self->past = calloc(head->n_columns, sizeof *self->past);
        self->next_past = calloc(head->n_columns, sizeof *self->past);
    }
    if (!self->past || !self->next_past)
        return false;
    self->reading.past = memcpy(self->next_past, self->past, head->n_columns * sizeof *self->past);
    return true;
}

/* Without names, the width tells what the columns are, and empty ones at the right do not count. */
static kith_status check_width(kith_reading *reading, const kith_table *part, kith_error *error)
{
    const kith_table *like = reading->options.like;
    const kith_table_info *info = &part->info;
    if (info->format != KITH_FORMAT_DELIMITED ||
        (info->has_header && like && like->info.has_header))
        return KITH_OK;
    if (info->first_row == 0)
        reading->wants_more |= info->n_columns < reading->table->info.n_columns &&
                               !(like && info->n_columns == like->info.n_columns);
    else if (info->n_columns > reading->n_used_columns)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: the column was empty above, and so left out, but from here on it has "
                         "values: give it and the training file a header",
                         kith_place(part, 0, info->n_columns - 1).text);
    return KITH_OK;
}

/* Leaves `*part` NULL, and all as it was, if it should have more rows and `can_wait` for them. */
static kith_status try_text_part(kith_table_stream *self, size_t n_bytes, bool has_more,
                                 bool can_wait, kith_table **part, kith_error *error)
{
    kith_reading *reading = &self->reading;
    size_t n_lines = reading->n_lines;
    if (!lend_past(self, has_more))
        return kith_table_fail_memory(reading->table, error);
    kith_source_fence(reading->source, n_bytes);
    kith_error problem;
    kith_status status = read_part(self, has_more, part, &problem);
    if (status == KITH_OK)
        status = check_width(reading, *part, &problem);
    bool is_kept = !(reading->wants_more && has_more && can_wait);
    kith_source_unfence(reading->source, is_kept);
    if (is_kept) {
        self->next_past = self->past;
        self->past = reading->past;
        return status == KITH_OK ? KITH_OK : kith_fail(error, status, "%s", problem.message);
    }
    reading->n_lines = n_lines;
    kith_table_free(*part);
    *part = NULL;
    return KITH_OK;
}

static kith_status next_text_part(kith_table_stream *self, kith_table **part, kith_error *error)
{
    const kith_table_info *head = &self->reading.table->info;
    bool has_plain_quotes = head->has_plain_quotes || head->format != KITH_FORMAT_DELIMITED;
    size_t n_most = self->part_bytes;
    size_t max_waiting_bytes = kith_product(kith_max(n_most, HEAD_BYTES), MAX_GROWTH);
    kith_status status = KITH_OK;
    for (kith_span text = {0}; status == KITH_OK && !*part;) {
        kith_gathered how;
        status = kith_source_gather(self->reading.source, text.n_bytes + 1, n_most,
                                    self->patience_ms, &text, &how, error);
        if (status != KITH_OK)
            break;
        bool has_more = how != KITH_GATHERED_LAST;
        size_t n_bytes = has_more ? kith_whole_rows_bytes(text, head->delimiter, has_plain_quotes)
                                  : text.n_bytes;
        if (n_bytes == 0 && text.n_bytes >= (size_t)KITH_MAX_ROW_MIB << 20)
            n_bytes = text.n_bytes; /* for the reader to refuse */
        if (n_bytes > 0 || !has_more)
            status = try_text_part(self, n_bytes, has_more, text.n_bytes < max_waiting_bytes, part,
                                   error);
        n_most *= how == KITH_GATHERED_FULL ? 2 : 1;
    }
    return status;
}

kith_status kith_table_stream_next(kith_table_stream *stream, kith_table **part, kith_error *error)
{
    *part = NULL;
    kith_table_info *head = &stream->reading.table->info;
    if (!head->has_more)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: it has no more parts", head->source);
    kith_status status;
    do {
        kith_table_free(*part);
        *part = NULL;
        status = must_be_whole(stream)             ? read_part(stream, false, part, error)
                 : is_array(stream->reading.table) ? next_array_part(stream, part, error)
                                                   : next_text_part(stream, part, error);
        head->has_more = status == KITH_OK && (*part)->info.has_more;
        if (status != KITH_OK) {
            kith_table_free(*part);
            *part = NULL;
            return status;
        }
        head->first_row += (*part)->info.n_rows;
        head->n_empty_rows = (*part)->info.n_empty_rows;
        stream->reading.n_used_columns = (*part)->info.n_columns;
    } while (head->has_more && (*part)->info.n_rows == 0);
    return KITH_OK;
}

double kith_table_stream_share(const kith_table_stream *stream)
{
    size_t size = kith_source_size(stream->reading.source);
    return size ? (double)kith_source_position(stream->reading.source) / (double)size : 0;
}
