/* Tells a file's format by its first bytes. */
#include "table/formats.h"

/* Large enough that threads seldom meet at the source; small enough that a block and its parsed
 * cells stay in a core's own cache. */
enum { BLOCK_BYTES = 256 << 10, MAX_SIGNATURE_BYTES = 16 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static kith_status read_wide_text(kith_reading *reading, kith_error *error)
{
    if (reading->options.encoding)
        return kith_text_read(reading, error);
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: it is UTF-16 text, or UTF-32: save it as CSV UTF-8, or use --encoding utf-16",
        reading->table->source);
}

/* The first match counts. A format has a reader, or else advice on what to do with it. */
static const struct {
    const char *signature;
    size_t n_bytes;
    kith_status (*read)(kith_reading *reading, kith_error *error);
    const char *advice;
} formats[] = {
    {SIGNATURE("\x93NUMPY"), kith_npy_read, NULL},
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
    {SIGNATURE("\0\0"), kith_idx_read, NULL},
    {SIGNATURE(""), kith_text_read, NULL},
};

static kith_status read_by_format(kith_reading *reading, kith_error *error)
{
    kith_span start;
    kith_status status = kith_source_peek(reading->source, MAX_SIGNATURE_BYTES, &start, error);
    if (status != KITH_OK)
        return status;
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

kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error)
{
    *out = NULL;
    kith_reading reading = {.block_bytes = block_bytes};
    if (options)
        reading.options = *options;
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    kith_status status = kith_table_create(name, &reading.table, error);
    if (status == KITH_OK)
        status = kith_source_open(path, name, &reading.source, error);
    if (status == KITH_OK)
        status = read_by_format(&reading, error);
    kith_source_close(reading.source);
    if (status == KITH_OK)
        *out = reading.table;
    else
        kith_table_free(reading.table);
    return status;
}

kith_status kith_table_read(const char *path, const kith_table_options *options, kith_table **out,
                            kith_error *error)
{
    return kith_table_read_blocks(path, options, BLOCK_BYTES, out, error);
}
