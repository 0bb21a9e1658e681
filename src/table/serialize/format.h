/* What the writer and the reader of serialized tables agree on: see docs/model-file.md. The numbers
 * of kith_format, kith_type and the styles up to KITH_STYLE_MEASUREMENT are in the bytes too. */
#ifndef KITH_TABLE_SERIALIZE_FORMAT_H
#define KITH_TABLE_SERIALIZE_FORMAT_H

#include "base/bytes.h"
#include "table/serialize.h"

enum { KITH_SERIAL_CELLS, KITH_SERIAL_DENSE, KITH_SERIAL_SPARSE };
enum { KITH_SERIAL_HAS_NAMES = 1, KITH_SERIAL_IS_ZERO_BASED = 2, KITH_SERIAL_HAS_PROPERTIES = 4 };
enum {
    KITH_SERIAL_BYTES = 1,
    KITH_SERIAL_HAS_THOUSANDS = 2,
    KITH_SERIAL_HAS_DATES = 4,
    KITH_SERIAL_HAS_UNIT = 8,
    KITH_SERIAL_HAS_NA_LEVEL = 16,
};
enum { KITH_SERIAL_NUMBER, KITH_SERIAL_WORD, KITH_SERIAL_MISSING };

/* A column's properties. The last two are for a head, which has no cells to show them. */
enum {
    KITH_SERIAL_IS_DECLARED = 1,
    KITH_SERIAL_IS_MEASUREMENT = 2,
    KITH_SERIAL_IS_UNUSED = 4,
    KITH_SERIAL_IS_TEXT = 8,
    KITH_SERIAL_IS_EMPTY = 16,
};

/* Added to the type of a sparse head whose `source_columns` follow, in 4 bytes each. */
enum { KITH_SERIAL_IS_NARROWED = 0x80 };

enum {
    KITH_SERIAL_NO_VALUES = 3, /* in place of a type */
    KITH_SERIAL_VARIED = 255,  /* in place of the style that all of a column's cells share */
    KITH_SERIAL_FIRST_SPELLING = 24,
};

_Static_assert(KITH_SERIAL_FIRST_SPELLING == KITH_STYLE_MEASUREMENT + 1, "codes follow styles");

static inline size_t kith_serial_code_bytes(size_t n_spellings)
{
    size_t n_codes = KITH_SERIAL_FIRST_SPELLING + n_spellings;
    return n_codes <= 1 << 8 ? 1 : n_codes <= 1 << 16 ? 2 : 4;
}

/* Items of arrays, little-endian and at any alignment. Bits are stored as bytes. */
static inline void kith_put_value(void *out, kith_type type, size_t i, double value)
{
    if (type == KITH_FLOAT64) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        memcpy((char *)out + i * sizeof bits, &(uint64_t){kith_little_64(bits)}, sizeof bits);
    } else if (type == KITH_FLOAT32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        memcpy((char *)out + i * sizeof bits, &(uint32_t){kith_little_32(bits)}, sizeof bits);
    } else if (kith_type_size(type) == sizeof(uint16_t)) {
        uint16_t bits = 0;
        kith_value_set(&bits, type == KITH_FLOAT16 ? KITH_FLOAT16 : KITH_BFLOAT16, 0, value);
        kith_put_unsigned((char *)out + i * sizeof bits, sizeof bits, bits);
    } else {
        kith_value_set(out, type, i, value);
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
    if (kith_type_size(type) == 1)
        return kith_value_get(values, type, i);
    if (kith_type_size(type) == sizeof(uint16_t))
        return kith_value_get(
            &(uint16_t){(uint16_t)kith_get_unsigned((const uint8_t *)values + 2 * i, 2)},
            type == KITH_FLOAT16 ? KITH_FLOAT16 : KITH_BFLOAT16, 0);
    if (type == KITH_FLOAT32) {
        memcpy(&item, (const char *)values + i * sizeof(float), sizeof(float));
        item.bits32 = kith_little_32(item.bits32);
        return item.float32;
    }
    memcpy(&item, (const char *)values + i * sizeof(double), sizeof(double));
    item.bits64 = kith_little_64(item.bits64);
    return item.float64;
}

/* A string that is fit to be a cell. */
static inline const char *kith_read_cell_text(kith_reader *reader)
{
    const char *text = kith_read_string(reader);
    reader->failed |= text && strlen(text) > (size_t)KITH_MAX_CELL_MIB << 20;
    return reader->failed ? NULL : text;
}

/* The columns and cells of a table in the form KITH_SERIAL_CELLS. The parts are complete. */
void kith_write_cells(const kith_table_part *parts, size_t n_parts, size_t n_rows,
                      kith_writer *writer);

/* Into a table whose rows and columns are counted. False if memory runs out. */
bool kith_read_cells(kith_reader *reader, kith_table *table);

#endif
