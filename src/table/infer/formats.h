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

/* Moves past a mark that may group thousands, and returns it; NULL if there is none. */
const char *kith_skip_separator(kith_span *text);

enum { KITH_UNIT_BYTES = 32 };

/* A number as it is written in accounts and catalogues: -$5, (12.50), 7-, 2650 CC or 5%. */
typedef struct {
    kith_span digits; /* with their marks, for kith_formatted_number_parse */
    bool is_negative;
    char unit[KITH_UNIT_BYTES]; /* all that stands around the number, but its sign; may be "" */
} kith_quantity;

/* False if the text is none. A unit may follow the number, but only a currency may lead, as other
 * letters there make a code, such as V10. */
bool kith_quantity_split(kith_span text, kith_quantity *out);

/* As kith_formatted_number_parse, for a quantity that has no unit or this one, which may be NULL.
 */
kith_formatted_number kith_quantity_parse(kith_span text, char decimal, const char *unit);

/* Whether two spellings are of one unit, as "Kg" and "kgs" are. */
bool kith_units_agree(const char *a, const char *b);

bool kith_is_currency(kith_span text);

/* Whether amounts that start with it have a decimal point, so that $1,234 is not in doubt. */
bool kith_currency_has_point(const char *currency);

enum { KITH_USUAL_DATE_FORMATS = 47 };

/* Those that are detected. */
extern const char *const kith_date_formats[KITH_USUAL_DATE_FORMATS];

/* Whether it has directives, and only those that are known. No text fits any other. */
bool kith_date_format_is_valid(const char *format);

/* False unless the whole text fits the format, and is a day and a time that exist. In a format with
 * a day, - and / stand for each other. */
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
