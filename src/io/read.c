#include "io/reader.h"

/* The second is for files that open with comments, which can be long. */
enum { SAMPLE_BYTES = 64 << 10, COMMENTED_SAMPLE_BYTES = 1 << 20 };

static kith_status open_text(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_infer_take_options(reader->table, &reader->options, error));
    if (reader->options.encoding)
        KITH_TRY(kith_source_decode(reader->source, reader->options.encoding, error));
    const kith_span byte_order_mark = kith_span_of("\ufeff");
    kith_span text;
    KITH_TRY(kith_source_peek(reader->source, 1, &text, error));
    if (text.n_bytes > 0 && *text.start == *byte_order_mark.start)
        KITH_TRY(kith_source_peek(reader->source, byte_order_mark.n_bytes, &text, error));
    const bool has_mark = kith_span_equals(text, byte_order_mark);
    if (has_mark)
        kith_source_skip(reader->source, text.n_bytes);
    if (reader->copy) {
        reader->copy->has_byte_order_mark = has_mark;
        reader->copy->encoding = reader->options.encoding;
    }
    return KITH_OK;
}

/* Rows such as [1, 2.5, "a"]: one in each line, or all in a list. */
static bool is_json_arrays(const char *sample, bool *has_lines)
{
    const char *row = sample + strspn(sample, " \t\r\n");
    if (*row != '[')
        return false;
    const char *first = row + strspn(row, " \t\r\n["), *end = first + strcspn(first, "]");
    *has_lines = !memchr(row + 1, '[', (size_t)(first - row - 1));
    return *end && strchr("-\"0123456789", *first) && memchr(first, ',', (size_t)(end - first)) &&
           (!*has_lines || strchr("\r\n", end[1]));
}

/* Not a header such as {id},{name} or [mm],[kg]. */
static bool is_json_objects(const char *sample, bool *has_lines)
{
    const char *p = sample + strspn(sample, " \t\r\n[");
    *has_lines = !memchr(sample, '[', (size_t)(p - sample));
    if (*p != '{' || *(p += 1 + strspn(p + 1, " \t\r\n")) != '"')
        return false;
    p += 1 + strcspn(p + 1, "\"");
    *has_lines = *has_lines && strstr(sample, "\n{");
    return *p && p[1 + strspn(p + 1, " ")] == ':';
}

/* Names the format, and gives the Python that makes a table of it. */
static kith_status fail_for_pandas(const kith_table *table, const char *format,
                                   const char *function, const char *arguments, kith_error *error)
{
    const char *path = table->info.source;
    bool is_literal = !strpbrk(path, "\"\\") && strlen(path) < sizeof(kith_phrase) / 2;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: it is %s, which Kith reads in Python: import kithnn, pandas; "
                     "kithnn.TableClassifier().fit(pandas.%s(\"%s\"%s), \"LABEL\")",
                     path, format, function, is_literal ? path : "FILE", arguments);
}

static kith_status refuse_parquet(kith_file_reader *reader, kith_error *error)
{
    return fail_for_pandas(reader->table, "Parquet", "read_parquet", "", error);
}

static kith_status refuse_arrow(kith_file_reader *reader, kith_error *error)
{
    return fail_for_pandas(reader->table, "Arrow or Feather", "read_feather", "", error);
}

static kith_status detect_text_format(kith_file_reader *reader, kith_text_format *format,
                                      kith_error *error)
{
    kith_span text;
    KITH_TRY(kith_source_peek(reader->source, SAMPLE_BYTES, &text, error));
    if (text.n_bytes > 0 && (*text.start == '%' || *text.start == '#'))
        KITH_TRY(kith_source_peek(reader->source, COMMENTED_SAMPLE_BYTES, &text, error));
    KITH_SCOPED_BLOCK char *sample = kith_allocate_zeroed(text.n_bytes + 1, 1);
    if (!sample)
        return kith_table_fail_memory(reader->table, error);
    memcpy(sample, text.start, text.n_bytes);
    bool has_lines;
    if (is_json_objects(sample, &has_lines) || is_json_arrays(sample, &has_lines))
        return fail_for_pandas(reader->table, has_lines ? "JSON Lines" : "JSON", "read_json",
                               has_lines ? ", lines=True" : "", error);
    const kith_table *like = reader->options.like;
    *format = kith_is_arff(sample) ? KITH_TEXT_ARFF
              : reader->options.delimiter
                  ? KITH_TEXT_DELIMITED
                  : kith_libsvm_detect(sample, like && like->info.is_sparse);
    if (*format == KITH_TEXT_AUTO && like)
        *format = KITH_TEXT_DELIMITED;
    if (*format != KITH_TEXT_AUTO)
        return KITH_OK;
    return kith_fail_because(error, KITH_ERR_DATA,
                             KITH_CAUSE(KITH_CODE_AMBIGUOUS_FORMAT, .setting = KITH_SETTING_FORMAT),
                             "%s: it could be LIBSVM, or a table with times of day",
                             reader->table->info.source);
}

