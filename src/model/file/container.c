#include "model/file/container.h"

#include "base/error.h"
#include "base/memory.h"
#include "table/source.h"
#include "table/place.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* As in PNG, the first byte is no text, and the line ends show a transfer that rewrote them. */
static const char magic[] = "\x89KITH\r\n\x1a";
enum { TELLING_BYTES = 5, MAGIC_BYTES = 8, TAG_BYTES = 4, SECTION_HEADER_BYTES = 12 };

const char *kith_section_tag(kith_section section)
{
    static const char *const tags[KITH_N_SECTIONS] = {"SETS", "ROLE", "SCAL", "NUMS", "ROWS",
                                                      "LABL", "RECL", "SHRK", "PROJ", "ORIG"};
    return tags[section];
}

typedef struct {
    kith_write_fn *write;
    void *context;
    uLong checksum;
    bool ok;
} outlet;

static void emit(outlet *out, const void *bytes, size_t n_bytes)
{
    out->checksum = crc32_z(out->checksum, bytes, n_bytes);
    out->ok = out->ok && out->write(out->context, bytes, n_bytes);
}

static void emit_integer(outlet *out, uint64_t value, size_t n_bytes)
{
    uint8_t bytes[sizeof value];
    kith_put_little_endian(bytes, value, n_bytes);
    emit(out, bytes, n_bytes);
}

uint64_t kith_container_length(const kith_packer sections[KITH_N_SECTIONS])
{
    uint64_t length = KITH_HEADER_BYTES + KITH_CHECKSUM_BYTES;
    for (size_t i = 0; i < KITH_N_SECTIONS; i++)
        length += sections[i].n_bytes ? SECTION_HEADER_BYTES + sections[i].n_bytes : 0;
    return length;
}

bool kith_container_write(const kith_packer sections[KITH_N_SECTIONS], kith_write_fn *write,
                          void *context)
{
    outlet out = {write, context, 0, true};
    emit(&out, magic, MAGIC_BYTES);
    emit_integer(&out, KITH_FILE_VERSION, 4);
    emit_integer(&out, kith_container_length(sections), 8);
    for (kith_section i = 0; i < KITH_N_SECTIONS; i++) {
        if (sections[i].n_bytes == 0)
            continue;
        emit(&out, kith_section_tag(i), TAG_BYTES);
        emit_integer(&out, sections[i].n_bytes, 8);
        emit(&out, sections[i].bytes, sections[i].n_bytes);
    }
    emit_integer(&out, out.checksum, KITH_CHECKSUM_BYTES);
    return out.ok;
}

static bool starts_like_model(const void *bytes, size_t n_bytes)
{
    return n_bytes > 0 && memcmp(bytes, magic, kith_min(n_bytes, TELLING_BYTES)) == 0;
}

/* Copies the next bytes of a file or a pipe, and leaves them there for its reader. */
static ssize_t peek(int file, char bytes[TELLING_BYTES])
{
    off_t position = lseek(file, 0, SEEK_CUR);
    if (position >= 0)
        return pread(file, bytes, TELLING_BYTES, position);
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0)
        return -1;
    ssize_t n_bytes = tee(file, copy[1], TELLING_BYTES, 0);
    n_bytes = n_bytes > 0 ? read(copy[0], bytes, TELLING_BYTES) : -1;
    close(copy[0]);
    close(copy[1]);
    return n_bytes;
}

/* Looks through gzip, as the reading will. */
static bool is_model_on_disk(const char *path)
{
    kith_source *from = NULL;
    kith_span start;
    bool is_model = kith_source_open(path, path, &from, NULL) == KITH_OK &&
                    kith_source_peek(from, TELLING_BYTES, &start, NULL) == KITH_OK &&
                    starts_like_model(start.start, start.n_bytes);
    kith_source_close(from);
    return is_model;
}

bool kith_is_model_file(const char *path)
{
    struct stat about;
    bool is_input = strcmp(path, "-") == 0;
    /* A named pipe's writer would take our visit for that of its reader. */
    if (!is_input && strncmp(path, "/dev/", strlen("/dev/")) != 0)
        return stat(path, &about) == 0 && S_ISREG(about.st_mode) && is_model_on_disk(path);
    int file = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char bytes[TELLING_BYTES];
    ssize_t n_bytes = peek(file, bytes);
    close(file);
    return n_bytes > 0 && starts_like_model(bytes, (size_t)n_bytes);
}

