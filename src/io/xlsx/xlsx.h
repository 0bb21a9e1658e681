/* An xlsx workbook (ECMA-376) is a zip archive of XML parts. One sheet of it becomes CSV, with a
 * line for each row, so that titles, headers, gaps and types are judged as in any other table. */
#ifndef KITH_IO_XLSX_XLSX_H
#define KITH_IO_XLSX_XLSX_H

#include "base/bytes.h"
#include "io/reader.h"

/* ---- xml.c ---- */

/* The start or the end of an element. Names have lost their namespace prefixes. */
typedef struct {
    const char *name, *parent;
    const char **attributes; /* at the start; NULL at the end */
    kith_span text;          /* at the end: since the tag before, and followed by a NUL */
} kith_tag;

typedef kith_status kith_tag_fn(void *context, const kith_tag *tag, kith_error *error);

/* Calls `visit` for each tag in a part of the workbook. */
kith_status kith_xml_read(kith_source *zip, const char *part, kith_tag_fn *visit, void *context,
                          kith_error *error);

/* "" if the tag has none of that name. */
const char *kith_tag_attribute(const kith_tag *tag, const char *name);

static inline bool kith_tag_starts(const kith_tag *tag, const char *name)
{
    return tag->attributes && strcmp(tag->name, name) == 0;
}

static inline bool kith_tag_ends(const kith_tag *tag, const char *name)
{
    return !tag->attributes && strcmp(tag->name, name) == 0;
}

/* Adds the text, if the tag ends a run of a string. */
void kith_tag_add_run(const kith_tag *tag, kith_writer *string);

/* ---- dates.c: a date is a number of days, and only its cell's format shows that it is one ---- */

typedef enum {
    KITH_SHOWN_AS_NUMBER,
    KITH_SHOWN_AS_DATE,
    KITH_SHOWN_AS_TIME,
    KITH_SHOWN_AS_DURATION,
} kith_shown_as;

kith_shown_as kith_builtin_format_kind(unsigned long id);
kith_shown_as kith_custom_format_kind(const char *format);

/* Writes it as in ISO 8601, to the millisecond. False if it lies outside the calendar. */
bool kith_serial_date_spell(double days, kith_shown_as kind, bool counts_from_1904,
                            char out[KITH_CELL_BYTES]);

/* ---- workbook.c ---- */

/* Strings by their number. Zeroed, it is empty. */
typedef struct {
    kith_writer text; /* each ends with a NUL; the last may still be growing */
    size_t *ends, n_strings, capacity;
} kith_string_list;

static inline const char *kith_string_list_get(const kith_string_list *list, size_t i)
{
    return (const char *)list->text.bytes + (i > 0 ? list->ends[i - 1] : 0);
}

/* What the cells of a sheet refer to. */
typedef struct {
    bool counts_from_1904;
    bool asks_to_recalculate;
    kith_string_list shared_strings;
    kith_writer styles; /* a kith_shown_as for each, in a byte */
} kith_workbook;

/* ---- sheet.c ---- */

/* Puts the sheet, as CSV, in place of the reader's source, and sets the options to read that. */
kith_status kith_sheet_convert(kith_file_reader *reader, const kith_workbook *workbook,
                               const char *part, kith_error *error);

#endif
