/* Numbers and dates as people write them. docs/formats.md gives the formats. */
#ifndef KITH_TABLE_INFER_FORMATS_H
#define KITH_TABLE_INFER_FORMATS_H

#include "base/span.h"

typedef struct {
    bool is_number, has_thousands, has_fraction;
    double value;
} kith_formatted_number;

/* Reads the whole text, given its decimal mark: 1,234.5, 1.234,5, 1 234, or with a typographic
 * minus. */
kith_formatted_number kith_formatted_number_parse(kith_span text, char decimal);

enum { KITH_USUAL_DATE_FORMATS = 22 };

/* Those that are detected. */
extern const char *const kith_date_formats[KITH_USUAL_DATE_FORMATS];

/* Whether it has directives, and only those that are known. No text fits any other. */
bool kith_date_format_is_valid(const char *format);

/* False unless the whole text fits the format, and is a day and a time that exist. */
bool kith_date_parse(kith_span text, const char *format, double *seconds);

/* In any of the usual formats. */
bool kith_is_date(kith_span text);

/* What kith_date_spell writes fits this, as a time may follow any date. */
#define KITH_ISO_DATE_FORMAT "%Y-%m-%d"

enum { KITH_DATE_BYTES = sizeof "2020-03-04T09:30:00.123456" };

/* Whether its year has four digits. */
bool kith_date_can_spell(double seconds);

/* ISO 8601, to the microsecond; midnight has no time. The result points into `buffer`. */
kith_span kith_date_spell(double seconds, char buffer[KITH_DATE_BYTES]);

#endif
