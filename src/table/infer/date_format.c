/* Not strptime, which follows the host's locale, takes 31 February, lets %Y have two digits, and
 * knows no fractions of a second. */
#include "table/infer/formats.h"

#include "base/number.h"
#include "table/infer/text.h"

#include <math.h>

enum { DAY_SECONDS = 86400, EPOCH_YEAR = 1970, FIRST_SHORT_YEAR = 1969 /* as in POSIX */ };

const char *const kith_date_formats[KITH_USUAL_DATE_FORMATS] = {"%Y-%m-%d",
                                                                "%Y.%m.%d",
                                                                "%d/%m/%Y",
                                                                "%m/%d/%Y",
                                                                "%d.%m.%Y",
                                                                "%d/%m/%y",
                                                                "%m/%d/%y",
                                                                "%y/%m/%d",
                                                                "%d.%m.%y",
                                                                "%d %b %Y",
                                                                "%d-%b-%Y",
                                                                "%d-%b-%y",
                                                                "%d %b %y",
                                                                "%d%b%Y",
                                                                "%d%b%Y:%X",
                                                                "%d/%b/%Y:%X",
                                                                "%d %b, %Y",
                                                                "%b-%d-%Y",
                                                                "%Y-%b-%d",
                                                                "%Y年%m月%d日",
                                                                "%Y. %m. %d.",
                                                                "%Y:%m:%d %X",
                                                                "%Y-%m-%d_%H-%M-%S",
                                                                "%Y%m%d %X",
                                                                "%b %d %Y",
                                                                "%b %d, %Y",
                                                                "%a, %d %b %Y",
                                                                "%a, %b %d, %Y",
                                                                "%a %b %d %X %Y",
                                                                "%b %Y",
                                                                "%b-%Y",
                                                                "%Y-%m",
                                                                "%YM%m",
                                                                "%YQ%q",
                                                                "%Y-Q%q",
                                                                "%Y Q%q",
                                                                "Q%q %Y",
                                                                "%Y-W%V",
                                                                "%YW%V",
                                                                "%Y%m%dT%H%M%S",
                                                                "%Y%m%dT%H%M%S%z",
                                                                "%Y%m%dT%H%M%S.%f",
                                                                "%Y%m%dT%H%M%S.%f%z",
                                                                "%Y%m%dT%H%M",
                                                                "%Y%m%d %H%M%S",
                                                                "%X",
                                                                "%H.%M.%S"};

/* A text, and what has been read of it. */
typedef struct {
    const char *at, *end;
    int year, month, day, week, hour, minute, second, zone_minutes;
    double fraction;
    char half; /* 'a' or 'p' on a 12-hour clock */
    bool has_time;
} date_scanner;

static bool take(date_scanner *self, char c)
{
    bool is_next = self->at < self->end && kith_lower(*self->at) == kith_lower(c);
    self->at += is_next;
    return is_next;
}

static bool take_word(date_scanner *self, const char *word, size_t length)
{
    const char *start = self->at;
    for (size_t i = 0; i < length; i++)
        if (!take(self, word[i])) {
            self->at = start;
            return false;
        }
    return true;
}

static bool take_spaces(date_scanner *self)
{
    const char *start = self->at;
    while (take(self, ' ') || take_word(self, "\u202f", strlen("\u202f")))
        continue;
    return self->at > start;
}

static bool take_digits(date_scanner *self, int min_digits, int max_digits, int *out)
{
    int n = *out = 0;
    for (; n < max_digits && self->at < self->end && kith_digit(*self->at) < 10; n++)
        *out = *out * 10 + (int)kith_digit(*self->at++);
    return n >= min_digits;
}

/* In English, in full or as three letters. Gives its place from 1. */
static bool take_name(date_scanner *self, const char *const *names, int *out)
{
    for (*out = 1; *names; names++, ++*out)
        if (take_word(self, *names, strlen(*names)) || take_word(self, *names, 3))
            return true;
    return false;
}

static bool take_fraction(date_scanner *self)
{
    double digits = 0, scale = 1;
    for (; self->at < self->end && kith_digit(*self->at) < 10; self->at++)
        if (scale < 1e15) {
            digits = digits * 10 + kith_digit(*self->at);
            scale *= 10;
        }
    self->fraction = digits / scale;
    return scale > 1;
}

static bool take_half(date_scanner *self)
{
    self->half = take_word(self, "am", 2) ? 'a' : take_word(self, "pm", 2) ? 'p' : '\0';
    return self->half;
}

