#include "model/packing.h"

#include "base/memory.h"

#include <string.h>

void kith_put_little_endian(uint8_t *bytes, uint64_t value, size_t n_bytes)
{
    for (size_t i = 0; i < n_bytes; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

void kith_pack_bytes(kith_packer *packer, const void *bytes, size_t n_bytes)
{
    packer->failed = packer->failed ||
                     !kith_reserve(&packer->bytes, &packer->capacity, packer->n_bytes + n_bytes, 1);
    if (packer->failed || n_bytes == 0)
        return;
    memcpy(packer->bytes + packer->n_bytes, bytes, n_bytes);
    packer->n_bytes += n_bytes;
}

void kith_pack_integer(kith_packer *packer, uint64_t value, size_t n_bytes)
{
    uint8_t bytes[sizeof value];
    kith_put_little_endian(bytes, value, n_bytes);
    kith_pack_bytes(packer, bytes, n_bytes);
}

void kith_pack_double(kith_packer *packer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    kith_pack_integer(packer, bits, sizeof bits);
}

void kith_pack_float(kith_packer *packer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    kith_pack_integer(packer, bits, sizeof bits);
}

void kith_pack_name(kith_packer *packer, const char *name)
{
    kith_pack_integer(packer, strlen(name), 1);
    kith_pack_bytes(packer, name, strlen(name));
}

kith_unpacker kith_unpack_part(kith_unpacker *unpacker, uint64_t n_bytes)
{
    unpacker->failed = unpacker->failed || !unpacker->at || n_bytes > unpacker->n_left;
    if (unpacker->failed)
        return (kith_unpacker){.failed = true};
    kith_unpacker taken = {.at = unpacker->at, .n_left = n_bytes};
    unpacker->at += n_bytes;
    unpacker->n_left -= n_bytes;
    return taken;
}

uint64_t kith_unpack_integer(kith_unpacker *unpacker, size_t n_bytes)
{
    kith_unpacker bytes = kith_unpack_part(unpacker, n_bytes);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.n_left; i++)
        value |= (uint64_t)bytes.at[i] << 8 * i;
    return value;
}

double kith_unpack_double(kith_unpacker *unpacker)
{
    uint64_t bits = kith_unpack_integer(unpacker, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float kith_unpack_float(kith_unpacker *unpacker)
{
    uint32_t bits = (uint32_t)kith_unpack_integer(unpacker, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

kith_name kith_unpack_name(kith_unpacker *unpacker)
{
    kith_unpacker bytes = kith_unpack_part(unpacker, kith_unpack_integer(unpacker, 1));
    kith_name name = {""};
    if (bytes.n_left)
        memcpy(name.text, bytes.at, bytes.n_left);
    return name;
}

size_t kith_unpack_count(kith_unpacker *unpacker, size_t item_bytes)
{
    uint64_t count = kith_unpack_integer(unpacker, sizeof count);
    unpacker->failed = unpacker->failed || count > unpacker->n_left / item_bytes;
    return unpacker->failed ? 0 : count;
}
