#include "schema/names.h"

#include <string.h>

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Letters beyond ASCII count as lower case. */
static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (c & 0x80);
}

/* Whether a word goes on from at[-1] to at[0]. Capitals start one in "userId" and "IDNumber". */
static bool continues_word(const char *at)
{
    if (is_lower(at[0]))
        return is_lower(at[-1]) || is_upper(at[-1]);
    return is_upper(at[0]) && is_upper(at[-1]) && !is_lower(at[1]);
}

static bool starts_word(const char *name, const char *at)
{
    return (is_lower(*at) || is_upper(*at)) && (at == name || !continues_word(at));
}

bool kith_name_has_word(const char *name, const char *word)
{
    for (const char *at = name; at && *at; at++) {
        size_t n = 0;
        while (word[n] && (at[n] | 0x20) == word[n] && (n == 0 || continues_word(at + n)))
            n++;
        if (!word[n] && starts_word(name, at) && !continues_word(at + n))
            return true;
    }
    return false;
}

/* `words` ends with NULL. */
static bool has_any_word(const char *name, const char *const *words)
{
    while (*words && !kith_name_has_word(name, *words))
        words++;
    return *words;
}

static const char *find_last_word(const char *name)
{
    const char *last = name;
    for (const char *at = name; at && *at; at++)
        if (starts_word(name, at))
            last = at;
    return last;
}

static size_t count_words(const char *name)
{
    size_t n_words = 0;
    for (const char *at = name; at && *at; at++)
        n_words += starts_word(name, at);
    return n_words;
}

/* One of `words`, alone or with one of `qualifiers`. */
static bool is_only(const char *name, const char *const *words, const char *const *qualifiers)
{
    const size_t n_words = count_words(name);
    return has_any_word(name, words) &&
           (n_words == 1 || (n_words == 2 && has_any_word(name, qualifiers)));
}

bool kith_name_is_id(const char *name)
{
    /* The ending alone would also take "acid", "humid" and "paid". */
    static const char *const compounds[] = {
        "accountid",  "caseid",        "clientid",    "custid",    "customerid", "empid",
        "employeeid", "guid",          "itemid",      "memberid",  "movieid",    "objectid",
        "objid",      "orderid",       "passengerid", "patientid", "personid",   "productid",
        "recordid",   "rowid",         "sampleid",    "sessionid", "storeid",    "studentid",
        "subjectid",  "transactionid", "uid",         "userid",    "uuid",       NULL};
    return kith_name_has_word(name, "id") || has_any_word(find_last_word(name), compounds);
}

bool kith_name_is_serial(const char *name)
{
    static const char *const endings[] = {"code",   "key",   "no",  "nr",     "num",
                                          "number", "phone", "ref", "serial", NULL};
    /* The last two are what R's data sets and pandas call a saved row index. */
    static const char *const alone[] = {"index", "row", "rownames", "unnamed", NULL};
    const char *last = find_last_word(name);
    return has_any_word(last, endings) ||
           (name && last == name && (has_any_word(name, alone) || strcmp(name, "#") == 0));
}

bool kith_name_is_amount(const char *name)
{
    static const char *const words[] = {
        "age",         "amount",   "area",     "balance",  "budget",     "cost",
        "depth",       "distance", "dose",     "duration", "earnings",   "height",
        "income",      "length",   "mass",     "mileage",  "population", "pressure",
        "price",       "profit",   "quantity", "revenue",  "salary",     "sales",
        "score",       "size",     "speed",    "spend",    "sqft",       "temp",
        "temperature", "volume",   "wage",     "weight",   "width",      NULL};
    return has_any_word(name, words) && !kith_name_is_serial(name);
}

bool kith_name_is_of_individuals(const char *name)
{
    static const char *const individuals[] = {
        "account",  "animal",     "client",  "customer",    "device",  "donor",
        "employee", "household",  "member",  "participant", "patient", "person",
        "player",   "respondent", "session", "speaker",     "student", "subject",
        "user",     "volunteer",  "writer",  NULL};
    static const char *const suffixes[] = {"id",   "no",  "nr",   "num", "number",
                                           "code", "key", "name", NULL};
    return is_only(name, individuals, suffixes);
}

kith_time_name kith_name_of_time(const char *name)
{
    static const char *const years[] = {"year", "yr", NULL};
    static const char *const times[] = {"time",    "date",    "datetime", "ts",    "epoch",
                                        "unix",    "day",     "week",     "month", "hour",
                                        "quarter", "created", "updated",  NULL};
    static const char *const units[] = {"s", "ms", "sec", "seconds", "min", "step", "utc", NULL};
    if (has_any_word(name, years))
        return KITH_NAMES_YEAR;
    if (is_only(name, times, units))
        return KITH_NAMES_TIME;
    return has_any_word(name, times) ? KITH_MENTIONS_TIME : KITH_NAMES_NO_TIME;
}
