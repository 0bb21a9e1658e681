/* Text in any encoding, as UTF-8. */
#include "base/fold.h"
#include "base/message.h"
#include "io/source.h"

#include <errno.h>
#include <iconv.h>

typedef struct {
    const char *encoding;
    iconv_t converter;
    size_t n_lines;
    char last;
} decoder;

static kith_status read_decoded(void *state, kith_source *input, size_t n_bytes, void *out,
                                size_t *n_read, kith_error *error)
{
    decoder *self = state;
    for (size_t n_cut = 0; *n_read == 0;) { /* the bytes of a character that is not yet whole */
        kith_span encoded;
        bool has_paused;
        KITH_TRY(kith_source_peek_ready(input, n_cut + 1, &encoded, &has_paused, error));
        bool is_last = encoded.n_bytes <= n_cut;
        if (is_last && has_paused)
            break;
        char *from = (char *)encoded.start, *to = out;
        n_cut = encoded.n_bytes;
        /* With no input, iconv gives up a letter that it held back in case an accent followed. */
        size_t result = iconv(self->converter, n_cut ? &from : NULL, &n_cut, &to, &n_bytes);
        bool is_invalid = result == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && is_last));
        kith_source_skip(input, encoded.n_bytes - n_cut);
        *n_read = (size_t)(to - (char *)out);
        for (const char *p = out; p < to; self->last = *p++)
            self->n_lines += *p == '\r' || (*p == '\n' && self->last != '\r');
        if (is_invalid)
            return kith_fail_because(
                error, KITH_ERR_DATA,
                KITH_CAUSE(KITH_CODE_WRONG_ENCODING, .setting = KITH_SETTING_ENCODING),
                "%s: line %zu is not text in %s", kith_source_name(input), self->n_lines + 1,
                kith_quote(self->encoding).text);
        if (is_last)
            break;
    }
    return KITH_OK;
}

static void free_decoder(void *state)
{
    iconv_close(((decoder *)state)->converter);
    free(state);
}

/* Python spells some encodings in ways that iconv does not know, and writes _ for - in its own
 * names, which have no capitals. */
static kith_phrase name_for_iconv(const char *encoding)
{
    static const char *const aliases[][2] = {
        {"latin-1", "latin1"},     {"latin-2", "latin2"},     {"latin-9", "iso-8859-15"},
        {"utf-8-sig", "utf-8"},    {"utf8-sig", "utf-8"},     {"mac-roman", "macintosh"},
        {"macroman", "macintosh"}, {"utf-16-le", "utf-16le"}, {"utf-16-be", "utf-16be"},
        {"utf-32-le", "utf-32le"}, {"utf-32-be", "utf-32be"}};
    kith_phrase name = kith_phrase_of("%s", encoding);
    for (char *p = name.text; (p = strchr(p, '_'));)
        *p = '-';
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (kith_equals_any_case(name.text, aliases[i][0]))
            return kith_phrase_of("%s", aliases[i][1]);
    return strpbrk(encoding, "-ABCDEFGHIJKLMNOPQRSTUVWXYZ") ? kith_phrase_of("%s", encoding) : name;
}

kith_status kith_source_decode(kith_source *source, const char *encoding, kith_error *error)
{
    static const kith_source_filter filter = {read_decoded, free_decoder};
    /* To iconv, an empty name means the locale's encoding. */
    iconv_t converter = *encoding ? iconv_open("UTF-8", name_for_iconv(encoding).text) : NULL;
    if (!*encoding || (intptr_t)converter == -1)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_ENCODING),
                                 "an encoding is a name such as windows-1252, latin1 or utf-16, "
                                 "but not %s: iconv -l lists them",
                                 kith_quote(encoding).text);
    decoder *self = malloc(sizeof *self);
    if (self)
        *self = (decoder){encoding, .converter = converter};
    else
        iconv_close(converter);
    return kith_source_push(source, &filter, self, error);
}

kith_status kith_text_encode(kith_span text, const char *encoding, kith_write_fn *write,
                             void *context, kith_error *error)
{
    iconv_t converter = iconv_open(name_for_iconv(encoding).text, "UTF-8");
    bool is_open = (intptr_t)converter != -1, ok = is_open;
    char *from = (char *)text.start;
    /* A last call without input ends any shift state. */
    for (bool is_last = false; ok && !is_last;) {
        char buffer[1 << 14], *to = buffer;
        size_t n_free = sizeof buffer;
        is_last = text.n_bytes == 0;
        size_t result = iconv(converter, is_last ? NULL : &from, &text.n_bytes, &to, &n_free);
        ok = (result != (size_t)-1 || errno == E2BIG) &&
             write(context, buffer, (size_t)(to - buffer));
    }
    if (is_open)
        iconv_close(converter);
    return ok ? KITH_OK
              : kith_fail(error, KITH_ERR_IO, "the table could not be written in %s",
                          kith_quote(encoding).text);
}
