/* ARFF, the format of Weka: a header that declares each column, and then rows. */
#ifndef KITH_IO_FORMATS_ARFF_H
#define KITH_IO_FORMATS_ARFF_H

#include "base/dictionary.h"
#include "io/formats/lines.h"

typedef enum {
    KITH_ARFF_NUMERIC,
    KITH_ARFF_NOMINAL,
    KITH_ARFF_STRING,
    KITH_ARFF_DATE
} kith_arff_kind;

typedef struct kith_attribute {
    kith_arff_kind kind;
    kith_dictionary values; /* that a nominal one may have */
} kith_attribute;

/* Set `text`, and zero the rest. */
typedef struct {
    kith_lines text;
    kith_attribute *attributes; /* one for each of the table's columns */
    size_t attribute_capacity, column_capacity;
    char *word; /* the last read, without its quotes and escapes */
    size_t n_word_bytes, word_capacity;
    bool is_quoted;
} kith_arff;

/* Reads a name or a value at `*at`, and moves past it and any blanks. `column` is for messages. */
kith_status kith_arff_read_word(kith_arff *arff, char **at, size_t column, kith_error *error);

/* Reads up to the rows, and gives the table its columns. */
kith_status kith_arff_read_header(kith_arff *arff, kith_error *error);

#endif