static bool take_zone(date_scanner *self)
{
    /* Those of RFC 5322, and Central Europe's. */
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"est", -5}, {"edt", -4}, {"cst", -6}, {"cdt", -5}, {"mst", -7},
                 {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"cet", 1},  {"cest", 2}};
    for (size_t i = 0; i < sizeof zones / sizeof *zones; i++)
        if (take_word(self, zones[i].name, strlen(zones[i].name))) {
            self->zone_minutes = 60 * zones[i].hours;
            return true;
        }
    bool is_named = take(self, 'z') || take_word(self, "utc", 3) || take_word(self, "gmt", 3);
    int sign = take(self, '+') ? 1 : -take(self, '-'), hours, minutes = 0;
    if (sign == 0)
        return is_named;
    if (!take_digits(self, 2, 2, &hours))
        return false;
    if ((take(self, ':') || (self->at < self->end && kith_digit(*self->at) < 10)) &&
        !take_digits(self, 2, 2, &minutes))
        return false;
    self->zone_minutes = sign * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

/* 9:30, and optionally seconds, their fraction, AM or PM, and a zone that ends the text. */
static bool take_time(date_scanner *self)
{
    if (!take_digits(self, 1, 2, &self->hour) || !take(self, ':') ||
        !take_digits(self, 2, 2, &self->minute))
        return false;
    if (take(self, ':') && (!take_digits(self, 2, 2, &self->second) ||
                            ((take(self, '.') || take(self, ',')) && !take_fraction(self))))
        return false;
    date_scanner rest = *self;
    take_spaces(&rest);
    if (take_half(&rest))
        *self = rest;
    take_spaces(&rest);
    if (take_zone(&rest))
        *self = rest;
    return true;
}

static bool take_directive(date_scanner *self, char directive)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    self->has_time |= directive == 'H' || directive == 'I' || directive == 'X';
    switch (directive) {
    case 'Y':
        return take_digits(self, 4, 4, &self->year);
    case 'y':
        if (!take_digits(self, 2, 2, &self->year))
            return false;
        self->year += self->year >= FIRST_SHORT_YEAR % 100 ? 1900 : 2000;
        return true;
    case 'm':
        return take_digits(self, 1, 2, &self->month);
    case 'q':
        if (!take_digits(self, 1, 1, &self->month))
            return false;
        self->month = 3 * self->month - 2;
        return true;
    case 'V':
        return take_digits(self, 1, 2, &self->week) && self->week >= 1 && self->week <= 53;
    case 'b':
    case 'B':
        return take_name(self, months, &self->month);
    case 'a':
    case 'A':
        return take_name(self, weekdays, &(int){0});
    case 'd':
        return take_digits(self, 1, 2, &self->day);
    case 'H':
    case 'I':
        return take_digits(self, 1, 2, &self->hour);
    case 'M':
        return take_digits(self, 2, 2, &self->minute);
    case 'S':
        return take_digits(self, 2, 2, &self->second);
    case 'f':
        return take_fraction(self);
    case 'p':
        return take_half(self);
    case 'z':
        return take_zone(self);
    case 'X':
        return take_time(self);
    default:
        return directive == '%' && take(self, '%');
    }
}

bool kith_date_format_is_valid(const char *format)
{
    const char *p = strchr(format, '%');
    if (!p || (strstr(format, "%I") && !strstr(format, "%p")))
        return false;
    for (; p; p = strchr(p + 2, '%'))
        if (!p[1] || !strchr("YymqVbBaAdHIMSfpzX%", p[1]))
            return false;
    return true;
}

/* In the Gregorian calendar, from 1 March 400 BC: a year that starts in March ends with its leap
 * day, and its months' lengths repeat every 5, which make 153 days. */
static int64_t count_days(int year, int month, int day)
{
    int64_t years = year + 400 - (month < 3), months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
}

