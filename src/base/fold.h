/* Comparing text regardless of case and Unicode form. */
#ifndef KITH_BASE_FOLD_H
#define KITH_BASE_FOLD_H

/* The text by which names are compared: it ignores case, Unicode form and surrounding spaces. The
 * caller frees it. NULL if there is no memory. */
char *kith_name_key(const char *text);

/* The one function that the library takes from its host: Unicode's NFKC_Casefold of valid UTF-8,
 * for free(), or NULL if there is no memory. ASCII never gets there. io/ defines it with utf8proc,
 * and the Python extension with unicodedata. */
char *kith_host_fold(const char *text);

#endif
