/* Threads take turns to cut a block of whole rows from the source, and each then parses its block
 * while the others read. So reading and decompressing overlap with parsing, and the text in memory
 * is one block a thread. */
#include "base/memory.h"
#include "io/csv/dialect.h"
#include "io/csv/footer.h"
#include "io/csv/parser.h"
#include "io/csv/preamble.h"
#include "io/reader.h"
#include "table/infer/infer.h"
#include "table/levels.h"
#include "table/place.h"

typedef struct {
    kith_file_reader *reader;

    pthread_mutex_t mutex; /* guards the source, the table and all below */
    bool has_ended;

    /* The failure that comes first in the file, whichever thread meets it and when. */
    kith_status status;
    size_t failed_chunk;
    bool has_line; /* if so, the next three are as in kith_parser */
    size_t line, column;
    kith_error problem;
} csv_pipeline;

static bool claim_failure(csv_pipeline *self, kith_status status, size_t chunk)
{
    self->has_ended = true;
    if (self->status != KITH_OK && self->failed_chunk <= chunk)
        return false;
    self->status = status;
    self->failed_chunk = chunk;
    return true;
}

/* Shows the next whole rows, or nothing at the end. Only call it before any failure. */
static kith_status peek_rows(csv_pipeline *self, kith_span *rows)
{
    const kith_file_reader *reader = self->reader;
    const kith_table_info *info = &reader->table->info;
    kith_status status =
        kith_peek_whole_rows(reader->source, reader->block_bytes, info->delimiter,
                             info->has_plain_quotes, rows, &self->has_line, &self->problem);
    if (!self->has_line)
        return status;
    return kith_fail(&self->problem, KITH_ERR_DATA,
                     " starts a row of over %d MiB, the limit: look for an unclosed quote",
                     KITH_MAX_ROW_MIB);
}

/* Loads the parser with the next block and adds an empty chunk for it; NULL if there is none. */
static kith_chunk *take_block(csv_pipeline *self, kith_parser *parser)
{
    kith_table *table = self->reader->table;
    kith_span rows;
    kith_status status = peek_rows(self, &rows);
    if (status != KITH_OK) {
        claim_failure(self, status, table->n_chunks);
        return NULL;
    }
    self->has_ended = rows.n_bytes == 0;
    if (self->has_ended)
        return NULL;

    kith_chunk *chunk = kith_parser_load(parser, rows) ? kith_table_add_chunk(table) : NULL;
    if (!chunk)
        claim_failure(self, KITH_ERR_MEMORY, table->n_chunks);
    kith_source_skip(self->reader->source, rows.n_bytes);
    kith_file_reader_advance(self->reader);
    return chunk;
}

typedef struct {
    csv_pipeline *pipeline;
    kith_parser *parsers;
} parser_pool;

static void parse_blocks(void *context, size_t task, size_t worker)
{
    (void)worker;
    csv_pipeline *self = ((parser_pool *)context)->pipeline;
    kith_parser *parser = &((parser_pool *)context)->parsers[task];
    while (kith_job_continues(&self->reader->job)) {
        pthread_mutex_lock(&self->mutex);
        size_t index = self->reader->table->n_chunks;
        kith_chunk *chunk = self->has_ended ? NULL : take_block(self, parser);
        pthread_mutex_unlock(&self->mutex);
        if (!chunk)
            return;
        kith_status status = kith_parser_run(parser, chunk);
        if (status == KITH_OK)
            continue;
        pthread_mutex_lock(&self->mutex);
        if (claim_failure(self, status, index)) {
            self->has_line = true;
            self->line = parser->line;
            self->column = parser->column;
            self->problem = parser->problem;
        }
        pthread_mutex_unlock(&self->mutex);
    }
}

