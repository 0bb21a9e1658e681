#include "table/place.h"

#include "table/infer/formats.h"
#include "table/matrix/narrow.h"

kith_phrase kith_quote_cell(const kith_table *table, size_t row, size_t column)
{
    char buffer[KITH_CELL_BYTES];
    return kith_quote(kith_table_text(table, row, column, buffer));
}

/* NULL also while the first line is being read, before the table has columns. */
static const char *name_of(const kith_table *table, size_t column)
{
    const char *name = column < table->info.n_columns ? table->columns[column].name : NULL;
    return name && *name ? name : NULL;
}

kith_phrase kith_column_phrase(const kith_table *table, size_t column)
{
    const char *name = name_of(table, column);
    return name ? kith_quote(name)
                : kith_phrase_of("%zu", kith_source_column(&table->info, column) + 1);
}

static kith_phrase place(const kith_table *table, const char *unit, size_t line, size_t column)
{
    kith_phrase phrase = kith_phrase_of("%.380s:", table->info.source);
    if (line != KITH_WHOLE)
        kith_phrase_append(&phrase, " %s %zu%s", unit, line, column != KITH_WHOLE ? "," : "");
    if (column != KITH_WHOLE)
        kith_phrase_append(&phrase, " column %zu", kith_source_column(&table->info, column) + 1);
    const char *name = name_of(table, column);
    if (name) {
        kith_phrase_append(&phrase, " (");
        kith_phrase_append_excerpt(&phrase, name, strlen(name));
        kith_phrase_append(&phrase, ")");
    }
    return phrase;
}

kith_phrase kith_place(const kith_table *table, size_t row, size_t column)
{
    size_t line = row == KITH_WHOLE ? KITH_WHOLE : kith_table_line(table, row);
    return line ? place(table, "line", line, column)
                : place(table, "row", table->info.first_row + row + 1, column);
}

kith_cause kith_cause_at(const kith_table *table, size_t row, size_t column)
{
    return KITH_CAUSE(.row = row == KITH_WHOLE ? 0 : table->info.first_row + row + 1,
                      .column = column == KITH_WHOLE ? 0 : column + 1);
}

void kith_error_add_cell(kith_error *error, const kith_table *table, size_t row, size_t column)
{
    if (!error)
        return;
    kith_cause at = kith_cause_at(table, row, column);
    error->cause.row = at.row;
    error->cause.column = at.column;
    kith_error_set(error, error->cause, "%s: %s", kith_place(table, row, column).text,
                   error->message);
}

void kith_error_add_line(kith_error *error, const kith_table *table, size_t line, size_t column)
{
    if (!error)
        return;
    error->cause.column = column == KITH_WHOLE ? 0 : column + 1;
    kith_error_set(error, error->cause, "%s%s", place(table, "line", line, column).text,
                   error->message);
}

bool kith_column_has_other_unit(const kith_column *column, const char *word, kith_phrase *message)
{
    kith_quantity own;
    if (!column->unit || !kith_quantity_split(kith_span_of(word), &own) ||
        kith_units_agree(own.unit, column->unit))
        return false;
    *message =
        kith_phrase_of("%s has %s%s, in a column whose unit is %s", kith_quote(word).text,
                       *own.unit ? "the unit " : "no unit",
                       *own.unit ? kith_quote(own.unit).text : "", kith_quote(column->unit).text);
    return true;
}

static kith_flaw explain_word(const kith_column *column, const char *word)
{
    if (column->date_format)
        return (kith_flaw){"it is no date like the others, so correct it", KITH_CODE_BAD_CELL,
                           KITH_SETTING_MISSING};
    if (strchr(word, ',') && word[strspn(word, "0123456789+-.,")] == '\0')
        return (kith_flaw){"write all numbers with one decimal mark",
                           KITH_CODE_MARKS_DIFFER_IN_COLUMN, KITH_SETTING_DECIMAL};
    if (column->is_mixed)
        return (kith_flaw){"correct the cell", KITH_CODE_WORD_AMONG_NUMBERS, KITH_SETTING_MISSING};
    return (kith_flaw){"the column is text", KITH_CODE_TEXT_FOR_NUMBERS, KITH_SETTING_DROP};
}

kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error)
{
    char buffer[KITH_CELL_BYTES];
    const char *text = kith_table_text(table, row, column, buffer);
    if (!table->columns[column].is_text)
        return kith_fail_at(error, table, row, column,
                            KITH_CAUSE(KITH_CODE_MISSING_NUMBER, .setting = KITH_SETTING_DROP),
                            "the value is missing (%s)", *text ? text : "empty");
    kith_phrase message;
    if (kith_column_has_other_unit(&table->columns[column], text, &message))
        return kith_fail_at(error, table, row, column, KITH_CAUSE(.code = KITH_CODE_MIXED_UNITS),
                            "%s", message.text);
    kith_flaw flaw = explain_word(&table->columns[column], text);
    return kith_fail_at(error, table, row, column, KITH_CAUSE(flaw.code, .setting = flaw.setting),
                        "%s is not a finite number: %s", kith_quote(text).text, flaw.text);
}
