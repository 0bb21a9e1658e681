#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *text)
{
    return text ? json_string(text) : json_null();
}

void json_put(json_t *object, const char *key, json_t *value)
{
    or_exit(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void json_push(json_t *array, json_t *value)
{
    or_exit(json_array_append_new(array, value) == 0 ? array : NULL);
}

/* JSON_ENSURE_ASCII escapes every control character but DEL. */
static char *escape_deletes(const char *encoded)
{
    static const char escape[] = "\\u007F";
    char *escaped = or_exit(calloc(strlen(encoded) + 1, strlen(escape)));
    for (char *end = escaped; *encoded; encoded++)
        end = *encoded == '\x7f' ? stpcpy(end, escape) : mempcpy(end, encoded, 1);
    return escaped;
}

char *json_encode_string(const char *text)
{
    json_t *string = or_exit(json_string(text));
    char *encoded = or_exit(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    char *escaped = escape_deletes(encoded);
    free(encoded);
    json_decref(string);
    return escaped;
}

void json_write_string(output *out, const char *text)
{
    char *encoded = text ? json_encode_string(text) : NULL;
    output_string(out, encoded ? encoded : "null");
    free(encoded);
}

/* Jansson's own walk would write 0.9717 as 0.97170000000000001. */
static void write_value(output *out, json_t *value)
{
    if (json_is_object(value)) {
        output_string(out, "{");
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            output_string(out, at == json_object_iter(value) ? "" : ", ");
            json_write_string(out, json_object_iter_key(at));
            output_string(out, ": ");
            write_value(out, json_object_iter_value(at));
        }
        output_string(out, "}");
    } else if (json_is_array(value)) {
        output_string(out, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            output_string(out, i > 0 ? ", " : "");
            write_value(out, json_array_get(value, i));
        }
        output_string(out, "]");
    } else if (json_is_number(value)) {
        output_numeral(out, numeral_of_double(json_number_value(value)));
    } else if (json_is_boolean(value)) {
        output_string(out, json_is_true(value) ? "true" : "false");
    } else {
        json_write_string(out, json_string_value(value));
    }
}

void json_write(output *out, json_t *value)
{
    write_value(out, or_exit(value));
    output_string(out, "\n");
    json_decref(value);
}
