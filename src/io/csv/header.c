/* A header is a row of words above columns of numbers. Mistaking it either way would add or drop a
 * row unseen, so a first row that is partly like one is left to the user. */
#include <math.h>

#include "base/fold.h"
#include "base/message.h"
#include "io/csv/csv.h"
#include "table/gaps.h"

/* Shorter runs arise by chance in small tables. */
enum { MIN_COUNTING_NAMES = 4, MIN_SERIES_NAMES = 3, MIN_SERIES_ROWS = 10, MIN_FRACTION_ROWS = 5 };

/* A column's top cell, and what it holds below that. */
typedef struct {
    kith_span top;
    unsigned n_numbers, n_fractions, n_years, n_dates, n_words; /* dates are numbers too */
    bool repeats_top;
} column_sample;

typedef struct {
    size_t n_names, n_sure_names; /* words above mostly, and above only, numbers */
    size_t n_numbers, n_data;     /* numbers, and those of them that are above numbers */
    size_t first_number, last_sure_name;
    bool has_repeat;
    bool is_counting;   /* the numbers go 0, 1, 2..., as pandas names columns */
    bool is_like_scale; /* they are rising integers above fractions, like wavelengths */
    bool is_series;     /* they go up by 1 from anywhere, above a fair number of rows */
    bool is_years;      /* they are years, and nothing below them is */
} header_signs;

static bool is_year(kith_number number)
{
    return number.style == 0 && number.value >= 1900 && number.value <= 2100;
}

/* What a cell will probably turn out to be, once the whole file is in. */
static kith_number guess(const kith_table *table, kith_span text)
{
    kith_number number = kith_cell_interpret(text);
    if (number.style != KITH_STYLE_WORD)
        return number;
    if (kith_table_is_missing_text(table, KITH_NO_COLUMN, kith_span_trim(text)))
        return (kith_number){.style = KITH_STYLE_GAP};
    kith_formatted_number written = kith_formatted_number_parse(text, ',');
    written = written.is_number ? written : kith_formatted_number_parse(text, '.');
    return written.is_number ? (kith_number){written.value, KITH_STYLE_VERBATIM} : number;
}

static void sample_cell(const kith_table *table, kith_span text, column_sample *sample)
{
    kith_number number = guess(table, text);
    if (number.style < KITH_STYLE_WORD) {
        sample->n_numbers++;
        sample->n_years += is_year(number);
        sample->n_fractions += number.value != floor(number.value);
    } else if (number.style == KITH_STYLE_WORD && kith_is_date(text)) {
        sample->n_numbers++;
        sample->n_dates++;
    } else if (number.style == KITH_STYLE_WORD) {
        sample->n_words++;
        sample->repeats_top |= kith_span_equals(text, sample->top);
    }
}

static void sample_columns(const kith_table *table, kith_scanner scanner, size_t n_columns,
                           column_sample *samples)
{
    for (size_t row = 0; row < KITH_SAMPLE_ROWS && kith_scanner_find_row(&scanner); row++)
        for (size_t column = 0; column == 0 || !scanner.is_row_ended; column++) {
            kith_field cell;
            if (kith_scanner_read_field(&scanner, &cell))
                return;
            if (row == 0)
                samples[column].top = cell.text;
            else if (column < n_columns)
                sample_cell(table, cell.text, &samples[column]);
        }
}

static header_signs gather_signs(const kith_table *table, const column_sample *samples,
                                 size_t n_columns)
{
    header_signs seen = {
        .is_counting = true, .is_like_scale = true, .is_series = true, .is_years = true};
    double previous = -1;
    for (size_t column = 0; column < n_columns; column++) {
        const column_sample *sample = &samples[column];
        kith_number number = guess(table, sample->top);
        /* Above other numbers, a date is a name. */
        bool is_lone = sample->n_numbers + sample->n_words == 0;
        if ((sample->n_dates > 0 || is_lone) && kith_is_date(sample->top))
            number.style = KITH_STYLE_VERBATIM;
        bool is_above_numbers = sample->n_numbers > sample->n_words;
        if (number.style == KITH_STYLE_WORD) {
            seen.has_repeat |= sample->repeats_top;
            seen.n_names += is_above_numbers;
            if (is_above_numbers && sample->n_words == 0) {
                seen.n_sure_names++;
                seen.last_sure_name = column;
            }
        } else if (number.style < KITH_STYLE_WORD) {
            if (seen.n_numbers++ == 0)
                seen.first_number = column;
            seen.n_data += is_above_numbers || sample->n_words == 0;
            seen.is_counting &= number.style == 0 && number.value == previous + 1;
            seen.is_like_scale &= number.style == 0 && number.value > previous &&
                                  sample->n_fractions >= MIN_FRACTION_ROWS &&
                                  2 * sample->n_fractions > sample->n_numbers;
            seen.is_series &= number.style == 0 && sample->n_numbers >= MIN_SERIES_ROWS &&
                              (seen.n_numbers == 1 || number.value == previous + 1);
            seen.is_years &= is_year(number) && sample->n_numbers > 0 && sample->n_years == 0;
            previous = number.value;
        }
    }
    return seen;
}

