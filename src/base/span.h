/* Bytes that someone else owns, with no NUL to end them. */
#ifndef KITH_BASE_SPAN_H
#define KITH_BASE_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t n_bytes;
} kith_span;

static inline kith_span kith_span_of(const char *text)
{
    return (kith_span){text, strlen(text)};
}

/* The bytes of a variable. */
#define KITH_SPAN_OF(variable) ((kith_span){(const char *)&(variable), sizeof(variable)})

static inline kith_span kith_span_trim(kith_span text)
{
    const char *start = text.start, *end = start + text.n_bytes;
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return (kith_span){start, (size_t)(end - start)};
}

static inline bool kith_span_equals(kith_span a, kith_span b)
{
    return a.n_bytes == b.n_bytes && (b.n_bytes == 0 || memcmp(a.start, b.start, b.n_bytes) == 0);
}

static inline bool kith_span_contains(kith_span text, const char *part)
{
    const size_t n = strlen(part);
    for (size_t i = 0; i + n <= text.n_bytes; i++)
        if (memcmp(text.start + i, part, n) == 0)
            return true;
    return false;
}

/* memcpy, returning the end of the copy. */
static inline char *kith_append(void *out, const void *bytes, size_t n_bytes)
{
    return (char *)memcpy(out, bytes, n_bytes) + n_bytes;
}

#endif
