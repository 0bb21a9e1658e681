#include "output/json.h"

#include "base/utf8.h"

#include <math.h>

static void write_escape(output *out, uint32_t code)
{
    static const char named[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *found = code < 0x80 ? strchr(named, (int)code) : NULL;
    if (found)
        output_format(out, "\\%c", letters[found - named]);
    else if (code < 0x10000)
        output_format(out, "\\u%04X", code);
    else /* as a pair of UTF-16's surrogates */
        output_format(out, "\\u%04X\\u%04X", 0xd800 | (code - 0x10000) >> 10,
                      0xdc00 | (code & 0x3ff));
}

static bool needs_no_escape(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

static void write_string(output *out, const char *text)
{
    output_string(out, "\"");
    for (const char *end = text + strlen(text); text < end;) {
        size_t n_bytes = 0;
        while (needs_no_escape(text[n_bytes]))
            n_bytes++;
        output_bytes(out, text, n_bytes);
        if (n_bytes == 0) {
            uint32_t code;
            n_bytes = kith_utf8_decode(text, (size_t)(end - text), &code);
            write_escape(out, n_bytes ? code : 0xfffd);
        }
        text += n_bytes ? n_bytes : 1;
    }
    output_string(out, "\"");
}

/* What stands before a value. */
static void begin_value(json_writer *json, const char *key)
{
    if (json->needs_comma)
        output_string(json->out, ", ");
    if (key) {
        write_string(json->out, key);
        output_string(json->out, ": ");
    }
    json->needs_comma = true;
}

void json_literal(json_writer *json, const char *key, const char *literal)
{
    begin_value(json, key);
    output_string(json->out, literal);
}

json_writer json_begin(output *out)
{
    output_string(out, "{");
    return (json_writer){.out = out};
}

void json_open(json_writer *json, const char *key, char bracket)
{
    json_literal(json, key, (char[]){bracket, '\0'});
    json->needs_comma = false;
}

void json_close(json_writer *json, char bracket)
{
    output_bytes(json->out, &bracket, 1);
    json->needs_comma = true;
}

void json_end(json_writer *json)
{
    output_string(json->out, "}\n");
}

void json_text(json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_string(json->out, text);
    else
        output_string(json->out, "null");
}

void json_number(json_writer *json, const char *key, double value)
{
    json_literal(json, key, isfinite(value) ? kith_numeral_of_double(value).text : "null");
}

void json_count(json_writer *json, const char *key, size_t count)
{
    json_literal(json, key, kith_numeral_of_count(count).text);
}

void json_flag(json_writer *json, const char *key, bool flag)
{
    json_literal(json, key, flag ? "true" : "false");
}