kith_status kith_text_start(kith_file_reader *reader, kith_error *error)
{
    kith_text_format format = reader->options.format;
    if (format == KITH_TEXT_AUTO)
        KITH_TRY(detect_text_format(reader, &format, error));
    return format == KITH_TEXT_ARFF     ? kith_arff_start(reader, error)
           : format == KITH_TEXT_LIBSVM ? kith_libsvm_start(reader, error)
                                        : kith_csv_start(reader, error);
}

static kith_status open_wide_text(kith_file_reader *reader, kith_error *error)
{
    if (reader->options.encoding)
        return open_text(reader, error);
    return kith_fail_because(error, KITH_ERR_DATA,
                             KITH_CAUSE(.code = KITH_CODE_UTF16, .setting = KITH_SETTING_ENCODING,
                                        .suggestion = "utf-16"),
                             "%s: it is UTF-16 text, or UTF-32: save it as CSV UTF-8",
                             reader->table->info.source);
}

static const char web_page[] = "a web page: download the table itself, or save it as CSV";

/* The first match counts. A format has a reader, or else advice on what to do with it. */
static const struct {
    kith_signature signature;
    kith_read_step_fn *read;
    const char *advice;
} formats[] = {
    {KITH_SIGNATURE(0, "\x93NUMPY"), kith_npy_start, NULL},
    {KITH_SIGNATURE(0, "PAR1\x15"), refuse_parquet, NULL},
    {KITH_SIGNATURE(0, "ARROW1\0"), refuse_arrow, NULL},
    {KITH_SIGNATURE(0, "\xd0\xcf\x11\xe0"), NULL,
     "an xls workbook, or one with a password: save it as xlsx without one, or as CSV UTF-8"},
    {KITH_SIGNATURE(0, "\x89KITH"), NULL,
     "a model, not a table: where a model will do, give the name of its file"},
    {KITH_SIGNATURE(0, "\x89HDF"), NULL, "HDF5: save the array as NPY"},
    {KITH_SIGNATURE(0, "SQLite format 3"), NULL, "an SQLite database: export the table as CSV"},
    {KITH_SIGNATURE(0, "\x80\4\x95"), NULL, "a pickle: load it in Python"},
    {KITH_SIGNATURE(0, "\x80\5\x95"), NULL, "a pickle: load it in Python"},
    {KITH_SIGNATURE(0, "MATLAB 5.0 MAT"), NULL, "a MATLAB file: save the array as NPY or CSV"},
    {KITH_SIGNATURE(0, "<?xml "), NULL, "XML: save the table as xlsx or CSV"},
    {KITH_SIGNATURE(0, "<!DOCTYPE "), NULL, web_page},
    {KITH_SIGNATURE(0, "<!doctype "), NULL, web_page},
    {KITH_SIGNATURE(0, "<html"), NULL, web_page},
    {KITH_SIGNATURE(0, "<table "), NULL, web_page},
    {KITH_SIGNATURE(0, "version https://git-lfs"), NULL, "a Git LFS pointer: run git lfs pull"},
    {KITH_SIGNATURE(0, "7z\xbc\xaf"), NULL, "a 7z archive: unpack it"},
    {KITH_SIGNATURE(0, "Rar!\x1a"), NULL, "a RAR archive: unpack it"},
    {KITH_SIGNATURE(0, "\4\"M\x18"), NULL, "compressed with lz4: decompress it"},
    {KITH_SIGNATURE(0, "]\0\0"), NULL, "compressed with lzma: decompress it with unlzma"},
    {KITH_SIGNATURE(0, "LZIP\1"), NULL, "compressed with lzip: decompress it"},
    {KITH_SIGNATURE(0, "\x1f\x9d"), NULL, "a .Z file: decompress it with gunzip"},
    {KITH_SIGNATURE(0, "PK\5\6"), NULL, "an empty zip archive"},
    {KITH_SIGNATURE(0, "\xff\xfe"), open_wide_text, NULL},
    {KITH_SIGNATURE(0, "\xfe\xff"), open_wide_text, NULL},
    {KITH_SIGNATURE(0, "\0\0\xfe\xff"), open_wide_text, NULL},
    {KITH_SIGNATURE(0, "\0\0"), kith_idx_start, NULL},
    {KITH_SIGNATURE(0, ""), open_text, NULL},
};

