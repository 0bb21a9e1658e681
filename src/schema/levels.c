/* Labels, categories and groups to codes, under which spellings of one word are one. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"
#include "table/place.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const kith_vocabulary *known;
    kith_vocabulary *fresh;
    size_t n_known;
    kith_oddities *oddities;
} encoder;

/* What became of one level of a text column, which is looked up only once. */
typedef struct {
    size_t n_rows;
    int32_t code;
} level_use;

/* -1 if there is no memory. */
static int32_t encode_cell(encoder *e, const char *text, const char *meaning)
{
    char *key = kith_value_key(meaning);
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

/* A number that is written with a decimal comma or in groups, or as a date, counts by its value. */
static int32_t encode_number(encoder *e, const kith_table *table, size_t row, size_t column)
{
    char buffer[KITH_CELL_BYTES], plain[KITH_CELL_BYTES];
    const char *text = kith_table_text(table, row, column, buffer);
    if (kith_is_decimal(text) && !kith_column_at(table, column)->has_thousands)
        return encode_cell(e, text, text);
    snprintf(plain, sizeof plain, "%.14e", kith_table_number(table, row, column));
    /* The host's locale may have written another mark. */
    char *point = plain + strspn(plain, "-") + 1, *decimals = strchr(plain, 'e') - 14;
    *point = '.';
    memmove(point + 1, decimals, strlen(decimals) + 1);
    return encode_cell(e, text, plain);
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

/* These return false if there is no memory. One word more than a list shows makes it end in "...".
 */
static bool remember(kith_vocabulary *words, const char *key, const char *spelling)
{
    return words->n_words > KITH_LIST_ITEMS || kith_vocabulary_add(words, key, spelling) >= 0;
}

static kith_phrase list_words(const kith_vocabulary *words)
{
    kith_list list = {0};
    for (size_t i = 0; i < words->n_words; i++)
        kith_list_add(&list, kith_quote(words->words[i].spelling));
    return list.phrase;
}

static bool note_respelled(kith_dataset *dataset, const kith_table *table, size_t column,
                           const encoder *e, const level_use *uses)
{
    const kith_column *about = kith_column_at(table, column);
    kith_vocabulary *respelled = &e->oddities->respelled;
    for (size_t level = 0; level < about->n_levels; level++) {
        const char *text = about->levels[level];
        size_t code = (size_t)uses[level].code;
        if (uses[level].n_rows == 0 || kith_is_decimal(text))
            continue;
        const kith_word *word = e->known && code < e->n_known ? &e->known->words[code]
                                                              : &e->fresh->words[code - e->n_known];
        if (strcmp(word->spelling, text) != 0 && !remember(respelled, text, text))
            return false;
    }
    if (respelled->n_words)
        kith_dataset_note(dataset, KITH_WARNING,
                          "%s: matched regardless of case, spacing and a final dot: %s",
                          kith_place(table, KITH_WHOLE, column).text, list_words(respelled).text);
    return true;
}

static bool note_unseen(kith_dataset *dataset, const kith_table *table, size_t column,
                        const encoder *e, const int32_t *codes)
{
    kith_oddities *seen = e->oddities;
    for (size_t i = 0; i < dataset->n_rows; i++)
        seen->n_unseen_rows += (size_t)codes[i] >= e->n_known;
    for (size_t i = 0; i < e->fresh->n_words; i++)
        if (!remember(&seen->unseen, e->fresh->words[i].key, e->fresh->words[i].spelling))
            return false;
    size_t n_rows = seen->n_unseen_rows;
    if (n_rows == 0)
        return true;
    bool is_label = e->fresh == &dataset->labels;
    kith_dataset_note(dataset, KITH_WARNING,
                      "%s: %zu row%s with a %s that no training row has%s: %s",
                      kith_place(table, KITH_WHOLE, column).text, n_rows, kith_plural(n_rows),
                      is_label ? "label" : "category",
                      is_label && !dataset->is_addition ? ", scored as wrong" : "",
                      list_words(&seen->unseen).text);
    return true;
}

static kith_status encode_column(kith_dataset *dataset, const kith_table *table, size_t column,
                                 encoder e, int32_t *codes, kith_error *error)
{
    const kith_column *about = kith_column_at(table, column);
    level_use *uses = kith_allocate_zeroed(about->n_levels, sizeof *uses);
    e.n_known = e.known ? e.known->n_words : 0;
    bool ok = uses != NULL;
    for (size_t i = 0; ok && i < dataset->n_rows; i++) {
        size_t row = kith_dataset_table_row(dataset, i);
        if (kith_cell_is_missing(table, row, column)) {
            codes[i] = encode_cell(&e, "", "");
        } else if (about->is_text) {
            int32_t level = about->codes[row];
            if (uses[level].n_rows++ == 0)
                uses[level].code = encode_cell(&e, about->levels[level], about->levels[level]);
            codes[i] = uses[level].code;
        } else {
            codes[i] = encode_number(&e, table, row, column);
        }
        ok = codes[i] >= 0;
    }
    ok = ok && choose_spellings(&e, about, uses) &&
         note_respelled(dataset, table, column, &e, uses) &&
         (!e.known || note_unseen(dataset, table, column, &e, codes));
    free(uses);
    return ok ? KITH_OK : kith_dataset_no_memory(dataset, error);
}

kith_status kith_dataset_encode_column(kith_dataset *dataset, const kith_table *table,
                                       size_t column, const kith_vocabulary *known,
                                       kith_vocabulary *fresh, int32_t *codes, kith_error *error)
{
    kith_oddities oddities = {0};
    encoder e = {.known = known, .fresh = fresh, .oddities = &oddities};
    kith_status status = encode_column(dataset, table, column, e, codes, error);
    kith_oddities_free(&oddities);
    return status;
}

kith_status kith_dataset_encode_category(kith_dataset *dataset, size_t feature, int32_t *codes,
                                         kith_error *error)
{
    encoder e = {.known = dataset->training ? &dataset->training->features[feature].levels : NULL,
                 .fresh = &dataset->features[feature].levels,
                 .oddities = &dataset->oddities[feature]};
    return encode_column(dataset, dataset->table, dataset->features[feature].column, e, codes,
                         error);
}

kith_status kith_dataset_encode_groups(kith_dataset *dataset, kith_error *error)
{
    int32_t *codes = kith_allocate_zeroed(dataset->n_rows, sizeof *codes);
    dataset->groups = kith_allocate(dataset->n_rows, sizeof *dataset->groups);
    kith_status status =
        codes && dataset->groups
            ? kith_dataset_encode_column(dataset, dataset->table, dataset->group_column, NULL,
                                         &dataset->group_names, codes, error)
            : kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; !status && row < dataset->n_rows; row++)
        dataset->groups[row] = (size_t)codes[row];
    free(codes);
    return status;
}
