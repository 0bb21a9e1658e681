#include "model/file/container.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/scope.h"

/* As in PNG, the first byte is no text, and the line ends show a transfer that rewrote them. */
static const char magic[] = "\x89KITH\r\n\x1a";

enum {
    MAGIC_BYTES = 8,
    TAG_BYTES = 4,
    SECTION_HEADER_BYTES = 12,
    CRC_BYTES = 4, /* of version 1 */
    SUM_BYTES = 8,
    ALIGNMENT = 64,
};

static size_t count_padding(uint64_t offset)
{
    return (size_t)(-offset % ALIGNMENT);
}

/* Where a section ends, if its content starts at `offset`. */
static uint64_t find_end(kith_section section, bool is_array, uint64_t offset)
{
    for (size_t i = 0; i < section.n_pieces; i++)
        offset += (is_array ? count_padding(offset) : 0) + section.pieces[i].n_bytes;
    return offset;
}

static bool is_array(kith_section_list list, size_t section)
{
    return section + list.n_arrays >= list.n_sections;
}

uint64_t kith_container_length(kith_section_list list, const kith_section *sections)
{
    uint64_t length = KITH_HEADER_BYTES;
    for (size_t i = 0; i < list.n_sections; i++)
        if (sections[i].n_pieces)
            length = find_end(sections[i], is_array(list, i), length + SECTION_HEADER_BYTES);
    return length + SUM_BYTES * kith_divide_up(length, KITH_CHECKED_BYTES);
}

size_t kith_container_checked_bytes(size_t n_bytes)
{
    return n_bytes - SUM_BYTES * kith_divide_up(n_bytes, KITH_CHECKED_BYTES + SUM_BYTES);
}

/* Each byte is read once, so that a block's checksum is that of what was written. */
typedef struct {
    kith_write_fn *write;
    void *context;
    bool ok;
    uint64_t n_bytes;
    kith_writer sums;
    size_t n_buffered;
    char *buffer;
} block_output;

enum { BUFFER_BYTES = 16 * KITH_CHECKED_BYTES };

static void flush(block_output *out)
{
    for (size_t first = 0; first < out->n_buffered; first += KITH_CHECKED_BYTES)
        kith_write_unsigned(&out->sums, SUM_BYTES,
                            kith_hash(out->buffer + first,
                                      kith_min(out->n_buffered - first, KITH_CHECKED_BYTES),
                                      out->sums.n_bytes / SUM_BYTES));
    out->ok = out->ok && out->write(out->context, out->buffer, out->n_buffered);
    out->n_buffered = 0;
}

static void emit(block_output *out, const void *bytes, size_t n_bytes)
{
    out->n_bytes += n_bytes;
    for (size_t n_done = 0; n_done < n_bytes && out->ok;) {
        if (out->n_buffered == BUFFER_BYTES)
            flush(out);
        const size_t n = kith_min(n_bytes - n_done, BUFFER_BYTES - out->n_buffered);
        memcpy(out->buffer + out->n_buffered, (const char *)bytes + n_done, n);
        out->n_buffered += n;
        n_done += n;
    }
}

static void emit_unsigned(block_output *out, size_t n_bytes, uint64_t value)
{
    uint8_t bytes[sizeof value];
    kith_put_unsigned(bytes, n_bytes, value);
    emit(out, bytes, n_bytes);
}

static void emit_section(block_output *out, const char *tag, kith_section section, bool is_aligned)
{
    static const char zeros[ALIGNMENT];
    const uint64_t start = out->n_bytes + SECTION_HEADER_BYTES;
    emit(out, tag, TAG_BYTES);
    emit_unsigned(out, 8, find_end(section, is_aligned, start) - start);
    for (size_t i = 0; i < section.n_pieces; i++) {
        emit(out, zeros, is_aligned ? count_padding(out->n_bytes) : 0);
        emit(out, section.pieces[i].start, section.pieces[i].n_bytes);
    }
}

kith_status kith_container_write(kith_section_list list, const kith_section *sections,
                                 kith_write_fn *write, void *context, kith_error *error)
{
    KITH_SCOPED_BLOCK char *buffer = kith_allocate(BUFFER_BYTES, 1);
    if (!buffer)
        return kith_fail_memory(error, "to write the model");
    block_output out = {write, context, true, .buffer = buffer};
    emit(&out, magic, MAGIC_BYTES);
    emit_unsigned(&out, 4, KITH_FILE_VERSION);
    emit_unsigned(&out, 8, kith_container_length(list, sections));
    for (size_t i = 0; i < list.n_sections; i++)
        if (sections[i].n_pieces)
            emit_section(&out, list.tags[i], sections[i], is_array(list, i));
    flush(&out);
    KITH_SCOPED_BLOCK uint8_t *sums = out.sums.bytes;
    if (out.sums.failed)
        return kith_fail_memory(error, "to write the model");
    if (!out.ok || !write(context, sums, out.sums.n_bytes))
        return kith_fail(error, KITH_ERR_IO, "the model could not be written");
    return KITH_OK;
}

