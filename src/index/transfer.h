/* Moves an engine's state to a cache, or back. One function describes the state for both ways, so
 * that they cannot disagree. Values keep the machine's own byte order.
 *
 * A cache may hold anything, even if its checksums are right, and its file may change while it is
 * mapped. So whatever steers a loop or an address is copied and validated. The large arrays stay in
 * the file, and an engine must come to no harm whatever they hold. */
#ifndef KITH_INDEX_TRANSFER_H
#define KITH_INDEX_TRANSFER_H

#include "base/arena.h"
#include "base/checksums.h"
#include "base/span.h"

/* Each piece starts on a multiple of this. */
enum { KITH_PIECE_ALIGNMENT = 64 };

/* After a failure, further calls do nothing: values and pointers stay as they were. */
typedef struct {
    bool is_opening;
    bool failed;
    kith_arena *memory;   /* for copies: the segment's, or the pieces' */
    kith_checksums *file; /* that the segment lies in; may be NULL */
    /* Saving. */
    kith_span *pieces; /* the caller's to free() */
    size_t n_pieces, capacity;
    /* Opening. */
    kith_span left;
} kith_transfer;

/* Fails unless `is_sound`. Returns whether all is still well. */
static inline bool kith_transfer_expect(kith_transfer *self, bool is_sound)
{
    self->failed |= !is_sound;
    return !self->failed;
}

/* A value without pointers or padding. */
#define KITH_TRANSFER_VALUE(self, value) kith_transfer_value(self, &(value), sizeof(value))
void kith_transfer_value(kith_transfer *self, void *value, size_t n_bytes);
void kith_transfer_size(kith_transfer *self, size_t *size, size_t least, size_t most);
void kith_transfer_flag(kith_transfer *self, bool *flag);

/* What opening does with an array. */
typedef enum {
    KITH_COPIED, /* checks it, and copies it to be validated */
    KITH_MAPPED, /* checks it, and points into the file */
    KITH_LAZY,   /* only points: call kith_checksums_check before reading any part */
} kith_opening;

/* `pointer` is the variable that points to the n items. */
#define KITH_TRANSFER_ARRAY(self, how, pointer, n)                                                 \
    kith_transfer_array(self, how, &(pointer), n, sizeof *(pointer))
void kith_transfer_array(kith_transfer *self, kith_opening how, void *pointer, size_t n,
                         size_t item_bytes);

/* An engine's struct: when saving `state` itself, and otherwise a zeroed one, or NULL. */
void *kith_transfer_state(kith_transfer *self, void *state, size_t n_bytes);

#endif
