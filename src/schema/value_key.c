#include "schema/vocabulary.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

char *kith_name_key(const char *text)
{
    char *key = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    if (!key)
        return strdup(text); /* a name from the command line need not be UTF-8 */
    const char *start = key + strspn(key, SPACES);
    size_t length = strlen(start);
    while (length > 0 && strchr(SPACES, start[length - 1]))
        length--;
    memmove(key, start, length);
    key[length] = '\0';
    return key;
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

bool kith_is_decimal(const char *text)
{
    text = skip_sign(text);
    size_t n_digits = strspn(text, DIGITS);
    text += n_digits;
    if (*text == '.') {
        size_t n_decimals = strspn(++text, DIGITS);
        n_digits += n_decimals;
        text += n_decimals;
    }
    if (*text == 'e' || *text == 'E') {
        text = skip_sign(text + 1);
        size_t n_exponent_digits = strspn(text, DIGITS);
        if (n_exponent_digits == 0 || n_exponent_digits > 3)
            return false;
        text += n_exponent_digits;
    }
    return n_digits > 0 && *text == '\0';
}

/* The significant digits and a power of ten. Unlike a double, that keeps long codes apart. */
static char *decimal_key(const char *text)
{
    enum { EXPONENT_BYTES = 24 };
    char *key = malloc(strlen(text) + 1 + EXPONENT_BYTES);
    if (!key)
        return NULL;
    key[0] = *text == '-' ? '-' : '+';
    size_t length = 1;
    long exponent = 0;
    bool in_decimals = false;
    for (text = skip_sign(text); *text && *text != 'e'; text++) {
        exponent -= in_decimals;
        if (*text == '.')
            in_decimals = true;
        else if (*text != '0' || length > 1)
            key[length++] = *text;
    }
    if (*text == 'e')
        exponent += strtol(text + 1, NULL, 10);
    for (; key[length - 1] == '0'; length--)
        exponent++;
    if (length == 1)
        memcpy(key, "0", sizeof "0");
    else
        snprintf(key + length, EXPONENT_BYTES, "e%ld", exponent);
    return key;
}

char *kith_value_key(const char *text)
{
    char *folded = kith_name_key(text);
    size_t length = folded ? strlen(folded) : 0;
    if (length > 1 && folded[length - 1] == '.' && folded[length - 2] != '.')
        folded[length - 1] = '\0';
    if (!folded || !kith_is_decimal(folded))
        return folded;
    char *key = decimal_key(folded);
    free(folded);
    return key;
}

/* The slot that holds the key, or the free one where it belongs. */
static int32_t *slot_of(const kith_vocabulary *vocabulary, const char *key)
{
    uint64_t hash = 0;
    for (const char *byte = key; *byte; byte++)
        hash = kith_mix(hash + (unsigned char)*byte);
    for (;; hash++) {
        int32_t *slot = &vocabulary->slots[hash & (vocabulary->n_slots - 1)];
        if (*slot < 0 || strcmp(vocabulary->words[*slot].key, key) == 0)
            return slot;
    }
}

int32_t kith_vocabulary_find(const kith_vocabulary *vocabulary, const char *key)
{
    return vocabulary->n_slots ? *slot_of(vocabulary, key) : -1;
}

static bool double_slots(kith_vocabulary *vocabulary)
{
    size_t n_slots = kith_max(16, 2 * vocabulary->n_slots);
    int32_t *slots = n_slots <= INT32_MAX ? kith_allocate(n_slots, sizeof *slots) : NULL;
    if (!slots)
        return false;
    memset(slots, -1, n_slots * sizeof *slots);
    free(vocabulary->slots);
    vocabulary->slots = slots;
    vocabulary->n_slots = n_slots;
    for (size_t i = 0; i < vocabulary->n_words; i++)
        *slot_of(vocabulary, vocabulary->words[i].key) = (int32_t)i;
    return true;
}

int32_t kith_vocabulary_add(kith_vocabulary *vocabulary, const char *key, const char *spelling)
{
    size_t n = vocabulary->n_words;
    if (2 * n >= vocabulary->n_slots && !double_slots(vocabulary))
        return -1;
    int32_t *slot = slot_of(vocabulary, key);
    if (*slot >= 0)
        return *slot;

    kith_word word = {strdup(key), strdup(spelling)};
    if (!word.key || !word.spelling ||
        !kith_reserve(&vocabulary->words, &vocabulary->capacity, n + 1, sizeof word)) {
        free(word.key);
        free(word.spelling);
        return -1;
    }
    vocabulary->words[vocabulary->n_words++] = word;
    return *slot = (int32_t)n;
}

void kith_vocabulary_free(kith_vocabulary *vocabulary)
{
    for (size_t i = 0; i < vocabulary->n_words; i++) {
        free(vocabulary->words[i].key);
        free(vocabulary->words[i].spelling);
    }
    free(vocabulary->words);
    free(vocabulary->slots);
}
