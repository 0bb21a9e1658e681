#include "support/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

static char file[1024];

/* Writes a gzip member at `offset` of the file, and returns the file up to its end. */
static kith_span gzip(size_t offset, kith_span bytes)
{
    z_stream stream = {.next_in = (Bytef *)bytes.start,
                       .avail_in = (uInt)bytes.n_bytes,
                       .next_out = (Bytef *)file + offset,
                       .avail_out = (uInt)(sizeof file - offset)};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (kith_span){file, offset + stream.total_out};
}

static void gzip_members_join_up(void **state)
{
    (void)state;
    size_t offset = gzip(0, BYTES("a,b\n1,2")).n_bytes;
    offset = gzip(offset, BYTES("")).n_bytes;
    assert_reads_as(gzip(offset, BYTES("5\n3,4\n")), NULL, "a|b=1|25/3|4/");
    assert_reads_as(gzip(0, BYTES("\0\0\x08\1\0\0\0\2\1\2")), NULL, "1/2/");
}

static void cut_damaged_or_extended_gzip_is_refused(void **state)
{
    (void)state;
    const kith_span contents[] = {BYTES("1,2\n3,4\n"), BYTES("\0\0\x08\1\0\0\0\20"
                                                             "0123456789abcdef")};
    for (size_t i = 0; i < COUNT(contents); i++) {
        kith_span whole = gzip(0, contents[i]);
        for (size_t length = 2; length < whole.n_bytes; length++)
            assert_refused((kith_span){file, length}, NULL, "gzip data is truncated");
        memcpy(file + whole.n_bytes, "5,6\n", sizeof "5,6\n");
        assert_refused((kith_span){file, whole.n_bytes + 4}, NULL, "gzip data is damaged");
        file[whole.n_bytes - 6] ^= 1; /* in the CRC */
        assert_refused(whole, NULL, "gzip data is damaged");
    }
    assert_refused(gzip(0, BYTES("\0\0\x08\1\0\0\0\3\1\2")), NULL, "promises 3 rows");
}

static la_ssize_t take(struct archive *archive, void *out, const void *bytes, size_t n_bytes)
{
    (void)archive;
    kith_write_bytes(out, bytes, n_bytes);
    return (la_ssize_t)n_bytes;
}

typedef int archive_setting(struct archive *);

static kith_writer pack(archive_setting *format, archive_setting *filter, kith_span content)
{
    kith_writer packed = {0};
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    assert_int_equal(format(archive), ARCHIVE_OK);
    assert_int_equal(filter(archive), ARCHIVE_OK);
    archive_write_set_bytes_per_block(archive, 0);
    assert_int_equal(archive_write_open(archive, &packed, NULL, take, NULL), ARCHIVE_OK);
    archive_entry_set_pathname(entry, "a.csv");
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)content.n_bytes);
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(archive, content.start, content.n_bytes), content.n_bytes);
    archive_entry_free(entry);
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return packed;
}

static void no_cut_or_changed_byte_gives_another_table(void **state)
{
    (void)state;
    static const struct {
        archive_setting *format, *filter;
        bool has_checksum;
    } ways[] = {{archive_write_set_format_raw, archive_write_add_filter_gzip, true},
                {archive_write_set_format_raw, archive_write_add_filter_bzip2, true},
                {archive_write_set_format_raw, archive_write_add_filter_xz, true},
                {archive_write_set_format_raw, archive_write_add_filter_zstd, false},
                {archive_write_set_format_zip, archive_write_add_filter_none, true},
                {archive_write_set_format_ustar, archive_write_add_filter_gzip, true},
                {archive_write_set_format_gnutar, archive_write_add_filter_xz, true}};
    const char *expected = "a|b=1|2/3|4/";
    for (size_t i = 0; i < COUNT(ways); i++) {
        kith_writer packed = pack(ways[i].format, ways[i].filter, BYTES("a,b\n1,2\n3,4\n"));
        const kith_span whole = {(char *)packed.bytes, packed.n_bytes};
        assert_reads_as(whole, NULL, expected);
        for (size_t at = strlen("BZh91AY&SY"); at < whole.n_bytes; at++) {
            kith_error error;
            assert_null(try_read((kith_span){whole.start, at}, NULL, USUAL_BLOCK_BYTES, &error));
            packed.bytes[at] ^= 1;
            kith_table *table = try_read(whole, NULL, USUAL_BLOCK_BYTES, &error);
            if (table && ways[i].has_checksum)
                assert_spelled(table, expected);
            kith_table_free(table);
            packed.bytes[at] ^= 1;
        }
        free(packed.bytes);
    }
}

static void standard_input_may_be_a_pipe(void **state)
{
    (void)state;
    kith_span bytes = gzip(0, BYTES("a,b\n1,2\n"));
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes.start, bytes.n_bytes), bytes.n_bytes);
    close(ends[1]);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    kith_table *table;
    assert_int_equal(kith_table_read("-", NULL, &table, NULL), KITH_OK);
    assert_string_equal(table->info.source, "standard input");
    assert_true(kith_table_number(table, 0, 1) == 2);
    kith_table_free(table);
}

static void other_files_are_named_for_what_they_are(void **state)
{
    (void)state;
    assert_refused(BYTES("PK\3\4\x14\0"), NULL, "zip data is truncated");
    assert_refused(BYTES("PAR1\x15\4"), NULL, "Parquet");
    assert_refused(BYTES("\xff\xfex\0"), NULL, "UTF-16");
    assert_refused(BYTES("x\0,\0y\0"), NULL, "NUL bytes");
    assert_refused(BYTES("\3757zXZ\0"), NULL, "xz data is truncated");
    assert_refused(BYTES("7z\xbc\xaf\x27\x1c"), NULL, "7z");
    assert_refused(BYTES("]\0\0\x80\0"), NULL, "compressed with lzma");
    assert_refused(BYTES("LZIP\1\x0c"), NULL, "compressed with lzip");
    assert_refused(BYTES("\x89KITH\r\n\x1a"), NULL, "a model, not a table");
    assert_reads_as(BYTES("PAR1,PAR2\n1,2\n"), NULL, "PAR1|PAR2=1|2/");

    kith_table *table;
    kith_error error;
    assert_int_equal(kith_table_read(".", NULL, &table, &error), KITH_ERR_IO);
    assert_says(&error, ".: it is a directory");
    assert_int_equal(kith_table_read("absent.csv", NULL, &table, &error), KITH_ERR_IO);
    assert_says(&error, "absent.csv: cannot read it: No such file");
}

static bool cancel(void *context, size_t n_done, size_t n_total)
{
    assert_true(n_done <= n_total);
    *(size_t *)context = n_total;
    return false;
}

static void reading_can_be_cancelled(void **state)
{
    (void)state;
    size_t n_total = 0;
    kith_table_options options = {.run = {.progress = cancel, .progress_context = &n_total}};
    assert_refused(BYTES("1,2\n"), &options, "cancelled");
    assert_int_equal(n_total, 4);
    assert_refused(BYTES("\0\0\x08\1\0\0\0\1\1"), &options, "cancelled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_members_join_up),
        cmocka_unit_test(cut_damaged_or_extended_gzip_is_refused),
        cmocka_unit_test(no_cut_or_changed_byte_gives_another_table),
        cmocka_unit_test(standard_input_may_be_a_pipe),
        cmocka_unit_test(other_files_are_named_for_what_they_are),
        cmocka_unit_test(reading_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