static bool count_seconds(const date_scanner *self, double *out)
{
    int64_t days = count_days(self->year, self->month, self->day);
    int64_t next_month = count_days(self->year + self->month / 12, self->month % 12 + 1, 1);
    int64_t day = days - count_days(EPOCH_YEAR, 1, 1);
    /* ISO 8601's first week has the year's first Thursday, and day 0 was a Thursday. */
    if (self->week)
        day += (7 - day % 7) % 7 - 3 + 7 * (int64_t)(self->week - 1);
    int hour = self->half ? self->hour % 12 + 12 * (self->half == 'p') : self->hour;
    int seconds = (hour * 60 + self->minute) * 60 + self->second;
    *out = (double)(day * DAY_SECONDS + seconds - self->zone_minutes * 60) + self->fraction;
    return self->month >= 1 && self->month <= 12 && self->day >= 1 && days < next_month &&
           (!self->half || (self->hour >= 1 && self->hour <= 12)) && self->minute < 60 &&
           self->second <= 60 && seconds <= DAY_SECONDS;
}

/* A spreadsheet rewrites only the dates that it understands, and so leaves 03-01-2019 beside
 * 3/13/2019. */
static bool take_literal(date_scanner *self, char c, const char *format)
{
    return take(self, c) ||
           ((c == '-' || c == '/') && take(self, c == '-' ? '/' : '-') && strstr(format, "%d"));
}

/* What prose adds to a field before a space or a comma: "Sept. 1st, 2024". */
static void skip_ending(date_scanner *self, char directive)
{
    if (directive == 'd')
        (void)(take_word(self, "st", 2) || take_word(self, "nd", 2) || take_word(self, "rd", 2) ||
               take_word(self, "th", 2));
    if (directive == 'b' && self->month == 9)
        take(self, 't');
    if (directive == 'b')
        take(self, '.');
}

bool kith_date_parse(kith_span text, const char *format, double *seconds)
{
    text = kith_span_trim(text);
    date_scanner self = {text.start, text.start + text.n_bytes, EPOCH_YEAR, .month = 1, .day = 1};
    for (const char *p = format; *p; p++) {
        bool fits = *p == '%'   ? take_directive(&self, *++p)
                    : *p == ' ' ? take_spaces(&self)
                                : take_literal(&self, *p, format);
        if (!fits)
            return false;
        if (p > format && p[-1] == '%' && (p[1] == ' ' || p[1] == ','))
            skip_ending(&self, *p);
    }
    if (self.at < self.end && !self.has_time) {
        take(&self, ',');
        if (!(take(&self, 't') || take_spaces(&self)) || !take_time(&self))
            return false;
    }
    return self.at == self.end && count_seconds(&self, seconds);
}

bool kith_is_date(kith_span text)
{
    double seconds;
    for (size_t i = 0; i < KITH_USUAL_DATE_FORMATS; i++)
        if (kith_date_parse(text, kith_date_formats[i], &seconds))
            return true;
    return false;
}

bool kith_date_can_spell(double seconds)
{
    int64_t epoch = count_days(EPOCH_YEAR, 1, 1);
    return seconds >= (double)((count_days(0, 1, 1) - epoch) * DAY_SECONDS) &&
           seconds < (double)((count_days(10000, 1, 1) - epoch) * DAY_SECONDS);
}

static char *put_field(char *out, int64_t value, int n_digits, char separator)
{
    for (int i = n_digits; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    out[n_digits] = separator;
    return out + n_digits + 1;
}

kith_span kith_date_spell(double seconds, char buffer[KITH_DATE_BYTES])
{
    enum { MILLION = 1000000 };
    int64_t microseconds = llround((seconds - floor(seconds)) * MILLION);
    const int64_t whole = (int64_t)floor(seconds) + microseconds / MILLION +
                          count_days(EPOCH_YEAR, 1, 1) * DAY_SECONDS;
    const int64_t days = whole / DAY_SECONDS, time = whole % DAY_SECONDS;
    microseconds %= MILLION;
    /* 400 years have 146,097 days. This guess is never too early. */
    int year = (int)(days * 400 / 146097) - 398, month = 12;
    while (count_days(year, 1, 1) > days)
        year--;
    while (count_days(year, month, 1) > days)
        month--;

    char *out = put_field(buffer, year, 4, '-');
    out = put_field(out, month, 2, '-');
    out = put_field(out, days - count_days(year, month, 0), 2, 'T');
    if (time > 0 || microseconds > 0) {
        out = put_field(out, time / 3600, 2, ':');
        out = put_field(out, time / 60 % 60, 2, ':');
        out = put_field(out, time % 60, 2, '.');
    }
    if (microseconds > 0)
        out = microseconds % 1000 ? put_field(out, microseconds, 6, '\0')
                                  : put_field(out, microseconds / 1000, 3, '\0');
    return (kith_span){buffer, (size_t)(out - 1 - buffer)};
}
