#include "io/formats/lines.h"

#include "base/memory.h"
#include "io/csv/scanner.h"
#include "table/limits.h"
#include "table/place.h"

#include <stdarg.h>
#include <stdio.h>

/* Copies the next whole lines, and a NUL. */
static kith_status take_block(kith_lines *self, kith_error *error)
{
    kith_reading *reading = self->reading;
    if (!kith_job_continues(&reading->job))
        return kith_table_fail_cancelled(reading->table, error);
    kith_span text;
    bool is_too_long;
    kith_status status = kith_text_peek_rows(reading, true, &text, &is_too_long, error);
    if (status != KITH_OK)
        return status;
    if (is_too_long)
        return kith_fail(error, KITH_ERR_DATA, "%s is longer than %d MiB, the limit",
                         kith_place_on_line(reading->table, reading->n_lines + 1, KITH_WHOLE).text,
                         KITH_MAX_ROW_MIB);
    if (!kith_reserve(&self->block, &self->capacity, text.n_bytes + 1, 1))
        return kith_table_fail_memory(reading->table, error);
    self->at = self->block;
    self->end = mempcpy(self->block, text.start, text.n_bytes);
    *self->end = '\0';
    kith_source_skip(reading->source, text.n_bytes);
    kith_reading_advance(reading);
    return KITH_OK;
}

kith_status kith_lines_next(kith_lines *lines, char comment, char **out, kith_error *error)
{
    for (*out = NULL; !*out;) {
        kith_status status = lines->at < lines->end ? KITH_OK : take_block(lines, error);
        if (status != KITH_OK || lines->at == lines->end)
            return status;
        char *start = kith_skip_blanks(lines->at), *end = start + strcspn(start, "\r\n");
        lines->reading->n_lines++;
        if (!*end && end < lines->end)
            return kith_lines_fail(lines, KITH_WHOLE, error,
                                   "it has a NUL byte, so the file is damaged or is not text");
        lines->at = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        *out = *start && *start != comment ? start : NULL;
    }
    return KITH_OK;
}

void kith_lines_explain(const kith_lines *lines, size_t column, kith_error *error,
                        const char *format, ...)
{
    kith_phrase problem;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    kith_error_set(error, "%s: %s",
                   kith_place_on_line(lines->reading->table, lines->reading->n_lines, column).text,
                   problem.text);
}
