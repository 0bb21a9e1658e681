/* Numbers for words, under which spellings of one word get one number. */
#ifndef KITH_SCHEMA_VOCABULARY_H
#define KITH_SCHEMA_VOCABULARY_H

#include <kith/core.h>

/* Each returns the text by which words are compared, for the caller to free(), or NULL if there
 * is no memory. A name's key ignores case, Unicode form and surrounding spaces. A value's also
 * ignores a final dot, and how a number is written, so that 1, 1.0 and 1e0 are one. */
typedef char *kith_key_fn(const char *text);
char *kith_name_key(const char *text);
char *kith_value_key(const char *text);

bool kith_is_decimal(const char *text);

typedef struct {
    char *key;
    char *spelling;
} kith_word;

/* Zeroed, it is empty. Words are numbered in the order in which they were added. */
typedef struct {
    kith_word *words;
    size_t n_words, capacity;
    int32_t *slots; /* a hash table of word numbers, with -1 for a free slot */
    size_t n_slots;
} kith_vocabulary;

/* The word's number, or -1. */
int32_t kith_vocabulary_find(const kith_vocabulary *vocabulary, const char *key);

/* The word's number, after copying it in if it is new; -1 if there is no memory. */
int32_t kith_vocabulary_add(kith_vocabulary *vocabulary, const char *key, const char *spelling);

void kith_vocabulary_free(kith_vocabulary *vocabulary);

#endif
