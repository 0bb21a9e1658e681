#include "index/transfer.h"

#include "base/memory.h"

static void put(kith_transfer *self, const void *bytes, size_t n_bytes)
{
    if (self->failed || n_bytes == 0)
        return;
    if (kith_transfer_expect(self, bytes && kith_reserve(&self->pieces, &self->capacity,
                                                         self->n_pieces + 1, sizeof *self->pieces)))
        self->pieces[self->n_pieces++] = (kith_span){bytes, n_bytes};
}

/* NULL on failure. The last piece need not be padded. */
static const void *get(kith_transfer *self, size_t n_bytes, bool is_checked)
{
    const char *start = self->left.start;
    if (!kith_transfer_expect(self, n_bytes <= self->left.n_bytes))
        return NULL;
    const size_t n_used =
        kith_min(kith_round_up(n_bytes, KITH_PIECE_ALIGNMENT), self->left.n_bytes);
    self->left = (kith_span){start + n_used, self->left.n_bytes - n_used};
    const bool is_sound = !is_checked || kith_checksums_check(self->file, start, n_bytes);
    return kith_transfer_expect(self, is_sound) ? start : NULL;
}

void kith_transfer_value(kith_transfer *self, void *value, size_t n_bytes)
{
    if (!self->is_opening) {
        put(self, kith_arena_copy(self->memory, value, n_bytes, 1), n_bytes);
        return;
    }
    const void *bytes = get(self, n_bytes, true);
    if (bytes)
        memcpy(value, bytes, n_bytes);
}

void kith_transfer_size(kith_transfer *self, size_t *size, size_t least, size_t most)
{
    uint64_t value = *size;
    KITH_TRANSFER_VALUE(self, value);
    if (self->is_opening && kith_transfer_expect(self, value >= least && value <= most))
        *size = (size_t)value;
}

void kith_transfer_flag(kith_transfer *self, bool *flag)
{
    size_t value = *flag;
    kith_transfer_size(self, &value, 0, 1);
    if (self->is_opening)
        *flag = value;
}

void kith_transfer_array(kith_transfer *self, kith_opening how, void *pointer, size_t n,
                         size_t item_bytes)
{
    const size_t n_bytes = kith_product(n, item_bytes);
    const void *items;
    if (!self->is_opening) {
        memcpy(&items, pointer, sizeof items);
        if (how == KITH_LAZY) /* or damage would be saved under a new checksum */
            kith_transfer_expect(self, kith_checksums_check(self->file, items, n_bytes));
        put(self, items, n_bytes);
        return;
    }
    items = get(self, n_bytes, how != KITH_LAZY);
    if (items && how == KITH_COPIED)
        items = kith_arena_copy(self->memory, items, n, item_bytes);
    if (kith_transfer_expect(self, items))
        memcpy(pointer, &items, sizeof items);
}

void *kith_transfer_state(kith_transfer *self, void *state, size_t n_bytes)
{
    state = self->is_opening ? kith_arena_zeroed(self->memory, 1, n_bytes) : state;
    return kith_transfer_expect(self, state) ? state : NULL;
}