/* Memory grows with what the file delivers, whatever its header claims. */
static kith_status read_up_to(kith_source *from, uint64_t limit, kith_packer *file,
                              kith_error *error)
{
    enum { STEP_BYTES = 1 << 20 };
    kith_status status = KITH_OK;
    for (size_t n_read = 1; !status && n_read > 0 && file->n_bytes < limit;) {
        size_t n_wanted = kith_min(limit - file->n_bytes, STEP_BYTES);
        if (!kith_reserve(&file->bytes, &file->capacity, file->n_bytes + n_wanted, 1))
            return kith_fail(error, KITH_ERR_MEMORY, "no memory to read the model");
        status = kith_source_read(from, n_wanted, file->bytes + file->n_bytes, &n_read, error);
        file->n_bytes += status ? 0 : n_read;
    }
    return status;
}

kith_status kith_container_read(const char *path, const char *source, kith_packer *file,
                                kith_error *error)
{
    *file = (kith_packer){0};
    kith_source *from = NULL;
    kith_status status = kith_source_open(path, source, &from, error);
    if (!status)
        status = read_up_to(from, KITH_HEADER_BYTES, file, error);
    if (!status && starts_like_model(file->bytes, file->n_bytes)) {
        kith_unpacker header = {.at = file->bytes, .n_left = file->n_bytes};
        kith_unpack_part(&header, KITH_HEADER_BYTES - 8);
        uint64_t length = kith_unpack_integer(&header, 8);
        status = read_up_to(from, kith_max(length, length + 1), file, error);
    }
    kith_source_close(from);
    return status;
}

static kith_status find_sections(kith_unpacker body, const char *source, kith_unpacker *sections,
                                 kith_error *error)
{
    while (body.n_left > 0) {
        kith_unpacker tag = kith_unpack_part(&body, TAG_BYTES);
        kith_unpacker content = kith_unpack_part(&body, kith_unpack_integer(&body, 8));
        if (body.failed || !tag.at)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: a section overruns it", source);
        kith_section i = 0;
        while (i < KITH_N_SECTIONS && memcmp(tag.at, kith_section_tag(i), TAG_BYTES) != 0)
            i++;
        if (i == KITH_N_SECTIONS)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s has a section %s that Kith %s does not know: it needs a newer Kith", source,
                kith_quote_bytes((const char *)tag.at, TAG_BYTES).text, KITH_VERSION);
        if (sections[i].at)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it has two sections %s", source,
                             kith_section_tag(i));
        sections[i] = content;
    }
    return KITH_OK;
}

kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                kith_unpacker sections[KITH_N_SECTIONS], kith_error *error)
{
    memset(sections, 0, KITH_N_SECTIONS * sizeof *sections);
    if (!starts_like_model(bytes, n_bytes))
        return kith_fail(error, KITH_ERR_DATA, "%s is no model file: kith fit makes one", source);
    if (n_bytes < KITH_HEADER_BYTES + KITH_CHECKSUM_BYTES)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it is truncated", source);
    if (memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s is damaged in its first bytes: was it copied as text?", source);
    kith_unpacker file = {.at = (const uint8_t *)bytes + MAGIC_BYTES,
                          .n_left = n_bytes - MAGIC_BYTES};
    uint64_t version = kith_unpack_integer(&file, 4), length = kith_unpack_integer(&file, 8);
    if (length != n_bytes)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: %s the %ju bytes that it states",
                         source, length > n_bytes ? "it is truncated, short of" : "it goes on past",
                         (uintmax_t)length);
    kith_unpacker body = kith_unpack_part(&file, file.n_left - KITH_CHECKSUM_BYTES);
    bool is_intact = kith_unpack_integer(&file, KITH_CHECKSUM_BYTES) ==
                     crc32_z(0, bytes, n_bytes - KITH_CHECKSUM_BYTES);
    if (version > KITH_FILE_VERSION)
        return kith_fail(
            error, KITH_ERR_DATA,
            "%s has format version %ju, but Kith %s reads up to version %d: it %sneeds "
            "a newer Kith",
            source, (uintmax_t)version, KITH_VERSION, KITH_FILE_VERSION,
            is_intact ? "" : "is damaged, or ");
    if (!is_intact || version == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its %s is wrong", source,
                         is_intact ? "version" : "checksum");
    return find_sections(body, source, sections, error);
}
