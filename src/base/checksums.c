#include "base/checksums.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/system/mapping.h"

#include <string.h>

/* Each step is a bijection of its chain, and of its word. Four chains hide the latency of the
 * multiplication. */
uint64_t kith_hash(const void *bytes, size_t n_bytes, uint64_t seed)
{
    enum { N_CHAINS = 4 };
    const char *at = bytes;
    uint64_t chains[N_CHAINS] = {0}, tail[N_CHAINS] = {0};
    for (; n_bytes >= sizeof chains; at += sizeof chains, n_bytes -= sizeof chains)
        for (size_t c = 0; c < N_CHAINS; c++) {
            uint64_t word;
            memcpy(&word, at + c * sizeof word, sizeof word);
            chains[c] = (chains[c] ^ chains[c] >> 29 ^ kith_little_64(word)) * 0x9e3779b97f4a7c15;
        }
    memcpy(tail, at, n_bytes);
    for (size_t c = 0; c < N_CHAINS; c++)
        seed = kith_mix(seed + kith_mix(chains[c]) + kith_little_64(tail[c]));
    return seed;
}

bool kith_checksums_check_block(kith_checksums *self, size_t block)
{
    const size_t first = block * KITH_CHECKED_BYTES;
    const bool is_sound =
        kith_hash(self->bytes + first, kith_min(self->n_bytes - first, KITH_CHECKED_BYTES),
                  block) ==
        kith_get_unsigned(self->sums + block * sizeof(uint64_t), sizeof(uint64_t));
    atomic_store_explicit(is_sound ? &self->is_sound[block] : &self->is_damaged, true,
                          memory_order_relaxed);
    return is_sound;
}

kith_status kith_checksums_status(const kith_checksums *self, kith_error *error)
{
    if (!self || !self->is_damaged)
        return KITH_OK;
    KITH_TRY(kith_mapping_check(self->bytes, error)); /* which is the likelier cause */
    return kith_fail(error, KITH_ERR_DATA, "%s is damaged: its checksum is wrong", self->source);
}

enum { TASK_BYTES = 4 << 20 };

typedef struct {
    kith_checksums *checksums;
    const char *start;
    size_t n_bytes;
} byte_check;

static void check_part(void *context, size_t task, size_t worker)
{
    (void)worker;
    const byte_check *self = context;
    const size_t first = task * TASK_BYTES;
    (void)kith_checksums_check(self->checksums, self->start + first,
                               kith_min(self->n_bytes - first, TASK_BYTES));
}

kith_status kith_checksums_require(kith_checksums *self, const void *start, size_t n_bytes,
                                   const kith_run *run, kith_error *error)
{
    if (!self)
        return KITH_OK;
    const kith_run quiet = kith_run_without_progress(run);
    kith_job job;
    kith_job_start(&job, &quiet, 0);
    kith_parallel_for(&job, kith_job_threads(&job, 0.1 * (double)n_bytes),
                      kith_divide_up(n_bytes, TASK_BYTES), check_part,
                      &(byte_check){self, start, n_bytes});
    return kith_checksums_status(self, error);
}
