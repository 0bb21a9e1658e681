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
#include "table/limits.h"
#include "table/place.h"

typedef struct {
    kith_reading *reading;

    pthread_mutex_t mutex; /* guards the source, the table and all below */
    size_t chunk_capacity;
    bool has_ended;

    /* The failure that comes first in the file, whichever thread meets it and when. */
    kith_status status;
    size_t failed_chunk;
    bool has_line; /* if so, the next three are as in kith_parser */
    size_t line, column;
    kith_error problem;
} pipeline;

static bool claim_failure(pipeline *self, kith_status status, size_t chunk)
{
    self->has_ended = true;
    if (self->status != KITH_OK && self->failed_chunk <= chunk)
        return false;
    self->status = status;
    self->failed_chunk = chunk;
    return true;
}

/* Shows the next whole rows, or nothing at the end. Only call it before any failure. */
static kith_status peek_rows(pipeline *self, kith_span *rows)
{
    kith_status status =
        kith_text_peek_rows(self->reading, self->reading->table->info.has_plain_quotes, rows,
                            &self->has_line, &self->problem);
    if (!self->has_line)
        return status;
    return kith_fail(&self->problem, KITH_ERR_DATA,
                     " starts a row of over %d MiB, the limit: look for an unclosed quote",
                     KITH_MAX_ROW_MIB);
}

/* Loads the parser with the next block and adds an empty chunk for it; NULL if there is none. */
static kith_chunk *take_block(pipeline *self, kith_parser *parser)
{
    kith_table *table = self->reading->table;
    kith_span rows;
    kith_status status = peek_rows(self, &rows);
    if (status != KITH_OK) {
        claim_failure(self, status, table->n_chunks);
        return NULL;
    }
    self->has_ended = rows.n_bytes == 0;
    if (self->has_ended)
        return NULL;

    kith_chunk *chunk = NULL;
    if (kith_parser_load(parser, rows) &&
        kith_reserve((void *)&table->chunks, &self->chunk_capacity, table->n_chunks + 1,
                     sizeof(kith_chunk *)))
        chunk = calloc(1, sizeof *chunk);
    if (chunk)
        table->chunks[table->n_chunks++] = chunk;
    else
        claim_failure(self, KITH_ERR_MEMORY, table->n_chunks);
    kith_source_skip(self->reading->source, rows.n_bytes);
    kith_reading_advance(self->reading);
    return chunk;
}

typedef struct {
    pipeline *pipeline;
    kith_parser *parsers;
} crew;

static void parse_blocks(void *context, size_t task, size_t worker)
{
    (void)worker;
    pipeline *self = ((crew *)context)->pipeline;
    kith_parser *parser = &((crew *)context)->parsers[task];
    while (kith_job_continues(&self->reading->job)) {
        pthread_mutex_lock(&self->mutex);
        size_t index = self->reading->table->n_chunks;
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
static kith_status place_chunks(pipeline *self, kith_error *error)
{
    kith_table *table = self->reading->table;
    size_t n_parsed = self->status == KITH_OK ? table->n_chunks : self->failed_chunk;
    size_t line = self->reading->n_lines + 1;
    for (size_t i = 0; i < n_parsed; i++) {
        table->chunks[i]->first_row = table->info.n_rows;
        table->chunks[i]->first_line = line;
        table->info.n_rows += table->chunks[i]->n_rows;
        line += table->chunks[i]->n_lines;
    }
    self->reading->n_lines = line - 1;
    if (self->status == KITH_ERR_MEMORY)
        return kith_table_fail_memory(table, error);
    if (self->status != KITH_OK && self->has_line)
        return kith_fail(error, self->status, "%s%s",
                         kith_place_on_line(table, line + self->line, self->column).text,
                         self->problem.message);
    if (self->status != KITH_OK)
        return kith_fail(error, self->status, "%s", self->problem.message);
    if (kith_table_is_empty(table))
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: it has a header but no rows: if that line is a row, use --header no",
                         table->source);
    return table->info.n_rows > KITH_MAX_ROWS ? kith_table_fail_rows(table, error) : KITH_OK;
}

static void describe_columns(const kith_reading *reading, const kith_parser *parsers,
                             size_t n_parsers, kith_meaning *meanings)
{
    kith_table *table = reading->table;
    kith_table_info *info = &table->info;
    size_t n_used = kith_max(reading->n_used_columns, 1);
    for (size_t column = 0; column < info->n_columns; column++) {
        kith_tally total = {.type = KITH_UINT8};
        for (size_t i = 0; i < n_parsers; i++)
            kith_tally_merge(&total, &parsers[i].tallies[column]);
        kith_tally_describe(&total, info->n_rows, &table->columns[column]);
        meanings[column].has_styles = total.has_styles;
        const kith_column *facts = &table->columns[column];
        if (total.n_empty < info->n_rows || (facts->name && *facts->name))
            n_used = kith_max(n_used, column + 1);
    }
    /* Delimiters at the end of every line make no columns. */
    info->n_empty_columns += info->n_columns - n_used;
    while (info->n_columns > n_used)
        free((void *)table->columns[--info->n_columns].name);
    for (size_t i = 0; i < n_parsers; i++)
        info->n_empty_rows += parsers[i].n_empty_rows;
}

static kith_status parse_rows(pipeline *self, kith_meaning *meanings, kith_error *error)
{
    kith_reading *reading = self->reading;
    kith_table *table = reading->table;
    size_t n_blocks = kith_source_bound(reading->source) / reading->block_bytes + 1;
    size_t n_threads = kith_min(reading->job.run.n_threads, n_blocks);
    crew all = {self, calloc(n_threads, sizeof *all.parsers)};
    if (!all.parsers)
        return kith_table_fail_memory(table, error);

    kith_status status = KITH_OK;
    for (size_t i = 0; i < n_threads && status == KITH_OK; i++)
        if (!kith_parser_start(&all.parsers[i], &table->info))
            status = kith_table_fail_memory(table, error);
    if (status == KITH_OK)
        status = kith_parallel_for(&reading->job, n_threads, n_threads, parse_blocks, &all)
                     ? place_chunks(self, error)
                     : kith_table_fail_cancelled(table, error);
    if (status == KITH_OK)
        describe_columns(reading, all.parsers, n_threads, meanings);
    for (size_t i = 0; i < n_threads; i++)
        kith_parser_release(&all.parsers[i]);
    free(all.parsers);
    return status;
}

static kith_status read_table(kith_reading *reading, kith_error *error)
{
    pipeline self = {.reading = reading, .column = KITH_WHOLE, .mutex = PTHREAD_MUTEX_INITIALIZER};
    kith_meaning *meanings = calloc(reading->table->info.n_columns, sizeof *meanings);
    kith_status status = meanings ? parse_rows(&self, meanings, error)
                                  : kith_table_fail_memory(reading->table, error);
    pthread_mutex_destroy(&self.mutex);
    if (status == KITH_OK)
        status = kith_meanings_settle(reading, meanings, error);
    free(meanings);
    if (status == KITH_OK)
        status = kith_totals_remove(reading, error);
    if (status == KITH_OK)
        status = kith_levels_find(reading->table, &reading->job, error);
    if (status == KITH_OK && reading->table->info.first_row == 0)
        status = kith_titles_check(reading->table, reading->options.header, error);
    return status;
}

kith_status kith_delimited_start(kith_reading *reading, kith_error *error)
{
    size_t first_line = 1;
    kith_status status =
        kith_layout_read(reading->table, reading->source, &reading->options, &first_line, error);
    reading->n_lines = first_line - 1;
    reading->read_rows = read_table;
    return status;
}