/* Gives the chunks their places in the file, and with that the failure, if there was one. */
static kith_status place_chunks(csv_pipeline *self, kith_error *error)
{
    kith_table *table = self->reader->table;
    size_t n_parsed = self->status == KITH_OK ? table->n_chunks : self->failed_chunk;
    size_t line = self->reader->n_lines + 1;
    for (size_t i = 0; i < n_parsed; i++) {
        table->chunks[i]->first_row = table->info.n_rows;
        table->chunks[i]->first_line = line;
        table->info.n_rows += table->chunks[i]->n_rows;
        line += table->chunks[i]->n_lines;
    }
    self->reader->n_lines = line - 1;
    if (self->status == KITH_ERR_MEMORY)
        return kith_table_fail_memory(table, error);
    if (self->status != KITH_OK && self->has_line)
        return kith_fail_because(error, self->status, self->problem.cause, "%s%s",
                                 kith_place_on_line(table, line + self->line, self->column).text,
                                 self->problem.message);
    if (self->status != KITH_OK)
        return kith_fail_because(error, self->status, self->problem.cause, "%s",
                                 self->problem.message);
    if (kith_table_is_empty(table))
        return kith_fail_because(error, KITH_ERR_DATA,
                                 KITH_CAUSE(.code = KITH_CODE_ONLY_HEADER,
                                            .setting = KITH_SETTING_HEADER, .suggestion = "no"),
                                 "%s: it has a header but no rows", table->info.source);
    return table->info.n_rows > KITH_MAX_ROWS ? kith_table_fail_rows(table, error) : KITH_OK;
}

static void merge_stats(const kith_file_reader *reader, const kith_parser *parsers,
                        size_t n_parsers, kith_cell_stats *stats)
{
    kith_table_info *info = &reader->table->info;
    size_t n_used = kith_max(reader->n_used_columns, 1);
    for (size_t column = 0; column < info->n_columns; column++) {
        for (size_t i = 0; i < n_parsers; i++)
            kith_cell_stats_merge(&stats[column], &parsers[i].stats[column]);
        const char *name = info->columns[column].name;
        if (stats[column].n_empty < info->n_rows || (name && *name))
            n_used = kith_max(n_used, column + 1);
    }
    /* Delimiters at the end of every line make no columns. */
    info->n_empty_columns += info->n_columns - n_used;
    info->n_columns = n_used;
    for (size_t i = 0; i < n_parsers; i++)
        info->n_empty_rows += parsers[i].n_empty_rows;
}

static kith_status parse_rows(csv_pipeline *self, kith_cell_stats *stats, kith_error *error)
{
    kith_file_reader *reader = self->reader;
    kith_table *table = reader->table;
    size_t n_blocks = kith_source_bound(reader->source) / reader->block_bytes + 1;
    size_t n_threads = kith_min(reader->job.run.n_threads, n_blocks);
    parser_pool all = {self, calloc(n_threads, sizeof *all.parsers)};
    if (!all.parsers)
        return kith_table_fail_memory(table, error);

    kith_status status = KITH_OK;
    for (size_t i = 0; i < n_threads && status == KITH_OK; i++)
        if (!kith_parser_start(&all.parsers[i], &table->info))
            status = kith_table_fail_memory(table, error);
    if (status == KITH_OK)
        status = kith_parallel_for(&reader->job, n_threads, n_threads, parse_blocks, &all)
                     ? place_chunks(self, error)
                     : kith_table_fail_cancelled(table, error);
    if (status == KITH_OK)
        merge_stats(reader, all.parsers, n_threads, stats);
    for (size_t i = 0; i < n_threads; i++)
        kith_parser_release(&all.parsers[i]);
    free(all.parsers);
    return status;
}

static kith_status read_table(kith_file_reader *reader, kith_error *error)
{
    csv_pipeline self = {
        .reader = reader, .column = KITH_WHOLE, .mutex = PTHREAD_MUTEX_INITIALIZER};
    kith_table *table = reader->table;
    kith_cell_stats *stats = kith_cell_stats_create(table->info.n_columns);
    kith_status status =
        stats ? parse_rows(&self, stats, error) : kith_table_fail_memory(table, error);
    pthread_mutex_destroy(&self.mutex);
    if (status == KITH_OK) {
        status =
            kith_infer_types(table, &reader->options, stats, reader->states, &reader->job, error);
        reader->wants_more = status == KITH_ERR_DATA;
    }
    free(stats);
    if (status == KITH_OK)
        status = kith_footer_remove(reader, error);
    if (status == KITH_OK)
        status = kith_levels_find(table, &reader->job, error);
    if (status == KITH_OK && table->info.first_row == 0)
        status = kith_preamble_check(table, reader->options.header, error);
    return status;
}

kith_status kith_csv_start(kith_file_reader *reader, kith_error *error)
{
    size_t first_line = 1;
    kith_status status =
        kith_dialect_read(reader->table, reader->source, &reader->options, &first_line, error);
    reader->n_lines = first_line - 1;
    reader->read_rows = read_table;
    return status;
}
