#include "base/system/c_locale.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

/* Changing the locale is slow, and few hosts have left the C one. */
kith_host_locale kith_enter_c_locale(void)
{
    kith_host_locale host = {0};
    const char *name = setlocale(LC_NUMERIC, NULL);
    if (strcmp(name, "C") == 0)
        return host;
    (void)snprintf(host.name, sizeof host.name, "%s", name);
    host.mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    (void)setlocale(LC_NUMERIC, "C");
    return host;
}

void kith_leave_c_locale(const kith_host_locale *host)
{
    if (!host->name[0])
        return;
    (void)setlocale(LC_NUMERIC, host->name);
    _configthreadlocale(host->mode);
}
