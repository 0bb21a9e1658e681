/* Text features to TF-IDF vectors. A word weighs 1 + ln(its count in the text), times
 * 1 + ln((1 + rows) / (1 + rows that have it)), and each text's vector has length 1. */
#include <math.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "base/select.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"

/* Longer texts share enough whole words, and their n-grams would only slow the search. */
enum { MAX_MEAN_BYTES_FOR_NGRAMS = 200 };

typedef struct {
    const kith_schema *schema;
    const kith_rows *rows;
    kith_writer codes;            /* of one text */
    kith_writer columns, weights; /* of all vectors */
} text_encoder;

static void end_encoder(text_encoder *self)
{
    free(self->codes.bytes);
    free(self->columns.bytes);
    free(self->weights.bytes);
}

static const char *text_of(const kith_rows *rows, size_t row, size_t feature,
                           char buffer[KITH_CELL_BYTES])
{
    const kith_column_map *map = &rows->columns;
    row = kith_rows_table_row(rows, row);
    return kith_cell_is_missing(map->table, row, map->features[feature])
               ? ""
               : kith_table_text(map->table, row, map->features[feature], buffer);
}

/* Gives the codes of a text's words, in ascending order. */
static const int32_t *split(text_encoder *self, kith_vocabulary *vocabulary, size_t row,
                            size_t feature, bool learns, size_t *n_codes)
{
    char buffer[KITH_CELL_BYTES];
    self->codes.n_bytes = 0;
    kith_vocabulary_split(vocabulary, feature, text_of(self->rows, row, feature, buffer), learns,
                          &self->codes);
    *n_codes = self->codes.bytes ? self->codes.n_bytes / sizeof(int32_t) : 0;
    if (*n_codes)
        qsort(self->codes.bytes, *n_codes, sizeof(int32_t), kith_compare_int32);
    return (const int32_t *)(void *)self->codes.bytes;
}

static bool wants_ngrams(const text_encoder *self)
{
    if (!kith_schema_is_of_texts(self->schema))
        return false;
    const kith_rows *rows = self->rows;
    size_t n_bytes = 0;
    char buffer[KITH_CELL_BYTES];
    for (size_t row = 0; row < rows->matrix.n_rows; row++)
        for (size_t feature = 0; feature < self->schema->n_features; feature++)
            n_bytes += strlen(text_of(rows, row, feature, buffer));
    return n_bytes <= MAX_MEAN_BYTES_FOR_NGRAMS * rows->matrix.n_rows;
}

/* Adds a feature's words. For now their idfs count the rows that have them. */
static bool count_words(text_encoder *self, size_t feature, kith_vocabulary *vocabulary,
                        size_t *capacity)
{
    for (size_t row = 0, n_codes; row < self->rows->matrix.n_rows; row++) {
        const size_t n_before = vocabulary->words.n_keys;
        const int32_t *codes = split(self, vocabulary, row, feature, true, &n_codes);
        if (self->codes.failed ||
            !kith_reserve(&vocabulary->idfs, capacity, vocabulary->words.n_keys + 1, sizeof(float)))
            return false;
        for (size_t code = n_before; code < vocabulary->words.n_keys; code++)
            vocabulary->idfs[code] = 0;
        for (size_t i = 0; i < n_codes; i++)
            vocabulary->idfs[codes[i]] += i == 0 || codes[i] != codes[i - 1];
    }
    return true;
}

static bool learn_words(text_encoder *self, kith_vocabulary *vocabulary)
{
    const size_t n_features = self->schema->n_features;
    kith_vocabulary_release(vocabulary);
    vocabulary->has_ngrams = wants_ngrams(self);
    if (!(vocabulary->starts = kith_allocate_zeroed(n_features + 1, sizeof(size_t))))
        return false;
    for (size_t feature = 0, capacity = 0; feature < n_features; feature++) {
        if (kith_schema_is_text(self->schema, feature) &&
            !count_words(self, feature, vocabulary, &capacity))
            return false;
        vocabulary->starts[feature + 1] = vocabulary->words.n_keys;
    }
    const double n_rows = (double)self->rows->matrix.n_rows;
    for (size_t code = 0; code < vocabulary->words.n_keys; code++)
        vocabulary->idfs[code] = (float)(1 + kith_log((1 + n_rows) / (1 + vocabulary->idfs[code])));
    return true;
}

static void append_vector(text_encoder *self, size_t row, size_t feature)
{
    kith_vocabulary vocabulary = self->schema->vocabulary; /* which stays as it is */
    size_t n_codes, first = self->weights.n_bytes / sizeof(float);
    const int32_t *codes = split(self, &vocabulary, row, feature, false, &n_codes);
    double length_sq = 0;
    for (size_t start = 0, end = 0; start < n_codes; start = end) {
        while (end < n_codes && codes[end] == codes[start])
            end++;
        const double count = end - start > 1 ? 1 + kith_log((double)(end - start)) : 1;
        const float weight = (float)(count * vocabulary.idfs[codes[start]]);
        kith_write_bytes(&self->columns, &codes[start], sizeof *codes);
        kith_write_bytes(&self->weights, &weight, sizeof weight);
        length_sq += (double)weight * weight;
    }
    float *weights = (float *)(void *)self->weights.bytes;
    for (size_t i = first; weights && i < self->weights.n_bytes / sizeof(float); i++)
        weights[i] = (float)(weights[i] / sqrt(length_sq));
}

kith_status kith_texts_encode(const kith_schema *schema, kith_vocabulary *learned, kith_rows *rows,
                              kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED(end_encoder) text_encoder self = {schema, .rows = rows};
    int64_t *starts = kith_arena_zeroed(&rows->memory, n_rows + 1, sizeof *starts);
    if (!starts || (learned && !learn_words(&self, learned)))
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t feature = 0; feature < schema->n_features; feature++)
            if (kith_schema_is_text(schema, feature))
                append_vector(&self, row, feature);
        starts[row + 1] = (int64_t)(self.weights.n_bytes / sizeof(float));
    }
    /* Texts may have no words at all, but a matrix has a column and its arrays. */
    kith_writer_extend(&self.columns, 1);
    kith_writer_extend(&self.weights, 1);
    const bool failed = self.codes.failed || self.columns.failed || self.weights.failed;
    rows->vocabulary = &schema->vocabulary;
    rows->words =
        (kith_matrix){.values = kith_arena_adopt(&rows->memory, kith_steal(&self.weights.bytes)),
                      .type = KITH_FLOAT32,
                      .n_rows = n_rows,
                      .n_columns = kith_max(schema->vocabulary.words.n_keys, 1),
                      .row_starts = starts,
                      .columns = kith_arena_adopt(&rows->memory, kith_steal(&self.columns.bytes))};
    return failed || rows->memory.failed ? kith_rows_fail_memory(rows, error) : KITH_OK;
}
