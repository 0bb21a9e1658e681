/* Threads take turns to cut a block of whole rows from the source, and each then parses its block
 * while the others read. So reading and decompressing overlap with parsing, and the text in memory
 * is one block a thread. */
#include "io/csv/csv.h"

#include "base/system/locks.h"

typedef struct {
    kith_file_reader *reader;
    kith_parser *parsers; /* of each thread */
    size_t n_parsers;

    kith_mutex mutex; /* guards the source, the table and all below */
    bool has_ended;

    /* The failure that comes first in the file, whichever thread meets it and when. */
    kith_status status;
    size_t failed_chunk;
    kith_parser *failed_parser;
} csv_pipeline;

static void release_pipeline(csv_pipeline *self)
{
    for (size_t i = 0; i < self->n_parsers; i++)
        kith_parser_release(&self->parsers[i]);
    free(self->parsers);
}

/* Loads the parser with the next block, if there is one, and adds an empty chunk for it. */
static kith_status take_block(kith_file_reader *reader, kith_parser *parser, kith_chunk **chunk)
{
    const kith_table_info *info = &reader->table->info;
    kith_span rows;
    bool is_too_long;
    parser->line = parser->column = KITH_WHOLE;
    KITH_TRY(kith_peek_whole_rows(reader->source, reader->block_bytes, info->delimiter,
                                  info->has_plain_quotes, &rows, &is_too_long, &parser->problem));
    parser->line = 0;
    if (is_too_long)
        return kith_fail(&parser->problem, KITH_ERR_DATA,
                         " starts a row of over %d MiB, the limit: look for an unclosed quote",
                         KITH_MAX_ROW_MIB);
    if (rows.n_bytes == 0)
        return KITH_OK;
    *chunk = kith_parser_load(parser, rows) ? kith_table_add_chunk(reader->table, 0, 0) : NULL;
    kith_source_skip(reader->source, rows.n_bytes);
    atomic_store(&reader->job.n_done, kith_source_position(reader->source));
    return *chunk ? KITH_OK : KITH_ERR_MEMORY;
}

static void parse_blocks(void *context, size_t task, size_t worker)
{
    (void)worker;
    csv_pipeline *self = context;
    kith_parser *parser = &self->parsers[task];
    kith_status status = KITH_OK;
    size_t index = 0;
    for (bool has_block = true; has_block && !status && kith_job_continues(&self->reader->job);) {
        kith_chunk *chunk = NULL;
        kith_lock(&self->mutex);
        index = self->reader->table->n_chunks;
        status = self->has_ended ? KITH_OK : take_block(self->reader, parser, &chunk);
        has_block = chunk != NULL;
        self->has_ended = !has_block;
        kith_unlock(&self->mutex);
        status = has_block ? kith_parser_run(parser, chunk) : status;
    }
    kith_lock(&self->mutex);
    self->has_ended = true;
    if (status && (!self->status || index < self->failed_chunk)) {
        self->status = status;
        self->failed_chunk = index;
        self->failed_parser = parser;
    }
    kith_unlock(&self->mutex);
}

/* Gives the chunks their places in the file, and with that the failure, if there was one. */
static kith_status place_chunks(csv_pipeline *self, kith_error *error)
{
    kith_file_reader *reader = self->reader;
    kith_table *table = reader->table;
    for (size_t i = 0; i < (self->status ? self->failed_chunk : table->n_chunks); i++) {
        table->chunks[i]->first_row = table->info.n_rows;
        table->chunks[i]->first_line = reader->n_lines + 1;
        table->info.n_rows += table->chunks[i]->n_rows;
        reader->n_lines += table->chunks[i]->n_lines;
    }
    if (self->status == KITH_ERR_MEMORY)
        return kith_table_fail_memory(table, error);
    if (self->status) {
        kith_parser *parser = self->failed_parser;
        if (parser->line != KITH_WHOLE)
            kith_error_add_line(&parser->problem, table, reader->n_lines + 1 + parser->line,
                                parser->column);
        return kith_fail_because(error, self->status, parser->problem.cause, "%s",
                                 parser->problem.message);
    }
    const kith_cause cause = {KITH_CODE_ONLY_HEADER, .setting = KITH_SETTING_HEADER, "no"};
    if (kith_table_is_empty(table))
        return kith_fail_because(error, KITH_ERR_DATA, cause, "%s: it has a header but no rows",
                                 table->info.source);
    return table->info.n_rows > KITH_MAX_ROWS ? kith_table_fail_rows(table, error) : KITH_OK;
}

/* Gives the stats of each column, for the caller to free. */
static kith_status parse_rows(kith_file_reader *reader, kith_cell_stats **stats, kith_error *error)
{
    kith_table *table = reader->table;
    size_t n_blocks = kith_source_bound(reader->source) / reader->block_bytes + 1;
    size_t n_threads = kith_min(reader->job.run.n_threads, n_blocks);
    KITH_SCOPED(release_pipeline)
    csv_pipeline self = {reader, calloc(n_threads, sizeof(kith_parser)), .mutex = KITH_MUTEX_INIT};
    do {
        if (!self.parsers || !kith_parser_start(&self.parsers[self.n_parsers++], &table->info))
            return kith_table_fail_memory(table, error);
    } while (self.n_parsers < n_threads);
    if (!kith_parallel_for(&reader->job, n_threads, n_threads, parse_blocks, &self))
        return kith_table_explain(table, KITH_ERR_CANCELLED, error);
    KITH_TRY(place_chunks(&self, error));

    *stats = kith_steal(&self.parsers[0].stats);
    for (size_t i = 0; i < n_threads; i++) {
        table->info.n_empty_rows += self.parsers[i].n_empty_rows;
        for (size_t column = 0; i > 0 && column < table->info.n_columns; column++)
            kith_cell_stats_merge(&(*stats)[column], &self.parsers[i].stats[column]);
    }
    return KITH_OK;
}

/* Delimiters at the end of every line make no columns. */
static void drop_empty_columns(kith_file_reader *reader, const kith_cell_stats *stats)
{
    kith_table_info *info = &reader->table->info;
    for (size_t last = info->n_columns - 1; last > 0 && last >= reader->n_used_columns; last--) {
        const char *name = info->columns[last].name;
        if (stats[last].n_empty < info->n_rows || (name && *name))
            return;
        info->n_columns--;
        info->n_empty_columns++;
    }
}

static kith_status read_rows(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    KITH_SCOPED_BLOCK kith_cell_stats *stats = NULL;
    KITH_TRY(parse_rows(reader, &stats, error));
    drop_empty_columns(reader, stats);
    kith_status status =
        kith_infer_types(table, &reader->options, stats, reader->states, &reader->job, error);
    reader->wants_more = status == KITH_ERR_DATA;
    KITH_TRY(status);
    KITH_TRY(kith_footer_remove(reader, error));
    KITH_TRY(kith_table_find_levels(table, &reader->job, error));
    return table->info.first_row ? KITH_OK
                                 : kith_preamble_check(table, reader->options.header, error);
}

kith_status kith_csv_start(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_file_reader_keep_text(reader, error));
    reader->read_rows = read_rows;
    return kith_dialect_read(reader, error);
}
