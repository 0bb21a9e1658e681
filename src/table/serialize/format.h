/* What the writer and the loader of stored tables agree on: see docs/model-file.md. The
 * numbers of kith_format, kith_type and the styles up to KITH_STYLE_MEASUREMENT are stored too. */
#ifndef KITH_TABLE_SERIALIZE_FORMAT_H
#define KITH_TABLE_SERIALIZE_FORMAT_H

#include "table/part.h"

#include <endian.h>

enum { KITH_STORED_CELLS, KITH_STORED_DENSE, KITH_STORED_SPARSE };
enum { KITH_STORED_HAS_NAMES = 1, KITH_STORED_IS_ZERO_BASED = 2 };
enum { KITH_STORED_BYTES = 1, KITH_STORED_HAS_THOUSANDS = 2, KITH_STORED_HAS_DATES = 4 };
enum { KITH_STORED_NUMBER, KITH_STORED_WORD, KITH_STORED_MISSING };

enum {
    KITH_STORED_NO_VALUES = 3, /* in place of a type */
    KITH_STORED_VARIED = 255,  /* in place of the style that all of a column's cells share */
    KITH_STORED_FIRST_SPELLING = 24,
};

_Static_assert(KITH_STORED_FIRST_SPELLING == KITH_STYLE_MEASUREMENT + 1, "codes follow styles");

static inline size_t kith_stored_code_bytes(size_t n_spellings)
{
    size_t n_codes = KITH_STORED_FIRST_SPELLING + n_spellings;
    return n_codes <= 1 << 8 ? 1 : n_codes <= 1 << 16 ? 2 : 4;
}

static inline void kith_put_unsigned(void *out, size_t n_bytes, uint64_t value)
{
    for (size_t i = 0; i < n_bytes; i++)
        ((uint8_t *)out)[i] = (uint8_t)(value >> 8 * i);
}

static inline void kith_put_value(void *out, kith_type type, size_t i, double value)
{
    if (type == KITH_FLOAT64) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        memcpy((char *)out + i * sizeof bits, &(uint64_t){htole64(bits)}, sizeof bits);
    } else if (type == KITH_FLOAT32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        memcpy((char *)out + i * sizeof bits, &(uint32_t){htole32(bits)}, sizeof bits);
    } else {
        ((uint8_t *)out)[i] = (uint8_t)value;
    }
}

static inline double kith_get_value(const void *values, kith_type type, size_t i)
{
    union {
        uint64_t bits64;
        uint32_t bits32;
        double float64;
        float float32;
    } item;
    if (type == KITH_UINT8)
        return ((const uint8_t *)values)[i];
    if (type == KITH_FLOAT32) {
        memcpy(&item, (const char *)values + i * sizeof(float), sizeof(float));
        item.bits32 = le32toh(item.bits32);
        return item.float32;
    }
    memcpy(&item, (const char *)values + i * sizeof(double), sizeof(double));
    item.bits64 = le64toh(item.bits64);
    return item.float64;
}

/* Bytes that grow. After a failure, writing does nothing. */
typedef struct {
    uint8_t *bytes;
    size_t n_bytes, capacity;
    bool has_failed;
} kith_writer;

/* Room for `n_bytes` more, valid until the next write; NULL after a failure. */
uint8_t *kith_writer_extend(kith_writer *writer, size_t n_bytes);
void kith_write_unsigned(kith_writer *writer, size_t n_bytes, uint64_t value);
void kith_write_bytes(kith_writer *writer, const void *bytes, size_t n_bytes);
void kith_write_string(kith_writer *writer, const char *text);

/* Bytes that are used up. After a failure, reading gives NULL or 0. */
typedef struct {
    const uint8_t *at;
    size_t n_left;
    bool has_failed;
} kith_reader;

const uint8_t *kith_read_items(kith_reader *reader, size_t n, size_t item_bytes);
uint64_t kith_read_unsigned(kith_reader *reader, size_t n_bytes);
const char *kith_read_string(kith_reader *reader); /* fit to be a cell */

/* The columns and cells of a table that is stored as KITH_STORED_CELLS. The parts are complete. */
void kith_cells_store(const kith_table_part *parts, size_t n_parts, size_t n_rows,
                      kith_writer *writer);

/* Into a table whose rows and columns are counted. False if memory runs out. */
bool kith_cells_load(kith_reader *reader, kith_table *table);

#endif
