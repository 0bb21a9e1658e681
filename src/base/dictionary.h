/* Distinct strings of bytes, numbered in order of arrival. */
#ifndef KITH_BASE_DICTIONARY_H
#define KITH_BASE_DICTIONARY_H

#include "base/span.h"

#include <stdint.h>

typedef struct {
    uint32_t hash;
    int32_t code; /* -1 in a free bucket */
} kith_bucket;

/* Starts zeroed. */
typedef struct {
    kith_bucket *buckets; /* at most half full */
    size_t n_buckets;
    size_t *offsets; /* of each key in `keys`, and then of the end */
    size_t n_keys, offset_capacity;
    char *keys; /* one after another, each with a NUL */
    size_t n_key_bytes, key_capacity;
} kith_dictionary;

/* The key's number, or -1 if it is new and memory runs out. */
int32_t kith_dictionary_add(kith_dictionary *dictionary, kith_span key);

/* The key's number, or -1 if it is not there. */
int32_t kith_dictionary_find(const kith_dictionary *dictionary, kith_span key);

/* The key with this number, followed by a NUL. Adding a key may move it. */
static inline const char *kith_dictionary_key(const kith_dictionary *dictionary, size_t code)
{
    return dictionary->keys + dictionary->offsets[code];
}

static inline kith_span kith_dictionary_span(const kith_dictionary *dictionary, size_t code)
{
    return (kith_span){kith_dictionary_key(dictionary, code),
                       dictionary->offsets[code + 1] - dictionary->offsets[code] - 1};
}

/* Leaves it zeroed. */
void kith_dictionary_release(kith_dictionary *dictionary);

#endif
