#include "schema/levels.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/system/c_locale.h"
#include "schema/column_stats.h"
#include "schema/value_key.h"
#include "table/place.h"

int32_t kith_levels_add(kith_levels *levels, const char *key, const char *name)
{
    size_t n_levels = kith_levels_count(levels);
    if (!kith_reserve(&levels->names, &levels->capacity, n_levels + 1, sizeof *levels->names))
        return -1;
    int32_t code = kith_dictionary_add(&levels->keys, kith_span_of(key));
    if ((size_t)code != n_levels)
        return code;
    levels->names[code] = strdup(name);
    return levels->names[code] ? code : -1;
}

bool kith_levels_add_from(kith_levels *levels, const kith_levels *from, size_t code)
{
    return kith_levels_add(levels, kith_dictionary_key(&from->keys, code), from->names[code]) >= 0;
}

bool kith_levels_forget(kith_levels *levels, const bool *is_forgotten)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary old = levels->keys;
    kith_dictionary keys = {0};
    for (size_t code = 0; code < old.n_keys; code++) {
        char unmatched[32];
        snprintf(unmatched, sizeof unmatched, "\x01%zu", code);
        const char *key = is_forgotten[code] ? unmatched : kith_dictionary_key(&old, code);
        if ((size_t)kith_dictionary_add(&keys, kith_span_of(key)) != code) {
            old = keys;
            return false;
        }
        if (is_forgotten[code])
            memset(levels->names[code], 0, strlen(levels->names[code]));
    }
    levels->keys = keys;
    return true;
}

void kith_levels_release(kith_levels *levels)
{
    for (size_t i = 0; i < kith_levels_count(levels); i++)
        free(levels->names[i]);
    free(levels->names);
    kith_dictionary_release(&levels->keys);
    *levels = (kith_levels){0};
}

/* One of the distinct cells of a text column, which is looked up only once. */
typedef struct {
    size_t n_rows;
    int32_t code;
} spelling;

/* An encoder at work. */
typedef struct {
    kith_level_encoder given;
    /* If a value may be a loose match for a known one: their loose keys, and for each of those its
     * one level or -1. */
    kith_dictionary loose_keys;
    int32_t *loose_levels;
} level_lookup;

static void release_lookup(level_lookup *self)
{
    kith_dictionary_release(&self->loose_keys);
    free(self->loose_levels);
}

/* False if there is no memory. */
static bool index_loosely(level_lookup *self)
{
    const kith_level_encoder *given = &self->given;
    const kith_column *column = kith_column_at(given->column.table, given->column.column);
    if (given->matching != KITH_MATCH_DECLARED || !given->known || given->is_addition ||
        (column->is_text && column->is_declared))
        return true;
    self->loose_levels = kith_allocate(kith_levels_count(given->known), sizeof(int32_t));
    for (size_t i = 0; self->loose_levels && i < kith_levels_count(given->known); i++) {
        const size_t n_keys = self->loose_keys.n_keys;
        KITH_SCOPED_BLOCK char *key = kith_value_key(given->known->names[i], KITH_MATCH_LOOSE);
        int32_t place = key ? kith_dictionary_add(&self->loose_keys, kith_span_of(key)) : -1;
        if (place < 0)
            return false;
        self->loose_levels[place] = (size_t)place == n_keys ? (int32_t)i : -1;
    }
    return self->loose_levels;
}

/* -1 if there is no memory. */
static int32_t encode_value(const level_lookup *self, const char *value, const char *name)
{
    const kith_levels *known = self->given.known;
    KITH_SCOPED_BLOCK char *key = kith_value_key(value, self->given.matching);
    if (!key)
        return -1;
    int32_t code = known ? kith_dictionary_find(&known->keys, kith_span_of(key)) : -1;
    if (code < 0 && self->loose_levels) {
        KITH_SCOPED_BLOCK char *loose = kith_value_key(value, KITH_MATCH_LOOSE);
        if (!loose)
            return -1;
        int32_t place = kith_dictionary_find(&self->loose_keys, kith_span_of(loose));
        code = place < 0 ? place : self->loose_levels[place];
    }
    if (code >= 0)
        return code;
    code = kith_levels_add(self->given.added, key, name);
    return code < 0 ? code : code + (int32_t)kith_levels_count(known);
}

/* A query whose columns have no names is read before it is known where NA is a level. */
static int32_t encode_gap(const level_lookup *self, size_t row)
{
    const kith_level_encoder *given = &self->given;
    char buffer[KITH_CELL_BYTES];
    const char *text = kith_table_text(given->column.table, row, given->column.column, buffer);
    text = given->training && given->training->has_na_level && strcmp(text, "NA") == 0 ? text : "";
    return encode_value(self, text, text);
}

/* A number that is written with a decimal comma or in groups, or as a date, counts by its value.
 * One with a unit, such as the class 4G, or in the place of a word, counts as a word would. */
static int32_t encode_number(const level_lookup *self, size_t row)
{
    const kith_column_ref from = self->given.column;
    const kith_column *column = kith_column_at(from.table, from.column);
    char buffer[KITH_CELL_BYTES], plain[KITH_CELL_BYTES];
    const char *text = kith_table_text(from.table, row, from.column, buffer);
    if ((kith_is_decimal(text) && !column->has_thousands) || column->unit ||
        self->given.matching != KITH_MATCH_LOOSE ||
        (self->given.training && self->given.training->is_text))
        return encode_value(self, text, text);
    const kith_host_locale host = kith_enter_c_locale();
    snprintf(plain, sizeof plain, "%.14e", kith_table_number(from.table, row, from.column));
    kith_leave_c_locale(&host);
    return encode_value(self, plain, text);
}

