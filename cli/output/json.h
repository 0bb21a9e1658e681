/* JSON output. Jansson builds the values and encodes the strings. */
#ifndef KITH_CLI_JSON_H
#define KITH_CLI_JSON_H

#include "output.h"

#include <jansson.h>

/* A count, or a real that is null where it is not finite. */
json_t *json_count(size_t count);
json_t *json_number(double value);

/* Null for NULL. */
json_t *json_text(const char *text);

/* Both take over `value`. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* Writes `value` on one line, and releases it. */
void json_write(output *out, json_t *value);

/* NULL is written as null. */
void json_write_string(output *out, const char *text);

/* `text` in quotes, with all control characters escaped. The caller frees it. */
char *json_encode_string(const char *text);

#endif
