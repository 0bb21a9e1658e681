/* Feature columns to a matrix. Numbers keep their type, and categories become codes. */
#include "base/matrix.h"
#include "base/memory.h"
#include "model/columns.h"
#include "model/dataset.h"
#include "table/wording.h"

#include <string.h>

typedef struct {
    const kith_vocabulary *known;
    kith_vocabulary *fresh;
    size_t n_known;
} encoder;

/* What became of one level of a text column, which is looked up only once. */
typedef struct {
    size_t n_rows;
    int32_t code;
} level_use;

/* -1 if there is no memory. */
static int32_t encode_cell(encoder *e, const char *text)
{
    char *key = kith_value_key(text);
    if (!key)
        return -1;
    int32_t code = e->known ? kith_vocabulary_find(e->known, key) : -1;
    bool is_known = code >= 0;
    if (!is_known)
        code = kith_vocabulary_add(e->fresh, key, text);
    free(key);
    if (code < 0)
        return -1;
    return is_known ? code : (int32_t)e->n_known + code;
}

/* A word is shown in its commonest spelling, so that one odd cell does not rename a class. */
static bool choose_spellings(const encoder *e, const kith_column *about, const level_use *uses)
{
    size_t *most_rows = kith_allocate_zeroed(e->fresh->n_words, sizeof *most_rows);
    bool ok = most_rows != NULL;
    for (size_t level = 0; ok && level < about->n_levels; level++) {
        size_t word = (size_t)uses[level].code - e->n_known;
        if (word >= e->fresh->n_words || uses[level].n_rows <= most_rows[word])
            continue;
        most_rows[word] = uses[level].n_rows;
        free(e->fresh->words[word].spelling);
        e->fresh->words[word].spelling = strdup(about->levels[level]);
        ok = e->fresh->words[word].spelling != NULL;
    }
    free(most_rows);
    return ok;
}

static void note_respelled(kith_dataset *dataset, const kith_table *table, size_t column,
                           const encoder *e, const level_use *uses)
{
    const kith_column *about = kith_column_at(table, column);
    kith_list respelled = {0};
    for (size_t level = 0; level < about->n_levels; level++) {
        const char *text = about->levels[level];
        size_t code = (size_t)uses[level].code;
        if (uses[level].n_rows == 0 || kith_is_decimal(text))
            continue;
        const kith_word *word = e->known && code < e->n_known ? &e->known->words[code]
                                                              : &e->fresh->words[code - e->n_known];
        if (strcmp(word->spelling, text) != 0)
            kith_list_add(&respelled, kith_quote(text));
    }
    if (respelled.n_items)
        kith_dataset_note(dataset, KITH_WARNING,
                          "%s: matched regardless of case, spacing and a final dot: %s",
                          kith_place(table, KITH_WHOLE, column).text, respelled.phrase.text);
}

static void note_unseen(kith_dataset *dataset, const kith_table *table, size_t column,
                        const encoder *e, const int32_t *codes)
{
    size_t n_rows = 0;
    for (size_t i = 0; i < dataset->n_rows; i++)
        n_rows += (size_t)codes[i] >= e->n_known;
    kith_list unseen = {0};
    for (size_t i = 0; i < e->fresh->n_words; i++)
        kith_list_add(&unseen, kith_quote(e->fresh->words[i].spelling));
    bool is_label = e->fresh == &dataset->labels;
    kith_dataset_note(
        dataset, KITH_WARNING, "%s: %zu row%s with a %s that no training row has%s: %s",
        kith_place(table, KITH_WHOLE, column).text, n_rows, kith_plural(n_rows),
        is_label ? "label" : "category", is_label ? ", scored as wrong" : "", unseen.phrase.text);
}

kith_status kith_dataset_encode_column(kith_dataset *dataset, const kith_table *table,
                                       size_t column, const kith_vocabulary *known,
                                       kith_vocabulary *fresh, int32_t *codes, kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    level_use *uses = kith_allocate_zeroed(about->n_levels, sizeof *uses);
    encoder e = {.known = known, .fresh = fresh, .n_known = known ? known->n_words : 0};
    bool ok = uses != NULL;
    for (size_t i = 0; ok && i < dataset->n_rows; i++) {
        size_t row = kith_dataset_table_row(dataset, i);
        char buffer[KITH_CELL_BYTES];
        if (kith_cell_is_missing(table, row, column)) {
            codes[i] = encode_cell(&e, "");
        } else if (about->is_text) {
            int32_t level = about->codes[row];
            if (uses[level].n_rows++ == 0)
                uses[level].code = encode_cell(&e, about->levels[level]);
            codes[i] = uses[level].code;
        } else {
            codes[i] = encode_cell(&e, kith_table_text(table, row, column, buffer));
        }
        ok = codes[i] >= 0;
    }
    ok = ok && choose_spellings(&e, about, uses);
    if (ok)
        note_respelled(dataset, table, column, &e, uses);
    free(uses);
    if (!ok)
        return kith_dataset_no_memory(dataset, error);
    if (known && fresh->n_words)
        note_unseen(dataset, table, column, &e, codes);
    return KITH_OK;
}

