/* Tells a file's format by its first bytes. */
#include "io/reader.h"

enum { MAX_SIGNATURE_BYTES = 16 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static kith_status read_wide_text(kith_reading *reading, kith_error *error)
{
    if (reading->options.encoding)
        return kith_text_open(reading, error);
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: it is UTF-16 text, or UTF-32: save it as CSV UTF-8, or use --encoding utf-16",
        reading->table->source);
}

/* The first match counts. A format has a reader, or else advice on what to do with it. */
static const struct {
    const char *signature;
    size_t n_bytes;
    kith_reading_fn *read;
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
    {SIGNATURE("\xff\xfe"), read_wide_text, NULL},
    {SIGNATURE("\xfe\xff"), read_wide_text, NULL},
    {SIGNATURE("\0\0\xfe\xff"), read_wide_text, NULL},
    {SIGNATURE("\0\0"), kith_idx_start, NULL},
    {SIGNATURE(""), kith_text_open, NULL},
};

kith_status kith_reading_start(kith_reading *reading, kith_error *error)
{
    /* No signature holds a line end, so a pipe need not send more than its first line. */
    kith_span start;
    for (size_t n = 1; n <= MAX_SIGNATURE_BYTES; n++) {
        kith_status status = kith_source_peek(reading->source, n, &start, error);
        if (status != KITH_OK)
            return status;
        if (start.n_bytes < n || start.start[n - 1] == '\n')
            break;
    }
    size_t i = 0;
    while (start.n_bytes < formats[i].n_bytes ||
           memcmp(start.start, formats[i].signature, formats[i].n_bytes) != 0)
        i++;
    if (!formats[i].read)
        return kith_fail(error, KITH_ERR_DATA, "%s: it is %s", reading->table->source,
                         formats[i].advice);
    kith_job_start(&reading->job, &reading->options.run, kith_source_size(reading->source));
    return formats[i].read(reading, error);
}

kith_status kith_reading_open(const char *path, const kith_table_options *options,
                              size_t block_bytes, kith_reading *reading, kith_error *error)
{
    *reading = (kith_reading){.block_bytes = block_bytes};
    if (options)
        reading->options = *options;
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    kith_status status = kith_table_create(name, &reading->table, error);
    return status == KITH_OK ? kith_source_open(path, name, &reading->source, error) : status;
}

void kith_reading_close(kith_reading *reading)
{
    kith_arff_forget(reading);
    kith_source_close(reading->source);
    kith_table_free(reading->table);
}

kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error)
{
    *out = NULL;
    kith_reading reading;
    kith_status status = kith_reading_open(path, options, block_bytes, &reading, error);
    if (status == KITH_OK)
        status = kith_reading_start(&reading, error);
    if (status == KITH_OK && !reading.read_rows)
        status = kith_text_start(&reading, error);
    if (status == KITH_OK)
        status = reading.read_rows(&reading, error);
    if (status == KITH_OK) {
        *out = reading.table;
        reading.table = NULL;
    }
    kith_reading_close(&reading);
    return status;
}

kith_status kith_table_read(const char *path, const kith_table_options *options, kith_table **out,
                            kith_error *error)
{
    return kith_table_read_blocks(path, options, KITH_BLOCK_BYTES, out, error);
}
