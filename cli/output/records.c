#include "records.h"

#include "json.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A signed number, such as the class -1, is no formula. */
static bool would_run_in_spreadsheet(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text == '=' || *text == '@')
        return true;
    if (*text != '+' && *text != '-')
        return false;
    char *end;
    (void)strtod(text, &end);
    return *end != '\0' || text[strspn(text, "+-.0123456789eE")] != '\0';
}

/* Tabs and line ends are data, and harmless on their way to a terminal through a pipe. Other
 * control characters are not, so they are escaped wherever the output goes. */
static bool is_layout(const char *at)
{
    return *at == '\t' || *at == '\n' || (at[0] == '\r' && at[1] == '\n');
}

static void write_csv_text(output *out, const char *text)
{
    /* Some spreadsheets split at semicolons and tabs too. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    output_string(out, quote);
    if (would_run_in_spreadsheet(text))
        output_string(out, "'");
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        if (*at == '"')
            output_string(out, "\"");
        if (is_layout(at) && !out->is_terminal) {
            output_bytes(out, at++, 1);
        } else {
            glyph shown = text_next_glyph(&at, end);
            output_bytes(out, shown.bytes, shown.n_bytes);
        }
    }
    output_string(out, quote);
}

static void begin_field(records *self)
{
    if (!self->as_json)
        return;
    if (self->next_field == 0)
        output_string(self->out, self->has_rows ? ",\n{" : "\n{");
    output_string(self->out, self->json_keys[self->next_field]);
    output_string(self->out, ": ");
}

static void end_field(records *self)
{
    if (++self->next_field < self->n_fields) {
        output_string(self->out, self->as_json ? ", " : ",");
        return;
    }
    output_string(self->out, self->as_json ? "}" : "\n");
    self->next_field = 0;
    self->has_rows = true;
}

records records_begin(output *out, bool as_json, const char *const *names, size_t n_fields)
{
    records self = {.out = out, .as_json = as_json, .n_fields = n_fields};
    if (!as_json) {
        for (size_t i = 0; i < n_fields; i++)
            records_text(&self, names[i]);
        return self;
    }
    self.json_keys = or_exit(calloc(n_fields, sizeof *self.json_keys));
    for (size_t i = 0; i < n_fields; i++)
        self.json_keys[i] = json_encode_string(names[i]);
    output_string(out, "[");
    return self;
}

void records_end(records *self)
{
    if (!self->as_json)
        return;
    output_string(self->out, "\n]\n");
    for (size_t i = 0; i < self->n_fields; i++)
        free(self->json_keys[i]);
    free(self->json_keys);
}

void records_text(records *self, const char *text)
{
    begin_field(self);
    if (self->as_json)
        json_write_string(self->out, text);
    else if (text && *text)
        write_csv_text(self->out, text);
    else if (self->n_fields == 1)
        output_string(self->out, "\"\""); /* readers skip a blank line, and would lose the row */
    end_field(self);
}

static void write_numeral(records *self, numeral number)
{
    begin_field(self);
    output_numeral(self->out, number);
    end_field(self);
}

void records_number(records *self, double value)
{
    if (isfinite(value))
        write_numeral(self, numeral_of_double(value));
    else
        records_text(self, NULL);
}

void records_count(records *self, size_t count)
{
    write_numeral(self, numeral_of_count(count));
}

static void write_json_set(records *self, const char *const *names, const bool *flags,
                           size_t n_names)
{
    begin_field(self);
    output_string(self->out, "[");
    for (size_t i = 0, n_written = 0; i < n_names; i++)
        if (flags[i]) {
            output_string(self->out, n_written++ ? ", " : "");
            json_write_string(self->out, names[i]);
        }
    output_string(self->out, "]");
    end_field(self);
}

void records_set(records *self, const char *const *names, const bool *flags, size_t n_names)
{
    if (self->as_json) {
        write_json_set(self, names, flags, n_names);
        return;
    }
    size_t n_bytes = 1;
    for (size_t i = 0; i < n_names; i++)
        n_bytes += flags[i] ? strlen(names[i]) + 1 : 0;
    char *cell = or_exit(calloc(n_bytes, 1)), *end = cell;
    for (size_t i = 0; i < n_names; i++)
        if (flags[i])
            end = stpcpy(stpcpy(end, end > cell ? "|" : ""), names[i]);
    records_text(self, cell);
    free(cell);
}
