/* Deciding, once for each training column, which of its spellings are one value. Merging two
 * classes flatters a score unseen, so spellings that may be distinct stay so. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "table/place.h"

/* Typing mistakes are rarer than one in this many of the cells that they spell alike. */
enum { SLIP_DIVISOR = 10 };

/* The spellings that share a loose key. */
typedef struct {
    size_t n_rows, n_commonest;
    const char *first, *second;
} variants;

typedef struct {
    kith_arena memory;
    kith_dictionary numbers, keys; /* the former has the spellings of a column of numbers */
    variants *of_key;
    bool are_flags;
} spelling_counts;

static void release_counts(spelling_counts *self)
{
    kith_arena_release(&self->memory);
    kith_dictionary_release(&self->numbers);
    kith_dictionary_release(&self->keys);
}

/* False if there is no memory. */
static bool count_spellings(kith_column_ref from, spelling_counts *self)
{
    const kith_column *column = kith_column_at(from.table, from.column);
    const size_t n_rows = kith_table_describe(from.table)->n_rows;
    KITH_SCOPED_BLOCK size_t *counts =
        kith_allocate_zeroed(column->is_text ? column->n_levels : n_rows, sizeof *counts);
    for (size_t row = 0; counts && row < n_rows; row++) {
        if (kith_cell_is_missing(from.table, row, from.column))
            continue;
        char buffer[KITH_CELL_BYTES];
        int32_t code =
            column->is_text
                ? column->codes[row]
                : kith_dictionary_add(&self->numbers, kith_span_of(kith_table_text(
                                                          from.table, row, from.column, buffer)));
        if (code < 0)
            return false;
        counts[code]++;
    }
    const size_t n_spellings = column->is_text ? column->n_levels : self->numbers.n_keys;
    self->of_key = kith_arena_zeroed(&self->memory, n_spellings, sizeof *self->of_key);
    self->are_flags = true;
    for (size_t i = 0; counts && self->of_key && i < n_spellings; i++) {
        const char *text =
            column->is_text ? column->levels[i] : kith_dictionary_key(&self->numbers, i);
        KITH_SCOPED_BLOCK char *key = kith_value_key(text, KITH_MATCH_LOOSE);
        int32_t code = key ? kith_dictionary_add(&self->keys, kith_span_of(key)) : -1;
        if (code < 0)
            return false;
        variants *same = &self->of_key[code];
        *(same->first ? &same->second : &same->first) = text;
        same->n_rows += counts[i];
        same->n_commonest = kith_max(same->n_commonest, counts[i]);
        self->are_flags &= kith_flag_value(text) >= 0;
    }
    return counts && self->of_key;
}

/* Two characters at most, or pairs of letters as in the genotype AaBb. */
static bool is_symbol(const char *key)
{
    size_t n_characters = 0, n_paired = 0;
    for (const char *at = key; *at; at++)
        n_characters += (*at & 0xc0) != 0x80;
    while (key[n_paired] && key[n_paired] == key[n_paired + 1])
        n_paired += 2;
    return n_characters <= 2 || !key[n_paired];
}

/* The first letters of yes and no, true and false, or male and female. */
static bool are_initials(const kith_dictionary *keys)
{
    for (size_t i = 0; i < keys->n_keys; i++)
        if (kith_dictionary_span(keys, i).n_bytes != 1 ||
            !strchr("yntfm", *kith_dictionary_key(keys, i)))
            return false;
    return true;
}

/* Case tells values apart if most are symbols, and their other spellings are too many for slips. */
static const variants *find_cased_symbols(const spelling_counts *self)
{
    const variants *example = NULL;
    size_t n_symbols = 0, n_rows = 0, n_variants = 0;
    for (size_t i = 0; i < self->keys.n_keys; i++) {
        const variants *same = &self->of_key[i];
        bool is_number = kith_is_decimal(same->first);
        bool is_short =
            is_number ? strlen(same->first) <= 2 : is_symbol(kith_dictionary_key(&self->keys, i));
        n_symbols += is_short;
        if (is_short && !is_number && same->second && strlen(same->first) == strlen(same->second)) {
            example = example ? example : same;
            n_rows += same->n_rows;
            n_variants += same->n_rows - same->n_commonest;
        }
    }
    bool is_cased = 2 * n_symbols > self->keys.n_keys && SLIP_DIVISOR * n_variants >= n_rows;
    return is_cased && !are_initials(&self->keys) ? example : NULL;
}

/* Numbers among words are codes, and so are fractions that serve as classes or categories. */
static const variants *find_number_codes(const spelling_counts *self, bool is_text)
{
    for (size_t i = 0; i < self->keys.n_keys; i++) {
        const variants *same = &self->of_key[i];
        if (same->second && kith_is_decimal(same->first) &&
            (is_text || strstr(kith_dictionary_key(&self->keys, i), "e-")))
            return same;
    }
    return NULL;
}

static const variants *find_any(const spelling_counts *self)
{
    for (size_t i = 0; i < self->keys.n_keys; i++)
        if (self->of_key[i].second)
            return &self->of_key[i];
    return NULL;
}

/* Sets `*apart` to spellings that a loose match would have merged, if there are any. */
static kith_matching choose(kith_column_ref from, const spelling_counts *counts,
                            const variants **apart)
{
    const kith_column *column = kith_column_at(from.table, from.column);
    const bool is_declared = column->is_declared || from.table->has_exact_text;
    if (is_declared && (*apart = find_any(counts)))
        return KITH_MATCH_DECLARED;
    if (column->is_text && counts->are_flags)
        return KITH_MATCH_FLAGS;
    if (is_declared)
        return column->is_text ? KITH_MATCH_DECLARED : KITH_MATCH_LOOSE;
    if (!column->is_text)
        return (*apart = find_number_codes(counts, false)) ? KITH_MATCH_CODES : KITH_MATCH_LOOSE;
    if ((*apart = find_cased_symbols(counts)) || (*apart = find_number_codes(counts, true)))
        return KITH_MATCH_EXACT;
    return KITH_MATCH_CODES;
}

kith_status kith_matching_choose(kith_column_ref column, const kith_schema_options *options,
                                 kith_matching *matching, kith_error *error)
{
    *matching = options->spellings == KITH_SPELLINGS_EXACT ? KITH_MATCH_EXACT : KITH_MATCH_LOOSE;
    if (*matching == KITH_MATCH_EXACT || !kith_table_is_wide(column.table, column.column))
        return KITH_OK;
    KITH_SCOPED(release_counts) spelling_counts counts = {0};
    if (!count_spellings(column, &counts))
        return kith_fail_memory(error, "to compare spellings");
    if (options->spellings == KITH_SPELLINGS_MERGE) {
        *matching = counts.are_flags ? KITH_MATCH_FLAGS : KITH_MATCH_LOOSE;
        return KITH_OK;
    }
    const variants *apart = NULL;
    *matching = choose(column, &counts, &apart);
    if (apart)
        kith_diagnose(options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(KITH_CODE_SPELLINGS_APART, .column = column.column + 1,
                                 .setting = KITH_SETTING_SPELLINGS),
                      "%s: values such as %s and %s are distinct",
                      kith_place(column.table, KITH_WHOLE, column.column).text,
                      kith_quote(apart->first).text, kith_quote(apart->second).text);
    return KITH_OK;
}
