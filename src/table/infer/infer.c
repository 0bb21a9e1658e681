#include "table/infer/infer.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "table/builder.h"
#include "table/infer/date_format.h"
#include "table/infer/number_format.h"
#include "table/place.h"
#include "table/stats.h"

#include <utf8proc.h>

static bool is_called_missing(const kith_table *table, kith_entry entry)
{
    return (entry.text &&
            kith_table_is_missing_text(table, kith_span_trim(kith_span_of(entry.text)))) ||
           (entry.number.style < KITH_STYLE_WORD &&
            kith_table_is_missing_number(table, entry.number.value));
}

bool kith_cursor_advance(kith_cursor *cursor)
{
    const kith_table *table = cursor->table;
    for (; cursor->chunk < table->n_chunks; cursor->chunk++, cursor->next = 0) {
        const kith_chunk *chunk = table->chunks[cursor->chunk];
        while (cursor->next < chunk->n_rows) {
            cursor->row = chunk->first_row + cursor->next;
            cursor->entry = kith_chunk_entry(chunk, cursor->next++, cursor->column);
            if (cursor->entry.number.style < KITH_STYLE_MISSING &&
                (table->info.n_missing == 0 || !is_called_missing(table, cursor->entry)))
                return true;
        }
    }
    return false;
}

/* The name's number, whatever its case, Unicode form and padding; -1 if memory runs out. */
static int32_t add_name(kith_dictionary *names, const char *name)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    int32_t code = folded ? kith_dictionary_add(names, kith_span_trim(kith_span_of(folded))) : -1;
    free(folded);
    return code;
}

static bool pair_by_name(const kith_table *table, const kith_table *like, kith_meaning *meanings)
{
    kith_dictionary names = {0};
    size_t *firsts = kith_allocate(like->info.n_columns, sizeof *firsts), n_names = 0;
    int32_t code = firsts ? 0 : -1;
    for (size_t column = 0; column < like->info.n_columns && code >= 0; column++) {
        code = add_name(&names, like->columns[column].name);
        if (names.n_keys > n_names)
            firsts[n_names++] = column;
    }
    for (size_t column = 0; column < table->info.n_columns && code >= 0; column++) {
        code = add_name(&names, table->columns[column].name);
        if (code >= 0 && (size_t)code < n_names)
            meanings[column].partner = &like->columns[firsts[code]];
    }
    free(firsts);
    kith_dictionary_release(&names);
    return code >= 0;
}

static bool find_partners(const kith_table *table, const kith_table *like, kith_meaning *meanings)
{
    if (table->info.has_header && like->info.has_header)
        return pair_by_name(table, like, meanings);
    for (size_t i = 0; table->info.n_columns == like->info.n_columns && i < like->info.n_columns;
         i++)
        meanings[i].partner = &like->columns[i];
    return true;
}

bool kith_tables_share_a_name(const kith_table *table, const kith_table *like)
{
    kith_meaning *meanings = calloc(table->info.n_columns, sizeof *meanings);
    bool is_paired = meanings && pair_by_name(table, like, meanings), is_shared = false;
    for (size_t column = 0; is_paired && column < table->info.n_columns; column++)
        is_shared |= meanings[column].partner != NULL;
    free(meanings);
    return is_shared;
}

static bool find_unused(const kith_reading *reading, kith_meaning *meanings)
{
    const kith_table_options *options = &reading->options;
    const kith_table *table = reading->table, *like = options->like, *asked = like ? like : table;
    bool *is_unused = calloc(asked->info.n_columns, sizeof *is_unused);
    if (!is_unused)
        return false;
    if (options->find_unused)
        options->find_unused(options->unused_context, asked, is_unused);
    for (size_t column = 0; column < table->info.n_columns; column++) {
        const kith_column *partner = meanings[column].partner;
        if (!like)
            meanings[column].is_unused = is_unused[column];
        else if (partner)
            meanings[column].is_unused = is_unused[partner - like->columns];
        else
            meanings[column].is_unused = table->info.has_header && like->info.has_header;
    }
    free(is_unused);
    return true;
}

kith_status kith_meaning_fail_late(const kith_table *table, size_t column, const char *what,
                                   const char *remedy, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: from here on, the file's %s do not agree with how those above were read: "
                     "give %s",
                     kith_place(table, 0, column).text, what, remedy);
}

typedef struct {
    kith_table *table;
    const kith_meaning *meanings;
    kith_draft *drafts; /* of each thread */
    atomic_bool is_out_of_memory;
} rewriting;

