#include "io/formats/lines.h"

#include "base/memory.h"
#include "io/csv/scanner.h"
#include "table/place.h"

#include <stdarg.h>
#include <stdio.h>

/* Copies the next whole lines, and a NUL. */
static kith_status take_block(kith_lines *self, kith_error *error)
{
    kith_file_reader *reader = self->reader;
    if (!kith_job_continues(&reader->job))
        return kith_table_fail_cancelled(reader->table, error);
    kith_span text;
    bool is_too_long;
    kith_status status = kith_peek_whole_rows(reader->source, reader->block_bytes, 0, true, &text,
                                              &is_too_long, error);
    if (status != KITH_OK)
        return status;
    if (is_too_long)
        return kith_fail(error, KITH_ERR_DATA, "%s is longer than %d MiB, the limit",
                         kith_place_on_line(reader->table, reader->n_lines + 1, KITH_WHOLE).text,
                         KITH_MAX_ROW_MIB);
    if (!kith_reserve(&self->block, &self->capacity, text.n_bytes + 1, 1))
        return kith_table_fail_memory(reader->table, error);
    self->at = self->block;
    self->end = mempcpy(self->block, text.start, text.n_bytes);
    *self->end = '\0';
    kith_source_skip(reader->source, text.n_bytes);
    kith_file_reader_advance(reader);
    return KITH_OK;
}

kith_status kith_lines_next(kith_lines *lines, char comment, char **out, kith_error *error)
{
    for (*out = NULL; !*out;) {
        kith_status status = lines->at < lines->end ? KITH_OK : take_block(lines, error);
        if (status != KITH_OK || lines->at == lines->end)
            return status;
        char *start = kith_skip_blanks(lines->at), *end = start + strcspn(start, "\r\n");
        lines->reader->n_lines++;
        if (!*end && end < lines->end)
            return kith_lines_fail(lines, KITH_WHOLE, error,
                                   "it has a NUL byte, so the file is damaged or is not text");
        lines->at = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        *out = *start && *start != comment ? start : NULL;
    }
    return KITH_OK;
}

void kith_lines_explain(const kith_lines *lines, size_t column, kith_error *error, kith_cause cause,
                        const char *format, ...)
{
    kith_phrase problem;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    cause.column = column == KITH_WHOLE ? 0 : column + 1;
    kith_error_set(error, cause, "%s: %s",
                   kith_place_on_line(lines->reader->table, lines->reader->n_lines, column).text,
                   problem.text);
}
