/* JSON, written as it comes: in ASCII, and on one line.
 *
 * `key` names a member of the object that is open. It is NULL in an array, and at the top. */
#ifndef KITH_CLI_OUTPUT_JSON_H
#define KITH_CLI_OUTPUT_JSON_H

#include "output/output.h"

typedef struct {
    output *out;
    bool needs_comma;
} json_writer;

/* The object at the top, which ends the line. */
json_writer json_begin(output *out);
void json_end(json_writer *json);

/* An object with '{' and '}', or an array with '[' and ']'. */
void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);

/* NULL text is null, and so is a number that is not finite. */
void json_text(json_writer *json, const char *key, const char *text);
void json_number(json_writer *json, const char *key, double value);
void json_count(json_writer *json, const char *key, size_t count);
void json_flag(json_writer *json, const char *key, bool flag);
void json_literal(json_writer *json, const char *key, const char *literal); /* as it is */

#endif
