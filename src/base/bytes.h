/* Little-endian values, to and from the bytes of a file. */
#ifndef KITH_BASE_BYTES_H
#define KITH_BASE_BYTES_H

#include <kith/core.h>

#define KITH_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

/* To little-endian, or from it. */
static inline uint32_t kith_little_32(uint32_t word)
{
    return KITH_IS_LITTLE_ENDIAN ? word : __builtin_bswap32(word);
}

static inline uint64_t kith_little_64(uint64_t word)
{
    return KITH_IS_LITTLE_ENDIAN ? word : __builtin_bswap64(word);
}

/* At any alignment. */
static inline void kith_put_unsigned(void *out, size_t n_bytes, uint64_t value)
{
    for (size_t i = 0; i < n_bytes; i++)
        ((uint8_t *)out)[i] = (uint8_t)(value >> 8 * i);
}

static inline uint64_t kith_get_unsigned(const uint8_t *bytes, size_t n_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < n_bytes; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

/* Bytes that grow. Zeroed, it is empty. After a failure, writing does nothing. */
typedef struct {
    uint8_t *bytes; /* the caller's to free() */
    size_t n_bytes, capacity;
    bool failed;
} kith_writer;

/* Room for `n_bytes` more, valid until the next write; NULL after a failure. */
uint8_t *kith_writer_extend(kith_writer *writer, size_t n_bytes);
void kith_write_bytes(kith_writer *writer, const void *bytes, size_t n_bytes);
void kith_write_unsigned(kith_writer *writer, size_t n_bytes, uint64_t value);
void kith_write_double(kith_writer *writer, double value);
void kith_write_float(kith_writer *writer, float value);
void kith_write_string(kith_writer *writer, const char *text); /* with its NUL */
void kith_write_name(kith_writer *writer, const char *name);   /* after its length, in one byte */

/* kith_write_bytes as a kith_write_fn. */
bool kith_writer_take(void *writer, const void *bytes, size_t n_bytes);

/* Bytes that are used up. After a failure, reading gives NULL, "" or 0. */
typedef struct {
    const uint8_t *at;
    size_t n_left;
    bool failed;
} kith_reader;

typedef struct {
    char text[256];
} kith_name;

const uint8_t *kith_read_items(kith_reader *reader, size_t n, size_t item_bytes);
kith_reader kith_read_part(kith_reader *reader, uint64_t n_bytes);
uint64_t kith_read_unsigned(kith_reader *reader, size_t n_bytes);
double kith_read_double(kith_reader *reader);
double kith_read_finite(kith_reader *reader); /* fails on any other double */
float kith_read_float(kith_reader *reader);
const char *kith_read_string(kith_reader *reader); /* NULL after a failure; valid UTF-8 */
kith_name kith_read_name(kith_reader *reader);

/* An 8-byte count of the items that follow. It fails unless they can all be there. */
size_t kith_read_count(kith_reader *reader, size_t item_bytes);

/* The CRC-32 of zlib and PNG, continued from `crc`, which starts as 0. */
uint32_t kith_crc32(uint32_t crc, const void *bytes, size_t n_bytes);

#endif
