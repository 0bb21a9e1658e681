/* Dates and times to seconds. docs/formats.md gives the formats. */
#ifndef KITH_TABLE_INFER_DATE_FORMAT_H
#define KITH_TABLE_INFER_DATE_FORMAT_H

#include "io/source.h"

enum { KITH_USUAL_DATE_FORMATS = 22 };

/* Those that are detected. */
extern const char *const kith_date_formats[KITH_USUAL_DATE_FORMATS];

/* Whether it has directives, and only those that are known. No text fits any other. */
bool kith_date_format_is_valid(const char *format);

/* False unless the whole text fits the format, and is a day and a time that exist. */
bool kith_date_parse(kith_span text, const char *format, double *seconds);

/* In any of the usual formats. */
bool kith_is_date(kith_span text);

#endif
