#include "base/dictionary.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

enum { MIN_BUCKETS = 16 };

static uint32_t hash_key(kith_span key)
{
    uint64_t hash = key.n_bytes;
    for (size_t i = 0; i < key.n_bytes; i++)
        hash = (hash ^ (unsigned char)key.start[i]) * 0x100000001b3;
    return (uint32_t)kith_mix(hash);
}

static bool grow(kith_dictionary *self)
{
    size_t n_buckets = kith_max(2 * self->n_buckets, MIN_BUCKETS);
    kith_bucket *buckets = kith_allocate(n_buckets, sizeof *buckets);
    if (!buckets)
        return false;
    memset(buckets, -1, n_buckets * sizeof *buckets);
    for (size_t old = 0; old < self->n_buckets; old++) {
        if (self->buckets[old].code < 0)
            continue;
        size_t i = self->buckets[old].hash & (n_buckets - 1);
        while (buckets[i].code >= 0)
            i = (i + 1) & (n_buckets - 1);
        buckets[i] = self->buckets[old];
    }
    free(self->buckets);
    self->buckets = buckets;
    self->n_buckets = n_buckets;
    return true;
}

/* The key's bucket, or the free one where it belongs. */
static kith_bucket *probe(const kith_dictionary *self, kith_span key, uint32_t hash)
{
    size_t mask = self->n_buckets - 1, i = hash & mask;
    for (; self->n_keys > 0 && self->buckets[i].code >= 0; i = (i + 1) & mask)
        if (self->buckets[i].hash == hash &&
            kith_span_equals(kith_dictionary_span(self, (size_t)self->buckets[i].code), key))
            break;
    return &self->buckets[i];
}

int32_t kith_dictionary_add(kith_dictionary *dictionary, kith_span key)
{
    kith_dictionary *self = dictionary;
    if (2 * self->n_keys >= self->n_buckets && !grow(self))
        return -1;
    uint32_t hash = hash_key(key);
    kith_bucket *bucket = probe(self, key, hash);
    if (bucket->code >= 0)
        return bucket->code;
    if (self->n_keys == INT32_MAX ||
        !kith_reserve(&self->offsets, &self->offset_capacity, self->n_keys + 2, sizeof(size_t)) ||
        !kith_reserve(&self->keys, &self->key_capacity, self->n_key_bytes + key.n_bytes + 1, 1))
        return -1;
    *bucket = (kith_bucket){hash, (int32_t)self->n_keys};
    memcpy(self->keys + self->n_key_bytes, key.start, key.n_bytes);
    self->keys[self->n_key_bytes + key.n_bytes] = '\0';
    self->offsets[self->n_keys++] = self->n_key_bytes;
    self->offsets[self->n_keys] = self->n_key_bytes += key.n_bytes + 1;
    return bucket->code;
}

int32_t kith_dictionary_find(const kith_dictionary *dictionary, kith_span key)
{
    return dictionary->n_keys > 0 ? probe(dictionary, key, hash_key(key))->code : -1;
}

void kith_dictionary_release(kith_dictionary *dictionary)
{
    free(dictionary->buckets);
    free(dictionary->offsets);
    free(dictionary->keys);
    *dictionary = (kith_dictionary){0};
}