kith_status kith_file_reader_start(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_unpack(reader->source, &reader->packing, error));
    kith_job_start(&reader->job, &reader->options.run, kith_source_size(reader->source));
    if (reader->packing.is_workbook)
        return kith_xlsx_start(reader, error);
    for (size_t i = 0;; i++) {
        bool matches;
        KITH_TRY(kith_source_matches(reader->source, formats[i].signature, &matches, error));
        if (matches)
            return formats[i].read ? formats[i].read(reader, error)
                                   : kith_fail(error, KITH_ERR_DATA, "%s: it is %s",
                                               reader->table->info.source, formats[i].advice);
    }
}

kith_status kith_file_reader_open(const char *path, const kith_table_options *options,
                                  size_t block_bytes, kith_file_reader *reader, kith_error *error)
{
    *reader = (kith_file_reader){.options = options ? *options : (kith_table_options){0},
                                 .block_bytes = block_bytes};
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    KITH_TRY(kith_table_start(name, &reader->table, error));
    return kith_source_open(path, name, &reader->source, error);
}

kith_status kith_file_reader_advance(kith_file_reader *reader, kith_error *error)
{
    atomic_store(&reader->job.n_done, kith_source_position(reader->source));
    bool continues = kith_job_continues(&reader->job);
    return kith_table_explain(reader->table, continues ? KITH_OK : KITH_ERR_CANCELLED, error);
}

kith_status kith_file_reader_keep_text(kith_file_reader *reader, kith_error *error)
{
    if (!reader->copy)
        return KITH_OK;
    kith_span text = {.n_bytes = KITH_BLOCK_BYTES};
    for (size_t n_asked = text.n_bytes; text.n_bytes == n_asked;) {
        n_asked *= 2;
        KITH_TRY(kith_source_peek(reader->source, n_asked, &text, error));
    }
    kith_write_bytes(&reader->copy->text, text.start, text.n_bytes);
    kith_write_bytes(&reader->copy->text, "\n", 1);
    return reader->copy->text.failed ? kith_table_fail_memory(reader->table, error) : KITH_OK;
}

void kith_file_reader_close(kith_file_reader *reader)
{
    kith_arff_release(reader);
    kith_source_free(reader->source);
    kith_table_free(reader->table);
}

static kith_status read_all(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_file_reader_start(reader, error));
    if (!reader->read_rows)
        KITH_TRY(kith_text_start(reader, error));
    return reader->read_rows(reader, error);
}

static kith_status skip_rest(kith_source *source, kith_error *error)
{
    for (kith_span rest = {.n_bytes = 1}; rest.n_bytes > 0; kith_source_skip(source, rest.n_bytes))
        KITH_TRY(kith_source_peek_ready(source, 1, &rest, NULL, error));
    return KITH_OK;
}

static kith_status read_table(const char *path, const kith_table_options *options,
                              size_t block_bytes, kith_table_text_copy *copy, kith_table **out,
                              kith_error *error)
{
    *out = NULL;
    KITH_SCOPED(kith_file_reader_close) kith_file_reader reader = {0};
    KITH_TRY(kith_file_reader_open(path, options, block_bytes, &reader, error));
    reader.copy = copy;
    kith_status status = read_all(&reader, error);
    /* If the first of several files is no table, the others are the cause to name. */
    if (status == KITH_ERR_DATA && reader.packing.is_in_tar)
        KITH_TRY(skip_rest(reader.source, error));
    KITH_TRY(status);
    *out = kith_steal(&reader.table);
    return KITH_OK;
}

kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error)
{
    return read_table(path, options, block_bytes, NULL, out, error);
}

kith_status kith_table_read_keeping(const char *path, const kith_table_options *options,
                                    kith_table_text_copy *copy, kith_table **out, kith_error *error)
{
    return read_table(path, options, KITH_BLOCK_BYTES, copy, out, error);
}

kith_status kith_table_read(const char *path, const kith_table_options *options, kith_table **out,
                            kith_error *error)
{
    return kith_table_read_blocks(path, options, KITH_BLOCK_BYTES, out, error);
}
