/* A word is a run of letters and digits, regardless of case. Each other sign is a word by itself,
 * and so is each character of a script that has no spaces, and each pair of those. */
#include "schema/text/vocabulary.h"

#include <stdlib.h>

#include "base/fold.h"
#include "base/memory.h"
#include "base/scope.h"
#include "base/utf8.h"

enum { FEATURE_BYTES = 4, MAX_WORD_BYTES = 60, NGRAM_BYTES = 4 };

typedef enum { SPACE, LETTER, SIGN, IDEOGRAPH } character_kind;

static character_kind classify(uint32_t c)
{
    if (c <= ' ' || c == 0xA0 || c == 0x3000)
        return SPACE;
    if (c < 0x80)
        return (c | 0x20) - 'a' < 26 || c - '0' < 10 ? LETTER : SIGN;
    /* Thai, Lao, Tibetan and Burmese; Khmer; Chinese, Japanese and Korean. */
    if ((c >= 0xE00 && c < 0x10A0) || (c >= 0x1780 && c < 0x1800) || (c >= 0x3040 && c < 0xD7B0) ||
        c >= 0x20000)
        return IDEOGRAPH;
    const bool is_arabic_or_indic_stop =
        c == 0x60C || c == 0x61B || c == 0x61F || c == 0x6D4 || c == 0x964 || c == 0x965;
    return c < 0xC0 || c >= 0x2000 || is_arabic_or_indic_stop ? SIGN : LETTER;
}

/* Moves past the next word, and gives its kind: SPACE at the end. */
static character_kind next_word(kith_span *text, kith_span *word)
{
    character_kind kind = SPACE;
    *word = (kith_span){text->start, 0};
    while (text->n_bytes > 0) {
        uint32_t c = 0;
        const size_t n_bytes = kith_max(kith_utf8_decode(text->start, text->n_bytes, &c), 1);
        if (kind != SPACE && (kind != LETTER || classify(c) != LETTER))
            break;
        if (kind == SPACE)
            *word = (kith_span){text->start, 0};
        kind = classify(c);
        word->n_bytes += n_bytes;
        *text = (kith_span){text->start + n_bytes, text->n_bytes - n_bytes};
    }
    return kind;
}

size_t kith_count_words(const char *text)
{
    size_t n = 0;
    kith_span rest = kith_span_of(text), word;
    for (character_kind kind; (kind = next_word(&rest, &word)) != SPACE;)
        n += kind == IDEOGRAPH || (kind == LETTER && (unsigned char)*word.start > '9' &&
                                   (word.start == text || word.start[-1] == ' '));
    return n;
}

typedef struct {
    kith_dictionary *words;
    bool learns;
    kith_writer *codes;
    char key[FEATURE_BYTES + 1 + MAX_WORD_BYTES];
} word_splitter;

/* The tag tells whole words from n-grams and from lengths. */
static void emit(word_splitter *self, char tag, const char *bytes, size_t n_bytes)
{
    n_bytes = kith_min(n_bytes, MAX_WORD_BYTES);
    self->key[FEATURE_BYTES] = tag;
    memcpy(self->key + FEATURE_BYTES + 1, bytes, n_bytes);
    const kith_span key = {self->key, FEATURE_BYTES + 1 + n_bytes};
    const int32_t code = self->learns ? kith_dictionary_add(self->words, key)
                                      : kith_dictionary_find(self->words, key);
    if (code >= 0)
        kith_write_bytes(self->codes, &code, sizeof code);
    self->codes->failed |= code < 0 && self->learns;
}

static void emit_ngrams(word_splitter *self, kith_span word)
{
    char marked[MAX_WORD_BYTES + 2] = {' '};
    const size_t n_bytes = kith_min(word.n_bytes, MAX_WORD_BYTES) + 2;
    memcpy(marked + 1, word.start, n_bytes - 2);
    marked[n_bytes - 1] = ' ';
    for (size_t i = 0; i + NGRAM_BYTES <= n_bytes; i++)
        emit(self, 'p', marked + i, NGRAM_BYTES);
}

void kith_vocabulary_split(kith_vocabulary *self, size_t feature, const char *text, bool learns,
                           kith_writer *codes)
{
    KITH_SCOPED_BLOCK char *folded = kith_name_key(text);
    codes->failed |= !folded;
    word_splitter splitter = {&self->words, learns, .codes = codes};
    kith_put_unsigned(splitter.key, FEATURE_BYTES, feature);
    kith_span rest = kith_span_of(folded ? folded : ""), word;
    const char *pair = NULL;
    for (character_kind kind; (kind = next_word(&rest, &word)) != SPACE;) {
        emit(&splitter, 'w', word.start, word.n_bytes);
        if (kind == IDEOGRAPH && pair)
            emit(&splitter, 'w', pair, (size_t)(rest.start - pair));
        pair = kind == IDEOGRAPH ? word.start : NULL;
        /* Prices, years and telephone numbers seldom recur, but their lengths do. */
        if (kind == LETTER && strspn(word.start, "0123456789") == word.n_bytes)
            emit(&splitter, 'n', &(char){(char)kith_min(word.n_bytes, MAX_WORD_BYTES)}, 1);
        if (kind == LETTER && self->has_ngrams)
            emit_ngrams(&splitter, word);
    }
}

int32_t kith_vocabulary_find(const kith_vocabulary *self, const kith_vocabulary *other,
                             size_t feature, size_t code)
{
    const int32_t found = kith_dictionary_find(
        &self->words, kith_dictionary_span(&other->words, other->starts[feature] + code));
    return found < 0 ? -1 : found - (int32_t)self->starts[feature];
}

void kith_vocabulary_release(kith_vocabulary *self)
{
    kith_dictionary_release(&self->words);
    free(self->starts);
    free(self->idfs);
    *self = (kith_vocabulary){0};
}
