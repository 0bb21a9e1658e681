/* Distinct strings of bytes, numbered in order of arrival. */
#ifndef KITH_BASE_DICTIONARY_H
#define KITH_BASE_DICTIONARY_H

#include "table/source.h"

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
    char *keys; /* one after another */
    size_t n_key_bytes, key_capacity;
} kith_dictionary;

/* The key's number, or -1 if it is new and memory runs out. */
int32_t kith_dictionary_add(kith_dictionary *dictionary, kith_span key);

/* The key's number, or -1 if it is not there. */
int32_t kith_dictionary_find(const kith_dictionary *dictionary, kith_span key);

void kith_dictionary_release(kith_dictionary *dictionary);

#endif
