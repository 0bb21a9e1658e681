#include "base/fold.h"

#include "base/utf8.h"

#include <string.h>

#define SPACES " \t\r\n"

bool kith_starts_any_case(const char *text, const char *prefix)
{
    while (*prefix && kith_lower(*text++) == kith_lower(*prefix))
        prefix++;
    return !*prefix;
}

bool kith_equals_any_case(const char *a, const char *b)
{
    return kith_starts_any_case(a, b) && !a[strlen(b)];
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static char *fold_ascii(const char *text)
{
    char *key = strdup(text);
    for (char *at = key; at && *at; at++)
        *at = kith_lower(*at);
    return key;
}

char *kith_name_key(const char *text)
{
    if (!kith_utf8_is_valid(text, strlen(text)))
        return strdup(text); /* a name from the command line need not be UTF-8 */
    char *key = is_ascii(text) ? fold_ascii(text) : kith_host_fold(text);
    if (!key)
        return NULL;
    const char *start = key + strspn(key, SPACES);
    size_t length = strlen(start);
    while (length > 0 && strchr(SPACES, start[length - 1]))
        length--;
    memmove(key, start, length);
    key[length] = '\0';
    return key;
}