/* Whatever the cell becomes, it keeps its spelling. */
static kith_entry read_again(const rewriting *self, size_t column, kith_entry entry,
                             char buffer[KITH_CELL_BYTES])
{
    const kith_table *table = self->table;
    const char *format = table->columns[column].date_format;
    char decimal = self->meanings[column].decimal;
    if (entry.number.style >= KITH_STYLE_MISSING)
        return entry;
    kith_entry result = entry;
    bool is_missing = is_called_missing(table, entry);
    if (!is_missing && (format || (decimal && entry.number.style != 0))) {
        const char *text = entry.text ? entry.text : kith_number_spell(entry.number, buffer);
        kith_notation number = {0};
        if (format)
            number.is_number = kith_date_parse(kith_span_of(text), format, &number.value);
        else
            number = kith_notation_parse(kith_span_of(text), decimal);
        if (number.is_number)
            result = (kith_entry){{number.value, KITH_STYLE_VERBATIM}, text};
        else if (format) /* a bare number among dates is not seconds */
            result = (kith_entry){{.style = KITH_STYLE_WORD}, text};
        is_missing = !format && is_called_missing(table, result);
    }
    if (!is_missing)
        return result;
    return (kith_entry){{.style = KITH_STYLE_GAP},
                        result.text ? result.text : kith_number_spell(entry.number, buffer)};
}

static bool draft_again(const rewriting *self, const kith_chunk *chunk, kith_draft *draft)
{
    char buffer[KITH_CELL_BYTES];
    size_t n_columns = self->table->info.n_columns;
    if (!kith_draft_begin(draft, chunk->n_rows, n_columns))
        return false;
    for (size_t row = 0; row < chunk->n_rows; row++) {
        kith_draft_begin_row(draft, row, chunk->lines ? chunk->lines[row] : row);
        for (size_t column = 0; column < n_columns; column++) {
            kith_entry entry =
                read_again(self, column, kith_chunk_entry(chunk, row, column), buffer);
            if (!kith_draft_put(draft, row, column, entry))
                return false;
        }
    }
    return true;
}

static void rewrite_chunk(void *context, size_t index, size_t worker)
{
    rewriting *self = context;
    kith_chunk *old = self->table->chunks[index];
    if (old->n_rows == 0)
        return;
    kith_chunk *new = malloc(sizeof *new);
    if (new)
        *new = (kith_chunk){.first_row = old->first_row,
                            .n_rows = old->n_rows,
                            .first_line = old->first_line,
                            .n_lines = old->n_lines};
    kith_draft *draft = &self->drafts[worker];
    bool is_done = new &&draft_again(self, old, draft) && kith_draft_pack(draft, new);
    self->table->chunks[index] = is_done ? new : old;
    kith_chunk_free(is_done ? old : new);
    if (!is_done)
        self->is_out_of_memory = true;
}

static kith_status rewrite(kith_reading *reading, const kith_meaning *meanings, kith_error *error)
{
    kith_table *table = reading->table;
    size_t n_threads = kith_min(reading->job.run.n_threads, table->n_chunks);
    rewriting self = {table, meanings, .drafts = calloc(n_threads, sizeof *self.drafts)};
    if (!self.drafts)
        return kith_table_fail_memory(table, error);
    bool is_done =
        kith_parallel_for(&reading->job, n_threads, table->n_chunks, rewrite_chunk, &self);
    for (size_t i = 0; i < n_threads; i++)
        kith_draft_release(&self.drafts[i]);
    free(self.drafts);
    if (!is_done)
        return kith_table_fail_cancelled(table, error);
    return self.is_out_of_memory ? kith_table_fail_memory(table, error) : kith_survey(table, error);
}

kith_status kith_meanings_settle(kith_reading *reading, kith_meaning *meanings, kith_error *error)
{
    kith_table *table = reading->table;
    if ((reading->options.like && !find_partners(table, reading->options.like, meanings)) ||
        !find_unused(reading, meanings))
        return kith_table_fail_memory(table, error);
    kith_status status = kith_dates_settle(reading, meanings, error);
    if (status == KITH_OK)
        status = kith_decimals_settle(reading, meanings, error);
    reading->wants_more = status == KITH_ERR_DATA;
    bool has_changes = table->info.n_missing > 0;
    for (size_t column = 0; column < table->info.n_columns; column++)
        has_changes |= meanings[column].decimal || table->columns[column].date_format;
    has_changes &= table->n_chunks > 0;
    return status == KITH_OK && has_changes ? rewrite(reading, meanings, error) : status;
}
