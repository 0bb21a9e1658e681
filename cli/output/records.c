#include "output/records.h"

#include "report/glyph.h"

#include <math.h>

static void write_csv_text(output *out, const char *text)
{
    /* Some spreadsheets split at semicolons and tabs too. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    output_string(out, quote);
    if (kith_is_formula(text, strlen(text)))
        output_string(out, "'");
    for (const char *at = text; *at;) {
        if (*at == '"')
            output_string(out, "\"");
        if (is_tab_or_line_end(at) && !out->is_terminal) {
            output_bytes(out, at++, 1);
        } else {
            kith_glyph shown = kith_glyph_next(&at);
            output_bytes(out, shown.bytes, shown.n_bytes);
        }
    }
    output_string(out, quote);
}

/* Returns the key of the next field. */
static const char *begin_json_field(records *self)
{
    if (self->next_field == 0) {
        output_string(self->out, self->has_rows ? ",\n" : "\n");
        self->row = json_begin(self->out);
    }
    return self->names[self->next_field];
}

static void end_field(records *self)
{
    if (++self->next_field < self->n_fields) {
        output_string(self->out, self->as_json ? "" : ",");
        return;
    }
    output_string(self->out, self->as_json ? "}" : "\n");
    self->next_field = 0;
    self->has_rows = true;
}

records records_begin(output *out, bool as_json, const char *const *names, size_t n_fields)
{
    records self = {.out = out, .as_json = as_json, .n_fields = n_fields, .names = names};
    output_string(out, as_json ? "[" : "");
    for (size_t i = 0; !as_json && i < n_fields; i++)
        records_text(&self, names[i]);
    return self;
}

void records_end(records *self)
{
    output_string(self->out, self->as_json ? "\n]\n" : "");
}

void records_text(records *self, const char *text)
{
    if (self->as_json)
        json_text(&self->row, begin_json_field(self), text);
    else if (text && *text)
        write_csv_text(self->out, text);
    else if (self->n_fields == 1)
        output_string(self->out, "\"\""); /* readers skip a blank line, and would lose the row */
    end_field(self);
}

static void write_numeral(records *self, kith_numeral number)
{
    if (self->as_json)
        json_literal(&self->row, begin_json_field(self), number.text);
    else
        output_bytes(self->out, number.text, number.length);
    end_field(self);
}

void records_number(records *self, double value)
{
    if (isfinite(value))
        write_numeral(self, kith_numeral_of_double(value));
    else
        records_text(self, NULL);
}

void records_count(records *self, size_t count)
{
    write_numeral(self, kith_numeral_of_count(count));
}

void records_set(records *self, const char *const *names, const bool *flags, size_t n_names)
{
    if (self->as_json) {
        json_open(&self->row, begin_json_field(self), '[');
        for (size_t i = 0; i < n_names; i++)
            if (flags[i])
                json_text(&self->row, NULL, names[i]);
        json_close(&self->row, ']');
        end_field(self);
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
