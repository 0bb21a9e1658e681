/* Little-endian values, to and from the bytes of a model file. */
#ifndef KITH_MODEL_PACKING_H
#define KITH_MODEL_PACKING_H

#include <kith/core.h>

void kith_put_little_endian(uint8_t *bytes, uint64_t value, size_t n_bytes);

/* Bytes being written. Zeroed, it is empty. After a failure, further puts do nothing. */
typedef struct {
    uint8_t *bytes;
    size_t n_bytes, capacity;
    bool failed;
} kith_packer;

void kith_pack_bytes(kith_packer *packer, const void *bytes, size_t n_bytes);
void kith_pack_integer(kith_packer *packer, uint64_t value, size_t n_bytes);
void kith_pack_double(kith_packer *packer, double value);
void kith_pack_float(kith_packer *packer, float value);
void kith_pack_name(kith_packer *packer, const char *name); /* of under 256 bytes */

/* Bytes being read. Past the end it fails, and gives zeros. */
typedef struct {
    const uint8_t *at; /* NULL for a section that the file lacks */
    size_t n_left;
    bool failed;
} kith_unpacker;

typedef struct {
    char text[256];
} kith_name;

kith_unpacker kith_unpack_part(kith_unpacker *unpacker, uint64_t n_bytes);
uint64_t kith_unpack_integer(kith_unpacker *unpacker, size_t n_bytes);
double kith_unpack_double(kith_unpacker *unpacker);
float kith_unpack_float(kith_unpacker *unpacker);
kith_name kith_unpack_name(kith_unpacker *unpacker);

/* A count of items that follow. It fails unless they are all there. */
size_t kith_unpack_count(kith_unpacker *unpacker, size_t item_bytes);

#endif
