/* Rows between the header and the data that describe the columns: Orange's two, or one of units. */
#include "io/csv/csv.h"

static bool is_among(kith_span word, const char *const *words)
{
    while (*words && !kith_span_equals(word, kith_span_of(*words)))
        words++;
    return *words;
}

/* Reads the next row, be it blank, and says whether `fits` takes each of its cells. */
static bool read_row_of(kith_scanner *scanner, bool (*fits)(kith_span), size_t *class_column)
{
    static const char *const classes[] = {"class", "c", NULL};
    bool all_fit = scanner->at < scanner->end;
    for (size_t column = 0; all_fit && (column == 0 || !scanner->is_row_ended); column++) {
        kith_field cell;
        all_fit = !kith_scanner_read_field(scanner, &cell) && fits(cell.text);
        if (all_fit && class_column && is_among(cell.text, classes))
            *class_column = column;
    }
    return all_fit;
}

/* A discrete column may list its values instead. */
static bool is_orange_type(kith_span cell)
{
    static const char *const types[] = {"",         "c",      "d",    "s",      "t", "continuous",
                                        "discrete", "string", "time", "basket", NULL};
    return is_among(cell, types) || memchr(cell.start, ' ', cell.n_bytes);
}

static bool is_orange_flag(kith_span cell)
{
    static const char *const flags[] = {"",      "c",    "m",      "i",      "w",
                                        "class", "meta", "ignore", "weight", NULL};
    return is_among(cell, flags) || memchr(cell.start, '=', cell.n_bytes);
}

/* The letters alone could be data, so the flags must have a gap, or name the class in full. */
static bool skip_orange_rows(kith_scanner *scanner, size_t n_columns, size_t *label_column)
{
    kith_scanner types = *scanner;
    kith_scanner_find_row(&types);
    kith_scanner flags = types;
    if (!read_row_of(&flags, is_orange_type, NULL))
        return false;
    /* The row of flags may be blank, so blank rows are passed over only to reach the class. */
    size_t class_column = KITH_NO_COLUMN;
    kith_scanner below = flags;
    if (!kith_scanner_find_row(&below) || !read_row_of(&below, is_orange_flag, &class_column) ||
        class_column == KITH_NO_COLUMN) {
        below = flags;
        class_column = KITH_NO_COLUMN;
        if (!read_row_of(&below, is_orange_flag, NULL))
            return false;
    }
    bool names_class =
        kith_span_contains((kith_span){flags.at, (size_t)(below.at - flags.at)}, "class");
    bool has_spaces = memchr(types.at, ' ', (size_t)(flags.at - types.at));
    bool has_gap = kith_row_measure(&flags).n_filled < n_columns;
    if (2 * kith_row_measure(&types).n_filled <= n_columns ||
        !(names_class || (has_gap && !has_spaces && scanner->delimiter == '\t')))
        return false;
    *label_column = class_column < n_columns ? class_column : KITH_NO_COLUMN;
    *scanner = below;
    return true;
}

kith_status kith_subheader_skip(kith_table *table, size_t n_names, kith_scanner *scanner,
                                kith_error *error)
{
    size_t n_columns = table->info.n_columns;
    if (skip_orange_rows(scanner, n_columns, &table->info.label_column))
        return KITH_OK;
    kith_scanner top = *scanner;
    if (!kith_scanner_find_row(&top))
        return KITH_OK;
    kith_scanner below = top;
    kith_row_outline row = kith_row_measure(&below);
    /* A fuller row than the one above is more likely the true header, under a title. */
    if (row.n_numbers > 0 || row.n_words == 0 || row.n_filled > n_names || row.width > n_columns)
        return KITH_OK;
    bool is_units;
    KITH_TRY(kith_units_detect(table, top, &is_units, error));
    *scanner = is_units ? below : *scanner;
    return KITH_OK;
}
