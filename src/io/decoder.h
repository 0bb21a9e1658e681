/* Text in another encoding to UTF-8, a piece at a time. */
#ifndef KITH_IO_DECODER_H
#define KITH_IO_DECODER_H

#include "base/span.h"

#include <kith/core.h>

#include <iconv.h>

/* Room in which the decoder can always make headway. */
enum { KITH_DECODER_MIN_ROOM = 64 };

typedef struct {
    iconv_t converter;
    const char *name, *encoding; /* for messages */
    char *bytes;                 /* that wait to be decoded; the caller adds to them */
    size_t n_bytes, capacity;
    size_t n_lines;
    char last; /* of the bytes written */
} kith_decoder;

/* `first` is the start of the text. Only after success, close the decoder. */
kith_status kith_decoder_open(kith_decoder *decoder, const char *name, const char *encoding,
                              kith_span first, kith_error *error);
void kith_decoder_close(kith_decoder *decoder);

/* Decodes what fits. `is_last` says that no bytes will be added, as it must if none wait. */
kith_status kith_decoder_run(kith_decoder *decoder, size_t n_bytes, char *out, size_t *n_written,
                             bool is_last, kith_error *error);

#endif
