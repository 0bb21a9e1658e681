#include "table/serialize/format.h"

#include "base/memory.h"
#include "io/csv/scanner.h"
#include "io/formats/array.h"

uint8_t *kith_writer_extend(kith_writer *writer, size_t n_bytes)
{
    if (writer->has_failed || n_bytes > PTRDIFF_MAX ||
        !kith_reserve(&writer->bytes, &writer->capacity, writer->n_bytes + n_bytes, 1)) {
        writer->has_failed = true;
        return NULL;
    }
    writer->n_bytes += n_bytes;
    return writer->bytes + writer->n_bytes - n_bytes;
}

void kith_write_unsigned(kith_writer *writer, size_t n_bytes, uint64_t value)
{
    uint8_t *room = kith_writer_extend(writer, n_bytes);
    if (room)
        kith_put_unsigned(room, n_bytes, value);
}

void kith_write_bytes(kith_writer *writer, const void *bytes, size_t n_bytes)
{
    uint8_t *room = n_bytes > 0 ? kith_writer_extend(writer, n_bytes) : NULL;
    if (room)
        memcpy(room, bytes, n_bytes);
}

void kith_write_string(kith_writer *writer, const char *text)
{
    kith_write_bytes(writer, text, strlen(text) + 1);
}

const uint8_t *kith_read_items(kith_reader *reader, size_t n, size_t item_bytes)
{
    size_t n_bytes = kith_product(n, item_bytes);
    reader->has_failed |= n_bytes > reader->n_left;
    if (reader->has_failed)
        return NULL;
    reader->at += n_bytes;
    reader->n_left -= n_bytes;
    return reader->at - n_bytes;
}

uint64_t kith_read_unsigned(kith_reader *reader, size_t n_bytes)
{
    const uint8_t *bytes = kith_read_items(reader, 1, n_bytes);
    return bytes ? kith_load_unsigned(bytes, n_bytes, false) : 0;
}

const char *kith_read_string(kith_reader *reader)
{
    size_t length = reader->has_failed ? 0 : strnlen((const char *)reader->at, reader->n_left);
    const char *text = (const char *)kith_read_items(reader, length + 1, 1);
    reader->has_failed |= text && kith_cell_check((kith_span){text, length});
    return reader->has_failed ? NULL : text;
}
