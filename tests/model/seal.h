/* Gives a changed model file its right length and checksums, so that a change reaches the checks
 * behind them. */
#ifndef KITH_TESTS_MODEL_SEAL_H
#define KITH_TESTS_MODEL_SEAL_H

#include "base/memory.h"
#include "model/file/container.h"

static inline void seal_model(uint8_t *bytes, size_t n_bytes)
{
    enum { CRC_BYTES = 4, SUM_BYTES = 8 };
    if (n_bytes < KITH_HEADER_BYTES + SUM_BYTES)
        return;
    kith_put_unsigned(bytes + KITH_HEADER_BYTES - 8, 8, n_bytes);
    if (kith_get_unsigned(bytes + KITH_HEADER_BYTES - 12, 4) == 1) {
        kith_put_unsigned(bytes + n_bytes - CRC_BYTES, CRC_BYTES,
                          kith_crc32(0, bytes, n_bytes - CRC_BYTES));
        return;
    }
    const size_t n_checked = kith_container_checked_bytes(n_bytes);
    for (size_t block = 0, first = 0; first < n_checked; block++, first += KITH_CHECKED_BYTES)
        kith_put_unsigned(
            bytes + n_checked + SUM_BYTES * block, SUM_BYTES,
            kith_hash(bytes + first, kith_min(n_checked - first, KITH_CHECKED_BYTES), block));
}

#endif
