#include "fuzz.h"

#include "base/bytes.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

static la_ssize_t take(struct archive *archive, void *file, const void *bytes, size_t n_bytes)
{
    (void)archive;
    kith_write_bytes(file, bytes, n_bytes);
    return (la_ssize_t)n_bytes;
}

static void add_part(struct archive *zip, const char *name, const void *bytes, size_t n_bytes)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)n_bytes);
    archive_write_header(zip, entry);
    archive_write_data(zip, bytes, n_bytes);
    archive_entry_free(entry);
}

/* No change to a zip archive would get past its checksums. So unless the input is one, it is the
 * XML of the parts, with a form feed after each, and its first byte chooses the options. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char *const parts[] = {"xl/_rels/workbook.xml.rels", "xl/workbook.xml",
                                        "xl/styles.xml", "xl/strings.xml", "xl/sheet.xml"};
    static const char *const sheets[] = {NULL, "1", "2", "data"};
    if (n_bytes == 0 || bytes[0] == 'P') {
        fuzz_read("", 0, bytes, n_bytes, (kith_table_options){0});
        return 0;
    }
    kith_writer file = {0};
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_set_bytes_per_block(zip, 0);
    archive_write_open(zip, &file, NULL, take, NULL);
    const uint8_t *at = bytes + 1, *end = bytes + n_bytes;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && at < end; i++) {
        const uint8_t *stop = memchr(at, '\f', (size_t)(end - at));
        add_part(zip, parts[i], at, (size_t)((stop ? stop : end) - at));
        at = stop ? stop + 1 : end;
    }
    archive_write_free(zip);
    fuzz_read(
        "", 0, file.bytes, file.n_bytes,
        (kith_table_options){.sheet = sheets[bytes[0] & 3], .decimal = "\0,"[bytes[0] >> 2 & 1]});
    free(file.bytes);
    return 0;
}
