#include "io/formats/formats.h"

/* Copies the next whole lines, and a NUL. */
static kith_status take_block(kith_lines *self, kith_error *error)
{
    kith_file_reader *reader = self->reader;
    kith_span text;
    bool is_too_long;
    KITH_TRY(kith_peek_whole_rows(reader->source, reader->block_bytes, 0, true, &text, &is_too_long,
                                  error));
    if (is_too_long)
        return kith_fail_on_line(error, reader->table, reader->n_lines + 1, KITH_WHOLE,
                                 KITH_CAUSE(0), " is longer than %d MiB, the limit",
                                 KITH_MAX_ROW_MIB);
    if (!kith_reserve(&self->block, &self->capacity, text.n_bytes + 1, 1))
        return kith_table_fail_memory(reader->table, error);
    self->at = self->block;
    self->end = kith_append(self->block, text.start, text.n_bytes);
    *self->end = '\0';
    kith_source_skip(reader->source, text.n_bytes);
    return kith_file_reader_advance(reader, error);
}

kith_status kith_lines_next(kith_lines *lines, char comment, char **out, kith_error *error)
{
    for (*out = NULL; !*out;) {
        if (lines->at == lines->end)
            KITH_TRY(take_block(lines, error));
        if (lines->at == lines->end)
            break;
        char *start = kith_skip_blanks(lines->at), *end = start + strcspn(start, "\r\n");
        lines->reader->n_lines++;
        if (!*end && end < lines->end)
            return kith_line_fail(error, lines->reader, KITH_WHOLE,
                                  "it has a NUL byte, so the file is damaged or is not text");
        lines->at = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        *out = *start && *start != comment ? start : NULL;
    }
    return KITH_OK;
}

void kith_lines_release(kith_lines *lines)
{
    free(lines->block);
}
