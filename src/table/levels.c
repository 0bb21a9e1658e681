#include "table/levels.h"

#include "base/memory.h"
#include "base/random.h"

enum { MIN_BUCKETS = 16, NANOSECONDS_PER_CELL = 30 };

typedef struct {
    uint32_t hash;
    int32_t code; /* -1 in a free bucket */
} bucket;

/* Distinct strings, numbered in order of arrival, in a hash table that is at most half full. */
typedef struct {
    bucket *buckets;
    size_t n_buckets;
    size_t *offsets; /* of each level, in `texts` */
    size_t n_levels, level_capacity;
    char *texts;
    size_t n_text_bytes, text_capacity;
} dictionary;

static uint32_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return (uint32_t)kith_mix(hash);
}

static bool grow(dictionary *self)
{
    size_t n_buckets = kith_max(2 * self->n_buckets, MIN_BUCKETS);
    bucket *buckets = kith_allocate(n_buckets, sizeof *buckets);
    if (!buckets)
        return false;
    memset(buckets, -1, n_buckets * sizeof *buckets);
    for (size_t old = 0; old < self->n_buckets; old++) {
        if (self->buckets[old].code < 0)
            continue;
        size_t i = self->buckets[old].hash & (n_buckets - 1);
        while (buckets[i].code >= 0)
            i = (i + 1) & (n_buckets - 1);
        buckets[i] = self->buckets[old];
    }
    free(self->buckets);
    self->buckets = buckets;
    self->n_buckets = n_buckets;
    return true;
}

static bool encode(dictionary *self, const char *text, int32_t *code)
{
    if (2 * self->n_levels >= self->n_buckets && !grow(self))
        return false;
    uint32_t hash = hash_text(text);
    size_t mask = self->n_buckets - 1, i = hash & mask;
    for (; self->n_levels > 0 && self->buckets[i].code >= 0; i = (i + 1) & mask) {
        *code = self->buckets[i].code;
        if (self->buckets[i].hash == hash && strcmp(self->texts + self->offsets[*code], text) == 0)
            return true;
    }
    size_t n_bytes = strlen(text) + 1;
    if (!kith_reserve(&self->offsets, &self->level_capacity, self->n_levels + 1, sizeof(size_t)) ||
        !kith_reserve(&self->texts, &self->text_capacity, self->n_text_bytes + n_bytes, 1))
        return false;
    *code = (int32_t)self->n_levels;
    self->buckets[i] = (bucket){hash, *code};
    self->offsets[self->n_levels++] = self->n_text_bytes;
    memcpy(self->texts + self->n_text_bytes, text, n_bytes);
    self->n_text_bytes += n_bytes;
    return true;
}

/* The pointers, then their strings, in one allocation. */
static const char **list_levels(const dictionary *self)
{
    const char **levels = kith_allocate(self->n_levels * sizeof *levels + self->n_text_bytes, 1);
    if (!levels || !self->texts)
        return levels;
    const char *texts = memcpy((void *)(levels + self->n_levels), self->texts, self->n_text_bytes);
    for (size_t i = 0; i < self->n_levels; i++)
        levels[i] = texts + self->offsets[i];
    return levels;
}

static bool encode_chunk(dictionary *self, const kith_chunk *chunk, size_t column, int32_t *codes)
{
    char buffer[KITH_CELL_BYTES];
    for (size_t row = 0; row < chunk->n_rows; row++) {
        if (kith_chunk_cell(chunk, row, column).style >= KITH_STYLE_MISSING)
            codes[row] = -1;
        else if (!encode(self, kith_chunk_text(chunk, row, column, buffer), &codes[row]))
            return false;
    }
    return true;
}

static void encode_column(void *context, size_t column, size_t worker)
{
    (void)worker;
    kith_table *table = context;
    kith_column *facts = &table->columns[column];
    if (!facts->is_text)
        return;
    int32_t *codes = kith_allocate(table->info.n_rows, sizeof *codes);
    dictionary words = {0};
    bool has_memory = codes != NULL;
    for (size_t i = 0; i < table->n_chunks && has_memory; i++)
        has_memory =
            encode_chunk(&words, table->chunks[i], column, codes + table->chunks[i]->first_row);
    free(words.buckets);
    facts->codes = codes;
    facts->levels = has_memory ? list_levels(&words) : NULL;
    facts->n_levels = words.n_levels;
    free(words.offsets);
    free(words.texts);
}

kith_status kith_levels_find(kith_table *table, kith_job *job, kith_error *error)
{
    size_t n_columns = table->info.n_columns, n_text = 0;
    for (size_t column = 0; column < n_columns; column++)
        n_text += table->columns[column].is_text;
    size_t n_threads =
        kith_job_threads(job, NANOSECONDS_PER_CELL * (double)(n_text * table->info.n_rows));
    if (!kith_parallel_for(job, kith_min(n_threads, n_text), n_columns, encode_column, table))
        return kith_table_fail_cancelled(table, error);
    for (size_t column = 0; column < n_columns; column++)
        if (table->columns[column].is_text && !table->columns[column].levels)
            return kith_table_fail_memory(table, error);
    return KITH_OK;
}
