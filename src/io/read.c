#include "io/reader.h"

/* The second is for files that open with comments, which can be long. */
enum { SAMPLE_BYTES = 64 << 10, COMMENTED_SAMPLE_BYTES = 1 << 20 };

enum { MAX_SIGNATURE_BYTES = 16 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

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
    if (kith_span_equals(text, byte_order_mark))
        kith_source_skip(reader->source, text.n_bytes);
    return KITH_OK;
}

kith_status kith_text_start(kith_file_reader *reader, kith_error *error)
{
    kith_span text;
    KITH_TRY(kith_source_peek(reader->source, SAMPLE_BYTES, &text, error));
    if (text.n_bytes > 0 && (*text.start == '%' || *text.start == '#'))
        KITH_TRY(kith_source_peek(reader->source, COMMENTED_SAMPLE_BYTES, &text, error));
    KITH_SCOPED_BLOCK char *sample = kith_allocate_zeroed(text.n_bytes + 1, 1);
    if (!sample)
        return kith_table_fail_memory(reader->table, error);
    memcpy(sample, text.start, text.n_bytes);
    const kith_table *like = reader->options.like;
    if (kith_is_arff(sample))
        return kith_arff_start(reader, error);
    if (!reader->options.delimiter && kith_is_libsvm(sample, like && like->info.is_sparse))
        return kith_libsvm_start(reader, error);
    return kith_csv_start(reader, error);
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

/* The first match counts. A format has a reader, or else advice on what to do with it. */
static const struct {
    const char *signature;
    size_t n_bytes;
    kith_read_step_fn *read;
    const char *advice;
} formats[] = {
    {SIGNATURE("\x93NUMPY"), kith_npy_start, NULL},
    {SIGNATURE("PK\3\4"), NULL,
     "an xlsx workbook, an npz file or another zip archive: save the sheet as CSV UTF-8, or unzip "
     "the archive"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), NULL, "an xls workbook: save the sheet as CSV UTF-8"},
    {SIGNATURE("PAR1\x15"), NULL, "Parquet: convert it to CSV, with pandas or DuckDB"},
    {SIGNATURE("ARROW1\0"), NULL, "Arrow or Feather: convert it to CSV"},
    {SIGNATURE("\x89HDF"), NULL, "HDF5: save the array as NPY"},
    {SIGNATURE("SQLite format 3"), NULL, "an SQLite database: export the table as CSV"},
    {SIGNATURE("\x1f\x8b"), NULL, "gzipped twice: decompress it once with gunzip"},
    {SIGNATURE("BZh91AY"), NULL, "compressed with bzip2: decompress it first"},
    {SIGNATURE("\3757zXZ"), NULL, "compressed with xz: decompress it first"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), NULL, "compressed with zstd: decompress it first"},
    {SIGNATURE("\xff\xfe"), open_wide_text, NULL},
    {SIGNATURE("\xfe\xff"), open_wide_text, NULL},
    {SIGNATURE("\0\0\xfe\xff"), open_wide_text, NULL},
    {SIGNATURE("\0\0"), kith_idx_start, NULL},
    {SIGNATURE(""), open_text, NULL},
};

kith_status kith_file_reader_start(kith_file_reader *reader, kith_error *error)
{
    /* No signature holds a line end, so a pipe need not send more than its first line. */
    kith_span start;
    for (size_t n = 1; n <= MAX_SIGNATURE_BYTES; n++) {
        KITH_TRY(kith_source_peek(reader->source, n, &start, error));
        if (start.n_bytes < n || start.start[n - 1] == '\n')
            break;
    }
    size_t i = 0;
    while (start.n_bytes < formats[i].n_bytes ||
           memcmp(start.start, formats[i].signature, formats[i].n_bytes) != 0)
        i++;
    if (!formats[i].read)
        return kith_fail(error, KITH_ERR_DATA, "%s: it is %s", reader->table->info.source,
                         formats[i].advice);
    kith_job_start(&reader->job, &reader->options.run, kith_source_size(reader->source));
    return formats[i].read(reader, error);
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

void kith_file_reader_close(kith_file_reader *reader)
{
    kith_arff_release(reader);
    kith_source_free(reader->source);
    kith_table_free(reader->table);
}

kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error)
{
    *out = NULL;
    KITH_SCOPED(kith_file_reader_close) kith_file_reader reader = {0};
    KITH_TRY(kith_file_reader_open(path, options, block_bytes, &reader, error));
    KITH_TRY(kith_file_reader_start(&reader, error));
    if (!reader.read_rows)
        KITH_TRY(kith_text_start(&reader, error));
    KITH_TRY(reader.read_rows(&reader, error));
    *out = kith_steal(&reader.table);
    return KITH_OK;
}

kith_status kith_table_read(const char *path, const kith_table_options *options, kith_table **out,
                            kith_error *error)
{
    return kith_table_read_blocks(path, options, KITH_BLOCK_BYTES, out, error);
}