bool kith_container_starts(const void *bytes, size_t n_bytes)
{
    return n_bytes > 0 && memcmp(bytes, magic, kith_min(n_bytes, KITH_SIGNATURE_BYTES)) == 0;
}

uint64_t kith_container_stated_length(const void *header)
{
    return kith_get_unsigned((const uint8_t *)header + KITH_HEADER_BYTES - 8, 8);
}

/* One block of memory, with the flags and the file's name. NULL if there is none. */
static kith_checksums *find_checksums(const uint8_t *bytes, size_t n_bytes, const char *source)
{
    const size_t n_checked = kith_container_checked_bytes(n_bytes);
    const size_t n_blocks = (n_bytes - n_checked) / SUM_BYTES, name_bytes = strlen(source) + 1;
    kith_checksums *self = kith_allocate_zeroed(sizeof *self + n_blocks + name_bytes, 1);
    if (self) {
        atomic_bool *flags = (atomic_bool *)(self + 1);
        *self = (kith_checksums){memcpy(flags + n_blocks, source, name_bytes), bytes, n_checked,
                                 bytes + n_checked, .is_sound = flags};
    }
    return self;
}

kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                kith_container *file, kith_error *error)
{
    *file = (kith_container){.source = source};
    if (!kith_container_starts(bytes, n_bytes))
        return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.code = KITH_CODE_NO_MODEL_FILE),
                                 "%s is not a model file", source);
    if (n_bytes < KITH_HEADER_BYTES + SUM_BYTES)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it is truncated", source);
    if (memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s is damaged in its first bytes: was it copied as text?", source);
    kith_reader rest = {.at = (const uint8_t *)bytes + MAGIC_BYTES,
                        .n_left = n_bytes - MAGIC_BYTES};
    file->version = (unsigned)kith_read_unsigned(&rest, 4);
    uint64_t length = kith_read_unsigned(&rest, 8);
    if (length != n_bytes)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: %s the %ju bytes that it states",
                         source, length > n_bytes ? "it is truncated, short of" : "it goes on past",
                         (uintmax_t)length);

    bool is_intact;
    if (file->version == 1) {
        file->body = kith_read_part(&rest, rest.n_left - CRC_BYTES);
        is_intact =
            kith_read_unsigned(&rest, CRC_BYTES) == kith_crc32(0, bytes, n_bytes - CRC_BYTES);
    } else {
        if (!(file->checksums = find_checksums(bytes, n_bytes, source)))
            return kith_fail_memory(error, "to read %s", source);
        file->body = kith_read_part(&rest, file->checksums->n_bytes - KITH_HEADER_BYTES);
        is_intact = kith_checksums_check(file->checksums, bytes, KITH_HEADER_BYTES);
    }
    if (file->version > KITH_FILE_VERSION)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has format version %u, but Kith %s reads up to version %d: it %sneeds "
                         "a newer Kith",
                         source, file->version, KITH_VERSION, KITH_FILE_VERSION,
                         is_intact ? "" : "is damaged, or ");
    if (!is_intact || file->version == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its %s is wrong", source,
                         is_intact ? "version" : "checksum");
    return KITH_OK;
}

kith_status kith_container_split(const kith_container *file, kith_section_list list,
                                 kith_reader *sections, kith_error *error)
{
    const char *source = file->source;
    for (kith_reader body = file->body; body.n_left > 0;) {
        KITH_TRY(kith_checksums_require(file->checksums, body.at,
                                        kith_min(body.n_left, SECTION_HEADER_BYTES), NULL, error));
        const char *tag = (const char *)kith_read_items(&body, 1, TAG_BYTES);
        kith_reader content = kith_read_part(&body, kith_read_unsigned(&body, 8));
        if (body.failed || !tag)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: a section overruns it", source);
        size_t i = 0;
        while (i < list.n_sections && memcmp(tag, list.tags[i], TAG_BYTES) != 0)
            i++;
        if (i == list.n_sections)
            return kith_fail(
                error, KITH_ERR_DATA,
                "%s has a section %s that Kith %s does not know: it needs a newer Kith", source,
                kith_quote_bytes(tag, TAG_BYTES).text, KITH_VERSION);
        if (sections[i].at)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it has two sections %s", source,
                             list.tags[i]);
        if (is_array(list, i))
            kith_read_items(&content,
                            count_padding((uint64_t)(content.at - file->checksums->bytes)), 1);
        else
            KITH_TRY(
                kith_checksums_require(file->checksums, content.at, content.n_left, NULL, error));
        sections[i] = content;
    }
    return KITH_OK;
}

kith_status kith_container_check(kith_section_list list, const kith_reader *sections,
                                 const char *source, kith_error *error)
{
    for (size_t i = 0; i < list.n_sections; i++)
        if (sections[i].failed || sections[i].n_left > 0)
            return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its section %s is %s", source,
                             list.tags[i], sections[i].at ? "unsound" : "missing");
    return KITH_OK;
}
