#include "base/fold.h"
#include "io/xlsx/xlsx.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

kith_shown_as kith_builtin_format_kind(unsigned long id)
{
    /* From 27 to 36 and from 50 they are East Asian, and from 71 Thai. */
    if (id == 46 || id == 79)
        return KITH_SHOWN_AS_DURATION;
    if ((id >= 18 && id <= 21) || id == 45 || id == 47)
        return KITH_SHOWN_AS_TIME;
    bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ||
                   (id >= 71 && id <= 81);
    return is_date ? KITH_SHOWN_AS_DATE : KITH_SHOWN_AS_NUMBER;
}

kith_shown_as kith_custom_format_kind(const char *format)
{
    bool has_day = false, has_time = false, has_m = false; /* which is a month or a minute */
    for (const char *p = format; *p && *p != ';'; p += *p != '\0') {
        if (*p == '[' && p[1] != ']' && p[1 + strspn(p + 1, "hmsHMS")] == ']')
            return KITH_SHOWN_AS_DURATION;
        /* In a time, zeros only show the fraction of a second. Elsewhere letters are a unit. */
        bool is_fraction = has_time && *p == '0' && strchr(".,0", p[-1]);
        if (strchr("0#?", *p) && !is_fraction)
            return KITH_SHOWN_AS_NUMBER;
        has_day |= strchr("ydYD", *p) != NULL;
        has_time |= strchr("hsHS", *p) != NULL;
        has_m |= strchr("mM", *p) != NULL;
        /* Literal text; a colour, a condition or a locale; an escaped or padding character. */
        if (*p == '"' || *p == '[')
            p += 1 + strcspn(p + 1, *p == '"' ? "\"" : "]");
        else if (strchr("\\_*", *p))
            p++;
    }
    return has_time && !has_day ? KITH_SHOWN_AS_TIME
           : has_day || has_m   ? KITH_SHOWN_AS_DATE
                                : KITH_SHOWN_AS_NUMBER;
}

bool kith_serial_date_spell(double days, kith_shown_as kind, bool counts_from_1904,
                            char out[KITH_CELL_BYTES])
{
    enum { DAY_MS = 86400000, DAYS_TO_1970 = 25569, DAYS_TO_1904 = 1462, MAX_DAYS = 3000000 };
    if (!(fabs(days) < MAX_DAYS))
        return false;
    long long ms = llround(days * DAY_MS), day = ms / DAY_MS - (ms % DAY_MS < 0);
    ms -= day * DAY_MS;
    bool has_date = day != 0 || (counts_from_1904 && kind == KITH_SHOWN_AS_DATE);
    /* Day 60 is 29 February 1900, which never was. Excel has no earlier days than 1; others count
     * those back from 30 December 1899. */
    day += counts_from_1904 ? DAYS_TO_1904 : day > 0 && day < 60;
    struct tm moment;
    gmtime_r(&(time_t){(day - DAYS_TO_1970) * (DAY_MS / 1000) + ms / 1000}, &moment);
    if (moment.tm_year + 1900 < 1000 || moment.tm_year + 1900 > 9999)
        return false;
    const char *format = !has_date ? "%T" : ms > 0 ? "%F %T" : "%F";
    size_t length = strftime(out, KITH_CELL_BYTES, format, &moment);
    if (ms % 1000 > 0)
        (void)snprintf(out + length, KITH_CELL_BYTES - length, ".%03lld", ms % 1000);
    return true;
}
