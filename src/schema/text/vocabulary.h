/* The words of a table's texts, and their TF-IDF weights. */
#ifndef KITH_SCHEMA_TEXT_VOCABULARY_H
#define KITH_SCHEMA_TEXT_VOCABULARY_H

#include "base/bytes.h"
#include "base/dictionary.h"

/* Zeroed, it has no words. A word of one feature is not that of another. */
typedef struct {
    kith_dictionary words; /* each key is the feature in four bytes, and then the word */
    size_t *starts;        /* feature f has the codes from starts[f] up to starts[f + 1] */
    float *idfs;           /* of each code: its inverse document frequency */
    /* Each n-gram of four letters counts as a word too. In short texts that makes up for endings
     * and misspellings. */
    bool has_ngrams;
} kith_vocabulary;

void kith_vocabulary_release(kith_vocabulary *self);

/* The code in `self` of a word of `other`, or -1. Both count from the feature's first. */
int32_t kith_vocabulary_find(const kith_vocabulary *self, const kith_vocabulary *other,
                             size_t feature, size_t code);

/* Appends the int32_t codes of a text's words, in order. Words that are new are added if `learns`,
 * and otherwise passed over. A lack of memory fails the writer. */
void kith_vocabulary_split(kith_vocabulary *self, size_t feature, const char *text, bool learns,
                           kith_writer *codes);

/* Those that a reader would count: no numbers, signs or parts of codes. */
size_t kith_count_words(const char *text);

#endif
