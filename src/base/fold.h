/* Comparing text regardless of case and Unicode form. */
#ifndef KITH_BASE_FOLD_H
#define KITH_BASE_FOLD_H

#include <stdbool.h>

/* These three fold ASCII alone. tolower and strcasecmp follow the host's locale, and in a Turkish
 * one the lower case of I is not i. */
static inline char kith_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

bool kith_equals_any_case(const char *a, const char *b);

/* Reads no more of `text` than the length of `prefix`. */
bool kith_starts_any_case(const char *text, const char *prefix);

/* The text by which names are compared: it ignores case, Unicode form and surrounding spaces. The
 * caller frees it. NULL if there is no memory. */
char *kith_name_key(const char *text);

/* The one function that the library takes from its host: Unicode's NFKC_Casefold of valid UTF-8,
 * for free(), or NULL if there is no memory. ASCII never gets there. io/ defines it with utf8proc,
 * and the Python extension with unicodedata. */
char *kith_host_fold(const char *text);

#endif
