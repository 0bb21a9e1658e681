/* Taking a cell's text apart, whatever the locale. */
#ifndef KITH_TABLE_INFER_TEXT_H
#define KITH_TABLE_INFER_TEXT_H

#include "base/fold.h"
#include "base/span.h"

/* Of ASCII, whether char is signed or not. */
static inline bool kith_is_letter(char c)
{
    return kith_lower(c) >= 'a' && kith_lower(c) <= 'z';
}

/* Removes `part` if the text starts with it. */
static inline bool kith_take_front(kith_span *text, const char *part)
{
    size_t n = strlen(part);
    if (text->n_bytes < n || memcmp(text->start, part, n) != 0)
        return false;
    *text = (kith_span){text->start + n, text->n_bytes - n};
    return true;
}

static inline bool kith_take_back(kith_span *text, const char *part)
{
    size_t n = strlen(part);
    if (text->n_bytes < n || memcmp(text->start + text->n_bytes - n, part, n) != 0)
        return false;
    text->n_bytes -= n;
    return true;
}

/* `words` has a space before and after each. */
static inline bool kith_is_listed(kith_span word, const char *words)
{
    for (const char *at = words; (at = strchr(at, ' ')) && *++at;)
        if (kith_span_equals(word, (kith_span){at, strcspn(at, " ")}))
            return true;
    return false;
}

#endif
