/* Comparing the values of labels, categories and groups. */
#ifndef KITH_SCHEMA_VALUE_KEY_H
#define KITH_SCHEMA_VALUE_KEY_H

#include <stdbool.h>

/* As kith_name_key, but it also ignores a final dot, and how a number is written, so that 1, 1.0
 * and 1e0 are one. */
char *kith_value_key(const char *text);

/* Whether the text is a number like -1.5e3, and nothing else. */
bool kith_is_decimal(const char *text);

#endif
