#include "io/decoder.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/message.h"

#include <errno.h>

enum { BUFFER_BYTES = 64 << 10 };

kith_status kith_decoder_open(kith_decoder *decoder, const char *name, const char *encoding,
                              kith_span first, kith_error *error)
{
    /* To iconv, an empty name means the locale's encoding. */
    iconv_t converter = *encoding ? iconv_open("UTF-8", encoding) : NULL;
    if (!*encoding || (intptr_t)converter == -1)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_ENCODING),
                                 "an encoding is a name such as windows-1252, latin1 or utf-16, "
                                 "but not %s: iconv -l lists them",
                                 kith_quote(encoding).text);
    size_t capacity = kith_max(first.n_bytes, BUFFER_BYTES);
    *decoder = (kith_decoder){converter,        name,          encoding,
                              malloc(capacity), first.n_bytes, .capacity = capacity};
    if (!decoder->bytes) {
        iconv_close(converter);
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", name);
    }
    memcpy(decoder->bytes, first.start, first.n_bytes);
    return KITH_OK;
}

void kith_decoder_close(kith_decoder *decoder)
{
    iconv_close(decoder->converter);
    free(decoder->bytes);
}

kith_status kith_decoder_run(kith_decoder *decoder, size_t n_bytes, char *out, size_t *n_written,
                             bool is_last, kith_error *error)
{
    char *from = decoder->bytes, *to = out;
    /* With no input, iconv gives up a letter that it held back in case an accent followed. */
    size_t result = iconv(decoder->converter, decoder->n_bytes ? &from : NULL, &decoder->n_bytes,
                          &to, &n_bytes);
    bool is_invalid = result == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && is_last));
    memmove(decoder->bytes, from, decoder->n_bytes);
    *n_written = (size_t)(to - out);
    for (; out < to; decoder->last = *out++)
        decoder->n_lines += *out == '\r' || (*out == '\n' && decoder->last != '\r');
    if (is_invalid)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = KITH_CODE_WRONG_ENCODING, .setting = KITH_SETTING_ENCODING),
            "%s: line %zu is not text in %s", decoder->name, decoder->n_lines + 1,
            kith_quote(decoder->encoding).text);
    return KITH_OK;
}
