/* Rows of results, written as they come: CSV, or a JSON array with one object a line. */
#ifndef KITH_CLI_OUTPUT_RECORDS_H
#define KITH_CLI_OUTPUT_RECORDS_H

#include "output/json.h"

typedef struct {
    output *out;
    bool as_json;
    size_t n_fields;
    const char *const *names; /* borrowed */
    json_writer row;
    size_t next_field;
    bool has_rows;
} records;

records records_begin(output *out, bool as_json, const char *const *names, size_t n_fields);
void records_end(records *self);

/* Each writes the next field; a row ends with its last. NULL and NaN are an empty cell, or null. */
void records_text(records *self, const char *text);
void records_number(records *self, double value);
void records_count(records *self, size_t count);

/* The names whose flags are set: an array in JSON, and in CSV one cell with | between them. */
void records_set(records *self, const char *const *names, const bool *flags, size_t n_names);

/* Tabs and line ends are data, and harmless on their way to a terminal through a pipe. Other
 * control characters are not, so they are escaped wherever the output goes. */
static inline bool is_tab_or_line_end(const char *at)
{
    return *at == '\t' || *at == '\n' || (at[0] == '\r' && at[1] == '\n');
}

#endif
