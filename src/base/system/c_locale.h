/* The host's locale may have a decimal comma. Between these two calls, the calling thread reads and
 * writes numbers as the C locale does. */
#ifndef KITH_BASE_SYSTEM_C_LOCALE_H
#define KITH_BASE_SYSTEM_C_LOCALE_H

/* What the thread had before. */
typedef struct {
#ifdef _WIN32
    int mode;
    char name[256];
#else
    void *locale;
#endif
} kith_host_locale;

kith_host_locale kith_enter_c_locale(void);
void kith_leave_c_locale(const kith_host_locale *host);

#endif
