#include "base/bytes.h"

#include "base/memory.h"
#include "base/system/locks.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

uint8_t *kith_writer_extend(kith_writer *writer, size_t n_bytes)
{
    /* The spare byte makes even the room for nothing a pointer. */
    writer->failed =
        writer->failed || n_bytes > PTRDIFF_MAX ||
        !kith_reserve(&writer->bytes, &writer->capacity, writer->n_bytes + n_bytes + 1, 1);
    if (writer->failed)
        return NULL;
    writer->n_bytes += n_bytes;
    return writer->bytes + writer->n_bytes - n_bytes;
}

void kith_write_bytes(kith_writer *writer, const void *bytes, size_t n_bytes)
{
    uint8_t *room = n_bytes > 0 ? kith_writer_extend(writer, n_bytes) : NULL;
    if (room)
        memcpy(room, bytes, n_bytes);
}

bool kith_writer_take(void *writer, const void *bytes, size_t n_bytes)
{
    kith_write_bytes(writer, bytes, n_bytes);
    return !((kith_writer *)writer)->failed;
}

void kith_write_unsigned(kith_writer *writer, size_t n_bytes, uint64_t value)
{
    uint8_t *room = kith_writer_extend(writer, n_bytes);
    if (room)
        kith_put_unsigned(room, n_bytes, value);
}

void kith_write_double(kith_writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    kith_write_unsigned(writer, sizeof bits, bits);
}

void kith_write_float(kith_writer *writer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    kith_write_unsigned(writer, sizeof bits, bits);
}

void kith_write_string(kith_writer *writer, const char *text)
{
    kith_write_bytes(writer, text, strlen(text) + 1);
}

void kith_write_name(kith_writer *writer, const char *name)
{
    kith_write_unsigned(writer, 1, strlen(name));
    kith_write_bytes(writer, name, strlen(name));
}

const uint8_t *kith_read_items(kith_reader *reader, size_t n, size_t item_bytes)
{
    size_t n_bytes = kith_product(n, item_bytes);
    reader->failed = reader->failed || !reader->at || n_bytes > reader->n_left;
    if (reader->failed)
        return NULL;
    reader->at += n_bytes;
    reader->n_left -= n_bytes;
    return reader->at - n_bytes;
}

kith_reader kith_read_part(kith_reader *reader, uint64_t n_bytes)
{
    const uint8_t *bytes = kith_read_items(reader, n_bytes, 1);
    return (kith_reader){bytes, bytes ? n_bytes : 0, !bytes};
}

uint64_t kith_read_unsigned(kith_reader *reader, size_t n_bytes)
{
    const uint8_t *bytes = kith_read_items(reader, n_bytes, 1);
    return bytes ? kith_get_unsigned(bytes, n_bytes) : 0;
}

double kith_read_double(kith_reader *reader)
{
    uint64_t bits = kith_read_unsigned(reader, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double kith_read_finite(kith_reader *reader)
{
    double value = kith_read_double(reader);
    reader->failed |= !isfinite(value);
    return reader->failed ? 0 : value;
}

float kith_read_float(kith_reader *reader)
{
    uint32_t bits = (uint32_t)kith_read_unsigned(reader, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *kith_read_string(kith_reader *reader)
{
    size_t length = reader->at ? strnlen((const char *)reader->at, reader->n_left) : 0;
    const char *text = (const char *)kith_read_items(reader, length + 1, 1);
    reader->failed |= text && !kith_utf8_is_valid(text, length);
    return reader->failed ? NULL : text;
}

kith_name kith_read_name(kith_reader *reader)
{
    kith_reader part = kith_read_part(reader, kith_read_unsigned(reader, 1));
    kith_name name = {""};
    if (part.at)
        memcpy(name.text, part.at, part.n_left);
    return name;
}

size_t kith_read_count(kith_reader *reader, size_t item_bytes)
{
    uint64_t count = kith_read_unsigned(reader, sizeof count);
    reader->failed |= kith_product(count, item_bytes) > reader->n_left;
    return reader->failed ? 0 : count;
}

/* Slicing (Kounavis and Berry, "A systematic approach to building high performance software-based
 * CRC generators", 2005): entry [i][b] is the CRC of byte b followed by i zeros, so the look-ups
 * for a run of bytes do not wait for each other. */
enum { CRC_SLICES = 16 };
static uint32_t crc_table[CRC_SLICES][256];

static void fill_crc_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (size_t i = 0; i < CRC_SLICES; i++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
            crc_table[i][byte] = crc;
        }
    }
}

uint32_t kith_crc32(uint32_t crc, const void *bytes, size_t n_bytes)
{
    static kith_once once = KITH_ONCE_INIT;
    kith_call_once(&once, fill_crc_table);
    const uint8_t *at = bytes;
    crc = ~crc;
    for (; n_bytes >= CRC_SLICES; at += CRC_SLICES, n_bytes -= CRC_SLICES) {
        uint32_t next = 0;
        /* Last come the four bytes that depend on the run before. */
#pragma GCC unroll 16
        for (size_t i = CRC_SLICES; i-- > 0;)
            next ^= crc_table[CRC_SLICES - 1 - i][i < 4 ? (at[i] ^ crc >> 8 * i) & 0xff : at[i]];
        crc = next;
    }
    for (size_t i = 0; i < n_bytes; i++)
        crc = crc >> 8 ^ crc_table[0][(at[i] ^ crc) & 0xff];
    return ~crc;
}
