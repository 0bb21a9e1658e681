#include "base/system/c_locale.h"

#include "base/system/locks.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static locale_t c_locale;

/* The C locale is built into libc, so this does not fail. */
static void make_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

kith_host_locale kith_enter_c_locale(void)
{
    static kith_once once = KITH_ONCE_INIT;
    kith_call_once(&once, make_locale);
    return (kith_host_locale){uselocale(c_locale)};
}

void kith_leave_c_locale(const kith_host_locale *host)
{
    uselocale(host->locale);
}