static kith_header weigh(const header_signs *seen, bool starts_empty)
{
    if (seen->n_data == 0)
        return seen->n_names > 0 || !seen->has_repeat ? KITH_HEADER_YES : KITH_HEADER_NO;
    bool is_long_count = seen->is_counting && seen->n_numbers >= MIN_COUNTING_NAMES;
    bool has_number_names = is_long_count ||
                            (seen->is_series && seen->n_numbers >= MIN_SERIES_NAMES) ||
                            ((seen->is_like_scale || seen->is_years) && seen->n_numbers > 1);
    if (has_number_names && seen->is_counting && (seen->n_sure_names > 0 || starts_empty))
        return KITH_HEADER_YES;
    return has_number_names || seen->n_sure_names > 0 ? KITH_HEADER_AUTO : KITH_HEADER_NO;
}

static bool is_name_in(const kith_table_info *like, kith_span word)
{
    for (size_t column = 0; word.n_bytes > 0 && like->has_header && column < like->n_columns;
         column++) {
        const char *name = like->columns[column].name;
        if (strlen(name) == word.n_bytes && kith_starts_any_case(word.start, name))
            return true;
    }
    return false;
}

/* Among a few queries of words alone, no word need recur. The training table knows more. */
static kith_header judge_by_training(const kith_table *like, const column_sample *samples,
                                     size_t n_columns)
{
    for (size_t column = 0; column < n_columns; column++)
        if (is_name_in(&like->info, kith_span_trim(samples[column].top)))
            return KITH_HEADER_YES;
    for (size_t column = 0; column < n_columns; column++)
        if (kith_table_has_word(like, kith_span_trim(samples[column].top)))
            return KITH_HEADER_NO;
    return like->info.has_header ? KITH_HEADER_YES : KITH_HEADER_AUTO;
}

kith_status kith_header_detect(const kith_table *table, const kith_table *like, kith_scanner top,
                               size_t n_columns, bool *is_header, kith_error *error)
{
    KITH_SCOPED_BLOCK column_sample *samples = kith_allocate_zeroed(n_columns, sizeof *samples);
    if (!samples)
        return kith_table_fail_memory(table, error);
    sample_columns(table, top, n_columns, samples);
    header_signs seen = gather_signs(table, samples, n_columns);
    kith_header header = weigh(&seen, samples[0].top.n_bytes == 0);
    if (header == KITH_HEADER_AUTO) {
        size_t odd = seen.n_sure_names > 0 ? seen.last_sure_name : seen.first_number;
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(KITH_CODE_AMBIGUOUS_HEADER, .setting = KITH_SETTING_HEADER),
            " could be a header or a row: it holds numbers, but %s in column %zu looks like a name",
            kith_quote_bytes(samples[odd].top.start, samples[odd].top.n_bytes).text, odd + 1);
    }
    if (like && header == KITH_HEADER_YES && seen.n_names + seen.n_data == 0)
        header = judge_by_training(like, samples, n_columns);
    *is_header = header == KITH_HEADER_YES;
    if (!like || header != KITH_HEADER_AUTO)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(KITH_CODE_AMBIGUOUS_QUERY_HEADER, .setting = KITH_SETTING_HEADER),
        " could be a header or a row, and %s has no header", like->info.source);
}

/* Not 5 kg, <0.1 or inf, which stand for numbers; but m2 or 1/s. */
static bool may_be_unit(kith_span word)
{
    size_t first_digit = 0, n_letters = 0;
    for (; first_digit < word.n_bytes && kith_digit(word.start[first_digit]) > 9; first_digit++)
        n_letters += (unsigned)(word.start[first_digit] | ' ') - 'a' < 26;
    bool is_infinity = first_digit == word.n_bytes && word.n_bytes >= 3 && n_letters == 3 &&
                       kith_starts_any_case(word.start + word.n_bytes - 3, "inf");
    return !is_infinity && (first_digit == word.n_bytes || n_letters > 0);
}

kith_status kith_units_detect(const kith_table *table, kith_scanner top, bool *is_units,
                              kith_error *error)
{
    size_t n_columns = table->info.n_columns, n_units = 0, n_others = 0;
    KITH_SCOPED_BLOCK column_sample *samples = kith_allocate_zeroed(n_columns, sizeof *samples);
    if (!samples)
        return kith_table_fail_memory(table, error);
    sample_columns(table, top, n_columns, samples);
    bool is_like_data = false;
    for (const column_sample *sample = samples; sample < samples + n_columns; sample++) {
        if (sample->top.n_bytes == 0 || guess(table, sample->top).style != KITH_STYLE_WORD)
            continue;
        bool is_unit = sample->n_numbers > 0 && sample->n_words == 0 && may_be_unit(sample->top);
        n_units += is_unit;
        n_others += !is_unit;
        is_like_data |= kith_is_date(sample->top) ||
                        (sample->repeats_top && !kith_span_equals(sample->top, kith_span_of("-")));
    }
    /* One word among others is more likely a slip in one cell. */
    *is_units = !is_like_data && (n_units > 1 || (n_units == 1 && n_others == 0));
    return KITH_OK;
}
