/* What the formats of text share: options, encodings, and being told apart. */
#include "base/memory.h"
#include "io/csv/scanner.h"
#include "io/reader.h"
#include "table/infer/date_format.h"
#include "table/limits.h"
#include "table/place.h"

/* The second is for files that open with comments, which can be long. */
enum { SAMPLE_BYTES = 64 << 10, COMMENTED_SAMPLE_BYTES = 1 << 20 };

kith_status kith_text_peek_rows(kith_reading *reading, bool has_plain_quotes, kith_span *rows,
                                bool *is_too_long, kith_error *error)
{
    const size_t max_bytes = (size_t)KITH_MAX_ROW_MIB << 20;
    *is_too_long = false;
    for (size_t n_asked = reading->block_bytes;; n_asked = kith_min(2 * n_asked, max_bytes)) {
        kith_status status = kith_source_peek(reading->source, n_asked, rows, error);
        if (status != KITH_OK || rows->n_bytes < n_asked)
            return status;
        rows->n_bytes =
            kith_whole_rows_bytes(*rows, reading->table->info.delimiter, has_plain_quotes);
        *is_too_long = rows->n_bytes == 0 && n_asked == max_bytes;
        if (rows->n_bytes > 0 || *is_too_long)
            return KITH_OK;
    }
}

static kith_status take_options(kith_reading *reading, kith_error *error)
{
    const kith_table_options *options = &reading->options;
    if (options->decimal && options->decimal != '.' && options->decimal != ',')
        return kith_fail(error, KITH_ERR_ARGUMENT, "--decimal takes a point or a comma");
    const char *format = options->date_format;
    if (format && (!kith_date_format_is_valid(format) || kith_cell_check(kith_span_of(format))))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "--date-format takes a pattern such as %%d/%%m/%%Y, made of %%Y %%y %%m "
                         "%%b %%d %%a %%H %%M %%S %%f %%z %%X and %%I with %%p, but not %s",
                         kith_quote(format).text);
    const kith_table *like = options->n_missing == 0 ? options->like : NULL;
    return kith_table_set_missing(reading->table, like ? like->info.missing : options->missing,
                                  like ? like->info.n_missing : options->n_missing, error);
}

static kith_status skip_byte_order_mark(kith_source *source, kith_error *error)
{
    const kith_span mark = kith_span_of("\ufeff");
    kith_span text;
    kith_status status = kith_source_peek(source, 1, &text, error);
    if (status == KITH_OK && text.n_bytes > 0 && *text.start == *mark.start)
        status = kith_source_peek(source, mark.n_bytes, &text, error);
    if (status == KITH_OK && kith_span_equals(text, mark))
        kith_source_skip(source, mark.n_bytes);
    return status;
}

/* Copies the start of the text as a string. */
static kith_status take_sample(kith_reading *reading, char **out, kith_error *error)
{
    kith_span text;
    kith_status status = kith_source_peek(reading->source, SAMPLE_BYTES, &text, error);
    if (status == KITH_OK && text.n_bytes > 0 && (*text.start == '%' || *text.start == '#'))
        status = kith_source_peek(reading->source, COMMENTED_SAMPLE_BYTES, &text, error);
    if (status != KITH_OK)
        return status;
    *out = strndup(text.start, text.n_bytes);
    return *out ? KITH_OK : kith_table_fail_memory(reading->table, error);
}

kith_status kith_text_open(kith_reading *reading, kith_error *error)
{
    const kith_table_options *options = &reading->options;
    kith_status status = take_options(reading, error);
    if (status == KITH_OK && options->encoding)
        status = kith_source_decode(reading->source, options->encoding, error);
    return status == KITH_OK ? skip_byte_order_mark(reading->source, error) : status;
}

kith_status kith_text_start(kith_reading *reading, kith_error *error)
{
    const kith_table_options *options = &reading->options;
    char *sample;
    kith_status status = take_sample(reading, &sample, error);
    if (status != KITH_OK)
        return status;
    bool is_arff = kith_is_arff(sample);
    bool is_libsvm = !options->delimiter &&
                     kith_is_libsvm(sample, options->like && options->like->info.is_sparse);
    free(sample);
    return (is_arff     ? kith_arff_start
            : is_libsvm ? kith_libsvm_start
                        : kith_delimited_start)(reading, error);
}
