#include "model/file/container.h"

#include "base/memory.h"
#include "base/message.h"

/* As in PNG, the first byte is no text, and the line ends show a transfer that rewrote them. */
static const char magic[] = "\x89KITH\r\n\x1a";

enum { MAGIC_BYTES = 8, TAG_BYTES = 4, SECTION_HEADER_BYTES = 12, CHECKSUM_BYTES = 4 };

typedef struct {
    kith_write_fn *write;
    void *context;
    uint32_t checksum;
    bool ok;
} checked_output;

static void emit(checked_output *out, const void *bytes, size_t n_bytes)
{
    out->checksum = kith_crc32(out->checksum, bytes, n_bytes);
    out->ok = out->ok && out->write(out->context, bytes, n_bytes);
}

static void emit_unsigned(checked_output *out, size_t n_bytes, uint64_t value)
{
    uint8_t bytes[sizeof value];
    kith_put_unsigned(bytes, n_bytes, value);
    emit(out, bytes, n_bytes);
}

uint64_t kith_container_length(const kith_writer *sections, size_t n_sections)
{
    uint64_t length = KITH_HEADER_BYTES + CHECKSUM_BYTES;
    for (size_t i = 0; i < n_sections; i++)
        length += sections[i].n_bytes ? SECTION_HEADER_BYTES + sections[i].n_bytes : 0;
    return length;
}

bool kith_container_write(kith_section_list list, const kith_writer *sections, kith_write_fn *write,
                          void *context)
{
    checked_output out = {write, context, 0, true};
    emit(&out, magic, MAGIC_BYTES);
    emit_unsigned(&out, 4, KITH_FILE_VERSION);
    emit_unsigned(&out, 8, kith_container_length(sections, list.n_sections));
    for (size_t i = 0; i < list.n_sections; i++) {
        if (sections[i].n_bytes == 0)
            continue;
        emit(&out, list.tags[i], TAG_BYTES);
        emit_unsigned(&out, 8, sections[i].n_bytes);
        emit(&out, sections[i].bytes, sections[i].n_bytes);
    }
    emit_unsigned(&out, CHECKSUM_BYTES, out.checksum);
    return out.ok;
}

bool kith_container_starts(const void *bytes, size_t n_bytes)
{
    return n_bytes > 0 && memcmp(bytes, magic, kith_min(n_bytes, KITH_SIGNATURE_BYTES)) == 0;
}

uint64_t kith_container_stated_length(const void *header)
{
    return kith_get_unsigned((const uint8_t *)header + KITH_HEADER_BYTES - 8, 8);
}

kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                unsigned *version, kith_reader *body, kith_error *error)
{
    if (!kith_container_starts(bytes, n_bytes))
        return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.code = KITH_CODE_NO_MODEL_FILE),
                                 "%s is no model file", source);
    if (n_bytes < KITH_HEADER_BYTES + CHECKSUM_BYTES)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: it is truncated", source);
    if (memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s is damaged in its first bytes: was it copied as text?", source);

    kith_reader file = {.at = (const uint8_t *)bytes + MAGIC_BYTES,
                        .n_left = n_bytes - MAGIC_BYTES};
    *version = (unsigned)kith_read_unsigned(&file, 4);
    uint64_t length = kith_read_unsigned(&file, 8);
    if (length != n_bytes)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: %s the %ju bytes that it states",
                         source, length > n_bytes ? "it is truncated, short of" : "it goes on past",
                         (uintmax_t)length);
    *body = kith_read_part(&file, file.n_left - CHECKSUM_BYTES);
    bool is_intact =
        kith_read_unsigned(&file, CHECKSUM_BYTES) == kith_crc32(0, bytes, n_bytes - CHECKSUM_BYTES);
    if (*version > KITH_FILE_VERSION)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has format version %u, but Kith %s reads up to version %d: it %sneeds "
                         "a newer Kith",
                         source, *version, KITH_VERSION, KITH_FILE_VERSION,
                         is_intact ? "" : "is damaged, or ");
    if (!is_intact || *version == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its %s is wrong", source,
                         is_intact ? "version" : "checksum");
    return KITH_OK;
}

kith_status kith_container_split(kith_reader body, kith_section_list list, const char *source,
                                 kith_reader *sections, kith_error *error)
{
    while (body.n_left > 0) {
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