/* Writes each category's codes, one column after the other. */
static kith_status encode_categories(kith_dataset *dataset, int32_t *codes, kith_error *error)
{
    for (size_t i = 0; i < dataset->n_features; i++) {
        kith_feature *feature = &dataset->features[i];
        if (!feature->is_category)
            continue;
        const kith_vocabulary *known =
            dataset->training ? &dataset->training->features[i].levels : NULL;
        kith_status status = kith_dataset_encode_column(dataset, dataset->table, feature->column,
                                                        known, &feature->levels, codes, error);
        if (status)
            return status;
        codes += dataset->n_rows;
    }
    return KITH_OK;
}

static kith_type type_for_codes(const int32_t *codes, size_t n)
{
    int32_t largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = codes[i] > largest ? codes[i] : largest;
    return largest <= UINT8_MAX ? KITH_UINT8 : largest <= 1 << 24 ? KITH_FLOAT32 : KITH_FLOAT64;
}

/* Replaces the matrix of the numbers alone by one with the categories in their places. */
static kith_status merge_codes(kith_dataset *dataset, const int32_t *codes, size_t n_codes,
                               kith_error *error)
{
    const kith_matrix numbers = dataset->matrix;
    size_t n_rows = dataset->n_rows, width = dataset->n_features;
    kith_type type = kith_type_wider(numbers.type, type_for_codes(codes, n_codes));
    void *values = kith_allocate(kith_product(n_rows, width), kith_type_size(type));
    if (!values)
        return kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0, n_numbers = 0; i < width; i++) {
            double value =
                dataset->features[i].is_category
                    ? codes[(i - n_numbers) * n_rows + row]
                    : kith_value_get(kith_matrix_row(&numbers, row), numbers.type, n_numbers++);
            kith_value_set(values, type, row * width + i, value);
        }
    free(dataset->storage);
    dataset->storage = values;
    dataset->matrix =
        (kith_matrix){.values = values, .type = type, .n_rows = n_rows, .n_columns = width};
    return KITH_OK;
}

static kith_status add_categories(kith_dataset *dataset, size_t n_categories, kith_error *error)
{
    size_t n_codes = kith_product(n_categories, dataset->n_rows);
    int32_t *codes = kith_allocate_zeroed(n_codes, sizeof *codes);
    if (!codes)
        return kith_dataset_no_memory(dataset, error);
    kith_status status = encode_categories(dataset, codes, error);
    if (!status)
        status = merge_codes(dataset, codes, n_codes, error);
    free(codes);
    return status;
}

static kith_status check_degrees(const kith_dataset *dataset, kith_error *error)
{
    /* Longitudes are also published from 0 to 360. */
    static const struct {
        const char *name;
        double low, high;
    } axes[] = {{"latitude", -90, 90}, {"longitude", -180, 360}};
    for (size_t row = 0; row < dataset->n_rows; row++)
        for (size_t i = 0; i < 2; i++) {
            double degrees =
                kith_value_get(kith_matrix_row(&dataset->matrix, row), dataset->matrix.type, i);
            if (degrees < axes[i].low || degrees > axes[i].high)
                return kith_fail(error, KITH_ERR_DATA,
                                 "%s: %.10g is no %s, which is from %g to %g degrees",
                                 kith_place(dataset->table, kith_dataset_table_row(dataset, row),
                                            dataset->features[i].column)
                                     .text,
                                 degrees, axes[i].name, axes[i].low, axes[i].high);
        }
    return KITH_OK;
}

kith_status kith_dataset_encode_features(kith_dataset *dataset, kith_error *error)
{
    size_t *columns = kith_allocate(dataset->n_features, sizeof *columns);
    if (!columns)
        return kith_dataset_no_memory(dataset, error);
    kith_selection numbers = {.rows = dataset->rows, .n_rows = dataset->n_rows, .columns = columns};
    for (size_t i = 0; i < dataset->n_features; i++)
        if (!dataset->features[i].is_category)
            columns[numbers.n_columns++] = dataset->features[i].column;

    kith_status status = KITH_OK;
    dataset->matrix.type = KITH_UINT8;
    if (numbers.n_columns)
        status = kith_table_matrix(dataset->table, &numbers, NULL, &dataset->matrix,
                                   &dataset->storage, error);
    free(columns);
    if (!status && numbers.n_columns < dataset->n_features)
        status = add_categories(dataset, dataset->n_features - numbers.n_columns, error);
    return !status && dataset->coordinates ? check_degrees(dataset, error) : status;
}
