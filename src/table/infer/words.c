/* What a column's words are, where they are not plain text: units beside numbers, flags in place of
 * numbers, or codes of which NA is one. */
#include "table/infer/inference.h"
#include "table/infer/text.h"

/* Text in which none of this many cells at the top is a quantity is not read further. */
enum { SAMPLE_CELLS = 100 };

/* Where the commonest unit has a smaller share, the "units" are the letters of codes such as 12C.
 */
enum { MAX_UNITS = 8, MIN_SHARE_DIVISOR = 4 };

typedef struct {
    size_t n_filled, n_bare, n_zeros; /* the last two are numbers without a unit */
    size_t n_units, counts[MAX_UNITS];
    char units[MAX_UNITS][KITH_UNIT_BYTES];
} unit_counts;

static void count_unit(unit_counts *self, const char unit[KITH_UNIT_BYTES])
{
    size_t i = 0;
    while (i < self->n_units && !kith_units_agree(self->units[i], unit))
        i++;
    if (i == MAX_UNITS)
        return;
    if (i == self->n_units)
        memcpy(self->units[self->n_units++], unit, KITH_UNIT_BYTES);
    self->counts[i]++;
}

static void count_units(const kith_table *table, size_t column, unit_counts *self)
{
    kith_cursor cursor = {.table = table, .column = column};
    while ((self->n_filled < SAMPLE_CELLS || self->n_units + self->n_bare + self->n_zeros > 0) &&
           kith_cursor_advance(&cursor)) {
        kith_quantity quantity;
        self->n_filled++;
        if (cursor.cell.number.style != KITH_STYLE_WORD)
            ++*(cursor.cell.number.value == 0 ? &self->n_zeros : &self->n_bare);
        else if (!kith_quantity_split(kith_span_of(cursor.cell.text), &quantity))
            continue;
        else if (*quantity.unit)
            count_unit(self, quantity.unit);
        else
            self->n_bare++;
    }
}

/* As of flats, seats and sizes: 12A beside 12B. No two units start the alphabet like that. */
static bool are_letters_in_order(const unit_counts *self)
{
    unsigned letters = 0;
    for (size_t i = 0; i < self->n_units; i++)
        if (kith_is_listed(kith_span_of(self->units[i]), " A B C D E a b c d e "))
            letters |= 1U << (kith_lower(*self->units[i]) - 'a');
    return letters & letters >> 1;
}

/* The commonest unit, if at least half of the cells have one. A 0 needs none, and nor does money.
 * Cells in other units stay words, so the column's user is shown the first. */
static const char *choose_unit(const unit_counts *self)
{
    size_t best = 0, n_with_unit = 0;
    for (size_t i = 0; i < self->n_units; i++) {
        best = self->counts[i] > self->counts[best] ? i : best;
        n_with_unit += self->counts[i];
    }
    bool is_money = kith_is_currency(kith_span_of(self->units[best]));
    size_t n_needing = self->n_filled - self->n_zeros - (is_money ? self->n_bare : 0);
    bool is_usual = 2 * n_with_unit >= n_needing &&
                    (is_money || MIN_SHARE_DIVISOR * self->counts[best] >= n_needing);
    return n_with_unit > 0 && is_usual && !are_letters_in_order(self) ? self->units[best] : NULL;
}

static void infer_unit(const kith_type_inference *inference, size_t column)
{
    kith_table *table = inference->table;
    kith_column *about = &table->columns[column];
    kith_inferred_column *inferred = &inference->columns[column];
    kith_column_state *state = inference->states ? &inference->states[column] : NULL;
    unit_counts counts = {0};
    const char *unit = inferred->partner ? inferred->partner->unit : NULL;
    bool is_inherited = unit;
    if (!unit && state && state->has_settled_unit) {
        unit = *state->unit ? state->unit : NULL;
    } else if (!unit && about->is_text) {
        count_units(table, column, &counts);
        unit = choose_unit(&counts);
        if (unit && state)
            memcpy(state->unit, unit, KITH_UNIT_BYTES);
    }
    if (state)
        state->has_settled_unit |= about->n_missing < table->info.n_rows;
    about->unit = kith_arena_text(&table->memory, unit);
    /* Beside 1.2K, a bare 500 is in another unit. In a second file, it is in the first's. */
    inferred->needs_unit = unit && !is_inherited && !kith_is_currency(kith_span_of(unit));
}

static bool holds_flags(const kith_table *table, size_t column)
{
    for (kith_cursor cursor = {.table = table, .column = column}; kith_cursor_advance(&cursor);)
        if (cursor.cell.number.style == KITH_STYLE_WORD && kith_flag_value(cursor.cell.text) < 0)
            return false;
    return true;
}

/* Two capitals, but for the answer NO, or the usual code of a sales region. */
static bool is_place_code(const char *text)
{
    static const char regions[] = " AFR AMER ANZ APAC APJ ASIA ASPAC CEE DACH EMEA EUNE EUR EUW "
                                  "LAC LATAM MEA MENA OCE ROW SEA ";
    return (strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 2 && !text[2] &&
            strcmp(text, "NO") != 0) ||
           kith_is_listed(kith_span_of(text), regions);
}

/* NA is North America or Namibia where most other cells are codes of places as well. */
static bool has_na_level(const kith_table *table, size_t column)
{
    size_t n_na = 0, n_filled = 0, n_alike = 0;
    for (size_t i = 0; i < table->n_chunks; i++)
        for (size_t row = 0; row < table->chunks[i]->n_rows; row++) {
            kith_cell cell = kith_chunk_cell(table->chunks[i], row, column);
            n_na += cell.number.style == KITH_STYLE_NA;
            n_filled += cell.number.style < KITH_STYLE_MISSING;
            n_alike += cell.number.style == KITH_STYLE_WORD && is_place_code(cell.text);
        }
    return n_na > 0 && 2 * n_alike >= n_filled;
}

kith_status kith_infer_words(const kith_type_inference *inference, kith_error *error)
{
    kith_table *table = inference->table;
    for (size_t c = 0; c < table->info.n_columns; c++) {
        kith_column *about = &table->columns[c];
        kith_inferred_column *inferred = &inference->columns[c];
        const kith_column *partner = inferred->partner;
        if (about->date_format)
            continue;
        if (inference->options->like)
            about->has_na_level = partner && partner->has_na_level;
        else
            about->has_na_level = about->is_text && about->n_missing > 0 && has_na_level(table, c);
        if (inferred->keeps_words)
            continue;
        inferred->has_flags = partner && !partner->is_empty && !partner->date_format &&
                              about->is_text && holds_flags(table, c);
        infer_unit(inference, c);
    }
    return table->memory.failed ? kith_table_fail_memory(table, error) : KITH_OK;
}
