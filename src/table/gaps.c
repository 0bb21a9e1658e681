#include "table/gaps.h"

#include "base/message.h"
#include "table/lookup.h"

static kith_gap_spelling read_spelling(const char *text)
{
    /* With a comma, 9,999 is two numbers, so then only its spelling counts. */
    kith_number number = kith_cell_interpret(kith_span_of(text));
    return (kith_gap_spelling){text, .value = number.style < KITH_STYLE_WORD ? number.value : NAN};
}

kith_status kith_table_set_missing(kith_table *table, const char *const *spellings, size_t n,
                                   kith_error *error)
{
    const kith_cause cause = {.setting = KITH_SETTING_MISSING};
    if (n > KITH_MAX_MISSING)
        return kith_fail_because(error, KITH_ERR_ARGUMENT, cause,
                                 "at most %d values can be called missing", KITH_MAX_MISSING);
    const char **copies = kith_arena_take(&table->memory, n, sizeof *copies);
    kith_gap_spelling *gaps = kith_arena_take(&table->memory, n, sizeof *gaps);
    for (size_t i = 0; copies && gaps && i < n; i++) {
        if (kith_cell_check(kith_span_of(spellings[i])))
            return kith_fail_because(error, KITH_ERR_ARGUMENT, cause,
                                     "a value that is called missing must be short, and in UTF-8");
        copies[i] = kith_arena_text(&table->memory, spellings[i]);
        gaps[i] = read_spelling(copies[i]);
    }
    if (table->memory.failed)
        return kith_table_fail_memory(table, error);
    table->info.missing = copies;
    table->info.n_missing = n;
    table->gaps = gaps;
    return KITH_OK;
}

/* The = of "pressure=0", but not that of "<=0" or "=". NULL if there is none. */
static const char *find_scope_end(const char *text)
{
    const char *sign = strchr(text, '=');
    return sign && sign > text && !strchr("<>!", sign[-1]) ? sign : NULL;
}

static kith_status find_scope(const kith_table *table, const char *text, size_t *column,
                              kith_error *error)
{
    size_t length = (size_t)(find_scope_end(text) - text);
    KITH_SCOPED_BLOCK char *name = kith_allocate_zeroed(length + 1, 1);
    if (!name)
        return kith_table_fail_memory(table, error);
    return kith_column_find(table, KITH_SETTING_MISSING, memcpy(name, text, length), column, error);
}

kith_status kith_table_scope_missing(kith_table *table, const kith_table *like, kith_error *error)
{
    KITH_SCOPED_BLOCK size_t *partners = NULL;
    for (size_t i = 0; i < table->info.n_missing; i++) {
        const char *text = table->info.missing[i], *sign = find_scope_end(text);
        size_t column;
        kith_status status = sign ? find_scope(like ? like : table, text, &column, NULL) : KITH_OK;
        if (status == KITH_ERR_MEMORY)
            return kith_table_fail_memory(table, error);
        if (status || !sign) /* the column may be another file's, as it is to a file of labels */
            continue;
        if (like && !partners)
            KITH_TRY(kith_columns_pair(like, table, &partners, error));
        kith_gap_spelling *gap = &table->gaps[i];
        *gap = read_spelling(sign + 1);
        gap->is_scoped = true;
        gap->column = like ? partners[column] : column;
        gap->like_column = like ? column : KITH_NO_COLUMN;
    }
    return KITH_OK;
}

kith_status kith_table_check_missing(const kith_table *table, kith_error *error)
{
    for (size_t i = 0, column; i < table->info.n_missing; i++)
        if (!table->gaps[i].is_scoped && find_scope_end(table->info.missing[i]))
            KITH_TRY(find_scope(table, table->info.missing[i], &column, error));
    return KITH_OK;
}

static bool applies(const kith_gap_spelling *gap, size_t column)
{
    return !gap->is_scoped || gap->column == column;
}

bool kith_table_is_missing_text(const kith_table *table, size_t column, kith_span text)
{
    for (size_t i = 0; i < table->info.n_missing; i++)
        if (applies(&table->gaps[i], column) &&
            kith_span_equals(text, kith_span_of(table->gaps[i].text)))
            return true;
    return false;
}

bool kith_table_is_missing_number(const kith_table *table, size_t column, double value)
{
    for (size_t i = 0; i < table->info.n_missing; i++)
        if (applies(&table->gaps[i], column) && table->gaps[i].value == value)
            return true;
    return false;
}

bool kith_table_is_unpaired_gap(const kith_table *table, size_t like_column, double value)
{
    for (size_t i = 0; i < table->info.n_missing; i++) {
        const kith_gap_spelling *gap = &table->gaps[i];
        if (gap->is_scoped && gap->column == KITH_NO_COLUMN && gap->like_column == like_column &&
            (isnan(value) || gap->value == value))
            return true;
    }
    return false;
}