/* A level is named by its commonest spelling, so that one odd cell does not rename a class. */
static bool choose_names(const kith_level_encoder *self, const kith_column *column,
                         const spelling *spellings)
{
    size_t n_added = kith_levels_count(self->added);
    KITH_SCOPED_BLOCK size_t *most_rows = kith_allocate_zeroed(n_added, sizeof *most_rows);
    bool ok = most_rows != NULL;
    for (size_t i = 0; ok && i < column->n_levels; i++) {
        size_t level = (size_t)spellings[i].code - kith_levels_count(self->known);
        if (level >= n_added || spellings[i].n_rows <= most_rows[level])
            continue;
        most_rows[level] = spellings[i].n_rows;
        free(self->added->names[level]);
        self->added->names[level] = strdup(column->levels[i]);
        ok = self->added->names[level] != NULL;
    }
    return ok;
}

static const char *name_of(const kith_level_encoder *self, size_t code)
{
    size_t n_known = kith_levels_count(self->known);
    return code < n_known ? self->known->names[code] : self->added->names[code - n_known];
}

static void diagnose_respelled(const kith_level_encoder *self, const kith_column *column,
                               const spelling *spellings)
{
    const kith_column_ref from = self->column;
    kith_occurrences *seen = kith_column_occurrences(self->diagnostics, KITH_CODE_RESPELLED, from);
    for (size_t i = 0; seen && i < column->n_levels; i++) {
        const char *text = column->levels[i];
        bool is_number = kith_is_decimal(text) ||
                         (self->matching == KITH_MATCH_FLAGS && kith_flag_value(text) >= 0);
        if (spellings[i].n_rows > 0 && !is_number &&
            strcmp(name_of(self, (size_t)spellings[i].code), text) != 0)
            kith_occurrences_add_example(seen, text);
    }
    if (seen && seen->examples.n_items)
        kith_occurrences_report(self->diagnostics, seen, KITH_WARNING,
                                KITH_CAUSE(.code = KITH_CODE_RESPELLED, .column = from.column + 1,
                                           .setting = KITH_SETTING_SPELLINGS),
                                "%s: matched regardless of case, spacing and a final dot: %s",
                                kith_place(from.table, KITH_WHOLE, from.column).text,
                                seen->examples.phrase.text);
}

static void diagnose_unknown(const kith_level_encoder *self, const int32_t *codes, size_t n_rows)
{
    const kith_column_ref from = self->column;
    kith_code code =
        self->role == KITH_ROLE_LABEL ? KITH_CODE_UNKNOWN_CLASS : KITH_CODE_UNKNOWN_CATEGORY;
    kith_occurrences *seen = kith_column_occurrences(self->diagnostics, code, from);
    if (!seen || kith_levels_count(self->added) == 0)
        return;
    for (size_t i = 0; i < n_rows; i++)
        seen->count += (size_t)codes[i] >= kith_levels_count(self->known);
    for (size_t i = 0; i < kith_levels_count(self->added); i++)
        kith_occurrences_add_example(seen, self->added->names[i]);
    kith_occurrences_report(
        self->diagnostics, seen, KITH_WARNING, KITH_CAUSE(.code = code, .column = from.column + 1),
        "%s: %zu row%s with a %s that no training row has%s: %s",
        kith_place(from.table, KITH_WHOLE, from.column).text, seen->count, kith_plural(seen->count),
        self->role == KITH_ROLE_LABEL ? "label" : "category",
        self->is_scored ? ", scored as wrong" : "", seen->examples.phrase.text);
}

bool kith_levels_encode(const kith_level_encoder *encoder, const kith_rows *rows, int32_t *codes)
{
    const kith_column_ref from = encoder->column;
    const kith_column *column = kith_column_at(from.table, from.column);
    KITH_SCOPED_BLOCK spelling *spellings =
        kith_allocate_zeroed(column->n_levels, sizeof *spellings);
    KITH_SCOPED(release_lookup) level_lookup lookup = {.given = *encoder};
    bool ok = spellings && index_loosely(&lookup);
    for (size_t i = 0; ok && i < rows->matrix.n_rows; i++) {
        size_t row = kith_rows_table_row(rows, i);
        if (kith_cell_is_missing(from.table, row, from.column)) {
            codes[i] = encode_gap(&lookup, row);
        } else if (column->is_text) {
            const char *text = column->levels[column->codes[row]];
            spelling *own = &spellings[column->codes[row]];
            if (own->n_rows++ == 0)
                own->code = encode_value(&lookup, text, text);
            codes[i] = own->code;
        } else {
            codes[i] = encode_number(&lookup, row);
        }
        ok = codes[i] >= 0;
    }
    ok = ok && choose_names(encoder, column, spellings);
    if (ok)
        diagnose_respelled(encoder, column, spellings);
    if (ok && encoder->known)
        diagnose_unknown(encoder, codes, rows->matrix.n_rows);
    return ok;
}
