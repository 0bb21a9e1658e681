#include "io/unpack/unpack.h"

#include "base/message.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <unistd.h>

static const struct {
    const char *name;
    int filter;
    int (*support_format)(struct archive *);
} wrappings[] = {
    [KITH_BZIP2] = {"bzip2", ARCHIVE_FILTER_BZIP2, archive_read_support_format_raw},
    [KITH_XZ] = {"xz", ARCHIVE_FILTER_XZ, archive_read_support_format_raw},
    [KITH_ZSTD] = {"zstd", ARCHIVE_FILTER_ZSTD, archive_read_support_format_raw},
    [KITH_TAR] = {"tar", ARCHIVE_FILTER_NONE, archive_read_support_format_tar},
    [KITH_ZIP] = {"zip", ARCHIVE_FILTER_NONE, archive_read_support_format_zip_seekable},
};

static la_ssize_t give_input(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    kith_archive *self = context;
    kith_span ready;
    if (!self->input_status)
        self->input_status =
            kith_source_peek_ready(self->input, 1, &ready, NULL, &self->input_error);
    if (self->input_status)
        return ARCHIVE_FATAL;
    kith_source_skip(self->input, ready.n_bytes);
    size_t n_unpadded = ready.n_bytes;
    while (n_unpadded > 0 && ready.start[n_unpadded - 1] == 0)
        n_unpadded--;
    self->n_unpadded = n_unpadded > 0 ? self->n_given + n_unpadded : self->n_unpadded;
    self->n_given += ready.n_bytes;
    *bytes = ready.start;
    return (la_ssize_t)ready.n_bytes;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    off_t place = kith_source_seek(((kith_archive *)context)->input, offset, whence);
    return place < 0 ? ARCHIVE_FATAL : place;
}

static kith_status fail_archive(const kith_archive *self, kith_error *error)
{
    if (self->input_status)
        return kith_fail(error, self->input_status, "%s", self->input_error.message);
    if (!self->archive || archive_errno(self->archive) == ENOMEM)
        return kith_source_fail_memory(self->input, error);
    const char *reason = archive_error_string(self->archive);
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: the %s data is truncated or damaged (%s): copy or download the file again",
        kith_source_name(self->input), wrappings[self->wrapping].name,
        reason ? reason : "it ends too soon");
}

/* Only the one filter and format, or libarchive would unwrap further layers out of our sight. */
static bool open_archive(kith_archive *self)
{
    struct archive *archive = self->archive = archive_read_new();
    int filter = wrappings[self->wrapping].filter;
    if (!archive || wrappings[self->wrapping].support_format(archive) != ARCHIVE_OK)
        return false;
    bool is_filtered = filter != ARCHIVE_FILTER_NONE;
    if (is_filtered && (archive_read_append_filter(archive, filter) != ARCHIVE_OK ||
                        archive_read_support_format_empty(archive) != ARCHIVE_OK))
        return false;
    if (self->wrapping == KITH_ZIP) {
        kith_source_seek(self->input, 0, SEEK_SET);
        archive_read_set_seek_callback(archive, seek_input);
    }
    /* Damage at the start opens as an empty file, but leaves its message. */
    return archive_read_open(archive, self, NULL, give_input, NULL) == ARCHIVE_OK &&
           !(is_filtered && archive_error_string(archive));
}

/* libarchive converts names to the locale's encoding, and loses those that do not fit. */
static int read_header(kith_archive *self, struct archive_entry **entry, const char **name)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), host = uselocale(utf8);
    int result = archive_read_next_header(self->archive, entry);
    *name = result == ARCHIVE_OK || result == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;
    *name = *name ? *name : "";
    uselocale(host);
    if (utf8)
        freelocale(utf8);
    return result;
}

static bool is_from_macos(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return strncmp(name, "._", 2) == 0 || strcmp(name, ".DS_Store") == 0;
}

kith_status kith_archive_next(kith_archive *self, const char **name, kith_error *error)
{
    if (!self->archive && !open_archive(self))
        return fail_archive(self, error);
    struct archive_entry *entry;
    do {
        int result = read_header(self, &entry, name);
        if (result == ARCHIVE_EOF) {
            *name = NULL;
            return KITH_OK;
        }
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return fail_archive(self, error);
    } while (archive_entry_filetype(entry) != AE_IFREG || is_from_macos(*name));
    if (archive_entry_is_encrypted(entry))
        return kith_fail(error, KITH_ERR_DATA, "%s: it has a password: unpack it first",
                         kith_source_name(self->input));
    return KITH_OK;
}

kith_status kith_archive_read(kith_archive *self, size_t n_bytes, void *out, size_t *n_read,
                              kith_error *error)
{
    la_ssize_t n = archive_read_data(self->archive, out, n_bytes);
    *n_read = n > 0 ? (size_t)n : 0;
    return n < 0 || self->input_status ? fail_archive(self, error) : KITH_OK;
}

/* libarchive passes over whatever follows, which could be appended rows. Reading on also brings the
 * filters below to their checksums. */
kith_status kith_archive_check_end(kith_archive *self, kith_error *error)
{
    if (self->wrapping == KITH_ZIP)
        return KITH_OK;
    size_t n_used = (size_t)archive_filter_bytes(self->archive, -1);
    for (const void *bytes; self->n_unpadded <= n_used;)
        if (give_input(self->archive, self, &bytes) <= 0)
            return self->input_status ? fail_archive(self, error) : KITH_OK;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: the %s data is damaged, or followed by other data, at byte %zu",
                     kith_source_name(self->input), wrappings[self->wrapping].name, n_used);
}

void kith_archive_release(kith_archive *self)
{
    archive_read_free(self->archive);
}
